//! Checks every option by name and turns it into cells, so that Recast sees only values that it can use.

use std::fmt::Display;
use std::ops::RangeInclusive;

use bytemuck::cast_slice;
use twox_hash::XxHash3_128;

use super::bake::AdaptiveSettings;
use super::bridge::{Outlining, Walker};
use super::options::{AgentOptions, NavigatorOptions, Partition};
use crate::error::{Error, Result};
use crate::tiles::Grid;

/// Worker threads of one navigator.
pub(crate) const MAX_WORKER_THREADS: u32 = 256;
/// An agent's radius in cells.
pub(crate) const MAX_AGENT_RADIUS: i32 = 127;
/// An agent's height and climb together, in voxels.
pub(crate) const MAX_AGENT_HEIGHT: i32 = 255;
/// Tiles to each side that a jump may depend on.
const MAX_TILES_IN_REACH: f64 = 4.0;
/// Detour joins polygons of two tiles only where they share 0.02 of the seam, and they may share just one cell.
const MIN_CELL_SIZE: f32 = 0.02;
/// The cells beyond an agent's radius that Recast needs round a tile for seams to agree.
const BORDER_MARGIN: i32 = 3;
/// A length this close to a whole number of cells is that number, whatever the units did to it.
const ROUNDING: f64 = 1e-4;

/// All that decides one agent's tiles, besides their content.
#[derive(Clone, Debug)]
pub(super) struct BakeSettings {
    /// A hash of every option that shapes a tile, the same in every process.
    pub key: u128,
    pub agent: AgentOptions,
    pub grid: Grid,
    pub cell_height: f32,
    /// `None` if the voxels are pinned. The next five are for that case, and for tiles past the limits of this one.
    pub adaptive: Option<AdaptiveSettings>,
    pub walker: Walker,
    pub outlining: Outlining,
    /// The cosine of the steepest walkable slope.
    pub min_flatness: f64,
    /// In cells.
    pub sample_distance: f32,
    /// In voxels.
    pub max_sample_error: f32,
    /// In Recast units, as are the next three.
    pub height: f32,
    pub radius: f32,
    pub climb: f32,
    pub wade_depth: f32,
    /// `None` if the agent neither drops nor jumps.
    pub jumps: Option<JumpSettings>,
}

/// Lengths are in Recast units.
#[derive(Clone, Debug)]
pub(super) struct JumpSettings {
    pub max_drop: f64,
    pub max_jump: f64,
    pub area: u8,
    /// The agent's radius, or the size that stands in for one that is next to nothing.
    pub radius: f64,
    /// How much further from a brink or a wall a landing is, for the navmesh to be there.
    pub inset: f64,
    /// How far a brink may be from the navmesh.
    pub max_brink_distance: f64,
    /// How far from the navmesh geometry can affect a link.
    pub reach: f64,
    /// How many tiles to each side that takes in, beyond the tile's own mesh.
    pub tiles_in_reach: i32,
}

fn check<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end())))
}

fn check_length(name: &str, value: f32) -> Result<()> {
    if value.is_finite() && value >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}, but must be finite and not negative")))
}

pub(super) fn check_search_nodes(count: u32) -> Result<()> {
    if count > u16::MAX.into() {
        return Err(Error::limit(format!("max_search_nodes is {count}, past the limit of {}", u16::MAX)));
    }
    check("max_search_nodes", count, 16..=u16::MAX.into())
}

pub(super) fn check_navigator(options: &NavigatorOptions, grid: Grid) -> Result<()> {
    if options.worker_threads > MAX_WORKER_THREADS {
        let count = options.worker_threads;
        return Err(Error::limit(format!("worker_threads is {count}, past the limit of {MAX_WORKER_THREADS}")));
    }
    check_search_nodes(options.max_search_nodes)?;
    if options.store_path.as_ref().is_some_and(|path| path.as_os_str().is_empty()) {
        return Err(Error::invalid("is empty").about("store_path"));
    }
    check("cell_height", options.cell_height, 1e-6..=1e6)?;
    check("region_min_size", options.region_min_size, 0..=4096)?;
    check("region_merge_size", options.region_merge_size, 0..=4096)?;
    check("edge_max_length", options.edge_max_length, 1.0..=f32::INFINITY)?;
    // Beyond half a tile, the outline of even a whole flat tile collapses to a line.
    check("edge_max_error", options.edge_max_error, 0.0..=grid.tile_size as f32 / 2.0)?;
    check("vertices_per_polygon", options.vertices_per_polygon, 3..=6)?;
    check("detail_sample_distance", options.detail_sample_distance, 1.0..=f32::INFINITY)?;
    check("detail_max_error", options.detail_max_error, 0.0..=f32::INFINITY)?;
    if grid.border_size < BORDER_MARGIN as u32 {
        let cells = grid.border_size;
        return Err(Error::invalid(format!(
            "the world's border_size is {cells}, but baking needs an agent's radius and {BORDER_MARGIN} cells more"
        )));
    }
    if grid.cell_size < MIN_CELL_SIZE {
        let size = grid.cell_size;
        return Err(Error::invalid(format!(
            "the world's cell_size is {size}, but Detour leaves gaps between tiles below {MIN_CELL_SIZE}: raise \
             recast_scale and cell_size together, and cell_height with them"
        )));
    }
    // Recast traces no outline round a region of one cell.
    if grid.tile_size < 2 {
        return Err(Error::invalid("the world's tile_size is 1, but baking needs at least 2 cells"));
    }
    Ok(())
}

impl BakeSettings {
    /// `options` has passed `check_navigator`.
    pub fn new(grid: Grid, options: &NavigatorOptions, agent: &AgentOptions) -> Result<Self> {
        let walker = walker(grid, options, agent)?;
        let slope = agent.max_slope_degrees;
        if !(slope > 0.0 && slope <= 90.0) {
            return Err(Error::invalid(format!("max_slope_degrees is {slope}, but must be above 0 and at most 90")));
        }
        let edge_cells = options.edge_max_length;
        let outlining = Outlining {
            partition: match options.partition {
                Partition::Watershed => 0,
                Partition::Monotone => 1,
                Partition::Layers => 2,
            },
            border: walker.radius + BORDER_MARGIN,
            min_region_area: options.region_min_size.pow(2) as i32,
            merge_region_area: options.region_merge_size.pow(2) as i32,
            max_edge_length: if edge_cells > 2.0 * grid.tile_size as f32 { 0 } else { edge_cells as i32 },
            max_corners: options.vertices_per_polygon as i32,
            max_edge_error: options.edge_max_error,
        };
        // A ramp built at exactly the limit is walkable, however its corners were rounded.
        let min_flatness = f64::from(slope).to_radians().cos() * (1.0 - 1e-6);
        Ok(Self {
            key: key(grid, options, agent),
            agent: agent.clone(),
            jumps: jumps(grid, options, agent)?,
            grid,
            adaptive: (!options.pin_voxels).then(|| AdaptiveSettings::new(grid, options, agent, min_flatness)),
            cell_height: options.cell_height,
            walker,
            outlining,
            min_flatness,
            sample_distance: options.detail_sample_distance,
            max_sample_error: options.detail_max_error,
            height: grid.length_to_recast(agent.height),
            radius: grid.length_to_recast(agent.radius),
            climb: grid.length_to_recast(agent.max_climb),
            wade_depth: grid.length_to_recast(agent.wade_depth),
        })
    }

    /// How many tiles to each side a bake must see, besides its own.
    pub fn tiles_in_reach(&self) -> i32 {
        self.jumps.as_ref().map_or(0, |jumps| jumps.tiles_in_reach)
    }

    /// Columns along one side of a tile and the part of its border that this agent needs.
    pub fn field_width(&self) -> i32 {
        self.grid.tile_size as i32 + 2 * self.outlining.border
    }

    /// How far the navmesh can be from a place where this agent stands, in plan and in Recast units.
    pub fn reach(&self) -> f32 {
        2.0 * self.radius + 3.0 * self.grid.cell_size
    }
}

fn walker(grid: Grid, options: &NavigatorOptions, agent: &AgentOptions) -> Result<Walker> {
    let AgentOptions { radius, height, max_climb, .. } = *agent;
    check_length("radius", radius)?;
    check_length("height", height)?;
    check_length("max_climb", max_climb)?;
    check_length("wade_depth", agent.wade_depth)?;
    let count = |length: f32, cell: f32| f64::from(length) * f64::from(grid.scale) / f64::from(cell);
    let radius_cells = (count(radius, grid.cell_size) - ROUNDING).ceil() as i32;
    let height_voxels = (count(height, options.cell_height) - ROUNDING).ceil() as i32;
    let climb_voxels = (count(max_climb, options.cell_height) + ROUNDING).floor() as i32;
    let (border, cell_height) = (grid.border_size, options.cell_height);
    if radius_cells > border as i32 - BORDER_MARGIN {
        let needed = radius_cells.saturating_add(BORDER_MARGIN);
        return Err(Error::invalid(format!(
            "radius {radius} is too wide for the world's border_size of {border} cells: it needs {needed}"
        )));
    }
    if radius_cells > MAX_AGENT_RADIUS {
        return Err(Error::limit(format!("radius {radius} is past the limit of {MAX_AGENT_RADIUS} times cell_size")));
    }
    if height_voxels < 3 {
        return Err(Error::invalid(format!(
            "height {height} is under 3 voxels with a cell_height of {cell_height}: lower cell_height"
        )));
    }
    // Otherwise one voxel can join two floors of the next column, and outlines no longer close.
    if climb_voxels > height_voxels {
        return Err(Error::invalid(format!("max_climb {max_climb} is more than the agent's height of {height}")));
    }
    if height_voxels.saturating_add(climb_voxels) > MAX_AGENT_HEIGHT {
        return Err(Error::invalid(format!(
            "height {height} and max_climb {max_climb} together pass {MAX_AGENT_HEIGHT} voxels with a cell_height of \
             {cell_height}: raise cell_height"
        )));
    }
    Ok(Walker {
        height: height_voxels,
        climb: climb_voxels,
        radius: radius_cells,
        filter_low_obstacles: options.filter_low_obstacles,
        filter_ledges: options.filter_ledges,
        filter_low_ceilings: options.filter_low_ceilings,
    })
}

/// Names every field, so that a new one cannot be left out by mistake.
fn key(grid: Grid, options: &NavigatorOptions, agent: &AgentOptions) -> u128 {
    // A tile mesh is in Recast space, whichever way is up.
    let Grid { up_axis: _, scale, cell_size, tile_size, border_size } = grid;
    let NavigatorOptions {
        cell_height,
        partition,
        region_min_size,
        region_merge_size,
        edge_max_length,
        edge_max_error,
        vertices_per_polygon,
        detail_sample_distance,
        detail_max_error,
        filter_low_obstacles,
        filter_ledges,
        filter_low_ceilings,
        pin_voxels,
        worker_threads: _,
        poly_ref_width: _,
        max_search_nodes: _,
        cache_bytes: _,
        tile_budget: _,
        bake_interval: _,
        store_path: _,
        store_max_bytes: _,
        store: _,
        store_read_only: _,
    } = *options;
    let lengths: [f32; 7] =
        [scale, cell_size, cell_height, edge_max_length, edge_max_error, detail_sample_distance, detail_max_error];
    let counts: [u32; 6] =
        [tile_size, border_size, partition as u32, region_min_size, region_merge_size, vertices_per_polygon];
    let flags: [bool; 4] = [filter_low_obstacles, filter_ledges, filter_low_ceilings, pin_voxels];
    XxHash3_128::oneshot(
        &[cast_slice::<_, u8>(&lengths), cast_slice(&counts), cast_slice(&flags), cast_slice(&agent.to_numbers())]
            .concat(),
    )
}

fn jumps(grid: Grid, options: &NavigatorOptions, agent: &AgentOptions) -> Result<Option<JumpSettings>> {
    check_length("max_drop", agent.max_drop)?;
    check_length("max_jump", agent.max_jump)?;
    check("jump_area", agent.jump_area, 1..=63)?;
    if agent.max_drop == 0.0 && agent.max_jump == 0.0 {
        return Ok(None);
    }
    let [radius, max_drop, max_jump] =
        [agent.radius, agent.max_drop, agent.max_jump].map(|length| f64::from(length) * f64::from(grid.scale));
    let cell = f64::from(grid.cell_size);
    let radius = radius.max(cell / 2.0);
    // Recast's voxels keep the navmesh further from a brink.
    let inset = if options.pin_voxels { 2.5 * cell } else { 0.0 };
    let max_brink_distance = 2.0 * (radius + inset);
    let reach = max_brink_distance + inset + (1.02 * max_jump + 2.5 * radius).max(5.0 * radius);
    let tiles = ((reach - f64::from(grid.border_size) * cell) / grid.tile_width()).ceil().max(0.0);
    if tiles > MAX_TILES_IN_REACH {
        let AgentOptions { max_jump, radius, .. } = agent;
        return Err(Error::limit(format!(
            "max_jump {max_jump} with radius {radius} reaches past the limit of {MAX_TILES_IN_REACH} tiles: raise tile_size"
        )));
    }
    let (area, tiles_in_reach) = (agent.jump_area, tiles as i32);
    Ok(Some(JumpSettings { max_drop, max_jump, area, radius, inset, max_brink_distance, reach, tiles_in_reach }))
}
