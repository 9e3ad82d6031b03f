//! Distance fields.

use std::sync::Arc;

use super::navigator::uf_navigator;
use super::navigator_paths::{uf_path_corner, uf_path_options};
use super::options::read_options;
use super::pointers::{Handle, input_slice, output, output_array, output_handle};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind};
use crate::navmesh::{DistanceField, FieldSample, FieldTriangle, PathCorner};

/// The cost of the way from everywhere to the nearest of some goals, on the navmesh as it was when the field was
/// made. It never changes, so any number of threads may read it. It may outlive its navigator.
pub struct uf_distance_field;

impl Handle for uf_distance_field {
    type Target = DistanceField;
}

/// A part of the region that a distance field reaches.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_field_triangle {
    /// In world space, counter-clockwise from above.
    pub corners: [uf_vec3; 3],
    /// The field's cost at each corner.
    pub costs: [f32; 3],
}

/// Floods the navmesh from its nearest points to `goals`. It reaches as far as `max_cost`, which may be INFINITY. A
/// cost is the length along the ground in world units, times the cost of each area on the way. Closed areas and
/// links count as for a path that leads to the goal, and costs are within a path's bounds. No budget of nodes
/// applies.
///
/// - UF_ERROR_NOT_FOUND: a goal has no navmesh near it, and the message says which. Or there is no such agent.
/// - UF_ERROR_INVALID_ARGUMENT: there are no goals, or `max_cost` is negative or NaN.
/// - UF_ERROR_LIMIT: out of memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_distance_field_create(
    navigator: *const uf_navigator,
    agent: u32,
    goals: *const uf_vec3,
    goal_count: usize,
    max_cost: f32,
    options: *const uf_path_options,
    field: *mut *mut uf_distance_field,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (handle, navigator) = (output_handle(field, "field")?, uf_navigator::get(navigator, "navigator")?);
        let goals = input_slice(goals, goal_count, "goals")?.iter().map(|&goal| goal.into());
        let made: DistanceField = navigator.field_round(agent, goals, max_cost, &read_options(options)?.to_core()?)?;
        *handle = uf_distance_field::wrap(Arc::new(made));
        Ok(())
    })
}

/// Destroys a distance field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_distance_field_destroy(field: *mut uf_distance_field) {
    // SAFETY: the caller's promise.
    unsafe { uf_distance_field::release(field) }
}

/// Gives each position's cost, and the corner to make for in a straight line from there. `next_corners` may be
/// NULL. Where there is no navmesh near a position, no way, or none within `max_cost`, the cost is INFINITY and the
/// corner is the position itself, with area 0. A corner that names a link is where that link starts. It allocates
/// nothing.
///
/// A position that is not finite refuses the whole call, and the message says which.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_distance_field_sample(
    field: *const uf_distance_field,
    positions: *const uf_vec3,
    count: usize,
    costs: *mut f32,
    next_corners: *mut uf_path_corner,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (field, positions) = (uf_distance_field::get(field, "field")?, input_slice(positions, count, "positions")?);
        let (mut costs, wants_corners) = (output_array(costs, count, "costs")?, !next_corners.is_null());
        let mut corners = output_array(next_corners, if wants_corners { count } else { 0 }, "next_corners")?;
        let mut index: usize = 0;
        field.sample_each(positions.iter().map(|&position| position.into()), wants_corners, |sample| {
            let FieldSample { cost, next_corner } = sample;
            costs.set(index, cost);
            if wants_corners {
                let nowhere = PathCorner { position: positions[index].into(), area: 0, link: None };
                corners.set(index, next_corner.unwrap_or(nowhere).into());
            }
            index += 1;
        })
    })
}

/// Gives the region that a field reaches as triangles to draw: the navmesh, cut off where the cost gets to
/// `max_cost`. `count` is always set to how many there are, also with UF_ERROR_BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_distance_field_get_triangles(
    field: *const uf_distance_field,
    triangles: *mut uf_field_triangle,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (count, mut buffer) = (output(count, "count")?.write(0), output_array(triangles, capacity, "triangles")?);
        let mut places = buffer.list_from(0);
        uf_distance_field::get(field, "field")?.for_each_triangle(|FieldTriangle { corners, costs }| {
            places.try_push(uf_field_triangle { corners: corners.map(Into::into), costs });
            *count += 1;
        })?;
        if *count > capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "there are more triangles than the buffer's capacity"));
        }
        Ok(())
    })
}
