//! The plan as threads share it: they take jobs from it, and sleep until it changes.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::jobs::Job;
use super::plan::Plan;
use crate::error::Result;
use crate::tiles::Tile;
use crate::util::intact;
use crate::util::overdraft::on_credit;

pub(super) struct JobBoard {
    plan: Mutex<Plan>,
    /// A job was queued or has ended, there is a backlog, or the workers are to stop.
    changed: Condvar,
    is_closed: AtomicBool,
}

/// The jobs that were there when a wait began. Those that come later are none of its business.
pub(super) struct DueJobs {
    pub tiles: VecDeque<Tile>,
    ticket: u64,
}

impl JobBoard {
    pub fn new(plan: Plan) -> Self {
        Self { plan: Mutex::new(plan), changed: Condvar::new(), is_closed: AtomicBool::new(false) }
    }

    pub fn plan(&self) -> Result<MutexGuard<'_, Plan>> {
        intact(self.plan.lock())
    }

    /// Wakes every sleeper. The lock keeps one from missing this between its last look and its sleep.
    pub fn wake(&self) {
        drop(self.plan.lock());
        self.changed.notify_all();
    }

    /// Tells the workers to end.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.wake();
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    pub fn start_next(&self) -> Result<Option<Job>> {
        self.plan().map(|mut plan| on_credit(|| plan.jobs.start_next()))
    }

    /// Starts the next job. If there is none, it sleeps for at most `patience`, which is asked under the lock.
    pub fn start_or_sleep(&self, patience: impl FnOnce() -> Option<Duration>) -> Result<Option<Job>> {
        let mut plan = self.plan()?;
        if self.is_closed() {
            return Ok(None);
        }
        let job: Option<Job> = on_credit(|| plan.jobs.start_next());
        match job.is_none().then(patience) {
            Some(Some(time)) => drop(intact(self.changed.wait_timeout(plan, time))?),
            Some(None) => drop(intact(self.changed.wait(plan))?),
            None => {}
        }
        Ok(job)
    }

    pub fn finish(&self, tile: Tile) -> Result<()> {
        let outcome: Result<()> = self.plan().map(|mut plan| plan.jobs.finish(tile));
        self.changed.notify_all();
        outcome
    }

    /// `reach` is the square of a distance in tiles from the focus.
    pub fn due_jobs(&self, reach: u64) -> Result<DueJobs> {
        let mut plan = self.plan()?;
        on_credit(|| {
            plan.queue_retries(u64::MAX);
            Ok(DueJobs { tiles: plan.jobs.tiles_within(reach), ticket: plan.jobs.next_ticket })
        })
    }

    /// Starts one of the due jobs, or else takes one that has ended off the list. It sleeps until it can do either.
    pub fn start_due(&self, due: &mut DueJobs) -> Result<Option<Job>> {
        let mut plan = self.plan()?;
        while !due.tiles.is_empty() {
            // This passes over no more tiles than there are threads at work.
            for (index, &tile) in due.tiles.iter().enumerate() {
                if !plan.jobs.has_job_before(tile, due.ticket) {
                    due.tiles.remove(index);
                    return Ok(None);
                }
                if let Some(job) = on_credit(|| plan.jobs.start(tile)) {
                    return Ok(Some(job));
                }
            }
            plan = intact(self.changed.wait(plan))?;
        }
        Ok(None)
    }
}
