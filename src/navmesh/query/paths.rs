//! Paths in world space.

use std::ops::ControlFlow;

use glam::Vec3;

use super::aboard::Aboard;
use super::context::{Query, off_navmesh};
use super::options::{PathOptions, SearchRange};
use crate::error::{Error, Result};
use crate::navmesh::graph::Place;
use crate::navmesh::path_types::{FoundPath, PathCorner, PathRequest, PathStatus, PathSummary};
use crate::navmesh::position::checked_position;
use crate::navmesh::search::{Bounded, Destination, Exhausted, SearchMemory, Stretch, Waypoint};
use crate::navmesh::search_pool::Scratch;
use crate::navmesh::set::NavmeshSet;
use crate::profiler;
use crate::tiles::RecastPoint;

/// A point that a path is to reach.
#[derive(Clone, Copy)]
struct Target {
    position: RecastPoint,
    place: Option<Place>,
    /// In Recast units.
    tolerance: f32,
}

impl Query<'_> {
    fn target(&self, position: RecastPoint, world_tolerance: f32) -> Target {
        let tolerance: f32 = self.grid.length_to_recast(world_tolerance);
        Target { position, place: self.find_place(position, self.range), tolerance }
    }

    /// Whether a path towards a target is worth looking for, even without `allow_end_off_navmesh`.
    fn has_navmesh(&self, Target { position, place, tolerance }: Target) -> bool {
        let within = SearchRange { radius: tolerance, height: tolerance };
        place.is_some() || (tolerance > 0.0 && self.find_place(position, within).is_some())
    }

    /// Where a path to a target ends, and the status that it has if it gets there.
    fn destination(&self, memory: &mut SearchMemory, start: Place, target: Target) -> Option<(Place, PathStatus)> {
        match self.planner(memory).destination(start, target.place, target.position).ok()? {
            Destination::Goal(goal) => Some((goal, PathStatus::Complete)),
            Destination::Nearest(nearest) => {
                let gap: f32 = Vec3::from(self.rules.graph.position(nearest).0).distance(target.position.0.into());
                let is_near: bool = target.tolerance > 0.0 && gap <= target.tolerance;
                Some((nearest, if is_near { PathStatus::Complete } else { PathStatus::Partial }))
            }
        }
    }

    /// Leaves the path to one target in the memory.
    fn plan(&self, memory: &mut SearchMemory, start: Place, target: Target) -> PathStatus {
        let _zone = profiler::zone(c"Underfoot search");
        // Where the budget cannot tell what is reachable, the search for the path itself may still get there.
        let unsure = || target.place.map(|goal| (goal, PathStatus::Complete));
        let (end, status) =
            self.destination(memory, start, target).or_else(unsure).unwrap_or((start, PathStatus::OutOfNodes));
        self.planner(memory).plan(start, end).map_or(PathStatus::OutOfNodes, |()| status)
    }

    /// Gives the path's status, and how many via points it reaches.
    pub(super) fn write_path(
        &self,
        request: &PathRequest<'_>,
        options: &PathOptions,
        scratch: &mut Scratch,
    ) -> (PathStatus, usize) {
        let Scratch { memory, corners, .. } = scratch;
        corners.clear();
        let (mut status, mut via_reached, mut vias) = (PathStatus::Complete, 0, request.via.iter());
        let [start, end] = [request.start, request.end].map(|position| self.grid.to_recast(position));
        self.rules.graph.prefetch_line(start.plan(), end.plan());
        let Some(mut from) = self.find_place(start, self.range) else {
            return (PathStatus::StartOffNavmesh, 0);
        };
        let end: Target = self.target(end, options.end_tolerance);
        let end_has_navmesh: bool = self.has_navmesh(end);
        if !end_has_navmesh && !options.allow_end_off_navmesh {
            return (PathStatus::EndOffNavmesh, 0);
        }
        while status == PathStatus::Complete {
            let via: Option<Target> = vias.next().map(|&via| self.target(self.grid.to_recast(via), 0.0));
            let mut is_cut_off = |goal: Place| self.planner(memory).reaches(from, goal) == Ok(false);
            if options.skip_unreachable_via && via.is_some_and(|via| via.place.is_none_or(&mut is_cut_off)) {
                continue;
            }
            if via.is_some_and(|via| via.place.is_none()) {
                status = PathStatus::ViaOffNavmesh;
                break;
            }
            status = match self.plan(memory, from, via.unwrap_or(end)) {
                PathStatus::Partial if via.is_none() && !end_has_navmesh => PathStatus::EndOffNavmesh,
                status => status,
            };
            // The last part's last corner is this part's first.
            corners.pop();
            if self.write_corners(&memory.path, options.corners_at_area_changes, corners).is_err() {
                status = PathStatus::OutOfNodes;
            }
            if via.is_none() {
                break;
            }
            via_reached += usize::from(status == PathStatus::Complete);
            from = memory.path.last().map_or(from, |last| last.place);
        }
        (status, via_reached)
    }

    fn write_corners(
        &self,
        path: &[Waypoint],
        at_area_changes: bool,
        corners: &mut Bounded<PathCorner>,
    ) -> std::result::Result<(), Exhausted> {
        for (index, &waypoint @ Waypoint { place, link }) in path.iter().enumerate() {
            corners.push(self.corner(waypoint))?;
            if let Some(next) = path.get(index + 1).filter(|_| link.is_none() && self.rules.has_mixed_ground()) {
                self.note_areas(place, next.place, at_area_changes, corners)?;
            }
        }
        Ok(())
    }

    /// Gives the last corner the area that the leg from it enters, and may add a corner for each further area.
    fn note_areas(
        &self,
        from: Place,
        to: Place,
        at_area_changes: bool,
        corners: &mut Bounded<PathCorner>,
    ) -> std::result::Result<(), Exhausted> {
        let (rounding, corner) = (self.rules.graph.tolerances.rounding(from.point), corners.len() - 1);
        let (mut current, mut outcome) = (None, Ok(()));
        let note = |Stretch { from, length, area }: Stretch| {
            // A leg that only touches an area does not enter it.
            if length <= 2.0 * rounding {
                return ControlFlow::Continue(());
            }
            match current.replace(area) {
                None => corners[corner].area = area,
                Some(before) if before == area => {}
                Some(_) => outcome = corners.push(PathCorner { position: self.to_world(from), area, link: None }),
            }
            if at_area_changes && outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.rules.walk_visiting(from, to.point, self.nodes, note)?;
        outcome
    }
}

impl NavmeshSet {
    /// Finds a path, and hands its corners to `visit` in order, from the navmesh's nearest point to `start`.
    ///
    /// With equal costs, it is within 2% of the shortest on level ground, and 5% on slopes. With area costs it is
    /// within 10% of the cheapest. One that cannot arrive ends at the nearest place that it can reach. No lock is held
    /// while `visit` runs, so it may call anything.
    pub fn find_path(
        &self,
        agent: u32,
        start: [f32; 3],
        end: [f32; 3],
        options: &PathOptions,
        visit: impl FnMut(PathCorner),
    ) -> Result<PathSummary> {
        self.query(agent, options, |query| {
            checked_position(query.grid, end, "end")?;
            checked_position(query.grid, start, "start")?;
            self.searches.lend(|scratch| {
                let FoundPath { status, corners, .. } =
                    self.answer(query, &PathRequest::new(start, &[], end), options, scratch)?;
                if corners.is_empty() {
                    return Err(off_navmesh(if status == PathStatus::StartOffNavmesh { "start" } else { "end" }));
                }
                corners.iter().copied().for_each(visit);
                Ok(PathSummary { corner_count: corners.len(), status })
            })
        })
    }

    /// Finds many paths, all on the navmesh as it is now, and hands each to `visit` in order.
    ///
    /// A position with no navmesh is no error here: its path's status tells of it. A position that is not finite or is
    /// past the coordinate limit refuses the whole batch, before any path is found.
    pub fn find_paths(
        &self,
        agent: u32,
        requests: &[PathRequest<'_>],
        options: &PathOptions,
        visit: impl FnMut(FoundPath<'_>),
    ) -> Result<()> {
        self.find_each_path(agent, requests.iter().copied().map(Ok), options, visit)
    }

    /// As `find_paths`, for requests that are converted as they are read.
    pub(crate) fn find_each_path<'r>(
        &self,
        agent: u32,
        requests: impl Iterator<Item = Result<PathRequest<'r>>> + Clone,
        options: &PathOptions,
        mut visit: impl FnMut(FoundPath<'_>),
    ) -> Result<()> {
        self.query(agent, options, |query| {
            for (index, request) in requests.clone().enumerate() {
                let PathRequest { start, end, via } = request?;
                let named = [(start, "the start of request"), (end, "the end of request")];
                for (position, name) in named.into_iter().chain(via.iter().map(|&via| (via, "a via point of request")))
                {
                    checked_position(query.grid, position, name).map_err(|error| error.at(name, index))?;
                }
            }
            self.searches.lend(|scratch| {
                requests
                    .into_iter()
                    .try_for_each(|request| self.answer(query, &request?, options, scratch).map(&mut visit))
            })
        })
    }

    /// Whether [`find_path`](Self::find_path) would arrive, given enough nodes. Closed areas, one-way links and links
    /// that are switched off all count. Between two islands it needs no search.
    pub fn is_reachable(&self, agent: u32, start: [f32; 3], end: [f32; 3], options: &PathOptions) -> Result<bool> {
        self.query(agent, options, |query| {
            let position: RecastPoint = checked_position(query.grid, end, "end")?;
            match self.decks_of_way(query, [start, end])? {
                (None, false) => {}
                (Some(Aboard { set, agent, pose }), false) => {
                    return set.is_reachable(agent, pose.to_deck(start), pose.to_deck(end), options);
                }
                (_, true) => {
                    return Ok(self.find_path(agent, start, end, options, drop)?.status == PathStatus::Complete);
                }
            }
            let (start, end) = (query.locate(start, "start")?, query.target(position, options.end_tolerance));
            if !query.has_navmesh(end) {
                return if options.allow_end_off_navmesh { Ok(false) } else { Err(off_navmesh("end")) };
            }
            self.searches.lend(|Scratch { memory, .. }| {
                let known: Option<bool> = match end.place.filter(|_| end.tolerance == 0.0) {
                    Some(goal) => query.planner(memory).reaches(start, goal).ok(),
                    None => query.destination(memory, start, end).map(|(_, status)| status == PathStatus::Complete),
                };
                known
                    .or_else(|| (query.plan(memory, start, end) == PathStatus::Complete).then_some(true))
                    .ok_or_else(|| Error::limit("the search reached max_search_nodes before it could tell"))
            })
        })
    }
}
