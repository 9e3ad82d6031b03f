//! How the reader says what is wrong with a file.

/// An error is a message, which the caller puts the file's name before.
pub type Result<T> = std::result::Result<T, String>;

pub fn element<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| format!("there is no {noun} {index}"))
}

/// As in `node 3 "Door"`.
pub fn label(noun: &str, index: usize, name: Option<&String>) -> String {
    name.map_or_else(|| format!("{noun} {index}"), |name| format!("{noun} {index} {name:?}"))
}
