//! Takes a graph to another origin. Slots, islands and every reference stay as they are.
//!
//! A tile is joined in its own frame, and keeps those arrays. What searches read is made from them, so it cannot drift.

use std::sync::Arc;

use glam::DVec2;

use super::baked_tile::BakedTile;
use super::joined_tile::JoinedTile;
use super::link_end::LinkEnd;
use super::parts::{Place, RegionPortal, Side};
use super::snapshot::Graph;
use super::tolerances::Tolerances;
use crate::navmesh::tile::{Reframing, TileData};
use crate::tiles::Tile;

/// A tile's arrays of points, in its own frame.
pub(super) struct OwnFrame {
    /// The tile's column and row as that frame counts them.
    position: Tile,
    sides: Arc<[Side]>,
    portals: Arc<[RegionPortal]>,
}

impl OwnFrame {
    pub fn of(baked: &BakedTile, sides: Arc<[Side]>, portals: Arc<[RegionPortal]>) -> Arc<Self> {
        Arc::new(Self { position: baked.data.tile(), sides, portals })
    }
}

#[inline(always)]
fn moved<T>(array: &Arc<[T]>, stays: bool, move_one: impl FnMut(&T) -> T) -> Arc<[T]> {
    if stays || array.is_empty() { Arc::clone(array) } else { array.iter().map(move_one).collect() }
}

impl Place {
    pub fn moved(self, offset: DVec2) -> Self {
        Self { point: self.point + offset, ..self }
    }
}

impl LinkEnd {
    pub fn moved(&self, offset: DVec2) -> Self {
        Self { places: self.places.map(|place| place.moved(offset)), ..*self }
    }
}

impl JoinedTile {
    /// A copy with its points in a graph's frame. `before` is the origin of its links.
    pub(super) fn in_frame(&self, tolerances: &Tolerances, before: Tile) -> Self {
        let (links, origin) = self.links_as_joined.as_ref().map_or((&self.links, before), |(links, at)| (links, *at));
        let offset: DVec2 = tolerances.corner_of(origin);
        let (own, position) = (&*self.own_frame, self.position);
        let reframing = Reframing::new(own.position, position.counted_from(tolerances.origin), tolerances.tile_width);
        let stays: bool = reframing.moves_nothing();
        Self {
            sides: moved(&own.sides, stays, |side| Side { start: reframing.plan(side.start), ..*side }),
            portals: moved(&own.portals, stays, |&portal| RegionPortal {
                ends: reframing.pair(portal.ends[0], portal.ends[1]),
                ..portal
            }),
            bounds: Arc::clone(&self.bounds),
            links: moved(links, offset == DVec2::ZERO, |end| end.moved(offset)),
            links_as_joined: (offset != DVec2::ZERO && !links.is_empty()).then(|| (Arc::clone(links), origin)),
            reframing,
            position,
            stamp: self.stamp,
            polygons: Arc::clone(&self.polygons),
            islands: Arc::clone(&self.islands),
            baked: Arc::clone(&self.baked),
            joins: Arc::clone(&self.joins),
            own_frame: Arc::clone(&self.own_frame),
        }
    }

    /// What the arrays in the graph's frame take, where they are not those in its own.
    pub(super) fn moved_bytes(&self) -> usize {
        let arrays: usize = size_of_val(&*self.sides) + size_of_val(&*self.portals);
        let links: usize = self.links_as_joined.as_ref().map_or(0, |(links, _)| size_of_val(&**links));
        links + if self.reframing.moves_nothing() { 0 } else { arrays }
    }
}

impl Graph {
    pub(super) fn shift(&mut self, origin: Tile) {
        let before: Tile = self.set_origin(origin);
        self.shifts += 1;
        for slot in self.blocks_in_order().into_iter().flatten() {
            if let Some(tile) = &mut self.slots[slot] {
                let moved: JoinedTile = tile.in_frame(&self.tolerances, before);
                self.tile_bytes = self.tile_bytes + moved.moved_bytes() - tile.moved_bytes();
                *tile = Arc::new(moved);
            }
        }
        self.copy_shortcuts();
    }

    /// This graph, shifted as another of the same navmesh has been, and with no landmarks. It shares the tiles that
    /// have not changed in between. `None` if there has been no shift.
    pub fn shifted_as(&self, other: &Self) -> Option<Self> {
        if self.shifts == other.shifts {
            return None;
        }
        let mut graph = Self { slots: other.slots.clone(), shifts: other.shifts, ..self.without_landmarks() };
        let before: Tile = graph.set_origin(other.tolerances.origin);
        for (slot, tiles) in self.slots.unshared(&other.slots) {
            let [own, others]: [Option<&JoinedTile>; 2] = tiles.map(|tile| tile?.as_deref());
            if own.map(|tile| tile.stamp) != others.map(|tile| tile.stamp) {
                graph.slots[slot] = own.map(|tile| Arc::new(tile.in_frame(&graph.tolerances, before)));
            }
        }
        graph.copy_shortcuts();
        Some(graph)
    }

    /// As `data`, in the frame of any origin.
    pub fn data_in(&self, tile: Tile, origin: Tile) -> Option<Arc<TileData>> {
        let data: &Arc<TileData> = self.data(tile)?;
        let moved: Option<TileData> = data.moved_to(tile.counted_from(origin), self.tolerances.tile_width);
        Some(moved.map_or_else(|| Arc::clone(data), Arc::new))
    }

    /// Takes them from the tiles again, where they have been moved.
    fn copy_shortcuts(&mut self) {
        let in_tile = |end: &LinkEnd| {
            let ends: &[LinkEnd] = self.tile(end.places[0].polygon.slot).links(end.places[0].polygon.index);
            let is_same =
                |other: &&LinkEnd| (other.key, other.stretch, other.is_start) == (end.key, end.stretch, end.is_start);
            *ends.iter().find(is_same).expect("a shortcut is one of its tile's links")
        };
        self.shortcuts = Arc::new(self.shortcuts.iter().map(in_tile).collect());
    }

    /// Gives the origin before.
    fn set_origin(&mut self, origin: Tile) -> Tile {
        std::mem::replace(&mut self.tolerances.origin, origin)
    }
}
