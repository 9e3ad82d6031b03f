//! When a walker counts as having arrived, when as blocked, and when it sets off again.

use glam::{DVec2, Vec2, Vec3Swizzles};

use super::avoidance::Findings;
use super::neighbours::{Disc, Nearby, Surroundings};
use super::refuge::Courtesy;
use super::route::RouteEnd;
use super::walker::{Need, Order, Search, SimulatedWalker, Stage};
use crate::util::maths::SameBits;

/// A walker is at a point when it is within this share of its radius.
const TOLERANCE: f32 = 0.1;
/// A gathering has no more room if its walkers cover this share of the ground.
const FULL: f32 = 0.47;

// These are in seconds.
/// How long one that rests must be left in peace before it goes back.
const PEACE: f32 = 0.6;
/// How long those who will not move must hold one up before it does something about them.
const SETTLING: f32 = 0.25;
/// After this long with no progress, whatever a walker is trying has failed.
pub(super) const GIVING_UP: f32 = 4.0;

impl SimulatedWalker {
    /// After each step of a walker that has a route.
    #[inline(always)]
    pub fn take_stock(
        &mut self,
        findings: &Findings,
        is_free: bool,
        (around, nearby): (&Surroundings<'_>, &Nearby),
        seconds: f32,
    ) {
        let radius: f32 = self.traits.radius;
        self.seconds_waited += seconds;
        self.has_rivals |= findings.sees_rival;
        if let Some(blocked) = &mut self.seconds_blocked {
            *blocked += seconds;
        }
        if let Stage::Resting(distance) = self.stage {
            if self.is_aside() {
                return;
            }
            if !is_free {
                self.seconds_waited = 0.0;
            } else if self.has_waited_another(PEACE, seconds) {
                let is_calm: bool =
                    self.seconds_waited > 10.0 * PEACE && self.order == Order::Target(self.itinerary.route.target);
                self.returns = if is_calm { 0 } else { self.returns };
                self.seconds_waited = self.seconds_waited.fmin(20.0 * PEACE);
                self.consider_returning(distance, around, nearby);
            }
            return;
        }
        let stride: f32 = (0.5 * radius).fmin(0.05 * self.traits.speed);
        if self.distance_left <= self.least_distance_left - stride {
            (self.least_distance_left, self.seconds_waited) = (self.distance_left, 0.0);
            self.seconds_blocked.take_if(|_| self.impatience == 0.0 && !findings.meets_fixture);
        }
        // One that has been pushed far back starts afresh.
        self.least_distance_left = self.least_distance_left.fmax(self.distance_left - 4.0 * radius);
        // A target that trembles cannot be caught, so near is near enough for one that gets no nearer.
        let tolerance: f32 = if self.seconds_waited > 4.0 * SETTLING { radius } else { TOLERANCE * radius };
        if self.distance_left <= self.stop_distance() + tolerance && self.is_on_last_floor() {
            self.arrive();
        } else if self.seconds_waited >= SETTLING && !self.is_aside() {
            self.face_delay(findings, around, seconds);
        }
    }

    /// A refuge and the edge of a closed area are to be reached, whatever its options say.
    #[inline(always)]
    pub fn stop_distance(&self) -> f32 {
        if self.is_aside() || self.order == Order::Stand { 0.0 } else { self.traits.stop_distance }
    }

    /// One that goes back to a shared goal pushes nobody. So a gathering comes to rest.
    #[inline(always)]
    pub fn is_meek(&self) -> bool {
        self.stage == Stage::Returning && self.has_rivals
    }

    /// How far its target may move before one that has come to rest sets off again. That grows each time, so a
    /// trembling target is soon ignored, and one that is moved once is followed closely.
    pub fn target_slack(&self) -> f32 {
        let radii: f32 =
            if self.has_rivals { 2.0 } else { (TOLERANCE * f32::from(1_u8 << self.returns.min(4))).fmin(1.5) };
        radii * self.traits.radius
    }

    /// For one whose every way is shut. It searches again from time to time, and less often the longer that lasts.
    pub fn wait_for_opening(&mut self) {
        self.rest_blocked();
        let pause: f32 = self.seconds_blocked.map_or(0.0, |blocked| blocked / 8.0).clamp(4.0 * SETTLING, GIVING_UP);
        (self.search, self.seconds_to_review) = (Search::RoundFixtures, pause);
    }

    /// It waits where it is, and says so.
    fn rest_blocked(&mut self) {
        self.seconds_blocked.get_or_insert(self.seconds_waited);
        self.rest();
    }

    /// Whether the last step took `seconds_waited` past a multiple of `interval`.
    #[inline(always)]
    fn has_waited_another(&self, interval: f32, seconds: f32) -> bool {
        (self.seconds_waited / interval) as u32 != ((self.seconds_waited - seconds) / interval) as u32
    }

    /// Whether the rest of its route takes no link, and stays at its height or is one straight slope.
    pub fn is_on_last_floor(&self) -> bool {
        let ahead = self.corners_ahead();
        let slope: f32 = if ahead.len() == 1 { self.distance_left } else { 0.0 };
        ahead.iter().all(|corner| corner.link.is_none())
            && (self.goal.y - self.level).abs() <= self.traits.height / 2.0 + slope
    }

    /// It stops at its own goal's gathering, and looks for a way round any others that will not move.
    #[inline(never)]
    fn face_delay(&mut self, findings: &Findings, around: &Surroundings<'_>, seconds: f32) {
        let is_due: bool = self.has_waited_another(SETTLING, seconds);
        let is_near: bool = self.distance_left <= 2.0 * self.distance_to_goal() + 4.0 * self.traits.radius;
        if findings.meets_gathering || (findings.meets_fixture && self.is_meek()) {
            if is_due && is_near && (findings.meets_arrived || self.is_meek()) && self.is_on_last_floor() {
                self.circle_or_arrive(around);
            } else if is_due && self.seconds_waited > 4.0 * SETTLING && self.is_route_current() {
                self.rest_blocked();
            }
            return;
        }
        let is_news: bool = self.search != Search::RoundFixtures || self.has_waited_another(4.0 * SETTLING, seconds);
        // Those further back in a queue do not see what holds it up.
        if (findings.meets_fixture && is_due && is_news) || self.has_waited_another(GIVING_UP, seconds) {
            (self.need, self.search) = (self.need.max(Need::Review), Search::RoundFixtures);
        }
    }

    /// Those who come from one side would otherwise stop in a long heap there.
    fn circle_or_arrive(&mut self, around: &Surroundings<'_>) {
        let (distance, offset) = (self.distance_to_goal(), self.place.point.as_vec2() - self.goal.xz());
        let (covered, lean) = around.grid.survey(self.goal.xz(), distance, &self.disc(0));
        let has_room: bool = covered < FULL && distance > 4.0 * self.traits.radius && !self.is_meek();
        if !has_room || self.seconds_waited > GIVING_UP {
            self.arrive();
        } else if self.circling == 0.0 {
            self.circling = offset.perp_dot(lean).signum();
        }
    }

    #[cold]
    fn arrive(&mut self) {
        if self.itinerary.route.end == RouteEnd::Unfinished && !self.is_aside() {
            self.need = Need::Path;
        } else if self.is_aside() || self.order == Order::Stand || self.is_route_current() {
            self.seconds_blocked = None;
            self.rest();
        }
    }

    /// Whether its route leads to where it is now meant to go.
    fn is_route_current(&self) -> bool {
        let slack: f32 = self.target_slack().fmax(self.traits.radius);
        matches!(self.order, Order::Target(target) if target.distance(self.itinerary.route.target) <= slack)
    }

    fn rest(&mut self) {
        (self.stage, self.seconds_waited, self.circling) = (Stage::Resting(self.distance_to_goal()), 0.0, 0.0);
        self.ticket = None;
    }

    pub fn distance_to_goal(&self) -> f32 {
        self.place.point.as_vec2().distance(self.goal.xz())
    }

    /// It goes back if it has been pushed off, and closes up if those who were in its way have left.
    fn consider_returning(&mut self, rested_at: f32, around: &Surroundings<'_>, nearby: &Nearby) {
        let (center, radius, distance) = (self.place.point.as_vec2(), self.traits.radius, self.distance_to_goal());
        let is_blocked: bool = self.seconds_blocked.is_some();
        if distance <= self.traits.stop_distance + radius && !is_blocked && self.is_on_last_floor() {
            return;
        }
        let towards: Vec2 = if is_blocked { self.corner.position.xz() } else { self.goal.xz() };
        let is_in_way = |disc: &Disc| {
            let gap = |radii: f32| around.bodies.distance_to(disc, center.move_towards(towards, radii * radius));
            [1.0, 2.0, 3.0, 4.0].into_iter().any(|radii| gap(radii) < radius.fmin(gap(0.0)))
        };
        let is_pushed_off: bool =
            distance > rested_at + radius * if rested_at < self.traits.stop_distance + radius { 1.0 } else { 4.0 };
        let is_way_clear = || !nearby.indices().iter().any(|&index| is_in_way(around.grid.disc(index)));
        // One that is blocked at a link cannot tell from here whether the far end has cleared.
        let is_at_link: bool = self.corner.link.is_some() && center.distance(towards) < 4.0 * radius;
        if is_pushed_off || (self.returns < 8 && !is_at_link && is_way_clear()) {
            self.set_off_again();
        }
    }

    #[cold]
    pub fn set_off_again(&mut self) {
        if matches!(self.courtesy, Courtesy::Cornered(_)) {
            self.courtesy = Courtesy::None;
        }
        self.stage = if self.seconds_blocked.is_some() { Stage::Underway } else { Stage::Returning };
        (self.returns, self.seconds_waited) = (self.returns.saturating_add(1), 0.0);
        self.aim_at(self.next);
        (self.least_distance_left, self.seen_from, self.seconds_unseen) = (self.distance_left, DVec2::NAN, 1.0);
    }
}
