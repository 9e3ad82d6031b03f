//! The blocks that the host's allocator refused and the C runtime's heap lent, as `util::overdraft` allows.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::PoisonError;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::heap::bypass;
use crate::util::mutex::Mutex;
use crate::util::overdraft::overdraw;

pub(super) struct Loans {
    /// Spares every other block the lock. Whoever frees a lent block has seen all that came before the loan.
    has_any: AtomicBool,
    addresses: Mutex<FxHashSet<usize>>,
}

impl Loans {
    pub const fn new() -> Self {
        Self { has_any: AtomicBool::new(false), addresses: Mutex::new(FxHashSet::with_hasher(FxBuildHasher)) }
    }

    /// Gives NULL if this thread's work may not borrow.
    ///
    /// # Safety
    /// The layout is not empty.
    #[cold]
    pub unsafe fn lend(&self, layout: Layout) -> *mut u8 {
        let mut block: *mut u8 = std::ptr::null_mut();
        self.edit(|addresses| {
            if overdraw() && addresses.try_reserve(1).is_ok() {
                // SAFETY: the caller's promise.
                block = unsafe { System.alloc(layout) };
                addresses.extend((!block.is_null()).then(|| block.addr()));
            }
        });
        block
    }

    /// Frees a block if it was lent, and gives whether it was.
    ///
    /// # Safety
    /// The block is the caller's, and has this layout.
    #[inline]
    pub unsafe fn take_back(&self, block: *mut u8, layout: Layout) -> bool {
        let mut was_lent: bool = false;
        if self.has_any.load(Relaxed) {
            self.edit(|addresses| was_lent = addresses.remove(&block.addr()));
        }
        if was_lent {
            // SAFETY: the caller's promise, and `lend` had it from there.
            unsafe { System.dealloc(block, layout) };
        }
        was_lent
    }

    fn edit(&self, change: impl FnOnce(&mut FxHashSet<usize>)) {
        let locked = || {
            let mut addresses = self.addresses.lock().unwrap_or_else(PoisonError::into_inner);
            change(&mut addresses);
            self.has_any.store(!addresses.is_empty(), Relaxed);
            if addresses.is_empty() {
                addresses.shrink_to_fit();
            }
        };
        // SAFETY: the table is allocated and freed here alone.
        unsafe { bypass(locked) };
    }
}
