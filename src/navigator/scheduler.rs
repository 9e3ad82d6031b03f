//! What the navigator's threads share: the jobs, and all that running one reads and writes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use super::agent::{Agent, MAX_AGENTS};
use super::bake::{Bake, Cache, Effort};
use super::bake_status::BakeStatus;
use super::bridge::TileData;
use super::intact;
use super::jobs::{Job, Task};
use super::links::Links;
use super::options::{AgentOptions, NavigatorOptions};
use super::settings::BakeSettings;
use crate::error::{Error, ErrorKind, Result};
use crate::log;
use crate::tiles::{Tile, TileChange, TileMesh};
use crate::util::filter_guard::check_not_in_filter;
use crate::world::Subscription;

const EVERYWHERE: u64 = u64::MAX;

/// No lock is held while a tile is baked, or while the host's code runs.
pub(super) struct BakeScheduler {
    pub world: Subscription,
    pub options: NavigatorOptions,
    /// Filled from the start, so that a query finds its agent without a lock.
    agents: [OnceLock<Box<Agent>>; MAX_AGENTS],
    /// Whether an agent has come since the last update.
    has_new_agent: AtomicBool,
    /// Room for the world's changes. Its lock keeps a wait from finding one in neither the world nor the queue.
    changes: Mutex<Vec<TileChange>>,
    pub links: Mutex<Links>,
    pub cache: Mutex<Cache>,
    pub bake_status: Mutex<BakeStatus>,
    /// A job was queued or has ended, or the workers are to stop.
    jobs_changed: Condvar,
}

impl BakeScheduler {
    pub fn new(world: Subscription, options: NavigatorOptions) -> Self {
        Self {
            agents: Default::default(),
            has_new_agent: AtomicBool::new(false),
            changes: Mutex::default(),
            links: Mutex::new(Links::new(world.grid())),
            cache: Mutex::new(Cache::new(options.cache_bytes)),
            bake_status: Mutex::default(),
            jobs_changed: Condvar::new(),
            world,
            options,
        }
    }

    pub fn add_agent(&self, options: &AgentOptions) -> Result<u32> {
        check_not_in_filter()?;
        let mut agent = Box::new(Agent::new(BakeSettings::new(self.world.grid(), &self.options, options)?));
        // The links stay locked until the agent is listed, so that it misses no edit of them.
        let links = intact(self.links.lock())?;
        agent.navmesh.set_links(&links.for_graph(&agent.settings))?;
        for (number, place) in (0..).zip(&self.agents) {
            match place.set(agent) {
                Ok(()) => {
                    self.has_new_agent.store(true, Ordering::Release);
                    return Ok(number);
                }
                Err(refused) => agent = refused,
            }
        }
        Err(Error::limit(format!("the navigator is at the limit of {MAX_AGENTS} agents")))
    }

    pub fn agent(&self, number: u32) -> Result<&Agent> {
        check_not_in_filter()?;
        let agent = self.agents.get(number as usize).and_then(OnceLock::get);
        Ok(agent
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "there is no such agent").at("agent", number as usize))?)
    }

    pub fn agents(&self) -> impl Iterator<Item = (u32, &Agent)> {
        (0..).zip(self.agents.iter().map_while(|place| place.get().map(Box::as_ref)))
    }

    pub fn update(&self) -> Result<()> {
        check_not_in_filter()?;
        if self.agents().next().is_none() {
            return Ok(());
        }
        let mut changes = intact(self.changes.lock())?;
        changes.clear();
        changes.shrink_to(256);
        let focus = self.world.focus_tile()?;
        let has_new_agent = self.has_new_agent.swap(false, Ordering::Acquire);
        // After a refusal, such as for too many tiles, the next update must still queue the new agent's.
        let try_again = |_: &Error| _ = self.has_new_agent.fetch_or(has_new_agent, Ordering::Release);
        self.world.take_changes(has_new_agent, &mut changes).inspect_err(try_again)?;
        let mut bake_status = intact(self.bake_status.lock())?;
        bake_status.jobs.set_focus(focus);
        if !changes.is_empty() {
            changes.iter().for_each(|&change| bake_status.queue(change));
            self.jobs_changed.notify_all();
        }
        Ok(())
    }

    pub fn run_job(&self) -> Result<bool> {
        check_not_in_filter()?;
        let mut ran = false;
        let start = || intact(self.bake_status.lock()).map(|mut bake_status| bake_status.jobs.start(EVERYWHERE));
        while let Some(job @ (tile, task)) = start()? {
            ran = true;
            self.run(job)?;
            intact(self.bake_status.lock())?.announce(Some(tile))?;
            if task == Task::Bake {
                break;
            }
        }
        Ok(ran)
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
    }

    pub fn stop_workers(&self) {
        self.bake_status.lock().unwrap_or_else(PoisonError::into_inner).stopping = true;
        self.jobs_changed.notify_all();
    }

    fn await_job(&self) -> Result<Option<Job>> {
        let mut bake_status = intact(self.bake_status.lock())?;
        while !bake_status.stopping {
            if let Some(job) = bake_status.jobs.start(EVERYWHERE) {
                return Ok(Some(job));
            }
            bake_status = intact(self.jobs_changed.wait(bake_status))?;
        }
        Ok(None)
    }

    /// Runs a job that has been started, and always ends it.
    fn run(&self, (tile, task): Job) -> Result<()> {
        let panicked = |_| Err(Error::new(ErrorKind::Internal, "internal error while baking"));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.rebuild(tile, task))).unwrap_or_else(panicked);
        let noted =
            outcome.or_else(|error| self.agents().try_for_each(|(agent, _)| self.note(tile, agent, Err(&error))));
        let ended = intact(self.bake_status.lock()).map(|mut bake_status| bake_status.jobs.finish(tile));
        self.jobs_changed.notify_all();
        noted.and(ended)
    }

    /// Brings every agent's tile up to the world's, and reports back.
    fn rebuild(&self, tile: Tile, task: Task) -> Result<()> {
        // Whatever has come to a removed tile since could go again, and the world would tell of neither.
        let mesh = if task == Task::Remove { None } else { self.world.tile_mesh(tile)? };
        let (mut changed, mut has_navmesh) = (false, false);
        for (number, agent) in self.agents() {
            let baked = mesh.as_deref().map(|mesh| self.bake(tile, mesh, number, agent)).transpose();
            self.note(tile, number, baked.as_ref().map(|baked| baked.as_ref().map(|&(_, effort)| effort)))?;
            // A tile that failed is cleared: its old navmesh might lead through a wall.
            let data = baked.ok().flatten().and_then(|(data, _)| data);
            has_navmesh |= data.is_some();
            changed |= agent.publish(tile, data)?;
        }
        let version = intact(self.bake_status.lock())?.version_after_job(tile, changed, has_navmesh);
        mesh.map_or(Ok(()), |mesh| self.world.report_navmesh(tile, mesh.version(), version))
    }

    fn bake(&self, tile: Tile, mesh: &TileMesh, number: u32, agent: &Agent) -> Result<(Option<Arc<TileData>>, Effort)> {
        let settings = &agent.settings;
        Bake { tile, agent: number, settings, mesh, links: &[], cache: &self.cache }.run()
    }

    /// Records how one agent's tile went.
    fn note(&self, tile: Tile, agent: u32, outcome: std::result::Result<Option<Effort>, &Error>) -> Result<()> {
        match outcome {
            Ok(effort) => intact(self.bake_status.lock())?.note_success(tile, agent, effort),
            Err(cause) => {
                let message = format!("tile ({}, {}) failed to bake for agent {agent}: {cause}", tile.x, tile.y);
                log::emit(log::Level::Error, format_args!("{message}"));
                intact(self.bake_status.lock())?.note_failure(tile, agent, Error::new(cause.kind(), message));
            }
        }
        Ok(())
    }
}
