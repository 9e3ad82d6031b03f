//! What a navigator has done and holds, and which tiles failed.

use super::Navigator;
use super::outcomes::failure_of;
use super::scheduler::Scheduler;
use super::tile_source::Effort;
use crate::error::{Error, Result};
use crate::tiles::Tile;

/// Counts over all sizes of agent. Those of bakes run from the navigator's creation, and count each size's tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NavigatorStats {
    /// Agents, also those that share a navmesh.
    pub agents: usize,
    /// Off-mesh links.
    pub links: usize,
    /// Tiles that have a navmesh.
    pub tiles: usize,
    /// Polygons in those tiles.
    pub polygons: usize,
    /// Tiles whose last bake failed.
    pub failed_tiles: usize,
    /// Jobs that wait.
    pub queued_jobs: usize,
    /// Jobs that some thread is running.
    pub running_jobs: usize,
    /// Jobs that have ended.
    pub finished_jobs: u64,
    /// Tiles that were baked, in whole or in part.
    pub bakes: u64,
    /// Those among the bakes that reused the static geometry's voxels.
    pub partial_bakes: u64,
    /// Tiles that came from the cache and needed no bake.
    pub cache_hits: u64,
    /// What the cache holds.
    pub cache_bytes: usize,
    /// All that the navigator holds between bakes, the cache included.
    pub memory_bytes: usize,
    /// Tiles that came from a store and needed no bake.
    pub store_hits: u64,
    /// Tiles that were written to a store.
    pub store_writes: u64,
    /// Times that a store could not be read or written, or gave a damaged tile.
    pub store_failures: u64,
    /// Decks that are away from a berth.
    pub decks_under_way: usize,
    /// Tiles that were baked in decks' own frames. Of the other counts, only jobs and memory include those.
    pub deck_bakes: u64,
}

/// A tile whose last bake failed. It has no navmesh for that agent until it changes again, or, if memory was short,
/// until a later try succeeds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeFailure {
    /// Where.
    pub tile: Tile,
    /// For whom.
    pub agent: u32,
    /// Why.
    pub error: Error,
}

impl Navigator {
    /// The counts may come from moments a little apart while jobs run. So that `queued_jobs` is right, this first does
    /// what [`update`](Self::update) has left to those who run the jobs.
    pub fn stats(&self) -> Result<NavigatorStats> {
        let upkeep = self.upkeep()?;
        let mut stats = upkeep.map(|upkeep| job_stats(&upkeep.scheduler)).transpose()?.unwrap_or_default();
        let counts = self.counts()?;
        (stats.agents, stats.links, stats.tiles, stats.polygons) =
            (counts.agents, counts.links, counts.tiles, counts.polygons);
        stats.memory_bytes += counts.memory_bytes;
        upkeep.into_iter().try_for_each(|upkeep| upkeep.add_deck_stats(&mut stats))?;
        Ok(stats)
    }

    /// The tiles whose last bake failed, by x, then y, then agent.
    pub fn failures(&self) -> Result<Vec<BakeFailure>> {
        let mut failures: Vec<BakeFailure> = Vec::new();
        let Some(upkeep) = self.upkeep()? else { return Ok(failures) };
        for (tile, size, cause) in upkeep.scheduler.runner.outcomes()?.failures() {
            let failure = |agent: u32| BakeFailure { tile, agent, error: failure_of(tile, agent, cause) };
            failures.extend(self.agents_of_size(size)?.into_iter().map(failure));
        }
        failures.sort_unstable_by_key(|failure| (failure.tile, failure.agent));
        Ok(failures)
    }
}

fn job_stats(scheduler: &Scheduler) -> Result<NavigatorStats> {
    scheduler.intake.work_on_backlog(true);
    let cache_bytes: usize = scheduler.runner.source.cache_bytes()?;
    let (outcomes, plan) = (scheduler.runner.outcomes()?, scheduler.board.plan()?);
    Ok(NavigatorStats {
        failed_tiles: outcomes.failures().len(),
        queued_jobs: plan.jobs.queued_count(),
        running_jobs: plan.jobs.running_count(),
        finished_jobs: plan.jobs.finished,
        bakes: outcomes.tiles_that_took(Effort::Full) + outcomes.tiles_that_took(Effort::Partial),
        partial_bakes: outcomes.tiles_that_took(Effort::Partial),
        cache_hits: outcomes.tiles_that_took(Effort::None),
        store_hits: outcomes.tiles_that_took(Effort::Read),
        store_writes: scheduler.stores().write_count(),
        store_failures: scheduler.stores().failure_count(),
        cache_bytes,
        memory_bytes: size_of_val(scheduler) + plan.memory_bytes() + cache_bytes,
        ..NavigatorStats::default()
    })
}
