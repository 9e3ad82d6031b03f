//! Makes the triangles of up to 2 x 2 cells as a block, when a query needs them.

use glam::Vec4;

use super::Heightfield;
use super::chunk::Chunk;
use super::grid::{Cell, SampleGrid};
use super::levels::CHUNK_CELLS;
use super::tree::CellRange;
use crate::bvh::{Block, TraversalRay};
use crate::geometry::UpAxis;
use crate::shape::Corners;
use crate::util::bits::lanes_of;
use crate::util::simd::Lanes;

/// A block's lanes hold its four cells row after row, each with both its triangles.
const LANE_COLUMNS: [u32; 8] = [0, 0, 1, 1, 0, 0, 1, 1];
const LANE_ROWS: [u32; 8] = [0, 0, 0, 0, 1, 1, 1, 1];

/// A block's vertices are three rows of four samples. These are its lanes' words, by whether Z is up, whether the first
/// cell has the anti-diagonal, and whether the cells beside it have.
static LANE_WORDS: [[u16; 8]; 8] = {
    let mut table = [[0; 8]; 8];
    let mut at: usize = 0;
    while at < 8 * 8 {
        let (pattern, lane) = (at / 8, at % 8);
        let up: UpAxis = if pattern & 4 != 0 { UpAxis::Z } else { UpAxis::Y };
        let is_anti: bool = pattern & if LANE_COLUMNS[lane] == LANE_ROWS[lane] { 2 } else { 1 } != 0;
        let [a, b, c] = SampleGrid::corner_steps(up, is_anti, lane & 1 != 0);
        let first: u32 = 4 * LANE_ROWS[lane] + LANE_COLUMNS[lane];
        table[pattern][lane] =
            Block::lane_word([first + 4 * a[1] + a[0], first + 4 * b[1] + b[0], first + 4 * c[1] + c[0]]);
        at += 1;
    }
    table
};

/// Visits the first cell and the size of blocks that cover a range of cells, and no more, until `visit` returns false.
#[inline(always)]
fn for_each_part([low, high]: CellRange, mut visit: impl FnMut(Cell, [u32; 2]) -> bool) {
    // A block stays within one chunk.
    let length = |axis: usize, at: u32| -> u32 {
        1 + u32::from((at < high[axis]) & !(at + 1).is_multiple_of(CHUNK_CELLS[axis]))
    };
    let mut first: Cell = low;
    while first[1] <= high[1] {
        let size: [u32; 2] = [length(0, first[0]), length(1, first[1])];
        if !visit(first, size) {
            return;
        }
        first = std::hint::select_unpredictable(
            first[0] + size[0] <= high[0],
            [first[0] + size[0], first[1]],
            [low[0], first[1] + size[1]],
        );
    }
}

/// A bit for each lane of a block that has a triangle. `first` counts from the chunk's first cell.
#[inline(always)]
fn lanes_in_use(chunk: &Chunk, first: Cell, size: [u32; 2]) -> u32 {
    let lanes: u32 = [0x03, 0x0f, 0x33, 0xff][(size[0] >> 1 | size[1] & 2) as usize & 3];
    if chunk.holes.is_none() {
        return lanes;
    }
    let is_hole = |&lane: &usize| chunk.is_hole([first[0] + LANE_COLUMNS[lane], first[1] + LANE_ROWS[lane]]);
    (0..8).step_by(2).filter(is_hole).fold(lanes, |lanes, lane| lanes & !(3 << lane))
}

impl Heightfield {
    /// Visits blocks that cover a range of cells, and no more, until `visit` returns false.
    #[inline(always)]
    pub(super) fn for_each_block_in(&self, cells: CellRange, mut visit: impl FnMut(&Block) -> bool) {
        for_each_part(
            cells,
            #[inline(always)]
            |first, size| visit(&self.block(first, size)),
        );
    }

    /// The block of a leaf of the tree.
    #[inline(always)]
    pub(super) fn leaf_block(&self, leaf: u32) -> Block {
        let first: Cell = self.first_cell(leaf);
        self.block(first, [(self.grid.cells[0] - first[0]).min(2), (self.grid.cells[1] - first[1]).min(2)])
    }

    /// Offers the triangles of some cells that a ray may cross. Takes the ray's time limit and returns it anew, or a
    /// negative one to stop.
    #[inline(always)]
    pub(super) fn offer_cells<L: Lanes>(
        &self,
        ray: &TraversalRay,
        cells: CellRange,
        mut limit: f32,
        visit: &mut impl FnMut(u32, Corners) -> f32,
    ) -> f32 {
        for_each_part(
            cells,
            #[inline(always)]
            |first, size| {
                let (chunk, within) = self.chunk_at(first);
                let (vertices, words) =
                    (self.vertices(first, chunk.block_heights(within, size[1])), self.lane_words(first));
                let found = ray.candidates_among::<L>(&vertices, (words, lanes_in_use(chunk, within, size)), limit);
                for lane in lanes_of(found.lanes) {
                    let distance: f32 =
                        visit(self.triangle_in(first, lane), Block::corners_among(&vertices, words[lane]));
                    limit = if distance < 0.0 { distance } else { ray.time(distance) };
                    if limit < 0.0 {
                        return false;
                    }
                }
                true
            },
        );
        limit
    }

    #[inline(always)]
    fn lane_words(&self, first: Cell) -> &'static [u16; 8] {
        &LANE_WORDS[4 * usize::from(self.grid.up == UpAxis::Z)
            + 2 * usize::from(self.grid.has_anti_diagonal(first))
            + usize::from(self.grid.has_anti_diagonal([first[0] + 1, first[1]]))]
    }

    #[inline(always)]
    fn triangle_in(&self, first: Cell, lane: usize) -> u32 {
        self.grid.first_triangle(first) + (lane as u32 >> 2) * 2 * self.grid.cells[0] + (lane as u32 & 3)
    }

    /// Those of a block, by axis.
    #[inline(always)]
    fn vertices(&self, first: Cell, heights: [[f32; 4]; 3]) -> [[f32; 12]; 3] {
        let grid: &SampleGrid = &self.grid;
        let xs: [f32; 4] = ((Vec4::new(0.0, 1.0, 2.0, 2.0) + first[0].cast_signed() as f32) * grid.spacing[0]).into();
        let row = |row: u32| [grid.coordinate(1, first[1] + row); 4];
        let mut vertices: [[f32; 12]; 3] = [bytemuck::cast([xs; 3]); 3];
        vertices[grid.up.index()] = bytemuck::cast(heights);
        vertices[grid.up.across()] = bytemuck::cast([row(0), row(1), row(2)]);
        vertices
    }

    /// The triangles of up to 2 x 2 cells of one chunk.
    #[inline(always)]
    fn block(&self, first: Cell, size: [u32; 2]) -> Block {
        let (chunk, within) = self.chunk_at(first);
        let vertices: [[f32; 12]; 3] = self.vertices(first, chunk.block_heights(within, size[1]));
        let mut block = Block { vertices, triangles: [0; 8], words: *self.lane_words(first) };
        let in_use: u32 = lanes_in_use(chunk, within, size);
        for (lane, triangle) in block.triangles.iter_mut().enumerate() {
            *triangle = self.triangle_in(first, lane) | (in_use >> lane & 1).wrapping_sub(1);
        }
        block
    }
}
