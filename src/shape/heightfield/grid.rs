//! Where a heightfield's samples and triangles lie, whatever their heights.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use crate::error::Result;
use crate::geometry::UpAxis;
use crate::shape::{Arrays, Corners};
use crate::util::storage::large_vec;

/// Along which diagonal a heightfield's cells are cut into two triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagonal {
    /// From the cell's first sample, at its own column and row, to the opposite one.
    #[default]
    Main,
    /// The other one.
    Anti,
    /// As on a chessboard: the main one where column plus row is even, and the other elsewhere.
    AlternatingMain,
    /// The main one where column plus row is odd, and the other elsewhere.
    AlternatingAnti,
}

/// A rectangle of a heightfield's samples or cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GridRect {
    /// The first column.
    pub column: u32,
    /// The first row.
    pub row: u32,
    /// How many columns it has.
    pub columns: u32,
    /// How many rows it has.
    pub rows: u32,
}

/// A column and a row.
pub(crate) type Cell = [u32; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SampleGrid {
    /// The number of cells along each axis, which is one less than that of samples.
    pub cells: [u32; 2],
    pub spacing: [f32; 2],
    pub up: UpAxis,
    pub diagonal: Diagonal,
}

impl SampleGrid {
    /// Past this many cells along an axis, f32 rounds a sample's place by over an eighth of a cell.
    pub const MAX_SIDE: u32 = 1 << 21;
    /// Below this spacing, flush-to-zero could put samples on top of each other.
    pub const LEAST_SPACING: f32 = f32::MIN_POSITIVE;

    /// Whether a cell can be found from a point by division, and so whether the grid can be a `Heightfield`.
    pub fn is_regular(&self) -> bool {
        (0..2).all(|axis| self.cells[axis] <= Self::MAX_SIDE && self.spacing[axis] >= Self::LEAST_SPACING)
    }

    /// The coordinate of a column or a row. Boxes and blocks work it out in the same way, so all agree to the bit.
    #[inline(always)]
    pub fn coordinate(&self, axis: usize, sample: u32) -> f32 {
        sample.cast_signed() as f32 * self.spacing[axis]
    }

    #[inline(always)]
    pub fn position(&self, [column, row]: Cell, height: f32) -> [f32; 3] {
        let (x, across) = (self.coordinate(0, column), self.coordinate(1, row));
        if self.up == UpAxis::Y { [x, height, across] } else { [x, across, height] }
    }

    /// A vector's part in plan, and its height.
    #[inline(always)]
    pub fn split(&self, vector: Vec3A) -> (Vec2, f32) {
        if self.up == UpAxis::Y { (vector.xz(), vector.y) } else { (vector.xy(), vector.z) }
    }

    pub fn triangle_count(&self) -> usize {
        2 * self.cells[0] as usize * self.cells[1] as usize
    }

    /// The index of a cell's first triangle. Its second follows it.
    #[inline(always)]
    pub fn first_triangle(&self, [column, row]: Cell) -> u32 {
        row.wrapping_mul(self.cells[0]).wrapping_add(column).wrapping_mul(2)
    }

    /// The cell of a triangle, and whether it is the cell's second.
    pub fn cell_of(&self, triangle: u32) -> (Cell, bool) {
        ([triangle / 2 % self.cells[0], triangle / 2 / self.cells[0]], triangle & 1 != 0)
    }

    #[inline(always)]
    pub fn has_anti_diagonal(&self, [column, row]: Cell) -> bool {
        let alternates: bool = matches!(self.diagonal, Diagonal::AlternatingMain | Diagonal::AlternatingAnti);
        matches!(self.diagonal, Diagonal::Anti | Diagonal::AlternatingAnti) ^ (alternates & ((column ^ row) & 1 != 0))
    }

    /// A triangle's corners as steps from its cell's first sample, counter-clockwise from above. A cell's first
    /// triangle is the one on its low x side.
    #[inline(always)]
    pub const fn corner_steps(up: UpAxis, is_anti: bool, is_second: bool) -> [Cell; 3] {
        let (anti, second) = (is_anti as u32, is_second as u32);
        let (a, b, c) = ([anti & second, 0], [second & !anti, 1], [1, !(anti ^ second) & 1]);
        // x and z turn the other way round y than x and y do round z.
        if matches!(up, UpAxis::Y) { [a, b, c] } else { [a, c, b] }
    }

    /// The triangle of `corner_steps`, with no branch. `heights` are those of the cell's corners, by row and column.
    #[inline(always)]
    pub fn corners(&self, cell: Cell, is_second: bool, [near, far]: [[f32; 2]; 2]) -> Corners {
        let is_anti: bool = self.has_anti_diagonal(cell);
        let (left, right) = (self.coordinate(0, cell[0]), self.coordinate(0, cell[0] + 1));
        let (low, high) = (self.coordinate(1, cell[1]), self.coordinate(1, cell[1] + 1));
        let (a_is_right, b_is_right, c_is_far) = (is_anti & is_second, is_second & !is_anti, is_anti == is_second);
        let a = (either(a_is_right, right, left), either(a_is_right, near[1], near[0]), low);
        let b = (either(b_is_right, right, left), either(b_is_right, far[1], far[0]), high);
        let c = (right, either(c_is_far, far[1], near[1]), either(c_is_far, high, low));
        if self.up == UpAxis::Y {
            [[a.0, a.1, a.2], [b.0, b.1, b.2], [c.0, c.1, c.2]]
        } else {
            [[a.0, a.2, a.1], [c.0, c.2, c.1], [b.0, b.2, b.1]]
        }
    }

    pub fn vertex_indices(&self, triangle: u32) -> [u32; 3] {
        let (cell @ [column, row], is_second) = self.cell_of(triangle);
        let steps: [Cell; 3] = Self::corner_steps(self.up, self.has_anti_diagonal(cell), is_second);
        steps.map(|[right, down]| (row + down) * (self.cells[0] + 1) + column + right)
    }

    /// Every vertex and triangle. A hole's triangles have one vertex three times, and so no area.
    pub fn arrays(&self, height: impl Fn(Cell) -> f32, is_hole: impl Fn(Cell) -> bool) -> Result<Arrays> {
        let [columns, rows] = self.cells.map(|cells| cells + 1);
        let mut positions: Vec<[f32; 3]> = large_vec(columns as usize * rows as usize)?;
        let samples = (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row]));
        positions.extend(samples.map(|sample| self.position(sample, height(sample))));
        let mut triangles: Vec<[u32; 3]> = large_vec(self.triangle_count())?;
        triangles.extend((0..self.triangle_count() as u32).map(|triangle| {
            let vertices: [u32; 3] = self.vertex_indices(triangle);
            if is_hole(self.cell_of(triangle).0) { [vertices[0]; 3] } else { vertices }
        }));
        Ok((positions, triangles))
    }
}

/// The cell that a coordinate from 0 to 2^21 is in. On the line between two cells it gives either. A cast would take
/// several more instructions, to test for overflow.
#[inline(always)]
pub(super) fn cell_at(cells: f32) -> u32 {
    // Adding this rounds a number to an integer and leaves that in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    (cells - 0.5 + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// Chooses by masking bits, as the compiler would branch on a choice between floats.
#[inline(always)]
fn either(is_first: bool, first: f32, second: f32) -> f32 {
    f32::from_bits(second.to_bits() ^ ((first.to_bits() ^ second.to_bits()) & u32::from(is_first).wrapping_neg()))
}
