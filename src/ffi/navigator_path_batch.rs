//! Many paths in one call, each with its via points and its outcome.

use super::navigator::uf_navigator;
use super::navigator_paths::{uf_path_corner, uf_path_options};
use super::options::read_options;
use super::pointers::{Handle, input_slice, output, output_array};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::{FoundPath, PathRequest, PathStatus};

/// The path reaches its end.
pub const UF_PATH_ARRIVED: u32 = 0;
/// Nothing leads to the end, or to the next via point. The path ends at the nearest place that can be reached.
pub const UF_PATH_NO_WAY: u32 = 1;
/// The search spent its budget. The path is the most promising start that it found.
pub const UF_PATH_OUT_OF_NODES: u32 = 2;
/// There is no navmesh near the start, and no path.
pub const UF_PATH_START_OFF_NAVMESH: u32 = 3;
/// There is no navmesh near the end. There is no path, unless allow_end_off_navmesh asked for one towards it.
pub const UF_PATH_END_OFF_NAVMESH: u32 = 4;
/// There is no navmesh near the next via point. The path ends at the via point before it, if there is one.
pub const UF_PATH_VIA_OFF_NAVMESH: u32 = 5;

/// One path to find. Positions are in world space.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_request {
    /// Where it starts.
    pub start: uf_vec3,
    /// Where it is to end.
    pub end: uf_vec3,
    /// The points that it passes on the way, in order. It may be NULL if there are none.
    pub via: *const uf_vec3,
    /// How many there are.
    pub via_count: usize,
}

/// The answer to one uf_path_request.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_result {
    /// Where the path's corners start in the batch's array.
    pub first_corner: usize,
    /// How many it has. Each via point that it reaches is one of them.
    pub corner_count: usize,
    /// How many of the via points it reaches.
    pub via_reached: usize,
    /// The sum of the distances from each corner to the next, in world units.
    pub length: f32,
    /// A UF_PATH_ value.
    pub outcome: u32,
}

impl uf_path_request {
    unsafe fn to_core<'a>(self, index: usize) -> Result<PathRequest<'a>> {
        // SAFETY: the caller's promise, and a uf_vec3 is three floats.
        let via = unsafe { input_slice(self.via.cast::<[f32; 3]>(), self.via_count, "via") };
        Ok(PathRequest::new(
            self.start.into(),
            via.map_err(|error| error.at("via of request", index))?,
            self.end.into(),
        ))
    }
}

fn outcome_of(status: PathStatus) -> u32 {
    match status {
        PathStatus::Complete => UF_PATH_ARRIVED,
        PathStatus::Partial => UF_PATH_NO_WAY,
        PathStatus::OutOfNodes => UF_PATH_OUT_OF_NODES,
        PathStatus::StartOffNavmesh => UF_PATH_START_OFF_NAVMESH,
        PathStatus::EndOffNavmesh => UF_PATH_END_OFF_NAVMESH,
        PathStatus::ViaOffNavmesh => UF_PATH_VIA_OFF_NAVMESH,
    }
}

/// Finds `count` paths, as uf_navigator_find_path_corners would, all on the navmesh as it is now. Their corners follow
/// one another in `corners`, and `corner_count` is how many there are in all. Each of the `count` results has an
/// outcome, so a path that fails does not fail the call. The budget holds for each path, and starts again at each via
/// point.
///
/// With UF_ERROR_BUFFER_TOO_SMALL, every result and `corner_count` are set, and `corners` holds the first `capacity`
/// corners. So a capacity of 0 gives outcomes and lengths alone. A position that is not finite refuses the whole batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_find_paths(
    navigator: *const uf_navigator,
    agent: u32,
    requests: *const uf_path_request,
    count: usize,
    options: *const uf_path_options,
    results: *mut uf_path_result,
    corners: *mut uf_path_corner,
    capacity: usize,
    corner_count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (total, navigator) =
            (output(corner_count, "corner_count")?.write(0), uf_navigator::get(navigator, "navigator")?);
        let requests =
            input_slice(requests, count, "requests")?.iter().enumerate().map(|(index, request)| request.to_core(index));
        let (mut results, mut corners) =
            (output_array(results, count, "results")?, output_array(corners, capacity, "corners")?);
        let (mut results, mut corners) = (results.list_from(0), corners.list_from(0));
        navigator.find_each_path(agent, requests, &read_options(options)?.to_core()?, |path: FoundPath<'_>| {
            results.try_push(uf_path_result {
                first_corner: *total,
                corner_count: path.corners.len(),
                via_reached: path.via_reached,
                length: path.length(),
                outcome: outcome_of(path.status),
            });
            path.corners.iter().for_each(|&corner| _ = corners.try_push(corner.into()));
            *total += path.corners.len();
        })?;
        if *total > capacity {
            return Err(Error::new(
                ErrorKind::BufferTooSmall,
                "the paths have more corners than the buffer's capacity",
            ));
        }
        Ok(())
    })
}
