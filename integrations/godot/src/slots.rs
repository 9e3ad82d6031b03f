//! Godot describes areas and avoidance by masks, where the library has a few numbers.

use std::sync::{Arc, Weak};

/// A slot is taken for as long as anyone holds its number.
pub type Slot = Arc<u8>;

/// Gives each key that is in use a number of its own.
pub struct Slots<Key> {
    first: u8,
    entries: Vec<Option<(Key, Weak<u8>)>>,
    /// It rises when a number gets a new meaning.
    pub revision: u64,
}

impl<Key: Copy + PartialEq> Slots<Key> {
    pub fn new(first: u8, count: usize) -> Self {
        Self { first, entries: vec![None; count], revision: 0 }
    }

    /// `None` if every slot is taken.
    pub fn take(&mut self, key: Key) -> Option<Slot> {
        let mut same_keys = self.entries.iter().flatten().filter(|(other, _)| *other == key);
        same_keys.find_map(|(_, slot)| slot.upgrade()).or_else(|| {
            let is_free =
                |entry: &Option<(Key, Weak<u8>)>| entry.as_ref().is_none_or(|(_, slot)| slot.strong_count() == 0);
            let index: usize = self.entries.iter().position(is_free)?;
            let slot: Slot = Arc::new(self.first + index as u8);
            self.entries[index] = Some((key, Arc::downgrade(&slot)));
            self.revision += 1;
            Some(slot)
        })
    }

    /// A free slot keeps its last key, since the navmesh has its number until the next bake.
    pub fn keys(&self) -> impl Iterator<Item = (u8, Key)> {
        (self.first..).zip(&self.entries).filter_map(|(number, entry)| Some((number, entry.as_ref()?.0)))
    }
}
