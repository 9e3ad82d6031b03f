//! Walkers that the host moves, avoidance layers, turn rates, bodies with corners and leaving a link.

use glam::{Vec3, Vec3Swizzles, vec3};
use underfoot::*;

use crate::scene::*;

fn field(setting: Setting) -> Scene {
    Scene::open(setting, at(-15.0, -15.0), at(15.0, 15.0))
}

#[test]
fn a_walker_that_the_host_moves_stays_where_it_is_told_and_is_steered_to_its_target() {
    for setting in SETTINGS {
        let mut scene = field(setting);
        scene.block(at(-1.0, -3.0), at(1.0, 3.0), 3.0);
        scene.bake();
        let options = changed(|options: &mut WalkerOptions| options.moved_by_host = true);
        scene.send_with(PERSON, [at(-8.0, 0.0), at(8.0, 0.0)], &options);
        scene.run(1.0, |scene| assert!(scene.members[0].position.distance(at(-8.0, 0.0)) < 2e-3));
        assert!(Vec3::from(scene.members[0].now.velocity).length() > 3.0);
        let other = scene.send(at(8.0, 1.0), at(-8.0, 1.0));
        let mut told = scene.members[0].now.position;
        // As with root motion, its pace goes up and down.
        scene.finish_with(14.0, |scene| {
            assert_eq!(scene.members[0].now.position, told);
            let pace = (0.7 + 0.3 * (9.0 * scene.seconds).sin()) / scene.setting.rate;
            told = (Vec3::from(told) + Vec3::from(scene.members[0].now.velocity) * pace).into();
            scene.crowd.set_positions(&[0], &[told]).unwrap();
        });
        scene.assert_at(0, at(8.0, 0.0));
        let refusal =
            scene.crowd.set_positions(&[other as u64, 0], &[told, scene.to_world(at(-9.0, 9.0))]).unwrap_err();
        assert!(refusal.to_string().contains("moved_by_host"));
        scene.members[0].was_put = true;
        scene.run(1.5, |_| {});
        assert_eq!(scene.members[0].now.state, WalkerState::Walking);
        assert!(scene.members[0].position.distance(at(-9.0, 9.0)) < 0.01);
    }
}

#[test]
fn layers_say_who_gives_way_and_who_is_ignored() {
    use Avoidance::*;
    for (first, second, swerves) in
        [(GiveWay, Avoid, [true, false]), (Ignore, Avoid, [false, true]), (Ignore, Ignore, [false, false])]
    {
        let mut scene = field(PLAIN);
        scene.checks_overlaps = second != Ignore;
        scene.crowd.set_avoidance(3, 31, first).unwrap();
        scene.crowd.set_avoidance(31, 3, second).unwrap();
        for (layer, x, priority) in [(3, -8.0, 9), (31, 8.0, 0)] {
            let options =
                changed(|options: &mut WalkerOptions| (options.avoidance_layer, options.priority) = (layer, priority));
            scene.send_with(PERSON, [at(x, 0.0), at(-x, 0.0)], &options);
        }
        let mut widest = [0.0_f32; 2];
        scene.finish_with(7.0, |scene| widest = [0, 1].map(|id| widest[id].max(scene.members[id].position.z.abs())));
        assert_eq!(widest.map(|width| width > 0.1), swerves, "{first:?} {second:?}");
    }
    let mut scene = field(PLAIN);
    scene.crowd.set_body(7, &CrowdBody::new([0.0; 3], [0.0; 3], 2.0, 2.0)).unwrap();
    scene.crowd.set_body_layer(7, 4).unwrap();
    scene.crowd.set_body(7, &CrowdBody::new([0.0; 3], [0.0; 3], 3.0, 2.0)).unwrap();
    scene.crowd.set_avoidance(0, 4, Ignore).unwrap();
    scene.send(at(-8.0, 0.0), at(8.0, 0.0));
    scene.finish_with(6.0, |scene| assert_eq!(scene.members[0].position.z, 0.0));
    assert_eq!(scene.crowd.set_avoidance(0, 32, Ignore).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_walker_with_a_turn_rate_moves_the_way_that_it_faces() {
    for setting in SETTINGS {
        for rate in [30.0_f32, 180.0] {
            let mut scene = field(setting);
            scene.add(PERSON, Vec3::ZERO, &changed(|options: &mut WalkerOptions| options.turn_rate_degrees = rate));
            for target in [at(-9.0, 1.0), at(-8.5, 1.5), at(4.0, -6.0)] {
                scene.aim(0, target);
                let mut last = Vec3::from(scene.members[0].now.heading);
                scene.finish_with(18.0, |scene| {
                    let [heading, velocity] =
                        [scene.members[0].now.heading, scene.members[0].now.velocity].map(Vec3::from);
                    assert!(heading.distance(last) <= 1.01 * rate.to_radians() / scene.setting.rate);
                    assert!(
                        velocity.distance(heading * velocity.length()) < 0.01 + 1e-4 * scene.setting.offset.length()
                    );
                    last = heading;
                });
                scene.assert_at(0, target);
            }
        }
    }
}

#[test]
fn a_cart_that_is_set_to_face_its_target_sets_off_straight() {
    for setting in SETTINGS {
        let mut scene = field(setting);
        scene.add(PERSON, Vec3::ZERO, &changed(|options: &mut WalkerOptions| options.turn_rate_degrees = 10.0));
        assert_eq!(scene.crowd.set_heading(0, [0.0, 1.0, 0.0]).unwrap_err().kind(), ErrorKind::InvalidArgument);
        let way = glam::Quat::from_rotation_y(setting.angle) * vec3(-0.6, 0.0, 0.8);
        scene.crowd.set_heading(0, (way * 50.0).with_y(5.0).into()).unwrap();
        scene.aim(0, at(-6.0, 8.0));
        scene.finish_with(5.0, |scene| {
            assert!(Vec3::from(scene.members[0].now.heading).distance(way) < 0.05);
        });
        scene.assert_at(0, at(-6.0, 8.0));
    }
}

#[test]
fn boxes_and_outlines_are_walked_round_closely() {
    for setting in SETTINGS {
        for is_box in [true, false] {
            let mut scene = field(setting);
            if is_box {
                scene.crowd.set_box_body(1, &scene.pose(Vec3::Y, 0.0), [1.0, 1.0, 4.0], [0.0; 3]).unwrap();
            } else {
                let points = [(1.0, 4.0), (-1.0, -4.0), (0.0, 0.0), (1.0, -4.0), (-1.0, 4.0)];
                scene.crowd.set_convex_body(1, &points.map(|(x, z)| scene.to_world(at(x, z))), [0.0; 3], 2.0).unwrap();
            }
            scene.send(at(-2.0, 0.0), at(2.0, 0.0));
            scene.send(at(9.0, 2.0), at(0.0, 2.0));
            scene.finish_with(8.0, |scene| {
                for (id, member) in scene.members.iter().enumerate() {
                    let gap = (member.position.xz().abs() - glam::vec2(1.0, 4.0)).max(glam::Vec2::ZERO).length();
                    assert!(gap > RADIUS - 0.01 && member.position.z.abs() < 5.2, "{}", scene.describe(id));
                }
            });
            scene.assert_at(0, at(2.0, 0.0));
        }
    }
}

#[test]
fn a_walker_that_is_told_to_leave_a_link_goes_back_along_it() {
    let mut scene = Scene::new(PLAIN);
    scene.floor(at(-10.0, -6.0), at(0.0, 6.0));
    scene.floor(vec3(8.0, 2.0, -6.0), at(16.0, 6.0));
    scene.link(1, at(-0.6, 0.0), vec3(8.6, 2.0, 0.0));
    scene.bake();
    scene.send(at(-3.0, 0.0), vec3(12.0, 2.0, 0.0));
    assert_eq!(scene.crowd.leave_link(0).unwrap_err().kind(), ErrorKind::InvalidArgument);
    scene.run(2.0, |_| {});
    assert!(scene.members[0].now.link_progress > 0.3);
    scene.crowd.leave_link(0).unwrap();
    scene.finish(3.0);
    assert!(scene.members[0].now.state == WalkerState::Idle && scene.members[0].position.x < 0.0);
}
