//! The navigator: takes a world's changed tiles, bakes them with Recast, joins them into a graph, and finds paths on it.

mod agent_size;
mod agents;
mod bake;
mod bake_status;
mod bridge;
mod crowd;
mod export;
mod graph;
mod intake;
mod jobs;
mod link_edits;
mod links;
mod obj_dump;
mod options;
mod path_check;
mod path_options;
mod path_types;
mod paths;
mod position;
mod queries;
mod query;
mod random_point;
mod saved;
mod scheduler;
mod search;
mod settings;
mod stats;
mod store;
mod tile_budget;
mod tile_store;
mod worker;

#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, LockResult, Mutex, PoisonError};

pub use self::bake::{DROP_LINK, JUMP_LINK};
pub use self::crowd::{Crowd, CrowdBody, CrowdOptions, CrowdStats, Walker, WalkerOptions, WalkerState};
pub use self::export::{DetourParams, NavmeshTriangle};
pub use self::links::{LinkOptions, LinkState};
pub use self::options::{AgentOptions, NavigatorOptions, Partition, PolyRefWidth};
pub use self::path_options::PathOptions;
pub use self::path_types::{FoundPath, PathCorner, PathRequest, PathStatus, PathSummary};
pub use self::queries::{NavmeshRayHit, NavmeshWall};
use self::query::SearchPool;
use self::scheduler::BakeScheduler;
pub use self::stats::{BakeFailure, NavigatorStats};
pub(crate) use self::store::buffer_for;
pub use self::store::merge_tile_stores;
pub use self::tile_store::TileStore;
use crate::error::{Error, ErrorKind, Result};
use crate::util::filter_guard::check_not_in_filter;
use crate::world::{Subscription, World};

/// Keeps a navmesh for each agent size in step with a world. Any method may run on any thread beside any other.
///
/// It takes the world's changed tiles and reports back, so the host should do neither. A world may have several: each
/// gets every change, but no movement is held back meanwhile.
pub struct Navigator {
    scheduler: Arc<BakeScheduler>,
    workers: Mutex<Vec<worker::Worker>>,
    searches: SearchPool,
    /// Whether it came from saved bytes, and so has nothing to bake from.
    is_loaded: bool,
}

impl Navigator {
    /// Starts the workers, if there are to be any. Nothing is baked until there is an agent.
    pub fn new(world: Arc<World>, options: &NavigatorOptions) -> Result<Self> {
        check_not_in_filter()?;
        settings::check_navigator(options, world.grid())?;
        let navigator = Self {
            scheduler: Arc::new(BakeScheduler::new(Subscription::new(world)?, options.clone())),
            workers: Mutex::default(),
            searches: SearchPool::new(options.max_search_nodes as usize),
            is_loaded: false,
        };
        for _ in 0..options.worker_threads {
            let refused = |cause| Error::limit(format!("the system refused one of the worker_threads: {cause}"));
            let worker = worker::Worker::start(&navigator.scheduler).map_err(refused)?;
            intact(navigator.workers.lock())?.push(worker);
        }
        Ok(navigator)
    }

    /// Waits for the tiles that workers are baking. They start no more.
    pub(crate) fn stop_workers(&self) {
        self.scheduler.stop_workers();
        self.workers.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Adds a character and gives its number: the lowest that is free, counting from 0.
    ///
    /// Agents with equal options share one navmesh. For other options, the next update queues the tiles.
    pub fn add_agent(&self, options: &AgentOptions) -> Result<u32> {
        if self.is_loaded {
            self.check_size_is_saved(options)?;
        }
        self.scheduler.add_agent(options)
    }

    /// Removes an agent, whose number may then be given out again. A navmesh goes with the last agent that shares it.
    pub fn remove_agent(&self, agent: u32) -> Result<()> {
        self.scheduler.remove_agent(agent)
    }

    /// Turns the world's changed tiles into jobs. It neither bakes nor waits for a bake, and does a bounded amount of
    /// work: where there is more, as after a teleport, those who run the jobs do the rest.
    pub fn update(&self) -> Result<()> {
        self.scheduler.update()
    }

    /// Bakes the next queued tile, and gives false if no job could start. An error is that tile's failure.
    pub fn run_job(&self) -> Result<bool> {
        self.scheduler.run_job().inspect(|_| self.scheduler.stores.write_due())
    }

    /// Updates, then helps to bake until nothing is queued or running. `progress` gets the jobs done and their total.
    ///
    /// A pose that the world holds back stays so. Call [`World::settle`] first to bake every true pose.
    ///
    /// An error may be the failure of a tile, which is given once. The other tiles have then been baked all the same.
    pub fn wait(&self, progress: impl FnMut(usize, usize)) -> Result<()> {
        self.wait_near_focus(f32::INFINITY, progress)
    }

    /// As [`wait`](Self::wait), but only until the tiles within `radius` world units of the focus are ready.
    pub fn wait_near_focus(&self, radius: f32, progress: impl FnMut(usize, usize)) -> Result<()> {
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::invalid(format!("radius is {radius}, but must not be negative")));
        }
        self.scheduler.update_fully()?;
        let grid = self.scheduler.world.grid();
        // The focus and a place near it may each be anywhere in their tiles.
        let tiles = f64::from(grid.length_to_recast(radius)) / grid.tile_width() + std::f64::consts::SQRT_2;
        let outcome: Result<()> = self.scheduler.wait((tiles * tiles) as u64, progress);
        self.scheduler.stores.flush();
        outcome
    }
}

impl fmt::Debug for Navigator {
    /// Takes no lock, so it is safe to call from anywhere.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Navigator").field("options", &self.scheduler.options).finish_non_exhaustive()
    }
}

impl Drop for Navigator {
    /// Waits for the tiles that workers are baking, and drops the rest of the queue.
    fn drop(&mut self) {
        self.stop_workers();
    }
}

/// A lock is poisoned if a panic left its data half changed.
fn intact<T>(locked: LockResult<T>) -> Result<T> {
    locked.map_err(|_| Error::new(ErrorKind::Internal, "the navigator is unusable after an earlier internal error"))
}
