//! The memory that queries search in.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::path_types::PathCorner;
use super::search::SearchMemory;
use crate::error::Result;
use crate::util::intact;

/// What one query works in.
pub(super) struct Scratch {
    pub memory: SearchMemory,
    /// A finished path, in world space.
    pub corners: Vec<PathCorner>,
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
    /// The first is made now, so that a host with one querying thread sees no query allocate.
    pub fn new(max_nodes: usize) -> Self {
        let mut pool = Self { idle: Mutex::default(), bytes: AtomicUsize::new(0), max_nodes };
        pool.idle = Mutex::new(vec![pool.make()]);
        pool
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn lend<T>(&self, borrower: impl FnOnce(&mut Scratch) -> Result<T>) -> Result<T> {
        let idle: Option<Box<Scratch>> = intact(self.idle.lock())?.pop();
        let mut scratch: Box<Scratch> = idle.unwrap_or_else(|| self.make());
        let result: Result<T> = borrower(&mut scratch);
        intact(self.idle.lock())?.push(scratch);
        result
    }

    fn make(&self) -> Box<Scratch> {
        let (memory, corners) = (SearchMemory::new(self.max_nodes), Vec::with_capacity(self.max_nodes + 3));
        self.bytes.fetch_add(memory.memory_bytes() + corners.capacity() * size_of::<PathCorner>(), Ordering::Relaxed);
        Box::new(Scratch { memory, corners })
    }
}
