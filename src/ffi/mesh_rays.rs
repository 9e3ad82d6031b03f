//! Rays and clamps on a bare mesh.

use super::mesh::uf_mesh;
use super::pointers::is_usable;
use super::query::{is_lone_query, run_query, uf_hit, uf_query_options, uf_ray};
use super::status::{UF_OK, uf_status};
use super::types::uf_vec3;
use crate::geometry::Hit;
use crate::mesh::Mesh;
use crate::query::ClampAnswer;
use crate::scene::PlacedMesh;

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
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { clamp::<Hit>(mesh, positions.cast(), count, (above, below), options, hits.cast()) }
}

/// As uf_mesh_clamp, but gives only each hit's coordinate along the up axis, or -INFINITY for a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_clamp_heights(
    mesh: *const uf_mesh,
    positions: *const uf_vec3,
    count: usize,
    above: f32,
    below: f32,
    options: *const uf_query_options,
    heights: *mut f32,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { clamp(mesh, positions.cast(), count, (above, below), options, heights) }
}

/// A lookup is so quick that setting up for anything else would be a quarter of its time.
#[inline(always)]
unsafe fn clamp<A: ClampAnswer>(
    mesh: *const uf_mesh,
    positions: *const [f32; 3],
    count: usize,
    reach: (f32, f32),
    options: *const uf_query_options,
    answers: *mut A,
) -> uf_status {
    // SAFETY: the pointers are checked first; the rest is the caller's promise.
    unsafe {
        if is_usable(mesh.cast::<Mesh>())
            && let target = &*mesh.cast::<Mesh>()
            && target.is_single_layer()
            && is_lone_query((mesh, positions, answers), count, options)
            && let Some(answer) = target.look_up(&*positions, reach)
        {
            answers.write(answer);
            return UF_OK;
        }
        clamp_in_full(mesh, positions, count, reach.0, reach.1, options, answers)
    }
}

/// It has the convention of the exports, so that they can jump to it.
#[inline(never)]
unsafe extern "C" fn clamp_in_full<A: ClampAnswer>(
    mesh: *const uf_mesh,
    positions: *const [f32; 3],
    count: usize,
    above: f32,
    below: f32,
    options: *const uf_query_options,
    answers: *mut A,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        run_query(
            (mesh, "mesh"),
            (positions, "positions"),
            (answers, if A::IS_WHOLE { "hits" } else { "heights" }),
            count,
            options,
            #[inline(always)]
            move |mesh, positions, options, answers| mesh.clamp_into(positions, (above, below), options, answers),
        )
    }
}
