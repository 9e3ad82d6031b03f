//! The lists that searches work in. Each grows with use, up to a limit, and keeps its room for the next search.

use std::ops::{Deref, DerefMut};

use super::waypoints::Exhausted;
use crate::util::storage::out_of_memory;

/// The least room that a list takes once it is used.
const FIRST_ROOM: usize = 64;

/// A list, whatever its items are.
pub(crate) trait List {
    fn bytes(&self) -> usize;
    fn grow_to_limit(&mut self);
    fn is_refused(&mut self) -> &mut bool;
}

/// Memory that is made of such lists.
pub(crate) trait Growing {
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List));

    fn memory_bytes(&mut self) -> usize {
        let mut bytes: usize = 0;
        self.visit_lists(&mut |list| bytes += list.bytes());
        bytes
    }

    /// Takes all the room that it may ever need.
    fn grow_fully(&mut self) -> crate::error::Result<()> {
        self.visit_lists(&mut |list| list.grow_to_limit());
        self.check_room()
    }

    /// Fails if the allocator has refused it room since this was last asked.
    #[inline]
    fn check_room(&mut self) -> crate::error::Result<()> {
        let mut is_refused: bool = false;
        self.visit_lists(&mut |list| is_refused |= std::mem::take(list.is_refused()));
        if is_refused { Err(out_of_memory(())) } else { Ok(()) }
    }
}

/// To a search, room that is refused is as a budget that has run out. Its caller asks afterwards which it was.
pub(crate) struct Bounded<T> {
    items: Vec<T>,
    limit: usize,
    is_refused: bool,
}

impl<T> Bounded<T> {
    pub fn new(limit: usize) -> Self {
        Self { items: Vec::new(), limit, is_refused: false }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), Exhausted> {
        if self.items.len() == self.items.capacity() {
            self.make_room(self.items.len() + 1)?;
        }
        self.items.push(item);
        Ok(())
    }

    /// Replaces the items with `count` copies of one, or else leaves them.
    pub fn refill(&mut self, count: usize, item: T) -> Result<(), Exhausted>
    where
        T: Clone,
    {
        if count > self.items.capacity() {
            self.make_room(count)?;
        }
        self.items.clear();
        self.items.resize(count, item);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn insert(&mut self, index: usize, item: T) -> Result<(), Exhausted> {
        self.push(item).map(|()| self.items[index..].rotate_right(1))
    }

    pub fn retain_mut(&mut self, keeps: impl FnMut(&mut T) -> bool) {
        self.items.retain_mut(keeps);
    }

    pub fn remove(&mut self, index: usize) {
        self.items.remove(index);
    }

    pub fn truncate(&mut self, count: usize) {
        self.items.truncate(count);
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    #[cold]
    fn make_room(&mut self, count: usize) -> Result<(), Exhausted> {
        if count > self.limit {
            return Err(Exhausted);
        }
        let room: usize = count.max(2 * self.items.capacity()).max(FIRST_ROOM).min(self.limit);
        self.items.try_reserve_exact(room - self.items.len()).map_err(|_| {
            self.is_refused = true;
            Exhausted
        })
    }
}

impl<T> List for Bounded<T> {
    fn bytes(&self) -> usize {
        self.items.capacity() * size_of::<T>()
    }

    fn grow_to_limit(&mut self) {
        // A refusal is noted.
        self.make_room(self.limit).ok();
    }

    fn is_refused(&mut self) -> &mut bool {
        &mut self.is_refused
    }
}

impl<T> Deref for Bounded<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Bounded<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
