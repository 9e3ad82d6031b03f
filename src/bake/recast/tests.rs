use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::bridge::Solid;
use super::rasterize::Rasterizer;
use super::*;
use crate::bake::test_levels::{self, TILE, any_settings, rubble, settings_for, tumbled_box, world_of};
use crate::bake::triangulation::{Triangulation, turn};
use crate::bake::{BakeOptions, Partition};
use crate::navmesh::tile::TileData;
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::testing::{Soup, between, transform_of};
use crate::{ErrorKind, ObjectOptions, Transform, World, WorldOptions};

fn bake(world: &World, options: &BakeOptions, agent: &AgentOptions) -> Result<Option<Arc<TileData>>> {
    let settings = settings_for(world, &BakeOptions { pin_voxels: true, ..*options }, agent)?;
    Ok(test_levels::bake(world, &settings, &mut Default::default())?.data)
}

fn in_cells(world: &World, options: &BakeOptions, agent: &AgentOptions) -> RecastSettings {
    RecastSettings::new(&AgentSettings::new(agent, world.grid(), options.cell_height).unwrap(), options).unwrap()
}

/// The heights of the part of a triangle that is in one column, less a hair on its far sides, by clipping.
fn heights_in_column(corners: [DVec3; 3], x: f64, z: f64) -> Option<(f64, f64)> {
    let planes = [(DVec3::X, x), (DVec3::Z, z), (DVec3::NEG_X, 1e-9 - x - 1.0), (DVec3::NEG_Z, 1e-9 - z - 1.0)];
    let part = planes.iter().fold(corners.to_vec(), |outline, &(inward, limit)| {
        // Only what is flat against a near side may merely touch it.
        let is_flat = outline.iter().all(|point| point.dot(inward) == limit);
        let depth = |point: DVec3| point.dot(inward) - limit - if is_flat { 0.0 } else { 1e-9 };
        let sides = outline.iter().zip(outline.iter().cycle().skip(1));
        let kept = sides.flat_map(|(&a, &b)| {
            let crossing =
                ((depth(a) < 0.0) != (depth(b) < 0.0)).then(|| a + (b - a) * depth(a) / (depth(a) - depth(b)));
            [(depth(a) >= 0.0).then_some(a), crossing]
        });
        kept.flatten().collect()
    });
    part.iter().map(|point| (point.y, point.y)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[test]
fn the_rasteriser_fills_what_clipping_to_each_column_finds() {
    const WIDTH: u16 = 6;
    let mut rng = Rng::with_seed(4);
    for _ in 0..4000 {
        // On a coarse grid, corners and sides often lie on the edges of columns.
        let steps = [1, 4, 1024][rng.usize(..3)];
        let mut coordinate = |low: i32, high: i32| f64::from(rng.i32(low * steps..=high * steps)) / f64::from(steps);
        let corners = [(); 3].map(|()| DVec3::new(coordinate(-2, 8), coordinate(1, 9), coordinate(-2, 8)));
        let mut found = Vec::new();
        let mut rasterizer = Rasterizer::new(WIDTH.into(), |solids: &[Solid]| found.extend_from_slice(solids));
        rasterizer.add(corners, 7);
        rasterizer.finish();
        let columns = (0..WIDTH).flat_map(|z| (0..WIDTH).map(move |x| [x, z]));
        let expected = columns.filter_map(|column @ [x, z]| {
            let (low, high) = heights_in_column(corners, x.into(), z.into())?;
            let bottom = (low + 1e-6).floor() as u32;
            Some(Solid::new(column, bottom, ((high - 1e-6).ceil() as u32).max(bottom + 1), 7))
        });
        assert_eq!(found, expected.collect::<Vec<_>>(), "{corners:?}");
    }
}

#[test]
fn patching_static_ground_gives_what_one_pass_gives() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..40 {
        let world = world_of(40, &rubble(&mut rng));
        let movable = ObjectOptions { movable: true, area: rng.u8(..64), ..ObjectOptions::default() };
        world.add_object(1, Arc::new(Soup::cube().mesh()), &Transform::IDENTITY, &movable).unwrap();
        let (options, agent) = any_settings(&mut rng);
        let settings = &in_cells(&world, &options, &agent);
        for _ in 0..8 {
            world.update_object(1, &transform_of(tumbled_box(&mut rng))).unwrap();
            let (mesh, space) = (world.tile_mesh(TILE).unwrap().unwrap(), VoxelSpace::new(TILE, settings));
            let (split, end) = (mesh.static_triangle_count(), mesh.triangles().len());
            let [fixed, mut moving] =
                [0..split, split..end].map(|part| Triangles::gather(&mesh, part, space, settings));
            let patched =
                StaticWalkable::new(&fixed, space, settings).unwrap().with(&moving, settings).unwrap().unwrap();
            // So that both stand on the same space.
            moving.walkable = fixed.walkable;
            assert!(
                patched.surface
                    == WalkableField::new(&[&fixed, &moving], &[], space, settings).unwrap().unwrap().surface
            );
        }
    }
}

#[test]
fn any_settings_on_rubble_give_detail_that_covers_each_polygon_once() {
    let mut rng = Rng::with_seed(2);
    let mut checked = 0;
    for _ in 0..150 {
        let (world, (options, agent)) = (world_of(40, &rubble(&mut rng)), any_settings(&mut rng));
        let settings = &in_cells(&world, &options, &agent);
        let (mesh, space) = (world.tile_mesh(TILE).unwrap().unwrap(), VoxelSpace::new(TILE, settings));
        let all = Triangles::gather(&mesh, 0..mesh.triangles().len(), space, settings);
        let mut surface = WalkableField::new(&[&all], &[], space, settings).unwrap().unwrap().surface;
        let polygons = Polygons::new(&mut surface, &settings.outlining, TILE).unwrap();
        let detail = detail::build(&polygons, &surface, settings);
        for (polygon, part) in polygons.iter().zip(&detail.parts) {
            let corners: Vec<Vec3> = polygon.corners.iter().map(|corner| corner.map(f32::from).into()).collect();
            let corner = |index: usize| corners[index % corners.len()];
            // Where an outline crosses itself, Recast leaves a polygon that is folded over.
            if (0..corners.len()).any(|at| turn(corner(at), corner(at + 1), corner(at + 2)) <= 0.0) {
                continue;
            }
            let area: f64 = (0..corners.len()).map(|at| turn(Vec3::ZERO, corner(at), corner(at + 1))).sum();
            let (mut by_triangles, mut by_outline) = (0.0, 0.0);
            for &[a, b, c, sides] in &detail.triangles[part[2] as usize..][..part[3] as usize] {
                let [a, b, c] =
                    [a, b, c].map(|index| Vec3::from(detail.vertices[part[0] as usize + usize::from(index)]));
                assert!(turn(a, b, c) > 0.0);
                by_triangles += turn(a, b, c);
                for (bit, from, to) in [(1, a, b), (4, b, c), (16, c, a)] {
                    by_outline += if sides & bit != 0 { turn(Vec3::ZERO, from, to) } else { 0.0 };
                }
            }
            assert!((by_triangles - area).abs() < 0.01 && (by_outline - area).abs() < 0.01);
            checked += usize::from(part[1] as usize > corners.len());
        }
    }
    assert!(checked > 500, "{checked}");
}

#[test]
fn the_triangulation_is_delaunay_on_a_grid_of_cocircular_points() {
    let mut rng = Rng::with_seed(3);
    let mut mesh = Triangulation::default();
    mesh.reset([(0.0, 0.0), (0.0, 10.0), (10.0, 10.0), (10.0, 0.0)].map(|(x, z)| Vec3::new(x, 0.0, z)).into_iter());
    (1..10).fold(0, |after, z| mesh.split_outline(after, Vec3::new(0.0, 0.0, z as f32)));
    let mut inside: Vec<_> =
        (0..81).map(|index| Vec3::new((1 + index % 9) as f32, 0.0, (1 + index / 9) as f32)).collect();
    rng.shuffle(&mut inside);
    for point in inside {
        let (triangle, _) = mesh.locate_among_changed(point).unwrap();
        mesh.split_triangle(triangle, point);
    }
    assert_eq!(mesh.triangles.len(), 2 * 94 - 13 - 2);
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.points[usize::from(index)])) {
        assert!(turn(a, b, c) > 0.5);
        let (ab, ac) = ((b - a).as_dvec3(), (c - a).as_dvec3());
        let normal = ab.cross(ac);
        let to_centre = (normal.cross(ab) * ac.length_squared() + ac.cross(normal) * ab.length_squared())
            / (2.0 * normal.length_squared());
        assert!(
            mesh.points.iter().all(|&point| (point - a).as_dvec3().distance(to_centre) > to_centre.length() - 1e-9)
        );
    }
}

/// Square slabs of one cell, where `is_there` says, in a tile of `cells`.
fn slabs(cells: u32, floors: u32, is_there: impl Fn(u32, u32) -> bool) -> Soup {
    let mut soup = Soup::default();
    for (x, z) in (0..cells).flat_map(|x| (0..cells).map(move |z| (x, z))).filter(|&(x, z)| is_there(x, z)) {
        for floor in 0..floors {
            let middle = Vec3::new((x as f32 + 0.5) * 0.3, floor as f32 * 3.0, (z as f32 + 0.5) * 0.3);
            soup.add([Vec3::ZERO, Vec3::Z * 0.1, Vec3::X * 0.1].map(|corner| middle + corner));
        }
    }
    soup
}

#[test]
fn tiles_past_recasts_limits_fail_by_name() {
    let agent = AgentOptions { radius: 0.0, ..AgentOptions::default() };
    let exact = BakeOptions { filter_ledges: false, edge_max_error: 0.0, region_min_size: 1, ..Default::default() };
    let failure = |cells, soup: Soup, partition| {
        let error = bake(&world_of(cells, &soup), &BakeOptions { partition, ..exact }, &agent).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        error.to_string()
    };
    assert!(failure(256, slabs(256, 1, |x, z| (x + z) % 2 == 0), Partition::Watershed).contains("regions"));
    assert!(failure(128, slabs(128, 1, |x, z| x % 4 < 2 || z % 4 < 2), Partition::Layers).contains("outline"));
    assert!(
        failure(256, slabs(256, 1, |x, z| x % 3 != 0 && z % 2 != 0), Partition::Monotone).contains("32000 vertices")
    );
    // More runs in a row than it has columns, which Recast's sweeps make no room for.
    let comb = world_of(32, &slabs(32, 20, |x, z| x % 2 == 0 && z < 4));
    assert!(bake(&comb, &BakeOptions { partition: Partition::Monotone, ..exact }, &agent).unwrap().is_some());
}

#[test]
fn only_the_voxels_limit_the_height_range_of_a_tile() {
    // 7,670 of these voxels are 30,680 high, which is more cells than Detour's tree has steps.
    let options = BakeOptions { cell_height: 4.0, ..Default::default() };
    let agent = AgentOptions { height: 12.0, ..Default::default() };
    let floors = |height: f32| {
        let mut soup = Soup::default();
        [0.0, height].iter().for_each(|&y| soup.add([Vec3::ZERO, Vec3::Z, Vec3::X].map(|at| at * 19.0 + Vec3::Y * y)));
        bake(&world_of(64, &soup), &options, &agent).map(|data| data.is_some())
    };
    assert_eq!(floors(30_000.0), Ok(true));
    let error = floors(31_000.0).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("spans heights"), "{error}");
}

#[test]
fn too_much_height_detail_fails_by_name() {
    // Rough ground, in squares of alternate areas so that each has polygons of its own to fill with samples.
    let (world, mut rng) =
        (World::new(&WorldOptions { tile_size: 384, ..Default::default() }).unwrap(), Rng::with_seed(5));
    let mut square = Soup::default();
    for (x, z) in (0..15).flat_map(|x| (0..15).map(move |z| (x as f32, z as f32))) {
        let middle = Vec3::new((x + 0.5) * 0.3, between(&mut rng, 0.0, 0.6), (z + 0.5) * 0.3);
        square.add([Vec3::ZERO, Vec3::Z * 0.1, Vec3::X * 0.1].map(|corner| middle + corner));
    }
    let square = Arc::new(square.mesh());
    for id in 0..25 * 25 {
        let place = Transform::from_translation([(id % 25) as f32 * 4.5, 0.0, (id / 25) as f32 * 4.5]);
        let options = ObjectOptions { area: 1 + (id % 2) as u8, ..Default::default() };
        world.add_object(id, Arc::clone(&square), &place, &options).unwrap();
    }
    let options = BakeOptions { detail_sample_distance: 1.0, detail_max_error: 0.0, ..Default::default() };
    let error = bake(&world, &options, &AgentOptions::default()).map(drop).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("height detail"), "{error}");
}

#[test]
fn a_triangle_far_larger_than_the_tile_keeps_its_height() {
    let slope = Vec3::new(0.25, 0.0, -0.125);
    for size in [1e3, 1e6, 1e9] {
        let mut soup = Soup::default();
        soup.add(
            [(-1.0, -1.0), (-1.0, 2.0), (2.0, -1.0)].map(|(x, z)| Vec3::new(x, x * slope.x + z * slope.z, z) * size),
        );
        let data = bake(&world_of(64, &soup), &BakeOptions::default(), &AgentOptions::default()).unwrap().unwrap();
        let sections = data.sections();
        for (corners, _) in (0..sections.ground_polygons().len()).flat_map(|index| sections.detail_triangles(index)) {
            assert!(corners.iter().all(|&corner| (0.0..0.4).contains(&(corner[1] - slope.dot(corner.into()) + 0.01))));
        }
    }
}
