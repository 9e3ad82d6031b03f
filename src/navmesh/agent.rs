//! An agent's size and abilities: as the host gives them, and as navmeshes and bakers use them.

use super::graph::Tolerances;
use crate::error::{Error, Result};
use crate::tiles::{Grid, Tile};
use crate::util::maths::SameBits;

/// The largest of an agent's lengths, in Recast units.
const MAX_LENGTH: f32 = 1e9;
/// An agent is at least this many times as high as the error that its navmesh may have.
const MIN_HEIGHT_IN_VOXELS: f32 = 4.0;

/// The size of the characters that share a navmesh, in world units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentOptions {
    /// How far the navmesh keeps from walls and drops.
    pub radius: f32,
    /// The room needed above the ground.
    pub height: f32,
    /// The highest step, at most `height`. The default shrinks to fit.
    pub max_climb: f32,
    /// The steepest walkable ground.
    pub max_slope_degrees: f32,
    /// Under water no deeper than this, the agent walks on the bed, which keeps its own area.
    pub wade_depth: f32,
    /// How far it may jump down. The navigator makes those links itself. 0 is none.
    pub max_drop: f32,
    /// The widest gap, from ledge to ledge, that it may jump. The navigator makes those links itself. 0 is none.
    pub max_jump: f32,
    /// The area of those drop and jump links, for costs and filters: 1 to 63.
    pub jump_area: u8,
    /// The highest ledge that it may jump or climb on to. The navigator makes those links itself. 0 is none.
    pub max_jump_up: f32,
    /// How far under the surface a swimmer's feet are.
    pub swim_depth: f32,
}

impl AgentOptions {
    /// Whether the navigator makes links for it.
    pub fn drops_or_jumps(&self) -> bool {
        self.max_drop > 0.0 || self.max_jump > 0.0 || self.max_jump_up > 0.0
    }

    /// The defaults for a world whose unit is so many metres.
    pub fn in_unit(metres_per_unit: f32) -> Self {
        let Self { radius, height, max_climb, .. } = Self::default();
        let [radius, height, max_climb] = [radius, height, max_climb].map(|metres| metres / metres_per_unit);
        Self { radius, height, max_climb, ..Self::default() }
    }

    /// Equal for two agents that share a navmesh.
    pub(crate) fn to_numbers(&self) -> [f32; 10] {
        let Self { radius, height, max_climb, max_slope_degrees: slope, wade_depth, max_drop, max_jump, .. } = *self;
        let area: f32 = if self.drops_or_jumps() { self.jump_area.into() } else { 1.0 };
        // Adding zero turns -0 into 0.
        [radius, height, max_climb, slope, wade_depth, max_drop, max_jump, area, self.max_jump_up, self.swim_depth]
            .map(|number| number + 0.0)
    }

    pub(super) fn from_numbers(numbers: [f32; 10]) -> Self {
        let [radius, height, max_climb, max_slope_degrees, wade_depth, max_drop, max_jump, area, ..] = numbers;
        let (jump_area, [.., max_jump_up, swim_depth]) = (area as u8, numbers);
        Self {
            radius,
            height,
            max_climb,
            max_slope_degrees,
            wade_depth,
            max_drop,
            max_jump,
            jump_area,
            max_jump_up,
            swim_depth,
        }
    }
}

impl Default for AgentOptions {
    fn default() -> Self {
        Self {
            radius: 0.6,
            height: 2.0,
            max_climb: 0.4,
            max_slope_degrees: 45.0,
            wade_depth: 0.0,
            max_drop: 0.0,
            max_jump: 0.0,
            jump_area: 61,
            max_jump_up: 0.0,
            swim_depth: 0.0,
        }
    }
}

/// An agent's checked options. Lengths are in Recast units.
#[derive(Clone, Debug)]
pub(crate) struct AgentSettings {
    pub options: AgentOptions,
    pub grid: Grid,
    /// How far the navmesh may be from the ground: a voxel, or less for a small agent.
    pub cell_height: f32,
    pub height: f32,
    pub radius: f32,
    pub climb: f32,
    pub wade_depth: f32,
    pub swim_depth: f32,
    /// The cosine of the steepest walkable slope.
    pub min_flatness: f64,
}

impl AgentSettings {
    /// Refuses an unusable option by name.
    pub fn new(options: &AgentOptions, grid: Grid, cell_height: f32) -> Result<Self> {
        let &AgentOptions { radius, height, max_climb, max_slope_degrees: slope, jump_area, .. } = options;
        let length = |name: &str, value: f32| match grid.length_to_recast(value) {
            _ if !(value.is_finite() && value >= 0.0) => {
                Err(Error::invalid(format!("{name} is {value}, but must be finite and not negative")))
            }
            length if length > MAX_LENGTH => {
                Err(Error::limit(format!("{name} is {value}, past the limit of 1e9 after recast_scale")))
            }
            length => Ok(length),
        };
        let settings = Self {
            options: options.clone(),
            grid,
            radius: length("radius", radius)?,
            height: length("height", height)?,
            cell_height: cell_height.fmin(grid.length_to_recast(height) / MIN_HEIGHT_IN_VOXELS),
            climb: length("max_climb", max_climb)?.fmin(grid.length_to_recast(height)),
            wade_depth: length("wade_depth", options.wade_depth)?,
            swim_depth: length("swim_depth", options.swim_depth)?,
            // A ramp built at exactly the limit is walkable, however its corners were rounded.
            min_flatness: libm::cos(f64::from(slope).to_radians()) * (1.0 - 1e-6),
        };
        length("max_drop", options.max_drop).and(length("max_jump", options.max_jump))?;
        length("max_jump_up", options.max_jump_up)?;
        if !settings.cell_height.is_normal() {
            return Err(Error::invalid(format!("height is {height}, but must be above 0")));
        }
        if !(slope > 0.0 && slope <= 90.0) {
            return Err(Error::invalid(format!("max_slope_degrees is {slope}, but must be above 0 and at most 90")));
        }
        if !(1..=63).contains(&jump_area) {
            return Err(Error::invalid(format!("jump_area is {jump_area}, but must be from 1 to 63")));
        }
        Ok(settings)
    }

    pub fn tolerances(&self) -> Tolerances {
        Tolerances {
            origin: Tile::FIRST_ORIGIN,
            tile_width: self.grid.tile_width(),
            cell_size: self.grid.cell_size,
            cell_height: self.cell_height,
            radius: self.radius.fmax(self.grid.cell_size / 2.0),
            height: self.height,
            climb: self.join_height(),
        }
    }

    /// How far the navmesh can be from a place where this agent stands, in plan.
    pub fn reach(&self) -> f32 {
        2.0 * self.radius + 3.0 * self.grid.cell_size
    }

    /// How much more than its height the agent needs. A capsule keeps a thin skin from the ceiling, and so does not fit
    /// under one of exactly its height.
    pub fn spare_headroom(&self) -> f32 {
        (self.height / 64.0).fmin(self.cell_height / 8.0)
    }

    /// How far apart in height two things may be and still join. The navmesh may be a voxel off the ground.
    pub fn join_height(&self) -> f32 {
        self.climb.fmax(self.cell_height)
    }
}
