//! Sweeps, closest points, all hits along a ray, and hits' areas.

use super::pointers::{Handle, input_slice, output_array};
use super::query::{run_query, uf_hit, uf_query_options, uf_ray, with_query_options};
use super::status::{guard, uf_status};
use super::types::{same_layout, uf_vec3};
use super::world::uf_world;
use crate::error::Result;
use crate::geometry::{Capsule, CapsuleSweep};
use crate::query::QueryOptions;
use crate::scene::Scene;
use crate::util::output::Output;

/// Every point within `radius` of the segment from `a` to `b`. A sphere where a == b.
#[repr(C)]
pub struct uf_capsule {
    /// The centre of one end.
    pub a: uf_vec3,
    /// The centre of the other end.
    pub b: uf_vec3,
    /// In world units. May be zero.
    pub radius: f32,
}
same_layout!(uf_capsule, Capsule, a, b, radius);

/// A capsule that moves in a straight line.
#[repr(C)]
pub struct uf_capsule_sweep {
    /// Where it starts.
    pub capsule: uf_capsule,
    /// Which way it goes. Any length but zero.
    pub direction: uf_vec3,
    /// How far it goes in world units, inclusive. INFINITY is allowed.
    pub max_distance: f32,
}
same_layout!(uf_capsule_sweep, CapsuleSweep, capsule, direction, max_distance);

/// Finds where each capsule first meets a triangle. `sweeps` and `hits` hold `count` each.
///
/// The hit's normal points from the surface to the shape. A shape that starts inside gets minus its depth as distance,
/// for the triangle or the solid that it is deepest in, and the normal is the way out. One that only touches a surface, to
/// within the rounding of its coordinates, is not stopped by it unless it moves into it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_sweep_capsule(
    world: *const uf_world,
    sweeps: *const uf_capsule_sweep,
    count: usize,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    let (sweeps, hits) = ((sweeps.cast(), "sweeps"), (hits.cast(), "hits"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), sweeps, hits, count, options, |world, sweeps, options, hits| {
            world.scene()?.sweep_capsule(sweeps, options, hits)
        })
    }
}

/// Finds the nearest point of any triangle within `max_distance` of each point. `points` and `hits` hold `count` each.
///
/// The hit's normal points from the surface to the point; for a point on the surface it is the front's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_closest_point(
    world: *const uf_world,
    points: *const uf_vec3,
    count: usize,
    max_distance: f32,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    let (points, hits) = ((points.cast(), "points"), (hits.cast(), "hits"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), points, hits, count, options, |world, points, options, hits| {
            world.scene()?.closest_point(points, max_distance, options, hits)
        })
    }
}

/// Lists every hit along each ray, nearest first. An edge or vertex that an object's triangles share gives one hit.
///
/// `rays` and `counts` hold `count` each, and `hits` holds `capacity`. The lists lie one after another in `hits`, and
/// `counts` gets each one's whole length. If their sum is past `capacity`, the status is UF_ERROR_BUFFER_TOO_SMALL,
/// even with an invalid ray, and `hits` holds the start of what a longer buffer would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_raycast_all(
    world: *const uf_world,
    rays: *const uf_ray,
    count: usize,
    options: *const uf_query_options,
    hits: *mut uf_hit,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (rays, hits) = ((rays.cast(), count, "rays"), (hits.cast(), capacity, "hits"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, rays, options, hits, counts, Scene::raycast_all) }
}

/// Gives the area of each hit's triangle, as tile meshes have it now, for footstep sounds and the like.
///
/// `hits` and `areas` hold `count` each. A miss gets 0. So does a hit on an object that has since been removed, which
/// gives UF_ERROR_NOT_FOUND; the rest are answered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_hit_areas(
    world: *const uf_world,
    hits: *const uf_hit,
    count: usize,
    areas: *mut u8,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    guard(|| unsafe {
        uf_world::get(world, "world")?
            .hit_areas_into(input_slice(hits.cast(), count, "hits")?, output_array(areas, count, "areas")?)
    })
}

/// The body of a query with a list for each input. Each array comes with its length and its C name.
pub(super) unsafe fn run_listing<I, O: Copy>(
    world: *const uf_world,
    (inputs, count, inputs_name): (*const I, usize, &'static str),
    options: *const uf_query_options,
    (items, capacity, items_name): (*mut O, usize, &'static str),
    counts: *mut usize,
    query: impl FnOnce(&Scene, &[I], &QueryOptions<'_>, Output<'_, O>, Output<'_, usize>) -> Result<()>,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (world, inputs) = (uf_world::get(world, "world")?, input_slice(inputs, count, inputs_name)?);
        let (items, counts) = (output_array(items, capacity, items_name)?, output_array(counts, count, "counts")?);
        with_query_options(options, count, |options| query(&*world.scene()?, inputs, options, items, counts))
    })
}
