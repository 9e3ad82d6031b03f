//! A crowd's walkers, in groups that one task each can step.

use std::sync::PoisonError;

use rustc_hash::FxHashMap;

use super::neighbours::{Disc, GROUP};
use super::refuge::Courtesy;
use super::walker::{Footing, Itinerary, Need, Search, SimulatedWalker};
use crate::error::{Error, ErrorKind, Result};
use crate::util::maths::SameBits;
use crate::util::mutex::Mutex;
use crate::util::storage::{large_vec, out_of_memory, reserve, table_bytes};

/// Walkers in one crowd, and also bodies.
pub(super) const MAX_WALKERS: usize = 1 << 20;

/// What a walker may need done for it between steps.
#[derive(Clone, Copy)]
pub(super) enum Duty {
    QuickSearch,
    LongSearch,
    /// It has a ticket for a link, or is on one.
    Link,
    /// It waits in a refuge, or is on its way there.
    Refuge,
    /// Its target may move.
    Mark,
}

const DUTIES: [Duty; 5] = [Duty::QuickSearch, Duty::LongSearch, Duty::Link, Duty::Refuge, Duty::Mark];

impl SimulatedWalker {
    #[inline(always)]
    pub fn needs(&self, duty: Duty) -> bool {
        let is_on_navmesh: bool = matches!(self.footing, Footing::Navmesh);
        let has_asked: bool = matches!(self.courtesy, Courtesy::Asked(_)) && is_on_navmesh;
        let needs_path = || self.need != Need::Nothing && !self.is_aside() && (is_on_navmesh || self.awaits_host());
        match duty {
            Duty::QuickSearch => needs_path() && self.search == Search::Quick,
            Duty::LongSearch => has_asked || (needs_path() && self.search != Search::Quick),
            Duty::Link => self.ticket.is_some() || matches!(self.footing, Footing::Link(_)),
            Duty::Refuge => self.is_aside(),
            Duty::Mark => self.has_mark,
        }
    }
}

/// For each duty, bit n is set if a group's walker n needs it.
#[derive(Default)]
pub(super) struct Duties([u64; DUTIES.len()]);

impl Duties {
    /// With no walker, it clears the bits.
    #[inline(always)]
    pub fn note(&mut self, bit: usize, walker: Option<&SimulatedWalker>) {
        for (mask, duty) in self.0.iter_mut().zip(DUTIES) {
            *mask = *mask & !(1 << bit) | u64::from(walker.is_some_and(|walker| walker.needs(duty))) << bit;
        }
    }
}

/// Its own cache lines keep threads from slowing each other down.
#[repr(align(128))]
pub(super) struct Group {
    pub walkers: Vec<SimulatedWalker>,
    /// Each walker as the others will see it in the next step.
    pub discs: Vec<Disc>,
    pub duties: Duties,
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

pub(super) fn missing(noun: &str, id: u64) -> Error {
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

    /// How many need at least one of some duties.
    pub fn count(&mut self, duties: &[Duty]) -> usize {
        let needy = |group: &Group| duties.iter().fold(0, |mask, &duty| mask | group.duties.0[duty as usize]);
        self.groups.iter_mut().map(|group| needy(own(group)).count_ones() as usize).sum()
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
        group.duties.note(index % GROUP, Some(walker));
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

    pub fn reserve_ids(&mut self, more: usize) -> Result<()> {
        self.indices.try_reserve(more).map_err(out_of_memory)
    }

    /// Makes room for one more walker, and gives the group that it is to start, if the last is full.
    #[inline(always)]
    pub fn reserve(&mut self) -> Result<Option<Group>> {
        self.reserve_ids(1)?;
        if self.len() < self.groups.len() * GROUP {
            return Ok(None);
        }
        reserve(&mut self.groups, 1)?;
        let (walkers, discs) = (large_vec(GROUP)?, large_vec(GROUP)?);
        Ok(Some(Group { walkers, discs, duties: Duties::default(), last_step: 0, failure: None }))
    }

    pub fn add(&mut self, walker: SimulatedWalker, new_group: Option<Group>) {
        self.push(walker, new_group);
        self.enlist();
    }

    /// The first half of `add`. The walker is large, so it is best filled in where it will stay.
    #[inline(always)]
    pub fn push(&mut self, walker: SimulatedWalker, new_group: Option<Group>) -> &mut SimulatedWalker {
        let index: usize = self.len();
        if let Some(group) = new_group {
            self.groups.push(Mutex::new(group));
        }
        own(&mut self.groups[index / GROUP]).walkers.push(walker);
        self.walker(index)
    }

    /// The second half.
    pub fn enlist(&mut self) {
        let index: usize = self.len();
        let Group { walkers, discs, duties, .. } = own(&mut self.groups[index / GROUP]);
        let walker: &SimulatedWalker = &walkers[index % GROUP];
        self.indices.insert(walker.id, index as u32);
        discs.push(walker.disc(index as u32));
        duties.note(index % GROUP, Some(walker));
        self.is_stale = true;
    }

    /// The last walker takes its index.
    pub fn remove(&mut self, id: u64) -> Result<SimulatedWalker> {
        let (index, last_index) = (self.index_of(id)?, self.len() - 1);
        self.indices.remove(&id);
        let group: &mut Group = own(&mut self.groups[last_index / GROUP]);
        let last: SimulatedWalker = group.walkers.pop().expect("the last group is not empty");
        group.discs.pop();
        group.duties.note(last_index % GROUP, None);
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
                (sight + traits.full_sight() / count, radius.fmax(traits.radius))
            });
        }
        self.extremes
    }

    /// The first walker from an index on that needs a duty.
    pub fn next_with(&mut self, duty: Duty, first: usize) -> Option<usize> {
        self.groups.iter_mut().enumerate().skip(first / GROUP).find_map(|(number, group)| {
            let later: u64 = if number == first / GROUP { !0 << (first % GROUP) } else { !0 };
            let needy: u64 = own(group).duties.0[duty as usize] & later;
            (needy != 0).then(|| number * GROUP + needy.trailing_zeros() as usize)
        })
    }

    /// The walkers that need a duty, from one index on and round to it again, for as long as `visit` gives true.
    pub fn visit_from(&mut self, duty: Duty, first: usize, mut visit: impl FnMut(usize, &mut Self) -> bool) {
        for (mut from, end) in [(first, usize::MAX), (0, first)] {
            while let Some(index) = self.next_with(duty, from).filter(|&index| index < end) {
                if !visit(index, self) {
                    return;
                }
                from = index + 1;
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
