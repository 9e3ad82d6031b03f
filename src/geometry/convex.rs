//! What a sweep needs to know of its shape, be that a capsule or a box.

use glam::DVec3;

use super::{Collider, Contact, SolidBox, SolidCapsule, Sweep};

pub(crate) trait Convex: Copy {
    /// The thinnest capsule that holds it. They have one centre.
    fn enclosing_capsule(&self) -> SolidCapsule;
    /// How far it reaches from its centre along a unit vector.
    fn extent_along(&self, direction: DVec3) -> f64;
    fn moved(&self, offset: DVec3) -> Self;
    /// As `Sweep::contact`.
    fn swept_contact(&self, direction: DVec3, collider: &Collider, limit: f64) -> Option<Contact>;
    /// With less depth than this in each triangle of a solid, the deepest triangle alone tells the way out.
    fn rounded_depth(&self) -> f64;

    #[inline]
    fn enclosing_sweep(&self, direction: DVec3) -> Sweep {
        Sweep { capsule: self.enclosing_capsule(), direction, slop: None }
    }
}

impl Convex for SolidCapsule {
    #[inline]
    fn enclosing_capsule(&self) -> SolidCapsule {
        *self
    }

    fn extent_along(&self, direction: DVec3) -> f64 {
        0.5 * direction.dot(self.axis).abs() + self.radius
    }

    fn moved(&self, offset: DVec3) -> Self {
        Self { start: self.start + offset, ..*self }
    }

    #[inline]
    fn swept_contact(&self, direction: DVec3, collider: &Collider, limit: f64) -> Option<Contact> {
        self.enclosing_sweep(direction).contact(collider, limit)
    }

    fn rounded_depth(&self) -> f64 {
        self.radius
    }
}

impl Convex for SolidBox {
    fn enclosing_capsule(&self) -> SolidCapsule {
        let longest: usize = self.half_extents.max_position();
        let half_axis: DVec3 = self.to_own_axes.row(longest) * self.half_extents[longest];
        let radius: f64 = (self.half_extents * (DVec3::ONE - DVec3::AXES[longest])).length();
        SolidCapsule { start: self.center - half_axis, axis: 2.0 * half_axis, radius }
    }

    fn extent_along(&self, direction: DVec3) -> f64 {
        (self.to_own_axes * direction).abs().dot(self.half_extents)
    }

    fn moved(&self, offset: DVec3) -> Self {
        Self { center: self.center + offset, ..*self }
    }

    fn swept_contact(&self, direction: DVec3, collider: &Collider, limit: f64) -> Option<Contact> {
        match collider {
            Collider::Triangle(triangle) => self.sweep_against_triangle(direction, triangle, limit),
            Collider::Round(round) => self.sweep_against_round(direction, round, limit),
        }
    }

    fn rounded_depth(&self) -> f64 {
        0.0
    }
}
