//! One size of character, and its navmesh.

use std::sync::{Arc, Mutex, RwLock};

use super::bridge::{Navmesh, TileData};
use super::intact;
use super::settings::BakeSettings;
use crate::error::Result;
use crate::tiles::{ChangeSet, Tile};

/// Agent sizes in one navigator.
pub(crate) const MAX_AGENTS: usize = 32;

pub(super) struct Agent {
    pub settings: BakeSettings,
    /// Written only to swap a finished tile in.
    pub navmesh: RwLock<Navmesh>,
    /// For a host with its own Detour.
    pub changes: Mutex<ChangeSet>,
}

impl Agent {
    pub fn new(settings: BakeSettings) -> Self {
        let navmesh = RwLock::new(Navmesh::new(settings.grid.tile_width() as f32));
        Self { settings, navmesh, changes: Mutex::default() }
    }

    /// Sets or clears a tile, and gives whether that changed it. Only the tile's one running job may call this.
    pub fn publish(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<bool> {
        if intact(self.navmesh.read())?.get(tile) == data.as_ref() {
            return Ok(false);
        }
        if let Some(data) = data {
            intact(self.navmesh.write())?.insert(tile, data);
            intact(self.changes.lock())?.mark(tile);
        } else {
            intact(self.navmesh.write())?.remove(tile);
            intact(self.changes.lock())?.mark_gone(tile);
        }
        Ok(true)
    }
}
