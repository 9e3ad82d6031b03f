//! A reader-writer lock in which readers and writers take turns: the ticket lock of Brandenburg and Anderson,
//! "Reader-Writer Synchronization for Shared-Memory Multiprocessor Real-Time Systems" (2009).
//!
//! Writers enter in the order in which they came. Each waits for the readers that came before its turn, and a reader
//! waits for one writer at most.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;
use std::{hint, thread};

/// The low bits of `readers_in`: whether a writer has its turn, and the parity of its ticket.
const WRITER: u32 = 2;
const WRITER_BITS: u32 = 3;
const READER: u32 = 4;

/// It guards no data of its own. All its counts wrap.
#[derive(Default)]
pub(super) struct PhaseFairLock {
    readers_in: AtomicU32,
    readers_out: AtomicU32,
    writers_in: AtomicU32,
    writers_out: AtomicU32,
}

impl PhaseFairLock {
    pub fn begin_read(&self) {
        let writer: u32 = self.readers_in.fetch_add(READER, Acquire) & WRITER_BITS;
        wait_until(|| writer == 0 || self.readers_in.load(Acquire) & WRITER_BITS != writer);
    }

    pub fn end_read(&self) {
        self.readers_out.fetch_add(READER, Release);
    }

    /// `on_turn` runs once the earlier writers have left, and before the wait for readers.
    #[inline]
    pub fn begin_write(&self, on_turn: impl FnOnce()) {
        let ticket: u32 = self.writers_in.fetch_add(1, Relaxed);
        wait_until(|| self.writers_out.load(Acquire) == ticket);
        let readers: u32 = self.readers_in.fetch_add(WRITER | ticket & 1, AcqRel);
        on_turn();
        wait_until(|| self.readers_out.load(Acquire) == readers);
    }

    #[inline]
    pub fn end_write(&self) {
        self.readers_in.fetch_and(!WRITER_BITS, Release);
        self.writers_out.store(self.writers_out.load(Relaxed).wrapping_add(1), Release);
    }

    /// How many readers and writers have come and not yet left.
    #[cfg(test)]
    pub fn inside_or_waiting(&self) -> (u32, u32) {
        let readers: u32 = self.readers_in.load(Acquire).wrapping_sub(self.readers_out.load(Acquire)) / READER;
        (readers, self.writers_in.load(Acquire).wrapping_sub(self.writers_out.load(Acquire)))
    }
}

/// A thread leaves a lock without waking anybody, which halves the cost of a lone query's. So those that wait poll.
#[inline(always)]
pub(crate) fn wait_until(is_ready: impl Fn() -> bool) {
    let mut tries: u32 = 0;
    while !is_ready() {
        pause(tries);
        tries = tries.saturating_add(1);
    }
}

#[cold]
fn pause(tries: u32) {
    match tries {
        ..200 => hint::spin_loop(),
        200..5000 => thread::yield_now(),
        _ => thread::sleep(Duration::from_micros(50)),
    }
}
