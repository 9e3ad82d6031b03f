//! A block's floor as seen from above, and the part of it that lies in each cell of a grid.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec3};

use crate::bvh::Block;
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::util::bits::lanes_of;
use crate::util::simd::{Lanes, Portable};
use crate::util::storage::reserve;

/// How far outside a cell, in cells, a triangle still counts as touching it. Covers the rounding in finding a cell.
pub(super) const MARGIN: f64 = 0.001;

/// Square cells over a horizontal rectangle.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub corner: DVec2,
    pub cell_size: f64,
    pub columns: usize,
    pub rows: usize,
}

/// One block in one cell.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub cell: u32,
    pub block: u32,
    /// The rectangle's corners, in 256ths of the cell.
    pub min: [u8; 2],
    pub max: [u8; 2],
    pub top: f32,
    pub bottom: f32,
}

/// A rectangle from above, and the heights within it.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: DVec2,
    pub max: DVec2,
    top: f32,
    bottom: f32,
}

/// `f64::min` also orders NaN, at several times the cost.
#[inline(always)]
fn least<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
fn greatest<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

impl Extent {
    const EMPTY: Self = Self { min: DVec2::MAX, max: DVec2::MIN, top: f32::MIN, bottom: f32::MAX };

    #[inline(always)]
    fn join(&self, other: &Self) -> Self {
        let (top, bottom) = (greatest(self.top, other.top), least(self.bottom, other.bottom));
        Self { min: self.min.min(other.min), max: self.max.max(other.max), top, bottom }
    }
}

/// A block's triangles but for walls, which no vertical ray crosses.
pub(super) struct Footprint {
    block: u32,
    triangles: ArrayVec<([DVec2; 3], Extent), 8>,
    pub extent: Extent,
}

impl Footprint {
    #[inline(always)]
    pub fn new(index: u32, block: &Block, up: UpAxis) -> Option<Self> {
        let mut footprint = Self { block: index, triangles: ArrayVec::new(), extent: Extent::EMPTY };
        for lane in lanes_of(!(block.walls::<Portable>(up) | Portable::top_bits(&block.triangles)) & 0xff) {
            let corners: [[f32; 3]; 3] = block.corners(lane);
            let corner = |corner: usize| DVec2::new(corners[corner][0].into(), corners[corner][up.across()].into());
            let (a, b, c) = (corner(0), corner(1), corner(2));
            let heights = Vec3::from(corners.map(|corner| corner[up.index()]));
            let (top, bottom) = (heights.max_element(), heights.min_element());
            let extent = Extent { min: a.min(b).min(c), max: a.max(b).max(c), top, bottom };
            footprint.extent = footprint.extent.join(&extent);
            footprint.triangles.push(([a, b, c], extent));
        }
        (!footprint.triangles.is_empty()).then_some(footprint)
    }

    /// Appends an entry for each cell that has some of this floor.
    #[inline(always)]
    pub fn rasterise(&self, grid: &Grid, entries: &mut Vec<Entry>) -> Result<()> {
        let scale = grid.cell_size.recip();
        let to_cells = |point: DVec2| (point - grid.corner) * scale;
        let (min, max) = (to_cells(self.extent.min) - MARGIN, to_cells(self.extent.max) + MARGIN);
        let columns = min.x as u32..((max.x + 1.0) as u32).min(grid.columns as u32);
        let rows = min.y as u32..((max.y + 1.0) as u32).min(grid.rows as u32);
        reserve(entries, columns.len() * rows.len())?;
        let is_small = (max - min).max_element() < 1.5;
        for row in rows {
            for column in columns.clone() {
                let cell = DVec2::new(column.into(), row.into());
                let part = if is_small {
                    self.extent
                } else {
                    let centre = grid.corner + (cell + 0.5) * grid.cell_size;
                    self.part_in_square(centre, grid.cell_size * (0.5 + MARGIN))
                };
                if part.top >= part.bottom {
                    let steps = |at: DVec2| -> [u8; 2] {
                        let steps = ((at - cell) * 256.0).clamp(DVec2::ZERO, DVec2::splat(255.0)).as_ivec2();
                        [steps.x as u8, steps.y as u8]
                    };
                    let (min, max) = (steps(to_cells(part.min) - MARGIN), steps(to_cells(part.max) + MARGIN));
                    let cell = row * grid.columns as u32 + column;
                    entries.push(Entry { cell, block: self.block, min, max, top: part.top, bottom: part.bottom });
                }
            }
        }
        Ok(())
    }

    /// The extent of the triangles that touch a square, by separating axes.
    fn part_in_square(&self, centre: DVec2, half: f64) -> Extent {
        let mut part = Extent::EMPTY;
        for ([a, b, c], extent) in &self.triangles {
            let side = 1.0_f64.copysign((b - a).perp_dot(c - a));
            let reaches = |from: DVec2, to: DVec2| {
                side * (to - from).perp_dot(centre - from) + half * (to - from).abs().element_sum() >= 0.0
            };
            if (extent.min.cmple(centre + half) & extent.max.cmpge(centre - half)).all()
                && (reaches(*a, *b) & reaches(*b, *c) & reaches(*c, *a))
            {
                part = part.join(extent);
            }
        }
        part
    }
}
