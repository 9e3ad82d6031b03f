//! One update of a crowd.
//!
//! A step sorts everyone into a grid, and then runs its tasks. Each task reads only that grid and the navmesh, and
//! writes only its own group or its own requests. So they may run in any order, on any threads, with one result.

use std::sync::Mutex;

use super::ground::Ground;
use super::navmeshes::NavmeshViews;
use super::neighbours::{GROUP, Nearby, NeighbourGrid};
use super::planning::{PlanningTask, STEPS_PER_REQUEST};
use super::roster::{Bodies, Group, Roster, own};
use super::stride::Scratch;
use super::walker::{Footing, SimulatedWalker};
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::graph::Graph;
use crate::util::storage::reserve;

/// A longer update is taken in several steps, in seconds.
const LONGEST_STEP: f32 = 0.101;
/// A shorter one moves nobody. Velocities are distances over this time, which would only measure rounding.
const SHORTEST_STEP: f32 = 1e-5;
/// This many walkers go through each stage of a step together, so that their waits for memory overlap.
const BATCH: usize = 8;
const WALKERS_PER_PLANNING_TASK: usize = 2048;
const MAX_PLANNING_TASKS: usize = 8;

/// Calls a task once with each index below a count, on any threads, and returns when all those calls have.
type ParallelFor<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

#[derive(Default)]
pub(super) struct Simulation {
    pub roster: Roster,
    pub bodies: Bodies,
    pub views: NavmeshViews,
    pub plans: u64,
    pub planning_steps: u64,
    /// Whether a task has panicked.
    pub is_broken: bool,
    planning_budget: Option<u32>,
    search_nodes: usize,
    grid: NeighbourGrid,
    planners: Vec<Mutex<PlanningTask>>,
    /// The index of the walker whose turn with the planner is next.
    next_to_plan: usize,
    /// How many requests to copy for the next update: a few more than the last had time for.
    requests_expected: usize,
    updates: u64,
    steps: u64,
}

/// How an update's planning is split.
struct PlanningShare {
    tasks: usize,
    /// The budget of each task, and the most requests that it could serve with that.
    steps: usize,
    requests: usize,
}

/// What every task of a step shares.
struct Step<'a> {
    views: &'a NavmeshViews,
    grid: &'a NeighbourGrid,
    ground: &'a Ground,
    seconds: f32,
    update: u64,
    /// Whether it is the first of its update, and whether the last.
    is_first: bool,
    is_last: bool,
}

pub(super) fn broken_crowd() -> Error {
    Error::new(ErrorKind::Internal, "the crowd is unusable after an earlier internal error")
}

impl Simulation {
    pub fn new(planning_budget: Option<u32>, search_nodes: usize) -> Self {
        Self { planning_budget, search_nodes, ..Self::default() }
    }

    fn planning_share(&self, walkers: usize) -> PlanningShare {
        let steps: usize = self.planning_budget.map_or((4 * walkers).max(1024), |steps| steps as usize);
        let requests: usize = steps.div_ceil(STEPS_PER_REQUEST).min(walkers).max(1);
        let tasks: usize = walkers.div_ceil(WALKERS_PER_PLANNING_TASK).clamp(1, MAX_PLANNING_TASKS).min(requests);
        PlanningShare { tasks, steps: steps.div_ceil(tasks), requests: requests.div_ceil(tasks) }
    }

    /// Makes room for all that an update needs with this many more walkers and bodies, or with any fewer.
    pub fn reserve(&mut self, more_walkers: usize, more_bodies: usize) -> Result<()> {
        let walkers: usize = self.roster.len() + more_walkers;
        self.grid.reserve(walkers, self.bodies.discs.len() + more_bodies)?;
        let PlanningShare { tasks, requests, .. } = self.planning_share(walkers);
        if tasks > self.planners.len() {
            reserve(&mut self.planners, 1)?;
            self.planners.push(Mutex::new(PlanningTask::new(self.search_nodes)?));
        }
        self.planners[..tasks].iter_mut().try_for_each(|planner| reserve(&mut own(planner).requests, requests))
    }

    pub fn update(&mut self, seconds: f32, ground: &Ground, parallel_for: Option<ParallelFor<'_>>) -> Result<()> {
        self.views.catch_up()?;
        self.updates += 1;
        let steps: usize = ((seconds / LONGEST_STEP).ceil() as usize).max(1);
        for number in 0..if self.roster.len() == 0 { 0 } else { steps } {
            let planning_tasks: usize = if number == 0 { self.deal_requests() } else { 0 };
            let extremes: (f32, f32) = self.roster.sight_and_max_radius();
            let groups = self.roster.groups.iter_mut().map(|group| &mut own(group).discs);
            self.grid.rebuild(groups, &self.bodies.discs, extremes);
            self.steps += 1;
            let step = Step {
                views: &self.views,
                grid: &self.grid,
                ground,
                seconds: seconds / steps as f32,
                update: self.updates,
                is_first: number == 0,
                is_last: number + 1 == steps,
            };
            self.run_tasks(&step, planning_tasks, parallel_for);
            self.is_broken =
                self.roster.groups.iter().any(Mutex::is_poisoned) || self.planners.iter().any(Mutex::is_poisoned);
            if self.is_broken {
                return Err(broken_crowd());
            }
            self.hand_out_routes(planning_tasks);
        }
        self.views.forget_changes();
        self.roster.groups.iter_mut().filter_map(|group| own(group).failure.take()).last().map_or(Ok(()), Err)
    }

    /// Planning comes first, since it may take the longest. A task that the host repeats or leaves out does no harm.
    fn run_tasks(&self, step: &Step<'_>, planning_tasks: usize, parallel_for: Option<ParallelFor<'_>>) {
        let count: usize = planning_tasks + self.roster.groups.len();
        let task = |index: usize| match index.checked_sub(planning_tasks) {
            None => {
                if let Ok(mut planner) = self.planners[index].lock()
                    && planner.served == 0
                {
                    planner.run(step.views, self.planning_share(self.roster.len()).steps);
                }
            }
            Some(number) => {
                if let Some(Ok(mut group)) = self.roster.groups.get(number).map(Mutex::lock)
                    && group.last_step != self.steps
                {
                    group.last_step = self.steps;
                    step.take(&mut group, number * GROUP);
                }
            }
        };
        if let Some(parallel_for) = parallel_for.filter(|_| count > 1) {
            parallel_for(count, &task);
        }
        (0..count).for_each(task);
    }

    /// Copies the next requests in turn to the planning tasks, and gives how many of those have work.
    fn deal_requests(&mut self) -> usize {
        let PlanningShare { tasks, requests, .. } = self.planning_share(self.roster.len());
        let expected: usize = if self.planning_budget.is_some() { usize::MAX } else { self.requests_expected.max(64) };
        let most: usize = expected.min(tasks * requests);
        let mut dealt: usize = 0;
        self.roster.waiting_from(self.next_to_plan, |index, walker| {
            own(&mut self.planners[dealt % tasks]).add(index, walker);
            dealt += 1;
            self.next_to_plan = index + 1;
            dealt < most
        });
        dealt.min(tasks)
    }

    fn hand_out_routes(&mut self, tasks: usize) {
        let (mut served, mut first_left) = (0, None);
        for (number, planner) in self.planners[..tasks].iter_mut().map(own).enumerate() {
            for request in &planner.requests[..planner.served] {
                self.plans += u64::from(request.has_route);
                self.roster.edit(request.index, |walker| walker.receive(request));
            }
            let left = planner.requests.get(planner.served).map(|left| (planner.served * tasks + number, left.index));
            first_left = first_left.into_iter().chain(left).min();
            served += std::mem::take(&mut planner.served);
            self.planning_steps += planner.steps as u64;
            planner.requests.clear();
        }
        if tasks != 0 {
            self.requests_expected = 2 * served;
            self.next_to_plan = first_left.map_or(self.next_to_plan, |(_, index)| index);
        }
    }

    pub fn memory_bytes(&mut self) -> usize {
        let planners: usize = self.planners.iter_mut().map(|planner| own(planner).memory_bytes()).sum();
        planners
            + self.roster.memory_bytes()
            + self.bodies.memory_bytes()
            + self.views.memory_bytes()
            + self.grid.memory_bytes()
    }
}

impl Step<'_> {
    /// `first` is the index of the group's first walker.
    fn take(&self, group: &mut Group, first: usize) {
        let (mut scratch, mut nearby) = (Scratch::default(), [Nearby::EMPTY; BATCH]);
        group.discs.clear();
        group.waiting = 0;
        for walkers in group.walkers.chunks_mut(BATCH) {
            walkers.iter_mut().for_each(|walker| self.prepare(walker));
            for (walker, nearby) in walkers.iter_mut().zip(&mut nearby) {
                walker.find_neighbours(self.grid, self.seconds, nearby);
            }
            for (walker, nearby) in walkers.iter_mut().zip(&mut nearby) {
                let index: usize = group.discs.len();
                self.advance(walker, (first + index) as u32, nearby, &mut scratch);
                group.discs.push(walker.disc((first + index) as u32));
                group.waiting |= u64::from(walker.awaits_planner()) << index;
            }
        }
        if self.is_last {
            group.failure = self.ground.put_feet_down::<GROUP>(&mut group.walkers).err();
        }
    }

    #[inline(always)]
    fn prepare(&self, walker: &mut SimulatedWalker) {
        let view = self.views.get(walker.view);
        if self.is_first && view.has_changed() {
            walker.heed_changes(view);
        }
        if walker.needs_place {
            walker.find_footing(&view.graph, self.ground);
        }
        if matches!(walker.footing, Footing::Navmesh) {
            view.graph.prefetch_polygon(walker.place.polygon);
        }
    }

    #[inline(always)]
    fn advance(&self, walker: &mut SimulatedWalker, number: u32, nearby: &mut Nearby, scratch: &mut Scratch) {
        let graph: &Graph = &self.views.get(walker.view).graph;
        match walker.footing {
            _ if self.seconds < SHORTEST_STEP => {}
            Footing::Navmesh => {
                walker.stride(graph, (self.grid, nearby), number, self.seconds, scratch);
                if walker.is_at_link() {
                    walker.enter_link(graph, self.update);
                }
            }
            Footing::Link(crossing) => {
                if walker.cross(crossing, self.seconds, self.update) {
                    walker.leave_link(crossing);
                    walker.find_footing(graph, self.ground);
                }
            }
            Footing::Lost => {}
        }
    }
}
