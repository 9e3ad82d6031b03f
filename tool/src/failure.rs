//! Why a command did not succeed, and the exit code that says so.

use std::fmt::Display;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Failure>;

/// The exit codes.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The level was read, but some or all of it could not be baked.
    Level = 1,
    /// clap exits with this code too.
    Usage = 2,
    File = 3,
}

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Display) -> Self {
        Self { cause, message: message.to_string() }
    }

    pub fn in_file(path: &Path, message: impl Display) -> Self {
        Self::new(Cause::File, format_args!("{}: {message}", path.display()))
    }
}

/// Calls that take a file or a setting name their own cause. What is left to go wrong is the level.
impl From<underfoot::Error> for Failure {
    fn from(error: underfoot::Error) -> Self {
        Self::new(Cause::Level, error)
    }
}
