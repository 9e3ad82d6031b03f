mod characters;
mod known_faults;
mod real_levels;
mod room;
mod stage;
mod surroundings;
mod treads;

use glam::{Affine3A, Vec3};

use crate::query::tests::{Level, same_on_each_path};
use crate::testing::{Soup, transform_of};
use crate::*;

const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.8;
const SKIN: f32 = 0.01;
/// From a crawl to a dash, in units a move.
const SPEEDS: [f32; 5] = [0.004, 0.02, 0.1, 0.5, 2.0];

/// A character as a game would drive it.
#[derive(Clone, Copy)]
struct Walker {
    feet: Vec3,
    settings: MoveOptions,
    last: MoveResult,
    /// Every flag so far.
    seen: u32,
    falling: f32,
    moves: u32,
}

impl Walker {
    fn at(x: f32, y: f32, z: f32) -> Self {
        Self {
            feet: Vec3::new(x, y, z),
            settings: MoveOptions::default(),
            last: MoveResult::NONE,
            seen: 0,
            falling: 0.0,
            moves: 0,
        }
    }

    fn capsule(&self, up: Vec3) -> Capsule {
        Capsule { a: (self.feet + up * RADIUS).into(), b: (self.feet + up * (HEIGHT - RADIUS)).into(), radius: RADIUS }
    }

    fn has(&self, flag: u32) -> bool {
        self.last.flags & flag != 0
    }

    /// Returns how far it went.
    fn go(&mut self, level: &Level, displacement: Vec3) -> Vec3 {
        let capsule = self.capsule(level.scene.up_axis().vector());
        let wish = CapsuleMove { capsule, displacement: displacement.into(), previous_flags: self.last.flags };
        let take_move = || {
            let mut result = [MoveResult::NONE];
            level.scene.move_capsule(&[wish], &self.settings, &QueryOptions::default(), (&mut result).into()).unwrap();
            result[0]
        };
        // Comparing every move on each SIMD path would double the time of these tests.
        self.last = if self.moves.is_multiple_of(8) { same_on_each_path(take_move) } else { take_move() };
        self.moves += 1;
        self.seen |= self.last.flags;
        self.feet += Vec3::from(self.last.displacement);
        self.last.displacement.into()
    }

    /// One frame, with gravity.
    fn walk(&mut self, level: &Level, stride: Vec3) -> Vec3 {
        self.falling = if self.has(MoveResult::GROUNDED) { 0.0 } else { self.falling } + 0.003;
        self.go(level, stride - level.scene.up_axis().vector() * self.falling)
    }

    /// Tries to cover `way`, and must stay on the ground.
    #[track_caller]
    fn cross(&mut self, level: &Level, way: Vec3, speed: f32) {
        let frames = (way.length() / speed).ceil();
        for _ in 0..frames as usize {
            self.walk(level, way / frames);
            assert!(self.has(MoveResult::GROUNDED), "in the air at {} with speed {speed}", self.feet);
        }
    }

    #[track_caller]
    fn assert_at(&self, x: f32, y: f32, z: f32) {
        assert!(self.feet.distance(Vec3::new(x, y, z)) < 0.02, "at {}, not {:?}", self.feet, (x, y, z));
    }

    /// Keeps pushing, and must not move at all.
    #[track_caller]
    fn assert_at_rest(&mut self, level: &Level, stride: Vec3) {
        for _ in 0..20 {
            let moved = self.walk(level, stride);
            assert!(moved.length() < 1e-5 && self.has(MoveResult::GROUNDED), "moved {moved} at {}", self.feet);
        }
    }
}

fn floor() -> Level {
    Level::new(UpAxis::Y).with_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
}

/// A surface along z through these (x, y) points, in strips.
fn profile(points: &[(f32, f32)]) -> Soup {
    let mut soup = Soup::default();
    for (pair, strip) in points.windows(2).flat_map(|pair| (-10..10).map(move |strip| (pair, strip as f32))) {
        let [near, far] = [strip, strip + 1.0].map(|z| [pair[0], pair[1]].map(|(x, y)| Vec3::new(x, y, z)));
        soup.add([near[0], far[0], far[1]]);
        soup.add([near[0], far[1], near[1]]);
    }
    soup
}

/// Adds a wall of no thickness between two (x, z) points.
fn with_wall(level: Level, from: (f32, f32), to: (f32, f32)) -> Level {
    let [low, high] = [-1.0, 4.0].map(|y| [from, to].map(|(x, z)| Vec3::new(x, y, z)));
    let mut soup = Soup::default();
    soup.add([low[0], low[1], high[1]]);
    soup.add([low[0], high[1], high[0]]);
    level.with(&soup)
}

#[test]
fn it_lands_and_then_stands_still_on_ground_that_it_names() {
    let level = Level::new(UpAxis::Y).with(&profile(&[(-5.0, -4.0), (5.0, 4.0)]));
    let mut walker = Walker::at(0.0, 3.0, 0.3);
    walker.walk(&level, Vec3::ZERO);
    assert_eq!((walker.last.flags, walker.last.ground), (0, Hit::MISS));
    (0..60).for_each(|_| _ = walker.walk(&level, Vec3::ZERO));
    walker.assert_at(0.0, (RADIUS + SKIN) * 1.64_f32.sqrt() - RADIUS, 0.3);
    assert!(Vec3::from(walker.last.ground.normal).distance(Vec3::new(-0.8, 1.0, 0.0).normalize()) < 1e-6);
    assert_eq!((walker.last.ground.object, walker.seen), (1, MoveResult::GROUNDED));
    walker.assert_at_rest(&level, Vec3::ZERO);
}

#[test]
fn seams_in_floors_and_walls_cost_no_speed() {
    for far in [0.0, 1000.0] {
        let mut level = Level::new(UpAxis::Y);
        let turn = Affine3A::from_translation(Vec3::splat(far)) * Affine3A::from_rotation_y(0.4);
        for slab in 0..14 {
            for offset in [Vec3::new(slab as f32, -1.0, 0.0), Vec3::new(slab as f32, 1.0, 2.0)] {
                let place = Affine3A::from_translation(offset) * Affine3A::from_scale(Vec3::new(0.5, 1.0, 1.0));
                level.add(&Soup::cube(), &transform_of(turn * place));
            }
        }
        let (along, into) = (turn.transform_vector3(Vec3::X), turn.transform_vector3(Vec3::Z));
        for (speed, push) in SPEEDS.into_iter().flat_map(|speed| [(speed, 0.0), (speed, 0.01), (speed, 2.0)]) {
            let mut walker = Walker {
                feet: turn.transform_point3(Vec3::new(0.0, SKIN, 1.0 - RADIUS - SKIN)),
                ..Walker::at(0.0, 0.0, 0.0)
            };
            for _ in 0..(4.0 / speed) as usize {
                let moved = walker.walk(&level, (along + into * push) * speed);
                assert!(
                    moved.dot(along) > 0.97 * speed && moved.y.abs() < 2e-4,
                    "{moved} at speed {speed}, {far} away"
                );
                assert_eq!(walker.last.flags & !MoveResult::HIT_WALL, MoveResult::GROUNDED);
            }
        }
    }
}

#[test]
fn it_climbs_a_step_up_to_the_step_height_and_no_higher() {
    for (speed, step_height) in SPEEDS.into_iter().flat_map(|speed| [(speed, 0.15), (speed, 0.4), (speed, 0.9)]) {
        for (height, sideways) in
            [(step_height, 0.0), (step_height, 1.5), (step_height + 0.02, 0.0), (step_height + 0.02, 1.5)]
        {
            let level = floor().with_box([1.0, 0.0, -9.0], [9.0, height, 9.0]);
            let mut walker = Walker::at(0.0, SKIN, 0.0);
            walker.settings.step_height = step_height;
            walker.cross(&level, Vec3::new(2.0, 0.0, sideways), speed);
            if height == step_height {
                walker.assert_at(2.0, height + SKIN, sideways);
                assert!(walker.seen & MoveResult::STEPPED_UP != 0 && walker.last.ground.object == 2);
            } else {
                assert!(walker.feet.y < 2.0 * SKIN && walker.feet.x < 1.0 && (walker.feet.z - sideways).abs() < 0.01);
                assert!(walker.has(MoveResult::HIT_WALL) && walker.last.obstacle.object == 2);
                walker.assert_at_rest(&level, Vec3::X * speed);
            }
        }
    }
}

#[test]
fn it_keeps_to_stairs_ramps_and_bevelled_kerbs_both_ways() {
    let stairs = |tread: f32, riser: f32| -> Vec<(f32, f32)> {
        (0..6)
            .flat_map(|step| [step, step + 1].map(|level| (1.0 + tread * step as f32, riser * level as f32)))
            .collect()
    };
    let kerb = vec![(1.0, 0.0), (1.15, 0.3)];
    let bump = vec![(1.0, 0.0), (1.1, 0.25), (1.2, 0.0)];
    for mut points in [stairs(0.28, 0.18), stairs(0.25, 0.35), vec![(1.0, 0.0), (3.0, 2.0)], kerb, bump] {
        let top = points[points.len() - 1].1;
        points.push((9.0, top));
        let level = floor().with(&profile(&points));
        for speed in SPEEDS {
            let mut walker = Walker::at(0.0, SKIN, 0.0);
            // One stride of a dash can pass two of the steep stairs' steps.
            walker.settings.snap_distance = if top > 2.0 { 0.7 } else { 0.4 };
            walker.cross(&level, Vec3::new(4.0, 0.0, 1.0), speed);
            walker.assert_at(4.0, top + SKIN, 1.0);
            walker.cross(&level, Vec3::new(-4.5, 0.0, 0.0), speed);
            assert!(walker.feet.x < -0.48 && walker.feet.y < 2.0 * SKIN, "{} at speed {speed}", walker.feet);
        }
    }
}

#[test]
fn it_never_gains_height_on_a_steep_slope() {
    for (degrees, speed) in
        [47.0_f32, 60.0, 80.0, 89.5, 110.0].into_iter().flat_map(|degrees| SPEEDS.map(|speed| (degrees, speed)))
    {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let points: Vec<_> =
            (0..30).map(|point| (1.0 + 0.15 * cosine * point as f32, 0.15 * sine * point as f32)).collect();
        let level = floor().with(&profile(&points));
        let mut walker = Walker::at(-0.2, SKIN, 0.0);
        walker.cross(&level, Vec3::new(3.0, 0.0, 3.0), speed);
        assert!(
            walker.feet.y < 2.0 * SKIN && (walker.feet.z - 3.0).abs() < 0.05,
            "{} on {degrees} at {speed}",
            walker.feet
        );
        walker.assert_at_rest(&level, Vec3::X * speed);
        if degrees < 85.0 {
            let mut walker = Walker::at(1.0 + 3.0 * cosine, 3.0 * sine + 2.0, 0.0);
            (0..400).for_each(|_| {
                assert!(walker.walk(&level, Vec3::X * speed.min(0.1) * f32::from(walker.seen != 0)).y < 1e-4)
            });
            assert!(walker.feet.y < 2.0 * SKIN, "it hangs at {} on {degrees}", walker.feet);
        }
    }
}

#[test]
fn it_comes_to_rest_in_acute_corners_and_under_sloping_roofs() {
    for speed in SPEEDS {
        let corners = [0.3, 1.0, 4.0, 12.0]
            .map(|width| with_wall(with_wall(floor(), (-2.0, width), (3.0, 0.0)), (-2.0, -1.5 * width), (3.0, 0.0)));
        let roof = floor().with(&profile(&[(-2.0, 3.0), (3.0, 1.0)]));
        for (index, level) in corners.iter().chain([&roof]).enumerate() {
            let mut walker = Walker::at(-1.9, SKIN, -0.07);
            walker.cross(level, Vec3::X * 7.0, speed);
            assert!(
                walker.feet.x > -1.5 && walker.feet.x < 3.0 && walker.feet.y < 2.0 * SKIN,
                "{index}: {}",
                walker.feet
            );
            walker.assert_at_rest(level, Vec3::X * speed);
        }
    }
}

#[test]
fn it_stands_and_walks_in_a_crease_between_steep_slopes() {
    let level = Level::new(UpAxis::Y).with(&profile(&[(-2.0, 4.0), (0.0, 0.0), (2.0, 3.0)]));
    let mut walker = Walker::at(0.5, 3.0, 0.0);
    (0..100).for_each(|_| _ = walker.walk(&level, Vec3::ZERO));
    walker.assert_at_rest(&level, Vec3::ZERO);
    let start = walker.feet;
    walker.cross(&level, Vec3::new(1.0, 0.0, 3.0), 0.05);
    walker.assert_at(start.x, start.y, 3.0);
}

#[test]
fn it_jumps_into_a_ceiling_and_falls_off_a_cliff() {
    let level = floor().with_box([-5.0, 2.0, -5.0], [5.0, 3.0, 5.0]);
    let mut walker = Walker::at(0.0, SKIN, 0.0);
    walker.go(&level, Vec3::Y * 0.005);
    assert_eq!(walker.last.flags, 0);
    walker.go(&level, Vec3::new(1.0, 1.0, 0.0));
    walker.assert_at(1.0, 2.0 - HEIGHT - SKIN, 0.0);
    assert_eq!((walker.last.flags, walker.last.obstacle.normal), (MoveResult::HIT_CEILING, [0.0, -1.0, 0.0]));

    let mut walker = Walker::at(19.0, SKIN, 0.0);
    while walker.feet.x < 20.5 {
        let moved = walker.walk(&level, Vec3::X * 0.05);
        assert!(moved.x > 0.0499 && moved.y > -0.06, "{moved}");
    }
    assert!(!walker.has(MoveResult::GROUNDED));
}

#[test]
fn it_crosses_a_sill_under_a_low_lintel() {
    let level = floor().with_box([1.0, 0.0, -5.0], [1.2, 0.15, 5.0]).with_box([1.0, 2.0, -5.0], [1.2, 3.0, 5.0]);
    for speed in SPEEDS {
        let mut walker = Walker::at(0.0, SKIN, 0.0);
        walker.cross(&level, Vec3::X * 2.0, speed);
        assert!(walker.feet.x > 1.8 && walker.feet.y < 2.0 * SKIN, "{} at speed {speed}", walker.feet);
    }
}

#[test]
fn it_passes_through_no_wall_at_any_speed() {
    let level = with_wall(floor(), (1.0, -1e6), (1.0, 1e6));
    for displacement in [Vec3::X * 1e3, Vec3::new(1e5, 1.0, 3.0), Vec3::new(500.0, -900.0, 1.0)] {
        let mut walker = Walker::at(0.0, 0.1, 0.0);
        walker.go(&level, displacement);
        assert!((0.6..=0.7).contains(&walker.feet.x) && walker.feet.y >= 0.0, "{}", walker.feet);
    }
}

#[test]
fn a_door_pushes_it_away_but_never_through_a_wall() {
    let door_at = |x: f32| with_wall(floor(), (2.0, -9.0), (2.0, 9.0)).with_box([x - 0.1, 0.0, -5.0], [x, 3.0, 5.0]);
    let mut walker = Walker::at(0.0, SKIN, 0.0);
    for frame in 0..40 {
        let x = -0.25 + 0.05 * frame as f32;
        walker.walk(&door_at(x), Vec3::ZERO);
        if x < 1.62 {
            walker.assert_at((x + RADIUS).min(2.0 - RADIUS) + if x < 1.38 { SKIN } else { -SKIN }, SKIN, 0.0);
            assert!(walker.has(MoveResult::PUSHED_OUT) && walker.has(MoveResult::STUCK) == (x > 1.42), "{x}");
        }
        assert!(walker.feet.x <= 2.0 - RADIUS && walker.has(MoveResult::GROUNDED));
    }
    // The door lands with the capsule's axis between its faces.
    let mut walker = Walker::at(-0.03, SKIN, 0.0);
    walker.walk(&door_at(0.0), Vec3::ZERO);
    walker.assert_at(RADIUS + SKIN, SKIN, 0.0);
    assert_eq!(walker.last.flags, MoveResult::GROUNDED | MoveResult::PUSHED_OUT);
}

#[test]
fn it_rides_a_lift_and_rises_out_of_the_ground() {
    let mut walker = Walker::at(0.3, -0.7, 0.3);
    for top in [0.0, 0.2, 0.4, 0.2, 0.0, -0.2] {
        walker.walk(&Level::new(UpAxis::Y).with_box([-2.0, -3.0, -2.0], [2.0, top, 2.0]), Vec3::ZERO);
        walker.assert_at(0.3, top + SKIN, 0.3);
        assert!(walker.has(MoveResult::GROUNDED));
    }
}

#[test]
fn it_climbs_a_step_with_z_up() {
    let level =
        Level::new(UpAxis::Z).with_box([-9.0, -9.0, -1.0], [9.0, 9.0, 0.0]).with_box([-9.0, 1.0, 0.0], [9.0, 9.0, 0.3]);
    let mut walker = Walker::at(0.0, 0.0, 0.0);
    walker.cross(&level, Vec3::Y * 2.0, 0.05);
    walker.assert_at(0.0, 2.0, 0.3 + SKIN);
}

#[test]
fn rough_ground_within_the_slope_limit_costs_no_speed() {
    let mut rng = fastrand::Rng::with_seed(1);
    for cell in [0.1, 0.4, 2.0] {
        let ground = Soup::terrain(&mut rng, (8.0 / cell) as u32, 0.08).map(|point| point * cell);
        let level = Level::new(UpAxis::Y).with(&ground);
        assert!(level.faces.iter().all(|face| face.outward.y > 0.71));
        for speed in SPEEDS {
            let mut walker = Walker::at(1.0, 3.0, 1.0);
            walker.go(&level, Vec3::NEG_Y * 9.0);
            let stride = Vec3::new(0.8, 0.0, 0.6) * speed;
            for _ in 0..(6.0 / speed) as usize {
                let moved = walker.walk(&level, stride);
                assert!(moved.with_y(0.0).distance(stride) < 0.01 * speed, "{moved} on cells of {cell}");
                assert_eq!(walker.last.flags, MoveResult::GROUNDED);
            }
        }
    }
}

#[test]
fn it_slides_round_a_curved_wall_from_either_side() {
    let corner = |index: u32| Vec3::X.rotate_y(index as f32 * std::f32::consts::TAU / 90.0) * 2.0;
    let level = (0..90).fold(floor(), |level, index| {
        with_wall(level, (corner(index).x, corner(index).z), (corner(index + 1).x, corner(index + 1).z))
    });
    for (speed, side) in SPEEDS[..4].iter().flat_map(|&speed| [(speed, 1.0), (speed, -1.0)]) {
        let mut walker = Walker::at(2.0 + side * (RADIUS + 2.0 * SKIN), SKIN, 0.0);
        for _ in 0..(4.0 / speed) as usize {
            let outwards = walker.feet.with_y(0.0).normalize();
            let along = outwards.cross(Vec3::Y);
            let moved = walker.walk(&level, (along - outwards * side * 0.5) * speed);
            assert!(moved.dot(along) > 0.85 * speed && moved.y.abs() < 1e-5, "{moved} at speed {speed}, side {side}");
        }
    }
}
