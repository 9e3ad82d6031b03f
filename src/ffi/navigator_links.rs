//! Off-mesh links.

use super::navigator::{chosen, uf_navigator};
use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::Handle;
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::Result;
use crate::navigator::LinkOptions;

/// Stands for no off-mesh link.
pub const UF_NO_LINK: u32 = u32::MAX;

/// How an off-mesh link may be used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_link_options {
    /// Set by uf_link_options_init.
    pub struct_size: u32,
    /// How far from each end the navmesh may be, in plan and in world units. Default: 0, which means twice each agent's
    /// radius plus three cells.
    pub radius: f32,
    /// Bit n keeps agent n from using the link. Default: 0.
    pub excluded_agents: u32,
    /// The area whose cost and filter apply to the link, from 1 to 63. 0 is not walkable, and is refused. Default: 63.
    pub area: u8,
    /// If true, the link leads only from its start to its end. Default: false.
    pub one_way: CBool,
    /// Must be 0.
    pub reserved: [u8; 2],
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_link_options {
    fn defaults() -> Self {
        let (struct_size, area) = (size_of::<Self>() as u32, LinkOptions::default().area);
        Self { struct_size, radius: 0.0, excluded_agents: 0, area, one_way: false.into(), reserved: [0; 2] }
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
        })
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_link_options_init(options: *mut uf_link_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds an off-mesh link, for a door, a jump or a ladder, and queues its tiles. `id` is yours to choose, except
/// UF_NO_LINK, and is the userId in Detour. The ends are in world space, in one tile or in two that touch (else
/// UF_ERROR_LIMIT). The link works while each end has navmesh in its own tile, within `radius` in plan and within the
/// agent's max_climb in height.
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

/// Removes an off-mesh link, and queues its tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_remove_link(navigator: *mut uf_navigator, id: u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.remove_link(id) })
}
