//! What a navigator needs of its world.

use std::sync::Arc;

use super::{World, lock};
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

    /// Replaces `changes` with all that wait, as one drain. `afresh` voids what has been proven, and gives every tile.
    pub fn take_changes(&self, afresh: bool, changes: &mut Vec<TileChange>) -> Result<()> {
        self.world.current_tiles()?.take_for(self.number, afresh, changes)
    }

    /// The mesh to bake and then report.
    pub fn tile_mesh(&self, tile: Tile) -> Result<Option<Arc<TileMesh>>> {
        let fetch = self.world.current_tiles()?.fetch_to_bake(tile);
        self.world.finish_fetch(tile, fetch)
    }

    /// A tile's mesh, for a look from another tile's bake.
    pub fn neighbour_mesh(&self, tile: Tile) -> Result<Option<Arc<TileMesh>>> {
        self.world.tile_mesh(tile)
    }

    pub fn report_navmesh(&self, tile: Tile, mesh_version: Version, navmesh_version: Version) -> Result<()> {
        self.world.current_tiles()?.report_if_alone(tile, mesh_version, navmesh_version);
        Ok(())
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        // Not `lock_tiles`, which would refuse inside a query's filter and leave the subscriber there for good.
        if let Ok(mut tiles) = lock(&self.world.tiles) {
            tiles.remove_subscriber(self.number);
        }
    }
}
