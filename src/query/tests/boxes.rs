//! Box sweeps against triangles, checked by clipping.

use fastrand::Rng;
use glam::{Affine3A, DVec3, Quat, Vec3};

use super::Level;
use super::brute_force::*;
use crate::testing::*;
use crate::*;

/// Often square to the axes, and sometimes flat.
pub fn random_box(rng: &mut Rng, center: Vec3, size: f32) -> OrientedBox {
    let turn = if rng.u8(..3) == 0 { Quat::IDENTITY } else { Quat::from_scaled_axis(offset(rng, 3.0)) };
    let mut half_extents = point_in(rng, Vec3::splat(0.05 * size), Vec3::splat(size));
    half_extents[rng.usize(..3)] *= f32::from(rng.u8(..8) != 0);
    OrientedBox { center: center.into(), half_extents: half_extents.into(), rotation: turn.into() }
}

fn moved(face: &Face, shift: DVec3) -> Face {
    Face { corners: face.corners.map(|corner| corner + shift), ..*face }
}

#[test]
fn a_box_stops_at_the_first_triangle_or_gets_the_way_out_of_it() {
    const CLOSE: f64 = 2e-5;
    let (mut rng, mut kinds) = (Rng::with_seed(1), [0; 3]);
    for _ in 0..6 {
        let mut level = Level::new(UpAxis::Y).with_box([-2.0; 3], [1.0; 3]);
        for soup in [Soup::clutter(&mut rng, 40), Soup::terrain(&mut rng, 4, 0.2), Soup::cube()] {
            level.add(&soup, &random_transform(&mut rng, UpAxis::Y, 3.0));
        }
        for _ in 0..150 {
            let center = offset(&mut rng, 5.0);
            let shape = random_box(&mut rng, center, 1.0);
            let direction = if rng.bool() { offset(&mut rng, 3.0) - center } else { Vec3::AXES[rng.usize(..3)] };
            let sweep = BoxSweep { shape, direction: direction.into(), max_distance: 6.0 };
            let (hit, way) = (level.sweep_box(sweep, &QueryOptions::default()), direction.as_dvec3().normalize());
            let (distance, normal) = (f64::from(hit.distance), wide(hit.normal));
            kinds[usize::from(hit.is_hit()) + usize::from(distance < 0.0)] += 1;
            for face in &level.faces {
                let shift = way * (distance.min(6.0) - 1e-3);
                assert!(distance <= 1e-3 || !box_meets(face, &shape, shift, 0.0), "{sweep:?} passed a face: {hit:?}");
                if (face.object, face.triangle) == (hit.object, hit.triangle) {
                    let shift = if distance < 0.0 { -normal } else { way } * distance;
                    assert!(touches_box(&moved(face, -shift), &shape, CLOSE), "{sweep:?} {hit:?}");
                    assert!(!touches_box(&moved(face, -shift - normal * 1e-3), &shape, 5e-4), "{sweep:?} {hit:?}");
                    assert!(distance_to_point(face, wide(hit.position)) < CLOSE);
                    assert!(distance_to_box(&shape, wide(hit.position) - way * distance.max(0.0)) < CLOSE, "{hit:?}");
                    // No other way out is shorter.
                    for _ in 0..if distance < -1e-3 { 20 } else { 0 } {
                        let other = offset(&mut rng, 1.0).as_dvec3().normalize() * (0.99 * distance);
                        assert!(touches_box(&moved(face, other), &shape, CLOSE));
                    }
                }
            }
        }
    }
    assert!(kinds.iter().all(|&count| count > 100), "{kinds:?}");
}

#[test]
fn a_box_glides_over_seams_and_stops_at_a_wall_at_any_angle() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let turn = Quat::from_rotation_y(between(&mut rng, 0.0, 6.3));
        let pose = Affine3A::from_rotation_translation(turn, offset(&mut rng, 100.0));
        let mut level = Level::new(UpAxis::Y);
        for center in (0..4).map(|slab| Vec3::new(2.0 * slab as f32, -1.0, 0.0)).chain([Vec3::new(7.0, 1.0, 0.0)]) {
            level.add(&Soup::cube(), &transform_of(pose * Affine3A::from_translation(center)));
        }
        let center = pose.transform_point3(Vec3::Y * 0.25).into();
        let shape = OrientedBox { center, half_extents: [0.5, 0.25, 0.3], rotation: turn.into() };
        let sweep = |direction: Vec3| {
            level.sweep_box(BoxSweep { shape, direction: direction.into(), max_distance: 9.0 }, &Default::default())
        };
        let (ahead, down) = (sweep(turn * Vec3::X), sweep(turn * Vec3::new(1.0, -0.1, 0.0)));
        assert!(ahead.object == 5 && (ahead.distance - 5.5).abs() < 1e-4, "{ahead:?}");
        assert!(Vec3::from(ahead.normal).distance(turn * Vec3::NEG_X) < 1e-4, "{ahead:?}");
        assert!((0.0..1e-3).contains(&down.distance) && down.normal[1] > 0.9999, "{down:?}");
        assert!(!sweep(Vec3::Y).is_hit());
    }
}
