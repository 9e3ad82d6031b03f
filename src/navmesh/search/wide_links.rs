//! Wide links: the lanes that a wavefront tries on them, and sliding a path's crossings to where they cost the least.

use glam::DVec2;

use super::planner::Planner;
use super::wavefront::{Aim, Wavefront};
use super::waypoints::{Exhausted, Waypoint};
use super::window::{Entry, Window};
use crate::navmesh::graph::{LinkEnd, Place, Relief, Tolerances};

/// The lanes that are tried on a wide link are at most this share of the whole way apart: for a goal, and in a field,
/// whose crossings are not slid to their best places afterwards.
const LANE_SPACINGS: [f32; 2] = [0.04, 0.02];
/// A crossing may move on into a next stretch, or make room for another crossing, so many times.
const MOST_ROUNDS: usize = 6;
/// Where a wall hides the best crossing, the way to it is halved so many times.
const HALVINGS: usize = 5;

impl Wavefront<'_> {
    /// Carries a numbered window over the links of its polygon. `scale` is about what the whole way costs.
    #[inline(never)]
    pub(super) fn take_links(
        &mut self,
        (number, window): (u32, &Window),
        links: &[LinkEnd],
        prices: [f32; 2],
        relief: &Relief<'_>,
        scale: f32,
    ) -> Result<(), Exhausted> {
        let (rules, Tolerances { cell_size, tile_width, .. }) = (self.rules, self.rules.graph.tolerances);
        for (index, link) in (0..=u16::MAX).zip(links) {
            let spaced = |share: f32| (share * (scale + link.length) / prices[1], 0.0);
            let (spacing, allowance): (f32, f32) = match self.aim {
                Aim::Goal { .. } if rules.may_depart(link) => spaced(LANE_SPACINGS[0]),
                Aim::Field { .. } if link.arrives && rules.allows(link) => spaced(LANE_SPACINGS[1]),
                Aim::Lengths => link.rough_lanes(cell_size),
                _ => continue,
            };
            // A table counts in small steps of its longest way, so a link of a vast cost would leave it no precision.
            let ceiling: f32 = match self.aim {
                Aim::Lengths => (link.places[0].point.distance(link.places[1].point) + 2.0 * tile_width) as f32,
                _ => f32::INFINITY,
            };
            for lane in link.lanes(spacing, cell_size) {
                let crossing: LinkEnd = link.lane(lane);
                let (_, walk) = window.way_to(window.frame.offset_of(crossing.places[0].point), prices, relief);
                let fare: f32 = (rules.link_cost(&crossing) as f32 - allowance).clamp(0.0, ceiling);
                self.add_point(crossing.places[1], walk + fare, number, (Entry::Link(index), lane))?;
            }
        }
        Ok(())
    }
}

impl Planner<'_> {
    pub(super) fn slide_crossings(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let (mut departure, mut has_moved) = (1, false);
            while departure + 2 < self.memory.path.len() {
                if self.memory.path[departure].link.is_some() && self.slide_crossing(departure) {
                    has_moved = true;
                    self.cut_corner(departure + 2);
                    departure -= usize::from(self.cut_corner(departure - 1));
                }
                departure += 1;
            }
            if !has_moved {
                return;
            }
        }
    }

    /// Gives whether it has moved.
    #[cold]
    fn slide_crossing(&mut self, departure: usize) -> bool {
        let (rules, nodes, path) = (self.rules, self.nodes, &mut self.memory.path);
        let [before, start, end, after]: [Waypoint; 4] = std::array::from_fn(|index| path[departure - 1 + index]);
        if before.link.is_some() || end.link.is_some() {
            return false;
        }
        let (graph, ends) = (rules.graph, [start.place, end.place]);
        let (cell, points) = (f64::from(graph.tolerances.cell_size), ends.map(|end| end.point));
        let is_at = |link: &LinkEnd, reach: f64| {
            link.between(points).places.into_iter().zip(ends).all(|(place, end)| {
                place.point.distance(end.point) <= reach
                    && graph.tolerances.is_same_floor(graph.height(place), graph.height(end))
            })
        };
        let is_alike =
            |link: &&LinkEnd| Some((*link).into()) == start.link && is_at(link, cell) && rules.may_depart(link);
        let stretches = || graph.links_round(points[0], cell).filter(is_alike);
        let cost_by = |link: LinkEnd| {
            let [start, end]: [Place; 2] = link.places;
            let walks: f64 = rules.walk_cost(before.place, start, nodes)? + rules.walk_cost(end, after.place, nodes)?;
            Some(walks + rules.link_cost(&link))
        };
        if stretches().all(|link| link.width() == 0.0) {
            return false;
        }
        let own = stretches().find(|link| link.places.map(|place| place.polygon) == ends.map(|end| end.polygon));
        let Some(cost) = own.and_then(|own| cost_by(own.between(points))) else { return false };
        let (mut least, mut best) = (cost - cell * 1e-3, None);
        let neighbours: [DVec2; 2] = [before.place.point, after.place.point];
        for link in stretches() {
            let walk = |link: &LinkEnd, end: usize| {
                rules.cost(graph.area(link.places[end].polygon)) * link.places[end].point.distance(neighbours[end])
            };
            let cost_in_plan = |share: f32| {
                let crossing: LinkEnd = link.at(share);
                walk(&crossing, 0) + rules.link_cost(&crossing) + walk(&crossing, 1)
            };
            let (mut share, now) = (lowest_point(cost_in_plan), link.share_between(points));
            for _ in 0..HALVINGS {
                if cost_in_plan(share) >= least {
                    break;
                }
                if let Some(cost) = cost_by(link.at(share)).filter(|&cost| cost < least) {
                    (least, best) = (cost, Some(link.at(share).places));
                    break;
                }
                share = share.midpoint(now);
            }
        }
        best.map(|[start, end]| (path[departure].place, path[departure + 1].place) = (start, end)).is_some()
    }
}

/// Where from 0 to 1 a convex function is the least.
fn lowest_point(function: impl Fn(f32) -> f64) -> f32 {
    const NEAR: f32 = 1.0 / 4096.0;
    let (mut low, mut high) = (0.0_f32, 1.0_f32);
    while high - low > NEAR {
        let middle: f32 = low.midpoint(high);
        *if function(middle - NEAR / 2.0) > function(middle + NEAR / 2.0) { &mut low } else { &mut high } = middle;
    }
    if high == 1.0 { high } else { low }
}
