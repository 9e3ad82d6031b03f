//! Options whose defaults follow a world's unit and axis, or an agent's size.

use super::characters::{uf_ground_options, uf_move_options};
use super::mesh::uf_mesh_options;
use super::options::{Growable, write_sized};
use super::pointers::Handle;
use super::status::{guard, uf_status};
use super::types::{UF_UP_Y, UF_UP_Z};
use super::world::uf_world;
use crate::geometry::UpAxis;
use crate::query::{GroundOptions, MoveOptions};
use crate::util::filter_guard::check_not_in_filter;
use crate::world::World;

/// The body of every `uf_world_init_X_options`.
pub(super) unsafe fn init_for_world<T: Growable>(
    world: *const uf_world,
    options: *mut T,
    size: usize,
    defaults: impl FnOnce(&World) -> T,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        check_not_in_filter()?;
        write_sized(defaults(uf_world::get(world, "world")?), options, size, "options")
    })
}

/// As uf_mesh_options_init, with the world's up axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_init_mesh_options(
    world: *const uf_world,
    options: *mut uf_mesh_options,
    size: usize,
) -> uf_status {
    let up_axis = |world: &World| if world.up_axis() == UpAxis::Y { UF_UP_Y } else { UF_UP_Z };
    // SAFETY: the caller's promise.
    unsafe {
        init_for_world(world, options, size, |world| uf_mesh_options {
            up_axis: up_axis(world),
            ..Growable::defaults()
        })
    }
}

/// As uf_ground_options_init, with the lengths in the world's unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_init_ground_options(
    world: *const uf_world,
    options: *mut uf_ground_options,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_for_world(world, options, size, |world| GroundOptions::in_unit(world.metres_per_unit()).into()) }
}

/// As uf_move_options_init, with the lengths in the world's unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_init_move_options(
    world: *const uf_world,
    options: *mut uf_move_options,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_for_world(world, options, size, |world| MoveOptions::in_unit(world.metres_per_unit()).into()) }
}
