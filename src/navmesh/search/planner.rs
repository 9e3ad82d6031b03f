//! Chooses the searches that a path needs, from the quickest up.

use std::ops::Range;

use glam::DVec2;

use super::bounded::Bounded;
use super::corridor::{Crossing, pull_taut, tighten};
use super::frontier::Keyed;
use super::intervals::{IntervalSearch, PortalKey};
use super::memory::{PORTALS_PER_NODE, SearchMemory};
use super::reach::Reach;
use super::rules::Rules;
use super::shortcuts::Shortcuts;
use super::wavefront::{Aim, Moat, Wavefront, WavefrontMemory};
use super::waypoints::{Exhausted, Waypoint, drop_needless};
use super::ways::{Passage, Way};
use crate::navmesh::graph::{GoalBound, Place, PolygonRef, RegionRef, closest_on_segment};
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;

/// A search comes to a polygon once for each direction that it tries, so it gets several steps for each node.
pub(super) const STEPS_PER_NODE: usize = 6;
/// The shortest path in plan is taken if costly ground adds no more than this share to it.
const CHEAP_ENOUGH: f64 = 0.03;
/// The same for slopes alone, for a path that bends and for a clear line. Both are then within 5% of the best.
const LEVEL_ENOUGH: [f64; 2] = [0.02, 0.039];
/// How much greed may cost a search that weighs slopes or is short, and a long one that weighs area costs.
const FACTORS: [f32; 2] = [1.02, 1.08];
/// A search is long from this many tiles on.
const LONG_SEARCH: f64 = 10.0;
/// The wavefront's tolerance, for the same two kinds of search. Along a long way, its errors even out.
const TOLERANCES: [f32; 2] = [3e-3, 1.2e-2];
/// A corridor is tightened to this share of its length. Sliding its bends does the rest.
const PRECISION: f64 = 0.005;
/// The shortest path is not worth trying if this many of the tiles on the way are likely to be costly.
const HOPEFUL: f64 = 1.0;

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
        self.memory.path.push(start.into())?;
        let whole: Result<(), Exhausted> = self.add_way(goal, 0..0, &mut (STEPS_PER_NODE * self.nodes));
        let outcome: Result<(), Exhausted> = whole.or_else(|_| self.plan_in_sections(start, goal));
        self.slide_crossings();
        self.drop_needless();
        outcome
    }

    /// As `plan`, but it gives up after about `steps`, and then leaves no path.
    pub fn plan_within(&mut self, start: Place, goal: Place, mut steps: usize) -> Result<(), Exhausted> {
        self.memory.path.clear();
        self.memory.path.push(start.into())?;
        self.add_way(goal, 0..0, &mut steps)?;
        drop_needless(&mut self.memory.path, self.rules.graph.tolerances.rounding(start.point) / 4.0);
        Ok(())
    }

    /// Leaves in the memory's `path` a way from `start` that a flood round `goal` has found.
    pub fn follow_flood(
        &mut self,
        flood: &WavefrontMemory,
        way: Way,
        [start, goal]: [Place; 2],
    ) -> Result<(), Exhausted> {
        let path = &mut self.memory.path;
        path.clear();
        [start.into()].into_iter().chain(flood.corners(self.rules, way)).try_for_each(|corner| path.push(corner))?;
        path.pop();
        path.push(goal.into())?;
        if !self.rules.is_ground_plain() {
            self.cut_corners(0);
        }
        self.slide_crossings();
        self.drop_needless();
        Ok(())
    }

    /// Whether the shortest path that leaves out a portal costs less than `limit`. If so, it is in the memory's `path`.
    pub fn plan_avoiding(&mut self, ends: [Place; 2], portal: PortalKey, limit: f64) -> bool {
        let SearchMemory { intervals, frontier, path, steps_taken, .. } = self.memory;
        let mut steps: usize = STEPS_PER_NODE * self.nodes;
        path.clear();
        if path.push(ends[0].into()).is_err() {
            return false;
        }
        let search =
            IntervalSearch::new(self.rules, intervals, frontier, ends, self.nodes, self.rules.graph.bound_to(ends[1]))
                .avoiding(portal, limit);
        let cost: Result<f64, Exhausted> = search.run(&mut steps, path);
        *steps_taken += STEPS_PER_NODE * self.nodes - steps;
        self.drop_needless();
        cost.is_ok_and(|cost| self.rules.is_ground_cheapest() || cost + self.surcharge_from(0) < limit)
    }

    /// Drops the path's waypoints that only rounding tells from a straight walk.
    fn drop_needless(&mut self) {
        let rounding: f64 = self.rules.graph.tolerances.rounding(self.memory.path[0].place.point);
        drop_needless(&mut self.memory.path, rounding / 4.0);
    }

    fn reach(&mut self, start: Place, heading: DVec2) -> Reach<'_> {
        let SearchMemory { reach, frontier, .. } = self.memory;
        Reach::new(self.rules, reach, frontier, start, heading, PORTALS_PER_NODE * self.nodes)
    }

    pub(super) fn last(&self) -> Place {
        self.memory.path[self.memory.path.len() - 1].place
    }

    /// Extends the path by the cheapest way. `guide` is the part of the outline to keep near, for a section.
    pub(super) fn add_way(&mut self, goal: Place, guide: Range<usize>, steps: &mut usize) -> Result<(), Exhausted> {
        let (rules, start, joint) = (self.rules, self.last(), self.memory.path.len() - 1);
        let is_plain: bool = rules.is_ground_plain();
        if is_plain && guide.is_empty() {
            return self.add_shortest(goal, steps).map(drop);
        }
        // The shortest path's length is a lower bound of every cost, and most paths keep off costly ground anyway.
        let is_cheap = |place: Place| rules.cost(rules.graph.area(place.polygon)) <= 1.0 + CHEAP_ENOUGH;
        let tiles: f64 = start.point.distance(goal.point) / rules.graph.tolerances.tile_width;
        if (is_cheap(start) || is_cheap(goal)) && tiles * rules.costly_share() < HOPEFUL {
            let allowed: usize = *steps / if guide.is_empty() { 2 } else { 3 };
            let mut left: usize = allowed;
            let length: Result<f64, Exhausted> = self.add_shortest(goal, &mut left);
            *steps -= allowed - left;
            if length.is_ok_and(|length| is_plain || self.is_cheap_enough(joint, length)) {
                return Ok(());
            }
            self.memory.path.truncate(joint + 1);
        }
        self.add_cheapest(goal, guide, steps)
    }

    /// For the path from a waypoint on, which is the shortest in plan.
    fn is_cheap_enough(&self, joint: usize, length: f64) -> bool {
        let (graph, path) = (self.rules.graph, &self.memory.path[joint..]);
        let share: f64 =
            if self.rules.is_ground_cheapest() { LEVEL_ENOUGH[usize::from(path.len() == 2)] } else { CHEAP_ENOUGH };
        // Every walk has to make the climb. A link's length has its own climb in it already.
        let climb: f64 =
            if graph.link_areas == 0 { (graph.height(self.last()) - graph.height(path[0].place)).into() } else { 0.0 };
        length + self.surcharge_from(joint) <= (1.0 + share) * DVec2::new(length, climb).length()
    }

    /// How much more the path from a waypoint on costs than it would on the cheapest ground, if that were level.
    fn surcharge_from(&self, joint: usize) -> f64 {
        let walks = self.memory.path[joint..].windows(2).filter(|leg| leg[0].link.is_none());
        let surcharge = |from: Place, to: Place| {
            self.rules
                .walk_cost(from, to, self.nodes)
                .map_or(f64::INFINITY, |cost| cost - from.point.distance(to.point))
        };
        walks.map(|leg| surcharge(leg[0].place, leg[1].place)).sum()
    }

    /// Extends the path by the shortest way in plan, and gives that way's cost if all ground costs 1.
    fn add_shortest(&mut self, goal: Place, steps: &mut usize) -> Result<f64, Exhausted> {
        let (rules, start) = (self.rules, self.last());
        let SearchMemory { intervals, frontier, path, steps_taken, .. } = self.memory;
        // Only a link that costs less than the distance that it covers can be cheaper than a straight walk.
        let straight: f64 = start.point.distance(goal.point);
        if Shortcuts::new(rules, start.point, goal.point).bound(start.point) >= straight
            && rules.strict().walk(start, goal.point, self.nodes).is_ok_and(|end| rules.has_arrived(&end, goal))
        {
            return path.push(goal.into()).map(|()| straight);
        }
        let (joint, bound) = (path.len(), rules.graph.bound_between([start, goal]));
        let holds_up_to: f64 = bound.as_ref().map_or(f32::INFINITY, |bound| bound.holds_up_to).into();
        let mut search = |bound, path: &mut Bounded<Waypoint>| {
            let allowed: usize = *steps;
            let cost =
                IntervalSearch::new(rules, intervals, frontier, [start, goal], self.nodes, bound).run(steps, path);
            *steps_taken += allowed - *steps;
            cost
        };
        let cost: f64 = search(bound, path)?;
        if cost <= holds_up_to {
            return Ok(cost);
        }
        // It is longer than expected, so a change that seemed out of the way may be a short cut after all.
        path.truncate(joint);
        search(rules.graph.bound_to(goal), path)
    }

    /// Extends the path by the wavefront's way. If the budget runs out, a section gets the most promising start.
    fn add_cheapest(&mut self, goal: Place, guide: Range<usize>, steps: &mut usize) -> Result<(), Exhausted> {
        let (rules, start, joint) = (self.rules, self.last(), self.memory.path.len() - 1);
        let SearchMemory { wavefront: memory, frontier, outline, steps_taken, .. } = self.memory;
        let tiles: f64 = start.point.distance(goal.point) / rules.graph.tolerances.tile_width;
        let greed: f32 = if rules.is_ground_cheapest() { 0.0 } else { (tiles / LONG_SEARCH).fmin(1.0) as f32 };
        let factor: f32 = FACTORS[0] + greed * (FACTORS[1] - FACTORS[0]);
        let bound: Option<GoalBound<'_>> = rules.graph.bound_to(goal);
        let moat: Moat = rules.moat(goal, frontier)?;
        let shortcuts: &Shortcuts = &Shortcuts::new(rules, start.point, goal.point);
        let aim = Aim::Goal {
            moat,
            shortcuts,
            point: goal.point,
            bound: bound.as_ref(),
            factor,
            guide: &outline[guide.clone()],
        };
        memory.clear();
        let mut wavefront =
            Wavefront { rules, memory, aim, tolerance: TOLERANCES[0] + greed * (TOLERANCES[1] - TOLERANCES[0]) };
        wavefront.add_source(start)?;
        let found: Result<Way, Exhausted> = wavefront.search(goal, factor, (PORTALS_PER_NODE * self.nodes).min(*steps));
        *steps = steps.saturating_sub(memory.window_count());
        *steps_taken += memory.window_count();
        let (way, end) = match found {
            Ok(way) => (way, goal),
            Err(_) if guide.is_empty() => return Err(Exhausted),
            Err(_) => memory.way_towards(rules, goal.point).ok_or(Exhausted)?,
        };
        let is_steep =
            |passage: Passage<'_>| rules.graph.tile(passage.window.polygon.slot).is_steep(passage.window.polygon.index);
        let is_level: bool = rules.graph.steep_polygons == 0 || !memory.passages(rules, way).any(is_steep);
        // A corridor knows nothing of slopes, and has room for only so many polygons.
        if is_level && self.fill_corridor(way, [start, end]).is_ok() {
            self.add_corridor()?;
            self.cut_corners(joint);
        } else {
            self.add_bends(way, end)?;
            self.smooth(joint);
        }
        found.map(drop)
    }

    fn add_bends(&mut self, way: Way, end: Place) -> Result<(), Exhausted> {
        let (SearchMemory { wavefront, path, .. }, graph) = (&mut *self.memory, self.rules.graph);
        let first: usize = path.len();
        let bends = wavefront.passages(self.rules, way).filter(|passage| passage.bends && !passage.is_first());
        let waypoints = bends.flat_map(|Passage { window, point, link, .. }| {
            let departure = link.map(|link| Waypoint { place: link.places[0], link: Some((&link).into()) });
            [graph.closest_place(window.polygon, point).into()].into_iter().chain(departure)
        });
        let mut backwards = [end.into()].into_iter().chain(waypoints);
        backwards.try_for_each(|waypoint| path.push(waypoint)).inspect_err(|_| path.truncate(first))?;
        path[first..].reverse();
        Ok(())
    }

    fn fill_corridor(&mut self, way: Way, [start, end]: [Place; 2]) -> Result<(), Exhausted> {
        let (SearchMemory { wavefront, corridor, .. }, graph) = (&mut *self.memory, self.rules.graph);
        let fixed = |Place { polygon, point }: Place| Crossing::at(point, polygon.key(), graph.area(polygon));
        corridor.clear();
        corridor.push(fixed(end))?;
        for Passage { window, point, link, .. } in
            wavefront.passages(self.rules, way).filter(|passage| !passage.is_first())
        {
            let ends: [DVec2; 2] = match link {
                Some(link) => link.places.map(|place| place.point),
                None => wavefront.portal_of(graph, window),
            };
            let point: DVec2 = if link.is_some() { point } else { closest_on_segment(ends, point) };
            let (ends, link) = (ends.map(|end| end.as_vec2()), link.as_ref().map(Into::into));
            corridor.push(Crossing { ends, link, ..fixed(Place { polygon: window.polygon, point }) })?;
        }
        corridor.push(fixed(start))?;
        corridor.reverse();
        Ok(())
    }

    /// Extends the path along the corridor of polygons. It bends where the cost changes, and is the shortest in
    /// between.
    fn add_corridor(&mut self) -> Result<(), Exhausted> {
        let rules: &Rules<'_> = self.rules;
        let (tolerances, start) = (rules.graph.tolerances, self.last().point);
        let length: f64 = start.distance(self.memory.corridor[self.memory.corridor.len() - 1].point);
        tighten(rules, &mut self.memory.corridor, (length * PRECISION).fmax(f64::from(tolerances.cell_size) / 50.0));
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
            let (ends, SearchMemory { corridor, path, .. }) = ([self.last().point, arrival.point], &mut *self.memory);
            let add = |portal: &Crossing, corner: DVec2| path.push(place(portal, corner).into());
            pull_taut(&corridor[first..index], ends, tolerances.rounding(start) / 4.0, add)?;
            path.push(arrival.into())?;
            let (arrived, onwards) = (self.memory.path.len() - 1, Waypoint::from(place(&crossing, crossing.point)));
            last_bend.take().into_iter().for_each(|(waypoint, border)| self.slide_bend(waypoint, border));
            if crossing.link.is_some() {
                self.memory.path.push(onwards)?;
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
            && let Ok(moved) = rules.strict().walk(at, best, nodes)
            && let (Some(new), Some(old)) = (cost_by(moved.place), cost_by(at))
            && new < old
        {
            self.memory.path[bend].place = moved.place;
        }
    }
}
