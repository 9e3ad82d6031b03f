//! The midphase against the f64 tests on every triangle, at the limits of scale and where a shape only just touches.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::{Candidate, Next};
use crate::geometry::{Placement, SolidBox, SolidCapsule, Sweep, Triangle};
use crate::query::tests::Level;
use crate::testing::*;
use crate::util::simd::on_each_path;
use crate::*;

fn power_of_ten(rng: &mut Rng, low: f32, high: f32) -> f32 {
    10.0_f32.powf(between(rng, low, high))
}

/// One object of any size, shape and place that a world accepts, and a typical length in it.
fn extreme_level(rng: &mut Rng) -> (Level, f32) {
    loop {
        let (size, scale) = (power_of_ten(rng, -9.0, 8.0), power_of_ten(rng, -9.0, 9.0));
        let away = offset(rng, size) * power_of_ten(rng, 0.0, 5.0);
        let soup = if rng.bool() { Soup::clutter(rng, 60) } else { Soup::terrain(rng, 6, 0.2) };
        let soup = soup.map(|point| (point * size + away).clamp(Vec3::splat(-1e10), Vec3::splat(1e10)));
        let reach = size * scale * power_of_ten(rng, 0.0, 5.0);
        let mut transform = random_transform(rng, UpAxis::Y, reach);
        let squash = if rng.bool() { 1.0 } else { power_of_ten(rng, -4.0, 0.0) };
        for (row, factor) in transform.rows.iter_mut().zip([scale, scale * squash, scale]) {
            row[..3].iter_mut().for_each(|entry| *entry *= factor);
        }
        if size * scale < 1e7 && Placement::new(&transform, soup.mesh().aabb()).is_ok() {
            let mut level = Level::new(UpAxis::Y);
            level.add(&soup, &transform);
            // Rounding in the transform can give a triangle an area that it does not have in the mesh.
            let own = faces(1, &soup.mesh(), &Transform::IDENTITY);
            level.faces.retain(|face| own.iter().any(|own| own.triangle == face.triangle));
            if !level.faces.is_empty() {
                return (level, size * scale);
            }
        }
    }
}

fn vector(rng: &mut Rng, size: f32) -> DVec3 {
    let mut vector = offset(rng, size) * power_of_ten(rng, -3.0, 1.5);
    for _ in 0..rng.usize(..3) {
        vector[rng.usize(..3)] *= [0.0, 1e-9][rng.usize(..2)];
    }
    vector.as_dvec3()
}

/// `walk` must offer every triangle whose distance is within its limit, which is set to one of those distances.
#[track_caller]
fn check(
    level: &Level,
    rng: &mut Rng,
    distance_of: impl Fn(&Triangle) -> Option<f64>,
    walk: impl Fn(f32, &mut dyn FnMut(&Candidate<'_>) -> Next),
) -> usize {
    let distance = |face: &Face| {
        Some((distance_of(&Triangle { corners: face.corners, mirrored: false })?.max(0.0) as f32, face.triangle))
    };
    let distances: Vec<(f32, u32)> = level.faces.iter().filter_map(distance).collect();
    let Some(&(limit, _)) = rng.choice(&distances) else { return 0 };
    on_each_path(|| {
        let mut offered = BTreeSet::new();
        walk(limit, &mut |candidate| {
            offered.insert(candidate.index);
            Next::Within(limit)
        });
        let dropped = distances.iter().find(|(distance, triangle)| *distance <= limit && !offered.contains(triangle));
        assert_eq!(dropped, None, "with the limit {limit}");
    });
    1
}

#[test]
fn the_midphase_drops_nothing_that_the_shape_meets() {
    let (mut rng, options, mut checked) = (Rng::with_seed(1), QueryOptions::default(), 0);
    for _ in 0..200 {
        let (level, size) = extreme_level(&mut rng);
        for _ in 0..20 {
            let corner = level.faces[rng.usize(..level.faces.len())].corners[0];
            let (axis, radius) = (vector(&mut rng, size), vector(&mut rng, size).x.abs());
            let direction = vector(&mut rng, size).normalize_or(DVec3::Y);
            // It passes the corner with almost nothing to spare.
            let aside = direction.cross(axis).normalize_or(direction.any_orthonormal_vector()) * (radius * 0.999_999);
            let start = corner + aside - axis * rng.f64() - direction * vector(&mut rng, 30.0 * size).length();
            let sweep = Sweep { capsule: SolidCapsule { start, axis, radius }, direction, slop: Some(0.0) };
            let until_contact = |triangle: &Triangle| Some(sweep.triangle_contact(triangle, f64::INFINITY)?.distance);
            checked += check(&level, &mut rng, until_contact, |limit, visit| {
                level.scene.along_sweep(&sweep, limit, &options, visit);
            });

            let resting = SolidCapsule { start: corner + aside - axis * rng.f64(), axis, radius };
            let overlapping = |triangle: &Triangle| resting.overlap(triangle).map(|_| 0.0);
            checked += check(&level, &mut rng, overlapping, |_, visit| {
                _ = level.scene.near_capsule(&resting, &options, visit)
            });

            let from_start = |triangle: &Triangle| Some(triangle.nearest_to_point(start).distance);
            check(&level, &mut rng, from_start, |limit, visit| {
                level.scene.near_box(&SolidBox::point(start), limit, &options, visit);
            });

            let turn = glam::DMat3::from_axis_angle(direction, f64::from(rng.u8(..3)));
            let shape = SolidBox {
                center: corner + turn * axis * 0.999_999,
                half_extents: axis.abs(),
                to_own_axes: turn.transpose(),
            };
            let touching = |triangle: &Triangle| shape.touches(triangle).then_some(0.0);
            checked += check(&level, &mut rng, touching, |limit, visit| {
                _ = level.scene.near_box(&shape, limit, &options, visit)
            });
        }
    }
    assert!(checked > 9000, "{checked}");
}

#[test]
fn extreme_shapes_get_finite_answers() {
    let (mut rng, options) = (Rng::with_seed(2), QueryOptions::default());
    let is_sound = |hit: &Hit| {
        let is_unit = (Vec3::from(hit.normal).length() - 1.0).abs() < 1e-5;
        !hit.is_hit() || (is_unit && (Vec3::from(hit.position) + hit.distance + hit.u + hit.v).is_finite())
    };
    for _ in 0..100 {
        let (level, size) = extreme_level(&mut rng);
        for _ in 0..20 {
            let a = level.faces[rng.usize(..level.faces.len())].corners[0].as_vec3();
            let [radius, height, reach, skin] =
                [(); 4].map(|()| [0.0, 1e-44, 1e-20, size / 30.0, size, size, 1e9][rng.usize(..7)]);
            let [b, end] =
                [height, reach].map(|length| (a + offset(&mut rng, length)).clamp(Vec3::splat(-9e9), Vec3::splat(9e9)));
            let capsule = Capsule { a: a.into(), b: b.into(), radius };
            let (mut hits, mut grounds, mut results) = ([Hit::MISS], [Ground::MISS], [MoveResult::NONE]);
            let sweep =
                CapsuleSweep { capsule, direction: [1e-44, [0.0, -3e38][rng.usize(..2)], 0.0], max_distance: reach };
            level.scene.sweep_capsule(&[sweep], &options, (&mut hits).into()).unwrap();
            let max_slope_degrees = [0.0, 45.0, 90.0][rng.usize(..3)];
            let foot = GroundOptions { radius, above: 0.0, below: reach, max_slope_degrees };
            level.scene.place_on_ground(&[b.into()], &foot, &options, (&mut grounds).into()).unwrap();
            let settings = MoveOptions {
                least_tread: 0.0,
                step_height: height,
                snap_distance: reach,
                max_slope_degrees,
                skin_width: skin.max(1e-44),
            };
            let wish = CapsuleMove { capsule, displacement: (end - a).into(), previous_flags: rng.u32(..) };
            level.scene.move_capsule(&[wish], &settings, &options, (&mut results).into()).unwrap();

            let ([ground], [result]) = (grounds, results);
            assert!(
                [hits[0], ground.hit, result.ground, result.obstacle].iter().all(is_sound),
                "{wish:?}: {hits:?} {ground:?} {result:?}"
            );
            assert!(
                (Vec3::from(ground.position) + Vec3::from(result.displacement)).is_finite(),
                "{wish:?}: {result:?}"
            );
        }
    }
}
