//! Finds the tiles that have got content and have no state yet: under new sources, and where tiles have become active.

use super::TileManager;
use super::active::MAX_PENDING_TILES;
use crate::error::{Error, Result};
use crate::tiles::union::disjoint_union;
use crate::tiles::{Tile, TileRect};

impl TileManager {
    /// Finds every change that waits, and returns how many tiles those are at most.
    pub fn gather_changes(&mut self) -> Result<usize> {
        self.mark_some(usize::MAX);
        self.gather_some(usize::MAX)?;
        Ok(self.changes.pending().len())
    }

    /// Looks at about `most` sources and tiles. Says whether all that is left to find lies further from the focus.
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
        let (active, has_square) = (self.limits.active(), self.limits.focus.is_some() && self.limits.rect.is_none());
        let explored: TileRect = match self.limits.focus {
            Some(focus) if has_square => widened(self.explored, (active, focus), most as u64),
            _ => active,
        };
        let mut rects: Vec<TileRect> =
            self.contents.unannounced_tiles(most).map(|tiles| tiles.intersection(self.explored)).collect();
        for entered in explored.without(self.explored) {
            self.contents.for_each_in(entered, |_, indexed| rects.push(indexed.tiles.intersection(entered)));
        }
        let pending = self.changes.pending();
        let at_most: u64 = rects.iter().fold(pending.len() as u64, |sum, rect| sum.saturating_add(rect.area()));
        let limit: u64 = if has_square { u64::MAX } else { MAX_PENDING_TILES.into() };
        let too_many = || {
            Error::limit(format!("over {limit} changed tiles are waiting: set a focus, or a smaller tile rectangle"))
        };
        if at_most > limit {
            let waiting = pending.iter().map(|&tile| TileRect::around(tile, 0).intersection(active));
            disjoint_union(rects.iter().copied().chain(waiting).collect(), limit).ok_or_else(too_many)?;
        }
        self.to_mark = disjoint_union(rects, limit).ok_or_else(too_many)?;
        self.contents.set_announced(most);
        self.explored = explored;
        Ok(())
    }

    /// Marks whole rows, until it has passed `most` tiles.
    fn mark_some(&mut self, mut most: usize) {
        while most > 0
            && let Some(rect) = self.to_mark.pop()
        {
            let TileRect { min, max } = rect.intersection(self.limits.active());
            for tile in (min.x..=max.x).map(|x| Tile { x, y: min.y }) {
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

/// Adds rings round `explored`, or round the focus, until they have `most` tiles or reach the edges of `active`.
fn widened(explored: TileRect, (active, focus): (TileRect, Tile), most: u64) -> TileRect {
    if active.area() - explored.area() <= most {
        return active;
    }
    let nearest = Tile { x: focus.x.clamp(active.min.x, active.max.x), y: focus.y.clamp(active.min.y, active.max.y) };
    let mut rect: TileRect = if explored.contains(nearest) { explored } else { TileRect::around(nearest, 0) };
    let enough: u64 = rect.area() + most;
    while rect != active && rect.area() < enough {
        rect = TileRect::new([rect.min.x - 1, rect.min.y - 1], [rect.max.x + 1, rect.max.y + 1]).intersection(active);
    }
    rect
}
