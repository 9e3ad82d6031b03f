//! Which tiles differ between two graphs of one navmesh.

use std::sync::Arc;

use super::joined_tile::JoinedTile;
use super::link_end::LinkEnd;
use super::snapshot::Graph;
use crate::tiles::Tile;

impl Graph {
    /// Each slot that has other polygons or other links than it had in `earlier`, with the tile that was or is there.
    /// Slots come in rising order. It takes time only for the parts that the two graphs do not share.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (u32, Tile)> {
        self.slots.unshared(&earlier.slots).flat_map(|(slot, tiles)| {
            let tiles: [Option<&JoinedTile>; 2] = tiles.map(|tile| tile?.as_deref());
            let has_changed: bool = !matches!(tiles, [Some(now), Some(before)] if is_alike(now, before));
            tiles.into_iter().flatten().filter(move |_| has_changed).map(move |tile| (slot, tile.position))
        })
    }

    /// How many tiles have come, have gone, or have other bytes, or links that join other places. Unlike the slots,
    /// that does not depend on the edits in between.
    pub fn count_changes(&self, earlier: &Self) -> usize {
        if let Some(shifted) = earlier.shifted_as(self) {
            return self.count_changes(&shifted);
        }
        let is_same = |now: &JoinedTile, before: &JoinedTile| {
            now.has_bytes_of(before)
                && now.links.len() == before.links.len()
                && now.links.iter().zip(before.links.iter()).all(|(now, before)| now.joins_what(before))
        };
        let is_new = |tile: &JoinedTile| !earlier.find(tile.position).is_some_and(|(_, before)| is_same(tile, before));
        self.unshared_tiles(earlier).filter(|(_, tile)| is_new(tile)).count()
            + earlier.unshared_tiles(self).filter(|(_, tile)| self.find(tile.position).is_none()).count()
    }

    /// The tiles that another graph does not hold in the same slots, with those slots in rising order.
    pub(super) fn unshared_tiles<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, &'a JoinedTile)> {
        self.slots.unshared(&other.slots).filter_map(|(slot, [own, other])| {
            let (own, other) = (own?.as_ref()?, other.and_then(Option::as_ref));
            other.is_none_or(|other| !Arc::ptr_eq(own, other)).then_some((slot, &**own))
        })
    }
}

/// A tile is also copied when its neighbours or its islands change, and its links are then joined again.
fn is_alike(first: &JoinedTile, second: &JoinedTile) -> bool {
    Arc::ptr_eq(&first.baked, &second.baked) && have_same_links(first, second)
}

fn have_same_links(first: &JoinedTile, second: &JoinedTile) -> bool {
    let terms = |end: &LinkEnd| {
        (
            end.id,
            end.places.map(|place| place.point),
            (end.widths, end.length),
            end.area,
            end.excluded_agents,
            end.departs,
            end.arrives,
        )
    };
    Arc::ptr_eq(&first.links, &second.links) || first.links.iter().map(terms).eq(second.links.iter().map(terms))
}
