//! The graph as one query sees it.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{DVec2, Vec3};
use rustc_hash::FxHashMap;

use super::area_counts::AreaCounts;
use super::entries::Entries;
use super::islands::{Exit, Part};
use super::joined_tile::JoinedTile;
use super::landmarks::Landmarks;
use super::link_end::LinkEnd;
use super::parts::{Place, PolygonRef, RegionRef, Side, closest_in_polygon};
use super::shared_array::SharedArray;
use super::tolerances::Tolerances;
use crate::navmesh::tile::TileData;
use crate::tiles::{RecastPoint, Tile};
use crate::util::simd::prefetch;

/// Slots are handed out for a square of tiles at a time, with this many along a side.
pub(super) const BLOCK_WIDTH: i32 = 8;
pub(super) const BLOCK_SLOTS: u32 = (BLOCK_WIDTH * BLOCK_WIDTH) as u32;

/// A whole navmesh at one moment. It never changes once a query can see it, and a copy shares nearly all of it.
#[derive(Clone)]
pub(crate) struct Graph {
    pub tolerances: Tolerances,
    /// The first slot of each block that has a tile, by the block's position.
    pub(super) blocks: Arc<FxHashMap<Tile, u32>>,
    pub(super) slots: SharedArray<Option<Arc<JoinedTile>>>,
    /// For each link that some agents may not use, those agents in rising order.
    pub(super) exclusions: SharedArray<Arc<[u32]>>,
    /// The parts of each square of tiles, which lead up to the islands.
    pub(super) squares: SharedArray<Arc<[Part]>>,
    /// For each square, the links that it knows to lead from one island to another.
    pub(super) exits: SharedArray<Arc<[Exit]>>,
    pub(super) entries: Option<Arc<Entries>>,
    /// How many polygons have each area.
    pub ground_areas: AreaCounts,
    /// Bit n is set if some usable link has area n.
    pub link_areas: u64,
    /// The ends from which a link leads that costs less than the distance that it covers, by key.
    pub shortcuts: Arc<Vec<LinkEnd>>,
    pub tile_count: usize,
    pub polygon_count: usize,
    pub steep_polygons: usize,
    /// How many edits have led to it, and how many of those were of tiles.
    pub edits: u64,
    pub tile_edits: u64,
    /// How many of them were shifts of the origin. Two graphs can be compared only if this is the same.
    pub shifts: u64,
    /// The last that a tile was given.
    pub(super) last_stamp: u64,
    pub(super) landmarks: Option<Arc<Landmarks>>,
    pub(super) tile_bytes: usize,
}

/// The block that holds a tile, and the tile's place among that block's slots.
#[inline(always)]
pub(super) fn block_of(Tile { x, y }: Tile) -> (Tile, u32) {
    let block = Tile { x: x.div_euclid(BLOCK_WIDTH), y: y.div_euclid(BLOCK_WIDTH) };
    (block, (y.rem_euclid(BLOCK_WIDTH) * BLOCK_WIDTH + x.rem_euclid(BLOCK_WIDTH)) as u32)
}

impl Graph {
    pub(super) fn new(tolerances: Tolerances) -> Self {
        Self {
            tolerances,
            blocks: Arc::default(),
            slots: SharedArray::default(),
            exclusions: SharedArray::default(),
            squares: SharedArray::default(),
            exits: SharedArray::default(),
            entries: None,
            ground_areas: AreaCounts::default(),
            link_areas: 0,
            shortcuts: Arc::default(),
            tile_count: 0,
            polygon_count: 0,
            steep_polygons: 0,
            edits: 0,
            tile_edits: 0,
            shifts: 0,
            last_stamp: 0,
            landmarks: None,
            tile_bytes: 0,
        }
    }

    /// A copy to keep for long, which holds no table.
    pub fn without_landmarks(&self) -> Self {
        Self { landmarks: None, ..self.clone() }
    }

    /// The slots of each block, in an order that depends on the tiles' positions alone.
    pub fn blocks_in_order(&self) -> Vec<std::ops::Range<u32>> {
        let mut blocks: Vec<(Tile, u32)> = self.blocks.iter().map(|(&block, &first)| (block, first)).collect();
        blocks.sort_unstable();
        blocks.into_iter().map(|(_, first)| first..first + BLOCK_SLOTS).collect()
    }

    /// The slot may be empty.
    pub fn polygons_in(&self, slot: u32) -> usize {
        self.slots[slot].as_ref().map_or(0, |tile| tile.polygons.len())
    }

    /// The lowest and the highest tile of the square round a circle whose centre counts from `origin`.
    pub fn tiles_round(&self, center: [f32; 3], origin: Tile, radius: f32) -> [Tile; 2] {
        let center: DVec2 = RecastPoint(center).plan();
        let radius: f64 = f64::from(radius) + self.tolerances.rounding(center);
        [center - radius, center + radius].map(|corner| Tolerances { origin, ..self.tolerances }.tile_at(corner))
    }

    /// Visits what is drawn of a tile for an agent: each triangle, its area, and which sides are on its polygon's outline.
    pub fn for_each_triangle(&self, tile: Tile, agent: u32, mut visit: impl FnMut([RecastPoint; 3], u8, [bool; 3])) {
        for polygon in self.entered_polygons(tile, agent) {
            for (corners, on_outline) in self.outlined_triangles(polygon) {
                visit(corners.map(|corner| RecastPoint(corner.into())), self.area(polygon), on_outline);
            }
        }
    }

    /// Those of a tile that the entry points lead an agent to.
    pub fn entered_polygons(&self, tile: Tile, agent: u32) -> impl Iterator<Item = PolygonRef> {
        let (slot, count) = self.find(tile).map_or((0, 0), |(slot, joined)| (slot, joined.polygons.len() as u16));
        (0..count).map(move |index| PolygonRef { slot, index }).filter(move |&polygon| self.is_entered(polygon, agent))
    }

    /// In no useful order.
    pub fn polygons(&self) -> impl Iterator<Item = PolygonRef> {
        let slots = self.blocks.values().flat_map(|&first| first..first + BLOCK_SLOTS);
        slots.flat_map(|slot| (0..self.polygons_in(slot) as u16).map(move |index| PolygonRef { slot, index }))
    }

    /// The triangles that give a polygon its heights.
    pub fn triangles(&self, polygon: PolygonRef) -> impl Iterator<Item = [Vec3; 3]> {
        self.outlined_triangles(polygon).map(|(corners, _)| corners)
    }

    /// As `triangles`, with which of each one's sides are on the polygon's outline.
    pub fn outlined_triangles(&self, polygon: PolygonRef) -> impl Iterator<Item = ([Vec3; 3], [bool; 3])> {
        let JoinedTile { baked, reframing, .. } = self.tile(polygon.slot);
        let stored: usize = baked.stored_index[usize::from(polygon.index)].into();
        baked.data.sections().detail_triangles(stored).map(|([a, b, c], on_outline)| match reframing.moves_nothing() {
            true => ([a.into(), b.into(), c.into()], on_outline),
            false => ([a, b, c].map(|corner| reframing.point(corner.into())), on_outline),
        })
    }

    #[inline(always)]
    pub fn tile(&self, slot: u32) -> &JoinedTile {
        self.slots[slot].as_deref().expect("a reference names a tile of its own graph")
    }

    /// The tile at a position, and its slot.
    #[inline]
    pub(super) fn find(&self, tile: Tile) -> Option<(u32, &JoinedTile)> {
        let (block, offset) = block_of(tile);
        let slot: u32 = self.blocks.get(&block)? + offset;
        Some((slot, self.slots[slot].as_deref()?))
    }

    /// Asks for the tiles on the start of a line and at its end, which a query between those points is about to read.
    pub fn prefetch_line(&self, from: DVec2, to: DVec2) {
        const MOST_STEPS: usize = 32;
        let (from, to) = (from / self.tolerances.tile_width, to / self.tolerances.tile_width);
        let (direction, length) = (to - from).normalize_and_length();
        let steps =
            (0..((2.0 * length) as usize).min(MOST_STEPS)).map(|step| from + direction * (0.5 + step as f64 / 2.0));
        let (mut tiles, mut last) = (ArrayVec::<&JoinedTile, { MOST_STEPS + 2 }>::new(), None);
        for point in [to, from].into_iter().chain(steps) {
            let tile = self.tolerances.tile_after(point);
            if last.replace(tile) != Some(tile)
                && let Some((_, joined)) = self.find(tile)
            {
                prefetch(joined);
                prefetch(&joined.islands);
                tiles.push(joined);
            }
        }
        tiles.into_iter().for_each(JoinedTile::prefetch);
    }

    /// Asks for the sides of a polygon that a search may come to.
    #[inline(always)]
    pub fn prefetch_polygon(&self, polygon: PolygonRef) {
        let sides: &[Side] = self.sides(polygon);
        prefetch(sides.as_ptr());
        prefetch(sides.as_ptr_range().end.wrapping_sub(1));
    }

    /// A tile's bytes in its own frame, without the host's links.
    pub fn data(&self, tile: Tile) -> Option<&Arc<TileData>> {
        self.find(tile).map(|(_, joined)| &joined.baked.data)
    }

    /// In no useful order.
    pub fn tiles(&self) -> impl Iterator<Item = (Tile, &Arc<TileData>)> {
        let slots = self.blocks.values().flat_map(|&first| first..first + BLOCK_SLOTS);
        slots.filter_map(|slot| self.slots[slot].as_deref()).map(|joined| (joined.position, &joined.baked.data))
    }

    #[inline(always)]
    pub fn sides(&self, polygon: PolygonRef) -> &[Side] {
        self.tile(polygon.slot).sides(polygon.index)
    }

    #[inline(always)]
    pub fn area(&self, polygon: PolygonRef) -> u8 {
        self.tile(polygon.slot).area(polygon.index)
    }

    #[inline]
    pub fn height(&self, place: Place) -> f32 {
        self.tile(place.polygon.slot).height(place.polygon.index, place.point)
    }

    #[inline]
    pub fn position(&self, place: Place) -> RecastPoint {
        RecastPoint([place.point.x as f32, self.height(place), place.point.y as f32])
    }

    /// The polygon's place that is nearest to a point.
    pub fn closest_place(&self, polygon: PolygonRef, point: DVec2) -> Place {
        Place { polygon, point: closest_in_polygon(self.sides(polygon), point) }
    }

    #[inline]
    pub fn region(&self, PolygonRef { slot, index }: PolygonRef) -> RegionRef {
        RegionRef { slot, index: self.tile(slot).polygons[usize::from(index)].region }
    }

    pub fn region_polygons(&self, RegionRef { slot, index }: RegionRef) -> impl Iterator<Item = PolygonRef> {
        self.tile(slot).baked.polygons_of(index).map(move |index| PolygonRef { slot, index })
    }

    /// The middle of the tile that a region is in.
    pub fn region_center(&self, region: RegionRef) -> DVec2 {
        (self.tile(region.slot).position.corner_in(self.tolerances.origin, 1.0) + 0.5) * self.tolerances.tile_width
    }

    #[inline]
    pub fn excludes(&self, link: &LinkEnd, agent: u32) -> bool {
        link.excluded_agents != 0 && self.exclusions[link.excluded_agents].binary_search(&agent).is_ok()
    }

    /// The ends of the usable links that lie in a tile.
    pub fn link_ends(&self, tile: Tile) -> &[LinkEnd] {
        self.find(tile).map_or(&[], |(_, joined)| &joined.links)
    }

    /// Whether the tile that a point is in has any navmesh.
    pub fn has_tile_at(&self, point: DVec2) -> bool {
        self.find(self.tolerances.tile_at(point)).is_some()
    }

    /// A tile's polygon, if there is such a one. Unlike a slot, a tile means the same in every graph.
    pub fn polygon_in(&self, tile: Tile, index: u16) -> Option<PolygonRef> {
        let (slot, joined) = self.find(tile)?;
        (usize::from(index) < joined.polygons.len()).then_some(PolygonRef { slot, index })
    }

    /// The tile that a place is in.
    pub fn tile_of(&self, place: Place) -> Tile {
        self.tile(place.polygon.slot).position
    }

    /// Changes a tile, and leaves it as it was for every other copy of the graph.
    pub(super) fn edit_tile(&mut self, slot: u32, edit: impl FnOnce(&mut JoinedTile)) {
        let tile: &mut JoinedTile =
            Arc::make_mut(self.slots[slot].as_mut().expect("only a tile that is there is edited"));
        self.tile_bytes -= tile.memory_bytes();
        tile.links_as_joined = None;
        edit(tile);
        self.last_stamp += 1;
        tile.stamp = self.last_stamp;
        self.tile_bytes += tile.memory_bytes();
    }
}
