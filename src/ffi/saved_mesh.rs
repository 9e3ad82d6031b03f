//! Meshes as bytes.

use std::sync::Arc;

use super::mesh::uf_mesh;
use super::pointers::{Handle, input_slice, output, output_array, output_handle};
use super::status::{guard, uf_status};
use crate::mesh::Mesh;

/// Writes a mesh of any kind, with its areas, as bytes that this release and every later one can load. Equal meshes give
/// equal bytes, on every platform.
///
/// `size` is always set, also with UF_ERROR_BUFFER_TOO_SMALL, so ask with a capacity of 0 first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_save(
    mesh: *const uf_mesh,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (size, bytes) = (output(size, "size")?.write(0), output_array(bytes, capacity, "bytes")?);
        uf_mesh::get(mesh, "mesh")?.save_into(bytes, size)
    })
}

/// Makes a mesh from what uf_mesh_save gave, far sooner than it could be built. Release it with uf_mesh_release.
///
/// The bytes may have any alignment, and are not needed afterwards. Any bytes are safe to pass: damaged ones give
/// UF_ERROR_PARSE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_load(bytes: *const u8, size: usize, mesh: *mut *mut uf_mesh) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let handle = output_handle(mesh, "mesh")?;
        *handle = uf_mesh::wrap(Arc::new(Mesh::load(input_slice(bytes, size, "bytes")?)?));
        Ok(())
    })
}
