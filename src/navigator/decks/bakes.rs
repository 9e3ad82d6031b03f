//! The jobs of the decks' own navigators, which are run by whoever runs the ordinary ones.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::navigator::Navigator;
use crate::util::intact;
use crate::util::mutex::Mutex;
use crate::util::overdraft::on_credit;

#[derive(Default)]
pub(in crate::navigator) struct DeckBakes {
    /// The navigators that may have a job, each with its object's id.
    waiting: Mutex<VecDeque<(u64, Arc<Navigator>)>>,
    had_last_turn: AtomicBool,
}

pub(super) fn on_deck(object: u64, error: &Error) -> Error {
    Error::new(error.kind(), format!("on the deck of object {object}, {error}"))
}

impl DeckBakes {
    pub(super) fn add(&self, object: u64, navigator: &Arc<Navigator>) -> Result<()> {
        let mut waiting = intact(self.waiting.lock())?;
        if waiting.iter().all(|(_, other)| !Arc::ptr_eq(other, navigator)) {
            on_credit(|| waiting.push_back((object, Arc::clone(navigator))));
        }
        Ok(())
    }

    pub fn has_any(&self) -> bool {
        self.waiting.lock().is_ok_and(|waiting| !waiting.is_empty())
    }

    /// Decks and ordinary tiles take turns, so that neither a door on board nor a level that is loading holds the other up.
    pub fn has_turn(&self) -> bool {
        self.has_any() && !self.had_last_turn.fetch_not(Relaxed)
    }

    /// Gives whether there was a job.
    pub fn run_job(&self) -> Result<bool> {
        loop {
            let Some((object, navigator)) = intact(self.waiting.lock())?.pop_front() else { return Ok(false) };
            let outcome: Result<bool> = navigator.run_job();
            if outcome != Ok(false) {
                return self.add(object, &navigator).and(outcome.map_err(|error| on_deck(object, &error)));
            }
        }
    }
}
