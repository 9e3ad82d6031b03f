//! Crossing off-mesh links.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::arrival::GIVING_UP;
use super::neighbours::{Disc, Nearby, Role, Surroundings};
use super::walker::{Claim, Footing, Need, Order, SimulatedWalker};
use crate::navmesh::graph::{Graph, LinkEnd};
use crate::navmesh::{DROP_LINK, JUMP_LINK, LinkCurve};
use crate::util::maths::SameBits;

/// The shares of a step that are tried, where another is in the way.
const STEP_SHARES: [f32; 5] = [1.0, 0.5, 0.25, 0.1, 0.02];

/// A walker's way along an off-mesh link: straight to its start, and then along its curve.
#[derive(Clone, Copy, Default)]
pub(super) struct LinkCrossing {
    pub id: u32,
    /// Where the walker stood, the link's start and its end.
    pub points: [Vec3; 3],
    /// How far it has come, and how far it is in all.
    pub distance: f32,
    pub length: f32,
    /// Whether it is going back to where it stood.
    pub is_returning: bool,
    /// How fast it is rising.
    pub climb_rate: f32,
    /// The number of the update in which it began. It lasts beyond that one, so that the host sees it.
    pub first_update: u64,
}

/// Whether a link is one of the navigator's drops and jumps.
pub(super) fn is_leap(id: u32) -> bool {
    matches!(id, DROP_LINK | JUMP_LINK)
}

impl LinkCrossing {
    pub fn destination(&self) -> Vec3 {
        self.points[if self.is_returning { 0 } else { 2 }]
    }

    pub fn progress(&self) -> f32 {
        (self.distance / self.length.fmax(f32::MIN_POSITIVE)).fmin(1.0)
    }

    pub fn distance_left(&self) -> f32 {
        if self.is_returning { self.distance } else { self.length - self.distance }
    }

    fn point_at(&self, curve: &LinkCurve, distance: f32) -> Vec3 {
        let [stood, start, end] = self.points;
        match distance - stood.distance(start) {
            _ if distance >= self.length => end,
            along if along >= 0.0 => curve.point_at(along),
            _ => stood.move_towards(start, distance),
        }
    }
}

impl SimulatedWalker {
    /// The link that its route takes from its corner. It may have moved or gone since the route was planned.
    pub fn link_ahead(&self, graph: &Graph) -> Option<LinkEnd> {
        let [start, end, ..] = self.corners_ahead() else { return None };
        let (rules, slack) = (self.itinerary.terms.rules(graph), f64::from(graph.tolerances.cell_size));
        let is_wanted = |link: &LinkEnd| {
            let link: LinkEnd = link.between([start.point(), end.point()]);
            link.places.iter().zip([start, end]).all(|(&place, corner)| {
                place.point.distance(corner.point()) <= slack
                    && graph.tolerances.is_same_floor(graph.height(place), corner.position.y)
            })
        };
        // The next piece of a wide link may be within the slack too, but only the route's own way is known to be clear.
        let miss = |link: &LinkEnd| {
            let [first, last] = link.between([start.point(), end.point()]).places;
            first.point.distance_squared(start.point()) + last.point.distance_squared(end.point())
        };
        let links = graph
            .links_round(start.point(), slack)
            .filter(|link| Some(link.id) == start.link && rules.may_depart(link));
        links.copied().filter(is_wanted).min_by(|first, second| miss(first).total_cmp(&miss(second)))
    }

    /// Whether it is near enough to its link's start. A host's animation needs to start at the very place.
    pub fn is_at_link(&self, graph: &Graph) -> bool {
        let radii: f32 = if self.traits.manual_links && self.seconds_waited < 0.3 { 0.1 } else { 1.0 };
        self.place.point.distance(self.corner.point()) <= f64::from(radii * self.traits.radius)
            && graph.tolerances.is_same_floor(self.level, self.corner.position.y)
    }

    #[cold]
    pub fn enter_link(&mut self, graph: &Graph, update: u64) {
        // A chaser's route is always a little old. It will do unless the target has moved by much of its length.
        let is_current: bool = match self.order {
            Order::Target(target) => target.distance(self.itinerary.route.target) <= self.distance_left / 2.0,
            _ => true,
        };
        let Some(link) = self.link_ahead(graph).filter(|_| is_current) else {
            return self.need = Need::Path;
        };
        let link: LinkEnd = link.between([0, 1].map(|index| self.corners_ahead()[index].point()));
        let [start, end]: [Vec3; 2] = link.places.map(|place| graph.position(place).0.into());
        let length: f32 =
            self.position().distance(start) + LinkCurve::new(link.id, [start, end], &graph.tolerances).length();
        let points: [Vec3; 3] = [self.position(), start, end];
        let crossing = LinkCrossing { id: link.id, points, length, first_update: update, ..LinkCrossing::default() };
        (self.footing, self.area, self.ticket) = (Footing::Link(crossing), link.area, None);
        (self.seconds_waited, self.seconds_blocked) = (0.0, None);
        self.aim_at(self.next + 1);
        self.distance_left = self.corner.distance_left + length;
        if self.traits.manual_links {
            (self.velocity, self.claim.intent) = (Vec2::ZERO, Vec2::ZERO);
            self.face_along(crossing, f32::INFINITY);
        }
    }

    /// Whether it stands at a link's start until the host has animated the crossing.
    #[inline(always)]
    pub fn awaits_host(&self) -> bool {
        self.traits.manual_links && matches!(self.footing, Footing::Link(crossing) if crossing.distance == 0.0)
    }

    /// Moves along its link as far as the others let it, and gives whether it has come to an end. One that they hold
    /// up for long turns round.
    #[inline(never)]
    pub fn cross(
        &mut self,
        mut crossing: LinkCrossing,
        (graph, around, nearby): (&Graph, &Surroundings<'_>, &Nearby),
        number: u32,
        (seconds, update): (f32, u64),
    ) -> bool {
        if update == crossing.first_update || self.awaits_host() {
            return false;
        }
        let curve = LinkCurve::new(crossing.id, [crossing.points[1], crossing.points[2]], &graph.tolerances);
        let (from, own) = (self.position(), self.disc(number));
        let stride: f32 = self.traits.speed * if crossing.is_returning { -seconds } else { seconds };
        let steps = STEP_SHARES.map(|share| (crossing.distance + stride * share).fmax(0.0).fmin(crossing.length));
        let is_clear = |distance: &f32| {
            let to: Vec3 = crossing.point_at(&curve, *distance);
            let mut others = nearby.indices().iter().map(|&index| around.grid.disc(index));
            others.all(|other| self.keeps_clear(around, (&own, other), to, seconds))
        };
        let distance: f32 = steps.into_iter().find(is_clear).unwrap_or(crossing.distance);
        let (to, intent) = (crossing.point_at(&curve, distance), crossing.point_at(&curve, steps[0]) - from);
        self.seconds_waited = if distance == steps[0] { 0.0 } else { self.seconds_waited + seconds };
        (crossing.distance, crossing.climb_rate) = (distance, (to.y - from.y) / seconds);
        (self.place.point, self.level) = (to.xz().as_dvec2(), to.y);
        // Rounding of the positions must not show as speed.
        self.velocity = ((to - from).xz() / seconds).clamp_length_max(self.traits.speed);
        let (intent, priority) = ((intent.xz() / seconds).clamp_length_max(self.traits.speed), self.traits.priority);
        self.claim = Claim {
            intent,
            rank: 0.0,
            insistence: 1.0,
            owner: number,
            seconds_stuck: self.seconds_waited,
            hops: 0,
            priority,
        };
        self.face_along(crossing, seconds);
        self.distance_left = crossing.distance_left() + if self.next == 0 { 0.0 } else { self.corner.distance_left };
        let has_ended: bool = crossing.distance_left() <= 0.0;
        if self.seconds_waited > GIVING_UP && !has_ended {
            (crossing.is_returning, self.seconds_waited) = (!crossing.is_returning, 0.0);
        }
        self.footing = Footing::Link(crossing);
        has_ended
    }

    /// As on the ground, it keeps to its own half of each gap. It comes to another's height only well clear of it.
    fn keeps_clear(&self, around: &Surroundings<'_>, (own, other): (&Disc, &Disc), to: Vec3, seconds: f32) -> bool {
        let is_level_with = |level: f32| other.span[0] < level + self.traits.height && level < other.span[1];
        let is_unseen: bool = other.number == own.number || other.frame != own.frame || other.role == Role::Landing;
        if is_unseen || around.layers.of(own.layer).ignores(other.layer) || !is_level_with(to.y) {
            return true;
        }
        let [before, after] = [own.center, to.xz()].map(|point| around.bodies.distance_to(other, point) - own.radius);
        if is_level_with(self.level) {
            // The other may step anywhere in its own half, so passing it at a distance is not enough.
            let closing: f32 = (to.xz() - own.center).dot((other.center - own.center).normalize_or_zero());
            after >= before.fmin(before / 2.0) && (other.is_fixed() || closing <= before.fmax(0.0) / 2.0)
        } else {
            after >= (-other.velocity.dot((other.center - to.xz()).normalize_or_zero()) * seconds).fmax(0.0)
        }
    }

    fn face_along(&mut self, crossing: LinkCrossing, seconds: f32) {
        let along: Vec2 =
            (crossing.points[2] - crossing.points[1]).xz() * if crossing.is_returning { -1.0 } else { 1.0 };
        match along.try_normalize() {
            Some(along) if self.traits.turn_rate == 0.0 => self.heading = along,
            Some(along) if seconds.is_finite() => self.turn_towards(along, seconds),
            _ => {}
        }
    }

    /// Goes to the end of its link, or to where it stood if it has turned round. It has yet to find its place there.
    pub fn leave_link(&mut self) {
        let Footing::Link(crossing) = self.footing else { return };
        let end: Vec3 = crossing.destination();
        (self.footing, self.place.point, self.level) = (Footing::Navmesh, end.xz().as_dvec2(), end.y);
        (self.needs_place, self.seconds_waited) = (true, 0.0);
        if crossing.is_returning {
            self.drop_route();
            self.ask_for_path();
        } else if self.next != 0 {
            self.aim_at(self.next);
            if self.corner.link.is_none() && self.corner.onwards != Vec2::ZERO {
                self.advance();
            }
            self.least_distance_left = self.distance_left;
        }
    }
}
