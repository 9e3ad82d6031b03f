//! A ray marches over a heightfield's chunks, seven slabs at a step.
//!
//! The axis along which the ray passes more cells is its major axis, and the cells between two grid lines across that
//! axis are a slab. At each such line the ground's height is a blend of two samples, which gives the ray's height over
//! it. Between two lines the ground strays from a straight line by no more than the chunk's roughness there. So only a
//! slab where the ray changes sides, or comes within that roughness, has its triangles tested.
//!
//! The ray first marches in this way over every fourth sample, which is more likely to be in the cache.

use std::hint::select_unpredictable;

use super::Heightfield;
use super::grid::{Cell, cell_at};
use super::levels::{CHUNK_CELLS, CHUNK_LEVEL, greater, lesser};
use super::roughness::COARSE_CELLS;
use super::tree::CellRange;
use crate::bvh::{RaySegment, TraversalRay, WideTree};
use crate::shape::{Corners, walk_along};
use crate::util::bits::{lanes_of, set_bits};
use crate::util::simd::Lanes;

/// A ray that is less certain than this, in cells, walks the tree.
const MAX_ERROR: f32 = 0.125;
const LANES: [f32; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// Eight lines have seven slabs between them.
const SLABS: u32 = 7;

/// A ray in cells. With `u` along the major axis, each other quantity is `value + rate * (u - start)`.
struct GridRay {
    major: usize,
    /// 1 if `u` rises along the ray, and otherwise -1.
    step: f32,
    /// The `u` of the ray's origin, and the cells that it passes in a unit of its time.
    start: f64,
    speed: f64,
    /// The earliest time that matters.
    from: f32,
    minor: Linear,
    height: Linear,
    /// How far a triangle's true crossing may be from the ray's, along either axis, in cells.
    error: f32,
    height_error: f32,
}

#[derive(Clone, Copy)]
struct Linear {
    value: f64,
    rate: f64,
    /// Finite even where the rate is zero.
    inverse: f32,
}

impl Linear {
    #[inline(always)]
    fn new(value: f64, rate: f64) -> Self {
        Self { value, rate, inverse: 1.0 / greater(rate.abs() as f32, 1e-25).copysign(rate as f32) }
    }

    /// Narrows a range of `u` to where a quantity that is `at_zero` at 0 is between two bounds.
    #[inline(always)]
    fn clip(&self, at_zero: f32, [low, high]: [f32; 2], range: [f32; 2]) -> [f32; 2] {
        let (first, second) = ((low - at_zero) * self.inverse, (high - at_zero) * self.inverse);
        [greater(lesser(first, second), range[0]), lesser(greater(first, second), range[1])]
    }
}

impl GridRay {
    /// `None` if the ray is too uncertain. The segment must pass more than a cell.
    #[inline(always)]
    fn new(field: &Heightfield, segment: &RaySegment) -> Option<Self> {
        let (origin, origin_height) = field.grid.split(segment.origin);
        let (slope, rise) = field.grid.split(segment.slope);
        let (origin, slope) = (origin.as_dvec2() * field.cells_per_unit, slope.as_dvec2() * field.cells_per_unit);
        let major = usize::from(slope.y.abs() > slope.x.abs());
        let per_cell: f64 = slope[major].recip();
        // The ray's own error, the rounding of the samples' places, and that of the march's arithmetic.
        let cells: f32 = (field.grid.cells[0].max(field.grid.cells[1]) + 1024) as f32;
        let error: f32 = 2.0 * segment.error * field.cells_per_unit.max_element() as f32 + 2.0 * f32::EPSILON * cells;
        let height = Linear::new(origin_height.into(), f64::from(rise) * per_cell);
        (error < MAX_ERROR).then_some(Self {
            major,
            step: 1.0_f32.copysign(per_cell as f32),
            start: origin[major],
            speed: slope[major],
            from: segment.times[0],
            minor: Linear::new(origin[1 - major], slope[1 - major] * per_cell),
            height,
            error,
            height_error: segment.error + error * height.rate.abs() as f32 + 1e-20,
        })
    }
}

impl Heightfield {
    #[inline(always)]
    pub(super) fn march<L: Lanes, const SORTED: bool>(
        &self,
        ray: &TraversalRay,
        (segment, distance): (RaySegment, f32),
        mut visit: impl FnMut(u32, Corners) -> f32,
    ) {
        let Some(cells @ [low, high]) = self.cells_under(&segment.bounds()) else { return };
        if Self::are_few(cells) {
            self.offer_cells::<L>(ray, cells, segment.times[1], &mut visit);
            return;
        }
        let Some(line) = GridRay::new(self, &segment) else {
            return L::out_of_line(
                #[inline(always)]
                || _ = walk_along::<L, SORTED>(self, ray, (distance, false), visit),
            );
        };
        let mut march_over = |first: Cell, limit: f32| -> f32 {
            L::out_of_line(
                #[inline(always)]
                || self.march_over_chunk::<L, SORTED>((ray, &line), first, limit, &mut visit),
            )
        };
        let (near, far) = self.chunks_at_ends(cells, &segment);
        if high[0] / CHUNK_CELLS[0] - low[0] / CHUNK_CELLS[0] > 1
            || high[1] / CHUNK_CELLS[1] - low[1] / CHUNK_CELLS[1] > 1
        {
            let boxes = ray.box_test::<L>();
            return self.tree_over::<CHUNK_LEVEL>(cells).nearest_first::<L, true>(
                segment.times[1],
                #[inline(always)]
                |node, limit| boxes.enter(node, limit),
                #[inline(always)]
                |leaf, limit| march_over(self.first_cell(leaf), limit),
            );
        }
        // Up to 2 x 2 chunks, nearest first.
        let (mut limit, has_two) = (segment.times[1], [near[0] != far[0], near[1] != far[1]]);
        for chunk in lanes_of(
            1 | u32::from(has_two[0]) << 1 | u32::from(has_two[1]) << 2 | u32::from(has_two[0] & has_two[1]) << 3,
        ) {
            limit = march_over([[near[0], far[0]][chunk & 1], [near[1], far[1]][chunk >> 1 & 1]], limit);
            if limit < 0.0 {
                return;
            }
        }
    }

    /// The first cells of the chunks at the corner of a range where a segment starts, and at the opposite one.
    #[inline(always)]
    fn chunks_at_ends(&self, [low, high]: CellRange, segment: &RaySegment) -> (Cell, Cell) {
        let slope = self.grid.split(segment.slope).0;
        let ends = |axis: usize| -> (u32, u32) {
            let (low, high) = (low[axis] & !(CHUNK_CELLS[axis] - 1), high[axis] & !(CHUNK_CELLS[axis] - 1));
            select_unpredictable(slope[axis] < 0.0, (high, low), (low, high))
        };
        ([ends(0).0, ends(1).0], [ends(0).1, ends(1).1])
    }

    /// Takes the ray's time limit and returns it anew, or a negative one to stop.
    #[inline(always)]
    fn march_over_chunk<L: Lanes, const SORTED: bool>(
        &self,
        (ray, line): (&TraversalRay, &GridRay),
        first: Cell,
        mut limit: f32,
        visit: &mut impl FnMut(u32, Corners) -> f32,
    ) -> f32 {
        let (chunk, size, major, minor) =
            (self.chunk_at(first).0, Self::chunk_size(&self.grid, first), line.major & 1, !line.major & 1);
        let (length, width, [low, high]) = (size[major] as f32, size[minor] as f32, chunk.range);
        chunk.prefetch_coarse();
        // From here on, cells count from the chunk's first.
        let ahead: f64 = f64::from(first[major]) - line.start;
        let minor_at_zero = (line.minor.value + line.minor.rate * ahead - f64::from(first[minor])) as f32;
        let height_at_zero = (line.height.value + line.height.rate * ahead) as f32;
        let height_error: f32 = line.height_error + 8.0 * f32::EPSILON * greater(-low, high);
        let u_at = |time: f32| (f64::from(time) * line.speed - ahead) as f32;

        let (from, to) = (u_at(line.from), u_at(limit));
        let mut range: [f32; 2] =
            [greater(lesser(from, to) - line.error, 0.0), lesser(greater(from, to) + line.error, length)];
        range = line.minor.clip(minor_at_zero, [-2.0 * line.error, width + 2.0 * line.error], range);
        range = line.height.clip(height_at_zero, [low - 2.0 * height_error, high + 2.0 * height_error], range);
        if range[0] > range[1] {
            return limit;
        }
        // A crossing on a grid line belongs to the slabs on both sides.
        let slabs: [u32; 2] =
            [cell_at(greater(range[0] - line.error, 0.0)), cell_at(range[1] + line.error).min(size[major] - 1)];
        // A sideways error costs at most the steepest slope, which is at most the chunk's range in one cell.
        let tolerance = L::splat(height_error + 2.0 * line.error * (high - low));
        let (minor_rate, rise) = (line.minor.rate as f32, line.height.rate as f32);
        let is_past = |u: f32, limit: f32| limit < 0.0 || (u - u_at(limit)) * line.step > line.error;

        // A short way takes one step as it is, and so is not worth a step on the coarse grid.
        let is_short: bool = slabs[1] - slabs[0] < SLABS;
        let coarse_slabs: [u32; 2] = if is_short { [0, 0] } else { [slabs[0] / COARSE_CELLS, slabs[1] / COARSE_CELLS] };
        march_slabs::<L, SORTED>(
            coarse_slabs,
            line.step,
            #[inline(always)]
            |lines| {
                if is_short {
                    return (L::splat(0.0), tolerance);
                }
                let u: L = lines * L::splat(COARSE_CELLS as f32);
                let v: L = u.mul_add(L::splat(minor_rate), L::splat(minor_at_zero));
                let (ground, roughness) =
                    chunk.coarse_ground_on_lines(major, lines, v * L::splat(1.0 / COARSE_CELLS as f32));
                (u.mul_add(L::splat(rise), L::splat(height_at_zero)) - ground, roughness + tolerance)
            },
            #[inline(always)]
            |coarse| {
                let part: [u32; 2] =
                    [(coarse * COARSE_CELLS).max(slabs[0]), ((coarse + 1) * COARSE_CELLS - 1).min(slabs[1])];
                march_slabs::<L, SORTED>(
                    if is_short { slabs } else { part },
                    line.step,
                    #[inline(always)]
                    |u| {
                        let v: L = u.mul_add(L::splat(minor_rate), L::splat(minor_at_zero));
                        let (ground, roughness) = chunk.ground_on_lines(major, u, v, size);
                        (u.mul_add(L::splat(rise), L::splat(height_at_zero)) - ground, roughness + tolerance)
                    },
                    #[inline(always)]
                    |slab| {
                        let sides = [slab as f32, slab as f32 + 1.0].map(|u| minor_at_zero + minor_rate * u);
                        let cell = |v: f32| first[minor] + cell_at(lesser(greater(v, 0.0), width - 0.5));
                        let least: u32 = cell(lesser(sides[0], sides[1]) - 2.0 * line.error);
                        let most: u32 = cell(greater(sides[0], sides[1]) + 2.0 * line.error);
                        let at: u32 = first[major] + slab;
                        let cells: CellRange =
                            select_unpredictable(major == 0, [[at, least], [at, most]], [[least, at], [most, at]]);
                        limit = L::out_of_line(
                            #[inline(always)]
                            || self.offer_cells::<L>(ray, cells, limit, visit),
                        );
                        // Out of order, the end of the ray says nothing of the slabs that are left.
                        if SORTED { !is_past(slab as f32 + greater(line.step, 0.0), limit) } else { limit >= 0.0 }
                    },
                )
            },
        );
        limit
    }
}

/// Visits those of a range of slabs in which the ray may meet the ground, until `visit` returns false, and then returns
/// false itself. `step` is 1 or -1. For eight grid lines, `over_ground` gives the ray's height over the ground, and how
/// far the ground may stray from a straight line on the way to the next.
#[inline(always)]
fn march_slabs<L: Lanes, const SORTED: bool>(
    [lowest, highest]: [u32; 2],
    step: f32,
    over_ground: impl Fn(L) -> (L, L),
    mut visit: impl FnMut(u32) -> bool,
) -> bool {
    let (zero, ends) = (L::splat(0.0), [lowest as f32, highest as f32 + 1.0]);
    let (count, is_backwards) = (highest + 1 - lowest, step < 0.0);
    let mut lines: L =
        L::load(&LANES).mul_add(L::splat(step), L::splat(select_unpredictable(is_backwards, ends[1], ends[0])));
    let mut done: u32 = 0;
    while done < count {
        // Lines past the end repeat the last, so that they touch no further memory.
        let (over, roughness) = over_ground(lines.max(L::splat(ends[0])).min(L::splat(ends[1])));
        let after: L = L::pick([over; 2], &[1, 2, 3, 4, 5, 6, 7, 7]);
        let gap: L = over.min(after).max(zero - over.max(after));
        let near: u32 = gap.le(roughness) & ((1 << (count - done).min(SLABS)) - 1);
        // Where any hit will do, a slab in which the ray changes sides is the best guess.
        let likely: u32 = if SORTED { near } else { near & gap.le(zero) };
        for bit in set_bits::<16>(likely | (near ^ likely) << 8) {
            let passed: u32 = done + (bit as u32 & 7);
            if !visit(select_unpredictable(is_backwards, highest - passed, lowest + passed)) {
                return false;
            }
        }
        (lines, done) = (lines + L::splat(step * SLABS as f32), done + SLABS);
    }
    true
}
