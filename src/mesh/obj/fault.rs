//! Finds the line at fault in an OBJ file, and says what is wrong with it.

use std::fmt;

use super::MAX_FACE_CORNERS;
use super::statements::{Keyword, Statement, Statements, words};
use crate::error::{Error, ErrorKind};
use crate::limits::{MAX_COORDINATE, MAX_TRIANGLES, MAX_VERTICES};

/// Characters of the user's text in a message.
const QUOTED_CHARACTERS: usize = 40;

pub(super) struct Fault {
    kind: ErrorKind,
    line: Option<usize>,
    cause: String,
}

impl Fault {
    fn malformed(cause: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Parse, line: None, cause: cause.into() }
    }

    pub fn limit(cause: String) -> Self {
        Self { kind: ErrorKind::Limit, line: None, cause }
    }

    fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn in_file(self, file: &dyn fmt::Display) -> Error {
        let place = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        Error::new(self.kind, format!("{file}{place}: {}", self.cause))
    }
}

/// The first fault of a text that gave no triangles.
pub(super) fn find(text: &str) -> Fault {
    let total = Statements::new(text).filter(|statement| statement.keyword == Keyword::Vertex).count();
    let mut so_far = 0;
    for Statement { line, keyword, arguments, .. } in Statements::new(text) {
        let checked = match keyword {
            Keyword::Vertex => check_vertex(&arguments).map(|_| so_far += 1),
            Keyword::Face => check_face(&arguments, so_far, total),
            Keyword::Damaged => Err(unreadable(&arguments, "is not an OBJ statement")),
            _ => Ok(()),
        };
        if let Err(fault) = checked {
            return fault.on_line(line);
        }
    }
    Fault::malformed(if words(text).next().is_none() { "the file is empty" } else { "the file has no faces" })
}

/// Checks the numbers of vertices and triangles, and allocates nothing for them.
pub(super) fn check_counts(text: &str) -> Result<(), Fault> {
    let (mut vertices, mut triangles) = (0, 0);
    for Statement { line, keyword, arguments, .. } in Statements::new(text) {
        match keyword {
            Keyword::Vertex => vertices += 1,
            Keyword::Face => triangles += words(&arguments).skip(2).take(MAX_FACE_CORNERS).count(),
            _ => {}
        }
        for (count, limit, noun) in [(vertices, MAX_VERTICES, "vertices"), (triangles, MAX_TRIANGLES, "triangles")] {
            if count > limit {
                return Err(Fault::limit(format!("the file passes the limit of {limit} {noun}")).on_line(line));
            }
        }
    }
    Ok(())
}

pub(super) fn check_vertex(arguments: &str) -> Result<[f32; 3], Fault> {
    let (mut words, mut position) = (words(arguments), [0.0; 3]);
    for (count, coordinate) in position.iter_mut().enumerate() {
        let word = words.next();
        *coordinate = check_coordinate(
            word.ok_or_else(|| Fault::malformed(format!("a vertex needs three numbers, not {count}")))?,
        )?;
    }
    if words.any(|word| word.ends_with('v') || word == "f") {
        return Err(Fault::malformed("another statement follows the vertex: each needs a line of its own"));
    }
    Ok(position)
}

fn check_coordinate(word: &str) -> Result<f32, Fault> {
    match word.parse::<f32>() {
        Ok(value) if value.abs() <= MAX_COORDINATE => Ok(value),
        Ok(value) if value.is_finite() => {
            Err(Fault::limit(format!("{} is past the coordinate limit of {MAX_COORDINATE:e}", quoted(word))))
        }
        Err(_) if word.contains(',') => {
            Err(unreadable(word, "is ambiguous: numbers need a decimal point, no commas, and spaces between them"))
        }
        _ => Err(unreadable(word, "is not a finite number")),
    }
}

fn check_face(arguments: &str, vertices_before: usize, vertices: usize) -> Result<(), Fault> {
    let corners = words(arguments).count();
    if corners > MAX_FACE_CORNERS {
        return Err(Fault::limit(format!("the face has {corners} corners, and the limit is {MAX_FACE_CORNERS}")));
    }
    for word in words(arguments) {
        let cause = match vertex_index(word).parse::<i128>() {
            Err(_) => return Err(unreadable(word, "is not a vertex index")),
            Ok(0) => "the face names vertex 0, but indices start at 1".to_owned(),
            Ok(index) if index > vertices as i128 => format!("the face names vertex {index} of {vertices}"),
            Ok(index) if index < -(vertices_before as i128) => {
                format!("the face names vertex {index}, but only {vertices_before} come before it")
            }
            Ok(_) => continue,
        };
        return Err(Fault::malformed(cause));
    }
    if corners < 3 {
        return Err(Fault::malformed(format!("a face needs at least three vertices, not {corners}")));
    }
    Ok(())
}

/// The first part of a corner such as `7/2/5`.
pub(super) fn vertex_index(corner: &str) -> &str {
    corner.split_once('/').map_or(corner, |(index, _)| index)
}

fn unreadable(text: &str, cause: &str) -> Fault {
    if text.contains('\0') {
        return Fault::malformed("the line has NUL bytes: the file is binary, or UTF-16 without a byte-order mark");
    }
    Fault::malformed(format!("{} {cause}", quoted(text)))
}

/// Short, and with control characters escaped.
fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(QUOTED_CHARACTERS).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
