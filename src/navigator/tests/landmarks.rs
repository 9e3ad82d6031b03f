//! Who builds landmark tables, and that their bounds stay below the true distances while they are stale.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::islands::{add_box, small_tiles};
use crate::navmesh::graph::{Place, PolygonRef};
use crate::{AgentOptions, LinkOptions, Navigator, NavigatorOptions, PathOptions, World};

const DOORS: u64 = 100;

/// Walls from alternate sides. Each has a shut door near its closed end.
fn add_switchbacks(world: &World) {
    add_box(world, 0, [36.0, 0.0, 0.0], [36.0, 0.05, 30.0]);
    for wall in 1..9 {
        let (x, side) = (8.0 * wall as f32, if wall % 2 == 0 { 1.0 } else { -1.0 });
        add_box(world, wall, [x, 1.0, -3.0 * side], [0.2, 1.5, 22.0]);
        add_box(world, DOORS + wall, [x, 1.0, 21.0 * side], [0.2, 1.5, 2.0]);
        add_box(world, 2 * DOORS + wall, [x, 1.0, 27.0 * side], [0.2, 1.5, 4.0]);
    }
}

/// Checks the bound from every vertex to some goals, and gives the share of the true distances that the bounds make up.
fn tightness(navigator: &Navigator) -> f32 {
    let (graph, mut rng) = (navigator.agent(0).unwrap().navmesh.graph().unwrap(), Rng::with_seed(1));
    let slots = graph.blocks_in_order().into_iter().flatten();
    let polygons: Vec<PolygonRef> = slots
        .flat_map(|slot| (0..graph.polygons_in(slot) as u16).map(move |index| PolygonRef { slot, index }))
        .collect();
    let vertex = |polygon| Place { polygon, point: graph.sides(polygon)[0].start.as_dvec2() };
    let (mut bounds, mut distances) = (0.0, 0.0);
    for _ in 0..8 {
        let polygon = polygons[rng.usize(..polygons.len())];
        let goal =
            Place { polygon, point: vertex(polygon).point.lerp(graph.sides(polygon)[2].start.as_dvec2(), rng.f64()) };
        let field =
            navigator.distance_field(0, &[graph.position(goal).0], f32::INFINITY, &PathOptions::default()).unwrap();
        for &polygon in &polygons {
            let distance = field.sample(graph.position(vertex(polygon)).0).unwrap().cost;
            let bound =
                graph.bound_to(goal).map_or(0.0, |bound| bound.at_ends(polygon, graph.tile(polygon.slot), [0; 2])[0]);
            assert!(bound <= distance + 1e-3, "{bound} against {distance}");
            (bounds, distances) = (bounds + bound, distances + distance);
        }
    }
    bounds / distances
}

#[test]
fn a_stale_table_stays_sound_and_waits_or_idle_jobs_replace_it() {
    let (world, navigator) = small_tiles();
    let wait = || navigator.wait(|_, _| {}).unwrap();
    add_switchbacks(&world);
    wait();
    assert!(tightness(&navigator) > 0.95);
    add_box(&world, 50, [20.0, 1.0, 2.0], [0.5, 1.5, 0.5]);
    wait();
    assert!(
        (0.5..0.95).contains(&tightness(&navigator)),
        "a crate weakens the bounds, and no wait for it builds a table"
    );
    for door in [2, 5] {
        world.remove_object(DOORS + door).unwrap();
        wait();
        tightness(&navigator);
    }
    (0..200).for_each(|_| wait());
    assert!(tightness(&navigator) > 0.9);

    navigator.add_link(1, [28.0, 0.0, -20.0], [60.0, 0.0, 20.0], &LinkOptions::default()).unwrap();
    tightness(&navigator);
    world.remove_object(DOORS + 7).unwrap();
    navigator.update().unwrap();
    let jobs = (0..200).filter(|_| navigator.run_job().unwrap()).count();
    assert!(jobs < 10 && tightness(&navigator) > 0.85, "{jobs}");
}

#[test]
fn jobs_workers_and_loading_build_a_table_that_is_smaller_than_its_navmesh() {
    let (world, navigator) = small_tiles();
    add_switchbacks(&world);
    navigator.update().unwrap();
    while navigator.run_job().unwrap() {}
    assert!(tightness(&navigator) > 0.95);
    let navmesh = &navigator.agent(0).unwrap().navmesh;
    assert!(2 * navmesh.graph().unwrap().landmark_bytes() < navmesh.memory_bytes().unwrap());
    assert!(tightness(&Navigator::load(&navigator.save().unwrap(), None).unwrap()) > 0.95);

    let workers =
        Navigator::new(Arc::clone(&world), &NavigatorOptions { worker_threads: 2, ..Default::default() }).unwrap();
    workers.add_agent(&AgentOptions::default()).unwrap();
    workers.update().unwrap();
    let has_table = |_| {
        std::thread::sleep(Duration::from_millis(10));
        workers.agent(0).unwrap().navmesh.graph().unwrap().landmark_bytes() > 0
    };
    assert!((0..6000).any(has_table));
}
