//! Builds a ground index: picks each grid's fineness, and refines the most crowded cells while a budget lasts.

use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::raster::{Entry, Grid, footprint};
use super::{BOTTOM_ROW, CROWDED, Cell, ENTRY_BYTES, GroundIndex, HEADER_BYTES, HeightScale, LIST_ALIGN};
use super::{MAX_LIST, ROWS, TOP_ROW, Upright};
use crate::bvh::storage::{large_vec, reserve};
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::mesh::Mesh;

/// A grid is as fine as makes this many entries for each triangle, which gives a terrain about 11 in a cell.
const ENTRIES_PER_TRIANGLE: f64 = 2.9;
const TRIANGLES_PER_CELL: f64 = 3.0;
/// Refining stops when the index has this many bytes for each triangle of the mesh.
const BUDGET_PER_TRIANGLE: usize = 84;
/// What one SIMD step tests.
const SHORT_LIST: usize = 16;
/// How much finer than the top grid a cell may be. A point has 32 bits within its top cell, and a list needs 16.
const MAX_REFINEMENT: f64 = 65_536.0;

/// A cell with a long list, waiting to be refined.
struct Crowd {
    slot: usize,
    corner: DVec2,
    size: f64,
    entries: Vec<Entry>,
}

struct Builder<'a> {
    mesh: &'a Mesh,
    least_cell_size: f64,
    cells: Vec<Cell>,
    lists: Vec<u8>,
    crowds: Vec<Crowd>,
    /// The length and index of each waiting crowd.
    queue: BinaryHeap<(usize, usize)>,
    /// The index's size if every crowd became a list now.
    bytes: usize,
}

fn upright(corners: [[f32; 3]; 3], up: UpAxis) -> Upright {
    corners
        .map(|[x, y, z]| if up == UpAxis::Y { glam::Vec3::new(x, z, y) } else { glam::Vec3::new(x, y, z) }.as_dvec3())
}

fn list_bytes(count: usize) -> usize {
    if count == 0 || count > MAX_LIST { 0 } else { (HEADER_BYTES + ENTRY_BYTES * count).next_multiple_of(LIST_ALIGN) }
}

/// What refining must find room for: a list too long to keep counts too, as its entries are held meanwhile.
fn cost(count: usize) -> usize {
    list_bytes(count).max(ENTRY_BYTES * count)
}

/// The cell size at which triangles within a rectangle make the wanted number of entries.
///
/// At size `s` a triangle touches about `1 + (width + depth) / s + area / s^2` cells.
fn cell_size_for(triangles: impl Iterator<Item = Upright>, min: DVec2, max: DVec2) -> f64 {
    let (mut count, mut sides, mut area) = (0.0, 0.0, 0.0);
    for corners in triangles {
        let [a, b, c] = corners.map(DVec3::xy);
        let size = (a.max(b).max(c).min(max) - a.min(b).min(c).max(min)).max(DVec2::ZERO);
        count += 1.0;
        sides += size.element_sum();
        area += (0.5 * footprint(&corners).abs()).min(size.element_product());
    }
    let spare: f64 = (ENTRIES_PER_TRIANGLE - 1.0) * count;
    let for_entries = (sides + (sides * sides + 4.0 * spare * area).sqrt()) / (2.0 * spare);
    let (size, cells) = (max - min, (count / TRIANGLES_PER_CELL).max(1.0));
    for_entries.max((size.element_product() / cells).sqrt()).max(size.max_element() / cells)
}

impl GroundIndex {
    /// `None` for a mesh with nothing to stand on.
    pub fn build(mesh: &Mesh) -> Result<Option<Self>> {
        let up = mesh.up_axis();
        // In the BVH's order, so that neighbouring entries land in neighbouring cells.
        let floors = || {
            let all = mesh.bvh().blocks().iter().flat_map(|block| {
                block.triangles().enumerate().map(move |(lane, triangle)| (triangle, upright(block.corners(lane), up)))
            });
            all.filter(|(_, corners)| footprint(corners) != 0.0)
        };
        if floors().next().is_none() {
            return Ok(None);
        }
        let [min, max, _] = upright([mesh.bounds().min.into(), mesh.bounds().max.into(), [0.0; 3]], up).map(DVec3::xy);
        // Finer cells than this would be lost in f64 rounding.
        let least_cell_size = min.abs().max(max.abs()).max_element() / (1_u64 << 32) as f64;
        let cell_size = cell_size_for(floors().map(|floor| floor.1), min, max).max(least_cell_size);
        let corner = min - cell_size / 64.0;
        let size = ((max - corner) / cell_size + 1.0 / 64.0).ceil();
        let grid = Grid { corner, cell_size, columns: size.x as usize, rows: size.y as usize };

        let triangle_count = mesh.triangles().len();
        let budget = BUDGET_PER_TRIANGLE * triangle_count + 512;
        let mut entries = large_vec((triangle_count as f64 * ENTRIES_PER_TRIANGLE * 1.1) as usize)?;
        floors().try_for_each(|(triangle, corners)| grid.rasterise(triangle, &corners, &mut entries))?;
        let mut builder = Builder {
            mesh,
            least_cell_size: least_cell_size.max(cell_size / MAX_REFINEMENT),
            cells: large_vec(2 * grid.columns * grid.rows)?,
            lists: large_vec(budget)?,
            crowds: Vec::new(),
            queue: BinaryHeap::new(),
            bytes: 0,
        };
        builder.add_grid(&grid, &entries, &cell_ends(&grid, &entries)?)?;
        drop(entries);
        builder.refine_crowds(budget)?;

        let Builder { mut cells, mut lists, .. } = builder;
        // An empty cell reads a header at the start, and a list's last row is read 16 bytes at a time.
        reserve(&mut lists, HEADER_BYTES + 16)?;
        lists.extend([0; HEADER_BYTES + 16]);
        cells.shrink_to_fit();
        lists.shrink_to_fit();
        let fixed_one = (1_u64 << 32) as f64;
        Ok(Some(Self {
            corner,
            scale: fixed_one / cell_size,
            extent: size * fixed_one,
            columns: grid.columns,
            cells,
            lists,
        }))
    }
}

/// For each cell, how many entries lie in it and in the cells before it.
fn cell_ends(grid: &Grid, entries: &[Entry]) -> Result<Vec<u32>> {
    let mut ends = large_vec(grid.columns * grid.rows)?;
    ends.resize(grid.columns * grid.rows, 0_u32);
    entries.iter().for_each(|entry| ends[entry.cell as usize] += 1);
    (1..ends.len()).for_each(|cell| ends[cell] += ends[cell - 1]);
    Ok(ends)
}

fn counts(ends: &[u32]) -> impl Iterator<Item = usize> {
    ends.iter().scan(0, |start, &end| Some((end - std::mem::replace(start, end)) as usize))
}

impl Builder<'_> {
    /// Appends a grid's cells. Short lists are written, and long ones wait.
    fn add_grid(&mut self, grid: &Grid, entries: &[Entry], ends: &[u32]) -> Result<()> {
        let mut order = large_vec(entries.len())?;
        order.resize(entries.len(), 0_u32);
        let mut cursors = large_vec(ends.len())?;
        cursors.extend_from_slice(ends);
        for (index, entry) in entries.iter().enumerate() {
            cursors[entry.cell as usize] -= 1;
            order[cursors[entry.cell as usize] as usize] = index as u32;
        }
        reserve(&mut self.cells, ends.len())?;
        for (index, (&start, &end)) in cursors.iter().zip(ends).enumerate() {
            let members = &order[start as usize..end as usize];
            let member = |position: usize| &entries[members[position] as usize];
            self.bytes += size_of::<Cell>() + cost(members.len());
            let cell = if members.len() <= SHORT_LIST {
                self.write_list(members.len(), member)?
            } else {
                let position = DVec2::new((index % grid.columns) as f64, (index / grid.columns) as f64);
                let mut entries = large_vec(members.len())?;
                entries.extend((0..members.len()).map(member));
                self.queue.push((members.len(), self.crowds.len()));
                let corner = grid.corner + position * grid.cell_size;
                self.crowds.push(Crowd { slot: self.cells.len(), corner, size: grid.cell_size, entries });
                Cell::default()
            };
            self.cells.push(cell);
        }
        Ok(())
    }

    fn refine_crowds(&mut self, budget: usize) -> Result<()> {
        while let Some((count, index)) = self.queue.pop() {
            let Crowd { slot, corner, size, ref mut entries } = self.crowds[index];
            let entries = std::mem::take(entries);
            self.cells[slot] = match self.refine(corner, size, &entries, budget)? {
                Some(cell) => cell,
                None if count > MAX_LIST => Cell { start: 0, count: CROWDED },
                None => self.write_list(count, |position| &entries[position])?,
            };
        }
        Ok(())
    }

    /// Gives a cell a finer grid, if that fits the budget and shortens its lists.
    fn refine(&mut self, corner: DVec2, size: f64, entries: &[Entry], budget: usize) -> Result<Option<Cell>> {
        let mesh = self.mesh;
        let corners = |entry: &Entry| upright(mesh.corner_arrays(entry.triangle), mesh.up_axis());
        if self.bytes + cost(entries.len()) / 4 > budget || size < 2.0 * self.least_cell_size {
            return Ok(None);
        }
        let wanted = size / cell_size_for(entries.iter().map(corners), corner, corner + size);
        let side = ((wanted + 0.25).min(size / self.least_cell_size) as usize).max(2);
        let grid = Grid { corner, cell_size: size / side as f64, columns: side, rows: side };
        let mut finer = large_vec(4 * entries.len())?;
        entries.iter().try_for_each(|entry| grid.rasterise(entry.triangle, &corners(entry), &mut finer))?;
        let ends = cell_ends(&grid, &finer)?;
        let others = self.bytes - cost(entries.len());
        let bytes = others + counts(&ends).map(|count| size_of::<Cell>() + cost(count)).sum::<usize>();
        if bytes > budget || finer.len() as f64 > 0.8 * (entries.len() * ends.len()) as f64 {
            return Ok(None);
        }
        let cell = Cell { start: self.cells.len() as u32, count: -(side as i32) };
        self.bytes = others;
        self.add_grid(&grid, &finer, &ends)?;
        Ok(Some(cell))
    }

    #[inline(always)]
    fn write_list<'e>(&mut self, count: usize, member: impl Fn(usize) -> &'e Entry) -> Result<Cell> {
        if count == 0 {
            return Ok(Cell::default());
        }
        let (base, top) = (0..count).map(&member).fold((f32::MAX, f32::MIN), |(base, top), entry| {
            (if entry.bottom < base { entry.bottom } else { base }, if entry.top > top { entry.top } else { top })
        });
        let heights = HeightScale { base, scale: 255.0 / (top - base).max(1e-20) };
        // Highest first, with each entry's position in the low byte.
        let keys: arrayvec::ArrayVec<u16, MAX_LIST> =
            (0..count).map(|position| u16::from(!heights.byte(member(position).top)) << 8 | position as u16).collect();

        let start = self.lists.len();
        reserve(&mut self.lists, list_bytes(count))?;
        self.lists.resize(start + list_bytes(count), 0);
        let (header, rows) = self.lists[start..].split_at_mut(HEADER_BYTES);
        header.copy_from_slice(bytemuck::bytes_of(&heights));
        for (position, &key) in keys.iter().enumerate() {
            let rank = keys.iter().filter(|&&other| other < key).count();
            let entry = member(position);
            for (row, byte) in entry.edges.into_iter().enumerate() {
                rows[row * count + rank] = byte;
            }
            rows[TOP_ROW * count + rank] = !(key >> 8) as u8;
            rows[BOTTOM_ROW * count + rank] = !heights.byte(entry.bottom);
            rows[ROWS * count + 4 * rank..][..4].copy_from_slice(&entry.triangle.to_ne_bytes());
        }
        Ok(Cell { start: (start / LIST_ALIGN) as u32, count: count as i32 })
    }
}
