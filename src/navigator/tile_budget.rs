//! Which tiles a navigator bakes when it may have only so many: those nearest a focus. So each focus gets a circle of
//! the same size.

use std::collections::{BTreeMap, BTreeSet};

use crate::tiles::{Focuses, Tile, TileChange, TileChangeKind, TileMap, TileRect};

/// The distance of every tile past the horizon.
const FAR: u64 = u64::MAX;

/// The square of a tile's distance, and the tile.
type Rank = (u64, Tile);

#[derive(Default)]
pub(super) struct TileBudget {
    /// 0 for no limit.
    size: usize,
    focuses: Focuses,
    /// Distances are kept only up to this many tiles, so a focus that moves changes those of few tiles.
    horizon: i32,
    distances: TileMap<u64>,
    chosen: BTreeSet<Rank>,
    left_out: BTreeSet<Rank>,
}

impl TileBudget {
    pub fn new(size: u32) -> Self {
        Self { size: size as usize, ..Self::default() }
    }

    pub fn covers(&self, tile: Tile) -> bool {
        self.distances.get(tile).is_none_or(|&distance| self.chosen.contains(&(distance, tile)))
    }

    pub fn leaves_any_out(&self) -> bool {
        !self.left_out.is_empty()
    }

    /// Chooses again, and gives the tiles that have come under the budget or gone over it.
    pub fn update(&mut self, focuses: &Focuses, changes: &[TileChange]) -> Vec<Tile> {
        if self.size == 0 {
            return Vec::new();
        }
        let earlier: Focuses = std::mem::replace(&mut self.focuses, focuses.clone());
        // Whether each tile that has been touched was chosen before.
        let mut touched: BTreeMap<Tile, bool> = BTreeMap::new();
        for &TileChange { tile, kind } in changes {
            self.rank(tile, kind != TileChangeKind::Removed, &mut touched);
        }
        if earlier != *focuses {
            let moved = earlier.without(focuses).chain(focuses.without(&earlier));
            let squares = moved.map(|focus| TileRect::around(focus, self.horizon));
            let area: u64 = squares.clone().map(TileRect::area).fold(0, u64::saturating_add);
            let tiles: Vec<Tile> = match area < self.distances.len() as u64 {
                true => squares.flat_map(TileRect::tiles).filter(|&tile| self.distances.contains(tile)).collect(),
                false => self.distances.tiles().collect(),
            };
            tiles.into_iter().for_each(|tile| self.rank(tile, true, &mut touched));
        }
        self.balance(&mut touched);
        let edge: u64 = self.chosen.last().map_or(0, |&(distance, _)| distance);
        if self.leaves_any_out() && (edge == FAR || self.horizon > 2 * horizon_for(edge)) {
            let mut distances: Vec<u64> = self.distances.tiles().map(|tile| focuses.distance_squared(tile)).collect();
            self.horizon = horizon_for(*distances.select_nth_unstable(self.size - 1).1);
            self.distances
                .tiles()
                .collect::<Vec<Tile>>()
                .into_iter()
                .for_each(|tile| self.rank(tile, true, &mut touched));
            self.balance(&mut touched);
        }
        touched.retain(|&tile, was_chosen| self.distances.contains(tile) && self.covers(tile) != *was_chosen);
        touched.into_keys().collect()
    }

    pub fn memory_bytes(&self) -> usize {
        self.distances.memory_bytes() + self.distances.len() * size_of::<Rank>() * 3 / 2
    }

    /// Leaves the tile out, for now, if its rank has changed.
    fn rank(&mut self, tile: Tile, exists: bool, touched: &mut BTreeMap<Tile, bool>) {
        let within = |distance: u64| if distance > (self.horizon as u64).pow(2) { FAR } else { distance };
        let distance: Option<u64> = exists.then(|| within(self.focuses.distance_squared(tile)));
        if self.distances.get(tile).copied() == distance {
            return;
        }
        let before: Option<Rank> = self.distances.remove(tile).map(|before| (before, tile));
        let was_chosen: bool = before.is_some_and(|rank| !self.left_out.remove(&rank) && self.chosen.remove(&rank));
        touched.entry(tile).or_insert(was_chosen);
        if let Some(distance) = distance {
            self.distances.get_or_insert(tile, distance);
            self.left_out.insert((distance, tile));
        }
    }

    fn balance(&mut self, touched: &mut BTreeMap<Tile, bool>) {
        while let Some(&best) = self.left_out.first()
            && (self.chosen.len() < self.size || Some(&best) < self.chosen.last())
        {
            self.left_out.remove(&best);
            self.chosen.insert(best);
            touched.entry(best.1).or_insert(false);
            if self.chosen.len() > self.size
                && let Some(worst) = self.chosen.pop_last()
            {
                self.left_out.insert(worst);
                touched.entry(worst.1).or_insert(true);
            }
        }
    }
}

/// With room for the edge of the budget to move.
fn horizon_for(distance_squared: u64) -> i32 {
    (distance_squared.isqrt() + 2).min(1 << 29) as i32
}
