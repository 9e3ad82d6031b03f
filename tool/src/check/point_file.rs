//! Reads the file of `--points`: a line of `name x y z` for each.

use std::path::Path;

use crate::failure::{Failure, Result};
use crate::files;

const MAX_BYTES: u64 = 16 << 20;
/// The library's limit.
const MAX_COORDINATE: f32 = 1e10;
const SEPARATORS: [fn(char) -> bool; 4] = [|at| at == '\t', |at| at == ';', |at| at == ',', char::is_whitespace];

pub struct Point {
    pub name: String,
    pub position: [f32; 3],
}

/// The name and the last three fields, with any quotes round them taken off.
fn fields(line: &str, is_separator: fn(char) -> bool) -> Option<(&str, [&str; 3])> {
    let (mut rest, mut last): (&str, [&str; 3]) = (line, [""; 3]);
    for field in last.iter_mut().rev() {
        let (before, after) = rest.trim_end().rsplit_once(is_separator)?;
        (rest, *field) = (before.trim(), after.trim().trim_matches('"'));
    }
    // With a fourth number, nobody could say which three are meant.
    let has_extra: bool = rest.rsplit_once(is_separator).is_some_and(|(_, word)| word.trim().parse::<f32>().is_ok());
    (!has_extra).then_some((rest.trim_matches('"'), last))
}

fn parse(line: &str) -> Option<Point> {
    SEPARATORS.into_iter().find_map(|separator| {
        let (name, fields) = fields(line, separator)?;
        let [x, y, z] = fields.map(|field| field.parse().ok().filter(|number: &f32| number.abs() <= MAX_COORDINATE));
        Some(Point { name: name.into(), position: [x?, y?, z?] })
    })
}

fn is_header(line: &str) -> bool {
    SEPARATORS
        .into_iter()
        .filter_map(|separator| fields(line, separator))
        .any(|(_, last)| last.concat().eq_ignore_ascii_case("xyz"))
}

/// There is at least one.
pub fn read(path: &Path) -> Result<Vec<Point>> {
    let bytes: Vec<u8> = files::read_whole(path, MAX_BYTES)?;
    let text: String = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    let mut points: Vec<Point> = Vec::new();
    for (number, whole) in (1..).zip(text.split(['\n', '\r'])) {
        let line: &str =
            whole.trim_start().trim_end_matches(|at: char| SEPARATORS.iter().any(|is_separator| is_separator(at)));
        if line.is_empty() || line.starts_with('#') || is_header(line) {
            continue;
        }
        let Some(point) = parse(line) else {
            let shown: String = line.chars().take(80).collect();
            let advice = "Write numbers as 1.5, and put quotes round a name that ends in one";
            return Err(Failure::in_file(path, format_args!("line {number} is not `name x y z`: {shown:?}. {advice}")));
        };
        points.push(point);
    }
    if points.is_empty() { Err(Failure::in_file(path, "it has no points")) } else { Ok(points) }
}
