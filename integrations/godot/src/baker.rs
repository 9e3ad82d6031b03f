//! Runs the navigator's jobs on Godot's worker pool.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use godot::classes::Os;
use godot::prelude::*;
use underfoot::{Navigator, PendingWork};

use crate::errors::Result;
use crate::tasks::Tasks;

/// A task then ends, so that the game's own tasks get their turn on the pool.
const TASK_TIME: Duration = Duration::from_millis(100);

pub struct Baker {
    task: Callable,
    running: Tasks,
    most_tasks: usize,
    is_closed: Arc<AtomicBool>,
    navigator: Arc<Navigator>,
}

impl Baker {
    pub fn new(navigator: &Arc<Navigator>) -> Self {
        let is_closed: Arc<AtomicBool> = Arc::default();
        let (shared, closed) = (Arc::clone(navigator), Arc::clone(&is_closed));
        let task = Callable::from_sync_fn("Underfoot's bakes", move |_| {
            let start = Instant::now();
            // A tile that fails has been logged.
            while !closed.load(Relaxed) && start.elapsed() < TASK_TIME && shared.run_job() != Ok(false) {}
        });
        let most_tasks = (Os::singleton().get_processor_count() / 2).max(1) as usize;
        Self { task, running: Tasks::default(), most_tasks, is_closed, navigator: Arc::clone(navigator) }
    }

    /// Turns the world's changes into tasks, and gives whether there are tiles to bake.
    pub fn update(&mut self) -> Result<bool> {
        self.navigator.update()?;
        let work: PendingWork = self.navigator.pending_work()?;
        let wanted: usize = match work {
            PendingWork::None => 0,
            PendingWork::Bakes => self.most_tasks,
            _ => 1,
        };
        (self.running.count()..wanted).for_each(|_| self.running.add(&self.task, false));
        Ok(work == PendingWork::Bakes)
    }
}

impl Drop for Baker {
    /// Each task first ends the tile that it is baking.
    fn drop(&mut self) {
        self.is_closed.store(true, Relaxed);
    }
}
