//! Queries with shapes, and those that list their answers.

mod all_hits;
mod closest;
mod ground;
mod listing;
mod overlap;
mod sweep;
#[cfg(test)]
pub(super) mod tests;

use super::sieve::{Candidate, Next};
use crate::error::Result;
use crate::geometry::{Contact, Hit};
use crate::mesh::QueryOptions;
use crate::mesh::batch::check_lengths;
pub use ground::{Ground, GroundOptions};
pub(super) use ground::{LEAST_TREAD, SlopeLimit};
pub use overlap::TouchedTriangle;

/// Answers each input. An invalid one gets `miss`, and the first of those is named.
#[inline]
pub(crate) fn answer_each<I, O: Copy>(
    (inputs, noun): (&[I], &'static str),
    (outputs, miss): (&mut [O], O),
    mut answer: impl FnMut(&I) -> Result<O>,
) -> Result<()> {
    check_lengths(inputs.len(), outputs.len())?;
    let mut status = Ok(());
    for (index, (input, output)) in inputs.iter().zip(outputs).enumerate() {
        *output = answer(input).unwrap_or_else(|error| {
            if status.is_ok() {
                status = Err(error.at(noun, index));
            }
            miss
        });
    }
    status
}

/// A contact, and the triangle that it is with.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub candidate: Candidate<'a>,
    pub contact: Contact,
}

impl Found<'_> {
    pub fn hit(&self) -> Hit {
        let Contact { distance, point, normal } = self.contact;
        let weights = self.candidate.triangle.weights(point).abs();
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

/// The nearest contact so far. Contacts are compared by their rounded distances, so what looks like a tie is one.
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
        f64::from(self.distance.max(0.0)) * (1.0 + f64::from(f32::EPSILON))
    }

    #[inline]
    pub fn offer(&mut self, candidate: &Candidate<'a>, contact: Option<Contact>, options: &QueryOptions<'_>) -> Next {
        if let Some(contact) = contact {
            let distance = contact.distance as f32;
            let wins_tie = || self.found.as_ref().is_none_or(|found| candidate.key() < found.candidate.key());
            if (distance < self.distance || (distance == self.distance && wins_tie()))
                && candidate.passes_filter(options)
            {
                *self = Self { distance, found: Some(Found { candidate: *candidate, contact }) };
            }
        }
        Next::Within(self.distance.max(0.0))
    }
}
