//! Following a route: which corner to make for, and how fast.

use glam::{DVec2, Vec2};

use super::route::{Corner, RouteEnd, WIDEST_LANE};
use super::walker::{Itinerary, Need, Order, SimulatedWalker, Stage};
use crate::navmesh::graph::Graph;
use crate::navmesh::search::Rules;
use crate::util::maths::SameBits;

/// The most polygons that a look at a corner crosses. A corner further away is taken to be in sight.
const LONGEST_LOOK: usize = 48;
/// The least time between two looks at one corner, in seconds.
const LOOK_INTERVAL: f32 = 0.2;
/// A walker plans to brake with this share of its acceleration, which leaves some for steering.
const BRAKING: f32 = 0.8;
/// A walker passes a corner at this share of its radius, so that it does not graze the wall before it.
const CLEARANCE: f32 = 0.5;
/// How long its lane takes to widen and to narrow, in seconds.
const WIDENING: f32 = 0.5;
const NARROWING: f32 = 3.0;
/// With this few corners left of an unfinished route, the rest is asked for.
const LAST_CORNERS: usize = 4;

impl SimulatedWalker {
    /// The velocity that it would take if it were alone.
    #[inline]
    pub fn wanted_velocity(&mut self, graph: &Graph, seconds: f32) -> Vec2 {
        match self.order {
            Order::Velocity(velocity) if self.next == 0 => velocity.clamp_length_max(self.traits.speed),
            _ if self.next == 0 => Vec2::ZERO,
            _ if matches!(self.stage, Stage::Resting(_)) => Vec2::ZERO,
            _ => {
                self.choose_corner(graph, seconds);
                if self.next == 0 { Vec2::ZERO } else { self.velocity_to_corner(seconds) }
            }
        }
    }

    /// The areas that are as walls to it: those that are closed, and those that cost much more than its way does.
    #[inline]
    pub fn shunned_areas(&self) -> u64 {
        if self.traits.walks_anywhere { 0 } else { self.shunned_on_way_to(self.next) }
    }

    fn shunned_on_way_to(&self, index: usize) -> u64 {
        let (terms, corners) = (&self.itinerary.terms, &self.itinerary.route.corners);
        if index == 0 {
            return if self.order == Order::Stand { terms.shunned_areas(self.area) } else { terms.closed_areas() };
        }
        // At a corner, the ground of the next leg is on its way too.
        let is_near: bool = self.place.point.distance(corners[index].point()) < f64::from(2.0 * self.traits.radius);
        let legs = corners[index..].iter().take(1 + usize::from(is_near));
        terms.shunned_areas(legs.fold(self.area, |costliest, corner| terms.costlier(costliest, corner.area)))
    }

    fn rules_to<'a>(&'a self, graph: &'a Graph, index: usize) -> Rules<'a> {
        let shunned: u64 = if self.traits.walks_anywhere { 0 } else { self.shunned_on_way_to(index) };
        self.itinerary.terms.rules_without(graph, shunned)
    }

    fn can_see(&self, graph: &Graph, index: usize) -> bool {
        let corner: &Corner = &self.itinerary.route.corners[index];
        self.rules_to(graph, index).walk(self.place, corner.point(), LONGEST_LOOK).map_or(true, |end| {
            end.wall.is_none() && graph.tolerances.is_same_floor(graph.height(end.place), corner.position.y)
        })
    }

    /// Gives false if it aims at its very corner. On a slope, a point beside that may be well above or below it.
    fn can_see_aim(&self, graph: &Graph) -> bool {
        self.corner.room != Vec2::ZERO
            && self.rules_to(graph, self.next).walk(self.place, self.aim(), LONGEST_LOOK).is_ok_and(|end| {
                end.wall.is_none() && (graph.height(end.place) - self.corner.position.y).abs() < self.traits.height
            })
    }

    /// Looks along the navmesh only where plain geometry says that the answer may have changed.
    #[inline]
    fn choose_corner(&mut self, graph: &Graph, seconds: f32) {
        self.seconds_unseen += seconds;
        while self.has_rounded_corner() && self.pass_corner(graph) {}
        let (leg, off): (DVec2, DVec2) = (self.corner.point() - self.seen_from, self.place.point - self.seen_from);
        let has_strayed: bool = off.is_nan()
            || leg.perp_dot(off).squared() > leg.length_squared() * f64::from(self.traits.radius).squared();
        if self.seconds_unseen >= LOOK_INTERVAL && (has_strayed || self.seconds_waited >= LOOK_INTERVAL) {
            self.look_again(graph);
        }
    }

    /// The next leg comes into sight when the walker crosses its line.
    #[inline(always)]
    fn has_rounded_corner(&self) -> bool {
        let Corner { onwards, turn, link, .. } = self.corner;
        let offset: Vec2 = (self.place.point - self.corner.point()).as_vec2();
        let is_across: bool = onwards.perp_dot(offset) * turn.signum() <= 1e-3 * self.traits.radius;
        is_across && link.is_none() && onwards != Vec2::ZERO
    }

    #[inline(never)]
    fn pass_corner(&mut self, graph: &Graph) -> bool {
        let offset: Vec2 = (self.place.point - self.corner.point()).as_vec2();
        if !self.can_see(graph, self.next + 1) {
            if offset.dot(self.corner.onwards) < -0.1 * self.traits.radius {
                return false;
            }
            self.need = Need::Path;
        }
        self.advance();
        true
    }

    /// Goes on to the next corner.
    pub fn advance(&mut self) {
        self.aim_at(self.next + 1);
        if self.itinerary.route.end == RouteEnd::Unfinished && self.corners_ahead().len() <= LAST_CORNERS {
            self.need = Need::Path;
        }
    }

    /// One that has been pushed out of sight of its corner goes back to the one before, or else plans again.
    #[inline(never)]
    fn look_again(&mut self, graph: &Graph) {
        // It can still be making for a point that it has come to, if the next corner is hidden from there.
        if self.place.point.distance(self.aim()) < f64::from(self.traits.radius) {
            (self.corner.room, self.itinerary.route.corners[self.next].room) = (Vec2::ZERO, Vec2::ZERO);
        }
        let before: &Corner = &self.itinerary.route.corners[self.next - 1];
        if self.can_see_aim(graph) {
            self.aim_at(self.next);
        } else if self.can_see(graph, self.next) {
            self.aim_at(self.next);
            self.corner.room = Vec2::ZERO;
        } else if self.next > 1 && before.link.is_none() && self.is_behind(before) && self.can_see(graph, self.next - 1)
        {
            self.aim_at(self.next - 1);
        } else if self.seconds_waited > 2.0 * LOOK_INTERVAL && self.open_leg(graph) {
            self.aim_at(self.next);
        } else if self.is_aside() {
            self.leave_refuge();
        } else {
            (self.need, self.seconds_unseen) = (Need::Path, 0.0);
        }
    }

    /// A leg along the border of costly ground may dip into that unseen. Gives whether the corner is in sight with all
    /// ground open, and if so leaves it open.
    fn open_leg(&mut self, graph: &Graph) -> bool {
        let Itinerary { terms, route, .. } = &mut *self.itinerary;
        let open = (1..64).filter(|area| terms.excluded_areas >> area & 1 == 0);
        let costliest: u8 = open.fold(0, |costliest, area| terms.costlier(costliest, area));
        let area: u8 = std::mem::replace(&mut route.corners[self.next].area, costliest);
        let is_in_sight: bool = self.can_see(graph, self.next);
        self.itinerary.route.corners[self.next].area = if is_in_sight { costliest } else { area };
        is_in_sight
    }

    /// Whether it has been pushed a short way back round a corner.
    fn is_behind(&self, corner: &Corner) -> bool {
        let (offset, radius) = ((self.place.point - corner.point()).as_vec2(), self.traits.radius);
        corner.onwards.perp_dot(offset) * corner.turn.signum() > 1e-3 * radius
            && offset.dot(corner.onwards) < radius
            && offset.length() < 10.0 * radius
    }

    /// A point beside its corner. Opposite streams have a corner on opposite hands, so one of them takes it wide, and
    /// they pass in lanes.
    #[inline(always)]
    fn aim(&self) -> DVec2 {
        let lane: f32 = if self.corner.turn < 0.0 { self.lane } else { 0.0 };
        self.corner.point() + self.corner.room.clamp_length_max(CLEARANCE * self.traits.radius + lane).as_dvec2()
    }

    /// The more traffic there is, the wider its lane.
    #[inline(always)]
    pub fn choose_lane(&mut self, oncoming: u8, seconds: f32) {
        let radii: f32 = (2.0 * f32::from(oncoming) + 8.0 * self.impatience).fmin(WIDEST_LANE);
        let change: f32 = radii * self.traits.radius - self.lane;
        self.lane += change * seconds / if change > 0.0 { WIDENING } else { NARROWING };
    }

    #[inline(always)]
    fn velocity_to_corner(&mut self, seconds: f32) -> Vec2 {
        let distance: f32 = (self.corner.point() - self.place.point).as_vec2().length();
        let direction: Vec2 = (self.aim() - self.place.point).as_vec2().normalize_or_zero();
        self.distance_left = distance + self.corner.distance_left;
        let braking: f32 = 2.0 * BRAKING * self.traits.acceleration;
        let mut to_stop: f32 = (self.distance_left - self.stop_distance()).fmax(0.0);
        if self.corner.link.is_some() {
            let short: Option<f32> = self.ticket.and_then(|ticket| ticket.stand_off(self.traits.radius));
            let short: Option<f32> = short.or(self.traits.manual_links.then_some(0.0));
            to_stop = short.map_or(self.distance_left, |short| (distance - short).fmax(0.0));
        } else if to_stop == 0.0 && !self.is_on_last_floor() {
            to_stop = self.distance_left;
        }
        let room: f32 = to_stop.fmin(distance + self.corner.run_out);
        // Braking takes effect a step late.
        let lag: f32 = braking * seconds / 4.0;
        let speed: f32 = ((braking * room + lag * lag).sqrt() - lag).fmin(to_stop / seconds).fmin(self.traits.speed);
        direction * speed
    }
}
