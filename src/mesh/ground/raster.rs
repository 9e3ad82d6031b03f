//! Finds the cells of a grid that a triangle touches, and its edge equations in each.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Upright;
use crate::bvh::storage::reserve;
use crate::error::Result;

/// A cell is 128 steps wide, and a point is known to half a step. The rest allows for rounding in finding the cell.
const POINT_ERROR: f64 = 0.51;
/// How far outside a cell, in cells, a triangle still counts as touching it.
const MARGIN: f64 = 0.001;

/// Square cells over a horizontal rectangle.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub corner: DVec2,
    pub cell_size: f64,
    pub columns: usize,
    pub rows: usize,
}

/// One triangle in one cell.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub cell: u32,
    pub triangle: u32,
    pub bottom: f32,
    pub top: f32,
    /// `a`, `b` and `c` of each edge, as signed bytes.
    pub edges: [u8; 9],
}

/// Twice the signed area from above. Zero for a wall, which no vertical ray crosses.
#[inline(always)]
pub(super) fn footprint([a, b, c]: &Upright) -> f64 {
    (b.xy() - a.xy()).perp_dot(c.xy() - a.xy())
}

/// Rounds to nearest without a library call, which `f64::round` is on baseline x86-64.
#[inline(always)]
fn nearest(values: DVec3) -> DVec3 {
    values + INTEGER_SHIFT - INTEGER_SHIFT
}

/// Adding this rounds to an integer and leaves it in the low bits.
const INTEGER_SHIFT: f64 = (3_u64 << 51) as f64;

#[inline(always)]
fn signed_bytes(values: DVec3) -> [u8; 3] {
    (values + INTEGER_SHIFT).to_array().map(|value| value.to_bits() as u8)
}

impl Grid {
    /// Appends an entry for each cell that a triangle touches. Its footprint must not be zero.
    #[inline(always)]
    pub fn rasterise(&self, triangle: u32, corners: &Upright, entries: &mut Vec<Entry>) -> Result<()> {
        let [p, q, r] = *corners;
        let (xs, ys, heights) = (DVec3::new(p.x, q.x, r.x), DVec3::new(p.y, q.y, r.y), DVec3::new(p.z, q.z, r.z));
        // Each edge is `a * x + b * y + c >= 0` inside, with the larger of `a` and `b` at 127.
        let (a, b) = (ys - ys.yzx(), xs.yzx() - xs);
        let norm = DVec3::splat(127.0_f64.copysign(footprint(corners))) / a.abs().max(b.abs());
        let (a, b) = (a * norm, b * norm);
        let (xs, ys) = ((xs - self.corner.x) * self.cell_size.recip(), (ys - self.corner.y) * self.cell_size.recip());

        // The edge functions at the middle of cell (0, 0), in cells, and how much more they reach at its best corner.
        let middle = 0.5 + 0.5 / 128.0;
        let base = a * (middle - xs) + b * (middle - ys);
        let reach = (a.abs() + b.abs()) * (middle + MARGIN);
        let rounding = (a.abs() + b.abs()) * POINT_ERROR + ((a - nearest(a)).abs() + (b - nearest(b)).abs()) * 64.0;
        let allowance = rounding / 128.0 + 0.5;
        let (a_bytes, b_bytes) = (signed_bytes(a), signed_bytes(b));
        let (bottom, top) = (heights.min_element() as f32, heights.max_element() as f32);

        let span =
            |low: f64, high: f64, count: usize| (low - MARGIN) as u32..((high + MARGIN + 1.0) as u32).min(count as u32);
        let all_columns = span(xs.min_element(), xs.max_element(), self.columns);
        for row in span(ys.min_element(), ys.max_element(), self.rows) {
            let at_row = base + b * f64::from(row);
            let mut columns = all_columns.clone();
            if columns.len() > 4 {
                // A long sliver must cost its length, not its box.
                let zeros = -(at_row + reach) / a;
                let low = DVec3::select(a.cmpgt(DVec3::ZERO), zeros, DVec3::ZERO).max_element();
                let high = DVec3::select(a.cmplt(DVec3::ZERO), zeros, DVec3::MAX).min_element();
                let narrowed = span(low, high, self.columns);
                columns = columns.start.max(narrowed.start)..columns.end.min(narrowed.end);
            }
            reserve(entries, columns.len())?;
            for column in columns {
                let values = at_row + a * f64::from(column);
                let c_bytes = signed_bytes((values + allowance).clamp(DVec3::splat(-128.0), DVec3::splat(127.0)));
                let edges = std::array::from_fn(|index| [a_bytes, b_bytes, c_bytes][index % 3][index / 3]);
                let cell = row * self.columns as u32 + column;
                // Written and taken back, as a branch here would be mispredicted.
                entries.push(Entry { cell, triangle, bottom, top, edges });
                entries.truncate(entries.len() - usize::from((values + reach).min_element() < 0.0));
            }
        }
        Ok(())
    }
}
