//! The nearest contact of a shape with the world, and the hit that it becomes.

use glam::DVec3;

use super::QueryOptions;
use super::midphase::{Candidate, Next};
use super::ranking::beats;
use crate::geometry::{Contact, Hit};
use crate::util::maths::SameBits;

/// A contact, and the collider that it is with.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub candidate: Candidate<'a>,
    pub contact: Contact,
}

impl Found<'_> {
    /// The outward unit normal of the surface at the contact.
    pub fn front(&self) -> DVec3 {
        self.candidate.collider.front_at(self.contact.point)
    }

    pub fn hit(&self) -> Hit {
        let Contact { distance, point, normal } = self.contact;
        let weights = self.candidate.collider.as_triangle().map_or(DVec3::X, |triangle| triangle.weights(point).abs());
        Hit {
            object: self.candidate.instance.id,
            triangle: self.candidate.index,
            distance: distance as f32 + 0.0,
            position: point.as_vec3().into(),
            normal: normal.as_vec3().into(),
            u: weights.y as f32,
            v: weights.z as f32,
        }
    }
}

/// The nearest contact so far.
pub(super) struct Nearest<'a> {
    distance: f32,
    pub found: Option<Found<'a>>,
}

impl<'a> Nearest<'a> {
    pub fn within(distance: f32) -> Self {
        Self { distance, found: None }
    }

    /// No contact past this can win.
    pub fn limit(&self) -> f64 {
        f64::from(self.distance.fmax(0.0)) * (1.0 + f64::from(f32::EPSILON))
    }

    /// Keeps a contact if it is the nearest so far and the options accept it.
    #[inline]
    pub fn offer(
        &mut self,
        candidate: &Candidate<'a>,
        contact: Option<Contact>,
        options: &QueryOptions<'_>,
        is_from_behind: impl FnOnce(&Contact) -> bool,
    ) -> Next {
        if let Some(contact) = contact {
            let (distance, best) = (contact.distance as f32, || self.found.as_ref().map(|found| found.candidate.key()));
            if beats(distance, candidate.key(), self.distance, best)
                && options.accepts(candidate.instance, candidate.index, || is_from_behind(&contact))
            {
                *self = Self { distance, found: Some(Found { candidate: *candidate, contact }) };
            }
        }
        Next::Within(self.distance.fmax(0.0))
    }
}
