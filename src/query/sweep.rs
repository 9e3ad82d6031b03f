//! Sphere and capsule sweeps.

use glam::Vec3;

use super::QueryOptions;
use super::batch::answer_each;
use super::contact::{Found, Nearest};
use super::midphase::{Candidate, Next};
use crate::error::Result;
use crate::geometry::{CapsuleSweep, Contact, Hit, Sweep, Triangle};
use crate::scene::Scene;
use crate::util::output::Output;

impl Scene {
    pub fn sweep_capsule(
        &self,
        sweeps: &[CapsuleSweep],
        options: &QueryOptions<'_>,
        hits: Output<'_, Hit>,
    ) -> Result<()> {
        answer_each((sweeps, "sweep"), (hits, Hit::MISS), |given| {
            given.check()?;
            let direction = Vec3::from(given.direction).as_dvec3().normalize();
            let sweep = Sweep { capsule: (&given.capsule).into(), direction, slop: None };
            let found = self.first_contact(&sweep, given.max_distance, options, |_, _| true);
            Ok(found.map_or(Hit::MISS, |found| found.hit()))
        })
    }

    /// The first contact, or the deepest at the start. `counts` may refuse any of them.
    #[inline]
    pub(in crate::query) fn first_contact(
        &self,
        sweep: &Sweep,
        distance: f32,
        options: &QueryOptions<'_>,
        counts: impl Fn(&Triangle, &Contact) -> bool,
    ) -> Option<Found<'_>> {
        let mut nearest = Nearest::within(distance);
        self.along_sweep(sweep, distance, options, &mut |candidate| {
            nearest.offer_swept(candidate, sweep, options, &counts)
        });
        nearest.found
    }
}

impl<'a> Nearest<'a> {
    /// Tests one candidate of a sweep. `counts` may refuse its contact.
    #[inline]
    pub(super) fn offer_swept(
        &mut self,
        candidate: &Candidate<'a>,
        sweep: &Sweep,
        options: &QueryOptions<'_>,
        counts: impl Fn(&Triangle, &Contact) -> bool,
    ) -> Next {
        let triangle: &Triangle = &candidate.triangle;
        let contact: Option<Contact> =
            sweep.contact(triangle, self.limit()).filter(|contact| counts(triangle, contact));
        self.offer(candidate, contact, options, |contact| sweep.is_from_behind(triangle, contact))
    }
}
