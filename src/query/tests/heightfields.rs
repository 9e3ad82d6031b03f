//! A heightfield against an ordinary mesh of its triangles. Every answer must be the very same, but for the last
//! bits of a clamp's.

use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use super::{mesh_rays, same_on_each_path, scene_rays};
use crate::geometry::Placement;
use crate::scene::Scene;
use crate::testing::*;
use crate::*;

fn edited_terrain(rng: &mut Rng, up: UpAxis) -> Terrain {
    let spacing = [[1.0, 1.0], [0.3, 0.7], [100.0, 100.0], [1e-6, 3e-6], [0.01, 500.0], [3e4, 1e4]][rng.usize(..6)];
    let mut terrain = Terrain::random(rng, up, spacing);
    (0..rng.u8(..5)).for_each(|_| terrain.edit(rng));
    terrain
}

/// On corners, on edges, inside and round about.
fn points_near(rng: &mut Rng, faces: &[Face], count: usize) -> Vec<Vec3> {
    let near = |_| {
        let [a, b, c] = faces[rng.usize(..faces.len())].corners.map(|corner| corner.as_vec3());
        let inside = a.lerp(b, rng.f32()).lerp(c, rng.f32());
        [a, a.midpoint(b), b.lerp(c, rng.f32()), inside, inside, a + offset(rng, 3.0 * a.distance(b))][rng.usize(..6)]
    };
    (0..count).map(near).collect()
}

#[test]
fn a_bare_heightfield_gives_what_its_triangles_would() {
    let (mut rng, mut hit_count) = (Rng::with_seed(1), 0);
    for round in 0..80 {
        let terrain = edited_terrain(&mut rng, [UpAxis::Y, UpAxis::Z][round % 2]);
        let (field, twin) = (&*terrain.mesh, terrain.twin());
        assert!(field.positions() == twin.positions() && field.triangles() == twin.triangles());
        let faces = faces(0, &twin, &Transform::IDENTITY);
        if faces.is_empty() {
            continue;
        }
        assert!(field.aabb().contains(twin.aabb()));
        let choosy =
            QueryOptions { cull_back_faces: true, filter: Some(&|_, index, _| index % 3 != 0), ..Default::default() };
        let rays = random_rays(&mut rng, &faces, 200);
        for options in [QueryOptions::default(), choosy] {
            assert_eq!(mesh_rays::cast(field, &rays, &options), mesh_rays::cast(&twin, &rays, &options));
        }
        let (positions, size) = (points_near(&mut rng, &faces, 150), terrain.spacing[0].min(terrain.spacing[1]));
        for (above, below) in [(0.0, 0.0), (size, size), (30.0 * size, f32::INFINITY)] {
            let (rays, hits) = mesh_rays::clamp(field, &positions, above, below);
            assert_eq!(hits, mesh_rays::cast(&twin, &rays, &QueryOptions::default()));
            hit_count += hits.iter().filter(|hit| hit.is_hit()).count();

            let hits = mesh_rays::clamp_with(field, &positions, (above, below), &choosy).1;
            assert_eq!(hits, mesh_rays::cast(&twin, &rays, &choosy));
        }
    }
    assert!(hit_count > 15_000, "{hit_count}");
}

/// The ground is a few ulps to either side of the clamp's start, or of its end.
#[test]
fn a_clamp_that_ends_on_the_ground_hits_just_when_its_ray_does() {
    let (mut rng, mut counts) = (Rng::with_seed(4), [0; 2]);
    for round in 0..40 {
        let up = [UpAxis::Y, UpAxis::Z][round % 2];
        let terrain = Terrain::random(&mut rng, up, [0.3, 0.7]);
        let moved = Transform::from_translation(offset(&mut rng, 300.0).into());
        let mut scene = Scene::new(up);
        scene_rays::add(&mut scene, 1, &terrain.mesh, &moved, 1);
        for transform in [Transform::IDENTITY, moved] {
            let faces = faces(1, &terrain.twin(), &transform);
            let mut points = points_near(&mut rng, &faces, 96);
            for (at, point) in points.iter_mut().enumerate() {
                let height = point[up.index()] + [-2.0, 5.0][at % 2];
                point[up.index()] = height * (1.0 + f32::from(rng.i8(-3..=3)) * f32::EPSILON);
            }
            let hits = match transform == moved {
                true => scene_rays::clamp(
                    &scene,
                    &points.iter().map(Vec3::to_array).collect::<Vec<_>>(),
                    &Default::default(),
                ),
                false => mesh_rays::clamp(&terrain.mesh, &points, 2.0, 5.0),
            };
            hits.1.iter().for_each(|hit| counts[usize::from(hit.is_hit())] += 1);
        }
    }
    assert!(counts.iter().all(|&count| count > 2000), "{counts:?}");
}

/// Every query with a shape or a list, as text.
fn shape_answers(scene: &Scene, rays: &[Ray], points: &[Vec3], size: f32, seed: u64) -> Vec<String> {
    let (mut rng, options, mut answers) = (Rng::with_seed(seed), QueryOptions::default(), Vec::new());
    for (ray, &point) in rays.iter().zip(points) {
        let (radius, far) =
            (size * between(&mut rng, -4.0, 1.5).exp2(), [0.0, 0.5, 3.0, 40.0, f32::INFINITY][rng.usize(..5)] * size);
        let a = point + offset(&mut rng, 2.0 * radius);
        let capsule = Capsule { a: a.into(), b: (a + offset(&mut rng, size)).into(), radius };
        let (mut hits, mut counts, mut touched) = ([Hit::MISS; 300], [0; 3], [[TouchedTriangle::default(); 2000]; 2]);
        let sweep = CapsuleSweep { capsule, direction: ray.direction, max_distance: far };
        scene.sweep_capsule(&[sweep], &options, (&mut hits[..1]).into()).unwrap();
        scene.closest_point(&[ray.origin], far, &options, (&mut hits[1..2]).into()).unwrap();
        _ = scene.raycast_all(&[*ray], &options, (&mut hits[2..]).into(), (&mut counts[..1]).into());
        _ = scene.overlap_triangles(&[capsule], &options, (&mut touched[0]).into(), (&mut counts[1..2]).into());
        let (half_extents, rotation) =
            (offset(&mut rng, radius).abs().into(), offset(&mut rng, 1.0).extend(0.5).into());
        let cuboid = OrientedBox { center: capsule.a, half_extents, rotation };
        _ = scene.overlap_triangles(&[cuboid], &options, (&mut touched[1]).into(), (&mut counts[2..]).into());

        let (mut ground, mut result) = ([Ground::MISS], [MoveResult::NONE]);
        let foot = GroundOptions { radius, above: size, below: far, ..Default::default() };
        scene.place_on_ground(&[a.into()], &foot, &options, (&mut ground).into()).unwrap();
        let wish = CapsuleMove { capsule, displacement: offset(&mut rng, size).into(), previous_flags: 1 };
        let settings =
            MoveOptions { step_height: radius, snap_distance: radius, skin_width: radius / 30.0, ..Default::default() };
        scene.move_capsule(&[wish], &settings, &options, (&mut result).into()).unwrap();
        let lists = [&touched[0][..counts[1].min(2000)], &touched[1][..counts[2].min(2000)]];
        answers.push(format!("{:?} {counts:?} {lists:?} {ground:?} {result:?}", &hits[..(2 + counts[0]).min(300)]));
    }
    answers
}

#[test]
fn a_placed_heightfield_gives_what_its_triangles_would_under_any_transform() {
    let (mut rng, options, mut hit_count) = (Rng::with_seed(2), QueryOptions::default(), 0);
    for round in 0..120 {
        let up = [UpAxis::Y, UpAxis::Z][round % 2];
        let terrain = edited_terrain(&mut rng, if round % 7 == 0 { UpAxis::Y } else { up });
        let reach = [0.0, 30.0, 1e5][rng.usize(..3)];
        let moved = Transform::from_translation(offset(&mut rng, reach).into());
        let transform = if round % 5 == 0 { moved } else { random_transform(&mut rng, up, reach) };
        let meshes = [terrain.mesh.clone(), Arc::new(terrain.twin())];
        let faces = faces(1, &meshes[1], &transform);
        if faces.is_empty() || Placement::new(&transform, meshes[0].aabb()).is_err() {
            continue;
        }
        let (rays, points) = (random_rays(&mut rng, &faces, 100), points_near(&mut rng, &faces, 100));
        let (positions, seed) = (points.iter().map(Vec3::to_array).collect::<Vec<_>>(), rng.u64(..));
        let [ours, theirs] = meshes.map(|mesh| {
            let mut scene = Scene::new(up);
            scene_rays::add(&mut scene, 1, &mesh, &transform, 1);
            let size = terrain.spacing[0].min(terrain.spacing[1]);
            let shapes = same_on_each_path(|| shape_answers(&scene, &rays[..25], &points, size, seed));
            (scene_rays::cast(&scene, &rays, &options), scene_rays::clamp(&scene, &positions, &options).1, shapes)
        });
        assert_eq!((&ours.0, &ours.1), (&theirs.0, &theirs.1), "round {round}");
        ours.2.iter().zip(&theirs.2).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "round {round}"));
        hit_count += ours.1.iter().filter(|hit| hit.is_hit()).count();
    }
    assert!(hit_count > 6000, "{hit_count}");
}

#[test]
fn an_edit_leaves_the_old_terrain_alone_and_keeps_its_areas() {
    let areas: Vec<u8> = (0..2 * 99 * 99).map(|triangle| (triangle % 60) as u8).collect();
    let flat = Mesh::heightfield(&[1.0; 10_000], 100, 100, [1.0; 2], &Default::default()).unwrap();
    let flat = flat.with_areas(areas.clone()).unwrap();
    let raised = flat.with_heights(GridRect { column: 64, row: 32, columns: 1, rows: 1 }, &[5.0]).unwrap();
    let top = |mesh: &Mesh| mesh_rays::clamp(mesh, &[Vec3::new(64.0, 0.0, 32.0)], 9.0, 0.0).1[0].position[1];
    assert_eq!((top(&flat), top(&raised), raised.areas()), (1.0, 5.0, Some(&areas[..])));
    let lowered = raised.with_heights(GridRect { column: 64, row: 32, columns: 1, rows: 1 }, &[1.0]).unwrap();
    assert_eq!((raised.bounds().unwrap()[1][1], lowered.bounds()), (5.0, flat.bounds()));
}

#[test]
fn a_heightfield_takes_at_most_six_bytes_a_sample_from_100_a_side() {
    for (columns, rows) in [(33, 33), (65, 65), (100, 100), (130, 100), (130, 130), (1025, 1025)] {
        let mesh = Mesh::heightfield(&vec![0.0; columns * rows], columns, rows, [1.0; 2], &Default::default()).unwrap();
        assert!(mesh.memory_bytes() <= 6 * columns * rows, "{columns} x {rows}: {}", mesh.memory_bytes());
    }
}

#[test]
fn the_longest_heightfield_finds_its_cells_and_a_longer_one_is_a_mesh() {
    let mut rng = Rng::with_seed(3);
    let columns = (1 << 21) + 1;
    let heights: Vec<f32> = (0..2 * columns).map(|at| (at % 7) as f32 * 0.1).collect();
    let field = Mesh::heightfield(&heights, columns, 2, [0.3, 0.3], &Default::default()).unwrap();
    // Clamps go by a lookup and rays by the cells that they reach, and the helper compares them.
    let positions: Vec<Vec3> =
        (0..3000).map(|_| Vec3::new(rng.u32(1 << 22..1 << 23) as f32 * 0.075, 0.0, 0.3 * rng.f32())).collect();
    assert!(mesh_rays::clamp(&field, &positions, 1.0, 1.0).1.iter().all(Hit::is_hit));
    // A ray along the whole strip starts at the tree's root.
    let (along, mut hit) = (ray(Vec3::Y, Vec3::new(1.0, -1e-6, 0.0), 1e6), [Hit::MISS]);
    field.raycast(&[along], &Default::default(), &mut hit).unwrap();
    assert!((hit[0].distance - 4e5).abs() < 10.0, "{hit:?}");

    let fine = Mesh::heightfield(&[0.0; 4], 2, 2, [1e-40, 1.0], &Default::default()).unwrap();
    assert!(fine.triangles().len() == 2 && fine.with_heights(GridRect::default(), &[]).is_err());
}

#[test]
fn long_lines_of_sight_are_blocked_only_where_the_triangles_block_them() {
    let (mut rng, mut counts) = (Rng::with_seed(7), [0; 2]);
    for round in 0..60 {
        let terrain = edited_terrain(&mut rng, [UpAxis::Y, UpAxis::Z][round % 2]);
        let (twin, size) = (terrain.twin(), terrain.spacing[0].min(terrain.spacing[1]));
        // Holes count as ground here, so that some lines go down through one.
        let samples = terrain.mesh.positions();
        let mut eye = || Vec3::from(*rng.choice(samples).unwrap()) + offset(&mut rng, 3.0 * size);
        let sights: Vec<Ray> = (0..150).map(|_| (eye(), eye())).map(|(a, b)| ray(a, b - a, a.distance(b))).collect();
        let hits = mesh_rays::cast(&terrain.mesh, &sights, &QueryOptions::default());
        assert_eq!(hits, mesh_rays::cast(&twin, &sights, &QueryOptions::default()));
        hits.iter().for_each(|hit| counts[usize::from(hit.is_hit())] += 1);
    }
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

#[test]
fn a_long_line_of_sight_passes_through_a_hole() {
    let ground = Mesh::heightfield(&[0.0; 200 * 200], 200, 200, [1.0; 2], &MeshOptions::default()).unwrap();
    let pit = ground.with_holes(GridRect { column: 99, row: 99, columns: 2, rows: 2 }, &[true; 4]).unwrap();
    let sight = [ray(Vec3::new(10.3, 9.0, 100.4), Vec3::new(10.0, -1.0, 0.0), 180.0)];
    assert_eq!(
        [ground, pit].map(|mesh| mesh_rays::cast(&mesh, &sight, &QueryOptions::default())[0].is_hit()),
        [true, false]
    );
}
