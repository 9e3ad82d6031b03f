//! When a walker counts as having arrived, and when it sets off again.

use glam::{DVec2, Vec2};

use super::avoidance::Findings;
use super::neighbours::{Disc, Nearby, NeighbourGrid};
use super::route::RouteEnd;
use super::walker::{Need, SimulatedWalker, Stage};
use crate::navmesh::graph::closest_on_segment;

/// A walker is at a point when it is within this share of its radius.
const TOLERANCE: f32 = 0.1;
/// How long one that rests must be left in peace before it goes back, in seconds.
const PEACE: f32 = 0.6;
/// How long a gathering must hold one up before it stops there or goes round, in seconds.
const SETTLING: f32 = 0.25;
/// The longest that it goes round without coming nearer, in seconds.
const LONGEST_CIRCLING: f32 = 4.0;
/// One that is pushed this many radii from where it rested has no room to step aside, and slips past the pusher.
const LONGEST_PUSH: f32 = 10.0;
/// A gathering has no more room if its walkers cover this share of the ground.
const FULL: f32 = 0.6;

impl SimulatedWalker {
    /// After each step of a walker that has a route.
    #[inline(always)]
    pub fn take_stock(
        &mut self,
        findings: &Findings,
        is_free: bool,
        grid: &NeighbourGrid,
        nearby: &Nearby,
        seconds: f32,
    ) {
        let radius: f32 = self.traits.radius;
        self.seconds_waited += seconds;
        if let Stage::Resting(distance) = self.stage {
            if !is_free {
                self.seconds_waited = 0.0;
                if !self.has_rivals && self.distance_to_goal() > distance + LONGEST_PUSH * radius {
                    self.seconds_to_slip = (5.0 * radius / self.traits.speed).min(2.0);
                    self.go_back();
                }
            } else if self.has_waited_another(PEACE, seconds) {
                self.returns = if self.seconds_waited > 10.0 * PEACE { 0 } else { self.returns };
                self.seconds_waited = self.seconds_waited.min(20.0 * PEACE);
                self.consider_returning(distance, grid, nearby);
            }
            return;
        }
        self.has_rivals |= findings.sees_rival;
        let stride: f32 = (0.5 * radius).min(0.05 * self.traits.speed);
        if self.distance_left <= self.least_distance_left - stride {
            (self.least_distance_left, self.seconds_waited) = (self.distance_left, 0.0);
        }
        // One that has been pushed far back starts afresh.
        self.least_distance_left = self.least_distance_left.max(self.distance_left - 4.0 * radius);
        let is_there: bool = self.distance_left <= self.traits.stop_distance + TOLERANCE * radius;
        let is_kept_off: bool = findings.meets_gathering || (findings.meets_fixture && self.is_meek());
        if is_there {
            self.arrive();
        } else if is_kept_off && self.has_waited_another(SETTLING, seconds) {
            self.circle_or_arrive(grid);
        }
    }

    /// One that goes back to a shared goal pushes nobody. So a gathering comes to rest.
    #[inline(always)]
    pub fn is_meek(&self) -> bool {
        self.stage == Stage::Returning && self.has_rivals
    }

    /// Whether the last step took `seconds_waited` past a multiple of `interval`.
    #[inline(always)]
    fn has_waited_another(&self, interval: f32, seconds: f32) -> bool {
        (self.seconds_waited / interval) as u32 != ((self.seconds_waited - seconds) / interval) as u32
    }

    /// Those who come from one side would otherwise stop in a long heap there.
    #[cold]
    fn circle_or_arrive(&mut self, grid: &NeighbourGrid) {
        let (distance, offset) = (self.distance_to_goal(), self.place.point.as_vec2() - self.goal);
        let (covered, lean) = grid.survey(self.goal, distance, [self.level, self.level + self.traits.height]);
        let has_room: bool = covered < FULL && distance > 4.0 * self.traits.radius && !self.is_meek();
        if !has_room || self.seconds_waited > LONGEST_CIRCLING {
            self.arrive();
        } else if self.circling == 0.0 {
            self.circling = offset.perp_dot(lean).signum();
        }
    }

    #[cold]
    fn arrive(&mut self) {
        if self.itinerary.route.end == RouteEnd::Unfinished {
            self.need = Need::Path;
        } else if self.is_route_current() {
            (self.stage, self.seconds_waited, self.circling) = (Stage::Resting(self.distance_to_goal()), 0.0, 0.0);
        }
    }

    fn distance_to_goal(&self) -> f32 {
        self.place.point.as_vec2().distance(self.goal)
    }

    /// It goes back if it has been pushed off, and closes up if those who were nearer have left.
    fn consider_returning(&mut self, rested_at: f32, grid: &NeighbourGrid, nearby: &Nearby) {
        let (center, radius, distance) = (self.place.point.as_vec2(), self.traits.radius, self.distance_to_goal());
        if distance <= self.traits.stop_distance + radius {
            return;
        }
        let way: [DVec2; 2] = [center, center.move_towards(self.goal, 4.0 * radius)].map(|point| point.as_dvec2());
        let is_in_way = |disc: &Disc| {
            let nearest: Vec2 = closest_on_segment(way, disc.center.as_dvec2()).as_vec2();
            nearest.distance(center) > 0.2 * radius && nearest.distance(disc.center) < radius + disc.radius
        };
        let is_pushed_off: bool =
            distance > rested_at + radius * if rested_at < self.traits.stop_distance + radius { 1.0 } else { 4.0 };
        if is_pushed_off || (self.returns < 8 && !nearby.indices().iter().any(|&index| is_in_way(grid.disc(index)))) {
            self.go_back();
        }
    }

    #[cold]
    fn go_back(&mut self) {
        (self.stage, self.returns, self.seconds_waited) = (Stage::Returning, self.returns.saturating_add(1), 0.0);
        self.aim_at(self.next);
        (self.least_distance_left, self.seen_from, self.seconds_unseen) = (self.distance_left, DVec2::NAN, 1.0);
    }
}
