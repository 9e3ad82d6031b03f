//! The outline of a long path: a cheap corridor of regions, by an A* search over their portals.
//!
//! A *label* is the cheapest known way to one portal. The way does not zigzag through the portals' middles: as in
//! Theta* (Nash, Daniel, Koenig and Felner, AAAI 2007), a label remembers the last point at which the way had to bend,
//! and its cost is measured straight from there.

use glam::{DVec2, Vec2};

use super::bounded::Bounded;
use super::corridor::Crossing;
use super::frontier::{Frontier, Keyed, portal_key, scramble};
use super::label::{Approach, Entry, Label};
use super::rules::Rules;
use super::shortcuts::Shortcuts;
use super::waypoints::Exhausted;
use crate::navmesh::graph::{LinkEnd, Place, RegionPortal, RegionRef, closest_on_segment};

const ESTIMATE_WEIGHT: f64 = 1.02;

pub(super) struct OutlineSearch<'a> {
    pub rules: &'a Rules<'a>,
    pub labels: &'a mut Bounded<Label>,
    pub frontier: &'a mut Frontier,
    pub ends: [Place; 2],
    pub shortcuts: Shortcuts,
    /// The most labels.
    pub limit: usize,
}

impl OutlineSearch<'_> {
    /// Fills `corridor` with at most `longest` crossings. If it does not reach the goal, it is the most promising
    /// start.
    pub fn run(&mut self, corridor: &mut Bounded<Crossing>, longest: usize) -> Result<(), Exhausted> {
        let goal: Result<usize, Exhausted> = self.search();
        let distance = |label: &Label| label.middle.as_dvec2().distance_squared(self.ends[1].point);
        let nearest =
            || (0..self.labels.len()).min_by(|&a, &b| distance(&self.labels[a]).total_cmp(&distance(&self.labels[b])));
        let last: usize = goal.unwrap_or_else(|_| nearest().unwrap_or(0));
        corridor.clear();
        self.labels.first().ok_or(Exhausted)?;
        let chain = || std::iter::successors(Some(last), |&at| (at != 0).then(|| self.labels[at].parent as usize));
        let surplus: usize = chain().count().saturating_sub(longest);
        chain().skip(surplus).try_for_each(|number| corridor.push(self.crossing(number)))?;
        corridor.reverse();
        if surplus == 0 { goal.map(drop) } else { Err(Exhausted) }
    }

    fn crossing(&self, number: usize) -> Crossing {
        let (label, graph) = (&self.labels[number], self.rules.graph);
        let (before, exit) = (RegionRef::from_key(self.labels[label.parent as usize].region), usize::from(label.exit));
        let fixed = |point: DVec2| Crossing::at(point, label.region, label.area);
        match label.entry {
            Entry::End => fixed(self.ends[usize::from(number != 0)].point),
            Entry::Link => {
                let link: &LinkEnd = &graph.tile(before.slot).region_links(before.index)[exit].at(0.5);
                let ends: [Vec2; 2] = link.places.map(|place| place.point.as_vec2());
                Crossing { ends, link: Some(link.into()), ..fixed(link.places[1].point) }
            }
            Entry::Straight | Entry::Refracted => {
                let ends: [Vec2; 2] = graph.tile(before.slot).region_portals(before.index)[exit].ends;
                Crossing { ends, ..fixed(closest_on_segment(ends.map(|end| end.as_dvec2()), label.middle.as_dvec2())) }
            }
        }
    }

    /// Gives the goal's label.
    fn search(&mut self) -> Result<usize, Exhausted> {
        let ([start, goal], graph) = (self.ends, self.rules.graph);
        let goal_region: u64 = graph.region(goal.polygon).key();
        self.labels.clear();
        self.frontier.open.clear();
        self.frontier.visited.reset(self.limit.max(1));
        let first =
            Label::at(start.point, 0.0, graph.region(start.polygon).key(), graph.area(start.polygon), Entry::End);
        let (mut weight, mut hurry_at) = (ESTIMATE_WEIGHT, self.limit / 2);
        self.offer(0, first, weight)?;
        loop {
            // As its memory runs out, it gets greedier. A costlier way is then better than none.
            if self.labels.len() > hurry_at {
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
            if label.region == goal_region {
                let cost: f64 = label.approach(self.rules, goal.point).cost_to(goal.point, self.rules.cost(label.area));
                let arrival = Label::at(goal.point, cost, goal_region, label.area, Entry::End);
                self.offer(1, Label { parent: number as u32, ..arrival }, weight)?;
            }
            self.cross_portals(number, weight)?;
            self.take_links(number, weight)?;
        }
    }

    fn cross_portals(&mut self, number: usize, weight: f64) -> Result<(), Exhausted> {
        let (label, rules) = (self.labels[number], self.rules);
        let came_from: u64 = self.labels[label.parent as usize].region;
        let price: f64 = rules.cost(label.area);
        let region = RegionRef::from_key(label.region);
        for (exit, portal) in (0..=u16::MAX).zip(rules.graph.tile(region.slot).region_portals(region.index)) {
            let RegionPortal { next, next_area: area, .. } = *portal;
            // Going back pays only where it is cheaper here: the way then runs along the border and returns.
            let is_back: bool = next.key() == came_from && label.entry != Entry::Link;
            if !rules.is_open(area) || (is_back && rules.cost(area) <= price) {
                continue;
            }
            let ends @ [right, left] = portal.ends.map(|end| end.as_dvec2());
            let (middle, changes) = (right.midpoint(left), rules.cost(area) != price);
            let approach: Approach = label.approach(rules, middle);
            let entry: Entry = if changes { Entry::Refracted } else { Entry::Straight };
            let fresh = Label::at(middle, approach.cost_to(middle, price), next.key(), area, entry);
            let mut offered = Label { parent: number as u32, exit, ..fresh };
            // A portal that faces away is crossed by a bend at its middle.
            if changes || (right - approach.bend).perp_dot(left - approach.bend) >= 0.0 {
                (offered.bend, offered.bend_cost) = (approach.bend.as_vec2(), approach.bend_cost as f32);
                (offered.half, offered.area_before) = ((left - middle).as_vec2(), label.area);
                if !ends.contains(&approach.bend) {
                    offered.opening = approach.narrowed(ends);
                }
            }
            // A portal has one key from both sides, unless the cost changes there and both may be needed.
            let key: u64 = portal_key([label.region, next.key()], portal.ends[0] + portal.ends[1]);
            self.offer(key ^ u64::from(changes && label.region < next.key()), offered, weight)?;
        }
        Ok(())
    }

    fn take_links(&mut self, number: usize, weight: f64) -> Result<(), Exhausted> {
        let (label, rules) = (self.labels[number], self.rules);
        let region = RegionRef::from_key(label.region);
        for (exit, link) in (0..=u16::MAX).zip(rules.graph.tile(region.slot).region_links(region.index)) {
            if rules.may_depart(link) {
                // The sections find where a wide one is best crossed.
                let link: &LinkEnd = &link.at(0.5);
                let [departure, landing] = link.places;
                let walk: f64 = label.approach(rules, departure.point).cost_to(departure.point, rules.cost(label.area));
                let (region, area) = (rules.graph.region(landing.polygon).key(), rules.graph.area(landing.polygon));
                let offered = Label::at(landing.point, walk + rules.link_cost(link), region, area, Entry::Link);
                let key: u64 = scramble(1 << 63 | u64::from(exit) << 47 | label.region);
                self.offer(key, Label { parent: number as u32, exit, ..offered }, weight)?;
            }
        }
        Ok(())
    }

    /// Keeps a label if it is the cheapest for its key. The start has key 0, and the goal has key 1.
    fn offer(&mut self, key: u64, label: Label, weight: f64) -> Result<(), Exhausted> {
        let (number, is_new) = self.frontier.visited.number(key).ok_or(Exhausted)?;
        if is_new {
            self.labels.push(label)?;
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
        if label.is_closed {
            Ok(())
        } else {
            self.frontier.open.push(cost + weight * self.shortcuts.bound(point), number as u32)
        }
    }
}
