//! Tiles as a host's own Detour gets them, and which of those have changed.
//!
//! A tile is handed out with the links that the graph has joined, each end at the place where it meets the navmesh. So
//! Detour joins just what we do.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Graph, LinkEnd, Place};
use super::tile::{RecastLink, TileData};
use crate::tiles::{ChangeSet, Tile};
use crate::util::maths::SameBits;

/// Detour knows no wide links, so it gets one with no width for so many cells of each.
const LINK_SPACING: f32 = 4.0;

#[derive(Default)]
pub(super) struct ExportedTiles {
    /// The graph that the lists are up to date with. Nothing is kept until a host asks for changes.
    seen: Option<Arc<Graph>>,
    by_agent: FxHashMap<u32, ChangeSet>,
}

impl ExportedTiles {
    /// An agent's changes up to a graph. At first, those are all its tiles.
    pub fn changes(&mut self, agent: u32, graph: &Arc<Graph>) -> &mut ChangeSet {
        if let Some(seen) = self.seen.replace(Arc::clone(graph)) {
            for (_, tile) in graph.changes_since(&seen) {
                let has_other_bytes: bool = graph.data(tile) != seen.data(tile);
                for (&agent, changes) in &mut self.by_agent {
                    if graph.data(tile).is_none() {
                        changes.mark_gone(tile);
                    } else if has_other_bytes || !links(graph, tile, agent).eq(links(&seen, tile, agent)) {
                        changes.mark(tile);
                    }
                }
            }
        }
        self.by_agent.entry(agent).or_insert_with(|| {
            let mut every_tile = ChangeSet::default();
            graph.tiles().for_each(|(tile, _)| every_tile.mark(tile));
            every_tile
        })
    }

    pub fn forget(&mut self, agent: u32) {
        self.by_agent.remove(&agent);
        self.seen.take_if(|_| self.by_agent.is_empty());
    }

    pub fn memory_bytes(&self) -> usize {
        self.by_agent.values().map(ChangeSet::memory_bytes).sum()
    }
}

/// `None` for a tile with no navmesh.
pub(super) fn exported(graph: &Graph, tile: Tile, agent: u32) -> Option<TileData> {
    Some(
        graph
            .data_in(tile, graph.tolerances.origin)?
            .with_links(&links(graph, tile, agent).collect::<Vec<RecastLink>>()),
    )
}

/// The links that start or end in a tile. Detour joins only tiles that touch.
fn links(graph: &Graph, tile: Tile, agent: u32) -> impl Iterator<Item = RecastLink> {
    let is_exported = move |end: &&LinkEnd| {
        let other: Tile = graph.tile_of(end.places[1]);
        !graph.excludes(end, agent) && tile.distance_squared(other) <= 2 && (end.is_start || other != tile)
    };
    let crossings = graph.link_ends(tile).iter().filter(is_exported).flat_map(|end| {
        let count: f32 = (end.width() / (LINK_SPACING * graph.tolerances.cell_size)).ceil().fmax(1.0);
        (0..count as u32).map(move |index| end.at((index as f32 + 0.5) / count))
    });
    crossings.map(|end| {
        let [here, there] = end.places.map(|place| position_in_tile(graph, place));
        let ends: [[f32; 3]; 2] = if end.is_start { [here, there] } else { [there, here] };
        RecastLink {
            ends,
            other_ends: ends,
            radius: graph.tolerances.cell_size,
            id: end.id,
            area: end.area.into(),
            two_way: (end.departs && end.arrives).into(),
        }
    })
}

/// Detour finds a point's tile by its coordinates, so one on a seam is moved to its own tile's side of it.
fn position_in_tile(graph: &Graph, place: Place) -> [f32; 3] {
    let Tile { x: column, y: row } = graph.tile_of(place).counted_from(graph.tolerances.origin);
    let [x, y, z] = graph.position(place).0;
    let side = |index: i32| (f64::from(index) * graph.tolerances.tile_width) as f32;
    let within = |coordinate: f32, index: i32| coordinate.fmin(side(index + 1).next_down()).fmax(side(index));
    [within(x, column), y, within(z, row)]
}
