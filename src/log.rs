//! Messages for the host's log: the `log` crate in Rust, and a callback in C. The library prints nothing itself.

use std::fmt;
use std::sync::OnceLock;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// Work was lost, and no status can tell the caller.
    #[cfg_attr(not(any(feature = "navigator", feature = "c-library")), expect(dead_code))]
    Error,
    /// The call succeeded, but perhaps not as the host meant.
    Warning,
}

static SINK: OnceLock<fn(Level, fmt::Arguments<'_>)> = OnceLock::new();

/// Sends all later messages to `sink`. The first sink stays.
pub(crate) fn connect(sink: fn(Level, fmt::Arguments<'_>)) {
    SINK.get_or_init(|| sink);
}

/// Runs the host's logger, if it has one, so hold no lock that the game thread waits for.
pub(crate) fn emit(level: Level, message: fmt::Arguments<'_>) {
    match level {
        Level::Error => ::log::error!(target: "underfoot", "{message}"),
        Level::Warning => ::log::warn!(target: "underfoot", "{message}"),
    }
    if let Some(sink) = SINK.get() {
        sink(level, message);
    }
}
