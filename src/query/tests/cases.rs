//! Cases with known answers: the ties, seams and edges that random shapes never find.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};

use super::{Level, listed};
use crate::testing::*;
use crate::*;

const ANY: f32 = f32::INFINITY;

fn level() -> Level {
    Level::new(UpAxis::Y)
}

/// Upright, of radius 0.25, with its lowest point at `feet`.
fn standing(feet: [f32; 3]) -> Capsule {
    let [x, y, z] = feet;
    Capsule { a: [x, y + 0.25, z], b: [x, y + 1.5, z], radius: 0.25 }
}

/// Level squares of side 1 over `0..=cells`, facing up.
fn grid(cells: u32) -> Soup {
    Soup::terrain(&mut Rng::with_seed(0), cells, 0.0).map(|point| point.with_y(0.0))
}

fn all_hits(level: &Level, origin: [f32; 3], direction: [f32; 3], options: &QueryOptions<'_>) -> Vec<Hit> {
    let rays = [Ray { origin, direction, max_distance: ANY }];
    listed(Hit::MISS, |hits, count| level.scene.raycast_all(&rays, options, hits.into(), count.into()))
}

fn ground(level: &Level, position: [f32; 3], foot: GroundOptions) -> Ground {
    let mut ground = [Ground::MISS];
    level.scene.place_on_ground(&[position], &foot, &QueryOptions::default(), (&mut ground).into()).unwrap();
    ground[0]
}

#[test]
fn a_capsule_inside_a_floor_gets_its_depth_and_the_way_up() {
    for far in [0.0, 1e5] {
        let level = level().with(&grid(8).map(|point| point + Vec3::X * far));
        // At 0.6 the axis pierces the floor, at a vertex, on a diagonal and inside a triangle.
        for (depth, x, z) in
            [0.001, 0.25, 0.6].into_iter().flat_map(|depth| [(depth, 4.0, 4.0), (depth, 4.5, 4.5), (depth, 4.5, 4.125)])
        {
            for direction in [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]] {
                let hit = level.sweep(standing([far + x, -depth, z]), direction, 0.0);
                assert!((hit.distance + depth).abs() < 1e-7, "{hit:?}");
                assert_eq!((hit.normal, hit.position), ([0.0, 1.0, 0.0], [far + x, 0.0, z]));
            }
        }
    }
}

#[test]
fn a_capsule_glides_over_flush_slabs() {
    for top in [0.0, 0.1, 0.7, 33.3] {
        let level = level().with_box([-5.0, -1.0, -5.0], [0.0, top, 5.0]).with_box([0.0, -1.0, -5.0], [5.0, top, 5.0]);
        for gap in [1e-3, 1e-6, 0.0] {
            let capsule = Capsule { a: [-2.0, top + gap + 0.3, 0.0], b: [-2.0, top + 1.5, 0.0], radius: 0.3 };
            for direction in [[1.0, 0.0, 0.0], [1.0, -0.0, 0.7], [1.0, 0.2, 0.0], [0.0, 1.0, 0.0]] {
                assert_eq!(level.sweep(capsule, direction, ANY), Hit::MISS, "{top} {gap}");
            }
            let down = level.sweep(capsule, [1.0, -1.0, 0.0], ANY);
            assert!(down.distance >= 0.0 && down.distance < 2.0 * gap + 1e-5 && down.normal[1] > 0.9999, "{down:?}");
        }
    }
}

#[test]
fn a_capsule_that_a_sweep_left_touching_moves_along_and_away_but_not_in() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let turn = Quat::from_scaled_axis(offset(&mut rng, 0.6));
        let mut level = level();
        level.add(&grid(8), &transform_of(Affine3A::from_rotation_translation(turn, offset(&mut rng, 2.0) + 20.0)));
        let [a, b, c] = level.faces[72].corners;
        let (normal, start) = (level.faces[72].outward, (a + b + c) / 3.0);
        let center = (start + normal * 0.25).as_vec3();
        let capsule = Capsule { a: center.into(), b: (center + Vec3::Y).into(), radius: 0.25 };
        for along in [b - a, c - a, a - b, normal] {
            assert_eq!(level.sweep(capsule, along.as_vec3().into(), ANY), Hit::MISS);
        }
        assert!((0.0..1e-5).contains(&level.sweep(capsule, [0.0, -1.0, 0.0], ANY).distance));
    }
}

#[test]
fn max_distance_is_inclusive_and_ties_go_to_the_lowest_ids() {
    let level = level().with(&grid(4)).with(&grid(4));
    let hit = level.sweep(standing([1.0, 2.0, 1.0]), [0.0, -3.0, 0.0], 2.0);
    assert_eq!((hit.object, hit.triangle, hit.distance), (1, 0, 2.0));
    assert!(!level.sweep(standing([1.0, 2.0, 1.0]), [0.0, -3.0, 0.0], 2.0_f32.next_down()).is_hit());
    let mut hits = [Hit::MISS; 2];
    level
        .scene
        .closest_point(&[[1.0, 2.0, 1.0], [1.0, 0.0, 1.0]], 2.0, &QueryOptions::default(), (&mut hits).into())
        .unwrap();
    assert_eq!(hits.map(|hit| (hit.object, hit.triangle, hit.distance)), [(1, 0, 2.0), (1, 0, 0.0)]);
    assert_eq!(hits[1].normal, [0.0, 1.0, 0.0]);
}

#[test]
fn a_point_does_not_leak_through_vertices_or_edges() {
    let mut rng = Rng::with_seed(2);
    let level = level().with(&Soup::terrain(&mut rng, 6, 0.1));
    for face in level.faces.iter().filter(|face| {
        face.corners.iter().all(|corner| (0.5..5.5).contains(&corner.x) && (0.5..5.5).contains(&corner.z))
    }) {
        for target in [face.corners[0], face.corners[0].midpoint(face.corners[1])].map(|target| target.as_vec3()) {
            for start in [target + Vec3::Y, target + offset(&mut rng, 0.5) + Vec3::Y * 2.0] {
                let hit = level.sweep(
                    Capsule { a: start.into(), b: start.into(), radius: 0.0 },
                    (target - start).into(),
                    ANY,
                );
                assert!((hit.distance - start.distance(target)).abs() < 1e-5, "{hit:?}");
            }
        }
    }
}

#[test]
fn zero_area_triangles_are_never_met() {
    let mut soup = Soup::default();
    soup.add([Vec3::NEG_X, Vec3::ZERO, Vec3::X]);
    soup.add([Vec3::ZERO; 3]);
    let (bare, options) = (level().with(&soup), QueryOptions::default());
    assert!(!bare.sweep(standing([0.0; 3]), [0.0, -1.0, 0.0], ANY).is_hit());
    soup.add([Vec3::new(-1.0, -1.0, -1.0), Vec3::new(0.0, -1.0, 1.0), Vec3::new(1.0, -1.0, -1.0)]);
    let level = level().with(&soup);
    assert_eq!(level.sweep(standing([0.0, 1.0, 0.0]), [0.0, -1.0, 0.0], ANY).triangle, 2);
    let mut hit = [Hit::MISS];
    level.scene.closest_point(&[[0.0; 3]], ANY, &options, (&mut hit).into()).unwrap();
    assert_eq!(hit[0].triangle, 2);
    let only = [TouchedTriangle { object: 1, triangle: 2, area: 63, reserved: [0; 3] }];
    let (ball, cube) = (
        Capsule { a: [0.0; 3], b: [0.0; 3], radius: 1.0 },
        OrientedBox { center: [0.0; 3], half_extents: [1.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] },
    );
    assert_eq!(
        listed(Default::default(), |items, count| level.scene.overlap_triangles(
            &[ball],
            &options,
            items.into(),
            count.into()
        )),
        only
    );
    assert_eq!(
        listed(Default::default(), |items, count| level.scene.overlap_triangles(
            &[cube],
            &options,
            items.into(),
            count.into()
        )),
        only
    );
    assert_eq!(all_hits(&level, [0.0, 1.0, 0.0], [0.0, -1.0, 0.0], &options).len(), 1);
}

#[test]
fn all_hits_count_a_shared_edge_or_vertex_once() {
    let floors = grid(2).join(grid(2).map(|point| point - Vec3::Y));
    let (stack, options) = (level().with(&floors), QueryOptions::default());
    for (x, z) in [(0.5, 0.5), (1.0, 0.25), (1.0, 1.0), (0.0, 0.0), (2.0, 0.5)] {
        let hits = all_hits(&stack, [x, 1.0, z], [0.0, -1.0, 0.0], &options);
        assert_eq!(hits.iter().map(|hit| hit.distance).collect::<Vec<_>>(), [1.0, 2.0]);
    }
    let mut stretched = level();
    stretched.add(&Soup::cube(), &transform_of(Affine3A::from_scale(Vec3::new(-2.0, 1.0, 0.5))));
    for direction in [[2.0, 1.0, 0.5], [2.0, 1.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.3, 0.15]] {
        assert_eq!(all_hits(&stretched, (Vec3::from(direction) * -4.0).into(), direction, &options).len(), 2);
    }
    // The crossing passes to the neighbour when the filter refuses the first triangle.
    let options = QueryOptions { filter: Some(&|_, triangle, _| triangle != 0), ..options };
    let hits = all_hits(&stack, [0.5, 1.0, 0.5], [0.0, -1.0, 0.0], &options);
    assert_eq!(hits.iter().map(|hit| hit.triangle).collect::<Vec<_>>(), [1, 8]);
}

#[test]
fn all_hits_on_the_edge_of_many_identical_triangles_ask_about_each_only_a_few_times() {
    let soup = Soup { triangles: vec![[0, 1, 2]; 2000], positions: vec![[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]] };
    let (level, asked) = (level().with(&soup), std::cell::Cell::new(0));
    let count_and_pass_odd = |_, triangle: u32, _| {
        asked.set(asked.get() + 1);
        triangle % 2 == 1
    };
    let options = QueryOptions { filter: Some(&count_and_pass_odd), ..Default::default() };
    let hits = all_hits(&level, [0.5, 1.0, 0.0], [0.0, -1.0, 0.0], &options);
    assert_eq!((hits.len(), hits[0].triangle), (1, 1));
    // Four queries were made.
    assert!(asked.get() < 4 * 3 * 2000, "{}", asked.get());
}

#[test]
fn a_foot_keeps_a_character_on_planks_and_off_a_bridge() {
    let mut level = level().with_box([-9.0, -2.0, -9.0], [9.0, -1.0, 9.0]).with_box([-9.0, 0.6, -9.0], [9.0, 0.7, 9.0]);
    for plank in 0..8 {
        level = level.with_box([0.5 * plank as f32, -0.05, -1.0], [0.5 * plank as f32 + 0.25, 0.0, 1.0]);
    }
    let foot = GroundOptions::default();
    for step in 0..=150 {
        let x = 0.025 * step as f32;
        for above in [0.0, 0.5] {
            let found = ground(&level, [x, 0.0, 0.0], GroundOptions { above, ..foot });
            assert_eq!((found.position, found.standable, found.hit.normal), ([x, 0.0, 0.0], true, [0.0, 1.0, 0.0]));
        }
    }
    assert_eq!(ground(&level, [0.375, 0.0, 0.0], GroundOptions { radius: 0.0, ..foot }).position[1], -1.0);
    assert_eq!(ground(&level, [0.375, 0.0, 0.0], GroundOptions { radius: 0.1, ..foot }).position[1], -1.0);
    assert_eq!(ground(&level, [20.0, 3.0, 0.0], foot), Ground { position: [20.0, 3.0, 0.0], ..Ground::MISS });
}

#[test]
fn a_foot_neither_floats_on_a_slope_nor_climbs_a_wall() {
    for (rise, standable) in [(0.5, true), (1.0, true), (1.01, false), (3.0, false)] {
        let level = level().with(&grid(8).map(|point| point.with_y(point.x * rise)));
        let found = ground(&level, [3.9, 3.9 * rise + 0.1, 4.2], GroundOptions::default());
        assert!((found.position[1] - 3.9 * rise).abs() < 1e-5 && found.standable == standable, "{found:?}");
    }
    let crest = level().with(&grid(8).map(|point| point.with_y(point.x.min(4.0))));
    let mirrored = level().with(&grid(8).map(|point| point.with_y((8.0 - point.x).min(4.0))));
    assert_eq!(ground(&crest, [3.875, 4.0, 4.2], GroundOptions::default()).position[1], 3.875);
    assert_eq!(ground(&mirrored, [4.125, 4.0, 4.2], GroundOptions::default()).position[1], 3.875);
    let wall = grid(8).map(|point| Vec3::new(4.0, point.x * 0.1, point.z));
    assert_eq!(ground(&level().with(&grid(8)).with(&wall), [3.9, 0.0, 4.2], GroundOptions::default()).position[1], 0.0);
}
