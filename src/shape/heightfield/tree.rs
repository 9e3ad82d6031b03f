//! A heightfield as a tree of boxes with blocks of triangles at its leaves. Both are made when a query asks for them.

use glam::Vec4;

use super::Heightfield;
use super::grid::{Cell, cell_at};
use super::levels::{CHUNK_LEVEL, ChildHeights, child_steps, span};
use crate::bvh::{LEAF, Node, WideTree};
use crate::geometry::Aabb;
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
        // The factors cover the rounding of a sample's coordinate, and that of these products.
        let (scale, [columns, rows]) =
            (self.cells_per_unit.as_vec2(), self.grid.cells.map(|cells| (cells - 1).cast_signed() as f32));
        let factors = Vec4::ONE + Vec4::new(-4.0, -4.0, 4.0, 4.0) * f32::EPSILON;
        let cells: Vec4 = Vec4::from((min, max)) * Vec4::from((scale, scale)) * factors;
        let [left, near, right, far] = cells.min(Vec4::new(columns, rows, columns, rows) + 0.25).to_array();
        Some([[cell_at(left), cell_at(near)], [cell_at(right), cell_at(far)]])
    }

    #[inline(always)]
    pub(super) fn are_few([low, high]: CellRange) -> bool {
        (high[0] - low[0]).max(high[1] - low[1]) < DIRECT_CELLS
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
