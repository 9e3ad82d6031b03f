//! Places where two cannot pass: beams, dead ends, links and doors that others shut.

use glam::{Vec3, vec3};
use underfoot::*;

use crate::scene::*;

#[test]
fn walkers_go_both_ways_round_a_ring_of_beams() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        for side in [-5.0, 5.0] {
            scene.floor(at(-5.5, side - 0.5), at(5.5, side + 0.5));
            scene.floor(at(side - 0.5, -5.5), at(side + 0.5, 5.5));
            scene.floor(at(side * 1.8 - 3.5, -3.0), at(side * 1.8 + 3.5, 3.0));
        }
        scene.bake();
        for id in 0..8 {
            let (x, z) = ((8.0 + (id / 4) as f32 * 2.0) * [1.0, -1.0][id % 2], 1.0 + (id / 2 % 2) as f32);
            scene.send(at(x, z), at(-x, z));
        }
        scene.finish(90.0);
    }
}

#[test]
fn two_change_places_in_a_dead_end() {
    for setting in SETTINGS {
        for inner_leaves in [false, true] {
            let mut scene = Scene::new(setting);
            scene.floor(at(-6.0, -3.0), at(0.0, 3.0));
            scene.floor(at(0.0, -0.5), at(5.0, 0.5));
            scene.floor(at(4.0, -0.5), at(5.0, 4.0));
            scene.bake();
            let targets = [if inner_leaves { at(-5.0, 2.0) } else { at(4.5, 1.5) }, at(4.5, 3.6)];
            scene.send(at(4.5, 2.0), targets[0]);
            scene.send(at(2.0, 0.0), targets[1]);
            scene.finish(50.0);
            scene.run(4.0, |_| {});
            scene.assert_at(1, targets[1]);
        }
    }
}

#[test]
fn two_that_can_never_pass_say_so() {
    for setting in SETTINGS {
        let mut scene = Scene::open(setting, at(-5.0, -0.5), at(5.0, 0.5));
        scene.send(at(-4.0, 0.0), at(4.5, 0.0));
        scene.send(at(4.0, 0.0), at(-4.5, 0.0));
        scene.run(25.0, |_| {});
        scene.run(10.0, |scene| {
            assert!(scene.members.iter().any(|member| member.now.is_blocked), "{}", scene.describe(0))
        });
    }
}

#[test]
fn those_at_a_shut_door_rest_and_say_so_until_a_far_one_is_free() {
    for setting in SETTINGS {
        let mut scene = Scene::new(setting);
        scene.floor(at(-10.0, -4.0), at(10.0, 34.0));
        scene.block(at(0.0, -4.0), at(0.5, -0.7), 3.0);
        scene.block(at(0.0, 0.7), at(0.5, 30.0), 3.0);
        scene.block(at(0.0, 31.4), at(0.5, 34.0), 3.0);
        scene.bake();
        scene.body(at(0.25, 0.0), 0.5);
        scene.body(at(0.25, 30.7), 0.5);
        (0..5).for_each(|id| _ = scene.send(at(-6.0, id as f32), at(6.0, id as f32)));
        scene.run(20.0, |_| {});
        (0..5).for_each(|id| assert!(scene.members[id].now.is_blocked, "{}", scene.describe(id)));
        scene.crowd.remove_body(1).unwrap();
        scene.bodies.pop();
        scene.finish(35.0);
    }
}

#[test]
fn walkers_queue_for_a_link_from_both_ends() {
    for setting in SETTINGS {
        for far in [vec3(3.0, 0.0, 0.0), vec3(0.5, 4.0, 0.0), vec3(12.0, 1.0, 0.0)] {
            let mut scene = Scene::new(setting);
            scene.floor(at(-12.0, -6.0), at(0.0, 6.0));
            scene.floor(far + at(-0.5, -6.0), far + at(12.0, 6.0));
            scene.link(1, at(-0.5, 0.0), far);
            scene.bake();
            for id in 0..12 {
                let ends =
                    [at(-6.0 - (id / 6) as f32, (id % 6) as f32), far + at(6.0 + (id / 6) as f32, (id % 6) as f32)];
                scene.send(ends[0], ends[1] - Vec3::Z * 5.0);
                scene.send(ends[1], ends[0] - Vec3::Z * 5.0);
            }
            scene.finish_with(60.0, |scene| {
                let has_crosser =
                    |side| scene.members.iter().skip(side).step_by(2).any(|member| member.now.link.is_some());
                assert!(!(has_crosser(0) && has_crosser(1)), "two meet head on");
            });
        }
    }
}

#[test]
fn a_throng_takes_a_wide_drop_side_by_side() {
    for setting in SETTINGS {
        let mut scene = Scene::with_jumper(setting);
        scene.floor(at(-12.0, -10.0), at(16.0, 10.0));
        scene.block(at(-10.0, -8.0), at(0.0, 8.0), 2.5);
        scene.bake();
        for id in 0..36 {
            let start = vec3(-2.0 - (id / 6) as f32, 2.5, (id % 6) as f32 - 2.5);
            scene.send_with(JUMPER, [start, at(10.0, 0.0)], &Default::default());
        }
        let mut most = 0;
        scene.finish_with(35.0, |scene| {
            most = most.max(scene.members.iter().filter(|member| member.now.state == WalkerState::OnLink).count());
        });
        assert!(most >= 3, "{most}");
    }
}
