//! Edits of a heightfield, which share the chunks that they leave alone, and the difference between two heightfields.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3A;

use super::Heightfield;
use super::chunk::{Chunk, Holes};
use super::grid::{Cell, GridRect};
use super::levels::CHUNK_CELLS;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::shape::Corners;
use crate::util::overdraft::{check_memory, fallibly};
use crate::util::storage::reserve;

impl GridRect {
    fn ranges(&self) -> [Range<u32>; 2] {
        [self.column..self.column + self.columns, self.row..self.row + self.rows]
    }

    /// Where a column and row are in an array that runs row after row over the rectangle.
    fn offset_of(&self, [column, row]: Cell) -> usize {
        (row - self.row) as usize * self.columns as usize + (column - self.column) as usize
    }
}

fn overlap(a: &Range<u32>, b: Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl Heightfield {
    /// The rectangle must be in range, with a valid height for each sample.
    pub fn with_heights(&self, samples: GridRect, heights: &[f32]) -> Result<Self> {
        let [columns, rows] = samples.ranges();
        // A sample is a corner of the cells on both sides of it.
        let cells = [&columns, &rows]
            .map(|range| if range.is_empty() { 0..0 } else { range.start.saturating_sub(1)..range.end });
        self.with_chunks(cells, |old, first, size| {
            let changed: Range<u32> = overlap(&columns, first[0]..first[0] + size[0] + 1);
            Chunk::new(size, old.holes.clone(), |row, new| {
                new.copy_from_slice(&old.heights_from([0, row])[..new.len()]);
                if rows.contains(&(first[1] + row)) {
                    let given: &[f32] = &heights[samples.offset_of([changed.start, first[1] + row])..][..changed.len()];
                    new[(changed.start - first[0]) as usize..][..given.len()].copy_from_slice(given);
                }
            })
        })
    }

    /// The rectangle must be in range. `is_hole` takes a cell's offset in it, counted row after row.
    pub fn with_holes(&self, cells: GridRect, is_hole: impl Fn(usize) -> bool) -> Result<Self> {
        let [columns, rows] = cells.ranges();
        self.with_chunks(cells.ranges(), |old, first, size| {
            let mut holes: Holes = old.holes.as_deref().copied().unwrap_or_default();
            for row in overlap(&rows, first[1]..first[1] + size[1]) {
                let word: &mut u64 = &mut holes[(row - first[1]) as usize];
                for column in overlap(&columns, first[0]..first[0] + size[0]) {
                    let bit: u64 = 1 << (column - first[0]);
                    *word = if is_hole(cells.offset_of([column, row])) { *word | bit } else { *word & !bit };
                }
            }
            let mut new: Chunk = old.clone();
            new.holes = (holes != Holes::default()).then(|| Arc::new(holes));
            new
        })
    }

    /// A copy in which `remake` has replaced each chunk that has any of some cells. It is given the old chunk, its
    /// first cell and its size.
    fn with_chunks(&self, cells: [Range<u32>; 2], remake: impl Fn(&Chunk, Cell, [u32; 2]) -> Chunk) -> Result<Self> {
        let [columns, rows] = [0, 1].map(|axis| overlap(&cells[axis], 0..self.grid.cells[axis]));
        fallibly(|| {
            let mut edited: Self = self.clone();
            if columns.is_empty() || rows.is_empty() {
                return Ok(edited);
            }
            for row in rows.start / CHUNK_CELLS[1]..rows.end.div_ceil(CHUNK_CELLS[1]) {
                for column in columns.start / CHUNK_CELLS[0]..columns.end.div_ceil(CHUNK_CELLS[0]) {
                    let first: Cell = [column * CHUNK_CELLS[0], row * CHUNK_CELLS[1]];
                    let chunk: Chunk = remake(self.chunk_at(first).0, first, Self::chunk_size(&self.grid, first));
                    Arc::make_mut(&mut edited.chunk_rows[row as usize])[column as usize] = chunk;
                    edited.refit_above(first);
                    check_memory()?;
                }
            }
            Ok(edited)
        })
    }

    /// Boxes that hold, in both heightfields, every triangle that differs. `None` if their grids differ, or there is no
    /// memory for the list.
    pub fn regions_that_differ(&self, other: &Self) -> Option<Vec<Aabb>> {
        if self.grid != other.grid {
            return None;
        }
        let mut regions: Vec<Aabb> = Vec::new();
        for (row, (ours, theirs)) in (0..).zip(self.chunk_rows.iter().zip(&other.chunk_rows)) {
            if !Arc::ptr_eq(ours, theirs) {
                reserve(&mut regions, ours.len()).ok()?;
                let pairs = (0..).zip(ours.iter().zip(theirs.iter()));
                regions.extend(pairs.filter_map(|(column, (ours, theirs))| {
                    self.region_that_differs([column * CHUNK_CELLS[0], row * CHUNK_CELLS[1]], [ours, theirs])
                }));
            }
        }
        Some(regions)
    }

    fn region_that_differs(&self, first: Cell, [ours, theirs]: [&Chunk; 2]) -> Option<Aabb> {
        if ours.shares_heights_with(theirs) && ours.holes == theirs.holes {
            return None;
        }
        let (size, mut region) = (Self::chunk_size(&self.grid, first), Aabb::EMPTY);
        for cell @ [column, row] in (0..size[1]).flat_map(|row| (0..size[0]).map(move |column| [column, row])) {
            let heights = [ours.corner_heights(cell), theirs.corner_heights(cell)];
            if heights[0] != heights[1] || ours.is_hole(cell) != theirs.is_hole(cell) {
                for (corner, &height) in (0_u32..).zip(heights.as_flattened().as_flattened()) {
                    let sample: Cell = [first[0] + column + (corner & 1), first[1] + row + (corner >> 1 & 1)];
                    let position = Vec3A::from(self.grid.position(sample, height));
                    region = region.union(&Aabb { min: position, max: position });
                }
            }
        }
        (!region.is_empty()).then_some(region)
    }

    /// `None` for a hole's.
    pub fn triangle(&self, index: u32) -> Option<Corners> {
        let (cell, is_second) = self.grid.cell_of(index);
        let (chunk, within) = self.chunk_at(cell);
        (!chunk.is_hole(within)).then(|| self.grid.corners(cell, is_second, chunk.corner_heights(within)))
    }
}
