//! Tasks on Godot's worker pool. Nothing waits for one, since it may be queued behind a script's task that waits for us.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::WorkerThreadPool;
use godot::prelude::*;

/// Those that had not ended when their world did.
static ORPHANS: Mutex<Vec<i64>> = Mutex::new(Vec::new());

fn orphans() -> MutexGuard<'static, Vec<i64>> {
    ORPHANS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Only a wait frees a task.
fn free_if_ended(task: i64) -> bool {
    let mut pool = WorkerThreadPool::singleton();
    let has_ended: bool = pool.is_task_completed(task);
    if has_ended {
        pool.wait_for_task_completion(task);
    }
    has_ended
}

/// Call it before the add-on's code is unloaded.
pub fn wait_for_orphans() {
    orphans().drain(..).for_each(|task| _ = WorkerThreadPool::singleton().wait_for_task_completion(task));
}

#[derive(Default)]
pub struct Tasks(Vec<i64>);

impl Tasks {
    pub fn add(&mut self, task: &Callable, is_urgent: bool) {
        self.0.push(WorkerThreadPool::singleton().add_task_ex(task).high_priority(is_urgent).done());
    }

    /// How many have yet to end.
    pub fn count(&mut self) -> usize {
        orphans().retain(|&task| !free_if_ended(task));
        self.0.retain(|&task| !free_if_ended(task));
        self.0.len()
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        if self.count() > 0 {
            orphans().append(&mut self.0);
        }
    }
}
