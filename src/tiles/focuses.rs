//! The tiles that the focuses are in. Whatever goes "nearest the focus first" asks here, and so is fair between them.

use std::sync::Arc;

use super::{Tile, TileRect};

/// A part of the tree with no more tiles than this is not split.
const LEAF: usize = 8;
/// How far a focus may be from all that a long list was ordered by, as the square of a distance in tiles.
const STRAYED: u64 = 8;
/// A list is long if its length times the number of focuses is more than this.
const LONG_LIST: usize = 1 << 20;

/// A set of tiles that is never empty, never changes, and is cheap to clone.
#[derive(Clone)]
pub(crate) struct Focuses(Arc<Lists>);

struct Lists {
    sorted: Vec<Tile>,
    /// A k-d tree. Each part has its median in the middle, by x and by y in turn.
    tree: Vec<Tile>,
}

impl Default for Focuses {
    fn default() -> Self {
        Self::new(vec![Tile::default()])
    }
}

impl PartialEq for Focuses {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.tiles() == other.tiles()
    }
}

impl Focuses {
    pub fn new(mut tiles: Vec<Tile>) -> Self {
        tiles.sort_unstable();
        tiles.dedup();
        let mut tree: Vec<Tile> = tiles.clone();
        arrange(&mut tree, 0);
        Self(Arc::new(Lists { sorted: tiles, tree }))
    }

    pub fn tiles(&self) -> &[Tile] {
        &self.0.sorted
    }

    /// Those that `other` lacks.
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Tile> + Clone {
        let mut others: &[Tile] = other.tiles();
        self.tiles().iter().copied().filter(move |tile| {
            others = &others[others.iter().take_while(|&other| other < tile).count()..];
            others.first() != Some(tile)
        })
    }

    /// The square of the distance to the nearest.
    pub fn distance_squared(&self, tile: Tile) -> u64 {
        self.distance_squared_from(TileRect { min: tile, max: tile })
    }

    pub fn distance_squared_from(&self, rect: TileRect) -> u64 {
        nearest(&self.0.tree, 0, rect, u64::MAX)
    }

    /// Visits those in a rectangle until `is_wanted` gives true, and says whether it did.
    pub fn any_in(&self, rect: TileRect, mut is_wanted: impl FnMut(Tile) -> bool) -> bool {
        any_in(&self.0.tree, 0, rect, &mut is_wanted)
    }

    /// Whether a list of this length that was ordered by `earlier` is worth ordering again. Among many players, some
    /// cross into another tile in every frame. A long list then waits until one is well away from where any was.
    pub fn outdate(&self, earlier: &Self, length: usize) -> bool {
        self != earlier
            && (length.saturating_mul(self.tiles().len()) <= LONG_LIST
                || self.without(earlier).any(|tile| earlier.distance_squared(tile) > STRAYED))
    }
}

fn along(tile: Tile, axis: usize) -> i32 {
    if axis == 0 { tile.x } else { tile.y }
}

fn arrange(part: &mut [Tile], axis: usize) {
    if part.len() > LEAF {
        let (low, _, high) = part.select_nth_unstable_by_key(part.len() / 2, |&tile| along(tile, axis));
        arrange(low, 1 - axis);
        arrange(high, 1 - axis);
    }
}

fn nearest(part: &[Tile], axis: usize, rect: TileRect, least: u64) -> u64 {
    let closest = |Tile { x, y }: Tile| Tile { x: x.clamp(rect.min.x, rect.max.x), y: y.clamp(rect.min.y, rect.max.y) };
    if part.len() <= LEAF {
        return part.iter().map(|&tile| tile.distance_squared(closest(tile))).fold(least, u64::min);
    }
    let (low, median, high) = (&part[..part.len() / 2], part[part.len() / 2], &part[part.len() / 2 + 1..]);
    let (split, edge) = (along(median, axis), along(closest(median), axis));
    let (near, far) = if edge < split { (low, high) } else { (high, low) };
    let least: u64 = nearest(near, 1 - axis, rect, least.min(median.distance_squared(closest(median))));
    if u64::from(split.abs_diff(edge)).pow(2) < least { nearest(far, 1 - axis, rect, least) } else { least }
}

fn any_in(part: &[Tile], axis: usize, rect: TileRect, is_wanted: &mut impl FnMut(Tile) -> bool) -> bool {
    if part.len() <= LEAF {
        return part.iter().any(|&tile| rect.contains(tile) && is_wanted(tile));
    }
    let (low, median, high) = (&part[..part.len() / 2], part[part.len() / 2], &part[part.len() / 2 + 1..]);
    (rect.contains(median) && is_wanted(median))
        || (along(rect.min, axis) <= along(median, axis) && any_in(low, 1 - axis, rect, is_wanted))
        || (along(rect.max, axis) >= along(median, axis) && any_in(high, 1 - axis, rect, is_wanted))
}
