//! A crowd's walkers, in groups that one task each can step, and the host's bodies.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::neighbours::{Disc, GROUP};
use super::walker::{Itinerary, SimulatedWalker};
use crate::error::{Error, ErrorKind, Result};
use crate::util::storage::{large_vec, out_of_memory, reserve, table_bytes};

/// Walkers in one crowd, and also bodies.
pub(super) const MAX_WALKERS: usize = 1 << 20;

/// Its own cache lines keep threads from slowing each other down.
#[repr(align(128))]
pub(super) struct Group {
    pub walkers: Vec<SimulatedWalker>,
    /// Each walker as the others will see it in the next step.
    pub discs: Vec<Disc>,
    /// Bit n is set if walker n may be waiting for the planner.
    pub waiting: u64,
    /// The last step that it has taken, and what went wrong in it.
    pub last_step: u64,
    pub failure: Option<Error>,
}

/// A walker's index counts on through the groups, all of which are full but the last.
#[derive(Default)]
pub(super) struct Roster {
    pub groups: Vec<Mutex<Group>>,
    indices: FxHashMap<u64, u32>,
    /// Whether a walker's size or speed may have changed since `extremes` was worked out.
    is_stale: bool,
    extremes: (f32, f32),
}

/// A group's lock is poisoned only by a panic in an update, after which the crowd refuses every call.
pub(super) fn own<T>(lock: &mut Mutex<T>) -> &mut T {
    lock.get_mut().unwrap_or_else(PoisonError::into_inner)
}

fn missing(noun: &str, id: u64) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no {noun} with id {id}"))
}

impl Roster {
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    pub fn index_of(&self, id: u64) -> Result<usize> {
        self.indices.get(&id).map(|&index| index as usize).ok_or_else(|| missing("walker", id))
    }

    /// Hosts mostly ask for walkers in the order in which they were added, which `expected` spares a look-up.
    #[inline(always)]
    pub fn find(&mut self, id: u64, expected: usize) -> Option<usize> {
        if expected < self.len() && self.walker(expected).id == id {
            return Some(expected);
        }
        self.indices.get(&id).map(|&index| index as usize)
    }

    pub fn count_waiting(&mut self) -> usize {
        self.groups.iter_mut().map(|group| own(group).waiting.count_ones() as usize).sum()
    }

    #[inline]
    pub fn walker(&mut self, index: usize) -> &mut SimulatedWalker {
        &mut own(&mut self.groups[index / GROUP]).walkers[index % GROUP]
    }

    /// Changes a walker between steps, and keeps its group in step with it.
    pub fn edit<T>(&mut self, index: usize, change: impl FnOnce(&mut SimulatedWalker) -> T) -> T {
        let group: &mut Group = own(&mut self.groups[index / GROUP]);
        let walker: &mut SimulatedWalker = &mut group.walkers[index % GROUP];
        let speed: f32 = walker.traits.speed;
        let outcome: T = change(walker);
        self.is_stale |= walker.traits.speed != speed;
        group.discs[index % GROUP] = walker.disc(index as u32);
        group.waiting = group.waiting & !(1 << (index % GROUP)) | u64::from(walker.awaits_planner()) << (index % GROUP);
        outcome
    }

    pub fn check_is_new(&self, id: u64) -> Result<()> {
        if self.indices.contains_key(&id) {
            return Err(Error::new(ErrorKind::AlreadyExists, format!("there is already a walker with id {id}")));
        }
        if self.len() == MAX_WALKERS {
            return Err(Error::limit(format!("the crowd is at the limit of {MAX_WALKERS} walkers")));
        }
        Ok(())
    }

    /// Makes room for one more walker, and gives the group that it is to start, if the last is full.
    pub fn reserve(&mut self) -> Result<Option<Group>> {
        self.indices.try_reserve(1).map_err(out_of_memory)?;
        if self.len() < self.groups.len() * GROUP {
            return Ok(None);
        }
        reserve(&mut self.groups, 1)?;
        let (walkers, discs) = (large_vec(GROUP)?, large_vec(GROUP)?);
        Ok(Some(Group { walkers, discs, waiting: 0, last_step: 0, failure: None }))
    }

    pub fn add(&mut self, walker: SimulatedWalker, new_group: Option<Group>) {
        let index: usize = self.len();
        self.groups.extend(new_group.map(Mutex::new));
        self.indices.insert(walker.id, index as u32);
        let group: &mut Group = own(&mut self.groups[index / GROUP]);
        group.discs.push(walker.disc(index as u32));
        group.walkers.push(walker);
        self.is_stale = true;
    }

    /// The last walker takes its index.
    pub fn remove(&mut self, id: u64) -> Result<SimulatedWalker> {
        let (index, last_index) = (self.index_of(id)?, self.len() - 1);
        self.indices.remove(&id);
        let group: &mut Group = own(&mut self.groups[last_index / GROUP]);
        let last: SimulatedWalker = group.walkers.pop().expect("the last group is not empty");
        group.discs.pop();
        group.waiting &= !(1 << (last_index % GROUP));
        self.groups.truncate(last_index.div_ceil(GROUP));
        self.is_stale = true;
        if index == last_index {
            return Ok(last);
        }
        *self.indices.get_mut(&last.id).expect("every walker has an index") = index as u32;
        Ok(self.edit(index, |walker| std::mem::replace(walker, last)))
    }

    /// The mean of the distances that walkers look, and the largest radius.
    pub fn sight_and_max_radius(&mut self) -> (f32, f32) {
        if std::mem::take(&mut self.is_stale) {
            let count: f32 = self.len() as f32;
            let traits = self.groups.iter_mut().flat_map(|group| &own(group).walkers).map(|walker| walker.traits);
            self.extremes = traits.fold((0.0, 0.0), |(sight, radius): (f32, f32), traits| {
                (sight + traits.full_sight() / count, radius.max(traits.radius))
            });
        }
        self.extremes
    }

    /// The walkers that wait for the planner, from one index on and round to it again.
    pub fn waiting_from(&mut self, first: usize, mut visit: impl FnMut(usize, &SimulatedWalker) -> bool) {
        let (count, first) = (self.groups.len(), if first < self.len() { first } else { 0 });
        for turn in (0..=count).filter(|_| count != 0) {
            let number: usize = (first / GROUP + turn) % count;
            let (group, later): (&Group, u64) = (own(&mut self.groups[number]), !0 << (first % GROUP));
            let mut waiting: u64 = group.waiting
                & if turn == 0 {
                    later
                } else if turn == count {
                    !later
                } else {
                    !0
                };
            while waiting != 0 {
                let walker = waiting.trailing_zeros() as usize;
                if !visit(number * GROUP + walker, &group.walkers[walker]) {
                    return;
                }
                waiting &= waiting - 1;
            }
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.groups.capacity() * size_of::<Mutex<Group>>()
            + self.groups.len() * GROUP * (size_of::<SimulatedWalker>() + size_of::<Disc>())
            + self.len() * size_of::<Itinerary>()
            + table_bytes::<(u64, u32)>(self.indices.capacity())
    }
}

/// The host's bodies. Their ids are apart from the walkers'.
#[derive(Default)]
pub(super) struct Bodies {
    pub discs: Vec<Disc>,
    ids: Vec<u64>,
    indices: FxHashMap<u64, u32>,
}

impl Bodies {
    /// Gives whether there is such a body.
    pub fn replace(&mut self, id: u64, disc: Disc) -> bool {
        self.indices.get(&id).map(|&index| self.discs[index as usize] = disc).is_some()
    }

    pub fn add(&mut self, id: u64, disc: Disc) -> Result<()> {
        if self.ids.len() == MAX_WALKERS {
            return Err(Error::limit(format!("the crowd is at the limit of {MAX_WALKERS} bodies")));
        }
        self.indices.try_reserve(1).map_err(out_of_memory)?;
        reserve(&mut self.ids, 1)?;
        reserve(&mut self.discs, 1)?;
        self.indices.insert(id, self.ids.len() as u32);
        self.ids.push(id);
        self.discs.push(disc);
        Ok(())
    }

    pub fn remove(&mut self, id: u64) -> Result<()> {
        let index: u32 = self.indices.remove(&id).ok_or_else(|| missing("body", id))?;
        self.ids.swap_remove(index as usize);
        self.discs.swap_remove(index as usize);
        if let Some(moved) = self.ids.get(index as usize).and_then(|moved| self.indices.get_mut(moved)) {
            *moved = index;
        }
        Ok(())
    }

    pub fn memory_bytes(&self) -> usize {
        self.discs.capacity() * (size_of::<Disc>() + size_of::<u64>())
            + table_bytes::<(u64, u32)>(self.indices.capacity())
    }
}
