//! Paths among rooms, which have a landmark table, while doors and links leave that stale.

use std::time::Duration;

use fastrand::Rng;
use glam::Vec3;
use underfoot::{LinkOptions, Navigator, NavigatorOptions, PathOptions};

use crate::level::{Level, Units, at, with};
use crate::towns::{ROOM, add_rooms};

const ROOMS: usize = 9;

fn rooms(seed: u64, worker_threads: u32) -> (Level, Vec<u64>, Rng) {
    let (mut rng, options) =
        (Rng::with_seed(seed), with(|options: &mut NavigatorOptions| options.worker_threads = worker_threads));
    let level = Level::with(Units { offset: at(-31.0, -47.0), ..Units::PLAIN }, 24, &options);
    let doors = add_rooms(&level, &mut rng, ROOMS);
    (level, doors, rng)
}

fn in_a_room(rng: &mut Rng) -> Vec3 {
    let [x, z] = [(); 2].map(|()| (rng.usize(..ROOMS) as f32 + 0.2 + 0.6 * rng.f32()) * ROOM);
    at(x, z)
}

fn paths(navigator: &Navigator, units: Units) -> Vec<[f32; 3]> {
    let (mut rng, mut corners) = (Rng::with_seed(9), Vec::new());
    for _ in 0..150 {
        let [start, end] = [(); 2].map(|()| units.to_world(in_a_room(&mut rng)));
        navigator.find_path(0, start, end, &PathOptions::default(), |corner| corners.push(corner.position)).unwrap();
    }
    corners
}

/// The oracle takes too long here. A field uses no landmarks, and other tests compare it with the oracle.
#[test]
fn paths_keep_their_bound_while_doors_open_and_links_come() {
    let (level, mut doors, mut rng) = rooms(1, 0);
    for round in 0..7 {
        level.bake();
        if round == 3 || round == 5 {
            level.link(round, in_a_room(&mut rng), in_a_room(&mut rng), &LinkOptions::default());
        }
        for _ in 0..8 {
            let end = in_a_room(&mut rng);
            let goals = [level.units.to_world(end)];
            let field = level.navigator.distance_field(0, &goals, f32::INFINITY, &PathOptions::default()).unwrap();
            for start in (0..40).map(|_| in_a_room(&mut rng)) {
                let (route, shortest) =
                    (level.route(start, end), field.sample(level.units.to_world(start)).unwrap().cost);
                assert!((0.995..1.02).contains(&(route.length() / shortest)), "round {round}: {shortest} {route:?}");
            }
        }
        (0..=round / 2).for_each(|_| level.world.remove_object(doors.swap_remove(rng.usize(..doors.len()))).unwrap());
    }
}

#[test]
fn the_same_calls_give_the_same_paths_with_any_workers_and_pauses() {
    let peers = [0, 2].map(|workers| {
        let (level, mut doors, mut rng) = rooms(2, workers);
        let mut found = vec![paths(&level.bake().navigator, level.units)];
        for _ in 0..3 {
            level.world.remove_object(doors.swap_remove(rng.usize(..doors.len()))).unwrap();
            level.navigator.update().unwrap();
            // Workers get time to bake the door and to build a table for it, which the wait must set aside.
            std::thread::sleep(Duration::from_millis(100 * u64::from(workers)));
            found.push(paths(&level.bake().navigator, level.units));
            // So many waits build the next table.
            for _ in 0..4 {
                (0..10).for_each(|_| _ = level.bake());
                found.push(paths(&level.navigator, level.units));
            }
        }
        found
    });
    assert!(peers[0] == peers[1]);
}

#[test]
fn a_loaded_navmesh_and_one_from_jobs_give_the_paths_of_one_that_was_waited_for() {
    let (waited, from_jobs) = (rooms(3, 0).0, rooms(3, 0).0);
    from_jobs.navigator.update().unwrap();
    while from_jobs.navigator.run_job().unwrap() {}
    let loaded = Navigator::load(&waited.bake().navigator.save().unwrap(), None).unwrap();
    let wanted = paths(&waited.navigator, waited.units);
    assert!(paths(&from_jobs.navigator, waited.units) == wanted && paths(&loaded, waited.units) == wanted);
}
