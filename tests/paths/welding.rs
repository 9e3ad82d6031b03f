//! The welded mesh, against the navmesh's own triangles and its own answers.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{DVec3, Vec3, Vec3Swizzles};
use underfoot::*;

use crate::level::{Level, with};
use crate::towns::{add_building, add_patchwork, add_storeys, add_town, between, empty_level};

fn add_hills(level: &Level, rng: &mut Rng) {
    let point = |index: u32| Vec3::new((index % 21) as f32 * 2.5, between(rng, 0.0, 1.3), (index / 21) as f32 * 2.5);
    let points: Vec<Vec3> = (0..21 * 21).map(point).collect();
    let cells = (0..21 * 20).filter(|index| index % 21 != 20);
    let triangles: Vec<[u32; 3]> = cells.flat_map(|at| [[at, at + 21, at + 1], [at + 1, at + 21, at + 22]]).collect();
    level.add(&points, &triangles, 63);
    (0..20).for_each(|_| _ = add_building(level, rng, 50.0, 0.0));
}

/// In plan. It is negative for a triangle that faces down.
fn surface(corners: [Vec3; 3]) -> f64 {
    let [a, b, c]: [DVec3; 3] = corners.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a).y / 2.0
}

#[test]
fn welded_triangles_cover_the_navmesh_and_share_an_edge_exactly_where_a_walk_crosses() {
    for seed in 0..16 {
        let mut rng = Rng::with_seed(seed);
        let level = empty_level(seed, &mut rng);
        match seed / 4 {
            0 => _ = add_town(&level, &mut rng, 60.0, 50),
            1 => _ = add_storeys(&level, &mut rng),
            2 => add_patchwork(&level, &mut rng, 60.0),
            _ => add_hills(&level, &mut rng),
        }
        let WeldedMesh { positions, triangles, areas, .. } = level.bake().navigator.welded_mesh(0).unwrap();
        let corners = |triangle: usize| triangles[triangle].map(|index| level.units.to_test(positions[index as usize]));

        let mut missing = [0.0; 64];
        let add = |triangle: NavmeshTriangle| {
            missing[usize::from(triangle.area)] += surface(triangle.corners.map(|corner| level.units.to_test(corner)))
        };
        level.navigator.for_each_triangle(0, None, add).unwrap();
        let mut owners: HashMap<[u32; 2], usize> = HashMap::new();
        for (index, &[a, b, c]) in triangles.iter().enumerate() {
            missing[usize::from(areas[index])] -= surface(corners(index)).abs();
            for edge in [[a, b], [b, c], [c, a]] {
                assert_eq!(owners.insert(edge, index), None, "seed {seed}: an edge is used twice in one direction");
            }
        }
        assert!(missing.iter().all(|missing| missing.abs() < 0.1), "seed {seed}: {missing:?}");

        // An edge with no twin must be a wall, and so stop a short walk across its middle.
        let near = with(|options: &mut PathOptions| options.search_height = Some(0.8 * level.units.scale));
        let mut crossings = [0, 0];
        for (&[a, b], &triangle) in &owners {
            let [from, to] = [a, b].map(|index| level.units.to_test(positions[index as usize]));
            if from.xz().distance(to.xz()) < 0.1 || surface(corners(triangle)) < 0.05 * f64::from(from.distance(to)) {
                continue;
            }
            let (middle, outwards) = (from.midpoint(to), (to - from).cross(Vec3::Y).normalize() * 0.004);
            let [start, end] = [middle - outwards, middle + outwards].map(|point| level.units.to_world(point));
            let is_wall = level.navigator.raycast(0, start, end, &near).unwrap().blocked;
            assert_eq!(is_wall, !owners.contains_key(&[b, a]), "seed {seed}: from {from} to {to}");
            crossings[usize::from(is_wall)] += 1;
        }
        assert!(crossings.iter().all(|&count| count >= 8), "seed {seed}: {crossings:?}");
    }
}
