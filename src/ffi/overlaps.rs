//! Overlaps of capsules, boxes and points, and box sweeps.

use super::query::{run_query, uf_hit, uf_query_options};
use super::shapes::{run_listing, uf_capsule};
use super::status::uf_status;
use super::types::{same_layout, uf_vec3};
use super::world::uf_world;
use crate::geometry::{BoxSweep, Capsule, OrientedBox};
use crate::query::TouchedTriangle;
use crate::scene::Scene;

/// A solid box, turned any way.
#[repr(C)]
pub struct uf_oriented_box {
    /// Its middle.
    pub center: uf_vec3,
    /// Half its size along each of its own axes, in world units. May be zero.
    pub half_extents: uf_vec3,
    /// A quaternion (x, y, z, w) from its own axes to the world's. Any length but zero; {0, 0, 0, 1} is no turn.
    pub rotation: [f32; 4],
}
same_layout!(uf_oriented_box, OrientedBox, center, half_extents, rotation);

/// A triangle that a shape touches.
#[repr(C)]
pub struct uf_touched_triangle {
    /// The object's id.
    pub object: u64,
    /// The triangle's index in the mesh's own order.
    pub triangle: u32,
    /// The area that tile meshes give it.
    pub area: u8,
    /// Always 0.
    pub reserved: [u8; 3],
}
same_layout!(uf_touched_triangle, TouchedTriangle, object, triangle, area, reserved);

/// Finds whether each capsule touches any triangle. `capsules` and `touching` hold `count` each.
///
/// A shape whose centre is inside a closed part of an object touches it too, unless the object is `hollow`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_capsule(
    world: *const uf_world,
    capsules: *const uf_capsule,
    count: usize,
    options: *const uf_query_options,
    touching: *mut bool,
) -> uf_status {
    let (capsules, touching) = ((capsules.cast(), "capsules"), (touching, "touching"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), capsules, touching, count, options, |world, shapes, options, touching| {
            world.scene()?.overlap::<Capsule>(shapes, options, touching)
        })
    }
}

/// Lists the objects that each capsule touches, by id.
///
/// `objects`, `capacity` and `counts` work as in uf_world_raycast_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_capsule_objects(
    world: *const uf_world,
    capsules: *const uf_capsule,
    count: usize,
    options: *const uf_query_options,
    objects: *mut u64,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (capsules, objects) = ((capsules.cast(), count, "capsules"), (objects, capacity, "objects"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, capsules, options, objects, counts, Scene::overlap_objects::<Capsule>) }
}

/// Lists the triangles that each capsule touches, by object id and then index.
///
/// `triangles`, `capacity` and `counts` work as in uf_world_raycast_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_capsule_triangles(
    world: *const uf_world,
    capsules: *const uf_capsule,
    count: usize,
    options: *const uf_query_options,
    triangles: *mut uf_touched_triangle,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (capsules, triangles) = ((capsules.cast(), count, "capsules"), (triangles.cast(), capacity, "triangles"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, capsules, options, triangles, counts, Scene::overlap_triangles::<Capsule>) }
}

/// Finds whether each box touches any triangle. `boxes` and `touching` hold `count` each.
///
/// Meshes are surfaces: a shape wholly inside a closed one does not touch it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_box(
    world: *const uf_world,
    boxes: *const uf_oriented_box,
    count: usize,
    options: *const uf_query_options,
    touching: *mut bool,
) -> uf_status {
    let (boxes, touching) = ((boxes.cast(), "boxes"), (touching, "touching"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), boxes, touching, count, options, |world, shapes, options, touching| {
            world.scene()?.overlap::<OrientedBox>(shapes, options, touching)
        })
    }
}

/// Lists the objects that each box touches, by id.
///
/// `objects`, `capacity` and `counts` work as in uf_world_raycast_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_box_objects(
    world: *const uf_world,
    boxes: *const uf_oriented_box,
    count: usize,
    options: *const uf_query_options,
    objects: *mut u64,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (boxes, objects) = ((boxes.cast(), count, "boxes"), (objects, capacity, "objects"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, boxes, options, objects, counts, Scene::overlap_objects::<OrientedBox>) }
}

/// Lists the triangles that each box touches, by object id and then index.
///
/// `triangles`, `capacity` and `counts` work as in uf_world_raycast_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_overlap_box_triangles(
    world: *const uf_world,
    boxes: *const uf_oriented_box,
    count: usize,
    options: *const uf_query_options,
    triangles: *mut uf_touched_triangle,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (boxes, triangles) = ((boxes.cast(), count, "boxes"), (triangles.cast(), capacity, "triangles"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, boxes, options, triangles, counts, Scene::overlap_triangles::<OrientedBox>) }
}

/// Lists the objects that each point is in or on a solid part of, by id.
///
/// `objects`, `capacity` and `counts` work as in uf_world_raycast_all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_point_inside(
    world: *const uf_world,
    points: *const uf_vec3,
    count: usize,
    options: *const uf_query_options,
    objects: *mut u64,
    capacity: usize,
    counts: *mut usize,
) -> uf_status {
    let (points, objects) = ((points.cast(), count, "points"), (objects, capacity, "objects"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe { run_listing(world, points, options, objects, counts, Scene::overlap_objects::<[f32; 3]>) }
}

/// A box that moves in a straight line, without turning.
#[repr(C)]
pub struct uf_box_sweep {
    /// Where it starts.
    pub shape: uf_oriented_box,
    /// Which way it goes. Any length but zero.
    pub direction: uf_vec3,
    /// How far it goes in world units, inclusive. INFINITY is allowed.
    pub max_distance: f32,
}
same_layout!(uf_box_sweep, BoxSweep, shape, direction, max_distance);

/// As uf_world_sweep_capsule, for boxes. Where a face or an edge lands flat, the hit's position is in the middle of what
/// touches one triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_sweep_box(
    world: *const uf_world,
    sweeps: *const uf_box_sweep,
    count: usize,
    options: *const uf_query_options,
    hits: *mut uf_hit,
) -> uf_status {
    let (sweeps, hits) = ((sweeps.cast(), "sweeps"), (hits.cast(), "hits"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), sweeps, hits, count, options, |world, sweeps, options, hits| {
            world.scene()?.sweep_box(sweeps, options, hits)
        })
    }
}
