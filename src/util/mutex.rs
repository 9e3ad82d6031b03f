//! A mutex that never allocates. On Apple's systems and Emscripten, the standard one does when it is first locked. That
//! could abort a query that is short of memory, and a static one would hold a block of the host's for ever.
#![allow(unsafe_code)]

#[cfg(not(any(target_vendor = "apple", target_os = "emscripten")))]
pub(crate) use std::sync::{Mutex, MutexGuard};

#[cfg(any(target_vendor = "apple", target_os = "emscripten"))]
pub(crate) use self::on_rw_lock::{Mutex, MutexGuard};

/// There the standard `RwLock` is one word, and keeps its queue on the stacks of those that wait.
#[cfg(any(target_vendor = "apple", target_os = "emscripten"))]
mod on_rw_lock {
    use std::sync::{LockResult, RwLock, RwLockWriteGuard, TryLockResult};

    pub(crate) type MutexGuard<'a, T> = RwLockWriteGuard<'a, T>;

    #[derive(Default)]
    pub(crate) struct Mutex<T>(RwLock<T>);

    // SAFETY: the lock is only ever taken to write, so one thread at a time has the value.
    unsafe impl<T: Send> Sync for Mutex<T> {}

    impl<T> Mutex<T> {
        pub const fn new(value: T) -> Self {
            Self(RwLock::new(value))
        }

        pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
            self.0.write()
        }

        pub fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
            self.0.try_write()
        }

        pub fn get_mut(&mut self) -> LockResult<&mut T> {
            self.0.get_mut()
        }

        pub fn is_poisoned(&self) -> bool {
            self.0.is_poisoned()
        }
    }

    impl<T> From<T> for Mutex<T> {
        fn from(value: T) -> Self {
            Self::new(value)
        }
    }
}
