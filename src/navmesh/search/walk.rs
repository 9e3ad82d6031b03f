//! A straight walk across the polygons: the navmesh's ray.
//!
//! A shortest path grazes corners and runs along walls, and its points are rounded on their way to the host. So a
//! vertex that is within rounding of the line counts as on it, and the walk may pass round such a vertex on either
//! side.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::DVec2;

use super::rules::Rules;
use super::waypoints::Exhausted;
use crate::navmesh::graph::{Place, PolygonRef, Relief, Side, closest_in_polygon, closest_on_segment, with_ends};
use crate::util::maths::SameBits;

/// The most polygons round one vertex that a walk tries.
const MAX_FAN: usize = 64;

/// The part of a walk that is in one polygon.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    /// Where it starts.
    pub from: Place,
    pub length: f64,
    /// On the very border between two areas, the cheaper one.
    pub area: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct WalkEnd {
    pub place: Place,
    /// The wall that ended the walk early. The navmesh is on its left.
    pub wall: Option<[DVec2; 2]>,
}

struct Line {
    origin: DVec2,
    direction: DVec2,
    length: f64,
    rounding: f64,
}

/// A side that the line crosses or touches.
struct Contact<'a> {
    side: &'a Side,
    ends: [DVec2; 2],
    /// The least and the greatest distance along the line. They differ where the side lies along it.
    span: [f64; 2],
}

impl Line {
    #[inline(always)]
    fn for_each_contact<'a>(&self, sides: &'a [Side], mut visit: impl FnMut(Contact<'a>)) {
        let across = |point: DVec2| self.direction.perp_dot(point - self.origin);
        let along = |point: DVec2| self.direction.dot(point - self.origin);
        let Some(mut side) = sides.last() else { return };
        let mut first: f64 = across(side.start.as_dvec2());
        for following in sides {
            let second: f64 = across(following.start.as_dvec2());
            if first.fmin(second) <= self.rounding && first.fmax(second) >= -self.rounding {
                let ends: [DVec2; 2] = [side.start.as_dvec2(), following.start.as_dvec2()];
                let [from, to] = ends.map(along);
                let crossing: f64 = from + (to - from) * first / (first - second);
                let or_crossing = |vertex: f64| if first * second < 0.0 { crossing } else { vertex };
                let (one, other) = match (first.abs() <= self.rounding, second.abs() <= self.rounding) {
                    (true, true) => (from, to),
                    (true, false) => (from, or_crossing(from)),
                    (false, true) => (or_crossing(to), to),
                    (false, false) => (crossing, crossing),
                };
                let span: [f64; 2] = [one.fmin(other), one.fmax(other)];
                visit(Contact { side, ends, span });
            }
            (side, first) = (following, second);
        }
    }

    fn at(&self, distance: f64) -> DVec2 {
        self.origin + self.direction * distance
    }
}

impl Rules<'_> {
    /// Walks from a place until it is at `target` or meets a wall, through at most `limit` polygons.
    pub fn walk(&self, from: Place, target: DVec2, limit: usize) -> Result<WalkEnd, Exhausted> {
        self.walk_visiting(from, target, limit, |_| ControlFlow::Continue(()))
    }

    /// Whether a walk that has ended is at a place, and not on another floor.
    pub fn has_arrived(&self, end: &WalkEnd, place: Place) -> bool {
        let is_same_floor =
            || self.graph.tolerances.is_same_floor(self.graph.height(end.place), self.graph.height(place));
        end.wall.is_none()
            && (end.place.polygon == place.polygon || self.fan(end.place).contains(&place.polygon) || is_same_floor())
    }

    /// The open polygons that are joined to a place's own at that point, and that one first. Their heights there may
    /// differ by much, as where a wader starts to swim.
    pub fn fan(&self, Place { polygon, point }: Place) -> ArrayVec<PolygonRef, MAX_FAN> {
        let (mut fan, mut tried) = (ArrayVec::from_iter([polygon]), 0);
        while let Some(&polygon) = fan.get(tried) {
            for (side, ends) in with_ends(self.graph.sides(polygon)) {
                if let Some(next) = self.beyond(side)
                    && closest_on_segment(ends, point).distance(point) <= self.graph.tolerances.rounding(point)
                    && !fan.contains(&next)
                {
                    fan.try_push(next).ok();
                }
            }
            tried += 1;
        }
        fan
    }

    /// The cost of the straight walk between two places along the ground, if there is one.
    pub fn walk_cost(&self, from: Place, to: Place, limit: usize) -> Option<f64> {
        let (mut cost, direction) = (0.0_f64, (to.point - from.point).normalize_or_zero());
        let add = |Stretch { from, length, area }: Stretch| {
            let origin = from.point.as_vec2();
            let relief = Relief::of(self.graph, from.polygon, origin);
            let start: DVec2 = from.point - origin.as_dvec2();
            cost += length
                * self.cost(area)
                * f64::from(relief.stretch(start.as_vec2(), (start + direction * length).as_vec2()));
            ControlFlow::Continue(())
        };
        self.strict()
            .walk_visiting(from, to.point, limit, add)
            .ok()
            .filter(|end| self.has_arrived(end, to))
            .map(|_| cost)
    }

    /// As `walk`. `visit` gets each stretch, and may end the walk where that stretch starts.
    #[inline]
    pub fn walk_visiting(
        &self,
        from: Place,
        target: DVec2,
        limit: usize,
        mut visit: impl FnMut(Stretch) -> ControlFlow<()>,
    ) -> Result<WalkEnd, Exhausted> {
        let (direction, length) = (target - from.point).normalize_and_length();
        let rounding: f64 = self.leeway * self.graph.tolerances.rounding(from.point);
        let mut line = Line { origin: from.point, direction, length, rounding };
        let (mut walked, mut polygons_left) = (0.0_f64, limit);
        // The polygons that touch the point that the walk has come to. There is just one, unless that is a vertex.
        let mut fan: ArrayVec<PolygonRef, MAX_FAN> = ArrayVec::new();
        fan.push(from.polygon);
        let mut tried: usize = 0;
        while let Some(&polygon) = fan.get(tried) {
            let tile = self.graph.tile(polygon.slot);
            let (sides, mut area) = (tile.sides(polygon.index), tile.area(polygon.index));
            // Rounding grows with the distance from the origin. The target may be far beyond the navmesh.
            line.rounding = line.rounding.fmax(self.leeway * self.graph.tolerances.rounding(sides[0].start.as_dvec2()));
            let (mut furthest, mut exit) = (walked + 1e-3 * line.rounding, None);
            let (mut cheaper, mut length_beside) = (area, 0.0_f64);
            line.for_each_contact(sides, |Contact { side, span, .. }| {
                if !self.is_open(side.next_area) {
                    return;
                }
                if span[1] > furthest {
                    (furthest, exit) = (span[1], Some(side.next()));
                }
                if side.next_area != area && self.cost(side.next_area) < self.cost(area) {
                    let shared: f64 = span[1].fmin(line.length) - span[0].fmax(walked);
                    (cheaper, length_beside) =
                        if shared > length_beside { (side.next_area, shared) } else { (cheaper, length_beside) };
                }
            });
            if length_beside > (if exit.is_some() { furthest.fmin(line.length) } else { line.length } - walked) / 2.0 {
                area = cheaper;
            }
            let (next, here) = (exit.filter(|_| furthest < line.length), Place { polygon, point: line.at(walked) });
            if let Some(next) = next {
                if visit(Stretch { from: here, length: furthest - walked, area }).is_break() {
                    return Ok(WalkEnd { place: here, wall: None });
                }
                polygons_left = polygons_left.checked_sub(1).filter(|&left| left > 0).ok_or(Exhausted)?;
                fan.clear();
                fan.push(next);
                (walked, tried) = (furthest, 0);
                continue;
            }
            let point: DVec2 = closest_in_polygon(sides, target);
            if exit.is_some() || point.distance_squared(target) <= line.rounding * line.rounding {
                let _ = visit(Stretch { from: here, length: line.length - walked, area });
                return Ok(WalkEnd { place: Place { polygon, point }, wall: None });
            }
            line.for_each_contact(sides, |Contact { side, span, .. }| {
                if let Some(next) = self.beyond(side)
                    && span[1] >= walked - line.rounding
                    && !fan.contains(&next)
                {
                    fan.try_push(next).ok();
                }
            });
            tried += 1;
        }
        Ok(self.find_wall(&line, &fan, walked))
    }

    /// The furthest wall that the line leaves these polygons by. Of two at a vertex, the one that leads nearer the end.
    fn find_wall(&self, line: &Line, polygons: &[PolygonRef], walked: f64) -> WalkEnd {
        let target: DVec2 = line.at(line.length);
        let ahead: DVec2 = line.at(walked);
        // Only polygons that rounding has bent out of shape have no such wall.
        let mut best = (f64::NEG_INFINITY, 0.0, polygons[0], [ahead, ahead + line.direction.perp()]);
        for &polygon in polygons {
            line.for_each_contact(self.graph.sides(polygon), |Contact { side, ends, span }| {
                let nearness: f64 = -closest_on_segment(ends, target).distance_squared(target);
                let is_way_out: bool = line.direction.perp_dot(ends[1] - ends[0]) > 0.0;
                if is_way_out && !self.is_open(side.next_area) && (span[1], nearness) > (best.0, best.1) {
                    best = (span[1], nearness, polygon, ends);
                }
            });
        }
        let (distance, _, polygon, wall) = best;
        let place: Place = self.graph.closest_place(polygon, line.at(distance.fmax(walked).fmin(line.length)));
        WalkEnd { place, wall: Some(wall) }
    }
}
