//! A navigator's settings.

use std::path::PathBuf;
use std::sync::Arc;

use super::store::{StoreOptions, TileStore};
use crate::bake::{BakeOptions, Partition};
use crate::navmesh::{PolyRefWidth, QueryLimits};

/// A navigator's settings. Recast's have RecastDemo's defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavigatorOptions {
    /// Threads to start. With 0, the host's threads run the jobs.
    pub worker_threads: u32,
    /// The height of a voxel, in Recast space.
    pub cell_height: f32,
    /// How ground is cut into regions.
    pub partition: Partition,
    /// Islands smaller than a square of this many cells a side are dropped. 0 keeps them all, or means 8 with
    /// `pin_voxels`.
    pub region_min_size: u32,
    /// Regions smaller than a square of this many cells a side join a neighbour.
    pub region_merge_size: u32,
    /// Walls longer than this many cells are split. Infinity splits none.
    pub edge_max_length: f32,
    /// How far a wall may stray from the voxels, in cells.
    pub edge_max_error: f32,
    /// 3 to 6.
    pub vertices_per_polygon: u32,
    /// Cells between height samples, at least 1. Infinity takes none.
    pub detail_sample_distance: f32,
    /// How far the navmesh may stray from a height sample, in voxels.
    pub detail_max_error: f32,
    /// Whether an unwalkable obstacle low enough to step on becomes walkable.
    pub filter_low_obstacles: bool,
    /// Whether the edge of a drop is unwalkable.
    pub filter_ledges: bool,
    /// Whether ground with too little room above it is unwalkable.
    pub filter_low_ceilings: bool,
    /// The layout of [`tile_data`](super::Navigator::tile_data).
    pub poly_ref_width: PolyRefWidth,
    /// How many polygons one query may visit, 16 to 65,535.
    pub max_search_nodes: u32,
    /// The most that is kept of earlier tiles and of static voxels.
    pub cache_bytes: usize,
    /// Whether every tile is baked by Recast with the world's `cell_size` and this `cell_height`, to match a host's own
    /// Recast. Otherwise each agent gets cells that suit its radius, and heights are exact. It needs the cargo feature
    /// `recast`.
    pub pin_voxels: bool,
    /// The most tiles that are baked at a time: those nearest the focus. 0 is all that are active.
    pub tile_budget: u32,
    /// The least number of updates from the start of one bake of a tile to the next. A wait ignores it.
    pub bake_interval: u32,
    /// A folder where baked tiles last between runs. It is made if it is missing.
    pub store_path: Option<PathBuf>,
    /// The most that the tiles which navigators have written to that folder take. The least recently used go first. Tiles
    /// that were copied or merged there, or written with `u64::MAX`, are shipped: they neither count nor go.
    pub store_max_bytes: u64,
    /// The host's own store. With a folder as well, this is asked first, and both get what is baked.
    pub store: Option<Arc<dyn TileStore>>,
    /// Whether nothing is written to either store.
    pub store_read_only: bool,
}

impl Default for NavigatorOptions {
    fn default() -> Self {
        let bake = BakeOptions::default();
        Self {
            worker_threads: 0,
            cell_height: bake.cell_height,
            partition: bake.partition,
            region_min_size: bake.region_min_size,
            region_merge_size: bake.region_merge_size,
            edge_max_length: bake.edge_max_length,
            edge_max_error: bake.edge_max_error,
            vertices_per_polygon: bake.vertices_per_polygon,
            detail_sample_distance: bake.detail_sample_distance,
            detail_max_error: bake.detail_max_error,
            filter_low_obstacles: bake.filter_low_obstacles,
            filter_ledges: bake.filter_ledges,
            filter_low_ceilings: bake.filter_low_ceilings,
            poly_ref_width: PolyRefWidth::Bits32,
            max_search_nodes: 16_384,
            cache_bytes: 32 << 20,
            pin_voxels: bake.pin_voxels,
            tile_budget: 0,
            bake_interval: 0,
            store_path: None,
            store_max_bytes: 1 << 30,
            store: None,
            store_read_only: false,
        }
    }
}

impl NavigatorOptions {
    pub(super) fn for_bakes(&self) -> BakeOptions {
        BakeOptions {
            cell_height: self.cell_height,
            partition: self.partition,
            region_min_size: self.region_min_size,
            region_merge_size: self.region_merge_size,
            edge_max_length: self.edge_max_length,
            edge_max_error: self.edge_max_error,
            vertices_per_polygon: self.vertices_per_polygon,
            detail_sample_distance: self.detail_sample_distance,
            detail_max_error: self.detail_max_error,
            filter_low_obstacles: self.filter_low_obstacles,
            filter_ledges: self.filter_ledges,
            filter_low_ceilings: self.filter_low_ceilings,
            pin_voxels: self.pin_voxels,
        }
    }

    pub(super) fn for_queries(&self) -> QueryLimits {
        QueryLimits { max_search_nodes: self.max_search_nodes, poly_ref_width: self.poly_ref_width }
    }

    pub(super) fn for_stores(&self) -> StoreOptions {
        StoreOptions {
            host_store: self.store.clone(),
            path: self.store_path.clone(),
            max_bytes: self.store_max_bytes,
            is_read_only: self.store_read_only,
        }
    }
}
