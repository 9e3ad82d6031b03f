//! Named zones for the host's profiler. With no profiler, a zone costs one load and two branches.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{PoisonError, RwLock};

use crate::error::{Error, Result};
use crate::util::mutex::Mutex;
use crate::util::wait_until;

/// Hears where the library's work begins and ends. Its methods run on the thread that does the work, perhaps with our
/// locks held, so they must not call the library. On each thread, zones nest.
pub trait Profiler: Sync {
    /// A zone begins. What this gives is passed to [`end`](Self::end).
    fn begin(&self, name: &'static CStr) -> u64;
    /// The zone that this thread began last has ended.
    fn end(&self, token: u64);
}

/// Whether `PROFILER` is worth a look.
static IS_SET: AtomicBool = AtomicBool::new(false);
static PROFILER: RwLock<Option<&'static dyn Profiler>> = RwLock::new(None);
/// Rises only while `PROFILER` is read and holds one.
static OPEN_ZONES: AtomicUsize = AtomicUsize::new(0);
static SETTING: Mutex<()> = Mutex::new(());

thread_local!(static OPEN_HERE: Cell<u32> = const { Cell::new(0) });

/// Sets the profiler of the whole process, or none. It waits for the zones that are open, so once it returns, the
/// profiler that it replaced has heard each of its zones end, and is not called again. Inside a zone it is refused.
pub fn set_profiler(profiler: Option<&'static dyn Profiler>) -> Result<()> {
    replace(|| profiler)
}

/// As `set_profiler`. `make` runs while no zone is open, and no other thread sets a profiler.
pub(crate) fn replace(make: impl FnOnce() -> Option<&'static dyn Profiler>) -> Result<()> {
    if OPEN_HERE.get() != 0 {
        return Err(Error::invalid("the profiler cannot be changed from inside one of its zones"));
    }
    let store = |profiler: Option<&'static dyn Profiler>| {
        *PROFILER.write().unwrap_or_else(PoisonError::into_inner) = profiler;
        IS_SET.store(profiler.is_some(), Relaxed);
    };
    let _turn = SETTING.lock().unwrap_or_else(PoisonError::into_inner);
    store(None);
    wait_until(|| OPEN_ZONES.load(Acquire) == 0);
    store(make());
    Ok(())
}

/// Begins a zone, which ends when the result is dropped. docs/hooks.md lists the names.
#[inline(always)]
#[must_use]
pub(crate) fn zone(name: &'static CStr) -> Option<Zone> {
    if IS_SET.load(Relaxed) { Zone::begin(name) } else { None }
}

pub(crate) struct Zone {
    profiler: &'static dyn Profiler,
    token: u64,
    _count: Count,
}

impl Zone {
    #[cold]
    #[inline(never)]
    fn begin(name: &'static CStr) -> Option<Self> {
        let (profiler, count) = PROFILER.read().ok()?.map(|profiler| (profiler, Count::new()))?;
        Some(Self { profiler, token: profiler.begin(name), _count: count })
    }
}

impl Drop for Zone {
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        self.profiler.end(self.token);
    }
}

/// Counts a zone as open. It is a type of its own so that the count falls even if the profiler panics.
struct Count;

impl Count {
    fn new() -> Self {
        OPEN_ZONES.fetch_add(1, Relaxed);
        OPEN_HERE.set(OPEN_HERE.get().wrapping_add(1));
        Self
    }
}

impl Drop for Count {
    #[cold]
    fn drop(&mut self) {
        OPEN_HERE.set(OPEN_HERE.get().wrapping_sub(1));
        OPEN_ZONES.fetch_sub(1, Release);
    }
}
