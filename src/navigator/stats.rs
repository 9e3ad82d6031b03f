//! What a navigator has done and holds, and which tiles failed.

use super::bake::Effort;
use super::bake_status::failure_of;
use super::{Navigator, intact};
use crate::error::{Error, Result};
use crate::tiles::{ChangeSet, Tile};
use crate::util::filter_guard::check_not_in_filter;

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
}

/// A tile whose last bake failed. It has no navmesh for that agent until it changes again.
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
        check_not_in_filter()?;
        let scheduler = &*self.scheduler;
        scheduler.work_on_backlog(true);
        let cache_bytes = intact(scheduler.cache.lock())?.memory_bytes();
        let (links, link_bytes) = intact(scheduler.links.lock()).map(|links| (links.count(), links.memory_bytes()))?;
        let mut totals = intact(scheduler.bake_status.lock()).map(|bake_status| NavigatorStats {
            links,
            failed_tiles: bake_status.failures().len(),
            queued_jobs: bake_status.jobs.queued_count(),
            running_jobs: bake_status.jobs.running_count(),
            finished_jobs: bake_status.jobs.finished,
            bakes: bake_status.tiles_that_took(Effort::Full) + bake_status.tiles_that_took(Effort::Partial),
            partial_bakes: bake_status.tiles_that_took(Effort::Partial),
            cache_hits: bake_status.tiles_that_took(Effort::None),
            store_hits: bake_status.tiles_that_took(Effort::Read),
            store_writes: scheduler.stores.write_count(),
            store_failures: scheduler.stores.failure_count(),
            cache_bytes,
            memory_bytes: bake_status.memory_bytes(),
            ..NavigatorStats::default()
        })?;
        totals.memory_bytes += size_of_val(scheduler) + cache_bytes + link_bytes + self.searches.memory_bytes();
        let (agents, table_bytes) =
            intact(scheduler.agents.read()).map(|agents| (agents.count(), agents.memory_bytes()))?;
        totals.agents = agents;
        totals.memory_bytes += table_bytes;
        for (_, size) in scheduler.sizes()? {
            totals.memory_bytes += intact(size.changes.lock())?.values().map(ChangeSet::memory_bytes).sum::<usize>();
            let graph = size.navmesh.graph()?;
            totals.tiles += graph.tile_count;
            totals.polygons += graph.polygon_count;
            totals.memory_bytes += size.navmesh.memory_bytes()?;
        }
        Ok(totals)
    }

    /// The tiles whose last bake failed, by x, then y, then agent.
    pub fn failures(&self) -> Result<Vec<BakeFailure>> {
        check_not_in_filter()?;
        let (agents, mut failures) = (intact(self.scheduler.agents.read())?, Vec::new());
        for (tile, size, cause) in intact(self.scheduler.bake_status.lock())?.failures() {
            failures.extend(agents.of_size(size).map(|agent| BakeFailure {
                tile,
                agent,
                error: failure_of(tile, agent, cause),
            }));
        }
        failures.sort_unstable_by_key(|failure| (failure.tile, failure.agent));
        Ok(failures)
    }
}
