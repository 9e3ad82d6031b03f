//! Runs a job: brings one tile of every navmesh up to the world's, and reports back.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::board::JobBoard;
use super::jobs::{Job, Task};
use super::outcomes::{Outcomes, failure_of};
use super::targets::{Target, Targets};
use super::tile_source::TileSource;
use crate::error::{Error, ErrorKind, Result};
use crate::log;
use crate::profiler;
use crate::tiles::{Tile, Version};
use crate::util::intact;
use crate::util::mutex::{Mutex, MutexGuard};
use crate::util::overdraft::on_credit;
use crate::world::Subscription;

/// No lock is held while a tile is baked, or while the host's code runs.
pub(super) struct JobRunner {
    world: Arc<Subscription>,
    pub targets: Targets,
    board: Arc<JobBoard>,
    pub source: Arc<TileSource>,
    outcomes: Mutex<Outcomes>,
}

impl JobRunner {
    pub fn new(world: Arc<Subscription>, targets: Targets, board: Arc<JobBoard>, source: Arc<TileSource>) -> Self {
        Self { world, targets, board, source, outcomes: Mutex::default() }
    }

    /// Runs a job that has been started, and always ends it. A tile that fails is no error here.
    pub fn run(&self, job: Job) -> Result<()> {
        let _zone = profiler::zone(c"Underfoot job");
        on_credit(|| self.run_and_note(job))
    }

    fn run_and_note(&self, (tile, task): Job) -> Result<()> {
        let noted: Result<()> = self.targets.list().and_then(|targets| {
            let panicked = |_| Err(Error::new(ErrorKind::Internal, "internal error while baking"));
            let outcome =
                catch_unwind(AssertUnwindSafe(|| self.rebuild(tile, task, &targets))).unwrap_or_else(panicked);
            outcome.or_else(|cause| targets.iter().try_for_each(|target| self.fail(tile, target, &cause).map(drop)))
        });
        noted.and(self.board.finish(tile))
    }

    /// Without the failures of sizes that have gone.
    pub fn outcomes(&self) -> Result<MutexGuard<'_, Outcomes>> {
        let mut outcomes = intact(self.outcomes.lock())?;
        if outcomes.failures().len() > 0 {
            outcomes.keep_sizes(&self.targets.navmeshes.sizes()?.iter().map(|(_, size)| size.id).collect::<Vec<u64>>());
        }
        Ok(outcomes)
    }

    fn rebuild(&self, tile: Tile, task: Task, targets: &[Target]) -> Result<()> {
        let borders: Vec<u32> = targets.iter().map(|target| target.settings.border_size).collect();
        // Whatever has come to a removed tile since could go again, and the world would tell of neither.
        let fetched = if task == Task::Bake { self.world.tile_meshes(tile, &borders)? } else { None };
        let (mut has_changed, mut has_navmesh) = (false, false);
        for (index, target @ Target { agent, size, settings }) in targets.iter().enumerate() {
            let made = fetched.as_ref().map(|(_, meshes)| self.source.get(tile, &meshes[index], settings, *agent));
            let published: Result<bool> = made.transpose().and_then(|made| {
                let (data, effort) = made.map_or((None, None), |(data, effort)| (data, Some(effort)));
                has_navmesh |= data.is_some();
                let is_new: bool = size.publish(tile, data)?;
                intact(self.outcomes.lock())?.note_success(tile, size.id, effort);
                Ok(is_new)
            });
            let is_new: bool = published.or_else(|cause| self.fail(tile, target, &cause))?;
            if is_new {
                self.world.report_change_near(tile, settings.tiles_in_reach())?;
            }
            has_changed |= is_new;
        }
        if task == Task::Skip {
            self.board.plan()?.forget_version(tile);
            return self.world.report_skipped(tile);
        }
        let version: Version = self.board.plan()?.version_after_job(tile, has_changed, has_navmesh);
        fetched.map_or(Ok(()), |(mesh_version, _)| self.world.report_navmesh(tile, mesh_version, version))
    }

    /// Clears the tile, since its old navmesh might lead through a wall. Gives whether it had one.
    fn fail(&self, tile: Tile, Target { agent, size, .. }: &Target, cause: &Error) -> Result<bool> {
        log::emit(log::Level::Error, format_args!("{}", failure_of(tile, *agent, cause)));
        intact(self.outcomes.lock())?.note_failure(tile, size.id, *agent, cause.clone());
        if cause.is_out_of_memory() {
            self.board.plan()?.retry_later(tile);
        }
        size.publish(tile, None)
    }
}
