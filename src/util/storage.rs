//! Large arrays: allocation that can fail, on huge pages where the system offers them.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use super::overdraft::without_credit;
use crate::error::{Error, Result};

static HAS_HOST_ALLOCATOR: AtomicBool = AtomicBool::new(false);

/// Advice about pages outlasts the block, so a host's memory gets none.
pub(crate) fn note_host_allocator(is_set: bool) {
    HAS_HOST_ALLOCATOR.store(is_set, Ordering::Relaxed);
}

/// An empty vector with room for `capacity` elements.
pub(crate) fn large_vec<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector: Vec<T> = Vec::new();
    reserve_total(&mut vector, capacity)?;
    #[cfg(target_os = "linux")]
    advise_huge_pages(vector.as_mut_ptr().cast(), capacity * size_of::<T>());
    Ok(vector)
}

/// `count` copies of a value.
pub(crate) fn filled_vec<T: Clone>(count: usize, value: T) -> Result<Vec<T>> {
    let mut vector: Vec<T> = large_vec(count)?;
    vector.resize(count, value);
    Ok(vector)
}

pub(crate) fn copied_vec<T: Copy>(elements: &[T]) -> Result<Vec<T>> {
    let mut vector: Vec<T> = large_vec(elements.len())?;
    vector.extend_from_slice(elements);
    Ok(vector)
}

/// Gives back spare room, unless there is no memory for the move.
pub(crate) fn shrink<T: Copy>(vector: &mut Vec<T>) {
    if vector.capacity() > vector.len()
        && let Ok(copy) = copied_vec(vector)
    {
        *vector = copy;
    }
}

/// Finds out whether there is room, before work whose allocations cannot report failure.
pub(crate) fn check_room(bytes: usize) -> Result<()> {
    let mut room: Vec<u8> = Vec::new();
    reserve(&mut room, bytes)?;
    // The compiler may leave out an allocation that nothing uses.
    std::hint::black_box(room.as_ptr());
    Ok(())
}

/// For `map_err`.
pub(crate) fn out_of_memory<Cause>(_: Cause) -> Error {
    Error::out_of_memory()
}

/// Makes room for `additional` more elements.
#[inline]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    if vector.capacity() - vector.len() >= additional {
        return Ok(());
    }
    without_credit(|| vector.try_reserve(additional)).map_err(out_of_memory)
}

#[inline]
pub(crate) fn push<T>(vector: &mut Vec<T>, element: T) -> Result<()> {
    reserve(vector, 1).map(|()| vector.push(element))
}

/// Makes room for `total` elements in all.
pub(crate) fn reserve_total<T>(vector: &mut Vec<T>, total: usize) -> Result<()> {
    without_credit(|| vector.try_reserve_exact(total.saturating_sub(vector.len()))).map_err(out_of_memory)
}

/// About what a hash table with room for `capacity` entries holds: a control byte each, and an eighth spare.
pub(crate) fn table_bytes<Entry>(capacity: usize) -> usize {
    capacity * (size_of::<Entry>() + 1) * 8 / 7
}

/// A random ray into a large mesh otherwise misses the TLB at every level.
#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole_pages = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole_pages > 0 && !HAS_HOST_ALLOCATOR.load(Ordering::Relaxed) {
        // SAFETY: the range lies inside our allocation, and the advice changes no content. A refusal costs only speed.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}
