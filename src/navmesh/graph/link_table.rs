//! Joins off-mesh links to the navmesh, and joins them again when a tile near either end changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::area_counts::AreaCounts;
use super::link_end::{LinkEnd, LinkKey};
use super::parts::Place;
use super::snapshot::Graph;
use super::stretches::Stretch;
use crate::navmesh::tile::RecastLink;
use crate::tiles::{Tile, table_bytes};

/// A link whose radius is more than this many tiles is listed under `EVERY_TILE`, and not under each tile that it
/// covers.
const WIDE_RADIUS: f64 = 2.0;
const EVERY_TILE: Tile = Tile { x: i32::MIN, y: i32::MIN };

/// A link as it was asked for, in Recast space.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub shape: RecastLink,
    /// What the shape's points count from.
    pub origin: Tile,
    /// What counts in place of its length.
    pub cost: Option<f32>,
    /// In rising order.
    pub excluded_agents: Arc<[u32]>,
    pub is_enabled: bool,
}

struct Entry {
    link: Link,
    /// The number of its list in the graph's `exclusions`, or 0.
    exclusion: u32,
    /// Where each end meets the navmesh. For a wide link, that is at one of its crossings.
    places: [Option<Place>; 2],
    /// What those count from.
    origin: Tile,
    /// Of the tiles that hold its ends. There are none if no path can use it.
    slots: Vec<u32>,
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
    fn start_of(&self, graph: &Graph, key: LinkKey, Stretch { sides, number, .. }: Stretch) -> LinkEnd {
        let Link { shape, cost, .. } = self.link;
        let start = LinkEnd {
            key,
            id: shape.id,
            places: sides[0],
            widths: [0, 1].map(|end| (sides[1][end].point - sides[0][end].point).as_vec2()),
            length: cost.unwrap_or(0.0),
            rises: sides.map(|[start, end]| graph.height(end) - graph.height(start)),
            has_own_cost: cost.is_some(),
            stretch: number,
            excluded_agents: self.exclusion,
            is_start: true,
            area: shape.area as u8,
            departs: true,
            arrives: shape.two_way != 0,
        };
        LinkEnd { length: start.at(0.0).length, ..start }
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
        self.by_tile.extend(watched_tiles(graph, &link).map(|tile| (tile, key)));
        self.entries.insert(key, Entry { origin: link.origin, link, exclusion, places: [None; 2], slots: Vec::new() });
    }

    /// The link must have been detached.
    pub fn remove(&mut self, graph: &Graph, key: LinkKey) {
        let Some(Entry { link, exclusion, .. }) = self.entries.remove(&key) else { return };
        watched_tiles(graph, &link).for_each(|tile| _ = self.by_tile.remove(&(tile, key)));
        self.free_exclusions.extend((exclusion != 0).then_some(exclusion));
    }

    /// Where a link's ends meet the navmesh.
    pub fn places(&self, graph: &Graph, key: LinkKey) -> [Option<Place>; 2] {
        let Some(Entry { places, origin, .. }) = self.entries.get(&key) else { return [None; 2] };
        places.map(|place| Some(place?.moved(graph.tolerances.corner_of(*origin))))
    }

    /// The links that a change of this tile may move.
    pub fn near(&self, graph: &Graph, tile: Tile) -> Vec<LinkKey> {
        let under =
            |tile: Tile| self.by_tile.range((tile, LinkKey::Host(0))..).take_while(move |entry| entry.0 == tile);
        let reaches_tile = |key: &LinkKey| {
            let link: &Link = &self.entries[key].link;
            let covers =
                |[low, high]: [Tile; 2]| (low.x..=high.x).contains(&tile.x) && (low.y..=high.y).contains(&tile.y);
            (0..2).any(|end| covers(tiles_near_end(graph, link, end)))
        };
        under(tile).chain(under(EVERY_TILE)).map(|&(_, key)| key).filter(reaches_tile).collect()
    }

    /// Takes links out of the graph, and adds the tiles that they were in to `changed`.
    pub fn detach(&mut self, graph: &mut Graph, keys: &[LinkKey], changed: &mut Vec<Tile>) {
        let mut slots: BTreeSet<u32> = BTreeSet::new();
        for &key in keys {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            entry.places = [None; 2];
            if !entry.slots.is_empty() {
                self.areas.add(entry.link.shape.area as u8, -1);
                slots.extend(entry.slots.drain(..));
            }
        }
        graph.link_areas = self.areas.present();
        let keys: FxHashSet<LinkKey> = keys.iter().copied().collect();
        if graph.shortcuts.iter().any(|end| keys.contains(&end.key)) {
            Arc::make_mut(&mut graph.shortcuts).retain(|end| !keys.contains(&end.key));
        }
        for slot in slots {
            changed.push(graph.tile(slot).position);
            graph.edit_tile(slot, |tile| {
                tile.links = tile.links.iter().filter(|end| !keys.contains(&end.key)).copied().collect();
            });
        }
    }

    /// Finds the navmesh at the ends of detached links, and adds the tiles of those that have it to `changed`.
    pub fn attach(&mut self, graph: &mut Graph, keys: &[LinkKey], changed: &mut Vec<Tile>) {
        let mut by_slot: BTreeMap<u32, Vec<LinkEnd>> = BTreeMap::new();
        for &key in keys {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let shape: RecastLink = entry.link.shape.moved(graph.tolerances.corner_of(entry.link.origin));
            let stretches: Vec<Stretch> = graph.stretches_of(&shape);
            entry.origin = graph.tolerances.origin;
            entry.places = match (key, stretches.get(stretches.len() / 2)) {
                (LinkKey::Baked(..), _) => [None; 2],
                (_, Some(&middle)) => entry.start_of(graph, key, middle).at(0.5).places.map(Some),
                // One end has navmesh at most, unless that is too narrow to have been found.
                (_, None) => match [0, 1].map(|end| graph.place_of_end(&shape, end, 0.5)) {
                    [start @ Some(_), Some(_)] => [start, None],
                    places => places,
                },
            };
            if stretches.is_empty() || !entry.link.is_enabled {
                continue;
            }
            self.areas.add(entry.link.shape.area as u8, 1);
            for stretch in stretches {
                let start: LinkEnd = entry.start_of(graph, key, stretch);
                for end in [start, start.reversed()] {
                    let slot: u32 = end.places[0].polygon.slot;
                    by_slot.entry(slot).or_default().push(end);
                    entry.slots.extend((!entry.slots.contains(&slot)).then_some(slot));
                    if end.departs && end.is_shortcut() {
                        let shortcuts: &mut Vec<LinkEnd> = Arc::make_mut(&mut graph.shortcuts);
                        shortcuts.insert(shortcuts.partition_point(|other| other.key <= key), end);
                    }
                }
            }
        }
        graph.link_areas = self.areas.present();
        for (slot, added) in by_slot {
            changed.push(graph.tile(slot).position);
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
            + self.entries.len() * 4 * size_of::<u32>()
    }
}

/// The lowest and the highest tile in which an end could find navmesh.
fn tiles_near_end(graph: &Graph, Link { shape, origin, .. }: &Link, end: usize) -> [Tile; 2] {
    let [[first, second], [third, fourth]] =
        [shape.ends, shape.other_ends].map(|side| graph.tiles_round(side[end], *origin, shape.radius));
    [
        Tile { x: first.x.min(third.x), y: first.y.min(third.y) },
        Tile { x: second.x.max(fourth.x), y: second.y.max(fourth.y) },
    ]
}

fn watched_tiles(graph: &Graph, link: &Link) -> impl Iterator<Item = Tile> + use<> {
    let squares: [[Tile; 2]; 2] = [0, 1].map(|end| {
        let square @ [low, high] = tiles_near_end(graph, link, end);
        let width: u32 = high.x.abs_diff(low.x).max(high.y.abs_diff(low.y));
        if f64::from(width) > 2.0 * WIDE_RADIUS { [EVERY_TILE; 2] } else { square }
    });
    let tiles_in =
        |[low, high]: [Tile; 2]| (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| Tile { x, y }));
    squares.into_iter().flat_map(tiles_in)
}
