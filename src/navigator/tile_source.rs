//! Where a job gets a finished tile: from the cache, from a store, or else from a bake.

use super::cache::Cache;
use super::store::{Finished, Stores};
use crate::bake::{BakeSettings, BakedTile, StaticPart, TileBake};
use crate::error::Result;
use crate::log;
use crate::profiler;
use crate::tiles::{Tile, TileMesh};
use crate::util::intact;
use crate::util::mutex::Mutex;

/// What it took to get a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effort {
    /// It was in the cache.
    None,
    /// It was in a store.
    Read,
    /// Its static part was in the cache.
    Partial,
    Full,
}

pub(super) struct TileSource {
    cache: Mutex<Cache>,
    pub stores: Stores,
}

impl TileSource {
    pub fn new(cache_bytes: usize, stores: Stores) -> Self {
        Self { cache: Mutex::new(Cache::new(cache_bytes)), stores }
    }

    /// `agent` is for messages.
    pub fn get(&self, tile: Tile, mesh: &TileMesh, settings: &BakeSettings, agent: u32) -> Result<(Finished, Effort)> {
        let in_frame: Tile = tile.counted_from(mesh.origin());
        let bake = TileBake::new(in_frame, mesh, settings)?;
        let cached: Option<Finished> = intact(self.cache.lock())?.tile(bake.keys);
        if let Some(finished) = cached {
            return Ok((finished, Effort::None));
        }
        let (finished, effort) = match self.stores.get(in_frame, settings.agent.grid, bake.keys.whole) {
            Some(finished) => (finished, Effort::Read),
            None => {
                let (BakedTile { data, is_partial, warnings }, Tile { x, y }) = (self.bake(&bake)?, tile);
                for warning in warnings {
                    log::emit(log::Level::Warning, format_args!("for agent {agent}, tile ({x}, {y}) {warning}"));
                }
                self.stores.put(bake.keys.static_part, bake.keys.whole, &data);
                (data, if is_partial { Effort::Partial } else { Effort::Full })
            }
        };
        intact(self.cache.lock())?.insert_tile(bake.keys, finished.clone());
        Ok((finished, effort))
    }

    pub fn cache_bytes(&self) -> Result<usize> {
        Ok(intact(self.cache.lock())?.memory_bytes())
    }

    fn bake(&self, bake: &TileBake<'_>) -> Result<BakedTile> {
        let _zone = profiler::zone(c"Underfoot bake");
        // No other job runs for this tile, so none misses the static part meanwhile.
        let mut static_part: StaticPart = intact(self.cache.lock())?.take_field(bake.keys.static_part);
        let baked: BakedTile = bake.run(&mut static_part)?;
        if let bytes @ 1.. = static_part.memory_bytes() {
            intact(self.cache.lock())?.insert_field(bake.keys.static_part, static_part, bytes);
        }
        Ok(baked)
    }
}
