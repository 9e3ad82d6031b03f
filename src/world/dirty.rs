//! Which objects the tiles have yet to see.
//!
//! An edit only flags its slot. Its cost is thus the same for any number of tiles, and a host that never asks about
//! tiles holds one flag an object however much it edits.
//!
//! The tiles take the flagged objects in rounds, a slice at a time, and edits go on between the slices. A round gives
//! the world as it was when the round began: an edit of an object that it has yet to take first sets aside a copy.

use std::collections::VecDeque;

use crate::error::Result;
use crate::geometry::Aabb;
use crate::tiles::{BuildSource, Revision};
use crate::util::simd::prefetch;
use crate::util::storage::{out_of_memory, reserve_total};

/// A slice has this many moves, or a quarter as many other edits, which cost the tiles more.
const SLICE_MOVES: usize = 1024;

/// What has happened to a slot since the tiles last looked. Each kind covers those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    #[default]
    Nothing,
    Moved,
    NewMesh,
    Replaced,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    /// While the kind is `Moved`: the corners of the box of the poses taken.
    moved_through: [[f32; 3]; 2],
    kind: Kind,
    /// The `parity` when it was flagged.
    parity: bool,
}

/// A part of a round.
pub(super) struct Slice {
    /// How often the world was cleared before these revisions.
    pub clearings: u64,
    pub revisions: Vec<Revision>,
    pub begins_round: bool,
    pub ends_round: bool,
}

#[derive(Default)]
pub(super) struct DirtyObjects {
    entries: Vec<Entry>,
    /// The slots flagged since the last round began.
    next_round: VecDeque<u32>,
    this_round: VecDeque<u32>,
    /// The copies that belong to this round, in slices.
    set_aside: Vec<Vec<Revision>>,
    /// Flips when a round begins.
    parity: bool,
    clearings: u64,
}

impl Entry {
    fn poses(&self) -> Aabb {
        Aabb { min: self.moved_through[0].into(), max: self.moved_through[1].into() }
    }

    fn take(&mut self, slot: u32, source: Option<&BuildSource>) -> Revision {
        let kind: Kind = std::mem::take(&mut self.kind);
        let moved_through: Option<Aabb> = (kind == Kind::Moved).then(|| self.poses());
        Revision { slot, source: source.cloned(), moved_through, has_new_mesh: kind == Kind::NewMesh }
    }
}

impl DirtyObjects {
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.entries.as_ptr().wrapping_add(slot as usize));
    }

    /// Call it before the edit. `before` is what the tiles would see in the slot now, and `pose` the bounds after a move.
    #[inline]
    pub fn note(&mut self, slot: u32, kind: Kind, before: Option<&BuildSource>, pose: &Aabb) {
        if self.entries.len() <= slot as usize {
            self.entries.resize(slot as usize + 1, Entry::default());
        }
        let entry: &mut Entry = &mut self.entries[slot as usize];
        if entry.kind != Kind::Nothing && entry.parity != self.parity {
            match self.set_aside.last_mut() {
                Some(slice) if slice.len() < SLICE_MOVES / 4 => slice.push(entry.take(slot, before)),
                _ => self.set_aside.push(vec![entry.take(slot, before)]),
            }
        }
        let poses: Aabb = if entry.kind == Kind::Nothing {
            self.next_round.push_back(slot);
            *pose
        } else {
            entry.poses().union(pose)
        };
        *entry = Entry {
            moved_through: [poses.min.into(), poses.max.into()],
            kind: entry.kind.max(kind),
            parity: self.parity,
        };
    }

    /// Goes on with the round, or begins one. `source_in` gives what the tiles should see in a slot.
    pub fn take_slice<'a>(&mut self, source_in: impl Fn(u32) -> Option<&'a BuildSource>) -> Slice {
        let begins_round: bool = self.is_between_rounds();
        if begins_round {
            std::mem::swap(&mut self.this_round, &mut self.next_round);
            self.parity = !self.parity;
        }
        let (mut revisions, mut cost) = (Vec::with_capacity(self.this_round.len().min(SLICE_MOVES)), 0);
        while cost < SLICE_MOVES
            && let Some(slot) = self.this_round.pop_front()
        {
            let entry: &mut Entry = &mut self.entries[slot as usize];
            cost += if entry.kind == Kind::Moved { 1 } else { 4 };
            if entry.parity != self.parity {
                revisions.push(entry.take(slot, source_in(slot)));
            }
        }
        if cost < SLICE_MOVES {
            revisions.extend(self.set_aside.pop().into_iter().flatten());
        }
        let clearings: u64 = std::mem::take(&mut self.clearings);
        Slice { clearings, revisions, begins_round, ends_round: self.is_between_rounds() }
    }

    fn is_between_rounds(&self) -> bool {
        self.this_round.is_empty() && self.set_aside.is_empty()
    }

    pub fn has_next_round(&self) -> bool {
        !self.next_round.is_empty()
    }

    pub fn reserve(&mut self, slots: usize) -> Result<()> {
        for list in [&mut self.next_round, &mut self.this_round] {
            list.try_reserve_exact(slots.saturating_sub(list.len())).map_err(out_of_memory)?;
        }
        reserve_total(&mut self.entries, slots)
    }

    /// What follows `self` when the world is cleared and its tables are freed.
    pub fn after_clearing(&self) -> Self {
        Self { clearings: self.clearings + 1, ..Self::default() }
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.next_round.clear();
        self.this_round.clear();
        self.set_aside.clear();
        self.clearings += 1;
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
            + (self.next_round.capacity() + self.this_round.capacity()) * size_of::<u32>()
            + self.set_aside.iter().map(Vec::capacity).sum::<usize>() * size_of::<Revision>()
    }
}
