//! Which regions can be reached from a start.
//!
//! Islands usually tell. Closed areas and one-way links need two floods over the regions, which take turns: one from
//! the start, and one backwards from the target. So the answer costs about as much as the smaller side.

use glam::{DVec2, Vec3};

use super::bounded::{Bounded, Growing, List};
use super::frontier::{Frontier, Keyed};
use super::rules::Rules;
use super::waypoints::Exhausted;
use crate::navmesh::graph::{Nearest, Place, RegionRef, Vicinity};
use crate::tiles::RecastPoint;

/// How far the flood from the start goes before the nearest reachable place is looked for, in case it ends.
const SMALL_ISLAND: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unknown,
    Reachable,
    Unreachable,
    /// The target that is being asked about can be reached from here.
    LeadsToTarget,
}

pub(super) struct ReachMemory {
    marks: Bounded<Mark>,
    /// The numbers of the regions that the backward flood has found.
    backward: Bounded<u32>,
}

impl ReachMemory {
    pub fn new(regions: usize) -> Self {
        Self { marks: Bounded::new(regions), backward: Bounded::new(regions) }
    }
}

impl Growing for ReachMemory {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        visit(&mut self.marks);
        visit(&mut self.backward);
    }
}

/// What is known so far lasts from one question to the next.
pub(super) struct Reach<'a> {
    rules: &'a Rules<'a>,
    memory: &'a mut ReachMemory,
    frontier: &'a mut Frontier,
    start: RegionRef,
    /// The flood from the start goes this way first.
    heading: DVec2,
    limit: usize,
    has_begun: bool,
}

impl<'a> Reach<'a> {
    /// The floods hold at most `limit` regions.
    pub fn new(
        rules: &'a Rules<'a>,
        memory: &'a mut ReachMemory,
        frontier: &'a mut Frontier,
        start: Place,
        heading: DVec2,
        limit: usize,
    ) -> Self {
        Self { rules, memory, frontier, start: rules.graph.region(start.polygon), heading, limit, has_begun: false }
    }

    /// How many regions the floods have come to.
    pub fn regions_seen(&self) -> usize {
        if self.has_begun { self.frontier.visited.keys().len() } else { 0 }
    }

    /// The target's area must be open.
    #[inline]
    pub fn includes(&mut self, target: RegionRef) -> Result<bool, Exhausted> {
        let graph = self.rules.graph;
        let (from, to) = (graph.island_of(self.start), graph.island_of(target));
        if from != to && !(from.has_exit && to.has_entry) {
            return Ok(false);
        }
        if self.start == target || (from == to && !self.rules.closes_anything()) {
            return Ok(true);
        }
        self.begin()?;
        let (number, mark) = self.look_up(target)?;
        if mark != Mark::Unknown {
            return Ok(mark == Mark::Reachable);
        }
        let answer: Result<bool, Exhausted> = self.flood_both_ways(target, number);
        let learnt: Mark = if answer == Ok(false) { Mark::Unreachable } else { Mark::Unknown };
        while let Some(number) = self.memory.backward.pop() {
            let mark: &mut Mark = &mut self.memory.marks[number as usize];
            *mark = if *mark == Mark::LeadsToTarget { learnt } else { *mark };
        }
        if answer == Ok(true) {
            self.mark_reachable(target)?;
        }
        answer
    }

    /// The reachable place that is nearest to a position. `start` is the one to beat.
    pub fn nearest_to(&mut self, center: RecastPoint, start: Place) -> Result<Place, Exhausted> {
        let rules: &Rules<'_> = self.rules;
        let distance: f32 = Vec3::from(rules.graph.position(start).0).distance(center.0.into()) * 1.001;
        let mut nearest = Nearest::new(Vicinity { center, radius: distance, height: distance, underfoot: 0.0 });
        // From a small island far away, every tile in between would be looked at in vain.
        if f64::from(distance) > 3.0 * rules.graph.tolerances.tile_width {
            self.begin()?;
            for _ in 0..SMALL_ISLAND {
                self.step_forwards(None)?;
            }
        }
        if self.has_begun && self.frontier.open.lowest_priority() == f64::INFINITY {
            let known = self.frontier.visited.keys().iter().zip(self.memory.marks.iter());
            for (&key, _) in known.filter(|&(_, &mark)| mark == Mark::Reachable) {
                rules
                    .graph
                    .region_polygons(RegionRef::from_key(key))
                    .for_each(|polygon| nearest.consider(rules.graph, polygon));
            }
        } else {
            let mut outcome: Result<(), Exhausted> = Ok(());
            nearest.search(rules.graph, |polygon, area| {
                let mut includes = || self.includes(rules.graph.region(polygon));
                rules.is_open(area) && includes().inspect_err(|&error| outcome = Err(error)).unwrap_or(false)
            });
            outcome?;
        }
        Ok(nearest.place.unwrap_or(start))
    }

    fn is_surely_joined(&self, first: RegionRef, second: RegionRef) -> bool {
        let graph = self.rules.graph;
        first == second || (!self.rules.closes_anything() && graph.island_of(first) == graph.island_of(second))
    }

    fn begin(&mut self) -> Result<(), Exhausted> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        self.memory.marks.clear();
        self.frontier.open.clear();
        self.frontier.visited.reset(self.limit);
        self.mark_reachable(self.start).map(drop)
    }

    fn flood_both_ways(&mut self, target: RegionRef, number: usize) -> Result<bool, Exhausted> {
        self.memory.marks[number] = Mark::LeadsToTarget;
        self.memory.backward.push(number as u32)?;
        for next in 0.. {
            let Some(&number) = self.memory.backward.get(next) else { break };
            if self.frontier.open.lowest_priority() == f64::INFINITY {
                break;
            }
            let region = RegionRef::from_key(self.frontier.visited.keys()[number as usize]);
            if self.step_backwards(region)? || self.step_forwards(Some(target))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives whether the target has turned out to be reachable.
    fn step_forwards(&mut self, target: Option<RegionRef>) -> Result<bool, Exhausted> {
        let Some(number) = self.frontier.open.pop() else { return Ok(false) };
        let region = RegionRef::from_key(self.frontier.visited.keys()[number as usize]);
        let mut has_met: bool = false;
        for next in neighbours(self.rules, region, true) {
            has_met |= self.mark_reachable(next)? == Mark::LeadsToTarget;
            has_met |= target.is_some_and(|target| self.is_surely_joined(next, target));
        }
        Ok(has_met)
    }

    fn step_backwards(&mut self, region: RegionRef) -> Result<bool, Exhausted> {
        for before in neighbours(self.rules, region, false) {
            let (number, mark) = self.look_up(before)?;
            if mark == Mark::Reachable || self.is_surely_joined(self.start, before) {
                return Ok(true);
            }
            if mark == Mark::Unknown {
                self.memory.marks[number] = Mark::LeadsToTarget;
                self.memory.backward.push(number as u32)?;
            }
        }
        Ok(false)
    }

    /// Gives the mark that the region had.
    fn mark_reachable(&mut self, region: RegionRef) -> Result<Mark, Exhausted> {
        let (number, mark) = self.look_up(region)?;
        self.memory.marks[number] = Mark::Reachable;
        let distance: f64 = self.rules.graph.region_center(region).distance(self.heading);
        if mark != Mark::Reachable {
            self.frontier.open.push(distance, number as u32)?;
        }
        Ok(mark)
    }

    fn look_up(&mut self, region: RegionRef) -> Result<(usize, Mark), Exhausted> {
        let (number, is_new) = self.frontier.visited.number(region.key()).ok_or(Exhausted)?;
        if is_new {
            self.memory.marks.push(Mark::Unknown)?;
        }
        Ok((number, *self.memory.marks.get(number).ok_or(Exhausted)?))
    }
}

/// The regions that one leads to, or else those that lead to it.
fn neighbours<'a>(rules: &'a Rules<'a>, region: RegionRef, forwards: bool) -> impl Iterator<Item = RegionRef> + 'a {
    let tile = rules.graph.tile(region.slot);
    let portals = tile.region_portals(region.index).iter().filter(|portal| rules.is_open(portal.next_area));
    let links = tile.region_links(region.index).iter();
    let usable = links.filter(move |link| (if forwards { link.departs } else { link.arrives }) && rules.allows(link));
    portals.map(|portal| portal.next).chain(usable.map(|link| rules.graph.region(link.places[1].polygon)))
}
