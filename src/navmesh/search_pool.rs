//! The memory that queries search in.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::path_types::PathCorner;
use super::search::{Bounded, Growing, List, SearchMemory};
use crate::error::Result;
use crate::util::intact;
use crate::util::mutex::Mutex;
use crate::util::storage::{check_room, reserve};

/// What one query works in.
pub(super) struct Scratch {
    pub memory: SearchMemory,
    /// A finished path, in world space.
    pub corners: Bounded<PathCorner>,
    /// What the pool has counted of it.
    counted_bytes: usize,
}

impl Growing for Scratch {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        self.memory.visit_lists(visit);
        visit(&mut self.corners);
    }
}

/// The scratch memories that no thread is using. There are as many as there have been searches at once.
pub(super) struct SearchPool {
    /// Boxed, since each is moved out and back for every query.
    #[expect(clippy::vec_box)]
    idle: Mutex<Vec<Box<Scratch>>>,
    bytes: AtomicUsize,
    pub max_nodes: usize,
}

impl SearchPool {
    pub fn new(max_nodes: usize) -> Self {
        Self { idle: Mutex::default(), bytes: AtomicUsize::new(0), max_nodes }
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// It fails if the memory was refused room to grow, whatever the borrower made of that.
    pub fn lend<T>(&self, borrower: impl FnOnce(&mut Scratch) -> Result<T>) -> Result<T> {
        let idle: Option<Box<Scratch>> = intact(self.idle.lock())?.pop();
        let mut scratch: Box<Scratch> = idle.map_or_else(|| self.make(), Ok)?;
        let result: Result<T> = borrower(&mut scratch);
        let (room, bytes) = (scratch.check_room(), size_of::<Scratch>() + scratch.memory_bytes());
        if bytes != scratch.counted_bytes {
            self.bytes.fetch_add(bytes - std::mem::replace(&mut scratch.counted_bytes, bytes), Ordering::Relaxed);
        }
        intact(self.idle.lock())?.push(scratch);
        room.and(result)
    }

    #[cold]
    fn make(&self) -> Result<Box<Scratch>> {
        reserve(&mut *intact(self.idle.lock())?, 1)?;
        check_room(size_of::<Scratch>())?;
        let (memory, corners) = (SearchMemory::new(self.max_nodes), Bounded::new(self.max_nodes + 3));
        Ok(Box::new(Scratch { memory, corners, counted_bytes: 0 }))
    }
}
