//! The gathered triangles give the answers that the scene gives.

use fastrand::Rng;
use glam::{DVec3, Vec3};

use crate::geometry::{SolidCapsule, Sweep};
use crate::query::midphase::Next;
use crate::query::movement::surroundings::Surroundings;
use crate::query::tests::Level;
use crate::testing::*;
use crate::{QueryOptions, UpAxis};

#[test]
fn sweeps_and_overlaps_match_the_scenes() {
    let (mut rng, options) = (Rng::with_seed(15), QueryOptions::default());
    let mut level = Level::new(UpAxis::Y).with(&Soup::terrain(&mut rng, 12, 0.2));
    for _ in 0..6 {
        level.add(&Soup::cube(), &random_transform(&mut rng, UpAxis::Y, 5.0));
    }
    let (mut hits, mut touches) = (0, 0);
    for _ in 0..3000 {
        let corners = level.faces[rng.usize(..level.faces.len())].corners;
        let start = corners[0].lerp(corners[1], rng.f64()) + offset(&mut rng, 0.6).as_dvec3();
        let body = SolidCapsule { start, axis: DVec3::Y * 1.2, radius: 0.3 };
        let mut near = Surroundings::new(&level.scene, &options);
        near.gather(&body, 0.3 * rng.f64());
        for _ in 0..4 {
            let start = start + offset(&mut rng, 0.1).as_dvec3();
            let capsule = if rng.bool() { SolidCapsule { start, ..body } } else { SolidCapsule::sphere(start, 0.0) };
            let direction = if rng.bool() { offset(&mut rng, 1.0) } else { Vec3::NEG_Y }.as_dvec3().normalize();
            let (sweep, distance) = (Sweep { capsule, direction, slop: None }, between(&mut rng, 0.0, 0.6));
            let expected = level.scene.first_contact(&sweep, distance, &options, |_, _| true).map(|found| found.hit());
            assert_eq!(near.first_contact(&sweep, distance, |_, _| true).map(|found| found.hit()), expected);
            hits += usize::from(expected.is_some());

            let (mut found, mut expected) = (Vec::new(), Vec::new());
            near.touching(&capsule, |candidate, _| found.push(candidate.key()));
            level.scene.touching_capsule(&capsule, &options, |candidate, _| {
                expected.push(candidate.key());
                Next::Within(0.0)
            });
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
            touches += found.len();
        }
    }
    assert!(hits > 2000 && touches > 2000, "{hits} hits, {touches} touches");
}
