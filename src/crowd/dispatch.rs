//! Deals the walkers' requests to the searches in turn, shares the budget among those, and hands out their answers.

use glam::Vec3;

use super::long_search::{Job, LongSearch, MAX_JOBS, Outcome, Purpose};
use super::navmeshes::NavmeshViews;
use super::neighbours::Surroundings;
use super::planning::{Answer, PlanningTask, STEPS_PER_REQUEST};
use super::roster::{Duty, Roster, own};
use super::walker::{Order, SimulatedWalker};
use crate::error::Result;
use crate::profiler;
use crate::util::mutex::Mutex;
use crate::util::storage::reserve;

const WALKERS_PER_PLANNING_TASK: usize = 2048;
pub(super) const MAX_PLANNING_TASKS: usize = 8;

/// What a saved crowd keeps of the turns.
#[derive(Clone, Copy, Default)]
pub(super) struct Turns {
    pub plans: u64,
    pub steps: u64,
    /// The indices of the walkers whose turns with the quick searches and with the long one are next.
    pub next: [usize; 2],
    /// How many requests to copy for the next update: a few more than the last had time for.
    pub requests_expected: usize,
}

#[derive(Default)]
pub(super) struct Dispatch {
    pub turns: Turns,
    pub planners: Vec<Mutex<PlanningTask>>,
    pub long: Mutex<LongSearch>,
    budget: Option<u32>,
    search_nodes: usize,
    /// For this update: how many quick tasks have work, and whether the long search has.
    quick_tasks: usize,
    has_long_task: bool,
    /// The budget of each task, and the most steps of one quick search.
    limits: [usize; 2],
}

/// How an update's planning is split.
struct Share {
    tasks: usize,
    /// The budget of each task, and the most requests that it could serve with that.
    steps: usize,
    requests: usize,
}

impl Dispatch {
    pub fn new(budget: Option<u32>, search_nodes: usize) -> Self {
        Self { budget, search_nodes, ..Self::default() }
    }

    fn share(&self, walkers: usize) -> Share {
        let steps: usize = self.budget.map_or((4 * walkers).max(1024), |steps| steps as usize);
        let requests: usize = steps.div_ceil(STEPS_PER_REQUEST).min(walkers).max(1);
        let tasks: usize = walkers.div_ceil(WALKERS_PER_PLANNING_TASK).clamp(1, MAX_PLANNING_TASKS).min(requests);
        Share { tasks, steps: steps.div_ceil(tasks), requests: requests.div_ceil(tasks) }
    }

    /// Makes room for all that an update needs with this many walkers and bodies, or with any fewer.
    pub fn reserve(&mut self, walkers: usize, bodies: usize) -> Result<()> {
        let Share { tasks, steps, .. } = self.share(walkers);
        while tasks > self.planners.len() {
            reserve(&mut self.planners, 1)?;
            self.planners.push(Mutex::new(PlanningTask::new(self.search_nodes)?));
        }
        // With fewer walkers there are fewer tasks, and each may get more requests.
        let requests: usize =
            (tasks * steps).div_ceil(STEPS_PER_REQUEST).min(walkers).clamp(1, WALKERS_PER_PLANNING_TASK);
        let requests: usize = requests.max(self.share(walkers).requests);
        self.planners[..tasks].iter_mut().try_for_each(|planner| reserve(&mut own(planner).requests, requests))?;
        own(&mut self.long).reserve(self.search_nodes, walkers + bodies)
    }

    /// Ends the searches that were for a walker which has gone, or on a view which has.
    pub fn forget(&mut self, id: u64, is_view_gone: bool) {
        let long: &mut LongSearch = own(&mut self.long);
        if long.jobs.first().is_some_and(|job| job.walker.0 == id) {
            long.cancel();
        }
        self.planners.iter_mut().filter(|_| is_view_gone).for_each(|planner| own(planner).shared.end());
    }

    /// Copies the next requests to the tasks, and gives how many of those have work.
    pub fn deal(&mut self, roster: &mut Roster, views: &NavmeshViews) -> usize {
        let Share { tasks, steps, requests } = self.share(roster.len());
        let expected: usize = if self.budget.is_some() { usize::MAX } else { self.turns.requests_expected.max(64) };
        let (most, mut dealt) = (expected.min(tasks * requests), 0);
        roster.visit_from(Duty::QuickSearch, self.turns.next[0], |index, roster| {
            let walker: &SimulatedWalker = roster.walker(index);
            own(&mut self.planners[dealt % tasks]).add(index, walker, &views.get(walker.view).graph);
            (dealt, self.turns.next[0]) = (dealt + 1, index + 1);
            dealt < most
        });
        self.quick_tasks = dealt.min(tasks);
        self.planners[self.quick_tasks..].iter_mut().for_each(|planner| own(planner).shared.end());
        self.deal_jobs(roster, views);
        let is_split: bool = self.has_long_task && self.quick_tasks != 0;
        self.limits = [if is_split { (steps * self.quick_tasks).div_ceil(self.quick_tasks + 1) } else { steps }, steps];
        self.quick_tasks + usize::from(self.has_long_task)
    }

    fn deal_jobs(&mut self, roster: &mut Roster, views: &NavmeshViews) {
        let long: &mut LongSearch = own(&mut self.long);
        if let Some(job) = long.jobs.first_mut() {
            match roster.find(job.walker.0, usize::MAX).filter(|&index| roster.walker(index).still_wants(job)) {
                Some(index) => job.own.number = index as u32,
                None => long.cancel(),
            }
        }
        long.heed_changes(views);
        let under_way: Option<usize> = long.jobs.first().map(|job| job.own.number as usize);
        roster.visit_from(Duty::LongSearch, self.turns.next[1], |index, roster| {
            let view: u32 = roster.walker(index).view;
            long.jobs
                .extend((under_way != Some(index)).then(|| roster.job_for(index, &views.get(view).graph)).flatten());
            long.jobs.len() < MAX_JOBS
        });
        (self.has_long_task, long.has_run) = (!long.jobs.is_empty(), false);
    }

    /// A task that the host repeats does no harm.
    pub fn run_task(&self, index: usize, views: &NavmeshViews, around: &Surroundings<'_>) {
        if index < self.quick_tasks {
            if let Ok(mut planner) = self.planners[index].lock()
                && planner.served == 0
            {
                let _zone = profiler::zone(c"Underfoot crowd search");
                planner.run(views, self.limits);
            }
        } else if let Ok(mut long) = self.long.lock()
            && !long.has_run
        {
            let _zone = profiler::zone(c"Underfoot crowd long search");
            long.run(views, around, self.limits[0]);
        }
    }

    pub fn is_poisoned(&self) -> bool {
        self.long.is_poisoned() || self.planners.iter().any(Mutex::is_poisoned)
    }

    pub fn hand_out(&mut self, roster: &mut Roster) {
        let (tasks, turns) = (self.quick_tasks, &mut self.turns);
        let (mut served, mut first_left) = (0, None);
        for (number, planner) in self.planners[..tasks].iter_mut().map(own).enumerate() {
            for request in &planner.requests[..planner.served] {
                turns.plans += u64::from(matches!(request.answer, Answer::Route | Answer::Detour));
                roster.edit(request.index, |walker| walker.receive(request));
            }
            let left = planner.requests.get(planner.served).map(|left| (planner.served * tasks + number, left.index));
            first_left = first_left.into_iter().chain(left).min();
            served += std::mem::take(&mut planner.served);
            turns.steps += planner.steps as u64;
            planner.requests.clear();
        }
        if tasks != 0 {
            turns.requests_expected = 2 * served;
            turns.next[0] = first_left.map_or(turns.next[0], |(_, index)| index);
        }
        if !self.has_long_task {
            return;
        }
        let long: &mut LongSearch = own(&mut self.long);
        turns.steps += long.steps as u64;
        long.jobs.truncate(long.answers.len() + usize::from(!long.nodes.all.is_empty()));
        turns.next[1] = long.jobs.last().map_or(turns.next[1], |job| job.own.number as usize + 1);
        for (job, (outcome, route)) in long.jobs.drain(..long.answers.len()).zip(&long.answers) {
            turns.plans += u64::from(*outcome == Outcome::Route);
            let index = job.own.number as usize;
            if roster.walker(index).errand == job.walker.1 {
                roster.edit(index, |walker| walker.finish_job(&job, *outcome, route));
            }
        }
        long.answers.clear();
    }

    pub fn memory_bytes(&mut self) -> usize {
        let planners: usize = self.planners.iter_mut().map(|planner| own(planner).memory_bytes()).sum();
        planners + own(&mut self.long).memory_bytes()
    }
}

impl SimulatedWalker {
    /// A target may move while its search runs, but not by much of the way there.
    fn still_wants(&self, job: &Job) -> bool {
        let (planned, start): (Vec3, Vec3) = (job.errand.target, job.start());
        let has_jumped = |target: Vec3| target.distance(planned) > start.distance(planned) / 2.0;
        let is_outdated: bool =
            matches!((&job.purpose, self.order), (Purpose::Path, Order::Target(to)) if has_jumped(to));
        self.errand == job.walker.1 && self.view == job.errand.view && !is_outdated
    }
}
