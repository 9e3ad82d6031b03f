//! Joins off-mesh links to the navmesh, and joins them again when a tile near either end changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::area_counts::AreaCounts;
use super::link_end::{LinkEnd, LinkKey};
use super::nearest::Vicinity;
use super::parts::Place;
use super::snapshot::Graph;
use crate::navmesh::tile::RecastLink;
use crate::tiles::{RecastPoint, Tile, table_bytes};

/// A link whose radius is more than this many tiles is listed under `EVERY_TILE`, and not under each tile that it
/// covers.
const WIDE_RADIUS: f64 = 2.0;
const EVERY_TILE: Tile = Tile { x: i32::MIN, y: i32::MIN };

/// A link as it was asked for, in Recast space.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub shape: RecastLink,
    /// In rising order.
    pub excluded_agents: Arc<[u32]>,
    pub is_enabled: bool,
}

struct Entry {
    link: Link,
    /// The number of its list in the graph's `exclusions`, or 0.
    exclusion: u32,
    /// Where each end meets the navmesh.
    places: [Option<Place>; 2],
}

#[derive(Default)]
pub(super) struct LinkTable {
    entries: FxHashMap<LinkKey, Entry>,
    /// Each link under every tile in which one of its ends could find navmesh.
    by_tile: BTreeSet<(Tile, LinkKey)>,
    areas: AreaCounts,
    /// The highest number that a list of excluded agents has had, and those that are free again.
    last_exclusion: u32,
    free_exclusions: Vec<u32>,
}

impl Entry {
    /// The start and the end, if a path can use the link.
    fn ends(&self, graph: &Graph, key: LinkKey) -> Option<[LinkEnd; 2]> {
        let (&Link { shape, is_enabled, .. }, excluded_agents) = (&self.link, self.exclusion);
        let places @ [start, end] = [self.places[0].filter(|_| is_enabled)?, self.places[1]?];
        let length: f32 = Vec3::from(graph.position(start).0).distance(graph.position(end).0.into());
        let (area, arrives) = (shape.area as u8, shape.two_way != 0);
        let start = LinkEnd {
            key,
            id: shape.id,
            places,
            widths: Default::default(),
            length,
            lengthening: 0.0,
            excluded_agents,
            is_start: true,
            area,
            departs: true,
            arrives,
        };
        Some([start, LinkEnd { places: [end, places[0]], is_start: false, departs: arrives, arrives: true, ..start }])
    }
}

impl LinkTable {
    /// Replaces any link with this key, which must have been detached. The new one is idle until it is attached.
    pub fn insert(&mut self, graph: &mut Graph, key: LinkKey, link: Link) {
        // The new list gets its number first, so that a change of the list shows as a change of the number.
        let mut exclusion: u32 = 0;
        if !link.excluded_agents.is_empty() {
            exclusion = self.free_exclusions.pop().unwrap_or(self.last_exclusion + 1);
            self.last_exclusion = self.last_exclusion.max(exclusion);
            graph.exclusions[exclusion] = Arc::clone(&link.excluded_agents);
        }
        self.remove(graph, key);
        self.by_tile.extend(watched_tiles(graph, &link.shape).map(|tile| (tile, key)));
        self.entries.insert(key, Entry { link, exclusion, places: [None; 2] });
    }

    /// The link must have been detached.
    pub fn remove(&mut self, graph: &Graph, key: LinkKey) {
        let Some(Entry { link, exclusion, .. }) = self.entries.remove(&key) else { return };
        watched_tiles(graph, &link.shape).for_each(|tile| _ = self.by_tile.remove(&(tile, key)));
        self.free_exclusions.extend((exclusion != 0).then_some(exclusion));
    }

    /// Where a link's ends meet the navmesh.
    pub fn places(&self, key: LinkKey) -> [Option<Place>; 2] {
        self.entries.get(&key).map_or([None; 2], |entry| entry.places)
    }

    /// The links that a change of this tile may move.
    pub fn near(&self, graph: &Graph, tile: Tile) -> Vec<LinkKey> {
        let under =
            |tile: Tile| self.by_tile.range((tile, LinkKey::Host(0))..).take_while(move |entry| entry.0 == tile);
        let reaches_tile = |key: &LinkKey| {
            let shape: &RecastLink = &self.entries[key].link.shape;
            let covers =
                |[low, high]: [Tile; 2]| (low.x..=high.x).contains(&tile.x) && (low.y..=high.y).contains(&tile.y);
            shape.ends.iter().any(|&end| covers(graph.tiles_round(end, shape.radius)))
        };
        under(tile).chain(under(EVERY_TILE)).map(|&(_, key)| key).filter(reaches_tile).collect()
    }

    /// Takes links out of the graph, and adds the tiles that they were in to `changed`.
    pub fn detach(&mut self, graph: &mut Graph, keys: &[LinkKey], changed: &mut Vec<Tile>) {
        let mut slots: BTreeSet<u32> = BTreeSet::new();
        for &key in keys {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let ends: Option<[LinkEnd; 2]> = entry.ends(graph, key);
            entry.places = [None; 2];
            if let Some([start, _]) = ends {
                self.count(graph, &start, -1, changed);
                slots.extend(start.places.map(|place| place.polygon.slot));
            }
        }
        let keys: FxHashSet<LinkKey> = keys.iter().copied().collect();
        for slot in slots {
            graph.edit_tile(slot, |tile| {
                tile.links = tile.links.iter().filter(|end| !keys.contains(&end.key)).copied().collect();
            });
        }
    }

    /// Finds the navmesh at the ends of detached links, and adds the tiles of those that have it to `changed`.
    pub fn attach(&mut self, graph: &mut Graph, keys: &[LinkKey], changed: &mut Vec<Tile>) {
        let mut by_slot: BTreeMap<u32, Vec<LinkEnd>> = BTreeMap::new();
        let (underfoot, height) = (graph.tolerances.climb, graph.tolerances.climb + graph.tolerances.cell_height);
        for &key in keys {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let RecastLink { ends, radius, .. } = entry.link.shape;
            entry.places =
                ends.map(|end| graph.nearest(Vicinity { center: RecastPoint(end), radius, height, underfoot }, !0));
            if let Some(ends) = entry.ends(graph, key) {
                self.count(graph, &ends[0], 1, changed);
                ends.into_iter().for_each(|end| by_slot.entry(end.places[0].polygon.slot).or_default().push(end));
            }
        }
        for (slot, added) in by_slot {
            graph.edit_tile(slot, |tile| {
                let mut ends: Vec<LinkEnd> = [&tile.links[..], &added].concat();
                ends.sort_by_key(|end| (end.places[0].polygon.index, end.key));
                tile.links = ends.into();
            });
        }
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<(LinkKey, Entry)>(self.entries.capacity())
            + self.by_tile.len() * size_of::<(Tile, LinkKey)>() * 3 / 2
    }

    fn count(&mut self, graph: &mut Graph, start: &LinkEnd, change: i32, changed: &mut Vec<Tile>) {
        self.areas.add(start.area, change);
        graph.link_areas = self.areas.present();
        changed.extend(start.places.map(|place| graph.tile(place.polygon.slot).position));
    }
}

fn watched_tiles(graph: &Graph, shape: &RecastLink) -> impl Iterator<Item = Tile> + use<> {
    let squares: [[Tile; 2]; 2] = shape.ends.map(|end| {
        let square @ [low, high] = graph.tiles_round(end, shape.radius);
        let width: u32 = high.x.abs_diff(low.x).max(high.y.abs_diff(low.y));
        if f64::from(width) > 2.0 * WIDE_RADIUS { [EVERY_TILE; 2] } else { square }
    });
    let tiles_in =
        |[low, high]: [Tile; 2]| (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| Tile { x, y }));
    squares.into_iter().flat_map(tiles_in)
}
