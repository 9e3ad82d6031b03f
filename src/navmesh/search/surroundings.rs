//! Searches of the navmesh round one place: sliding along it, its nearest wall, and the polygons in a circle.

use glam::DVec2;

use super::frontier::{Frontier, Keyed};
use super::memory::SearchMemory;
use super::rules::Rules;
use super::walk::WalkEnd;
use super::wavefront::Moat;
use super::waypoints::Exhausted;
use crate::navmesh::graph::{Place, PolygonRef, closest_on_segment, with_ends};
use crate::util::maths::SameBits;

/// Where a move with sliding ends.
pub(crate) struct Slide {
    /// Its wall is the last one that the move met.
    pub end: WalkEnd,
    /// The point at which it met its first wall.
    pub first_contact: DVec2,
}

impl Rules<'_> {
    /// Walks towards a target. At a wall it follows the wall for as long as that leads nearer, and then walks on. It
    /// covers no more ground than the straight walk would have.
    pub fn slide(&self, from: Place, target: DVec2, limit: usize) -> Result<Slide, Exhausted> {
        let mut end: WalkEnd = self.walk(from, target, limit)?;
        let (first_contact, rounding) = (end.place.point, self.graph.tolerances.rounding(from.point));
        let mut distance_left: f64 = first_contact.distance(target);
        let mut last_wall: Option<[DVec2; 2]> = end.wall;
        for _ in 0..limit {
            let Some(wall) = end.wall else { break };
            last_wall = Some(wall);
            let along: DVec2 = end.place.point.move_towards(closest_on_segment(wall, target), distance_left);
            let slid: f64 = along.distance(end.place.point);
            end.place = self.graph.closest_place(end.place.polygon, along);
            // Short of the wall's end, the move is as near to the target as that wall leads, or is spent.
            if slid <= rounding / 4.0 || !wall.contains(&along) {
                break;
            }
            distance_left = (distance_left - slid).fmax(0.0);
            end = self.walk(end.place, along.move_towards(target, distance_left), limit)?;
            distance_left = (distance_left - along.distance(end.place.point)).fmax(0.0);
        }
        Ok(Slide { end: WalkEnd { place: end.place, wall: last_wall }, first_contact })
    }

    /// The nearest point of a wall within `radius` in plan, and that wall.
    pub fn nearest_wall(
        &self,
        from: Place,
        radius: f64,
        memory: &mut SearchMemory,
        limit: usize,
    ) -> Result<Option<(Place, [DVec2; 2])>, Exhausted> {
        let Frontier { open, visited } = &mut memory.frontier;
        open.clear();
        visited.reset(limit);
        let (mut least, mut nearest) = (radius, None);
        let mut current: Option<usize> = Some(visited.number(from.polygon.key()).ok_or(Exhausted)?.0);
        while let Some(number) = current {
            let polygon = PolygonRef::from_key(visited.keys()[number]);
            for (side, ends) in with_ends(self.graph.sides(polygon)) {
                let point: DVec2 = closest_on_segment(ends, from.point);
                let distance: f64 = point.distance(from.point);
                // A side that faces away is hidden behind a nearer one, or belongs to another floor.
                let is_facing = (ends[1] - ends[0]).normalize_or_zero().perp_dot(from.point - ends[0]) >= -1e-9;
                match self.beyond(side) {
                    _ if distance > least || !is_facing => {}
                    None => (least, nearest) = (distance, Some((Place { polygon, point }, ends))),
                    Some(next) => {
                        let (number, is_new) = visited.number(next.key()).ok_or(Exhausted)?;
                        if is_new {
                            open.push(distance, number as u32)?;
                        }
                    }
                }
            }
            current = open.pop().map(|number| number as usize);
        }
        Ok(nearest)
    }

    /// How far it is from a goal to any cheaper ground or link, as far as the few polygons round it tell.
    pub(super) fn moat(&self, goal: Place, frontier: &mut Frontier) -> Result<Moat, Exhausted> {
        let (price, visited) = (self.cost(self.graph.area(goal.polygon)), &mut frontier.visited);
        if price < 1.0 + 1e-9 {
            return Ok(Moat::default());
        }
        visited.reset(usize::MAX);
        visited.number(goal.polygon.key()).ok_or(Exhausted)?;
        let (mut radius, mut next) = (self.graph.tolerances.tile_width, 0);
        while let Some(polygon) = visited.keys().get(next).copied().map(PolygonRef::from_key) {
            next += 1;
            for link in self.graph.tile(polygon.slot).links(polygon.index) {
                radius = radius.fmin(closest_on_segment(link.edge(0), goal.point).distance(goal.point));
            }
            for (side, ends) in with_ends(self.graph.sides(polygon)).filter(|(side, _)| self.is_open(side.next_area)) {
                let distance: f64 = closest_on_segment(ends, goal.point).distance(goal.point);
                if self.cost(side.next_area) < price {
                    radius = radius.fmin(distance);
                } else if distance < radius {
                    visited.number(side.next().key()).ok_or(Exhausted)?;
                }
            }
        }
        Ok(Moat { radius: radius as f32, surcharge: price as f32 - 1.0 })
    }

    /// The polygons that can be reached from one without leaving a circle, by links too.
    pub fn polygons_in_circle<'m>(
        &self,
        first: PolygonRef,
        (center, radius): (DVec2, f64),
        memory: &'m mut SearchMemory,
        limit: usize,
    ) -> Result<impl Iterator<Item = PolygonRef> + Clone + use<'m>, Exhausted> {
        let visited = &mut memory.frontier.visited;
        visited.reset(limit);
        visited.number(first.key()).ok_or(Exhausted)?;
        let is_inside = |point: DVec2| point.distance(center) <= radius;
        for number in 0.. {
            let Some(polygon) = visited.keys().get(number).copied().map(PolygonRef::from_key) else { break };
            let sides =
                with_ends(self.graph.sides(polygon)).filter(|&(_, ends)| is_inside(closest_on_segment(ends, center)));
            let links = self.graph.tile(polygon.slot).links(polygon.index).iter().filter(|link| self.may_depart(link));
            let links =
                links.filter(|link| link.between([center; 2]).places.iter().all(|place| is_inside(place.point)));
            for next in sides.filter_map(|(side, _)| self.beyond(side)).chain(links.map(|link| link.places[1].polygon))
            {
                visited.number(next.key()).ok_or(Exhausted)?;
            }
        }
        Ok(visited.keys().iter().copied().map(PolygonRef::from_key))
    }
}
