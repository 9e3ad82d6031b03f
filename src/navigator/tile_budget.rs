//! Which tiles a navigator bakes when it may have only so many: those nearest the focus.

use crate::tiles::Tile;

#[derive(Clone, Copy, Default)]
pub(super) struct TileBudget {
    /// 0 for no limit.
    size: usize,
    focus: Tile,
    /// The rank of the nearest tile that is left out.
    first_left_out: Option<(u64, Tile)>,
}

impl TileBudget {
    pub fn new(size: u32) -> Self {
        Self { size: size as usize, ..Self::default() }
    }

    pub fn covers(&self, tile: Tile) -> bool {
        self.first_left_out.is_none_or(|first| rank(tile, self.focus) < first)
    }

    pub fn leaves_any_out(&self) -> bool {
        self.first_left_out.is_some()
    }

    /// Whether the choice may be another after the focus is set, and tiles have or have not come and gone.
    pub fn is_outdated(&self, focus: Tile, has_other_tiles: bool) -> bool {
        self.size > 0 && (has_other_tiles || focus != self.focus)
    }

    /// Chooses among all the tiles that have geometry.
    pub fn choose(&mut self, focus: Tile, tiles: impl Iterator<Item = Tile>) {
        let mut ranks: Vec<(u64, Tile)> = tiles.map(|tile| rank(tile, focus)).collect();
        self.focus = focus;
        self.first_left_out = (ranks.len() > self.size).then(|| *ranks.select_nth_unstable(self.size).1);
    }
}

fn rank(tile: Tile, focus: Tile) -> (u64, Tile) {
    (tile.distance_squared(focus), tile)
}
