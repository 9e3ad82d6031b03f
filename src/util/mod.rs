//! Tools that know nothing of geometry, and that every other module may use.

pub(crate) mod biased_lock;
pub(crate) mod bits;
pub(crate) mod disjoint_sets;
pub(crate) mod filter_guard;
pub(crate) mod handoff_mutex;
pub(crate) mod maths;
pub(crate) mod mutex;
pub(crate) mod output;
pub(crate) mod overdraft;
mod phase_fair_lock;
#[cfg(feature = "navigator")]
mod poison;
pub(crate) mod sharded_map;
pub(crate) mod shown_path;
pub(crate) mod simd;
pub(crate) mod slots;
pub(crate) mod storage;

pub(crate) use self::phase_fair_lock::wait_until;
#[cfg(feature = "navigator")]
pub(crate) use self::poison::intact;
