//! The open list and the visited set that every search uses.

use glam::Vec2;

use super::bounded::{Bounded, Growing, List};
use super::waypoints::Exhausted;
use crate::navmesh::graph::{PolygonRef, RegionRef};

/// Numbers that wait their turn, lowest priority first. Of two with one priority, the lower number is first.
///
/// It is a binary heap. The standard one cannot be told how far it may grow.
pub(super) struct OpenList(Bounded<u64>);

/// The priority is not negative, so its bits sort as its value does.
#[inline(always)]
fn entry_for(priority: f64, number: u32) -> u64 {
    u64::from((priority as f32).to_bits()) << 32 | u64::from(number)
}

/// Puts an entry in a hole of a heap, or as far above it as it belongs.
#[inline(always)]
fn lift(heap: &mut [u64], mut hole: usize, entry: u64) {
    while hole > 0 && entry < heap[(hole - 1) / 2] {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = entry;
}

impl OpenList {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, priority: f64, number: u32) -> Result<(), Exhausted> {
        let (hole, entry) = (self.0.len(), entry_for(priority, number));
        self.0.push(entry).map(|()| lift(&mut self.0, hole, entry))
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        let (last, heap): (u64, &mut [u64]) = (self.0.pop()?, &mut self.0);
        let Some(&first) = heap.first() else { return Some(last as u32) };
        // The last entry nearly always belongs near the bottom, so the hole sinks all the way with no branch to guess.
        let mut hole: usize = 0;
        while let Some(&[left, right]) = heap.get(2 * hole + 1..2 * hole + 3) {
            heap[hole] = left.min(right);
            hole = 2 * hole + 1 + usize::from(right < left);
        }
        if let Some(&only) = heap.get(2 * hole + 1) {
            heap[hole] = only;
            hole = 2 * hole + 1;
        }
        lift(heap, hole, last);
        Some(first as u32)
    }

    /// Gives each number the priority that `priority_of` gives, or drops it.
    pub fn reorder(&mut self, priority_of: impl Fn(u32) -> Option<f64>) {
        self.0.retain_mut(|entry| {
            priority_of(*entry as u32).map(|priority| *entry = entry_for(priority, *entry as u32)).is_some()
        });
        for hole in 1..self.0.len() {
            let entry: u64 = self.0[hole];
            lift(&mut self.0, hole, entry);
        }
    }

    /// Infinity if the list is empty.
    #[inline(always)]
    pub fn lowest_priority(&self) -> f64 {
        self.0.first().map_or(f64::INFINITY, |entry| f32::from_bits((entry >> 32) as u32).into())
    }
}

impl Growing for OpenList {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        visit(&mut self.0);
    }
}

/// Numbers keys from 0 in the order in which they come.
///
/// A standard hash map of this capacity would take longer to clear than a short search takes. This one starts each
/// search small, and grows within the memory that it holds.
pub(super) struct KeyNumbers {
    keys: Bounded<u64>,
    /// A key's number plus 1, or 0.
    buckets: Bounded<u32>,
    limit: usize,
}

const FIRST_BUCKETS: usize = 128;

impl KeyNumbers {
    pub fn new(limit: usize) -> Self {
        let buckets: usize = limit.saturating_mul(2).checked_next_power_of_two().unwrap_or(1 << (usize::BITS - 1));
        Self { keys: Bounded::new(limit), buckets: Bounded::new(buckets.max(FIRST_BUCKETS)), limit: 0 }
    }

    /// Forgets every key, and will take up to `limit` new ones.
    pub fn reset(&mut self, limit: usize) {
        self.keys.clear();
        self.limit = self.buckets.refill(FIRST_BUCKETS, 0).map_or(0, |()| limit);
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// A key's number, and whether it is new. `None` if it would be one too many.
    #[inline(always)]
    pub fn number(&mut self, key: u64) -> Option<(usize, bool)> {
        if self.limit == 0 {
            return None;
        }
        let bucket: usize = self.bucket_of(key);
        if let Some(number) = self.buckets[bucket].checked_sub(1) {
            return Some((number as usize, false));
        }
        if self.keys.len() >= self.limit {
            return None;
        }
        self.keys.push(key).ok()?;
        self.buckets[bucket] = self.keys.len() as u32;
        if 2 * self.keys.len() > self.buckets.len() {
            self.grow();
        }
        Some((self.keys.len() - 1, true))
    }

    #[inline]
    pub fn find(&self, key: u64) -> Option<usize> {
        if self.keys.is_empty() { None } else { (self.buckets[self.bucket_of(key)] as usize).checked_sub(1) }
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
        if self.buckets.refill(self.buckets.len().saturating_mul(4).min(self.buckets.limit()), 0).is_err() {
            self.limit = self.keys.len();
            return;
        }
        for number in 0..self.keys.len() {
            let bucket: usize = self.bucket_of(self.keys[number]);
            self.buckets[bucket] = number as u32 + 1;
        }
    }
}

impl Growing for KeyNumbers {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        visit(&mut self.keys);
        visit(&mut self.buckets);
    }
}

/// Spreads the bits of a number, so that keys that are made from several collide about once in 2^64 pairs.
#[inline(always)]
pub(super) fn scramble(number: u64) -> u64 {
    let product: u128 = u128::from(number ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// The same from both sides of a portal. It takes the keys of what lies there, and the sum of its ends.
#[inline(always)]
pub(super) fn portal_key([first, second]: [u64; 2], ends: Vec2) -> u64 {
    // Adding 0 turns -0 into 0.
    scramble(scramble(first.min(second)) ^ first.max(second)) ^ scramble(bytemuck::cast((ends + 0.0).to_array()))
}

/// What the searches take turns to use.
pub(super) struct Frontier {
    pub open: OpenList,
    pub visited: KeyNumbers,
}

/// Something that the graph names by a slot and an index, and that fits in the low 48 bits of a key.
pub(crate) trait Keyed: Copy {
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
