//! Sorted lists of answers, built in the caller's buffer.

use std::cmp::Ordering;

use super::QueryOptions;
use super::batch::query_each;
use crate::error::{Error, ErrorKind, Result};
use crate::util::output::{Output, OutputList};

/// Counts what it is given, and keeps the first in `order` that fit.
pub(super) struct Listing<'a, T> {
    /// Once it has overflowed, a heap with the last in order on top.
    kept: OutputList<'a, T>,
    count: usize,
    order: fn(&T, &T) -> Ordering,
}

impl<T: Copy> Listing<'_, T> {
    pub fn add(&mut self, item: T) {
        if !self.kept.try_push(item) {
            let (kept, order) = (self.kept.written(), self.order);
            if self.count == kept.len() {
                kept.sort_unstable_by(|a, b| order(b, a));
            }
            if kept.first().is_some_and(|last| order(&item, last).is_lt()) {
                self.replace_last(item);
            }
        }
        self.count += 1;
    }

    fn replace_last(&mut self, item: T) {
        let (heap, order) = (self.kept.written(), self.order);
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
    options: &QueryOptions<'_>,
    (mut buffer, counts): (Output<'_, T>, Output<'_, usize>),
    order: fn(&T, &T) -> Ordering,
    mut list: impl FnMut(&I, &QueryOptions<'_>, &mut Listing<'_, T>) -> Result<()>,
) -> Result<()> {
    let (mut used, mut is_short) = (0, false);
    let status = query_each(inputs, options, (counts, 0), |input, options| {
        let mut listing = Listing { kept: buffer.list_from(used), count: 0, order };
        list(input, options, &mut listing)?;
        let kept: &mut [T] = listing.kept.written();
        kept.sort_unstable_by(order);
        used += kept.len();
        is_short |= kept.len() < listing.count;
        Ok(listing.count)
    });
    // This comes before an invalid input, since a caller that missed it would read past its buffer.
    if is_short {
        return Err(Error::new(ErrorKind::BufferTooSmall, "the buffer is too small: it needs the sum of the counts"));
    }
    status
}
