//! Detour's navmesh: one agent's tiles, linked together.

use std::ffi::c_void;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{TileData, memory};
use crate::tiles::{Tile, table_bytes};

const FIRST_CAPACITY: usize = 64;
/// About what Detour holds for each tile that it has room for.
const SLOT_BYTES: usize = 106;

unsafe extern "C" {
    fn underfoot_navmesh_create(tile_width: f32, capacity: i32) -> *mut c_void;
    fn underfoot_navmesh_destroy(navmesh: *mut c_void);
    fn underfoot_navmesh_add(navmesh: *mut c_void, bytes: *mut u8, size: i32) -> bool;
    fn underfoot_navmesh_remove(navmesh: *mut c_void, x: i32, y: i32);
}

struct LinkedTile {
    data: Arc<TileData>,
    /// The copy that Detour writes its links into. Only Detour touches it.
    linked: Vec<u64>,
}

/// It has 64-bit refs and grows as tiles come, so only memory limits it.
pub(crate) struct Navmesh {
    pub(super) handle: *mut c_void,
    tile_width: f32,
    capacity: usize,
    tiles: FxHashMap<Tile, LinkedTile>,
    tile_bytes: usize,
    polygon_count: usize,
}

// SAFETY: Detour's navmesh belongs to no thread.
unsafe impl Send for Navmesh {}
// SAFETY: searches only read it, and whatever writes takes `&mut self`.
unsafe impl Sync for Navmesh {}

impl Navmesh {
    pub fn new(tile_width: f32) -> Self {
        Self::with_capacity(tile_width, FIRST_CAPACITY)
    }

    fn with_capacity(tile_width: f32, capacity: usize) -> Self {
        assert!(capacity <= 1 << 28, "a 64-bit ref has 28 bits for its tile");
        memory::connect();
        // SAFETY: Detour accepts any positive capacity.
        let handle = unsafe { underfoot_navmesh_create(tile_width, capacity as i32) };
        Self { handle, tile_width, capacity, tiles: FxHashMap::default(), tile_bytes: 0, polygon_count: 0 }
    }

    pub fn get(&self, tile: Tile) -> Option<&Arc<TileData>> {
        self.tiles.get(&tile).map(|linked| &linked.data)
    }

    /// In no useful order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (Tile, &Arc<TileData>)> {
        self.tiles.iter().map(|(&tile, linked)| (tile, &linked.data))
    }

    /// Adds or replaces a tile. The data must have been made for that tile.
    pub fn insert(&mut self, tile: Tile, data: Arc<TileData>) {
        self.remove(tile);
        if self.tiles.len() == self.capacity {
            let mut grown = Self::with_capacity(self.tile_width, self.capacity * 4);
            self.tiles().for_each(|(tile, data)| grown.insert(tile, Arc::clone(data)));
            *self = grown;
        }
        // Detour aligns its arrays to four bytes, and 64-bit links want eight.
        let (start, size) = (data.links_offset() % 8, data.size(64));
        let mut linked = vec![0_u64; (start + size).div_ceil(8)];
        data.write(64, &mut bytemuck::cast_slice_mut(&mut linked)[start..start + size]);
        // SAFETY: the bytes are a whole tile, and stay where they are until `remove` has unlinked them.
        let added =
            unsafe { underfoot_navmesh_add(self.handle, linked.as_mut_ptr().cast::<u8>().add(start), size as i32) };
        assert!(added, "the navmesh has room, and the tile's place is free");
        let linked = LinkedTile { data, linked };
        self.tile_bytes += linked.memory_bytes();
        self.polygon_count += linked.data.polygon_count();
        self.tiles.insert(tile, linked);
    }

    pub fn remove(&mut self, tile: Tile) {
        if let Some(linked) = self.tiles.remove(&tile) {
            // SAFETY: the tile's bytes last to the end of this block.
            unsafe { underfoot_navmesh_remove(self.handle, tile.x, tile.y) };
            self.tile_bytes -= linked.memory_bytes();
            self.polygon_count -= linked.data.polygon_count();
        }
    }

    pub fn polygon_count(&self) -> usize {
        self.polygon_count
    }

    pub fn memory_bytes(&self) -> usize {
        self.tile_bytes + self.capacity * SLOT_BYTES + table_bytes::<(Tile, LinkedTile)>(self.tiles.capacity())
    }
}

impl LinkedTile {
    fn memory_bytes(&self) -> usize {
        self.data.memory_bytes() + self.linked.len() * size_of::<u64>()
    }
}

impl Drop for Navmesh {
    fn drop(&mut self) {
        // SAFETY: the navmesh is ours, and this is its last use.
        unsafe { underfoot_navmesh_destroy(self.handle) };
    }
}
