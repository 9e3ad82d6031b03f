use std::ops::Range;

use fastrand::Rng;
use glam::Vec3;

use crate::geometry::Aabb;
use crate::scene::PlacedMesh;
use crate::shape::{Shape, with_shape};
use crate::testing::*;
use crate::util::simd::on_each_path;
use crate::{ErrorKind, Hit, Mesh, MeshOptions, QueryOptions, Ray, Transform, UpAxis};

/// Casts in one batch and one by one, for nearest and for any, on every SIMD path. All must agree.
pub(super) fn cast(mesh: &Mesh, rays: &[Ray], options: &QueryOptions<'_>) -> Vec<Hit> {
    let mut first: Option<Vec<Hit>> = None;
    on_each_path(|| {
        for batch in [rays.len(), 1] {
            let (mut hits, mut blocked) = (vec![Hit::MISS; rays.len()], vec![false; rays.len()]);
            for ((rays, hits), blocked) in rays.chunks(batch).zip(hits.chunks_mut(batch)).zip(blocked.chunks_mut(batch))
            {
                mesh.raycast(rays, options, hits).unwrap();
                mesh.occluded(rays, options, blocked).unwrap();
            }
            assert!(hits.iter().map(Hit::is_hit).eq(blocked));
            first.get_or_insert_with(|| hits.clone()).iter().zip(&hits).for_each(|(a, b)| assert_eq!(a, b));
        }
    });
    first.unwrap()
}

fn cast_one(mesh: &Mesh, origin: Vec3, direction: Vec3, max_distance: f32) -> Hit {
    cast(mesh, &[ray(origin, direction, max_distance)], &QueryOptions::default())[0]
}

/// Clamps in batches of several sizes on every SIMD path, for hits and for heights. All must agree to the bit.
pub(super) fn clamp_alike(
    (count, up): (usize, UpAxis),
    clamp: impl Fn(Range<usize>, &mut [Hit], &mut [f32]),
) -> Vec<Hit> {
    let mut first: Option<Vec<Hit>> = None;
    on_each_path(|| {
        for batch in [count, 1, 13] {
            let (mut hits, mut heights) = (vec![Hit::MISS; count], vec![f32::NAN; count]);
            for part in (0..count).step_by(batch).map(|start| start..count.min(start + batch)) {
                clamp(part.clone(), &mut hits[part.clone()], &mut heights[part]);
            }
            first.get_or_insert_with(|| hits.clone()).iter().zip(&hits).for_each(|(a, b)| assert_eq!(a, b));
            for (hit, height) in hits.iter().zip(heights) {
                assert_eq!(height, if hit.is_hit() { hit.position[up.index()] } else { f32::NEG_INFINITY });
            }
        }
    });
    first.unwrap()
}

/// A clamp has the bits of its ray. On a heightfield, whose box is given, it has the ray's triangle and may differ by rounding.
pub(super) fn check_clamp(hit: &Hit, exact: &Hit, heightfield: Option<&Aabb>, up: UpAxis) {
    let Some(bounds) = heightfield.filter(|_| exact.is_hit()) else { return assert_eq!(hit, exact) };
    let error = 1e-6 * ((bounds.max - bounds.min)[up.index()] + exact.distance);
    let height_error = error + f32::EPSILON * exact.position[up.index()].abs();
    let is_near = (hit.object, hit.triangle) == (exact.object, exact.triangle)
        && (hit.distance - exact.distance).abs() <= error
        && (Vec3::from(hit.position) - Vec3::from(exact.position)).abs().cmple(up.vector() * height_error).all()
        && Vec3::from(hit.normal).abs_diff_eq(exact.normal.into(), 1e-5)
        && (hit.u - exact.u).abs().max((hit.v - exact.v).abs()) <= 3e-6;
    assert!(is_near, "{hit:?} for {exact:?}");
}

/// Clamps in every way, and checks the hits against those of the rays that the clamps stand for, which it returns.
pub(super) fn clamp(mesh: &Mesh, positions: &[Vec3], above: f32, below: f32) -> (Vec<Ray>, Vec<Hit>) {
    clamp_with(mesh, positions, (above, below), &QueryOptions::default())
}

pub(super) fn clamp_with(
    mesh: &Mesh,
    positions: &[Vec3],
    (above, below): (f32, f32),
    options: &QueryOptions<'_>,
) -> (Vec<Ray>, Vec<Hit>) {
    let up = mesh.up_axis().vector();
    let rays: Vec<Ray> = positions.iter().map(|&position| ray(position + up * above, -up, above + below)).collect();
    let expected = cast(mesh, &rays, options);
    let positions: Vec<[f32; 3]> = positions.iter().map(Vec3::to_array).collect();
    let hits = clamp_alike((positions.len(), mesh.up_axis()), |part, hits, heights| {
        mesh.clamp(&positions[part.clone()], above, below, options, hits).unwrap();
        mesh.clamp_heights(&positions[part], above, below, options, heights).unwrap();
    });
    let heightfield = mesh.is_single_layer().then(|| mesh.aabb());
    hits.iter().zip(&expected).for_each(|(hit, exact)| check_clamp(hit, exact, heightfield, mesh.up_axis()));
    (rays, expected)
}

fn validate(mesh: &Mesh) {
    with_shape!(mesh.shape(), shape => shape.stream_tree()).unwrap().validate(mesh.positions(), mesh.triangles());
}

fn floor(half: f32) -> Soup {
    Soup::terrain(&mut Rng::with_seed(0), 1, 0.0)
        .map(|point| Vec3::new(2.0 * point.x - 1.0, 0.0, 2.0 * point.z - 1.0) * half)
}

fn levels(rng: &mut Rng) -> Vec<Soup> {
    let storeys = (0..30).fold(Soup::default(), |all, storey| {
        all.join(Soup::terrain(rng, 4, 0.2).map(|point| point + Vec3::Y * 3.0 * storey as f32))
    });
    let mut fan = Soup::default();
    let rim = |step: usize| Vec3::new((step as f32 * 0.01).cos(), 0.0, (step as f32 * 0.01).sin()) * 50.0;
    (0..600).for_each(|step| fan.add([Vec3::Y, rim(step + 1), rim(step)]));
    vec![
        Soup::cube(),
        Soup::clutter(rng, 900),
        Soup::terrain(rng, 20, 0.24),
        Soup::terrain(rng, 16, 0.0),
        Soup::terrain(rng, 16, 0.24).map(|point| point * 1e-4),
        Soup::terrain(rng, 16, 0.24).map(|point| point + Vec3::new(1e5, -3e3, -1e5)),
        Soup::terrain(rng, 16, 0.24).map(|point| point * Vec3::new(400.0, 1.0, 0.01)),
        floor(1e5).join(Soup::terrain(rng, 20, 0.24).map(|point| point * 0.02 + Vec3::ONE)),
        // One stray triangle leaves the ground index too few levels to tell the storeys apart.
        storeys.clone().join(floor(1.0).map(|point| point + Vec3::new(9.0, 1e6, 9.0))),
        storeys,
        fan,
    ]
}

#[test]
fn rays_match_brute_force() {
    let mut rng = Rng::with_seed(1);
    for soup in levels(&mut rng) {
        let mesh = soup.mesh();
        validate(&mesh);
        let faces = faces(0, &mesh, &Transform::IDENTITY);
        let rays = random_rays(&mut rng, &faces, 1500);
        let hits = cast(&mesh, &rays, &QueryOptions::default());
        rays.iter().zip(&hits).for_each(|(ray, hit)| check_hit(&faces, ray, hit));
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 300);
    }
}

#[test]
fn clamps_match_brute_force_either_way_up() {
    let mut rng = Rng::with_seed(2);
    for soup in levels(&mut rng) {
        let turned = soup.clone().map(|point| Vec3::new(point.x, -point.z, point.y));
        for mesh in [soup.mesh(), soup.build(UpAxis::Y, false), turned.build(UpAxis::Z, true)] {
            let faces = faces(0, &mesh, &Transform::IDENTITY);
            let near = |_| {
                let [a, b, c] = faces[rng.usize(..faces.len())].corners.map(|corner| corner.as_vec3());
                [a, a.lerp(b, 0.5), a.lerp(b, rng.f32()).lerp(c, rng.f32()), a + offset(&mut rng, a.distance(b))]
                    [rng.usize(..4)]
            };
            let positions: Vec<Vec3> = (0..400).map(near).collect();
            for (above, below) in [(0.0, 0.0), (0.5, 0.5), (4.0, f32::INFINITY)] {
                let (rays, hits) = clamp(&mesh, &positions, above, below);
                rays.iter().zip(&hits).for_each(|(ray, hit)| check_hit(&faces, ray, hit));
                assert!(above == 0.0 || hits.iter().filter(|hit| hit.is_hit()).count() > 100);
            }
        }
    }
}

#[test]
fn clamps_on_a_large_terrain_equal_their_rays() {
    let mut rng = Rng::with_seed(8);
    let mesh = Soup::terrain(&mut rng, 130, 0.24).mesh();
    let positions: Vec<Vec3> = (0..2000).map(|_| (offset(&mut rng, 70.0) + 65.0).with_y(0.0)).collect();
    for (position, hit) in positions.iter().zip(clamp(&mesh, &positions, 2.0, 2.0).1) {
        assert_eq!(hit.is_hit(), position.min_element() >= 0.0 && position.max_element() <= 130.0);
    }
}

#[test]
fn nothing_leaks_through_vertices_or_edges() {
    let mut rng = Rng::with_seed(3);
    for (scale, shift) in [(1.0, 0.0), (1e-4, 0.0), (1.0, 1e5), (1e4, -7.3)] {
        let mesh = Soup::terrain(&mut rng, 14, 0.24).map(|point| point * scale + shift).mesh();
        let edges = mesh
            .triangles()
            .iter()
            .map(|triangle| triangle.map(|vertex| Vec3::from(mesh.positions()[vertex as usize])));
        let targets: Vec<Vec3> = edges.flat_map(|[a, b, c]| [a, a.midpoint(b), b.midpoint(c), c.midpoint(a)]).collect();
        assert!(clamp(&mesh, &targets, scale, scale).1.iter().all(Hit::is_hit));

        // Not on the rim, where a rounded direction may truly miss.
        let inner =
            targets.iter().filter(|&&point| (((point - shift) / scale - 7.0).abs().with_y(0.0)).max_element() < 6.0);
        let aimed = inner.map(|&target| {
            let origin = target + (offset(&mut rng, 1.0) + Vec3::Y * 9.0) * scale;
            ray(origin, target - origin, f32::INFINITY)
        });
        assert!(cast(&mesh, &aimed.collect::<Vec<_>>(), &QueryOptions::default()).iter().all(Hit::is_hit));
    }
}

#[test]
fn a_step_that_is_vertical_but_for_rounding_does_not_leak() {
    let profile = [(-1.0, 1.0), (-6e-17, 1.0), (6e-17, 0.0), (1.0, 0.0)];
    let mut soup = Soup::default();
    for pair in profile.windows(2) {
        let [a, b, c, d] =
            [(0, 0.0), (0, 1.0), (1, 1.0), (1, 0.0)].map(|(end, z)| Vec3::new(pair[end].0, pair[end].1, z));
        soup.add([a, b, c]);
        soup.add([a, c, d]);
    }
    assert_eq!(clamp(&soup.mesh(), &[Vec3::new(0.0, 0.0, 0.3)], 2.0, 1.0).1[0].position[1], 0.5);
}

#[test]
fn a_ray_in_a_face_of_the_bounds_hits_with_either_zero() {
    let cube = Soup::cube().mesh();
    for zero in [0.0, -0.0] {
        for origin in [Vec3::new(-3.0, 1.0, 0.25), Vec3::new(-3.0, -1.0, 1.0)] {
            assert_eq!(cast_one(&cube, origin, Vec3::new(1.0, zero, zero), f32::INFINITY).distance, 2.0);
        }
        assert!(!cast_one(&cube, Vec3::new(-3.0, 1.0_f32.next_up(), 0.0), Vec3::new(1.0, zero, zero), 9.0).is_hit());
    }
}

#[test]
fn distances_run_from_zero_to_the_maximum_inclusive() {
    let mesh = floor(1.0).mesh();
    assert_eq!(cast_one(&mesh, Vec3::new(0.3, 0.0, 0.1), Vec3::new(1.0, -0.3, 0.7), -0.0).distance, 0.0);
    let slanted = |max_distance| cast_one(&mesh, Vec3::new(0.1, 0.7, 0.2), Vec3::new(0.3, -2.0, 0.1), max_distance);
    let distance = slanted(f32::INFINITY).distance;
    assert!(slanted(distance).is_hit() && !slanted(distance.next_down()).is_hit());
    for length in [f32::MAX, f32::MIN_POSITIVE, 1e-44] {
        assert_eq!(cast_one(&mesh, Vec3::Y * 2.0, Vec3::NEG_Y * length, 2.0).distance, 2.0);
    }
}

#[test]
fn a_ray_grazing_past_a_sliver_has_no_phantom_hit() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..300 {
        let (a, along) = (offset(&mut rng, 100.0), offset(&mut rng, 10.0));
        let mut soup = Soup::default();
        soup.add([a, a + along, a + along * 0.5 + offset(&mut rng, 1e-4)]);
        let mesh = soup.mesh();
        let graze = |_| ray(a - along * between(&mut rng, 1.0, 50.0) + offset(&mut rng, 1e-4), along, f32::INFINITY);
        let rays: Vec<Ray> = (0..20).map(graze).collect();
        let faces = faces(0, &mesh, &Transform::IDENTITY);
        for (ray, hit) in rays.iter().zip(cast(&mesh, &rays, &QueryOptions::default())) {
            let inside =
                faces.first().and_then(|face| face.solve(ray)).map_or(-1.0, |(_, u, v)| u.min(v).min(1.0 - u - v));
            assert!(inside.abs() < 1e-3 || hit.is_hit() == (inside > 0.0), "{ray:?} {hit:?}");
        }
    }
}

#[test]
fn a_mesh_gives_back_the_very_arrays_that_it_was_made_from() {
    let mut rng = Rng::with_seed(9);
    let mut soups = levels(&mut rng);
    soups.push(Soup::terrain(&mut rng, 256, 0.2));
    for mut soup in soups {
        // A vertex that nothing uses, one that only a line uses, and twins that differ in the sign of a zero.
        soup.positions.push([7.0, -0.0, 1e-42]);
        soup.add([Vec3::X, Vec3::X * 2.0, Vec3::X * 3.0]);
        soup.add([Vec3::ZERO, Vec3::Y, Vec3::Z]);
        soup.add([-Vec3::ZERO, Vec3::Y, Vec3::X]);
        let mesh = soup.mesh();
        let bits = |positions: &[[f32; 3]]| bytemuck::cast_slice::<_, u32>(positions).to_vec();
        assert!(bits(mesh.positions()) == bits(&soup.positions) && mesh.triangles() == soup.triangles);
    }
}

#[test]
fn zero_area_triangles_are_never_hit_and_keep_their_place() {
    let mut flat = Soup::default();
    flat.add([Vec3::Y; 3]);
    flat.add([Vec3::new(-1.0, 1.0, 0.0), Vec3::Y, Vec3::new(1.0, 1.0, 0.0)]);
    assert!(!clamp(&flat.mesh(), &[Vec3::ZERO; 40], 2.0, 2.0).1[0].is_hit());
    let hit = clamp(&flat.join(floor(1.0)).mesh(), &[Vec3::ZERO], 2.0, 2.0).1[0];
    assert_eq!((hit.triangle, hit.distance), (2, 2.0));
}

#[test]
fn identical_and_exponential_triangles_give_bounded_trees() {
    let mut identical = floor(1.0);
    identical.triangles = vec![identical.triangles[0]; 100_000];
    let mut growing = Soup::default();
    for step in 0..20_000 {
        let size = (1e-30 * 1.0045_f64.powi(step)) as f32;
        growing.add([Vec3::X * size, Vec3::new(size, 0.0, size), Vec3::X * size * 1.004]);
    }
    for (soup, point) in [(identical, Vec3::new(-0.5, 0.0, 0.5)), (growing, Vec3::new(1.0, 0.0, 0.001))] {
        let mesh = soup.mesh();
        validate(&mesh);
        assert!(mesh.ground_index_bytes() < 100 * soup.triangles.len());
        let (rays, hits) = clamp(&mesh, &[point; 40], 1.0, 1.0);
        check_hit(&faces(0, &mesh, &Transform::IDENTITY), &rays[0], &hits[0]);
        assert!(point.x > 0.0 || hits[0].triangle == 0, "ties go to the lowest triangle");
    }
}

#[test]
fn culling_and_filters_match_brute_force() {
    let mut rng = Rng::with_seed(5);
    let soup = Soup::clutter(&mut rng, 500);
    let areas = (0..soup.triangles.len()).map(|triangle| (triangle % 3) as u8).collect();
    let mesh = soup.mesh().with_areas(areas).unwrap();
    let all = faces(0, &mesh, &Transform::IDENTITY);
    let rays = random_rays(&mut rng, &all, 600);
    let options = QueryOptions { cull_back_faces: true, filter: Some(&|_, _, area| area != 1), ..Default::default() };
    for (ray, hit) in rays.iter().zip(cast(&mesh, &rays, &options)) {
        let counts =
            |face: &Face| face.triangle % 3 != 1 && face.outward.dot(Vec3::from(ray.direction).as_dvec3()) < 0.0;
        check_hit(&all.iter().copied().filter(counts).collect::<Vec<_>>(), ray, &hit);
    }
}

#[test]
fn bad_elements_miss_and_the_rest_are_answered() {
    let (mesh, options) = (floor(1.0).mesh(), QueryOptions::default());
    let good = ray(Vec3::Y, Vec3::NEG_Y, 5.0);
    let cases = [
        (ray(Vec3::Y, Vec3::ZERO, 5.0), "ray 1: the direction is zero"),
        (ray(Vec3::Y, Vec3::new(0.0, -1.0, f32::NAN), 5.0), "ray 1: the direction is not finite"),
        (ray(Vec3::new(f32::NAN, 1.0, 0.0), Vec3::NEG_Y, 5.0), "ray 1: the position is not finite"),
        (ray(Vec3::Y * 1e30, Vec3::NEG_Y, 5.0), "ray 1: the position is past the coordinate limit of 1e10"),
        (ray(Vec3::Y, Vec3::NEG_Y, -1.0), "ray 1: max_distance is negative or NaN"),
    ];
    for count in [4, 100] {
        let is_good = |index: usize| index.is_multiple_of(2);
        let mut hits = vec![cast_one(&mesh, Vec3::Y, Vec3::NEG_Y, 1.0); count];
        for (bad, message) in cases {
            let rays: Vec<Ray> = (0..count).map(|index| if is_good(index) { good } else { bad }).collect();
            assert_eq!(mesh.raycast(&rays, &options, &mut hits).unwrap_err().to_string(), message);
            assert!(hits.iter().enumerate().all(|(index, hit)| hit.is_hit() == is_good(index)));
        }
        let positions: Vec<[f32; 3]> =
            (0..count).map(|index| [if is_good(index) { f32::NAN } else { 0.0 }; 3]).collect();
        let error = mesh.clamp(&positions, 1.0, 1.0, &options, &mut hits).unwrap_err();
        assert_eq!(error.to_string(), "position 0: the position is not finite");
        assert!(hits.iter().enumerate().all(|(index, hit)| hit.is_hit() != is_good(index)));
        assert!(mesh.clamp(&positions, -1.0, 1.0, &options, &mut hits).is_err() && !hits[1].is_hit());
    }
}

#[test]
fn bad_meshes_are_refused_by_cause() {
    let refusal = |positions: &[[f32; 3]], triangles: &[[u32; 3]]| {
        let error = Mesh::new(positions.to_vec(), triangles.to_vec(), &MeshOptions::default()).err().unwrap();
        (error.kind(), error.to_string())
    };
    let invalid = |message: &str| (ErrorKind::InvalidArgument, message.to_owned());
    assert_eq!(refusal(&[[0.0; 3]; 3], &[]), invalid("the mesh has no triangles"));
    assert_eq!(
        refusal(&[[0.0; 3]; 3], &[[0, 1, 2], [0, 3, 1]]),
        invalid("triangle 1: index 3 is out of range for 3 vertices")
    );
    assert_eq!(refusal(&[[0.0; 3], [f32::INFINITY; 3]], &[[0, 1, 1]]), invalid("vertex 1: the position is not finite"));
    assert_eq!(refusal(&[[2e10; 3]], &[[0, 0, 0]]).0, ErrorKind::Limit);
}

#[test]
fn a_speck_is_not_hit_from_afar() {
    // The speck shares a block with the floor, and its edge functions are all rounding.
    let mut rng = Rng::with_seed(6);
    let mut soup = floor(1e7).map(|point| point - Vec3::Y * 1e7);
    (0..6).for_each(|_| soup.add([(); 3].map(|()| offset(&mut rng, 1e-9))));
    let positions: Vec<Vec3> = (0..300).map(|_| offset(&mut rng, 9e6).with_y(9e6)).collect();
    assert!(clamp(&soup.mesh(), &positions, 0.0, f32::INFINITY).1.iter().all(|hit| hit.triangle < 2));
}

#[test]
fn a_stray_vertex_does_not_spoil_distances_at_the_other_end_of_its_triangle() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..50 {
        let (far, b, c) = (offset(&mut rng, 1e8), offset(&mut rng, 5.0), offset(&mut rng, 5.0));
        let target = b.midpoint(c) + far.normalize();
        let [from_far, from_near] = [[far, b, c], [b, c, far]].map(|corners| {
            let mut soup = Soup::default();
            soup.add(corners);
            clamp(&soup.mesh(), &[target], 2.0, 2.0).1[0].distance
        });
        assert!((from_far - from_near).abs() < 1e-6 && (from_near - 2.0).abs() < 1e-2, "{from_far} {from_near}");
    }
}
