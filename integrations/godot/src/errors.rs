//! The library's errors and warnings, as Godot's.

use std::fmt::Display;

use godot::prelude::*;

use crate::convert::in_tree;

/// Why something could not be done, for the user to read.
pub struct Problem(pub String);

pub type Result<T> = std::result::Result<T, Problem>;

impl<T: Display> From<T> for Problem {
    fn from(cause: T) -> Self {
        Self(cause.to_string())
    }
}

/// Runs the body of a call from a script. If that fails, the script gets an error and the default value.
pub fn checked<T: Default>(call: &str, body: impl FnOnce() -> Result<T>) -> T {
    body().unwrap_or_else(|Problem(cause)| {
        godot_error!("Underfoot: {call}: {cause}.");
        T::default()
    })
}

/// What is wrong with a node. It is tried again in each frame, but reported only once.
#[derive(Default)]
pub struct LastProblem(Option<String>);

impl LastProblem {
    pub fn note(&mut self, node: InstanceId, outcome: Result<()>) {
        let problem: Option<String> = outcome.err().map(|Problem(cause)| cause);
        if let Some(cause) = problem.as_ref().filter(|_| problem != self.0) {
            let path: NodePath = in_tree(node).map(|node| node.get_path()).unwrap_or_default();
            godot_error!("Underfoot: {path}: {cause}.");
        }
        self.0 = problem;
    }

    pub fn cause(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

struct GodotLog;

impl log::Log for GodotLog {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        match record.level() {
            log::Level::Error => godot_error!("Underfoot: {}", record.args()),
            _ => godot_warn!("Underfoot: {}", record.args()),
        }
    }

    fn flush(&self) {}
}

pub fn connect_log() {
    if log::set_logger(&GodotLog).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}
