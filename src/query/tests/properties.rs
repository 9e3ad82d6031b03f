//! Every query against brute force, among mirrored, stretched and sheared objects, small, large and far away.

use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::brute_force::*;
use super::{Level, listed, same_on_each_path};
use crate::testing::*;
use crate::*;

/// A seeded level, and how to ask about it.
struct Trial {
    level: Level,
    rng: Rng,
    /// Of a typical triangle.
    size: f32,
    options: QueryOptions<'static>,
}

fn trials() -> impl Iterator<Item = Trial> {
    let rounds = std::env::var("UNDERFOOT_TEST_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let kinds = [(1.0, 0.0), (1.0, 0.0), (1.0, 0.0), (1e-4, 0.0), (1.0, 1e5), (1e7, 0.0)];
    kinds.into_iter().cycle().take(kinds.len() * rounds).enumerate().map(|(seed, (size, far))| {
        let mut rng = Rng::with_seed(seed as u64);
        let up = [UpAxis::Y, UpAxis::Z][seed % 2];
        let mut level = Level::new(up);
        for index in 0..12 {
            let soup = [Soup::cube(), Soup::clutter(&mut rng, 25), Soup::terrain(&mut rng, 5, 0.2)][index % 3].clone();
            let mut transform = random_transform(&mut rng, up, 8.0 * size);
            transform.rows[0][3] += far;
            level.add(&soup.map(|point| point * size), &transform);
        }
        let mut options = QueryOptions { cull_back_faces: seed % 6 == 1, ..Default::default() };
        if seed % 6 == 2 {
            (options.layer_mask, options.ignore_object) = (2, Some(3));
            options.filter = Some(&|_, triangle, area| triangle % 3 != 0 && area == 63);
            level.faces.retain(|face| face.object % 2 == 1 && face.object != 3 && face.triangle % 3 != 0);
        }
        Trial { level, rng, size, options }
    })
}

impl Trial {
    fn length(&mut self, low_power: f32, high_power: f32) -> f32 {
        self.size * between(&mut self.rng, low_power, high_power).exp2()
    }

    fn vector(&mut self, low_power: f32, high_power: f32) -> Vec3 {
        let reach = self.length(low_power, high_power);
        let mut vector = offset(&mut self.rng, reach);
        for _ in 0..[0, 0, 1, 2][self.rng.usize(..4)] {
            vector[self.rng.usize(..3)] = 0.0;
        }
        vector
    }

    fn point(&mut self) -> Vec3 {
        let [a, b, _] = self.level.faces[self.rng.usize(..self.level.faces.len())].corners;
        a.lerp(b, self.rng.f64()).as_vec3() + self.vector(-3.0, 3.5)
    }

    fn capsule(&mut self) -> Capsule {
        let a = self.point();
        let b = if self.rng.u8(..4) == 0 { a } else { a + self.vector(-3.0, 1.0) };
        Capsule { a: a.into(), b: b.into(), radius: if self.rng.u8(..12) == 0 { 0.0 } else { self.length(-6.0, 0.5) } }
    }

    fn face_of(&self, hit: &Hit) -> &Face {
        self.level.faces.iter().find(|face| (face.object, face.triangle) == (hit.object, hit.triangle)).unwrap()
    }

    fn is_culled_from(&self, face: &Face, center: DVec3) -> bool {
        self.options.cull_back_faces && face.outward.dot(center - face.corners[0]) < 0.0
    }

    /// The hit's point, from its weights, which must agree with its position.
    fn point_of(&self, hit: &Hit) -> (DVec3, f64) {
        let [a, b, c] = self.face_of(hit).corners;
        let point = a + (b - a) * f64::from(hit.u) + (c - a) * f64::from(hit.v);
        let rounding = 2e-6 * (a.distance(b) + a.distance(c) + f64::from(hit.distance.abs() + self.size));
        assert!(hit.u >= 0.0 && hit.v >= 0.0 && hit.u + hit.v <= 1.000001, "{hit:?}");
        assert!(point.distance(wide(hit.position)) <= rounding + 1e-7 * point.length(), "{hit:?}");
        assert!((wide(hit.normal).length() - 1.0).abs() < 1e-6, "{hit:?}");
        (point, rounding)
    }

    /// How deep the capsule is in a face, or minus the gap: two answers, as an axis on an edge may pierce it or not.
    fn depths(&self, face: &Face, capsule: &Capsule) -> [f64; 2] {
        let (radius, distance) = (f64::from(capsule.radius), distance_to_axis(face, capsule, DVec3::ZERO));
        if distance > 1e-9 * f64::from(self.size) {
            return [radius - distance; 2];
        }
        let [a, b] = [capsule.a, capsule.b].map(|end| face.outward.dot(wide(end) - face.corners[0]));
        let through = wide(capsule.a).lerp(wide(capsule.b), a / (a - b));
        let is_inside = (0..3).all(|edge| {
            distance_to_segment(through, face.corners[edge], face.corners[(edge + 1) % 3]) > 1e-8 * f64::from(self.size)
        });
        let pierced = radius + a.abs().min(b.abs());
        [if is_inside { pierced } else { radius }, pierced]
    }

    fn check_sweep(&self, sweep: &CapsuleSweep, hit: &Hit) {
        let (capsule, direction) = (&sweep.capsule, wide(sweep.direction).normalize());
        let (a, b, radius) = (wide(capsule.a), wide(capsule.b), f64::from(capsule.radius));
        let distance = f64::from(hit.distance.min(sweep.max_distance).min(100.0 * self.size));
        let touch = 3e-7 * (a.length() + 2.0 * distance.abs() + 4.0 * f64::from(self.size));
        let shift = direction * distance.max(0.0);
        for face in self.level.faces.iter().filter(|face| !is_far(face, capsule, shift)) {
            let [depth, _] = self.depths(face, capsule);
            if depth > touch {
                assert!(
                    self.is_culled_from(face, a.midpoint(b)) || distance <= touch - depth,
                    "{sweep:?}: {hit:?}, not {depth} deep"
                );
            } else if distance > 0.0 && !(self.options.cull_back_faces && face.outward.dot(direction) > -1e-12) {
                let (gap, share) = least_gap(face, capsule, shift);
                let is_crossed = radius == 0.0 && gap < 1e-10 * distance && depth < -touch && share < 0.999;
                assert!(gap >= -touch && !is_crossed, "{sweep:?} went {gap} into triangle {}: {hit:?}", face.triangle);
            }
        }
        if !hit.is_hit() {
            return;
        }
        let (face, (point, rounding), normal) = (self.face_of(hit), self.point_of(hit), wide(hit.normal));
        if distance < 0.0 {
            assert!(
                self.depths(face, capsule).iter().any(|depth| (depth + distance).abs() < rounding),
                "{sweep:?}: {hit:?}"
            );
            assert!(distance_to_axis(face, capsule, normal * -distance) > radius - rounding, "{sweep:?}: {hit:?}");
        } else {
            let allowance = rounding + if distance == 0.0 { touch } else { 0.0 };
            assert!((distance_to_axis(face, capsule, shift) - radius).abs() < allowance, "{sweep:?}: {hit:?}");
            assert!(
                distance_to_segment(point + normal * radius, a + shift, b + shift) < allowance,
                "{sweep:?}: {hit:?}"
            );
            assert!(normal.dot(direction) < 1e-7 && hit.distance <= sweep.max_distance, "{sweep:?}: {hit:?}");
        }
    }

    /// `touches` takes a margin: within rounding of the surface either answer passes.
    fn check_overlap<V: super::super::overlap::Volume>(
        &self,
        shape: V,
        center: DVec3,
        touches: impl Fn(&Face, f64) -> bool,
    ) -> usize {
        let (scene, options, shapes) = (&self.level.scene, &self.options, [shape]);
        let triangles = listed(Default::default(), |items, count| {
            scene.overlap_triangles(&shapes, options, items.into(), count.into())
        });
        assert!(triangles.is_sorted_by(|a, b| a < b));
        let (margin, mut known) = (1e-8 * f64::from(self.size), 0);
        for face in &self.level.faces {
            let is_listed = triangles.iter().any(|item| (item.object, item.triangle) == (face.object, face.triangle));
            let expected =
                !self.is_culled_from(face, center) && touches(face, if is_listed { margin } else { -margin });
            assert_eq!(is_listed, expected, "object {} triangle {}", face.object, face.triangle);
            known += usize::from(is_listed);
        }
        assert_eq!(known, triangles.len());
        let mut objects: Vec<u64> = triangles.iter().map(|item| item.object).collect();
        objects.dedup();
        assert_eq!(
            listed(0, |items, count| scene.overlap_objects(&shapes, options, items.into(), count.into())),
            objects
        );
        let mut touching = [known == 0];
        scene.overlap(&shapes, options, (&mut touching).into()).unwrap();
        assert_eq!(touching, [known > 0]);
        known
    }
}

#[test]
fn sweeps_match_brute_force() {
    for mut trial in trials() {
        let mut outcomes = [0; 3];
        for _ in 0..120 {
            let capsule = trial.capsule();
            let axis = Vec3::from(capsule.b) - Vec3::from(capsule.a);
            let direction =
                [trial.point() - Vec3::from(capsule.a), trial.vector(-20.0, 20.0), axis][trial.rng.usize(..3)];
            let direction = if direction == Vec3::ZERO { Vec3::NEG_Y } else { direction };
            let max_distance = if trial.rng.bool() { f32::INFINITY } else { trial.length(-2.0, 3.0) };
            let sweep = CapsuleSweep { capsule, direction: direction.into(), max_distance };
            let hit = trial.level.sweep_with(sweep, &trial.options);
            trial.check_sweep(&sweep, &hit);
            outcomes[usize::from(hit.is_hit()) + usize::from(hit.distance < 0.0)] += 1;
        }
        assert!(outcomes.iter().all(|&count| count >= 3), "misses, hits and starts inside: {outcomes:?}");
    }
}

#[test]
fn closest_points_match_brute_force() {
    for mut trial in trials() {
        for _ in 0..300 {
            let point = trial.point() + trial.vector(-8.0, 7.0);
            let max_distance = if trial.rng.bool() { f32::INFINITY } else { trial.length(-3.0, 2.0) };
            let hit = same_on_each_path(|| {
                let mut hit = [Hit::MISS];
                trial
                    .level
                    .scene
                    .closest_point(&[point.into()], max_distance, &trial.options, (&mut hit).into())
                    .unwrap();
                hit[0]
            });
            let point = point.as_dvec3();
            let faces = trial.level.faces.iter().filter(|face| !trial.is_culled_from(face, point));
            let least = faces.map(|face| distance_to_point(face, point)).fold(f64::INFINITY, f64::min);
            assert_eq!(hit.is_hit(), least as f32 <= max_distance && least.is_finite());
            if hit.is_hit() {
                let (on_face, rounding) = trial.point_of(&hit);
                assert!(
                    (f64::from(hit.distance) - least).abs() <= 1e-7 * least + 1e-4 * rounding,
                    "{hit:?}, not {least}"
                );
                assert!((on_face + wide(hit.normal) * least).distance(point) < rounding, "{point}: {hit:?}");
            }
        }
    }
}

#[test]
fn overlaps_match_brute_force() {
    for mut trial in trials() {
        let (mut by_capsules, mut by_boxes) = (0, 0);
        for _ in 0..100 {
            let capsule = trial.capsule();
            by_capsules += trial.check_overlap(capsule, wide(capsule.a).midpoint(wide(capsule.b)), |face, margin| {
                !is_far(face, &capsule, DVec3::ZERO)
                    && distance_to_axis(face, &capsule, DVec3::ZERO) <= f64::from(capsule.radius) + margin
            });
            let rotation = if trial.rng.bool() { offset(&mut trial.rng, 3.0) } else { Vec3::ZERO }.extend(0.7).into();
            let shape = OrientedBox {
                center: trial.point().into(),
                half_extents: trial.vector(-2.0, 3.0).abs().into(),
                rotation,
            };
            by_boxes +=
                trial.check_overlap(shape, wide(shape.center), |face, margin| touches_box(face, &shape, margin));
        }
        assert!(by_capsules > 10 && by_boxes > 10);
    }
}

#[test]
fn all_hits_match_brute_force() {
    for mut trial in trials() {
        let mut total = 0;
        for ray in random_rays(&mut trial.rng, &trial.level.faces, 200) {
            let hits = listed(Hit::MISS, |hits, count| {
                trial.level.scene.raycast_all(&[ray], &trial.options, hits.into(), count.into())
            });
            assert!(hits.is_sorted_by(|a, b| (a.distance, a.object, a.triangle) < (b.distance, b.object, b.triangle)));
            hits.iter().for_each(|hit| check_hit(&[*trial.face_of(hit)], &ray, hit));
            let is_culled = |face: &Face| trial.options.cull_back_faces && face.outward.dot(wide(ray.direction)) > 0.0;
            assert!(!hits.iter().any(|hit| is_culled(trial.face_of(hit))));
            for face in trial.level.faces.iter().filter(|face| !is_culled(face)) {
                let hit = hits.iter().find(|hit| (hit.object, hit.triangle) == (face.object, face.triangle));
                check_hit(&[*face], &ray, hit.unwrap_or(&Hit::MISS));
            }
            total += hits.len();
        }
        assert!(total > 50);
    }
}

/// Every right answer for a foot: how far the ground is under `top`, and whether it is standable. Faces that the
/// ball touches on a shared edge tie, and rounding picks one.
fn grounds_under(trial: &Trial, top: DVec3, up: DVec3, foot: &GroundOptions) -> Vec<Option<(f64, bool)>> {
    let culls = trial.options.cull_back_faces;
    let faces: &[_] =
        &trial.level.faces.iter().filter(|face| !culls || face.outward.dot(up) >= 0.0).collect::<Vec<_>>();
    let plumb = ray(top.as_vec3(), -up.as_vec3(), f32::INFINITY);
    let (radius, reach) = (f64::from(foot.radius), f64::from(foot.above + foot.below));
    let is_gentle =
        |face: &Face| face.outward.dot(up).abs().acos().to_degrees() <= f64::from(foot.max_slope_degrees) + 0.01;
    let crossings = faces.iter().filter_map(|&face| {
        let (depth, u, v) = face.solve(&plumb)?;
        ((0.0..=reach).contains(&depth) && u.min(v).min(1.0 - u - v) >= 0.0).then_some((depth, face))
    });
    let below = crossings.min_by(|a, b| a.0.total_cmp(&b.0));
    let clamped = below.map(|(depth, face)| (depth, is_gentle(face)));

    let touches = faces
        .iter()
        .filter(|face| is_gentle(face))
        .filter_map(|&face| Some((lower_ball(face, top, up, radius)?, face)));
    let touches: Vec<_> = touches.filter(|((_, point), _)| (*point - top).dot(up) <= 0.0).collect();
    let rest_on = |counts: &dyn Fn(&Face, DVec3) -> bool| {
        let touches: Vec<_> = touches.iter().filter(|((_, point), face)| counts(face, *point)).copied().collect();
        let first = touches.iter().map(|((depth, _), _)| *depth).fold(f64::INFINITY, f64::min);
        let mut answers = if touches.is_empty() { vec![clamped] } else { Vec::new() };
        for ((_, point), face) in
            touches.into_iter().filter(|((depth, _), _)| *depth <= first + 1e-6 * (first + radius))
        {
            let depth = face.solve(&plumb).unwrap().0.max((top - point).dot(up));
            let over_ground = below.filter(|(_, ground)| is_gentle(ground)).map_or(f64::INFINITY, |(_, ground)| {
                (point - ground.corners[0]).dot(ground.outward) * ground.outward.dot(up).signum()
            });
            let lead = 1.0 - depth / below.map_or(reach, |(depth, _)| depth);
            answers.extend((lead > -1e-6 && over_ground > 0.01 * radius).then_some(Some((depth, true))));
            answers.extend((lead < 1e-6 || over_ground < 0.01 * radius + 2e-7 * top.length()).then_some(clamped));
        }
        answers
    };
    let mut answers = rest_on(&|_, _| true);
    answers.retain(|answer| *answer == clamped);
    let walls: Vec<_> = trial.level.faces.iter().filter(|face| !is_gentle(face)).collect();
    for doubt in [-1e-3, 1e-3] {
        answers.extend(rest_on(&|face, point| {
            let probe = Toe { size: radius / 6.0, up, culls, doubt };
            probe.reaches(&walls, top, face, point) && !probe.finds_cover(faces, face, point)
        }));
    }
    answers
}

/// What asks whether a foot has room at a point. With a positive `doubt`, close calls go against the point.
struct Toe {
    size: f64,
    up: DVec3,
    culls: bool,
    doubt: f64,
}

impl Toe {
    fn reaches(&self, walls: &[&Face], top: DVec3, face: &Face, point: DVec3) -> bool {
        let way = (point - top).reject_from(self.up);
        let start = point - way + self.up * (1.02 * self.size / face.outward.dot(self.up).abs());
        let axis = Capsule { a: [0.0; 3], b: (self.up * (6.0 * self.size)).as_vec3().into(), radius: 0.0 };
        !walls.iter().filter(|wall| wall.outward.dot(way).abs() > (0.01 - self.doubt) * way.length()).any(|wall| {
            let gap = |share: f64| distance_to_axis(wall, &axis, start + way * share) / self.size;
            let side = wall.outward.dot(start + self.up * (3.0 * self.size) - wall.corners[0]);
            let is_from_behind = || if gap(0.0) < 1.0 { side < 0.0 } else { wall.outward.dot(way) > 0.0 };
            // An axis that starts through a wall is on the side of its centre.
            let approaches = || match gap(0.0) {
                ..1e-4 => side * wall.outward.dot(way) < 0.0,
                first => gap(1e-4) - first < 1e-4 * self.doubt,
            };
            distance_to_point(wall, point) < 20.0 * self.size
                && !(self.culls && is_from_behind())
                && approaches()
                && minimise(0.0, 1.0, gap).1 < 1.0 + self.doubt
        })
    }

    fn finds_cover(&self, faces: &[&Face], face: &Face, point: DVec3) -> bool {
        let inside = point.move_towards(face.corners.iter().sum::<DVec3>() / 3.0, self.size / 2.0);
        faces.iter().any(|other| {
            let height = (other.corners[0] - inside).dot(other.outward) / other.outward.dot(self.up);
            (0.02 - self.doubt..2.0 + self.doubt).contains(&(height / self.size))
                && distance_to_point(other, inside + self.up * height) < 1e-4 * self.size
        })
    }
}

#[test]
fn ground_placement_matches_brute_force() {
    for mut trial in trials() {
        let (up, mut by_foot) = (trial.level.scene.up_axis().vector().as_dvec3(), 0);
        for _ in 0..100 {
            let position = trial.point();
            let (radius, above, below) = (trial.length(-2.0, 0.5), trial.length(-2.0, 1.0), trial.length(0.0, 3.0));
            let foot = GroundOptions { radius, above, below, max_slope_degrees: between(&mut trial.rng, 30.0, 70.0) };
            let mut ground = [Ground::MISS];
            trial.level.scene.place_on_ground(&[position.into()], &foot, &trial.options, (&mut ground).into()).unwrap();
            let [Ground { hit, position: placed, standable, .. }] = ground;

            let top = (position + up.as_vec3() * above).as_dvec3();
            let answers = grounds_under(&trial, top, up, &foot);
            let agrees = |answer: &Option<(f64, bool)>| {
                let moved = answer.map_or(position.as_dvec3(), |(depth, _)| top - up * depth);
                (hit.is_hit(), standable) == (answer.is_some(), answer.is_some_and(|(_, gentle)| gentle))
                    && wide(placed).distance(moved) < 1e-4 * f64::from(trial.size)
            };
            assert!(answers.iter().any(agrees), "{position} {foot:?}: {ground:?}, not {answers:?}");
            by_foot += usize::from(hit.is_hit() && hit.position[0] != position.x);
        }
        assert!(by_foot > 1);
    }
}
