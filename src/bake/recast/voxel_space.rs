//! The coordinates in which a tile is baked: cells from the corner of its field.
//!
//! Recast's fixed tolerances then mean the same at any scale and any distance from the origin.

use glam::DVec3;

use super::bridge::FIELD_HEIGHT;
use super::settings::RecastSettings;
use crate::error::{Error, Result};
use crate::tiles::{RecastPoint, Tile};
use crate::util::maths::SameBits;

/// From the lowest to the highest walkable ground in one tile, in voxels. The rest of a field is room for the agent.
pub(crate) const MAX_HEIGHT_RANGE: f64 = FIELD_HEIGHT as f64 - 2.0 * HEADROOM;
/// Voxels above and below the walkable ground within which other geometry can matter.
const HEADROOM: f64 = 260.0;

/// The lowest and highest walkable geometry, in voxels above Recast's y = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HeightRange {
    pub low: f64,
    pub high: f64,
}

impl HeightRange {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.fmin(other.low), high: self.high.fmax(other.high) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct VoxelSpace {
    cell: DVec3,
    /// The field's corner, in cells from the origin.
    corner: DVec3,
    border: f64,
}

impl VoxelSpace {
    /// Its heights count from Recast's y = 0 until it is `standing_on` something.
    pub fn new(tile: Tile, settings: &RecastSettings) -> Self {
        let (size, border) = (f64::from(settings.grid.tile_size), f64::from(settings.outlining.border));
        let corner = DVec3::new(f64::from(tile.x) * size - border, 0.0, f64::from(tile.y) * size - border);
        let side = f64::from(settings.grid.cell_size);
        Self { cell: DVec3::new(side, settings.cell_height.into(), side), corner, border }
    }

    /// A space with the range in the middle of its field, so that there is room for movable objects above and below.
    pub(super) fn standing_on(self, range: HeightRange) -> Result<Self> {
        if range.high - range.low > MAX_HEIGHT_RANGE {
            let [low, high, limit] =
                [range.low, range.high, MAX_HEIGHT_RANGE].map(|voxels| (voxels * self.cell.y) as f32);
            return Err(Error::limit(format!(
                "its walkable ground spans heights from {low} to {high} in Recast space, but a tile holds {limit} at \
                 this cell_height"
            )));
        }
        let bottom = ((range.low + range.high - f64::from(FIELD_HEIGHT)) / 2.0).floor();
        Ok(Self { corner: self.corner.with_y(bottom), ..self })
    }

    pub(super) fn holds(&self, range: HeightRange) -> bool {
        let top = self.corner.y + f64::from(FIELD_HEIGHT);
        range.low >= self.corner.y + HEADROOM
            && range.high <= top - HEADROOM
            && range.high - range.low <= MAX_HEIGHT_RANGE
    }

    /// The height of the field's bottom, in voxels above Recast's y = 0.
    pub fn bottom(&self) -> f64 {
        self.corner.y
    }

    pub fn to_field(self, point: [f32; 3]) -> DVec3 {
        glam::Vec3::from(point).as_dvec3() / self.cell - self.corner
    }

    /// Takes a box's corners in cells.
    pub(super) fn touches_field([low, high]: [DVec3; 2], settings: &RecastSettings) -> bool {
        high.x.fmin(high.z) >= 0.0 && low.x.fmax(low.z) <= f64::from(settings.field_width())
    }

    /// Places a point that counts from the corner of the tile without its border, as polygons do.
    pub fn to_recast(self, in_tile: [f32; 3]) -> RecastPoint {
        let cells = self.corner + DVec3::new(self.border, 0.0, self.border) + glam::Vec3::from(in_tile).as_dvec3();
        RecastPoint((cells * self.cell).as_vec3().into())
    }
}
