//! The tiles that have become active, and in which nobody has looked for content yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::tiles::active_tiles::ActiveTiles;
use crate::tiles::union::disjoint_union;
use crate::tiles::{Tile, TileRect};

/// A rectangle with no more tiles than this is not cut in two.
const PIECE: u64 = 32;

/// Its rectangles may hold tiles that have been explored, or have left again.
#[derive(Default)]
pub(super) struct Unexplored {
    entered: Vec<TileRect>,
    /// By their distance from a focus, as it was when they were put here.
    pieces: BinaryHeap<Reverse<(u64, TileRect)>>,
}

impl Unexplored {
    #[cfg(feature = "navigator")]
    pub fn is_empty(&self) -> bool {
        self.entered.is_empty() && self.pieces.is_empty()
    }

    pub fn add(&mut self, rects: Vec<TileRect>, active: &ActiveTiles) {
        self.entered.extend(rects);
        // The list must not grow without end for a host that takes no changes.
        let squares: usize = active.focuses.as_ref().map_or(0, |focuses| focuses.tiles().len());
        if self.entered.len() > 16 * squares + 256 {
            self.entered = active.squares().chain([active.fixed()]).collect();
        }
    }

    /// Takes about `most` tiles, those nearest a focus first. What is larger than a focus's square comes whole, since it
    /// may be too large to go through and yet be nearly empty.
    pub fn take(&mut self, active: &ActiveTiles, most: u64) -> Vec<TileRect> {
        let mut rects: Vec<TileRect> = std::mem::take(&mut self.entered);
        let area: u64 = rects.iter().map(|rect| rect.area()).fold(0, u64::saturating_add);
        let Some(focuses) = active.focuses.as_ref().filter(|_| area > most || !self.pieces.is_empty()) else {
            rects.extend(self.pieces.drain().map(|Reverse((_, rect))| rect));
            return rects;
        };
        let square: u64 = TileRect::around(Tile::default(), active.reach).area();
        let mut small: Vec<TileRect> = rects.extract_if(.., |rect| rect.area() <= square).collect();
        if small.iter().map(|rect| rect.area()).sum::<u64>() > square {
            // Players who arrive together bring the same tiles.
            small = disjoint_union(small, u64::MAX).unwrap_or_default();
        }
        let ranked = |rect: TileRect| Reverse((focuses.distance_squared_from(rect), rect));
        self.pieces.extend(small.into_iter().map(ranked));
        let mut left: u64 = most;
        while left > 0
            && let Some(Reverse((_, rect))) = self.pieces.pop()
        {
            if !active.touches(rect) {
                continue;
            }
            if rect.area() <= PIECE.max(most / 64) {
                left = left.saturating_sub(rect.area());
                rects.push(rect);
            } else {
                self.pieces.extend(halves(rect).map(ranked));
            }
        }
        if self.pieces.is_empty() {
            self.pieces = BinaryHeap::new();
        }
        rects
    }

    /// Undoes `take`.
    pub fn put_back(&mut self, rects: Vec<TileRect>) {
        self.entered.extend(rects);
    }

    pub fn memory_bytes(&self) -> usize {
        self.entered.capacity() * size_of::<TileRect>() + self.pieces.capacity() * size_of::<(u64, TileRect)>()
    }
}

fn halves(TileRect { min, max }: TileRect) -> [TileRect; 2] {
    let (x, y) = (min.x + (max.x - min.x) / 2, min.y + (max.y - min.y) / 2);
    if max.x - min.x > max.y - min.y {
        [TileRect { min, max: Tile { x, ..max } }, TileRect { min: Tile { x: x + 1, ..min }, max }]
    } else {
        [TileRect { min, max: Tile { y, ..max } }, TileRect { min: Tile { y: y + 1, ..min }, max }]
    }
}
