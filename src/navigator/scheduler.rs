//! Who runs which job when: the host's threads, one that waits, and the workers.

use std::sync::Arc;
use std::time::Duration;

use super::board::{DueJobs, JobBoard};
use super::decks::DeckBakes;
use super::intake::Intake;
use super::jobs::{Job, REMOVALS_IN_A_ROW, Task};
use super::runner::JobRunner;
use super::store::Stores;
use crate::error::{Error, Result};
use crate::navmesh::TableWork;

/// A worker rests this long between the slices of a table that nobody waits for. Doors would keep it busy for ever.
const TABLE_PAUSE: Duration = Duration::from_millis(2);

/// What [`Navigator::run_job`](super::Navigator::run_job) has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PendingWork {
    /// Nothing, until the next update.
    None,
    /// Only what nobody waits for: a landmark table, or tiles for a store. One call in a frame is enough.
    Upkeep,
    /// Tiles wait for their bakes, or are being baked.
    Bakes,
}

pub(super) struct Scheduler {
    pub intake: Intake,
    pub board: Arc<JobBoard>,
    pub runner: JobRunner,
    pub deck_bakes: DeckBakes,
}

impl Scheduler {
    /// Runs some removals, and at most one bake.
    pub fn run_job(&self) -> Result<bool> {
        if self.deck_bakes.has_turn() && self.deck_bakes.run_job()? {
            return Ok(true);
        }
        let mut ran: bool = false;
        for turn in 0..=REMOVALS_IN_A_ROW {
            let Some(job @ (tile, task)) = self.start_job(turn == 0)? else { break };
            ran = true;
            self.runner.run(job)?;
            self.runner.outcomes()?.announce(Some(tile))?;
            if task == Task::Bake {
                break;
            }
        }
        self.stores().write_due();
        // A host that runs jobs until there is none must not be held up by a table after each door.
        Ok(ran || self.deck_bakes.run_job()? || self.work_on_landmarks()? == TableWork::Due)
    }

    /// Helps with the jobs that are due now, within a squared distance in tiles of the focus, until all have ended.
    pub fn wait(&self, reach: u64, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        self.intake.update_fully()?;
        let mut due: DueJobs = self.board.due_jobs(reach)?;
        let total: usize = due.tiles.len();
        progress(0, total);
        while !due.tiles.is_empty() {
            match self.board.start_due(&mut due)? {
                Some(job) => {
                    self.runner.run(job)?;
                    // The other tiles would fare no better, so they stay queued.
                    if self.board.plan()?.awaits_retry(job.0) {
                        return self.runner.outcomes()?.announce(Some(job.0)).and(Err(Error::out_of_memory()));
                    }
                }
                None => progress(total - due.tiles.len(), total),
            }
        }
        self.stores().flush();
        Ok(())
    }

    /// The life of a worker thread.
    pub fn work(&self) {
        let floods = &self.runner.targets.navmeshes.floods;
        while !self.board.is_closed() {
            floods.help();
            self.intake.work_on_backlog(false);
            // A tile that fails has been logged.
            self.deck_bakes.run_job().ok();
            self.stores().write_due();
            let pause: Option<Duration> = match self.work_on_landmarks() {
                Ok(TableWork::Due) => Some(Duration::ZERO),
                Ok(TableWork::Optional) => Some(TABLE_PAUSE),
                Ok(TableWork::None) | Err(_) => None,
            };
            let patience = || {
                let backlog: Option<Duration> =
                    (self.intake.has_backlog() || self.deck_bakes.has_any() || floods.has_any())
                        .then_some(Duration::ZERO);
                [backlog, pause, self.stores().time_until_due()].into_iter().flatten().min()
            };
            let Ok(job) = self.board.start_or_sleep(patience) else { break };
            // It fails only after an internal error, which the host's next call meets too.
            job.map(|job| self.runner.run(job));
        }
        self.stores().flush();
    }

    /// Does a slice of a landmark table, unless there are tiles to bake.
    fn work_on_landmarks(&self) -> Result<TableWork> {
        if self.is_busy()? { Ok(TableWork::None) } else { self.runner.targets.navmeshes.work_on_landmarks() }
    }

    pub fn pending_work(&self) -> Result<PendingWork> {
        Ok(if self.has_jobs()? || self.deck_bakes.has_any() {
            PendingWork::Bakes
        } else if self.stores().time_until_due() == Some(Duration::ZERO)
            || self.runner.targets.navmeshes.has_landmark_work()?
        {
            PendingWork::Upkeep
        } else {
            PendingWork::None
        })
    }

    /// Counts the changes that have yet to become jobs.
    pub fn has_jobs(&self) -> Result<bool> {
        Ok(!self.intake.is_caught_up() || self.is_busy()?)
    }

    fn is_busy(&self) -> Result<bool> {
        self.board.plan().map(|plan| plan.jobs.queued_count() + plan.jobs.running_count() > 0)
    }

    pub fn stores(&self) -> &Stores {
        &self.runner.source.stores
    }

    /// With `helps_intake`, it first does a step of the backlog, and more while that gives no job.
    fn start_job(&self, helps_intake: bool) -> Result<Option<Job>> {
        loop {
            if helps_intake {
                self.intake.work_on_backlog(false);
            }
            let job: Option<Job> = self.board.start_next()?;
            if job.is_some() || !(helps_intake && self.intake.has_backlog()) {
                return Ok(job);
            }
        }
    }
}
