//! Which tiles differ between two graphs of one navmesh.

use std::sync::Arc;

use super::joined_tile::JoinedTile;
use super::parts::LinkEnd;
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
}

/// A tile is also copied when its neighbours or its islands change, and its links are then joined again.
fn is_alike(first: &JoinedTile, second: &JoinedTile) -> bool {
    let terms = |end: &LinkEnd| {
        (
            end.id,
            end.places.map(|place| place.point),
            end.length,
            end.area,
            end.excluded_agents,
            end.departs,
            end.arrives,
        )
    };
    Arc::ptr_eq(&first.baked, &second.baked)
        && (Arc::ptr_eq(&first.links, &second.links)
            || first.links.iter().map(terms).eq(second.links.iter().map(terms)))
}
