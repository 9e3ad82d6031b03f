//! Frames. A frame is named by its origin: the tile whose low corner is at zero. Tiles keep their numbers in all.
//!
//! Nothing is moved again and again, since that would drift. What the host gave stays as it was given, beside the origin
//! of that moment, and is taken from there to wherever it is needed.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use glam::{DVec2, DVec3};

use super::grid::RecastTransform;
use super::{Grid, Tile};
use crate::geometry::{Transform, UpAxis};

/// Within this many cells of the first origin, tiles are cut and baked in its frame, where floats are at most a 38th of a
/// cell apart. So their keys and bytes are the same whether or not the world is ever shifted.
const HOME_CELLS: u64 = 1 << 18;
/// How far from its frame's origin a tile can be baked. Beyond that, a float no longer tells cells apart.
#[cfg(feature = "navigator")]
pub(crate) const MAX_BAKED_CELLS: u64 = 1 << 22;

impl Tile {
    /// The origin of a world that has not been shifted.
    pub(crate) const FIRST_ORIGIN: Self = Self { x: 0, y: 0 };

    /// Its column and row, counted from another tile.
    pub(crate) fn counted_from(self, origin: Self) -> Self {
        Self { x: self.x.saturating_sub(origin.x), y: self.y.saturating_sub(origin.y) }
    }

    /// Its low corner in a frame, in Recast's x and z. To add that to a point takes it from this tile's frame there.
    #[inline(always)]
    pub(crate) fn corner_in(self, origin: Self, tile_width: f64) -> DVec2 {
        (DVec2::new(self.x.into(), self.y.into()) - DVec2::new(origin.x.into(), origin.y.into())) * tile_width
    }
}

impl Grid {
    /// Where an origin is in the world space of the first one.
    pub fn position_of(self, origin: Tile) -> DVec3 {
        let DVec2 { x, y } = origin.corner_in(Tile::FIRST_ORIGIN, self.tile_width()) / f64::from(self.scale);
        match self.up_axis {
            UpAxis::Y => DVec3::new(x, 0.0, y),
            UpAxis::Z => DVec3::new(x, 0.0 - y, 0.0),
        }
    }

    /// What to add to a position in world space, to take it from one frame to another.
    pub fn world_offset(self, from: Tile, to: Tile) -> DVec3 {
        if from == to { DVec3::ZERO } else { self.position_of(from) - self.position_of(to) }
    }

    /// A frame that is near a tile, and depends on nothing else. Two tiles have the same coordinates along their seam.
    pub fn own_frame(self, Tile { x, y }: Tile) -> Tile {
        let own = |at: i32| if u64::from(at.unsigned_abs()) * u64::from(self.tile_size) > HOME_CELLS { at } else { 0 };
        Tile { x: own(x), y: own(y) }
    }

    /// As `transform_to_recast`, for a pose that was given in one frame and is needed in another.
    pub fn pose_to_recast(self, (transform, from): Pose, to: Tile) -> RecastTransform {
        if from == to {
            return self.transform_to_recast(&transform);
        }
        let mut exact: RecastTransform = self.transform_to_recast(&transform);
        let offset: DVec2 = from.corner_in(to, self.tile_width());
        exact.0.translation += DVec3::new(offset.x, 0.0, offset.y);
        let reach: f64 = exact.0.translation.abs().max_element() / f64::from(self.cell_size);
        // Rounding gives back the floats that the host has in the first frame, and so the keys of its stored tiles.
        match to == Tile::FIRST_ORIGIN && reach < (2 * HOME_CELLS) as f64 {
            true => self.transform_to_recast(&transform.moved(self.world_offset(from, to))),
            false => exact,
        }
    }
}

/// A transform, and the origin that it counts from.
pub(crate) type Pose = (Transform, Tile);

/// An origin that any thread may read with no lock.
#[derive(Default)]
pub(crate) struct SharedOrigin(AtomicU64);

impl SharedOrigin {
    #[inline]
    pub fn get(&self) -> Tile {
        let [x, y]: [i32; 2] = bytemuck::cast(self.0.load(Acquire));
        Tile { x, y }
    }

    pub fn set(&self, Tile { x, y }: Tile) {
        self.0.store(bytemuck::cast([x, y]), Release);
    }
}
