//! How far a chunk's ground can stray from a straight line, between two neighbouring grid lines.
//!
//! Take a line that goes at most one cell sideways between them. A cell's triangles are within a quarter of its twist of
//! the bilinear surface through its corners, and that surface bends along the line by at most another quarter. Where the
//! line passes into the next cell, the fold there adds at most a quarter of the heights' second difference.

use super::levels::{CHUNK_CELLS, greater};

/// One figure serves a square of this many cells a side, and the cells round it.
pub(super) const ROUGHNESS_CELLS: usize = 8;
/// The side of a cell of the coarse grid.
pub(super) const COARSE_CELLS: u32 = 4;
const COLUMNS: usize = CHUNK_CELLS[0] as usize;

pub(super) type Roughness = [[f32; COLUMNS / ROUGHNESS_CELLS]; CHUNK_CELLS[1] as usize / ROUGHNESS_CELLS];

/// `heights` has whole rows of `stride` samples.
pub(super) fn roughness_of(heights: &[f32], stride: usize) -> Roughness {
    let (mut roughness, rows) = (Roughness::default(), heights.len() / stride);
    let row = |row: usize| -> &[f32] { &heights[row * stride..][..stride] };
    for (first, squares) in (0..rows - 1).step_by(ROUGHNESS_CELLS).zip(&mut roughness) {
        // The greatest twist and second difference in each column, over the squares' rows and one more on each side.
        let (mut twists, mut folds) = ([0.0_f32; COLUMNS + 1], [0.0_f32; COLUMNS + 1]);
        for at in first.saturating_sub(1)..(first + ROUGHNESS_CELLS + 2).min(rows) {
            let (here, after) = (row(at), row((at + 1).min(rows - 1)));
            raise(&mut twists, [here, &here[1..], after, &after[1..]]);
            raise(&mut folds[1..], [here, &here[1..], &here[1..], &here[2..]]);
            if (1..rows - 1).contains(&at) {
                raise(&mut folds, [row(at - 1), here, here, after]);
            }
        }
        for (first, square) in (0..stride - 1).step_by(ROUGHNESS_CELLS).zip(squares) {
            let columns = first.saturating_sub(1)..(first + ROUGHNESS_CELLS + 2).min(stride);
            let greatest = |values: &[f32]| values[columns.clone()].iter().copied().fold(0.0, greater);
            *square = 0.5 * greatest(&twists) + 0.25 * greatest(&folds);
        }
    }
    roughness
}

/// Copies every fourth sample to `coarse`.
pub(super) fn coarsen(heights: &[f32], stride: usize, coarse: &mut [f32]) {
    let (step, coarse_stride) = (COARSE_CELLS as usize, coarse_samples(stride));
    for (row, coarse) in heights.chunks(stride).step_by(step).zip(coarse.chunks_mut(coarse_stride)) {
        coarse.iter_mut().zip(row.iter().step_by(step)).for_each(|(coarse, &height)| *coarse = height);
    }
}

/// How far the true ground can stray from a straight line between two neighbouring lines of the coarse grid, anywhere
/// in the chunk.
pub(super) fn coarse_roughness_of(heights: &[f32], stride: usize, coarse: &[f32]) -> f32 {
    let (step, coarse_stride) = (COARSE_CELLS as usize, coarse_samples(stride));
    // The true samples' distance from the bilinear surface through the coarse ones.
    let blend_along = |row: &[f32]| -> [f32; COLUMNS + 1] {
        let mut blended: [f32; COLUMNS + 1] = [row[coarse_stride - 1]; COLUMNS + 1];
        for (part, ends) in blended.chunks_exact_mut(step).zip(row.windows(2)) {
            (0..step).for_each(|at| part[at] = ends[0] + (ends[1] - ends[0]) * (at as f32 / step as f32));
        }
        blended
    };
    let (mut apart, mut near) = ([0.0_f32; COLUMNS + 1], blend_along(&coarse[..coarse_stride]));
    for (band, row) in coarse.chunks(coarse_stride).skip(1).enumerate() {
        let far: [f32; COLUMNS + 1] = blend_along(row);
        for (at, heights) in heights[band * step * stride..].chunks(stride).take(step + 1).enumerate() {
            for ((apart, height), (near, far)) in apart.iter_mut().zip(heights).zip(near.iter().zip(&far)) {
                *apart = greater(*apart, (near + (far - near) * (at as f32 / step as f32) - height).abs());
            }
        }
        near = far;
    }
    let greatest = |values: &[f32]| values.iter().copied().fold(0.0, greater);
    greatest(&apart) + greatest(roughness_of(coarse, coarse_stride).as_flattened())
}

/// How many coarse samples a row or a column of true ones has.
#[inline(always)]
pub(super) fn coarse_samples(samples: usize) -> usize {
    samples / COARSE_CELLS as usize + 1
}

/// Raises each element to the difference between two slopes: that from `a` to `b`, and that from `c` to `d`.
#[inline(always)]
fn raise(greatest: &mut [f32], [a, b, c, d]: [&[f32]; 4]) {
    for ((greatest, (a, b)), (c, d)) in greatest.iter_mut().zip(a.iter().zip(b)).zip(c.iter().zip(d)) {
        *greatest = greater(*greatest, ((b - a) - (d - c)).abs());
    }
}
