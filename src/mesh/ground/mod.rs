//! The ground index: which triangles lie under a point, without walking a tree.
//!
//! A vertical ray is a 2D point location. A grid of square cells covers the mesh from above, and a crowded cell holds
//! a finer grid. Every other cell lists the triangles that touch it, highest first, at 15 bytes each: three edge
//! equations and a height range in single bytes, rounded outwards, and the triangle's index. One SIMD step tests 16.

mod build;
mod raster;

use glam::{DVec2, DVec3};

use crate::bvh::simd::Lanes;

/// A list is its [`HeightScale`], then byte rows of one entry a triangle, then the triangles' indices.
const HEADER_BYTES: usize = 8;
/// Rows 0 to 8 are `a`, `b` and `c` of each edge.
const TOP_ROW: usize = 9;
/// Holds 255 less the lowest height, so that one comparison serves both ends.
const BOTTOM_ROW: usize = 10;
const ROWS: usize = 11;
const ENTRY_BYTES: usize = ROWS + 4;
/// Lists start at multiples of this.
const LIST_ALIGN: usize = 4;
/// Past this a list is slower than the BVH.
const MAX_LIST: usize = 192;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Of the list, in units of `LIST_ALIGN`, or of the finer grid in `cells`.
    start: u32,
    /// The list's length, or minus the finer grid's side, or `CROWDED`.
    count: i32,
}

/// Marks a cell that no finer grid could thin out.
const CROWDED: i32 = -1;

/// Maps heights to bytes. Order is kept, so comparing bytes never drops a triangle.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct HeightScale {
    base: f32,
    scale: f32,
}

impl HeightScale {
    #[inline(always)]
    fn byte(self, height: f32) -> u8 {
        ((height - self.base) * self.scale) as u8
    }
}

pub(crate) struct GroundIndex {
    corner: DVec2,
    /// From mesh units to top cells with 32 fractional bits.
    scale: f64,
    /// The top grid's size, in the same fixed point.
    extent: DVec2,
    columns: usize,
    cells: Vec<Cell>,
    lists: Vec<u8>,
}

/// The list under one point, and where the point lies in its cell, from -64 to 63.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column {
    start: usize,
    count: usize,
    u: i16,
    v: i16,
}

impl GroundIndex {
    pub fn memory_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>() + self.lists.capacity()
    }

    /// Finds a horizontal point's list. `None` means that the BVH must answer.
    #[inline(always)]
    pub fn locate(&self, point: DVec2) -> Option<Column> {
        let fixed = (point - self.corner) * self.scale;
        if !(fixed.cmpge(DVec2::ZERO) & fixed.cmplt(self.extent)).all() {
            return Some(Column::default());
        }
        let (mut x, mut y) = (fixed.x as i64 as u64, fixed.y as i64 as u64);
        let mut cell = self.cells[(y >> 32) as usize * self.columns + (x >> 32) as usize];
        while cell.count < 0 {
            if cell.count == CROWDED {
                return None;
            }
            let side = u64::from(cell.count.unsigned_abs());
            (x, y) = (u64::from(x as u32) * side, u64::from(y as u32) * side);
            cell = self.cells[cell.start as usize + ((y >> 32) * side + (x >> 32)) as usize];
        }
        let within = |fixed: u64| -> i16 { (fixed as u32 >> 25) as i16 - 64 };
        Some(Column { start: cell.start as usize * LIST_ALIGN, count: cell.count as usize, u: within(x), v: within(y) })
    }

    /// Offers, highest first, each triangle that may lie in a column between `from` and `distance` below it.
    ///
    /// `from` is in mesh space, where one world unit down is `pace`. `visit` returns the distance still of interest.
    #[inline(always)]
    pub fn descend<L: Lanes>(
        &self,
        column: Column,
        from: f64,
        pace: f64,
        distance: f32,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let count = column.count;
        let list = &self.lists[column.start..column.start + HEADER_BYTES + ENTRY_BYTES * count + 16];
        let heights: HeightScale = bytemuck::pod_read_unaligned(&list[..HEADER_BYTES]);
        let row = |index: usize, first: usize| -> &[u8; 16] {
            list[HEADER_BYTES + index * count + first..].first_chunk().expect("lists are padded")
        };
        // Longer than the true drop by more than the rounding of a distance and of `from`.
        let lowest = |distance: f32| -> u8 {
            heights.byte((from - f64::from(distance) * pace * 1.000_001 - from.abs() * 1e-12) as f32)
        };
        let highest = heights.byte((from + from.abs() * 1e-12) as f32);
        let mut bound = lowest(distance);
        let mut first = 0;
        loop {
            let edge = |edge: usize| [row(3 * edge, first), row(3 * edge + 1, first), row(3 * edge + 2, first)];
            let mut mask = L::inside_edges([edge(0), edge(1), edge(2)], column.u, column.v)
                & L::bytes_at_least(row(BOTTOM_ROW, first), !highest)
                & L::bytes_at_least(row(TOP_ROW, first), bound)
                & ((1 << (count - first).min(16)) - 1);
            while mask != 0 {
                let at = HEADER_BYTES + ROWS * count + 4 * (first + mask.trailing_zeros() as usize);
                bound = lowest(visit(bytemuck::pod_read_unaligned(&list[at..at + 4])));
                mask &= (mask - 1) & L::bytes_at_least(row(TOP_ROW, first), bound);
            }
            first += 16;
            if first >= count || row(TOP_ROW, first)[0] < bound {
                return;
            }
        }
    }
}

/// A triangle with its corners as x, across and up.
type Upright = [DVec3; 3];
