//! Where finished tiles last between runs: in the host's own store, in the built-in one, or in both.
//!
//! Nothing here can fail a job. Whatever goes wrong costs a bake and a warning.

mod folder;
mod interface;
mod ledger;
mod merge;
mod record;
mod throttle;
mod usage;

#[cfg(test)]
mod tests;

use std::fmt;
use std::io::{self, ErrorKind};
use std::panic::{UnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use self::folder::Folder;
pub use self::interface::TileStore;
pub use self::merge::merge_tile_stores;
pub(super) use self::record::Finished;
use self::record::Key;
pub(crate) use self::record::buffer_for;
use self::throttle::{Throttle, Write};
use crate::error::{Error, Result};
use crate::log;
use crate::profiler;
use crate::tiles::{Grid, Tile};
use crate::util::mutex::{Mutex, MutexGuard};

/// After this many failures, only those whose count is a power of two go to the log. A full disk fails every tile.
const FAILURES_TO_LOG: u64 = 8;

/// Bare wasm has none, so there no tile is held back.
const HAS_CLOCK: bool = !cfg!(target_os = "unknown");

/// Refuses an argument that names a built-in store, where files can be neither locked nor trusted to last.
pub(super) fn check_has_folders(name: &'static str) -> Result<()> {
    if cfg!(target_family = "wasm") {
        return Err(Error::invalid("needs a disk, which the web lacks: keep tiles in a store of your own").about(name));
    }
    Ok(())
}

pub(super) struct StoreOptions {
    pub host_store: Option<Arc<dyn TileStore>>,
    /// The built-in store's folder, and its cap.
    pub path: Option<PathBuf>,
    pub max_bytes: u64,
    pub is_read_only: bool,
}

/// A navigator's stores. Only threads that run jobs may call their methods, as all but the counts do I/O.
#[derive(Default)]
pub(super) struct Stores {
    /// In the order in which they are asked.
    stores: Vec<Arc<dyn TileStore>>,
    is_read_only: bool,
    throttle: Mutex<Throttle>,
    writes: AtomicU64,
    failures: AtomicU64,
}

impl Stores {
    /// Touches no file.
    pub fn new(StoreOptions { host_store, path, max_bytes, is_read_only }: StoreOptions) -> Self {
        let folder: Option<Arc<dyn TileStore>> = path.map(|path| {
            // The host may change its working directory later.
            let path: PathBuf = std::path::absolute(&path).unwrap_or(path);
            Arc::new(Folder::new(path, (!is_read_only).then_some(max_bytes))) as _
        });
        let stores: Vec<Arc<dyn TileStore>> = host_store.into_iter().chain(folder).collect();
        Self { is_read_only: is_read_only || stores.is_empty(), stores, ..Self::default() }
    }

    pub fn get(&self, tile: Tile, grid: Grid, key: u128) -> Option<Finished> {
        let (key, Tile { x, y }): (Key, Tile) = (key.to_le_bytes(), tile);
        let warn = |cause: &dyn fmt::Display| self.warn(format_args!("failed to give tile ({x}, {y}): {cause}"));
        self.stores.iter().find_map(|store| {
            let _zone = profiler::zone(c"Underfoot store read");
            let bytes: Vec<u8> = unless_it_panics(|| store.get(&key)).inspect_err(|cause| warn(cause)).ok()??;
            let finished: Finished = record::decode(&key, &bytes).inspect_err(|cause| warn(cause)).ok()?;
            if finished.as_ref().is_some_and(|data| data.tile() != tile || !data.lies_on(grid)) {
                warn(&"it holds another tile under that key");
                return None;
            }
            Some(finished)
        })
    }

    /// `static_part` is the key of all but the tile's movable objects.
    pub fn put(&self, static_part: u128, key: u128, finished: &Finished) {
        if !self.is_read_only {
            self.write_due();
            let write: Write = (key.to_le_bytes(), finished.clone());
            let due: Option<Write> =
                if HAS_CLOCK { self.throttle().admit(static_part, write, Instant::now()) } else { Some(write) };
            due.into_iter().for_each(|write| self.write(write));
        }
    }

    /// Writes the tiles that have been held back for long enough.
    pub fn write_due(&self) {
        if HAS_CLOCK && !self.is_read_only {
            let due: Vec<Write> = self.throttle().take_due(Instant::now());
            due.into_iter().for_each(|write| self.write(write));
        }
    }

    /// When to call `write_due` next, if a tile is held back. It does no I/O.
    pub fn time_until_due(&self) -> Option<Duration> {
        self.throttle().next_due().map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Writes all the tiles that are held back.
    pub fn flush(&self) {
        let held: Vec<Write> = self.throttle().take_all();
        held.into_iter().for_each(|write| self.write(write));
    }

    pub fn write_count(&self) -> u64 {
        self.writes.load(Relaxed)
    }

    pub fn failure_count(&self) -> u64 {
        self.failures.load(Relaxed)
    }

    fn write(&self, (key, finished): Write) {
        let _zone = profiler::zone(c"Underfoot store write");
        let warn = |cause: &dyn fmt::Display| self.warn(format_args!("failed to keep a tile: {cause}"));
        let Ok(bytes) = record::encode(&key, &finished).inspect_err(|cause| warn(cause)) else { return };
        let mut is_kept: bool = false;
        for store in &self.stores {
            match unless_it_panics(|| store.put(&key, &bytes)) {
                Ok(()) => is_kept = true,
                Err(cause) if cause.kind() == ErrorKind::Unsupported => {}
                Err(cause) => warn(&cause),
            }
        }
        self.writes.fetch_add(is_kept.into(), Relaxed);
    }

    fn throttle(&self) -> MutexGuard<'_, Throttle> {
        self.throttle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn warn(&self, what: fmt::Arguments<'_>) {
        let count: u64 = self.failures.fetch_add(1, Relaxed) + 1;
        if count <= FAILURES_TO_LOG || count.is_power_of_two() {
            log::emit(log::Level::Warning, format_args!("the tile store {what} (its failure number {count})"));
        }
    }
}

/// A panic in a host's store must not end a worker.
fn unless_it_panics<T>(call: impl FnOnce() -> io::Result<T> + UnwindSafe) -> io::Result<T> {
    catch_unwind(call).unwrap_or_else(|_| Err(io::Error::other("it panicked")))
}
