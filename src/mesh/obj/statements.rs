//! Cuts OBJ text into statements: line ends of every kind, comments and continued lines.

use std::borrow::Cow;

use memchr::{memchr2, memchr3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Vertex,
    Face,
    Group,
    Object,
    Material,
    CurvedSurface,
    /// What may be a damaged vertex or face. To skip it would shift indices or leave a hole.
    Damaged,
    /// Continued lines that there is no memory to join.
    TooLong,
    /// Normals, lines, material libraries, an exporter's own statements and so on.
    Unused,
}

pub(super) struct Statement<'a> {
    /// The line where it starts, from 1.
    pub line: usize,
    pub keyword: Keyword,
    /// What follows the keyword, without comments. All of a damaged statement.
    pub arguments: Cow<'a, str>,
    /// The comment that follows, from its `#`. It may be part of a name, as in `usemtl Material #25`.
    pub comment: &'a str,
}

pub(super) struct Statements<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        // A C string's terminator, and the end-of-file mark of DOS. An editor may have added a line end since.
        Self { rest: text.trim_end_matches(|end| is_gap(end) || matches!(end, '\0' | '\x1a')), line: 0 }
    }

    /// The next line, as its content and its comment.
    #[inline(always)]
    fn take_line(&mut self) -> (&'a str, &'a str) {
        let bytes = self.rest.as_bytes();
        let mut content_end = memchr3(b'\n', b'\r', b'#', bytes).unwrap_or(bytes.len());
        let mut end = content_end;
        if bytes.get(end) == Some(&b'#') {
            end += memchr2(b'\n', b'\r', &bytes[end..]).unwrap_or(bytes.len() - end);
            if is_msvc_non_finite(&bytes[..content_end], &bytes[content_end + 1..end]) {
                content_end = end;
            }
        }
        let line = self.rest[..end].split_at(content_end);
        let line_end_bytes = if bytes[end..].starts_with(b"\r\n") { 2 } else { usize::from(end < bytes.len()) };
        self.rest = &self.rest[end + line_end_bytes..];
        self.line += 1;
        line
    }

    #[cold]
    fn join_continued_lines(&mut self, first: &str) -> Option<String> {
        let mut joined = String::new();
        joined.try_reserve(first.len()).ok()?;
        joined.push_str(first.trim_ascii_end());
        while joined.ends_with('\\') {
            joined.pop();
            // A name or a Windows path may end in a backslash too, and must not swallow the statement after it.
            let (next, _) = Self { ..*self }.take_line();
            if !matches!(split_keyword(next).0, Keyword::Unused | Keyword::Damaged) {
                break;
            }
            joined.try_reserve(next.len() + 1).ok()?;
            joined.push(' ');
            joined.push_str(self.take_line().0.trim_ascii_end());
        }
        Some(joined)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Statement<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let (content, comment) = self.take_line();
        let line = self.line;
        if content.trim_ascii_end().ends_with('\\') {
            let Some(mut joined) = self.join_continued_lines(content) else {
                return Some(Statement { line, keyword: Keyword::TooLong, arguments: "".into(), comment: "" });
            };
            let (keyword, arguments) = split_keyword(&joined);
            joined.replace_range(..joined.len() - arguments.len(), "");
            return Some(Statement { line, keyword, arguments: joined.into(), comment: "" });
        }
        let (keyword, arguments) = split_keyword(content);
        Some(Statement { line, keyword, arguments: arguments.into(), comment })
    }
}

/// Whether a `#` is the one in `-1.#IND00` and the like, which without its "comment" would pass for -1.
fn is_msvc_non_finite(before: &[u8], after: &[u8]) -> bool {
    before.ends_with(b"1.") && matches!(after.first(), Some(b'I' | b'J' | b'Q' | b'R' | b'S'))
}

/// Files that were joined have byte-order marks in the middle, and pasted text has zero-width spaces.
fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_gap).filter(|word| !word.is_empty())
}

#[inline(always)]
fn split_keyword(content: &str) -> (Keyword, &str) {
    match content.as_bytes() {
        [b'v', b' ', ..] => (Keyword::Vertex, &content[2..]),
        [b'f', b' ', ..] => (Keyword::Face, &content[2..]),
        [b'v', b'n' | b't', b' ', ..] => (Keyword::Unused, ""),
        _ => split_rare_keyword(content.trim_start_matches(is_gap)),
    }
}

fn split_rare_keyword(content: &str) -> (Keyword, &str) {
    let (word, arguments) = content.split_once(is_gap).unwrap_or((content, ""));
    let known = [
        ("v", Keyword::Vertex),
        ("f", Keyword::Face),
        // An old spelling, "face outline".
        ("fo", Keyword::Face),
        ("g", Keyword::Group),
        ("o", Keyword::Object),
        ("usemtl", Keyword::Material),
        ("surf", Keyword::CurvedSurface),
    ];
    if let Some(&(_, keyword)) = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
        return (keyword, arguments);
    }
    // Numbers with no keyword, or a keyword that runs into its numbers or has debris before it.
    let damaged = match word.as_bytes() {
        [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9' | b'.', ..] => true,
        [b'v' | b'f', second, ..] => !second.is_ascii_alphabetic() && *second != b'_',
        [debris @ .., b'v' | b'f'] => !debris.iter().any(u8::is_ascii_alphanumeric) && debris != b"//",
        _ => word.contains('\0'),
    };
    if damaged { (Keyword::Damaged, content) } else { (Keyword::Unused, "") }
}
