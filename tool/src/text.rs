//! Sizes for people to read, and the escaping that keeps a name from acting on a terminal.

/// Control characters, line separators, and the marks that reorder the text round them.
fn acts_on_terminals(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Gives one line of plain text. The escapes are JSON's, so JSON that passes through keeps its meaning.
pub fn escaped(line: &str) -> String {
    let mut plain = String::with_capacity(line.len());
    for character in line.chars() {
        match acts_on_terminals(character) {
            true => plain += &format!("\\u{:04x}", u32::from(character)),
            false => plain.push(character),
        }
    }
    plain
}

pub fn bytes(count: u64) -> String {
    indicatif::BinaryBytes(count).to_string()
}
