//! The world handle and its edits.

use std::sync::Arc;

use super::mesh::uf_mesh;
use super::options::{CBool, Growable, init_options, read_options, write_sized};
use super::pointers::{Handle, input, input_slice, output, output_handle};
use super::status::{guard, uf_status};
use super::types::{UF_UP_Y, uf_transform, up_axis_from};
use crate::error::{Error, Result};
use crate::geometry::Transform;
use crate::world::{ObjectOptions, ObjectUsage, World, WorldOptions};

/// Placed meshes. One edit feeds both the queries and the tiles.
pub struct uf_world;

impl Handle for uf_world {
    type Target = World;
}

/// A world's units and tiles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_world_options {
    /// Set by uf_world_options_init.
    pub struct_size: u32,
    /// Which way is up. Recast space is Y-up, so a Z-up point (x, y, z) becomes (x, z, -y) there. Default: UF_UP_Y.
    pub up_axis: u32,
    /// Recast space is world space times this, and times metres_per_unit. Default: 1.
    pub recast_scale: f32,
    /// The side of a cell, in Recast space. Smaller cells give a finer navmesh and slower bakes. Default: 0.3.
    pub cell_size: f32,
    /// The side of a tile in cells, at most 4096. Tile (i, j) starts at Recast x = i * tile_size * cell_size, and z
    /// likewise. Smaller tiles are quicker to rebuild, and there are more of them. Default: 64.
    pub tile_size: u32,
    /// How many cells a tile mesh reaches past its tile, at most 1024. Your own Recast needs the widest agent's radius in
    /// cells, plus 3. A navigator takes what it needs by itself. Default: 8.
    pub border_size: u32,
    /// Sizes the square of active tiles once a focus is set: see uf_world_set_focus. At most 2^20. Default: 1024.
    pub max_tiles: u32,
    /// How many frames an object whose moves are held back must rest for before its tiles show its true pose. 0 turns
    /// that off. See uf_world_report_navmesh. Default: 30.
    pub settle_after: u32,
    /// The length of a world unit in metres, such as 0.0254 for inches. The default lengths then follow: those of NULL
    /// options, and those that uf_world_init_move_options and its like give. 0 means the default. Default: 1.
    pub metres_per_unit: f32,
}

// SAFETY: four-byte numbers, with no padding.
unsafe impl Growable for uf_world_options {
    fn defaults() -> Self {
        let WorldOptions {
            metres_per_unit,
            recast_scale,
            cell_size,
            tile_size,
            border_size,
            max_tiles,
            settle_after,
            ..
        } = WorldOptions::default();
        let (struct_size, up_axis) = (size_of::<Self>() as u32, UF_UP_Y);
        Self {
            struct_size,
            up_axis,
            recast_scale,
            cell_size,
            tile_size,
            border_size,
            max_tiles,
            settle_after,
            metres_per_unit,
        }
    }
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_options_init(options: *mut uf_world_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Makes an empty world. Destroy it with uf_world_destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_create(options: *const uf_world_options, world: *mut *mut uf_world) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (world, options) = unsafe { (output_handle(world, "world")?, read_options(options)?) };
        let uf_world_options { recast_scale, cell_size, tile_size, border_size, max_tiles, settle_after, .. } = options;
        let up_axis = up_axis_from(options.up_axis)?;
        let metres_per_unit: f32 = if options.metres_per_unit == 0.0 { 1.0 } else { options.metres_per_unit };
        let options = WorldOptions {
            up_axis,
            metres_per_unit,
            recast_scale,
            cell_size,
            tile_size,
            border_size,
            max_tiles,
            settle_after,
        };
        *world = uf_world::wrap(Arc::new(World::new(&options)?));
        Ok(())
    })
}

/// Gives up a world. Tile meshes that you hold, and a navigator made from it, stay usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_destroy(world: *mut uf_world) {
    // SAFETY: the caller's promise.
    unsafe { uf_world::release(world) }
}

/// The object is found by queries and is in the tiles.
pub const UF_USAGE_ALL: u32 = 0;
/// The object is in no tile: debris, or a character's body.
pub const UF_USAGE_QUERIES_ONLY: u32 = 1;
/// No query finds the object: an invisible ramp, or a fence for paths.
pub const UF_USAGE_NAVMESH_ONLY: u32 = 2;
/// The object is no geometry, in queries or in tile meshes. A navigator gives the ground inside it the object's area:
/// fire, a road, or with area 0 a place that no path enters.
pub const UF_USAGE_AREA_VOLUME: u32 = 3;

/// How an object takes part in a world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_object_options {
    /// Set by uf_object_options_init.
    pub struct_size: u32,
    /// A query finds the object if its layer_mask shares a bit with these. Tiles ignore layers. Default: 1.
    pub layers: u32,
    /// From 0 (not walkable) to 63, which is Recast's walkable area. Default: 63.
    pub area: u8,
    /// Moving such an object does not cut its tiles' static objects again. If it has walkable ground of its own, a
    /// navigator keeps that navmesh with it as it travels. Any object may be moved. Default: false.
    pub movable: CBool,
    /// Ignored.
    pub reserved: [u8; 2],
    /// One of the UF_USAGE_ values. Default: UF_USAGE_ALL.
    pub usage: u32,
    /// The closed, outward-facing parts of any object are solid: there is no navmesh inside them, a shape inside them
    /// overlaps them, and a capsule inside them is pushed outwards. If true, its open parts are solid too: a rock or a house
    /// with no underside reaches down to the ground. Default: false.
    pub solid: CBool,
    /// Must be 0.
    pub reserved2: [u8; 3],
    /// If true, the object is only a surface, even where it is closed. A round capsule is solid all the same. It cannot be
    /// set together with `solid`. Default: false.
    pub hollow: CBool,
    /// Must be 0.
    pub reserved3: [u8; 3],
}

// SAFETY: integers, with no padding.
unsafe impl Growable for uf_object_options {
    fn defaults() -> Self {
        let ObjectOptions { layers, area, movable, solid, hollow, .. } = ObjectOptions::default();
        let struct_size = size_of::<Self>() as u32;
        Self {
            struct_size,
            layers,
            area,
            movable: movable.into(),
            reserved: [0; 2],
            usage: UF_USAGE_ALL,
            solid: solid.into(),
            reserved2: [0; 3],
            hollow: hollow.into(),
            reserved3: [0; 3],
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        [self.reserved2, self.reserved3] != [[0; 3]; 2]
    }
}

pub(super) unsafe fn read_object_options(options: *const uf_object_options) -> Result<ObjectOptions> {
    // SAFETY: the caller's promise.
    let uf_object_options { layers, area, movable, usage, solid, hollow, .. } = unsafe { read_options(options) }?;
    let usage = match usage {
        UF_USAGE_ALL => ObjectUsage::All,
        UF_USAGE_QUERIES_ONLY => ObjectUsage::QueriesOnly,
        UF_USAGE_NAVMESH_ONLY => ObjectUsage::NavmeshOnly,
        UF_USAGE_AREA_VOLUME => ObjectUsage::AreaVolume,
        _ => return Err(Error::invalid(format!("usage is {usage}, which is no UF_USAGE_ value"))),
    };
    Ok(ObjectOptions { layers, area, movable: movable.into(), usage, solid: solid.into(), hollow: hollow.into() })
}

pub(super) unsafe fn read_transform<'a>(transform: *const uf_transform) -> Result<&'a Transform> {
    // SAFETY: the caller's promise; the two types have one layout.
    unsafe { input(transform.cast(), "transform") }
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_object_options_init(options: *mut uf_object_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Places a mesh under an id of your choice. The world keeps the mesh alive. The cost does not depend on the object's
/// size. An id that is in use gives UF_ERROR_ALREADY_EXISTS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_add_object(
    world: *mut uf_world,
    id: u64,
    mesh: *const uf_mesh,
    transform: *const uf_transform,
    options: *const uf_object_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let world = uf_world::get(world, "world")?;
        world.add_object(id, uf_mesh::share(mesh, "mesh")?, read_transform(transform)?, &read_object_options(options)?)
    })
}

/// Moves an object. The tiles that it leaves and those that it enters change; the same transform again changes none.
/// Here and below, an unknown id gives UF_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_update_object(
    world: *mut uf_world,
    id: u64,
    transform: *const uf_transform,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world")?.update_object(id, read_transform(transform)?) })
}

/// Moves many objects as one edit, such as the hitboxes of a frame. `ids` and `transforms` hold `count` each.
///
/// It moves all of them, or none: the message then names the first bad one by its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_update_objects(
    world: *mut uf_world,
    ids: *const u64,
    transforms: *const uf_transform,
    count: usize,
) -> uf_status {
    // SAFETY: the caller's promise; the two kinds of transform have one layout.
    guard(|| unsafe {
        let (world, ids) = (uf_world::get(world, "world")?, input_slice(ids, count, "ids")?);
        world.update_objects(ids, input_slice(transforms.cast(), count, "transforms")?)
    })
}

/// Makes an object move with `parent` from now on, from where both are, as a crate, a mast or a door does with a ship. It
/// replaces any earlier parent, and the parent may have one of its own. Removing the parent leaves the object where it is.
///
/// You may still move the object, in world space, and it then keeps its new place on its parent. Move the parent first,
/// or both in one call. Water, or a chain that leads back to the object, gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_attach_object(world: *mut uf_world, id: u64, parent: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.attach_object(id, parent))
}

/// Leaves an object where it is from now on. It need not have had a parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_detach_object(world: *mut uf_world, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.detach_object(id))
}

/// Swaps an object's mesh in one edit. It keeps its id, pose and options.
///
/// Between two edits of one heightfield, only the tiles where they differ change. Otherwise all of the object's do. The
/// same mesh again changes none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_object_mesh(world: *mut uf_world, id: u64, mesh: *const uf_mesh) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world")?.set_object_mesh(id, uf_mesh::share(mesh, "mesh")?) })
}

/// Gives an object's transform and its mesh, such as to blend the normals of a hit's corners. Either pointer may be NULL.
///
/// The mesh is the very handle that the object was given, with one more reference: release it with uf_mesh_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_object(
    world: *const uf_world,
    id: u64,
    transform: *mut uf_transform,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise; the two kinds of transform have one layout.
    guard(|| unsafe {
        let mesh = (!mesh.is_null()).then(|| output_handle(mesh, "mesh")).transpose()?;
        let transform = (!transform.is_null()).then(|| output(transform.cast(), "transform")).transpose()?;
        let (pose, shared): (Transform, _) = uf_world::get(world, "world")?.object(id)?;
        if let Some(transform) = transform {
            transform.write(pose);
        }
        if let Some(mesh) = mesh {
            *mesh = uf_mesh::wrap(shared);
        }
        Ok(())
    })
}

/// Sets an object's area: 0 (not walkable) to 63. A new area always changes the object's tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_object_area(world: *mut uf_world, id: u64, area: u8) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.set_object_area(id, area))
}

/// Sets the layers in which queries find an object. No tile changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_object_layers(world: *mut uf_world, id: u64, layers: u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.set_object_layers(id, layers))
}

/// Removes an object or a body of water. If the tiles have seen it, its mesh lives until the next take, fetch or report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_remove_object(world: *mut uf_world, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.remove_object(id))
}

/// Makes room for `object_count` objects in all, so that no edit has to move a large table. Call it behind a loading
/// screen. It sets aside about 1 KiB an object, which is not touched until it is used.
///
/// From then on uf_world_clear keeps that room and takes next to no time. The old objects' meshes are let go a few
/// hundred at each later edit and call about tiles, or all at once by another call of this. A count of 0 goes back to
/// clears that free everything at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_reserve(world: *mut uf_world, object_count: usize) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.reserve(object_count))
}

/// Removes everything and starts a new generation of versions, so reports about earlier tile meshes are ignored.
/// Every tile that was taken changes. The focuses, the tile rectangle and the origin stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_clear(world: *mut uf_world) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.clear())
}

/// What a world holds and has done.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_world_stats {
    /// Set by uf_world_get_stats.
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Objects, water included.
    pub objects: u64,
    /// Tiles that were taken as added, and not since as removed.
    pub tiles: u64,
    /// Tile meshes in the cache.
    pub cached_tiles: u64,
    /// The memory that they hold.
    pub cache_bytes: u64,
    /// Fetches of a tile mesh that the cache answered, since the world was made.
    pub cache_hits: u64,
    /// Fetches that had to cut one.
    pub cache_misses: u64,
    /// Moves that were kept from at least one tile. An object's moves between two calls about tiles count as one.
    pub moves_held_back: u64,
    /// Pairs of an object and a tile that shows it in an earlier pose now. It is 0 when everything has settled.
    pub poses_held: u64,
    /// All the world's memory: cache_bytes included, the meshes that objects share not.
    pub memory_bytes: u64,
    /// The generation of the tile meshes' versions: 1 at first, and one more for each uf_world_clear.
    pub generation: u64,
}

// SAFETY: integers, with no padding.
unsafe impl Growable for uf_world_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Tells what a world holds and has done, at the cost of a walk over its cached tiles. `size` is sizeof *stats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_stats(
    world: *const uf_world,
    stats: *mut uf_world_stats,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let now = uf_world::get(world, "world")?.stats()?;
        let value = uf_world_stats {
            objects: now.objects,
            tiles: now.tiles,
            cached_tiles: now.cached_tiles,
            cache_bytes: now.cache_bytes,
            cache_hits: now.cache_hits,
            cache_misses: now.cache_misses,
            moves_held_back: now.moves_held_back,
            poses_held: now.poses_held,
            memory_bytes: now.memory_bytes,
            generation: now.generation,
            ..Default::default()
        };
        write_sized(value, stats, size, "stats")
    })
}
