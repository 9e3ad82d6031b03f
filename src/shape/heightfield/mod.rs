//! Terrain as a grid of heights. It stores no triangle: each is made from the grid when a query needs it, with the
//! very corners that a mesh of the same triangles would have. So the exact tests give the same answers on both.
//!
//! | Query | How it finds its triangles |
//! |---|---|
//! | A clamp | By division. A point well inside that one triangle needs only its plane |
//! | A shape or a ray that reaches at most 4 x 4 cells | It takes those cells |
//! | A larger shape, or a tile | Through a min-max tree, from the lowest node that holds it |
//! | A longer ray | The tree gives the chunks, which edits share, and the ray marches over each |

mod blocks;
mod chunk;
mod edit;
mod grid;
mod levels;
mod lookup;
mod march;
mod probe;
mod roughness;
mod saved;
mod tree;

use std::sync::Arc;

use glam::DVec2;

use super::{Arrays, Corners, Facets, LookupRows, Shape, Split};
use crate::bvh::{Block, BvhBox, Node, TraversalRay, VerticalRay, WideTree, boxes_of};
use crate::error::Result;
use crate::geometry::{Aabb, UpAxis};
use crate::util::bits::lanes_of;
use crate::util::maths::SameBits;
use crate::util::overdraft::fallibly;
use crate::util::simd::{Lanes, Portable};
use crate::util::storage::check_room;
use chunk::Chunk;
use grid::Cell;
pub(crate) use grid::SampleGrid;
pub use grid::{Diagonal, GridRect};
use levels::{CHUNK_CELLS, CHUNK_LEVEL, UpperLevel, lane_of, span};
use lookup::Ruler;

/// The most that a cell's length may be over its width, for a clamp in a world to be a lookup.
const MAX_ASPECT: f32 = 1e4;

#[derive(Clone)]
pub(crate) struct Heightfield {
    grid: SampleGrid,
    /// The inverse of the spacing.
    cells_per_unit: DVec2,
    ruler: Ruler,
    /// An edit shares the rows that it leaves alone, so it need not count a reference to every chunk.
    chunk_rows: Box<[Arc<[Chunk]>]>,
    /// From the level above the chunks up to the root.
    upper_levels: Box<[UpperLevel]>,
    /// How many bits a block's column takes.
    column_bits: u32,
    /// Holes do not shrink it.
    bounds: Aabb,
    /// It stays set when holes are filled.
    may_have_holes: bool,
}

impl Heightfield {
    /// The grid must be regular. `read` fills a slice with the heights from a sample on, along its row.
    pub fn new(grid: SampleGrid, read: impl Fn(Cell, &mut [f32])) -> Result<Self> {
        Self::of_chunks(grid, |first, size| {
            Chunk::new(size, None, |row, heights| read([first[0], first[1] + row], heights))
        })
    }

    /// `make` takes a chunk's first cell and its size.
    fn of_chunks(grid: SampleGrid, make: impl Fn(Cell, [u32; 2]) -> Chunk) -> Result<Self> {
        // A chunk's allocation cannot report failure, so find out first whether there is room for them all.
        let chunks: usize = (0..2).map(|axis| grid.cells[axis].div_ceil(CHUNK_CELLS[axis]) as usize).product();
        check_room(chunks * Chunk::most_bytes(Self::chunk_size(&grid, [0; 2])))?;
        let starts = |axis: usize| (0..grid.cells[axis]).step_by(CHUNK_CELLS[axis] as usize);
        let chunk = |first: Cell| make(first, Self::chunk_size(&grid, first));
        let is_needed = |level: &u32| (0..2).any(|axis| grid.cells[axis] > 1 << span(level - 1)[axis]);
        fallibly(|| {
            let mut field = Self {
                grid,
                cells_per_unit: DVec2::from(grid.spacing.map(f64::from)).recip(),
                ruler: Ruler::new(&grid),
                chunk_rows: starts(1).map(|row| starts(0).map(|column| chunk([column, row])).collect()).collect(),
                upper_levels: (CHUNK_LEVEL + 1..)
                    .take_while(is_needed)
                    .map(|level| UpperLevel::new(level, grid.cells))
                    .collect(),
                column_bits: grid.cells[0].div_ceil(2).next_power_of_two().ilog2(),
                bounds: Aabb::EMPTY,
                may_have_holes: false,
            };
            starts(1).for_each(|row| starts(0).for_each(|column| field.refit_above([column, row])));
            Ok(field)
        })
    }

    pub fn grid(&self) -> &SampleGrid {
        &self.grid
    }

    /// The cells along each axis of the chunk that starts at `first`.
    #[inline(always)]
    fn chunk_size(grid: &SampleGrid, first: Cell) -> [u32; 2] {
        [(grid.cells[0] - first[0]).min(CHUNK_CELLS[0]), (grid.cells[1] - first[1]).min(CHUNK_CELLS[1])]
    }

    /// The chunk that has a cell, and the cell's place in it.
    #[inline(always)]
    fn chunk_at(&self, [column, row]: Cell) -> (&Chunk, Cell) {
        let chunk: &Chunk = self.chunk_with(column, row).expect("the cell is in the grid");
        (chunk, [column % CHUNK_CELLS[0], row % CHUNK_CELLS[1]])
    }

    #[inline(always)]
    fn chunk_with(&self, column: u32, row: u32) -> Option<&Chunk> {
        self.chunk_rows.get((row / CHUNK_CELLS[1]) as usize)?.get((column / CHUNK_CELLS[0]) as usize)
    }

    /// Brings the upper levels, the bounds and `may_have_holes` up to date with the chunk that starts at `first`.
    fn refit_above(&mut self, first: Cell) {
        self.may_have_holes |= self.chunk_at(first).0.holes.is_some();
        let mut range: [f32; 2] = self.chunk_at(first).0.range;
        for (level, upper) in (CHUNK_LEVEL + 1..).zip(&mut self.upper_levels) {
            let node = &mut upper.nodes[upper.index_of(first)];
            node.set(lane_of(level, first), range);
            range = node.range();
        }
        let (min, max) = (self.grid.position([0; 2], range[0]), self.grid.position(self.grid.cells, range[1]));
        self.bounds = Aabb { min: min.into(), max: max.into() };
    }

    fn height(&self, sample: Cell) -> f32 {
        // The last column and row of samples start no cell.
        let cell: Cell = [0, 1].map(|axis| sample[axis].min(self.grid.cells[axis] - 1));
        let (chunk, within) = self.chunk_at(cell);
        chunk.corner_heights(within)[(sample[1] - cell[1]) as usize][(sample[0] - cell[0]) as usize]
    }

    fn is_hole(&self, cell: Cell) -> bool {
        let (chunk, within) = self.chunk_at(cell);
        chunk.is_hole(within)
    }
}

impl Shape for Heightfield {
    #[inline(always)]
    fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    fn triangle_count(&self) -> usize {
        self.grid.triangle_count()
    }

    fn vertex_indices(&self, triangle: u32) -> [u32; 3] {
        self.grid.vertex_indices(triangle)
    }

    fn arrays(&self) -> Result<Arrays> {
        self.grid.arrays(|sample| self.height(sample), |cell| self.is_hole(cell))
    }

    fn memory_bytes(&self) -> usize {
        let chunks: usize = self.chunk_rows.iter().flat_map(|row| row.iter()).map(Chunk::memory_bytes).sum();
        let nodes: usize = self.upper_levels.iter().map(|level| size_of_val(&*level.nodes)).sum();
        // A row has two reference counts, which are as large as the pointer to it.
        chunks + nodes + 2 * size_of_val(&*self.chunk_rows) + size_of_val(&*self.upper_levels)
    }

    fn boxes(&self, max_depth: u32) -> Vec<BvhBox> {
        boxes_of(self.tree(), max_depth)
    }

    #[inline(always)]
    fn walk<L: Lanes, const SORTED: bool>(
        &self,
        mut limit: f32,
        reach: impl FnOnce() -> Aabb,
        enter: impl Fn(&Node, L) -> (L, u32),
        mut visit: impl FnMut(&Block, f32) -> f32,
    ) {
        let Some(cells) = self.cells_under(&reach()) else { return };
        if Self::are_few(cells) {
            return self.for_each_block_in(
                cells,
                #[inline(always)]
                |block| {
                    limit = visit(block, limit);
                    limit >= 0.0
                },
            );
        }
        self.tree_over::<0>(cells).nearest_first::<L, SORTED>(
            limit,
            enter,
            #[inline(always)]
            |leaf, limit| visit(&self.leaf_block(leaf), limit),
        );
    }

    fn for_each_triangle(&self, keep: impl FnMut(&Node) -> u32, mut visit: impl FnMut(u32, Corners) -> bool) {
        self.tree().for_each_leaf(keep, |leaf| {
            let block: Block = self.leaf_block(leaf);
            block.lanes().all(|lane| visit(block.triangles[lane], block.corners(lane)))
        });
    }

    /// Reads the grid row after row, which is the order of the indices.
    fn list_triangles(&self, keep: impl FnMut(&Node) -> u32, list: &mut Vec<(u32, Corners)>) {
        let mut leaves: Vec<u32> = Vec::new();
        self.tree().for_each_leaf(keep, |leaf| {
            leaves.push(leaf);
            true
        });
        leaves.sort_unstable();
        list.reserve(8 * leaves.len());
        for strip in leaves.chunk_by(|a, b| a >> self.column_bits == b >> self.column_bits) {
            let two_from = |axis: usize, leaf: u32| (self.first_cell(leaf)[axis]..self.grid.cells[axis]).take(2);
            for row in two_from(1, strip[0]) {
                for cell in strip.iter().flat_map(|&leaf| two_from(0, leaf)).map(|column| [column, row]) {
                    let ((chunk, within), first) = (self.chunk_at(cell), self.grid.first_triangle(cell));
                    if !chunk.is_hole(within) {
                        let heights: [[f32; 2]; 2] = chunk.corner_heights(within);
                        list.push((first, self.grid.corners(cell, false, heights)));
                        list.push((first + 1, self.grid.corners(cell, true, heights)));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn cast_ray<L: Lanes, const SORTED: bool>(
        &self,
        ray: &TraversalRay,
        (distance, takes_any_hit): (f32, bool),
        visit: impl FnMut(u32, Corners) -> f32,
    ) -> bool {
        let Some(segment) = ray.clip(&self.bounds, distance) else { return false };
        if takes_any_hit && self.is_surely_crossed::<L>(&segment) {
            return true;
        }
        self.march::<L, SORTED>(ray, (segment, distance), visit);
        false
    }

    #[inline(always)]
    fn prefetch_ray(&self, origin: [f32; 3]) {
        let (chunk, within) = self.chunk_at(self.locate(self.grid.split(origin.into()).0.as_dvec2()));
        chunk.prefetch_round(within);
    }

    fn cast_down_tolerance(&self) -> Option<f32> {
        // Turned in a world, very long cells leave f64 unable to tell which of two triangles a line is in.
        let [x, across] = self.grid.spacing;
        (x.fmax(across) <= MAX_ASPECT * x.fmin(across)).then_some(x.fmin(across) / 1024.0)
    }

    #[inline(always)]
    fn cast_down<L: Lanes>(
        &self,
        (point, ray, up): (DVec2, &VerticalRay, UpAxis),
        _: f32,
        mut visit: impl FnMut(u32, Corners) -> f32,
    ) -> bool {
        // Rounding moves neither a sample nor the point by a quarter of a cell.
        let margin: DVec2 = DVec2::from(self.grid.spacing.map(f64::from)) * 0.25;
        self.for_each_block_in(
            [self.locate(point - margin), self.locate(point + margin)],
            #[inline(always)]
            |block| {
                for lane in lanes_of(ray.candidates::<L>(block, up)) {
                    visit(block.triangles[lane], block.corners(lane));
                }
                true
            },
        );
        true
    }

    #[inline(always)]
    fn is_single_layer(&self) -> bool {
        true
    }

    #[inline(always)]
    fn facet_under(&self, point: Split<[f32; 2]>) -> Option<Facets<Portable>> {
        self.look_up(point)
    }

    #[inline(always)]
    fn facets_under<'a, L: Lanes>(
        &'a self,
        group: (usize, &mut LookupRows<'a>),
        points: impl Fn(usize) -> [Split<L>; 2],
        visit: impl FnMut(usize, Facets<L>),
    ) {
        self.look_up_group(group, points, visit);
    }

    #[inline(always)]
    fn prefetch_cell(&self, point: DVec2) {
        let (chunk, within) = self.chunk_at(self.locate(point));
        chunk.prefetch_corners(within);
    }
}
