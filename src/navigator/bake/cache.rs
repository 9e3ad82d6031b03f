//! Earlier results, found by a hash of all their input. The least recently used go first.

use std::sync::{Arc, Mutex};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::adaptive::FieldStages;
use super::pinned::StaticWalkable;
use crate::error::Result;
use crate::navigator::bridge::TileData;
use crate::navigator::intact;

/// What an entry costs beyond its content: its key, its node and its place in the table.
const ENTRY_BYTES: usize = 96;

/// What it took to get a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    /// It was in the cache.
    None,
    /// Its static part was.
    Partial,
    Full,
}

#[derive(Clone)]
pub(super) enum Cached {
    /// `None` for a tile in which nothing is walkable.
    Tile(Option<Arc<TileData>>),
    /// The rows of a tile's latest bake.
    Field(Arc<FieldStages>),
    StaticWalkable(Arc<StaticWalkable>),
}

impl Cached {
    fn memory_bytes(&self) -> usize {
        ENTRY_BYTES
            + match self {
                Self::Tile(data) => data.as_ref().map_or(0, |data| data.memory_bytes()),
                Self::Field(field) => field.memory_bytes(),
                Self::StaticWalkable(field) => field.memory_bytes(),
            }
    }
}

pub(crate) struct Cache {
    /// Each with its size. With 128 bits, a collision is far less likely than a fault in the hardware.
    entries: LruCache<u128, (Cached, usize), FxBuildHasher>,
    bytes: usize,
    max_bytes: usize,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        Self { entries: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0, max_bytes }
    }

    fn get(&mut self, key: u128) -> Option<Cached> {
        self.entries.get(&key).map(|(value, _)| value.clone())
    }

    fn remove(&mut self, key: u128) -> Option<Cached> {
        let (value, bytes) = self.entries.pop(&key)?;
        self.bytes -= bytes;
        Some(value)
    }

    fn insert(&mut self, key: u128, value: Cached) {
        let bytes = value.memory_bytes();
        if bytes > self.max_bytes {
            return;
        }
        self.bytes += bytes;
        self.bytes -= self.entries.put(key, (value, bytes)).map_or(0, |(_, replaced)| replaced);
        while self.bytes > self.max_bytes
            && let Some((_, (_, oldest))) = self.entries.pop_lru()
        {
            self.bytes -= oldest;
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes
    }
}

/// One key's place in a shared cache.
pub(super) struct CacheEntry<'a> {
    pub cache: &'a Mutex<Cache>,
    pub key: u128,
}

impl CacheEntry<'_> {
    pub fn get(&self) -> Result<Option<Cached>> {
        Ok(intact(self.cache.lock())?.get(self.key))
    }

    pub fn take(&self) -> Result<Option<Cached>> {
        Ok(intact(self.cache.lock())?.remove(self.key))
    }

    pub fn set(&self, value: Cached) -> Result<()> {
        intact(self.cache.lock())?.insert(self.key, value);
        Ok(())
    }
}
