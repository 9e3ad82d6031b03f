//! The navigator: keeps navmeshes in step with a world.
//!
//! | Part | Files |
//! |---|---|
//! | The calls | This one, `options`, `character_options`, `idle_options`, `saving`, `stats` |
//! | Which jobs there are | `intake`, `plan`, `jobs`, `tile_budget`, `board` |
//! | Who runs them | `upkeep`, `scheduler`, `worker` |
//! | What a job does | `runner`, `targets`, `outcomes` |
//! | Where its tiles come from | `tile_source`, `cache`, `store` |
//! | Navmeshes that move | `decks` |

mod board;
mod cache;
mod character_options;
mod decks;
mod idle_options;
mod intake;
mod jobs;
mod options;
mod outcomes;
mod plan;
mod runner;
mod saving;
mod scheduler;
mod stats;
mod store;
mod targets;
mod tile_budget;
mod tile_source;
mod upkeep;
mod worker;

#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use self::decks::Demand;
pub use self::options::NavigatorOptions;
pub use self::scheduler::PendingWork;
pub use self::stats::{BakeFailure, NavigatorStats};
pub(crate) use self::store::buffer_for;
pub use self::store::{TileStore, merge_tile_stores};
use self::tile_source::TileSource;
use self::upkeep::Upkeep;
use crate::bake::{BakeOptions, BakeSettings};
use crate::error::{Error, Result};
use crate::navmesh::{AgentOptions, AgentSettings, DetourParams, NavmeshSet, NavmeshSettings};
use crate::tiles::{Focuses, Grid, Tile, TileChange};
use crate::util::filter_guard::check_not_in_filter;
use crate::util::output::Output;
use crate::util::overdraft::on_credit;
use crate::world::World;

/// Keeps a navmesh for each agent size in step with a world. Any method may run on any thread beside any other. Paths,
/// links and tiles are methods of its [`NavmeshSet`].
///
/// It takes the world's changed tiles and reports back. A world may have several: each gets every change, but no
/// movement is held back meanwhile.
pub struct Navigator {
    navmeshes: Arc<NavmeshSet>,
    /// `None` if it came from saved bytes.
    upkeep: Option<Upkeep>,
}

impl Navigator {
    /// Starts the workers, if there are to be any. Nothing is baked until there is an agent.
    pub fn new(world: Arc<World>, options: &NavigatorOptions) -> Result<Self> {
        check_not_in_filter()?;
        Self::start(world, options, None).inspect(|_| idle_options::warn_of_navigator(options))
    }

    /// A deck's own navigator is given a cache to share, and has no decks.
    fn start(world: Arc<World>, options: &NavigatorOptions, shared: Option<&Arc<TileSource>>) -> Result<Self> {
        let settings =
            NavmeshSettings { grid: world.grid(), cell_height: options.cell_height, limits: options.for_queries() };
        let navmeshes: Arc<NavmeshSet> = Arc::new(NavmeshSet::new(settings)?);
        let upkeep: Upkeep = Upkeep::start(world, Arc::clone(&navmeshes), options, shared)?;
        Ok(Self { navmeshes, upkeep: Some(upkeep) })
    }

    /// Adds a character and gives its number: the lowest that is free, counting from 0.
    ///
    /// Agents with equal options share one navmesh. For other options, the next update queues the tiles.
    pub fn add_agent(&self, options: &AgentOptions) -> Result<u32> {
        let settings: AgentSettings = self.agent_settings(options)?;
        match self.upkeep()? {
            Some(upkeep) => drop(BakeSettings::new(&settings, &upkeep.scheduler.runner.targets.options)?),
            None if self.sizes()?.iter().any(|(_, size)| size.has_options(options)) => {}
            None => {
                return Err(Error::invalid(
                    "a loaded navigator has no geometry to bake, so a new agent needs the options of one that it has",
                ));
            }
        }
        self.insert_agent(settings).inspect(|_| idle_options::warn_of_agent(options))
    }

    /// Turns the world's changed tiles into jobs. It neither bakes nor waits for a bake, and does a bounded amount of
    /// work: where there is more, as after a teleport, those who run the jobs do the rest.
    pub fn update(&self) -> Result<()> {
        self.upkeep()?.map_or(Ok(()), Upkeep::update)
    }

    /// Bakes the next queued tile, and gives false if no job could start. An error is that tile's failure.
    pub fn run_job(&self) -> Result<bool> {
        self.upkeep()?.map_or(Ok(false), |upkeep| upkeep.scheduler.run_job())
    }

    /// Tells a job system whether to schedule a task for [`run_job`](Self::run_job). It does no work and waits for none.
    pub fn pending_work(&self) -> Result<PendingWork> {
        self.upkeep()?.map_or(Ok(PendingWork::None), |upkeep| upkeep.scheduler.pending_work())
    }

    /// Helps to bake until the navmesh shows every edit and pose from before the call, held ones included. It does not
    /// wait for later edits. `progress` gets the tiles done and their total.
    ///
    /// An error may be the failure of a tile, which is given once. The other tiles have then been baked all the same.
    pub fn wait(&self, progress: impl FnMut(usize, usize)) -> Result<()> {
        self.wait_near_focus(f32::INFINITY, progress)
    }

    /// As [`wait`](Self::wait), but only until the tiles within `radius` world units of a focus are ready.
    pub fn wait_near_focus(&self, radius: f32, progress: impl FnMut(usize, usize)) -> Result<()> {
        let baked: Result<()> = self.wait_for_tiles(radius, Demand::Wait, progress);
        let is_whole: bool = radius == f32::INFINITY && !baked.as_ref().is_err_and(Error::is_out_of_memory);
        if is_whole { self.settle_tables(false).and(baked) } else { baked }
    }

    /// Brings the landmarks up to date, with the workers' help.
    fn settle_tables(&self, is_afresh: bool) -> Result<()> {
        let upkeep: Option<&Upkeep> = self.upkeep()?;
        self.settle_landmarks(is_afresh, &|| upkeep.iter().for_each(|upkeep| upkeep.scheduler.board.wake()))
    }

    fn wait_for_tiles(&self, radius: f32, demand: Demand, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::invalid(format!("radius is {radius}, but must not be negative")));
        }
        let Some(upkeep @ Upkeep { scheduler, .. }) = self.upkeep()? else {
            progress(0, 0);
            return Ok(());
        };
        let grid: Grid = self.grid();
        // The focus and a place near it may each be anywhere in their tiles.
        let tiles: f64 = f64::from(grid.length_to_recast(radius)) / grid.tile_width() + std::f64::consts::SQRT_2;
        upkeep.wait_with_decks(demand, &mut || scheduler.wait((tiles * tiles) as u64, &mut progress))?;
        scheduler.runner.outcomes()?.announce(None)
    }

    /// Fills the start of `changes` with an agent's tiles whose bytes have changed, nearest a focus first.
    pub fn take_changed_tiles(&self, agent: u32, changes: &mut [TileChange]) -> Result<usize> {
        self.write_changed_tiles(agent, changes.into())
    }

    /// As `take_changed_tiles`, into an array that may be uninitialised.
    pub(crate) fn write_changed_tiles(&self, agent: u32, changes: Output<'_, TileChange>) -> Result<usize> {
        let focuses: Option<Focuses> = self.upkeep()?.map(|upkeep| upkeep.world.focuses()).transpose()?;
        self.take_changes(agent, &focuses.unwrap_or_else(|| on_credit(Focuses::default)), changes)
    }

    /// Parameters with room for twice the tiles of the focus squares or of the navmesh as it is, where the refs allow.
    pub fn detour_params(&self, agent: u32) -> Result<DetourParams> {
        self.detour_params_for(agent, self.upkeep()?.map_or(Ok(0), |upkeep| upkeep.world.tiles_round_focuses())?)
    }

    pub(crate) fn navmeshes(&self) -> &Arc<NavmeshSet> {
        &self.navmeshes
    }

    pub(crate) fn world(&self) -> Option<&Arc<World>> {
        self.upkeep.as_ref().map(|upkeep| upkeep.world.world())
    }

    pub(crate) fn bake_options(&self) -> Option<BakeOptions> {
        self.upkeep.as_ref().map(|upkeep| upkeep.scheduler.runner.targets.options)
    }

    /// Whether an agent's tile is known to have had its bake, even if that gave no navmesh.
    pub(crate) fn has_baked(&self, agent: u32, tile: Tile) -> Result<bool> {
        let is_active: bool = self.world().map_or(Ok(false), |world| world.is_active(tile))?;
        let has_failed: bool = self.failures()?.iter().any(|failure| (failure.agent, failure.tile) == (agent, tile));
        Ok(self.agent(agent)?.navmesh.graph()?.data(tile).is_some()
            || (is_active && !has_failed && !self.has_jobs()?))
    }

    fn has_jobs(&self) -> Result<bool> {
        self.upkeep()?.map_or(Ok(false), |upkeep| upkeep.scheduler.has_jobs())
    }

    fn upkeep(&self) -> Result<Option<&Upkeep>> {
        check_not_in_filter().map(|()| self.upkeep.as_ref())
    }
}

impl Deref for Navigator {
    type Target = NavmeshSet;

    fn deref(&self) -> &NavmeshSet {
        &self.navmeshes
    }
}

impl fmt::Debug for Navigator {
    /// Takes no lock, so it is safe to call from anywhere.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Navigator").field("navmeshes", &self.navmeshes).finish_non_exhaustive()
    }
}
