//! Whether a contact that is too steep for the capsule's round end can be stood on all the same.
//!
//! A capsule that climbs a step slowly spends several moves leaning on its edge, or on its bevel.

use std::iter;

use glam::DVec3;

use super::Mover;
use crate::geometry::{Contact, SolidCapsule, Sweep, Triangle};
use crate::query::contact::Found;
use crate::query::ground_placement::LEAST_TREAD;
use crate::util::maths::SameBits;

impl<'a> Mover<'_, 'a> {
    /// Whether a contact is gentle enough to walk on, and is not with the edge of a ledge that is too narrow.
    #[inline]
    pub(super) fn is_floor(&self, found: &Found<'a>, position: DVec3) -> bool {
        let Contact { point, normal, .. } = found.contact;
        // The round end cannot rest gently on a ledge that is narrower than its toe.
        self.slope.allows(normal)
            && !self.is_body(found)
            && (self.least_tread <= self.toe()
                || normal.dot(self.up) > 0.99
                || !is_on_edge(found)
                || self.has_foot_room(self.lower_end(position), point, self.up))
    }

    fn has_foot_room(&self, from: DVec3, point: DVec3, normal: DVec3) -> bool {
        self.scene.has_foot_room(from, (point, normal), (self.body.radius, self.least_tread), &self.slope, self.options)
    }

    /// Whether a steep contact stops a fall.
    pub(super) fn holds(&self, found: &Found<'a>, position: DVec3) -> bool {
        let Contact { point, normal, .. } = found.contact;
        if normal.dot(self.up) < 1e-3 || self.is_body(found) {
            return false;
        }
        let center = self.lower_end(position);
        let inwards = self.level_part(point - center).normalize_or(-normal);
        let ground_under = |from: DVec3, depth: f64| {
            self.gentle_under(from, self.height(from - point) + depth).map(|ground| self.height(ground.point))
        };
        // On stairs the capsule's centre is over a lower step than the one before the contact, or over its bevel.
        let grounds_within = |depth: f64| {
            let under_capsule = [center, center.midpoint(point)].into_iter();
            let at_foot = iter::once_with(move || self.foot_of(&found.contact, depth));
            under_capsule.map(move |from| ground_under(from, depth)).chain(at_foot).flatten()
        };
        let has_room = |at: DVec3, normal: DVec3| self.has_foot_room(center, at, normal);
        if let Some(tread) =
            self.tread_behind(found).filter(|tread| has_room(tread.contact.point, tread.contact.normal))
        {
            // One that walks off a cliff, or along the outside of its edge, is let go.
            let is_entering: bool = self.headway(normal, &tread) >= 0.1 * self.heading.length();
            return is_entering || grounds_within(self.step_height.fmax(self.snap_distance)).next().is_some();
        }
        // The side of something low. A slope past the limit would be in the way at any height above the contact.
        let run = self.slope.cosine / (1.0 - self.slope.cosine.squared()).sqrt();
        let ends_within = |rise: f64| has_room(point + (self.up + inwards * run) * rise, self.up);
        // High on a bank that is only just too steep, the capsule's centre has left the ground before it.
        let bank_run = normal.dot(self.up) / self.level_part(normal).length();
        let before_bank = || ground_under(point - inwards * (bank_run * self.step_height), self.step_height);
        grounds_within(self.step_height).reduce(f64::fmax).or_else(before_bank).is_some_and(|ground| {
            let rise = ground + self.step_height + self.slop - self.height(point);
            // The next stair may be in the way of a look at a step's height, but not of one just over a bevel.
            [1.0, 0.5, 0.25, 0.1].into_iter().any(|share| ends_within(share * rise))
        })
    }

    /// Whether a step ends on an edge that the capsule only goes along, and so would never get over.
    pub(super) fn only_grazes(&self, landing: &Found<'a>) -> bool {
        let normal: DVec3 = landing.contact.normal;
        !self.slope.allows(normal)
            && self
                .tread_behind(landing)
                .is_some_and(|tread| self.headway(normal, &tread) < 0.01 * self.heading.length())
    }

    /// How much of the heading goes across a tread's edge, which the capsule touches with this normal. The edge may rise.
    fn headway(&self, normal: DVec3, tread: &Found<'a>) -> f64 {
        let along: DVec3 = self.level_part(normal.cross(tread.contact.normal));
        -self.heading.dot(self.level_part(normal).reject_from(along).normalize_or_zero())
    }

    /// The height at which the ground just before a steep contact meets it, if that is within `depth` below.
    pub(super) fn foot_of(&self, contact: &Contact, depth: f64) -> Option<f64> {
        let back = self.level_part(contact.normal).normalize_or_zero() * self.toe();
        let Contact { point, normal, .. } = self.gentle_under(contact.point + back, depth + self.toe())?;
        let foot = self.height(point) + back.dot(normal) / normal.dot(self.up);
        (self.height(contact.point) - foot <= depth + self.slop).then_some(foot)
    }

    fn gentle_under(&self, from: DVec3, depth: f64) -> Option<Contact> {
        Some(self.ray(from, -self.up, depth + self.slop)?.contact).filter(|ground| self.slope.allows(ground.normal))
    }

    /// The least tread that it has unless the options set one.
    pub(super) fn toe(&self) -> f64 {
        LEAST_TREAD * self.body.radius
    }

    /// The ground to report for a contact: the tread where the capsule is on a step's edge.
    pub(super) fn surface_under(&self, found: &Found<'a>) -> Found<'a> {
        self.tread_behind(found).unwrap_or(*found)
    }

    /// For a contact with an edge: the standable surface that starts there.
    fn tread_behind(&self, found: &Found<'a>) -> Option<Found<'a>> {
        let Contact { point, normal, .. } = found.contact;
        if !is_on_edge(found) {
            return None;
        }
        let inwards = self.level_part(-normal).normalize_or_zero() * (self.skin / 4.0);
        let tread = self.ray(point + inwards + self.up * (4.0 * self.skin), -self.up, 5.0 * self.skin)?;
        self.slope.allows(tread.contact.normal).then_some(tread)
    }

    /// The normal of the contact faces the origin.
    fn ray(&self, origin: DVec3, direction: DVec3, distance: f64) -> Option<Found<'a>> {
        let sweep = Sweep { capsule: SolidCapsule::sphere(origin, 0.0), direction, slop: None };
        self.surroundings.first_contact(&sweep, distance.fmax(0.0) as f32, |_, _| true)
    }
}

/// Whether a contact is with an edge or a corner of a triangle, and not with a face.
fn is_on_edge(found: &Found<'_>) -> bool {
    let is_off_face = |triangle: &Triangle| triangle.unit_front().dot(found.contact.normal).abs() <= 1.0 - 1e-9;
    found.candidate.collider.as_triangle().is_some_and(is_off_face)
}
