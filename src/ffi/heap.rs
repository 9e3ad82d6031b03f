//! Rust's global allocator in the C library: it counts what is held, and passes each request to the host's allocator.
//!
//! The count is also the lock. A block is counted from before it is allocated until after it is freed, and the
//! allocator changes only while the count is zero.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::loans::Loans;
use crate::error::{Error, Result};
use crate::util::storage::note_host_allocator;

/// Set in the count while the allocator changes. The count has 64 bits everywhere, as a 32-bit heap could reach its top one.
const SWITCHING: u64 = 1 << 63;

#[cfg_attr(feature = "c-library", global_allocator)]
pub(super) static HEAP: Heap = Heap::new();

/// Runs when the library is loaded. It is beside the allocator so that a static link cannot leave it out.
#[cfg(feature = "c-library")]
#[used]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(not(any(windows, target_vendor = "apple")), unsafe(link_section = ".init_array"))]
static ON_LOAD: extern "C" fn() = super::log::route_panics_to_log;

thread_local! {
    static BYPASS: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on the system's heap and uncounted, for what the host must not be asked for.
///
/// # Safety
/// `work` frees only blocks that were allocated in a bypass, and nothing else frees those.
pub(super) unsafe fn bypass(work: impl FnOnce()) {
    BYPASS.set(true);
    work();
    BYPASS.set(false);
}

#[derive(Clone, Copy)]
pub(super) struct HostAllocator {
    pub allocate: unsafe extern "C" fn(usize, usize, *mut c_void) -> *mut c_void,
    pub deallocate: unsafe extern "C" fn(*mut c_void, usize, usize, *mut c_void),
    pub user: *mut c_void,
}

/// Every thread writes the count, so nothing that they only read may share its cache line.
#[repr(align(128))]
struct Count(AtomicU64);

pub(super) struct Heap {
    held: Count,
    peak: AtomicUsize,
    host: UnsafeCell<Option<HostAllocator>>,
    loans: Loans,
}

// SAFETY: `host` is written only by the thread that set `SWITCHING`, and read only under a count, which excludes that.
unsafe impl Sync for Heap {}

impl Heap {
    const fn new() -> Self {
        Self {
            held: Count(AtomicU64::new(0)),
            peak: AtomicUsize::new(0),
            host: UnsafeCell::new(None),
            loans: Loans::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        (self.held.0.load(Relaxed) & !SWITCHING) as usize
    }

    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    /// # Safety
    /// The host's functions keep the contract of [`GlobalAlloc`].
    pub unsafe fn switch_to(&self, host: Option<HostAllocator>) -> Result<()> {
        if self.held.0.compare_exchange(0, SWITCHING, Acquire, Relaxed).is_err() {
            return Err(Error::invalid("the allocator cannot change while a handle exists or another call is running"));
        }
        // SAFETY: we set `SWITCHING`.
        unsafe { *self.host.get() = host };
        note_host_allocator(host.is_some());
        self.peak.store(0, Relaxed);
        self.held.0.fetch_and(!SWITCHING, Release);
        Ok(())
    }

    /// # Safety
    /// The layout is not empty.
    #[inline]
    unsafe fn allocate_from(&self, host: HostAllocator, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe {
            let block: *mut u8 = (host.allocate)(layout.size(), layout.align(), host.user).cast();
            if block.is_null() { self.loans.lend(layout) } else { block }
        }
    }

    /// # Safety
    /// `allocate_from` gave the block, for this host and layout.
    #[inline]
    unsafe fn return_to(&self, host: HostAllocator, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            if !self.loans.take_back(block, layout) {
                (host.deallocate)(block.cast(), layout.size(), layout.align(), host.user);
            }
        }
    }

    /// Counts `size` more bytes for the block that `allocate` gives, unless that is NULL.
    #[inline]
    fn counted(&self, size: usize, allocate: impl FnOnce(Option<HostAllocator>) -> *mut u8) -> *mut u8 {
        if BYPASS.get() {
            return allocate(None);
        }
        let size: u64 = size as u64;
        // No heap has a block this large, and the count must not run into `SWITCHING`.
        if size >= SWITCHING / 2 {
            return std::ptr::null_mut();
        }
        let mut held = self.held.0.fetch_add(size, Acquire) + size;
        while held & SWITCHING != 0 {
            std::thread::yield_now();
            held = self.held.0.load(Acquire);
        }
        // SAFETY: we hold a count.
        let block = allocate(unsafe { *self.host.get() });
        if block.is_null() {
            self.held.0.fetch_sub(size, Release);
        } else if held as usize > self.peak.load(Relaxed) {
            self.peak.fetch_max(held as usize, Relaxed);
        }
        block
    }
}

// SAFETY: each block goes back to the allocator that it came from, which keeps the contract.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty.
        self.counted(layout.size(), |host| unsafe {
            match host {
                Some(host) => self.allocate_from(host, layout),
                None => System.alloc(layout),
            }
        })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty, and a block that is not NULL has its size.
        self.counted(layout.size(), |host| unsafe {
            let Some(host) = host else { return System.alloc_zeroed(layout) };
            let block: *mut u8 = self.allocate_from(host, layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is the caller's. Outside a bypass it is counted, so `host` is the one that it came from.
        unsafe {
            if BYPASS.get() {
                return System.dealloc(block, layout);
            }
            match *self.host.get() {
                Some(host) => self.return_to(host, block, layout),
                None => System.dealloc(block, layout),
            }
        }
        self.held.0.fetch_sub(layout.size() as u64, Release);
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's block, and its new size, are valid; `host` is the one that the block came from.
        let moved = self.counted(new_size, |host| unsafe {
            let Some(host) = host else { return System.realloc(block, layout, new_size) };
            let moved: *mut u8 = self.allocate_from(host, Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.return_to(host, block, layout);
            }
            moved
        });
        if !moved.is_null() && !BYPASS.get() {
            self.held.0.fetch_sub(layout.size() as u64, Release);
        }
        moved
    }
}
