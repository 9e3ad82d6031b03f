//! Ties the bakers' output to `BAKER_REVISION`, which is in every key of every store. The keys count as output, so this
//! also shows that a store from one platform serves another.

use std::sync::Arc;

use twox_hash::XxHash3_128;

use super::keys::BAKER_REVISION;
use super::test_levels::settings_for;
use super::{BakeOptions, TileBake};
use crate::testing::Soup;
use crate::{AgentOptions, Mesh, ObjectOptions, ObjectUsage, Tile, Transform, WaterOptions, World, WorldOptions};

/// A revision, and hashes of what it bakes from the level below: with our baker, and with Recast. Once a revision has
/// been released, other hashes need another revision.
const OUTPUT: (u32, [u128; 2]) =
    (3, [0xb3dc_9862_269f_f15c_21a8_33b1_a2c1_261c, 0x5ad6_040e_cb59_a808_4e9b_3163_9f00_535e]);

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
        let options =
            ObjectOptions { movable: id % 5 == 0, area: 63 - id % 4, solid: id % 6 == 1, usage, ..Default::default() };
        world.add_object(id.into(), Arc::clone(&cube), &Transform { rows }, &options).unwrap();
    }
    Arc::new(world)
}

fn check_output(all_options: &[BakeOptions], expected: u128) {
    let (world, mut bytes, mut links) = (level(), Vec::<u8>::new(), 0);
    let person = AgentOptions { radius: 0.3, wade_depth: 0.3, max_drop: 3.0, max_jump: 2.0, ..Default::default() };
    for (options, agent) in
        all_options.iter().flat_map(|options| [(options, Default::default()), (options, person.clone())])
    {
        let settings = settings_for(&world, options, &agent).unwrap();
        for tile in (0..4).map(|index| Tile { x: index % 2, y: index / 2 }) {
            let mesh = world.tile_mesh(tile).unwrap().unwrap();
            let bake = TileBake::new(tile, &mesh, &settings).unwrap();
            let data = bake.run(&mut Default::default()).unwrap().data.unwrap();
            let mut words = vec![0_u32; data.size(32) / 4];
            data.write(32, bytemuck::cast_slice_mut(&mut words));
            // Processors differ in which zero is the lesser.
            bytes.extend(words.iter().filter(|&&word| word << 1 != 0).flat_map(|word| word.to_le_bytes()));
            bytes.extend(bake.keys.whole.to_le_bytes());
            links += data.sections().links().count();
        }
    }
    assert!(bytes.len() > 20_000 && links > 20, "{} bytes and {links} links", bytes.len());
    let output = XxHash3_128::oneshot(&bytes);
    assert!((BAKER_REVISION, output) == (OUTPUT.0, expected), "the tiles or their keys now give {output:#x}");
}

#[test]
fn other_output_needs_another_revision() {
    check_output(&[BakeOptions::default()], OUTPUT.1[0]);
}

#[cfg(feature = "recast")]
#[test]
fn other_output_of_recast_needs_another_revision() {
    use super::Partition::{Layers, Monotone, Watershed};
    let pinned = |partition| BakeOptions { pin_voxels: true, partition, ..Default::default() };
    check_output(&[Watershed, Monotone, Layers].map(pinned), OUTPUT.1[1]);
}
