//! Turns the options into cells, so that Recast sees only values that it can use.

use super::bridge::{AgentCells, Outlining};
use crate::bake::options::{BakeOptions, Partition};
use crate::error::{Error, Result};
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::tiles::Grid;
use crate::util::maths::SameBits;

/// An agent's radius in cells.
const MAX_AGENT_RADIUS: i32 = 127;
/// An agent's height and climb together, in voxels.
const MAX_AGENT_HEIGHT: i32 = 255;
/// The cells beyond an agent's radius that Recast needs round a tile for seams to agree.
const BORDER_MARGIN: i32 = 3;
/// A length this close to a whole number of cells is that number, whatever the units did to it.
const ROUNDING: f64 = 1e-4;

pub(crate) struct RecastSettings {
    pub grid: Grid,
    pub cell_height: f32,
    pub agent: AgentCells,
    pub outlining: Outlining,
    /// The cosine of the steepest walkable slope.
    pub min_flatness: f64,
    /// In cells.
    pub sample_distance: f32,
    /// In voxels.
    pub max_sample_error: f32,
    /// In Recast units.
    /// At least `swim_depth`.
    pub wade_depth: f32,
    pub swim_depth: f32,
}

impl RecastSettings {
    pub fn new(settings: &AgentSettings, options: &BakeOptions) -> Result<Self> {
        let (grid, agent) = (settings.grid, in_cells(settings.grid, options, &settings.options)?);
        let edge_cells = options.edge_max_length;
        let outlining = Outlining {
            partition: match options.partition {
                Partition::Watershed => 0,
                Partition::Monotone => 1,
                Partition::Layers => 2,
            },
            border: agent.radius + BORDER_MARGIN,
            min_region_area: options.region_min_size.pow(2) as i32,
            merge_region_area: options.region_merge_size.pow(2) as i32,
            max_edge_length: if edge_cells > 2.0 * grid.tile_size as f32 { 0 } else { edge_cells as i32 },
            max_corners: options.vertices_per_polygon as i32,
            max_edge_error: options.edge_max_error,
        };
        Ok(Self {
            grid,
            cell_height: options.cell_height,
            agent,
            outlining,
            min_flatness: settings.min_flatness,
            sample_distance: options.detail_sample_distance,
            max_sample_error: options.detail_max_error,
            wade_depth: settings.wade_depth.fmax(settings.swim_depth),
            swim_depth: settings.swim_depth,
        })
    }

    /// Columns along one side of a tile and the part of its border that this agent needs.
    pub fn field_width(&self) -> i32 {
        self.grid.tile_size as i32 + 2 * self.outlining.border
    }
}

fn in_cells(grid: Grid, options: &BakeOptions, agent: &AgentOptions) -> Result<AgentCells> {
    let AgentOptions { radius, height, max_climb, .. } = *agent;
    let count = |length: f32, cell: f32| f64::from(length) * f64::from(grid.scale) / f64::from(cell);
    let radius_cells = (count(radius, grid.cell_size) - ROUNDING).ceil() as i32;
    let height_voxels = (count(height, options.cell_height) - ROUNDING).ceil() as i32;
    let climb_voxels = (count(max_climb.fmin(height), options.cell_height) + ROUNDING).floor() as i32;
    let cell_height: f32 = options.cell_height;
    if radius_cells > MAX_AGENT_RADIUS {
        return Err(Error::limit(format!("radius {radius} is past the limit of {MAX_AGENT_RADIUS} times cell_size")));
    }
    if height_voxels < 3 {
        return Err(Error::invalid(format!(
            "height {height} is under 3 voxels with a cell_height of {cell_height}: lower cell_height"
        )));
    }
    if height_voxels.saturating_add(climb_voxels) > MAX_AGENT_HEIGHT {
        return Err(Error::invalid(format!(
            "height {height} and max_climb {max_climb} together pass {MAX_AGENT_HEIGHT} voxels with a cell_height of \
             {cell_height}: raise cell_height"
        )));
    }
    Ok(AgentCells {
        height: height_voxels,
        climb: climb_voxels,
        radius: radius_cells,
        filter_low_obstacles: options.filter_low_obstacles,
        filter_ledges: options.filter_ledges,
        filter_low_ceilings: options.filter_low_ceilings,
    })
}
