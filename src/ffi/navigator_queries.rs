//! Queries on a navmesh.

use super::navigator::uf_navigator;
use super::navigator_options::uf_path_options;
use super::options::read_options;
use super::pointers::{Handle, output, output_slice};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind, Result};
use crate::navigator::{PathCorner, PathStatus};

/// Stands for no off-mesh link.
pub const UF_NO_LINK: u32 = u32::MAX;

/// A point of a path, with what a character must know there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_corner {
    /// In world space.
    pub position: uf_vec3,
    /// The id of the off-mesh link that leads from here to the next corner, or UF_NO_LINK.
    pub link: u32,
    /// The area that the path enters here. At the last corner, the area that it ends in.
    pub area: u8,
    /// Always 0.
    pub reserved: [u8; 3],
}

/// Where a straight walk along the navmesh ends.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navmesh_hit {
    /// On the navmesh: at the wall if blocked, or else under or over the end.
    pub position: uf_vec3,
    /// The level, unit normal of the wall, towards the walker. Zero if not blocked.
    pub normal: uf_vec3,
    /// How much of the way was walked, from 0 to 1.
    pub fraction: f32,
    /// Whether the navmesh ends on the way.
    pub blocked: bool,
    /// Always 0.
    pub reserved: [u8; 3],
}

/// The arguments that both kinds of path share.
struct PathRequest {
    navigator: *const uf_navigator,
    agent: u32,
    ends: [uf_vec3; 2],
    options: *const uf_path_options,
    count: *mut usize,
    complete: *mut bool,
}

impl PathRequest {
    unsafe fn answer<T>(self, buffer: Result<&mut [T]>, convert: impl Fn(PathCorner) -> T) -> Result<()> {
        // SAFETY: the caller's promise.
        let (count, complete, navigator, options) = unsafe {
            (
                output(self.count, "count")?.write(0),
                output(self.complete, "complete")?.write(false),
                uf_navigator::get(self.navigator, "navigator")?,
                read_options(self.options)?.to_core()?,
            )
        };
        let ([start, end], buffer) = (self.ends.map(Into::into), buffer?);
        let mut places = buffer.iter_mut();
        let path = navigator.find_path(self.agent, start, end, &options, |corner| {
            places.next().into_iter().for_each(|place| *place = convert(corner));
        })?;
        *count = path.corner_count;
        if path.corner_count > buffer.len() {
            return Err(Error::new(ErrorKind::BufferTooSmall, "the path has more corners than the buffer's capacity"));
        }
        *complete = path.status == PathStatus::Complete;
        match path.status {
            PathStatus::OutOfNodes => {
                Err(Error::limit("the search reached max_search_nodes before it reached the end"))
            }
            _ => Ok(()),
        }
    }
}

/// Finds a path between the navmesh's nearest points to `start` and `end`, as corners in world space. Detour weighs
/// routes between the midpoints of polygon edges, so the cost is low but not always the lowest. `complete` is false
/// where the path cannot arrive: it then leads towards `end`, not always to the nearest place that can be reached.
/// Between corners, clamp a character to the ground.
///
/// - UF_ERROR_NOT_FOUND: there is no navmesh near `start` or `end` (see uf_path_options), or no such agent.
/// - UF_ERROR_BUFFER_TOO_SMALL: `points` holds the first `capacity` corners, and `count` is how many there are.
/// - UF_ERROR_LIMIT: the search reached max_search_nodes. The outputs hold the most promising start that it found.
///
/// Navmesh queries see each tile whole, while others are swapped. The navigator keeps one search memory for each query
/// that has run at the same time as others, and allocates nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_find_path(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    points: *mut uf_vec3,
    capacity: usize,
    count: *mut usize,
    complete: *mut bool,
) -> uf_status {
    let request = PathRequest { navigator, agent, ends: [start, end], options, count, complete };
    // SAFETY: the caller's promise.
    guard(|| unsafe { request.answer(output_slice(points, capacity, "points"), |corner| corner.position.into()) })
}

/// As uf_navigator_find_path, but each corner also tells of its area and of any off-mesh link that starts there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_find_path_corners(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    corners: *mut uf_path_corner,
    capacity: usize,
    count: *mut usize,
    complete: *mut bool,
) -> uf_status {
    let request = PathRequest { navigator, agent, ends: [start, end], options, count, complete };
    let convert = |PathCorner { position, area, link }| uf_path_corner {
        position: position.into(),
        area,
        link: link.unwrap_or(UF_NO_LINK),
        reserved: [0; 3],
    };
    // SAFETY: the caller's promise.
    guard(|| unsafe { request.answer(output_slice(corners, capacity, "corners"), convert) })
}

/// Gives the navmesh's nearest point, or UF_ERROR_NOT_FOUND. A polygon straight under or over the position, within the
/// agent's max_climb, counts as nearest. `area` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_nearest_point(
    navigator: *const uf_navigator,
    agent: u32,
    position: uf_vec3,
    options: *const uf_path_options,
    point: *mut uf_vec3,
    area: *mut u8,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, point) = (uf_navigator::get(navigator, "navigator")?, output(point, "point")?);
        let nearest = navigator.nearest_point(agent, position.into(), &read_options(options)?.to_core()?)?;
        point.write(nearest.0.into());
        if !area.is_null() {
            area.write(nearest.1);
        }
        Ok(())
    })
}

/// Walks straight along the navmesh, from its nearest point to `start`, until it is under or over `end` or meets a wall
/// or a closed area. It takes no off-mesh link. Where there are floors, compare the hit's height with that of `end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_raycast(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    hit: *mut uf_navmesh_hit,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, hit) = (uf_navigator::get(navigator, "navigator")?, output(hit, "hit")?);
        let walk = navigator.raycast(agent, start.into(), end.into(), &read_options(options)?.to_core()?)?;
        let (position, normal) = (walk.position.into(), walk.normal.into());
        hit.write(uf_navmesh_hit {
            position,
            normal,
            fraction: walk.fraction,
            blocked: walk.blocked,
            reserved: [0; 3],
        });
        Ok(())
    })
}

/// Picks evenly among the places on the navmesh that are within `radius` of `center`, in plan, and can be reached from
/// it inside that circle. The same seed on the same navmesh gives the same point. INFINITY is allowed. Gives
/// UF_ERROR_NOT_FOUND if there is no such place, and UF_ERROR_LIMIT if there are more polygons than max_search_nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_random_point(
    navigator: *const uf_navigator,
    agent: u32,
    center: uf_vec3,
    radius: f32,
    seed: u64,
    options: *const uf_path_options,
    point: *mut uf_vec3,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, point) = (uf_navigator::get(navigator, "navigator")?, output(point, "point")?);
        let options = read_options(options)?.to_core()?;
        point.write(navigator.random_point(agent, center.into(), radius, seed, &options)?.into());
        Ok(())
    })
}
