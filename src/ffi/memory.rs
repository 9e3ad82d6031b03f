//! The host's allocator, and what the whole library holds.

use std::ffi::c_void;

use super::heap::{HEAP, HostAllocator};
use super::options::{Growable, init_options, read_options, write_sized};
use super::status::{guard, uf_status};
use crate::error::{Error, Result};

/// Where all the library's heap memory comes from, Recast's and Detour's included. The functions may run on several
/// threads at once. They must not throw, or call Underfoot.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_allocator_options {
    /// Set by uf_allocator_options_init.
    pub struct_size: u32,
    /// Leave at 0.
    pub reserved: u32,
    /// Gives `size` bytes (never 0) at a multiple of `alignment` (a power of two). If it gives NULL for a block that
    /// grows with the input, the call gives UF_ERROR_LIMIT, and may use the C runtime's heap until it has stopped. For any
    /// other block, the process may abort. Default: NULL, the C runtime's heap.
    pub allocate: Option<unsafe extern "C" fn(size: usize, alignment: usize, user: *mut c_void) -> *mut c_void>,
    /// Takes back a block, with the size and alignment that were asked for. Set both functions or neither.
    pub deallocate: Option<unsafe extern "C" fn(block: *mut c_void, size: usize, alignment: usize, user: *mut c_void)>,
    /// Passed to both functions. Default: NULL.
    pub user: *mut c_void,
}

// SAFETY: integers and nullable pointers, the last of which ends the struct.
unsafe impl Growable for uf_allocator_options {
    fn defaults() -> Self {
        Self { struct_size: 0, reserved: 0, allocate: None, deallocate: None, user: std::ptr::null_mut() }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != 0
    }
}

fn check_heap_is_ours() -> Result<()> {
    if cfg!(feature = "c-library") {
        Ok(())
    } else {
        Err(Error::invalid("this build has no allocator hook: build it with CMake, or with the c-library feature"))
    }
}

/// Fills in the defaults. Pass sizeof *options as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_allocator_options_init(options: *mut uf_allocator_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Sets the allocator for the whole process; NULL goes back to the C runtime's. Call it before the first handle is made
/// or after the last is destroyed. While the library holds memory it gives UF_ERROR_INVALID_ARGUMENT, so a block always
/// goes back to the allocator that it came from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_set_allocator(options: *const uf_allocator_options) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let options = unsafe { read_options(options) }?;
        let host = match (options.allocate, options.deallocate) {
            (Some(allocate), Some(deallocate)) => Some(HostAllocator { allocate, deallocate, user: options.user }),
            (None, None) => None,
            _ => return Err(Error::invalid("allocate and deallocate must both be set, or both be NULL")),
        };
        check_heap_is_ours()?;
        // SAFETY: that the functions allocate as documented is the caller's promise.
        unsafe { HEAP.switch_to(host) }
    })
}

/// The heap memory of the whole library, as it was asked for: without the allocator's overhead or threads' stacks.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_memory_stats {
    /// The size that was passed to uf_get_memory_stats.
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Bytes held now. It is 0 when no handle exists and no call is running.
    pub bytes: u64,
    /// The most bytes held at once since the allocator was last set.
    pub peak_bytes: u64,
}

// SAFETY: integers with no padding.
unsafe impl Growable for uf_memory_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Tells what the whole library holds. Pass sizeof *stats as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_get_memory_stats(stats: *mut uf_memory_stats, size: usize) -> uf_status {
    guard(|| {
        check_heap_is_ours()?;
        let value =
            uf_memory_stats { bytes: HEAP.bytes() as u64, peak_bytes: HEAP.peak() as u64, ..Default::default() };
        // SAFETY: the caller's promise.
        unsafe { write_sized(value, stats, size, "stats") }
    })
}
