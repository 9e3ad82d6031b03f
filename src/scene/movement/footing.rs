//! Whether a contact that is too steep for the capsule's round end can be stood on all the same.
//!
//! A capsule that climbs a step slowly spends several moves leaning on its edge, or on its bevel.

use glam::DVec3;

use super::Mover;
use crate::geometry::{Contact, SolidCapsule, Sweep};
use crate::scene::shapes::Found;

impl<'a> Mover<'a> {
    /// Whether a steep contact stops a fall.
    pub(super) fn holds(&self, found: &Found<'a>, position: DVec3) -> bool {
        let Contact { point, normal, .. } = found.contact;
        if normal.dot(self.up) < 1e-3 {
            return false;
        }
        let center = self.lower_end(position);
        let ground_within = |from: DVec3, depth: f64| {
            let below = self.ray(from, -self.up, self.height(from - point) + depth + self.slop)?;
            self.slope.allows(below.contact.normal).then(|| self.height(below.contact.point))
        };
        if self.tread_behind(found).is_some() {
            // One that walks off a cliff is let go, and not pulled round the edge.
            let is_leaving = self.heading.dot(normal) > 0.1 * self.heading.length();
            let has_ground = |from: DVec3| ground_within(from, self.step_height.max(self.snap_distance)).is_some();
            return !is_leaving || has_ground(center) || has_ground(center.midpoint(point));
        }
        // The side of something low. A slope past the limit would be in the way at the height of a step.
        ground_within(center, self.step_height).is_some_and(|ground| {
            let top = ground + self.step_height + self.slop;
            let inwards = self.level_part(point - center);
            let run = (top - self.height(point)) * self.slope.cosine / (1.0 - self.slope.cosine.powi(2)).sqrt();
            let origin = center + self.up * (top - self.height(center));
            self.ray(origin, inwards.normalize_or(-normal), inwards.length() + run + self.skin).is_none()
        })
    }

    /// The ground to report for a contact: the tread where the capsule is on a step's edge.
    pub(super) fn surface_under(&self, found: &Found<'a>) -> Found<'a> {
        self.tread_behind(found).unwrap_or(*found)
    }

    /// For a contact with an edge: the standable surface that starts there.
    fn tread_behind(&self, found: &Found<'a>) -> Option<Found<'a>> {
        let Contact { point, normal, .. } = found.contact;
        if found.candidate.triangle.unit_front().dot(normal).abs() > 1.0 - 1e-9 {
            return None;
        }
        let inwards = self.level_part(-normal).normalize_or_zero() * (self.skin / 4.0);
        let tread = self.ray(point + inwards + self.up * (4.0 * self.skin), -self.up, 5.0 * self.skin)?;
        self.slope.allows(tread.contact.normal).then_some(tread)
    }

    /// The normal of the contact faces the origin.
    fn ray(&self, origin: DVec3, direction: DVec3, distance: f64) -> Option<Found<'a>> {
        let sweep = Sweep { capsule: SolidCapsule::sphere(origin, 0.0), direction, slop: None };
        self.scene.first_contact(&sweep, distance.max(0.0) as f32, self.options, |_, _| true)
    }
}
