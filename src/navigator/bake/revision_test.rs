//! Ties the bakers' output to `BAKER_REVISION`, which is in every key of every store. The keys count as output, so this
//! also shows that a store from one platform serves another.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::cast_slice;
use twox_hash::XxHash3_128;

use super::keys::BAKER_REVISION;
use crate::navigator::{AgentOptions, Navigator, NavigatorOptions, Partition, TileStore};
use crate::testing::Soup;
use crate::{Mesh, ObjectOptions, ObjectUsage, Transform, WaterOptions, World, WorldOptions};

/// A hash of what each revision bakes from the level below. Add to the list, and change nothing in it.
const OUTPUT_OF_REVISION: &[u128] = &[0x8cefb2e8765446bac5114948b05df19b];

/// An empty store that adds up the keys that it is asked for.
#[derive(Default)]
struct KeySum(AtomicU64);

impl TileStore for KeySum {
    fn get(&self, key: &[u8; 16]) -> io::Result<Option<Vec<u8>>> {
        self.0.fetch_add(u128::from_le_bytes(*key) as u64, Relaxed);
        Ok(None)
    }
}

/// Has some of all that shapes a tile. It uses no library's random numbers or sines, which could change.
fn level() -> Arc<World> {
    let mut state = 1_u32;
    let mut between = move |low: f32, high: f32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (high - low) * (state >> 16) as f32 / 65_536.0
    };
    let world = World::new(&WorldOptions { tile_size: 48, ..Default::default() }).unwrap();
    let heights: Vec<f32> = (0..15 * 15).map(|at| (at % 15) as f32 * 0.2 + between(0.0, 0.8)).collect();
    let ground = Mesh::heightfield(&heights, 15, 15, [2.0; 2], &Default::default()).unwrap();
    world.add_object(0, Arc::new(ground), &Transform::IDENTITY, &Default::default()).unwrap();
    world.add_water(1, &WaterOptions { level: 1.0, rect: None, ..Default::default() }).unwrap();
    let cube = Arc::new(Soup::cube().mesh());
    for id in 2..50 {
        let (along, across, tilt) = (between(0.3, 2.5), between(-1.0, 1.0), between(-0.6, 0.6).max(0.0));
        let rows = [
            [along, 0.0, across, between(0.0, 28.0)],
            [tilt, between(0.1, 1.0), 0.0, between(0.0, 4.5)],
            [-across, 0.0, along, between(0.0, 28.0)],
        ];
        let usage = if id % 6 == 0 { ObjectUsage::AreaVolume } else { ObjectUsage::All };
        let options = ObjectOptions { movable: id % 5 == 0, area: 63 - id % 4, solid: id % 6 == 1, usage, layers: 1 };
        world.add_object(id.into(), Arc::clone(&cube), &Transform { rows }, &options).unwrap();
    }
    Arc::new(world)
}

#[test]
fn other_output_needs_another_revision() {
    let (world, mut numbers, mut links) = (level(), Vec::<f32>::new(), 0);
    let keys = Arc::new(KeySum::default());
    let pinned = |partition| NavigatorOptions { pin_voxels: true, partition, ..Default::default() };
    let person = AgentOptions {
        radius: 0.3,
        max_climb: 0.4,
        wade_depth: 0.3,
        max_drop: 3.0,
        max_jump: 2.0,
        ..Default::default()
    };
    for options in
        [Partition::Watershed, Partition::Monotone, Partition::Layers].map(pinned).iter().chain([&Default::default()])
    {
        let options = NavigatorOptions { store: Some(Arc::clone(&keys) as _), ..options.clone() };
        let navigator = Navigator::new(Arc::clone(&world), &options).unwrap();
        let agents = [&AgentOptions::default(), &person].map(|agent| navigator.add_agent(agent).unwrap());
        navigator.wait(|_, _| {}).unwrap();
        // Detour's search tree is left out, as the C library's `qsort` decides its ties.
        for (_, data) in agents.into_iter().flat_map(|agent| navigator.baked_tiles(agent, None).unwrap()) {
            let sections = data.sections();
            for (index, polygon) in sections.ground_polygons().iter().enumerate() {
                for (ends, across) in sections.edges(index) {
                    numbers.extend(ends.as_flattened());
                    numbers.extend(format!("{across:?} {}", polygon.area()).bytes().map(f32::from));
                }
                sections.detail_triangles(index).for_each(|(corners, _)| numbers.extend(corners.as_flattened()));
            }
            for link in sections.links() {
                numbers.extend(link.ends.as_flattened().iter().chain(&[link.radius, link.area.into()]));
                links += 1;
            }
        }
    }
    assert!(numbers.len() > 50_000 && links > 100, "{} numbers and {links} links", numbers.len());
    // Processors differ in which zero is the lesser.
    let numbers: Vec<f32> = numbers.iter().map(|number| number + 0.0).collect();
    let output: u128 = XxHash3_128::oneshot_with_seed(keys.0.load(Relaxed), cast_slice(&numbers));
    assert!(OUTPUT_OF_REVISION.len() == BAKER_REVISION as usize, "add {output:#x} to OUTPUT_OF_REVISION");
    assert!(OUTPUT_OF_REVISION.last() == Some(&output), "the tiles or their keys have changed: raise BAKER_REVISION");
}
