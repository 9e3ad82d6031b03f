//! The crowd's own search, which stops when an update's budget is spent and goes on in the next.
//!
//! It serves the paths that the navigator's searches cannot finish within one update, those that lead round others who
//! will not move, and the ways to refuges. It is an A* over portals. In a polygon that holds obstacles, it also goes
//! from corner to corner round those. It runs on each update's own navmesh, and has one job at a time.

mod expansion;
mod nodes;
mod obstacles;
mod tracing;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3Swizzles};

use self::expansion::Expansion;
use self::nodes::GOAL;
pub(super) use self::nodes::{Node, Nodes};
use self::obstacles::Obstacles;
use super::navmeshes::{NavmeshView, NavmeshViews};
use super::neighbours::{Disc, Surroundings};
use super::planning::STEPS_PER_REQUEST;
use super::refuge::Lane;
use super::route::{Route, RouteEnd};
use super::shared_search::Errand;
use crate::error::Result;
use crate::navmesh::graph::Graph;
use crate::navmesh::search::Shortcuts;
use crate::util::storage::large_vec;

/// The most jobs that one update takes on.
pub(super) const MAX_JOBS: usize = 16;
/// A search may have this many nodes for each of `max_search_nodes`. One for a refuge has few, as that must be near.
const NODES_PER_NODE: usize = 2;
const REFUGE_NODES: usize = 512;
/// What crossing a polygon costs in steps, and how many tests of obstacles make one more.
const STEPS_PER_NODE: usize = 2;
const TESTS_PER_STEP: usize = 48;

#[derive(Clone)]
#[allow(clippy::large_enum_variant)] // An update allocates nothing.
pub(super) enum Purpose {
    Path,
    Refuge(Lane),
}

#[derive(Clone)]
pub(super) struct Job {
    /// The walker's id, and the number of its errand.
    pub walker: (u64, u32),
    pub errand: Errand,
    pub purpose: Purpose,
    /// The walker when it asked.
    pub own: Disc,
    /// Its target, or the nearest that the navmesh leads to that.
    pub aim: Vec3,
    pub is_aim_short: bool,
    /// Whether a search for a path looks for obstacles, and whether any has been in its way.
    pub heeds_obstacles: bool,
    pub has_met_obstacles: bool,
    /// The position so far that is nearest to the aim, and the node that leads there.
    pub nearest: (u32, Vec3),
}

impl Job {
    pub fn start(&self) -> Vec3 {
        Vec3::new(self.own.center.x, self.own.span[0], self.own.center.y)
    }

    fn height(&self) -> f32 {
        self.own.span[1] - self.own.span[0]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Route,
    /// Obstacles shut every way, or there is no refuge.
    Shut,
    /// It has nothing to tell. The walker has no navmesh, or nothing stands in its way.
    Nothing,
}

#[derive(Default)]
pub(super) struct LongSearch {
    /// Between updates, at most the one that is under way. The nodes are its own if there are any.
    pub jobs: ArrayVec<Job, MAX_JOBS>,
    /// For the first jobs, which the last run has finished.
    pub answers: Vec<(Outcome, Route)>,
    pub nodes: Nodes,
    pub steps: usize,
    pub has_run: bool,
    obstacles: Obstacles,
    chain: Vec<u32>,
}

impl LongSearch {
    /// Takes all the memory that it may need among this many walkers and bodies.
    pub fn reserve(&mut self, search_nodes: usize, discs: usize) -> Result<()> {
        if self.nodes.capacity == 0 {
            let capacity: usize = NODES_PER_NODE * search_nodes;
            (self.answers, self.chain, self.nodes) =
                (large_vec(MAX_JOBS)?, large_vec(capacity)?, Nodes::new(capacity)?);
        }
        self.obstacles.reserve(discs)
    }

    pub fn memory_bytes(&self) -> usize {
        self.nodes.memory_bytes()
            + self.obstacles.memory_bytes()
            + self.answers.capacity() * size_of::<(Outcome, Route)>()
            + 4 * self.chain.capacity()
    }

    /// Drops every job, the one under way too.
    pub fn cancel(&mut self) {
        self.jobs.clear();
        self.nodes.all.clear();
    }

    /// Forgets the polygons of the tiles that have changed. Their nodes are found again by their positions.
    pub fn heed_changes(&mut self, views: &NavmeshViews) {
        let view: Option<&NavmeshView> = self.jobs.first().map(|job| views.get(job.errand.view));
        if let Some(view) = view.filter(|view| view.has_changed()) {
            self.nodes.all.iter_mut().for_each(|node| _ = node.polygon.take_if(|old| view.has_slot_changed(old.slot)));
        }
    }

    /// Works on the jobs in order until the budget is spent.
    pub fn run(&mut self, views: &NavmeshViews, around: &Surroundings<'_>, budget: usize) {
        (self.steps, self.has_run) = (0, true);
        while self.steps < budget && self.answers.len() < self.jobs.len() {
            let errand: Errand = self.jobs[self.answers.len()].errand.clone();
            let mut route = Route { target: errand.target, ..Route::default() };
            let Some(outcome) = self.work(&views.get(errand.view).graph, &errand, around, budget, &mut route) else {
                break;
            };
            self.nodes.all.clear();
            self.answers.push((outcome, route));
        }
    }

    /// Gives nothing if the first job that has no answer is still under way.
    fn work(
        &mut self,
        graph: &Graph,
        errand: &Errand,
        around: &Surroundings<'_>,
        budget: usize,
        route: &mut Route,
    ) -> Option<Outcome> {
        let Self { jobs, answers, nodes, obstacles, chain, steps, .. } = self;
        let (job, rules) = (&mut jobs[answers.len()], errand.terms.rules(graph));
        *steps += STEPS_PER_REQUEST;
        let goal = matches!(job.purpose, Purpose::Path).then(|| errand.terms.find_place(graph, job.aim)).flatten();
        survey(job, obstacles, around);
        let bound = goal.and_then(|goal| graph.bound_to(goal));
        let shortcuts = Shortcuts::new(&rules, job.own.center.as_dvec2(), job.aim.xz().as_dvec2());
        let mut search = Expansion { job, nodes, obstacles, around, rules: &rules, goal, bound, shortcuts };
        let is_pointless: bool = search.job.heeds_obstacles && search.obstacles.are_none();
        *steps += std::mem::take(&mut search.obstacles.tests) / TESTS_PER_STEP;
        if is_pointless || (search.nodes.all.is_empty() && !search.begin()) {
            return Some(Outcome::Nothing);
        }
        loop {
            let last: Option<u32> = if search.nodes.is_full() { None } else { search.nodes.pop() };
            if let Some(number) = last.filter(|&number| search.nodes.all[number as usize].key != GOAL) {
                search.expand(number);
                *steps += STEPS_PER_NODE + search.obstacles.tests / TESTS_PER_STEP;
                search.obstacles.tests %= TESTS_PER_STEP;
                if *steps >= budget {
                    return None;
                }
            } else if let Some((end, kind)) = search.choose_end(last) {
                let traced: Option<usize> = search.trace(end, kind, chain, route);
                *steps += traced.unwrap_or(0) + search.obstacles.tests / TESTS_PER_STEP;
                return Some(if traced.is_some() { Outcome::Route } else { Outcome::Nothing });
            } else if let Purpose::Refuge(Lane { aside, depth, .. }) = &mut search.job.purpose
                && !aside.is_trapped
            {
                // It first gives up leaving room for others, and then staying on its own side.
                aside.is_trapped = std::mem::take(depth) == 0.0;
                survey(search.job, search.obstacles, around);
                search.begin();
            } else {
                return Some(Outcome::Shut);
            }
        }
    }
}

/// One that looks for a refuge may not pass the walker that it makes way for, unless it is trapped.
fn survey(job: &Job, obstacles: &mut Obstacles, around: &Surroundings<'_>) {
    obstacles.clear();
    obstacles.tests = 0;
    match &job.purpose {
        Purpose::Refuge(lane) => {
            let other = lane.points.first().filter(|_| !lane.aside.is_trapped).map(|&other| (other, lane.reach));
            obstacles.gather(around, &Disc { goal: Vec3::NAN, ..job.own }, other);
        }
        Purpose::Path if job.heeds_obstacles => obstacles.gather(around, &Disc { goal: job.aim, ..job.own }, None),
        Purpose::Path => {}
    }
}

impl Expansion<'_> {
    /// Gives false if the walker has no navmesh.
    fn begin(&mut self) -> bool {
        let (graph, nodes) = (self.rules.graph, &mut *self.nodes);
        let Some(start) = self.job.errand.terms.find_again(graph, self.job.start()) else { return false };
        let is_for_refuge: bool = matches!(self.job.purpose, Purpose::Refuge(_));
        nodes.all.clear();
        nodes.limit = if is_for_refuge { REFUGE_NODES.min(nodes.capacity) } else { nodes.capacity };
        nodes.index();
        let position = Vec3::from(graph.position(start).0);
        self.job.nearest = (0, position);
        let first = Node { polygon: Some(start.polygon), point: position.xz(), level: position.y, ..Node::default() };
        nodes.put(first.pinned()).is_some()
    }

    /// Where the route ends, once the search has. `goal` is the goal's node, if it has come to that.
    fn choose_end(&self, goal: Option<u32>) -> Option<((u32, Vec3), RouteEnd)> {
        let (job, nodes) = (&*self.job, &*self.nodes);
        let listed = || nodes.all.iter().position(|node| node.key == GOAL).map(|number| number as u32);
        if let Some(number) = goal.or_else(listed) {
            let kind: RouteEnd = if job.is_aim_short { RouteEnd::Nearest } else { RouteEnd::Target };
            return Some(((number, nodes.all[number as usize].position()), kind));
        }
        // A search that ran out of nodes is worth another from its end, unless it got little nearer.
        let gain: f32 = job.start().distance(job.aim) - job.nearest.1.distance(job.aim);
        let least: f32 = self.rules.graph.tolerances.cell_size * if job.has_met_obstacles { 64.0 } else { 1.0 };
        match job.purpose {
            Purpose::Path if nodes.is_full() && gain > least => Some((job.nearest, RouteEnd::Unfinished)),
            Purpose::Path if !job.has_met_obstacles => Some((job.nearest, RouteEnd::Nearest)),
            _ => None,
        }
    }
}
