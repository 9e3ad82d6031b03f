//! Scenes that crowds are known to fail, each at several angles, offsets and frame rates.

use glam::{Vec3, Vec3Swizzles, vec3};
use underfoot::*;

use crate::scene::*;

#[test]
fn short_steps_cross_a_seam() {
    for (start, way, rate, acceleration) in
        [(0.0, -10.0, 240.0, 8.0), (0.0, -10.0, 60.0, 1.0), (9600.0, 10.0, 60.0, 8.0), (96_000.0, -10.0, 240.0, 0.5)]
    {
        let mut scene =
            Scene::open(Setting { offset: at(start, 0.0), rate, ..PLAIN }, at(-15.0, -15.0), at(15.0, 15.0));
        let options = changed(|options: &mut WalkerOptions| options.acceleration = acceleration);
        for (z, sign) in [(5.0, 1.0), (0.0, -1.0)] {
            scene.send_with(PERSON, [at(0.0, z), at(way * sign, z)], &options);
        }
        scene.finish(12.0);
        scene.assert_at(0, at(way, 5.0));
    }
}

#[test]
fn a_group_rests_round_a_target_that_trembles() {
    for setting in SETTINGS {
        for (count, sway) in [(20, 0.001), (20, 0.1), (1, 0.05)] {
            let mut scene = Scene::open(setting, at(-15.0, -15.0), at(15.0, 15.0));
            (0..count).for_each(|id| _ = scene.send(at(-10.0 + (id / 5) as f32, (id % 5) as f32), Vec3::ZERO));
            let tremble = |scene: &mut Scene| {
                let (sine, cosine) = (scene.seconds * 17.0).sin_cos();
                (0..count).for_each(|id| scene.aim(id, at(sine, cosine) * sway));
            };
            scene.run(16.0, tremble);
            scene.run(3.0, |scene| {
                tremble(scene);
                for (id, member) in scene.members.iter().enumerate() {
                    let is_still = member.now.state == WalkerState::Arrived && member.now.velocity == [0.0; 3];
                    assert!(is_still && member.position.length() < 3.5, "{sway}: {}", scene.describe(id));
                }
            });
        }
    }
}

fn islands(setting: Setting) -> Scene {
    let mut scene = Scene::new(setting);
    scene.floor(at(-10.0, -6.0), at(0.0, 6.0));
    scene.floor(at(2.0, -6.0), at(16.0, 6.0));
    scene.link(1, at(-0.6, 0.0), at(2.6, 0.0));
    scene.bake();
    scene
}

#[test]
fn a_chaser_takes_a_link() {
    for setting in SETTINGS {
        let mut scene = islands(setting);
        scene.send(at(-8.0, 2.0), at(9.0, 0.0));
        scene.run(6.0, |scene| {
            scene.aim(0, at(9.0 + 3.0 * (scene.seconds * 1.33).cos(), 3.0 * (scene.seconds * 1.33).sin()))
        });
        assert!(scene.members[0].position.x > 3.0, "{}", scene.describe(0));
    }
}

#[test]
fn a_row_of_guards_is_walked_round() {
    for setting in SETTINGS {
        for (count, limit) in [(9, 9.0), (61, 22.0)] {
            let mut scene = Scene::open(setting, at(-15.0, -30.0), at(15.0, 30.0));
            (0..count).for_each(|place| _ = scene.guard(at(0.0, 0.8 * (place - count / 2) as f32)));
            let id = scene.send(at(-6.0, 0.3), at(6.0, 0.0));
            scene.finish(limit);
            scene.assert_at(id, at(6.0, 0.0));
        }
    }
}

#[test]
fn a_jumper_drops_beside_a_body() {
    for setting in SETTINGS {
        let mut scene = Scene::with_jumper(setting);
        scene.floor(at(-12.0, -8.0), at(12.0, 8.0));
        scene.block(at(-10.0, -5.0), at(0.0, 5.0), 2.0);
        scene.bake();
        scene.body(vec3(-0.4, 2.0, 0.0), 0.5);
        scene.send_with(JUMPER, [vec3(-6.0, 2.0, 0.0), at(6.0, 0.0)], &Default::default());
        scene.finish(8.0);
    }
}

#[test]
fn a_walker_waits_while_a_body_stands_on_the_end_of_its_link() {
    for setting in SETTINGS {
        let mut scene = islands(setting);
        scene.body(at(2.6, 0.0), 0.4);
        scene.send(at(-8.0, 2.0), at(9.0, 0.0));
        scene.run(8.0, |scene| assert_eq!(scene.members[0].now.state, WalkerState::Walking));
        assert!(scene.members[0].now.is_blocked && scene.members[0].now.blocked_seconds > 4.0, "{}", scene.describe(0));
        scene.crowd.remove_body(0).unwrap();
        scene.bodies.clear();
        scene.finish(7.0);
    }
}

#[test]
fn a_walker_waits_while_a_body_reaches_into_a_sloping_link() {
    let ends = [at(-4.0, 0.0), vec3(4.0, 2.5, 0.0)];
    for (setting, (start, target)) in SETTINGS.into_iter().zip([(0, 1), (1, 0), (1, 0), (0, 1)]) {
        let mut scene = Scene::new(setting);
        scene.floor(at(-6.0, -4.0), at(6.0, 4.0));
        scene.floor(vec3(0.0, 2.5, -4.0), vec3(6.0, 2.5, 4.0));
        scene.link(1, at(-1.5, 0.0), vec3(1.0, 2.5, 0.0));
        scene.bake();
        // The link clears its middle, but not its rim.
        scene.body(at(0.8, 0.0), 0.7);
        let id = scene.send(ends[start], ends[target]);
        scene.run(8.0, |scene| assert_eq!(scene.members[id].now.state, WalkerState::Walking));
        assert!(scene.members[id].now.is_blocked, "{}", scene.describe(id));
        // Now the link passes over all of it.
        scene.bodies.clear();
        scene.body(at(1.5, 0.0), 0.7);
        scene.finish(9.0);
        scene.assert_at(id, ends[target]);
    }
}

#[test]
fn a_drop_touches_nothing() {
    for setting in SETTINGS {
        let mut scene = Scene::with_jumper(setting);
        scene.floor(at(-12.0, -8.0), at(12.0, 8.0));
        scene.block(at(-6.0, -3.0), at(0.0, 3.0), 3.8);
        scene.bake();
        scene.send_with(JUMPER, [vec3(-4.0, 3.8, 1.0), at(6.0, 0.0)], &Default::default());
        let mut updates_on_link = 0;
        scene.finish_with(8.0, |scene| {
            let feet = scene.members[0].position;
            updates_on_link += usize::from(scene.members[0].now.link == Some(DROP_LINK));
            // From the middle of the capsule's lower end to the box.
            let gap = glam::vec2(feet.x, feet.y + RADIUS - 3.8).max(glam::Vec2::ZERO).length();
            assert!(gap > RADIUS - 0.02, "{}", scene.describe(0));
        });
        assert!(updates_on_link > 5);
    }
}

#[test]
fn a_walker_arrives_only_on_the_floor_of_its_target() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        scene.floor(at(-12.0, -1.2), at(12.0, 1.2));
        scene.floor(vec3(-4.0, 3.0, -1.2), at(8.0, 1.2));
        scene.link(1, at(11.0, 0.0), vec3(7.4, 3.0, 0.0));
        scene.bake();
        (0..12).for_each(|id| _ = scene.send(at(id as f32 - 5.5, 0.4), Vec3::ZERO));
        scene.finish(15.0);
        let id = scene.send(at(-11.0, 0.0), vec3(0.0, 3.0, 0.0));
        scene.finish_with(40.0, |scene| {
            assert!(scene.members[id].now.state != WalkerState::Arrived || scene.members[id].position.y > 2.9);
        });
    }
}

#[test]
fn walkers_keep_to_a_road_as_they_pass() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        scene.floor(at(-30.0, -1.5), at(30.0, 1.5));
        scene.floor_of(at(-30.0, -8.0), at(30.0, -1.5), 5);
        scene.floor_of(at(-30.0, 1.5), at(30.0, 8.0), 5);
        scene.bake();
        let options = changed(|options: &mut WalkerOptions| options.area_costs[5] = 1000.0);
        for id in 0..30 {
            let (x, z) = ((12.0 + (id / 6) as f32 * 2.5) * [1.0, -1.0][id % 2], (id / 2 % 3) as f32 - 1.0);
            scene.send_with(PERSON, [at(x, z), at(-x, z)], &options);
        }
        scene.finish_with(45.0, |scene| {
            (0..30).for_each(|id| assert!(scene.members[id].position.z.abs() < 1.75, "{}", scene.describe(id)));
        });
    }
}

#[test]
fn a_runner_brakes_for_a_corner() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        scene.floor(at(-40.0, -12.0), at(10.0, 12.0));
        scene.block(at(-40.0, 0.0), at(0.0, 12.0), 3.0);
        scene.bake();
        scene.send_with(
            PERSON,
            [at(-35.0, -0.5), at(0.5, 8.0)],
            &changed(|options: &mut WalkerOptions| options.speed = 9.0),
        );
        scene.finish_with(9.0, |scene| assert!(scene.members[0].position.x < 1.15, "{}", scene.describe(0)));
    }
}

#[test]
fn a_walker_walks_out_of_an_area_that_is_closed_under_it() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        scene.floor_of(at(-6.0, -6.0), at(6.0, 6.0), 5);
        scene.floor(at(6.0, -6.0), at(16.0, 6.0));
        scene.bake();
        let idle = scene.add(PERSON, at(-3.0, 2.0), &Default::default());
        let bound = scene.send(at(-3.0, -2.0), at(12.0, -2.0));
        scene.update();
        [idle, bound].into_iter().for_each(|id| scene.set_options(id, |options| options.excluded_areas = 1 << 5));
        scene.run(6.0, |_| {});
        scene.assert_at(bound, at(12.0, -2.0));
        let Member { now, position, .. } = &scene.members[idle];
        assert!(now.area != 5 && now.velocity == [0.0; 3] && position.x < 7.5, "{}", scene.describe(idle));
    }
}

#[test]
fn idle_walkers_stay_put_while_their_tiles_are_gone() {
    let mut scene = Scene::open(PLAIN, at(-30.0, -10.0), at(30.0, 10.0));
    let places = [-3.0, -2.0, -1.0, -0.05, 1.0].map(|x| at(x, 5.0));
    places.into_iter().for_each(|place| _ = scene.add(PERSON, place, &Default::default()));
    for (low, state) in [(0, WalkerState::OffNavmesh), (-4, WalkerState::Idle)] {
        scene.world.set_tile_rect(Some([Tile { x: low, y: -4 }, Tile { x: 4, y: 4 }])).unwrap();
        scene.bake();
        scene.run(1.0, |_| {});
        assert_eq!(scene.members[2].now.state, state);
        scene.members.iter().zip(places).for_each(|(member, place)| assert!(member.position.distance(place) < 1e-4));
    }
}

#[test]
fn a_walker_takes_a_gate_that_opens() {
    for (setting, is_ordered) in SETTINGS.into_iter().zip([false, true, false, true]) {
        let mut scene = Scene::new(setting);
        scene.floor(at(-62.0, -4.0), at(62.0, 94.0));
        scene.block(at(-0.5, 2.0), at(0.5, 90.0), 3.0);
        let gate = scene.block(at(-0.5, -4.0), at(0.5, 2.0), 3.0);
        scene.bake();
        scene.send(at(-60.0, 0.0), at(60.0, 0.0));
        scene.run(1.0, |_| {});
        assert!(scene.members[0].now.distance_left > 200.0);
        scene.world.remove_object(gate).unwrap();
        scene.bake();
        if is_ordered {
            scene.crowd.replan(0).unwrap();
        }
        scene.run(if is_ordered { 0.2 } else { 2.0 }, |_| {});
        assert!(scene.members[0].now.distance_left < 120.0, "{}", scene.describe(0));
    }
}

/// How many pass a gate in each of the first seconds, with a throng behind it.
fn flow_through_gate(count: usize, width: f32, seconds: usize, rate: f32) -> Vec<usize> {
    let mut scene = Scene::new(Setting { rate, ..PLAIN });
    scene.floor(at(-60.0, -40.0), at(90.0, 40.0));
    scene.block(at(0.0, -40.0), at(1.0, -width / 2.0), 3.0);
    scene.block(at(0.0, width / 2.0), at(1.0, 40.0), 3.0);
    scene.bake();
    let side = count.isqrt();
    (0..count).for_each(|id| {
        _ = scene.send(at(-3.0 - (id / side) as f32, (id % side) as f32 - side as f32 / 2.0), at(60.0, 0.0))
    });
    let through = |_| {
        scene.run(1.0, |_| {});
        scene.members.iter().filter(|member| member.position.x > 1.0).count()
    };
    (0..seconds).map(through).collect()
}

#[test]
fn the_flow_through_a_gate_does_not_fall_as_the_throng_grows() {
    let [few, many] = [150, 600].map(|count| flow_through_gate(count, 3.0, if count == 150 { 15 } else { 40 }, 20.0));
    println!("{few:?}\n{many:?}");
    let flow = (few[14] - few[4]) as f32 / 10.0;
    assert!(flow > 6.0 && (many[39] - many[19]) as f32 / 20.0 > 0.9 * flow);
}

#[test]
#[ignore = "slow"]
fn two_thousand_pass_a_gate_in_three_minutes() {
    for rate in [20.0, 60.0] {
        let through = flow_through_gate(2000, 6.0, 180, rate);
        println!("{:?}", through.iter().step_by(10).collect::<Vec<_>>());
        assert_eq!(through[179], 2000);
    }
}

#[test]
fn a_walker_is_carried_by_the_box_that_it_stands_on() {
    for (setting, movable) in SETTINGS.into_iter().zip([false, true, true, false]) {
        let mut scene = Scene::new(setting);
        scene.floor(at(-10.0, -10.0), at(20.0, 10.0));
        let options = changed(|options: &mut ObjectOptions| options.movable = movable);
        let cart = scene.add_box(at(-2.0, -2.0), vec3(2.0, 1.0, 2.0), 0.0, &options);
        scene.bake();
        scene.add(PERSON, vec3(1.0, 1.0, 0.0), &Default::default());
        (scene.ground_speed, scene.seconds) = (1.5, 0.0);
        scene.run(5.0, |scene| {
            scene.world.update_object(cart, &scene.pose(vec3(scene.seconds, 0.5, 0.0), 0.2 * scene.seconds)).unwrap();
            if scene.seconds % 0.5 < scene.setting.rate.recip() {
                scene.navigator.update().unwrap();
                while scene.navigator.run_job().unwrap() {}
            }
        });
        scene.bake();
        scene.run(2.0, |_| {});
        let Member { now, position, .. } = &scene.members[0];
        let is_on_its_spot = position.distance(vec3(5.0 + 1.0_f32.cos(), 1.0, -1.0_f32.sin())) < 0.05;
        assert!(is_on_its_spot && now.state == WalkerState::Idle, "{}", scene.describe(0));
    }
}

#[test]
fn a_wagon_that_runs_into_a_walker_does_not_lift_it() {
    // One is quicker than the walker, and the other than the bakes.
    let wagons = [(2.0, 8.0, 0.0), (5.0, 2.0, 0.5)];
    for (setting, (half, speed, lag)) in SETTINGS[..3].iter().flat_map(|&setting| wagons.map(|wagon| (setting, wagon)))
    {
        for height in [0.6, 0.85, 1.0, 2.5] {
            let mut scene = Scene::new(setting);
            scene.floor(at(-20.0, -10.0), at(40.0, 10.0));
            let options = changed(|options: &mut ObjectOptions| options.movable = true);
            let wagon = scene.add_box(at(-8.0 - half, -2.0), vec3(half - 8.0, height, 2.0), 0.0, &options);
            scene.bake();
            scene.add(PERSON, at(0.0, 0.3), &Default::default());
            let mut baked_at = 0.0;
            scene.run(14.0 / speed, |scene| {
                let middle = vec3(speed * scene.seconds - 8.0, height / 2.0, 0.0);
                scene.world.update_object(wagon, &scene.pose(middle, 0.0)).unwrap();
                scene.navigator.update().unwrap();
                if scene.seconds >= baked_at + lag {
                    baked_at = scene.seconds;
                    while scene.navigator.run_job().unwrap() {}
                }
                assert!(scene.members[0].position.y.abs() < 0.01, "{half} by {height}: {}", scene.describe(0));
            });
            scene.world.remove_object(wagon).unwrap();
            scene.bake();
            scene.run(1.0, |_| {});
            scene.aim(0, at(-10.0, 5.0));
            scene.finish(15.0);
            scene.assert_at(0, at(-10.0, 5.0));
        }
    }
}

#[test]
fn a_walker_rises_with_a_flood_or_a_new_floor() {
    for is_flood in [true, false] {
        let mut scene = Scene::open(PLAIN, at(-10.0, -10.0), at(10.0, 10.0));
        scene.add(PERSON, at(1.0, 1.0), &Default::default());
        if is_flood {
            scene.world.add_water(99, &changed(|water: &mut WaterOptions| water.level = 1.2)).unwrap();
        } else {
            scene.block(at(-10.0, -10.0), at(10.0, 10.0), 1.2);
        }
        scene.bake();
        // Its ground has risen all at once.
        scene.ground_speed = 1.2 * PLAIN.rate;
        scene.run(2.0, |_| {});
        let Member { now, position, .. } = &scene.members[0];
        assert!(now.state == WalkerState::Idle && (position.y - 1.2).abs() < 0.25, "{}", scene.describe(0));
    }
}

#[test]
fn a_walker_leaves_a_manual_link_that_it_no_longer_needs() {
    for (case, setting) in SETTINGS.into_iter().enumerate() {
        let mut scene = islands(setting);
        let options = changed(|options: &mut WalkerOptions| options.manual_links = true);
        scene.send_with(PERSON, [at(-5.0, 2.0), at(9.0, 0.0)], &options);
        scene.run(4.0, |_| {});
        assert_eq!(scene.members[0].now.state, WalkerState::OnLink);
        match case {
            0 => scene.navigator.set_link_enabled(1, false).unwrap(),
            1 => scene.aim(0, at(-8.0, 0.0)),
            2 => scene.aim(0, at(12.0, 3.0)),
            _ => scene.crowd.leave_link(0).unwrap(),
        }
        scene.run(4.0, |_| {});
        let states = [WalkerState::NoWay, WalkerState::Arrived, WalkerState::OnLink, WalkerState::Idle];
        assert!(
            scene.members[0].now.state == states[case] && scene.members[0].position.xz().x < 0.0,
            "{}",
            scene.describe(0)
        );
    }
}
