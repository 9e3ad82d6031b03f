use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{AdaptiveBake, AdaptiveSettings};
use crate::bake::test_levels::{TILE, any_settings, bake, rubble, settings_for, tumbled_box, world_of};
use crate::bake::triangulation::turn;
use crate::bake::{BakeOptions, StaticPart};
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::testing::{Soup, between, transform_of};
use crate::{ObjectOptions, ObjectUsage, Transform, WaterOptions, World};

fn finest(world: &World, options: &BakeOptions, agent: &AgentOptions) -> AdaptiveSettings {
    let agent = AgentSettings::new(agent, world.grid(), options.cell_height).unwrap();
    AdaptiveSettings::fine_to_coarse(&agent, options).remove(0)
}

#[test]
fn redoing_rows_gives_the_bytes_of_a_whole_bake() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..25 {
        let world = world_of(40, &rubble(&mut rng));
        for id in 1..=3 {
            let usage = if rng.u8(..4) == 0 { ObjectUsage::AreaVolume } else { ObjectUsage::All };
            let options =
                ObjectOptions { movable: id > 1, area: rng.u8(..64), solid: rng.bool(), usage, ..Default::default() };
            world
                .add_object(id, Arc::new(Soup::cube().mesh()), &transform_of(tumbled_box(&mut rng)), &options)
                .unwrap();
        }
        if rng.bool() {
            world.add_water(9, &WaterOptions { level: between(&mut rng, -1.0, 2.0), ..Default::default() }).unwrap();
        }
        let (options, agent) = any_settings(&mut rng);
        let agent = AgentOptions { wade_depth: between(&mut rng, 0.0, 1.0), ..agent };
        let (settings, mut kept) = (&settings_for(&world, &options, &agent).unwrap(), StaticPart::default());
        for step in 0..6 {
            world.update_object(rng.u64(2..=3), &transform_of(tumbled_box(&mut rng))).unwrap();
            let (redone, whole) =
                (bake(&world, settings, &mut kept), bake(&world, settings, &mut StaticPart::default()));
            let (redone, whole) = (redone.unwrap(), whole.unwrap());
            assert!(redone.data == whole.data);
            assert_eq!((redone.is_partial, whole.is_partial), (step > 0, false));
        }
    }
}

#[test]
fn any_settings_on_rubble_give_a_whole_mesh_that_covers_the_cells() {
    let mut rng = Rng::with_seed(2);
    let mut covered = 0.0;
    for _ in 0..100 {
        let world = world_of(40, &rubble(&mut rng));
        let area = ObjectOptions { area: 5, usage: ObjectUsage::AreaVolume, ..Default::default() };
        world.add_object(1, Arc::new(Soup::cube().mesh()), &transform_of(tumbled_box(&mut rng)), &area).unwrap();
        let (options, agent) = any_settings(&mut rng);
        let settings = &finest(&world, &options, &agent);
        let bake =
            AdaptiveBake { tile: TILE, grid: world.grid(), settings, mesh: &world.tile_mesh(TILE).unwrap().unwrap() };
        let field = bake.field(None).unwrap();
        let polygons = bake.polygons(&field).unwrap();
        let in_cells = |vertex: [f32; 3]| Vec3::from(vertex) / settings.cell as f32;

        // The detail has no folds, and with the polygons' outlines it encloses their area once.
        let (mut by_triangles, mut by_outlines) = (0.0, 0.0);
        let mut sides: FxHashMap<[[u32; 2]; 2], i32> = FxHashMap::default();
        for part in &polygons.detail.parts {
            for &[a, b, c, flags] in &polygons.detail.triangles[part[2] as usize..][..part[3] as usize] {
                let [a, b, c] =
                    [a, b, c].map(|at| in_cells(polygons.detail.vertices[part[0] as usize + usize::from(at)]));
                assert!(turn(a, b, c) > -1e-3 && (a + b + c).is_finite());
                by_triangles += turn(a, b, c) / 2.0;
                for (bit, from, to) in [(1, a, b), (4, b, c), (16, c, a)] {
                    if flags & bit != 0 {
                        by_outlines += turn(Vec3::ZERO, from, to) / 2.0;
                    } else {
                        let [from, to] = [from, to].map(|point| point.xz().to_array().map(f32::to_bits));
                        *sides.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
                    }
                }
            }
        }
        assert!((by_triangles - by_outlines).abs() < 0.1 && sides.values().all(|&sum| sum == 0));

        // Only walls have moved, and by no more than they may.
        let cells: i32 = bake.runs(&field.finished).unwrap().runs.iter().map(|run| run.end - run.start).sum();
        let walls: f32 = polygons.rim().map(|(_, [from, to])| in_cells(from).xz().distance(in_cells(to).xz())).sum();
        assert!((by_triangles - f64::from(cells)).abs() <= 0.1 + f64::from(walls) * settings.max_edge_error);
        covered += by_triangles;
    }
    assert!(covered > 1e5, "{covered}");
}

#[test]
fn a_triangle_far_larger_than_the_tile_keeps_its_height() {
    let slope = DVec2::new(0.25, -0.125);
    for size in [1e3, 1e6, 1e9] {
        let mut soup = Soup::default();
        soup.add([(-1.0, -1.0), (-1.0, 2.0), (2.0, -1.0)].map(|(x, z)| Vec3::new(x, x * 0.25 - z * 0.125, z) * size));
        let world = world_of(64, &soup);
        let wall = Transform::from_translation([5.0, 0.0, 5.0]);
        let tall = Soup::cube().map(|corner| corner * Vec3::new(1.0, 1e9, 1.0));
        world.add_object(1, Arc::new(tall.mesh()), &wall, &ObjectOptions { area: 0, ..Default::default() }).unwrap();
        let settings = finest(&world, &BakeOptions::default(), &AgentOptions::default());
        let (settings, mesh) = (&settings, &world.tile_mesh(TILE).unwrap().unwrap());
        let bake = AdaptiveBake { tile: TILE, grid: world.grid(), settings, mesh };
        let polygons = bake.polygons(&bake.field(None).unwrap()).unwrap();
        assert!(polygons.rim().count() >= 8);
        for vertex in polygons.detail.vertices.into_iter().map(|vertex| Vec3::from(vertex).as_dvec3()) {
            assert!((vertex.y - slope.dot(vertex.xz())).abs() < 0.06, "{vertex}");
        }
    }
}
