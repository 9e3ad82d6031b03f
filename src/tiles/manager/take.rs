//! Hands out the changed tiles.

use super::TileManager;
use super::fetch::for_each_shown;
use crate::error::Result;
use crate::tiles::contents::IndexedSource;
use crate::tiles::mesh_in_tile::MeshInTile;
use crate::tiles::{BuildSource, Pose, Role, Tile, TileChange, TileChangeKind};

impl TileManager {
    /// Finds every change that waits for the host, and returns the most that `take` can then give.
    pub fn gather_for_host(&mut self) -> Result<usize> {
        let waiting: usize = self.gather_changes()?;
        #[cfg(feature = "navigator")]
        let waiting: usize = self.share_with_host().map_or(waiting, |own| own.pending().len());
        Ok(waiting)
    }

    /// Follows `gather_for_host`.
    pub fn take(&mut self, changes: &mut [TileChange]) -> usize {
        #[cfg(feature = "navigator")]
        if let Some(count) = self.take_as_host(changes) {
            return count;
        }
        let count: usize = self.take_some(changes, usize::MAX);
        self.frames += u64::from(self.changes.pending().is_empty());
        count
    }

    /// Looks at up to `most` tiles, and counts no frame.
    pub(super) fn take_some(&mut self, changes: &mut [TileChange], most: usize) -> usize {
        let (mut set, mut empty) = (std::mem::take(&mut self.changes), Vec::new());
        let count = set.take_some(&self.focuses().clone(), changes, most, |tile| {
            let witness = self.witnesses.remove(&tile);
            let has_content = self.active.contains(tile) && self.has_content(tile, witness);
            if !has_content && self.fetched.contains(tile) {
                empty.push(tile);
            }
            has_content
        });
        self.changes = set;
        for subscriber in self.subscribers.values_mut() {
            for &TileChange { tile, kind } in &changes[..count] {
                if kind == TileChangeKind::Removed { subscriber.mark_gone(tile) } else { subscriber.mark(tile) }
            }
        }
        empty.into_iter().for_each(|tile| self.forget_if_unused(tile));
        count
    }

    /// An empty tile keeps its state while something swings in and out of it.
    pub(super) fn forget_if_unused(&mut self, tile: Tile) {
        if !self.changes.known().contains(&tile) && !self.oscillation.has_tracks(tile) {
            self.forget(tile);
        }
    }

    /// Whether the tile's mesh would have a triangle. It stops at the first, so a change is never one of bounds alone.
    fn has_content(&self, tile: Tile, witness: Option<u32>) -> bool {
        let cached = self.fetched.get(tile).and_then(|fetched| fetched.mesh.as_deref());
        if cached.is_some_and(|mesh| mesh.static_part.triangle_count > mesh.static_part.backdrop_count) {
            return true;
        }
        let frame: Tile = self.frame_of(tile);
        let rect = self.grid.bordered(tile.counted_from(frame));
        let shows = |source: &BuildSource, pose: Pose| {
            source.role != Role::AreaVolume
                && source.mesh.as_deref().is_none_or(|mesh| {
                    MeshInTile { mesh, transform: self.grid.pose_to_recast(pose, frame), rect }.shows_any_triangle()
                })
        };
        // The slot may have a new source by now, so it gets the checks that any other would.
        if let Some(slot) = witness
            && let Some(IndexedSource { source, tiles }) = self.contents.get(slot)
            && tiles.contains(tile)
            && !source.is_backdrop()
            && !self.oscillation.is_held(tile, slot)
            && shows(source, source.as_posed())
        {
            return true;
        }
        let mut found = false;
        for_each_shown(&self.contents, &self.oscillation, tile, |source, pose| found = found || shows(source, pose));
        found
    }
}
