//! Finds the plane under a point by division, with no search.
//!
//! One point and a group take the same steps, none of them fused, so both give the same bits on every machine.

use std::hint::select_unpredictable;

use glam::DVec2;

use super::Heightfield;
use super::grid::{Cell, SampleGrid};
use super::levels::CHUNK_CELLS;
use crate::geometry::UpAxis;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, Facets, LookupRows, Split};
use crate::util::simd::{Lanes, Portable, prefetch};

/// A point is left to the exact test if a corner's weight is below this, which is many times its error.
const NEAR_EDGE: f32 = 3e-5;
/// Adding this to a cell's number rounds it to an integer, and leaves that in the low bits.
const ROUNDER: f32 = (1 << 23) as f32;

/// A grid in the form that a lookup reads. Each array has the two axes first.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Ruler {
    cells_per_unit: [f32; 4],
    last_cell: [f32; 4],
    spacing: [f32; 4],
    /// 1 if the first cell has the anti-diagonal, and 1 if its neighbours have the other diagonal.
    first_is_anti: u32,
    alternates: u32,
}

impl Ruler {
    pub fn new(grid: &SampleGrid) -> Self {
        let twice = |[x, across]: [f32; 2]| [x, across, x, across];
        Self {
            cells_per_unit: twice(grid.spacing.map(f32::recip)),
            last_cell: twice(grid.cells.map(|cells| (cells - 1) as f32)),
            spacing: twice(grid.spacing),
            first_is_anti: grid.has_anti_diagonal([0, 0]).into(),
            alternates: (grid.has_anti_diagonal([0, 0]) != grid.has_anti_diagonal([1, 0])).into(),
        }
    }

    /// 1 for a cell with the anti-diagonal, and otherwise 0.
    #[inline(always)]
    fn flip(&self, [column, row]: Cell) -> u32 {
        self.first_is_anti ^ (self.alternates & (column ^ row))
    }
}

/// The cells that coordinates are in, or the nearest, as floats and as integers. Near a side it may give the neighbour.
#[inline(always)]
fn cells_at<L: Lanes>(coordinates: L, cells_per_unit: L, last: L) -> (L, [u32; 8]) {
    let marked: L = (coordinates * cells_per_unit - L::splat(0.5)).max(L::splat(0.0)).min(last) + L::splat(ROUNDER);
    let mut cells: [u32; 8] = bytemuck::cast(marked.to_array());
    for cell in &mut cells {
        *cell &= (1 << 23) - 1;
    }
    (marked - L::splat(ROUNDER), cells)
}

/// How far coordinates have come from one sample to another, as a share, and the way between those. That is not quite the
/// spacing, as the samples' coordinates are rounded.
#[inline(always)]
fn shares_between<L: Lanes>([from, to]: [L; 2], spacing: L, at: Split<L>) -> (L, L) {
    let (start, end) = (from * spacing, to * spacing);
    ((at.rounded - start - at.excess).over(end - start), end - start)
}

/// Points in their cells. Both of a cell's triangles run along its diagonal, from the end that has the lower x, and each
/// has a corner of its own. The second triangle is the one whose share of x is the greater.
struct Spots<L> {
    shares: [L; 2],
    /// From that end of the diagonal to the other.
    sizes: [L; 2],
    flips: L,
}

impl Heightfield {
    /// The cell that a point is in, or the nearest one.
    #[inline(always)]
    pub(super) fn locate(&self, point: DVec2) -> Cell {
        // Adding this rounds a number to an integer and leaves that in the low bits, which is quicker than a cast.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let along = |axis: usize| -> u32 {
            let (at, last) = (point[axis] * self.cells_per_unit[axis] - 0.5, f64::from(self.grid.cells[axis] - 1));
            let inside: f64 = if at > 0.0 { at } else { 0.0 };
            ((if inside < last { inside } else { last }) + ROUNDER).to_bits() as u32
        };
        [along(0), along(1)]
    }

    /// The answer is in the first lane.
    #[inline(always)]
    pub(super) fn look_up(&self, Split { rounded, excess }: Split<[f32; 2]>) -> Option<Facets<Portable>> {
        // The first two lanes take an axis each.
        let (ruler, four) = (&self.ruler, |lanes: [f32; 4]| Portable::join(lanes, lanes));
        let both = |[x, across]: [f32; 2]| four([x, across, x, across]);
        let at = Split { rounded: both(rounded), excess: both(excess) };
        let (cell, [column, row, ..]) = cells_at(at.rounded, four(ruler.cells_per_unit), four(ruler.last_cell));
        let flip: usize = ruler.flip([column, row]) as usize & 1;
        static STEPS: [[[f32; 4]; 2]; 2] = [[[0.0; 4], [1.0; 4]], [[0.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 0.0]]];
        let [from, to] = &STEPS[flip];
        let (shares, sizes) = shares_between([cell + four(*from), cell + four(*to)], four(ruler.spacing), at);

        let [near, far] = self.corner_rows::<true>(column, row)?;
        let (near, far) = select_unpredictable(flip == 0, (near, far), (far, near));
        let apart = |[first, second]: [f32; 2]| [Portable::splat(first), Portable::splat(second)];
        let axes = |lanes: Portable| apart([lanes.to_array()[0], lanes.to_array()[1]]);
        let spots = Spots { shares: axes(shares), sizes: axes(sizes), flips: Portable::splat(from[1]) };
        Some(self.facets(&spots, [apart(*near), apart(*far)], [self.grid.first_triangle([column, row]); 8]))
    }

    /// Looks up so many eighths of a group. Only the loop in the middle goes one point at a time.
    #[inline(always)]
    pub(super) fn look_up_group<'a, L: Lanes>(
        &'a self,
        (eighths, rows): (usize, &mut LookupRows<'a>),
        points: impl Fn(usize) -> [Split<L>; 2],
        mut visit: impl FnMut(usize, Facets<L>),
    ) {
        let (ruler, eighths) = (&self.ruler, eighths.min(GROUP / 8));
        for eighth in 0..eighths {
            let [x, across] = points(eighth);
            let (left, columns) = cells_at(x.rounded, L::splat(ruler.cells_per_unit[0]), L::splat(ruler.last_cell[0]));
            let (low, lines) =
                cells_at(across.rounded, L::splat(ruler.cells_per_unit[1]), L::splat(ruler.last_cell[1]));
            let mut flips: [f32; 8] = [0.0; 8];
            for lane in 0..8 {
                flips[lane] = ruler.flip([columns[lane], lines[lane]]).cast_signed() as f32;
            }
            let (one, flip) = (L::splat(1.0), L::load(&flips));
            let along = shares_between([left, left + one], L::splat(ruler.spacing[0]), x);
            let aside = shares_between([low + flip, low + one - flip], L::splat(ruler.spacing[1]), across);
            (rows.cells[0].as_chunks_mut().0[eighth], rows.cells[1].as_chunks_mut().0[eighth]) = (columns, lines);
            rows.floats[eighth] =
                [along.0.to_array(), aside.0.to_array(), along.1.to_array(), aside.1.to_array(), flips];
        }
        if self.may_have_holes {
            self.find_heights::<true>(8 * eighths, rows);
        } else {
            self.find_heights::<false>(8 * eighths, rows);
        }
        for eighth in 0..eighths {
            let [x, across, width, depth, flips] = &rows.floats[eighth];
            let (shares, sizes) = ([L::load(x), L::load(across)], [L::load(width), L::load(depth)]);
            let (flips, half) = (L::load(flips), L::splat(0.5));
            let near: [L; 2] = unzip(&rows.heights[0].as_chunks().0[eighth]);
            let far: [L; 2] = unzip(&rows.heights[1].as_chunks().0[eighth]);
            let heights: [[L; 2]; 2] = [
                [flips.select_lt(half, near[0], far[0]), flips.select_lt(half, near[1], far[1])],
                [flips.select_lt(half, far[0], near[0]), flips.select_lt(half, far[1], near[1])],
            ];
            let mut triangles: [u32; 8] = [0; 8];
            for (lane, at) in (8 * eighth..8 * eighth + 8).enumerate() {
                triangles[lane] = self.grid.first_triangle([rows.cells[0][at], rows.cells[1][at]]);
            }
            visit(eighth, self.facets(&Spots { shares, sizes, flips }, heights, triangles));
        }
    }

    #[inline(always)]
    fn find_heights<'a, const HOLES: bool>(
        &'a self,
        count: usize,
        LookupRows { cells, heights, .. }: &mut LookupRows<'a>,
    ) {
        for at in 0..count.min(GROUP) {
            let [near, far] = self.corner_rows::<HOLES>(cells[0][at], cells[1][at]).unwrap_or([&[f32::NAN; 2]; 2]);
            prefetch(near);
            prefetch(far);
            (heights[0][at], heights[1][at]) = (near, far);
        }
    }

    /// `None` for a hole, if it looks for those.
    #[inline(always)]
    fn corner_rows<const HOLES: bool>(&self, column: u32, row: u32) -> Option<[&[f32; 2]; 2]> {
        let chunk = self.chunk_with(column, row).filter(|chunk| !(HOLES && chunk.is_hole([column, row])))?;
        chunk.corner_rows(column % CHUNK_CELLS[0], row % CHUNK_CELLS[1])
    }

    /// Takes the heights of the cells' corners, from the row that the diagonal starts in, and their first triangles.
    #[inline(always)]
    fn facets<L: Lanes>(&self, spots: &Spots<L>, [near, far]: [[L; 2]; 2], first: [u32; 8]) -> Facets<L> {
        let Spots { shares: [x, across], sizes, flips } = *spots;
        let corner: L = across.select_lt(x, near[1], far[0]);
        let (to_corner, to_end) = (corner - near[0], far[1] - corner);
        let (most, of_end) = (x.max(across), x.min(across));
        let (of_base, of_corner) = (L::splat(1.0) - most, most - of_end);
        let u: L = flips.select_lt(L::splat(0.5), across.select_lt(x, of_end, of_corner), of_base);
        let v: L = across.select_lt(x, of_corner, of_end);
        let mut second: [u32; 8] = first;
        for triangle in &mut second {
            *triangle |= 1;
        }
        Facets {
            inside: L::splat(NEAR_EDGE).lt(of_base.min(of_end).min(of_corner)),
            triangles: across.select_lt(x, L::load(&bytemuck::cast(second)), L::load(&bytemuck::cast(first))),
            base: near[0],
            rise: to_corner * most + to_end * of_end,
            relief: to_corner.abs() + to_end.abs(),
            slope: [
                across.select_lt(x, to_corner, to_end).over(sizes[0]),
                across.select_lt(x, to_end, to_corner).over(sizes[1]),
            ],
            weights: if self.grid.up == UpAxis::Y { [u, v] } else { [v, u] },
        }
    }
}

/// The first of each pair, and the second.
#[inline(always)]
fn unzip<L: Lanes>(pairs: &[&[f32; 2]; 8]) -> [L; 2] {
    let two = |first: usize| -> [f32; 4] { bytemuck::cast([*pairs[first], *pairs[first + 1]]) };
    let table: [L; 2] = [L::join(two(0), two(2)), L::join(two(4), two(6))];
    [L::pick(table, &[0, 2, 4, 6, 8, 10, 12, 14]), L::pick(table, &[1, 3, 5, 7, 9, 11, 13, 15])]
}
