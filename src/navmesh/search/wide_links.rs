//! Moves a path's crossings of wide links to where they cost the least. A search tries only some lanes of each.

use glam::DVec2;

use super::planner::Planner;
use super::waypoints::Waypoint;
use crate::navmesh::graph::{LinkEnd, Place};

/// A crossing may move on into a next stretch, or make room for another crossing, so many times.
const MOST_ROUNDS: usize = 6;
/// Where a wall hides the best crossing, the way to it is halved so many times.
const HALVINGS: usize = 5;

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
