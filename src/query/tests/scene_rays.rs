use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Mat3, Vec3};

use super::mesh_rays::{check_clamp, clamp_alike};
use crate::bvh::WideTree;
use crate::geometry::{Placement, SlantedLine};
use crate::query::ray::LineQuery;
use crate::scene::{PlacedMesh, Scene};
use crate::shape::{Shape, with_shape};
use crate::testing::*;
use crate::util::simd::on_each_path;
use crate::{Hit, Mesh, QueryOptions, Ray, Transform, UpAxis};

pub(super) fn add(scene: &mut Scene, id: u64, mesh: &Arc<Mesh>, transform: &Transform, layers: u32) -> u32 {
    scene.insert(id, mesh.clone(), &Placement::new(transform, mesh.aabb()).unwrap(), layers, 63)
}

pub(super) fn cast(scene: &Scene, rays: &[Ray], options: &QueryOptions<'_>) -> Vec<Hit> {
    let mut first: Option<Vec<Hit>> = None;
    on_each_path(|| {
        let (mut hits, mut blocked) = (vec![Hit::MISS; rays.len()], vec![false; rays.len()]);
        scene.cast_rays(rays, options, (&mut hits).into()).unwrap();
        scene.cast_rays(rays, options, (&mut blocked).into()).unwrap();
        assert!(hits.iter().map(Hit::is_hit).eq(blocked));
        for (ray, expected) in rays.iter().zip(&hits) {
            let (mut hit, mut blocked) = ([Hit::MISS], [false]);
            scene.cast_rays(&[*ray], options, (&mut hit).into()).unwrap();
            scene.cast_rays(&[*ray], options, (&mut blocked).into()).unwrap();
            assert_eq!((&hit[0], blocked[0]), (expected, expected.is_hit()));
        }
        assert_eq!(first.get_or_insert_with(|| hits.clone()), &hits);
    });
    first.unwrap()
}

/// Clamps, and checks the hits against those of the equal rays, which it returns.
pub(super) fn clamp(scene: &Scene, positions: &[[f32; 3]], options: &QueryOptions<'_>) -> (Vec<Ray>, Vec<Hit>) {
    let up = scene.up_axis().vector();
    let rays: Vec<Ray> = positions.iter().map(|&position| ray(Vec3::from(position) + up * 2.0, -up, 7.0)).collect();
    let expected = cast(scene, &rays, options);
    let hits = clamp_alike((positions.len(), scene.up_axis()), |part, hits, heights| {
        scene.clamp(&positions[part.clone()], (2.0, 5.0), options, hits.into()).unwrap();
        scene.clamp(&positions[part], (2.0, 5.0), options, heights.into()).unwrap();
    });
    let mut heightfields = BTreeMap::new();
    scene.view().for_each_leaf(
        |_| 0xff,
        |slot| {
            heightfields
                .extend(Some(scene.instance(slot)).filter(|one| one.is_single_layer()).map(|one| (one.id, one.bounds)));
            true
        },
    );
    for (hit, exact) in hits.iter().zip(&expected) {
        check_clamp(hit, exact, heightfields.get(&exact.object), scene.up_axis());
    }
    (rays, expected)
}

#[test]
fn queries_match_brute_force_as_objects_come_move_and_go() {
    for (seed, up, reach) in [(1, UpAxis::Y, 15.0), (2, UpAxis::Z, 15.0), (3, UpAxis::Y, 1e5)] {
        let mut rng = Rng::with_seed(seed);
        let soups = [
            Soup::cube(),
            Soup::clutter(&mut rng, 30),
            Soup::terrain(&mut rng, 5, 0.2),
            Soup::cube().map(|p| p * 0.01),
        ];
        let meshes: Vec<Arc<Mesh>> =
            soups.iter().flat_map(|soup| [soup.mesh(), soup.build(up, true)]).map(Arc::new).collect();
        let mut scene = Scene::new(up);
        let mut objects: BTreeMap<u64, (u32, &Arc<Mesh>, Transform, u32)> = BTreeMap::new();
        for round in 0..6 {
            for _ in 0..80 {
                let (id, transform) = (rng.u64(..90), random_transform(&mut rng, up, reach));
                match objects.get_mut(&id) {
                    None => {
                        let (mesh, layers) = (&meshes[rng.usize(..meshes.len())], rng.u32(1..4));
                        objects.insert(id, (add(&mut scene, id, mesh, &transform, layers), mesh, transform, layers));
                    }
                    Some(_) if rng.u8(..3) == 0 => scene.remove(objects.remove(&id).unwrap().0),
                    Some((slot, mesh, placed, _)) => {
                        scene.move_to(*slot, &Placement::new(&transform, mesh.aabb()).unwrap());
                        *placed = transform;
                    }
                }
            }
            let (layer_mask, ignored) = ([u32::MAX, 2][round % 2], rng.u64(..90));
            let options = QueryOptions { layer_mask, ignore_object: Some(ignored), ..Default::default() };
            let all: Vec<Face> = objects.iter().flat_map(|(&id, object)| faces(id, object.1, &object.2)).collect();
            let is_seen = |face: &Face| objects[&face.object].3 & layer_mask != 0 && face.object != ignored;
            let seen: Vec<Face> = all.iter().copied().filter(is_seen).collect();

            let rays = random_rays(&mut rng, &all, 300);
            let hits = cast(&scene, &rays, &options);
            let near = |_| {
                (all[rng.usize(..all.len())].corners[0].as_vec3() + offset(&mut rng, 0.3) * f32::from(rng.bool()))
                    .into()
            };
            let (drops, landings) = clamp(&scene, &(0..300).map(near).collect::<Vec<_>>(), &options);
            for (rays, hits) in [(rays, hits), (drops, landings)] {
                rays.iter().zip(&hits).for_each(|(ray, hit)| check_hit(&seen, ray, hit));
                assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 30);
            }
        }
    }
}

#[test]
fn a_crowd_on_and_beside_one_placed_mesh_matches_brute_force() {
    let (mut rng, cube, mut on_level) = (Rng::with_seed(6), Arc::new(Soup::cube().mesh()), 0);
    for round in 0..40 {
        let [up, own_up] = [round % 2, round / 2 % 2].map(|which| [UpAxis::Y, UpAxis::Z][which]);
        let level = Arc::new(Soup::clutter(&mut rng, 60).build(own_up, true));
        let mut scale = Vec3::new([-3.0, 2.0][rng.usize(..2)], 1.5, 1.5);
        scale[own_up.index()] = 0.5;
        let stood = if up == own_up { Mat3::IDENTITY } else { Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y) };
        let mut linear = Mat3::from_axis_angle(up.vector(), rng.f32() * 6.0) * stood * Mat3::from_diagonal(scale);
        // A turn about an axis leaves it where it is only to within rounding.
        *linear.col_mut(own_up.index()) = up.vector() * 0.5;
        let linear = if up == own_up && round % 5 == 0 { Mat3::IDENTITY } else { linear };
        let transform = transform_of(Affine3A::from_mat3_translation(linear, offset(&mut rng, 50.0)));
        let mut scene = Scene::new(up);
        let slot = add(&mut scene, 5, &level, &transform, 1);
        assert!(scene.instance(slot).upright);

        let mut all = faces(5, &level, &transform);
        let near = |rng: &mut Rng, all: &[Face]| {
            let [a, b, c] = all[rng.usize(..all.len())].corners.map(|corner| corner.as_vec3());
            [a, (a + b + c) / 3.0, a + offset(rng, 30.0)][rng.usize(..3)]
        };
        for id in [1, 2, 8, 9] {
            let transform = Transform::from_translation(near(&mut rng, &all).into());
            add(&mut scene, id, &cube, &transform, 1);
            all.extend(faces(id, &cube, &transform));
        }
        let positions: Vec<[f32; 3]> = (0..150).map(|_| near(&mut rng, &all).into()).collect();
        let (drops, landings) = clamp(&scene, &positions, &QueryOptions::default());
        drops.iter().zip(&landings).for_each(|(ray, hit)| check_hit(&all, ray, hit));
        on_level += landings.iter().filter(|hit| hit.object == 5).count();
        clamp(&scene, &positions, &QueryOptions { cull_back_faces: true, ..Default::default() });
    }
    assert!(on_level > 1000, "{on_level}");
}

#[test]
fn scaled_objects_keep_outward_normals_culling_and_world_distances() {
    let cube = Arc::new(Soup::cube().mesh());
    let culling = QueryOptions { cull_back_faces: true, ..Default::default() };
    for scale in [Vec3::new(-1.0, 1.0, 1.0), Vec3::new(2.0, 1.0, 0.5), Vec3::new(1e9, 1.0, 1e9)] {
        let mut scene = Scene::new(UpAxis::Y);
        add(&mut scene, 7, &cube, &transform_of(Affine3A::from_scale(scale)), 1);
        add(&mut scene, 1, &cube, &transform_of(Affine3A::from_scale(Vec3::splat(0.125))), 1);
        let rays = [ray(Vec3::Y * 4.0, Vec3::NEG_Y * 3.0, 9.0), ray(Vec3::Y * 0.5, Vec3::Y, 9.0)];
        let hits = cast(&scene, &rays, &culling);
        assert_eq!((hits[0].object, hits[0].distance, hits[0].normal), (7, 3.0, [0.0, 1.0, 0.0]));
        assert!(!hits[1].is_hit());
    }
}

#[test]
fn seams_between_scaled_objects_do_not_leak_and_ties_go_to_the_lowest_id() {
    let cube = Arc::new(Soup::cube().mesh());
    let mut scene = Scene::new(UpAxis::Y);
    for id in (0..60).rev() {
        let place =
            Affine3A::from_translation(Vec3::X * 98.0 * id as f32) * Affine3A::from_scale(Vec3::new(49.0, 1.0, 3.0));
        add(&mut scene, id, &cube, &transform_of(place), 1);
    }
    let seams: Vec<[f32; 3]> = (0..59).map(|seam| [49.0 + 98.0 * seam as f32, 1.0, 3.0]).collect();
    let hits = clamp(&scene, &seams, &QueryOptions::default()).1;
    assert!(hits.iter().enumerate().all(|(seam, hit)| (hit.object, hit.distance) == (seam as u64, 2.0)));
}

#[test]
fn a_heap_of_overlapping_objects_overflows_no_fixed_list() {
    let mut rng = Rng::with_seed(4);
    let mesh = Arc::new(Soup::clutter(&mut rng, 3).mesh());
    let (mut scene, mut all) = (Scene::new(UpAxis::Y), Vec::new());
    for id in 0..3000 {
        let transform = random_transform(&mut rng, UpAxis::Y, 1.0);
        add(&mut scene, id, &mesh, &transform, 1);
        all.extend(faces(id, &mesh, &transform));
    }
    let (rays, options) = (random_rays(&mut rng, &all, 40), QueryOptions::default());
    let (drops, landings) =
        clamp(&scene, &rays.iter().map(|_| offset(&mut rng, 5.0).into()).collect::<Vec<_>>(), &options);
    rays.iter().zip(cast(&scene, &rays, &options)).for_each(|(ray, hit)| check_hit(&all, ray, &hit));
    drops.iter().zip(landings).for_each(|(ray, hit)| check_hit(&all, ray, &hit));
}

/// A square from 0 to 1 in x and z.
fn tile(place: impl Fn(Vec3) -> Vec3) -> Arc<Mesh> {
    Arc::new(Soup::terrain(&mut Rng::with_seed(0), 1, 0.0).map(|point| place(point.with_y(0.0))).mesh())
}

#[test]
fn a_seam_between_tiles_with_inexact_turns_does_not_leak() {
    // What the sine of pi comes to in f64. It is lost in placing a corner, so the tiles meet exactly at x = 0.
    const SINE: f32 = 1.2e-16;
    let mesh = tile(|point| point * Vec3::new(5.0, 1.0, 2.0) + Vec3::new(5.0, 0.0, 1.0));
    let mut scene = Scene::new(UpAxis::Y);
    for (id, side) in [(1, 1.0), (2, -1.0)] {
        let rows =
            [[side, 0.0, side * SINE, side * -5.0], [0.0, 1.0, 0.0, 0.0], [-side * SINE, 0.0, side, -2.0 * side]];
        add(&mut scene, id, &mesh, &Transform { rows }, 1);
    }
    assert!(clamp(&scene, &[[0.0; 3]], &QueryOptions::default()).1[0].is_hit());
}

#[test]
fn clamps_and_rays_agree_on_a_gable_that_rounding_tilts() {
    let mut rng = Rng::with_seed(4);
    let mut gable = Soup::default();
    gable.add([Vec3::Y, Vec3::X * -1.3, Vec3::X * 2.1]);
    let floor = Soup::cube().map(|corner| corner * Vec3::new(9.0, 0.1, 9.0) - Vec3::Y);
    let mut gable_hits = 0;
    for mesh in [gable.mesh(), gable.join(floor).mesh()].map(Arc::new) {
        for _ in 0..100 {
            let (mut scene, at) = (Scene::new(UpAxis::Y), offset(&mut rng, 1000.0));
            let turn = Affine3A::from_translation(at) * Affine3A::from_rotation_y(between(&mut rng, 0.0, 6.0));
            add(&mut scene, 1, &mesh, &transform_of(turn), 1);
            gable_hits += usize::from(clamp(&scene, &[at.into(); 8], &QueryOptions::default()).1[0].triangle == 0);
        }
    }
    assert!(gable_hits > 20, "{gable_hits}");
}

#[test]
fn a_floor_that_rounds_on_to_the_start_of_a_clamp_is_hit() {
    for (noise, height) in [(6e-17, 100.0), (1e-12, 1e5), (4e-8, 1e9)] {
        let mut scene = Scene::new(UpAxis::Y);
        add(&mut scene, 1, &tile(|point| point.with_y(noise)), &Transform::from_translation([0.0, height, 0.0]), 1);
        let hit = clamp(&scene, &[[0.25, height - 2.0, 0.5]], &QueryOptions::default()).1[0];
        assert_eq!(hit.distance, 0.0, "{noise} at {height}");
    }
}

/// Specks among giants, a stray vertex, or a plain mesh of any size.
fn extreme_soup(rng: &mut Rng) -> Soup {
    let resized = |soup: Soup, rng: &mut Rng| {
        let size = 10.0_f32.powi(rng.i32(-20..9));
        soup.map(|point| point * size)
    };
    match rng.u8(..4) {
        0 => (0..6).fold(Soup::default(), |all, _| all.join(resized(Soup::clutter(rng, 10), rng))),
        1 => {
            let mut soup = Soup::terrain(rng, 5, 0.2);
            soup.positions[rng.usize(..36)] = offset(rng, 1e9).into();
            soup
        }
        2 => resized(Soup::terrain(rng, 5, 0.2), rng),
        _ => resized(Soup::cube(), rng),
    }
}

#[test]
fn no_filter_drops_what_the_exact_test_accepts_at_the_limits_of_scale() {
    let (mut rng, options, mut hit_count) = (Rng::with_seed(5), QueryOptions::default(), 0);
    for _ in 0..400 {
        let mesh = Arc::new(extreme_soup(&mut rng).mesh());
        let reach = [0.0, 10.0, 1e5, 5e9][rng.usize(..4)];
        let mut transform = random_transform(&mut rng, UpAxis::Y, reach);
        let stretch = [(); 3].map(|()| 10.0_f32.powi(rng.i32(-6..6)));
        let scale = [[1.0; 3], [stretch[0]; 3], stretch][rng.usize(..3)];
        transform.rows.iter_mut().for_each(|row| (0..3).for_each(|axis| row[axis] *= scale[axis]));
        let all = faces(1, &mesh, &transform);
        if all.is_empty() || Placement::new(&transform, mesh.aabb()).is_err() {
            continue;
        }
        let mut scene = Scene::new(UpAxis::Y);
        let slot = add(&mut scene, 1, &mesh, &transform, 1);

        let rays: Vec<Ray> = random_rays(&mut rng, &all, 30).into_iter().filter(Ray::is_valid).collect();
        let corners = (0..20).map(|_| all[rng.usize(..all.len())].corners[0].as_vec3().into());
        let (drops, landings) = clamp(&scene, &corners.collect::<Vec<_>>(), &options);
        for (ray, hit) in rays.iter().zip(cast(&scene, &rays, &options)).chain(drops.iter().zip(landings)) {
            let mut search = LineQuery::<_, true>::new(SlantedLine::new(ray), ray.max_distance);
            let offer = |triangle, corners| search.offer(scene.instance(slot), triangle, corners, &options) >= 0.0;
            with_shape!(mesh.shape(), shape => shape.for_each_triangle(|_| 0xff, offer));
            assert_eq!(hit, search.hit, "{ray:?}");
            hit_count += usize::from(hit.is_hit());
        }
    }
    assert!(hit_count > 4000, "{hit_count}");
}
