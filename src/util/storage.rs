//! Large arrays: allocation that can fail, on huge pages where the system offers them.
#![allow(unsafe_code)]

use crate::error::{Error, Result};

/// An empty vector with room for `capacity` elements.
pub(crate) fn large_vec<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector: Vec<T> = Vec::new();
    reserve(&mut vector, capacity)?;
    #[cfg(target_os = "linux")]
    advise_huge_pages(vector.as_mut_ptr().cast(), capacity * size_of::<T>());
    Ok(vector)
}

/// Makes room for `additional` more elements.
#[inline]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    vector.try_reserve(additional).map_err(|_| Error::limit("out of memory"))
}

/// Makes room for `total` elements in all.
pub(crate) fn reserve_total<T>(vector: &mut Vec<T>, total: usize) -> Result<()> {
    vector.try_reserve_exact(total.saturating_sub(vector.len())).map_err(|_| Error::limit("out of memory"))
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
    if whole_pages > 0 {
        // SAFETY: the range lies inside our allocation, and the advice changes no content. A refusal costs only speed.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}
