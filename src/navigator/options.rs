//! The settings of a navigator and of its agents.

use std::path::PathBuf;
use std::sync::Arc;

use super::tile_store::TileStore;

/// How walkable ground is cut into regions, from which polygons are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partition {
    /// The best polygons, and the slowest.
    #[default]
    Watershed,
    /// The fastest, but its long thin polygons make for detours.
    Monotone,
    /// Between the two; good with small tiles.
    Layers,
}

/// The width of `dtPolyRef` in the Detour that tiles are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolyRefWidth {
    /// Stock Detour.
    #[default]
    Bits32,
    /// Detour built with `DT_POLYREF64`.
    Bits64,
}

impl PolyRefWidth {
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Bits32 => 32,
            Self::Bits64 => 64,
        }
    }
}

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
    /// Islands smaller than a square of this many cells a side are dropped.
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
    /// Whether the brink of a drop is unwalkable.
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
    /// Recast. Otherwise each agent gets cells that suit its radius, and heights are exact.
    pub pin_voxels: bool,
    /// The most tiles that are baked at a time: those nearest the focus. 0 is all that are active.
    pub tile_budget: u32,
    /// The least number of updates from the start of one bake of a tile to the next. A wait ignores it.
    pub bake_interval: u32,
    /// A folder where baked tiles last between runs. It is made if it is missing.
    pub store_path: Option<PathBuf>,
    /// The most that the tiles in that folder take. The least recently used go first.
    pub store_max_bytes: u64,
    /// The host's own store. With a folder as well, this is asked first, and both get what is baked.
    pub store: Option<Arc<dyn TileStore>>,
    /// Whether nothing is written to either store.
    pub store_read_only: bool,
}

impl Default for NavigatorOptions {
    fn default() -> Self {
        Self {
            worker_threads: 0,
            cell_height: 0.2,
            partition: Partition::Watershed,
            region_min_size: 8,
            region_merge_size: 20,
            edge_max_length: 40.0,
            edge_max_error: 1.3,
            vertices_per_polygon: 6,
            detail_sample_distance: 6.0,
            detail_max_error: 1.0,
            filter_low_obstacles: true,
            filter_ledges: true,
            filter_low_ceilings: true,
            poly_ref_width: PolyRefWidth::Bits32,
            max_search_nodes: 16_384,
            cache_bytes: 32 << 20,
            pin_voxels: false,
            tile_budget: 0,
            bake_interval: 0,
            store_path: None,
            store_max_bytes: 1 << 30,
            store: None,
            store_read_only: false,
        }
    }
}

/// The size of the characters that share a navmesh, in world units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentOptions {
    /// How far the navmesh keeps from walls and drops.
    pub radius: f32,
    /// The room needed above the ground.
    pub height: f32,
    /// The highest step.
    pub max_climb: f32,
    /// The steepest walkable ground.
    pub max_slope_degrees: f32,
    /// Under water no deeper than this, the agent walks on the bed, which keeps its own area.
    pub wade_depth: f32,
    /// How far it may jump down. The navigator makes those links itself. 0 is none.
    pub max_drop: f32,
    /// The widest gap, from brink to brink, that it may jump. The navigator makes those links itself. 0 is none.
    pub max_jump: f32,
    /// The area of those drop and jump links, for costs and filters: 1 to 63.
    pub jump_area: u8,
}

impl AgentOptions {
    /// Equal for two agents that share a navmesh.
    pub(super) fn to_numbers(&self) -> [f32; 8] {
        let Self { radius, height, max_climb, max_slope_degrees, wade_depth, max_drop, max_jump, jump_area } = *self;
        let area: u8 = if max_drop > 0.0 || max_jump > 0.0 { jump_area } else { 1 };
        // Adding zero turns -0 into 0.
        [radius, height, max_climb, max_slope_degrees, wade_depth, max_drop, max_jump, area.into()]
            .map(|number| number + 0.0)
    }

    pub(super) fn from_numbers(numbers: [f32; 8]) -> Self {
        let [radius, height, max_climb, max_slope_degrees, wade_depth, max_drop, max_jump, area] = numbers;
        Self { radius, height, max_climb, max_slope_degrees, wade_depth, max_drop, max_jump, jump_area: area as u8 }
    }
}

impl Default for AgentOptions {
    fn default() -> Self {
        Self {
            radius: 0.6,
            height: 2.0,
            max_climb: 0.9,
            max_slope_degrees: 45.0,
            wade_depth: 0.0,
            max_drop: 0.0,
            max_jump: 0.0,
            jump_area: 61,
        }
    }
}
