//! One clamp on one mesh, whatever it meets. Every other path of a clamp falls back on this.

use glam::Vec3;

use crate::geometry::{VerticalLine, is_within_limit};
use crate::query::QueryOptions;
use crate::query::ray::LineQuery;
use crate::scene::PlacedMesh;
use crate::shape::{Shape, with_shape};
use crate::util::simd::Lanes;

/// How far above its position a clamp starts, and how long it is.
#[derive(Clone, Copy)]
pub(super) struct ClampRange {
    pub above: f32,
    pub length: f32,
}

impl ClampRange {
    /// `None` for a position that is not valid.
    #[inline(always)]
    pub fn line<const Z_UP: bool>(self, position: [f32; 3]) -> Option<VerticalLine<Z_UP>> {
        let mut origin = Vec3::from(position);
        origin[VerticalLine::<Z_UP>::UP.index()] += self.above;
        is_within_limit(origin.into()).then_some(VerticalLine { origin })
    }
}

/// A clamp and its best hit so far.
pub(super) type ClampQuery<const Z_UP: bool> = LineQuery<VerticalLine<Z_UP>, true>;

impl<const Z_UP: bool> ClampQuery<Z_UP> {
    /// Searches one mesh: straight down if its shape and its transform allow that, and otherwise through its tree.
    #[inline(always)]
    pub(super) fn through_mesh<L: Lanes>(&mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) {
        let is_done: bool = match placed.local_vertical_ray(&self.line) {
            Some((point, ray, up)) => with_shape!(placed.mesh().shape(), shape => shape.cast_down::<L>(
                (point, &ray, up),
                self.distance,
                #[inline(always)]
                |triangle, corners| self.offer(placed, triangle, corners, options),
            )),
            None => false,
        };
        if !is_done {
            self.through_tree_rarely::<L>(placed, options);
        }
    }
}
