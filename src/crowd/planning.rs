//! Plans the paths that walkers wait for, within a budget.
//!
//! A planning task works on copies of its requests, so it runs beside the tasks that move the walkers. How requests
//! are dealt to tasks depends on the crowd's size alone, so the number of threads changes nothing.

use std::sync::Arc;

use glam::Vec3;

use super::navmeshes::NavmeshViews;
use super::route::{Route, RouteEnd};
use super::shared_search::{Errand, SharedSearch};
use super::walker::{Need, Order, SimulatedWalker};
use crate::error::Result;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::{Destination, Growing, Planner, PortalKey, Rules, SearchMemory, Way};
use crate::tiles::RecastPoint;

/// What a request costs besides its searches, in steps: finding its ends, trying the straight line and copying.
pub(super) const STEPS_PER_REQUEST: usize = 16;

/// A search for a way round may well find none, so it gets few nodes.
const DETOUR_NODES: usize = 1024;
/// How many of the next requests are looked at for one target, and how many must have it for a search to be shared.
const LOOKAHEAD: usize = 256;
const LEAST_SHARERS: usize = 7;

pub(super) struct Request {
    /// The walker's index in the roster.
    pub index: usize,
    errand: Errand,
    start: Vec3,
    radius: f32,
    need: Need,
    /// A portal to leave out if the path then costs less than this, and whether `route` does leave it out.
    detour: Option<(PortalKey, f32)>,
    is_detour: bool,
    pub route: Route,
    /// Whether `route` has been filled.
    pub has_route: bool,
}

pub(super) struct PlanningTask {
    memory: SearchMemory,
    shared: SharedSearch,
    nodes: usize,
    pub requests: Vec<Request>,
    /// How many of the first requests the last run got to, and the steps that it took.
    pub served: usize,
    pub steps: usize,
}

impl PlanningTask {
    /// It takes all the memory that it may need, so that no update allocates.
    pub fn new(nodes: usize) -> Result<Self> {
        let mut task = Self {
            memory: SearchMemory::new(nodes),
            shared: SharedSearch::new(nodes)?,
            nodes,
            requests: Vec::new(),
            served: 0,
            steps: 0,
        };
        task.memory.grow_fully().map(|()| task)
    }

    pub fn add(&mut self, index: usize, walker: &SimulatedWalker) {
        let Order::Target(target) = walker.order else { unreachable!("only a walker with a target needs a path") };
        self.requests.push(Request {
            index,
            errand: Errand { view: walker.view, terms: walker.itinerary.terms.clone(), target },
            start: walker.position(),
            radius: walker.traits.radius,
            need: walker.need,
            detour: walker.detour.map(|detour| (detour.portal, walker.distance_left + detour.slack)),
            is_detour: false,
            route: Route { target, ..Route::default() },
            has_route: false,
        });
    }

    /// Serves requests in order until the budget is spent. A search that has begun runs to its end.
    pub fn run(&mut self, views: &NavmeshViews, budget: usize) {
        (self.served, self.memory.steps_taken) = (0, 0);
        self.shared.start_update(budget);
        while self.memory.steps_taken < budget
            && let Some((request, later)) = self.requests[self.served..].split_first_mut()
        {
            self.memory.steps_taken += STEPS_PER_REQUEST;
            let graph: &Arc<Graph> = &views.get(request.errand.view).graph;
            request.has_route = request.plan(graph, &mut self.memory, self.nodes, (&mut self.shared, later)).is_some();
            self.served += 1;
        }
        self.steps = self.memory.steps_taken;
    }

    pub fn memory_bytes(&mut self) -> usize {
        self.memory.memory_bytes()
            + self.shared.windows.memory_bytes()
            + self.requests.capacity() * size_of::<Request>()
    }
}

impl SimulatedWalker {
    /// Takes the answer to its request. If it has left the navmesh since it asked, it has to ask again.
    pub fn receive(&mut self, request: &Request) {
        if !self.awaits_planner() {
            return;
        }
        if request.detour.is_some() {
            self.settle_detour(request.is_detour);
        }
        if request.has_route && request.start.distance(self.position()) <= self.traits.full_sight() {
            self.take_route(&request.route);
            self.need = Need::Nothing;
        } else if self.need != Need::Path {
            self.need = Need::Nothing;
        }
    }
}

impl Request {
    /// Gives nothing if the walker has no navmesh under it, or needs no new route after all.
    /// `later` are the requests that wait behind it.
    fn plan(
        &mut self,
        graph: &Arc<Graph>,
        memory: &mut SearchMemory,
        nodes: usize,
        (shared, later): (&mut SharedSearch, &[Self]),
    ) -> Option<()> {
        let Errand { ref terms, target, .. } = self.errand;
        let (rules, start): (Rules<'_>, Place) = (terms.rules(graph), terms.find_place(graph, self.start)?);
        let goal: Option<Place> = terms.find_place(graph, target);
        if let (Some((portal, limit)), Some(goal)) = (self.detour, goal) {
            let mut planner = Planner { rules: &rules, memory, nodes: nodes.min(DETOUR_NODES) };
            self.is_detour = planner.plan_avoiding([start, goal], portal, limit.into());
        }
        if self.is_detour {
            self.route.fill(&rules, &memory.path, RouteEnd::Target, self.radius);
        }
        if self.is_detour || self.need == Need::Detour {
            return self.is_detour.then_some(());
        }
        let way: Option<Way> = shared.way_from(&self.errand, graph, start, &mut memory.steps_taken);
        let steps_before: usize = memory.steps_taken;
        let mut planner = Planner { rules: &rules, memory, nodes };
        if let (Some(way), Some(goal)) = (way, goal)
            && planner.follow_flood(&shared.windows, way, [start, goal]).is_ok()
        {
            self.route.fill(&rules, &memory.path, RouteEnd::Target, self.radius);
            return Some(());
        }
        if self.need == Need::WayIfOpen && planner.reaches(start, goal?) == Ok(false) {
            return None;
        }
        let (place, mut end) = match (planner.destination(start, goal, RecastPoint(target.into())), goal) {
            (Ok(Destination::Nearest(place)), _) => (place, RouteEnd::Nearest),
            // Where the floods cannot tell what is reachable, the search itself may still get there.
            (Ok(Destination::Goal(goal)), _) | (Err(_), Some(goal)) => (goal, RouteEnd::Target),
            (Err(_), None) => (start, RouteEnd::Nearest),
        };
        if planner.plan(start, place).is_err() {
            // A search that ran out of nodes is worth another from its end, unless it got no nearer.
            let gain = |last: Place| start.point.distance(place.point) - last.point.distance(place.point);
            let is_nearer: bool =
                memory.path.last().is_some_and(|last| gain(last.place) > graph.tolerances.cell_size.into());
            end = if is_nearer { RouteEnd::Unfinished } else { RouteEnd::Nearest };
        }
        self.route.fill(&rules, &memory.path, end, self.radius);
        let steps: usize = memory.steps_taken - steps_before;
        if let Some(goal) = goal.filter(|_| steps > STEPS_PER_REQUEST) {
            let sharers: usize =
                later.iter().take(LOOKAHEAD).filter(|other| other.errand.is_like(&self.errand)).count();
            if sharers >= LEAST_SHARERS {
                shared.earn(&self.errand, graph, goal, steps * sharers);
            }
        }
        Some(())
    }
}
