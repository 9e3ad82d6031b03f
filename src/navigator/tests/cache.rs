//! The keys and the cache.

use std::sync::Arc;

use fastrand::Rng;

use crate::bake::test_levels::{TILE, any_settings, rubble, settings_for, tumbled_box};
use crate::bake::{BakeOptions, Keys};
use crate::navigator::cache::Cache;
use crate::navigator::store::Finished;
use crate::navigator::tile_source::{Effort, TileSource};
use crate::navmesh::AgentOptions;
use crate::testing::{Soup, between, transform_of};
use crate::{Mesh, ObjectOptions, ObjectUsage, Transform, WaterOptions, World, WorldOptions};

#[derive(Clone)]
enum Thing {
    Object(Arc<Mesh>, Transform, ObjectOptions),
    Water(WaterOptions),
}

fn any_things(rng: &mut Rng) -> Vec<Thing> {
    let mut things = vec![Thing::Object(Arc::new(rubble(rng).mesh()), Transform::IDENTITY, ObjectOptions::default())];
    let (cube, mut pose) = (Arc::new(Soup::cube().mesh()), Transform::IDENTITY);
    for _ in 0..12 {
        // Objects in one place, with different areas, are where the order of triangles shows.
        pose = if rng.u8(..3) == 0 { pose } else { transform_of(tumbled_box(rng)) };
        let usage = if rng.u8(..3) == 0 { ObjectUsage::AreaVolume } else { ObjectUsage::All };
        let options = ObjectOptions {
            movable: rng.u8(..4) == 0,
            area: rng.u8(..4),
            solid: rng.bool(),
            usage,
            ..Default::default()
        };
        things.push(Thing::Object(Arc::clone(&cube), pose, options));
    }
    let level = between(rng, -1.0, 1.0);
    let water = |_| Thing::Water(WaterOptions { level, area: rng.u8(..3), rect: None });
    things.extend((0..2).map(water));
    things
}

/// Things get their ids in the order of the list, and are added in any order.
fn bake(
    rng: &mut Rng,
    things: &[Thing],
    options: &(BakeOptions, AgentOptions),
    cache: &TileSource,
) -> (Finished, Effort) {
    let world = World::new(&WorldOptions { tile_size: 40, border_size: 48, ..WorldOptions::default() }).unwrap();
    let mut numbered: Vec<_> = (rng.u64(..1000)..).zip(things).collect();
    rng.shuffle(&mut numbered);
    for (id, thing) in numbered {
        match thing {
            Thing::Object(mesh, pose, options) => world.add_object(id, Arc::clone(mesh), pose, options).unwrap(),
            Thing::Water(options) => world.add_water(id, options).unwrap(),
        }
    }
    let settings = settings_for(&world, &options.0, &options.1).unwrap();
    cache.get(TILE, &world.tile_mesh(TILE).unwrap().unwrap(), &settings, 0).unwrap()
}

fn is_area_volume(thing: &Thing) -> bool {
    matches!(thing, Thing::Object(.., options) if options.usage == ObjectUsage::AreaVolume)
}

#[test]
fn ids_change_neither_key_nor_bytes_and_an_equal_key_means_equal_bytes() {
    let (mut rng, none, mut hits, mut misses) = (Rng::with_seed(3), TileSource::new(0, Default::default()), 0, 0);
    for _ in 0..24 {
        let (rng, cache) = (&mut rng, TileSource::new(1 << 30, Default::default()));
        let (mut things, (navigator, agent)) = (any_things(rng), any_settings(rng));
        let agent = AgentOptions { max_drop: rng.u8(..3).into(), wade_depth: rng.f32(), ..agent };
        let options = &(BakeOptions { pin_voxels: rng.u8(..3) == 0 && cfg!(feature = "recast"), ..navigator }, agent);
        let (first, _) = bake(rng, &things, options, &cache);

        // Area volumes keep their order among themselves.
        let (volumes, mut others): (Vec<_>, Vec<_>) = things.iter().cloned().partition(is_area_volume);
        rng.shuffle(&mut others);
        others.extend(volumes);
        assert!(bake(rng, &others, options, &cache) == (first.clone(), Effort::None));
        assert!(bake(rng, &others, options, &none).0 == first);

        for _ in 0..3 {
            let at = rng.usize(..things.len());
            match (&mut things[at], rng.u8(..6)) {
                (Thing::Object(.., options), 0) => options.area = rng.u8(..4),
                (Thing::Object(.., options), 1) => options.solid ^= true,
                (Thing::Object(_, pose, _), 2) => pose.rows[rng.usize(..3)][3] += 0.25,
                (Thing::Water(options), 0..2) => options.level += 0.25,
                (Thing::Water(options), 2..4) => options.area = rng.u8(..3),
                _ => rng.shuffle(&mut things),
            }
            let (finished, effort) = bake(rng, &things, options, &cache);
            assert!(finished == bake(rng, &things, options, &none).0);
            *if effort == Effort::None { &mut hits } else { &mut misses } += 1;
        }
    }
    assert!(hits > 10 && misses > 10, "{hits} hits and {misses} misses");
}

#[test]
fn a_tiles_earlier_poses_do_not_push_out_other_tiles() {
    let (mut cache, keys) = (Cache::new(10_000), |static_part, whole| Keys { static_part, whole });
    (1..50).for_each(|tile| cache.insert_tile(keys(tile, tile), None));
    (1000..2000).for_each(|pose| cache.insert_tile(keys(0, pose), None));
    assert!((1..50).all(|tile| cache.tile(keys(tile, tile)).is_some()));
    assert!(cache.tile(keys(0, 1990)).is_some() && cache.tile(keys(0, 1000)).is_none());
    assert!(cache.memory_bytes() <= 10_000);
}
