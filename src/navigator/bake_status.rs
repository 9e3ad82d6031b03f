//! The jobs, and what came of them.

use std::collections::BTreeMap;

use super::bake::Effort;
use super::jobs::{Jobs, Task};
use super::options::NavigatorOptions;
use super::tile_budget::TileBudget;
use crate::error::{Error, Result};
use crate::tiles::{Tile, TileChange, TileChangeKind, TileMap, Version};

#[derive(Default)]
pub(super) struct BakeStatus {
    pub jobs: Jobs,
    /// Whether the workers are to end.
    pub stopping: bool,
    /// The navmesh version of each tile that the world has said has geometry.
    versions: TileMap<Version>,
    last_revision: u64,
    budget: TileBudget,
    /// By tile and size of agent, for as long as the tile's last bake is the one that failed.
    failures: BTreeMap<(Tile, u64), Failure>,
    /// How many tiles took each `Effort`.
    efforts: [u64; 4],
}

struct Failure {
    cause: Error,
    /// The first agent of that size, when it failed.
    agent: u32,
    /// Whether a call has returned it.
    announced: bool,
}

pub(super) fn failure_of(Tile { x, y }: Tile, agent: u32, cause: &Error) -> Error {
    Error::new(cause.kind(), format!("tile ({x}, {y}) failed to bake for agent {agent}: {cause}"))
}

impl BakeStatus {
    pub fn new(options: &NavigatorOptions) -> Self {
        let (jobs, budget) = (Jobs::new(options.bake_interval), TileBudget::new(options.tile_budget));
        Self { jobs, budget, ..Self::default() }
    }

    /// Queues the changed tiles, and those that the changes or the focus bring under the budget or over it.
    pub fn queue(&mut self, focus: Tile, changes: &[TileChange]) {
        self.jobs.set_focus(focus);
        let mut has_other_tiles: bool = false;
        for &TileChange { tile, kind } in changes {
            if kind == TileChangeKind::Removed {
                self.versions.remove(tile);
            } else {
                self.versions.get_or_insert(tile, Version::NEVER_BUILT);
            }
            has_other_tiles |= kind != TileChangeKind::Updated;
        }
        if self.budget.is_outdated(focus, has_other_tiles) {
            let before: TileBudget = self.budget;
            self.budget.choose(focus, self.versions.tiles());
            for tile in self.versions.tiles().filter(|&tile| before.covers(tile) != self.budget.covers(tile)) {
                self.jobs.push(tile, self.task_for(tile));
            }
        }
        for &TileChange { tile, kind } in changes {
            self.jobs.push(tile, if kind == TileChangeKind::Removed { Task::Remove } else { self.task_for(tile) });
        }
    }

    /// Queues a tile for a reason that the world knows nothing of, if it has geometry.
    pub fn rebake(&mut self, tile: Tile) {
        if self.versions.contains(tile) {
            self.jobs.push(tile, self.task_for(tile));
        }
    }

    fn task_for(&self, tile: Tile) -> Task {
        if self.budget.covers(tile) { Task::Bake } else { Task::Skip }
    }

    /// The version to report for a tile over the budget: zero, unless a neighbour's jumps have raised it since.
    pub fn version_after_skip(&mut self, tile: Tile, had_navmesh: bool) -> Version {
        let Some(version) = self.versions.get_mut(tile) else { return Version::NEVER_BUILT };
        if had_navmesh {
            *version = Version::NEVER_BUILT;
        }
        *version
    }

    /// Counts a tile's navmesh as changed, and queues it so that the world hears of that.
    pub fn raise_version(&mut self, tile: Tile) {
        self.version_after_job(tile, true, true);
        self.rebake(tile);
    }

    /// The version to report. It stays zero until the tile has a navmesh, and then rises only when that changes.
    pub fn version_after_job(&mut self, tile: Tile, changed: bool, has_navmesh: bool) -> Version {
        let Some(version) = self.versions.get_mut(tile) else { return Version::NEVER_BUILT };
        if changed || (has_navmesh && *version == Version::NEVER_BUILT) {
            self.last_revision += 1;
            *version = Version { generation: 1, revision: self.last_revision };
        }
        *version
    }

    /// An empty tile takes no effort at all.
    pub fn note_success(&mut self, tile: Tile, size: u64, effort: Option<Effort>) {
        self.failures.remove(&(tile, size));
        if let Some(effort) = effort {
            self.efforts[effort as usize] += 1;
        }
    }

    pub fn note_failure(&mut self, tile: Tile, size: u64, agent: u32, cause: Error) {
        self.failures.insert((tile, size), Failure { cause, agent, announced: false });
    }

    pub fn forget_failures(&mut self, size: u64) {
        self.failures.retain(|&(_, other), _| other != size);
    }

    /// Gives the first failure that no call has given yet, among those of one tile or of all.
    pub fn announce(&mut self, only: Option<Tile>) -> Result<()> {
        let mut first = Ok(());
        let chosen = match only {
            Some(tile) => self.failures.range_mut((tile, 0)..=(tile, u64::MAX)),
            None => self.failures.range_mut(..),
        };
        for (&(tile, _), failure) in chosen.filter(|(_, failure)| !failure.announced) {
            failure.announced = true;
            first = first.and_then(|()| Err(failure_of(tile, failure.agent, &failure.cause)));
        }
        first
    }

    /// Each tile, size of agent and cause.
    pub fn failures(&self) -> impl ExactSizeIterator<Item = (Tile, u64, &Error)> {
        self.failures.iter().map(|(&(tile, size), failure)| (tile, size, &failure.cause))
    }

    pub fn tiles_that_took(&self, effort: Effort) -> u64 {
        self.efforts[effort as usize]
    }

    pub fn memory_bytes(&self) -> usize {
        self.jobs.memory_bytes() + self.versions.memory_bytes()
    }
}
