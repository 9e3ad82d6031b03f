//! One step of a long search: from a node across its polygon.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::nodes::{GOAL, Node, Nodes, UNLISTED};
use super::obstacles::Obstacles;
use super::{Job, Purpose};
use crate::crowd::neighbours::Surroundings;
use crate::crowd::refuge::{Lane, has_room_to_pass};
use crate::crowd::segments::nearest_share;
use crate::crowd::stride::is_inside;
use crate::navmesh::LinkCurve;
use crate::navmesh::graph::{GoalBound, LinkEnd, Place, PolygonRef, Side};
use crate::navmesh::search::{Rules, Shortcuts};
use crate::util::maths::SameBits;

/// The most places that are tried along a wide link, and towards each vertex for a refuge.
const MOST_TRIES: usize = 16;

/// A job on the navmesh and among the others, as they are in this update.
pub(super) struct Expansion<'a> {
    pub job: &'a mut Job,
    pub nodes: &'a mut Nodes,
    pub obstacles: &'a mut Obstacles,
    pub around: &'a Surroundings<'a>,
    pub rules: &'a Rules<'a>,
    pub goal: Option<Place>,
    pub bound: Option<GoalBound<'a>>,
    pub shortcuts: Shortcuts,
}

/// The node that is being expanded.
struct Source {
    number: u32,
    node: Node,
    polygon: PolygonRef,
    price: f32,
}

impl Expansion<'_> {
    pub fn place_of(&self, node: &Node) -> Option<Place> {
        let graph = self.rules.graph;
        let known = node.polygon.map(|polygon| graph.closest_place(polygon, node.point.as_dvec2()));
        known.or_else(|| {
            let found: Option<Place> = self.job.errand.terms.find_again(graph, node.position());
            found.filter(|place| place.point.distance(node.point.as_dvec2()) < f64::from(graph.tolerances.cell_size))
        })
    }

    pub fn expand(&mut self, number: u32) {
        let (graph, mut node) = (self.rules.graph, self.nodes.all[number as usize]);
        let Some(polygon) = node.polygon.or_else(|| self.place_of(&node).map(|place| place.polygon)) else { return };
        let (tile, sides): (_, &[Side]) = (graph.tile(polygon.slot), graph.sides(polygon));
        if !self.obstacles.are_none() {
            let bounds =
                sides.iter().fold([node.point; 2], |[low, high], side| [low.min(side.start), high.max(side.start)]);
            self.obstacles
                .select(self.around, bounds, |point| graph.height(graph.closest_place(polygon, point.as_dvec2())));
        }
        if self.obstacles.are_any_near() {
            node = node.pinned();
            self.nodes.all[number as usize] = node;
        }
        let from = Source { number, node, polygon, price: self.rules.cost(tile.area(polygon.index)) as f32 };
        for (index, side) in sides.iter().enumerate() {
            let following: usize = if index + 1 == sides.len() { 0 } else { index + 1 };
            let (Some(next), whole) = (self.rules.beyond(side), [side.start, sides[following].start]) else { continue };
            let bounds = self.bound.as_ref().map_or([0.0; 2], |bound| bound.at_ends(polygon, tile, [index, following]));
            let least = |point: Vec2| (bounds[0] - point.distance(whole[0])).fmax(bounds[1] - point.distance(whole[1]));
            if self.obstacles.are_any_near() {
                let gaps = self.obstacles.gaps_in(whole);
                self.job.has_met_obstacles |= gaps[..] != [whole];
                gaps.into_iter().for_each(|gap| self.cross(&from, gap, next, least));
            } else if node.ends != [whole[1], whole[0]] {
                self.cross(&from, whole, next, least);
            }
        }
        if self.obstacles.are_any_near() {
            for corner in self.obstacles.corners_near(node.point) {
                if is_inside(sides, corner.as_dvec2()) {
                    self.offer_point(&from, corner, None);
                }
            }
        }
        match &self.job.purpose {
            Purpose::Refuge(lane) => self.offer_refuges(&from, &lane.clone()),
            Purpose::Path => {
                tile.links(polygon.index).iter().for_each(|link| self.take_link(&from, link));
                self.approach_goal(&from);
            }
        }
    }

    fn position_in(&self, polygon: PolygonRef, point: Vec2) -> Vec3 {
        self.rules.graph.position(Place { polygon, point: point.as_dvec2() }).0.into()
    }

    fn remaining_from(&self, point: Vec2) -> f32 {
        if matches!(self.job.purpose, Purpose::Path) { self.shortcuts.bound(point.as_dvec2()) as f32 } else { 0.0 }
    }

    fn is_clear(&mut self, from: &Source, to: Vec2) -> bool {
        let is_clear: bool = self.obstacles.is_clear([from.node.point, to]);
        self.job.has_met_obstacles |= !is_clear;
        is_clear
    }

    /// The node at a position of the source's polygon.
    fn step_to(&self, from: &Source, to: Vec3) -> Node {
        let (bend, cost) = from.node.bend_for(to.xz(), from.price);
        let step: Vec3 = to - from.node.position();
        let bend_cost: f32 = cost + from.price * (step.length() - step.xz().length());
        let cost: f32 = bend_cost + from.price * bend.distance(to.xz());
        let (parent, polygon, point, remaining) =
            (from.number, Some(from.polygon), to.xz(), self.remaining_from(to.xz()));
        Node { parent, polygon, point, level: to.y, bend, bend_cost, cost, merit: cost, remaining, ..Node::default() }
    }

    /// `least` gives a lower bound of the way on from a point.
    fn cross(&mut self, from: &Source, ends: [Vec2; 2], next: PolygonRef, least: impl Fn(Vec2) -> f32) {
        let middle: Vec3 = self.position_in(from.polygon, ends[0].midpoint(ends[1]));
        let Node { merit, bend, .. } = self.step_to(from, middle);
        let key: u64 = Node::key_at(middle, self.job.height());
        if !self.obstacles.are_any_near() && !self.nodes.would_take(key, merit) {
            return;
        }
        // From costly ground, or with no goal, the nearest point is the best. Otherwise it is that on the way to the goal.
        let [near, far] = [bend, self.job.aim.xz()].map(|point| (ends[1] - ends[0]).perp_dot(point - ends[0]).abs());
        let pull: f32 = if self.remaining_from(bend) > 0.0 { near / (near + far).fmax(f32::MIN_POSITIVE) } else { 0.0 };
        let best: f32 = nearest_share(ends, bend + (self.job.aim.xz() - bend) * (pull / from.price));
        let node_at = |search: &Self, share: f32| {
            let point: Vec2 = ends[0] + (ends[1] - ends[0]) * share;
            let node: Node = search.step_to(from, search.position_in(from.polygon, point));
            Node { key, merit, ends, polygon: Some(next), remaining: node.remaining.fmax(least(point)), ..node }
        };
        if self.obstacles.are_any_near() {
            // Each of these points may be the only one in sight, so none stands for another.
            let inset: f32 = (self.job.own.radius / ends[0].distance(ends[1])).fmin(1.0) / 3.0;
            for (salt, share) in (1_u64..).zip([best.clamp(inset, 1.0 - inset), 0.5, inset, 1.0 - inset]) {
                let node: Node = node_at(self, share).pinned();
                let node = Node { key: key ^ salt << 8, merit: node.cost + node.remaining, ..node };
                if self.nodes.would_take(node.key, node.merit) && self.is_clear(from, node.point) {
                    self.nodes.put(node);
                }
            }
            return;
        }
        let mut node: Node = node_at(self, best);
        let before: [Vec2; 2] = if node.bend == from.node.bend { from.node.opening } else { from.node.ends };
        let inner = |side: usize, sign: f32| {
            let turn: f32 = (ends[side] - node.bend).perp_dot(before[side] - node.bend) * sign;
            if turn > 0.0 { before[side] } else { ends[side] }
        };
        node.opening = [inner(0, 1.0), inner(1, -1.0)];
        let is_same_price: bool = self.rules.cost(self.rules.graph.area(next)) as f32 == from.price;
        self.nodes.put(if is_same_price { node } else { node.pinned() });
    }

    /// With no key, it has that of its position.
    fn offer_point(&mut self, from: &Source, point: Vec2, key: Option<u64>) {
        let position: Vec3 = self.position_in(from.polygon, point);
        let key: u64 = key.unwrap_or_else(|| Node::key_at(position, self.job.height()));
        let node = Node { key, ..self.step_to(from, position).pinned() };
        if self.nodes.would_take(key, node.merit) && self.is_clear(from, point) {
            self.nodes.put(if key == GOAL { Node { remaining: 0.0, ..node } } else { node });
        }
    }

    fn approach_goal(&mut self, from: &Source) {
        if let Some(goal) = self.goal.filter(|goal| goal.polygon == from.polygon) {
            return self.offer_point(from, goal.point.as_vec2(), Some(GOAL));
        }
        let (graph, aim) = (self.rules.graph, self.job.aim);
        let place: Place = graph.closest_place(from.polygon, aim.xz().as_dvec2());
        let least: f32 = self.job.nearest.1.distance_squared(aim);
        if place.point.as_vec2().distance_squared(aim.xz()) < least {
            let position = Vec3::from(graph.position(place).0);
            if position.distance_squared(aim) < least && self.is_clear(from, position.xz()) {
                self.job.nearest = (from.number, position);
            }
        }
    }

    /// A wide link is taken at its nearest point that is free at both ends.
    fn take_link(&mut self, from: &Source, whole: &LinkEnd) {
        if !self.rules.may_depart(whole) {
            return;
        }
        let (graph, here, radius) = (self.rules.graph, from.node.point.as_dvec2(), self.job.own.radius);
        let mut best: Option<LinkEnd> =
            Some(whole.between([here, here + whole.places[1].point - whole.places[0].point]));
        let mut is_free = |link: &LinkEnd| {
            let [start, end]: [Vec3; 2] = link.places.map(|place| graph.position(place).0.into());
            let has_room: bool = self.obstacles.are_none()
                || self
                    .obstacles
                    .has_room_along(self.around, &LinkCurve::new(link.id, [start, end], &graph.tolerances));
            self.job.has_met_obstacles |= !has_room;
            has_room && self.is_clear(from, start.xz())
        };
        if !best.as_ref().is_some_and(&mut is_free) {
            let tries: usize = ((2.0 * whole.width() / radius) as usize).min(MOST_TRIES);
            let links = (0..=tries).map(|step| whole.at(step as f32 / tries.max(1) as f32));
            let distance = |link: &LinkEnd| link.places[0].point.distance_squared(here);
            best = links.filter(is_free).min_by(|first, second| distance(first).total_cmp(&distance(second)));
        }
        let Some(link) = best else { return };
        let [start, end]: [Vec3; 2] = link.places.map(|place| graph.position(place).0.into());
        let departure =
            Node { key: UNLISTED, link: Some(link.id), is_closed: true, ..self.step_to(from, start).pinned() };
        let cost: f32 = departure.cost + self.rules.link_cost(&link) as f32;
        let key: u64 = Node::key_at(graph.position(whole.places[1]).0.into(), self.job.height()) ^ 4;
        if self.nodes.would_take(key, cost)
            && let Some(parent) = self.nodes.put(departure)
        {
            let (polygon, point) = (Some(link.places[1].polygon), end.xz());
            let remaining: f32 = self.remaining_from(point);
            let landing =
                Node { key, parent, polygon, point, level: end.y, cost, merit: cost, remaining, ..Node::default() };
            self.nodes.put(landing.pinned());
        }
    }

    /// A polygon's points that are furthest from a lane are among its vertices, so it looks towards each of those.
    fn offer_refuges(&mut self, from: &Source, lane: &Lane) {
        let (here, radius) = (from.node.point, self.job.own.radius);
        for side in self.rules.graph.sides(from.polygon) {
            let (direction, length) = (side.start - here).normalize_and_length();
            let tries: usize = ((2.0 * length / radius) as usize).clamp(1, MOST_TRIES);
            self.obstacles.tests += tries * lane.points.len();
            let mut points =
                (1..=tries).map(|step| here + direction * (length * (step as f32 / tries as f32).squared()));
            let is_refuge = |&point: &Vec2| {
                let place = Place { polygon: from.polygon, point: point.as_dvec2() };
                lane.is_clear_of(self.position_in(from.polygon, point))
                    && (!lane.aside.is_trapped || has_room_to_pass(self.rules, place, lane.reach))
            };
            if let Some(point) = points.find(is_refuge) {
                self.offer_point(from, point, Some(GOAL));
            }
        }
    }
}
