//! Shares a crowd's update with Godot's worker pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use godot::classes::Os;
use godot::prelude::*;

use crate::tasks::Tasks;

type Body<'a> = dyn Fn(usize) + Sync + 'a;

/// Waking a thread is worth it for this many of the library's tasks.
const INDICES_PER_THREAD: usize = 2;

struct Loop {
    body: *const Body<'static>,
    count: usize,
    next: AtomicUsize,
    ended: AtomicUsize,
    has_panicked: AtomicBool,
}

// SAFETY: `body` is `Sync`, and is only ever called.
unsafe impl Send for Loop {}
// SAFETY: as above.
unsafe impl Sync for Loop {}

impl Loop {
    fn work(&self) {
        while let Some(index) = Some(self.next.fetch_add(1, Relaxed)).filter(|&index| index < self.count) {
            // SAFETY: `for_each` keeps the body alive until every index has ended, and this one has not.
            let body: &Body<'_> = unsafe { &*self.body };
            self.has_panicked.fetch_or(catch_unwind(AssertUnwindSafe(|| body(index))).is_err(), Relaxed);
            self.ended.fetch_add(1, Release);
        }
    }
}

pub struct Helpers {
    tasks: Tasks,
    most: usize,
}

impl Helpers {
    pub fn new() -> Self {
        Self { tasks: Tasks::default(), most: (Os::singleton().get_processor_count() - 1).max(0) as usize }
    }

    /// This thread works too, and waits for no helper that has not begun. So a busy pool holds no frame up.
    pub fn for_each(&mut self, count: usize, body: &Body<'_>) {
        // SAFETY: only the lifetime changes, and `Loop::work` uses the pointer only before this call returns.
        let body = unsafe { std::mem::transmute::<*const Body<'_>, *const Body<'static>>(body) };
        let shared = Arc::new(Loop { body, count, next: 0.into(), ended: 0.into(), has_panicked: false.into() });
        let wanted: usize = (count / INDICES_PER_THREAD).saturating_sub(1).min(self.most);
        // Those of the last loop may be about to end. Any more are stuck in the pool's queue.
        if wanted > 0 && self.tasks.count() <= 2 * self.most {
            let theirs: Arc<Loop> = Arc::clone(&shared);
            let task = Callable::from_sync_fn("Underfoot's crowd", move |_| theirs.work());
            (0..wanted).for_each(|_| self.tasks.add(&task, true));
        }
        shared.work();
        while shared.ended.load(Acquire) < count {
            std::thread::yield_now();
        }
        assert!(!shared.has_panicked.load(Relaxed), "a task of the crowd has panicked");
    }
}
