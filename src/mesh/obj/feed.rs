//! The text that tobj sees: vertices as three numbers, faces as vertex indices, and nothing else.

use std::io::{self, BufRead, Read};

use super::MAX_FACE_CORNERS;
use super::areas::AreaTracker;
use super::fault;
use super::statements::{Keyword, Statement, Statements, words};

/// Small enough to stay in the cache between our writing and tobj's reading.
const CHUNK_BYTES: usize = 16 << 10;
/// A number with no exponent and at most this many digits before its point is within the coordinate limit.
const PLAIN_DIGITS: usize = 10;

pub(super) struct Feed<'a> {
    statements: Statements<'a>,
    chunk: Vec<u8>,
    consumed: usize,
    triangle_count: usize,
    pub areas: AreaTracker<'a>,
    pub first_curved_surface: Option<usize>,
}

impl<'a> Feed<'a> {
    pub fn new(text: &'a str, areas: AreaTracker<'a>) -> Self {
        let statements = Statements::new(text);
        Self { statements, chunk: Vec::new(), consumed: 0, triangle_count: 0, areas, first_curved_surface: None }
    }

    /// Gives `None` for a fault that tobj would not see.
    fn refill(&mut self) -> Option<()> {
        self.chunk.clear();
        self.consumed = 0;
        while self.chunk.len() < CHUNK_BYTES {
            let Some(Statement { line, keyword, arguments, comment }) = self.statements.next() else { break };
            match keyword {
                Keyword::Vertex => self.write_vertex(&arguments)?,
                Keyword::Face => self.write_face(&arguments)?,
                Keyword::Group | Keyword::Object | Keyword::Material => {
                    self.areas.enter(keyword, &arguments, comment, self.triangle_count);
                }
                Keyword::CurvedSurface => _ = self.first_curved_surface.get_or_insert(line),
                Keyword::Damaged => return None,
                Keyword::Unused => {}
            }
        }
        Some(())
    }

    /// Leaves out colours, and the weight, which tobj would divide by though it belongs to curves.
    fn write_vertex(&mut self, arguments: &str) -> Option<()> {
        if let Some(position) = plain_position(arguments.as_bytes()) {
            self.chunk.extend_from_slice(b"v ");
            self.chunk.extend_from_slice(position);
            self.chunk.push(b'\n');
        } else {
            fault::check_vertex(arguments).ok()?;
            self.write_statement(b'v', words(arguments).take(3));
        }
        Some(())
    }

    /// Leaves out the indices of texture coordinates and normals.
    fn write_face(&mut self, arguments: &str) -> Option<()> {
        let start = self.chunk.len();
        let corners = match write_plain_face(arguments.as_bytes(), &mut self.chunk) {
            Some(corners) => corners,
            None => {
                self.chunk.truncate(start);
                let corners = words(arguments).map(fault::vertex_index);
                corners.clone().all(|index| !index.is_empty()).then_some(())?;
                self.write_statement(b'f', corners.take(MAX_FACE_CORNERS + 1))
            }
        };
        (3..=MAX_FACE_CORNERS).contains(&corners).then(|| self.triangle_count += corners - 2)
    }

    /// Gives the number of words.
    fn write_statement<'b>(&mut self, keyword: u8, words: impl Iterator<Item = &'b str>) -> usize {
        self.chunk.push(keyword);
        let mut count = 0;
        for word in words {
            self.chunk.push(b' ');
            self.chunk.extend_from_slice(word.as_bytes());
            count += 1;
        }
        self.chunk.push(b'\n');
        count
    }
}

/// The first three words, if tobj can only read them as finite numbers within the limit, or refuse them.
#[inline]
fn plain_position(arguments: &[u8]) -> Option<&[u8]> {
    if arguments.iter().fold(0, |highest, &byte| highest.max(byte)) > b'9' {
        return None;
    }
    let mut at = 0;
    let mut skip_while = |keep: fn(u8) -> bool| {
        let count = arguments[at..].iter().take_while(|&&byte| keep(byte)).count();
        at += count;
        count
    };
    for _ in 0..3 {
        skip_while(|byte| byte <= b' ' || byte == b'-' || byte == b'+');
        if skip_while(|byte| byte >= b'0') > PLAIN_DIGITS {
            return None;
        }
        skip_while(|byte| byte > b' ');
    }
    Some(&arguments[..at])
}

/// Writes a face that has only ASCII digits, signs, slashes and spaces, and gives its number of corners.
#[inline]
fn write_plain_face(arguments: &[u8], chunk: &mut Vec<u8>) -> Option<usize> {
    if arguments.len() > CHUNK_BYTES {
        return None;
    }
    // Copied whole, then closed up in place without a branch.
    chunk.extend_from_slice(b"f ");
    let start = chunk.len();
    chunk.extend_from_slice(arguments);
    let copy = &mut chunk[start..];
    let (mut kept, mut corners, mut odd) = (0, 0, false);
    let (mut after_gap, mut after_slash) = (true, false);
    for &byte in arguments {
        let gap = byte == b' ';
        odd |= !(gap | (b'-'..=b'9').contains(&byte)) | (after_gap & (byte == b'/'));
        corners += usize::from(after_gap & !gap);
        after_slash = (after_slash | (byte == b'/')) & !gap;
        after_gap = gap;
        copy[kept] = byte;
        kept += usize::from(!after_slash);
    }
    chunk.truncate(start + kept);
    chunk.push(b'\n');
    (!odd).then_some(corners)
}

impl BufRead for Feed<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.chunk.len() {
            self.refill().ok_or(io::ErrorKind::InvalidData)?;
        }
        Ok(&self.chunk[self.consumed..])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
