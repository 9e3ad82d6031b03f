//! What is inside a solid mesh, and the way out of it.

use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::Level;
use super::boxes::random_box;
use super::brute_force::*;
use crate::testing::*;
use crate::*;

/// A hull, or boxes that overlap and leave hollows between them.
fn any_solid(rng: &mut Rng, is_convex: bool) -> Mesh {
    if is_convex {
        let points: Vec<[f32; 3]> = (0..12).map(|_| offset(rng, 2.0).into()).collect();
        return Mesh::convex_hull(&points, &Default::default()).unwrap();
    }
    let mut part = |axis: Vec3| {
        let center = offset(rng, 0.8);
        Soup::cube().map(|corner| center + corner * (0.5 + 1.5 * axis))
    };
    part(Vec3::X).join(part(Vec3::Y)).join(part(Vec3::Z)).mesh()
}

fn holds(level: &Level, object: u64, point: DVec3) -> bool {
    winding_number(level.faces.iter().filter(|face| face.object == object), point).abs() > 0.5
}

#[test]
fn points_and_shapes_are_inside_where_the_solid_angles_say() {
    let (mut rng, options, mut held) = (Rng::with_seed(1), QueryOptions::default(), 0);
    for up in [UpAxis::Y, UpAxis::Z].repeat(4) {
        let mut level = Level::new(up).with_box([-3.0; 3], [3.0; 3]);
        let add = |index| level.add_solid(any_solid(&mut rng, index % 2 == 0), &random_transform(&mut rng, up, 2.0));
        let solids: Vec<u64> = (0..4).map(add).collect();
        for _ in 0..150 {
            let mut point = offset(&mut rng, 3.0);
            // Straight over or under a corner, as nearly as f32 can.
            if rng.bool() {
                let corner = level.faces[rng.usize(12..level.faces.len())].corners[0].as_vec3();
                point = corner + up.vector() * between(&mut rng, -2.0, 2.0);
            }
            if level.faces.iter().any(|face| distance_to_point(face, point.as_dvec3()) < 1e-5) {
                continue;
            }
            let holding: Vec<u64> = solids.iter().copied().filter(|&id| holds(&level, id, point.as_dvec3())).collect();
            assert_eq!(level.objects_at(point.to_array(), &options), holding);
            held += holding.len();
            let expected = |touches: &dyn Fn(&Face) -> bool| -> Vec<u64> {
                let is_touched = |id: &u64| level.faces.iter().any(|face| face.object == *id && touches(face));
                (1..=5).filter(|id| holding.contains(id) || is_touched(id)).collect()
            };
            let (half, shape) = (offset(&mut rng, 0.2), random_box(&mut rng, point, 0.3));
            let capsule = Capsule { a: (point - half).into(), b: (point + half).into(), radius: 0.125 };
            let is_near = |face: &Face| distance_to_axis(face, &capsule, DVec3::ZERO) <= 0.125;
            assert_eq!(level.objects_at(capsule, &options), expected(&is_near));
            assert_eq!(level.objects_at(shape, &options), expected(&|face| touches_box(face, &shape, 1e-9)));
        }
    }
    assert!(held > 200, "{held}");
}

#[test]
fn a_line_through_edges_and_corners_counts_each_layer_once() {
    let tips: Vec<[f32; 3]> = Vec3::AXES.iter().flat_map(|&axis| [axis * 3.0, axis * -3.0]).map(Vec3::into).collect();
    for up in [UpAxis::Y, UpAxis::Z] {
        let mut level = Level::new(up);
        level.add_solid(Mesh::convex_hull(&tips, &Default::default()).unwrap(), &Transform::IDENTITY);
        for point in (0..729).map(|at| [at % 9, at / 9 % 9, at / 81].map(|step| step as f32 - 4.0)) {
            let is_inside = Vec3::from(point).abs().element_sum() <= 3.0;
            assert_eq!(level.objects_at(point, &Default::default()).len(), usize::from(is_inside), "{point:?}");
        }
    }
}

#[test]
fn a_solid_with_no_underside_reaches_the_ground_and_not_the_cave_under_it() {
    let mut level = Level::new(UpAxis::Y).with_box([-5.0, -1.0, -5.0], [0.5, 0.0, 5.0]);
    let mut hood = Soup::cube();
    hood.triangles.drain(4..6);
    let hood = level.add_solid(hood.mesh(), &Transform::from_translation([0.0, 2.0, 0.0]));
    let level = level.with_box([-5.0, -9.0, -5.0], [0.5, -8.0, 5.0]);
    let is_held = |x: f32, y: f32| level.objects_at([x, y, 0.1], &Default::default()) == [hood];
    assert!(is_held(0.0, 2.0) && is_held(0.0, 0.5) && is_held(0.0, 0.0) && is_held(0.8, 1.5));
    assert!(!is_held(0.0, 3.5) && !is_held(0.0, -0.5) && !is_held(0.0, -4.0) && !is_held(-1.5, 0.5));
    assert!(!is_held(0.8, 0.5), "there is no ground under this part");
    let hit = level.sweep(Capsule { a: [-0.7, 0.5, 0.0], b: [-0.7, 0.5, 0.0], radius: 0.1 }, [0.0, 0.0, 1.0], 1.0);
    assert!((hit.distance + 0.3).abs() < 1e-5 && hit.normal == [-1.0, 0.0, 0.0], "{hit:?}");
}

#[test]
fn the_way_out_frees_a_shape_and_no_face_of_a_convex_solid_has_a_shorter() {
    let (mut rng, options, mut deep) = (Rng::with_seed(2), QueryOptions::default(), 0);
    for round in 0..40 {
        let (mut level, is_convex) = (Level::new(UpAxis::Y), round % 2 == 0);
        level.add_solid(any_solid(&mut rng, is_convex), &random_transform(&mut rng, UpAxis::Y, 0.1));
        for _ in 0..15 {
            let (center, half) = (offset(&mut rng, 1.5), offset(&mut rng, 0.5) * f32::from(rng.bool()));
            let radius = between(&mut rng, -0.1, 0.4).max(0.0);
            let capsule = Capsule { a: (center - half).into(), b: (center + half).into(), radius };
            let (shape, is_held) = (random_box(&mut rng, center, 0.4), holds(&level, 1, center.as_dvec3()));
            let hit = level.sweep(capsule, [1.0, 0.0, 0.0], 0.0);
            let box_hit = level.sweep_box(BoxSweep { shape, direction: [1.0, 0.0, 0.0], max_distance: 0.0 }, &options);
            assert!(!is_held || (hit.distance < 0.0 && box_hit.distance < 0.0));
            let shift = |hit: &Hit, spare: f64| wide(hit.normal) * (spare - f64::from(hit.distance));
            if is_held || (hit.distance < 0.0 && (is_convex || hit.distance < -radius - 1e-4)) {
                let gap = level
                    .faces
                    .iter()
                    .map(|face| distance_to_axis(face, &capsule, shift(&hit, 1e-4)))
                    .fold(9.0, f64::min);
                assert!((-2e-5..2e-4).contains(&(gap - f64::from(radius))), "{capsule:?} {hit:?} leaves {gap}");
                assert!(!holds(&level, 1, center.as_dvec3() + shift(&hit, 1e-4)), "{capsule:?} {hit:?}");
                for face in level.faces.iter().filter(|_| is_convex) {
                    let past =
                        face.outward.dot(face.corners[0] - center.as_dvec3()) + face.outward.dot(half.as_dvec3()).abs();
                    assert!(f64::from(-hit.distance - radius) < past + 1e-4, "{capsule:?} {hit:?}");
                }
                deep += 1;
            }
            if box_hit.distance < 0.0 {
                let freed =
                    OrientedBox { center: (center.as_dvec3() + shift(&box_hit, 1e-4)).as_vec3().into(), ..shape };
                assert!(!level.faces.iter().any(|face| touches_box(face, &freed, 0.0)), "{shape:?} {box_hit:?}");
                assert!(!holds(&level, 1, wide(freed.center)));
            }
        }
    }
    assert!(deep > 200, "{deep}");
}

#[test]
fn layers_ignored_ids_and_the_filter_hide_a_solid_but_culling_does_not() {
    let mut level = Level::new(UpAxis::Y);
    level.add_solid(Soup::cube().mesh(), &Transform::IDENTITY);
    let (capsule, all) = (Capsule { a: [0.5, 0.0, 0.0], b: [0.5, 0.0, 0.0], radius: 0.25 }, QueryOptions::default());
    let hiding = [
        QueryOptions { layer_mask: 2, ..all },
        QueryOptions { ignore_object: Some(1), ..all },
        QueryOptions { filter: Some(&|_, _, _| false), ..all },
    ];
    let sweep = CapsuleSweep { capsule, direction: [0.0, 1.0, 0.0], max_distance: 0.1 };
    for options in &hiding {
        assert!(level.objects_at(capsule, options).is_empty() && !level.sweep_with(sweep, options).is_hit());
    }
    let culling = QueryOptions { cull_back_faces: true, ..all };
    let hit = level.sweep_with(sweep, &culling);
    assert_eq!((level.objects_at(capsule, &culling), hit.distance, hit.normal), (vec![1], -0.75, [1.0, 0.0, 0.0]));
}
