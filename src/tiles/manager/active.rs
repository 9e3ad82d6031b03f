//! Which tiles are active: the square round the focus, or a rectangle that the host gives.

use super::{STEP, TileManager};
use crate::error::{Error, Result};
use crate::tiles::{Tile, TileRect};

/// The largest `max_tiles`, and the most changed tiles that can wait to be taken without a focus.
pub(crate) const MAX_PENDING_TILES: u32 = 1 << 20;

/// How many tiles the square reaches each way from the focus.
pub(crate) fn focus_reach(max_tiles: u32) -> Result<i32> {
    match max_tiles {
        0 => Err(Error::invalid("max_tiles is 0, but must be at least 1")),
        1..=MAX_PENDING_TILES => Ok(((f64::from(max_tiles) / std::f64::consts::PI).sqrt() + 1.0).ceil() as i32),
        _ => Err(Error::limit(format!("max_tiles is {max_tiles}, past the limit of {MAX_PENDING_TILES}"))),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(super) focus_reach: i32,
    pub focus: Option<Tile>,
    /// Takes the place of the focus's square.
    pub rect: Option<TileRect>,
}

impl Limits {
    pub(super) fn active(self) -> TileRect {
        match (self.rect, self.focus) {
            (Some(rect), _) => rect.intersection(TileRect::ALL),
            (None, Some(focus)) => TileRect::around(focus, self.focus_reach),
            (None, None) => TileRect::ALL,
        }
    }
}

impl TileManager {
    #[cfg(feature = "navigator")]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Starts to free the tiles that leave. Those that enter are found when changes are next taken.
    pub fn set_limits(&mut self, change: impl FnOnce(&mut Limits)) {
        let before = self.limits.active();
        change(&mut self.limits);
        let active = self.limits.active();
        self.explored = self.explored.intersection(active);
        for left in before.without(active) {
            self.version.revision += 1;
            self.forget_later(left);
        }
        // The list must not grow without end for a host that makes no other call about tiles.
        while !self.forget_some() && self.to_forget.len() > 4 * self.tiles_listed() {}
    }

    /// At least as many as have state or are pending.
    fn tiles_listed(&self) -> usize {
        self.changes.known().len() + self.changes.pending().len() + self.fetched.len()
    }

    pub(super) fn forget_later(&mut self, rect: TileRect) {
        let mut tiles: Vec<Tile> = std::mem::take(&mut self.to_forget);
        self.tiles_with_state(rect, &mut tiles);
        let pending = self.changes.pending();
        if rect.area() <= pending.len() as u64 / 8 {
            tiles.extend(rect.tiles().filter(|tile| pending.contains(tile)));
        } else {
            tiles.extend(pending.iter().filter(|&&tile| rect.contains(tile)));
        }
        self.to_forget = tiles;
    }

    pub fn has_tiles_to_forget(&self) -> bool {
        !self.to_forget.is_empty()
    }

    /// Frees some of what is void, and says whether no tile is left to forget.
    pub fn forget_some(&mut self) -> bool {
        self.contents.drop_leftovers(STEP);
        if !self.has_tiles_to_forget() {
            return true;
        }
        for _ in 0..STEP {
            let Some(tile) = self.to_forget.pop() else { break };
            self.forget(tile);
            self.changes.mark_gone(tile);
        }
        if !self.has_tiles_to_forget() {
            self.to_forget.shrink_to(STEP);
            self.fetched.release_spare_memory();
        }
        !self.has_tiles_to_forget()
    }
}
