//! The sizes that the graph needs to know of the agent and of the grid.

use glam::DVec2;

/// All in Recast units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerances {
    pub tile_width: f64,
    pub cell_size: f32,
    /// The height of a voxel. The navmesh floats up to this far above the ground.
    pub cell_height: f32,
    /// The agent's radius, or half a cell if that is more.
    pub radius: f32,
    /// The agent's height.
    pub height: f32,
    /// The agent's highest step, or a voxel if that is more.
    pub climb: f32,
}

impl Tolerances {
    /// How far rounding may have moved a point near this one, on its way to the host and back.
    #[inline(always)]
    pub fn rounding(&self, point: DVec2) -> f64 {
        f64::from(self.cell_size) * 1e-3 + point.abs().max_element() * 2.0 * f64::from(f32::EPSILON)
    }

    /// Whether two heights at one point in plan belong to the same floor.
    pub fn is_same_floor(&self, first: f32, second: f32) -> bool {
        (first - second).abs() <= self.height / 2.0
    }
}
