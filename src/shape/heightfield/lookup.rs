//! Finds the triangle under a point by division, with no search.

use glam::DVec2;

use super::Heightfield;
use super::grid::Cell;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, Corners, TriangleRows};

/// Adding this to a small number rounds it to an integer and leaves that in the low bits. Unlike a cast, it needs no
/// test for overflow, and the compiler does several at once.
const ROUNDER: f64 = (3_u64 << 51) as f64;

impl Heightfield {
    /// The cell that a point is in, or the nearest one, and whether the point is in the cell's second triangle.
    #[inline(always)]
    pub(super) fn locate(&self, point: DVec2) -> (Cell, bool) {
        let split = |axis: usize| -> (u32, f64) {
            let (at, last) = (point[axis] * self.cells_per_unit[axis] - 0.5, f64::from(self.grid.cells[axis] - 1));
            let inside: f64 = if at > 0.0 { at } else { 0.0 };
            let rounded: f64 = (if inside < last { inside } else { last }) + ROUNDER;
            (rounded.to_bits() as u32, at - (rounded - ROUNDER))
        };
        // The offsets are from the cell's middle, which both diagonals pass through.
        let ((column, x), (row, across)) = (split(0), split(1));
        ([column, row], x > if self.grid.has_anti_diagonal([column, row]) { -across } else { across })
    }

    #[inline(always)]
    pub(super) fn look_up(&self, point: DVec2) -> Option<(u32, Corners)> {
        let (cell, is_second) = self.locate(point);
        let (chunk, within) = self.chunk_at(cell);
        let corners: Corners = self.grid.corners(cell, is_second, chunk.corner_heights(within));
        (!chunk.is_hole(within)).then_some((self.grid.first_triangle(cell) | u32::from(is_second), corners))
    }

    /// Only the two loops in the middle, which fetch the heights, go one point at a time.
    #[inline(always)]
    pub(super) fn look_up_group(&self, [xs, acrosses]: &[[f64; GROUP]; 2], found: &mut TriangleRows) {
        let (mut columns, mut rows, mut halves) = ([0_u32; GROUP], [0_u32; GROUP], [0_u32; GROUP]);
        for at in 0..GROUP {
            let ([column, row], is_second) = self.locate(DVec2::new(xs[at], acrosses[at]));
            (columns[at], rows[at], halves[at]) = (column, row, is_second.into());
        }
        let (mut starts, mut holes) = ([(&[][..], 0); GROUP], [0_u32; GROUP]);
        for at in 0..GROUP {
            let (chunk, within) = self.chunk_at([columns[at], rows[at]]);
            starts[at] = chunk.prefetch_corners(within);
            if chunk.is_hole(within) {
                holes[at] = u32::MAX;
            }
        }
        let (mut near, mut far) = ([[0.0_f32; 2]; GROUP], [[0.0_f32; 2]; GROUP]);
        for (at, (heights, stride)) in starts.into_iter().enumerate() {
            let heights: &[f32] = &heights[..stride as usize + 2];
            (near[at], far[at]) = ([heights[0], heights[1]], [heights[stride as usize], heights[stride as usize + 1]]);
        }
        let grid = self.grid;
        for at in 0..GROUP {
            let cell: Cell = [columns[at], rows[at]];
            let corners: Corners = grid.corners(cell, halves[at] != 0, [near[at], far[at]]);
            found.set(at, grid.first_triangle(cell) | halves[at] | holes[at], corners);
        }
    }
}
