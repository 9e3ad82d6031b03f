//! A table with an entry for each of many tiles, which grows in small steps.

use super::Tile;
use crate::util::sharded_map::ShardedMap;

pub(crate) struct TileMap<V>(ShardedMap<V>);

impl<V> Default for TileMap<V> {
    fn default() -> Self {
        Self(ShardedMap::default())
    }
}

fn key(Tile { x, y }: Tile) -> u64 {
    u64::from(y.cast_unsigned()) << 32 | u64::from(x.cast_unsigned())
}

impl<V> TileMap<V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, tile: Tile) -> bool {
        self.get(tile).is_some()
    }

    pub fn get(&self, tile: Tile) -> Option<&V> {
        self.0.get(key(tile))
    }

    pub fn get_mut(&mut self, tile: Tile) -> Option<&mut V> {
        self.0.get_mut(key(tile))
    }

    pub fn get_or_insert(&mut self, tile: Tile, value: V) -> &mut V {
        self.0.get_or_insert(key(tile), value)
    }

    pub fn remove(&mut self, tile: Tile) -> Option<V> {
        self.0.remove_if(key(tile), |_| true)
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.0.iter().map(|&(key, _)| Tile { x: key as i32, y: (key >> 32) as i32 })
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().map(|(_, value)| value)
    }

    /// Walking a table costs its capacity, so one that is mostly empty gives that back.
    pub fn release_spare_memory(&mut self) {
        self.0.release_spare_memory();
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.memory_bytes()
    }
}
