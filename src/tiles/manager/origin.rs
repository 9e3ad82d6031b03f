//! What a shift of the origin means to the tiles: next to nothing, as each is cut in a frame that stays.

use super::TileManager;
use crate::tiles::{Focuses, Tile};
#[cfg(feature = "navigator")]
use crate::tiles::{MAX_BAKED_CELLS, TileRect};

impl TileManager {
    pub fn set_origin(&mut self, origin: Tile) {
        self.stand_in_focus = Focuses::new(vec![origin]);
        if self.grid.own_frame(origin) != Tile::FIRST_ORIGIN && !std::mem::replace(&mut self.has_been_far, true) {
            #[cfg(feature = "navigator")]
            self.retry_far_tiles();
        }
    }

    /// The frame in which a tile is cut. A world that stays near the first origin has every tile in that frame, so that
    /// hosts get them as they were cut, and stores keep their keys.
    pub(super) fn frame_of(&self, tile: Tile) -> Tile {
        if self.has_been_far { self.grid.own_frame(tile) } else { Tile::FIRST_ORIGIN }
    }

    /// They were too far out to bake, and no longer are.
    #[cfg(feature = "navigator")]
    fn retry_far_tiles(&mut self) {
        let reach: u64 = MAX_BAKED_CELLS / u64::from(self.grid.tile_size);
        let baked = TileRect::around(Tile::FIRST_ORIGIN, reach as i32 - 2);
        for &tile in self.changes.known().iter().filter(|&&tile| !baked.contains(tile)) {
            self.subscribers.range_mut(1..).for_each(|(_, changes)| changes.mark(tile));
        }
    }
}
