//! The part of a path that a walker keeps.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use crate::navmesh::graph::Place;
use crate::navmesh::search::{Rules, Waypoint};

/// A longer path is planned again before these run out. So a route has one size, and planning allocates nothing.
pub(super) const MAX_CORNERS: usize = 32;
/// The furthest that a walker swings out at a corner: in radii, and as a share of the way to the next wall.
pub(super) const WIDEST_LANE: f32 = 16.0;
const LANE_SHARE: f32 = 0.8;
/// The most polygons that the way to that wall crosses.
const LONGEST_LOOK: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    /// In Recast space, on the navmesh.
    pub position: Vec3,
    /// The link that leads from here to the next corner.
    pub link: Option<u32>,
    /// The length of the whole path from here on.
    pub distance_left: f32,
    /// The unit direction in which the path leaves, in plan. It is zero at the end.
    pub onwards: Vec2,
    /// The sine of half the angle by which the path turns here. It is negative for a turn to the right.
    pub turn: f32,
    /// Leads away from what the path turns round, as far as a walker may swing out.
    pub room: Vec2,
}

impl Corner {
    #[inline(always)]
    pub fn point(&self) -> DVec2 {
        self.position.xz().as_dvec2()
    }

    /// The unit direction that halves the corner's outer angle.
    pub fn outwards(&self) -> Vec2 {
        let cosine: f32 = (1.0 - self.turn * self.turn).max(0.0).sqrt();
        -(self.onwards.perp() * cosine.copysign(self.turn) + self.onwards * self.turn.abs())
    }

    fn measure_room(&mut self, rules: &Rules<'_>, place: Place, most: f32) {
        if self.link.is_none() {
            let end = rules.walk(place, place.point + (self.outwards() * (most / LANE_SHARE)).as_dvec2(), LONGEST_LOOK);
            self.room = end.map_or(Vec2::ZERO, |end| (end.place.point - place.point).as_vec2() * LANE_SHARE);
        }
    }
}

/// What lies at a route's last corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum RouteEnd {
    #[default]
    Target,
    /// The nearest place to a target that cannot be reached.
    Nearest,
    /// More path, which did not fit or which the search had no nodes left for.
    Unfinished,
}

#[derive(Clone, Default)]
pub(super) struct Route {
    /// The first is where the walker was when it asked.
    pub corners: ArrayVec<Corner, MAX_CORNERS>,
    pub end: RouteEnd,
    /// Whether the whole path ends short of the target.
    pub is_partial: bool,
    /// The target that it was planned for, in Recast space.
    pub target: Vec3,
}

impl Route {
    /// Keeps the start of a path. `end` is what lies at the end of all of it.
    pub fn fill(&mut self, rules: &Rules<'_>, path: &[Waypoint], end: RouteEnd, radius: f32) {
        let corner = |waypoint: &Waypoint| Corner {
            position: rules.graph.position(waypoint.place).0.into(),
            link: waypoint.link.map(|link| link.id),
            ..Corner::default()
        };
        self.corners.clear();
        // A walker never makes for the first corner, so a link that starts there needs a second.
        self.corners.extend(
            path.first().map(corner).filter(|first| first.link.is_some()).map(|first| Corner { link: None, ..first }),
        );
        let (added, kept) = (self.corners.len(), self.corners.remaining_capacity());
        self.corners.extend(path.iter().take(kept).map(corner));
        if let [only] = self.corners[..] {
            self.corners.push(only);
        }
        let rest = path.windows(2).skip(kept - 1).map(|leg| leg[0].place.point.distance(leg[1].place.point));
        let last: usize = self.corners.len() - 1;
        (self.corners[last].distance_left, self.corners[last].link) = (rest.sum::<f64>() as f32, None);
        for index in (0..last).rev() {
            let [corner, next] = &mut self.corners[index..index + 2] else { unreachable!() };
            let leg: Vec3 = next.position - corner.position;
            corner.onwards = leg.xz().normalize_or_zero();
            corner.distance_left = next.distance_left + corner.link.map_or(leg.xz().length(), |_| leg.length());
            next.turn = (next.onwards.distance(corner.onwards) / 2.0).copysign(corner.onwards.perp_dot(next.onwards));
        }
        for (corner, waypoint) in self.corners[added..last].iter_mut().zip(path).skip(1) {
            corner.measure_room(rules, waypoint.place, WIDEST_LANE * radius);
        }
        self.is_partial = end == RouteEnd::Nearest;
        self.end = if path.len() > kept { RouteEnd::Unfinished } else { end };
    }
}
