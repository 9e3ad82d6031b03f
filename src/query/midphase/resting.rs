//! The midphase for a capsule that stays where it is. It works along the mesh's own axes, which takes little setting up.
//!
//! A transform that stretches the mesh turns the capsule's ball into an ellipsoid there. The tests use a ball that holds it.

use glam::{DVec3, Vec3A};

use super::local_frame::{ERROR, Vectors, cross, dot, gap, length_from};
use super::{BoxCuller, QueryShape, Space, TriangleCuller, widened_box};
use crate::bvh::{Block, Node};
use crate::geometry::{Aabb, SolidCapsule};
use crate::util::simd::Lanes;

impl QueryShape for SolidCapsule {
    #[inline(always)]
    fn object_culler(&self, _: &Aabb) -> impl BoxCuller {
        widened_box(self.center(), self.axis.abs() * 0.5 + self.radius)
    }

    #[inline(always)]
    fn mesh_culler(&self, space: &Space<'_>) -> impl BoxCuller + TriangleCuller {
        let (center, half_axis) =
            (*space.inverse * (self.center() - space.to_world.translation), *space.inverse * (self.axis * 0.5));
        let extent: DVec3 = half_axis.abs() + space.ball_extent.as_dvec3() * self.radius;
        let reach: f64 = (center.abs() + extent + (-space.bounds.min).max(space.bounds.max).as_dvec3()).max_element();
        let slack: f64 = f64::from(space.looseness) * reach;
        // Scaled so that the mesh and the capsule lie within 1 of the capsule's centre, where no product overflows.
        let rounded: Vec3A = center.as_vec3a();
        let size: f32 =
            ((space.bounds.max - rounded).max(rounded - space.bounds.min) + extent.as_vec3a()).max_element();
        let scale: f32 = 0.5 / (size + 1e-20);
        let radius: f64 = f64::from(space.ball_radius) * self.radius
            + 2.0 * slack
            + (center - rounded.as_dvec3()).abs().element_sum();
        Resting {
            bounds: widened_box(center, extent + slack),
            center: rounded.into(),
            scale,
            half_axis: (half_axis.as_vec3() * scale).into(),
            radius: radius as f32 * scale * (1.0 + ERROR) + ERROR,
        }
    }
}

impl BoxCuller for Aabb {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, _: L) -> (L, u32) {
        let mut apart = L::splat(0.0);
        for axis in 0..3 {
            let (below, above) = (
                L::splat(self.min[axis]) - L::load(&node.max[axis]),
                L::load(&node.min[axis]) - L::splat(self.max[axis]),
            );
            apart = apart.max(below.max(above));
        }
        (L::splat(0.0), apart.le(L::splat(0.0)))
    }
}

struct Resting {
    bounds: Aabb,
    center: [f32; 3],
    scale: f32,
    /// These two are scaled, and the radius covers all rounding.
    half_axis: [f32; 3],
    radius: f32,
}

impl Resting {
    /// How far each triangle is from the capsule along a direction, times that direction's length. A gap along any
    /// direction is a gap, so the direction's own error does no harm.
    #[inline(always)]
    fn clearance<L: Lanes>(&self, direction: Vectors<L>, [a, b, c]: [Vectors<L>; 3]) -> L {
        let (p, q, r) = (dot(direction, a), dot(direction, b), dot(direction, c));
        let along_axis: L =
            dot(direction, [L::splat(self.half_axis[0]), L::splat(self.half_axis[1]), L::splat(self.half_axis[2])]);
        gap(p.min(q).min(r), p.max(q).max(r))
            - length_from(dot(direction, direction)).mul_add(L::splat(self.radius), along_axis.abs())
    }
}

impl BoxCuller for Resting {
    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32) {
        self.bounds.children(node, limit)
    }
}

impl TriangleCuller for Resting {
    #[inline(always)]
    fn region(&self, _: f32) -> Aabb {
        self.bounds
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, block: &Block, _: f32) -> (L, u32) {
        let zero = L::splat(0.0);
        let (mut corners, mut apart) = ([[zero; 3]; 3], zero);
        for axis in 0..3 {
            let values @ [a, b, c] = block.axis::<L>(axis);
            let (below, above) =
                (L::splat(self.bounds.min[axis]) - a.max(b).max(c), a.min(b).min(c) - L::splat(self.bounds.max[axis]));
            apart = apart.max(below.max(above));
            for (corner, value) in corners.iter_mut().zip(values) {
                corner[axis] = (value - L::splat(self.center[axis])) * L::splat(self.scale);
            }
        }
        let (first, second) = (between(corners[0], corners[1]), between(corners[1], corners[2]));
        let normal: Vectors<L> = cross(first, second);
        let mut mask: u32 = apart.max(self.clearance(normal, corners)).le(zero);
        if mask == 0 {
            return (zero, 0);
        }
        // A capsule that reaches a triangle's plane may still pass beside it.
        for edge in 0..3 {
            let (start, along) = (corners[edge], between(corners[edge], corners[(edge + 1) % 3]));
            mask &= !zero.lt(self.clearance(self.towards_edge(start, along), corners));
        }
        (zero, mask)
    }
}

impl Resting {
    /// Roughly the way from the capsule's axis to the nearest point of each edge.
    #[inline(always)]
    fn towards_edge<L: Lanes>(&self, start: Vectors<L>, along: Vectors<L>) -> Vectors<L> {
        let (zero, one, tiny) = (L::splat(0.0), L::splat(1.0), L::splat(1e-30));
        let axis: Vectors<L> = [L::splat(self.half_axis[0]), L::splat(self.half_axis[1]), L::splat(self.half_axis[2])];
        let on_axis: L =
            (dot(start, axis) + dot(along, axis) * L::splat(0.5)).over(dot(axis, axis) + tiny).max(zero - one).min(one);
        let from: Vectors<L> =
            [start[0] - axis[0] * on_axis, start[1] - axis[1] * on_axis, start[2] - axis[2] * on_axis];
        let share: L = (zero - dot(from, along)).over(dot(along, along) + tiny).max(zero).min(one);
        [along[0].mul_add(share, from[0]), along[1].mul_add(share, from[1]), along[2].mul_add(share, from[2])]
    }
}

#[inline(always)]
fn between<L: Lanes>(from: Vectors<L>, to: Vectors<L>) -> Vectors<L> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}
