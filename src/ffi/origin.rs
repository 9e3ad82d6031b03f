//! Shifting the origin.

use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use super::tiles::{uf_tile, uf_tile_mesh};
use super::world::uf_world;
use crate::util::filter_guard::check_not_in_filter;

/// Where a world's origin is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_origin {
    /// The tile whose low corner it is, in Recast space.
    pub tile: uf_tile,
    /// In the world space of the first origin. Add it to a position to get one that no shift changes.
    pub position: [f64; 3],
}

/// Makes the low corner of tile `new_origin` the origin. The world's objects, water and focuses, its navigators' navmeshes
/// and links, and their crowds all move with it, and nothing is baked. A query on another thread sees all before or after.
///
/// Tiles keep their numbers, so {0, 0} goes back to the first origin. Empty your own dtNavMesh afterwards:
/// uf_navigator_take_changed_tiles then gives every tile again, as added. A tile past 2^30 either way, or one that would put
/// an object past the coordinate limit, gives UF_ERROR_LIMIT and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_shift_origin(world: *mut uf_world, new_origin: uf_tile) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.shift_origin(new_origin.into()))
}

/// Tells where the origin is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_origin(world: *const uf_world, origin: *mut uf_origin) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (world, origin) = unsafe { (uf_world::get(world, "world")?, output(origin, "origin")?) };
        check_not_in_filter()?;
        let (tile, position) = world.origin_and_position();
        origin.write(uf_origin { tile: tile.into(), position });
        Ok(())
    })
}

/// Gives the tile whose low corner a tile mesh's positions count from: the world's origin when you got the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_mesh_get_origin(mesh: *const uf_tile_mesh, origin: *mut uf_tile) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, origin) = unsafe { (uf_tile_mesh::get(mesh, "mesh")?, output(origin, "origin")?) };
        origin.write(mesh.origin().into());
        Ok(())
    })
}
