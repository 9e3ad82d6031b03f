//! The text that tobj sees: vertices as three numbers, faces as vertex indices, and nothing else.

use std::io::{self, BufRead, Read};

use super::MAX_FACE_CORNERS;
use super::areas::AreaTracker;
use super::fault;
use super::line_shape::LineShape;
use super::statements::{Keyword, Statement, Statements, words};
use crate::limits::MAX_COORDINATE;

/// Small enough to stay in the cache between our writing and tobj's reading.
const CHUNK_BYTES: usize = 16 << 10;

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
        if let Some(position) = plain_position(arguments) {
            self.chunk.extend_from_slice(b"v ");
            self.chunk.extend_from_slice(position.as_bytes());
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

/// The first three words of an ASCII vertex, unless tobj could read a number in them that we must refuse.
#[inline]
fn plain_position(arguments: &str) -> Option<&str> {
    let shape = LineShape::of(arguments.as_bytes())?;
    let mut starts = shape.word_starts();
    let [x, y, z, end] = [starts.next()?, starts.next()?, starts.next()?, starts.next().unwrap_or(arguments.len())];
    let in_range = |word: &str| word.trim_ascii_end().parse().is_ok_and(|value: f32| value.abs() <= MAX_COORDINATE);
    let surely_fine = !shape.has_letter && !shape.has_long_number();
    let fine = surely_fine
        || [x..y, y..z, z..end].into_iter().all(|word| in_range(&arguments[word]))
            && !arguments[end..].contains(['v', 'f']);
    fine.then(|| &arguments[x..end])
}

/// Writes a short ASCII face, and gives its number of corners.
#[inline]
fn write_plain_face(arguments: &[u8], chunk: &mut Vec<u8>) -> Option<usize> {
    let shape = LineShape::of(arguments)?;
    chunk.extend_from_slice(b"f ");
    if shape.has_slash {
        for start in shape.word_starts() {
            let corner = &arguments[start..];
            let digits = corner.iter().take_while(|&&byte| byte > b' ' && byte != b'/').count();
            chunk.extend_from_slice(Some(&corner[..digits]).filter(|index| !index.is_empty())?);
            chunk.push(b' ');
        }
    } else {
        chunk.extend_from_slice(arguments);
    }
    chunk.push(b'\n');
    Some(shape.word_count())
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
