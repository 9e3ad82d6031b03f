//! Off-mesh links.

use super::debug::write_list;
use super::navigator::{chosen, uf_navigator};
use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::Result;
use crate::navmesh::{LinkOptions, LinkState, MAX_CURVE_POINTS};

/// Stands for no off-mesh link.
pub const UF_NO_LINK: u32 = u32::MAX;
/// No link's curve has more points.
pub const UF_MAX_CURVE_POINTS: u32 = 16;
const _: () = assert!(MAX_CURVE_POINTS <= UF_MAX_CURVE_POINTS as usize);

/// How an off-mesh link may be used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_link_options {
    /// Set by uf_link_options_init.
    pub struct_size: u32,
    /// How far from each end the navmesh may be, in plan and in world units. Default: 0, which means twice each agent's
    /// radius plus three cells.
    pub radius: f32,
    /// Bit n keeps agent n from using the link, until that agent is removed. uf_navigator_set_link_excluded takes any
    /// agent. Default: 0.
    pub excluded_agents: u32,
    /// The area whose cost and filter apply to the link, from 1 to 63. 0 is not walkable, and is refused. Default: 63.
    pub area: u8,
    /// If true, the link leads only from its start to its end. Default: false.
    pub one_way: CBool,
    /// Must be 0.
    pub reserved: [u8; 2],
    /// What counts in place of the link's length, in world units, before the cost of its area. It may be far less than
    /// that length: give a teleporter 0.01 or so. Default: 0, which means its length.
    pub cost: f32,
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_link_options {
    fn defaults() -> Self {
        let (struct_size, area) = (size_of::<Self>() as u32, LinkOptions::default().area);
        Self { struct_size, radius: 0.0, excluded_agents: 0, area, one_way: false.into(), reserved: [0; 2], cost: 0.0 }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 2]
    }
}

impl uf_link_options {
    fn to_core(self) -> Result<LinkOptions> {
        Ok(LinkOptions {
            radius: chosen(self.radius),
            excluded_agents: self.excluded_agents,
            area: self.area,
            one_way: self.one_way.into(),
            cost: chosen(self.cost),
        })
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_link_options_init(options: *mut uf_link_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds an off-mesh link of any length, for a door, a jump, a ladder or a lift. It takes effect at once, with no bake.
/// `id` is yours to choose, except UF_NO_LINK, UF_DROP_LINK and UF_JUMP_LINK. The ends are in world space. The link is
/// joined while each end has navmesh within `radius` in plan, and within the agent's max_climb and a voxel in height.
/// Otherwise it lies idle.
///
/// The tiles for your own Detour hold a joined link, with `id` as its userId and its ends where they meet the navmesh, if
/// those are in one tile or in two that touch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_link(
    navigator: *mut uf_navigator,
    id: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_link_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let navigator = uf_navigator::get(navigator, "navigator")?;
        navigator.add_link(id, start.into(), end.into(), &read_options(options)?.to_core()?)
    })
}

/// As uf_navigator_add_link, but between two segments, as along a ledge, a wide ladder or a ford. The points of each may
/// be in either order, or be the same. A path crosses straight over, from a share of one segment to the same share of
/// the other, wherever that is shortest and both have navmesh within `radius`. Its corners give the very points.
///
/// Your own Detour gets a row of links with no width, at most four cells apart, which all have `id` as their userId.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_wide_link(
    navigator: *mut uf_navigator,
    id: u32,
    start_a: uf_vec3,
    start_b: uf_vec3,
    end_a: uf_vec3,
    end_b: uf_vec3,
    options: *const uf_link_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let navigator = uf_navigator::get(navigator, "navigator")?;
        let [start, end] = [[start_a, start_b], [end_a, end_b]].map(|segment| segment.map(Into::into));
        navigator.add_wide_link(id, start, end, &read_options(options)?.to_core()?)
    })
}

/// Removes an off-mesh link at once, with no bake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_remove_link(navigator: *mut uf_navigator, id: u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.remove_link(id) })
}

/// Switches an off-mesh link on or off at once, with no bake, as for a door that is locked. A new link is on. One that
/// is off is left out of the tiles for your own Detour.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_set_link_enabled(
    navigator: *mut uf_navigator,
    id: u32,
    enabled: bool,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.set_link_enabled(id, enabled) })
}

/// Keeps one agent from using an off-mesh link, or lets it again, at once and with no bake. The exclusion goes with the
/// agent: a later one that gets its number may use the link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_set_link_excluded(
    navigator: *mut uf_navigator,
    id: u32,
    agent: u32,
    excluded: bool,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.set_link_excluded(id, agent, excluded) })
}

/// What has become of an off-mesh link on one agent's navmesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_link_state {
    /// Where the link's start meets the navmesh, in world space. Zero if it does not.
    pub start: uf_vec3,
    /// The same for its end.
    pub end: uf_vec3,
    /// Whether the start has navmesh within reach.
    pub start_on_navmesh: bool,
    /// Whether the end has.
    pub end_on_navmesh: bool,
    /// Whether both have, and the link does not exclude the agent.
    pub joined: bool,
    /// Whether the link is switched on. Paths use a link that is both joined and enabled.
    pub enabled: bool,
}

/// Tells whether an off-mesh link is joined to an agent's navmesh, and if not, which end lacks navmesh. For a wide
/// link, the state has one crossing near its middle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_link_state(
    navigator: *const uf_navigator,
    agent: u32,
    id: u32,
    state: *mut uf_link_state,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, state) = (uf_navigator::get(navigator, "navigator")?, output(state, "state")?);
        let LinkState { start, end, joined, enabled } = navigator.link_state(agent, id)?;
        state.write(uf_link_state {
            start: start.unwrap_or_default().into(),
            end: end.unwrap_or_default().into(),
            start_on_navmesh: start.is_some(),
            end_on_navmesh: end.is_some(),
            joined,
            enabled,
        });
        Ok(())
    })
}

/// Gives the way that an agent's feet take along a link, as points with straight pieces between them. `link` and `start`
/// are those of a path's corner, and `end` is the next corner's position. For a drop or a jump, it is the curve on which
/// the agent's whole body was tested, and which walkers follow. Ground near an end may be up to a step higher than the
/// curve, and is then walked on. Your own links are straight.
///
/// `count` is always set. A `capacity` of UF_MAX_CURVE_POINTS is enough, and less may give UF_ERROR_BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_link_curve(
    navigator: *const uf_navigator,
    agent: u32,
    link: u32,
    start: uf_vec3,
    end: uf_vec3,
    points: *mut uf_vec3,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        write_list((points, "points"), capacity, count, || {
            uf_navigator::get(navigator, "navigator")?.link_curve(agent, link, start.into(), end.into())
        })
    }
}
