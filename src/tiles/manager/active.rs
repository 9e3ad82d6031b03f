//! Which tiles are active: the square round the focus, or a rectangle that the host gives.

use super::TileManager;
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

    /// Frees the tiles that leave. Those that enter are found when changes are next taken.
    pub fn set_limits(&mut self, change: impl FnOnce(&mut Limits)) {
        let before = self.limits.active();
        change(&mut self.limits);
        let active = self.limits.active();
        self.explored = self.explored.intersection(active);
        for left in before.without(active) {
            self.version.revision += 1;
            self.mark_gone(left);
        }
        self.fetched.shrink_to(self.fetched.len() * 4);
    }

    pub(super) fn mark_gone(&mut self, rect: TileRect) {
        let mut tiles = Vec::new();
        self.tiles_with_state(rect, &mut tiles);
        let pending = self.changes.pending();
        if rect.area() <= pending.len() as u64 {
            tiles.extend(rect.tiles().filter(|tile| pending.contains(tile)));
        } else {
            tiles.extend(pending.iter().filter(|&&tile| rect.contains(tile)));
        }
        for tile in tiles {
            self.forget(tile);
            self.changes.mark_gone(tile);
        }
    }
}
