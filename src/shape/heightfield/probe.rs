//! A quick answer for a long ray that stops at any hit. The ground is one sheet, so a ray that is over it at one point
//! and under it at another crosses it.

use glam::Vec2;

use super::Heightfield;
use super::grid::{Cell, cell_at};
use super::levels::{CHUNK_CELLS, greater, lesser};
use crate::bvh::RaySegment;
use crate::util::simd::Lanes;

/// Where the ray is looked at, as shares of its length. The first is near the start, which is mostly in the open.
const SHARES: [f32; 8] = [0.01, 0.12, 0.25, 0.38, 0.51, 0.64, 0.77, 0.9];
/// A shorter ray is quicker to march. With `MARGIN`, this also keeps every point well inside the ray's range.
const LEAST_CELLS: f32 = 16.0;
/// A point counts only this far inside its cell, and the ray must be more certain than that.
const MARGIN: f32 = 1.0 / 64.0;

impl Heightfield {
    /// False says nothing.
    #[inline(always)]
    pub(super) fn is_surely_crossed<L: Lanes>(&self, segment: &RaySegment) -> bool {
        let (grid, scale, [start, end]) = (&self.grid, self.cells_per_unit.as_vec2(), segment.times);
        let ((origin, height), (slope, rise)) = (grid.split(segment.origin), grid.split(segment.slope));
        let (padding, height_padding) = grid.split(segment.padding());
        let size = Vec2::new(grid.cells[0].cast_signed() as f32, grid.cells[1].cast_signed() as f32);
        let error: f32 = padding.max_element() * scale.max_element() + 4.0 * f32::EPSILON * size.max_element();
        if !((slope * scale).abs().max_element() * (end - start) > LEAST_CELLS && error < MARGIN) {
            return false;
        }
        let times: L = L::load(&SHARES).mul_add(L::splat(end - start), L::splat(start));
        let (mut counts, mut places) = (0xff, [[0.0; 8]; 2]);
        for axis in 0..2 {
            let at: L = times.mul_add(L::splat(slope[axis]), L::splat(origin[axis])) * L::splat(scale[axis]);
            let middle: L = at.max(L::splat(0.0)).min(L::splat(size[axis] - 1.0)).floor() + L::splat(0.5);
            counts &= (at - middle).abs().lt(L::splat(0.5 - MARGIN));
            places[axis] = middle.to_array();
        }
        let cell = |lane: usize| -> Cell { [cell_at(places[0][lane]), cell_at(places[1][lane])] };
        let heights: [f32; 8] = times.mul_add(L::splat(rise), L::splat(height)).to_array();
        let (mut over, mut under): (u32, u32) = (0, 0);
        for (lane, height) in heights.into_iter().enumerate() {
            let (chunk, within) = self.chunk_at(cell(lane));
            let [[a, b], [c, d]] = chunk.corner_heights(within);
            over |= u32::from(height - height_padding > greater(greater(a, b), greater(c, d))) << lane;
            under |= u32::from(height + height_padding < lesser(lesser(a, b), lesser(c, d))) << lane;
        }
        let [over, under] = [over & counts, under & counts].map(|lanes| lanes.trailing_zeros() as usize);
        over.max(under) < 8 && !(self.may_have_holes && self.has_holes_between(cell(over), cell(under)))
    }

    /// Whether a chunk in the rectangle between two cells has a hole.
    #[inline(never)]
    fn has_holes_between(&self, first: Cell, second: Cell) -> bool {
        let [columns, rows] = [0, 1].map(|axis| {
            let [one, other] = [first, second].map(|cell| (cell[axis] / CHUNK_CELLS[axis]) as usize);
            one.min(other)..one.max(other) + 1
        });
        self.chunk_rows[rows].iter().any(|row| row[columns.clone()].iter().any(|chunk| chunk.holes.is_some()))
    }
}
