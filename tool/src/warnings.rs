//! Prints the library's warnings and ours as they come, and keeps them for the JSON report.

use std::sync::{Mutex, PoisonError};

use crate::{progress, text};

struct Warnings(Mutex<Vec<String>>);

static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));

impl log::Log for Warnings {
    /// The library's errors are failed tiles, which the reports list.
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() == log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            let message: String = record.args().to_string();
            progress::print_above(&format!("warning: {}", text::escaped(&message)));
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(message);
        }
    }

    fn flush(&self) {}
}

pub fn connect() {
    log::set_logger(&WARNINGS).expect("there is no other logger");
    log::set_max_level(log::LevelFilter::Warn);
}

pub fn take() -> Vec<String> {
    std::mem::take(&mut WARNINGS.0.lock().unwrap_or_else(PoisonError::into_inner))
}
