//! Which job each tile needs, and the navmesh version that the world is told of it.

use std::collections::VecDeque;

use super::jobs::{Jobs, OVERDUE_UPDATES, Task};
use super::tile_budget::TileBudget;
use crate::tiles::{Focuses, Tile, TileChange, TileChangeKind, TileMap, Version};

#[derive(Default)]
pub(super) struct Plan {
    pub jobs: Jobs,
    /// The navmesh version of each tile that the world has said has geometry.
    versions: TileMap<Version>,
    last_revision: u64,
    budget: TileBudget,
    /// The tiles that were refused memory, each after the update at which it is tried again.
    retries: VecDeque<(u64, Tile)>,
}

impl Plan {
    pub fn new(bake_interval: u32, tile_budget: u32) -> Self {
        Self { jobs: Jobs::new(bake_interval), budget: TileBudget::new(tile_budget), ..Self::default() }
    }

    /// Queues the changed tiles, and those that the changes or the focuses bring under the budget or over it.
    pub fn queue(&mut self, focuses: &Focuses, changes: &[TileChange]) {
        self.jobs.set_focuses(focuses);
        for &TileChange { tile, kind } in changes {
            if kind == TileChangeKind::Removed {
                self.versions.remove(tile);
            } else {
                self.versions.get_or_insert(tile, Version::NEVER_BUILT);
            }
        }
        for tile in self.budget.update(focuses, changes) {
            self.jobs.push(tile, self.task_for(tile));
        }
        for &TileChange { tile, .. } in changes {
            self.jobs.push(tile, self.task_for(tile));
        }
    }

    /// Queues a tile for a reason that the world knows nothing of, if it has geometry.
    pub fn rebake(&mut self, tile: Tile) {
        if self.versions.contains(tile) {
            self.jobs.push(tile, self.task_for(tile));
        }
    }

    /// Not at once, since memory that is short now will be for a while.
    pub fn retry_later(&mut self, tile: Tile) {
        self.retries.push_back((self.jobs.updates() + OVERDUE_UPDATES, tile));
    }

    pub fn awaits_retry(&self, tile: Tile) -> bool {
        self.retries.iter().any(|&(_, other)| other == tile)
    }

    /// Queues the retries that are due by an update.
    pub fn queue_retries(&mut self, update: u64) {
        while let Some((_, tile)) = self.retries.pop_front_if(|(due, _)| *due <= update) {
            self.jobs.push(tile, self.task_for(tile));
        }
    }

    /// Whether a tile is active, has geometry and is within the budget.
    pub fn bakes(&self, tile: Tile) -> bool {
        self.task_for(tile) == Task::Bake
    }

    pub fn is_over_budget(&self) -> bool {
        self.budget.leaves_any_out()
    }

    /// The version to report. It is zero until the tile has a navmesh, and then rises only when that changes.
    pub fn version_after_job(&mut self, tile: Tile, has_changed: bool, has_navmesh: bool) -> Version {
        let Some(version) = self.versions.get_mut(tile) else { return Version::NEVER_BUILT };
        if has_changed || (has_navmesh && *version == Version::NEVER_BUILT) {
            self.last_revision += 1;
            *version = Version { generation: 1, revision: self.last_revision };
        }
        *version
    }

    /// A tile over the budget starts again from zero.
    pub fn forget_version(&mut self, tile: Tile) {
        self.versions.get_mut(tile).into_iter().for_each(|version| *version = Version::NEVER_BUILT);
    }

    pub fn memory_bytes(&self) -> usize {
        self.jobs.memory_bytes()
            + self.budget.memory_bytes()
            + self.versions.memory_bytes()
            + self.retries.capacity() * size_of::<(u64, Tile)>()
    }

    fn task_for(&self, tile: Tile) -> Task {
        match self.versions.contains(tile) {
            false => Task::Remove,
            true if self.budget.covers(tile) => Task::Bake,
            true => Task::Skip,
        }
    }
}
