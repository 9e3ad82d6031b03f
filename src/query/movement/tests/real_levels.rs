//! Scenes from shipped levels and from games' riders, each as it was reported and then over sizes, angles and frame rates.

use glam::Vec3;

use super::stage::{Person, SKIN, assert_near, block, sweep};

#[test]
fn it_steps_up_beside_a_wall_that_is_little_higher_than_a_step() {
    sweep(60, |stage| {
        let (step, wall, into) = (stage.vary(0.2, 0.1, 0.38), stage.vary(0.8, 0.8, 1.2), stage.vary(1.74, 0.3, 3.0));
        stage.add_floor();
        stage.add(2, block([0.0, 0.0, -9.0], [3.0, step, 0.0]).mesh(), false);
        stage.add(3, block([-3.0, 0.0, -9.0], [0.0, wall, 9.0]).mesh(), false);
        let mut person = Person { velocity: Vec3::new(-into, 0.0, -3.0), ..Person::at(stage.radius + SKIN, 0.02, 2.0) };
        stage.frames(2.0).for_each(|_| stage.step(&mut person));
        assert!(person.feet.z < -3.0, "{}", person.feet);
        assert_near(person.feet.y, step + SKIN, 1e-3);
    });
}

#[test]
fn it_takes_a_step_beside_a_wall_of_any_height_that_it_barely_leans_on() {
    sweep(150, |stage| {
        let (step, wall, into) =
            (stage.vary(0.38, 0.15, 0.39), stage.vary(0.75, 0.41, 0.9), stage.vary(0.05, 0.0, 0.4));
        stage.add_floor();
        stage.add(2, block([0.0, 0.0, -9.0], [3.0, step, 0.0]).mesh(), false);
        stage.add(3, block([-3.0, 0.0, -9.0], [0.0, wall, 9.0]).mesh(), false);
        let mut person = Person { velocity: Vec3::new(-into, 0.0, -3.0), ..Person::at(stage.radius + SKIN, SKIN, 1.0) };
        stage.frames(1.0).for_each(|_| stage.step(&mut person));
        assert!(
            person.feet.z < -1.5 && person.feet.y > step,
            "{} by a step of {step} and a wall of {wall}",
            person.feet
        );
    });
}

#[test]
fn it_stays_on_the_floor_beside_a_wedge_that_it_brushes() {
    sweep(60, |stage| {
        let (top, x) = (stage.vary(3.0, 1.5, 4.0), stage.radius + stage.vary(0.005, -0.02, 0.009));
        let wedge = block([-3.0, 0.0, -8.0], [0.0, top, 0.0]).map(|at| at.with_y(at.y * at.z / -8.0));
        stage.add_floor();
        stage.add(2, wedge.mesh(), false);
        let mut person = Person { velocity: Vec3::NEG_Z * 3.5, ..Person::at(x, SKIN, 1.0) };
        for _ in stage.frames(2.0) {
            stage.step(&mut person);
            assert_near(person.feet.y, SKIN, 1e-3);
        }
        assert!(person.feet.z < -5.8, "{}", person.feet);
    });
}

#[test]
fn a_rider_keeps_its_place_ahead_of_a_wall_on_a_fast_deck_and_stops_at_one_that_stands_still() {
    sweep(30, |stage| {
        let (each, is_wall_first) = (stage.vary(0.9, 0.1, 3.0), stage.rng.bool());
        stage.add(1, block([-90.0, -0.2, -3.0], [9.0, 0.0, 3.0]).mesh(), true);
        stage.add(2, block([-stage.radius - 0.12, 0.0, -2.0], [-stage.radius - 0.02, 2.5, 2.0]).mesh(), true);
        stage.add(3, block([8.0 * each + 1.0, 0.5, -2.0], [8.0 * each + 1.1, 2.5, 2.0]).mesh(), true);
        // The wall that stands still came there by just such a move.
        stage.put(3, Vec3::X * each);
        let mut person = Person { ride: (1, Vec3::X * each), ..Person::at(0.0, SKIN, 0.0) };
        for frame in 1..25 {
            let travel = each * frame as f32;
            let moving: &[u64] = if frame > 8 {
                &[1]
            } else if is_wall_first {
                &[2, 1]
            } else {
                &[1, 2]
            };
            moving.iter().for_each(|&id| stage.put(id, Vec3::X * travel));
            stage.step(&mut person);
            assert_near(person.feet.x, travel.min(9.0 * each + 1.0 - stage.radius - SKIN), 2e-3);
        }
    });
}

#[test]
fn one_that_lands_on_another_slides_off() {
    for segments in [None, Some(12)] {
        sweep(24, |stage| {
            stage.add_floor();
            let mut people = [Person::at(0.0, SKIN, 0.0), Person::at(stage.vary(0.0, -0.2, 0.2), 2.3, 0.0)];
            (2..).zip(&mut people).for_each(|(id, person)| stage.add_body(id, person, segments, true));
            stage.frames(2.0).for_each(|_| stage.frame(&mut people));
            assert_near(people[1].feet.y, SKIN, 1e-3);
            assert_near(people[1].feet.distance(people[0].feet), 2.0 * stage.radius, 0.3);
            assert_near(people[0].feet.length(), SKIN, 0.02);
        });
    }
}
