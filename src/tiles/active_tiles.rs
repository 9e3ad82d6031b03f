//! Which tiles are active: the square round each focus and the host's rectangle, or with neither of those, all.
//!
//! The squares are never merged, as one of a thousand moves in most frames. Each question looks at those near it.

use super::{Focuses, Tile, TileRect};

#[derive(Clone)]
pub(super) struct ActiveTiles {
    /// How many tiles a square reaches each way.
    pub reach: i32,
    pub focuses: Option<Focuses>,
    pub rect: Option<TileRect>,
}

impl ActiveTiles {
    pub fn contains(&self, tile: Tile) -> bool {
        self.touches(TileRect { min: tile, max: tile })
    }

    pub fn touches(&self, rect: TileRect) -> bool {
        self.any_over(rect, |_| true)
    }

    /// What is active whatever the focuses.
    pub fn fixed(&self) -> TileRect {
        let unlimited: TileRect = if self.focuses.is_none() { TileRect::ALL } else { TileRect::EMPTY };
        self.rect.map_or(unlimited, |rect| rect.intersection(TileRect::ALL))
    }

    pub fn squares(&self) -> impl Iterator<Item = TileRect> {
        self.focuses.iter().flat_map(Focuses::tiles).map(|&focus| TileRect::around(focus, self.reach))
    }

    /// Adds the active tiles of a rectangle to a list, as rectangles that share none.
    pub fn list_inside(&self, rect: TileRect, parts: &mut Vec<TileRect>) {
        self.divide(rect, |part, is_active| parts.extend(is_active.then_some(part)));
    }

    /// As `list_inside`, for the rest.
    pub fn list_outside(&self, rect: TileRect, parts: &mut Vec<TileRect>) {
        self.divide(rect, |part, is_active| parts.extend((!is_active).then_some(part)));
    }

    /// The tiles that are active here and not in `other`, as rectangles that may overlap.
    pub fn without(&self, other: &Self) -> Vec<TileRect> {
        let mut parts: Vec<TileRect> = Vec::new();
        self.fixed().without(other.fixed()).for_each(|rect| other.list_outside(rect, &mut parts));
        if let Some((own, others)) = self.focuses.as_ref().zip(other.focuses.as_ref()) {
            own.without(others).for_each(|focus| other.list_outside(TileRect::around(focus, self.reach), &mut parts));
        } else {
            self.squares().for_each(|square| other.list_outside(square, &mut parts));
        }
        parts
    }

    /// Visits the active rectangles that touch one, until `is_wanted` gives true, and says whether it did.
    fn any_over(&self, rect: TileRect, mut is_wanted: impl FnMut(TileRect) -> bool) -> bool {
        let (rect, fixed) = (rect.intersection(TileRect::ALL), self.fixed());
        (!fixed.intersection(rect).is_empty() && is_wanted(fixed))
            || self.focuses.as_ref().filter(|_| !rect.is_empty()).is_some_and(|focuses| {
                focuses.any_in(rect.widened(self.reach), |focus| is_wanted(TileRect::around(focus, self.reach)))
            })
    }

    /// Cuts a rectangle into parts that are all active or not at all.
    fn divide(&self, rect: TileRect, mut visit: impl FnMut(TileRect, bool)) {
        let mut covers: Vec<TileRect> = Vec::new();
        let is_whole = |cover: TileRect| {
            covers.extend((cover.intersection(rect) != rect).then_some(cover));
            cover.intersection(rect) == rect
        };
        let is_active: bool = self.any_over(rect, is_whole);
        if is_active || covers.is_empty() {
            return (!rect.is_empty()).then_some(rect).into_iter().for_each(|rect| visit(rect, is_active));
        }
        let mut waiting: Vec<(TileRect, Vec<TileRect>)> = vec![(rect, covers)];
        while let Some((part, mut covers)) = waiting.pop() {
            // Of equal covers the middle one, which leaves half of the others to each side.
            let middle: usize = covers.len() / 2;
            covers.sort_unstable_by_key(|cover| cover.min.y);
            let rank = |&at: &usize| (covers[at].intersection(part).area(), usize::MAX - at.abs_diff(middle));
            let Some(largest) = (0..covers.len()).max_by_key(rank).map(|at| covers[at]) else {
                visit(part, false);
                continue;
            };
            visit(part.intersection(largest), true);
            let over =
                |rest: TileRect| covers.iter().copied().filter(move |cover| !cover.intersection(rest).is_empty());
            waiting.extend(part.without(largest).map(|rest| (rest, over(rest).collect())));
        }
    }
}
