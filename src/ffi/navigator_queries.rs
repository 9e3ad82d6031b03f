//! Queries on the navmesh round one place.

use super::navigator::uf_navigator;
use super::navigator_paths::uf_path_options;
use super::options::read_options;
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use super::types::uf_vec3;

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
