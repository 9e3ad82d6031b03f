//! One size of character, and the navmesh that all the agents of that size share.

use std::sync::Arc;

use super::agent::{AgentOptions, AgentSettings};
use super::exported_tiles::ExportedTiles;
use super::graph::Navmesh;
use super::landmarks::LandmarkUpkeep;
use super::tile::TileData;
use crate::error::Result;
use crate::tiles::Tile;
use crate::util::mutex::Mutex;
use crate::util::overdraft::on_credit;
use crate::util::storage::check_room;

/// About the most that putting a tile into a navmesh takes.
pub(super) const EDIT_BYTES: usize = 64 << 10;
const EDIT_BYTES_PER_TILE_BYTE: usize = 12;

pub(crate) struct AgentSize {
    /// No other size of its set has had it.
    pub id: u64,
    pub settings: AgentSettings,
    pub navmesh: Navmesh,
    pub(super) exports: Mutex<ExportedTiles>,
    pub(super) landmarks: LandmarkUpkeep,
}

impl AgentSize {
    pub fn new(id: u64, settings: AgentSettings) -> Self {
        let navmesh = Navmesh::new(settings.tolerances());
        Self { id, settings, navmesh, exports: Mutex::default(), landmarks: LandmarkUpkeep::default() }
    }

    /// Whether an agent with these options shares this navmesh.
    pub fn has_options(&self, options: &AgentOptions) -> bool {
        self.settings.options.to_numbers() == options.to_numbers()
    }

    /// Sets or clears a tile, and gives whether that changed it. Two calls for one tile must not overlap.
    pub fn publish(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<bool> {
        // The graph takes each tile in its own frame, whatever frame it was baked or saved in.
        let (grid, position) = (self.settings.grid, tile.counted_from(self.settings.grid.own_frame(tile)));
        let in_own_frame = |data: Arc<TileData>| data.moved_to(position, grid.tile_width()).map_or(data, Arc::new);
        let data: Option<Arc<TileData>> = on_credit(|| data.map(in_own_frame));
        if self.navmesh.graph()?.data(tile) == data.as_ref() {
            return Ok(false);
        }
        // An edit cannot stop halfway. It makes the tile's own tables, and copies those of its neighbours.
        data.iter().try_for_each(|data| check_room(EDIT_BYTES + EDIT_BYTES_PER_TILE_BYTE * data.memory_bytes()))?;
        on_credit(|| self.navmesh.set_tile(tile, data)).map(|()| true)
    }
}
