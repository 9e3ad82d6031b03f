//! Turns the world's changes into jobs.
//!
//! The host's update does one step of that, which is all of it in an ordinary frame. After a teleport, or when a level
//! has just been loaded, the rest is a backlog. Whoever starts a job first does a further step of it.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, TryLockError};

use super::intact;
use super::scheduler::{BakeScheduler, tiles_round};
use crate::error::Result;
use crate::tiles::{Tile, TileChange};
use crate::util::filter_guard::check_not_in_filter;

#[derive(Default)]
pub(super) struct Intake {
    /// Room for the world's changes. Its lock keeps a wait from finding one in neither the world nor the queue.
    changes: Mutex<Vec<TileChange>>,
    has_backlog: AtomicBool,
    /// Whether a size of agent has come since the last update.
    has_new_size: AtomicBool,
    /// The updates that no step has counted yet.
    updates: AtomicU64,
}

impl Intake {
    pub fn has_backlog(&self) -> bool {
        self.has_backlog.load(Acquire)
    }

    pub fn note_new_size(&self) {
        self.has_new_size.store(true, Release);
    }

    fn note_update(&self) {
        self.updates.fetch_add(1, AcqRel);
        self.has_backlog.store(true, Release);
    }
}

impl BakeScheduler {
    /// The host's update. It does not wait for another thread's step.
    pub fn update(&self) -> Result<()> {
        check_not_in_filter()?;
        self.intake.note_update();
        match self.intake.changes.try_lock() {
            Ok(mut changes) => self.take_changes(false, &mut changes),
            Err(TryLockError::Poisoned(poisoned)) => intact(Err(poisoned)).map(drop),
            Err(TryLockError::WouldBlock) => intact(self.bake_status.lock()).map(|_| self.jobs_changed.notify_all()),
        }
    }

    /// An update that leaves no backlog.
    pub fn update_fully(&self) -> Result<()> {
        check_not_in_filter()?;
        let mut changes = intact(self.intake.changes.lock())?;
        self.intake.note_update();
        self.take_changes(true, &mut changes)
    }

    /// Does one step of the backlog, if there is one, or all of it.
    pub fn work_on_backlog(&self, does_all: bool) {
        if !(does_all || self.intake.has_backlog()) {
            return;
        }
        let Ok(mut changes) = self.intake.changes.lock() else { return self.intake.has_backlog.store(false, Release) };
        if self.intake.has_backlog() {
            // A refusal loses nothing, and the host's next update meets it again.
            self.take_changes(does_all, &mut changes).ok();
        }
    }

    fn take_changes(&self, takes_all: bool, changes: &mut Vec<TileChange>) -> Result<()> {
        self.intake.has_backlog.swap(false, AcqRel);
        let updates: u64 = self.intake.updates.swap(0, AcqRel);
        let sizes = intact(self.agents.read())?.sizes().map(|(_, size)| size.settings.tiles_in_reach()).max();
        let Some(tiles_in_reach) = sizes else { return Ok(()) };
        if self.intake.has_new_size.swap(false, AcqRel) {
            self.world.start_afresh(tiles_in_reach)?;
        }
        let focus: Tile = self.world.focus_tile()?;
        let was_all: Result<bool> = self.world.take_changes(takes_all, updates, changes);
        self.intake.has_backlog.fetch_or(was_all == Ok(false), Release);
        let mut bake_status = intact(self.bake_status.lock())?;
        bake_status.jobs.count_updates(updates);
        bake_status.queue(focus, changes);
        // A jump from another tile may pass through this one.
        let neighbours = changes.iter().flat_map(|change| tiles_round(change.tile, tiles_in_reach));
        neighbours.for_each(|tile| bake_status.rebake(tile));
        if bake_status.jobs.queued_count() > 0 || self.intake.has_backlog() {
            self.jobs_changed.notify_all();
        }
        changes.clear();
        changes.shrink_to(512);
        was_all.map(drop)
    }
}
