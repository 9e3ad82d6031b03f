//! The tiles just outside the active ones. An agent's jumps are found from them too, so that a tile's bytes, and its key
//! in a store, do not depend on where the focus is.

use super::TileManager;
#[cfg(feature = "navigator")]
use super::{Fetch, fetch::for_each_shown};
#[cfg(feature = "navigator")]
use crate::tiles::{BuildSource, cut::CutJob};
use crate::tiles::{Tile, TileRect};

impl TileManager {
    /// From now on, subscribers hear of a tile when something changes within this many tiles of it, outside the active ones.
    #[cfg(feature = "navigator")]
    pub fn watch_outside(&mut self, reach: i32) {
        self.outside_reach = self.outside_reach.max(reach);
    }

    /// As `fetch`, also for a tile that is not active. That has no state, so its mesh is cut anew each time.
    #[cfg(feature = "navigator")]
    pub fn fetch_anywhere(&mut self, tile: Tile) -> Fetch {
        if self.limits.active().contains(tile) {
            return self.fetch(tile);
        }
        let mut sources: Vec<BuildSource> = Vec::new();
        for_each_shown(&self.contents, &self.oscillation, tile, |source, _| sources.push(source.clone()));
        sources.extend(self.contents.backdrops().cloned());
        Fetch::Cut(CutJob {
            grid: self.grid,
            tile,
            version: self.version,
            static_version: self.version,
            earlier: None,
            sources,
        })
    }

    /// Notes that something has changed in some tiles, which may be outside the active ones.
    pub(super) fn change_outside(&mut self, changed: TileRect) {
        let (reach, active) = (self.outside_reach, self.limits.active());
        if reach == 0 {
            return;
        }
        let mut tiles: Vec<Tile> = Vec::new();
        for TileRect { min, max } in changed.without(active) {
            let near = TileRect { min: TileRect::around(min, reach).min, max: TileRect::around(max, reach).max };
            self.tiles_with_state(near.intersection(active), &mut tiles);
        }
        tiles.retain(|tile| self.changes.known().contains(tile));
        for changes in self.subscribers.values_mut() {
            tiles.iter().for_each(|&tile| changes.mark(tile));
        }
    }
}
