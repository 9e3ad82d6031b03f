//! Scenes that release 1.0 got wrong, each as it was reported and then over sizes, angles and frame rates.

use glam::Vec3;

use super::profile;
use super::stage::{Person, SKIN, Stage, assert_near, block, sweep};
use crate::testing::{Soup, between, offset};
use crate::*;

#[test]
fn it_steps_up_while_it_leans_on_a_wall() {
    sweep(40, |stage| {
        let (height, along, into) =
            (stage.vary(0.18, 0.1, 0.39), stage.vary(0.34878, 0.2, 3.0), stage.vary(4.9878, 0.5, 6.0));
        stage.add_floor();
        stage.add(2, block([0.0, 0.0, -3.0], [5.0, height, 1.0]).mesh(), false);
        stage.add(3, block([-5.0, 0.0, 1.0], [5.0, 3.0, 2.0]).mesh(), false);
        let mut person =
            Person { velocity: Vec3::new(along, 0.0, into), ..Person::at(-0.6, SKIN, 0.98 - stage.radius) };
        stage.frames(1.7439 / along).for_each(|_| stage.step(&mut person));
        assert_near(person.feet.x, 1.14, if stage.is_plain { 0.005 } else { 0.03 + along / stage.hertz });
        assert_near(person.feet.y, height + SKIN, 1e-3);
    });
}

#[test]
fn a_bar_through_it_pushes_it_aside() {
    sweep(60, |stage| {
        let (half, y, x) = (stage.vary(0.03, 0.01, 0.1), stage.vary(1.0, 0.6, 1.25), stage.vary(0.02, -0.12, 0.12));
        let is_solid = stage.vary(0.0, -1.0, 1.0) > 0.0;
        stage.add_floor();
        stage.add(2, block([-half, y - half, -3.0], [half, y + half, 3.0]).mesh(), is_solid);
        let mut person = Person::at(x, SKIN, 0.0);
        stage.step(&mut person);
        assert_eq!(
            (person.last.movement.flags, person.last.pusher.object),
            (MoveResult::GROUNDED | MoveResult::PUSHED_OUT, 2)
        );
        assert_near(person.feet.distance(Vec3::new((half + stage.radius + SKIN).copysign(x), SKIN, 0.0)), 0.0, 2e-3);
    });
}

#[test]
fn two_characters_that_overlap_walk_apart() {
    for (segments, is_solid) in [(None, true), (Some(16), true), (Some(16), false)] {
        sweep(20, |stage| {
            stage.add_floor();
            let apart = stage.vary(0.1, 0.03, 0.35);
            let mut people = [-1.0, 1.0]
                .map(|side| Person { velocity: Vec3::X * 3.0 * side, ..Person::at(side * apart / 2.0, SKIN, 0.0) });
            (2..).zip(&mut people).for_each(|(id, person)| stage.add_body(id, person, segments, is_solid));
            for _ in stage.frames(1.0) {
                stage.frame(&mut people);
                assert!(people.iter().all(|person| person.has(MoveResult::GROUNDED) && !person.has(MoveResult::STUCK)));
            }
            let walked = 6.0 * stage.frames(1.0).len() as f32 / stage.hertz;
            let within = if segments.is_none() { 1e-3 } else { 0.15 * stage.radius };
            assert_near(people[1].feet.x - people[0].feet.x, walked + 2.0 * stage.radius + SKIN, within);
        });
    }
}

#[test]
fn a_solid_locker_that_appears_over_it_pushes_it_outwards() {
    sweep(60, |stage| {
        let (half, share, sunk) = (stage.vary(0.4, 0.15, 1.0), stage.vary(0.8, 0.3, 1.1), stage.vary(0.0, -0.5, 0.5));
        let z = stage.vary(0.0, -0.25, 0.25) * half;
        let mut locker = block([-half, sunk.min(0.0), -half], [half, 2.0, half]);
        if sunk > 0.25 {
            locker.triangles.drain(4..6);
        }
        stage.add_floor();
        stage.add(2, locker.mesh(), true);
        let mut person = Person::at(share * half, SKIN, z);
        stage.step(&mut person);
        assert_eq!(person.last.movement.flags, MoveResult::GROUNDED | MoveResult::PUSHED_OUT);
        assert_near(person.feet.distance(Vec3::new(half + stage.radius + SKIN, SKIN, z)), 0.0, 2e-3);
    });
}

#[test]
fn a_capsule_wholly_inside_a_solid_trigger_overlaps_it() {
    sweep(30, |stage| {
        let half = stage.vary(2.0, 1.5, 20.0);
        for (id, is_solid) in [(1, false), (2, true)] {
            stage.add(id, block([-half, -1.0, -half], [half, 3.0, half]).mesh(), is_solid);
        }
        let speed = stage.vary(3.0, 1.0, 8.0) * half;
        for x in stage.frames(3.0 * half / speed).map(|frame| frame as f32 * speed / stage.hertz - 1.5 * half) {
            let (mut found, mut count, capsule) = ([0; 2], [0], stage.capsule(Vec3::X * x));
            stage.world.overlap_capsule_objects(&[capsule], &Default::default(), &mut found, &mut count).unwrap();
            let past = (x.abs() - half) / stage.radius;
            let expected: &[u64] = if past < -1.0 {
                &[2]
            } else if past < 1.0 {
                &[1, 2]
            } else {
                &[]
            };
            assert!((past.abs() - 1.0).abs() < 1e-3 || found[..count[0]] == *expected, "{found:?} at {x}");
        }
    });
}

#[test]
fn a_fixed_sign_stops_the_rider_of_a_moving_floor() {
    sweep(40, |stage| {
        let (each, low) = (stage.vary(24.0, 2.0, 40.0) / stage.hertz, stage.vary(1.2, 0.5, 1.25));
        stage.add(1, block([-30.0, -0.2, -3.0], [5.0, 0.0, 3.0]).mesh(), false);
        stage.add(2, block([3.0, low, -2.0], [3.02, 2.5, 2.0]).mesh(), false);
        let mut person = Person { ride: (1, Vec3::X * each), ..Person::at(0.0, SKIN, 0.0) };
        for frame in 1..=(6.0 / each) as usize {
            stage.put(1, Vec3::X * each * frame as f32);
            stage.step(&mut person);
            assert_near(person.feet.x, (each * frame as f32).min(3.0 - stage.radius - SKIN), 2e-3);
            assert!(person.has(MoveResult::GROUNDED) && !person.has(MoveResult::PUSHED_OUT));
        }
        assert!(person.has(MoveResult::HIT_WALL) && person.last.movement.obstacle.object == 2);
    });
}

#[test]
fn the_rider_of_a_lift_stays_grounded_and_steps_up() {
    sweep(40, |stage| {
        let (each, kerb) = (stage.vary(2.0, -20.0, 20.0) / stage.hertz, stage.vary(0.2, 0.15, 0.39));
        let parts = [block([-3.0, -0.1, -3.0], [4.0, 0.0, 3.0]), block([1.0, 0.0, -3.0], [4.0, kerb, 3.0])];
        // The kerb is part of the lift, or an object that moves with it.
        let objects =
            if stage.vary(1.0, -1.0, 1.0) > 0.0 { vec![parts[0].clone().join(parts[1].clone())] } else { parts.into() };
        (1..).zip(&objects).for_each(|(id, soup)| stage.add(id, soup.mesh(), false));
        let (mut person, mut seen) = (Person { velocity: Vec3::X * 2.0, ..Person::at(0.0, SKIN, 0.0) }, 0);
        stage.step(&mut person);
        for frame in stage.frames(1.0) {
            (1..=objects.len() as u64).for_each(|id| stage.put(id, Vec3::Y * each * (frame + 1) as f32));
            person.ride = (person.last.movement.ground.object, Vec3::Y * each);
            stage.step(&mut person);
            assert!(person.has(MoveResult::GROUNDED), "in the air at {}", person.feet);
            seen |= person.last.movement.flags;
        }
        assert_eq!(seen & !MoveResult::HIT_WALL, MoveResult::GROUNDED | MoveResult::STEPPED_UP);
        assert_near(person.feet.y - each * stage.frames(1.0).len() as f32, kerb + SKIN, 2e-3);
        assert_near(person.feet.x, 2.0, 0.1);
    });
}

#[test]
fn the_result_names_what_pushes_and_then_crushes_it() {
    sweep(40, |stage| {
        let (each, is_solid) = (stage.vary(6.0, 0.6, 5.0) / stage.hertz, stage.vary(0.0, -1.0, 1.0) > 0.0);
        stage.add_floor();
        stage.add(2, block([1.0, 0.0, -3.0], [2.0, 3.0, 3.0]).mesh(), false);
        stage.add(3, block([-1.0, 0.0, -2.0], [-stage.radius - SKIN, 2.5, 2.0]).mesh(), is_solid);
        let (mut person, room) = (Person::at(0.0, SKIN, 0.0), 1.0 - stage.radius - SKIN);
        for travel in (1..).map(|frame| each * frame as f32).take_while(|&travel| travel < room + 0.19) {
            stage.put(3, Vec3::X * travel);
            stage.step(&mut person);
            assert_near(person.feet.x, travel.min(room), 2e-3);
            if travel < room || travel > room + 2.5 * SKIN {
                assert_eq!((person.last.pusher.object, person.last.movement.obstacle.object), (3, 3), "at {travel}");
                assert_eq!(person.has(MoveResult::STUCK), travel > room);
            }
        }
        assert!(person.has(MoveResult::STUCK));
    });
}

/// `Stage::frame` checks every move.
#[test]
fn it_goes_no_further_in_plan_than_was_asked() {
    sweep(24, |stage| {
        let rng = &mut stage.rng;
        let rough = Soup::terrain(rng, 24, 0.35).map(|point| (point - 12.0) * Vec3::new(0.5, 0.8, 0.5) + Vec3::Y * 9.6);
        let rubble = Soup::clutter(rng, 150).map(|point| point * Vec3::new(0.6, 0.1, 0.6));
        stage.add(2, rough.join(rubble).mesh(), false);
        stage.add_floor();
        let mut people =
            [(); 8].map(|()| Person { feet: offset(&mut stage.rng, 4.0).with_y(2.0), ..Person::at(0.0, 0.0, 0.0) });
        let (mut walked, mut asked) = (0.0, 0.0);
        for frame in stage.frames(2.0) {
            for person in people.iter_mut().filter(|_| frame % 25 == 0) {
                let speed = between(&mut stage.rng, 0.0, 7.0);
                person.velocity = offset(&mut stage.rng, speed).with_y(person.velocity.y);
            }
            let before = people;
            stage.frame(&mut people);
            for (before, after) in before.iter().zip(&people) {
                walked += (after.feet - before.feet).with_y(0.0).length();
                asked += before.velocity.with_y(0.0).length() / stage.hertz;
            }
        }
        assert!(walked > 0.4 * asked, "{walked} of {asked}");
    });
}

/// How high it gets by running at ledges of this depth for a second.
fn climb(stage: &mut Stage, depth: f32, riser: f32, lean: f32) -> f32 {
    let corner = |ledge: usize, top: usize| {
        (1.0 + depth * ledge as f32 + lean * (ledge + top) as f32, riser * (ledge + top) as f32)
    };
    stage.world.clear().unwrap();
    stage.add_floor();
    stage.add(
        2,
        profile(&(0..30).flat_map(|ledge| [corner(ledge, 0), corner(ledge, 1)]).collect::<Vec<_>>()).mesh(),
        false,
    );
    let velocity = Vec3::new(stage.vary(6.0, 1.5, 8.0), 0.0, stage.vary(0.0, -1.0, 1.0));
    let (mut person, mut highest) = (Person { velocity, ..Person::at(0.3, SKIN, 0.0) }, 0.0_f32);
    for _ in stage.frames(1.0) {
        stage.step(&mut person);
        highest = highest.max(person.feet.y);
    }
    highest
}

#[test]
fn a_ribbed_cliff_is_a_wall_to_a_least_tread_and_stairs_are_not() {
    sweep(40, |stage| {
        let (depth, riser) = (stage.vary(0.06, 0.03, 0.12), stage.vary(0.3, 0.22, 0.39));
        if stage.is_plain {
            assert!(climb(stage, depth, riser, 0.0) > 5.0);
        }
        stage.least_tread = 0.15;
        assert!(climb(stage, depth, riser, 0.0) < 2.0 * SKIN);
        assert!(climb(stage, depth.min(0.1), riser, 0.058) < 2.0 * SKIN);
        assert!(climb(stage, 0.25, 0.18, 0.0) > 0.5);
    });
}
