//! The islands after many edits, against a flood from nothing.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::navmesh::graph::Navmesh;
use crate::navmesh::graph::testing::{check_islands, island_steps};
use crate::{
    AgentOptions, LinkOptions, Mesh, Navigator, NavigatorOptions, ObjectOptions, Transform, World, WorldOptions,
};

/// Tiles are 4.8 wide.
pub fn small_tiles() -> (Arc<World>, Navigator) {
    let world = Arc::new(World::new(&WorldOptions { tile_size: 16, ..Default::default() }).unwrap());
    let navigator = Navigator::new(Arc::clone(&world), &NavigatorOptions::default()).unwrap();
    navigator.add_agent(&AgentOptions::default()).unwrap();
    (world, navigator)
}

pub fn add_box(world: &World, id: u64, center: [f32; 3], half_extents: [f32; 3]) {
    let mesh = Arc::new(Mesh::cuboid(half_extents, &Default::default()).unwrap());
    world.add_object(id, mesh, &Transform::from_translation(center), &ObjectOptions::default()).unwrap();
}

fn after_baking<T>(navigator: &Navigator, look: impl FnOnce(&Navmesh) -> T) -> T {
    navigator.wait(|_, _| {}).unwrap();
    look(&navigator.agent(0).unwrap().navmesh)
}

#[test]
fn islands_stay_true_as_floors_and_links_come_and_go() {
    let ((world, navigator), mut rng) = (small_tiles(), Rng::with_seed(1));
    let mut counts = FxHashSet::default();
    for _ in 0..250 {
        let mut place = || [rng.f32() * 50.0 - 25.0, 0.0, rng.f32() * 50.0 - 25.0];
        let (first, second, id) = (place(), place(), rng.u32(..40));
        if rng.bool() {
            let size = if rng.bool() { [12.0, 0.05, 2.5] } else { [2.5, 0.05, 12.0] };
            world.remove_object(id.into()).unwrap_or_else(|_| add_box(&world, id.into(), first, size));
        } else if navigator.remove_link(id).is_err() {
            let options = LinkOptions { one_way: rng.bool(), radius: Some(5.0), ..Default::default() };
            navigator.add_link(id, first, second, &options).unwrap();
        }
        counts.insert(after_baking(&navigator, |navmesh| check_islands(&navmesh.graph().unwrap())));
    }
    assert!(counts.len() > 3, "{counts:?}");
}

#[test]
fn a_door_costs_its_room_and_not_the_map_and_an_old_graph_stays_as_it_was() {
    let (world, navigator) = small_tiles();
    add_box(&world, 0, [0.0; 3], [100.0, 0.05, 100.0]);
    add_box(&world, 1, [108.0, 0.0, 0.0], [9.0, 0.05, 2.5]);
    let state = || after_baking(&navigator, |navmesh| (island_steps(navmesh), navmesh.graph().unwrap()));
    let (before, open) = state();
    add_box(&world, 2, [103.0, 1.0, 0.0], [0.2, 1.5, 3.0]);
    let (_, shut) = state();
    world.remove_object(2).unwrap();
    let (after, reopened) = state();
    assert_eq!([&open, &shut, &reopened].map(|graph| check_islands(graph)), [1, 2, 1]);
    assert!(open.tile_count > 1700 && after - before < 2000, "{} steps", after - before);
}

#[test]
fn a_gate_or_a_link_between_two_halves_costs_little_more_in_ten_times_the_world() {
    let steps = [45.0, 145.0].map(|half: f32| {
        let (world, navigator) = small_tiles();
        add_box(&world, 0, [-half / 2.0 - 3.0, 0.0, 0.0], [half / 2.0, 0.05, half]);
        add_box(&world, 1, [half / 2.0 + 3.0, 0.0, 0.0], [half / 2.0, 0.05, half]);
        add_box(&world, 2, [0.0; 3], [4.0, 0.05, 2.0]);
        let state =
            || after_baking(&navigator, |navmesh| (island_steps(navmesh), check_islands(&navmesh.graph().unwrap())));
        let open = state();
        add_box(&world, 3, [0.0, 1.0, 0.0], [0.2, 1.5, 3.0]);
        let shut = state();
        navigator.add_link(1, [-5.0, 0.0, 30.0], [5.0, 0.0, 30.0], &LinkOptions::default()).unwrap();
        let linked = state();
        assert_eq!([open.1, shut.1, linked.1], [1, 2, 1]);
        [shut.0 - open.0, linked.0 - shut.0]
    });
    assert!((0..2).all(|edit| steps[1][edit] < 3 * steps[0][edit]), "{steps:?}");
}
