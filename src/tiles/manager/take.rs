//! Hands out the changed tiles.

use super::TileManager;
use super::active::MAX_PENDING_TILES;
use super::fetch::for_each_shown;
use crate::error::{Error, Result};
use crate::geometry::Transform;
use crate::tiles::contents::IndexedPiece;
use crate::tiles::mesh_in_tile::MeshInTile;
use crate::tiles::union::disjoint_union;
use crate::tiles::{Piece, Role, Tile, TileChange, TileChangeKind, TileRect};

impl TileManager {
    /// Finds every change that waits, and returns the most that `take` can then give.
    pub fn gather_changes(&mut self) -> Result<usize> {
        if self.settle_after > 0 {
            self.settle(self.settle_after);
        }
        let active = self.limits.active();
        let reached = self.unannounced.iter().filter_map(|&slot| self.contents.get(slot));
        let mut rects: Vec<TileRect> = reached.map(|indexed| indexed.tiles.intersection(self.explored)).collect();
        for entered in active.without(self.explored) {
            self.contents.for_each_in(entered, |_, indexed| rects.push(indexed.tiles.intersection(entered)));
        }
        let pending = self.changes.pending();
        let at_most = rects.iter().fold(pending.len() as u64, |sum, rect| sum.saturating_add(rect.area()));
        let has_square = self.limits.focus.is_some() && self.limits.rect.is_none();
        let limit = if has_square { u64::MAX } else { MAX_PENDING_TILES.into() };
        let too_many = || {
            Error::limit(format!("over {limit} changed tiles are waiting: set a focus, or a smaller tile rectangle"))
        };
        if at_most > limit {
            let waiting = pending.iter().map(|&tile| TileRect::around(tile, 0).intersection(active));
            disjoint_union(rects.iter().copied().chain(waiting).collect(), limit).ok_or_else(too_many)?;
        }
        // A tile that was taken before has had its changes marked as they came.
        for tile in disjoint_union(rects, limit).ok_or_else(too_many)?.into_iter().flat_map(TileRect::tiles) {
            if !self.changes.known().contains(&tile) {
                self.changes.mark(tile);
            }
        }
        self.unannounced = Default::default();
        self.explored = active;
        Ok(self.changes.pending().len())
    }

    /// Follows `gather_changes`.
    pub fn take(&mut self, changes: &mut [TileChange]) -> usize {
        let (mut set, mut empty) = (std::mem::take(&mut self.changes), Vec::new());
        let count = set.take(self.limits.focus.unwrap_or_default(), changes, |tile| {
            let witness = self.witnesses.remove(&tile);
            let has_content = self.limits.active().contains(tile) && self.has_content(tile, witness);
            if !has_content && self.fetched.contains_key(&tile) {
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
        self.drains += u64::from(self.changes.pending().is_empty());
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
        let cached = self.fetched.get(&tile).and_then(|fetched| fetched.mesh.as_deref());
        if cached.is_some_and(|mesh| mesh.static_part.triangle_count > mesh.static_part.backdrop_count) {
            return true;
        }
        let rect = self.grid.bordered(tile);
        let shows = |piece: &Piece, transform: &Transform| {
            piece.role != Role::AreaVolume
                && piece.mesh.as_deref().is_none_or(|mesh| {
                    MeshInTile { mesh, transform: self.grid.transform_to_recast(transform), rect }.shows_any_triangle()
                })
        };
        // The slot may have a new piece by now, so it gets the checks that any other would.
        if let Some(slot) = witness
            && let Some(IndexedPiece { piece, tiles }) = self.contents.get(slot)
            && tiles.contains(tile)
            && !piece.is_backdrop()
            && !self.oscillation.is_held(tile, slot)
            && shows(piece, &piece.transform)
        {
            return true;
        }
        let mut found = false;
        for_each_shown(&self.contents, &self.oscillation, tile, |piece, transform| {
            found = found || shows(piece, transform)
        });
        found
    }
}
