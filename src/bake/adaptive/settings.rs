//! Chooses the grid for one agent. Lengths in plan are in that grid's cells, and heights are in Recast units.

use crate::bake::options::BakeOptions;
use crate::navmesh::AgentSettings;
use crate::util::maths::SameBits;

/// With this many cells to a radius, rounding costs an opening less than one radius at any angle to the grid.
const CELLS_PER_RADIUS: f64 = 5.0;
/// An agent that is wider than this many of the world's cells gets larger ones.
const MAX_CELLS_PER_RADIUS: f64 = 20.0;
/// The most cells into which one of the world's cells is split along each axis.
const MAX_SPLIT: f64 = 64.0;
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
    /// At least `swim_depth`, since in less water than that a swimmer's feet are on the bed.
    pub wade_depth: f32,
    pub swim_depth: f32,
    /// Surfaces that are this close in height count as one.
    pub height_tolerance: f32,
    /// Of two floors this close in height, the higher area number wins.
    pub area_merge_height: f32,
    /// Whether unwalkable obstacles that are no higher than a step become walkable.
    pub steps_on_obstacles: bool,
    pub radius: f64,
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
    /// The grid that suits an agent, and then coarser ones for a tile that is past a limit.
    pub fn fine_to_coarse(agent: &AgentSettings, options: &BakeOptions) -> Vec<Self> {
        let tile_size = f64::from(agent.grid.tile_size);
        let radii_per_cell = f64::from(agent.grid.cell_size) / f64::from(agent.radius);
        let coarsest: f64 = (MAX_CELLS_PER_RADIUS * radii_per_cell).fmin(1.0);
        let wanted: f64 = if agent.radius > 0.0 { CELLS_PER_RADIUS * radii_per_cell } else { POINT_SPLIT };
        let size = |split: f64| (tile_size * split - 1e-3).ceil().clamp(2.0, MAX_TILE_CELLS);
        let halved = |&(last, slack): &(f64, f32)| {
            (last > size(coarsest)).then(|| ((last / 2.0).ceil().fmax(size(coarsest)), 2.0 * slack))
        };
        let grids = std::iter::successors(Some((size(wanted.clamp(coarsest, MAX_SPLIT)), 1.0)), halved);
        grids.map(|(size, slack)| Self::new(agent, options, size, slack)).collect()
    }

    /// `size` is the cells along a tile's side. Heights may be `slack` times as far off as the options say.
    fn new(agent: &AgentSettings, options: &BakeOptions, size: f64, slack: f32) -> Self {
        let &AgentSettings { grid, cell_height, radius, height, climb, wade_depth, swim_depth, min_flatness, .. } =
            agent;
        let (cell, split) = (grid.tile_width() / size, size / f64::from(grid.tile_size));
        let radius_cells = f64::from(radius) / cell;
        let clearance = radius_cells + SPARE_CLEARANCE;

        let erosion_border = (clearance.ceil() as i32).saturating_add(1).min(i32::MAX / 4);
        // Cracks alone are no reason to cut a wider tile mesh than the world's, which is cached.
        let room = (f64::from(grid.border_size) * split) as i32 - erosion_border;
        let max_gap = (radius_cells.round() as i32).min(if room < 0 { erosion_border } else { room });

        // An agent that jumps can reach a stepping stone, so its islands are measured in its own cells. One that is
        // narrower than the world's cells has small rooms, so its islands are measured in radii.
        let unit: f64 = if radius > 0.0 { split.fmin(radius_cells) } else { split };
        let island_side = f64::from(options.region_min_size)
            * if agent.options.max_jump > 0.0 || agent.options.max_jump_up > 0.0 { 0.5 } else { unit };
        let spacing = options.detail_sample_distance / 2.0;
        Self {
            size: size as i32,
            border: erosion_border + max_gap,
            cell,
            min_flatness_squared: min_flatness * min_flatness,
            headroom: height + agent.spare_headroom(),
            climb: climb * 1.001 + cell as f32 / 512.0,
            wade_depth: wade_depth.fmax(swim_depth),
            swim_depth,
            height_tolerance: (climb / 24.0).clamp(cell as f32 / 2048.0, cell as f32 / 4.0),
            area_merge_height: cell_height,
            steps_on_obstacles: options.filter_low_obstacles,
            radius: radius_cells,
            clearance,
            max_gap,
            min_island_area: ((island_side * island_side) as i64).max(1),
            // The corners of a straight wall's cells alone are up to 1.41 cells apart.
            max_edge_error: f64::from(options.edge_max_error) * 1.3,
            max_wall_error: (radius_cells / 4.0).fmax(1.25) + SPARE_CLEARANCE - 0.05,
            max_edge_length: (f64::from(options.edge_max_length) * split).fmax(2.0),
            max_corners: options.vertices_per_polygon as usize,
            sample_spacing: spacing.is_finite().then(|| (spacing as i32).clamp(1, size as i32)),
            // The rest is for the ground between samples.
            max_height_error: (0.75 * slack * options.detail_max_error * cell_height).fmax(cell as f32 / 512.0),
            max_seam_error: 0.5 * agent.join_height(),
        }
    }

    /// Cells along one side of a tile and its border.
    pub fn width(&self) -> i32 {
        self.size + 2 * self.border
    }
}
