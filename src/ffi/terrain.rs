//! Heightfields and their edits.

use std::sync::Arc;

use super::mesh::{build_mesh, uf_mesh, uf_mesh_options};
use super::options::CBool;
use super::pointers::{Handle, input_slice, output_handle};
use super::status::{guard, uf_status};
use crate::error::Result;
use crate::mesh::{Mesh, sample_count};
use crate::shape::GridRect;

/// Builds ground from columns * rows heights, row after row, with the first sample over the origin.
///
/// Columns run along +x, and rows along +z (+y where the options say Z is up). Cell i, also counted row after row, has
/// triangles 2i and 2i + 1, which face up and meet on the diagonal that the options choose. The first is on the
/// cell's low x side. It needs at least 2 x 2 samples, and takes as many as 8193 x 8193, at about 4.9 bytes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_heightfield(
    heights: *const f32,
    columns: usize,
    rows: usize,
    column_spacing: f32,
    row_spacing: f32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        build_mesh(options, mesh, |options| {
            let heights = input_slice(heights, sample_count(columns, rows)?, "heights")?;
            Mesh::heightfield(heights, columns, rows, [column_spacing, row_spacing], options)
        })
    }
}

/// As uf_mesh_create_heightfield, from 16-bit samples. A height is sample * height_scale + height_offset, with the
/// product and then the sum rounded to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_heightfield_u16(
    samples: *const u16,
    columns: usize,
    rows: usize,
    column_spacing: f32,
    row_spacing: f32,
    height_scale: f32,
    height_offset: f32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        build_mesh(options, mesh, |options| {
            let samples: &[u16] = input_slice(samples, sample_count(columns, rows)?, "samples")?;
            let spacing: [f32; 2] = [column_spacing, row_spacing];
            Mesh::heightfield_u16(samples, columns, rows, spacing, height_scale, height_offset, options)
        })
    }
}

/// A rectangle of a heightfield's samples or cells.
#[repr(C)]
pub struct uf_grid_rect {
    /// The first column.
    pub column: u32,
    /// The first row.
    pub row: u32,
    /// How many columns it has.
    pub columns: u32,
    /// How many rows it has.
    pub rows: u32,
}

impl From<uf_grid_rect> for GridRect {
    fn from(uf_grid_rect { column, row, columns, rows }: uf_grid_rect) -> Self {
        Self { column, row, columns, rows }
    }
}

/// Gives a new heightfield with new heights in a rectangle of samples. `heights` runs row after row over it.
///
/// The new mesh shares what did not change with `terrain`, which stays as it is. Release each when you are done with it.
/// uf_world_set_object_mesh puts the new one in a world. A rectangle out of range, a height that is not finite or a mesh
/// of another kind gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_with_heights(
    terrain: *const uf_mesh,
    samples: uf_grid_rect,
    heights: *const f32,
    edited: *mut *mut uf_mesh,
) -> uf_status {
    let samples = GridRect::from(samples);
    // SAFETY: the caller's promise.
    unsafe {
        edit_terrain(terrain, edited, |terrain| {
            terrain.with_heights(samples, input_slice(heights, terrain.samples_in(samples)?, "heights")?)
        })
    }
}

/// As uf_mesh_with_heights, but says for each of a rectangle of cells whether it is a hole. False fills a hole in again.
/// A hole's two triangles keep their indices, and are in no query and no tile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_with_holes(
    terrain: *const uf_mesh,
    cells: uf_grid_rect,
    holes: *const CBool,
    edited: *mut *mut uf_mesh,
) -> uf_status {
    let cells = GridRect::from(cells);
    // SAFETY: the caller's promise.
    unsafe {
        edit_terrain(terrain, edited, |terrain| {
            terrain.with_holes_where(cells, input_slice(holes, terrain.cells_in(cells)?, "holes")?, bool::from)
        })
    }
}

unsafe fn edit_terrain(
    terrain: *const uf_mesh,
    edited: *mut *mut uf_mesh,
    edit: impl FnOnce(&Mesh) -> Result<Mesh>,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (edited, terrain) = unsafe { (output_handle(edited, "edited")?, uf_mesh::get(terrain, "terrain")?) };
        *edited = uf_mesh::wrap(Arc::new(edit(terrain)?));
        Ok(())
    })
}
