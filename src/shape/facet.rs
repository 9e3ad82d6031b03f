//! What a shape of one layer tells clamps: the plane under each of eight points, in f32.

use super::CLAMP_GROUP_SIZE as GROUP;

/// Coordinates in a shape's own space. Far from the shape's origin, f32 alone would lose their places in a cell.
#[derive(Clone, Copy)]
pub(crate) struct Split<T> {
    pub rounded: T,
    /// What rounding added.
    pub excess: T,
}

/// The triangles under eight points.
#[derive(Clone, Copy)]
pub(crate) struct Facets<L> {
    /// A bit for each point that is inside its triangle by more than rounding. For any other, the rest means nothing.
    pub inside: u32,
    /// The bits of their indices.
    pub triangles: L,
    /// The height of one corner, and how far the ground at the point is over that. Both are NaN over a hole.
    pub base: L,
    pub rise: L,
    /// At least the difference between any two corners' heights. The error of `rise` is in proportion to it.
    pub relief: L,
    /// The rise for each unit along the two axes in plan.
    pub slope: [L; 2],
    /// Of the second corner and the third.
    pub weights: [L; 2],
}

/// Working memory for looking up a group. It is set up once for all the groups of a batch.
#[repr(C, align(32))]
pub(crate) struct LookupRows<'a> {
    pub(super) cells: [[u32; GROUP]; 2],
    pub(super) floats: [[[f32; 8]; 5]; GROUP / 8],
    /// Where each cell's two rows of corners are.
    pub(super) heights: [[&'a [f32; 2]; GROUP]; 2],
}

impl LookupRows<'_> {
    pub const EMPTY: Self =
        Self { cells: [[0; GROUP]; 2], floats: [[[0.0; 8]; 5]; GROUP / 8], heights: [[&[0.0; 2]; GROUP]; 2] };
}
