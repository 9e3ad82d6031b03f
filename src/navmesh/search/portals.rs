//! A cheap corridor, by an A* search over points on portals. It weighs area costs, and runs on polygons or on regions.
//!
//! A *label* is the cheapest known way to one piece of one portal. The way does not zigzag through the middles of the
//! pieces: as in Theta* (Nash, Daniel, Koenig and Felner, AAAI 2007), a label remembers the last point at which the way
//! had to bend, and its cost is measured straight from there.

use glam::{DVec2, Vec2};

use super::cell::Cell;
use super::corridor::Crossing;
use super::frontier::Frontier;
use super::label::{Approach, Entry, Label};
use super::rules::Rules;
use super::waypoints::{Exhausted, push_within};
use crate::navmesh::graph::{LinkEnd, Place, closest_on_segment};

const ESTIMATE_WEIGHT: f64 = 1.02;
/// On ground that costs this much, a small detour costs enough to be worth shorter pieces.
const COSTLY: f64 = 4.0;

pub(super) struct PortalSearch<'a> {
    pub rules: &'a Rules<'a>,
    pub labels: &'a mut Vec<Label>,
    pub frontier: &'a mut Frontier,
    pub ends: [Place; 2],
    /// Only points that are within a tile and a half of one of these are visited. With none, all are.
    pub guide: &'a [Crossing],
    /// The most labels.
    pub limit: usize,
}

impl PortalSearch<'_> {
    /// Fills `corridor` with at most `longest` crossings. If it does not reach the goal, it is the most promising
    /// start.
    pub fn run<C: Cell>(&mut self, corridor: &mut Vec<Crossing>, longest: usize) -> Result<(), Exhausted> {
        let goal: Result<usize, Exhausted> = self.search::<C>();
        let distance = |label: &Label| label.middle.as_dvec2().distance_squared(self.ends[1].point);
        let nearest =
            || (0..self.labels.len()).min_by(|&a, &b| distance(&self.labels[a]).total_cmp(&distance(&self.labels[b])));
        let last: usize = goal.unwrap_or_else(|_| nearest().unwrap_or(0));
        let chain = || std::iter::successors(Some(last), |&at| (at != 0).then(|| self.labels[at].parent as usize));
        let surplus: usize = chain().count().saturating_sub(longest);
        corridor.clear();
        chain().skip(surplus).try_for_each(|number| push_within(corridor, self.crossing::<C>(number)))?;
        corridor.reverse();
        if surplus == 0 { goal.map(drop) } else { Err(Exhausted) }
    }

    fn crossing<C: Cell>(&self, number: usize) -> Crossing {
        let (label, graph) = (&self.labels[number], self.rules.graph);
        let (before, exit) = (C::from_key(self.labels[label.parent as usize].cell), usize::from(label.exit));
        let fixed = |point: DVec2| Crossing::at(point, label.cell, label.area);
        match label.entry {
            Entry::End => fixed(self.ends[usize::from(number != 0)].point),
            Entry::Link => {
                let link: &LinkEnd = &before.links(graph)[exit];
                let ends: [Vec2; 2] = link.places.map(|place| place.point.as_vec2());
                Crossing { ends, link: Some(link.into()), ..fixed(link.places[1].point) }
            }
            Entry::Straight | Entry::Refracted => {
                let (ends, ..) = before.portals(graph).nth(exit).expect("a label's portal is one of its parent's");
                Crossing {
                    ends: ends.map(|end| end.as_vec2()),
                    ..fixed(closest_on_segment(ends, label.middle.as_dvec2()))
                }
            }
        }
    }

    /// Gives the goal's label.
    fn search<C: Cell>(&mut self) -> Result<usize, Exhausted> {
        let ([start, goal], graph) = (self.ends, self.rules.graph);
        let goal_cell: u64 = C::holding(graph, goal.polygon).key();
        self.labels.clear();
        self.frontier.open.clear();
        self.frontier.visited.reset(self.limit.max(1));
        let first =
            Label::at(start.point, 0.0, C::holding(graph, start.polygon).key(), graph.area(start.polygon), Entry::End);
        let (mut weight, mut hurry_at) = (ESTIMATE_WEIGHT, self.limit / 2);
        self.offer(0, first, weight)?;
        loop {
            if C::HURRIES && self.labels.len() > hurry_at {
                (weight, hurry_at) = (weight * 1.4, hurry_at + self.limit / 16 + 1);
                self.frontier.open.clear();
                for number in 0..self.labels.len() {
                    self.queue(number, weight)?;
                }
            }
            let number = self.frontier.open.pop().ok_or(Exhausted)? as usize;
            if std::mem::replace(&mut self.labels[number].is_closed, true) {
                continue;
            }
            let label: Label = self.labels[number];
            if label.entry == Entry::End && number != 0 {
                return Ok(number);
            }
            if label.cell == goal_cell {
                let cost: f64 = label.approach(self.rules, goal.point).cost_to(goal.point, self.rules.cost(label.area));
                let arrival = Label::at(goal.point, cost, goal_cell, label.area, Entry::End);
                self.offer(1, Label { parent: number as u32, ..arrival }, weight)?;
            }
            self.cross_portals::<C>(number, weight)?;
            self.take_links::<C>(number, weight)?;
        }
    }

    fn cross_portals<C: Cell>(&mut self, number: usize, weight: f64) -> Result<(), Exhausted> {
        let (label, rules) = (self.labels[number], self.rules);
        let came_from: u64 = self.labels[label.parent as usize].cell;
        let price: f64 = rules.cost(label.area);
        for (exit, (ends @ [right, left], next, area)) in
            (0..=u16::MAX).zip(C::from_key(label.cell).portals(rules.graph))
        {
            // Going back pays only where it is cheaper here: the way then runs along the border and returns.
            let is_back: bool = next.key() == came_from && label.entry != Entry::Link;
            if !rules.is_open(area) || (is_back && rules.cost(area) <= price) {
                continue;
            }
            let changes: bool = rules.cost(area) != price;
            let length: f64 = right.distance(left) / rules.graph.tolerances.tile_width;
            let pieces: u32 = (length * C::PIECES[usize::from(changes || price >= COSTLY)]) as u32 + 1;
            let half: DVec2 = (left - right) / f64::from(2 * pieces);
            let is_forwards: bool = label.cell < next.key();
            let portal: u64 = scramble(scramble(label.cell.min(next.key())) ^ label.cell.max(next.key()))
                ^ scramble(bytemuck::cast((right + left).as_vec2().to_array()));
            // Cheap ways often turn at a vertex of a border, or slip past one. So those get labels of their own, which
            // go on round the vertex at no cost.
            for vertex in ends.into_iter().filter(|&end| C::LABELS_VERTICES && (changes || label.is_at(end))) {
                let cost: f64 = label.approach(rules, vertex).cost_to(vertex, price);
                let offered = Label::at(vertex, cost, next.key(), area, Entry::Straight);
                let key: u64 = portal.wrapping_sub(1 + u64::from(is_forwards) + 2 * u64::from(vertex == left));
                self.offer(key, Label { parent: number as u32, exit, ..offered }, weight)?;
            }
            for piece in 0..pieces {
                let middle: DVec2 = right + half * f64::from(2 * piece + 1);
                let approach: Approach = label.approach(rules, middle);
                let cost: f64 = approach.cost_to(middle, price);
                let entry: Entry = if changes { Entry::Refracted } else { Entry::Straight };
                let mut offered =
                    Label { parent: number as u32, exit, ..Label::at(middle, cost, next.key(), area, entry) };
                // A portal that faces away, as one of a region can, is crossed by a bend at its middle.
                if changes || (right - approach.bend).perp_dot(left - approach.bend) >= 0.0 {
                    (offered.bend, offered.bend_cost) = (approach.bend.as_vec2(), approach.bend_cost as f32);
                    (offered.half, offered.area_before) = (half.as_vec2(), label.area);
                    if !ends.contains(&approach.bend) {
                        offered.opening = approach.narrowed(ends);
                    }
                }
                // A piece has one key from both sides, unless the cost changes there and both may be needed.
                let key: u64 = portal.wrapping_add(match (changes, is_forwards) {
                    (_, true) => piece.into(),
                    (false, false) => (pieces - 1 - piece).into(),
                    (true, false) => (pieces + piece).into(),
                });
                self.offer(key, offered, weight)?;
            }
        }
        Ok(())
    }

    fn take_links<C: Cell>(&mut self, number: usize, weight: f64) -> Result<(), Exhausted> {
        let (label, rules) = (self.labels[number], self.rules);
        for (exit, link) in (0..=u16::MAX).zip(C::from_key(label.cell).links(rules.graph)) {
            if rules.may_depart(link) {
                let [departure, landing] = link.places;
                let walk: f64 = label.approach(rules, departure.point).cost_to(departure.point, rules.cost(label.area));
                let (cell, area) = (C::holding(rules.graph, landing.polygon).key(), rules.graph.area(landing.polygon));
                let offered = Label::at(landing.point, walk + rules.link_cost(link), cell, area, Entry::Link);
                let key: u64 = scramble(1 << 63 | u64::from(exit) << 47 | label.cell);
                self.offer(key, Label { parent: number as u32, exit, ..offered }, weight)?;
            }
        }
        Ok(())
    }

    /// Keeps a label if it is the cheapest for its key. The start has key 0, and the goal has key 1.
    fn offer(&mut self, key: u64, label: Label, weight: f64) -> Result<(), Exhausted> {
        let reach: f64 = 1.5 * self.rules.graph.tolerances.tile_width;
        let is_near = |point: DVec2| point.distance_squared(label.middle.as_dvec2()) <= reach * reach;
        let is_guided = || self.guide.iter().any(|crossing| is_near(crossing.point) || is_near(crossing.arrival()));
        if key > 1 && !self.guide.is_empty() && !is_guided() {
            return Ok(());
        }
        let (number, is_new) = self.frontier.visited.number(key).ok_or(Exhausted)?;
        if is_new {
            self.labels.push(label);
        } else if !self.labels[number].is_closed && label.cost < self.labels[number].cost {
            self.labels[number] = label;
        } else {
            return Ok(());
        }
        self.queue(number, weight)
    }

    fn queue(&mut self, number: usize, weight: f64) -> Result<(), Exhausted> {
        let (label, goal) = (&self.labels[number], self.ends[1].point);
        let (point, cost) = label.refract(self.rules, goal, weight);
        let is_queued = label.is_closed || self.frontier.open.push(cost + weight * point.distance(goal), number as u32);
        if is_queued { Ok(()) } else { Err(Exhausted) }
    }
}

/// Spreads the bits of a number, so that keys that are made from several collide about once in 2^64 pairs.
fn scramble(number: u64) -> u64 {
    let product: u128 = u128::from(number ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
