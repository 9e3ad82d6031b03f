//! Sorted lists of answers, built in the caller's buffer.

use std::cmp::Ordering;

use super::answer_each;
use crate::error::{Error, ErrorKind, Result};

/// Counts what it is given, and keeps the first in `order` that fit.
pub(super) struct Listing<'a, T> {
    /// Once it has overflowed, a heap with the last in order on top.
    room: &'a mut [T],
    count: usize,
    order: fn(&T, &T) -> Ordering,
}

impl<T: Copy> Listing<'_, T> {
    pub fn add(&mut self, item: T) {
        let order = self.order;
        if self.count == self.room.len() {
            self.room.sort_unstable_by(|a, b| order(b, a));
        }
        if let Some(free) = self.room.get_mut(self.count) {
            *free = item;
        } else if self.room.first().is_some_and(|last| order(&item, last).is_lt()) {
            self.replace_last(item);
        }
        self.count += 1;
    }

    fn replace_last(&mut self, item: T) {
        let (heap, order) = (&mut *self.room, self.order);
        let mut hole = 0;
        while let Some(child) = (2 * hole + 1..heap.len()).take(2).max_by(|&a, &b| order(&heap[a], &heap[b]))
            && order(&item, &heap[child]).is_lt()
        {
            heap[hole] = heap[child];
            hole = child;
        }
        heap[hole] = item;
    }
}

/// Lists each input's answers, one list after another, and gives each list's whole length in `counts`. A short buffer
/// gets the start of what a long one would.
pub(super) fn list_each<I, T: Copy>(
    inputs: (&[I], &'static str),
    (buffer, counts): (&mut [T], &mut [usize]),
    order: fn(&T, &T) -> Ordering,
    mut list: impl FnMut(&I, &mut Listing<'_, T>) -> Result<()>,
) -> Result<()> {
    let (mut used, mut is_short) = (0, false);
    let status = answer_each(inputs, (counts, 0), |input| {
        let mut listing = Listing { room: &mut buffer[used..], count: 0, order };
        list(input, &mut listing)?;
        let kept = listing.count.min(listing.room.len());
        listing.room[..kept].sort_unstable_by(order);
        used += kept;
        is_short |= kept < listing.count;
        Ok(listing.count)
    });
    // This comes before an invalid input, since a caller that missed it would read past its buffer.
    if is_short {
        return Err(Error::new(ErrorKind::BufferTooSmall, "the buffer is too small: it needs the sum of the counts"));
    }
    status
}
