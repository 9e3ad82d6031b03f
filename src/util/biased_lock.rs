//! A reader-writer lock whose readers share no cache line, after Dice and Kogan, "BRAVO: Biased Locking for
//! Reader-Writer Locks" (2019).
//!
//! With an ordinary lock, threads that cast one ray a call would spend their time passing its cache line around. Here a
//! reader marks a slot of its own, and takes the ordinary lock only if a writer is at work or every slot is taken. A
//! writer takes the ordinary lock, turns new readers away from the slots, and waits for the slots to empty.
//! That lock is phase-fair, so neither side can starve the other.
//! crossbeam's `ShardedLock` allocates on a thread's first read, which a query must not do.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::{panic, thread};

use super::phase_fair_lock::{PhaseFairLock, wait_until};

/// How many threads can read at once without sharing a cache line. A writer looks at every slot.
const SLOTS: usize = 16;

/// Two cache lines long, because processors fetch lines in pairs.
#[derive(Default)]
#[repr(align(128))]
struct Flag(AtomicBool);

pub(crate) struct BiasedLock<T> {
    readers: [Flag; SLOTS],
    /// Stays set after a writer has panicked, so that readers go to `fallback` and find `is_poisoned`.
    is_writing: Flag,
    is_poisoned: AtomicBool,
    fallback: PhaseFairLock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock gives out either shared references or one exclusive reference, as `RwLock` does.
unsafe impl<T: Send + Sync> Sync for BiasedLock<T> {}

// A panic in a writer poisons the lock, so no half-changed value is seen after it.
impl<T> panic::UnwindSafe for BiasedLock<T> {}
impl<T> panic::RefUnwindSafe for BiasedLock<T> {}

thread_local! {
    /// The slot that this thread last found free. Threads that collide move apart, so a slot never needs giving back.
    static USUAL_SLOT: Cell<usize> = const { Cell::new(0) };
}

impl<T> BiasedLock<T> {
    pub fn new(value: T) -> Self {
        let (readers, is_writing, is_poisoned, fallback) = Default::default();
        Self { readers, is_writing, is_poisoned, fallback, value: UnsafeCell::new(value) }
    }

    /// `None` if a writer has panicked.
    #[inline(always)]
    pub fn read(&self) -> Option<ReadGuard<'_, T>> {
        let hold: ReadHold<'_> = match self.take_slot(USUAL_SLOT.get()) {
            Some(slot) => ReadHold::Slot(slot),
            None => self.read_contended()?,
        };
        Some(ReadGuard { value: &self.value, hold })
    }

    #[inline(always)]
    fn take_slot(&self, index: usize) -> Option<&AtomicBool> {
        let slot: &AtomicBool = &self.readers[index % SLOTS].0;
        if slot.swap(true, SeqCst) {
            return None;
        }
        // A writer sets its flag and then reads the slots. So it sees this slot, or this thread sees its flag.
        if self.is_writing.0.load(SeqCst) {
            slot.store(false, Release);
            return None;
        }
        Some(slot)
    }

    #[cold]
    fn read_contended(&self) -> Option<ReadHold<'_>> {
        for index in 0..SLOTS {
            if !(self.is_writing.0.load(Relaxed) || self.readers[index].0.load(Relaxed))
                && let Some(slot) = self.take_slot(index)
            {
                USUAL_SLOT.set(index);
                return Some(ReadHold::Slot(slot));
            }
        }
        self.fallback.begin_read();
        if self.is_poisoned() {
            self.fallback.end_read();
            return None;
        }
        Some(ReadHold::Fallback(&self.fallback))
    }

    /// `None` if an earlier writer has panicked.
    pub fn write(&self) -> Option<WriteGuard<'_, T>> {
        self.fallback.begin_write(|| self.is_writing.0.store(true, SeqCst));
        if self.is_poisoned() {
            self.fallback.end_write();
            return None;
        }
        self.readers.iter().for_each(|slot| wait_until(|| !slot.0.load(SeqCst)));
        Some(WriteGuard { lock: self, was_panicking: thread::panicking() })
    }

    /// Whether a writer has panicked.
    pub fn is_poisoned(&self) -> bool {
        self.is_poisoned.load(Relaxed)
    }
}

enum ReadHold<'a> {
    Slot(&'a AtomicBool),
    Fallback(&'a PhaseFairLock),
}

pub(crate) struct ReadGuard<'a, T> {
    value: &'a UnsafeCell<T>,
    hold: ReadHold<'a>,
}

impl<T> Deref for ReadGuard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: no writer gets past a marked slot or a reader of the fallback.
        unsafe { &*self.value.get() }
    }
}

impl<T> Drop for ReadGuard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.hold {
            ReadHold::Slot(slot) => slot.store(false, Release),
            ReadHold::Fallback(lock) => lock.end_read(),
        }
    }
}

pub(crate) struct WriteGuard<'a, T> {
    lock: &'a BiasedLock<T>,
    /// A write that begins during a panic, as in a destructor, is not cut short by it.
    was_panicking: bool,
}

impl<T> Deref for WriteGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: we hold the fallback, the slots have emptied, and the flag keeps readers from using them.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for WriteGuard<'_, T> {
    fn drop(&mut self) {
        if thread::panicking() && !self.was_panicking {
            self.lock.is_poisoned.store(true, Relaxed);
        } else {
            self.lock.is_writing.0.store(false, Release);
        }
        self.lock.fallback.end_write();
    }
}

#[cfg(test)]
mod tests {
    use std::hint;
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_writer_waits_only_for_the_reads_under_way() {
        let lock = BiasedLock::new(0);
        thread::scope(|scope| {
            let under_way = lock.read().unwrap();
            scope.spawn(|| *lock.write().unwrap() = 1);
            wait_until(|| lock.is_writing.0.load(SeqCst));
            drop(under_way);
            assert_eq!(*lock.read().unwrap(), 1);
        });
    }

    #[test]
    fn a_reader_waits_for_one_writer_and_writers_keep_their_order() {
        let (lock, order) = (&BiasedLock::new(()), &Mutex::new(Vec::new()));
        let note = |name| order.lock().unwrap().push(name);
        thread::scope(|scope| {
            let under_way = lock.write().unwrap();
            scope.spawn(move || lock.write().inspect(|_| note("waiting writer")).map(drop));
            scope.spawn(move || lock.read().inspect(|_| note("reader")).map(drop));
            wait_until(|| lock.fallback.inside_or_waiting() == (1, 2));
            drop(under_way);
            lock.write().inspect(|_| note("first writer again"));
        });
        assert_eq!(*order.lock().unwrap(), ["reader", "waiting writer", "first writer again"]);
    }

    #[test]
    fn readers_at_once_get_slots_of_their_own_until_none_is_left() {
        let lock = BiasedLock::new(());
        let guards: Vec<_> = (0..SLOTS + 2).map(|_| lock.read().unwrap()).collect();
        assert_eq!(guards.iter().filter(|guard| matches!(guard.hold, ReadHold::Slot(_))).count(), SLOTS);
        assert!(lock.readers.iter().all(|slot| slot.0.load(SeqCst)));
        drop(guards);
        assert!(lock.write().is_some());
    }

    #[test]
    fn no_reader_or_writer_sees_half_a_write() {
        let lock = BiasedLock::new([0_u64; 64]);
        thread::scope(|scope| {
            for is_writer in (0..SLOTS + 6).map(|thread| thread < 2) {
                let lock = &lock;
                scope.spawn(move || {
                    for _ in 0..2000 {
                        if is_writer {
                            lock.write().unwrap().iter_mut().for_each(|word| *hint::black_box(word) += 1);
                        } else {
                            let words = lock.read().unwrap();
                            assert!(words.iter().all(|word| *hint::black_box(word) == words[0]));
                        }
                    }
                });
            }
        });
        assert_eq!(*lock.read().unwrap(), [4000; 64]);
    }
}
