//! Brings the tiles up to date with the edits, in steps between which other calls may take the lock.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::World;
use super::state::broken_world;
use crate::error::Result;
use crate::tiles::TileManager;
use crate::util::filter_guard::check_not_in_filter;
use crate::util::mutex::MutexGuard;

impl World {
    /// The tile manager, once it has seen every edit that has returned, and no part of any other batch.
    pub(super) fn current_tiles(&self) -> Result<MutexGuard<'_, TileManager>> {
        let mut tiles: MutexGuard<'_, TileManager> = self.lock_tiles()?;
        // A round that is under way may have begun before the last edit.
        let earlier_rounds: u64 = tiles.rounds.begun;
        while !(self.catch_up_a_step(&mut tiles)?
            && (tiles.rounds.begun > earlier_rounds || !self.is_edited.load(Acquire)))
        {
            drop(tiles);
            tiles = self.tiles.lock_in_turn().ok_or_else(broken_world)?;
        }
        Ok(tiles)
    }

    /// Does a bounded amount of work. Says whether the tiles then show the world as it was at some one moment.
    pub(super) fn catch_up_a_step(&self, tiles: &mut TileManager) -> Result<bool> {
        if tiles.forget_some() && (tiles.rounds.is_under_way || self.is_edited.load(Acquire)) {
            let mut state = self.state.read()?;
            // The tables grow before the flags are taken, so that a failure loses none, and while edits can go on.
            while tiles.room() < state.room {
                let room: usize = state.room;
                drop(state);
                tiles.reserve(room)?;
                state = self.state.read()?;
            }
            let (slice, has_next_round) = state.objects.take_dirty();
            self.is_edited.store(has_next_round, Release);
            let keeps_tables: bool = state.is_reserved;
            drop(state);
            tiles.rounds.begun += u64::from(slice.begins_round);
            tiles.rounds.is_under_way = !slice.ends_round;
            if slice.clearings > 0 {
                tiles.clear(slice.clearings, keeps_tables);
            }
            tiles.revise(slice.revisions);
        }
        Ok(!(tiles.rounds.is_under_way || tiles.has_tiles_to_forget()))
    }

    pub(super) fn lock_tiles(&self) -> Result<MutexGuard<'_, TileManager>> {
        check_not_in_filter()?;
        self.tiles.lock().filter(|_| !self.state.is_poisoned()).ok_or_else(broken_world)
    }
}
