//! The part of a path that a walker keeps.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::traits::PathTerms;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::{Rules, Stretch, Waypoint};
use crate::util::maths::SameBits;

/// A longer path is planned again before these run out. So a route has one size, and planning allocates nothing.
pub(super) const MAX_CORNERS: usize = 32;
/// The furthest that a walker swings out at a corner: in radii, and as a share of the way to the next wall.
pub(super) const WIDEST_LANE: f32 = 16.0;
const LANE_SHARE: f32 = 0.8;
/// The most polygons that the way to that wall crosses, and that a leg's cost is read from.
const LONGEST_LOOK: usize = 32;
const LONGEST_LEG: usize = 256;
/// A bend is made of up to this many corners.
const BEND_CORNERS: usize = 6;
/// A walker dodges on to no ground that costs more than this many times what its route does.
const SHUNNED: f32 = 1.5;

/// A point of a path, from any search.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub place: Place,
    /// The link that leads on from here.
    pub link: Option<u32>,
}

impl From<&Waypoint> for Stop {
    fn from(waypoint: &Waypoint) -> Self {
        Self { place: waypoint.place, link: waypoint.link.map(|link| link.id) }
    }
}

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
    /// A walker comes here no faster than lets it stop within this distance.
    pub run_out: f32,
    /// Leads away from what the path turns round, as far as a walker may swing out.
    pub room: Vec2,
    /// The costliest area on the way here.
    pub area: u8,
}

impl Corner {
    #[inline(always)]
    pub fn point(&self) -> DVec2 {
        self.position.xz().as_dvec2()
    }

    /// The unit direction that halves the corner's outer angle.
    pub fn outwards(&self) -> Vec2 {
        let cosine: f32 = (1.0 - self.turn * self.turn).fmax(0.0).sqrt();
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

impl PathTerms {
    /// The areas that are closed, or much costlier than one on a walker's way.
    pub fn shunned_areas(&self, on_way: u8) -> u64 {
        let most: f32 = SHUNNED * self.cost(on_way);
        self.area_costs.iter().rfold(0, |mask, &cost| mask << 1 | u64::from(cost > most)) | self.closed_areas()
    }

    pub fn costlier(&self, first: u8, second: u8) -> u8 {
        if first == 0 || (second != 0 && self.cost(second) > self.cost(first)) { second } else { first }
    }
}

impl Route {
    /// Keeps the start of a path. `end` is what lies at the end of all of it. The walker may swing out by `lane`.
    pub fn fill(
        &mut self,
        (graph, terms): (&Graph, &PathTerms),
        path: impl Iterator<Item = Stop>,
        end: RouteEnd,
        [radius, lane]: [f32; 2],
    ) {
        let (mut stops, mut rest, mut last) = (ArrayVec::<Stop, MAX_CORNERS>::new(), None, DVec2::ZERO);
        for stop in path {
            // A walker never makes for the first corner, so a link that starts there needs a second.
            if stops.is_empty() && stop.link.is_some() {
                stops.push(Stop { link: None, ..stop });
            }
            if stops.try_push(stop).is_err() {
                *rest.get_or_insert(0.0) += last.distance(stop.place.point);
            }
            last = stop.place.point;
        }
        if let [only] = stops[..] {
            stops.push(only);
        }
        self.corners.clear();
        self.corners.extend(stops.iter().map(|&Stop { place, link }| Corner {
            position: graph.position(place).0.into(),
            link,
            ..Corner::default()
        }));
        self.measure(rest.unwrap_or(0.0) as f32, radius);
        let rules: Rules<'_> = terms.rules(graph);
        let has_costs: bool = !rules.is_ground_cheapest();
        for index in 1..stops.len() {
            let (corner, [from, to]) = (&mut self.corners[index], [stops[index - 1], stops[index]]);
            let mut rules: Rules<'_> = rules;
            if has_costs && from.link.is_none() {
                corner.area = costliest_area(&rules, terms, from.place, corner.point());
                rules = terms.rules_without(graph, terms.shunned_areas(corner.area));
            }
            if index + 1 < stops.len() && lane > 0.0 {
                corner.measure_room(&rules, to.place, lane);
            }
        }
        self.is_partial = end == RouteEnd::Nearest;
        self.end = if rest.is_some() { RouteEnd::Unfinished } else { end };
    }

    /// Works out all that follows from the corners' positions. `rest` is the length beyond the last.
    pub fn measure(&mut self, rest: f32, radius: f32) {
        let last: usize = self.corners.len() - 1;
        (self.corners[last].distance_left, self.corners[last].link) = (rest, None);
        self.corners[last].run_out = rest;
        for index in (0..last).rev() {
            let [corner, next] = &mut self.corners[index..index + 2] else { unreachable!() };
            let leg: Vec3 = next.position - corner.position;
            corner.onwards = leg.xz().normalize_or_zero();
            corner.distance_left = next.distance_left + corner.link.map_or(leg.xz().length(), |_| leg.length());
            next.turn = (next.onwards.distance(corner.onwards) / 2.0).copysign(corner.onwards.perp_dot(next.onwards));
        }
        // It takes a bend slowly enough to swing out by no more than its radius. A wall's end makes several corners.
        for index in (1..last).rev() {
            let (inwards, here) = (self.corners[index - 1].onwards, self.corners[index].distance_left);
            let bend = self.corners[index..last].iter().take(BEND_CORNERS).map(|later| {
                (here - later.distance_left) / 2.0
                    + 0.7 * radius / (later.onwards.distance_squared(inwards) / 2.0).fmax(1e-6)
            });
            let next: &Corner = &self.corners[index + 1];
            self.corners[index].run_out = bend.fold(here - next.distance_left + next.run_out, f32::fmin);
        }
    }
}

/// A path that turns at the corner of an area only touches it, which does not count.
fn costliest_area(rules: &Rules<'_>, terms: &PathTerms, from: Place, to: DVec2) -> u8 {
    let (mut costliest, touch) = (0_u8, 4.0 * rules.graph.tolerances.rounding(to));
    let visit = |stretch: Stretch| {
        costliest = terms.costlier(costliest, if stretch.length > touch { stretch.area } else { 0 });
        ControlFlow::Continue(())
    };
    rules.walk_visiting(from, to, LONGEST_LEG, visit).ok();
    terms.costlier(costliest, if costliest == 0 { rules.graph.area(from.polygon) } else { 0 })
}
