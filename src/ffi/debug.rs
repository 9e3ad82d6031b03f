//! Geometry for a host's renderer, and OBJ files.

use std::ffi::c_char;

use super::mesh::uf_mesh;
use super::pointers::{Handle, input, input_text, output, output_array};
use super::status::{guard, uf_status};
use super::tiles::uf_tile;
use super::types::uf_vec3;
use super::world::uf_world;
use crate::bvh::BvhBox;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::Tile;
use crate::util::overdraft::fallibly;
use crate::world::{TileOutline, TileTriangle};

/// One box of a BVH, for drawing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_bvh_box {
    /// The low corner.
    pub min: uf_vec3,
    /// The high corner.
    pub max: uf_vec3,
    /// 0 for the box round everything, and one more for each box that it is inside.
    pub depth: u32,
    /// Whether it holds triangles or an object, and no further boxes.
    pub is_leaf: bool,
    /// Always 0.
    pub reserved: [u8; 3],
}

impl From<BvhBox> for uf_bvh_box {
    fn from(BvhBox { min, max, depth, is_leaf }: BvhBox) -> Self {
        Self { min: min.into(), max: max.into(), depth, is_leaf, reserved: [0; 3] }
    }
}

/// A tile's square without its border, for drawing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_tile_outline {
    /// In world space, and counter-clockwise from above.
    pub corners: [uf_vec3; 4],
    /// The tile.
    pub tile: uf_tile,
}

impl From<TileOutline> for uf_tile_outline {
    fn from(TileOutline { corners, tile }: TileOutline) -> Self {
        Self { corners: corners.map(Into::into), tile: tile.into() }
    }
}

/// One triangle of a tile mesh, for drawing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_tile_triangle {
    /// In world space, and counter-clockwise from the front.
    pub corners: [uf_vec3; 3],
    /// Its area, before any slope test.
    pub area: u8,
    /// Always 0.
    pub reserved: [u8; 3],
}

impl From<TileTriangle> for uf_tile_triangle {
    fn from(TileTriangle { corners, area }: TileTriangle) -> Self {
        Self { corners: corners.map(Into::into), area, reserved: [0; 3] }
    }
}

/// Copies as much of a list as fits to the array that C calls `name`, and sets `count` to its whole length.
pub(super) unsafe fn write_list<
    Item,
    Out: Copy + From<Item>,
    List: IntoIterator<Item = Item, IntoIter: ExactSizeIterator>,
>(
    (array, name): (*mut Out, &'static str),
    capacity: usize,
    count: *mut usize,
    list: impl FnOnce() -> Result<List>,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (count, mut array) = unsafe { (output(count, "count")?.write(0), output_array(array, capacity, name)?) };
        let list = fallibly(list)?.into_iter();
        *count = list.len();
        array.slots().zip(list).for_each(|(mut place, item)| place.set(item.into()));
        if *count > capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "has room for only part of the list").about(name));
        }
        Ok(())
    })
}

/// A tile, where NULL stands for all of them.
pub(super) unsafe fn optional_tile(tile: *const uf_tile) -> Result<Option<Tile>> {
    // SAFETY: the caller's promise.
    Ok(if tile.is_null() { None } else { Some(Tile::from(*unsafe { input(tile, "tile") }?)) })
}

/// Gives the boxes of a mesh's BVH in the mesh's own space, down to `max_depth`, each before those inside it.
///
/// `count` is always set to how many there are. If that is past `capacity`, `boxes` holds the first of them and the
/// status is UF_ERROR_BUFFER_TOO_SMALL. The other lists for drawing work the same way, and all of them allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_get_bvh_boxes(
    mesh: *const uf_mesh,
    max_depth: u32,
    boxes: *mut uf_bvh_box,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { write_list((boxes, "boxes"), capacity, count, || Ok(uf_mesh::get(mesh, "mesh")?.bvh_boxes(max_depth))) }
}

/// As uf_mesh_get_bvh_boxes, for the tree over a world's objects, in world space. A leaf is an object that queries see.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_bvh_boxes(
    world: *const uf_world,
    max_depth: u32,
    boxes: *mut uf_bvh_box,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { write_list((boxes, "boxes"), capacity, count, || uf_world::get(world, "world")?.bvh_boxes(max_depth)) }
}

/// Gives the tile that a position in world space is over or under, whether or not it is active or has content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_tile_at(
    world: *const uf_world,
    position: uf_vec3,
    tile: *mut uf_tile,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        output(tile, "tile")?.write(uf_world::get(world, "world")?.tile_at(position.into())?.into());
        Ok(())
    })
}

/// Gives the tiles that you or a navigator took as added, and not since as removed, by x and then y. Each is a level
/// square at `height` along the up axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_tile_grid(
    world: *const uf_world,
    height: f32,
    outlines: *mut uf_tile_outline,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { write_list((outlines, "outlines"), capacity, count, || uf_world::get(world, "world")?.tile_grid(height)) }
}

/// Gives the triangles of uf_world_get_tile_mesh in world space: what Recast is given for that tile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_tile_triangles(
    world: *mut uf_world,
    tile: uf_tile,
    triangles: *mut uf_tile_triangle,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        let list = || uf_world::get(world, "world")?.tile_triangles(tile.into());
        write_list((triangles, "triangles"), capacity, count, list)
    }
}

/// Writes an OBJ file in Recast space, for RecastDemo or Blender: one tile's mesh or, if `tile` is NULL, every object
/// that tiles are made from, whatever the focus, except unbounded water. Faces of area n have the material `area_n`.
///
/// It replaces any file at that path. UF_ERROR_IO may leave part of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_dump_obj(
    world: *mut uf_world,
    tile: *const uf_tile,
    utf8_path: *const c_char,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        uf_world::get(world, "world")?.dump_obj(optional_tile(tile)?, input_text(utf8_path, "utf8_path")?)
    })
}
