//! The options of agents and walkers in a world's unit, and those of a capsule that is an agent's size.

use super::characters::{uf_ground_options, uf_move_options};
use super::crowd_walkers::uf_walker_options;
use super::navigator::uf_navigator;
use super::navigator_agents::uf_agent_options;
use super::options::{Growable, write_sized};
use super::pointers::Handle;
use super::status::{guard, uf_status};
use super::units::init_for_world;
use super::world::uf_world;
use crate::crowd::WalkerOptions;
use crate::navmesh::AgentOptions;

impl uf_agent_options {
    pub(super) fn in_unit(metres_per_unit: f32) -> Self {
        let AgentOptions { radius, height, max_climb, .. } = AgentOptions::in_unit(metres_per_unit);
        Self { radius, height, max_climb, ..Self::defaults() }
    }
}

impl uf_walker_options {
    pub(super) fn in_unit(metres_per_unit: f32) -> Self {
        let WalkerOptions { speed, acceleration, .. } = WalkerOptions::in_unit(metres_per_unit);
        Self { speed, acceleration, ..Self::defaults() }
    }
}

/// As uf_agent_options_init, with the lengths in the world's unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_init_agent_options(
    world: *const uf_world,
    options: *mut uf_agent_options,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_for_world(world, options, size, |world| uf_agent_options::in_unit(world.metres_per_unit())) }
}

/// As uf_walker_options_init, with the speed and the acceleration in the world's unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_init_walker_options(
    world: *const uf_world,
    options: *mut uf_walker_options,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_for_world(world, options, size, |world| uf_walker_options::in_unit(world.metres_per_unit())) }
}

/// Fills in the options with which a capsule of an agent's radius and height goes where that agent's paths lead. The sizes
/// are sizeof each struct. Either may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_character_options(
    navigator: *const uf_navigator,
    agent: u32,
    move_options: *mut uf_move_options,
    move_size: usize,
    ground_options: *mut uf_ground_options,
    ground_size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (for_moves, for_ground) = uf_navigator::get(navigator, "navigator")?.character_options(agent)?;
        if !move_options.is_null() {
            write_sized(for_moves.into(), move_options, move_size, "move_options")?;
        }
        if !ground_options.is_null() {
            write_sized(for_ground.into(), ground_options, ground_size, "ground_options")?;
        }
        Ok(())
    })
}
