//! Crowds in a world whose origin is shifted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use underfoot::{Crowd, CrowdBody, Navigator, Tile, Walker, WalkerOptions, WalkerState};

use crate::level::*;
use crate::support::*;

const HOME: Tile = Tile { x: 0, y: 0 };
const FRAME: f32 = 1.0 / 30.0;
/// Through the walls, up the link, down the drop, and round a body.
const ERRANDS: [[[f64; 3]; 2]; 4] = [
    [[30.0, 0.0, 0.5], [-30.0, 0.0, 14.0]],
    [[20.0, 0.0, 14.0], [36.0, 3.0, 18.0]],
    [[36.0, 3.0, 22.5], [34.0, 0.0, 35.0]],
    [[-10.0, 0.0, 20.0], [0.0, 0.0, 20.3]],
];

fn crowd_of(level: &Level, navigator: &Arc<Navigator>) -> Crowd {
    let crowd = Crowd::new(Arc::clone(navigator), &Default::default()).unwrap();
    for (id, [start, end]) in (0..).zip(ERRANDS) {
        crowd.add(id, 0, level.at(start), &Default::default()).unwrap();
        crowd.set_target(id, level.at(end)).unwrap();
    }
    crowd.set_body(0, &CrowdBody::new(level.at([-5.0, 0.0, 20.0]), [0.0; 3], 1.0, 2.0)).unwrap();
    crowd
}

fn walkers(crowd: &Crowd) -> [Walker; 4] {
    [0, 1, 2, 3].map(|id| crowd.walker(id).unwrap())
}

#[test]
fn walkers_go_on_through_shifts_as_if_there_were_none() {
    let (levels, mut rng) = ([(); 2].map(|()| Level::new(tile(2, 2), HOME)), fastrand::Rng::with_seed(8));
    let ([still, shifted], crowds) = (&levels, levels.each_ref().map(|level| crowd_of(level, &level.baked())));
    for frame in 0..1500 {
        if frame % 3 == 1 {
            shifted.world.shift_origin(tile(rng.i32(-3..7), rng.i32(-3..7))).unwrap();
        }
        for (found, expected) in walkers(&crowds[1]).into_iter().zip(walkers(&crowds[0])) {
            assert_near(shifted.own(found.position), still.own(expected.position), 0.15);
        }
        crowds.iter().for_each(|crowd| crowd.update(FRAME).unwrap());
    }
    for (walker, [_, end]) in walkers(&crowds[1]).into_iter().zip(ERRANDS) {
        assert_eq!(walker.state, WalkerState::Arrived);
        assert_near(shifted.own(walker.position), end.map(|at| at as f32), 0.1);
    }
    assert_eq!(crowds[1].stats().unwrap().plans, crowds[0].stats().unwrap().plans);
}

#[test]
fn a_thousand_shifts_leave_every_bit_of_a_crowd() {
    let (level, mut rng) = (Level::new(HOME, HOME), fastrand::Rng::with_seed(9));
    let navigator = level.baked();
    let (crowd, twin) = (crowd_of(&level, &navigator), crowd_of(&level, &navigator));
    (0..90).for_each(|_| crowd.update(FRAME).and(twin.update(FRAME)).unwrap());
    for _ in 0..1000 {
        level.world.shift_origin(tile(rng.i32(-100_000..100_000), rng.i32(-500..500))).unwrap();
        assert_near(level.own(crowd.walker(3).unwrap().position), [-3.0, 0.0, 20.0], 8.0);
    }
    level.world.shift_origin(HOME).unwrap();
    for _ in 0..200 {
        assert_eq!(walkers(&crowd), walkers(&twin));
        crowd.update(FRAME).and(twin.update(FRAME)).unwrap();
    }
}

#[test]
fn a_crowd_follows_an_edit_after_a_shift_and_a_save_from_before_one() {
    let level = Level::new(HOME, HOME);
    let navigator = level.baked();
    let crowd = Crowd::new(Arc::clone(&navigator), &Default::default()).unwrap();
    crowd.add(0, 0, level.at([-16.0, 0.0, 25.7]), &Default::default()).unwrap();
    crowd.set_target(0, level.at([8.0, 0.0, 25.7])).unwrap();
    crowd.update(FRAME).unwrap();
    let saved = crowd.save().unwrap();
    level.world.shift_origin(tile(40, -30)).unwrap();
    crowd.restore(&saved).unwrap();
    assert_near(level.own(crowd.walker(0).unwrap().position), [-16.0, 0.0, 25.7], 0.1);
    crowd.update(FRAME).unwrap();
    let plans = crowd.stats().unwrap().plans;
    level.move_door(4.0);
    wait(&navigator);
    (0..3).for_each(|_| crowd.update(FRAME).unwrap());
    assert!(crowd.stats().unwrap().plans > plans, "the door is on its way");
    (0..600).for_each(|_| crowd.update(FRAME).unwrap());
    assert_near(level.own(crowd.walker(0).unwrap().position), [8.0, 0.0, 25.7], 0.1);
}

#[test]
fn shifts_on_another_thread_leave_feet_on_their_ground() {
    let (level, is_done) = (Level::new(HOME, HOME), AtomicBool::new(false));
    let crowd = Crowd::new(level.baked(), &Default::default()).unwrap();
    crowd.add(0, 0, level.at([32.0, 3.0, 17.0]), &Default::default()).unwrap();
    crowd.set_target(0, level.at([38.0, 3.0, 23.0])).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for turn in (0..).take_while(|_| !is_done.load(Relaxed)) {
                level.world.shift_origin(tile(turn % 2 * 7, 0)).unwrap();
                std::thread::yield_now();
            }
        });
        let grounds = Vec::from_iter((0..400).map(|_| crowd.update(FRAME).and(crowd.walker(0)).map(|at| at.ground)));
        is_done.store(true, Relaxed);
        assert!(
            grounds.into_iter().all(|ground| ground.is_ok_and(|ground| ground.is_some_and(|(object, _)| object == 20)))
        );
    });
    assert_near(level.own(crowd.walker(0).unwrap().position), [38.0, 3.0, 23.0], 0.1);
}

/// A walker runs along a road whose navmesh is baked ahead of it, and then creeps.
fn run_and_creep(start: Tile, kilometres: f64) {
    let (world, road) = (small_squares(), cuboid([500.0, 1.0, 2.0]));
    world.shift_origin(start).unwrap();
    let first = world.origin_position()[0];
    let load = |part: u64| {
        let x = first + 1000.0 * part as f64 - world.origin_position()[0];
        add(&world, part, &road, [x as f32, -1.0, 9.6], false);
    };
    load(0);
    world.set_focus([0.0; 3]).unwrap();
    let navigator = navigator_of(&world, |_| {});
    wait(&navigator);
    let (crowd, mut options) =
        (Crowd::new(Arc::clone(&navigator), &Default::default()).unwrap(), WalkerOptions::default());
    (options.speed, options.acceleration) = (100.0, 1e4);
    crowd.add(0, 0, [0.0, 0.0, 9.6], &options).unwrap();
    crowd.set_velocity(0, [100.0, 0.0, 0.0]).unwrap();
    for frame in 0..(kilometres * 100.0) as u64 {
        if frame % 100 == 0 {
            load(frame / 100 + 1);
            (frame / 100).checked_sub(1).into_iter().for_each(|behind| world.remove_object(behind).unwrap());
        }
        crowd.update(0.1).unwrap();
        let position = crowd.walker(0).unwrap().position;
        world.set_focus(position).unwrap();
        if frame % 50 == 49 {
            world.shift_origin(world.tile_at(position).unwrap()).unwrap();
        }
        wait(&navigator);
    }
    let x = || crowd.walker(0).unwrap().position[0];
    let walked = world.origin_position()[0] + f64::from(x()) - first;
    assert!((walked / (1000.0 * kilometres) - 1.0).abs() < 1e-3, "{walked}");
    crowd.set_velocity(0, [0.05, 0.0, 0.0]).unwrap();
    crowd.update(0.1).unwrap();
    for _ in 0..100 {
        let before = x();
        crowd.update(0.02).unwrap();
        assert!((x() - before - 0.001).abs() < 1e-5 && crowd.walker(0).unwrap().position[1].abs() < 1e-5);
    }
}

#[test]
fn a_walker_runs_out_of_the_first_frame_and_takes_millimetre_steps() {
    run_and_creep(tile(4000, 0), 4.0);
}

#[test]
#[ignore = "takes a minute"]
fn a_walker_runs_2000_km_and_takes_millimetre_steps() {
    run_and_creep(HOME, 2000.0);
}
