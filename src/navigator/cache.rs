//! Earlier results, found by a hash of all their input.
//!
//! A finished tile is far smaller than the field that it was made from, and spares a whole bake. So the two are kept
//! apart, and so are the tiles for a moving object's earlier poses. Within each kind the least recently used go first.

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::store::Finished;
use crate::bake::{Keys, StaticPart};

/// What an entry costs beyond its content: its key, its node and its place in the table.
const ENTRY_BYTES: usize = 112;

/// Entries of one kind, each with its size. With 128 bits, a collision is far less likely than a fault in the hardware.
struct Entries<T> {
    by_key: LruCache<u128, (T, usize), FxBuildHasher>,
    bytes: usize,
}

impl<T> Entries<T> {
    fn new() -> Self {
        Self { by_key: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 }
    }

    fn get(&mut self, key: u128) -> Option<&T> {
        self.by_key.get(&key).map(|(value, _)| value)
    }

    fn remove(&mut self, key: u128) -> Option<(T, usize)> {
        self.by_key.pop(&key).inspect(|(_, bytes)| self.bytes -= bytes)
    }

    /// Gives the entry that this one replaces.
    fn insert(&mut self, key: u128, value: T, bytes: usize) -> Option<(T, usize)> {
        self.bytes += bytes;
        self.by_key.put(key, (value, bytes)).inspect(|(_, bytes)| self.bytes -= bytes)
    }

    /// Drops the oldest entry if they take more than `bytes`, and says whether it did.
    fn drop_one_over(&mut self, bytes: usize) -> bool {
        self.bytes > bytes && self.by_key.pop_lru().inspect(|(_, (_, oldest))| self.bytes -= oldest).is_some()
    }
}

pub(super) struct Cache {
    /// By the key of its static part: the tile that was last asked for, with its whole key.
    latest_tiles: Entries<(u128, Finished)>,
    /// By their whole keys: the tiles that those have replaced.
    earlier_tiles: Entries<Finished>,
    fields: Entries<StaticPart>,
    max_bytes: usize,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        Self { latest_tiles: Entries::new(), earlier_tiles: Entries::new(), fields: Entries::new(), max_bytes }
    }

    pub fn memory_bytes(&self) -> usize {
        self.latest_tiles.bytes + self.earlier_tiles.bytes + self.fields.bytes
    }

    pub fn tile(&mut self, keys: Keys) -> Option<Finished> {
        if let Some((_, tile)) = self.latest_tiles.get(keys.static_part).filter(|(whole, _)| *whole == keys.whole) {
            return Some(tile.clone());
        }
        let (tile, _) = self.earlier_tiles.remove(keys.whole)?;
        self.insert_tile(keys, tile.clone());
        Some(tile)
    }

    pub fn insert_tile(&mut self, keys: Keys, tile: Finished) {
        let bytes: usize = ENTRY_BYTES + tile.as_ref().map_or(0, |data| data.memory_bytes());
        if bytes <= self.max_bytes {
            if let Some(((whole, earlier), bytes)) =
                self.latest_tiles.insert(keys.static_part, (keys.whole, tile), bytes)
            {
                self.earlier_tiles.insert(whole, earlier, bytes);
            }
            self.trim();
        }
    }

    /// Gives an empty one if there is none.
    pub fn take_field(&mut self, static_key: u128) -> StaticPart {
        self.fields.remove(static_key).map(|(field, _)| field).unwrap_or_default()
    }

    /// `bytes` is the field's `memory_bytes`, which takes too long to count under a lock.
    pub fn insert_field(&mut self, static_key: u128, field: StaticPart, bytes: usize) {
        if ENTRY_BYTES + bytes <= self.max_bytes {
            self.fields.insert(static_key, field, ENTRY_BYTES + bytes);
            self.trim();
        }
    }

    /// Fields keep a share, or a cache that had filled with tiles would make every move of a door a whole bake.
    fn trim(&mut self) {
        while self.memory_bytes() > self.max_bytes
            && (self.fields.drop_one_over(self.max_bytes / 2)
                || self.earlier_tiles.drop_one_over(0)
                || self.fields.drop_one_over(self.max_bytes / 4)
                || self.latest_tiles.drop_one_over(0))
        {}
    }
}
