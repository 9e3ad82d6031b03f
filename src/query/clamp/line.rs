//! One clamp on one mesh, whatever it meets. Every other path of a clamp falls back on this.

use glam::Vec3;

use crate::geometry::{Line, VerticalLine, is_within_limit};
use crate::query::QueryOptions;
use crate::query::ray::LineQuery;
use crate::scene::{PlacedMesh, translated};
use crate::shape::{LocalClamp, Shape, with_shape};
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
        if self.through_single_layer(placed, options) {
            return;
        }
        let local: Option<LocalClamp> = placed.local_vertical_ray(&self.line);
        if let Some((point, ..)) = local {
            with_shape!(placed.mesh().shape(), shape => shape.prefetch_guess(point));
        }
        self.through_layers::<L>(placed, local.as_ref(), options);
    }

    /// Searches a mesh for which the line has been taken into its space, if it is vertical there.
    #[inline(always)]
    pub(super) fn through_layers<L: Lanes>(
        &mut self,
        placed: &impl PlacedMesh,
        local: Option<&LocalClamp>,
        options: &QueryOptions<'_>,
    ) {
        let is_done: bool = match local {
            Some((point, ray, up)) => with_shape!(placed.mesh().shape(), shape => shape.cast_down::<L>(
                (*point, ray, *up),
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

    /// As `through_mesh`, in a function of its own, which keeps its set-up out of the caller's loop.
    #[inline(always)]
    pub(super) fn through_mesh_out_of_line<L: Lanes>(&mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) {
        L::out_of_line(
            #[inline(always)]
            || self.through_mesh::<L>(placed, options),
        );
    }

    /// Says whether one lookup was enough: the mesh is a single layer, and the line crosses it plainly.
    #[inline(always)]
    pub(super) fn through_single_layer(&mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) -> bool {
        if !placed.is_single_layer() {
            return false;
        }
        let (origin, offset) = (self.line.origin(), placed.as_translation());
        // Not `map_or_else`, which the compiler leaves as a call.
        let point = match offset {
            Some(offset) => placed.mesh().local_plan(origin - offset),
            None => placed.local_plan(origin),
        };
        let Some((triangle, corners)) = with_shape!(placed.mesh().shape(), shape => shape.triangle_under(point)) else {
            return false;
        };
        let corners = match offset {
            Some(offset) => translated(corners, offset),
            None => placed.to_world(corners),
        };
        let (crossing, is_plain) = self.line.cross_plainly(corners);
        if is_plain {
            self.offer_crossing(placed, triangle, crossing, options);
        }
        is_plain
    }
}
