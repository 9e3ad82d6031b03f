//! One size of character, and the navmesh that all the agents of that size share.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::agent::{AgentOptions, AgentSettings};
use super::graph::{Navmesh, Tolerances};
use super::tile::TileData;
use crate::error::Result;
use crate::tiles::{ChangeSet, Tile};
use crate::util::intact;

pub(crate) struct AgentSize {
    /// No other size of its set has had it.
    pub id: u64,
    pub settings: AgentSettings,
    pub navmesh: Navmesh,
    /// For a host with its own Detour, by agent. An agent has none until the host first asks for its changes.
    pub(super) changes: Mutex<FxHashMap<u32, ChangeSet>>,
    /// Set when its last agent goes. A job may still be baking for it then.
    pub is_removed: AtomicBool,
}

impl AgentSize {
    pub fn new(id: u64, settings: AgentSettings) -> Self {
        let navmesh = Navmesh::new(Tolerances {
            tile_width: settings.grid.tile_width(),
            cell_size: settings.grid.cell_size,
            cell_height: settings.cell_height,
            height: settings.height,
            climb: settings.join_height(),
        });
        Self { id, settings, navmesh, changes: Mutex::default(), is_removed: AtomicBool::new(false) }
    }

    /// Whether an agent with these options shares this navmesh.
    pub fn has_options(&self, options: &AgentOptions) -> bool {
        self.settings.options.to_numbers() == options.to_numbers()
    }

    /// Sets or clears a tile, and gives whether that changed it. Two calls for one tile must not overlap.
    pub fn publish(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<bool> {
        if self.navmesh.graph()?.data(tile) == data.as_ref() {
            return Ok(false);
        }
        let is_gone: bool = data.is_none();
        self.navmesh.set_tile(tile, data)?;
        for changes in intact(self.changes.lock())?.values_mut() {
            if is_gone { changes.mark_gone(tile) } else { changes.mark(tile) }
        }
        Ok(true)
    }
}
