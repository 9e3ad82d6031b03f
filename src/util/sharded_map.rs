//! A hash map that never rehashes more than a few hundred entries at once.
//!
//! An ordinary table moves every entry when it grows, and again when removals have used up its spare room. This one is
//! many small tables, and splits one of them for every so many new entries (Litwin, "Linear Hashing", 1980).

use hashbrown::HashTable;
use hashbrown::hash_table::{Entry, OccupiedEntry};

/// The mean number of entries in a shard. The fullest have twice that, which fits 1,024 buckets.
const SHARD_ENTRIES: usize = 384;

pub(crate) struct ShardedMap<V> {
    shards: Vec<HashTable<(u64, V)>>,
    /// One less than the least power of two that is at least the number of shards.
    mask: usize,
    len: usize,
}

impl<V> Default for ShardedMap<V> {
    fn default() -> Self {
        Self { shards: vec![HashTable::new()], mask: 0, len: 0 }
    }
}

/// Every bit of the result depends on every bit of the key. A table reads the low bits and the top seven.
#[inline(always)]
fn hash(key: u64) -> u64 {
    let product: u128 = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl<V> ShardedMap<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn shard_of(&self, hash: u64) -> usize {
        let index: usize = (hash >> 32) as usize & self.mask;
        std::hint::select_unpredictable(index < self.shards.len(), index, index & self.mask >> 1)
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<&V> {
        let hash: u64 = hash(key);
        self.shards[self.shard_of(hash)].find(hash, |entry| entry.0 == key).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut V> {
        let shard: usize = self.shard_of(hash(key));
        self.shards[shard].find_mut(hash(key), |entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(u64, V)> {
        self.shards.iter().flatten()
    }

    pub fn release_spare_memory(&mut self) {
        self.shards.iter_mut().for_each(|shard| shard.shrink_to(4 * shard.len(), |entry| hash(entry.0)));
    }

    /// Where a key's entry most likely is, found without reading it. It may be another key's, but with none the key has none.
    #[inline(always)]
    pub fn likely_entry(&self, key: u64) -> Option<&(u64, V)> {
        let hash: u64 = hash(key);
        self.shards[self.shard_of(hash)].find(hash, |_| true)
    }

    pub fn get_or_insert(&mut self, key: u64, value: V) -> &mut V {
        if self.len > self.shards.len() * SHARD_ENTRIES {
            self.split_next_shard();
        }
        let shard: usize = self.shard_of(hash(key));
        let entry: Entry<'_, (u64, V)> =
            self.shards[shard].entry(hash(key), |entry| entry.0 == key, |entry| hash(entry.0));
        self.len += usize::from(matches!(entry, Entry::Vacant(_)));
        &mut entry.or_insert((key, value)).into_mut().1
    }

    /// Lets `is_spent` change a key's value, and removes and gives that value if it returns true.
    pub fn remove_if(&mut self, key: u64, is_spent: impl FnOnce(&mut V) -> bool) -> Option<V> {
        let shard: usize = self.shard_of(hash(key));
        let mut entry: OccupiedEntry<'_, (u64, V)> =
            self.shards[shard].find_entry(hash(key), |entry| entry.0 == key).ok()?;
        is_spent(&mut entry.get_mut().1).then(|| {
            self.len -= 1;
            entry.remove().0.1
        })
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.shards.iter_mut().for_each(HashTable::clear);
        self.len = 0;
    }

    pub fn memory_bytes(&self) -> usize {
        let tables: usize = self.shards.iter().map(HashTable::allocation_size).sum();
        tables + self.shards.capacity() * size_of::<HashTable<(u64, V)>>()
    }

    #[cold]
    fn split_next_shard(&mut self) {
        let new: usize = self.shards.len();
        self.mask = (new + 1).next_power_of_two() - 1;
        let (mask, source) = (self.mask, &mut self.shards[new & self.mask >> 1]);
        let mut shard: HashTable<(u64, V)> = HashTable::with_capacity(source.len() / 2);
        for entry in source.extract_if(|entry| (hash(entry.0) >> 32) as usize & mask == new) {
            shard.insert_unique(hash(entry.0), entry, |entry| hash(entry.0));
        }
        self.shards.push(shard);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn agrees_with_a_plain_map_and_keeps_its_shards_small() {
        for shift in [0, 4, 20, 29, 32, 47] {
            let (mut map, mut model, mut rng) = (ShardedMap::default(), BTreeMap::new(), fastrand::Rng::with_seed(1));
            for step in 0..60_000 {
                let key = rng.u64(..40_000) << shift;
                if rng.u8(..4) == 0 {
                    assert_eq!(map.remove_if(key, |_| true), model.remove(&key));
                } else {
                    assert_eq!(map.get_or_insert(key, step), model.entry(key).or_insert(step));
                }
            }
            assert_eq!(map.len(), model.len());
            assert!(model.iter().all(|(&key, value)| map.get(key) == Some(value)));
            assert!(map.shards.iter().all(|shard| shard.len() < 3 * SHARD_ENTRIES), "keys shifted by {shift}");
        }
    }
}
