//! Shifts the origin. The objects' records and the tiles stay as they are, so only the scene and the navmeshes move.

use std::sync::{Arc, Weak};

use glam::DVec3;

use super::World;
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::limits::MAX_COORDINATE;
use crate::tiles::{Tile, TileRect};
use crate::util::overdraft::on_credit;

/// What moves with a world. It is told while the world is locked, so it must not call the world.
pub(crate) trait OriginFollower: Send + Sync {
    fn follow(&self, origin: Tile) -> Result<()>;
}

pub(super) type Followers = Vec<Weak<dyn OriginFollower>>;

impl World {
    /// Makes the low corner of a tile the origin. The objects, water and focuses move with it, and so do the navigators'
    /// navmeshes and links and their crowds. Nothing is baked.
    ///
    /// Tiles keep their numbers, so tile (0, 0) goes back to the first origin, and to the very same positions.
    pub fn shift_origin(&self, new_origin: Tile) -> Result<()> {
        let Tile { x, y } = new_origin;
        if !TileRect::ALL.contains(new_origin) {
            return Err(Error::limit(format!("tile ({x}, {y}) is past the tiles' range of -2^30 to 2^30")));
        }
        let mut tiles = self.lock_tiles()?;
        let mut state = self.state.write()?;
        let offset: DVec3 = self.grid.world_offset(self.origin(), new_origin);
        let Aabb { min, max } = state.scene.bounds().moved(offset);
        if min.cmple(max).all() && min.abs().max(max.abs()).max_element() > MAX_COORDINATE {
            return Err(Error::limit(format!("tile ({x}, {y}) would put an object past the coordinate limit of 1e10")));
        }
        on_credit(|| {
            state.scene.shift(self.grid.position_of(new_origin));
            state.objects.set_origin(self.grid, new_origin);
            tiles.set_origin(new_origin);
            self.origin.set(new_origin);
            drop(tiles);
            // The world stays locked, so whoever has seen it or a navmesh after the shift never sees the other before.
            state.followers.iter().filter_map(Weak::upgrade).try_for_each(|follower| follower.follow(new_origin))
        })
    }

    /// The tile whose low corner is the origin.
    pub fn origin(&self) -> Tile {
        self.origin.get()
    }

    /// Where the origin is, in the world space of the first one. Add it to a position to get one that no shift changes.
    pub fn origin_position(&self) -> [f64; 3] {
        self.origin_and_position().1
    }

    pub(crate) fn origin_and_position(&self) -> (Tile, [f64; 3]) {
        let origin: Tile = self.origin();
        (origin, self.grid.position_of(origin).into())
    }

    /// An object's transform as it would be with any origin.
    #[cfg(feature = "navigator")]
    pub(crate) fn transform_from(&self, id: u64, origin: Tile) -> Option<crate::geometry::Transform> {
        Some(self.state.read().ok()?.objects.get(id)?.source.transform_in(self.grid, origin))
    }

    /// Tells it of the origin now, and of each shift for as long as it lives.
    #[cfg_attr(not(feature = "navigator"), allow(dead_code))]
    pub(crate) fn add_follower(&self, follower: &Arc<dyn OriginFollower>) -> Result<()> {
        let mut state = self.state.write()?;
        state.followers.retain(|other| other.strong_count() > 0);
        state.followers.push(Arc::downgrade(follower));
        follower.follow(self.origin())
    }
}
