//! A heightfield as saved data: its grid, heights and holes, and then its roughness, which is most of the work of a build.
//!
//! Loading makes the min-max tree again. A false roughness can only make a long ray miss, and to check it would cost
//! as much as measuring it, so that rests on the checksum.

use std::sync::Arc;

use super::Heightfield;
use super::chunk::{Chunk, ChunkRoughness, Holes};
use super::grid::{Cell, Diagonal, SampleGrid};
use super::levels::CHUNK_CELLS;
use crate::error::Result;
use crate::geometry::{UpAxis, check_position};
use crate::limits::MAX_COORDINATE;
use crate::saved::{Array, Reader, Writer, as_malformed, malformed, require};

/// Raise it with any change to the size of a chunk, or to what its roughness means. The roughness of a heightfield that
/// was saved with another layout is measured again.
const LAYOUT: u32 = 1;
/// By their saved numbers.
const DIAGONALS: [Diagonal; 4] = [Diagonal::Main, Diagonal::Anti, Diagonal::AlternatingMain, Diagonal::AlternatingAnti];
// A saved word of holes is one row of a chunk.
const _: () = assert!(CHUNK_CELLS[0] == u64::BITS);

impl Heightfield {
    pub fn save(&self, writer: &mut Writer<'_>) {
        let SampleGrid { cells, spacing, diagonal, up: _ } = self.grid;
        let chunks = || self.chunk_rows.iter().flat_map(|row| row.iter());
        let has_holes: bool = chunks().any(|chunk| chunk.holes.is_some());
        writer.put(cells.map(|cells| cells + 1));
        writer.put(spacing);
        writer.put(DIAGONALS.iter().position(|&known| known == diagonal).expect("each has a number") as u32);
        writer.put(u32::from(has_holes));
        let starts = || (0..cells[0]).step_by(CHUNK_CELLS[0] as usize);
        for row in 0..=cells[1] {
            // The last row of samples starts no cell, and neither does the last column.
            let cell_row: u32 = row.min(cells[1] - 1);
            for column in starts() {
                let (chunk, [_, within]) = self.chunk_at([column, cell_row]);
                let count: u32 =
                    if cells[0] - column > CHUNK_CELLS[0] { CHUNK_CELLS[0] } else { cells[0] - column + 1 };
                writer.put_all(&chunk.heights_from([0, within + row - cell_row])[..count as usize]);
            }
        }
        for row in (0..cells[1]).filter(|_| has_holes) {
            for (chunk, [_, within]) in starts().map(|column| self.chunk_at([column, row])) {
                writer.put(chunk.holes.as_ref().map_or(0, |holes| holes[within as usize]));
            }
        }
        writer.put(LAYOUT);
        chunks().for_each(|chunk| writer.put(chunk.roughness()));
    }

    /// `sample_count` takes the columns and the rows, and refuses those that no heightfield may have.
    pub fn load(reader: &mut Reader<'_>, up: UpAxis, sample_count: fn(usize, usize) -> Result<usize>) -> Result<Self> {
        let ([columns, rows], spacing): ([u32; 2], [f32; 2]) = (reader.take()?, reader.take()?);
        let diagonal: Diagonal =
            *DIAGONALS.get(reader.take_count()?).ok_or_else(|| malformed("it has no such diagonal"))?;
        let has_holes: bool = reader.take_flag()?;
        let heights: Array<'_, f32> =
            reader.take_array(as_malformed(sample_count(columns as usize, rows as usize))?)?;
        let grid = SampleGrid { cells: [columns - 1, rows - 1], spacing, up, diagonal };
        require(grid.is_regular(), "its grid is not that of a heightfield")?;
        as_malformed(check_position(grid.position(grid.cells, 0.0).into()))?;

        let [chunk_columns, chunk_rows] = [0, 1].map(|axis| grid.cells[axis].div_ceil(CHUNK_CELLS[axis]) as usize);
        let holes: Array<'_, u64> =
            reader.take_array(usize::from(has_holes) * chunk_columns * grid.cells[1] as usize)?;
        let roughness: Option<Array<'_, ChunkRoughness>> = if reader.take::<u32>()? == LAYOUT {
            Some(reader.take_array(chunk_columns * chunk_rows)?)
        } else {
            reader.skip_rest();
            None
        };
        // With no early exit, the compiler tests several at once.
        let are_valid: bool = heights.iter().fold(true, |all, height| all & (height.abs() <= MAX_COORDINATE));
        require(are_valid, "a height is not finite, or is past the coordinate limit")?;
        let mut figures = roughness.iter().flat_map(|all| all.flattened::<f32>().iter());
        require(figures.all(|figure| (0.0..=8.0 * MAX_COORDINATE).contains(&figure)), "its roughness is out of range")?;

        Self::of_chunks(grid, |first: Cell, size: [u32; 2]| {
            let [column, row] = [0, 1].map(|axis| (first[axis] / CHUNK_CELLS[axis]) as usize);
            let mut own_holes: Holes = Holes::default();
            for (at, word) in (first[1] as usize..).zip(&mut own_holes[..usize::from(has_holes) * size[1] as usize]) {
                *word = holes.at(at * chunk_columns + column) & u64::MAX >> (u64::BITS - size[0]);
            }
            let own_holes: Option<Arc<Holes>> = (own_holes != Holes::default()).then(|| Arc::new(own_holes));
            Chunk::with_roughness(
                size,
                own_holes,
                roughness.map(|all| all.at(row * chunk_columns + column)),
                |at, own| {
                    let start: usize = (first[1] + at) as usize * columns as usize + first[0] as usize;
                    let own: &mut [u8] = bytemuck::cast_slice_mut(own);
                    own.copy_from_slice(&heights.bytes()[start * size_of::<f32>()..][..own.len()]);
                },
            )
        })
    }
}
