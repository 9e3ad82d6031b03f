//! What a foot may rest on beside its position.

use fastrand::Rng;
use glam::Vec3;

use super::{Level, Units};
use crate::testing::{Soup, between};
use crate::*;

fn floor() -> Level {
    Level::new(UpAxis::Y).with_box([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0])
}

/// From positions at height 0 that are short of x = 1 by less than the radius, and on either side of z = 0.
#[track_caller]
fn assert_rests_at(level: &Level, height: f32) {
    let mut rng = Rng::with_seed(1);
    for units in Units::ALL {
        let (level, metre) = (units.convert(level), units.metre);
        let foot = GroundOptions { radius: 0.3 * metre, above: 0.5 * metre, below: 2.0 * metre, ..Default::default() };
        for _ in 0..100 {
            let position = Vec3::new(between(&mut rng, 0.78, 0.99), 0.0, between(&mut rng, -0.4, 0.4));
            let (positions, mut ground) = ([units.to_world(position).into()], [Ground::MISS]);
            level.scene.place_on_ground(&positions, &foot, &QueryOptions::default(), (&mut ground).into()).unwrap();
            let found = units.to_case(ground[0].position.into()).y;
            assert!((found - height).abs() < 1e-5 && ground[0].standable, "{found} at {position} in {units:?}");
        }
    }
}

#[test]
fn a_foot_rests_on_no_underside() {
    for top in [0.51, 2.0] {
        assert_rests_at(&floor().with_box([1.0, 0.49, 0.0], [3.0, top, 9.0]), 0.0);
    }
    // The underside comes first, so it would win the tie on the edge.
    let mut wedge = Soup::default();
    for back in [0.3, 1.3] {
        wedge.add([[1.0, 0.3, -9.0], [1.0, 0.3, 9.0], [3.0, back, 0.0]].map(Vec3::from));
    }
    let mut ground = [Ground::MISS];
    let (level, foot) = (floor().with(&wedge), GroundOptions::default());
    level.scene.place_on_ground(&[[0.9, 0.0, 0.0]], &foot, &QueryOptions::default(), (&mut ground).into()).unwrap();
    assert_eq!(ground[0].hit.triangle, 1);
}

#[test]
fn a_foot_climbs_no_wall_of_blocks_or_rails() {
    for (course, thickness, setback) in
        [(0.25, 0.25, 0.0), (0.5, 0.5, 0.0), (0.4, 0.4, 0.001), (0.2, 0.2, 0.02), (0.25, 0.05, 0.0)]
    {
        let wall = (1..8).fold(floor(), |level, index| {
            let (top, back) = (course * index as f32, setback * index as f32);
            level.with_box([1.0 + back, top - thickness, back], [3.0, top, 9.0])
        });
        assert_rests_at(&wall, 0.0);
    }
}

#[test]
fn a_foot_does_not_reach_through_a_wall() {
    let level = floor().with_box([1.0, 0.0, -9.0], [1.02, 3.0, 9.0]).with_box([1.02, 0.0, -9.0], [5.0, 0.45, 9.0]);
    // Asking for room walks the trees from inside another walk, which is the deepest that a query goes.
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    thread.spawn(move || assert_rests_at(&level, 0.0)).unwrap().join().unwrap();
}

#[test]
fn a_foot_rests_on_a_kerb_or_a_plank_that_is_beside_a_wall() {
    let kerb = floor().with_box([1.0, 0.0, -9.0], [5.0, 0.15, 9.0]);
    assert_rests_at(&kerb, 0.15);
    assert_rests_at(
        &kerb.with_box([-9.0, 0.0, 0.4], [9.0, 0.3, 1.0]).with_box([-9.0, 0.3, 0.4], [9.0, 3.0, 1.0]),
        0.15,
    );
    let plank = Level::new(UpAxis::Y).with_box([1.0, -0.05, -9.0], [1.1, 0.0, 9.0]);
    assert_rests_at(&plank.with_box([0.0, -3.0, -9.0], [0.77, 3.0, 9.0]), 0.0);
}
