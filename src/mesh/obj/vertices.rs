//! Reads vertices with tobj, a few hundred at a time.
//!
//! tobj ends the process if it runs out of memory, so it is never given enough to need much. It sees three numbers for
//! each vertex, and one face that names them all, as it keeps only the vertices that a face uses.

use std::io::Write;

use super::fault;
use super::line_shape::LineShape;
use super::{Failure, Reading};
use crate::limits::MAX_COORDINATE;
use crate::util::storage::{check_room, large_vec, reserve};

const BATCH: usize = 256;
/// A vertex's line and its part of the face are at most this long.
const VERTEX_BYTES: usize = 140;
/// More than tobj allocates for one batch.
const PARSER_BYTES: usize = 96 << 10;

pub(super) struct Vertices {
    positions: Vec<[f32; 3]>,
    /// The lines of the batch.
    text: Vec<u8>,
    waiting: usize,
    /// The face of a whole batch, with four bytes for each vertex.
    face: Vec<u8>,
}

impl Vertices {
    pub fn new() -> Reading<Self> {
        let mut face: Vec<u8> = large_vec(4 * BATCH)?;
        (1..=BATCH).for_each(|vertex| _ = write!(face, "{vertex:4}"));
        Ok(Self { positions: Vec::new(), text: large_vec(BATCH * VERTEX_BYTES)?, waiting: 0, face })
    }

    pub fn len(&self) -> usize {
        self.positions.len() + self.waiting
    }

    /// Leaves out colours, and the weight, which tobj would divide by though it belongs to curves.
    #[inline]
    pub fn push(&mut self, arguments: &str) -> Reading<()> {
        self.text.extend_from_slice(b"v ");
        if let Some(position) = plain_position(arguments) {
            self.text.extend_from_slice(position.as_bytes());
        } else {
            // Written anew, as a number may be of any length.
            let [x, y, z] = fault::check_vertex(arguments).map_err(|_| Failure::Malformed)?;
            _ = write!(self.text, "{x:e} {y:e} {z:e}");
        }
        self.text.push(b'\n');
        self.waiting += 1;
        if self.waiting == BATCH { self.parse_batch() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Reading<Vec<[f32; 3]>> {
        if self.waiting > 0 {
            self.parse_batch()?;
        }
        Ok(self.positions)
    }

    fn parse_batch(&mut self) -> Reading<()> {
        reserve(&mut self.positions, self.waiting)?;
        check_room(PARSER_BYTES)?;
        self.text.push(b'f');
        self.text.extend_from_slice(&self.face[..4 * self.waiting]);
        let parsed = tobj::load_obj_buf(&mut &self.text[..], &tobj::LoadOptions::default(), |_| Ok(Default::default()));
        let model: tobj::Model = parsed.ok().and_then(|(mut models, _)| models.pop()).ok_or(Failure::Malformed)?;
        #[allow(clippy::unnecessary_cast, reason = "another crate may turn on tobj's feature `use_f64`")]
        self.positions
            .extend(model.mesh.positions.as_chunks().0.iter().map(|&[x, y, z]| [x as f32, y as f32, z as f32]));
        self.text.clear();
        self.waiting = 0;
        Ok(())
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
