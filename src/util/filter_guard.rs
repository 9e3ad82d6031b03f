//! Tracks whether this thread is inside a host's filter callback.
//!
//! A filter runs while its query holds the world's lock. If it called the world again, it could wait for an edit that
//! is itself waiting for the query, so such calls are refused.

use std::cell::Cell;

use crate::error::{Error, Result};

thread_local!(static IN_FILTER: Cell<bool> = const { Cell::new(false) });

/// Refuses a call from inside a filter.
#[inline(always)]
pub(crate) fn check_not_in_filter() -> Result<()> {
    if IN_FILTER.get() { Err(Error::invalid("a filter callback may not use a world or a navigator")) } else { Ok(()) }
}

/// Runs a host's filter with the flag set. The flag is restored even if the filter panics.
#[inline(always)]
pub(crate) fn as_filter(filter: impl FnOnce() -> bool) -> bool {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IN_FILTER.set(self.0);
        }
    }
    let _restore = Restore(IN_FILTER.replace(true));
    filter()
}
