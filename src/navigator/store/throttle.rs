//! Keeps a moving object from filling the store with its poses.
//!
//! While a tile's static part stays the same, only its first few results in a period are written at once. Of the rest,
//! the latest is written when the period ends. So a door is stored as it comes to rest.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::record::{Finished, Key};

pub(super) const PERIOD: Duration = Duration::from_secs(10);
pub(super) const WRITES_PER_PERIOD: u32 = 4;

pub(super) type Write = (Key, Finished);

#[derive(Default)]
pub(super) struct Throttle {
    /// The writes in the period of each static part that has one under way.
    counts: FxHashMap<u128, u32>,
    /// When those periods began, oldest first.
    starts: VecDeque<(Instant, u128)>,
    held: FxHashMap<u128, Write>,
}

impl Throttle {
    /// Gives the write back if it is to be made now.
    pub fn admit(&mut self, static_part: u128, write: Write, now: Instant) -> Option<Write> {
        let count: &mut u32 = self.counts.entry(static_part).or_insert_with(|| {
            self.starts.push_back((now, static_part));
            0
        });
        if *count < WRITES_PER_PERIOD {
            *count += 1;
            return Some(write);
        }
        self.held.insert(static_part, write);
        None
    }

    /// Ends the periods that are over, and gives what they held.
    pub fn take_due(&mut self, now: Instant) -> Vec<Write> {
        let mut due: Vec<Write> = Vec::new();
        while let Some((_, static_part)) = self.starts.pop_front_if(|(start, _)| now.duration_since(*start) >= PERIOD) {
            self.counts.remove(&static_part);
            due.extend(self.held.remove(&static_part));
        }
        due
    }

    /// The end of the oldest period, unless nothing is held.
    pub fn next_due(&self) -> Option<Instant> {
        self.starts.front().filter(|_| !self.held.is_empty()).map(|&(start, _)| start + PERIOD)
    }

    pub fn take_all(&mut self) -> Vec<Write> {
        self.held.drain().map(|(_, write)| write).collect()
    }
}
