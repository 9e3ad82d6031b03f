//! Crossing off-mesh links.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::walker::{Footing, LinkCrossing, Need, SimulatedWalker};
use crate::navmesh::graph::{Graph, LinkEnd};
use crate::navmesh::{DROP_LINK, JUMP_LINK};

impl LinkCrossing {
    /// A host's link is straight. A drop starts level, and a jump rises by a fifth of its width.
    fn point_at(&self, progress: f32) -> Vec3 {
        let [start, end] = self.ends;
        let bulge: f32 = match self.id {
            DROP_LINK => (start.y - end.y).max(0.0),
            JUMP_LINK => 0.8 * start.xz().distance(end.xz()) + (end.y - start.y).abs(),
            _ => 0.0,
        };
        start.lerp(end, progress) + Vec3::Y * (bulge * progress * (1.0 - progress))
    }

    /// The share of the link that is crossed in a second.
    fn rate(&self, speed: f32) -> f32 {
        speed / self.ends[0].distance(self.ends[1]).max(1e-6)
    }

    pub fn velocity(&self, speed: f32) -> Vec3 {
        // The way is a parabola, so this difference is its exact slope.
        (self.point_at(self.progress + 0.5) - self.point_at(self.progress - 0.5)) * self.rate(speed)
    }
}

impl SimulatedWalker {
    #[inline(always)]
    pub fn is_at_link(&self) -> bool {
        self.corner.link.is_some()
            && self.next != 0
            && self.place.point.distance_squared(self.corner.point()) <= f64::from(self.link_reach()).powi(2)
    }

    /// How near to a link's start is near enough. A host's animation needs to start at the very place.
    fn link_reach(&self) -> f32 {
        self.traits.radius * if self.traits.manual_links && self.seconds_waited < 0.3 { 0.1 } else { 1.0 }
    }

    /// The link may have moved or gone since the route was planned.
    #[cold]
    pub fn enter_link(&mut self, graph: &Graph, update: u64) {
        let (start, end) = (self.corner, self.itinerary.route.corners[self.next + 1]);
        let (rules, slack) = (self.itinerary.terms.rules(graph), f64::from(graph.tolerances.cell_size));
        let is_wanted = |link: &&LinkEnd| {
            Some(link.id) == start.link
                && link.places[0].point.distance(start.point()) <= slack
                && link.places[1].point.distance(end.point()) <= slack
                && graph.tolerances.is_same_floor(graph.height(link.places[0]), self.level)
                && rules.may_depart(link)
        };
        match graph.links_round(start.point(), slack).find(is_wanted) {
            Some(link) if self.is_route_current() => {
                let ends: [Vec3; 2] = [self.position(), graph.position(link.places[1]).0.into()];
                let crossing = LinkCrossing { id: link.id, ends, progress: 0.0, first_update: update };
                (self.footing, self.area) = (Footing::Link(crossing), link.area);
                self.aim_at(self.next + 1);
                self.cross(crossing, 0.0, update);
            }
            _ => self.need = Need::Path,
        }
    }

    /// The speed at which it crosses a link by itself.
    pub fn link_speed(&self) -> f32 {
        if self.traits.manual_links { 0.0 } else { self.traits.speed }
    }

    /// Moves along its link, and gives whether it has come to the end.
    pub fn cross(&mut self, mut crossing: LinkCrossing, seconds: f32, update: u64) -> bool {
        if update != crossing.first_update {
            crossing.progress = (crossing.progress + crossing.rate(self.link_speed()) * seconds).min(1.0);
        }
        let (position, [start, end]) = (crossing.point_at(crossing.progress), crossing.ends);
        (self.footing, self.place.point, self.level) = (Footing::Link(crossing), position.xz().as_dvec2(), position.y);
        self.velocity = crossing.velocity(self.link_speed()).xz();
        self.heading = (end - start).xz().normalize_or(self.heading);
        if self.next != 0 {
            self.distance_left = self.corner.distance_left + (1.0 - crossing.progress) * start.distance(end);
        }
        crossing.progress == 1.0
    }

    /// Goes to the end of its link. It still has to find its place there.
    pub fn leave_link(&mut self, crossing: LinkCrossing) {
        let end: Vec3 = crossing.ends[1];
        (self.footing, self.place.point, self.level) = (Footing::Navmesh, end.xz().as_dvec2(), end.y);
        (self.needs_place, self.seconds_waited) = (true, 0.0);
        if self.next != 0 {
            self.aim_at(self.next);
            if self.corner.link.is_none() && self.corner.onwards != Vec2::ZERO {
                self.advance();
            }
        }
    }
}
