//! Rays and clamps on a world.

use super::query::{run_query, uf_hit, uf_query_options, uf_ray};
use super::status::uf_status;
use super::types::uf_vec3;
use super::world::uf_world;
use crate::geometry::Hit;

/// Finds each ray's nearest hit. `rays` and `hits` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_raycast(
    world: *const uf_world,
    rays: *const uf_ray,
    count: usize,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (world, "world"),
            (rays.cast(), "rays"),
            (hits.cast(), "hits"),
            count,
            options,
            #[inline(always)]
            |world, rays, options, hits| world.scene()?.cast_rays::<Hit, true>(rays, options, hits),
        )
    }
}

/// Finds whether each ray hits anything, which is quicker than finding what. `rays` and `blocked` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_occluded(
    world: *const uf_world,
    rays: *const uf_ray,
    count: usize,
    options: *const uf_query_options,
    blocked: *mut bool,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (world, "world"),
            (rays.cast(), "rays"),
            (blocked, "blocked"),
            count,
            options,
            #[inline(always)]
            |world, rays, options, blocked| world.scene()?.cast_rays(rays, options, blocked),
        )
    }
}

/// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
///
/// Neither may be negative, and `below` may be INFINITY. The distance counts from the ray's start.
/// `positions` and `hits` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_clamp(
    world: *const uf_world,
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
            (world, "world"),
            positions,
            hits,
            count,
            options,
            #[inline(always)]
            move |world, positions, options, hits| {
                world.scene()?.clamp::<Hit>(positions, (above, below), options, hits)
            },
        )
    }
}

/// As uf_world_clamp, but gives only each hit's coordinate along the up axis, or -INFINITY for a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_clamp_heights(
    world: *const uf_world,
    positions: *const uf_vec3,
    count: usize,
    above: f32,
    below: f32,
    options: *const uf_query_options,
    heights: *mut f32,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query(
            (world, "world"),
            (positions.cast(), "positions"),
            (heights, "heights"),
            count,
            options,
            #[inline(always)]
            move |world, positions, options, heights| world.scene()?.clamp(positions, (above, below), options, heights),
        )
    }
}
