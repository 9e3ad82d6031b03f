//! What came of the bakes: which tiles failed, and what the others took.

use std::collections::BTreeMap;

use super::tile_source::Effort;
use crate::error::{Error, Result};
use crate::tiles::Tile;

#[derive(Default)]
pub(super) struct Outcomes {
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

impl Outcomes {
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

    /// Forgets the failures of the sizes that have gone.
    pub fn keep_sizes(&mut self, sizes: &[u64]) {
        self.failures.retain(|(_, size), _| sizes.contains(size));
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
}
