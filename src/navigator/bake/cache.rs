//! Earlier results, found by a hash of all their input. The least recently used go first.

use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::walkable::StaticWalkable;
use crate::navigator::bridge::TileData;

/// What an entry costs beyond its content: its key, its node and its place in the table.
const ENTRY_BYTES: usize = 96;

#[derive(Clone)]
pub(super) enum Cached {
    /// `None` for a tile in which nothing is walkable.
    Tile(Option<Arc<TileData>>),
    Static(Arc<StaticWalkable>),
}

impl Cached {
    fn memory_bytes(&self) -> usize {
        ENTRY_BYTES
            + match self {
                Self::Tile(data) => data.as_ref().map_or(0, |data| data.memory_bytes()),
                Self::Static(ground) => ground.memory_bytes(),
            }
    }
}

pub(crate) struct Cache {
    /// With 128 bits, a collision is far less likely than a fault in the hardware.
    entries: LruCache<u128, Cached, FxBuildHasher>,
    bytes: usize,
    max_bytes: usize,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        Self { entries: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0, max_bytes }
    }

    pub(super) fn get(&mut self, key: u128) -> Option<Cached> {
        self.entries.get(&key).cloned()
    }

    pub(super) fn insert(&mut self, key: u128, value: Cached) {
        if value.memory_bytes() > self.max_bytes {
            return;
        }
        self.bytes += value.memory_bytes();
        self.bytes -= self.entries.put(key, value).map_or(0, |replaced| replaced.memory_bytes());
        while self.bytes > self.max_bytes
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.memory_bytes();
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes
    }
}
