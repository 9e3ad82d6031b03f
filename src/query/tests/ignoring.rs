//! What a query passes over: each element's own object, and what a sweep starts in.

use std::fmt::Debug;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};

use super::Level;
use crate::testing::*;
use crate::util::output::Output;
use crate::*;

/// A batch with an id for each element must give what lone calls with `ignore_object` give.
#[track_caller]
fn check_batch<I, O: Copy + PartialEq + Debug>(
    (inputs, blank): (&[I], O),
    query: impl Fn(&[I], &QueryOptions<'_>, Output<'_, O>) -> Result<()>,
) {
    let (own, all): (Vec<u64>, _) = ((1..=inputs.len() as u64).collect(), QueryOptions::default());
    let [mut alone, mut plain] = [(); 2].map(|()| vec![blank; inputs.len()]);
    for (index, &id) in own.iter().enumerate() {
        let options = QueryOptions { ignore_object: Some(id), ..all };
        query(&inputs[index..=index], &options, (&mut alone[index..=index]).into()).unwrap();
    }
    query(inputs, &all, (&mut plain).into()).unwrap();
    assert_ne!(plain, alone);
    for count in [1, 5, inputs.len()] {
        let mut batch = vec![blank; count];
        query(&inputs[..count], &QueryOptions { ignore_objects: &own[..count], ..all }, (&mut batch).into()).unwrap();
        assert_eq!(batch, alone[..count]);
    }
    let error = query(inputs, &QueryOptions { ignore_objects: &own[..2], ..all }, (&mut plain).into()).unwrap_err();
    assert!(error.to_string().contains("ignore_objects"));
}

#[test]
fn each_element_of_a_batch_ignores_its_own_object() {
    let (mut rng, mut level) = (Rng::with_seed(1), Level::new(UpAxis::Y));
    let points: Vec<[f32; 3]> = (0..40).map(|_| offset(&mut rng, 2.0).into()).collect();
    for (index, &point) in points.iter().enumerate() {
        let (round, cube) =
            (Mesh::round_capsule(0.3, 0.2, &Default::default()), Mesh::cuboid([0.3; 3], &Default::default()));
        level.add_solid(if index % 2 == 0 { round } else { cube }.unwrap(), &Transform::from_translation(point));
    }
    let (scene, direction) = (&level.scene, [1.0, -0.2, 0.3]);
    let rays: Vec<_> = points.iter().map(|&origin| Ray { origin, direction, max_distance: 2.0 }).collect();
    let capsules: Vec<_> = points.iter().map(|&a| Capsule { a, b: a, radius: 0.2 }).collect();
    let sweeps: Vec<_> =
        capsules.iter().map(|&capsule| CapsuleSweep { capsule, direction, max_distance: 2.0 }).collect();
    let moves: Vec<_> =
        capsules.iter().map(|&capsule| CapsuleMove { capsule, displacement: direction, previous_flags: 0 }).collect();
    check_batch((&rays, Hit::MISS), |rays, options, hits| scene.cast_rays(rays, options, hits));
    check_batch((&rays, false), |rays, options, blocked| scene.cast_rays(rays, options, blocked));
    check_batch((&points, Hit::MISS), |points, options, hits| scene.clamp(points, (1.0, 2.0), options, hits));
    check_batch((&points, 0.0_f32), |points, options, heights| scene.clamp(points, (1.0, 2.0), options, heights));
    check_batch((&points, Hit::MISS), |points, options, hits| scene.closest_point(points, 2.0, options, hits));
    check_batch((&points, Ground::MISS), |at, options, grounds| {
        scene.place_on_ground(at, &Default::default(), options, grounds)
    });
    check_batch((&capsules, false), |capsules, options, touching| scene.overlap(capsules, options, touching));
    check_batch((&sweeps, Hit::MISS), |sweeps, options, hits| scene.sweep_capsule(sweeps, options, hits));
    check_batch((&moves, MoveResult::NONE), |moves, options, out| {
        scene.move_capsule(moves, &Default::default(), options, out)
    });
    check_batch((&rays, 0), |rays, options, counts| {
        scene.raycast_all(rays, options, (&mut [Hit::MISS; 999]).into(), counts)
    });
    check_batch((&points, 0), |points, options, counts| {
        scene.overlap_objects(points, options, (&mut [0; 999]).into(), counts)
    });
}

#[test]
fn a_clamp_ignores_its_own_terrain_while_the_rest_of_its_batch_stand_on_it() {
    let (mut rng, mut level) = (Rng::with_seed(3), Level::new(UpAxis::Y));
    for height in [0.5, -0.5] {
        let terrain = Mesh::heightfield(&[height; 81], 9, 9, [1.0; 2], &Default::default()).unwrap();
        level.add_solid(terrain, &Transform::from_translation([-4.0, 0.0, -4.0]));
    }
    let points: Vec<[f32; 3]> = (0..100).map(|_| offset(&mut rng, 2.0).with_y(0.0).into()).collect();
    // Only some of the groups that a batch is cut into have a clamp that ignores the upper terrain, which is object 1.
    let own: Vec<u64> = (0..100).map(|index| if index == 40 || index > 97 { 1 } else { 2 + index % 2 }).collect();
    let (options, mut hits) = (QueryOptions { ignore_objects: &own, ..Default::default() }, vec![Hit::MISS; 100]);
    level.scene.clamp(&points, (1.0, 2.0), &options, (&mut hits).into()).unwrap();
    for (hit, own) in hits.iter().zip(own) {
        assert_eq!((hit.object, hit.position[1]), if own == 1 { (2, -0.5) } else { (1, 0.5) });
    }
}

#[test]
fn a_camera_leaves_a_body_and_a_wall_but_goes_no_deeper() {
    let (mut rng, options) = (Rng::with_seed(2), QueryOptions { leave_start: true, ..Default::default() });
    for round in 0..60 {
        let turn = Quat::from_rotation_y(between(&mut rng, 0.0, 6.3));
        let pose = Affine3A::from_rotation_translation(turn, offset(&mut rng, 20.0));
        // A wall of three blocks whose face is at z = 0, a block across the way at x = 4, and one behind at z = 3.
        let mut level = Level::new(UpAxis::Y);
        for center in [[0.0, 0.0, -1.0], [2.0, 0.0, -1.0], [4.0, 0.0, -1.0], [5.0, 0.0, 1.0], [0.0, 0.0, 4.0]] {
            level.add(&Soup::cube(), &transform_of(pose * Affine3A::from_translation(center.into())));
        }
        let off_wall = between(&mut rng, 0.12, 0.24);
        let center: [f32; 3] = pose.transform_point3(Vec3::Z * off_wall).into();
        let body = [Mesh::round_capsule(0.3, 0.5, &Default::default()), Mesh::cuboid([0.3; 3], &Default::default())];
        level.add_solid(body.into_iter().nth(round % 2).unwrap().unwrap(), &Transform::from_translation(center));
        let sweep = |way: Vec3, options: &QueryOptions<'_>| {
            let (direction, capsule) = ((turn * way).into(), Capsule { a: center, b: center, radius: 0.25 });
            let shape = OrientedBox { center, half_extents: [0.25; 3], rotation: turn.into() };
            let ball = level.sweep_with(CapsuleSweep { capsule, direction, max_distance: 9.0 }, options);
            [ball, level.sweep_box(BoxSweep { shape, direction, max_distance: 9.0 }, options)]
        };
        assert!(sweep(Vec3::Z, &Default::default()).iter().all(|hit| hit.distance < 0.0));
        let ways =
            [(Vec3::Z, 5, 2.75 - off_wall), (Vec3::new(1.0, 0.0, 1e-5), 4, 3.75), (Vec3::new(1.0, 0.0, -0.2), 1, 0.0)];
        for (way, object, distance) in ways {
            for hit in sweep(way, &options) {
                assert!(hit.object == object && (hit.distance - distance).abs() < 1e-4, "{hit:?} along {way}");
            }
        }
    }
}
