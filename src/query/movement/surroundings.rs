//! The triangles round a character, gathered once for all the sweeps of its move.
//!
//! Each is kept with a plane that has all of it on the far side from the character. A capsule that stays clear of that
//! plane cannot touch the triangle, so most sweeps need the exact test only once or twice. A sweep that leaves the
//! gathered space asks the scene, and so the answers are always the scene's.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::geometry::{Contact, SolidCapsule, Sweep};
use crate::query::QueryOptions;
use crate::query::contact::{Found, Nearest};
use crate::query::midphase::{Candidate, Next};
use crate::scene::Scene;
use crate::util::bits::set_bits;
use crate::util::maths::SameBits;

/// With more triangles than this nearby, the scene's own trees are quicker.
const CAPACITY: usize = 32;
/// Distances from a plane allow for this share of the coordinates, which is far more than the exact tests' rounding.
const ROUNDING: f64 = 1e-12;

struct Neighbour<'a> {
    candidate: Candidate<'a>,
    /// No point of the triangle has a dot product with the normal that is above `offset`.
    normal: DVec3,
    offset: f64,
}

impl Neighbour<'_> {
    /// At most the gap between the triangle and a capsule.
    #[inline]
    fn least_gap(&self, capsule: &SolidCapsule) -> f64 {
        let along: f64 = self.normal.dot(capsule.axis);
        self.normal.dot(capsule.start) + if along < 0.0 { along } else { 0.0 } - capsule.radius - self.offset
    }
}

pub(super) struct Surroundings<'a> {
    pub scene: &'a Scene,
    pub options: &'a QueryOptions<'a>,
    /// Every triangle that touches this is a neighbour. `None` if nothing was gathered.
    space: Option<SolidCapsule>,
    neighbours: ArrayVec<Neighbour<'a>, CAPACITY>,
}

impl<'a> Surroundings<'a> {
    pub fn new(scene: &'a Scene, options: &'a QueryOptions<'a>) -> Self {
        Self { scene, options, space: None, neighbours: ArrayVec::new() }
    }

    /// Gathers the triangles and round objects within `margin` of a capsule. Call it once.
    pub fn gather(&mut self, body: &SolidCapsule, margin: f64) {
        // A move that is long beside the body would gather far more than it meets.
        if margin > body.radius {
            return;
        }
        let (space, mut has_room) = (SolidCapsule { radius: body.radius + margin, ..*body }, true);
        self.scene.near_capsule(&space, self.options, &mut |candidate| {
            has_room =
                self.neighbours.try_push(Neighbour { candidate: *candidate, normal: DVec3::ZERO, offset: 0.0 }).is_ok();
            if has_room { Next::Within(0.0) } else { Next::Nothing }
        });
        if !has_room {
            return;
        }
        let size: f64 = space.magnitudes().max_element() + space.radius;
        for Neighbour { candidate, normal, offset } in &mut self.neighbours {
            *normal = candidate.collider.normal_towards(&space);
            *offset = candidate.collider.highest_along(*normal) + ROUNDING * (size + candidate.collider.magnitude());
        }
        self.space = Some(SolidCapsule { radius: space.radius - 1e3 * ROUNDING * size, ..space });
    }

    /// As `Scene::first_contact`.
    #[inline]
    pub fn first_contact(
        &self,
        sweep: &Sweep,
        distance: f32,
        counts: impl Fn(&Candidate<'_>, &Contact) -> bool,
    ) -> Option<Found<'a>> {
        // Rounded down so far that a contact which ties with one inside the gathered space is inside it too.
        if let Some(room) =
            self.room_for(&sweep.capsule, sweep.direction).map(|room| room as f32 * (1.0 - 4.0 * f32::EPSILON))
        {
            let found: Option<Found<'a>> = self.first_neighbour(sweep, distance.fmin(room), &counts);
            if found.is_some() || distance <= room {
                return found;
            }
        }
        self.scene.first_contact(sweep, distance, self.options, counts)
    }

    #[inline]
    fn first_neighbour(
        &self,
        sweep: &Sweep,
        distance: f32,
        counts: impl Fn(&Candidate<'_>, &Contact) -> bool,
    ) -> Option<Found<'a>> {
        let mut nearest = Nearest::within(distance);
        // How far the capsule goes before it reaches each plane, and a bit for each that it does reach.
        let (mut ways, mut waiting): ([f64; CAPACITY], u32) = ([0.0; CAPACITY], 0);
        for (index, (neighbour, way)) in self.neighbours.iter().zip(&mut ways).enumerate() {
            let (gap, approach) = (neighbour.least_gap(&sweep.capsule), -neighbour.normal.dot(sweep.direction));
            *way = if gap > 0.0 { gap / approach } else { 0.0 };
            waiting |= u32::from((*way >= 0.0) & (*way <= nearest.limit())) << index;
        }
        while let Some(index) = set_bits::<CAPACITY>(waiting).min_by_key(|&index| ways[index].to_bits())
            && ways[index] <= nearest.limit()
        {
            waiting &= !(1 << index);
            nearest.offer_swept(&self.neighbours[index].candidate, sweep, self.options, &counts);
        }
        nearest.found
    }

    /// As `Scene::touching_capsule`, but `visit` cannot end the search.
    #[inline]
    pub fn touching(&self, capsule: &SolidCapsule, mut visit: impl FnMut(&Candidate<'a>, Contact)) {
        if self.room_for(capsule, DVec3::X).is_none() {
            self.scene.touching_capsule(capsule, self.options, |candidate, contact| {
                visit(candidate, contact);
                Next::Within(0.0)
            });
            return;
        }
        for Neighbour { candidate, .. } in
            self.neighbours.iter().filter(|neighbour| neighbour.least_gap(capsule) <= 0.0)
        {
            if let Some(contact) = candidate.collider.overlap(capsule) {
                visit(candidate, contact);
            }
        }
    }

    /// How far a capsule can surely go in a direction within the gathered space. `None` if it does not start within it.
    #[inline]
    fn room_for(&self, capsule: &SolidCapsule, direction: DVec3) -> Option<f64> {
        let space: &SolidCapsule = self.space.as_ref()?;
        let mut offset: DVec3 = capsule.start - space.start;
        // It is the body, moved, or else a ball, which is measured from the nearest point of the body's axis.
        if capsule.axis != space.axis {
            if capsule.axis != DVec3::ZERO {
                return None;
            }
            offset -= space.axis * (offset.dot(space.axis) / space.axis.length_squared()).clamp(0.0, 1.0);
        }
        let (margin, ahead) = (space.radius - capsule.radius, offset.dot(direction));
        let spare: f64 = margin * margin - offset.length_squared();
        (margin > 0.0 && spare > 0.0).then(|| (ahead * ahead + spare).sqrt() - ahead)
    }
}
