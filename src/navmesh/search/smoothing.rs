//! Makes a path cheaper by dropping and adding bends, where only walking a leg tells what it costs.

use glam::DVec2;

use super::planner::Planner;
use super::waypoints::Waypoint;
use crate::navmesh::graph::Place;
use crate::util::maths::SameBits;

/// How far beside a leg's middle a bend is tried, as shares of its length.
const SIDESTEPS: [f64; 3] = [0.08, 0.2, 0.4];
/// A bend must save this share of its leg's cost.
const LEAST_SAVING: f64 = 0.004;
/// A leg is tried only if slopes make it this much costlier than a straight climb.
const WORTH_TRYING: f64 = 1.02;
/// In cells.
const SHORTEST_LEG: f64 = 6.0;

impl Planner<'_> {
    /// For the path from a waypoint on. A mound may lie within one polygon, where no search over portals goes round it.
    pub(super) fn smooth(&mut self, joint: usize) {
        self.cut_corners(joint);
        let mut leg: usize = joint;
        while leg + 1 < self.memory.path.len() {
            let bend: Option<Place> = self.best_bend(self.memory.path[leg], self.memory.path[leg + 1].place);
            leg += usize::from(bend.is_none_or(|bend| self.memory.path.insert(leg + 1, bend.into()).is_err()));
        }
        self.cut_corners(joint);
    }

    pub(super) fn cut_corners(&mut self, joint: usize) {
        let mut corner: usize = joint + 1;
        while corner + 1 < self.memory.path.len() {
            corner = if self.cut_corner(corner) { (corner - 1).max(joint + 1) } else { corner + 1 };
        }
    }

    /// Drops a waypoint if a straight walk past it costs no more, and gives whether it did.
    pub(super) fn cut_corner(&mut self, corner: usize) -> bool {
        let Some(&[before, at, after]) =
            corner.checked_sub(1).and_then(|first| self.memory.path.get(first..corner + 2))
        else {
            return false;
        };
        let cost = |from: Waypoint, to: Waypoint| self.rules.walk_cost(from.place, to.place, self.nodes);
        let is_needless = || Some(cost(before, after)? <= (cost(before, at)? + cost(at, after)?) * (1.0 + 1e-6));
        let is_cut: bool = before.link.is_none() && at.link.is_none() && is_needless() == Some(true);
        if is_cut {
            self.memory.path.remove(corner);
        }
        is_cut
    }

    fn best_bend(&self, Waypoint { place: from, link }: Waypoint, to: Place) -> Option<Place> {
        let (rules, graph, span) = (self.rules, self.rules.graph, to.point - from.point);
        if link.is_some() || span.length() < SHORTEST_LEG * f64::from(graph.tolerances.cell_size) {
            return None;
        }
        let (straight, climb) = (rules.walk_cost(from, to, self.nodes)?, graph.height(to) - graph.height(from));
        if straight < WORTH_TRYING * span.extend(climb.into()).length() {
            return None;
        }
        let (mut least, mut best) = (straight * (1.0 - LEAST_SAVING), None);
        for sign in [-1.0, 1.0] {
            let mut last: f64 = f64::INFINITY;
            for share in SIDESTEPS {
                let point: DVec2 = from.point + span / 2.0 + span.perp() * (sign * share);
                let Some(bend) = rules.walk(from, point, self.nodes).ok().filter(|end| end.wall.is_none()) else {
                    break;
                };
                let by_bend = || {
                    Some(rules.walk_cost(from, bend.place, self.nodes)? + rules.walk_cost(bend.place, to, self.nodes)?)
                };
                // The cost may rise at first, over a summit that is beside the line, but not by much.
                let Some(cost) = by_bend().filter(|&cost| cost < last.fmax(straight) * 1.02 || last.is_infinite())
                else {
                    break;
                };
                if cost < least {
                    (least, best) = (cost, Some(bend.place));
                }
                last = cost;
            }
        }
        best
    }
}
