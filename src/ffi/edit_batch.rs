//! A group of edits that a world applies as one.

use std::sync::Arc;

use super::mesh::uf_mesh;
use super::options::{Growable, write_sized};
use super::pointers::{Handle, output_handle};
use super::status::{guard, uf_status};
use super::types::uf_transform;
use super::water::{read_water_options, uf_water_options};
use super::world::{read_object_options, read_transform, uf_object_options, uf_world};
use crate::error::{Error, ErrorKind, Result};
use crate::util::mutex::{Mutex, MutexGuard};
use crate::world::EditBatch;

/// Edits that are recorded now and applied as one by uf_world_apply_edits, which is also where they are checked.
pub struct uf_edit_batch;

impl Handle for uf_edit_batch {
    type Target = Mutex<EditBatch>;
}

unsafe fn locked<'a>(batch: *const uf_edit_batch) -> Result<MutexGuard<'a, EditBatch>> {
    // SAFETY: the caller's promise.
    let batch = unsafe { uf_edit_batch::get(batch, "batch") }?;
    batch.lock().map_err(|_| Error::new(ErrorKind::Internal, "an earlier call on this batch failed halfway"))
}

/// Makes an empty batch, which belongs to no world. Destroy it with uf_edit_batch_destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_create(batch: *mut *mut uf_edit_batch) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let batch = unsafe { output_handle(batch, "batch") }?;
        *batch = uf_edit_batch::wrap(Arc::default());
        Ok(())
    })
}

/// Destroys a batch. Edits that were applied stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_destroy(batch: *mut uf_edit_batch) {
    // SAFETY: the caller's promise.
    unsafe { uf_edit_batch::release(batch) }
}

/// What a batch costs.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_edit_batch_stats {
    /// Set by uf_edit_batch_get_stats.
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The memory that the batch holds, without the meshes, which are shared.
    pub memory_bytes: u64,
}

// SAFETY: integers, with no padding.
unsafe impl Growable for uf_edit_batch_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Tells what a batch costs. `size` is sizeof *stats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_get_stats(
    batch: *const uf_edit_batch,
    stats: *mut uf_edit_batch_stats,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let memory_bytes = locked(batch)?.memory_bytes() as u64;
        write_sized(uf_edit_batch_stats { memory_bytes, ..Default::default() }, stats, size, "stats")
    })
}

unsafe fn record(batch: *mut uf_edit_batch, edit: impl FnOnce(&mut EditBatch) -> Result<()>) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { locked(batch) }.and_then(|mut batch| batch.make_room().and_then(|()| edit(&mut batch))))
}

/// Empties a batch, and keeps its memory for the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_clear(batch: *mut uf_edit_batch) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { locked(batch) }.map(|mut batch| batch.clear()))
}

/// Records uf_world_add_object. The batch keeps the mesh alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_add_object(
    batch: *mut uf_edit_batch,
    id: u64,
    mesh: *const uf_mesh,
    transform: *const uf_transform,
    options: *const uf_object_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.add_object(
                id,
                uf_mesh::share(mesh, "mesh")?,
                read_transform(transform)?,
                &read_object_options(options)?,
            );
            Ok(())
        })
    }
}

/// Records uf_world_add_water.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_add_water(
    batch: *mut uf_edit_batch,
    id: u64,
    options: *const uf_water_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.add_water(id, &read_water_options(options)?);
            Ok(())
        })
    }
}

/// Records uf_world_update_object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_update_object(
    batch: *mut uf_edit_batch,
    id: u64,
    transform: *const uf_transform,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.update_object(id, read_transform(transform)?);
            Ok(())
        })
    }
}

/// Records uf_world_set_object_mesh. The batch keeps the mesh alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_set_object_mesh(
    batch: *mut uf_edit_batch,
    id: u64,
    mesh: *const uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.set_object_mesh(id, uf_mesh::share(mesh, "mesh")?);
            Ok(())
        })
    }
}

/// Records uf_world_set_object_area.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_set_object_area(batch: *mut uf_edit_batch, id: u64, area: u8) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.set_object_area(id, area);
            Ok(())
        })
    }
}

/// Records uf_world_set_object_layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_set_object_layers(batch: *mut uf_edit_batch, id: u64, layers: u32) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.set_object_layers(id, layers);
            Ok(())
        })
    }
}

/// Records uf_world_remove_object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_edit_batch_remove_object(batch: *mut uf_edit_batch, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        record(batch, |batch| {
            batch.remove_object(id);
            Ok(())
        })
    }
}

/// Applies every edit of a batch in order, or none: the message then names the first bad edit by its index. Queries and
/// tiles see all of them or none. The batch stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_apply_edits(world: *mut uf_world, batch: *const uf_edit_batch) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world")?.apply(&*locked(batch)?) })
}
