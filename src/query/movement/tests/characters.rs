//! Characters among each other, on platforms and in solids.

use glam::Vec3;

use super::stage::{Person, SKIN, assert_near, block, sweep};
use crate::testing::offset;
use crate::*;

#[test]
fn a_mob_that_pushes_to_one_spot_packs_without_overlap() {
    sweep(5, |stage| {
        stage.add_floor();
        let mut people: Vec<Person> =
            (0..25).map(|at| Person::at(1.1 * (at % 5) as f32 - 2.3, SKIN, 1.1 * (at / 5) as f32 - 2.1)).collect();
        (2..).zip(&mut people).for_each(|(id, person)| stage.add_body(id, person, None, true));
        for _ in stage.frames(1.5) {
            people.iter_mut().for_each(|person| person.velocity = -3.0 * person.feet.with_y(0.0).normalize_or_zero());
            stage.frame(&mut people);
            for (index, person) in people.iter().enumerate() {
                assert_eq!(person.last.movement.flags & !MoveResult::HIT_WALL, MoveResult::GROUNDED);
                assert_near(person.feet.y, SKIN, 1e-3);
                assert!(people[..index].iter().all(|other| other.feet.distance(person.feet) > 2.0 * stage.radius));
            }
        }
        assert!(people.iter().all(|person| person.feet.length() < 7.0 * stage.radius));
    });
}

#[test]
fn riders_in_a_row_are_carried_together_past_their_own_rail_and_pile_up_at_a_sign() {
    sweep(20, |stage| {
        let (each, spacing) = (stage.vary(12.0, 3.0, 12.0) / stage.hertz, 2.0 * stage.radius + 0.02);
        stage.add(1, block([-30.0, -0.2, -3.0], [9.0, 0.0, 3.0]).mesh(), false);
        stage.add(2, block([6.0, 1.0, -2.0], [6.1, 2.5, 2.0]).mesh(), false);
        let mut people =
            [0.0, 2.0, 1.0].map(|place| Person { ride: (1, Vec3::X * each), ..Person::at(place * spacing, SKIN, 0.0) });
        (10..).zip(&mut people).for_each(|(id, person)| stage.add_body(id, person, None, true));
        stage.add(3, block([-stage.radius - 0.06, 0.9, -2.0], [-stage.radius - 0.02, 1.0, 2.0]).mesh(), false);
        for travel in (1..).map(|frame| each * frame as f32).take_while(|&travel| travel < 7.0) {
            stage.put(1, Vec3::X * travel);
            let is_clear = travel + 2.0 * spacing < 5.9 - stage.radius;
            stage.put(3, if is_clear { Vec3::X * travel } else { Vec3::ZERO });
            stage.frame(&mut people);
            for (person, place) in people.iter().zip([0.0, 2.0, 1.0]).filter(|_| is_clear) {
                assert_near(person.feet.x, travel + place * spacing, 2e-3);
                assert_eq!(person.last.movement.flags, MoveResult::GROUNDED);
            }
        }
        for (index, person) in people.iter().enumerate() {
            assert!(person.feet.x < 6.0 - stage.radius && !person.has(MoveResult::STUCK), "{}", person.feet);
            assert!(
                people[..index].iter().all(|other| other.feet.distance(person.feet) > 2.0 * stage.radius - 2.0 * SKIN)
            );
        }
    });
}

#[test]
fn a_lift_crushes_its_rider_against_a_ceiling_and_a_press_does_not_let_it_out() {
    sweep(12, |stage| {
        stage.add(1, block([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]).mesh(), true);
        stage.add(2, block([-3.0, 2.0, -3.0], [3.0, 3.0, 3.0]).mesh(), true);
        let (mut person, is_lift) = (Person::at(0.1, SKIN, 0.2), stage.rng.bool());
        for travel in (1..=16).map(|frame| 0.05 * frame as f32) {
            if is_lift {
                stage.put(1, Vec3::Y * travel);
                person.ride = (1, Vec3::Y * 0.05);
            } else {
                stage.put(2, Vec3::NEG_Y * travel);
            }
            stage.step(&mut person);
            assert!(
                person.feet.with_y(0.0).distance(Vec3::new(0.1, 0.0, 0.2)) < 1e-3 && person.feet.y < 0.2,
                "{}",
                person.feet
            );
            if travel > 0.22 {
                assert!(person.has(MoveResult::STUCK) && person.last.pusher.object == if is_lift { 1 } else { 2 });
            }
        }
    });
}

#[test]
fn it_leaves_a_solid_by_the_nearest_side_that_no_wall_blocks() {
    sweep(20, |stage| {
        stage.add_floor();
        stage.add(2, block([-3.0, 0.0, -3.0], [3.0, 9.0, 3.0]).mesh(), true);
        stage.add(3, block([3.1, 0.0, -9.0], [3.2, 12.0, 9.0]).mesh(), false);
        let x = stage.vary(2.0, 0.5, 2.4);
        let mut person = Person::at(x, SKIN, 0.3);
        stage.step(&mut person);
        assert_near(person.feet.distance(Vec3::new(x, SKIN, 3.0 + stage.radius + SKIN)), 0.0, 2e-3);
    });
}

#[test]
fn it_gets_clear_of_a_lone_rock_unless_that_presses_it_down() {
    sweep(120, |stage| {
        let points: Vec<[f32; 3]> = (0..20).map(|_| (offset(&mut stage.rng, 1.5) + Vec3::Y * 0.8).into()).collect();
        stage.add_floor();
        stage.add(2, Mesh::convex_hull(&points, &Default::default()).unwrap(), true);
        for _ in 0..10 {
            let mut person = Person { feet: offset(&mut stage.rng, 1.5).with_y(SKIN), ..Person::at(0.0, 0.0, 0.0) };
            stage.step(&mut person);
            let (capsule, mut touching) = (stage.capsule(person.feet), [false]);
            let core = Capsule { radius: 0.9 * capsule.radius, ..capsule };
            stage.world.overlap_capsule(&[core], &Default::default(), &mut touching).unwrap();
            let is_pressed = person.has(MoveResult::STUCK) && stage.rise_of(person.last.pusher.normal) < -0.5;
            assert!(!touching[0] || is_pressed, "{:?}", person.last);
        }
    });
}

#[test]
fn its_contacts_are_the_floor_and_each_wall_of_a_corner_once() {
    sweep(20, |stage| {
        stage.add_floor();
        stage.add(
            2,
            block([1.0, 0.0, -3.0], [2.0, 3.0, 3.0]).join(block([-3.0, 0.0, 1.0], [3.0, 3.0, 2.0])).mesh(),
            false,
        );
        let mut person = Person { velocity: Vec3::new(2.0, 0.0, 3.0), ..Person::at(0.0, SKIN, 0.0) };
        stage.step(&mut person);
        assert_eq!(person.contacts, [person.last.movement.ground, Hit::MISS, Hit::MISS, Hit::MISS]);
        stage.frames(1.0).for_each(|_| stage.step(&mut person));
        assert_eq!(person.contacts.map(|hit| hit.object), [1, 2, 2, 0]);
        assert_near(Vec3::from(person.contacts[1].normal).dot(person.contacts[2].normal.into()), 0.0, 1e-3);
    });
}

#[test]
fn it_walks_over_a_low_round_log_and_round_a_post() {
    sweep(20, |stage| {
        let (log, options) = (stage.vary(0.15, 0.08, 0.19), MeshOptions { up_axis: UpAxis::Z, ..Default::default() });
        stage.add_floor();
        stage.add(2, Mesh::round_capsule(log, 4.0, &options).unwrap(), false);
        stage.put(2, Vec3::new(1.0, log, 0.0));
        stage.add(3, Mesh::round_capsule(0.3, 2.0, &Default::default()).unwrap(), false);
        stage.put(3, Vec3::new(3.0, 0.0, -0.2));
        let mut person = Person { velocity: Vec3::X * 2.0, ..Person::at(0.0, SKIN, 0.0) };
        stage.frames(3.0).for_each(|_| stage.step(&mut person));
        assert!(
            person.feet.x > 4.5 && person.feet.y < 2.0 * SKIN && person.feet.z > stage.radius + 0.1,
            "{}",
            person.feet
        );
    });
}

#[test]
fn a_bad_character_is_named_and_the_rest_are_moved() {
    let world = World::new(&Default::default()).unwrap();
    let capsule = Capsule { a: [0.0; 3], b: [0.0, 1.0, 0.0], radius: 0.3 };
    let good = Character::new(CapsuleMove { capsule, displacement: [1.0, 0.0, 0.0], previous_flags: 0 });
    let bad = [
        (Character { body: Some(7), ..good }, "object 7 does not exist"),
        (Character { ground_motion: [f32::NAN; 3], ..good }, "ground_motion is not finite"),
    ];
    for (bad, cause) in bad {
        let mut results = [CharacterResult::NONE; 3];
        let status =
            world.move_characters(&[good, bad, good], &Default::default(), &Default::default(), &mut results, &mut []);
        assert_eq!(status.unwrap_err().to_string(), format!("character 1: {cause}"));
        assert_eq!(results.map(|result| result.movement.displacement[0]), [1.0, 0.0, 1.0]);
    }
}

#[test]
fn in_a_level_of_one_mesh_it_leaves_a_box_sideways_and_never_through_the_floor() {
    sweep(30, |stage| {
        let (half, x) = (stage.vary(3.0, 2.5, 4.0), stage.vary(0.5, 0.2, 1.0));
        let mut floor = block([-30.0, -0.1, -30.0], [30.0, 0.0, 30.0]);
        if stage.vary(0.0, -1.0, 1.0) > 0.0 {
            floor.triangles.retain(|triangle| triangle.iter().all(|&at| floor.positions[at as usize][1] == 0.0));
        }
        stage.add_with(1, floor.join(block([-half, 0.0, -6.0], [half, 9.0, 6.0])).mesh(), Default::default());
        let mut person = Person::at(x, SKIN, 0.0);
        stage.step(&mut person);
        assert_eq!(person.last.movement.flags, MoveResult::GROUNDED | MoveResult::PUSHED_OUT);
        assert_near(person.feet.distance(Vec3::new(half + stage.radius + SKIN, SKIN, 0.0)), 0.0, 2e-3);
    });
}
