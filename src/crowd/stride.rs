//! One walker's step on the navmesh: it chooses a velocity among its neighbours, and moves.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::arrival::GIVING_UP;
use super::avoidance::{Chooser, Findings, Scratch};
use super::half_planes::{HalfPlane, Limits, Preferences};
use super::neighbours::{Disc, Nearby, NeighbourGrid, Role, Surroundings};
use super::refuge::Courtesy;
use super::traits::Traits;
use super::velocity_obstacles::HORIZON;
use super::walker::{Claim, Footing, Need, Order, Search, SimulatedWalker, Stage};
use crate::navmesh::graph::{Graph, Place, Side};
use crate::navmesh::search::{Rules, WalkEnd};
use crate::util::maths::SameBits;
use crate::util::simd::prefetch;

/// The most polygons that one step crosses.
const LONGEST_STEP: usize = 256;
/// How many walls one step may glance off.
const MAX_GLANCES: usize = 4;
/// A walker that sees more neighbours than this looks less far in the next step.
const NEIGHBOURS_WANTED: f32 = 6.0;
/// The weight of a wall, against 1 for the wanted velocity.
const WALL_WEIGHT: f32 = 50.0;
/// The most of a dodge that one step takes. Neighbours dodge in the same step, so more would overshoot and jitter.
const MOST_EASE: f32 = 0.2;
/// A walker is held up if it makes less than this share of the speed that it wants.
const HELD_UP: f32 = 0.6;
/// How far one that is held up veers. Those who meet veer to the same hand, so they turn like a roundabout.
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

impl Traits {
    /// How far it looks for neighbours where they are few.
    #[inline(always)]
    pub fn full_sight(&self) -> f32 {
        4.0 * self.radius + 0.65 * HORIZON * self.speed
    }
}

impl SimulatedWalker {
    /// The walker as the others will see it in the next step.
    #[inline(always)]
    pub fn disc(&self, number: u32) -> Disc {
        let is_resting: bool = matches!(self.stage, Stage::Resting(_));
        let mut span: [f32; 2] = [self.level, self.level + self.traits.height];
        let role: Role = match self.footing {
            Footing::Navmesh | Footing::Astray(_) if self.stays_put() => {
                if self.is_aside() {
                    Role::Waiting
                } else {
                    Role::Unyielding
                }
            }
            Footing::Navmesh if is_resting && self.seconds_blocked.is_some() => Role::Blocked,
            Footing::Navmesh if self.order == Order::Stand && (is_resting || self.next == 0) => Role::Idle,
            Footing::Navmesh if is_resting => Role::Settled,
            Footing::Navmesh | Footing::Astray(_) => Role::Moving,
            Footing::Lost => Role::Unyielding,
            Footing::Link(crossing) => {
                // Those whose height it is about to come to get out of its way too.
                span[usize::from(crossing.destination().y > self.level)] +=
                    (crossing.destination().y - self.level).clamp(-self.traits.radius, self.traits.radius);
                Role::Crossing
            }
        };
        Disc {
            center: self.place.point.as_vec2(),
            velocity: self.velocity,
            claim: if matches!(role, Role::Unyielding | Role::Waiting) {
                Claim { intent: Vec2::ZERO, ..self.claim }
            } else {
                self.claim
            },
            radius: self.traits.radius,
            span,
            number,
            frame: self.frame,
            layer: self.traits.layer,
            role,
            goal: if self.is_aside() { Vec3::NAN } else { self.goal },
        }
    }

    /// Whether it stands still, and gives way to nobody.
    #[inline(always)]
    fn stays_put(&self) -> bool {
        self.velocity == Vec2::ZERO && self.means_to_stay()
    }

    #[inline(always)]
    fn means_to_stay(&self) -> bool {
        match self.courtesy {
            Courtesy::Aside(_) => self.stage != Stage::Underway,
            Courtesy::Cornered(_) => true,
            Courtesy::None | Courtesy::Asked(_) => self.traits.speed == 0.0,
        }
    }

    /// `nearby` is from `find_neighbours`, `number` is that of its disc, and `step` counts the crowd's steps.
    #[inline]
    pub fn stride(
        &mut self,
        (graph, around, nearby): (&Graph, &Surroundings<'_>, &mut Nearby),
        number: u32,
        (seconds, step): (f32, u64),
        scratch: &mut Scratch,
    ) {
        let disc: Disc = self.disc(number);
        self.count_down(around.grid, nearby, seconds);
        let Traits { speed, acceleration, .. } = self.traits;
        let wanted: Vec2 = match self.footing {
            _ if disc.is_fixed() || matches!(self.courtesy, Courtesy::Cornered(_)) => Vec2::ZERO,
            Footing::Astray(to) => ((to - self.position()) / seconds).clamp_length_max(speed).xz(),
            _ => self.wanted_velocity(graph, seconds),
        };
        let mut findings = Findings::default();
        let is_underway: bool = self.next != 0 && disc.role == Role::Moving && matches!(self.footing, Footing::Navmesh);
        if is_underway && self.corner.link.is_some() {
            self.approach_link((graph, around), &disc, step, &mut findings);
        }
        let chooser = Chooser {
            disc,
            wanted,
            max_speed: (self.velocity.length() + acceleration * seconds).fmax(if is_underway { 0.0 } else { speed }),
            is_meek: self.is_meek(),
            sees_goal: self.corner.distance_left == 0.0,
            manners: around.layers.of(disc.layer),
            knows_fixtures: self.search == Search::RoundFixtures || self.is_aside(),
            has_booking: self.ticket.is_some_and(|ticket| ticket.is_booked),
            is_passing: self.ticket.is_none() && wanted != Vec2::ZERO && self.impatience < 1.0,
            steps_per_second: seconds.recip(),
            parting_rate: SMOOTHING.fmax(3.0 * seconds).recip(),
        };
        nearby.keep_those_beside(&disc, chooser.manners, around.grid);
        let crowding: f32 = nearby.indices().len() as f32 / NEIGHBOURS_WANTED;
        self.sight *= 1.0 + (1.0 - crowding).fmax(-1.0) * (2.0 * seconds);
        chooser.heed_all(if disc.is_fixed() { &[] } else { nearby.indices() }, around, scratch, &mut findings);
        let Scratch { preferences, limits, .. } = scratch;

        let mut intent: Vec2 = wanted;
        if let Footing::Astray(to) = self.footing {
            self.step_astray(to, limits.nearest(wanted), seconds);
        } else {
            if !preferences.allow(wanted) && !self.means_to_stay() {
                self.heed_walls(graph.sides(self.place.polygon), preferences);
                let preferred: Vec2 = self.preferred_dodge(wanted, &findings);
                intent = preferences.best(preferred, self.claim.intent, 0.01 * speed).clamp_length_max(speed);
            }
            let ease: f32 = if intent == wanted { 1.0 } else { (seconds / SMOOTHING).fmin(MOST_EASE) };
            let velocity: Vec2 = if self.traits.turn_rate == 0.0 {
                // Making up all its speed at once would leave it little acceleration to turn with.
                let aim: Vec2 =
                    intent.clamp_length_max(self.velocity.length() + acceleration * seconds.fmax(SMOOTHING / 3.0));
                let aim: Vec2 = if intent == wanted && self.next != 0 { aim } else { intent };
                self.velocity + ((aim - self.velocity) * ease).clamp_length_max(acceleration * seconds)
            } else {
                self.drive(intent, seconds)
            };
            let velocity: Vec2 = match findings.recoil {
                Vec2::ZERO => velocity,
                recoil => (limits.nearest(velocity) + recoil).clamp_length_max(speed),
            };
            self.velocity = if velocity == Vec2::ZERO { velocity } else { self.step(graph, velocity, seconds, limits) };
        }
        self.update_claim(graph, (wanted, intent), &findings, number, seconds);
        self.choose_lane(findings.oncoming, seconds);
        if self.traits.turn_rate == 0.0 && self.velocity != Vec2::ZERO {
            self.follow_velocity(seconds);
        }
        if self.next != 0 && matches!(self.footing, Footing::Navmesh) {
            self.take_stock(&findings, intent == wanted, (around, nearby), seconds);
        }
        if is_underway && self.next != 0 {
            self.count_delay(graph, intent == wanted, seconds);
        }
    }

    #[inline(always)]
    fn count_down(&mut self, grid: &NeighbourGrid, nearby: &Nearby, seconds: f32) {
        self.seconds_to_review -= seconds;
        if self.seconds_to_review <= 0.0 {
            self.seconds_to_review = f32::INFINITY;
            self.need = self.need.max(if self.next == 0 { Need::Nothing } else { Need::Review });
        }
        if let Courtesy::Cornered(left) = self.courtesy
            && self.seconds_blocked.is_none()
            && nearby.indices().iter().all(|&index| grid.disc(index).role != Role::Blocked)
        {
            self.courtesy = if left > seconds { Courtesy::Cornered(left - seconds) } else { Courtesy::None };
        }
    }

    /// Off the navmesh, nothing but the others limits its step.
    #[cold]
    fn step_astray(&mut self, to: Vec3, velocity: Vec2, seconds: f32) {
        let free: Vec3 = (to - self.position()).clamp_length_max(self.traits.speed * seconds);
        (self.velocity, self.needs_place) = (velocity, true);
        if !self.traits.is_moved_by_host {
            (self.place.point, self.level) = (self.place.point + (velocity * seconds).as_dvec2(), self.level + free.y);
        }
    }

    #[inline(always)]
    pub fn find_neighbours(&mut self, grid: &NeighbourGrid, seconds: f32, nearby: &mut Nearby) {
        let center: Vec2 = self.place.point.as_vec2();
        let Traits { radius, speed, .. } = self.traits;
        let touch: f32 = radius + grid.max_radius;
        let least: f32 = touch + (2.0 * speed * seconds).fmax(radius);
        let most: f32 = (self.traits.full_sight() + grid.max_radius - radius).fmax(least);
        self.sight = self.sight.fmax(least).fmin(most);
        while !grid.find(center, self.sight, HORIZON, nearby) && self.sight > touch {
            self.sight = (0.7 * self.sight).fmax(touch);
        }
        nearby.indices().iter().for_each(|&index| prefetch(grid.disc(index)));
    }

    /// The velocity that it leans to when others are in its way.
    #[inline(always)]
    fn preferred_dodge(&self, wanted: Vec2, findings: &Findings) -> Vec2 {
        let aside: Vec2 = if self.circling != 0.0 && findings.meets_gathering {
            wanted * 0.6 + wanted.perp() * self.circling
        } else {
            let to_corner: f32 = if self.next == 0 { 0.0 } else { self.distance_left - self.corner.distance_left };
            let openness: f32 = (to_corner / (OPEN_GROUND * self.traits.radius) - 0.3).clamp(0.0, 1.0);
            // It goes round the outside of those who crowd its corner, unless others come the other way.
            let outwards: f32 = wanted.perp_dot(self.corner.room);
            let hand: f32 = match findings.oncoming {
                0 if outwards == 0.0 => 0.0,
                0 | 1 if outwards < 0.0 => -1.0,
                _ => 1.0,
            };
            wanted + wanted.perp() * (VEER * self.impatience * openness * hand)
        };
        (aside + findings.sidestep).clamp_length_max(self.traits.speed)
    }

    /// Keeps it from dodging into a wall of its own polygon.
    fn heed_walls(&self, sides: &[Side], preferences: &mut Preferences) {
        let excluded_areas: u64 = self.shunned_areas() | 1;
        let (radius, Some(mut side)) = (self.traits.radius, sides.last()) else { return };
        for following in sides {
            let Side { start, next_area, .. } = *std::mem::replace(&mut side, following);
            let (along, offset) = (following.start - start, (self.place.point - start.as_dvec2()).as_vec2());
            let is_wall: bool = excluded_areas >> (next_area & 63) & 1 != 0;
            if !(is_wall & (along.perp_dot(offset).squared() < radius * radius * along.length_squared())) {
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
    fn step(&mut self, graph: &Graph, velocity: Vec2, seconds: f32, limits: &mut Limits) -> Vec2 {
        let allowed: Vec2 = limits.nearest(velocity);
        let point: DVec2 = self.place.point + (allowed * seconds).as_dvec2();
        if !is_inside(graph.sides(self.place.polygon), point) {
            return self.step_across(graph, velocity, seconds, limits);
        }
        if !self.traits.is_moved_by_host {
            self.place.point = point;
            self.level = graph.height(self.place);
        }
        allowed
    }

    /// A wall becomes one more limit, since sliding along it afterwards could lead into a neighbour.
    #[inline(never)]
    fn step_across(&mut self, graph: &Graph, velocity: Vec2, seconds: f32, limits: &mut Limits) -> Vec2 {
        let (rules, start) = (self.itinerary.terms.rules_without(graph, self.shunned_areas()), self.place);
        let (mut furthest, is_free): (Place, bool) = (start, limits.nearest(velocity) == velocity);
        for _ in 0..MAX_GLANCES {
            let target: DVec2 = start.point + (limits.nearest(velocity) * seconds).as_dvec2();
            let Ok(mut end) = rules.walk(start, target, LONGEST_STEP) else { break };
            if end.wall.is_none() && end.place.point != target {
                end.place = past_edge(&rules, end.place, target);
                // A step that ends within rounding of a wall slides along it unasked, and perhaps into a neighbour.
                let back: DVec2 = end.place.point - target;
                if back.length_squared() > 1e-6 * start.point.distance_squared(target) {
                    limits.add(
                        back.normalize().as_vec2(),
                        back.normalize().dot(start.point - end.place.point) as f32 / seconds,
                    );
                    continue;
                }
            }
            if (end.place.point - furthest.point).dot(velocity.as_dvec2()) > 0.0 {
                furthest = end.place;
            }
            let Some([from, to]) = end.wall else { break };
            let normal: DVec2 = (to - from).perp().normalize_or_zero();
            limits.add(normal.as_vec2(), normal.dot(start.point - from) as f32 / seconds);
            self.seen_from = DVec2::NAN;
        }
        let mut had: Vec2 = (furthest.point - start.point).as_vec2() / seconds;
        // A notch that is smaller than rounding hides nothing, but it could hold a very short step for ever.
        let past: DVec2 = velocity.normalize_or_zero().as_dvec2() * (3.0 * graph.tolerances.rounding(start.point));
        if had.length_squared() < 1e-4 * velocity.length_squared()
            && is_free
            && let Ok(WalkEnd { place, wall: None }) = rules.walk(start, start.point + past, LONGEST_STEP)
        {
            (furthest, had) = (place, velocity);
        }
        if !self.traits.is_moved_by_host {
            self.stand_at(graph, furthest);
        }
        had
    }

    #[inline(always)]
    fn update_claim(
        &mut self,
        graph: &Graph,
        (wanted, intent): (Vec2, Vec2),
        findings: &Findings,
        number: u32,
        seconds: f32,
    ) {
        let is_moving: bool = wanted != Vec2::ZERO;
        let is_held_up: bool =
            intent.dot(wanted).fmin(self.velocity.dot(wanted) * 2.0) < HELD_UP * wanted.length_squared();
        let change: f32 = if is_held_up { seconds / PATIENCE } else { -seconds / CALMING };
        self.impatience = if is_moving { (self.impatience + change).clamp(0.0, 1.0) } else { 0.0 };
        let intent: Vec2 = if intent == wanted { intent } else { self.claim.intent.lerp(intent, 0.5) };
        let handicap: f32 = if self.stage == Stage::Returning { RETURNING_RANK * self.traits.radius } else { 0.0 };
        let rank: f32 = match self.courtesy {
            _ if !is_moving && self.ticket.is_none() => f32::INFINITY,
            Courtesy::Aside(aside) => aside.rank,
            _ => self.distance_left + handicap,
        };
        // One that has been put on top of another needs those round it to make room.
        let (rank, insistence) = match findings.overlaps && !is_moving {
            true => (0.0, 0.5),
            false => (rank, if self.is_meek() { 0.0 } else { self.impatience }),
        };
        // One that waits behind another is not stuck, though the first in the queue may be.
        // One beside a fixture first has time to plan round that.
        let excused: f32 = if findings.meets_fixture { GIVING_UP } else { 0.0 };
        let seconds_stuck: f32 =
            if is_moving && !findings.is_queueing { (self.seconds_stuck() - excused).fmax(0.0) } else { 0.0 };
        self.claim =
            Claim { intent, rank, insistence, owner: number, seconds_stuck, hops: 0, priority: self.traits.priority };
        if let Some(claim) =
            findings.pushed_by.filter(|claim| claim.owner != number && (rank >= 0.0 || claim.rank < rank))
        {
            let insistence: f32 = claim.insistence * CLAIM_DECAY;
            self.claim = Claim {
                intent,
                rank: claim.rank + 0.1 * self.traits.radius,
                insistence,
                hops: claim.hops.saturating_add(1),
                ..claim
            };
            self.consider_refuge(graph, claim);
        }
    }
}

/// A walk ends on a polygon's edge if its target is within rounding of that. A short step would never get across.
#[cold]
pub(super) fn past_edge(rules: &Rules<'_>, place: Place, target: DVec2) -> Place {
    let places = rules.fan(place).into_iter().map(|polygon| rules.graph.closest_place(polygon, target));
    let distance = |place: &Place| place.point.distance_squared(target);
    places.min_by(|first, second| distance(first).total_cmp(&distance(second))).unwrap_or(place)
}

#[inline(always)]
pub(super) fn is_inside(sides: &[Side], point: DVec2) -> bool {
    let Some(last) = sides.last() else { return false };
    let mut from: DVec2 = last.start.as_dvec2() - point;
    sides.iter().fold(true, |inside, side| {
        let to: DVec2 = side.start.as_dvec2() - point;
        inside & (std::mem::replace(&mut from, to).perp_dot(to) > 0.0)
    })
}
