//! The half of a navigator that follows a world. A loaded navigator has none.

use std::sync::Arc;

use super::board::JobBoard;
use super::decks::{DeckBakes, Fleet};
use super::intake::Intake;
use super::options::NavigatorOptions;
use super::plan::Plan;
use super::runner::JobRunner;
use super::scheduler::Scheduler;
use super::store::{Stores, check_has_folders};
use super::targets::Targets;
use super::tile_source::TileSource;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::navmesh::NavmeshSet;
use crate::tiles::Tile;
use crate::util::mutex::Mutex;
use crate::world::{OriginFollower, Subscription, World};

/// Worker threads of one navigator.
const MAX_WORKER_THREADS: u32 = 256;

pub(super) struct Upkeep {
    workers: Vec<Worker>,
    pub world: Arc<Subscription>,
    pub scheduler: Arc<Scheduler>,
    /// `None` in a deck's own navigator.
    pub fleet: Option<Mutex<Fleet>>,
}

impl Upkeep {
    /// Refuses an unusable option by name, and starts the workers.
    pub fn start(
        world: Arc<World>,
        navmeshes: Arc<NavmeshSet>,
        options: &NavigatorOptions,
        shared: Option<&Arc<TileSource>>,
    ) -> Result<Self> {
        let count: u32 = options.worker_threads;
        if count > MAX_WORKER_THREADS {
            return Err(Error::limit(format!("worker_threads is {count}, past the limit of {MAX_WORKER_THREADS}")));
        }
        if cfg!(target_family = "wasm") && count > 0 {
            return Err(Error::invalid("must be 0 on the web, where there are no threads").about("worker_threads"));
        }
        if options.store_path.is_some() {
            check_has_folders("store_path")?;
        }
        if options.store_path.as_ref().is_some_and(|path| path.as_os_str().is_empty()) {
            return Err(Error::invalid("is empty").about("store_path"));
        }
        let targets = Targets { navmeshes, options: options.for_bakes() };
        targets.options.check(world.grid())?;

        let fleet = shared.is_none().then(|| Fleet::new(Arc::clone(&world), Arc::clone(&targets.navmeshes), options));
        let fleet: Option<Mutex<Fleet>> = fleet.transpose()?.map(Mutex::new);
        world.add_follower(&(Arc::clone(&targets.navmeshes) as Arc<dyn OriginFollower>))?;
        let world: Arc<Subscription> = Arc::new(Subscription::new(world)?);
        let board = Arc::new(JobBoard::new(Plan::new(options.bake_interval, options.tile_budget)));
        let new_source = || Arc::new(TileSource::new(options.cache_bytes, Stores::new(options.for_stores())));
        let source: Arc<TileSource> = shared.map_or_else(new_source, Arc::clone);
        let scheduler = Arc::new(Scheduler {
            intake: Intake::new(Arc::clone(&world), targets.clone(), Arc::clone(&board)),
            runner: JobRunner::new(Arc::clone(&world), targets, Arc::clone(&board), source),
            board,
            deck_bakes: DeckBakes::default(),
        });
        let mut upkeep = Self { workers: Vec::new(), world, scheduler, fleet };
        for _ in 0..count {
            let scheduler: Arc<Scheduler> = Arc::clone(&upkeep.scheduler);
            let refused = |cause| Error::limit(format!("the system refused one of the worker_threads: {cause}"));
            upkeep.workers.push(Worker::start(Box::new(move || scheduler.work())).map_err(refused)?);
        }
        Ok(upkeep)
    }
}

/// The set follows, and not the navigator, since crowds keep it when that has gone.
impl OriginFollower for NavmeshSet {
    fn follow(&self, origin: Tile) -> Result<()> {
        self.shift(origin)
    }
}

impl Drop for Upkeep {
    /// The workers then end the tiles that they are baking, and start no more.
    fn drop(&mut self) {
        self.scheduler.board.close();
    }
}
