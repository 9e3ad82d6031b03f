//! Chooses the searches that a path needs, from the quickest up.

use glam::DVec2;

use super::cell::Cell;
use super::corridor::{Crossing, tighten};
use super::frontier::Keyed;
use super::intervals::{IntervalSearch, PortalKey};
use super::memory::{LABELS_PER_NODE, SearchMemory};
use super::portals::PortalSearch;
use super::reach::Reach;
use super::rules::Rules;
use super::waypoints::{Exhausted, Waypoint, drop_needless, push_within};
use crate::navmesh::graph::{Place, PolygonRef, RegionRef};
use crate::tiles::RecastPoint;

/// A search comes to a polygon once for each direction that it tries, so it gets several steps for each node.
const STEPS_PER_NODE: usize = 6;
/// Where ground costs differ, the shortest path is taken if the costly ground on it adds no more than this factor.
const CHEAP_ENOUGH: f64 = 1.03;
/// The length of one section of a long path, in tiles.
const SECTION: f64 = 8.0;

pub(crate) enum Destination {
    Goal(Place),
    /// The goal cannot be reached, and this is the nearest place that can.
    Nearest(Place),
}

/// Finds paths under one query's rules and budget.
pub(crate) struct Planner<'a> {
    pub rules: &'a Rules<'a>,
    pub memory: &'a mut SearchMemory,
    /// At most what the memory was made for.
    pub nodes: usize,
}

impl Planner<'_> {
    /// Where a path to `goal` can end. `wanted` is the position that the goal stands for.
    ///
    /// It gives up if the floods over the regions run out of room.
    pub fn destination(
        &mut self,
        start: Place,
        goal: Option<Place>,
        wanted: RecastPoint,
    ) -> Result<Destination, Exhausted> {
        let graph = self.rules.graph;
        let mut reach: Reach<'_> = self.reach(start, wanted.plan());
        let destination: Result<Destination, Exhausted> = goal
            .map_or(Ok(false), |goal| reach.includes(graph.region(goal.polygon)))
            .and_then(|is_reached| match goal.filter(|_| is_reached) {
                Some(goal) => Ok(Destination::Goal(goal)),
                None => reach.nearest_to(wanted, start).map(Destination::Nearest),
            });
        self.memory.steps_taken += reach.regions_seen();
        destination
    }

    /// Whether `goal` can be reached from `start`.
    pub fn reaches(&mut self, start: Place, goal: Place) -> Result<bool, Exhausted> {
        let target: RegionRef = self.rules.graph.region(goal.polygon);
        self.reach(start, goal.point).includes(target)
    }

    /// Leaves the path in the memory's `path`. If the budget runs out, that is the most promising start.
    pub fn plan(&mut self, start: Place, goal: Place) -> Result<(), Exhausted> {
        self.memory.path.clear();
        self.memory.path.push(start.into());
        let outcome: Result<(), Exhausted> = self.plan_whole(goal).or_else(|_| self.plan_in_sections(start, goal));
        let rounding: f64 = self.rules.graph.tolerances.rounding(start.point);
        drop_needless(&mut self.memory.path, rounding / 4.0);
        outcome
    }

    /// Whether the shortest path that leaves out a portal costs less than `limit`. If so, it is in the memory's `path`.
    pub fn plan_avoiding(&mut self, ends: [Place; 2], portal: PortalKey, limit: f64) -> bool {
        let SearchMemory { intervals, frontier, path, steps_taken, .. } = self.memory;
        let mut steps: usize = STEPS_PER_NODE * self.nodes;
        path.clear();
        path.push(ends[0].into());
        let search = IntervalSearch::new(self.rules, intervals, frontier, ends, self.nodes).avoiding(portal, limit);
        let cost: Result<f64, Exhausted> = search.run(&mut steps, path);
        *steps_taken += STEPS_PER_NODE * self.nodes - steps;
        drop_needless(path, self.rules.graph.tolerances.rounding(ends[0].point) / 4.0);
        cost.is_ok_and(|cost| self.rules.is_ground_cheapest() || cost + self.costly_ground_on_path() < limit)
    }

    fn reach(&mut self, start: Place, heading: DVec2) -> Reach<'_> {
        let SearchMemory { reach, frontier, .. } = self.memory;
        Reach::new(self.rules, reach, frontier, start, heading, LABELS_PER_NODE * self.nodes)
    }

    fn last(&self) -> Place {
        self.memory.path[self.memory.path.len() - 1].place
    }

    fn plan_whole(&mut self, goal: Place) -> Result<(), Exhausted> {
        let (rules, start, mut steps) = (self.rules, self.last(), STEPS_PER_NODE * self.nodes);
        if rules.is_ground_cheapest() {
            return self.add_shortest(rules, goal, &mut steps).map(drop);
        }
        // The shortest path's length is a lower bound of every cost, and most paths keep off costly ground anyway.
        let is_cheap = |place: Place| rules.cost(rules.graph.area(place.polygon)) <= CHEAP_ENOUGH;
        if (is_cheap(start) || is_cheap(goal))
            && let Ok(bound) = self.add_shortest(rules, goal, &mut (steps / 2))
            && self.costly_ground_on_path() <= (CHEAP_ENOUGH - 1.0) * bound
        {
            return Ok(());
        }
        self.memory.path.truncate(1);
        if start.point.distance(goal.point) > 3.0 * SECTION * rules.graph.tolerances.tile_width {
            return Err(Exhausted);
        }
        self.search_portals::<PolygonRef>([start, goal], 0..0, &mut steps)?;
        self.add_corridor(&mut steps)
    }

    /// How much more the path costs than it would on the cheapest ground.
    fn costly_ground_on_path(&self) -> f64 {
        let walks = self.memory.path.windows(2).filter(|leg| leg[0].link.is_none());
        let surcharge = |from: Place, to: Place| {
            self.rules
                .walk_cost(from, to, self.nodes)
                .map_or(f64::INFINITY, |cost| cost - from.point.distance(to.point))
        };
        walks.map(|leg| surcharge(leg[0].place, leg[1].place)).sum()
    }

    /// Extends the path by the shortest way that `rules` allow, and gives that way's cost if all ground costs 1.
    fn add_shortest(&mut self, rules: &Rules<'_>, goal: Place, steps: &mut usize) -> Result<f64, Exhausted> {
        let start: Place = self.last();
        let SearchMemory { intervals, frontier, path, steps_taken, .. } = self.memory;
        // No link can be cheaper than a straight walk, since none costs less than the distance that it covers.
        if rules.walk(start, goal.point, self.nodes).is_ok_and(|end| rules.has_arrived(&end, goal)) {
            return push_within(path, goal.into()).map(|()| start.point.distance(goal.point));
        }
        let allowed: usize = *steps;
        let cost = IntervalSearch::new(rules, intervals, frontier, [start, goal], self.nodes).run(steps, path);
        *steps_taken += allowed - *steps;
        cost
    }

    /// Leaves a corridor in the memory. `guide` is the part of the outline to keep near. Each label takes a step.
    fn search_portals<C: Cell>(
        &mut self,
        ends: [Place; 2],
        guide: std::ops::Range<usize>,
        steps: &mut usize,
    ) -> Result<(), Exhausted> {
        let SearchMemory { labels, frontier, corridor, outline, steps_taken, .. } = self.memory;
        let limit: usize = (LABELS_PER_NODE * self.nodes).min(*steps);
        let mut search = PortalSearch { rules: self.rules, labels, frontier, ends, guide: &outline[guide], limit };
        let outcome: Result<(), Exhausted> = search.run::<C>(corridor, self.nodes.min(corridor.capacity()));
        *steps = steps.saturating_sub(labels.len());
        *steps_taken += labels.len();
        outcome
    }

    /// Extends the path along the corridor of polygons. It bends where the cost changes, and is the shortest in
    /// between.
    fn add_corridor(&mut self, steps: &mut usize) -> Result<(), Exhausted> {
        let rules: &Rules<'_> = self.rules;
        tighten(rules, &mut self.memory.corridor, f64::from(rules.graph.tolerances.cell_size) / 50.0);
        let place = |crossing: &Crossing, point: DVec2| {
            rules.graph.closest_place(PolygonRef::from_key(crossing.entered), point)
        };
        let (mut first, mut last_bend) = (1, None);
        for index in 1..self.memory.corridor.len() {
            let (before, crossing) = (self.memory.corridor[index - 1], self.memory.corridor[index]);
            let is_last: bool = index + 1 == self.memory.corridor.len();
            if !is_last && crossing.link.is_none() && rules.cost(crossing.area) == rules.cost(before.area) {
                continue;
            }
            let arrival: Place = place(&before, crossing.arrival());
            if self.add_shortest(&rules.only_like(before.area), arrival, steps).is_err() {
                let SearchMemory { corridor, path, .. } = self.memory;
                let points = corridor[first..index].iter().map(|crossing| place(crossing, crossing.point));
                points.chain([arrival]).try_for_each(|place| push_within(path, place.into()))?;
            }
            let (arrived, onwards) = (self.memory.path.len() - 1, Waypoint::from(place(&crossing, crossing.point)));
            last_bend.take().into_iter().for_each(|(waypoint, border)| self.slide_bend(waypoint, border));
            if crossing.link.is_some() {
                push_within(&mut self.memory.path, onwards)?;
                self.memory.path[arrived].link = crossing.link;
            } else {
                self.memory.path[arrived] = onwards;
                last_bend = Some((arrived, [before, crossing]));
            }
            first = index + 1;
        }
        Ok(())
    }

    /// Moves a bend along the border that it is on, if that costs less. The corridor held it to one portal, and its
    /// neighbours may have moved since.
    fn slide_bend(&mut self, bend: usize, [before, crossing]: [Crossing; 2]) {
        let (rules, nodes) = (self.rules, self.nodes);
        let [from, at, to] = [bend - 1, bend, bend + 1].map(|index| self.memory.path[index].place);
        let cost_by = |place: Place| Some(rules.walk_cost(from, place, nodes)? + rules.walk_cost(place, to, nodes)?);
        let best: DVec2 =
            crossing.refraction([from.point, to.point], [before.area, crossing.area].map(|area| rules.cost(area)));
        if best.distance(at.point) > f64::from(rules.graph.tolerances.cell_size) / 20.0
            && let Ok(moved) = rules.walk(at, best, nodes)
            && let (Some(new), Some(old)) = (cost_by(moved.place), cost_by(at))
            && new < old
        {
            self.memory.path[bend].place = moved.place;
        }
    }

    /// Finds an outline of the path over the regions, and then the path itself along that, a section at a time.
    fn plan_in_sections(&mut self, start: Place, goal: Place) -> Result<(), Exhausted> {
        let (rules, width) = (self.rules, self.rules.graph.tolerances.tile_width);
        self.memory.path.truncate(1);
        let outlined = self.search_portals::<RegionRef>([start, goal], 0..0, &mut (LABELS_PER_NODE * self.nodes));
        let SearchMemory { corridor, outline, .. } = self.memory;
        std::mem::swap(corridor, outline);
        tighten(rules, outline, width / 50.0);
        let mut steps: usize = STEPS_PER_NODE * self.nodes;
        let (mut guide_start, mut from, last) = (0, 0, outline.len() - 1);
        while from < last {
            let outline: &[Crossing] = &self.memory.outline;
            let (mut to, mut length) = (from, 0.0_f64);
            // A search floods the inside of a turn, so a section ends soon after the outline has turned.
            let has_turned =
                |to: usize, length: f64| length > outline[from].point.distance(outline[to].point) + width / 2.0;
            while to < last && length < SECTION * width && (length < 2.0 * width || !has_turned(to, length)) {
                length += outline[to].point.distance(outline[to + 1].arrival());
                to += 1;
            }
            let target: Place =
                if to == last && outlined.is_ok() { goal } else { place_in_region(rules, &outline[to]) };
            let joint: usize = self.memory.path.len() - 1;
            self.add_section(target, guide_start..to + 1, &mut steps)?;
            self.cut_corner(joint);
            if to < last {
                self.back_up(joint);
            }
            (guide_start, from) = (from, to);
        }
        outlined
    }

    fn add_section(
        &mut self,
        target: Place,
        guide: std::ops::Range<usize>,
        steps: &mut usize,
    ) -> Result<(), Exhausted> {
        if self.rules.is_ground_cheapest() {
            let allowed: usize = *steps / 3;
            let mut left: usize = allowed;
            let outcome: Result<f64, Exhausted> = self.add_shortest(self.rules, target, &mut left);
            *steps -= allowed - left;
            if outcome.is_ok() {
                return Ok(());
            }
        }
        let outcome: Result<(), Exhausted> = self.search_portals::<PolygonRef>([self.last(), target], guide, steps);
        self.add_corridor(steps).and(outcome)
    }

    /// A section's target is only a guess, so the corners that lead up to it are dropped, for the next section to find.
    fn back_up(&mut self, joint: usize) {
        let (end, width) = (self.last().point, self.rules.graph.tolerances.tile_width);
        let path: &mut Vec<Waypoint> = &mut self.memory.path;
        let distance = |index: usize| path[index].place.point.distance(end) / width;
        let mut kept: usize = path.len() - 1;
        while kept > joint + 1 && distance(kept) < 1.5 && distance(kept - 1) < 4.0 {
            kept -= 1;
        }
        path.truncate(kept + 1);
        path[kept].link = None;
    }

    /// Drops the waypoint where two sections meet, if a straight walk past it costs no more.
    fn cut_corner(&mut self, joint: usize) {
        let Some(&[before, at, after]) = joint.checked_sub(1).and_then(|first| self.memory.path.get(first..joint + 2))
        else {
            return;
        };
        let cost = |from: Waypoint, to: Waypoint| {
            self.rules.walk_cost(from.place, to.place, self.nodes).filter(|_| from.link.is_none())
        };
        if let (Some(first), Some(second), Some(direct)) = (cost(before, at), cost(at, after), cost(before, after))
            && direct <= first + second
        {
            self.memory.path.remove(joint);
        }
    }
}

/// The place nearest to a crossing in the region that it enters.
fn place_in_region(rules: &Rules<'_>, crossing: &Crossing) -> Place {
    let polygons = rules.graph.region_polygons(RegionRef::from_key(crossing.entered));
    let distance = |place: &Place| place.point.distance_squared(crossing.point);
    let places = polygons.map(|polygon| rules.graph.closest_place(polygon, crossing.point));
    places.min_by(|first, second| distance(first).total_cmp(&distance(second))).expect("a region has polygons")
}
