//! A reader-writer lock round the scene, in shards: a reader takes one, a writer all.
//!
//! With a single lock, threads that cast one ray a call would spend their time passing its cache line around.
//! crossbeam's `ShardedLock` does the same, but allocates on a thread's first read, which a query must not.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use arrayvec::ArrayVec;

use super::Scene;
use crate::error::{Error, ErrorKind, Result};
use crate::util::filter_guard::check_not_in_filter;

/// More would spread more threads, and make every edit slower.
const MAX_SHARDS: usize = 8;

/// Holds the scene except during a write, when the writer gathers every reference and so may change it.
#[repr(align(128))]
struct Shard(RwLock<Option<Arc<Scene>>>);

pub(crate) struct SharedScene {
    /// A power of two of them.
    shards: ArrayVec<Shard, MAX_SHARDS>,
}

thread_local!(static READER_NUMBER: Cell<usize> = const { Cell::new(0) });

#[inline(always)]
fn reader_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    if READER_NUMBER.get() == 0 {
        READER_NUMBER.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    READER_NUMBER.get()
}

#[cold]
fn broken<T>(_: T) -> Error {
    Error::new(ErrorKind::Internal, "an earlier edit of this world failed halfway, so it refuses further use")
}

impl SharedScene {
    pub fn new(scene: Scene) -> Self {
        let scene = Arc::new(scene);
        Self { shards: (0..MAX_SHARDS).map(|_| Shard(RwLock::new(Some(Arc::clone(&scene))))).collect() }
    }

    #[inline(always)]
    pub fn read(&self) -> Result<impl Deref<Target = Scene>> {
        check_not_in_filter()?;
        self.shards[reader_number() & (self.shards.len() - 1)].0.read().map(Reading).map_err(broken)
    }

    pub fn write(&self) -> Result<impl DerefMut<Target = Scene>> {
        check_not_in_filter()?;
        let mut guards = ArrayVec::new();
        for shard in &self.shards {
            guards.push(shard.0.write().map_err(broken)?);
        }
        guards[1..].iter_mut().for_each(|guard: &mut RwLockWriteGuard<'_, _>| **guard = None);
        Ok(Writing(guards))
    }
}

struct Reading<'a>(RwLockReadGuard<'a, Option<Arc<Scene>>>);

impl Deref for Reading<'_> {
    type Target = Scene;

    #[inline(always)]
    fn deref(&self) -> &Scene {
        self.0.as_deref().expect("a shard holds the scene between writes")
    }
}

/// The first shard holds the only reference.
struct Writing<'a>(ArrayVec<RwLockWriteGuard<'a, Option<Arc<Scene>>>, MAX_SHARDS>);

impl Deref for Writing<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.0[0].as_deref().expect("the first shard always holds the scene")
    }
}

impl DerefMut for Writing<'_> {
    fn deref_mut(&mut self) -> &mut Scene {
        self.0[0].as_mut().and_then(Arc::get_mut).expect("the writer holds the only reference")
    }
}

impl Drop for Writing<'_> {
    fn drop(&mut self) {
        if let [first, others @ ..] = self.0.as_mut_slice() {
            others.iter_mut().for_each(|guard| guard.clone_from(first));
        }
    }
}
