//! Queries on the navmesh round one place.

use super::navigator::uf_navigator;
use super::navigator_paths::uf_path_options;
use super::options::read_options;
use super::pointers::{Handle, input_slice, output};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::navmesh::{NavmeshRayHit, NavmeshWall};

/// Where a straight walk or a move along the navmesh ends.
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

impl From<NavmeshRayHit> for uf_navmesh_hit {
    fn from(NavmeshRayHit { position, normal, fraction, blocked }: NavmeshRayHit) -> Self {
        Self { position: position.into(), normal: normal.into(), fraction, blocked, reserved: [0; 3] }
    }
}

/// The nearest point of the navmesh's edge.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navmesh_wall {
    /// On the wall. Zero if none was found.
    pub position: uf_vec3,
    /// The level, unit direction from there to the walker, or the wall's normal for a walker on it. Zero if none was
    /// found.
    pub normal: uf_vec3,
    /// In plan and in world units. It is max_distance if no wall was found.
    pub distance: f32,
    /// Whether there is a wall within max_distance.
    pub found: bool,
    /// Always 0.
    pub reserved: [u8; 3],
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
        hit.write(navigator.raycast(agent, start.into(), end.into(), &read_options(options)?.to_core()?)?.into());
        Ok(())
    })
}

/// Moves along the navmesh towards `end`, for a frame's step of a character that has no collision shape. It starts as
/// uf_navigator_raycast does, and then slides along walls for as long as that leads nearer to `end`. It covers no more
/// ground than the straight walk would have. In `hit`, `position` is where the move ends, `blocked` tells whether it
/// met a wall, `fraction` is that of the first wall, and `normal` is that of the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_move_along(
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
        hit.write(navigator.move_along(agent, start.into(), end.into(), &read_options(options)?.to_core()?)?.into());
        Ok(())
    })
}

/// Gives the nearest edge of the navmesh or of a closed area, within `max_distance` of the navmesh's nearest point to
/// `position`. INFINITY is allowed. Walls on other floors do not count. The navmesh already keeps the agent's radius
/// from the true walls, so the distance is how much room the agent has to spare.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_nearest_wall(
    navigator: *const uf_navigator,
    agent: u32,
    position: uf_vec3,
    max_distance: f32,
    options: *const uf_path_options,
    wall: *mut uf_navmesh_wall,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, wall) = (uf_navigator::get(navigator, "navigator")?, output(wall, "wall")?);
        let nearest =
            navigator.nearest_wall(agent, position.into(), max_distance, &read_options(options)?.to_core()?)?;
        let none = NavmeshWall { position: [0.0; 3], normal: [0.0; 3], distance: max_distance };
        let (NavmeshWall { position, normal, distance }, found) = (nearest.unwrap_or(none), nearest.is_some());
        wall.write(uf_navmesh_wall {
            position: position.into(),
            normal: normal.into(),
            distance,
            found,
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

/// Says where characters enter the level, such as its spawn points, in world space. While there are any, navmesh that none
/// of them leads to, on foot or by links, is left out of every query, and out of what is drawn. It comes back as soon as a
/// way opens. A count of 0 goes back to the whole navmesh. Each point stands for the navmesh that
/// uf_navigator_nearest_point finds from there with no options. The tiles for your own Detour stay whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_set_entry_points(
    navigator: *mut uf_navigator,
    points: *const uf_vec3,
    count: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let navigator = uf_navigator::get(navigator, "navigator")?;
        navigator.replace_entry_points(input_slice(points, count, "points")?.iter().map(|&point| point.into()))
    })
}
