//! How a shape that is deep in a mesh gets clear of it.
//!
//! Its faces propose directions, the most promising first. Along each, the shape is taken past every triangle in its way,
//! so the distance is exact also where the mesh is hollowed or has several parts.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::QueryOptions;
use super::contact::{Found, Nearest};
use super::midphase::{Candidate, Next};
use super::solids::Faces;
use crate::geometry::{Contact, Convex, SolidBox, SolidCapsule};
use crate::scene::Scene;
use crate::util::maths::SameBits;

/// The most directions that are proposed.
pub(super) const MAX_DIRECTIONS: usize = 8;
/// The cosine above which a direction is too like an earlier one.
const ALIKE: f64 = 0.9;
/// The most times that the shape is moved on along one direction.
const MAX_STEPS: usize = 64;
/// A later way may promise twice the length of the first, and this many of the shape's own lengths more. Unbounded, the
/// search for one that does not exist would cover the world.
const SPARE_LENGTHS: f32 = 4.0;

pub(super) struct WaysOut<'a, S> {
    scene: &'a Scene,
    faces: Faces<'a>,
    shape: S,
    /// Whether the mesh encloses the shape's centre.
    is_inside: bool,
    proposed: ArrayVec<DVec3, MAX_DIRECTIONS>,
    /// No way that promises more than this is proposed.
    horizon: f32,
}

impl<'a, S: Convex> WaysOut<'a, S> {
    pub fn new(scene: &'a Scene, faces: Faces<'a>, shape: S, is_inside: bool) -> Self {
        let (capsule, bounds) = (shape.enclosing_capsule(), &faces.instance.bounds);
        let farthest: DVec3 = (capsule.center() - bounds.min.as_dvec3()).max(bounds.max.as_dvec3() - capsule.center());
        let horizon = (1.001 * farthest.length() + capsule.axis.length() + 2.0 * capsule.radius) as f32;
        Self { scene, faces, shape, is_inside, proposed: ArrayVec::new(), horizon }
    }

    /// The shortest of the ways, with minus its length as the distance.
    #[cold]
    pub fn shortest(mut self) -> Option<Found<'a>> {
        let (mut least, mut best) = (f64::INFINITY, None);
        while let Some(Found { candidate, contact }) = self.propose((least * (1.0 - 1e-6)) as f32) {
            if let Some(length) = self.length_along(contact.normal).filter(|&length| length < least) {
                (least, best) = (length, Some(Found { candidate, contact: Contact { distance: -length, ..contact } }));
            }
        }
        best
    }

    /// The face that promises the shortest way, if that is under `limit`. The contact's normal is the way.
    pub fn propose(&mut self, limit: f32) -> Option<Found<'a>> {
        if self.proposed.is_full() {
            return None;
        }
        let limit: f32 = limit.fmin(self.horizon);
        let (capsule, mut nearest): (SolidCapsule, Nearest<'a>) =
            (self.shape.enclosing_capsule(), Nearest::within(limit));
        let (center, size) = (capsule.center(), (0.5 * capsule.axis.length() + capsule.radius) as f32 * 1.001);
        self.scene.near_box(&SolidBox::point(center), limit + size, &self.options(), &mut |candidate| {
            let Some(triangle) = candidate.collider.as_triangle().filter(|_| self.faces.have(candidate)) else {
                return self.skip(candidate, nearest.limit() as f32 + size);
            };
            let front: DVec3 = triangle.unit_front();
            let normal: DVec3 =
                if self.is_inside && front.dot(center - triangle.corners[0]) > 0.0 { -front } else { front };
            let past_plane: f64 = normal.dot(triangle.corners[0] - center) + self.shape.extent_along(normal);
            if past_plane > 0.0 && self.proposed.iter().all(|earlier| earlier.dot(normal) < ALIKE) {
                // The plane of a face that is far off may be near, but is no way out.
                let Contact { distance, point, .. } = capsule.nearest_point(triangle);
                let distance: f64 = past_plane.fmax(distance - capsule.radius);
                let contact = Contact { distance, point: point + capsule.start, normal };
                nearest.offer(candidate, Some(contact), &QueryOptions::DEFAULT, |_| false);
            }
            Next::Within(nearest.limit() as f32 + size)
        });
        let found: Found<'a> = nearest.found?;
        self.proposed.push(found.contact.normal);
        self.horizon = self.horizon.fmin(2.0 * (found.contact.distance as f32 + SPARE_LENGTHS * size));
        Some(found)
    }

    /// How far the shape must go along a unit vector until it is clear. `None` if that takes too many steps.
    pub fn length_along(&self, direction: DVec3) -> Option<f64> {
        let (bounds, center) = (&self.faces.instance.bounds, self.shape.enclosing_capsule().center());
        let farthest: DVec3 = (bounds.min.as_dvec3() * direction).max(bounds.max.as_dvec3() * direction);
        let clear: f64 = 1.01 * (farthest.element_sum() - center.dot(direction) + self.shape.extent_along(direction));
        // Coming back from beyond the mesh, the shape first touches a triangle where it would last touch it going out.
        let beyond: S = self.shape.moved(direction * clear);
        let past = |candidate: &Candidate<'_>| -> f64 {
            beyond.swept_contact(-direction, &candidate.collider, clear).map_or(0.0, |back| clear - back.distance)
        };
        let is_held = |gone: f64| {
            self.faces.are_solid && self.scene.enclosing_face(self.faces, center + direction * gone).is_some()
        };
        let mut gone: f64 = 0.0;
        for _ in 0..MAX_STEPS {
            let (shape, is_inside, mut next) = (self.shape.moved(direction * gone), is_held(gone), gone);
            let reach: f32 = if is_inside { clear.fmax(0.0) as f32 } else { 0.0 };
            let mut ahead = Nearest::within(reach);
            self.scene.along_sweep(&shape.enclosing_sweep(direction), reach, &self.options(), &mut |candidate| {
                if !self.faces.have(candidate) {
                    return self.skip(candidate, ahead.limit() as f32);
                }
                let contact: Option<Contact> = shape.swept_contact(direction, &candidate.collider, ahead.limit());
                if contact.is_some_and(|contact| contact.distance < 0.0) {
                    next = next.fmax(past(candidate));
                }
                ahead.offer(candidate, contact, &QueryOptions::DEFAULT, |_| false)
            });
            if is_inside {
                next = next.fmax(ahead.found.map_or(0.0, |found| past(&found.candidate)));
            }
            if next <= gone {
                // Under a solid with no underside, no triangle marks where it ends.
                return Some(if is_inside { end_of(is_held, gone, clear) } else { gone });
            }
            gone = next;
        }
        None
    }

    /// What to look at after a face that is none of those to leave.
    fn skip(&self, candidate: &Candidate<'_>, distance: f32) -> Next {
        if candidate.instance.id == self.faces.instance.id {
            candidate.skip_alike(distance)
        } else {
            Next::OtherObjects
        }
    }

    /// They only spare the search some other objects.
    fn options(&self) -> QueryOptions<'static> {
        QueryOptions { layer_mask: self.faces.instance.layers, ..QueryOptions::DEFAULT }
    }
}

/// Where something that holds at `inside` and not at `outside` stops holding.
fn end_of(holds: impl Fn(f64) -> bool, mut inside: f64, mut outside: f64) -> f64 {
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle: f64 = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    outside
}
