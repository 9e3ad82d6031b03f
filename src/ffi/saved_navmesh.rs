//! A whole navmesh as bytes.

use std::sync::Arc;

use super::navigator::{uf_navigator, uf_navigator_options};
use super::options::read_options;
use super::pointers::{Handle, input_slice, output, output_array, output_handle};
use super::status::{guard, uf_status};
use crate::navigator::{Navigator, NavigatorOptions};

/// Waits as uf_navigator_wait does, and writes every agent, navmesh and off-mesh link as bytes that this release and every
/// later one can load. It refuses to save part of a navmesh: if a tile has failed, or if the focus or tile_budget leaves
/// geometry out. To save a part on purpose, choose it with uf_world_set_tile_rect.
///
/// `size` is always set, also with UF_ERROR_BUFFER_TOO_SMALL, so ask with a capacity of 0 first. If the world changes,
/// it can grow between two calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_save(
    navigator: *const uf_navigator,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (size, bytes) = (output(size, "size")?.write(0), output_array(bytes, capacity, "bytes")?);
        uf_navigator::share(navigator, "navigator")?.save_into(bytes, size)
    })
}

/// Makes a navigator from what uf_navigator_save gave, for a server that has no geometry. It gives the same paths at
/// once. Its agents and links have their old numbers, and you may add more, but no agent of a new size.
///
/// Of the options, only max_search_nodes and poly_ref_bits count. With NULL they are as they were saved. The bytes may
/// have any alignment, and are not needed afterwards. Any bytes are safe to pass: damaged ones give UF_ERROR_PARSE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_load(
    bytes: *const u8,
    size: usize,
    options: *const uf_navigator_options,
    navigator: *mut *mut uf_navigator,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let handle = output_handle(navigator, "navigator")?;
        let options: Option<NavigatorOptions> =
            (!options.is_null()).then(|| read_options(options)?.to_core()).transpose()?;
        *handle = uf_navigator::wrap(Arc::new(Navigator::load(input_slice(bytes, size, "bytes")?, options.as_ref())?));
        Ok(())
    })
}
