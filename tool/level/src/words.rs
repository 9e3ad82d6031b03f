//! Numbers, places and explanations for people to read.

use underfoot::{Explanation, Reason};

/// As in "1,234".
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// As in "1 tile" and "1,234 tiles".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count: u64 = count.try_into().unwrap_or(u64::MAX);
    let ending = match count {
        1 => "",
        _ if noun.ends_with("sh") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

pub fn point([x, y, z]: [f32; 3]) -> String {
    format!("({x:.2}, {y:.2}, {z:.2})")
}

/// The library's sentence, and then where the culprit is and what it is called.
pub fn describe(explanation: &Explanation, name_of: impl Fn(u64) -> Option<String>) -> String {
    let &Explanation { reason, position, object, triangle, has_more, .. } = explanation;
    if reason == Reason::None {
        return explanation.to_string();
    }
    let object: String = object.and_then(name_of).map_or_else(String::new, |name| format!(" on {name:?}"));
    let triangle: String = triangle.map_or_else(String::new, |triangle| format!(", triangle {triangle}"));
    let more: &str = if has_more { ". That way has other obstacles too" } else { "" };
    format!("{explanation}, at {}{object}{triangle}{more}", point(position))
}
