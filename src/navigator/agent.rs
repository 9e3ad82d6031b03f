//! One size of character, and its navmesh.

use std::sync::{Arc, Mutex};

use super::bridge::TileData;
use super::graph::{Navmesh, Tolerances};
use super::intact;
use super::settings::BakeSettings;
use crate::error::Result;
use crate::tiles::{ChangeSet, Tile};

/// Agent sizes in one navigator.
pub(crate) const MAX_AGENTS: usize = 32;

pub(super) struct Agent {
    pub settings: BakeSettings,
    pub navmesh: Navmesh,
    /// For a host with its own Detour.
    pub changes: Mutex<ChangeSet>,
}

impl Agent {
    pub fn new(settings: BakeSettings) -> Self {
        let navmesh = Navmesh::new(Tolerances {
            tile_width: settings.grid.tile_width(),
            cell_size: settings.grid.cell_size,
            cell_height: settings.cell_height,
            height: settings.height,
            climb: settings.climb.max(settings.cell_height),
        });
        Self { settings, navmesh, changes: Mutex::default() }
    }

    /// Sets or clears a tile, and gives whether that changed it. Only the tile's one running job may call this.
    pub fn publish(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<bool> {
        if self.navmesh.graph()?.data(tile) == data.as_ref() {
            return Ok(false);
        }
        let is_gone: bool = data.is_none();
        self.navmesh.set_tile(tile, data)?;
        let mut changes = intact(self.changes.lock())?;
        if is_gone {
            changes.mark_gone(tile)
        } else {
            changes.mark(tile)
        }
        Ok(true)
    }
}
