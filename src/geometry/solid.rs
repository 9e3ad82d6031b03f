//! Capsules and boxes in f64, and whether they touch a triangle.

use glam::{DMat3, DQuat, DVec3, Vec3, Vec4};

use super::triangle::NOISE;
use super::{Capsule, Contact, OrientedBox, Triangle};
use crate::util::maths::SameBits;

#[derive(Clone, Copy)]
pub(crate) struct SolidCapsule {
    /// The centre of one end.
    pub start: DVec3,
    /// From there to the other.
    pub axis: DVec3,
    pub radius: f64,
}

impl From<&Capsule> for SolidCapsule {
    fn from(capsule: &Capsule) -> Self {
        let start = Vec3::from(capsule.a).as_dvec3();
        Self { start, axis: Vec3::from(capsule.b).as_dvec3() - start, radius: capsule.radius.into() }
    }
}

impl SolidCapsule {
    pub fn sphere(center: DVec3, radius: f64) -> Self {
        Self { start: center, axis: DVec3::ZERO, radius }
    }

    pub fn center(&self) -> DVec3 {
        self.start + self.axis * 0.5
    }

    /// The largest magnitude of each coordinate along the axis.
    pub fn magnitudes(&self) -> DVec3 {
        self.start.abs().max((self.start + self.axis).abs())
    }

    /// If the capsule touches the triangle: minus its depth, and the way out.
    pub fn overlap(&self, triangle: &Triangle) -> Option<Contact> {
        let local = triangle.relative_to(self.start);
        let nearest = local.nearest_to_axis(self.axis);
        let gap = nearest.distance - self.radius;
        (gap <= self.noise(&local)).then(|| Contact { distance: gap, point: nearest.point + self.start, ..nearest })
    }

    /// The triangle's nearest point to the axis, relative to `start`.
    pub fn nearest_point(&self, triangle: &Triangle) -> Contact {
        triangle.relative_to(self.start).nearest_to_axis(self.axis)
    }

    /// The rounding in a distance to a triangle that is given relative to `start`.
    #[inline]
    pub(super) fn noise(&self, local: &Triangle) -> f64 {
        NOISE * (local.magnitude() + self.axis.abs().max_element() + self.radius)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SolidBox {
    pub center: DVec3,
    pub half_extents: DVec3,
    /// The rotation from the world's axes to its own.
    pub to_own_axes: DMat3,
}

impl From<&OrientedBox> for SolidBox {
    fn from(shape: &OrientedBox) -> Self {
        let rotation = DQuat::from_vec4(Vec4::from(shape.rotation).as_dvec4().normalize());
        Self {
            center: Vec3::from(shape.center).as_dvec3(),
            half_extents: Vec3::from(shape.half_extents).as_dvec3(),
            to_own_axes: DMat3::from_quat(rotation).transpose(),
        }
    }
}

impl SolidBox {
    pub fn point(center: DVec3) -> Self {
        Self { center, half_extents: DVec3::ZERO, to_own_axes: DMat3::IDENTITY }
    }

    #[inline]
    pub(super) fn in_own_axes(&self, triangle: &Triangle) -> Triangle {
        Triangle { corners: triangle.corners.map(|corner| self.to_own_axes * (corner - self.center)), ..*triangle }
    }

    /// Looks for a gap along the 13 directions in which a box and a triangle can have one.
    pub fn touches(&self, triangle: &Triangle) -> bool {
        let local @ Triangle { corners, .. } = self.in_own_axes(triangle);
        let half_extents = self.half_extents + NOISE * local.magnitude();
        let separates = |direction: DVec3| {
            let heights = DVec3::new(direction.dot(corners[0]), direction.dot(corners[1]), direction.dot(corners[2]));
            heights.min_element().fmax(-heights.max_element()) > direction.abs().dot(half_extents)
        };
        !(DVec3::AXES.into_iter().any(separates)
            || separates(local.winding())
            || local.edges().iter().any(|(_, edge)| DVec3::AXES.iter().any(|axis| separates(axis.cross(*edge)))))
    }
}
