//! Prints how a command went, as text or as JSON, and gives its exit code.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::failure::{Cause, Failure, Result};
use crate::{progress, text, warnings};

/// The most rows of one list in a text report. JSON has them all.
const LISTED: usize = 10;

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

/// Its fields are the JSON report's, and so are public for good.
pub trait Report: Serialize {
    fn lines(&self) -> Vec<String>;

    /// What makes the command fail, though it ran to its end.
    fn failure(&self) -> Option<Failure> {
        None
    }
}

#[derive(Serialize)]
struct Json<'a, R> {
    error: Option<&'a str>,
    warnings: Vec<String>,
    #[serde(flatten)]
    report: Option<&'a R>,
}

/// The indented rows of a list, cut short if it is long.
pub fn rows(rows: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let rest = (rows.len() > LISTED).then(|| format!("and {} more, which --json lists", rows.len() - LISTED));
    rows.take(LISTED).chain(rest).map(|row| format!("    {row}"))
}

/// The warnings about axis and unit again, at the end, where they are not lost above a long report.
pub fn hint_lines(hints: &[String]) -> impl Iterator<Item = String> {
    hints.iter().flat_map(|hint| [String::new(), format!("Hint: {hint}")])
}

pub fn finish<R: Report>(outcome: Result<R>, format: Format) -> ExitCode {
    let (mut failure, report): (Option<Failure>, Option<R>) = match outcome {
        Ok(report) => (report.failure(), Some(report)),
        Err(failure) => (Some(failure), None),
    };
    let lines: Vec<String> = match format {
        Format::Text => report.iter().flat_map(R::lines).collect(),
        Format::Json => {
            let error: Option<&str> = failure.as_ref().map(|failure| failure.message.as_str());
            let json = Json { error, warnings: warnings::take(), report: report.as_ref() };
            vec![serde_json::to_string(&json).expect("a report has only text for keys")]
        }
    };
    let printed = lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", text::escaped(line)));
    // A reader such as `head` may stop early.
    if let Some(cause) = printed.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe) {
        failure.get_or_insert(Failure::new(Cause::File, format_args!("the report cannot be written: {cause}")));
    }
    failure.map_or(ExitCode::SUCCESS, |Failure { cause, message }| {
        progress::print_above(&format!("error: {}", text::escaped(&message)));
        ExitCode::from(cause as u8)
    })
}
