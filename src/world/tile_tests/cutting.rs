//! What a tile mesh holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::{all_contents, small_tiles};
use crate::geometry::{Transform, UpAxis};
use crate::mesh::{Mesh, MeshOptions};
use crate::testing::{Soup, faces, random_transform};
use crate::tiles::{Tile, TileRect};
use crate::world::{ObjectOptions, WaterOptions, World, WorldOptions};

/// By another method than the library's: an edge passes through the square, or the triangle covers its centre.
fn touches(corners: [DVec2; 3], min: DVec2, max: DVec2) -> bool {
    let edges = [0, 1, 2].map(|index| (corners[index], corners[(index + 1) % 3] - corners[index]));
    let sides = edges.map(|(start, along)| along.perp_dot((min + max) / 2.0 - start));
    let passes_through = |(start, along): (DVec2, DVec2)| {
        let (first, second) = ((min - start) / along, (max - start) / along);
        first.min(second).max_element().max(0.0) <= first.max(second).min_element().min(1.0)
    };
    edges.into_iter().any(passes_through)
        || sides.iter().all(|&side| side > 0.0)
        || sides.iter().all(|&side| side < 0.0)
}

#[test]
fn tiles_hold_the_triangles_that_brute_force_finds() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mesh = Arc::new(Soup::terrain(rng, 8, 0.2).join(Soup::clutter(rng, 40)).mesh());
        let (world, transform) = (World::new(&small_tiles()).unwrap(), random_transform(rng, UpAxis::Y, 10.0));
        world.add_object(7, Arc::clone(&mesh), &transform, &ObjectOptions::default()).unwrap();
        let (tiles, faces) = (all_contents(&world), faces(7, &mesh, &transform));
        for tile in TileRect::around(Tile::default(), 16).tiles() {
            let min = DVec2::new(tile.x.into(), tile.y.into()) * 4.0 - 0.5;
            let expected: Vec<_> =
                faces.iter().filter(|face| touches(face.corners.map(DVec3::xz), min, min + 5.0)).collect();
            let Some((positions, triangles, ..)) = tiles.get(&tile) else {
                assert!(expected.is_empty(), "seed {seed}: {tile:?} is missing");
                continue;
            };
            assert_eq!(triangles.len(), expected.len(), "seed {seed}, {tile:?}");
            for (triangle, face) in triangles.iter().zip(expected) {
                let [a, mut b, mut c] = face.corners;
                if (b - a).cross(c - a).dot(face.outward) < 0.0 {
                    (b, c) = (c, b);
                }
                let found = triangle.map(|vertex| Vec3::from(positions[vertex as usize]).as_dvec3());
                assert!(found.iter().zip([a, b, c]).all(|(found, wanted)| found.abs_diff_eq(wanted, 1e-5)));
            }
        }
    }
}

#[test]
fn a_scaled_z_up_world_has_the_tiles_of_its_y_up_twin() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let mesh = Arc::new(Soup::terrain(rng, 12, 0.2).mesh());
        let transform = random_transform(rng, UpAxis::Y, 10.0);
        let [x, y, z] = transform.rows.map(|row| row.map(|entry| entry * 64.0));
        let build =
            |options: WorldOptions, transform: Transform, pond: WaterOptions, focus: [f32; 3]| -> BTreeMap<_, _> {
                let world = World::new(&WorldOptions { max_tiles: 10, ..options }).unwrap();
                world.add_object(1, Arc::clone(&mesh), &transform, &ObjectOptions::default()).unwrap();
                world.add_water(2, &pond).unwrap();
                world.set_focus(focus).unwrap();
                all_contents(&world)
            };
        let pond = |level, rect| WaterOptions { level, rect: Some(rect), ..WaterOptions::default() };
        let plain = build(small_tiles(), transform, pond(2.0, [[1.0, 3.0], [6.0, 9.0]]), [5.0, 0.0, 7.0]);
        let turned = build(
            WorldOptions { up_axis: UpAxis::Z, recast_scale: 1.0 / 64.0, ..small_tiles() },
            Transform { rows: [x, z.map(|entry| -entry), y] },
            pond(128.0, [[64.0, -576.0], [384.0, -192.0]]),
            [320.0, -448.0, 0.0],
        );
        assert!(plain.len() >= 6 && plain == turned, "seed {seed}");
    }
}

#[test]
fn a_huge_slope_is_clipped_to_the_tile() {
    let world = World::new(&small_tiles()).unwrap();
    let slope = Transform { rows: [[1.0, 0.0, 0.0, 0.0], [0.5, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]] };
    let plane = Mesh::plane([1e9; 2], &MeshOptions::default()).unwrap();
    world.add_object(1, Arc::new(plane), &slope, &ObjectOptions::default()).unwrap();
    for tile in [Tile { x: 3, y: 3 }, Tile { x: 3, y: -20 }] {
        let mesh = world.tile_mesh(tile).unwrap().unwrap();
        let corners =
            mesh.triangles().iter().map(|triangle| triangle.map(|at| Vec3::from(mesh.positions()[at as usize])));
        let upward_area: f32 = corners.map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum();
        // The tile, its border and one cell more each way.
        assert!((upward_area - 5.5 * 5.5).abs() < 1e-3);
        assert!(mesh.positions().iter().all(|[x, y, _]| (y - x / 2.0).abs() < 1e-4));
        assert!((mesh.bounds_min()[1] - 5.625).abs() < 1e-4 && (mesh.bounds_max()[1] - 8.375).abs() < 1e-4);
    }
}
