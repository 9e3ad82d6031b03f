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
            if grid.tiles_reached(&indexed.source.bounds, indexed.source.origin).contains(tile) {
                sources.push(indexed.source.clone());
            }
        });
        CutJob { grid, tile, frame: self.frame_of(tile), version, static_version: version, earlier: None, sources }
    }

    /// With a tile rectangle, only what the host has chosen to is left out.
    #[cfg(feature = "navigator")]
    pub fn has_geometry_past_focus(&self) -> bool {
        let (mut has_any, mut parts) = (false, Vec::<TileRect>::new());
        self.active.list_outside(TileRect::ALL, &mut parts);
        for outside in parts.into_iter().filter(|_| self.active.rect.is_none()) {
            self.contents.for_each_in(outside, |_, indexed| has_any |= indexed.source.role != Role::AreaVolume);
        }
        has_any
    }

    /// Notes that something has changed in some tiles, which may be outside the active ones.
    pub(super) fn change_outside(&mut self, changed: TileRect) {
        if self.outside_reach == 0 {
            return;
        }
        let (mut tiles, mut parts) = (Vec::<Tile>::new(), Vec::<TileRect>::new());
        self.active.list_outside(changed, &mut parts);
        for part in parts {
            self.active_tiles_with_state(part.widened(self.outside_reach), &mut tiles);
        }
        tiles.retain(|tile| self.changes.known().contains(tile));
        for changes in self.subscribers.values_mut() {
            tiles.iter().for_each(|&tile| changes.mark(tile));
        }
    }
}
