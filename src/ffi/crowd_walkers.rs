//! Adding walkers, and telling them what to do.

use super::crowd::uf_crowd;
use super::navigator::chosen;
use super::options::{CBool, Growable, init_options, read_options_or};
use super::pointers::{Handle, input_slice};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::crowd::{Crowd, WalkerOptions};
use crate::error::Result;

/// How one walker moves. Lengths are in world units.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_walker_options {
    /// Set by uf_walker_options_init.
    pub struct_size: u32,
    /// Its top speed in plan, in units a second. With 0, it stays put and others go round it. Default: 3.5.
    pub speed: f32,
    /// How quickly it speeds up, brakes and turns, in units a second squared. Only a wall or another's body stops it
    /// sooner. Default: 8.
    pub acceleration: f32,
    /// It stops, and has arrived, when this much of its path is left. Default: 0.
    pub stop_distance: f32,
    /// How far to look for navmesh round its positions and targets, in plan. Default: 0, which means twice the agent's
    /// radius plus three cells.
    pub search_radius: f32,
    /// How far to look above and below them. Default: 0, which means twice the agent's height.
    pub search_height: f32,
    /// Of two walkers, the one with the lower priority gives way. One at rest steps aside only for those whose priority
    /// is at least its own. Default: 0.
    pub priority: u8,
    /// If true, it waits at the start of each off-mesh link until you call uf_crowd_finish_link. Default: false.
    pub manual_links: CBool,
    /// Must be 0.
    pub reserved: [u8; 6],
    /// Bit n closes area n, as if it had no navmesh. Default: 0.
    pub excluded_areas: u64,
    /// The cost of a unit of length in each area, as in uf_path_options. Default: 1 each.
    pub area_costs: [f32; 64],
    /// How far it can turn in a second. It then moves only the way that it faces, and slows down to turn. Default: 0,
    /// which lets it move in any direction at once.
    pub turn_rate_degrees: f32,
    /// If true, an update does not move it. Move it by its velocity yourself, as by root motion or physics, and then
    /// call uf_crowd_set_positions. Its links are manual. Default: false.
    pub moved_by_host: CBool,
    /// From 0 to 31. See uf_crowd_set_avoidance. Default: 0.
    pub avoidance_layer: u8,
    /// Must be 0.
    pub reserved_2: [u8; 2],
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_walker_options {
    fn defaults() -> Self {
        let options = WalkerOptions::default();
        Self {
            struct_size: size_of::<Self>() as u32,
            speed: options.speed,
            acceleration: options.acceleration,
            stop_distance: options.stop_distance,
            search_radius: 0.0,
            search_height: 0.0,
            priority: options.priority,
            manual_links: options.manual_links.into(),
            moved_by_host: options.moved_by_host.into(),
            avoidance_layer: options.avoidance_layer,
            turn_rate_degrees: options.turn_rate_degrees,
            excluded_areas: options.excluded_areas,
            area_costs: options.area_costs,
            reserved: [0; 6],
            reserved_2: [0; 2],
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 6] || self.reserved_2 != [0; 2]
    }
}

impl uf_walker_options {
    fn to_core(self) -> WalkerOptions {
        WalkerOptions {
            speed: self.speed,
            acceleration: self.acceleration,
            priority: self.priority,
            manual_links: self.manual_links.into(),
            stop_distance: self.stop_distance,
            search_radius: chosen(self.search_radius),
            search_height: chosen(self.search_height),
            moved_by_host: self.moved_by_host.into(),
            avoidance_layer: self.avoidance_layer,
            turn_rate_degrees: self.turn_rate_degrees,
            excluded_areas: self.excluded_areas,
            area_costs: self.area_costs.map(|cost| chosen(cost).unwrap_or(1.0)),
        }
    }
}

unsafe fn read_walker_options(options: *const uf_walker_options, crowd: &Crowd) -> Result<WalkerOptions> {
    // SAFETY: the caller's promise.
    Ok(unsafe { read_options_or(options, || uf_walker_options::in_unit(crowd.metres_per_unit())) }?.to_core())
}

/// Fills in the defaults, in metres. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_walker_options_init(options: *mut uf_walker_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds an idle walker at the navmesh's nearest point to `position`. It has its agent's size. You choose `id`.
/// UF_ERROR_NOT_FOUND means that there is no navmesh near `position`, or no such agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_add(
    crowd: *mut uf_crowd,
    id: u64,
    agent: u32,
    position: uf_vec3,
    options: *const uf_walker_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let crowd: &Crowd = uf_crowd::get(crowd, "crowd")?;
        crowd.add(id, agent, position.into(), &read_walker_options(options, crowd)?)
    })
}

/// Removes a walker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_remove(crowd: *mut uf_crowd, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.remove(id) })
}

/// Replaces a walker's options, as when it breaks into a run. It plans again if its areas or their costs have changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_walker_options(
    crowd: *mut uf_crowd,
    id: u64,
    options: *const uf_walker_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let crowd: &Crowd = uf_crowd::get(crowd, "crowd")?;
        crowd.set_walker_options(id, &read_walker_options(options, crowd)?)
    })
}

/// Sends a walker to the navmesh's nearest point to `target`, or gives UF_ERROR_NOT_FOUND if there is none nearby.
/// A later update plans its path. Until then it keeps to its last one, so a target may move every frame.
///
/// A target on a movable object moves with it. One in a tile that has no navmesh is taken too, if the tile has geometry
/// or the world has a focus or a tile rectangle: the walker goes as near as it can, and goes on as tiles arrive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_target(crowd: *mut uf_crowd, id: u64, target: uf_vec3) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.set_target(id, target.into()) })
}

/// Has a walker keep to a velocity in place of a target, as far as its speed, the others and the navmesh allow. It
/// takes no links. The upward part is ignored. Zero makes it idle: it brakes, or first finishes the link that it is on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_velocity(crowd: *mut uf_crowd, id: u64, velocity: uf_vec3) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.set_velocity(id, velocity.into()) })
}

/// Puts a walker at the navmesh's nearest point to `position`, at rest and off any link. It keeps its target or its
/// wanted velocity. UF_ERROR_NOT_FOUND also means that there is no navmesh near `position`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_teleport(crowd: *mut uf_crowd, id: u64, position: uf_vec3) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.teleport(id, position.into()) })
}

/// Puts a walker that is UF_WALKER_ON_LINK at the link's end, from where it walks on. Call it when your own animation
/// has ended. For a walker in any other state, it gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_finish_link(crowd: *mut uf_crowd, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.finish_link(id) })
}

/// Has a walker that is UF_WALKER_ON_LINK give up the link and its order, so that it ends idle at the link's start. One
/// that has set out goes back along the link. For a walker in any other state, it gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_leave_link(crowd: *mut uf_crowd, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.leave_link(id) })
}

/// Turns a walker at once to face a direction, of any length. The upward part is ignored, and a direction with no other
/// gives UF_ERROR_INVALID_ARGUMENT. A new walker faces +x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_heading(crowd: *mut uf_crowd, id: u64, direction: uf_vec3) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.set_heading(id, direction.into()) })
}

/// Has a walker plan its path again, and forget the ways round others that it has taken. It keeps walking meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_replan(crowd: *mut uf_crowd, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.replan(id) })
}

/// Tells the crowd where the feet of some walkers with moved_by_host now are. They need not be on the navmesh. A bad id
/// or position is skipped, the rest are taken, and the status and message name the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_positions(
    crowd: *mut uf_crowd,
    ids: *const u64,
    positions: *const uf_vec3,
    count: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (crowd, ids) = (uf_crowd::get(crowd, "crowd")?, input_slice(ids, count, "ids")?);
        crowd.set_positions(ids, input_slice(positions.cast(), count, "positions")?)
    })
}
