//! Round capsules in every query, against searches on their distance functions.

use fastrand::Rng;
use glam::{Affine3A, DVec3, Quat, Vec3};

use super::boxes::random_box;
use super::brute_force::*;
use super::{Level, listed};
use crate::testing::*;
use crate::*;

const CLOSE: f64 = 2e-5;

#[derive(Clone, Copy)]
struct Round {
    id: u64,
    ends: [DVec3; 2],
    radius: f64,
}

impl Round {
    fn gap(&self, point: DVec3) -> f64 {
        distance_to_segment(point, self.ends[0], self.ends[1]) - self.radius
    }

    fn gap_to(&self, distance: impl Fn(DVec3) -> f64) -> f64 {
        minimise(0.0, 1.0, |share| distance(self.ends[0].lerp(self.ends[1], share))).1 - self.radius
    }

    #[track_caller]
    fn check_surface(&self, hit: &Hit, side: f64) {
        let (position, step) = (wide(hit.position), 0.01 * self.radius);
        assert!(self.gap(position).abs() < CLOSE && (hit.triangle, hit.u, hit.v) == (0, 0.0, 0.0), "{hit:?}");
        let slope = (self.gap(position + wide(hit.normal) * (side * step)) - self.gap(position)) / step;
        assert!((slope - 1.0).abs() < 1e-4, "{hit:?} has a normal of slope {slope}");
    }
}

/// Spheres and capsules that are upright or turned, and often scaled or mirrored.
fn level_of_rounds(rng: &mut Rng, up_axis: UpAxis) -> (Level, Vec<Round>) {
    let mut level = Level::new(up_axis);
    let add = |_| {
        let (radius, half_height) = (between(rng, 0.1, 0.8), between(rng, -0.4, 1.2).max(0.0));
        let turn = if rng.bool() { Quat::IDENTITY } else { Quat::from_scaled_axis(offset(rng, 3.0)) };
        let (scale, center) = (*rng.choice(&[1.0, 1.0, 0.5, 1.7, -1.0]).unwrap(), offset(rng, 3.0));
        let mesh = Mesh::round_capsule(radius, half_height, &MeshOptions { up_axis, ..Default::default() }).unwrap();
        let pose = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, center);
        let half = (turn * up_axis.vector() * (scale * half_height)).as_dvec3();
        let ends = [center.as_dvec3() - half, center.as_dvec3() + half];
        Round { id: level.add_solid(mesh, &transform_of(pose)), ends, radius: (radius * scale.abs()).into() }
    };
    let rounds = (0..10).map(add).collect();
    (level, rounds)
}

/// Often along an axis, so that it is parallel to upright capsules.
fn any_direction(rng: &mut Rng) -> Vec3 {
    if rng.u8(..3) == 0 { Vec3::AXES[rng.usize(..3)] * [-1.0, 1.0][rng.usize(..2)] } else { offset(rng, 1.0) }
}

#[test]
fn rays_and_clamps_enter_and_leave_where_a_search_does() {
    let (mut rng, options, mut crossings) = (Rng::with_seed(1), QueryOptions::default(), 0);
    for up in [UpAxis::Y, UpAxis::Z].repeat(3) {
        let (level, rounds) = level_of_rounds(&mut rng, up);
        let aim = |index| if index < 100 { -up.vector() } else { any_direction(&mut Rng::with_seed(index)) * 3.0 };
        let rays: Vec<Ray> = (0..300).map(|index| ray(offset(&mut rng, 3.5), aim(index), 6.0)).collect();
        let (mut streamed, mut blocked, mut clamped) = ([Hit::MISS; 300], [false; 300], [Hit::MISS; 100]);
        level.scene.cast_rays(&rays, &options, (&mut streamed).into()).unwrap();
        level.scene.cast_rays(&rays, &options, (&mut blocked).into()).unwrap();
        let origins: Vec<_> = rays[..100].iter().map(|ray| ray.origin).collect();
        level.scene.clamp(&origins, (0.0, 6.0), &options, (&mut clamped).into()).unwrap();
        assert_eq!(clamped, streamed[..100]);
        for (index, &ray) in rays.iter().enumerate() {
            let all =
                listed(Hit::MISS, |hits, counts| level.scene.raycast_all(&[ray], &options, hits.into(), counts.into()));
            let (mut alone, mut culled) = ([Hit::MISS], [Hit::MISS]);
            level.scene.cast_rays(&[ray], &options, (&mut alone).into()).unwrap();
            level
                .scene
                .cast_rays(&[ray], &QueryOptions { cull_back_faces: true, ..options }, (&mut culled).into())
                .unwrap();
            assert_eq!([alone[0], streamed[index]], [*all.first().unwrap_or(&Hit::MISS); 2]);
            assert_eq!(blocked[index], !all.is_empty());
            let entry = all.iter().find(|hit| wide(hit.normal).dot(wide(ray.direction)) <= 0.0);
            assert_eq!(culled[0], *entry.unwrap_or(&Hit::MISS));
            for round in &rounds {
                let gap = |distance: f64| round.gap(wide(ray.origin) + wide(ray.direction).normalize() * distance);
                let (enter, least) = first_zero(6.0, gap);
                let leave = first_zero(6.0, |back| gap(6.0 - back)).0.map(|back| 6.0 - back);
                let expected = enter.filter(|_| gap(0.0) > 0.0).into_iter().chain(leave.filter(|_| gap(6.0) > 0.0));
                let hits: Vec<_> = all.iter().filter(|hit| hit.object == round.id).collect();
                hits.iter().for_each(|hit| round.check_surface(hit, 1.0));
                if least.abs() > 1e-3 {
                    assert_eq!(hits.len(), expected.clone().count());
                    assert!(hits.iter().zip(expected).all(|(hit, at)| (f64::from(hit.distance) - at).abs() < CLOSE));
                    crossings += hits.len();
                }
            }
        }
    }
    assert!(crossings > 500, "{crossings}");
}

#[test]
fn a_bare_round_mesh_answers_as_an_object_does() {
    let (mut rng, options) = (Rng::with_seed(2), QueryOptions::default());
    let [bare, placed] = [(); 2].map(|()| Mesh::round_capsule(0.5, 0.7, &Default::default()).unwrap());
    let mut level = Level::new(UpAxis::Y);
    level.add_solid(placed, &Transform::IDENTITY);
    let rays: Vec<Ray> = (0..64).map(|_| ray(offset(&mut rng, 0.6) + Vec3::Y, Vec3::NEG_Y, 9.0)).collect();
    let origins: Vec<_> = rays.iter().map(|ray| ray.origin).collect();
    let mut expected = [Hit::MISS; 64];
    level.scene.cast_rays(&rays, &options, (&mut expected).into()).unwrap();
    assert!(expected.iter().filter(|hit| hit.is_hit()).count() > 20);
    for count in [1, 4, 64] {
        let (mut cast, mut clamped) = ([Hit::MISS; 64], [Hit::MISS; 64]);
        for part in (0..64).step_by(count).map(|first| first..first + count) {
            bare.raycast(&rays[part.clone()], &options, &mut cast[part.clone()]).unwrap();
            bare.clamp(&origins[part.clone()], 0.0, 9.0, &options, &mut clamped[part]).unwrap();
        }
        assert_eq!([cast, clamped], [expected.map(|hit| Hit { object: 0, ..hit }); 2]);
    }
}

/// Checks a sweep's hit and an overlap's list. `gap` is from a round object to the shape, once that has moved.
#[track_caller]
fn check_shape(rounds: &[Round], (hit, touched): (&Hit, &[u64]), way: DVec3, gap: impl Fn(&Round, DVec3) -> f64) {
    for round in rounds {
        let start = gap(round, DVec3::ZERO);
        assert!(start.abs() < CLOSE || touched.contains(&round.id) == (start < 0.0));
        if start < 0.0 {
            assert!(f64::from(hit.distance) < start + CLOSE, "{hit:?} starts {start} from {}", round.id);
        } else if hit.distance > 0.0 {
            let reach = f64::from(hit.distance.min(5.0));
            assert!(
                minimise(0.0, reach, |distance| gap(round, way * distance)).1 > -CLOSE,
                "{hit:?} passed {}",
                round.id
            );
        }
        if hit.object == round.id {
            round.check_surface(hit, 1.0);
            let shift = if hit.distance < 0.0 { -wide(hit.normal) } else { way } * f64::from(hit.distance);
            assert!(gap(round, shift).abs() < CLOSE, "{hit:?} ends {} off", gap(round, shift));
            assert!((gap(round, shift + wide(hit.normal) * 0.1) - 0.1).abs() < 1e-4, "{hit:?}");
        }
    }
}

#[test]
fn sweeps_overlaps_and_closest_points_match_a_search() {
    let (mut rng, options, mut kinds) = (Rng::with_seed(3), QueryOptions::default(), [[0; 3]; 2]);
    for _ in 0..4 {
        let (level, rounds) = level_of_rounds(&mut rng, UpAxis::Y);
        for _ in 0..150 {
            let (a, direction) = (offset(&mut rng, 3.5), any_direction(&mut rng));
            let b = a + any_direction(&mut rng) * between(&mut rng, -0.5, 1.5).max(0.0);
            let capsule = Capsule { a: a.into(), b: b.into(), radius: between(&mut rng, -0.1, 0.6).max(0.0) };
            let (way, hit) = (direction.as_dvec3().normalize(), level.sweep(capsule, direction.into(), 5.0));
            check_shape(&rounds, (&hit, &level.objects_at(capsule, &options)), way, |round, shift| {
                round.gap_to(|point| distance_to_segment(point - shift, a.as_dvec3(), b.as_dvec3()))
                    - f64::from(capsule.radius)
            });
            let shape = random_box(&mut rng, a, 0.8);
            let box_hit = level.sweep_box(BoxSweep { shape, direction: direction.into(), max_distance: 5.0 }, &options);
            check_shape(&rounds, (&box_hit, &level.objects_at(shape, &options)), way, |round, shift| {
                round.gap_to(|point| distance_to_box(&shape, point - shift))
            });
            for (kinds, hit) in kinds.iter_mut().zip([hit, box_hit]) {
                kinds[usize::from(hit.is_hit()) + usize::from(hit.distance < 0.0)] += 1;
            }

            let mut closest = [Hit::MISS];
            level.scene.closest_point(&[a.into()], f32::INFINITY, &options, (&mut closest).into()).unwrap();
            let gap = |round: &&Round| round.gap(a.as_dvec3());
            let nearest = rounds.iter().min_by(|one, other| gap(one).abs().total_cmp(&gap(other).abs())).unwrap();
            assert!((f64::from(closest[0].distance) - gap(&nearest).abs()).abs() < CLOSE);
            nearest.check_surface(&closest[0], gap(&nearest).signum());
            let holding: Vec<u64> = rounds.iter().filter(|round| gap(round) < 0.0).map(|round| round.id).collect();
            assert_eq!(level.objects_at(a.to_array(), &options), holding);
        }
    }
    assert!(kinds.as_flattened().iter().all(|&count| count > 50), "{kinds:?}");
}

#[test]
fn a_capsule_on_the_very_axis_of_another_gets_a_way_out() {
    let mut level = Level::new(UpAxis::Y);
    level.add_solid(Mesh::round_capsule(0.25, 0.5, &Default::default()).unwrap(), &Transform::IDENTITY);
    for (a, b) in [(Vec3::Y, Vec3::NEG_Y), (Vec3::ZERO, Vec3::ZERO), (Vec3::X, Vec3::NEG_X)] {
        let hit = level.sweep(Capsule { a: a.into(), b: b.into(), radius: 0.5 }, [1.0, 0.0, 0.0], 1.0);
        let normal = Vec3::from(hit.normal);
        assert!(
            hit.distance == -0.75 && normal.is_normalized() && normal.y == 0.0 && normal.dot(b - a) == 0.0,
            "{hit:?}"
        );
    }
}

#[test]
fn a_foot_rests_on_a_round_object() {
    let mut level = Level::new(UpAxis::Y);
    level.add_solid(Mesh::round_capsule(2.0, 0.0, &Default::default()).unwrap(), &Transform::IDENTITY);
    let mut grounds = [Ground::MISS; 2];
    let positions = [[1.2, 1.7, 0.0], [0.0, 0.7, 1.92]];
    level.scene.place_on_ground(&positions, &Default::default(), &Default::default(), (&mut grounds).into()).unwrap();
    assert!((grounds[0].position[1] - 1.6).abs() < 1e-6 && grounds[0].standable, "{grounds:?}");
    assert!((grounds[1].position[1] - 0.56).abs() < 1e-6 && !grounds[1].standable, "{grounds:?}");
}

#[test]
fn a_transform_that_would_stretch_it_is_refused_and_changes_nothing() {
    let (world, options) = (World::new(&Default::default()).unwrap(), MeshOptions::default());
    let round = std::sync::Arc::new(Mesh::round_capsule(0.3, 0.6, &options).unwrap());
    let cube = std::sync::Arc::new(Mesh::cuboid([1.0; 3], &options).unwrap());
    world.add_object(1, round.clone(), &Transform::IDENTITY, &Default::default()).unwrap();
    let mut sheared = Transform::IDENTITY;
    sheared.rows[0][1] = 0.01;
    let stretches = Vec3::AXES.map(|axis| transform_of(Affine3A::from_scale(Vec3::ONE + axis * 0.01)));
    for (id, transform) in (2..).zip(stretches.iter().chain([&sheared])) {
        world.add_object(id, cube.clone(), transform, &Default::default()).unwrap();
        let added = world.add_object(99, round.clone(), transform, &Default::default());
        for error in
            [added, world.update_object(1, transform), world.set_object_mesh(id, round.clone())].map(Result::unwrap_err)
        {
            assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("stretch"), "{error}");
        }
    }
    assert_eq!(world.object(1).unwrap().0, Transform::IDENTITY);
    world.update_object(1, &transform_of(Affine3A::from_scale(Vec3::new(2.0, 2.0002, -2.0)))).unwrap();
}
