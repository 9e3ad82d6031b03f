//! The navigator's option structs.

use super::options::{CBool, Growable, init_options};
use super::status::uf_status;
use crate::error::{Error, Result};
use crate::navigator::{AgentOptions, LinkOptions, NavigatorOptions, Partition, PathOptions, PolyRefWidth};

/// Regions grow from the middle of open ground: the best polygons, and the slowest.
pub const UF_PARTITION_WATERSHED: u32 = 0;
/// Regions are swept row by row: the fastest, but its long thin polygons make for detours.
pub const UF_PARTITION_MONOTONE: u32 = 1;
/// Each floor is one region: between the other two, and good with small tiles.
pub const UF_PARTITION_LAYERS: u32 = 2;

/// A navigator's settings. Recast's have RecastDemo's defaults. From `partition` on, 0 means the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navigator_options {
    /// Set by uf_navigator_options_init.
    pub struct_size: u32,
    /// 0: no thread is started, and the host's threads run the jobs. At most 256.
    pub worker_threads: u32,
    /// 0.2, in Recast space: the height of a voxel. Lower follows steps better, but one tile's walkable ground must
    /// fit in 7,670 voxels.
    pub cell_height: f32,
    /// UF_PARTITION_WATERSHED. How ground is cut into regions, from which polygons are made.
    pub partition: u32,
    /// 8 cells. An island smaller than a square of this side is dropped, unless it reaches its tile's edge.
    pub region_min_size: u32,
    /// 20 cells. A region smaller than a square of this side joins a neighbour, for fewer and larger polygons.
    pub region_merge_size: u32,
    /// 40 cells, at least 1. Longer walls are split, to avoid long thin polygons. INFINITY splits none.
    pub edge_max_length: f32,
    /// 1.3 cells. How far a wall may stray from the voxels. Lower gives truer walls and more polygons.
    pub edge_max_error: f32,
    /// 6. The most vertices of a polygon, from 3 to 6.
    pub vertices_per_polygon: u32,
    /// 6 cells, at least 1. The spacing of height samples. INFINITY takes none, and leaves each polygon flat-sided.
    pub detail_sample_distance: f32,
    /// 1 voxel. How far the navmesh may stray from a height sample. Lower gives larger tiles.
    pub detail_max_error: f32,
    /// 32, or 64 for a Detour built with DT_POLYREF64: the width of your own dtPolyRef. Detour accepts tiles of the
    /// wrong width without a word. This changes only what uf_navigator_get_tile_data and _get_detour_params give.
    pub poly_ref_bits: u32,
    /// 16384, from 16 to 65535. How many polygons one query may visit. Each costs 72 bytes for each querying thread.
    pub max_search_nodes: u32,
    /// false. If true, a kerb or other unwalkable obstacle blocks the way even where it is low enough to step on.
    pub skip_low_obstacle_filter: CBool,
    /// false. If true, the brink of a drop stays walkable, and the navmesh may overhang it.
    pub skip_ledge_filter: CBool,
    /// false. If true, ground under a low ceiling is not removed, though it still joins no other ground.
    pub skip_low_ceiling_filter: CBool,
    /// Must be 0.
    pub reserved: u8,
    /// 32 MiB. The most that is kept of earlier tiles and static voxels, to spare bakes. 1 keeps nothing.
    pub cache_bytes: u64,
}

/// The size of the characters that share a navmesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_agent_options {
    /// Set by uf_agent_options_init.
    pub struct_size: u32,
    /// 0.6 world units: how far the navmesh keeps from walls and drops. Rounded up to cells, it must be at least 3
    /// less than the world's border_size.
    pub radius: f32,
    /// 2 world units: the room needed above the ground. At least 3 voxels.
    pub height: f32,
    /// 0.9 world units: the highest step. At most `height`, and with it at most 255 voxels.
    pub max_climb: f32,
    /// 45: the steepest walkable ground. Above 0 and at most 90.
    pub max_slope_degrees: f32,
}

/// How an off-mesh link may be used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_link_options {
    /// Set by uf_link_options_init.
    pub struct_size: u32,
    /// 0, which means twice each agent's radius and three cells. How far from each end the navmesh may be, in plan and
    /// in world units.
    pub radius: f32,
    /// None. Bit n keeps agent n from using the link.
    pub excluded_agents: u32,
    /// 63. The area whose cost and filter apply to the link, from 1 to 63. 0 is not walkable, and is refused.
    pub area: u8,
    /// false. If true, the link leads only from its start to its end.
    pub one_way: CBool,
    /// Must be 0.
    pub reserved: [u8; 2],
}

/// The rules of one navmesh query. 0 means the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_options {
    /// Set by uf_path_options_init.
    pub struct_size: u32,
    /// How far to look for the navmesh round a position, in plan and in world units. By default, twice the agent's
    /// radius and three cells. Wider is slower.
    pub search_radius: f32,
    /// How far to look above and below a position, in world units. By default, twice the agent's height.
    pub search_height: f32,
    /// false. If true, a path also gets a corner wherever it enters another area, such as at a shore.
    pub corners_at_area_changes: CBool,
    /// Must be 0.
    pub reserved: [u8; 3],
    /// None. Bit n closes area n, as if it had no navmesh.
    pub excluded_areas: u64,
    /// 1 each, from 0.001 to 1,000,000: the cost of a unit of length in each area. Only the ratios matter. A search is
    /// quickest when most ground is of the cheapest area.
    pub area_costs: [f32; 64],
}

/// `None` for 0.
fn chosen<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

// SAFETY: plain numbers, and no tail padding.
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
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != 0
    }
}

impl uf_navigator_options {
    pub(super) fn to_core(self) -> Result<NavigatorOptions> {
        let default = Self::defaults();
        Ok(NavigatorOptions {
            worker_threads: self.worker_threads,
            cell_height: self.cell_height,
            partition: match self.partition {
                UF_PARTITION_WATERSHED => Partition::Watershed,
                UF_PARTITION_MONOTONE => Partition::Monotone,
                UF_PARTITION_LAYERS => Partition::Layers,
                other => return Err(Error::invalid(format!("partition is {other}, which is no UF_PARTITION_ value"))),
            },
            region_min_size: chosen(self.region_min_size).unwrap_or(default.region_min_size),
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
        })
    }
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_agent_options {
    fn defaults() -> Self {
        let AgentOptions { radius, height, max_climb, max_slope_degrees } = AgentOptions::default();
        Self { struct_size: size_of::<Self>() as u32, radius, height, max_climb, max_slope_degrees }
    }
}

impl uf_agent_options {
    pub(super) fn to_core(self) -> AgentOptions {
        let Self { radius, height, max_climb, max_slope_degrees, .. } = self;
        AgentOptions { radius, height, max_climb, max_slope_degrees }
    }
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_link_options {
    fn defaults() -> Self {
        let (struct_size, area) = (size_of::<Self>() as u32, LinkOptions::default().area);
        Self { struct_size, radius: 0.0, excluded_agents: 0, area, one_way: false.into(), reserved: [0; 2] }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 2]
    }
}

impl uf_link_options {
    pub(super) fn to_core(self) -> Result<LinkOptions> {
        Ok(LinkOptions {
            radius: chosen(self.radius),
            excluded_agents: self.excluded_agents,
            area: self.area,
            one_way: self.one_way.into(),
        })
    }
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_path_options {
    fn defaults() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            search_radius: 0.0,
            search_height: 0.0,
            corners_at_area_changes: false.into(),
            reserved: [0; 3],
            excluded_areas: 0,
            area_costs: PathOptions::default().area_costs,
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 3]
    }
}

impl uf_path_options {
    pub(super) fn to_core(self) -> Result<PathOptions> {
        Ok(PathOptions {
            search_radius: chosen(self.search_radius),
            search_height: chosen(self.search_height),
            corners_at_area_changes: self.corners_at_area_changes.into(),
            excluded_areas: self.excluded_areas,
            area_costs: self.area_costs.map(|cost| chosen(cost).unwrap_or(1.0)),
        })
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_options_init(options: *mut uf_navigator_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_agent_options_init(options: *mut uf_agent_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_link_options_init(options: *mut uf_link_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_path_options_init(options: *mut uf_path_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}
