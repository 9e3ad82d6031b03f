//! Chooses the grid for one agent. Lengths in plan are in that grid's cells, and heights are in Recast units.

use crate::navigator::options::{AgentOptions, NavigatorOptions};
use crate::tiles::Grid;

/// With this many cells to a radius, rounding costs an opening less than one radius at any angle to the grid.
const CELLS_PER_RADIUS: f64 = 5.0;
/// The most cells into which one of the world's cells is split along each axis.
const MAX_SPLIT: f64 = 16.0;
/// The split for an agent with no radius, which gives no size to go by.
const POINT_SPLIT: f64 = 4.0;
/// Cells along a tile's side. The world's largest tile is split in four.
const MAX_TILE_CELLS: f64 = 16_384.0;
/// Cells kept clear beyond the radius. They are spent again when outlines are simplified.
const SPARE_CLEARANCE: f64 = 0.45;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AdaptiveSettings {
    /// Cells along a tile's side.
    pub size: i32,
    /// Cells beyond each side that can affect the tile.
    pub border: i32,
    /// The side of a cell in Recast units.
    pub cell: f64,
    /// The square of the cosine of the steepest walkable slope.
    pub min_flatness_squared: f64,
    /// The room needed above the ground.
    pub headroom: f32,
    pub climb: f32,
    pub wade_depth: f32,
    /// Surfaces that are this close in height count as one.
    pub height_tolerance: f32,
    /// Of two floors this close in height, the higher area number wins.
    pub area_merge_height: f32,
    /// Whether unwalkable obstacles that are no higher than a step become walkable.
    pub steps_on_obstacles: bool,
    /// How far the middle of a walkable cell is from any blocked cell.
    pub clearance: f64,
    /// The widest crack, or strip of steep ground no higher than a step, that is walked over.
    pub max_gap: i32,
    /// In square cells.
    pub min_island_area: i64,
    /// How far an outline may stray from the cells.
    pub max_edge_error: f64,
    /// How far it may stray towards a wall, measured from the middle of the last walkable cell.
    pub max_wall_error: f64,
    pub max_edge_length: f64,
    pub max_corners: usize,
    /// Cells between height samples, or `None` to take none.
    pub sample_spacing: Option<i32>,
    pub max_height_error: f32,
    /// How far an edge on the tile's border may be from the ground, for the next tile to join it.
    pub max_seam_error: f32,
}

impl AdaptiveSettings {
    /// The options have been checked.
    pub fn new(grid: Grid, options: &NavigatorOptions, agent: &AgentOptions, min_flatness: f64) -> Self {
        let [radius, height, climb, wade_depth] =
            [agent.radius, agent.height, agent.max_climb, agent.wade_depth].map(|size| grid.length_to_recast(size));
        let world_cell = f64::from(grid.cell_size);
        let wanted = if radius > 0.0 { CELLS_PER_RADIUS * world_cell / f64::from(radius) } else { POINT_SPLIT };
        let size = (f64::from(grid.tile_size) * wanted.clamp(1.0, MAX_SPLIT) - 1e-3).ceil().min(MAX_TILE_CELLS);
        let (cell, split) = (grid.tile_width() / size, size / f64::from(grid.tile_size));
        let radius_cells = f64::from(radius) / cell;
        let clearance = radius_cells + SPARE_CLEARANCE;

        // The world's border is at least three of its cells wider than the radius.
        let erosion_border = clearance.ceil() as i32 + 1;
        let room = ((f64::from(grid.border_size) * split) as i32 - erosion_border).max(0);
        let max_gap = (radius_cells.round() as i32).min(room);

        // An agent that jumps can reach a stepping stone, so its islands are measured in its own cells.
        let island_side = f64::from(options.region_min_size) * if agent.max_jump > 0.0 { 0.5 } else { split };
        let spacing = options.detail_sample_distance / 2.0;
        // A capsule keeps a thin skin from the ceiling, and so does not fit under one of exactly its height.
        let headroom = height + (height / 64.0).min(options.cell_height / 8.0);
        Self {
            size: size as i32,
            border: erosion_border + max_gap,
            cell,
            min_flatness_squared: min_flatness * min_flatness,
            headroom,
            climb: climb * 1.001 + cell as f32 / 512.0,
            wade_depth,
            height_tolerance: (climb / 24.0).clamp(cell as f32 / 2048.0, cell as f32 / 4.0),
            area_merge_height: options.cell_height,
            steps_on_obstacles: options.filter_low_obstacles,
            clearance,
            max_gap,
            min_island_area: (island_side * island_side) as i64,
            // The corners of a straight wall's cells alone are up to 1.41 cells apart.
            max_edge_error: f64::from(options.edge_max_error) * 1.3,
            max_wall_error: (radius_cells / 4.0).max(1.25) + SPARE_CLEARANCE - 0.05,
            max_edge_length: (f64::from(options.edge_max_length) * split).max(2.0),
            max_corners: options.vertices_per_polygon as usize,
            sample_spacing: spacing.is_finite().then(|| (spacing as i32).clamp(1, size as i32)),
            // The rest is for the ground between samples.
            max_height_error: (0.75 * options.detail_max_error * options.cell_height).max(cell as f32 / 512.0),
            max_seam_error: 0.5 * climb.max(options.cell_height),
        }
    }

    /// Cells along one side of a tile and its border.
    pub fn width(&self) -> i32 {
        self.size + 2 * self.border
    }
}
