//! The navigator's handle, and the settings that it is made with.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::Arc;

use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::{Handle, input_text, output_handle};
use super::status::{guard, uf_status};
use super::tile_store::{CallbackStore, uf_store_get_callback, uf_store_put_callback};
use super::world::uf_world;
use crate::bake::Partition;
use crate::error::{Error, Result};
use crate::navigator::{Navigator, NavigatorOptions};
use crate::navmesh::PolyRefWidth;

/// Keeps a navmesh for each agent size in step with a world, and finds paths on it. It takes the world's changed tiles
/// and reports back in the host's place. A world may have several, or a host that takes its changes too: each gets every
/// change, but no movement is held back meanwhile.
///
/// A library built without the navigator has none of the calls that take one, nor those that fill in their options.
pub struct uf_navigator;

impl Handle for uf_navigator {
    type Target = Navigator;
}

/// Regions grow from the middle of open ground: the best polygons, and the slowest.
pub const UF_PARTITION_WATERSHED: u32 = 0;
/// Regions are swept row by row: the fastest, but its long thin polygons make for detours.
pub const UF_PARTITION_MONOTONE: u32 = 1;
/// Each floor is one region: between the other two, and good with small tiles.
pub const UF_PARTITION_LAYERS: u32 = 2;

/// A navigator's settings. Recast's have RecastDemo's defaults. In each field from `partition` on, 0 means the
/// default. `partition`, `region_merge_size`, `skip_ledge_filter` and `skip_low_ceiling_filter` have an effect only
/// with `pin_voxels`. A setting that has no effect is named in the log.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navigator_options {
    /// Set by uf_navigator_options_init.
    pub struct_size: u32,
    /// How many threads to start for baking, at most 256. With 0, the host's threads run the jobs. Default: 0.
    pub worker_threads: u32,
    /// The height of a voxel, in Recast space. The navmesh is within about this of the ground, and nearer for a
    /// small agent. Default: 0.2.
    pub cell_height: f32,
    /// How ground is cut into regions, from which polygons are made. Default: UF_PARTITION_WATERSHED.
    pub partition: u32,
    /// An island smaller than a square of this many cells a side is dropped, unless it reaches its tile's edge.
    /// Default: 0, which keeps them all, or means 8 with pin_voxels.
    pub region_min_size: u32,
    /// A region smaller than a square of this many cells a side joins a neighbour, for fewer and larger polygons.
    /// Default: 20.
    pub region_merge_size: u32,
    /// Walls longer than this many cells are split, to avoid long thin polygons. It is at least 1, and INFINITY splits
    /// none. Default: 40.
    pub edge_max_length: f32,
    /// How far a wall may stray from the voxels, in cells. Less gives truer walls and more polygons. Default: 1.3.
    pub edge_max_error: f32,
    /// The most vertices of a polygon, from 3 to 6. Default: 6.
    pub vertices_per_polygon: u32,
    /// The spacing of height samples, in cells. It is at least 1. INFINITY takes none, and leaves each polygon
    /// flat-sided. Default: 6.
    pub detail_sample_distance: f32,
    /// How far the navmesh may stray from a height sample, in voxels. Less gives larger tiles. Default: 1.
    pub detail_max_error: f32,
    /// The width of your own dtPolyRef: 32, or 64 for a Detour built with DT_POLYREF64. Detour accepts tiles of the
    /// wrong width without a word. This changes only what uf_navigator_get_tile_data and _get_detour_params give.
    /// Default: 32.
    pub poly_ref_bits: u32,
    /// The budget of one query, from 16 to 65535. A node is about one polygon, and sets aside about 600 bytes for each
    /// querying thread, which only a long search touches. Default: 16384.
    pub max_search_nodes: u32,
    /// If true, a kerb or other unwalkable obstacle blocks the way even where it is low enough to step on.
    /// Default: false.
    pub skip_low_obstacle_filter: CBool,
    /// If true, the edge of a drop stays walkable, and the navmesh may overhang it. Default: false.
    pub skip_ledge_filter: CBool,
    /// If true, ground under a low ceiling is not removed, though it still joins no other ground. Default: false.
    pub skip_low_ceiling_filter: CBool,
    /// Must be 0.
    pub reserved: u8,
    /// The most that is kept of earlier tiles and static voxels, to spare bakes. 1 keeps nothing. Default: 32 MiB.
    pub cache_bytes: u64,
    /// If true, every tile is baked by Recast with the world's cell_size and this cell_height, to match your own
    /// Recast. Otherwise each agent gets cells that suit its radius, and heights are exact. Default: false.
    pub pin_voxels: CBool,
    /// Must be 0.
    pub reserved2: [u8; 7],
    /// The most tiles that are baked at a time: of the active tiles with geometry, those nearest the focus. The rest
    /// have no navmesh. Default: 0, all of them.
    pub tile_budget: u32,
    /// The least number of uf_navigator_update calls from the start of one bake of a tile to the next, for lifts and
    /// other objects that change a tile every frame. The last pose is always baked. A wait ignores it. Default: 0.
    pub bake_interval: u32,
    /// A folder, in UTF-8, where baked tiles last between runs. It is made if it is missing. Only jobs touch it, and
    /// any trouble with it costs a bake and a warning. Several processes may share it. Default: NULL, none.
    pub store_path: *const c_char,
    /// Looks tiles up in your own store. With a store_path as well, this is asked first. Default: NULL, none.
    pub store_get: uf_store_get_callback,
    /// Keeps baked tiles in your own store. With a store_path as well, both get them. Default: NULL, none.
    pub store_put: uf_store_put_callback,
    /// Passed to store_get and store_put, for as long as the navigator lives. Default: NULL.
    pub store_user: *mut c_void,
    /// The most that the tiles which navigators have written to store_path take. The least recently used go first. Tiles
    /// that were copied or merged there, or written with UINT64_MAX, are shipped: they neither count nor go. Default: 1 GiB.
    pub store_max_bytes: u64,
    /// If true, nothing is written to either store, as on a shipped disc. Default: false.
    pub store_read_only: CBool,
    /// Must be 0.
    pub reserved3: [u8; 7],
}

/// `None` for 0.
pub(super) fn chosen<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

// SAFETY: plain numbers and pointers that may be NULL, and no tail padding.
unsafe impl Growable for uf_navigator_options {
    fn defaults() -> Self {
        let options = NavigatorOptions::default();
        Self {
            struct_size: size_of::<Self>() as u32,
            worker_threads: options.worker_threads,
            cell_height: options.cell_height,
            partition: UF_PARTITION_WATERSHED,
            region_min_size: options.region_min_size,
            region_merge_size: options.region_merge_size,
            edge_max_length: options.edge_max_length,
            edge_max_error: options.edge_max_error,
            vertices_per_polygon: options.vertices_per_polygon,
            detail_sample_distance: options.detail_sample_distance,
            detail_max_error: options.detail_max_error,
            poly_ref_bits: 32,
            max_search_nodes: options.max_search_nodes,
            skip_low_obstacle_filter: false.into(),
            skip_ledge_filter: false.into(),
            skip_low_ceiling_filter: false.into(),
            reserved: 0,
            cache_bytes: options.cache_bytes as u64,
            pin_voxels: options.pin_voxels.into(),
            reserved2: [0; 7],
            tile_budget: options.tile_budget,
            bake_interval: options.bake_interval,
            store_path: ptr::null(),
            store_get: None,
            store_put: None,
            store_user: ptr::null_mut(),
            store_max_bytes: options.store_max_bytes,
            store_read_only: options.store_read_only.into(),
            reserved3: [0; 7],
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != 0 || self.reserved2 != [0; 7] || self.reserved3 != [0; 7]
    }
}

impl uf_navigator_options {
    /// `store_path` must be NULL or a string.
    pub(super) unsafe fn to_core(self) -> Result<NavigatorOptions> {
        let default = Self::defaults();
        // SAFETY: the caller's promise.
        let store_path = (!self.store_path.is_null()).then(|| unsafe { input_text(self.store_path, "store_path") });
        let store = CallbackStore { get: self.store_get, put: self.store_put, user: self.store_user };
        Ok(NavigatorOptions {
            worker_threads: self.worker_threads,
            cell_height: self.cell_height,
            partition: match self.partition {
                UF_PARTITION_WATERSHED => Partition::Watershed,
                UF_PARTITION_MONOTONE => Partition::Monotone,
                UF_PARTITION_LAYERS => Partition::Layers,
                other => return Err(Error::invalid(format!("partition is {other}, which is no UF_PARTITION_ value"))),
            },
            region_min_size: self.region_min_size,
            region_merge_size: chosen(self.region_merge_size).unwrap_or(default.region_merge_size),
            edge_max_length: chosen(self.edge_max_length).unwrap_or(default.edge_max_length),
            edge_max_error: chosen(self.edge_max_error).unwrap_or(default.edge_max_error),
            vertices_per_polygon: chosen(self.vertices_per_polygon).unwrap_or(default.vertices_per_polygon),
            detail_sample_distance: chosen(self.detail_sample_distance).unwrap_or(default.detail_sample_distance),
            detail_max_error: chosen(self.detail_max_error).unwrap_or(default.detail_max_error),
            filter_low_obstacles: !bool::from(self.skip_low_obstacle_filter),
            filter_ledges: !bool::from(self.skip_ledge_filter),
            filter_low_ceilings: !bool::from(self.skip_low_ceiling_filter),
            poly_ref_width: match self.poly_ref_bits {
                0 | 32 => PolyRefWidth::Bits32,
                64 => PolyRefWidth::Bits64,
                other => return Err(Error::invalid(format!("poly_ref_bits is {other}, but must be 32 or 64"))),
            },
            max_search_nodes: chosen(self.max_search_nodes).unwrap_or(default.max_search_nodes),
            cache_bytes: chosen(self.cache_bytes).unwrap_or(default.cache_bytes).try_into().unwrap_or(usize::MAX),
            pin_voxels: self.pin_voxels.into(),
            tile_budget: self.tile_budget,
            bake_interval: self.bake_interval,
            store_path: store_path.transpose()?.map(Into::into),
            store_max_bytes: chosen(self.store_max_bytes).unwrap_or(default.store_max_bytes),
            store: (store.get.is_some() || store.put.is_some()).then(|| Arc::new(store) as _),
            store_read_only: self.store_read_only.into(),
        })
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_options_init(options: *mut uf_navigator_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Makes a navigator, which keeps what it needs of the world even if that is destroyed first. An unusable setting is
/// refused by name. Nothing is baked until there is an agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_create(
    world: *mut uf_world,
    options: *const uf_navigator_options,
    navigator: *mut *mut uf_navigator,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let handle = output_handle(navigator, "navigator")?;
        let made = Navigator::new(uf_world::share(world, "world")?, &read_options(options)?.to_core()?)?;
        *handle = uf_navigator::wrap(Arc::new(made));
        Ok(())
    })
}

/// Drops the queued jobs, and waits for the tiles that workers are baking. No store is called after that. Its crowds
/// walk on, on the navmesh as it then is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_destroy(navigator: *mut uf_navigator) {
    // SAFETY: the caller's promise.
    unsafe { uf_navigator::release(navigator) }
}
