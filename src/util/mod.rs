//! Tools that know nothing of geometry, and that every other module may use.

pub(crate) mod biased_lock;
pub(crate) mod bits;
pub(crate) mod filter_guard;
pub(crate) mod output;
pub(crate) mod simd;
pub(crate) mod storage;
