//! The navigators of a world. Each gets every change, whoever takes it first.

use super::{Fetch, TileManager};
use crate::error::Result;
use crate::tiles::{ChangeSet, Tile, TileChange, Version};

impl TileManager {
    /// Gives the new subscriber's number. It hears of tiles that were taken earlier once it starts afresh.
    pub fn add_subscriber(&mut self) -> u64 {
        let subscriber = self.subscribers.last_key_value().map_or(0, |(last, _)| last + 1);
        self.subscribers.insert(subscriber, ChangeSet::default());
        self.forget_reports();
        subscriber
    }

    pub fn remove_subscriber(&mut self, subscriber: u64) {
        self.subscribers.remove(&subscriber);
        self.forget_reports();
    }

    /// Replaces `changes` with all of a subscriber's changes, as one drain.
    ///
    /// `afresh` voids what has been proven, and gives every tile.
    pub fn take_for(&mut self, subscriber: u64, afresh: bool, changes: &mut Vec<TileChange>) -> Result<()> {
        if afresh {
            self.forget_reports();
        }
        changes.resize(self.gather_changes()?, TileChange::default());
        self.take(changes);
        let (own, known) = (self.subscribers.get_mut(&subscriber).expect("it was added"), self.changes.known());
        if afresh {
            known.iter().for_each(|&tile| own.mark(tile));
        }
        changes.resize(own.pending().len(), TileChange::default());
        let count = own.take(self.limits.focus.unwrap_or_default(), changes, |tile| known.contains(&tile));
        changes.truncate(count);
        Ok(())
    }

    /// As `fetch`, for a mesh that a subscriber will bake and report.
    pub fn fetch_to_bake(&mut self, tile: Tile) -> Fetch {
        self.oscillation.discount_unbaked_poses(tile);
        self.fetch(tile)
    }

    /// What is harmless to one subscriber may not be to another, so nothing is held back while there are several.
    pub fn report_if_alone(&mut self, tile: Tile, mesh: Version, navmesh: Version) {
        if self.subscribers.len() == 1 {
            // A subscriber's reports come in order, and start from zero again once a tile has been empty.
            if navmesh == Version::NEVER_BUILT {
                let released = self.oscillation.forget_navmesh(tile);
                self.release(released.into_iter().map(|slot| (tile, slot)));
            }
            self.report(tile, mesh, navmesh);
        }
    }

    /// Proofs and navmesh versions hold only for the navigator and the agents that gave them.
    fn forget_reports(&mut self) {
        self.settle(0);
        self.oscillation = Default::default();
    }
}
