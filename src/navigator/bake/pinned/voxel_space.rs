//! The coordinates in which a tile is baked: cells from the corner of its field.
//!
//! Recast's fixed tolerances then mean the same at any scale and any distance from the origin.

use glam::DVec3;

use crate::error::{Error, Result};
use crate::navigator::bridge::FIELD_HEIGHT;
use crate::navigator::settings::BakeSettings;
use crate::tiles::{RecastPoint, Tile};

/// How far from the origin a tile can be baked, in cells. Beyond it, a float no longer tells cells apart.
pub(crate) const MAX_CELL_COORDINATE: f64 = (1 << 22) as f64;
/// From the lowest to the highest walkable ground in one tile, in voxels. The rest of a field is room for the agent.
pub(crate) const MAX_HEIGHT_RANGE: f64 = FIELD_HEIGHT as f64 - 2.0 * HEADROOM;
/// The same range in multiples of `cell_size`, by which Detour's 16-bit search tree measures heights.
pub(crate) const MAX_HEIGHT_RANGE_IN_CELLS: f64 = 65_000.0;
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
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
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
    pub fn new(tile: Tile, settings: &BakeSettings) -> Result<Self> {
        let (size, border) = (f64::from(settings.grid.tile_size), f64::from(settings.outlining.border));
        let corner = DVec3::new(f64::from(tile.x) * size - border, 0.0, f64::from(tile.y) * size - border);
        if corner.abs().max_element() > MAX_CELL_COORDINATE {
            return Err(Error::limit(format!("it is more than {MAX_CELL_COORDINATE} cells from the origin")));
        }
        let side = f64::from(settings.grid.cell_size);
        Ok(Self { cell: DVec3::new(side, settings.cell_height.into(), side), corner, border })
    }

    /// A space with the range in the middle of its field, so that there is room for movable objects above and below.
    pub(super) fn standing_on(self, range: HeightRange) -> Result<Self> {
        let limit = self.max_range();
        if range.high - range.low > limit {
            let [low, high, limit] = [range.low, range.high, limit].map(|voxels| (voxels * self.cell.y) as f32);
            return Err(Error::limit(format!(
                "its walkable ground spans heights from {low} to {high} in Recast space, but a tile holds {limit} at \
                 this cell_height"
            )));
        }
        let bottom = ((range.low + range.high - f64::from(FIELD_HEIGHT)) / 2.0).floor();
        Ok(Self { corner: self.corner.with_y(bottom), ..self })
    }

    /// Refuses walkable ground whose lowest and highest points, in Recast space, are too far apart for one tile.
    pub fn check_heights(self, heights: [f32; 2]) -> Result<()> {
        let [low, high] = heights.map(|height| f64::from(height) / self.cell.y);
        self.standing_on(HeightRange { low, high }).map(drop)
    }

    pub(super) fn holds(&self, range: HeightRange) -> bool {
        let top = self.corner.y + f64::from(FIELD_HEIGHT);
        range.low >= self.corner.y + HEADROOM
            && range.high <= top - HEADROOM
            && range.high - range.low <= self.max_range()
    }

    /// The height of the field's bottom, in voxels above Recast's y = 0.
    pub fn bottom(&self) -> f64 {
        self.corner.y
    }

    pub fn to_field(self, point: [f32; 3]) -> DVec3 {
        glam::Vec3::from(point).as_dvec3() / self.cell - self.corner
    }

    /// Whether a triangle is near enough to the tile to matter.
    pub fn sees(self, corners: [[f32; 3]; 3], settings: &BakeSettings) -> bool {
        let [a, b, c] = corners.map(|corner| self.to_field(corner));
        Self::touches_field([a.min(b).min(c), a.max(b).max(c)], settings)
    }

    /// Takes a box's corners in cells.
    pub(super) fn touches_field([low, high]: [DVec3; 2], settings: &BakeSettings) -> bool {
        high.x.min(high.z) >= 0.0 && low.x.max(low.z) <= f64::from(settings.field_width())
    }

    /// Places a point that counts from the corner of the tile without its border, as polygons do.
    pub fn to_recast(self, in_tile: [f32; 3]) -> RecastPoint {
        let cells = self.corner + DVec3::new(self.border, 0.0, self.border) + glam::Vec3::from(in_tile).as_dvec3();
        RecastPoint((cells * self.cell).as_vec3().into())
    }

    fn max_range(&self) -> f64 {
        MAX_HEIGHT_RANGE.min(MAX_HEIGHT_RANGE_IN_CELLS * self.cell.x / self.cell.y - 2.0)
    }
}
