//! One clamp on one mesh, whatever it meets. Every other path of a clamp falls back on this.

use glam::Vec3;

use super::single_layer::land;
use crate::geometry::{Hit, VerticalLine, is_within_limit};
use crate::query::QueryOptions;
use crate::query::ranking::{beats, key_of};
use crate::query::ray::LineQuery;
use crate::scene::PlacedMesh;
use crate::shape::{LocalClamp, Shape, with_shape};
use crate::util::simd::Lanes;

/// How far above its position a clamp starts, and how long it is.
#[derive(Clone, Copy)]
pub(super) struct ClampRange {
    pub above: f32,
    pub length: f32,
}

impl ClampRange {
    /// `None` if either is negative or NaN.
    #[inline(always)]
    pub fn new((above, below): (f32, f32)) -> Option<Self> {
        (above >= 0.0 && below >= 0.0).then_some(Self { above, length: (above + below).abs() })
    }

    #[inline(always)]
    pub fn origin<const Z_UP: bool>(self, [x, y, z]: [f32; 3]) -> Vec3 {
        if Z_UP { Vec3::new(x, y, z + self.above) } else { Vec3::new(x, y + self.above, z) }
    }

    /// `None` for a position that is not valid.
    #[inline(always)]
    pub fn line<const Z_UP: bool>(self, position: [f32; 3]) -> Option<VerticalLine<Z_UP>> {
        let origin: Vec3 = self.origin::<Z_UP>(position);
        is_within_limit(origin.into()).then_some(VerticalLine { origin })
    }
}

/// A clamp and its best hit so far.
pub(super) type ClampQuery<const Z_UP: bool> = LineQuery<VerticalLine<Z_UP>, true>;

impl<const Z_UP: bool> ClampQuery<Z_UP> {
    /// Searches one mesh: straight down if its shape and its transform allow that, and otherwise through its tree.
    /// `length` is that of the whole clamp.
    #[inline(always)]
    pub(super) fn through_mesh<L: Lanes>(&mut self, placed: &impl PlacedMesh, length: f32, options: &QueryOptions<'_>) {
        if self.through_single_layer(placed, length, options) {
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
    pub(super) fn through_mesh_out_of_line<L: Lanes>(
        &mut self,
        placed: &impl PlacedMesh,
        length: f32,
        options: &QueryOptions<'_>,
    ) {
        L::out_of_line(
            #[inline(always)]
            || self.through_mesh::<L>(placed, length, options),
        );
    }

    /// Says whether one lookup was enough. That goes by the whole clamp's `length` and not by the best hit so far, or the
    /// order of the objects could change an answer's last bits.
    #[inline(always)]
    pub(super) fn through_single_layer(
        &mut self,
        placed: &impl PlacedMesh,
        length: f32,
        options: &QueryOptions<'_>,
    ) -> bool {
        if !placed.is_single_layer() || options.exact_clamps {
            return false;
        }
        let landing =
            with_shape!(placed.mesh().shape(), shape => land::<Hit, Z_UP>((placed, shape), self.line.origin, length));
        if let Some(Some(hit)) = landing
            && beats(hit.distance, (hit.object, hit.triangle), self.distance, || key_of(&self.hit))
            && options.accepts(placed, hit.triangle, || false)
        {
            (self.distance, self.hit) = (hit.distance, hit);
        }
        landing.is_some()
    }
}
