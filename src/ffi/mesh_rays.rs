//! Rays and clamps on a bare mesh.

use super::mesh::uf_mesh;
use super::query::{run_query, uf_hit, uf_query_options, uf_ray};
use super::status::uf_status;
use super::types::uf_vec3;
use crate::geometry::Hit;

/// Finds each ray's nearest hit. `rays` and `hits` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_raycast(
    mesh: *const uf_mesh,
    rays: *const uf_ray,
    count: usize,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (mesh, "mesh"),
            (rays.cast(), "rays"),
            (hits.cast(), "hits"),
            count,
            options,
            #[inline(always)]
            |mesh, rays, options, hits| mesh.cast_rays::<Hit, true>(rays, options, hits),
        )
    }
}

/// Finds whether each ray hits anything, which is quicker than finding what. `rays` and `blocked` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_occluded(
    mesh: *const uf_mesh,
    rays: *const uf_ray,
    count: usize,
    options: *const uf_query_options,
    blocked: *mut bool,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (mesh, "mesh"),
            (rays.cast(), "rays"),
            (blocked, "blocked"),
            count,
            options,
            #[inline(always)]
            |mesh, rays, options, blocked| mesh.cast_rays(rays, options, blocked),
        )
    }
}

/// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
///
/// Neither may be negative, and `below` may be INFINITY. The distance counts from the ray's start.
/// `positions` and `hits` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_clamp(
    mesh: *const uf_mesh,
    positions: *const uf_vec3,
    count: usize,
    above: f32,
    below: f32,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    let (positions, hits) = ((positions.cast(), "positions"), (hits.cast(), "hits"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (mesh, "mesh"),
            positions,
            hits,
            count,
            options,
            #[inline(always)]
            move |mesh, positions, options, hits| mesh.clamp_into(positions, (above, below), options, hits),
        )
    }
}
