//! The tile grid, and the only conversions between world space and Recast space.
//!
//! Plain arrays, `Aabb` and `Transform` are in world space. Whatever is in Recast space has `Recast` in its type.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3, Vec3A, Vec3Swizzles};

use super::{Tile, TileRect};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Transform, UpAxis};

/// Cells along one side of a tile.
pub(crate) const MAX_TILE_SIZE: u32 = 4096;
/// Cells in a tile's border.
pub(crate) const MAX_BORDER_SIZE: u32 = 1024;
/// The largest `recast_scale` and `cell_size`, and the inverse of the smallest.
pub(crate) const MAX_GRID_SCALE: f32 = 1e6;

/// A point in Recast space: Y-up, and scaled by `recast_scale`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub(crate) struct RecastPoint(pub [f32; 3]);

/// A closed rectangle in Recast's x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RecastRect {
    pub min: DVec2,
    pub max: DVec2,
}

impl RecastPoint {
    /// `offset` is in x and z.
    pub fn moved(self, offset: DVec2) -> Self {
        let Self([x, y, z]) = self;
        let step = |at: f32, by: f64| if by == 0.0 { at } else { (f64::from(at) + by) as f32 };
        Self([step(x, offset.x), y, step(z, offset.y)])
    }
}

/// A map from a mesh's own space to Recast space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecastTransform(pub DAffine3);

/// A world's units and tile layout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub up_axis: UpAxis,
    pub metres_per_unit: f32,
    /// Recast units in one world unit.
    pub scale: f32,
    /// In Recast units.
    pub cell_size: f32,
    /// In cells.
    pub tile_size: u32,
    /// In cells.
    pub border_size: u32,
}

impl Grid {
    /// Refuses unusable settings by their names in the world's options.
    pub fn validated(self) -> Result<Self> {
        let scale_name: &str =
            if self.metres_per_unit == 1.0 { "recast_scale" } else { "recast_scale times metres_per_unit" };
        for (name, value) in
            [("metres_per_unit", self.metres_per_unit), (scale_name, self.scale), ("cell_size", self.cell_size)]
        {
            if !(value.is_finite() && value > 0.0) {
                return Err(Error::invalid(format!("{name} is {value}, but must be finite and above 0")));
            }
            if !(MAX_GRID_SCALE.recip()..=MAX_GRID_SCALE).contains(&value) {
                return Err(Error::limit(format!("{name} is {value:e}, outside the limits of 1e-6 to 1e6")));
            }
        }
        if self.tile_size == 0 {
            return Err(Error::invalid("tile_size is 0, but a tile needs at least one cell"));
        }
        let sizes = [("tile_size", self.tile_size, MAX_TILE_SIZE), ("border_size", self.border_size, MAX_BORDER_SIZE)];
        match sizes.into_iter().find(|(_, cells, limit)| cells > limit) {
            Some((name, cells, limit)) => Err(Error::limit(format!("{name} is {cells}, past the limit of {limit}"))),
            None => Ok(self),
        }
    }

    pub fn to_recast(self, world: [f32; 3]) -> RecastPoint {
        RecastPoint(self.exact_recast(Vec3::from(world).as_dvec3()).as_vec3().into())
    }

    pub fn to_world(self, point: RecastPoint) -> [f32; 3] {
        let [x, y, z] = point.0.map(|coordinate| coordinate / self.scale);
        match self.up_axis {
            UpAxis::Y => [x, y, z],
            UpAxis::Z => [x, 0.0 - z, y],
        }
    }

    pub fn length_to_recast(self, world_length: f32) -> f32 {
        world_length * self.scale
    }

    pub fn transform_to_recast(self, transform: &Transform) -> RecastTransform {
        let DAffine3 { matrix3, translation } = transform.to_affine();
        let [x, y, z] = [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis].map(|column| self.exact_recast(column));
        RecastTransform(DAffine3::from_mat3_translation(DMat3::from_cols(x, y, z), self.exact_recast(translation)))
    }

    /// The ground that a world-space box covers.
    pub fn footprint(self, bounds: &Aabb) -> RecastRect {
        let [first, second] = [bounds.min, bounds.max].map(|corner| self.exact_recast(corner.as_dvec3()).xz());
        RecastRect { min: first.min(second), max: first.max(second) }
    }

    /// The side of a tile without its border, in Recast units.
    pub fn tile_width(self) -> f64 {
        f64::from(self.tile_size) * f64::from(self.cell_size)
    }

    /// The tile under a point, or the nearest one that exists.
    pub fn tile_at(self, point: RecastPoint, origin: Tile) -> Tile {
        let limit = TileRect::ALL.max.x;
        let index = |coordinate: f32, first: i32| {
            floor(f64::from(coordinate) / self.tile_width()).saturating_add(first).clamp(-limit, limit)
        };
        Tile { x: index(point.0[0], origin.x), y: index(point.0[2], origin.y) }
    }

    /// A tile and its border, in the frame that it is counted from.
    pub fn bordered(self, tile: Tile) -> RecastRect {
        let corner = DVec2::new(tile.x.into(), tile.y.into());
        let (width, border) = (self.tile_width(), self.border_width());
        RecastRect { min: corner * width - border, max: (corner + 1.0) * width + border }
    }

    /// How many tiles to each side hold the geometry of a border of so many cells, which may be wider than this grid's.
    #[cfg(feature = "navigator")]
    pub fn tiles_to_widen(self, border_size: u32) -> i32 {
        border_size.saturating_sub(self.border_size).div_ceil(self.tile_size) as i32
    }

    /// The tiles that a world-space box touches, their borders included.
    pub fn tiles_reached(self, bounds: &Aabb, origin: Tile) -> TileRect {
        if bounds.is_empty() {
            return TileRect::EMPTY;
        }
        let RecastRect { min, max } = self.footprint(bounds);
        let (width, border) = (self.tile_width(), self.border_width());
        let first = ((min - border) / width).to_array().map(|edge| floor(1.0 - edge).saturating_neg());
        let numbered = |[x, y]: [i32; 2]| [x.saturating_add(origin.x), y.saturating_add(origin.y)];
        let last = ((max + border) / width).to_array().map(floor);
        TileRect::new(numbered(first), numbered(last)).intersection(TileRect::ALL)
    }

    /// The part of a world-space box that is over a tile and its border, in world space. The box must reach the tile.
    pub fn clip_to_tile(self, bounds: &Aabb, tile: Tile) -> Aabb {
        let RecastRect { min, max } = self.bordered(tile);
        let corner =
            |plan: DVec2, height| Vec3A::from(self.to_world(RecastPoint([plan.x as f32, height, plan.y as f32])));
        let (first, second) = (corner(min, f32::NEG_INFINITY), corner(max, f32::INFINITY));
        let (low, high) = (first.min(second), first.max(second));
        Aabb { min: bounds.min.clamp(low, high), max: bounds.max.clamp(low, high) }
    }

    fn border_width(self) -> f64 {
        f64::from(self.border_size) * f64::from(self.cell_size)
    }

    fn exact_recast(self, world: DVec3) -> DVec3 {
        let turned = match self.up_axis {
            UpAxis::Y => world,
            UpAxis::Z => DVec3::new(world.x, world.z, 0.0 - world.y),
        };
        turned * f64::from(self.scale)
    }
}

/// Saturates. `f64::floor` is a library call on baseline x86-64.
fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub((f64::from(truncated) > value).into())
}
