//! The quick searches: those that the navigator's planner can finish within an update's budget.
//!
//! A planning task works on copies of its requests, so it runs beside the tasks that move the walkers. How requests
//! are dealt to tasks depends on the crowd's size alone, so the number of threads changes nothing.

use std::sync::Arc;

use glam::Vec3;

use super::navmeshes::NavmeshViews;
use super::route::{Route, RouteEnd, Stop, WIDEST_LANE};
use super::shared_search::{Errand, SharedSearch};
use super::walker::{Need, Search, SimulatedWalker};
use crate::error::Result;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::{Destination, Growing, Planner, PortalKey, Rules, SearchMemory, Way};
use crate::tiles::RecastPoint;

/// What a request costs besides its searches, in steps: finding its ends, trying the straight line and copying.
pub(super) const STEPS_PER_REQUEST: usize = 16;

/// The planner's floods and searches take up to about this many steps for each node that they are allowed.
const STEPS_PER_NODE: usize = 6;
const LEAST_NODES: usize = 16;
/// A search for a way round may well find none, so it gets few nodes.
const DETOUR_NODES: usize = 1024;
/// How many of the next requests are looked at for one target, and how many must have it for a search to be shared.
const LOOKAHEAD: usize = 256;
const LEAST_SHARERS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    /// The walker has no navmesh under it, or needs no new route after all.
    Nothing,
    Route,
    /// A route that leaves out the portal of its detour.
    Detour,
    /// It is a job for the long search.
    TooLong,
}

pub(super) struct Request {
    /// The walker's index in the roster.
    pub index: usize,
    errand: Errand,
    start: Vec3,
    radius: f32,
    need: Need,
    /// Where its route ends, if that is short of its target.
    short_end: Option<Vec3>,
    /// A portal to leave out if the path then costs less than this.
    detour: Option<(PortalKey, f32)>,
    pub answer: Answer,
    route: Route,
}

pub(super) struct PlanningTask {
    memory: SearchMemory,
    pub shared: SharedSearch,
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

    pub fn add(&mut self, index: usize, walker: &SimulatedWalker, graph: &Graph) {
        let errand: Errand = walker.errand_on(graph);
        self.requests.push(Request {
            index,
            route: Route { target: errand.target, ..Route::default() },
            errand,
            start: walker.position(),
            radius: walker.traits.radius,
            need: walker.need,
            short_end: walker.short_end(),
            detour: walker.detour.map(|detour| (detour.portal, walker.distance_left + detour.slack)),
            answer: Answer::Nothing,
        });
    }

    /// Serves requests in order until `budget` is spent. No search takes more than about `longest` steps.
    pub fn run(&mut self, views: &NavmeshViews, [budget, longest]: [usize; 2]) {
        (self.served, self.memory.steps_taken) = (0, 0);
        self.shared.start_update(budget);
        while self.memory.steps_taken < budget
            && let Some((request, later)) = self.requests[self.served..].split_first_mut()
        {
            self.memory.steps_taken += STEPS_PER_REQUEST;
            let graph: &Arc<Graph> = &views.get(request.errand.view).graph;
            request.answer = request.plan(graph, &mut self.memory, [self.nodes, longest], (&mut self.shared, later));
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
    /// Takes the answer to its request, unless it has had to ask anew since.
    pub fn receive(&mut self, request: &Request) {
        if !self.can_take_path(&request.errand) || self.search != Search::Quick {
            return;
        }
        if request.detour.is_some() {
            self.settle_detour(request.answer == Answer::Detour);
        }
        match request.answer {
            Answer::Route | Answer::Detour => self.follow(&request.route, 1),
            Answer::TooLong => self.search = Search::Long,
            Answer::Nothing if self.need != Need::Path => self.need = Need::Nothing,
            Answer::Nothing => {}
        }
    }
}

impl Request {
    /// `later` are the requests that wait behind it.
    fn plan(
        &mut self,
        graph: &Arc<Graph>,
        memory: &mut SearchMemory,
        [nodes, longest]: [usize; 2],
        (shared, later): (&mut SharedSearch, &[Self]),
    ) -> Answer {
        let Errand { ref terms, target, .. } = self.errand;
        let Some(start) = terms.find_again(graph, self.start) else { return Answer::Nothing };
        let (rules, goal): (Rules<'_>, Option<Place>) = (terms.rules(graph), terms.find_place(graph, target));
        let last_step: usize = memory.steps_taken + longest.max(STEPS_PER_NODE * LEAST_NODES);
        let few_nodes: usize = (longest / STEPS_PER_NODE).max(LEAST_NODES).min(nodes);
        let mut fill = |memory: &SearchMemory, end: RouteEnd| {
            let sizes: [f32; 2] = [self.radius, WIDEST_LANE * self.radius];
            self.route.fill((graph, terms), memory.path.iter().map(Stop::from), end, sizes);
        };
        if let (Some((portal, limit)), Some(goal)) = (self.detour, goal) {
            let mut planner = Planner { rules: &rules, memory, nodes: few_nodes.min(DETOUR_NODES) };
            if planner.plan_avoiding([start, goal], portal, limit.into()) {
                fill(memory, RouteEnd::Target);
                return Answer::Detour;
            }
        }
        if self.need == Need::Detour {
            return Answer::Nothing;
        }
        let way: Option<Way> = shared.way_from(&self.errand, graph, start, &mut memory.steps_taken);
        let steps_before: usize = memory.steps_taken;
        if let (Some(way), Some(goal)) = (way, goal)
            && (Planner { rules: &rules, memory, nodes }).follow_flood(&shared.windows, way, [start, goal]).is_ok()
        {
            fill(memory, RouteEnd::Target);
            return Answer::Route;
        }
        let mut planner = Planner { rules: &rules, memory, nodes: few_nodes };
        let (place, end) = match (planner.destination(start, goal, RecastPoint(target.into())), goal) {
            (Ok(Destination::Nearest(place)), _) => (place, RouteEnd::Nearest),
            // Where the floods cannot tell what is reachable, the search itself may still get there.
            (Ok(Destination::Goal(goal)), _) | (Err(_), Some(goal)) => (goal, RouteEnd::Target),
            (Err(_), None) => return Answer::TooLong,
        };
        let reached = Vec3::from(graph.position(place).0);
        let is_no_nearer = |old: Vec3| reached.distance(target) > old.distance(target) - graph.tolerances.cell_size;
        if self.need == Need::Review && end == RouteEnd::Nearest && self.short_end.is_some_and(is_no_nearer) {
            return Answer::Nothing;
        }
        let steps_left: usize = last_step.saturating_sub(memory.steps_taken).min(STEPS_PER_NODE * nodes);
        let is_found: bool = Planner { rules: &rules, memory, nodes }.plan_within(start, place, steps_left).is_ok();
        if is_found {
            fill(memory, end);
        }
        let steps: usize = memory.steps_taken - steps_before;
        if let Some(goal) = goal.filter(|_| steps > STEPS_PER_REQUEST) {
            let sharers: usize =
                later.iter().take(LOOKAHEAD).filter(|other| other.errand.is_like(&self.errand)).count();
            if sharers >= LEAST_SHARERS {
                shared.earn(&self.errand, graph, goal, steps * sharers);
            }
        }
        if is_found { Answer::Route } else { Answer::TooLong }
    }
}
