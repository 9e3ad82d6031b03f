//! Gives Recast its memory from Rust's global allocator.

use std::alloc::{self, Layout};
use std::sync::Once;

/// Before each block stands its size, which `free` is not told. This also keeps the alignment that `malloc` gives.
const PREFIX: usize = 16;

#[repr(C)]
struct Allocator {
    allocate: extern "C" fn(usize) -> *mut u8,
    release: unsafe extern "C" fn(*mut u8),
}

unsafe extern "C" {
    safe fn underfoot_bridge_connect(allocator: Allocator);
}

/// Must come before the first object of the bridge is made.
pub(super) fn connect() {
    static CONNECTED: Once = Once::new();
    CONNECTED.call_once(|| underfoot_bridge_connect(Allocator { allocate, release }));
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes.saturating_add(PREFIX), PREFIX).expect("the tile limits bound every size")
}

/// Running out ends the process, as it does in Rust: Recast uses many blocks without checking them for NULL.
extern "C" fn allocate(bytes: usize) -> *mut u8 {
    // SAFETY: the layout is not empty, and starts with room for a size.
    unsafe {
        let block = alloc::alloc(layout(bytes));
        if block.is_null() {
            alloc::handle_alloc_error(layout(bytes));
        }
        block.cast::<usize>().write(bytes);
        block.add(PREFIX)
    }
}

/// Frees what `allocate` gave.
unsafe extern "C" fn release(memory: *mut u8) {
    // SAFETY: `allocate` put the size there.
    unsafe {
        let block = memory.sub(PREFIX);
        alloc::dealloc(block, layout(block.cast::<usize>().read()));
    }
}
