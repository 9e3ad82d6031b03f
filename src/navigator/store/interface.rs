//! What a host implements to keep baked tiles in its own pack files or database.

use std::panic::RefUnwindSafe;
use std::{fmt, io, ptr};

/// A table from keys to baked tiles, which outlives the process.
///
/// A key stands for all that its tile depends on, so no entry ever goes out of date, and any may be dropped at any time.
/// The navigator checks what it gets: an error or wrong bytes cost a bake and a warning.
///
/// The methods run wherever jobs run, on several threads at once. They must not call the navigator.
pub trait TileStore: Send + Sync + RefUnwindSafe {
    /// The bytes that were put under a key, if there are any.
    fn get(&self, key: &[u8; 16]) -> io::Result<Option<Vec<u8>>>;

    /// Keeps bytes under a key, in place of any that it has. A read-only store leaves this method out, or gives
    /// [`io::ErrorKind::Unsupported`], which causes no warning.
    fn put(&self, key: &[u8; 16], bytes: &[u8]) -> io::Result<()> {
        let _ = (key, bytes);
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl fmt::Debug for dyn TileStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TileStore").finish_non_exhaustive()
    }
}

/// A store equals only itself.
impl PartialEq for dyn TileStore {
    fn eq(&self, other: &Self) -> bool {
        ptr::addr_eq(self, other)
    }
}
