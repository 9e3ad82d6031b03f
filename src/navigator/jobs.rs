//! The queue of tiles to bake.
//!
//! A tile has at most one job queued and one running, and the queued one starts only when the running one has ended.
//! Each job bakes the tile as it is when the job starts. So changes merge, and no older result can follow a newer one.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tiles::{Tile, table_bytes};

/// Removals go before all bakes: they cost next to nothing, and a focus that kept moving would leave them for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    Remove,
    Bake,
}

pub(super) type Job = (Tile, Task);

#[derive(Default)]
pub(super) struct Jobs {
    queued: FxHashMap<Tile, Task>,
    /// The same jobs, with the square of their distance from the focus.
    order: BTreeSet<(Task, u64, Tile)>,
    running: FxHashSet<Tile>,
    focus: Tile,
    pub finished: u64,
}

impl Jobs {
    pub fn set_focus(&mut self, focus: Tile) {
        if self.focus != focus {
            self.focus = focus;
            self.order = self.queued.iter().map(|(&tile, &task)| (task, tile.distance_squared(focus), tile)).collect();
        }
    }

    pub fn push(&mut self, tile: Tile, task: Task) {
        let distance = tile.distance_squared(self.focus);
        if let Some(earlier) = self.queued.insert(tile, task) {
            self.order.remove(&(earlier, distance, tile));
        }
        self.order.insert((task, distance, tile));
    }

    /// Takes the first job that can start and whose tile is within a squared distance of the focus.
    pub fn start(&mut self, reach: u64) -> Option<Job> {
        let entry @ (task, _, tile) = *self.within(reach).find(|(.., tile)| !self.running.contains(tile))?;
        self.order.remove(&entry);
        self.queued.remove(&tile);
        self.running.insert(tile);
        if self.queued.is_empty() {
            self.queued.shrink_to(256);
        }
        Some((tile, task))
    }

    pub fn finish(&mut self, tile: Tile) {
        self.running.remove(&tile);
        self.finished += 1;
    }

    /// The jobs, queued or running, within a squared distance of the focus.
    pub fn remaining(&self, reach: u64) -> usize {
        let queued = if reach == u64::MAX { self.queued.len() } else { self.within(reach).count() };
        queued + self.running.iter().filter(|tile| tile.distance_squared(self.focus) <= reach).count()
    }

    pub fn queued_count(&self) -> usize {
        self.queued.len()
    }

    pub fn running_count(&self) -> usize {
        self.running.len()
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<Job>(self.queued.capacity()) + self.order.len() * size_of::<(Task, u64, Tile)>() * 3 / 2
    }

    /// Removals count wherever they are.
    fn within(&self, reach: u64) -> impl Iterator<Item = &(Task, u64, Tile)> {
        self.order.range(..=(Task::Bake, reach, Tile { x: i32::MAX, y: i32::MAX }))
    }
}
