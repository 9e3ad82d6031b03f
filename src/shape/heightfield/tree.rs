//! A heightfield as a tree of boxes with blocks of triangles at its leaves. Both are made when a query asks for them.

use glam::Vec4;

use super::Heightfield;
use super::grid::{Cell, SampleGrid};
use super::levels::{CHUNK_CELLS, CHUNK_LEVEL, ChildHeights, child_steps, span};
use crate::bvh::{Block, LEAF, Node, WideTree};
use crate::geometry::{Aabb, UpAxis};
use crate::util::simd::Lanes;

/// A child's number holds its level from this bit up. Below that are the row and the column of its first block.
const LEVEL_SHIFT: u32 = 27;

/// A query that reaches no more cells than this along each axis tests their triangles without asking the tree.
const DIRECT_CELLS: u32 = 4;

/// The cells from one corner to the other, both included.
pub(super) type CellRange = [Cell; 2];

/// The nodes of `LEAF_LEVEL` are its leaves.
#[derive(Clone, Copy)]
pub(super) struct GridTree<'a, const LEAF_LEVEL: u32> {
    field: &'a Heightfield,
    root: u32,
}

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

/// In this form the compiler converts all eight at once.
#[inline(always)]
fn as_floats(words: &[u32; 8]) -> [f32; 8] {
    let mut floats: [f32; 8] = [0.0; 8];
    for (float, &word) in floats.iter_mut().zip(words) {
        *float = word.cast_signed() as f32;
    }
    floats
}

impl Heightfield {
    /// The lowest node that holds a range of cells, as a tree.
    #[inline(always)]
    pub(super) fn tree_over<const LEAF_LEVEL: u32>(&self, [low, high]: CellRange) -> GridTree<'_, LEAF_LEVEL> {
        let mut level: u32 = LEAF_LEVEL + 1;
        while (low[0] ^ high[0]) >> span(level)[0] != 0 || (low[1] ^ high[1]) >> span(level)[1] != 0 {
            level += 1;
        }
        let [wide, deep] = span(level);
        GridTree {
            field: self,
            root: level << LEVEL_SHIFT | self.block_number([low[0] >> wide << wide, low[1] >> deep << deep]),
        }
    }

    pub(super) fn tree(&self) -> GridTree<'_, 0> {
        self.tree_over([[0; 2], self.grid.cells.map(|cells| cells - 1)])
    }

    #[inline(always)]
    fn block_number(&self, [column, row]: Cell) -> u32 {
        row >> 1 << self.column_bits | column >> 1
    }

    /// The first cell of a node or a leaf.
    #[inline(always)]
    pub(super) fn first_cell(&self, child: u32) -> Cell {
        let number: u32 = child & ((1 << LEVEL_SHIFT) - 1);
        [(number & ((1 << self.column_bits) - 1)) << 1, number >> self.column_bits << 1]
    }

    /// The cells under a box, or `None` if the box misses the heightfield.
    #[inline(always)]
    pub(super) fn cells_under(&self, region: &Aabb) -> Option<CellRange> {
        if region.min.cmpgt(self.bounds.max).any() || region.max.cmplt(self.bounds.min).any() {
            return None;
        }
        let (min, max) =
            (self.grid.split(region.min.max(self.bounds.min)).0, self.grid.split(region.max.min(self.bounds.max)).0);
        // The factors cover the rounding of a sample's coordinate.
        let cell = |axis: usize, at: f32, factor: f64| -> u32 {
            ((f64::from(at) * self.cells_per_unit[axis] * factor) as u32).min(self.grid.cells[axis] - 1)
        };
        let (less, more) = (1.0 - f64::from(f32::EPSILON), 1.0 + f64::from(f32::EPSILON));
        Some([[cell(0, min[0], less), cell(1, min[1], less)], [cell(0, max[0], more), cell(1, max[1], more)]])
    }

    #[inline(always)]
    pub(super) fn are_few([low, high]: CellRange) -> bool {
        (high[0] - low[0]).max(high[1] - low[1]) < DIRECT_CELLS
    }

    /// Visits blocks that cover a range of cells, and no more, until `visit` returns false.
    #[inline(always)]
    pub(super) fn for_each_block_in(&self, [low, high]: CellRange, mut visit: impl FnMut(&Block) -> bool) {
        // A block stays within one chunk.
        let length = |axis: usize, at: u32| -> u32 {
            1 + u32::from(at < high[axis] && !(at + 1).is_multiple_of(CHUNK_CELLS[axis]))
        };
        let mut first: Cell = low;
        while first[1] <= high[1] {
            let size: [u32; 2] = [length(0, first[0]), length(1, first[1])];
            if !visit(&self.block(first, size)) {
                return;
            }
            first = if first[0] + size[0] <= high[0] {
                [first[0] + size[0], first[1]]
            } else {
                [low[0], first[1] + size[1]]
            };
        }
    }

    /// The block of a leaf of the tree.
    #[inline(always)]
    pub(super) fn leaf_block(&self, leaf: u32) -> Block {
        let first: Cell = self.first_cell(leaf);
        self.block(first, [(self.grid.cells[0] - first[0]).min(2), (self.grid.cells[1] - first[1]).min(2)])
    }

    /// The triangles of up to 2 x 2 cells of one chunk.
    #[inline(always)]
    fn block(&self, first: Cell, size: [u32; 2]) -> Block {
        let (grid, (chunk, within)) = (&self.grid, self.chunk_at(first));
        let pattern: usize = 4 * usize::from(grid.up == UpAxis::Z)
            + 2 * usize::from(grid.has_anti_diagonal(first))
            + usize::from(grid.has_anti_diagonal([first[0] + 1, first[1]]));
        let xs: [f32; 4] = ((Vec4::new(0.0, 1.0, 2.0, 2.0) + first[0] as f32) * grid.spacing[0]).into();
        let row = |row: u32| [grid.coordinate(1, first[1] + row); 4];
        let (heights, acrosses) = (chunk.block_heights(within, size[1]), [row(0), row(1), row(2)]);
        let mut block = Block { vertices: [bytemuck::cast([xs; 3]); 3], triangles: [0; 8], words: LANE_WORDS[pattern] };
        block.vertices[grid.up.index()] = bytemuck::cast(heights);
        block.vertices[grid.up.across()] = bytemuck::cast(acrosses);
        // By the block's size: all bits set in the lanes that it lacks.
        static SPARE: [[u32; 8]; 4] = {
            const X: u32 = u32::MAX;
            [[0, 0, X, X, X, X, X, X], [0, 0, 0, 0, X, X, X, X], [0, 0, X, X, 0, 0, X, X], [0; 8]]
        };
        let (base, spare) = (grid.first_triangle(first), &SPARE[(size[0] >> 1 | size[1] & 2) as usize & 3]);
        for (lane, triangle) in block.triangles.iter_mut().enumerate() {
            *triangle = (base + LANE_ROWS[lane] * 2 * grid.cells[0] + (lane as u32 & 3)) | spare[lane];
        }
        if chunk.holes.is_some() {
            for (lane, triangle) in block.triangles.iter_mut().enumerate() {
                if chunk.is_hole([within[0] + LANE_COLUMNS[lane], within[1] + LANE_ROWS[lane]]) {
                    *triangle = u32::MAX;
                }
            }
        }
        block
    }
}

impl<const LEAF_LEVEL: u32> WideTree for GridTree<'_, LEAF_LEVEL> {
    type Node = Node;

    #[inline(always)]
    fn root(self) -> u32 {
        self.root
    }

    #[inline(always)]
    fn open<L: Lanes>(self, index: u32) -> Node {
        let (field, grid, level) = (self.field, &self.field.grid, index >> LEVEL_SHIFT);
        let first: Cell = field.first_cell(index);
        let heights: ChildHeights = if LEAF_LEVEL >= CHUNK_LEVEL || level > CHUNK_LEVEL {
            let upper = &field.upper_levels[(level - CHUNK_LEVEL - 1) as usize];
            upper.nodes[upper.index_of(first)]
        } else {
            let (chunk, within) = field.chunk_at(first);
            chunk.node::<L>(level, within)
        };
        let (mut node, tag) = (Node::EMPTY, if level == LEAF_LEVEL + 1 { LEAF } else { (level - 1) << LEVEL_SHIFT });
        // Columns and rows are exact in f32.
        let (steps, [wide, deep]) = (child_steps(level), span(level - 1));
        let (size, cells) = (
            [(1 << wide) as f32, (1 << deep) as f32],
            [L::splat(grid.cells[0] as f32), L::splat(grid.cells[1] as f32)],
        );
        let columns: L = L::load(&as_floats(&steps[0])).mul_add(L::splat(size[0]), L::splat(first[0] as f32));
        let rows: L = L::load(&as_floats(&steps[1])).mul_add(L::splat(size[1]), L::splat(first[1] as f32));
        let (spacing, past_rim) =
            ([L::splat(grid.spacing[0]), L::splat(grid.spacing[1])], (columns - cells[0]).max(rows - cells[1]));
        let right: L = (columns + L::splat(size[0])).min(cells[0]) * spacing[0];
        node.min[0] = past_rim.select_lt(L::splat(0.0), columns * spacing[0], L::splat(f32::INFINITY)).to_array();
        node.max[0] = past_rim.select_lt(L::splat(0.0), right, L::splat(f32::NEG_INFINITY)).to_array();
        let (low, high) =
            ((rows * spacing[1]).to_array(), ((rows + L::splat(size[1])).min(cells[1]) * spacing[1]).to_array());
        let (number, shifts) = (tag | index & ((1 << LEVEL_SHIFT) - 1), [wide - 1, deep - 1 + field.column_bits]);
        for (lane, child) in node.children.iter_mut().enumerate() {
            // A shift of 32 or more only arises for rows past the rim, whose boxes are empty.
            *child = number | steps[0][lane] << shifts[0] | steps[1][lane].wrapping_shl(shifts[1]);
        }
        let (up, across) = (grid.up.index(), grid.up.across());
        (node.min[up], node.max[up], node.min[across], node.max[across]) = (heights.low, heights.high, low, high);
        node
    }

    #[inline(always)]
    fn is_large(self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch(self, _: u32) {}
}
