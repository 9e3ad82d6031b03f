//! The midphase for a box or a point that stays where it is: it bounds each box's and triangle's distance from it.

use glam::{DMat3, DVec3, Vec3A};

use super::local_frame::{ERROR, LocalFrame, Spans, Vectors, dot, gap, length_from};
use super::{BoxCuller, QueryShape, Space, TriangleCuller, widened_box};
use crate::bvh::{Block, Node};
use crate::geometry::{Aabb, SolidBox};
use crate::util::maths::SameBits;
use crate::util::simd::Lanes;

impl QueryShape for SolidBox {
    #[inline(always)]
    fn object_culler(&self, _: &Aabb) -> impl BoxCuller {
        let extent = self.to_own_axes.transpose().abs() * self.half_extents;
        Around::new(self.center, extent, DVec3::ONE)
    }

    #[inline(always)]
    fn mesh_culler(&self, space: &Space<'_>) -> impl BoxCuller + TriangleCuller {
        let center = *space.inverse * (self.center - space.to_world.translation);
        let extent = (*space.inverse * self.to_own_axes.transpose()).abs() * self.half_extents;
        let reach = center.abs() + extent + space.bounds.min.abs().max(space.bounds.max.abs()).as_dvec3();
        let slack = f64::from(space.looseness) * reach.max_element();
        let frame = LocalFrame::new(space, &self.to_own_axes, self.center, self.half_extents.element_sum());
        Near {
            around: Around::new(center, extent + slack, least_stretch(&space.to_world.matrix3, space.inverse)),
            half_extents: ((self.half_extents * frame.scale).as_vec3() + ERROR).into(),
            frame,
        }
    }
}

/// A factor for each axis, such that no vector scaled by them is longer than `linear` makes it. Exact without shear.
fn least_stretch(linear: &DMat3, inverse: &DMat3) -> DVec3 {
    let lengths = DVec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
    let [x, y, z] = [0, 1, 2].map(|axis| linear.col(axis) / lengths[axis]);
    // Two lower bounds on the least eigenvalue of the unit columns' Gram matrix.
    let nearly_square = 1.0 - x.dot(y).abs() - y.dot(z).abs() - z.dot(x).abs();
    let sheared = 0.5 / (0..3).map(|axis| (inverse.col(axis) * lengths).length_squared()).sum::<f64>();
    lengths * nearly_square.fmax(sheared).sqrt()
}

/// A box round the shape along a tree's own axes.
struct Around {
    bounds: Aabb,
    /// At most the world length of a unit along each axis.
    stretch: [f32; 3],
}

impl Around {
    #[inline(always)]
    fn new(center: DVec3, extent: DVec3, stretch: DVec3) -> Self {
        let stretch = (stretch.as_vec3() * (1.0 - ERROR)).into();
        Self { bounds: widened_box(center, extent), stretch }
    }
}

impl BoxCuller for Around {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32) {
        let mut gaps = [limit; 3];
        for (axis, apart) in gaps.iter_mut().enumerate() {
            let low = L::load(&node.min[axis]) - L::splat(self.bounds.max[axis]);
            let high = L::load(&node.max[axis]) - L::splat(self.bounds.min[axis]);
            *apart = gap(low, high) * L::splat(self.stretch[axis]);
        }
        let distance = dot(gaps, gaps).sqrt();
        (distance, distance.le(limit))
    }
}

struct Near {
    around: Around,
    frame: LocalFrame,
    /// In the frame's units, with its error.
    half_extents: [f32; 3],
}

impl Near {
    #[inline(always)]
    fn half_extents<L: Lanes>(&self) -> Vectors<L> {
        [L::splat(self.half_extents[0]), L::splat(self.half_extents[1]), L::splat(self.half_extents[2])]
    }

    /// In world units.
    #[inline(always)]
    fn distance_to<L: Lanes>(&self, spans: &Spans<L>) -> L {
        let mut gaps = self.half_extents::<L>();
        for (axis, apart) in gaps.iter_mut().enumerate() {
            *apart = gap(spans.low[axis] - *apart, spans.high[axis] + *apart);
        }
        dot(gaps, gaps).sqrt() * L::splat(self.frame.unit)
    }
}

impl BoxCuller for Near {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32) {
        let (aligned, mask) = self.around.children(node, limit);
        let turned = self.distance_to::<L>(&self.frame.children(node));
        (aligned.max(turned), mask & turned.le(limit))
    }
}

impl TriangleCuller for Near {
    #[inline(always)]
    fn region(&self, distance: f32) -> Aabb {
        let Around { bounds, stretch } = &self.around;
        // The stretch is too low by more than the rounding here, and the bounds have room for that of the sums.
        let margin: Vec3A = distance / Vec3A::from(*stretch).max(Vec3A::splat(f32::MIN_POSITIVE));
        Aabb { min: bounds.min - margin, max: bounds.max + margin }
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, block: &Block, distance: f32) -> (L, u32) {
        let corners = self.frame.corners::<L>(block);
        let (normal, low, high) = corners.slab();
        let reach = dot([normal[0].abs(), normal[1].abs(), normal[2].abs()], self.half_extents());
        let to_plane =
            gap(low - reach, high + reach).over(length_from(dot(normal, normal))) * L::splat(self.frame.unit);
        let bound = self.distance_to(&corners.spans()).max(to_plane);
        (bound, bound.le(L::splat(distance)))
    }
}
