//! Changed tiles, tile meshes and reports.

use super::options::{Growable, write_sized};
use super::pointers::{Handle, input, input_slice, output, output_array, output_handle};
use super::status::{guard, uf_status};
use super::types::{same_layout, uf_vec3};
use super::world::uf_world;
use crate::tiles::{Tile, TileChange, TileChangeKind, TileMesh, Version};

/// A navmesh tile.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_tile {
    /// Detour's tileX, which counts along Recast's x.
    pub x: i32,
    /// Detour's tileY, which counts along Recast's z.
    pub y: i32,
}

impl From<uf_tile> for Tile {
    fn from(uf_tile { x, y }: uf_tile) -> Self {
        Self { x, y }
    }
}

impl From<Tile> for uf_tile {
    fn from(Tile { x, y }: Tile) -> Self {
        Self { x, y }
    }
}

/// The version of a tile mesh or a navmesh tile, ordered by generation and then revision. {0, 0} is "never built".
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_version {
    /// For a tile mesh: rises when the world is cleared.
    pub generation: u64,
    /// Rises, by any amount, when the tile changes.
    pub revision: u64,
}

impl From<uf_version> for Version {
    fn from(uf_version { generation, revision }: uf_version) -> Self {
        Self { generation, revision }
    }
}

/// The tile was empty or not active when it was last taken, and now has content.
pub const UF_TILE_ADDED: u32 = 0;
/// The tile's content may differ from when it was last taken.
pub const UF_TILE_UPDATED: u32 = 1;
/// The tile had content when it was last taken, and is now empty or not active.
pub const UF_TILE_REMOVED: u32 = 2;
const _: () = assert!(
    UF_TILE_ADDED == TileChangeKind::Added as u32
        && UF_TILE_UPDATED == TileChangeKind::Updated as u32
        && UF_TILE_REMOVED == TileChangeKind::Removed as u32
);

/// One entry of a list of changed tiles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_tile_change {
    /// The tile.
    pub tile: uf_tile,
    /// UF_TILE_ADDED, UF_TILE_UPDATED or UF_TILE_REMOVED.
    pub kind: u32,
}
same_layout!(uf_tile_change, TileChange, tile, kind);

/// The corners of a rectangle of tiles, both included.
#[repr(C)]
pub struct uf_tile_rect {
    /// The lowest x and y.
    pub min: uf_tile,
    /// The highest x and y.
    pub max: uf_tile,
}

/// Limits tiles, never queries, to the square that reaches ceil(sqrt(max_tiles / pi) + 1) tiles each way from the tile
/// under `position`. Tiles that enter it are added; tiles that leave are removed, and their caches freed. Until the
/// first call every tile is active.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_focus(world: *mut uf_world, position: uf_vec3) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.set_focus(position.into()))
}

/// As uf_world_set_focus, for up to 65,536 players: a tile is active if it is in the square of any of them. Whatever goes
/// by the distance from the focus then goes by that from the nearest. A count of 0 goes back to no focus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_focuses(
    world: *mut uf_world,
    positions: *const uf_vec3,
    count: usize,
) -> uf_status {
    // SAFETY: the caller's promise. A uf_vec3 is three floats.
    guard(|| unsafe { uf_world::get(world, "world")?.set_focuses(input_slice(positions.cast(), count, "positions")?) })
}

/// Makes these tiles active, beside the squares of any focuses: for an editor, an offline bake, or a town that must stay.
/// NULL goes back to those squares alone, or to every tile if there is no focus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_set_tile_rect(world: *mut uf_world, rect: *const uf_tile_rect) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let rect = (!rect.is_null()).then(|| input(rect, "rect")).transpose()?;
        uf_world::get(world, "world")?.set_tile_rect(rect.map(|rect| [rect.min.into(), rect.max.into()]))
    })
}

/// Takes up to `capacity` changes, nearest the focus first, and sets `count`. The rest wait for the next call.
///
/// A call that takes every waiting change counts as a frame, and settle_after counts those. If over 2^20 tiles wait and
/// no focus limits the active tiles, the call gives UF_ERROR_LIMIT and loses nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_take_changed_tiles(
    world: *mut uf_world,
    changes: *mut uf_tile_change,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise. The two types have one layout, and the world only writes the changes.
    guard(|| unsafe {
        let count = output(count, "count")?.write(0);
        let changes = output_array(changes.cast::<TileChange>(), capacity, "changes")?;
        *count = uf_world::get(world, "world")?.take_changed_tiles_into(changes)?;
        Ok(())
    })
}

/// An immutable snapshot of the geometry over one tile and its border. It outlives edits and the world.
pub struct uf_tile_mesh;

impl Handle for uf_tile_mesh {
    type Target = TileMesh;
}

/// A tile mesh's arrays, in Recast space and ready for rcRasterizeTriangles. Valid while the tile mesh is.
///
/// Static objects come first, by id; then water surfaces, by id; then movable objects, by id. Triangles are whole,
/// except those too large for Recast, which are clipped just outside the border.
#[repr(C)]
pub struct uf_tile_mesh_data {
    /// x, y and z of each vertex.
    pub positions: *const f32,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three vertex indices for each triangle, counter-clockwise from the front, also for a mirrored object.
    pub indices: *const i32,
    /// One area for each triangle. They carry no slope test: copy them and call rcClearUnwalkableTriangles.
    pub areas: *const u8,
    /// The number of triangles, which is never 0.
    pub triangle_count: usize,
    /// x and z of the border's low corner, and y of the lowest vertex.
    pub bounds_min: [f32; 3],
    /// x and z of the border's high corner, and y of the highest vertex.
    pub bounds_max: [f32; 3],
    /// Two meshes of one tile with the same version have the same content, apart from a shift of the origin.
    pub version: uf_version,
}

/// Gives a tile's mesh from the cache, or cuts it while edits and queries go on. Release it with uf_tile_mesh_release.
/// It gives UF_OK and NULL for a tile that is empty or not active.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_get_tile_mesh(
    world: *mut uf_world,
    tile: uf_tile,
    mesh: *mut *mut uf_tile_mesh,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, world) = unsafe { (output_handle(mesh, "mesh")?, uf_world::get(world, "world")?) };
        *mesh = world.tile_mesh(tile.into())?.map_or(std::ptr::null_mut(), uf_tile_mesh::wrap);
        Ok(())
    })
}

/// Gives a tile mesh's arrays, bounds and version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_mesh_get_data(mesh: *const uf_tile_mesh, data: *mut uf_tile_mesh_data) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (mesh, data) = unsafe { (uf_tile_mesh::get(mesh, "mesh")?, output(data, "data")?) };
        let Version { generation, revision } = mesh.version();
        data.write(uf_tile_mesh_data {
            positions: mesh.positions().as_ptr().cast(),
            vertex_count: mesh.positions().len(),
            indices: mesh.triangles().as_ptr().cast(),
            areas: mesh.areas().as_ptr(),
            triangle_count: mesh.triangles().len(),
            bounds_min: mesh.bounds_min(),
            bounds_max: mesh.bounds_max(),
            version: uf_version { generation, revision },
        });
        Ok(())
    })
}

/// What a tile mesh costs.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_tile_mesh_stats {
    /// Set by uf_tile_mesh_get_stats.
    pub struct_size: u32,
    /// Always 0.
    pub reserved: u32,
    /// All the memory that the snapshot holds. The world's cache shares it while it is current.
    pub memory_bytes: u64,
}

// SAFETY: integers, with no padding.
unsafe impl Growable for uf_tile_mesh_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Tells what a tile mesh costs. `size` is sizeof *stats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_mesh_get_stats(
    mesh: *const uf_tile_mesh,
    stats: *mut uf_tile_mesh_stats,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let memory_bytes = uf_tile_mesh::get(mesh, "mesh")?.memory_bytes() as u64;
        write_sized(uf_tile_mesh_stats { memory_bytes, ..Default::default() }, stats, size, "stats")
    })
}

/// Gives up your reference to a tile mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_mesh_release(mesh: *mut uf_tile_mesh) {
    // SAFETY: the caller's promise.
    unsafe { uf_tile_mesh::release(mesh) }
}

/// Tells the world which navmesh version came from a tile mesh. Raise navmesh_version only when the baked tile differs,
/// and report {0, 0} as navmesh_version for a tile that you will not bake.
///
/// Movement that is shown to leave the navmesh alone stops changing the tile. Once such an object has rested for
/// settle_after frames, the tile changes one last time. Queries always see the true pose. A report is ignored if either
/// version is older than one already reported, or if the tile mesh is from another generation. It is also ignored
/// while the world has a navigator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_report_navmesh(
    world: *mut uf_world,
    tile: uf_tile,
    mesh_version: uf_version,
    navmesh_version: uf_version,
) -> uf_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let world = unsafe { uf_world::get(world, "world") }?;
        world.report_navmesh(tile.into(), mesh_version.into(), navmesh_version.into())
    })
}

/// Makes every tile show its objects' true poses now, such as before a save. Tiles where a pose was held back change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_settle(world: *mut uf_world) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_world::get(world, "world") }?.settle())
}
