//! Geometry beyond a tile's border, which a wide agent or a long jump depends on. It counts also outside the active
//! tiles, so that a tile's bytes, and its key in a store, do not depend on where the focus is.

use super::TileManager;
#[cfg(feature = "navigator")]
use crate::tiles::{BuildSource, Grid, Role, cut::CutJob};
use crate::tiles::{Tile, TileRect};

impl TileManager {
    /// From now on, subscribers hear of a tile when something changes within this many tiles of it, outside the active ones.
    #[cfg(feature = "navigator")]
    pub fn watch_outside(&mut self, reach: i32) {
        self.outside_reach = self.outside_reach.max(reach);
    }

    /// Cuts a tile with a wider border than the world's. It shows true poses, and is not cached.
    #[cfg(feature = "navigator")]
    pub fn cut_wider(&self, tile: Tile, border_size: u32) -> CutJob {
        let (grid, version) = (Grid { border_size, ..self.grid }, self.version);
        let mut sources: Vec<BuildSource> = self.contents.backdrops().cloned().collect();
        self.contents.for_each_in(TileRect::around(tile, self.grid.tiles_to_widen(border_size)), |_, indexed| {
            if grid.tiles_reached(&indexed.source.bounds).contains(tile) {
                sources.push(indexed.source.clone());
            }
        });
        CutJob { grid, tile, version, static_version: version, earlier: None, sources }
    }

    /// A tile rectangle takes the focus's place, and leaves out only what the host has chosen to.
    #[cfg(feature = "navigator")]
    pub fn has_geometry_past_focus(&self) -> bool {
        let mut has_any: bool = false;
        for outside in TileRect::ALL.without(self.limits.active()).filter(|_| self.limits.rect.is_none()) {
            self.contents.for_each_in(outside, |_, indexed| has_any |= indexed.source.role != Role::AreaVolume);
        }
        has_any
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
