//! Sphere, capsule and box sweeps.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::batch::query_each;
use super::contact::{Found, Nearest};
use super::midphase::{Candidate, Next, Passed};
use super::solids::Faces;
use super::way_out::WaysOut;
use crate::error::Result;
use crate::geometry::{BoxSweep, CapsuleSweep, Collider, Contact, Convex, Hit, SolidBox, SolidCapsule, Sweep};
use crate::scene::Scene;
use crate::util::maths::SameBits;
use crate::util::output::Output;

impl Scene {
    pub fn sweep_capsule(
        &self,
        sweeps: &[CapsuleSweep],
        options: &QueryOptions<'_>,
        hits: Output<'_, Hit>,
    ) -> Result<()> {
        query_each((sweeps, "sweep"), options, (hits, Hit::MISS), |given, options| {
            given.check()?;
            Ok(self.sweep(SolidCapsule::from(&given.capsule), given.direction, given.max_distance, options))
        })
    }

    pub fn sweep_box(&self, sweeps: &[BoxSweep], options: &QueryOptions<'_>, hits: Output<'_, Hit>) -> Result<()> {
        query_each((sweeps, "sweep"), options, (hits, Hit::MISS), |given, options| {
            given.check()?;
            Ok(self.sweep(SolidBox::from(&given.shape), given.direction, given.max_distance, options))
        })
    }

    #[inline]
    fn sweep(&self, shape: impl Convex, direction: [f32; 3], distance: f32, options: &QueryOptions<'_>) -> Hit {
        let direction: DVec3 = Vec3::from(direction).as_dvec3().normalize();
        let found: Option<Found<'_>> = if options.leave_start {
            self.first_contact_after_start(&shape, direction, distance, options)
        } else {
            self.first_contact_or_way_out(&shape, direction, distance, options)
        };
        found.map_or(Hit::MISS, |found| found.hit())
    }

    /// As `first_contact`, but a solid that the shape is deep in gives the way out of the whole of it.
    #[inline]
    fn first_contact_or_way_out<'a>(
        &'a self,
        shape: &impl Convex,
        direction: DVec3,
        distance: f32,
        options: &QueryOptions<'_>,
    ) -> Option<Found<'a>> {
        let (sweep, mut nearest) = (shape.enclosing_sweep(direction), Nearest::within(distance));
        let center: DVec3 = sweep.capsule.center();
        let offer_way_out = |nearest: &mut Nearest<'a>, faces: Faces<'a>, is_inside: bool| {
            let way: Option<Found<'a>> = WaysOut::new(self, faces, *shape, is_inside).shortest();
            way.map(|way| nearest.offer(&way.candidate, Some(way.contact), &QueryOptions::DEFAULT, |_| false)).is_some()
        };
        let mut left: Option<Faces<'a>> = None;
        let passed: Passed = self.along_sweep(&sweep, distance, options, &mut |candidate| {
            let &Candidate { instance, index, ref collider } = candidate;
            if left.is_some_and(|left| left.have(candidate)) {
                return Next::Within(0.0);
            }
            let contact: Option<Contact> = shape.swept_contact(direction, collider, nearest.limit());
            if contact.is_some_and(|contact| contact.distance < 0.0 && -contact.distance >= shape.rounded_depth())
                && candidate.is_solid_face()
                && options.accepts(instance, index, || false)
                && offer_way_out(
                    &mut nearest,
                    Faces::of(candidate),
                    self.solid_face_over(instance, center, options).is_some(),
                )
            {
                left = Some(Faces::of(candidate));
                return candidate.skip_alike(0.0);
            }
            nearest.offer(candidate, contact, options, |contact| sweep.is_from_behind(collider, contact))
        });
        if passed.may_be_in_solid {
            self.solids_holding(center, options, &mut |face| {
                if !left.is_some_and(|left| left.have(face)) {
                    offer_way_out(&mut nearest, Faces::of(face), true);
                }
                true
            });
        }
        nearest.found
    }

    /// The first contact of a shape that may leave what it starts in.
    fn first_contact_after_start(
        &self,
        shape: &impl Convex,
        direction: DVec3,
        distance: f32,
        options: &QueryOptions<'_>,
    ) -> Option<Found<'_>> {
        let sweep: Sweep = shape.enclosing_sweep(direction);
        let center: DVec3 = sweep.capsule.center();
        let mut is_held: bool = false;
        self.solids_holding(center, options, &mut |_| !std::mem::replace(&mut is_held, true));
        let holds_center = |candidate: &Candidate<'_>| match candidate.collider {
            Collider::Round(_) => candidate.collider.overlap(&SolidCapsule::sphere(center, 0.0)).is_some(),
            Collider::Triangle(_) => {
                is_held
                    && candidate.is_solid_face()
                    && self.solid_face_over(candidate.instance, center, options).is_some()
            }
        };
        // A shape that glides along a wall that it is in would catch on the wall's next edge. So it passes all that is
        // behind the planes of the surfaces that it starts in and does not approach.
        let mut planes = ArrayVec::<(DVec3, f64), 3>::new();
        let first = |planes: &[(DVec3, f64)], distance: f32, counts: &dyn Fn(&Contact) -> bool| {
            let mut nearest = Nearest::within(distance);
            self.along_sweep(&sweep, distance, options, &mut |candidate| {
                if holds_center(candidate) {
                    return candidate.skip_alike(nearest.limit() as f32);
                }
                let collider: &Collider = &candidate.collider;
                let rounding: f64 = 4.0 * f64::from(f32::EPSILON) * collider.magnitude();
                let is_behind = |&(normal, offset): &(DVec3, f64)| collider.highest_along(normal) <= offset + rounding;
                let contact: Option<Contact> = shape
                    .swept_contact(direction, collider, nearest.limit())
                    .filter(|contact| counts(contact) && !planes.iter().any(is_behind));
                nearest.offer(candidate, contact, options, |contact| sweep.is_from_behind(collider, contact))
            });
            nearest.found
        };
        while !planes.is_full()
            && let Some(Found { candidate, contact }) =
                first(&planes, 0.0, &|contact| contact.distance < 0.0 && !sweep.approaches(contact.normal))
        {
            planes.push((contact.normal, candidate.collider.highest_along(contact.normal)));
        }
        let at_start = |contact: Contact| Contact { distance: contact.distance.fmax(0.0), ..contact };
        first(&planes, distance, &|contact| sweep.approaches(contact.normal))
            .map(|found| Found { contact: at_start(found.contact), ..found })
    }

    /// The first contact with a surface, or the deepest at the start. `counts` may refuse any of them.
    #[inline]
    pub(in crate::query) fn first_contact(
        &self,
        sweep: &Sweep,
        distance: f32,
        options: &QueryOptions<'_>,
        counts: impl Fn(&Candidate<'_>, &Contact) -> bool,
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
        counts: impl Fn(&Candidate<'_>, &Contact) -> bool,
    ) -> Next {
        let collider: &Collider = &candidate.collider;
        let contact: Option<Contact> =
            sweep.contact(collider, self.limit()).filter(|contact| counts(candidate, contact));
        self.offer(candidate, contact, options, |contact| sweep.is_from_behind(collider, contact))
    }
}
