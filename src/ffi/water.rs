//! Water, going into a world and coming out in tile meshes.

use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use super::tiles::uf_tile_mesh;
use super::types::same_layout;
use super::world::uf_world;
use crate::error::Result;
use crate::tiles::TileWater;
use crate::world::WaterOptions;

/// A level water surface, in world space.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_water_options {
    /// Set by uf_water_options_init.
    pub struct_size: u32,
    /// The height of the surface. Default: 0.
    pub level: f32,
    /// The rectangle's low corner: x and z, or x and y in a Z-up world. Set min and max, or `unbounded`.
    pub min: [f32; 2],
    /// The rectangle's high corner.
    pub max: [f32; 2],
    /// The area of the surface: 0 (not walkable) to 63. Default: 62.
    pub area: u8,
    /// If true, it is a sea with no rectangle: it joins the tiles that have other content, and creates none.
    /// Default: false.
    pub unbounded: CBool,
    /// Must be 0.
    pub reserved: [u8; 2],
}

// SAFETY: numbers, with no padding.
unsafe impl Growable for uf_water_options {
    fn defaults() -> Self {
        let WaterOptions { level, area, .. } = WaterOptions::default();
        let struct_size = size_of::<Self>() as u32;
        Self { struct_size, level, min: [0.0; 2], max: [0.0; 2], area, unbounded: false.into(), reserved: [0; 2] }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 2]
    }
}

pub(super) unsafe fn read_water_options(options: *const uf_water_options) -> Result<WaterOptions> {
    // SAFETY: the caller's promise.
    let uf_water_options { level, min, max, area, unbounded, .. } = unsafe { read_options(options) }?;
    Ok(WaterOptions { level, rect: (!bool::from(unbounded)).then_some([min, max]), area })
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_water_options_init(options: *mut uf_water_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Adds water, as an object that only tiles see: its surface is two triangles in each tile mesh. It shares ids with
/// other objects. uf_world_set_object_area and uf_world_remove_object work on it, but it cannot be moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_add_water(
    world: *mut uf_world,
    id: u64,
    options: *const uf_water_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world")?.add_water(id, &read_water_options(options)?) })
}

/// The part of a body of water that lies in a tile and its border, in Recast space.
#[repr(C)]
pub struct uf_tile_water {
    /// The lowest x and z.
    pub min: [f32; 2],
    /// The highest x and z.
    pub max: [f32; 2],
    /// The y of the surface.
    pub level: f32,
    /// The area of the surface.
    pub area: u8,
    /// Always 0.
    pub reserved: [u8; 3],
}
same_layout!(uf_tile_water, TileWater, min, max, level, area);

/// Gives the water in a tile, in order of id, for marking the ground beneath it. The array is valid while the tile
/// mesh is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_mesh_get_water(
    mesh: *const uf_tile_mesh,
    water: *mut *const uf_tile_water,
    count: *mut usize,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, water, count) =
            unsafe { (uf_tile_mesh::get(mesh, "mesh")?, output(water, "water")?, output(count, "count")?) };
        water.write(mesh.water().as_ptr().cast());
        count.write(mesh.water().len());
        Ok(())
    })
}
