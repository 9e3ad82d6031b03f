//! Builds a ground index: picks each grid's fineness, and refines the densest cells while a budget lasts.

use std::collections::BinaryHeap;

use glam::DVec2;

use super::footprint::{Entry, Footprint, Grid, MARGIN};
use super::{CONTINUED, Cell, GroundIndex, LANES, Levels, NOTHING, REFINED, SHIFT, USE_TREE};
use crate::bvh::Bvh;
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::util::maths::SameBits;
use crate::util::storage::{copied_vec, large_vec, out_of_memory, reserve, shrink};

/// A grid is as fine as gives its cells this many entries on average, so that few pass 16.
const ENTRIES_PER_CELL: f64 = 9.5;
/// No grid is finer than this, or than makes this many entries for each block. Both bound the time to build.
const MAX_CELLS_PER_BLOCK: f64 = 0.7;
const MAX_ENTRIES_PER_BLOCK: f64 = 8.0;
/// Refining stops when the index has this many cells for each block, about 50 bytes a triangle.
const BUDGET_PER_BLOCK: f64 = 1.75;
/// Past this a list is slower than the BVH.
const MAX_LIST: usize = 64;
/// How much finer than the top grid a cell may be. A point has 32 bits within its top cell, and a list needs 16.
const MAX_REFINEMENT: f64 = 65_536.0;
/// A top cell's number and its 32 fractional bits must fit in an f64.
const MAX_SIDE: f64 = 500_000.0;
/// With fewer, the blocks stay near enough that guessing costs more than it saves.
const LEAST_BLOCKS_TO_GUESS: usize = 4096;

/// A cell with a long list, waiting to be refined.
struct DenseCell {
    slot: usize,
    corner: DVec2,
    size: f64,
    entries: Vec<Entry>,
}

struct Builder<'a> {
    bvh: &'a Bvh,
    up: UpAxis,
    levels: Levels,
    least_cell_size: f64,
    finest_cell_size: f64,
    cells: Vec<Cell>,
    dense_cells: Vec<DenseCell>,
    /// The length and index of each waiting dense cell.
    queue: BinaryHeap<(usize, usize)>,
    /// How many cells there would be if every dense cell became a list now.
    planned: usize,
}

/// A full cell gives its last lane to the next.
fn cells_for(entries: usize) -> usize {
    entries.saturating_sub(1).div_ceil(LANES - 1).max(1)
}

/// The best cell size for some footprints within a rectangle.
///
/// At size `s` a footprint touches about `1 + (width + depth) / s + area / s^2` cells.
fn cell_size_for(footprints: impl Iterator<Item = Footprint>, min: DVec2, max: DVec2) -> Option<f64> {
    let (mut count, mut sides, mut area) = (0.0, 0.0, 0.0);
    for footprint in footprints {
        let size = (footprint.extent.max.min(max) - footprint.extent.min.max(min)).max(DVec2::ZERO);
        (count, sides, area) = (count + 1.0, sides + size.element_sum(), area + size.element_product());
    }
    let root = |a: f64, b: f64, c: f64| -> f64 { ((b * b - 4.0 * a * c).fmax(0.0).sqrt() - b) / (2.0 * a) };
    let (size, most_cells) = (max - min, count * MAX_CELLS_PER_BLOCK);
    let wanted = root(count, sides, area - ENTRIES_PER_CELL * size.element_product());
    let for_entries = root((MAX_ENTRIES_PER_BLOCK - 1.0) * count, -sides, -area);
    let for_cells = (size.element_product() / most_cells).sqrt().fmax(size.max_element() / most_cells.fmin(MAX_SIDE));
    (count > 0.0).then_some(wanted.fmax(for_entries).fmax(for_cells))
}

impl GroundIndex {
    /// `None` for a mesh with nothing to stand on.
    pub fn build(bvh: &Bvh, up: UpAxis) -> Result<Option<Self>> {
        let floors = || bvh.blocks().iter().zip(0..).filter_map(|(block, index)| Footprint::new(index, block, up));
        let [min, max] = [bvh.bounds().min, bvh.bounds().max].map(|at| DVec2::new(at.x.into(), at[up.across()].into()));
        let Some(cell_size) = cell_size_for(floors(), min, max) else { return Ok(None) };
        // Finer cells than this would be lost in f64 rounding.
        let least_cell_size = min.abs().max(max.abs()).max_element() / (1_u64 << 32) as f64;
        let cell_size = cell_size.fmax(least_cell_size) * 1.04;
        let corner = min - cell_size / 64.0;
        let size = ((max - corner) / cell_size + 1.0 / 64.0).ceil();
        let grid = Grid { corner, cell_size, columns: size.x as usize, rows: size.y as usize };

        let budget = (BUDGET_PER_BLOCK * bvh.blocks().len() as f64) as usize + 4;
        let mut entries = large_vec(5 * bvh.blocks().len())?;
        floors().try_for_each(|footprint| footprint.rasterise(&grid, &mut entries))?;
        let least_cell_size = least_cell_size.fmax(cell_size / MAX_REFINEMENT);
        let cells = large_vec(budget)?;
        let levels = Levels::between(bvh.bounds().min[up.index()], bvh.bounds().max[up.index()]);
        let mut builder = Builder {
            bvh,
            up,
            levels,
            least_cell_size,
            finest_cell_size: cell_size,
            cells,
            dense_cells: Vec::new(),
            queue: BinaryHeap::new(),
            planned: 0,
        };
        builder.add_grid(&grid, ByCell::new(&grid, entries)?)?;
        builder.refine_dense_cells(budget)?;

        shrink(&mut builder.cells);
        let scale = (1_u64 << 32) as f64 / cell_size;
        let (columns, rows) = (grid.columns as u64, grid.rows as u64);
        let tolerance = (builder.finest_cell_size * MARGIN / 2.0) as f32;
        let guessed = if bvh.blocks().len() >= LEAST_BLOCKS_TO_GUESS { grid.columns * grid.rows } else { 0 };
        let mut guesses = large_vec(guessed)?;
        guesses.extend(builder.cells[..guessed].iter().map(guess));
        Ok(Some(Self {
            scale,
            offset: SHIFT - corner * scale,
            columns,
            rows,
            levels,
            tolerance,
            cells: builder.cells,
            guesses,
        }))
    }
}

/// The block whose rectangle covers most of each quarter of a cell.
fn guess(cell: &Cell) -> [u32; 4] {
    [[0, 0], [128, 0], [0, 128], [128, 128]].map(|corner: [u8; 2]| {
        let overlap = |lane: usize, axis: usize| -> u32 {
            let (min, max) = (cell.min[lane][axis].max(corner[axis]), cell.max[lane][axis].min(corner[axis] + 127));
            max.saturating_sub(min).into()
        };
        let widest = (0..LANES).rev().max_by_key(|&lane| overlap(lane, 0) * overlap(lane, 1));
        widest.map(|lane| cell.blocks[lane]).filter(|&block| block < CONTINUED).unwrap_or(0)
    })
}

/// A grid's entries, sorted by cell.
struct ByCell {
    entries: Vec<Entry>,
    /// Where each cell's entries start, and then where the last one's end.
    starts: Vec<u32>,
}

impl ByCell {
    fn new(grid: &Grid, unsorted: Vec<Entry>) -> Result<Self> {
        let mut starts = large_vec(grid.columns * grid.rows + 1)?;
        starts.resize(grid.columns * grid.rows + 1, 0_u32);
        unsorted.iter().for_each(|entry| starts[entry.cell as usize] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut entries = copied_vec(&unsorted)?;
        for entry in unsorted {
            starts[entry.cell as usize] -= 1;
            entries[starts[entry.cell as usize] as usize] = entry;
        }
        Ok(Self { entries, starts })
    }

    fn cells_needed(&self) -> usize {
        self.starts.windows(2).map(|range| cells_for((range[1] - range[0]) as usize)).sum()
    }
}

impl Builder<'_> {
    /// Appends a grid's cells. Short lists are written, and long ones wait.
    fn add_grid(&mut self, grid: &Grid, mut sorted: ByCell) -> Result<()> {
        self.planned += sorted.cells_needed();
        reserve(&mut self.cells, sorted.starts.len() - 1)?;
        for (index, range) in sorted.starts.windows(2).enumerate() {
            let members = &mut sorted.entries[range[0] as usize..range[1] as usize];
            if members.len() > LANES {
                let position = DVec2::new((index % grid.columns) as f64, (index / grid.columns) as f64);
                let corner = grid.corner + position * grid.cell_size;
                self.queue.try_reserve(1).map_err(out_of_memory)?;
                reserve(&mut self.dense_cells, 1)?;
                self.queue.push((members.len(), self.dense_cells.len()));
                self.dense_cells.push(DenseCell {
                    slot: self.cells.len(),
                    corner,
                    size: grid.cell_size,
                    entries: copied_vec(members)?,
                });
                self.push(NOTHING)?;
            } else {
                let cell = self.list(members)?;
                self.push(cell)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, cell: Cell) -> Result<()> {
        reserve(&mut self.cells, 1).map(|()| self.cells.push(cell))
    }

    fn refine_dense_cells(&mut self, budget: usize) -> Result<()> {
        while let Some((count, index)) = self.queue.pop() {
            let DenseCell { slot, corner, size, ref mut entries } = self.dense_cells[index];
            let mut entries = std::mem::take(entries);
            self.cells[slot] = match self.refine(corner, size, &entries, budget)? {
                Some(cell) => cell,
                None if count > MAX_LIST => Cell { blocks: [USE_TREE; LANES], ..NOTHING },
                None => self.list(&mut entries)?,
            };
        }
        Ok(())
    }

    /// Gives a cell a finer grid, if that fits the budget and shortens its list.
    fn refine(&mut self, corner: DVec2, size: f64, entries: &[Entry], budget: usize) -> Result<Option<Cell>> {
        // A finer grid costs a query one more wait for memory, and most queries end in a list's first cell.
        if cells_for(entries.len()) <= 2 || self.planned + 4 > budget || size < 2.0 * self.least_cell_size {
            return Ok(None);
        }
        let (blocks, up) = (self.bvh.blocks(), self.up);
        let floors =
            || entries.iter().filter_map(|entry| Footprint::new(entry.block, &blocks[entry.block as usize], up));
        let wanted = size / cell_size_for(floors(), corner, corner + size).unwrap_or(size);
        let side = (wanted.fmin(size / self.least_cell_size) as usize).max(2);
        let grid = Grid { corner, cell_size: size / side as f64, columns: side, rows: side };
        let mut finer = large_vec(4 * entries.len())?;
        floors().try_for_each(|footprint| footprint.rasterise(&grid, &mut finer))?;
        let finer = ByCell::new(&grid, finer)?;
        let others = self.planned + 1 - cells_for(entries.len());
        if others + finer.cells_needed() > budget
            || finer.entries.len() as f64 > 0.8 * (entries.len() * side * side) as f64
        {
            return Ok(None);
        }
        let mut cell = NOTHING;
        cell.blocks[..2].copy_from_slice(&[REFINED | self.cells.len() as u32, side as u32]);
        (self.planned, self.finest_cell_size) = (others, self.finest_cell_size.fmin(grid.cell_size));
        self.add_grid(&grid, finer)?;
        Ok(Some(cell))
    }

    /// Returns a list's first cell, and appends the others.
    fn list(&mut self, entries: &mut [Entry]) -> Result<Cell> {
        // Saved bytes must not depend on how ties are sorted, nor on which zero a processor takes for the higher.
        entries.sort_unstable_by(|a, b| (b.top + 0.0).total_cmp(&(a.top + 0.0)).then(a.block.cmp(&b.block)));
        let mut cell = NOTHING;
        const LAST: usize = LANES - 1;
        let (own, rest) = entries.split_at_mut(if entries.len() > LANES { LAST } else { entries.len() });
        for (lane, entry) in own.iter().enumerate() {
            (cell.blocks[lane], cell.min[lane], cell.max[lane]) = (entry.block, entry.min, entry.max);
            (cell.top[lane], cell.bottom[lane]) = (self.levels.of(entry.top) + 1, self.levels.of(entry.bottom) - 1);
        }
        if !rest.is_empty() {
            let next = self.list(rest)?;
            cell.blocks[LAST] = CONTINUED | self.cells.len() as u32;
            cell.min[LAST] = [0, 1].map(|axis| rest.iter().fold(u8::MAX, |least, entry| least.min(entry.min[axis])));
            cell.max[LAST] = [0, 1].map(|axis| rest.iter().fold(0, |most, entry| most.max(entry.max[axis])));
            (cell.top[LAST], cell.bottom[LAST]) = (next.top[0], next.bottom.into_iter().fold(i16::MAX, i16::min));
            self.push(next)?;
        }
        Ok(cell)
    }
}
