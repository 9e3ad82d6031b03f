//! The queue of tiles to bake.
//!
//! A tile has at most one job queued and one running, and the queued one starts only when the running one has ended.
//! Each job bakes the tile as it is when the job starts. So changes merge, and no older result can follow a newer one.
//!
//! The queue's clock is the count of the host's updates.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tiles::{Focuses, Tile, table_bytes};

/// A bake that has waited this many updates is overdue. Those take every other turn, oldest first.
pub(super) const OVERDUE_UPDATES: u64 = 30;
/// Removals go first, as they cost little and free memory. After this many, a bake gets a turn.
pub(super) const REMOVALS_IN_A_ROW: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// The tile has no geometry.
    Remove,
    /// The tile is over the budget. This counts as a removal, and also reports to the world.
    Skip,
    Bake,
}

pub(super) type Job = (Tile, Task);

#[derive(Clone, Copy)]
struct Queued {
    task: Task,
    /// The update at which it was first queued.
    since: u64,
    /// Rises from job to job. A change that merges into a job leaves it as it is.
    ticket: u64,
}

/// The queued jobs in the orders in which they start. An entry whose job has changed, or cannot start, is dropped when
/// it comes up, so a job is listed again when its tile becomes free.
struct Order {
    /// As they were when it was made.
    focuses: Focuses,
    removals: Vec<Tile>,
    /// Bakes by the square of their distance from a focus, and then by `since`, so that players take turns.
    nearest: BinaryHeap<Reverse<(u64, u64, Tile)>>,
    /// Bakes by `since`, and then by that distance.
    oldest: BinaryHeap<Reverse<(u64, u64, Tile)>>,
}

impl Order {
    fn new(queued: &FxHashMap<Tile, Queued>, focuses: &Focuses) -> Self {
        let (mut removals, mut oldest) = (Vec::new(), Vec::with_capacity(queued.len()));
        for (&tile, &Queued { task, since, .. }) in queued {
            match task {
                Task::Bake => oldest.push(Reverse((since, focuses.distance_squared(tile), tile))),
                _ => removals.push(tile),
            }
        }
        let nearest = oldest.iter().map(|&Reverse((since, distance, tile))| Reverse((distance, since, tile))).collect();
        Self { focuses: focuses.clone(), removals, nearest, oldest: oldest.into() }
    }

    fn len(&self) -> usize {
        self.removals.len() + self.nearest.len() + self.oldest.len()
    }
}

#[derive(Default)]
pub(super) struct Jobs {
    queued: FxHashMap<Tile, Queued>,
    /// `None` until the next start needs it, which keeps that work out of the host's update.
    order: Option<Order>,
    /// With their tickets.
    running: FxHashMap<Tile, u64>,
    /// The tiles whose last bake began less than `least_interval` updates ago, and when each may have the next.
    resting: FxHashSet<Tile>,
    rest_ends: VecDeque<(u64, Tile)>,
    least_interval: u64,
    focuses: Focuses,
    updates: u64,
    removals_in_a_row: u32,
    last_was_overdue: bool,
    pub next_ticket: u64,
    pub finished: u64,
}

impl Jobs {
    pub fn new(least_interval: u32) -> Self {
        Self { least_interval: least_interval.into(), ..Self::default() }
    }

    pub fn set_focuses(&mut self, focuses: &Focuses) {
        if std::mem::replace(&mut self.focuses, focuses.clone()) != *focuses {
            self.order.take_if(|order| focuses.outdate(&order.focuses, self.queued.len()));
        }
    }

    pub fn updates(&self) -> u64 {
        self.updates
    }

    pub fn count_updates(&mut self, updates: u64) {
        self.updates += updates;
        while let Some((_, tile)) = self.rest_ends.pop_front_if(|(end, _)| *end <= self.updates) {
            self.resting.remove(&tile);
            self.list(tile);
        }
    }

    pub fn push(&mut self, tile: Tile, task: Task) {
        let earlier: Option<Queued> = self.queued.get(&tile).copied();
        if earlier.is_none_or(|earlier| earlier.task != task) {
            let ticket: u64 = earlier.map_or(self.next_ticket, |earlier| earlier.ticket);
            self.next_ticket += 1;
            self.queued.insert(tile, Queued { task, since: self.updates, ticket });
            self.list(tile);
        }
    }

    /// Takes the next job that can start.
    pub fn start_next(&mut self) -> Option<Job> {
        let mut order: Order = self.order.take().unwrap_or_else(|| Order::new(&self.queued, &self.focuses));
        let tile: Option<Tile> = if self.removals_in_a_row < REMOVALS_IN_A_ROW {
            self.next_removal(&mut order).or_else(|| self.next_bake(&mut order))
        } else {
            self.next_bake(&mut order).or_else(|| self.next_removal(&mut order))
        };
        self.order = Some(order);
        self.start(tile?)
    }

    /// Takes a tile's job, even if the tile is resting, unless another runs for it.
    pub fn start(&mut self, tile: Tile) -> Option<Job> {
        if self.running.contains_key(&tile) {
            return None;
        }
        let Queued { task, ticket, .. } = self.queued.remove(&tile)?;
        self.running.insert(tile, ticket);
        self.removals_in_a_row = if task == Task::Bake { 0 } else { self.removals_in_a_row.saturating_add(1) };
        if task == Task::Bake && self.least_interval > 0 && self.resting.insert(tile) {
            self.rest_ends.push_back((self.updates + self.least_interval, tile));
        }
        if self.queued.is_empty() {
            self.queued.shrink_to(256);
            (self.order, self.removals_in_a_row) = (None, 0);
        }
        Some((tile, task))
    }

    pub fn finish(&mut self, tile: Tile) {
        self.running.remove(&tile);
        self.finished += 1;
        self.list(tile);
    }

    /// The tiles that have a job, queued or running, within a squared distance of a focus, nearest first. Queued
    /// removals count wherever they are, and come before the rest.
    pub fn tiles_within(&self, reach: u64) -> VecDeque<Tile> {
        let rank = |tile: Tile| match self.queued.get(&tile) {
            Some(queued) if queued.task != Task::Bake => (None, tile),
            _ => (Some(self.focuses.distance_squared(tile)), tile),
        };
        let tiles = self.queued.keys().chain(self.running.keys());
        let mut ranks: Vec<(Option<u64>, Tile)> =
            tiles.map(|&tile| rank(tile)).filter(|&(distance, _)| distance <= Some(reach)).collect();
        ranks.sort_unstable();
        ranks.dedup();
        ranks.into_iter().map(|(_, tile)| tile).collect()
    }

    /// Whether a tile has a job, queued or running, that came before a ticket.
    pub fn has_job_before(&self, tile: Tile, ticket: u64) -> bool {
        let tickets = self.queued.get(&tile).map(|queued| &queued.ticket).into_iter().chain(self.running.get(&tile));
        tickets.min().is_some_and(|&oldest| oldest < ticket)
    }

    pub fn queued_count(&self) -> usize {
        self.queued.len()
    }

    pub fn running_count(&self) -> usize {
        self.running.len()
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<(Tile, Queued)>(self.queued.capacity())
            + self.order.as_ref().map_or(0, Order::len) * size_of::<(u64, u64, Tile)>()
            + table_bytes::<Tile>(self.resting.capacity())
            + self.rest_ends.capacity() * size_of::<(u64, Tile)>()
    }

    /// Enters a tile's queued job, if it has one, in the order.
    fn list(&mut self, tile: Tile) {
        self.order.take_if(|order| order.len() > 4 * self.queued.len() + 256);
        let (Some(order), Some(&Queued { task, since, .. })) = (&mut self.order, self.queued.get(&tile)) else {
            return;
        };
        if task == Task::Bake {
            let distance: u64 = self.focuses.distance_squared(tile);
            order.nearest.push(Reverse((distance, since, tile)));
            order.oldest.push(Reverse((since, distance, tile)));
        } else {
            order.removals.push(tile);
        }
    }

    /// A tile's queued job, if it can start.
    fn ready(&self, tile: Tile) -> Option<Queued> {
        let is_held = |queued: &Queued| queued.task == Task::Bake && self.resting.contains(&tile);
        self.queued.get(&tile).copied().filter(|queued| !(self.running.contains_key(&tile) || is_held(queued)))
    }

    fn next_removal(&self, order: &mut Order) -> Option<Tile> {
        std::iter::from_fn(|| order.removals.pop())
            .find(|&tile| self.ready(tile).is_some_and(|job| job.task != Task::Bake))
    }

    fn next_bake(&mut self, order: &mut Order) -> Option<Tile> {
        let was_overdue: bool = std::mem::take(&mut self.last_was_overdue);
        while let Some(&Reverse((since, _, tile))) = order.oldest.peek() {
            if self.ready(tile).is_some_and(|job| job.task == Task::Bake && job.since == since) {
                if was_overdue || self.updates - since < OVERDUE_UPDATES {
                    break;
                }
                self.last_was_overdue = true;
                return Some(tile);
            }
            order.oldest.pop();
        }
        while let Some(&Reverse((_, since, tile))) = order.nearest.peek() {
            if self.ready(tile).is_some_and(|job| job.task == Task::Bake && job.since == since) {
                return Some(tile);
            }
            order.nearest.pop();
        }
        None
    }
}
