//! The levels of a heightfield's min-max tree.
//!
//! Level 0 is a block of 2 x 2 cells, whose eight triangles are tested at once. A node of each higher level has eight
//! children: 4 x 2 of them on odd levels, and 2 x 4 on even ones. Only heights are stored, since the grid gives the rest.

use bytemuck::{Pod, Zeroable};

use super::grid::Cell;

/// How many cells a node of a level spans along each axis, as powers of two.
#[inline(always)]
pub(super) const fn span(level: u32) -> [u32; 2] {
    [1 + level + level.div_ceil(2), 1 + level + level / 2]
}

/// A chunk is one node of this level of the tree.
pub(super) const CHUNK_LEVEL: u32 = 3;
pub(super) const CHUNK_CELLS: [u32; 2] = [1 << span(CHUNK_LEVEL)[0], 1 << span(CHUNK_LEVEL)[1]];

/// Where each child of a node is, counted in children: their columns, then their rows.
#[inline(always)]
pub(super) fn child_steps(level: u32) -> &'static [[u32; 8]; 2] {
    static STEPS: [[[u32; 8]; 2]; 2] =
        [[[0, 1, 0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2, 3, 3]], [[0, 1, 2, 3, 0, 1, 2, 3], [0, 0, 0, 0, 1, 1, 1, 1]]];
    &STEPS[level as usize & 1]
}

/// Which child of its node on `level` a cell is in.
pub(super) fn lane_of(level: u32, cell: Cell) -> usize {
    let (own, child) = (span(level), span(level - 1));
    let [column, row] = [0, 1].map(|axis| (cell[axis] & ((1 << own[axis]) - 1)) >> child[axis]);
    (row << (own[0] - child[0]) | column) as usize
}

/// The lowest and highest height in each child of a node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChildHeights {
    pub low: [f32; 8],
    pub high: [f32; 8],
}

impl ChildHeights {
    pub const EMPTY: Self = Self { low: [f32::INFINITY; 8], high: [f32::NEG_INFINITY; 8] };

    pub fn set(&mut self, lane: usize, [low, high]: [f32; 2]) {
        (self.low[lane], self.high[lane]) = (low, high);
    }

    /// The lowest and highest of all.
    pub fn range(&self) -> [f32; 2] {
        [self.low.into_iter().fold(f32::INFINITY, lesser), self.high.into_iter().fold(f32::NEG_INFINITY, greater)]
    }
}

/// `f32::min` also orders NaN, which keeps the compiler from using one instruction for it.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// One level above the chunks, row after row.
#[derive(Clone)]
pub(super) struct UpperLevel {
    level: u32,
    columns: u32,
    pub nodes: Box<[ChildHeights]>,
}

impl UpperLevel {
    pub fn new(level: u32, cells: [u32; 2]) -> Self {
        let [columns, rows] = [0, 1].map(|axis| cells[axis].div_ceil(1 << span(level)[axis]));
        Self { level, columns, nodes: vec![ChildHeights::EMPTY; (columns * rows) as usize].into() }
    }

    /// Where the node over a cell is.
    #[inline(always)]
    pub fn index_of(&self, [column, row]: Cell) -> usize {
        let [wide, deep] = span(self.level);
        ((row >> deep) * self.columns + (column >> wide)) as usize
    }
}
