//! Makes the next graph from the last one.

use std::sync::Arc;

use super::baked_tile::BakedTile;
use super::entries::EntryPoint;
use super::islands::Islands;
use super::joined_tile::JoinedTile;
use super::landmarks::LandmarkTable;
use super::link_end::LinkKey;
use super::link_table::{Link, LinkTable};
use super::seam::{self, Join};
use super::snapshot::{BLOCK_SLOTS, Graph, block_of};
use super::tolerances::Tolerances;
use crate::tiles::{Tile, table_bytes};

/// A graph that no query sees, and what it takes to change it.
pub(super) struct Editor {
    pub graph: Graph,
    pub links: LinkTable,
    pub islands: Islands,
    pub landmarks: Option<Arc<LandmarkTable>>,
    pub entry_points: Vec<EntryPoint>,
    /// The first slots of blocks that have been emptied.
    unused_blocks: Vec<u32>,
}

fn across(Tile { x, y }: Tile, seam: usize) -> Tile {
    let [step_x, step_y] = [[1, 0], [0, 1], [-1, 0], [0, -1]][seam];
    Tile { x: x + step_x, y: y + step_y }
}

impl Editor {
    pub fn new(tolerances: Tolerances) -> Self {
        Self {
            graph: Graph::new(tolerances),
            links: LinkTable::default(),
            islands: Islands::default(),
            landmarks: None,
            entry_points: Vec::new(),
            unused_blocks: Vec::new(),
        }
    }

    /// Adds, replaces or removes the host's links, by id.
    pub fn set_links(&mut self, links: &[(u32, Option<Link>)]) {
        let keys: Vec<LinkKey> = links.iter().map(|&(id, _)| LinkKey::Host(id)).collect();
        let mut changed: Vec<Tile> = Vec::new();
        self.links.detach(&mut self.graph, &keys, &mut changed);
        for (&key, (_, link)) in keys.iter().zip(links) {
            match link {
                Some(link) => self.links.insert(&mut self.graph, key, link.clone()),
                None => self.links.remove(&self.graph, key),
            }
        }
        self.links.attach(&mut self.graph, &keys, &mut changed);
        self.islands.update(&mut self.graph, &changed);
    }

    /// Adds, replaces or removes a tile.
    pub fn set_tile(&mut self, tile: Tile, baked: Option<BakedTile>) {
        let mut changed: Vec<Tile> = (0..4).map(|seam| across(tile, seam)).chain([tile]).collect();
        let mut links: Vec<LinkKey> = self.links.near(&self.graph, tile);
        self.links.detach(&mut self.graph, &links, &mut changed);
        if let Some((slot, _)) = self.graph.find(tile) {
            self.take_out(slot);
        }
        let slot: Option<u32> = baked.map(|baked| self.put_in(baked, &mut links));
        self.join_seams(tile);
        if slot.is_none() {
            self.release_block_if_empty(tile);
        }
        links.sort_unstable();
        links.dedup();
        self.links.attach(&mut self.graph, &links, &mut changed);
        self.islands.update(&mut self.graph, &changed);
        self.entry_points.iter_mut().for_each(|point| point.follow(tile, &self.graph));
        self.graph.tile_edits += 1;
    }

    pub fn memory_bytes(&self) -> usize {
        let slots: usize = (self.graph.blocks.len() + self.unused_blocks.len()) * BLOCK_SLOTS as usize;
        self.graph.tile_bytes
            + self.graph.slots.memory_bytes(slots)
            + table_bytes::<(Tile, u32)>(self.graph.blocks.capacity())
            + self.links.memory_bytes()
            + size_of_val(&*self.entry_points)
            + self.islands.memory_bytes(&self.graph)
    }

    fn take_out(&mut self, slot: u32) {
        let baked: Arc<BakedTile> = Arc::clone(&self.graph.tile(slot).baked);
        for (number, _) in (0..).zip(baked.data.sections().links()) {
            self.links.remove(&self.graph, LinkKey::Baked(baked.tile, number));
        }
        self.count(&baked, -1);
        self.graph.tile_bytes -= self.graph.slots[slot].take().map_or(0, |tile| tile.memory_bytes());
    }

    /// Gives the tile's slot, and adds the links in its bytes to `links`.
    fn put_in(&mut self, baked: BakedTile, links: &mut Vec<LinkKey>) -> u32 {
        let (block, offset) = block_of(baked.tile);
        if !self.graph.blocks.contains_key(&block) {
            let first: u32 = self.unused_blocks.pop().unwrap_or(self.graph.blocks.len() as u32 * BLOCK_SLOTS);
            Arc::make_mut(&mut self.graph.blocks).insert(block, first);
        }
        for (number, shape) in (0..).zip(baked.data.sections().links()) {
            let key = LinkKey::Baked(baked.tile, number);
            self.links.insert(
                &mut self.graph,
                key,
                Link { shape, origin: baked.frame(), cost: None, excluded_agents: Arc::default(), is_enabled: true },
            );
            links.push(key);
        }
        self.count(&baked, 1);
        let (slot, joined) = (self.graph.blocks[&block] + offset, JoinedTile::new(Arc::new(baked)));
        self.graph.tile_bytes += joined.memory_bytes();
        self.graph.slots[slot] = Some(Arc::new(joined));
        slot
    }

    fn count(&mut self, baked: &BakedTile, change: i32) {
        let polygons = baked.data.sections().ground_polygons();
        polygons.iter().for_each(|polygon| self.graph.ground_areas.add(polygon.area(), change));
        let steep: usize = baked.slopes.steep_count();
        self.graph.steep_polygons = self.graph.steep_polygons.wrapping_add_signed(change as isize * steep as isize);
        self.graph.tile_count = self.graph.tile_count.wrapping_add_signed(change as isize);
        self.graph.polygon_count =
            self.graph.polygon_count.wrapping_add_signed(change as isize * polygons.len() as isize);
    }

    fn release_block_if_empty(&mut self, tile: Tile) {
        let (block, _) = block_of(tile);
        if let Some(&first) = self.graph.blocks.get(&block)
            && (first..first + BLOCK_SLOTS).all(|slot| self.graph.slots[slot].is_none())
        {
            Arc::make_mut(&mut self.graph.blocks).remove(&block);
            self.unused_blocks.push(first);
        }
    }

    /// Joins a tile to its four neighbours, or walls them off where it has gone.
    fn join_seams(&mut self, tile: Tile) {
        let own: Option<(u32, Arc<BakedTile>)> = self.baked_at(tile);
        for seam in 0..4 {
            let Some((next_slot, next)) = self.baked_at(across(tile, seam)) else { continue };
            let mut joins: Vec<Join> = Vec::new();
            if let Some((slot, own)) = &own {
                joins = seam::joins(own, &next, seam, &self.graph.tolerances);
                self.graph.edit_tile(*slot, |tile| Arc::make_mut(&mut tile.joins)[seam] = joins[..].into());
            }
            self.graph
                .edit_tile(next_slot, |tile| Arc::make_mut(&mut tile.joins)[seam ^ 2] = seam::swapped(&joins).into());
            self.rejoin(next_slot);
        }
        own.into_iter().for_each(|(slot, _)| self.rejoin(slot));
    }

    fn rejoin(&mut self, slot: u32) {
        let tile: Tile = self.graph.tile(slot).baked.tile;
        let neighbours = [0, 1, 2, 3].map(|seam| self.baked_at(across(tile, seam)));
        let neighbours = neighbours.each_ref().map(|next| next.as_ref().map(|(slot, baked)| (*slot, &**baked)));
        let tolerances: Tolerances = self.graph.tolerances;
        self.graph.edit_tile(slot, |tile| tile.rejoin(slot, neighbours, &tolerances));
    }

    fn baked_at(&self, tile: Tile) -> Option<(u32, Arc<BakedTile>)> {
        self.graph.find(tile).map(|(slot, joined)| (slot, Arc::clone(&joined.baked)))
    }
}
