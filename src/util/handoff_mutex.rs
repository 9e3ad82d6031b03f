//! A mutex that long work can let go of between its steps. With an ordinary one, the same thread would take it back
//! before a waiting one had woken.

use std::sync::PoisonError;

use super::mutex::{Mutex, MutexGuard};

/// Its methods give `None` once a thread has panicked while holding it.
pub(crate) struct HandoffMutex<T> {
    value: Mutex<T>,
    /// Held by the thread that is next.
    turnstile: Mutex<()>,
}

impl<T> HandoffMutex<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), turnstile: Mutex::new(()) }
    }

    pub fn lock(&self) -> Option<MutexGuard<'_, T>> {
        self.value.try_lock().ok().or_else(|| self.lock_in_turn())
    }

    /// Lets a waiting thread go first.
    pub fn lock_in_turn(&self) -> Option<MutexGuard<'_, T>> {
        let _turn: MutexGuard<'_, ()> = self.turnstile.lock().unwrap_or_else(PoisonError::into_inner);
        self.value.lock().ok()
    }

    pub fn is_poisoned(&self) -> bool {
        self.value.is_poisoned()
    }
}
