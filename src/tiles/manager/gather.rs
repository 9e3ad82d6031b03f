//! Finds the tiles that have got content and have no state yet: under new sources, and where tiles have become active.

use super::TileManager;
use super::active::MAX_PENDING_TILES;
use crate::error::{Error, Result};
use crate::tiles::TileRect;
use crate::tiles::union::disjoint_union;

impl TileManager {
    /// Finds every change that waits, and returns how many tiles those are at most.
    pub fn gather_changes(&mut self) -> Result<usize> {
        self.mark_some(usize::MAX);
        self.gather_some(usize::MAX)?;
        Ok(self.changes.pending().len())
    }

    /// Looks at about `most` sources and tiles. Says whether all that is left to find lies further from a focus.
    pub(super) fn gather_some(&mut self, most: usize) -> Result<bool> {
        if self.settle_after > 0 {
            self.settle(self.settle_after);
        }
        if self.to_mark.is_empty() {
            self.find_tiles_to_mark(most)?;
        }
        self.mark_some(most.saturating_mul(4));
        Ok(self.to_mark.is_empty() && !self.contents.has_unannounced())
    }

    /// It changes nothing if it fails.
    fn find_tiles_to_mark(&mut self, most: usize) -> Result<()> {
        let entered: Vec<TileRect> = self.unexplored.take(&self.active, most as u64);
        let (mut rects, mut parts) = (Vec::<TileRect>::new(), Vec::<TileRect>::new());
        self.contents.unannounced_tiles(most).for_each(|tiles| self.active.list_inside(tiles, &mut rects));
        entered.iter().for_each(|&rect| self.active.list_inside(rect, &mut parts));
        for part in parts {
            self.contents.for_each_in(part, |_, indexed| rects.push(indexed.tiles.intersection(part)));
        }
        let Some(to_mark) = self.union_within_limit(rects) else {
            self.unexplored.put_back(entered);
            return Err(Error::limit(format!(
                "over {MAX_PENDING_TILES} changed tiles are waiting: set a focus, or a smaller tile rectangle"
            )));
        };
        self.to_mark = to_mark;
        self.contents.set_announced(most);
        Ok(())
    }

    /// The focuses' squares bound themselves, so only the other tiles count towards the limit.
    fn union_within_limit(&self, rects: Vec<TileRect>) -> Option<Vec<TileRect>> {
        let (pending, fixed) = (self.changes.pending(), self.active.fixed());
        let counted = rects.iter().map(|rect| rect.intersection(fixed));
        let at_most: u64 = counted.clone().map(TileRect::area).fold(pending.len() as u64, u64::saturating_add);
        if at_most > MAX_PENDING_TILES.into() && !fixed.is_empty() {
            let waiting = pending.iter().map(|&tile| TileRect::around(tile, 0).intersection(fixed));
            disjoint_union(counted.chain(waiting).collect(), MAX_PENDING_TILES.into())?;
        }
        disjoint_union(rects, u64::MAX)
    }

    /// Marks whole rows, until it has passed `most` tiles.
    fn mark_some(&mut self, mut most: usize) {
        while most > 0
            && let Some(rect) = self.to_mark.pop()
        {
            // Tiles may have left since it was listed.
            let (TileRect { min, max }, mut parts) = (rect, Vec::<TileRect>::new());
            self.active.list_inside(TileRect::new([min.x, min.y], [max.x, min.y]), &mut parts);
            most -= usize::from(parts.is_empty());
            for tile in parts.into_iter().flat_map(TileRect::tiles) {
                // A tile that was taken before has had its changes marked as they came.
                if !self.changes.known().contains(&tile) {
                    self.changes.mark(tile);
                }
                most = most.saturating_sub(1);
            }
            self.to_mark.extend((min.y < max.y).then_some(TileRect::new([min.x, min.y + 1], [max.x, max.y])));
        }
    }
}
