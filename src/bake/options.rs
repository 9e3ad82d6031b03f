//! The options that shape a tile, besides the agent's own.

use crate::error::{Error, Result, check_range};
use crate::tiles::Grid;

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

/// Each is the navigator's option of that name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BakeOptions {
    pub cell_height: f32,
    pub partition: Partition,
    pub region_min_size: u32,
    pub region_merge_size: u32,
    pub edge_max_length: f32,
    pub edge_max_error: f32,
    pub vertices_per_polygon: u32,
    pub detail_sample_distance: f32,
    pub detail_max_error: f32,
    pub filter_low_obstacles: bool,
    pub filter_ledges: bool,
    pub filter_low_ceilings: bool,
    pub pin_voxels: bool,
}

impl Default for BakeOptions {
    /// Those of RecastDemo, but for the islands.
    fn default() -> Self {
        Self {
            cell_height: 0.2,
            partition: Partition::Watershed,
            region_min_size: 0,
            region_merge_size: 20,
            edge_max_length: 40.0,
            edge_max_error: 1.3,
            vertices_per_polygon: 6,
            detail_sample_distance: 6.0,
            detail_max_error: 1.0,
            filter_low_obstacles: true,
            filter_ledges: true,
            filter_low_ceilings: true,
            pin_voxels: false,
        }
    }
}

impl BakeOptions {
    /// Refuses an unusable option by name, so that a baker sees only values that it can use.
    pub fn check(&self, grid: Grid) -> Result<()> {
        if self.pin_voxels && !cfg!(feature = "recast") {
            return Err(Error::invalid(
                "pin_voxels needs Recast, which this build leaves out: turn on the CMake option UNDERFOOT_RECAST, or \
                 the cargo feature recast",
            ));
        }
        check_range("region_min_size", self.region_min_size, 0..=4096)?;
        check_range("region_merge_size", self.region_merge_size, 0..=4096)?;
        check_range("edge_max_length", self.edge_max_length, 1.0..=f32::INFINITY)?;
        // Beyond half a tile, the outline of even a whole flat tile collapses to a line.
        check_range("edge_max_error", self.edge_max_error, 0.0..=grid.tile_size as f32 / 2.0)?;
        check_range("vertices_per_polygon", self.vertices_per_polygon, 3..=6)?;
        check_range("detail_sample_distance", self.detail_sample_distance, 1.0..=f32::INFINITY)?;
        check_range("detail_max_error", self.detail_max_error, 0.0..=f32::INFINITY)
    }

    /// A copy in which the options that the chosen baker does not read have their defaults, and Recast has its own for
    /// islands.
    pub fn effective(self) -> Self {
        let Self { partition, region_merge_size, filter_ledges, filter_low_ceilings, .. } =
            if self.pin_voxels { self } else { Self::default() };
        let region_min_size: u32 = if self.pin_voxels && self.region_min_size == 0 { 8 } else { self.region_min_size };
        Self { partition, region_min_size, region_merge_size, filter_ledges, filter_low_ceilings, ..self }
    }
}
