//! From a long search's nodes to a route.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::expansion::Expansion;
use super::nodes::Node;
use crate::crowd::route::{MAX_CORNERS, Route, RouteEnd, Stop, WIDEST_LANE};
use crate::navmesh::graph::Place;

/// The most polygons that a cut across a corner crosses, and what trying one costs in steps.
const LONGEST_CUT: usize = 64;
const STEPS_PER_CUT: usize = 4;

impl Expansion<'_> {
    /// Fills a route that goes by a node to `end`, and gives the steps that this took. It gives nothing if the navmesh
    /// has changed under the way. `chain` is scratch, with room for every node.
    pub fn trace(
        &mut self,
        (last, end): (u32, Vec3),
        kind: RouteEnd,
        chain: &mut Vec<u32>,
        route: &mut Route,
    ) -> Option<usize> {
        chain.clear();
        let parent = |&number: &u32| (number != 0).then(|| self.nodes.all[number as usize].parent);
        chain.extend(std::iter::successors(Some(last), parent).take(self.nodes.all.len()));
        chain.reverse();
        let tip =
            Node { point: Vec2::new(end.x, end.z), level: end.y, link: None, ..self.nodes.all[last as usize] }.pinned();
        let (mut stops, mut steps) = (ArrayVec::<Stop, { MAX_CORNERS + 2 }>::new(), chain.len() / 4);
        let (mut index, mut rest) = (0, 0.0_f32);
        let mut corner: Node = self.nodes.all[chain[0] as usize].pinned();
        loop {
            if !stops.is_full() {
                stops.push(Stop { place: self.place_of(&corner)?, link: corner.link });
                while let [.., before, at, after] = stops[..]
                    && self.is_needless([before, at, after], &mut steps)
                {
                    stops.remove(stops.len() - 2);
                }
            }
            if index == chain.len() {
                break;
            }
            let from: Vec2 = corner.point;
            (index, corner) =
                next_corner(from, index, |at| chain.get(at).map_or(&tip, |&at| &self.nodes.all[at as usize]));
            rest += if stops.is_full() { from.distance(corner.point) } else { 0.0 };
        }
        let (graph, radius) = (self.rules.graph, self.job.own.radius);
        // Beside the corners of a way round others there may be more of them.
        let lane: f32 =
            if self.obstacles.are_none() || !self.job.has_met_obstacles { WIDEST_LANE * radius } else { 0.0 };
        route.fill((graph, &self.job.errand.terms), stops.into_iter(), kind, [radius, lane]);
        route.measure(route.corners[route.corners.len() - 1].distance_left + rest, radius);
        Some(steps)
    }

    /// Whether the straight walk past a stop is clear, and costs no more.
    fn is_needless(&mut self, [before, at, after]: [Stop; 3], steps: &mut usize) -> bool {
        let (rules, graph) = (self.rules, self.rules.graph);
        if before.link.is_some() || at.link.is_some() {
            return false;
        }
        *steps += STEPS_PER_CUT;
        let cost = |from: Place, to: Place| rules.walk_cost(from, to, LONGEST_CUT);
        let is_cheaper = || {
            Some(
                cost(before.place, after.place)?
                    <= 1.0001 * (cost(before.place, at.place)? + cost(at.place, after.place)?),
            )
        };
        let way: [Vec2; 2] = [before, after].map(|stop| stop.place.point.as_vec2());
        let levels: [f32; 2] = [before, after].map(|stop| graph.height(stop.place));
        let level_at = |point: Vec2| levels[usize::from(point.distance(way[1]) < point.distance(way[0]))];
        self.obstacles.select(self.around, [way[0].min(way[1]), way[0].max(way[1])], level_at);
        self.obstacles.is_clear(way) && is_cheaper() == Some(true)
    }
}

/// The next corner of the taut way from `apex`, which is on the node at `index`, and the index of that corner's node.
fn next_corner<'a>(apex: Vec2, index: usize, node_at: impl Fn(usize) -> &'a Node) -> (usize, Node) {
    let mut limits: [(usize, Vec2); 2] = [(index, apex); 2];
    for at in index + 1.. {
        let node: &Node = node_at(at);
        let is_point: bool = node.ends[0] == node.ends[1];
        // A portal that the apex lies on limits nothing.
        if !is_point && (node.ends[0] - apex).perp_dot(node.ends[1] - apex) <= 0.0 && limits[0].1 == apex {
            continue;
        }
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let (end, (other_at, other)) = (node.ends[side] - apex, limits[1 - side]);
            if (other - apex).perp_dot(end) * sign > 0.0 {
                return (other_at, Node { point: other, ..*node_at(other_at) });
            }
            if (limits[side].1 - apex).perp_dot(end) * sign >= 0.0 {
                limits[side] = (at, node.ends[side]);
            }
        }
        if is_point {
            return (at, *node);
        }
    }
    unreachable!("the way ends with a point")
}
