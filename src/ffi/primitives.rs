//! Meshes from simple shapes.

use super::mesh::{build_mesh, uf_mesh, uf_mesh_options};
use super::pointers::input_slice;
use super::status::uf_status;
use super::types::uf_vec3;
use crate::mesh::{Mesh, check_hull_count};

/// Builds flat ground: a rectangle centred on the origin that faces up. `half_width` is along x, and `half_length`
/// along the other level axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_plane(
    half_width: f32,
    half_length: f32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { build_mesh(options, mesh, |options| Mesh::plane([half_width, half_length], options)) }
}

/// Builds a box centred on the origin. Like the shapes below, it is closed and faces outwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_box(
    half_extents: uf_vec3,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { build_mesh(options, mesh, |options| Mesh::cuboid(half_extents.into(), options)) }
}

/// Builds a cylinder along the up axis, whose ends are `half_height` from the origin. It has 3 to 1024 `segments`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_cylinder(
    radius: f32,
    half_height: f32,
    segments: u32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { build_mesh(options, mesh, |options| Mesh::cylinder(radius, half_height, segments, options)) }
}

/// Builds a capsule along the up axis, whose spheres' centres are `half_height` from the origin: a sphere where that is
/// 0. It has 3 to 1024 `segments` round the axis, and about their square in triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_capsule(
    radius: f32,
    half_height: f32,
    segments: u32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { build_mesh(options, mesh, |options| Mesh::capsule(radius, half_height, segments, options)) }
}

/// Builds a true capsule along the up axis, or a sphere where `half_height` is 0, for bodies and hitboxes.
///
/// It is always solid, and hits give triangle 0. Its object may be moved, turned, mirrored and scaled evenly; a transform
/// that would stretch it is refused. Tiles and uf_mesh_get_data have triangles whose corners lie on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_round_capsule(
    radius: f32,
    half_height: f32,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { build_mesh(options, mesh, |options| Mesh::round_capsule(radius, half_height, options)) }
}

/// Builds the smallest convex mesh that holds `count` points, which must not all lie in one plane. It is closed, faces
/// outwards and stays where the points are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_create_convex_hull(
    points: *const uf_vec3,
    count: usize,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        build_mesh(options, mesh, |options| {
            check_hull_count(count)?;
            Mesh::convex_hull(input_slice(points.cast(), count, "points")?, options)
        })
    }
}
