//! Changes which tiles are active, and frees those that leave.

use super::{STEP, TileManager};
use crate::error::{Error, Result};
use crate::tiles::active_tiles::ActiveTiles;
use crate::tiles::{Focuses, Tile, TileRect};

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

impl TileManager {
    /// With no focus, the origin stands in for one.
    pub fn focuses(&self) -> &Focuses {
        self.active.focuses.as_ref().unwrap_or(&self.stand_in_focus)
    }

    /// It allocates nothing if each focus is in the tile that it was in.
    pub fn set_focuses(&mut self, tiles: impl Iterator<Item = Tile> + Clone) {
        if !tiles.clone().eq(self.given_focuses.iter().copied()) {
            self.given_focuses = tiles.collect();
            let focuses = (!self.given_focuses.is_empty()).then(|| Focuses::new(self.given_focuses.clone()));
            self.set_active(ActiveTiles { focuses, ..self.active });
        }
    }

    pub fn set_rect(&mut self, rect: Option<TileRect>) {
        self.set_active(ActiveTiles { rect, ..self.active.clone() });
    }

    /// How many tiles the focuses' squares have, or one square would.
    #[cfg(feature = "navigator")]
    pub fn tiles_round_focuses(&self) -> u64 {
        let mut parts: Vec<TileRect> = Vec::new();
        let focuses: Option<Focuses> = Some(self.focuses().clone());
        ActiveTiles { focuses, rect: None, ..self.active }.list_inside(TileRect::ALL, &mut parts);
        parts.into_iter().map(TileRect::area).sum()
    }

    /// Starts to free the tiles that leave. Those that enter are found when changes are next taken.
    fn set_active(&mut self, active: ActiveTiles) {
        let before: ActiveTiles = std::mem::replace(&mut self.active, active);
        self.unexplored.add(self.active.without(&before), &self.active);
        let left: Vec<TileRect> = before.without(&self.active);
        self.version.revision += u64::from(!left.is_empty());
        // When many focuses jump at once, one walk over the tables is quicker than one for each.
        if left.len() > 4
            && left.iter().map(|rect| rect.area()).fold(0, u64::saturating_add) > self.tiles_listed() as u64
        {
            let first: usize = self.to_forget.len();
            self.forget_later(TileRect::ALL);
            let has_left = |tile: &mut Tile| before.contains(*tile) && !self.active.contains(*tile);
            self.to_forget.extract_if(first.., |tile| !has_left(tile)).for_each(drop);
        } else {
            left.into_iter().for_each(|rect| self.forget_later(rect));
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

    /// Whether only some tiles are active.
    #[cfg(feature = "navigator")]
    pub fn is_limited(&self) -> bool {
        self.active.fixed() != TileRect::ALL
    }

    #[cfg(feature = "navigator")]
    pub fn is_active(&self, tile: Tile) -> bool {
        self.active.contains(tile)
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
