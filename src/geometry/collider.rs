//! The part of an object that one exact test is about: a triangle of a mesh, or all of a round capsule.

use glam::DVec3;

use super::{Contact, SolidBox, SolidCapsule, Triangle};
use crate::util::maths::SameBits;

/// In world space.
#[derive(Clone, Copy)]
pub(crate) enum Collider {
    Triangle(Triangle),
    Round(SolidCapsule),
}

impl Collider {
    #[inline]
    pub fn as_triangle(&self) -> Option<&Triangle> {
        match self {
            Self::Triangle(triangle) => Some(triangle),
            Self::Round(_) => None,
        }
    }

    /// The outward unit normal at a point of the surface.
    #[inline]
    pub fn front_at(&self, point: DVec3) -> DVec3 {
        match self {
            Self::Triangle(triangle) => triangle.unit_front(),
            Self::Round(round) => round.nearest_to_point(point).normal,
        }
    }

    /// Whether culling hides it from a shape with this centre. A round capsule is solid, so nothing hides it.
    #[inline]
    pub fn faces_away_from(&self, center: DVec3) -> bool {
        self.as_triangle().is_some_and(|triangle| triangle.has_behind(center))
    }

    /// The greatest dot product of any of its points with a unit vector.
    #[inline]
    pub fn highest_along(&self, direction: DVec3) -> f64 {
        match self {
            Self::Triangle(Triangle { corners: [a, b, c], .. }) => {
                DVec3::new(direction.dot(*a), direction.dot(*b), direction.dot(*c)).max_element()
            }
            Self::Round(round) => direction.dot(round.start) + direction.dot(round.axis).fmax(0.0) + round.radius,
        }
    }

    /// The largest magnitude of any coordinate.
    #[inline]
    pub fn magnitude(&self) -> f64 {
        match self {
            Self::Triangle(triangle) => triangle.magnitude(),
            Self::Round(round) => round.magnitudes().max_element() + round.radius,
        }
    }

    /// The nearest point of the surface, and whether `point` is behind it.
    #[inline]
    pub fn nearest_to_point(&self, point: DVec3) -> (Contact, impl FnOnce() -> bool) {
        let (contact, is_inside) = match self {
            Self::Triangle(triangle) => (triangle.nearest_to_point(point), false),
            Self::Round(round) => {
                let Contact { distance, point, normal } = round.nearest_to_point(point);
                let normal: DVec3 = if distance < 0.0 { -normal } else { normal };
                (Contact { distance: distance.abs(), point, normal }, distance < 0.0)
            }
        };
        (contact, move || is_inside || self.faces_away_from(point))
    }

    /// The way from the surface to a capsule's axis, where they are nearest.
    #[inline]
    pub fn normal_towards(&self, capsule: &SolidCapsule) -> DVec3 {
        match self {
            Self::Triangle(triangle) => capsule.nearest_point(triangle).normal,
            Self::Round(round) => round.nearest_to_capsule(capsule).normal,
        }
    }

    /// If a capsule touches it: minus the depth, and the way out.
    #[inline]
    pub fn overlap(&self, capsule: &SolidCapsule) -> Option<Contact> {
        match self {
            Self::Triangle(triangle) => capsule.overlap(triangle),
            Self::Round(round) => {
                Some(round.nearest_to_capsule(capsule)).filter(|gap| gap.distance <= round.noise_beside(capsule))
            }
        }
    }

    #[inline]
    pub fn touches_box(&self, shape: &SolidBox) -> bool {
        match self {
            Self::Triangle(triangle) => shape.touches(triangle),
            Self::Round(round) => {
                let size = SolidCapsule::sphere(shape.center, shape.half_extents.element_sum());
                round.nearest_to_box(shape).distance <= round.noise_beside(&size)
            }
        }
    }
}
