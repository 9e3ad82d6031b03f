//! What a navigator needs of its world.

use std::sync::Arc;

use super::World;
use crate::error::Result;
use crate::tiles::{Grid, Tile, TileChange, TileMesh, Version};

/// One navigator's share of a world's changes, for as long as it lives.
pub(crate) struct Subscription {
    world: Arc<World>,
    number: u64,
}

impl Subscription {
    pub fn new(world: Arc<World>) -> Result<Self> {
        let number = world.current_tiles()?.add_subscriber();
        Ok(Self { world, number })
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn grid(&self) -> Grid {
        self.world.grid
    }

    /// How many tiles the square round a focus has.
    pub fn focus_square_tiles(&self) -> usize {
        (2 * self.world.focus_reach as usize + 1).pow(2)
    }

    /// Tile (0, 0) until a focus is set.
    pub fn focus_tile(&self) -> Result<Tile> {
        Ok(self.world.lock_tiles()?.limits().focus.unwrap_or_default())
    }

    /// Voids what has been proven, and makes every tile a change. A bake looks at most `tiles_in_reach` to each side.
    pub fn start_afresh(&self, tiles_in_reach: i32) -> Result<()> {
        let mut tiles = self.world.lock_tiles()?;
        tiles.watch_outside(tiles_in_reach);
        tiles.start_afresh(self.number);
        Ok(())
    }

    /// Replaces `changes` with all that wait, or with those that a bounded amount of work finds. Says whether that was
    /// all. `frames` is how many updates the host has made since the last call.
    pub fn take_changes(&self, takes_all: bool, frames: u64, changes: &mut Vec<TileChange>) -> Result<bool> {
        changes.clear();
        let mut tiles = if takes_all { self.world.current_tiles()? } else { self.world.lock_tiles()? };
        // A round that is under way may lack edits from before the last update.
        let is_behind: bool = tiles.rounds.is_under_way;
        let is_whole: bool = takes_all || self.world.catch_up_a_step(&mut tiles)?;
        let was_all: bool = is_whole && tiles.take_for(self.number, takes_all, changes)?;
        tiles.count_frames(frames);
        Ok(was_all && !is_behind)
    }

    /// The mesh to bake and then report.
    pub fn tile_mesh(&self, tile: Tile) -> Result<Option<Arc<TileMesh>>> {
        let fetch = self.world.current_tiles()?.fetch_to_bake(tile);
        self.world.finish_fetch(tile, fetch)
    }

    /// A tile's mesh, for a look from another tile's bake. It need not be active.
    pub fn neighbour_mesh(&self, tile: Tile) -> Result<Option<Arc<TileMesh>>> {
        let fetch = self.world.current_tiles()?.fetch_anywhere(tile);
        self.world.finish_fetch(tile, fetch)
    }

    /// Reports a tile that has geometry and is not baked.
    pub fn report_skipped(&self, tile: Tile, navmesh_version: Version) -> Result<()> {
        self.world.current_tiles()?.report_skipped(tile, navmesh_version);
        Ok(())
    }

    pub fn report_navmesh(&self, tile: Tile, mesh_version: Version, navmesh_version: Version) -> Result<()> {
        self.world.current_tiles()?.report_if_alone(tile, mesh_version, navmesh_version);
        Ok(())
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        // Not `lock_tiles`, which would refuse inside a query's filter and leave the subscriber there for good.
        if let Some(mut tiles) = self.world.tiles.lock() {
            tiles.remove_subscriber(self.number);
        }
    }
}
