//! The sizes of character that a navigator bakes for.

use super::navigator::{chosen, uf_navigator};
use super::options::{Growable, init_options, read_options_or};
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use crate::navmesh::{AgentOptions, DROP_LINK, JUMP_LINK};

/// In a path's corner, and as a userId in Detour: a link that the navigator made for a drop from a ledge.
pub const UF_DROP_LINK: u32 = 0xffff_fffe;
/// The same for a jump over a gap, or up on to a ledge.
pub const UF_JUMP_LINK: u32 = 0xffff_fffd;
const _: () = assert!(UF_DROP_LINK == DROP_LINK && UF_JUMP_LINK == JUMP_LINK);

/// A character's size, and how it gets about. Agents with equal options share one navmesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_agent_options {
    /// Set by uf_agent_options_init.
    pub struct_size: u32,
    /// How far the navmesh keeps from walls and drops, in world units. Default: 0.6.
    pub radius: f32,
    /// The room needed above the ground, in world units. Default: 2.
    pub height: f32,
    /// The highest step, in world units. It is at most `height`. Default: 0.4, as for moves, or `height` if that is less.
    pub max_climb: f32,
    /// The steepest walkable ground, above 0 and at most 90. Default: 45.
    pub max_slope_degrees: f32,
    /// Under water no deeper than this, in world units, the agent walks on the bed, which keeps its own area.
    /// Default: 0.
    pub wade_depth: f32,
    /// How far it may jump down, in world units. The navigator makes those links itself. Default: 0, none.
    pub max_drop: f32,
    /// The widest gap, from ledge to ledge, that it may jump, in world units. The navigator makes those links itself.
    /// Default: 0, none.
    pub max_jump: f32,
    /// The area of those drop and jump links, for costs and filters, from 1 to 63. 0 means the default. Default: 61.
    pub jump_area: u8,
    /// Must be 0.
    pub reserved: [u8; 3],
    /// The highest ledge that it may jump or climb on to, in world units. The navigator makes those links itself, and
    /// they are UF_JUMP_LINK too. Default: 0, none.
    pub max_jump_up: f32,
    /// How far under the surface a swimmer's feet are, in world units. Default: 0.
    pub swim_depth: f32,
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_agent_options {
    fn defaults() -> Self {
        let agent: AgentOptions = AgentOptions::default();
        Self {
            struct_size: size_of::<Self>() as u32,
            radius: agent.radius,
            height: agent.height,
            max_climb: agent.max_climb,
            max_slope_degrees: agent.max_slope_degrees,
            wade_depth: agent.wade_depth,
            max_drop: agent.max_drop,
            max_jump: agent.max_jump,
            jump_area: agent.jump_area,
            reserved: [0; 3],
            max_jump_up: agent.max_jump_up,
            swim_depth: agent.swim_depth,
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 3]
    }
}

impl uf_agent_options {
    fn to_core(self) -> AgentOptions {
        AgentOptions {
            radius: self.radius,
            height: self.height,
            max_climb: self.max_climb,
            max_slope_degrees: self.max_slope_degrees,
            wade_depth: self.wade_depth,
            max_drop: self.max_drop,
            max_jump: self.max_jump,
            jump_area: chosen(self.jump_area).unwrap_or(AgentOptions::default().jump_area),
            max_jump_up: self.max_jump_up,
            swim_depth: self.swim_depth,
        }
    }
}

/// Fills in the defaults, in metres. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_agent_options_init(options: *mut uf_agent_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds an agent at any time, and gives it the lowest number that is free, from 0. If another agent has equal options,
/// the two share a navmesh and nothing is baked. Otherwise the next update queues the tiles. There may be 32 different
/// sets of options at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_agent(
    navigator: *mut uf_navigator,
    options: *const uf_agent_options,
    agent: *mut u32,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, agent) = (uf_navigator::get(navigator, "navigator")?, output(agent, "agent")?);
        let options = read_options_or(options, || uf_agent_options::in_unit(navigator.grid().metres_per_unit))?;
        agent.write(navigator.add_agent(&options.to_core())?);
        Ok(())
    })
}

/// Removes an agent, whose number may then be given out again. A navmesh goes with the last agent or walker that
/// uses it. An unknown agent gives UF_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_remove_agent(navigator: *mut uf_navigator, agent: u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator") }?.remove_agent(agent))
}
