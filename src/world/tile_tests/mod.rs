//! The tile manager against a fresh world and against brute force.

mod cutting;
mod history;
mod rounds;
mod terrain;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{ObjectOptions, World, WorldOptions};
use crate::error::ErrorKind;
use crate::geometry::Transform;
use crate::testing::Soup;
use crate::tiles::{Fetch, Tile, TileChange, TileMesh};

/// A tile mesh without its version.
type Content = (Vec<[f32; 3]>, Vec<[i32; 3]>, Vec<u8>, [[f32; 3]; 2]);

fn content(mesh: &TileMesh) -> Content {
    (mesh.positions().into(), mesh.triangles().into(), mesh.areas().into(), [mesh.bounds_min(), mesh.bounds_max()])
}

/// Tiles 4 wide with a border of 0.5, in Recast space.
fn small_tiles() -> WorldOptions {
    WorldOptions { cell_size: 0.25, tile_size: 16, border_size: 2, ..WorldOptions::default() }
}

fn drain(world: &World) -> Vec<TileChange> {
    let mut tiles = world.current_tiles().unwrap();
    let mut changes = vec![Default::default(); tiles.gather_changes().unwrap()];
    let count = tiles.take(&mut changes);
    changes.truncate(count);
    changes
}

/// Every tile of a world whose changes were never taken.
fn all_contents(world: &World) -> BTreeMap<Tile, Content> {
    drain(world).iter().map(|change| (change.tile, content(&world.tile_mesh(change.tile).unwrap().unwrap()))).collect()
}

fn world_with_cube() -> World {
    let world = World::new(&small_tiles()).unwrap();
    let transform = Transform::from_translation([2.0, 0.0, 2.0]);
    world.add_object(1, Arc::new(Soup::cube().mesh()), &transform, &ObjectOptions::default()).unwrap();
    world
}

#[test]
fn a_world_refuses_use_after_a_panic_in_an_edit() {
    let world = world_with_cube();
    assert!(catch_unwind(AssertUnwindSafe(|| world.while_editing::<()>(0, |_, _| panic!("forced")))).is_err());
    let results = [
        world.remove_object(1),
        world.set_focus([0.0; 3]),
        world.tile_mesh(Tile::default()).map(drop),
        world.take_changed_tiles(&mut []).map(drop),
        world.scene().map(drop),
    ];
    assert_eq!(results.map(|result| result.unwrap_err().kind()), [ErrorKind::Internal; 5]);
}

#[test]
fn a_filter_cannot_take_the_lock() {
    let (world, mut blocked) = (world_with_cube(), [false]);
    let refused = |_, _, _| world.state.read().is_err() && world.state.write().is_err();
    let options = crate::QueryOptions { filter: Some(&refused), ..Default::default() };
    let ray = crate::Ray { origin: [2.0, 0.0, 2.0], direction: [1.0, 0.0, 0.0], max_distance: 9.0 };
    world.occluded(&[ray], &options, &mut blocked).unwrap();
    assert!(blocked[0]);
}

#[test]
fn edits_and_queries_do_not_wait_for_the_tiles() {
    let world = world_with_cube();
    let _busy_with_tiles = world.current_tiles().unwrap();
    world.update_object(1, &Transform::IDENTITY).unwrap();
    assert!(world.scene().is_ok());
}

#[test]
fn a_cut_that_an_edit_overtakes_is_not_served_again() {
    let (world, tile) = (world_with_cube(), Tile::default());
    let Fetch::Cut(job) = world.current_tiles().unwrap().fetch(tile) else { panic!("nothing is cached yet") };
    world.update_object(1, &Transform::from_translation([2.0, 5.0, 2.0])).unwrap();
    let newer = world.tile_mesh(tile).unwrap().unwrap();
    let older = world.current_tiles().unwrap().store(tile, &Arc::new(job.run().unwrap())).unwrap();
    assert_eq!((older.bounds_max()[1], newer.bounds_max()[1]), (1.0, 6.0));
    assert!(older.version() < newer.version());
    assert!(Arc::ptr_eq(&world.tile_mesh(tile).unwrap().unwrap(), &newer));
}

#[test]
fn only_a_static_edit_renews_the_static_part() {
    let world = world_with_cube();
    let movable = ObjectOptions { movable: true, ..ObjectOptions::default() };
    let fetch = || world.tile_mesh(Tile::default()).unwrap().unwrap();
    let first = fetch();
    world.add_object(0, Arc::new(Soup::cube().mesh()), &Transform::from_translation([2.0; 3]), &movable).unwrap();
    let second = fetch();
    assert_eq!((second.static_version(), second.static_triangle_count()), (first.static_version(), 12));
    assert_eq!((second.triangles().len(), &second.positions()[..8]), (24, first.positions()));
    world.set_object_area(1, 5).unwrap();
    assert!(fetch().static_version() > first.static_version());
}
