//! One size of character, and the navmesh that all the agents of that size share.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::bridge::{RecastLink, TileData};
use super::graph::{Navmesh, Tolerances};
use super::intact;
use super::settings::BakeSettings;
use crate::error::Result;
use crate::tiles::{ChangeSet, Tile};

pub(super) struct AgentSize {
    /// No other size of this navigator has had it.
    pub id: u64,
    pub settings: BakeSettings,
    pub navmesh: Navmesh,
    /// For a host with its own Detour, by agent. An agent has none until the host first asks for its changes.
    pub changes: Mutex<FxHashMap<u32, ChangeSet>>,
    /// Set when its last agent goes. A job may still be baking for it then.
    pub is_removed: AtomicBool,
}

impl AgentSize {
    pub fn new(id: u64, settings: BakeSettings) -> Self {
        let navmesh = Navmesh::new(Tolerances {
            tile_width: settings.grid.tile_width(),
            cell_size: settings.grid.cell_size,
            cell_height: settings.cell_height,
            height: settings.height,
            climb: settings.climb.max(settings.cell_height),
        });
        Self { id, settings, navmesh, changes: Mutex::default(), is_removed: AtomicBool::new(false) }
    }

    /// Sets or clears a tile, and gives what that changed. Only the tile's one running job may call this.
    pub fn publish(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<Published> {
        let earlier: Option<Arc<TileData>> = self.navmesh.graph()?.data(tile).cloned();
        if earlier == data {
            return Ok(Published::default());
        }
        let links = |data: &Option<Arc<TileData>>| -> Vec<RecastLink> {
            data.as_ref().map_or_else(Vec::new, |data| data.sections().links().collect())
        };
        let has_other_jumps = bytemuck::cast_slice::<_, u8>(&links(&earlier)) != bytemuck::cast_slice(&links(&data));
        let is_gone: bool = data.is_none();
        self.navmesh.set_tile(tile, data)?;
        for changes in intact(self.changes.lock())?.values_mut() {
            if is_gone { changes.mark_gone(tile) } else { changes.mark(tile) }
        }
        Ok(Published { has_other_bytes: true, has_other_jumps })
    }
}

/// How a tile differs from the one that it replaced.
#[derive(Default)]
pub(super) struct Published {
    pub has_other_bytes: bool,
    pub has_other_jumps: bool,
}
