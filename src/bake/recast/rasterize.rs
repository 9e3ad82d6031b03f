//! Finds the span of voxels that a triangle fills in each column.
//!
//! These are the spans of Recast's rasteriser, which clips a polygon anew for each column and is half of an indoor
//! level's bake. Here a row is cut once, and each of its sides is then read off where it crosses into the next column.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::bridge::{FIELD_HEIGHT, Solid};
use crate::bake::column_heights::ColumnHeights;
use crate::util::maths::SameBits;

/// So little of a cell or voxel is rounding, not geometry.
const GRAZE: f64 = 1e-6;
/// How many spans go to Recast at a time.
const BATCH: usize = 1024;

pub(super) struct Rasterizer<Sink> {
    width: i32,
    sink: Sink,
    heights: ColumnHeights,
    solids: Vec<Solid>,
}

impl<Sink: FnMut(&[Solid])> Rasterizer<Sink> {
    pub fn new(width: i32, sink: Sink) -> Self {
        Self { width, sink, heights: ColumnHeights::new(width), solids: Vec::with_capacity(2 * BATCH) }
    }

    /// The corners are in cells from the field's corner.
    pub fn add(&mut self, mut corners: [DVec3; 3], area: u8) {
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if corners[first].z > corners[second].z {
                corners.swap(first, second);
            }
        }
        let [a, b, c] = corners;
        let (first, last) = self.cells_between(a.z, c.z);
        if first == last {
            return self.add_row(first, &corners.map(DVec3::xy), area);
        }
        let slope = |from: DVec3, to: DVec3| (to.xy() - from.xy()) / (to.z - from.z);
        let (long, near, far) = (slope(a, c), slope(a, b), slope(b, c));
        // Where the long side and the other two cross a line strictly between the ends.
        let crossings = |z: f64| [a.xy() + long * (z - a.z), b.xy() + if z < b.z { near } else { far } * (z - b.z)];
        let mut front = if first < 0 { crossings(0.0) } else { [a.xy(); 2] };
        for row in first.max(0)..=last.min(self.width - 1) {
            let (start, end) = (f64::from(row), f64::from(row + 1));
            let back = if row == last { [c.xy(); 2] } else { crossings(end) };
            let mut outline = ArrayVec::<_, 5>::from_iter([back[1], back[0], front[0], front[1]]);
            if (start..=end).contains(&b.z) {
                outline.push(b.xy());
            }
            self.add_row(row, &outline, area);
            front = back;
        }
    }

    pub fn finish(mut self) {
        (self.sink)(&self.solids);
    }

    /// The first and last cell that an interval enters. Those outside the field count as -1 or its width.
    fn cells_between(&self, low: f64, high: f64) -> (i32, i32) {
        let first = cell_of(low + GRAZE, self.width);
        (first, cell_of(high - GRAZE, self.width).max(first))
    }

    /// `outline` is the convex part of a triangle that is in the row, as x and height.
    fn add_row(&mut self, row: i32, outline: &[DVec2], area: u8) {
        let (low, high) = outline.iter().fold((outline[0], outline[0]), |(low, high), &p| (low.min(p), high.max(p)));
        let (first, last) = self.cells_between(low.x, high.x);
        // In a level row every column is alike.
        if first == last || low.y == high.y {
            for column in first.max(0)..=last.min(self.width - 1) {
                self.emit(row, column, DVec2::new(low.y, high.y), area);
            }
        } else {
            let width = self.width;
            self.heights.trace(outline, |x| cell_of(x, width).clamp(first, last));
            (first..=last).for_each(|column| self.emit(row, column, self.heights.get(column), area));
            self.heights.clear(first, last);
        }
        if self.solids.len() >= BATCH {
            (self.sink)(&self.solids);
            self.solids.clear();
        }
    }

    fn emit(&mut self, row: i32, column: i32, heights: DVec2, area: u8) {
        let (low, high, top) = (heights.x, heights.y, f64::from(FIELD_HEIGHT));
        if row.min(column) >= 0 && row.max(column) < self.width && high >= 0.0 && low <= top {
            let bottom = (low + GRAZE) as u32;
            let top = ((high.fmin(top) + (1.0 - GRAZE)) as u32).max(bottom + 1);
            self.solids.push(Solid::new([column as u16, row as u16], bottom, top, area));
        }
    }
}

fn cell_of(coordinate: f64, width: i32) -> i32 {
    ((coordinate + 1.0) as i32).clamp(0, width + 1) - 1
}
