//! The sizes of character that a navigator bakes for.

use super::navigator::uf_navigator;
use super::options::{Growable, init_options, read_options};
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use crate::navigator::AgentOptions;

/// The size of the characters that share a navmesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_agent_options {
    /// Set by uf_agent_options_init.
    pub struct_size: u32,
    /// How far the navmesh keeps from walls and drops, in world units. Rounded up to cells, it must be at least 3
    /// less than the world's border_size. Default: 0.6.
    pub radius: f32,
    /// The room needed above the ground, in world units. It must be at least 3 voxels. Default: 2.
    pub height: f32,
    /// The highest step, in world units. It is at most `height`, and the two together are at most 255 voxels.
    /// Default: 0.9.
    pub max_climb: f32,
    /// The steepest walkable ground, above 0 and at most 90. Default: 45.
    pub max_slope_degrees: f32,
    /// Under water no deeper than this, in world units, the agent walks on the bed, which keeps its own area.
    /// Default: 0.
    pub wade_depth: f32,
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_agent_options {
    fn defaults() -> Self {
        let AgentOptions { radius, height, max_climb, max_slope_degrees, wade_depth, .. } = AgentOptions::default();
        Self { struct_size: size_of::<Self>() as u32, radius, height, max_climb, max_slope_degrees, wade_depth }
    }
}

impl uf_agent_options {
    fn to_core(self) -> AgentOptions {
        let Self { radius, height, max_climb, max_slope_degrees, wade_depth, .. } = self;
        AgentOptions { radius, height, max_climb, max_slope_degrees, wade_depth, ..AgentOptions::default() }
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_agent_options_init(options: *mut uf_agent_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds a size of character, with a navmesh of its own, at any time. Agents are numbered from 0, up to 32 of them.
/// The next update queues the new agent's tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_agent(
    navigator: *mut uf_navigator,
    options: *const uf_agent_options,
    agent: *mut u32,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, agent) = (uf_navigator::get(navigator, "navigator")?, output(agent, "agent")?);
        agent.write(navigator.add_agent(&read_options(options)?.to_core())?);
        Ok(())
    })
}
