//! What the fuzz targets share: arguments drawn from bytes, random edits, and the oracles.

pub mod draw;
pub mod level;
pub mod queries;
pub mod saved;

use underfoot::{ErrorKind, Result};

/// Any input may be refused, but none may find a fault in the library.
#[track_caller]
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
    result.ok()
}

/// Prints a step when one input is replayed with `UNDERFOOT_TRACE` set.
#[macro_export]
macro_rules! trace {
    ($($values:tt)*) => {{
        static WANTED: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| std::env::var_os("UNDERFOOT_TRACE").is_some());
        if *WANTED {
            eprintln!($($values)*);
        }
    }};
}
