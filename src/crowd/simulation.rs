//! One update of a crowd.
//!
//! A step sorts everyone into a grid, and then runs its tasks. Each task reads only that grid and the navmesh, and
//! writes only its own group or its own requests. So they may run in any order, on any threads, with one result. What
//! two walkers must agree on, as who takes a link, is settled after the tasks.

use glam::Vec2;

use super::avoidance::Scratch;
use super::bodies::Bodies;
use super::dispatch::Dispatch;
use super::footholds::Foothold;
use super::frames::Frames;
use super::ground::Ground;
use super::layers::Layers;
use super::link_queue::LinkQueue;
use super::navmeshes::NavmeshViews;
use super::neighbours::{GROUP, Nearby, NeighbourGrid, Surroundings};
use super::roster::{Group, Roster, own};
use super::shift::Remainders;
use super::walker::{Footing, SimulatedWalker};
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::NavmeshSet;
use crate::navmesh::graph::Graph;
use crate::profiler;
use crate::util::mutex::Mutex;

/// A longer update is taken in several steps, in seconds.
const LONGEST_STEP: f32 = 0.101;
/// A shorter one moves nobody. Velocities are distances over this time, which would only measure rounding.
const SHORTEST_STEP: f32 = 1e-5;
/// This many walkers go through each stage of a step together, so that their waits for memory overlap.
const BATCH: usize = 8;

/// Calls a task once with each index below a count, on any threads, and returns when all those calls have.
type ParallelFor<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

#[derive(Default)]
pub(super) struct Simulation {
    pub roster: Roster,
    pub bodies: Bodies,
    pub layers: Layers,
    pub views: NavmeshViews,
    pub frames: Frames,
    pub footholds: Vec<Foothold>,
    pub dispatch: Dispatch,
    pub remainders: Remainders,
    pub updates: u64,
    pub steps: u64,
    /// Whether a task has panicked.
    pub is_broken: bool,
    grid: NeighbourGrid,
    link_queue: LinkQueue,
}

/// What every task of a step shares.
struct Step<'a> {
    views: &'a NavmeshViews,
    around: Surroundings<'a>,
    ground: &'a Ground,
    seconds: f32,
    /// Its update's number, and its own.
    update: u64,
    number: u64,
    /// In the first step of an update, the seconds of all of it.
    opens: Option<f32>,
    is_last: bool,
}

pub(super) fn broken_crowd() -> Error {
    Error::new(ErrorKind::Internal, "the crowd is unusable after an earlier internal error")
}

impl Simulation {
    pub fn new(planning_budget: Option<u32>, search_nodes: usize) -> Self {
        Self { dispatch: Dispatch::new(planning_budget, search_nodes), ..Self::default() }
    }

    /// Makes room for all that an update needs with this many walkers and bodies, or with any fewer.
    pub fn reserve(&mut self, walkers: usize, bodies: usize) -> Result<()> {
        self.grid.reserve(walkers, bodies)?;
        self.link_queue.reserve(walkers)?;
        self.dispatch.reserve(walkers, bodies)
    }

    pub fn update(
        &mut self,
        seconds: f32,
        (navmeshes, ground): (&NavmeshSet, &Ground),
        parallel_for: Option<ParallelFor<'_>>,
    ) -> Result<()> {
        self.frames.refresh(navmeshes, ground)?;
        self.follow_anchors(ground);
        self.muster(ground)?;
        self.note_footholds(ground.grid, seconds);
        self.views.catch_up()?;
        self.remainders.clear();
        self.updates += 1;
        let steps: usize = ((seconds / LONGEST_STEP).ceil() as usize).max(1);
        for number in 0..if self.roster.len() == 0 { 0 } else { steps } {
            let _zone = profiler::zone(c"Underfoot crowd step");
            let planning_tasks: usize = if number == 0 { self.dispatch.deal(&mut self.roster, &self.views) } else { 0 };
            self.link_queue.mark_landings(&mut self.roster);
            let extremes: (f32, f32) = self.roster.sight_and_max_radius();
            let groups = self.roster.groups.iter_mut().map(|group| &mut own(group).discs);
            self.grid.rebuild(groups, [&self.bodies.discs, &self.link_queue.landings], extremes);
            self.steps += 1;
            let step = Step {
                views: &self.views,
                around: Surroundings { grid: &self.grid, bodies: &self.bodies, layers: &self.layers },
                ground,
                seconds: seconds / steps as f32,
                update: self.updates,
                number: self.steps,
                opens: (number == 0).then_some(seconds),
                is_last: number + 1 == steps,
            };
            self.run_tasks(&step, planning_tasks, parallel_for);
            self.is_broken = self.roster.groups.iter().any(Mutex::is_poisoned) || self.dispatch.is_poisoned();
            if self.is_broken {
                return Err(broken_crowd());
            }
            if planning_tasks != 0 {
                self.dispatch.hand_out(&mut self.roster);
            }
            self.roster.empty_refuges();
            self.link_queue.serve(&mut self.roster, &self.views, &step.around, (self.updates, self.steps));
        }
        self.keep_footholds(ground.grid, seconds);
        self.views.forget_changes();
        self.roster.groups.iter_mut().filter_map(|group| own(group).failure.take()).last().map_or(Ok(()), Err)
    }

    /// Planning comes first, since it may take the longest. A task that the host repeats or leaves out does no harm.
    fn run_tasks(&self, step: &Step<'_>, planning_tasks: usize, parallel_for: Option<ParallelFor<'_>>) {
        let count: usize = planning_tasks + self.roster.groups.len();
        let task = |index: usize| match index.checked_sub(planning_tasks) {
            None => self.dispatch.run_task(index, step.views, &step.around),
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

    pub fn memory_bytes(&mut self) -> usize {
        self.dispatch.memory_bytes()
            + self.roster.memory_bytes()
            + self.bodies.memory_bytes()
            + self.views.memory_bytes()
            + self.remainders.memory_bytes()
            + self.frames.memory_bytes()
            + self.footholds.capacity() * size_of::<Foothold>()
            + self.grid.memory_bytes()
            + self.link_queue.memory_bytes()
    }
}

impl Step<'_> {
    /// `first` is the index of the group's first walker.
    fn take(&self, group: &mut Group, first: usize) {
        let _zone = profiler::zone(c"Underfoot crowd walkers");
        let (mut scratch, mut nearby) = (Scratch::default(), [Nearby::EMPTY; BATCH]);
        group.discs.clear();
        if let Some(seconds) = self.opens {
            self.ground.carry(&mut group.walkers, self.views, seconds);
        }
        for walkers in group.walkers.chunks_mut(BATCH) {
            walkers.iter_mut().for_each(|walker| self.prepare(walker));
            for (walker, nearby) in walkers.iter_mut().zip(&mut nearby) {
                walker.find_neighbours(self.around.grid, self.seconds, nearby);
            }
            for (walker, nearby) in walkers.iter_mut().zip(&mut nearby) {
                let index: usize = group.discs.len();
                self.advance(walker, (first + index) as u32, nearby, &mut scratch);
                group.discs.push(walker.disc((first + index) as u32));
                group.duties.note(index, Some(walker));
            }
        }
        if self.is_last {
            group.failure = self.ground.put_feet_down::<GROUP>(&mut group.walkers).err();
        }
    }

    #[inline(always)]
    fn prepare(&self, walker: &mut SimulatedWalker) {
        let view = self.views.get(walker.view);
        if self.opens.is_some() && view.has_changed() {
            walker.heed_changes(view);
        }
        if walker.needs_place && !matches!(walker.footing, Footing::Link(_)) {
            walker.find_footing(&view.graph, self.ground);
        }
        if matches!(walker.footing, Footing::Navmesh) && walker.velocity != Vec2::ZERO {
            view.graph.prefetch_polygon(walker.place.polygon);
        }
    }

    #[inline(always)]
    fn advance(&self, walker: &mut SimulatedWalker, number: u32, nearby: &mut Nearby, scratch: &mut Scratch) {
        let graph: &Graph = &self.views.get(walker.view).graph;
        match walker.footing {
            _ if self.seconds < SHORTEST_STEP => {}
            Footing::Navmesh | Footing::Astray(_) => {
                walker.stride((graph, &self.around, nearby), number, (self.seconds, self.number), scratch);
            }
            Footing::Link(crossing) => {
                if walker.cross(crossing, (graph, &self.around, nearby), number, (self.seconds, self.update)) {
                    walker.leave_link();
                }
            }
            Footing::Lost => {}
        }
        if walker.needs_place && !matches!(walker.footing, Footing::Link(_)) {
            walker.find_footing(graph, self.ground);
        }
    }
}
