//! The midphase for a moving capsule: it bounds how far the capsule goes before it meets each box or triangle.
//!
//! In its frame the capsule moves along +z, and its axis runs from `-half_axis` to `half_axis` in the x-z plane.

use glam::{DMat3, DVec2, DVec3, Vec3A};

use super::local_frame::{ERROR, LocalFrame, LocalTriangles, Spans, dot, gap, length_from};
use super::{BoxCuller, QueryShape, Space, TriangleCuller, widened_box};
use crate::bvh::{Block, Node};
use crate::geometry::{Aabb, Sweep};
use crate::util::simd::Lanes;

/// A direction's smaller components count as at least this part of its longest, which keeps their reciprocals finite.
const LEAST_SLOPE: f64 = 1.0 / (1_u64 << 40) as f64;

/// What all trees share of one sweep.
pub(super) struct SweptCapsule {
    center: DVec3,
    half_axis: DVec3,
    radius: f64,
    direction: DVec3,
    /// From the world's axes to the frame's.
    rotation: DMat3,
    /// The x and z of the leading end in the frame. Neither is negative.
    leading_end: DVec2,
}

impl SweptCapsule {
    #[inline]
    pub fn new(&Sweep { capsule, direction, .. }: &Sweep) -> Self {
        let half_axis = capsule.axis * 0.5_f64.copysign(capsule.axis.dot(direction));
        let across = direction.cross(half_axis);
        let is_end_on = across.length_squared() <= 1e-16 * half_axis.length_squared();
        let y = if is_end_on { direction.any_orthonormal_vector() } else { across.normalize() };
        let x = y.cross(direction);
        Self {
            center: capsule.center(),
            half_axis,
            radius: capsule.radius,
            direction,
            rotation: DMat3::from_cols(x, y, direction).transpose(),
            leading_end: DVec2::new(x.dot(half_axis), direction.dot(half_axis)).abs(),
        }
    }
}

impl QueryShape for SweptCapsule {
    #[inline(always)]
    fn object_culler(&self, bounds: &Aabb) -> impl BoxCuller {
        Slabs::new(self.center, self.half_axis.abs() + self.radius, self.direction, 0.0, bounds)
    }

    #[inline(always)]
    fn mesh_culler(&self, space: &Space<'_>) -> impl BoxCuller + TriangleCuller {
        let inverse = *space.inverse;
        let extent = (inverse * self.half_axis).abs() + space.ball_extent.as_dvec3() * self.radius;
        let center = inverse * (self.center - space.to_world.translation);

        let frame = LocalFrame::new(space, &self.rotation, self.center, self.leading_end.element_sum() + self.radius);
        // Never quite end on, so that x tells the points of the axis apart.
        let end = (self.leading_end * frame.scale).max(DVec2::new(1e-10, 0.0));
        Swept {
            slabs: Slabs::new(center, extent, inverse * self.direction, space.looseness, space.bounds),
            radius: (self.radius * frame.scale) as f32 + ERROR,
            end_x: end.x as f32,
            end_z: end.y as f32,
            per_end_x: end.x.recip() as f32,
            lean: (end.y / end.length()) as f32,
            frame,
        }
    }
}

/// A box round the capsule, along a tree's own axes, that moves against the tree's boxes.
struct Slabs {
    /// On each axis: the box's leading side, its trailing side, and the world distance that moves it by one unit.
    leading: [f32; 3],
    trailing: [f32; 3],
    pace: [f32; 3],
    backwards: [bool; 3],
}

impl Slabs {
    /// `direction` is one world unit long, and `looseness` bounds the relative error of the other arguments.
    #[inline(always)]
    fn new(center: DVec3, extent: DVec3, direction: DVec3, looseness: f32, bounds: &Aabb) -> Self {
        let reach = (center.abs() + extent + (-bounds.min).max(bounds.max).as_dvec3()).max_element();
        let extent = extent + (f64::from(looseness) + 4.0 * LEAST_SLOPE) * reach;
        let Aabb { min, max } = widened_box(center, extent);
        let speed = direction.abs().max(DVec3::splat(LEAST_SLOPE * direction.abs().max_element()));
        let pace = speed.copysign(direction).as_vec3a().recip();
        let backwards = pace.cmplt(Vec3A::ZERO);
        Self {
            leading: Vec3A::select(backwards, min, max).into(),
            trailing: Vec3A::select(backwards, max, min).into(),
            pace: pace.into(),
            backwards: backwards.into(),
        }
    }
}

impl BoxCuller for Slabs {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32) {
        let (mut near, mut far) = ([limit; 3], [limit; 3]);
        for axis in 0..3 {
            let (first, last) = if self.backwards[axis] { (&node.max, &node.min) } else { (&node.min, &node.max) };
            near[axis] = (L::load(&first[axis]) - L::splat(self.leading[axis])) * L::splat(self.pace[axis]);
            far[axis] = (L::load(&last[axis]) - L::splat(self.trailing[axis])) * L::splat(self.pace[axis]);
        }
        L::clip(near, far, limit)
    }
}

/// Lengths are in the frame's units.
struct Swept {
    slabs: Slabs,
    frame: LocalFrame,
    /// With the frame's error.
    radius: f32,
    end_x: f32,
    end_z: f32,
    per_end_x: f32,
    /// The z of the axis's direction.
    lean: f32,
}

impl Swept {
    /// How far the capsule goes before it meets each box, and which it may meet at all.
    #[inline(always)]
    fn reach<L: Lanes>(&self, Spans { low, high }: &Spans<L>) -> (L, u32) {
        let (zero, end_x, end_z) = (L::splat(0.0), L::splat(self.end_x), L::splat(self.end_z));
        // Cut at the box's nearest y, the capsule is a flat one with a smaller radius.
        let (aside_x, aside_y) = (gap(low[0] - end_x, high[0] + end_x), gap(low[1], high[1]));
        let flat_squared = L::splat(self.radius * self.radius) - aside_y * aside_y;
        let room = flat_squared - aside_x * aside_x;
        // Its front is farthest ahead at the leading end, so the box's nearest x to that is met first.
        let x = end_x.max(low[0]).min(high[0]);
        let share = flat_squared.max(zero).sqrt().mul_add(L::splat(self.lean), x) * L::splat(self.per_end_x);
        let share = share.max(L::splat(-1.0)).min(L::splat(1.0));
        let off_axis = share.mul_sub(end_x, x);
        let front = share.mul_add(end_z, (flat_squared - off_axis * off_axis).max(zero).sqrt());
        let behind = (zero - high[2] - end_z).max(zero);
        (low[2] - front, (behind * behind).le(room))
    }

    /// Which triangles the capsule passes outside of the edge from `p` to `q`, or beyond the corner `r`.
    #[inline(always)]
    fn passes_by<L: Lanes>(&self, p: [L; 3], q: [L; 3], r: [L; 3]) -> u32 {
        let (x, y) = (q[1] - p[1], p[0] - q[0]);
        let (edge, corner) = (x.mul_add(p[0], y * p[1]), x.mul_add(r[0], y * r[1]));
        let width = length_from(x.mul_add(x, y * y)).mul_add(L::splat(self.radius), x.abs() * L::splat(self.end_x));
        width.lt(gap(edge.min(corner), edge.max(corner)))
    }

    /// How far the capsule goes before it meets each triangle's plane, and before it has left it.
    #[inline(always)]
    fn cross_planes<L: Lanes>(&self, corners: &LocalTriangles<L>) -> (L, L) {
        let (normal, low, high) = corners.slab();
        let along_axis = normal[0].mul_add(L::splat(self.end_x), normal[2] * L::splat(self.end_z)).abs();
        let width = length_from(dot(normal, normal)).mul_add(L::splat(self.radius), along_axis);
        let (first, second) = ((low - width).over(normal[2]), (high + width).over(normal[2]));
        (first.min(second), first.max(second))
    }
}

impl BoxCuller for Swept {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32) {
        let (time, mask) = self.slabs.children(node, limit);
        if mask & mask.wrapping_sub(1) == 0 {
            return (time, mask);
        }
        // A box round the capsule is far too wide for nodes that are smaller than the capsule.
        let (reach, in_path) = self.reach::<L>(&self.frame.children(node));
        let rounded = reach * L::splat(self.frame.unit);
        (time.max(rounded).abs(), mask & in_path & rounded.le(limit))
    }
}

impl TriangleCuller for Swept {
    #[inline(always)]
    fn region(&self, distance: f32) -> Aabb {
        let [leading, trailing, pace] = [self.slabs.leading, self.slabs.trailing, self.slabs.pace].map(Vec3A::from);
        // The slabs have room for the rounding of the sum.
        let end: Vec3A = leading + distance * (1.0 + ERROR) / pace;
        Aabb { min: trailing.min(end), max: trailing.max(end) }
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, block: &Block, distance: f32) -> (L, u32) {
        let (unit, distance) = (L::splat(self.frame.unit), L::splat(distance));
        let corners = self.frame.corners::<L>(block);
        let (reach, in_path) = self.reach(&corners.spans());
        let mask = in_path & (reach * unit).le(distance);
        if mask == 0 {
            return (reach, 0);
        }
        let (meets_plane, leaves_plane) = self.cross_planes(&corners);
        let bound = reach.max(meets_plane).max(L::splat(0.0));
        let [a, b, c] = corners.0;
        let passed = self.passes_by(a, b, c) | self.passes_by(b, c, a) | self.passes_by(c, a, b);
        (bound * unit, mask & !passed & bound.le(leaves_plane.min(L::splat(4.0))) & (bound * unit).le(distance))
    }
}
