//! The tiles catch up in steps, while edits go on.

use std::sync::Arc;
use std::thread;

use fastrand::Rng;

use super::{all_contents, content, drain, small_tiles, world_with_cube};
use crate::testing::Soup;
use crate::{Hit, Mesh, ObjectOptions, Transform, World};

const OBJECTS: u64 = 1500;

/// Adds, moves or removes some object, the same for the same seed.
fn edit(world: &World, cube: &Arc<Mesh>, rng: &mut Rng) {
    let (id, pose) = (rng.u64(..OBJECTS), Transform::from_translation([rng.f32() * 60.0, 0.0, rng.f32() * 60.0]));
    let removes = rng.u8(..4) == 0;
    if world.add_object(id, Arc::clone(cube), &pose, &ObjectOptions::default()).is_err() {
        if removes { world.remove_object(id) } else { world.update_object(id, &pose) }.unwrap();
    }
}

fn world_after(edits: usize, cube: &Arc<Mesh>) -> (World, Rng) {
    let (world, mut rng) = (World::new(&small_tiles()).unwrap(), Rng::with_seed(1));
    (0..edits).for_each(|_| edit(&world, cube, &mut rng));
    (world, rng)
}

#[test]
fn a_round_lets_edits_in_and_still_shows_the_world_as_it_was_when_it_began() {
    let cube = Arc::new(Soup::cube().mesh());
    let (world, mut rng) = world_after(4000, &cube);
    let (mut tiles, mut steps) = (world.lock_tiles().unwrap(), 0);
    while !world.catch_up_a_step(&mut tiles).unwrap() {
        (0..300).for_each(|_| edit(&world, &cube, &mut rng));
        steps += 1;
    }
    assert!(steps >= 4, "{steps} steps");
    let expected = all_contents(&world_after(4000, &cube).0);
    assert_eq!(tiles.gather_changes().unwrap(), expected.len());
    for (&tile, wanted) in &expected {
        let crate::tiles::Fetch::Cut(job) = tiles.fetch(tile) else { panic!("{tile:?} is empty") };
        assert!(content(&job.run().unwrap()) == *wanted, "{tile:?}");
    }
    drop(tiles);
    assert!(all_contents(&world) == all_contents(&world_after(4000 + 300 * steps, &cube).0));
}

#[test]
fn a_clear_in_the_middle_of_a_round_leaves_nothing_of_it() {
    let cube = Arc::new(Soup::cube().mesh());
    for reserved in [0, 2000] {
        let (world, _) = world_after(0, &cube);
        world.reserve(reserved).unwrap();
        let mut rng = Rng::with_seed(2);
        (0..4000).for_each(|_| edit(&world, &cube, &mut rng));
        assert!(!all_contents(&world).is_empty());
        (0..4000).for_each(|_| edit(&world, &cube, &mut rng));
        assert!(!world.catch_up_a_step(&mut world.lock_tiles().unwrap()).unwrap());
        world.clear().unwrap();
        let mut rng = Rng::with_seed(1);
        (0..40).for_each(|_| edit(&world, &cube, &mut rng));
        drain(&world);
        let shown = |&tile| (tile, content(&world.tile_mesh(tile).unwrap().unwrap()));
        let contents = world.taken_tiles().unwrap().iter().map(shown).collect();
        assert!(all_contents(&world_after(40, &cube).0) == contents);
        world.reserve(reserved).unwrap();
        // The scene, the table of objects and the tiles each hold an object's mesh.
        assert_eq!(Arc::strong_count(&cube) as u64, 1 + 3 * world.stats().unwrap().objects);
    }
}

#[test]
fn hit_areas_run_beside_queries_and_tile_calls() {
    let (world, mut areas) = (world_with_cube(), [0]);
    let _held = (world.current_tiles().unwrap(), world.state.read().unwrap());
    let hits = [Hit { object: 1, triangle: 0, distance: 1.0, ..Hit::MISS }];
    thread::scope(|scope| scope.spawn(|| world.hit_areas(&hits, &mut areas).unwrap()).join().unwrap());
    assert_eq!(areas, [63]);
}
