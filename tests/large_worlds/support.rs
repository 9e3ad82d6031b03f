//! Worlds to test in.

use std::sync::Arc;

use underfoot::{Mesh, Navigator, NavigatorOptions, ObjectOptions, Tile, Transform, World, WorldOptions};

/// The side of a tile, with the default options.
pub const WIDTH: f64 = 64.0 * 0.3_f32 as f64;

pub fn tile(x: i32, y: i32) -> Tile {
    Tile { x, y }
}

pub fn middle(tile: Tile) -> [f32; 3] {
    [((f64::from(tile.x) + 0.5) * WIDTH) as f32, 0.0, ((f64::from(tile.y) + 0.5) * WIDTH) as f32]
}

pub fn plane(half: f32) -> Arc<Mesh> {
    Arc::new(Mesh::plane([half, half], &Default::default()).unwrap())
}

pub fn cuboid(half: [f32; 3]) -> Arc<Mesh> {
    Arc::new(Mesh::cuboid(half, &Default::default()).unwrap())
}

pub fn add(world: &World, id: u64, mesh: &Arc<Mesh>, position: [f32; 3], movable: bool) {
    let mut options = ObjectOptions::default();
    options.movable = movable;
    world.add_object(id, Arc::clone(mesh), &Transform::from_translation(position), &options).unwrap();
}

/// The square round a focus reaches two tiles each way.
pub fn small_squares() -> Arc<World> {
    let mut options = WorldOptions::default();
    options.max_tiles = 1;
    Arc::new(World::new(&options).unwrap())
}

/// It has the default agent, as number 0.
pub fn navigator_of(world: &Arc<World>, set: impl FnOnce(&mut NavigatorOptions)) -> Arc<Navigator> {
    let mut options = NavigatorOptions::default();
    set(&mut options);
    let navigator = Navigator::new(Arc::clone(world), &options).unwrap();
    navigator.add_agent(&Default::default()).unwrap();
    Arc::new(navigator)
}

pub fn wait(navigator: &Navigator) {
    navigator.wait(|_, _| {}).unwrap();
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) {
    assert!((0..3).all(|axis| (found[axis] - expected[axis]).abs() <= tolerance), "{found:?} is not {expected:?}");
}
