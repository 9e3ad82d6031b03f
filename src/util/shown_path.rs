//! A file's path as a message shows it.

use std::fmt::{self, Write};
use std::path::Path;

/// A longer path loses its middle, so that the cause that follows it is not cut off.
const FIRST_CHARACTERS: usize = 60;
const LAST_CHARACTERS: usize = 140;

/// One short line of plain text. Characters that could steer a terminal or a log are escaped.
pub(crate) struct ShownPath<'a>(pub &'a Path);

/// Control characters, line and paragraph separators, and those that reorder text.
fn is_special(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for ShownPath<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.to_string_lossy();
        let left_out = FIRST_CHARACTERS..text.chars().count().saturating_sub(LAST_CHARACTERS);
        text.chars().enumerate().try_for_each(|(at, character)| match left_out.contains(&at) {
            true if at == left_out.start => formatter.write_str("..."),
            true => Ok(()),
            false if is_special(character) => write!(formatter, "{}", character.escape_default()),
            false => formatter.write_char(character),
        })
    }
}
