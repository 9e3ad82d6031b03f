//! One walker's step on the navmesh: it chooses a velocity among its neighbours, and moves.

use glam::{DVec2, Vec2};

use super::avoidance::{Chooser, Findings, HORIZON};
use super::half_planes::{HalfPlane, Limits, Preferences};
use super::neighbours::{Disc, Nearby, NeighbourGrid, Role};
use super::walker::{Claim, Footing, Order, SimulatedWalker, Stage, Traits};
use crate::navmesh::graph::{Graph, Place, Side};
use crate::util::simd::prefetch;

/// The most polygons that one step crosses.
const LONGEST_STEP: usize = 256;
/// How many walls one step may glance off.
const MAX_GLANCES: usize = 3;
/// A walker that sees more neighbours than this looks less far in the next step.
const NEIGHBOURS_WANTED: f32 = 9.0;
/// The weight of a wall, against 1 for the wanted velocity.
const WALL_WEIGHT: f32 = 50.0;
/// The most of a dodge that one step takes. Neighbours dodge in the same step, so more would overshoot and jitter.
const MOST_EASE: f32 = 0.2;
/// A walker is held up if it makes less than this share of the speed that it wants.
const HELD_UP: f32 = 0.6;
/// How far one that is held up veers, always to the same hand. So a throng on open ground turns like a roundabout.
const VEER: f32 = 0.8;
/// It veers the less, the nearer its corner is than about this many radii.
const OPEN_GROUND: f32 = 30.0;
/// The share of a pusher's insistence that is passed on, so that a push fades through a throng.
const CLAIM_DECAY: f32 = 0.9;
/// One that goes back to its place ranks as if it had this many more radii to go. Otherwise it would push back the very
/// walker that it had made way for.
const RETURNING_RANK: f32 = 1e4;

// These are in seconds.
/// How long a dodge takes to build up, and an overlap to go.
const SMOOTHING: f32 = 0.15;
/// How far ahead walls are avoided.
const WALL_HORIZON: f32 = 0.1;
/// How long impatience takes to rise from nothing to the full, and to fall again.
const PATIENCE: f32 = 0.5;
const CALMING: f32 = 2.0;
/// One that has right of way and has been stuck for this long squeezes through.
const SQUEEZE_AFTER: f32 = 3.0;

/// The lists that one step fills. They are large, so a task makes them once.
#[derive(Default)]
pub(super) struct Scratch {
    preferences: Preferences,
    limits: Limits,
}

impl Traits {
    /// How far it looks for neighbours where they are few.
    #[inline(always)]
    pub fn full_sight(&self) -> f32 {
        4.0 * self.radius + 0.8 * HORIZON * self.speed
    }
}

impl SimulatedWalker {
    /// The walker as the others will see it in the next step.
    #[inline(always)]
    pub fn disc(&self, number: u32) -> Disc {
        let role: Role = match (self.footing, self.order, self.stage) {
            (Footing::Lost, ..) => Role::Absent,
            (Footing::Link(_), ..) => Role::Unyielding,
            _ if self.seconds_to_slip > 0.0 => Role::Absent,
            _ if self.traits.speed == 0.0 => Role::Unyielding,
            (_, Order::Stand, _) => Role::Idle,
            (_, _, Stage::Resting(_)) => Role::Settled,
            _ => Role::Moving,
        };
        let claim: Claim = match role {
            Role::Unyielding => Claim { intent: self.velocity, ..self.claim },
            _ => self.claim,
        };
        Disc {
            center: self.place.point.as_vec2(),
            velocity: self.velocity,
            claim,
            goal: self.goal,
            radius: self.traits.radius,
            span: [self.level, self.level + self.traits.height],
            number,
            role,
        }
    }

    /// `nearby` is from `find_neighbours`, and `number` is that of its disc.
    #[inline]
    pub fn stride(
        &mut self,
        graph: &Graph,
        (grid, nearby): (&NeighbourGrid, &mut Nearby),
        number: u32,
        seconds: f32,
        scratch: &mut Scratch,
    ) {
        let disc: Disc = self.disc(number);
        let Traits { speed, acceleration, .. } = self.traits;
        let wanted: Vec2 = self.wanted_velocity(graph, seconds);
        let is_underway: bool = self.next != 0 && disc.role == Role::Moving;
        let chooser = Chooser {
            disc,
            wanted,
            max_speed: self.velocity.length() + acceleration * seconds,
            is_meek: self.is_meek(),
            squeeze_speed: if is_underway {
                (self.seconds_stuck - SQUEEZE_AFTER).clamp(0.0, 1.0) * 0.3 * speed
            } else {
                0.0
            },
            steps_per_second: seconds.recip(),
            parting_rate: SMOOTHING.max(3.0 * seconds).recip(),
        };
        nearby.keep_those_beside(&disc, grid);
        self.seconds_to_slip = (self.seconds_to_slip - seconds).max(0.0);
        let crowding: f32 = nearby.indices().len() as f32 / NEIGHBOURS_WANTED;
        self.sight *= 1.0 + (1.0 - crowding).max(-1.0) * (2.0 * seconds);
        let Scratch { preferences, limits } = scratch;
        preferences.clear();
        limits.clear();
        let mut findings = Findings::default();
        nearby.indices().iter().for_each(|&index| chooser.heed(grid.disc(index), preferences, limits, &mut findings));

        let sides: &[Side] = graph.sides(self.place.polygon);
        let mut intent: Vec2 = wanted;
        if !preferences.allow(wanted) {
            self.heed_walls(sides, preferences);
            let preferred: Vec2 = self.preferred_dodge(wanted, &findings);
            intent = preferences.best(preferred, self.claim.intent, 0.01 * speed).clamp_length_max(speed);
        }
        let ease: f32 = if intent == wanted { 1.0 } else { (seconds / SMOOTHING).min(MOST_EASE) };
        let velocity: Vec2 = self.velocity + ((intent - self.velocity) * ease).clamp_length_max(acceleration * seconds);
        self.velocity =
            if velocity == Vec2::ZERO { velocity } else { self.step(graph, sides, velocity, seconds, limits) };
        self.update_claim(wanted, intent, &findings, seconds);
        self.choose_lane(findings.oncoming, seconds);
        self.turn(seconds);
        if self.next != 0 {
            self.take_stock(&findings, intent == wanted, grid, nearby, seconds);
        }
        if is_underway && self.next != 0 {
            self.count_delay(graph, intent == wanted, seconds);
        }
    }

    #[inline(always)]
    pub fn find_neighbours(&mut self, grid: &NeighbourGrid, seconds: f32, nearby: &mut Nearby) {
        let center: Vec2 = self.place.point.as_vec2();
        let Traits { radius, speed, .. } = self.traits;
        let touch: f32 = radius + grid.max_radius;
        let least: f32 = touch + (2.0 * speed * seconds).max(radius);
        let most: f32 = (self.traits.full_sight() + grid.max_radius - radius).max(least);
        self.sight = self.sight.max(least).min(most);
        while !grid.find(center, self.sight, HORIZON, nearby) && self.sight > touch {
            self.sight = (0.7 * self.sight).max(touch);
        }
        nearby.indices().iter().for_each(|&index| prefetch(grid.disc(index)));
    }

    /// The velocity that it leans to when others are in its way.
    #[inline(always)]
    fn preferred_dodge(&self, wanted: Vec2, findings: &Findings) -> Vec2 {
        let waited: f32 = self.seconds_waited % 15.0;
        let aside: Vec2 = if self.circling != 0.0 && findings.meets_gathering {
            wanted * 0.6 + wanted.perp() * self.circling
        } else if findings.meets_fixture && !self.has_rivals && (0.5..5.0).contains(&waited) {
            // It may be in a notch between things that will not move, so it feels its way to each side in turn.
            return wanted * 0.1 + wanted.perp() * if waited < 2.0 { 0.7 } else { -0.7 };
        } else {
            let to_corner: f32 = self.distance_left - self.corner.distance_left;
            let openness: f32 = (to_corner / (OPEN_GROUND * self.traits.radius) - 0.3).clamp(0.0, 1.0);
            wanted + wanted.perp() * (VEER * self.impatience * openness)
        };
        (aside + findings.sidestep).clamp_length_max(self.traits.speed)
    }

    /// Keeps it from dodging into a wall of its own polygon.
    fn heed_walls(&self, sides: &[Side], preferences: &mut Preferences) {
        let excluded_areas: u64 = self.traits.excluded_areas | 1;
        let (radius, Some(mut side)) = (self.traits.radius, sides.last()) else { return };
        for following in sides {
            let Side { start, next_area, .. } = *std::mem::replace(&mut side, following);
            let (along, offset) = (following.start - start, (self.place.point - start.as_dvec2()).as_vec2());
            let is_wall: bool = excluded_areas >> (next_area & 63) & 1 != 0;
            if !(is_wall & (along.perp_dot(offset).powi(2) < radius * radius * along.length_squared())) {
                continue;
            }
            let ((along, length), margin) = (along.normalize_and_length(), 1e-3 * radius);
            let distance: f32 = along.perp_dot(offset);
            if (-margin..length + margin).contains(&along.dot(offset)) {
                preferences.add(HalfPlane { normal: along.perp(), least: -distance / WALL_HORIZON }, WALL_WEIGHT);
            }
        }
    }

    /// Moves as nearly at `velocity` as its limits and the walls allow, and gives the velocity that it had.
    #[inline(always)]
    fn step(&mut self, graph: &Graph, sides: &[Side], velocity: Vec2, seconds: f32, limits: &mut Limits) -> Vec2 {
        let allowed: Vec2 = limits.nearest(velocity);
        let point: DVec2 = self.place.point + (allowed * seconds).as_dvec2();
        if is_inside(sides, point) {
            self.place.point = point;
            self.level = graph.height(self.place);
            return allowed;
        }
        self.step_across(graph, velocity, seconds, limits)
    }

    /// A wall becomes one more limit, since sliding along it afterwards could lead into a neighbour.
    #[inline(never)]
    fn step_across(&mut self, graph: &Graph, velocity: Vec2, seconds: f32, limits: &mut Limits) -> Vec2 {
        let (rules, start) = (self.itinerary.terms.rules(graph), self.place);
        let mut furthest: Place = start;
        for _ in 0..MAX_GLANCES {
            let target: DVec2 = start.point + (limits.nearest(velocity) * seconds).as_dvec2();
            let Ok(end) = rules.walk(start, target, LONGEST_STEP) else { break };
            if (end.place.point - furthest.point).dot(velocity.as_dvec2()) > 0.0 {
                furthest = end.place;
            }
            let Some([from, to]) = end.wall else { break };
            let normal: DVec2 = (to - from).perp().normalize_or_zero();
            limits.add(normal.as_vec2(), normal.dot(start.point - from) as f32 / seconds);
            self.seen_from = DVec2::NAN;
        }
        self.stand_at(graph, furthest);
        (furthest.point - start.point).as_vec2() / seconds
    }

    #[inline(always)]
    fn update_claim(&mut self, wanted: Vec2, intent: Vec2, findings: &Findings, seconds: f32) {
        let is_moving: bool = wanted != Vec2::ZERO;
        let is_held_up: bool =
            intent.dot(wanted).min(self.velocity.dot(wanted) * 2.0) < HELD_UP * wanted.length_squared();
        let change: f32 = if is_held_up { seconds / PATIENCE } else { -seconds / CALMING };
        self.impatience = if is_moving { (self.impatience + change).clamp(0.0, 1.0) } else { 0.0 };
        let intent: Vec2 = if intent == wanted { intent } else { self.claim.intent.lerp(intent, 0.5) };
        let is_stuck: bool = is_moving && findings.pushed_by.is_none() && self.seconds_waited > 0.5;
        self.seconds_stuck =
            if is_stuck { self.seconds_stuck + seconds } else { (self.seconds_stuck - 2.0 * seconds).clamp(0.0, 5.0) };
        let handicap: f32 = if self.stage == Stage::Returning { RETURNING_RANK * self.traits.radius } else { 0.0 };
        let rank: f32 = if is_moving { self.distance_left + handicap } else { f32::INFINITY };
        self.claim = Claim {
            intent,
            rank,
            insistence: if self.is_meek() { 0.0 } else { self.impatience },
            priority: self.traits.priority,
        };
        if let Some(claim) = findings.pushed_by {
            let insistence: f32 = claim.insistence * CLAIM_DECAY;
            self.claim = Claim { intent, rank: claim.rank + self.traits.radius, insistence, ..claim };
        }
    }

    /// The heading follows the velocity, and the more slowly the slower that is.
    #[inline(always)]
    pub fn turn(&mut self, seconds: f32) {
        let pull: Vec2 = self.velocity * (12.0 * seconds / self.traits.speed.max(f32::MIN_POSITIVE));
        // Straight back, the sum alone would flip at once or never turn.
        let nudge: f32 = pull.dot(self.heading).min(0.0);
        let side: f32 = self.heading.perp_dot(pull).signum();
        self.heading = (self.heading + pull - self.heading * nudge - self.heading.perp() * (side * nudge))
            .normalize_or(self.heading);
    }
}

#[inline(always)]
fn is_inside(sides: &[Side], point: DVec2) -> bool {
    let Some(last) = sides.last() else { return false };
    let mut from: DVec2 = last.start.as_dvec2() - point;
    sides.iter().fold(true, |inside, side| {
        let to: DVec2 = side.start.as_dvec2() - point;
        inside & (std::mem::replace(&mut from, to).perp_dot(to) > 0.0)
    })
}
