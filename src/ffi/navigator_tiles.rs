//! The navigator's tiles, for a host's own Detour and for its renderer.

use std::ffi::c_char;

use super::debug::optional_tile;
use super::navigator::uf_navigator;
use super::pointers::{Handle, input_text, output, output_array};
use super::status::{guard, uf_status};
use super::tiles::{uf_tile, uf_tile_change};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind};
use crate::tiles::TileChange;

/// The values for a dtNavMeshParams, in its order.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_detour_params {
    /// Always (0, 0, 0).
    pub origin: [f32; 3],
    /// In Recast space.
    pub tile_width: f32,
    /// The same as tile_width.
    pub tile_height: f32,
    /// maxTiles.
    pub max_tiles: i32,
    /// maxPolys.
    pub max_polygons: i32,
}

/// One triangle of a navmesh polygon, for drawing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navmesh_triangle {
    /// In world space, and counter-clockwise from above.
    pub corners: [uf_vec3; 3],
    /// The tile that it is in.
    pub tile: uf_tile,
    /// Its polygon's area.
    pub area: u8,
    /// Whether the side from each corner to the next is part of its polygon's outline. Draw those sides as lines.
    pub on_outline: [bool; 3],
}

/// Takes up to `capacity` of an agent's tiles whose bytes have changed, nearest the focus first; the rest wait.
/// For each, remove the tile from your dtNavMesh if it is there, and add what uf_navigator_get_tile_data now gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_take_changed_tiles(
    navigator: *mut uf_navigator,
    agent: u32,
    changes: *mut uf_tile_change,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise, and the two structs have one layout.
    guard(|| unsafe {
        let count = output(count, "count")?.write(0);
        let changes = output_array(changes.cast::<TileChange>(), capacity, "changes")?;
        *count = uf_navigator::get(navigator, "navigator")?.write_changed_tiles(agent, changes)?;
        Ok(())
    })
}

/// Gives a tile's unlinked bytes, for a stock dtNavMesh::addTile with origin (0, 0, 0). They are in Recast space.
/// Their header counts x and y from the world's origin tile, which is (0, 0) unless you shift it.
/// Walkable polygons and off-mesh links carry flag 1, and their areas. `size` is always set, also with
/// UF_ERROR_BUFFER_TOO_SMALL, and is 0 for a tile with no navmesh. While jobs run, a tile can grow between two calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_tile_data(
    navigator: *const uf_navigator,
    agent: u32,
    tile: uf_tile,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (size, bytes) = (output(size, "size")?.write(0), output_array(bytes, capacity, "bytes")?);
        uf_navigator::get(navigator, "navigator")?.write_tile_data(agent, tile.into(), bytes, size)
    })
}

/// Gives the parameters for a dtNavMesh that takes an agent's tiles. They have room for twice the tiles of the focus
/// square, or of the navmesh as it is now if that has more, so with no focus ask after the first bake.
///
/// A 32-bit ref has 22 bits for tiles and polygons together. Spare room for tiles gives way to the largest tile so far,
/// and if the navmesh as it is now does not fit, the status is UF_ERROR_LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_detour_params(
    navigator: *const uf_navigator,
    agent: u32,
    params: *mut uf_detour_params,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, params) = (uf_navigator::get(navigator, "navigator")?, output(params, "params")?);
        let values = navigator.detour_params(agent)?;
        params.write(uf_detour_params {
            origin: [0.0; 3],
            tile_width: values.tile_width,
            tile_height: values.tile_width,
            max_tiles: values.max_tiles as i32,
            max_polygons: values.max_polygons as i32,
        });
        Ok(())
    })
}

/// Gives an agent's navmesh as triangles to draw: those of one tile, or of all if `tile` is NULL. `count` is always set
/// to how many there are, also with UF_ERROR_BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_triangles(
    navigator: *const uf_navigator,
    agent: u32,
    tile: *const uf_tile,
    triangles: *mut uf_navmesh_triangle,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (count, mut buffer) = (output(count, "count")?.write(0), output_array(triangles, capacity, "triangles")?);
        let only = optional_tile(tile)?;
        uf_navigator::get(navigator, "navigator")?.for_each_triangle(agent, only, |triangle| {
            if *count < capacity {
                let (corners, tile) = (triangle.corners.map(Into::into), triangle.tile.into());
                let (area, on_outline) = (triangle.area, triangle.on_outline);
                buffer.set(*count, uf_navmesh_triangle { corners, tile, area, on_outline });
            }
            *count += 1;
        })?;
        if *count > capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "there are more triangles than the buffer's capacity"));
        }
        Ok(())
    })
}

/// As uf_world_dump_obj, for an agent's navmesh: that of one tile, or of all if `tile` is NULL. Links are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_dump_obj(
    navigator: *const uf_navigator,
    agent: u32,
    tile: *const uf_tile,
    utf8_path: *const c_char,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let navigator = uf_navigator::get(navigator, "navigator")?;
        navigator.dump_obj(agent, optional_tile(tile)?, input_text(utf8_path, "utf8_path")?)
    })
}
