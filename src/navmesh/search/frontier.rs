//! The open list and the visited set that every search uses. Neither allocates after it is made.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::navmesh::graph::{PolygonRef, RegionRef};

/// Numbers that wait their turn, lowest priority first. Of two with one priority, the lower number is first.
pub(super) struct OpenList(BinaryHeap<Reverse<u64>>);

/// The priority is not negative, so its bits sort as its value does.
#[inline(always)]
fn entry_for(priority: f64, number: u32) -> Reverse<u64> {
    Reverse(u64::from((priority as f32).to_bits()) << 32 | u64::from(number))
}

impl OpenList {
    pub fn new(capacity: usize) -> Self {
        Self(BinaryHeap::with_capacity(capacity))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Gives false if the list is full.
    #[inline(always)]
    #[must_use]
    pub fn push(&mut self, priority: f64, number: u32) -> bool {
        let has_room: bool = self.0.len() < self.0.capacity();
        if has_room {
            self.0.push(entry_for(priority, number));
        }
        has_room
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        self.0.pop().map(|Reverse(entry)| entry as u32)
    }

    /// Gives each number the priority that `priority_of` gives, or drops it.
    pub fn reorder(&mut self, priority_of: impl Fn(u32) -> Option<f64>) {
        let mut entries: Vec<Reverse<u64>> = std::mem::take(&mut self.0).into_vec();
        entries.retain_mut(|entry| {
            priority_of(entry.0 as u32).map(|priority| *entry = entry_for(priority, entry.0 as u32)).is_some()
        });
        self.0 = entries.into();
    }

    /// Infinity if the list is empty.
    #[inline(always)]
    pub fn lowest_priority(&self) -> f64 {
        self.0.peek().map_or(f64::INFINITY, |&Reverse(entry)| f32::from_bits((entry >> 32) as u32).into())
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.capacity() * size_of::<u64>()
    }
}

/// Numbers keys from 0 in the order in which they come.
///
/// A standard hash map of this capacity would take longer to clear than a short search takes. This one starts each
/// search small, and grows within the memory that it holds.
pub(super) struct KeyNumbers {
    keys: Vec<u64>,
    /// A key's number plus 1, or 0.
    buckets: Vec<u32>,
    limit: usize,
}

const FIRST_BUCKETS: usize = 128;

impl KeyNumbers {
    pub fn new(capacity: usize) -> Self {
        let buckets: Vec<u32> = Vec::with_capacity((2 * capacity).next_power_of_two().max(FIRST_BUCKETS));
        Self { keys: Vec::with_capacity(capacity), buckets, limit: 0 }
    }

    /// Forgets every key, and will take up to `limit` new ones.
    pub fn reset(&mut self, limit: usize) {
        self.limit = limit.min(self.keys.capacity());
        self.keys.clear();
        self.buckets.clear();
        self.buckets.resize(FIRST_BUCKETS, 0);
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// A key's number, and whether it is new. `None` if it would be one too many.
    #[inline(always)]
    pub fn number(&mut self, key: u64) -> Option<(usize, bool)> {
        let bucket: usize = self.bucket_of(key);
        if let Some(number) = self.buckets[bucket].checked_sub(1) {
            return Some((number as usize, false));
        }
        if self.keys.len() >= self.limit {
            return None;
        }
        self.keys.push(key);
        self.buckets[bucket] = self.keys.len() as u32;
        if 2 * self.keys.len() > self.buckets.len() {
            self.grow();
        }
        Some((self.keys.len() - 1, true))
    }

    pub fn memory_bytes(&self) -> usize {
        self.keys.capacity() * size_of::<u64>() + self.buckets.capacity() * size_of::<u32>()
    }

    /// The bucket that holds a key, or else the empty one where it would go.
    #[inline(always)]
    fn bucket_of(&self, key: u64) -> usize {
        let mask: usize = self.buckets.len() - 1;
        let mut bucket = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (mask as u64).leading_zeros()) as usize;
        while self.buckets[bucket] != 0 && self.keys[self.buckets[bucket] as usize - 1] != key {
            bucket = (bucket + 1) & mask;
        }
        bucket
    }

    #[cold]
    fn grow(&mut self) {
        let size: usize = (4 * self.buckets.len()).min(1 << self.buckets.capacity().ilog2());
        self.buckets.clear();
        self.buckets.resize(size, 0);
        for number in 0..self.keys.len() {
            let bucket: usize = self.bucket_of(self.keys[number]);
            self.buckets[bucket] = number as u32 + 1;
        }
    }
}

/// What the searches take turns to use.
pub(super) struct Frontier {
    pub open: OpenList,
    pub visited: KeyNumbers,
}

/// Something that the graph names by a slot and an index, and that fits in the low 48 bits of a key.
pub(super) trait Keyed: Copy {
    fn key(self) -> u64;
    fn from_key(key: u64) -> Self;
}

impl Keyed for PolygonRef {
    fn key(self) -> u64 {
        u64::from(self.slot) << 16 | u64::from(self.index)
    }

    fn from_key(key: u64) -> Self {
        Self { slot: (key >> 16) as u32, index: key as u16 }
    }
}

impl Keyed for RegionRef {
    fn key(self) -> u64 {
        PolygonRef { slot: self.slot, index: self.index }.key()
    }

    fn from_key(key: u64) -> Self {
        let PolygonRef { slot, index } = PolygonRef::from_key(key);
        Self { slot, index }
    }
}
