//! An array of optional values that can be emptied at once. What it held then is dropped later, a few at a time.

use std::ops::{Index, IndexMut, Range};

use super::simd::prefetch_whole;
use super::storage::reserve_total;
use crate::error::Result;

pub(crate) struct Slots<T> {
    values: Vec<Option<T>>,
    /// The slots from here on count as empty.
    len: usize,
    /// Where values from before `clear` may still be, as far as it lies past `len`.
    leftovers: Range<usize>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { values: Vec::new(), len: 0, leftovers: 0..0 }
    }
}

impl<T> Slots<T> {
    /// The lowest slot that has not been written since the array was made or cleared.
    pub fn end(&self) -> u32 {
        self.len as u32
    }

    pub fn get(&self, slot: u32) -> Option<&T> {
        self.as_slice().get(slot as usize)?.as_ref()
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Option<T>] {
        &self.values[..self.len]
    }

    /// Each slot with its number.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut Option<T>)> {
        (0..).zip(&mut self.values[..self.len])
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch_whole(self.values.as_ptr().wrapping_add(slot as usize));
    }

    /// Gives what the slot held.
    pub fn replace(&mut self, slot: u32, value: Option<T>) -> Option<T> {
        let end: usize = slot as usize + 1;
        if self.len < end {
            self.values.resize_with(self.values.len().max(end), || None);
            self.values[self.len..end].fill_with(|| None);
            self.len = end;
        }
        std::mem::replace(&mut self.values[slot as usize], value)
    }

    pub fn reserve(&mut self, slots: usize) -> Result<()> {
        reserve_total(&mut self.values, slots)
    }

    /// Keeps the memory, and leaves the values to `take_leftovers`.
    pub fn clear(&mut self) {
        (self.len, self.leftovers) = (0, 0..self.values.len());
    }

    #[inline]
    pub fn has_leftovers(&self) -> bool {
        self.leftovers.start.max(self.len) < self.leftovers.end
    }

    /// Looks at up to `count` slots: those that will be written next.
    pub fn take_leftovers(&mut self, count: usize) -> impl Iterator<Item = T> {
        let start: usize = self.leftovers.start.max(self.len).min(self.leftovers.end);
        self.leftovers.start = start.saturating_add(count).min(self.leftovers.end);
        self.values[start..self.leftovers.start].iter_mut().filter_map(Option::take)
    }

    pub fn memory_bytes(&self) -> usize {
        self.values.capacity() * size_of::<Option<T>>()
    }
}

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: u32) -> &T {
        self.values[slot as usize].as_ref().expect("the slot is in use")
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.values[slot as usize].as_mut().expect("the slot is in use")
    }
}
