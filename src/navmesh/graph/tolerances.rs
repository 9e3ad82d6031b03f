//! The sizes that the graph needs to know of the agent and of the grid.

use glam::DVec2;

use crate::tiles::Tile;

/// All in Recast units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerances {
    /// The tile whose low corner points count from.
    pub origin: Tile,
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

/// The tile coordinate of a position in tiles. `f64::floor` is a library call on baseline x86-64.
///
/// Tiles end at 2^30, so the clamp loses none, and it leaves room to add to the result.
#[inline(always)]
fn floor(tiles: f64, origin: i32) -> i32 {
    let truncated = tiles.clamp(-4e9, 4e9) as i64;
    (truncated - i64::from(truncated as f64 > tiles) + i64::from(origin)).clamp(-1_100_000_000, 1_100_000_000) as i32
}

impl Tolerances {
    #[inline(always)]
    pub fn tile_at(&self, point: DVec2) -> Tile {
        self.tile_after(point / self.tile_width)
    }

    /// As `tile_at`, for a point that is measured in tiles.
    #[inline(always)]
    pub fn tile_after(&self, tiles: DVec2) -> Tile {
        Tile { x: floor(tiles.x, self.origin.x), y: floor(tiles.y, self.origin.y) }
    }

    /// The low one.
    #[inline(always)]
    pub fn corner_of(&self, tile: Tile) -> DVec2 {
        tile.corner_in(self.origin, self.tile_width)
    }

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
