//! The tiles that changed since a consumer last took them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::{Focuses, Tile, table_bytes};

/// How a tile differs from the last time that it was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum TileChangeKind {
    /// It was empty or not active, and now has content.
    #[default]
    Added = 0,
    /// Its content may differ.
    Updated = 1,
    /// It had content, and is now empty or not active.
    Removed = 2,
}

/// One entry of a list of changed tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct TileChange {
    /// The tile.
    pub tile: Tile,
    /// What became of it.
    pub kind: TileChangeKind,
}

/// Tiles to look at again. The kind of each change is worked out as it is taken, so changes merge by themselves.
#[derive(Default)]
pub(crate) struct ChangeSet {
    /// The tiles that had content when they were last taken.
    known: FxHashSet<Tile>,
    pending: FxHashSet<Tile>,
    /// The pending tiles by their distance from a focus. Out of date while `ordered_from` is `None`.
    queue: BinaryHeap<Reverse<(u64, Tile)>>,
    /// The focuses when it was last ordered anew, and the latest.
    ordered_from: Option<[Focuses; 2]>,
    /// Tiles that `take_some` has passed over. Each call moves a few to the head of `queue`, so that none waits for ever.
    passed_over: Vec<Tile>,
}

impl ChangeSet {
    /// For a consumer that has already taken these tiles.
    #[cfg(feature = "navigator")]
    pub fn knowing(known: FxHashSet<Tile>) -> Self {
        Self { known, ..Self::default() }
    }

    /// Notes that a tile may have changed.
    pub fn mark(&mut self, tile: Tile) {
        if self.pending.insert(tile)
            && let Some([_, focuses]) = &self.ordered_from
        {
            self.queue.push(Reverse((focuses.distance_squared(tile), tile)));
        }
    }

    /// Notes that a tile has no content now. It costs no memory if the consumer never heard of the tile.
    pub fn mark_gone(&mut self, tile: Tile) {
        if self.known.contains(&tile) {
            self.mark(tile);
        } else if self.pending.remove(&tile) && self.queue.len() > 2 * self.pending.len() {
            self.ordered_from = None;
        }
    }

    pub fn known(&self) -> &FxHashSet<Tile> {
        &self.known
    }

    pub fn pending(&self) -> &FxHashSet<Tile> {
        &self.pending
    }

    /// Fills the start of `changes`, nearest a focus first, and returns how many it wrote.
    #[cfg(feature = "navigator")]
    pub fn take(
        &mut self,
        focuses: &Focuses,
        changes: &mut [TileChange],
        has_content: impl FnMut(Tile) -> bool,
    ) -> usize {
        self.take_some(focuses, changes, usize::MAX, has_content)
    }

    /// As `take`, but looks at no more than `most` tiles. If more are pending, a quarter of those are not the nearest.
    pub fn take_some(
        &mut self,
        focuses: &Focuses,
        changes: &mut [TileChange],
        mut most: usize,
        mut has_content: impl FnMut(Tile) -> bool,
    ) -> usize {
        let is_short: bool = self.pending.len() > most;
        if is_short && self.passed_over.is_empty() {
            self.passed_over.extend(&self.pending);
            // Ordering it anew drops the second entries of the tiles that were moved up.
            self.ordered_from = None;
        }
        if let Some([first, latest]) = &mut self.ordered_from
            && (focuses == latest || !focuses.outdate(first, self.pending.len()))
        {
            latest.clone_from(focuses);
        } else {
            self.ordered_from = Some([focuses.clone(), focuses.clone()]);
            self.queue.clear();
            self.queue.extend(self.pending.iter().map(|&tile| Reverse((focuses.distance_squared(tile), tile))));
        }
        if is_short {
            let rest: usize = self.passed_over.len().saturating_sub(most / 4);
            self.queue.extend(self.passed_over.drain(rest..).map(|tile| Reverse((0, tile))));
        }
        let mut count = 0;
        while most > 0
            && let Some(&Reverse((_, tile))) = self.queue.peek()
        {
            if self.queue.len() != self.pending.len() && !self.pending.contains(&tile) {
                self.queue.pop();
                continue;
            }
            most -= 1;
            let kind = match (self.known.contains(&tile), has_content(tile)) {
                (false, false) => None,
                (false, true) => Some(TileChangeKind::Added),
                (true, true) => Some(TileChangeKind::Updated),
                (true, false) => Some(TileChangeKind::Removed),
            };
            // A full buffer stops only at a real change, so that what is left pending is never just noise.
            if let Some(kind) = kind {
                let Some(place) = changes.get_mut(count) else { break };
                *place = TileChange { tile, kind };
                count += 1;
                match kind {
                    TileChangeKind::Removed => self.known.remove(&tile),
                    _ => self.known.insert(tile),
                };
            }
            self.queue.pop();
            self.pending.remove(&tile);
        }
        if self.pending.is_empty() {
            self.release_spare_memory();
        }
        count
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<Tile>(self.known.capacity() + self.pending.capacity())
            + self.queue.capacity() * size_of::<(u64, Tile)>()
            + self.passed_over.capacity() * size_of::<Tile>()
    }

    /// Walking a table costs its capacity, so one burst of changes must not slow every later frame.
    fn release_spare_memory(&mut self) {
        const KEPT: usize = 256;
        self.pending.shrink_to(KEPT);
        self.queue.clear();
        self.queue.shrink_to(KEPT);
        self.passed_over = Vec::new();
        self.known.shrink_to(KEPT.max(self.known.len() * 4));
    }
}
