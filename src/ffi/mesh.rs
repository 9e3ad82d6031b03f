//! The mesh handle.

use std::sync::Arc;

use super::options::{CBool, Growable, init_options, read_options, write_sized};
use super::pointers::{Handle, input_slice, output, output_handle};
use super::status::{guard, uf_status};
use super::types::{UF_UP_Y, up_axis_from};
use crate::error::{Error, Result};
use crate::mesh::{AREA_OF_OBJECT, Mesh, MeshOptions, check_counts};
use crate::shape::Diagonal;
use crate::util::storage::{copied_vec, large_vec};

/// Immutable triangles with their BVH, shared by reference count: a world keeps alive the meshes that it uses.
pub struct uf_mesh;

impl Handle for uf_mesh {
    type Target = Mesh;
}

/// As a triangle's area: take the object's.
pub const UF_AREA_OF_OBJECT: u8 = 255;
const _: () = assert!(UF_AREA_OF_OBJECT == AREA_OF_OBJECT);

/// A heightfield's cell is cut from its first sample, at its own column and row, to the opposite one.
pub const UF_DIAGONAL_MAIN: u32 = 0;
/// It is cut along the other diagonal.
pub const UF_DIAGONAL_ANTI: u32 = 1;
/// As on a chessboard: along the main diagonal where column + row is even, and along the other elsewhere.
pub const UF_DIAGONAL_ALTERNATING_MAIN: u32 = 2;
/// Along the main diagonal where column + row is odd, and along the other elsewhere.
pub const UF_DIAGONAL_ALTERNATING_ANTI: u32 = 3;

fn diagonal_from(value: u32) -> Result<Diagonal> {
    match value {
        UF_DIAGONAL_MAIN => Ok(Diagonal::Main),
        UF_DIAGONAL_ANTI => Ok(Diagonal::Anti),
        UF_DIAGONAL_ALTERNATING_MAIN => Ok(Diagonal::AlternatingMain),
        UF_DIAGONAL_ALTERNATING_ANTI => Ok(Diagonal::AlternatingAnti),
        _ => Err(Error::invalid(format!("diagonal is {value}, which is no UF_DIAGONAL_ value"))),
    }
}

/// How to build a mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_mesh_options {
    /// Set by uf_mesh_options_init.
    pub struct_size: u32,
    /// Which way is up in the mesh's own space, for clamps. Vertices are never converted. Default: UF_UP_Y.
    pub up_axis: u32,
    /// One area for each triangle, in the mesh's own order: 0 (not walkable) to 63, or UF_AREA_OF_OBJECT. A triangle's
    /// area wins over its object's, except that an object with area 0 is not walkable anywhere. Default: NULL.
    pub triangle_areas: *const u8,
    /// The length of triangle_areas: the mesh's number of triangles, or 0 with NULL. Default: 0.
    pub triangle_area_count: usize,
    /// If true, the mesh gets no ground index, which is a tenth to a third of its memory. Clamps then give the same
    /// answers at the speed of rays. A heightfield needs no index. Default: false.
    pub skip_ground_index: CBool,
    /// Must be 0.
    pub reserved: [u8; 7],
    /// How a heightfield's cells are cut into triangles. Other meshes ignore it. Default: UF_DIAGONAL_MAIN.
    pub diagonal: u32,
    /// Must be 0.
    pub reserved2: u32,
}

// SAFETY: integers and a raw pointer, with no padding at the end.
unsafe impl Growable for uf_mesh_options {
    fn defaults() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            up_axis: UF_UP_Y,
            triangle_areas: std::ptr::null(),
            triangle_area_count: 0,
            skip_ground_index: false.into(),
            reserved: [0; 7],
            diagonal: UF_DIAGONAL_MAIN,
            reserved2: 0,
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 7] || self.reserved2 != 0
    }
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_options_init(options: *mut uf_mesh_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// The body of every call that makes a mesh.
pub(super) unsafe fn build_mesh(
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
    make: impl FnOnce(&MeshOptions) -> Result<Mesh>,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, options) = unsafe { (output_handle(mesh, "mesh")?, read_options(options)?) };
        check_counts(0, options.triangle_area_count)?;
        // SAFETY: the caller's promise.
        let areas = unsafe { input_slice(options.triangle_areas, options.triangle_area_count, "triangle_areas")? };
        let ground_index = !bool::from(options.skip_ground_index);
        let (up_axis, diagonal) = (up_axis_from(options.up_axis)?, diagonal_from(options.diagonal)?);
        let built = make(&MeshOptions { up_axis, ground_index, diagonal })?;
        let has_areas = !options.triangle_areas.is_null();
        *mesh = uf_mesh::wrap(Arc::new(if has_areas { built.with_areas(copied_vec(areas)?)? } else { built }));
        Ok(())
    })
}

/// Builds a mesh from arrays. Release it with uf_mesh_release.
///
/// Each vertex starts with three floats, `stride_bytes` after the last; 0 means 12. `indices` has three for each
/// triangle, counter-clockwise from the front. Zero-area triangles keep their place in the order and are never hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create(
    positions: *const f32,
    vertex_count: usize,
    stride_bytes: usize,
    indices: *const u32,
    triangle_count: usize,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        build_mesh(options, mesh, |options| {
            check_counts(vertex_count, triangle_count)?;
            let indices = input_slice(indices.cast::<[u32; 3]>(), triangle_count, "indices")?;
            let positions = copy_positions(positions, vertex_count, stride_bytes)?;
            Mesh::new(positions, copied_vec(indices)?, options)
        })
    }
}

/// Gives a new mesh with the same triangles and areas, and new positions for all its vertices, laid out as for
/// uf_mesh_create. It refits the tree of `mesh`, which stays as it is. Release each when you are done with it.
/// uf_world_set_object_mesh puts the new one in a world.
///
/// What is closed in `mesh` stays solid. The new mesh has no ground index. It is built afresh if a triangle gains or loses
/// all its area, or if vertices that were in one place part. Another count of vertices, a position that is not finite, a
/// heightfield or a round capsule gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_with_positions(
    mesh: *const uf_mesh,
    positions: *const f32,
    vertex_count: usize,
    stride_bytes: usize,
    deformed: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (deformed, mesh) = (output_handle(deformed, "deformed")?, uf_mesh::get(mesh, "mesh")?);
        check_counts(vertex_count, 0).and_then(|()| mesh.deformable(vertex_count))?;
        let made: Mesh = match stride_bytes {
            0 | 12 if positions.is_aligned() => {
                mesh.with_positions(input_slice(positions.cast(), vertex_count, "positions")?)
            }
            _ => mesh.with_positions(&copy_positions(positions, vertex_count, stride_bytes)?),
        }?;
        *deformed = uf_mesh::wrap(Arc::new(made));
        Ok(())
    })
}

unsafe fn copy_positions(first: *const f32, count: usize, stride_bytes: usize) -> Result<Vec<[f32; 3]>> {
    const VERTEX_BYTES: usize = size_of::<[f32; 3]>();
    let stride = if stride_bytes == 0 { VERTEX_BYTES } else { stride_bytes };
    if stride < VERTEX_BYTES {
        return Err(Error::invalid(format!("stride_bytes is {stride}, but a vertex takes {VERTEX_BYTES}")));
    }
    let span = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(VERTEX_BYTES));
    // SAFETY: the caller's promise. The bytes between vertices may be padding, so they count as uninitialised.
    let bytes = unsafe { input_slice(first.cast::<std::mem::MaybeUninit<u8>>(), span, "positions")? };
    let mut positions = large_vec(count)?;
    // SAFETY: each vertex's first 12 bytes lie within `bytes`, and hold floats.
    positions.extend(
        (0..count).map(|index| unsafe { bytes.as_ptr().add(index * stride).cast::<[f32; 3]>().read_unaligned() }),
    );
    Ok(positions)
}

/// Gives up your reference to a mesh. Objects that use it are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_release(mesh: *mut uf_mesh) {
    // SAFETY: the caller's promise.
    unsafe { uf_mesh::release(mesh) }
}

/// A mesh's own arrays. Valid while the mesh is.
#[repr(C)]
pub struct uf_mesh_data {
    /// x, y and z of each vertex.
    pub positions: *const f32,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three vertex indices for each triangle.
    pub indices: *const u32,
    /// The number of triangles.
    pub triangle_count: usize,
}

/// Gives a mesh's vertices and triangles, in the order that hits refer to.
///
/// The mesh makes these arrays when first asked, and then keeps them: 12 more bytes for each vertex and each triangle. So
/// make the first call while loading. In a heightfield, a hole's triangles have one vertex three times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_get_data(mesh: *const uf_mesh, data: *mut uf_mesh_data) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, data) = unsafe { (uf_mesh::get(mesh, "mesh")?, output(data, "data")?) };
        let (positions, triangles) = mesh.arrays()?;
        data.write(uf_mesh_data {
            positions: positions.as_ptr().cast(),
            vertex_count: positions.len(),
            indices: triangles.as_ptr().cast(),
            triangle_count: triangles.len(),
        });
        Ok(())
    })
}

/// What a mesh costs.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_mesh_stats {
    /// Set by uf_mesh_get_stats.
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// All the memory that the mesh holds.
    pub memory_bytes: u64,
    /// The part of memory_bytes that is the ground index.
    pub ground_index_bytes: u64,
}

// SAFETY: integers, with no padding.
unsafe impl Growable for uf_mesh_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Tells what a mesh costs. `size` is sizeof *stats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_get_stats(mesh: *const uf_mesh, stats: *mut uf_mesh_stats, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let mesh = uf_mesh::get(mesh, "mesh")?;
        let (memory_bytes, ground_index_bytes) = (mesh.memory_bytes() as u64, mesh.ground_index_bytes() as u64);
        write_sized(uf_mesh_stats { memory_bytes, ground_index_bytes, ..Default::default() }, stats, size, "stats")
    })
}
