//! What can be stood on and what cannot: stairs, the lips of walls, and steep faces.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Affine3A, Vec3};

use super::{HEIGHT, SKIN, floor, profile};
use crate::query::tests::{Level, Units};
use crate::testing::{Soup, between, transform_of};
use crate::*;

/// The controller of the docs' example, in metres and seconds.
struct Runner<'a> {
    level: &'a Level,
    units: Units,
    radius: f32,
    hertz: f32,
    feet: Vec3,
    rising: f32,
    flags: u32,
}

impl<'a> Runner<'a> {
    fn new(level: &'a Level, units: Units, feet: Vec3) -> Self {
        Self { level, units, radius: 0.3, hertz: 60.0, feet, rising: 0.0, flags: 0 }
    }

    fn is_grounded(&self) -> bool {
        self.flags & MoveResult::GROUNDED != 0
    }

    /// Returns how far it went.
    fn frame(&mut self, velocity: Vec3) -> Vec3 {
        let (units, metre) = (self.units, self.units.metre);
        self.rising -= 9.8 / self.hertz;
        let [a, b] = [self.radius, HEIGHT - self.radius].map(|end| units.to_world(self.feet + Vec3::Y * end).into());
        let wish = CapsuleMove {
            capsule: Capsule { a, b, radius: self.radius * metre },
            displacement: units.to_world(velocity.with_y(self.rising) / self.hertz).into(),
            previous_flags: self.flags,
        };
        let [step_height, snap_distance, skin_width] = [0.4, 0.4, SKIN].map(|length| length * metre);
        let settings = MoveOptions { step_height, snap_distance, skin_width, ..Default::default() };
        let mut result = [MoveResult::NONE];
        self.level.scene.move_capsule(&[wish], &settings, &QueryOptions::default(), (&mut result).into()).unwrap();
        let moved = units.to_case(result[0].displacement.into());
        (self.feet, self.flags) = (self.feet + moved, result[0].flags);
        if self.is_grounded() {
            self.rising = 0.0;
        }
        moved
    }
}

/// Eight steps from x = 1, whose edges are cut by `cut` (across, down) in `facets` facets.
fn stairs(tread: f32, riser: f32, cut: (f32, f32), facets: u32) -> Level {
    let mut points = Vec::new();
    for step in 0..8 {
        let (x, y) = (1.0 + tread * step as f32, riser * (step + 1) as f32);
        points.push((x, y - riser));
        points.extend((0..=facets).map(|facet| {
            let (sine, cosine) = (FRAC_PI_2 * facet as f32 / facets.max(1) as f32).sin_cos();
            (x + cut.0 * (1.0 - cosine), y - cut.1 * (1.0 - sine))
        }));
    }
    points.push((19.0, 8.0 * riser));
    floor().with(&profile(&points))
}

#[track_caller]
fn assert_keeps_pace(stairs: &Level, radius: f32, speed: f32, hertz: f32) {
    let mut rng = Rng::with_seed(1);
    for units in Units::ALL {
        let (level, start) = (units.convert(stairs), Vec3::new(between(&mut rng, 0.1, 0.4), SKIN, 0.3));
        let mut runner = Runner { radius, hertz, ..Runner::new(&level, units, start) };
        for velocity in [Vec3::X * speed, Vec3::NEG_X * speed] {
            let (from, frames) = (runner.feet, (3.0 * hertz / speed).ceil());
            for _ in 0..frames as usize {
                runner.frame(velocity);
                // A long stride down passes two steps, which is more than a snap.
                let may_fly = velocity.x / hertz < -0.25;
                assert!(
                    runner.is_grounded() || may_fly,
                    "in the air at {}, {velocity}, {hertz} Hz, radius {radius}",
                    runner.feet
                );
            }
            let share = (runner.feet - from).x / (velocity.x * frames / hertz);
            assert!((0.9..1.05).contains(&share), "{share} of the way at {velocity}, {hertz} Hz, radius {radius}");
        }
    }
}

#[test]
fn it_walks_up_and_down_stairs_with_rounded_or_bevelled_edges() {
    for (tread, riser) in [(0.25, 0.2), (0.28, 0.18), (0.25, 0.3)] {
        for (cut, facets) in [((0.04, 0.04), 4), ((0.02, 0.03), 1)] {
            let level = stairs(tread, riser, cut, facets);
            for (radius, speed, hertz) in [(0.3, 1.4, 60.0), (0.3, 1.4, 144.0), (0.3, 0.5, 144.0), (0.5, 1.4, 60.0)] {
                assert_keeps_pace(&level, radius, speed, hertz);
            }
        }
    }
}

#[test]
fn it_runs_up_steep_stairs_with_strides_longer_than_a_tread() {
    for (tread, riser) in [(0.25, 0.3), (0.25, 0.25), (0.3, 0.3)] {
        let level = stairs(tread, riser, (0.0, 0.0), 0);
        for (radius, speed) in [(0.5, 8.0), (0.4, 12.0), (0.5, 15.0), (0.5, 30.0)] {
            assert_keeps_pace(&level, radius, speed, 30.0);
        }
    }
}

#[test]
fn a_bevel_does_not_help_it_up_a_step_that_is_too_high() {
    for (units, speed) in Units::ALL.into_iter().zip([0.5, 6.0]) {
        let level = units.convert(&stairs(2.0, 0.42, (0.02, 0.05), 1));
        let mut runner = Runner::new(&level, units, Vec3::new(0.5, SKIN, 0.3));
        (0..120).for_each(|_| _ = runner.frame(Vec3::X * speed));
        assert!(runner.feet.y < 2.0 * SKIN, "{}", runner.feet);
    }
}

/// `ground` gives the profile of something of a given height near x = 2, and `step_height` must decide if it is passed.
#[track_caller]
fn assert_climbs_only_a_step(ground: impl Fn(f32) -> Vec<(f32, f32)>) {
    let mut rng = Rng::with_seed(1);
    for (units, height) in Units::ALL.into_iter().flat_map(|units| [(units, 0.39), (units, 0.42)]) {
        let points = ground(height);
        let level = units.convert(&floor().with(&profile(&points)));
        for (radius, speed) in [(0.15, 1.0), (0.3, 1.0), (0.3, 5.0), (0.5, 1.0), (0.5, 12.0)] {
            let start = Vec3::new(between(&mut rng, 0.3, 0.5), SKIN, 0.3);
            let mut runner = Runner { radius, ..Runner::new(&level, units, start) };
            (0..(180.0 / speed) as u32).for_each(|_| _ = runner.frame(Vec3::X * speed));
            assert_eq!(
                runner.feet.x > 3.0,
                height < 0.4,
                "at {}, radius {radius}, {speed} m/s, {points:?}",
                runner.feet
            );
        }
    }
}

#[test]
fn leaning_on_the_edge_of_a_step_that_is_too_high_does_not_help_it_up() {
    let mut rng = Rng::with_seed(1);
    for units in Units::ALL {
        let level = units.convert(&stairs(2.0, 0.42, (0.0, 0.0), 0));
        for _ in 0..100 {
            let start = Vec3::new(between(&mut rng, -0.5, 0.0), SKIN, 0.3);
            let mut runner = Runner { radius: 0.5, ..Runner::new(&level, units, start) };
            let speed = between(&mut rng, 8.0, 40.0);
            (0..10).for_each(|_| _ = runner.frame(Vec3::X * speed));
            assert!(runner.feet.y < 2.0 * SKIN, "at {}, {speed} m/s", runner.feet);
        }
    }
}

#[test]
fn a_step_is_measured_from_its_foot() {
    for (ramp, bevel) in [(0.2, 0.0), (0.95, 0.0), (0.5, 0.02)] {
        assert_climbs_only_a_step(|step| {
            let top = ramp + step;
            vec![(1.0, 0.0), (2.0, ramp), (2.0, top - 1.5 * bevel), (2.0 + bevel, top), (9.0, top)]
        });
    }
    // The round end passes over so low a tread without touching it.
    assert_climbs_only_a_step(|step| {
        vec![(1.9, 0.0), (1.9, 0.05), (2.0, 0.05), (2.0, 0.05 + step), (9.0, 0.05 + step)]
    });
}

#[test]
fn a_steep_bank_as_low_as_a_step_is_climbed_at_any_speed() {
    for degrees in [46.0_f32, 50.0, 55.0] {
        assert_climbs_only_a_step(|top| vec![(2.0, 0.0), (2.0 + top / degrees.to_radians().tan(), top), (9.0, top)]);
    }
}

#[test]
fn it_neither_steps_nor_lands_on_the_lips_of_a_wall() {
    let mut rng = Rng::with_seed(1);
    for (course, setback, jitter) in [(0.4, 0.001, 0.0), (0.4, 0.02, 0.0), (0.2, 0.0005, 0.0), (0.4, 0.0, 0.003)] {
        let wall = (0..15).fold(floor(), |level, index| {
            let face = 1.0 + setback * index as f32 + between(&mut rng, -jitter, jitter);
            level.with_box([face, course * index as f32, -9.0], [3.0, course * (index + 1) as f32, 9.0])
        });
        for units in Units::ALL {
            let level = units.convert(&wall);
            let mut runner = Runner::new(&level, units, Vec3::new(0.6, 1.5, 0.0));
            for frame in 0..300 {
                if frame > 100 && runner.is_grounded() {
                    runner.rising = between(&mut rng, 3.0, 5.0);
                }
                runner.frame(Vec3::new(3.0, 0.0, 0.5));
                assert!(!runner.is_grounded() || runner.feet.y < 2.0 * SKIN, "it stands at {}", runner.feet);
            }
            assert!(runner.feet.y < 1.5);
        }
    }
}

#[test]
fn it_falls_past_flush_seams_far_from_the_origin() {
    let far = Vec3::new(1e4, 0.0, 1e4);
    for turn in 0..20 {
        let place = Affine3A::from_translation(far) * Affine3A::from_rotation_y(0.1 + 0.3 * turn as f32);
        let mut level = Level::new(UpAxis::Y);
        for storey in [0.0, 1.0, 2.0] {
            let depth = 1.0 + 0.37 * storey;
            let shift = Affine3A::from_translation(Vec3::new(1.0 + depth, 1.5 + 3.0 * storey, 0.0));
            level.add(&Soup::cube(), &transform_of(place * shift * Affine3A::from_scale(Vec3::new(depth, 1.5, 5.0))));
        }
        let mut runner = Runner::new(&level, Units::ALL[0], place.transform_point3(Vec3::new(0.6, 7.0, 0.0)));
        (0..90).for_each(|_| _ = runner.frame(place.transform_vector3(Vec3::X * 3.0)));
        assert!(runner.feet.y < 0.0, "it hangs at {}", runner.feet);
    }
}

#[test]
fn snapping_does_not_carry_it_down_a_steep_face() {
    // The foot of the steep face is within a snap of the brow, and well aside.
    let bank =
        Level::new(UpAxis::Y).with(&profile(&[(-5.0, 0.0), (1.0, 0.0), (1.3, -0.35), (3.3, -1.35), (9.0, -1.35)]));
    let mut rng = Rng::with_seed(1);
    let rough = floor().with(&Soup::terrain(&mut rng, 12, 0.45).map(|point| point + Vec3::new(-6.0, 1.0, -6.0)));
    for (level, units) in [&bank, &rough].into_iter().flat_map(|level| Units::ALL.map(|units| (level, units))) {
        let level = units.convert(level);
        for _ in 0..10 {
            let mut runner = Runner::new(&level, units, Vec3::new(0.5, 2.5, between(&mut rng, -4.0, 4.0)));
            (0..60).for_each(|_| _ = runner.frame(Vec3::ZERO));
            let speed = between(&mut rng, 0.5, 2.0);
            for _ in 0..150 {
                let was_grounded = runner.is_grounded();
                let aside = runner.frame(Vec3::X * speed).with_y(0.0).length();
                assert!(!was_grounded || aside < 3.0 * speed / 60.0 + 2.0 * SKIN, "{aside} at {}", runner.feet);
            }
        }
    }
}
