//! What the navigator's threads share: the jobs, and all that running one reads and writes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock};

use super::agent_size::AgentSize;
use super::agents::Agents;
use super::bake::{Bake, Cache, Effort};
use super::bake_status::{BakeStatus, failure_of};
use super::bridge::TileData;
use super::intact;
use super::intake::Intake;
use super::jobs::{Job, REMOVALS_IN_A_ROW, Task};
use super::links::Links;
use super::options::{AgentOptions, NavigatorOptions};
use super::settings::BakeSettings;
use super::store::Stores;
use crate::error::{Error, ErrorKind, Result};
use crate::log;
use crate::tiles::{Tile, TileMesh};
use crate::util::filter_guard::check_not_in_filter;
use crate::world::Subscription;

const EVERYWHERE: u64 = u64::MAX;

/// No lock is held while a tile is baked, or while the host's code runs.
pub(super) struct BakeScheduler {
    pub world: Subscription,
    pub options: NavigatorOptions,
    /// Locked after `links`, and before `bake_status`.
    pub agents: RwLock<Agents>,
    pub intake: Intake,
    pub links: Mutex<Links>,
    pub cache: Mutex<Cache>,
    pub stores: Stores,
    pub bake_status: Mutex<BakeStatus>,
    /// A job was queued or has ended, there is a backlog, or the workers are to stop.
    pub jobs_changed: Condvar,
}

impl BakeScheduler {
    pub fn new(world: Subscription, options: NavigatorOptions) -> Self {
        Self {
            agents: RwLock::default(),
            intake: Intake::default(),
            links: Mutex::new(Links::new(world.grid())),
            cache: Mutex::new(Cache::new(options.cache_bytes)),
            stores: Stores::new(&options),
            bake_status: Mutex::new(BakeStatus::new(&options)),
            jobs_changed: Condvar::new(),
            world,
            options,
        }
    }

    pub fn add_agent(&self, options: &AgentOptions) -> Result<u32> {
        check_not_in_filter()?;
        let settings = BakeSettings::new(self.world.grid(), &self.options, options)?;
        // The links stay locked until a new size is listed, so that it misses no edit of them.
        let links = intact(self.links.lock())?;
        let mut is_new_size = false;
        let number = intact(self.agents.write())?.add(settings, |size| {
            is_new_size = true;
            size.navmesh.set_links(&links.for_graph(&size.settings))
        })?;
        if is_new_size {
            self.intake.note_new_size();
        }
        Ok(number)
    }

    pub fn remove_agent(&self, number: u32) -> Result<()> {
        check_not_in_filter()?;
        let mut agents = intact(self.agents.write())?;
        let (size, was_last) = agents.remove(number)?;
        intact(size.changes.lock())?.remove(&number);
        // No query waits while the navmesh is freed.
        drop(agents);
        if was_last {
            size.is_removed.store(true, Ordering::Relaxed);
            intact(self.bake_status.lock())?.forget_failures(size.id);
        }
        Ok(())
    }

    pub fn agent(&self, number: u32) -> Result<Arc<AgentSize>> {
        check_not_in_filter()?;
        intact(self.agents.read())?.get(number).cloned()
    }

    /// Each size, with the lowest number among its agents.
    pub fn sizes(&self) -> Result<Vec<(u32, Arc<AgentSize>)>> {
        Ok(intact(self.agents.read())?.sizes().map(|(agent, size)| (agent, Arc::clone(size))).collect())
    }

    /// Runs some removals, and at most one bake.
    pub fn run_job(&self) -> Result<bool> {
        check_not_in_filter()?;
        for turn in 0..=REMOVALS_IN_A_ROW {
            let Some(job @ (tile, task)) = self.start_job(turn == 0)? else { return Ok(turn > 0) };
            self.run(job)?;
            intact(self.bake_status.lock())?.announce(Some(tile))?;
            if task == Task::Bake {
                break;
            }
        }
        Ok(true)
    }

    /// With `helps_intake`, it first does a step of the backlog, and more while that gives no job.
    fn start_job(&self, helps_intake: bool) -> Result<Option<Job>> {
        loop {
            if helps_intake {
                self.work_on_backlog(false);
            }
            let job: Option<Job> = intact(self.bake_status.lock())?.jobs.start(EVERYWHERE);
            if job.is_some() || !(helps_intake && self.intake.has_backlog()) {
                return Ok(job);
            }
        }
    }

    /// `reach` is the square of a distance in tiles from the focus.
    pub fn wait(&self, reach: u64, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let mut bake_status = intact(self.bake_status.lock())?;
        let finished_before = bake_status.jobs.finished;
        let mut told = None;
        loop {
            let (done, remaining) =
                ((bake_status.jobs.finished - finished_before) as usize, bake_status.jobs.remaining(reach));
            if told.replace(done) != Some(done) || remaining == 0 {
                drop(bake_status);
                progress(done, done + remaining);
                bake_status = intact(self.bake_status.lock())?;
            }
            if remaining == 0 {
                return bake_status.announce(None);
            }
            bake_status.jobs.end_rests(u64::MAX);
            if let Some(job) = bake_status.jobs.start(reach) {
                drop(bake_status);
                self.run(job)?;
                bake_status = intact(self.bake_status.lock())?;
            } else if bake_status.jobs.remaining(reach) > 0 {
                bake_status = intact(self.jobs_changed.wait(bake_status))?;
            }
        }
    }

    /// The life of a worker thread.
    pub fn work(&self) {
        while let Ok(Some(job)) = self.await_job() {
            // It fails only if the bake status is unusable, and then so does the next `await_job`.
            self.run(job).ok();
        }
        self.stores.flush();
    }

    pub fn stop_workers(&self) {
        self.bake_status.lock().unwrap_or_else(PoisonError::into_inner).stopping = true;
        self.jobs_changed.notify_all();
    }

    fn await_job(&self) -> Result<Option<Job>> {
        loop {
            self.work_on_backlog(false);
            self.stores.write_due();
            let mut bake_status = intact(self.bake_status.lock())?;
            if bake_status.stopping {
                return Ok(None);
            }
            if let Some(job) = bake_status.jobs.start(EVERYWHERE) {
                return Ok(Some(job));
            }
            if !self.intake.has_backlog() {
                match self.stores.time_until_due() {
                    Some(time) => drop(intact(self.jobs_changed.wait_timeout(bake_status, time))?),
                    None => drop(intact(self.jobs_changed.wait(bake_status))?),
                }
            }
        }
    }

    /// Runs a job that has been started, and always ends it.
    fn run(&self, (tile, task): Job) -> Result<()> {
        let panicked = |_| Err(Error::new(ErrorKind::Internal, "internal error while baking"));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.rebuild(tile, task))).unwrap_or_else(panicked);
        let note_all = |error: Error| {
            self.sizes()?.iter().try_for_each(|(agent, size)| self.note(tile, *agent, size, Err(&error)))
        };
        let noted = outcome.or_else(note_all);
        let ended = intact(self.bake_status.lock()).map(|mut bake_status| bake_status.jobs.finish(tile));
        self.jobs_changed.notify_all();
        noted.and(ended)
    }

    /// Brings every agent's tile up to the world's, and reports back.
    fn rebuild(&self, tile: Tile, task: Task) -> Result<()> {
        // Whatever has come to a removed tile since could go again, and the world would tell of neither.
        let mesh = if task == Task::Bake { self.world.tile_mesh(tile)? } else { None };
        let (mut changed, mut has_navmesh, mut tiles_to_tell) = (false, false, 0);
        for (agent, size) in self.sizes()? {
            let baked = mesh.as_deref().map(|mesh| self.bake(tile, mesh, agent, &size.settings)).transpose();
            self.note(tile, agent, &size, baked.as_ref().map(|baked| baked.as_ref().map(|&(_, effort)| effort)))?;
            // A tile that failed is cleared: its old navmesh might lead through a wall.
            let data = baked.ok().flatten().and_then(|(data, _)| data);
            has_navmesh |= data.is_some();
            let published = size.publish(tile, data)?;
            changed |= published.has_other_bytes;
            if published.has_other_jumps {
                tiles_to_tell = tiles_to_tell.max(size.settings.tiles_in_reach());
            }
        }
        let mut bake_status = intact(self.bake_status.lock())?;
        // What changed the jumps may be in another tile, where the world must not take its moves for harmless.
        tiles_round(tile, tiles_to_tell).for_each(|neighbour| bake_status.raise_version(neighbour));
        if task == Task::Skip {
            let version = bake_status.version_after_skip(tile, changed);
            drop(bake_status);
            return self.world.report_skipped(tile, version);
        }
        let version = bake_status.version_after_job(tile, changed, has_navmesh);
        drop(bake_status);
        mesh.map_or(Ok(()), |mesh| self.world.report_navmesh(tile, mesh.version(), version))
    }

    fn bake(
        &self,
        tile: Tile,
        mesh: &TileMesh,
        agent: u32,
        settings: &BakeSettings,
    ) -> Result<(Option<Arc<TileData>>, Effort)> {
        let neighbours = tiles_round(tile, settings.tiles_in_reach());
        let neighbours: Vec<Arc<TileMesh>> =
            neighbours.filter_map(|tile| self.world.neighbour_mesh(tile).transpose()).collect::<Result<_>>()?;
        Bake { tile, agent, settings, mesh, neighbours: &neighbours, cache: &self.cache, stores: &self.stores }.run()
    }

    /// Records how a tile went for one size, of which `agent` is the first.
    fn note(
        &self,
        tile: Tile,
        agent: u32,
        size: &AgentSize,
        outcome: std::result::Result<Option<Effort>, &Error>,
    ) -> Result<()> {
        if let Err(cause) = outcome {
            log::emit(log::Level::Error, format_args!("{}", failure_of(tile, agent, cause)));
        }
        let mut bake_status = intact(self.bake_status.lock())?;
        match outcome {
            Ok(effort) => bake_status.note_success(tile, size.id, effort),
            Err(_) if size.is_removed.load(Ordering::Relaxed) => {}
            Err(cause) => bake_status.note_failure(tile, size.id, agent, cause.clone()),
        }
        Ok(())
    }
}

/// The other tiles of the square that reaches `count` tiles from one.
pub(super) fn tiles_round(Tile { x, y }: Tile, count: i32) -> impl Iterator<Item = Tile> {
    let steps = (-count..=count).flat_map(move |across| (-count..=count).map(move |along| (along, across)));
    steps.filter(|&step| step != (0, 0)).map(move |(along, across)| Tile { x: x + along, y: y + across })
}
