//! Turns the world's changes into jobs.
//!
//! The host's update does one step of that, which is all of it in an ordinary frame. After a teleport, or when a level
//! has just been loaded, the rest is a backlog. Whoever starts a job first does a further step of it.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, TryLockError};

use super::board::JobBoard;
use super::targets::Targets;
use crate::error::Result;
use crate::tiles::{Focuses, TileChange};
use crate::util::intact;
use crate::util::mutex::Mutex;
use crate::util::overdraft::on_credit;
use crate::world::Subscription;

pub(super) struct Intake {
    world: Arc<Subscription>,
    targets: Targets,
    board: Arc<JobBoard>,
    /// Its lock keeps a wait from finding a change in neither the world nor the queue.
    state: Mutex<State>,
    has_backlog: AtomicBool,
    /// The updates that no step has counted yet.
    updates: AtomicU64,
}

#[derive(Default)]
struct State {
    /// Room for the world's changes.
    changes: Vec<TileChange>,
    /// The newest size of agent for which every tile has been queued.
    newest_size: u64,
    /// How many tiles to each side a change can affect.
    tiles_in_reach: i32,
}

impl Intake {
    pub fn new(world: Arc<Subscription>, targets: Targets, board: Arc<JobBoard>) -> Self {
        Self { world, targets, board, state: Mutex::default(), has_backlog: false.into(), updates: 0.into() }
    }

    pub fn has_backlog(&self) -> bool {
        self.has_backlog.load(Acquire)
    }

    /// Whether every change from before the last update has been queued.
    pub fn is_caught_up(&self) -> bool {
        self.state.try_lock().is_ok_and(|_state| !self.has_backlog())
    }

    /// The host's update. It does not wait for another thread's step.
    pub fn update(&self) -> Result<()> {
        self.note_update();
        match self.state.try_lock() {
            Ok(mut state) => self.take_changes(false, &mut state),
            Err(TryLockError::Poisoned(poisoned)) => intact(Err(poisoned)).map(drop),
            Err(TryLockError::WouldBlock) => {
                self.board.wake();
                Ok(())
            }
        }
    }

    /// An update that leaves no backlog.
    pub fn update_fully(&self) -> Result<()> {
        let mut state = intact(self.state.lock())?;
        self.note_update();
        self.take_changes(true, &mut state)
    }

    /// Does one step of the backlog, if there is one, or all of it.
    pub fn work_on_backlog(&self, does_all: bool) {
        if !(does_all || self.has_backlog()) {
            return;
        }
        let Ok(mut state) = self.state.lock() else { return self.has_backlog.store(false, Release) };
        if self.has_backlog() {
            // A refusal loses nothing, and the host's next update meets it again.
            self.take_changes(does_all, &mut state).ok();
        }
    }

    fn note_update(&self) {
        self.updates.fetch_add(1, AcqRel);
        self.has_backlog.store(true, Release);
    }

    fn take_changes(&self, takes_all: bool, state: &mut State) -> Result<()> {
        // A change that has left the world must reach the queue.
        on_credit(|| self.queue_changes(takes_all, state))
    }

    fn queue_changes(&self, takes_all: bool, state: &mut State) -> Result<()> {
        self.has_backlog.swap(false, AcqRel);
        let updates: u64 = self.updates.swap(0, AcqRel);
        let Some(newest_size) = self.targets.navmeshes.newest_size_id()? else { return Ok(()) };
        if newest_size > state.newest_size {
            // The reach is read after the id, so it covers that size. One that comes in between has a higher id.
            state.tiles_in_reach = self.targets.tiles_in_reach()?;
            self.world.start_afresh(state.tiles_in_reach)?;
            state.newest_size = newest_size;
        }
        let State { changes, tiles_in_reach, .. } = state;
        let focuses: Focuses = self.world.focuses()?;
        let was_all: Result<bool> = self.world.take_changes(takes_all, updates, changes);
        self.has_backlog.fetch_or(was_all == Ok(false), Release);
        let mut plan = self.board.plan()?;
        plan.jobs.count_updates(updates);
        plan.queue(&focuses, changes);
        changes.iter().flat_map(|change| change.tile.neighbours(*tiles_in_reach)).for_each(|tile| plan.rebake(tile));
        let now: u64 = plan.jobs.updates();
        plan.queue_retries(now);
        let has_jobs: bool = plan.jobs.queued_count() > 0;
        drop(plan);
        if has_jobs || self.has_backlog() {
            self.board.wake();
        }
        changes.clear();
        changes.shrink_to(512);
        was_all.map(drop)
    }
}
