//! A chunk: up to 64 x 32 cells of a heightfield, with their part of the min-max tree. Edits share whole chunks.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::grid::Cell;
use super::levels::{CHUNK_CELLS, CHUNK_LEVEL, ChildHeights, lane_of, span};
use super::roughness::{ROUGHNESS_CELLS, Roughness, coarse_roughness_of, coarse_samples, coarsen, roughness_of};
use crate::util::simd::{Lanes, prefetch, prefetch_whole};

/// The cells of a node of level 1. Those nodes would take 2 bytes a sample, so they are worked out from the heights.
const PATCH_CELLS: [u32; 2] = [1 << span(1)[0], 1 << span(1)[1]];

/// The chunk's own node and its eight children.
type Nodes = [ChildHeights; 9];
const NODE_FLOATS: usize = size_of::<Nodes>() / size_of::<f32>();
/// The floats before the heights.
const HEADER: usize = NODE_FLOATS + size_of::<Roughness>() / size_of::<f32>();
/// A bit for each cell that is a hole, in a word for each row.
pub(super) type Holes = [u64; CHUNK_CELLS[1] as usize];

/// Cells and samples count from the chunk's first. It has its own copy of the samples that it shares with a neighbour.
#[derive(Clone)]
pub(super) struct Chunk {
    /// The nodes, the roughness, the heights row after row, and the coarse heights. The last column and the last row of
    /// heights are repeated until they fill whole patches, so that no read needs a case for the rim.
    floats: Arc<[f32]>,
    stride: u32,
    rows: u32,
    coarse_roughness: f32,
    /// The lowest and the highest height, those of holes included.
    pub range: [f32; 2],
    pub holes: Option<Arc<Holes>>,
}

/// The part of a chunk that takes longest to work out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChunkRoughness {
    fine: Roughness,
    coarse: f32,
}

/// The samples that a chunk with so many cells stores along each axis.
fn padded_samples(cells: [u32; 2]) -> [usize; 2] {
    [0, 1].map(|axis| cells[axis].next_multiple_of(PATCH_CELLS[axis]) as usize + 1)
}

impl Chunk {
    /// `write_row` takes a row's number and fills its `cells[0] + 1` heights.
    pub fn new(cells: [u32; 2], holes: Option<Arc<Holes>>, write_row: impl FnMut(u32, &mut [f32])) -> Self {
        Self::with_roughness(cells, holes, None, write_row)
    }

    /// As `new`, but measures the roughness only if it is not given.
    pub fn with_roughness(
        cells: [u32; 2],
        holes: Option<Arc<Holes>>,
        roughness: Option<ChunkRoughness>,
        mut write_row: impl FnMut(u32, &mut [f32]),
    ) -> Self {
        let ([stride, rows], [columns, last_row]) = (padded_samples(cells), [cells[0] as usize + 1, cells[1] as usize]);
        let mut floats: Arc<[f32]> =
            std::iter::repeat_n(0.0, HEADER + stride * rows + coarse_samples(stride) * coarse_samples(rows)).collect();
        let (header, heights) = Arc::get_mut(&mut floats).expect("it is new").split_at_mut(HEADER);
        let (heights, coarse) = heights.split_at_mut(stride * rows);
        for (row, heights) in (0..=cells[1]).zip(heights.chunks_exact_mut(stride)) {
            let (own, padding) = heights.split_at_mut(columns);
            write_row(row, own);
            padding.fill(own[columns - 1]);
        }
        for row in last_row + 1..rows {
            heights.copy_within(last_row * stride..(last_row + 1) * stride, row * stride);
        }
        let nodes: Nodes = nodes_over(heights, stride);
        header[..NODE_FLOATS].copy_from_slice(bytemuck::cast_slice(&nodes));
        coarsen(heights, stride, coarse);
        let ChunkRoughness { fine, coarse: coarse_roughness } = roughness.unwrap_or_else(|| ChunkRoughness {
            fine: roughness_of(heights, stride),
            coarse: coarse_roughness_of(heights, stride, coarse),
        });
        header[NODE_FLOATS..].copy_from_slice(fine.as_flattened());
        Self { floats, stride: stride as u32, rows: rows as u32, coarse_roughness, range: nodes[0].range(), holes }
    }

    pub fn roughness(&self) -> ChunkRoughness {
        let fine: Roughness = *bytemuck::from_bytes(bytemuck::cast_slice(&self.floats[NODE_FLOATS..HEADER]));
        ChunkRoughness { fine, coarse: self.coarse_roughness }
    }

    /// The heights from a sample on: the rest of its row, and all that follow.
    #[inline(always)]
    pub fn heights_from(&self, [column, row]: Cell) -> &[f32] {
        &self.floats[HEADER + (row * self.stride + column) as usize..]
    }

    /// The heights of a cell's corners, by row and then column.
    #[inline(always)]
    pub fn corner_heights(&self, [column, row]: Cell) -> [[f32; 2]; 2] {
        let [near, far] = self.corner_rows(column, row).expect("the cell is in the chunk");
        [*near, *far]
    }

    #[inline(always)]
    pub fn corner_rows(&self, column: u32, row: u32) -> Option<[&[f32; 2]; 2]> {
        let first: usize = HEADER + (row * self.stride + column) as usize;
        let heights: &[f32] = self.floats.get(first..)?.get(..self.stride as usize + 2)?;
        Some([heights.first_chunk()?, heights.last_chunk()?])
    }

    /// Asks for the heights of a cell's corners.
    #[inline(always)]
    pub fn prefetch_corners(&self, cell: Cell) {
        let heights: &[f32] = self.heights_from(cell);
        prefetch(heights.as_ptr());
        prefetch(heights.as_ptr().wrapping_add(self.stride as usize));
    }

    /// Three rows of four heights from a sample on. Those of `rows` rows of cells are true,
    /// as far as the chunk's cells go.
    #[inline(always)]
    pub fn block_heights(&self, first: Cell, rows: u32) -> [[f32; 4]; 3] {
        let (heights, stride) = (self.heights_from(first), self.stride as usize);
        let row = |row: u32| -> [f32; 4] {
            let at: usize = row as usize * stride;
            heights[at..at + 4].try_into().expect("it has four")
        };
        [row(0), row(1), row(rows)]
    }

    /// The cell may also count from the heightfield's first.
    #[inline(always)]
    pub fn is_hole(&self, [column, row]: Cell) -> bool {
        self.holes.as_ref().is_some_and(|holes| holes[row as usize % holes.len()] >> (column % u64::BITS) & 1 != 0)
    }

    /// The node of level 1, 2 or 3 that starts at a cell.
    #[inline(always)]
    pub fn node<L: Lanes>(&self, level: u32, first: Cell) -> ChildHeights {
        if level == 1 {
            return self.patch::<L>(first);
        }
        let index: usize = if level == CHUNK_LEVEL { 0 } else { 1 + lane_of(CHUNK_LEVEL, first) };
        bytemuck::cast_slice(&self.floats[..NODE_FLOATS])[index]
    }

    #[inline(always)]
    fn patch<L: Lanes>(&self, first: Cell) -> ChildHeights {
        const EVEN: [u32; 8] = [0, 2, 4, 6, 8, 10, 12, 14];
        const ODD: [u32; 8] = [1, 3, 5, 7, 9, 11, 13, 15];
        let stride: usize = self.stride as usize;
        let heights: &[f32] = &self.heights_from(first)[..4 * stride + 9];
        // First each cell's two corners along a row, then a block's three rows, then its two columns of cells.
        let (mut low, mut high) = ([L::splat(0.0); 5], [L::splat(0.0); 5]);
        for row in 0..5 {
            let samples: &[f32] = &heights[row * stride..][..9];
            let left = L::load(samples.first_chunk().expect("it has nine"));
            let right = L::load(samples.last_chunk().expect("it has nine"));
            (low[row], high[row]) = (left.min(right), left.max(right));
        }
        let low: [L; 2] = [low[0].min(low[1]).min(low[2]), low[2].min(low[3]).min(low[4])];
        let high: [L; 2] = [high[0].max(high[1]).max(high[2]), high[2].max(high[3]).max(high[4])];
        ChildHeights {
            low: L::pick(low, &EVEN).min(L::pick(low, &ODD)).to_array(),
            high: L::pick(high, &EVEN).max(L::pick(high, &ODD)).to_array(),
        }
    }

    /// The ground's height at eight points on grid lines, and its roughness within a cell of each. `u` is whole and
    /// counts along the axis `major`, and `v` along the other. Past the chunk's sides the ground goes straight on.
    #[inline(always)]
    pub fn ground_on_lines<L: Lanes>(&self, major: usize, u: L, v: L, size: [u32; 2]) -> (L, L) {
        let minor: usize = 1 - major;
        let (ground, cell) = self.blend((HEADER as u32, self.stride, size[minor]), major, u, v);
        let (share, steps) =
            (L::splat(1.0 / ROUGHNESS_CELLS as f32), [1.0, (CHUNK_CELLS[0] as usize / ROUGHNESS_CELLS) as f32]);
        let (along, across) = ((u.min(L::splat(size[major] as f32 - 1.0)) * share).floor(), (cell * share).floor());
        let index: L =
            along.mul_add(L::splat(steps[major]), across.mul_add(L::splat(steps[minor]), L::splat(NODE_FLOATS as f32)));
        (ground, L::gather(&self.floats, index))
    }

    /// Asks for what a ray from a cell most likely reads.
    #[inline(always)]
    pub fn prefetch_round(&self, [column, row]: Cell) {
        self.prefetch_coarse();
        let first: usize = HEADER + (row.saturating_sub(3) * self.stride + column) as usize;
        (0..8).for_each(|row| prefetch(self.floats.as_ptr().wrapping_add(first + row * self.stride as usize)));
    }

    /// Asks for the roughness and the coarse heights.
    #[inline(always)]
    pub fn prefetch_coarse(&self) {
        prefetch_whole::<Roughness>(self.floats[NODE_FLOATS..].as_ptr().cast());
        prefetch_whole::<[f32; 17 * 9]>(
            self.floats.as_ptr().wrapping_add(HEADER + (self.stride * self.rows) as usize).cast(),
        );
    }

    /// As `ground_on_lines`, on the coarse grid and in its cells.
    #[inline(always)]
    pub fn coarse_ground_on_lines<L: Lanes>(&self, major: usize, u: L, v: L) -> (L, L) {
        let samples: [u32; 2] =
            [coarse_samples(self.stride as usize) as u32, coarse_samples(self.rows as usize) as u32];
        let grid = (HEADER as u32 + self.stride * self.rows, samples[0], samples[1 - major] - 1);
        (self.blend(grid, major, u, v).0, L::splat(self.coarse_roughness))
    }

    /// Blends the two samples beside each point, in a grid that starts at `start` and is `width` cells across the major
    /// axis. Also gives the `v` of the first of them.
    #[inline(always)]
    fn blend<L: Lanes>(&self, (start, stride, width): (u32, u32, u32), major: usize, u: L, v: L) -> (L, L) {
        let (cell, steps) = (v.max(L::splat(0.0)).min(L::splat(width as f32 - 1.0)).floor(), [1.0, stride as f32]);
        let index: L =
            u.mul_add(L::splat(steps[major]), cell.mul_add(L::splat(steps[1 - major]), L::splat(start as f32)));
        let (near, far) = (L::gather(&self.floats, index), L::gather(&self.floats, index + L::splat(steps[1 - major])));
        ((far - near).mul_add(v - cell, near), cell)
    }

    /// More than a chunk of so many cells takes, with its share of the levels above it.
    pub fn most_bytes(cells: [u32; 2]) -> usize {
        let [stride, rows] = padded_samples(cells);
        (HEADER + stride * rows + coarse_samples(stride) * coarse_samples(rows)) * size_of::<f32>() + 256
    }

    pub fn shares_heights_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.floats, &other.floats)
    }

    pub fn memory_bytes(&self) -> usize {
        const COUNTS: usize = 2 * size_of::<usize>();
        let holes: usize = self.holes.as_ref().map_or(0, |_| COUNTS + size_of::<Holes>());
        size_of::<Self>() + COUNTS + size_of_val(&*self.floats) + holes
    }
}

fn nodes_over(heights: &[f32], stride: usize) -> Nodes {
    let mut nodes: Nodes = [ChildHeights::EMPTY; 9];
    let [wide, deep] = PATCH_CELLS.map(|cells| cells as usize);
    // Three vectors cover the nine samples of a patch's row.
    const { assert!(PATCH_CELLS[0] == 8) };
    for row in (0..heights.len() / stride - 1).step_by(deep) {
        for column in (0..stride - 1).step_by(wide) {
            let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for row in row..=row + deep {
                let samples: &[f32] = &heights[row * stride + column..][..9];
                let [a, b, c] =
                    [Vec4::from_slice(samples), Vec4::from_slice(&samples[4..]), Vec4::from_slice(&samples[5..])];
                (low, high) = (low.min(a.min(b).min(c)), high.max(a.max(b).max(c)));
            }
            let (low, high): (f32, f32) = (low.min_element(), high.max_element());
            let first: Cell = [column as u32, row as u32];
            nodes[1 + lane_of(CHUNK_LEVEL, first)].set(lane_of(2, first), [low, high]);
        }
    }
    for lane in 0..8 {
        let range: [f32; 2] = nodes[1 + lane].range();
        nodes[0].set(lane, range);
    }
    nodes
}
