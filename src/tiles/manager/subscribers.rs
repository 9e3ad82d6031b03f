//! The navigators of a world. Each gets every change, whoever takes it first, and so does a host that takes changes too.

use super::{Fetch, Fetched, STEP, TileManager};
use crate::error::Result;
use crate::tiles::{ChangeSet, Focuses, Tile, TileChange, Version};

/// The host's number as a subscriber. Navigators count from 1.
const HOST: u64 = 0;

impl TileManager {
    /// Gives the new subscriber's number. It hears of tiles that were taken earlier once it starts afresh.
    pub fn add_subscriber(&mut self) -> u64 {
        let subscriber = self.subscribers.last_key_value().map_or(HOST, |(&last, _)| last) + 1;
        if !self.subscribers.contains_key(&HOST) {
            self.known_to_host.get_or_insert_with(|| self.changes.known().clone());
        }
        self.subscribers.insert(subscriber, ChangeSet::default());
        self.forget_reports();
        subscriber
    }

    pub fn remove_subscriber(&mut self, subscriber: u64) {
        self.subscribers.remove(&subscriber);
        self.forget_reports();
    }

    /// Voids what has been proven, and makes every tile a change for one subscriber.
    pub fn start_afresh(&mut self, subscriber: u64) {
        self.forget_reports();
        let own: &mut ChangeSet = self.subscribers.get_mut(&subscriber).expect("it was added");
        self.changes.known().iter().for_each(|&tile| own.mark(tile));
    }

    /// A subscriber's updates count as frames, whether or not they have taken every change.
    pub fn count_frames(&mut self, frames: u64) {
        self.frames += frames;
    }

    /// Replaces `changes` with all of a subscriber's changes, or with one step's. Says whether that was all.
    pub fn take_for(&mut self, subscriber: u64, takes_all: bool, changes: &mut Vec<TileChange>) -> Result<bool> {
        let most: usize = if takes_all { usize::MAX } else { STEP };
        changes.clear();
        if takes_all {
            self.gather_changes()?;
        } else if !self.gather_some(most)? {
            return Ok(false);
        }
        changes.resize(self.changes.pending().len().min(most), TileChange::default());
        self.take_some(changes, most);
        let focuses: Focuses = self.focuses().clone();
        let (own, known) = (self.subscribers.get_mut(&subscriber).expect("it was added"), self.changes.known());
        changes.resize(own.pending().len().min(most), TileChange::default());
        let count = own.take_some(&focuses, changes, most, |tile| known.contains(&tile));
        changes.truncate(count);
        Ok(own.pending().is_empty() && self.changes.pending().is_empty() && self.unexplored.is_empty())
    }

    /// Follows `gather_changes`. Gives the host's own list, once a navigator may have taken changes from the world's.
    pub(super) fn share_with_host(&mut self) -> Option<&mut ChangeSet> {
        if let Some(known) = self.known_to_host.take() {
            let mut own = ChangeSet::knowing(known.clone());
            known.union(self.changes.known()).for_each(|&tile| own.mark(tile));
            self.subscribers.insert(HOST, own);
            self.forget_reports();
        }
        if self.subscribers.contains_key(&HOST) {
            self.take_some(&mut vec![TileChange::default(); self.changes.pending().len()], usize::MAX);
        }
        self.subscribers.get_mut(&HOST)
    }

    /// As `take`, from the host's own list, if it has one.
    pub(super) fn take_as_host(&mut self, changes: &mut [TileChange]) -> Option<usize> {
        let focuses: Focuses = self.focuses().clone();
        let (own, known) = (self.subscribers.get_mut(&HOST)?, self.changes.known());
        let count: usize = own.take(&focuses, changes, |tile| known.contains(&tile));
        self.frames += u64::from(own.pending().is_empty());
        Some(count)
    }

    /// As `fetch`, for a mesh that a subscriber will bake and report.
    pub fn fetch_to_bake(&mut self, tile: Tile) -> Fetch {
        if self.fetched.get_mut(tile).is_some_and(|fetched| std::mem::take(&mut fetched.is_skipped)) {
            let released: Vec<u32> = self.oscillation.forget_tile(tile);
            self.release(released.into_iter().map(|slot| (tile, slot)));
        }
        self.oscillation.discount_unbaked_poses(tile);
        self.fetch(tile)
    }

    /// Reports a tile that a subscriber leaves out, as it is now. No mesh is cut for that.
    pub fn report_skipped(&mut self, tile: Tile) {
        if self.active.contains(tile) && self.changes.known().contains(&tile) {
            let fetched: &mut Fetched = self.fetched.get_or_insert(tile, Fetched::new(self.version.revision));
            (fetched.is_skipped, fetched.mesh) = (true, None);
            let mesh = Version { revision: fetched.revision, ..self.version };
            self.report_if_alone(tile, mesh, Version::NEVER_BUILT);
        }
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

    /// Voids what has been proven in some tiles, since their moves may be what changed a neighbour's navmesh.
    pub fn void_proofs(&mut self, tiles: impl Iterator<Item = Tile>) {
        for tile in tiles {
            let released: Vec<u32> = self.oscillation.restart(tile);
            self.release(released.into_iter().map(|slot| (tile, slot)));
        }
    }

    /// Proofs and navmesh versions hold only for the navigator and the agents that gave them.
    fn forget_reports(&mut self) {
        self.settle(0);
        self.oscillation = Default::default();
    }
}
