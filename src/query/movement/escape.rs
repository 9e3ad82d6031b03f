//! Gets a capsule out of a mesh that its axis is in, where no one triangle knows the way.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::planes::{MAX_CONTACTS, Planes, Role};
use super::{MoveResult, Mover, Progress};
use crate::geometry::{Contact, SolidCapsule, Sweep};
use crate::query::contact::{Found, Nearest};
use crate::query::midphase::Candidate;
use crate::query::solids::Faces;
use crate::query::way_out::{MAX_DIRECTIONS, WaysOut};
use crate::util::maths::SameBits;

/// The most solids that one move leaves.
const MAX_SOLIDS: usize = 4;
/// How many radii a capsule whose centre is still free may go, if its shortest way is blocked. Further than that it would
/// jump out from under a press, where it should be crushed.
const MOST_RADII: f64 = 3.0;
/// The same for one whose whole axis is free, in depths, so that a pinch does not throw it aside.
const MOST_DEPTHS: f64 = 2.0;

impl<'a> Mover<'_, 'a> {
    /// Leaves the solid meshes that hold its centre, and gives the first, or the one that it cannot leave.
    #[inline]
    pub(super) fn leave_solids(&self, progress: &mut Progress<'a>) -> Option<Found<'a>> {
        let mut pusher: Option<Found<'a>> = None;
        for round in 0..=MAX_SOLIDS {
            let (center, mut lowest) = (self.body_at(progress.position).center(), None::<Candidate<'a>>);
            self.scene.solids_holding(center, self.options, &mut |face| {
                lowest = lowest.filter(|lowest| lowest.key() < face.key()).or(Some(*face));
                true
            });
            let Some(face) = lowest else { break };
            progress.flags |= MoveResult::PUSHED_OUT;
            let Some(way) =
                (round < MAX_SOLIDS).then(|| self.escape(&mut progress.position, Faces::of(&face))).flatten()
            else {
                progress.flags |= MoveResult::STUCK;
                let contact = Contact { distance: -self.body.radius, point: center, normal: self.up };
                let way = WaysOut::new(self.scene, Faces::of(&face), self.body_at(progress.position), true).shortest();
                return Some(way.unwrap_or(Found { candidate: face, contact }));
            };
            pusher = pusher.or(Some(way));
        }
        pusher
    }

    /// Takes the shortest way out of a mesh that nothing else blocks, and gives it with minus its length as the distance.
    /// With no such way, or with its axis clear of a hollow mesh, the capsule stays where it is.
    #[cold]
    pub(super) fn escape(&self, position: &mut DVec3, faces: Faces<'a>) -> Option<Found<'a>> {
        let is_inside: bool = self.scene.enclosing_face(faces, self.body_at(*position).center()).is_some();
        let depth: f64 = self.depth_in(*position, faces);
        let is_clear: bool = !is_inside && depth < self.body.radius;
        if is_clear && !faces.are_solid {
            return None;
        }
        let ways = self.ways_out(*position, faces, is_inside);
        let shortest: f64 = -ways.first()?.contact.distance;
        let longest: f64 = match (is_inside, is_clear) {
            (true, _) => f64::INFINITY,
            (_, true) => MOST_DEPTHS * depth,
            _ => shortest.fmax(MOST_RADII * self.body.radius),
        };
        ways.into_iter().take_while(|way| -way.contact.distance <= longest).find(|way| {
            let end: DVec3 = self.pass_out(*position, way.contact.normal * -way.contact.distance, faces);
            let is_held: bool =
                faces.are_solid && self.scene.enclosing_face(faces, self.body_at(end).center()).is_some();
            let is_out: bool = !is_held && self.depth_in(end, faces) <= 2.0 * self.skin;
            *position = if is_out { end } else { *position };
            is_out
        })
    }

    /// Whether the axis that pierces a face also has faces of that object close on both sides, as in a bar. The way aside
    /// may then be far shorter than the way over the face.
    #[cold]
    pub(super) fn is_astride(&self, pierced: &Found<'a>, position: DVec3) -> bool {
        let deepest_side = |counts: &dyn Fn(DVec3) -> bool| {
            let (body, mut deepest) = (self.body_at(position), Nearest::within(0.0));
            self.surroundings.touching(&body, |other, contact| {
                let is_side: bool = other.instance.id == pierced.candidate.instance.id
                    && other.collider.front_at(contact.point).dot(pierced.contact.normal).abs() < 0.5;
                let contact = (is_side && self.is_deep(&contact) && counts(contact.normal)).then_some(contact);
                deepest.offer(other, contact, self.options, |_| other.collider.faces_away_from(body.center()));
            });
            deepest.found.map(|found| found.contact.normal)
        };
        deepest_side(&|_| true).is_some_and(|one| deepest_side(&|other| other.dot(one) < -0.5).is_some())
    }

    /// Shortest first.
    fn ways_out(
        &self,
        position: DVec3,
        faces: Faces<'a>,
        is_inside: bool,
    ) -> ArrayVec<Found<'a>, { 2 * MAX_DIRECTIONS }> {
        // The floor that it stands on may be of the same mesh. A thinner capsule glides over that.
        let spare: f64 = (1.5 * self.skin).fmin(self.body.radius);
        let core = SolidCapsule { radius: self.body.radius - spare, ..self.body_at(position) };
        let mut search = WaysOut::new(self.scene, faces, core, is_inside);
        let mut ways = ArrayVec::<Found<'a>, { 2 * MAX_DIRECTIONS }>::new();
        while let Some(Found { candidate, contact }) = search.propose(f32::INFINITY) {
            // As in `push`, gentle ground lifts it straight up. A face that leans may also be left on the level.
            let is_gentle: bool = self.slope.allows(contact.normal) && contact.normal.dot(self.up) > 0.5;
            let level: Option<DVec3> = self.level_part(contact.normal).try_normalize().filter(|_| !is_gentle);
            for normal in [Some(if is_gentle { self.up } else { contact.normal }), level].into_iter().flatten() {
                if ways.iter().all(|way| way.contact.normal.dot(normal) < 1.0 - 1e-9)
                    && let Some(length) = search.length_along(normal).filter(|&length| length > 0.0)
                {
                    let length: f64 = length + spare / normal.dot(contact.normal).fmax(0.1);
                    let at: usize = ways.partition_point(|way| -way.contact.distance <= length);
                    ways.insert(at, Found { candidate, contact: Contact { distance: -length, normal, ..contact } });
                }
            }
        }
        ways
    }

    /// Where the capsule ends that slides by `motion` through the mesh that it leaves.
    ///
    /// It passes all of a solid, and of any other solid that it is in. A mesh may be a whole level, so of its floors and its
    /// hollow faces it passes only those that it is in already.
    fn pass_out(&self, from: DVec3, motion: DVec3, faces: Faces<'a>) -> DVec3 {
        let start = self.body_at(from);
        let passes = |other: &Candidate<'_>, contact: &Contact| {
            let is_in_already =
                || other.collider.overlap(&start).is_some_and(|contact| contact.distance < -2.0 * self.skin);
            let is_floor: bool =
                self.slope.allows(other.collider.front_at(contact.point)) && contact.normal.dot(self.up) > 0.0;
            let holds_it = || self.scene.solid_face_over(other.instance, start.center(), self.options).is_some();
            match (faces.have(other), other.is_solid_face()) {
                (true, true) => !is_floor || is_in_already(),
                (true, false) => other.collider.overlap(&start).is_some_and(|contact| contact.distance < -self.skin),
                (false, is_solid) => is_solid && holds_it(),
            }
        };
        let (mut position, mut planes, mut left) = (from, Planes::default(), 1.0);
        for _ in 0..MAX_CONTACTS {
            let Some((direction, length)) = self.way_to_gain(&planes, motion, motion * left) else { break };
            let sweep = Sweep { capsule: self.body_at(position), direction, slop: Some(self.slop) };
            let found = self.surroundings.first_contact(&sweep, length as f32, |other, contact| {
                sweep.approaches(contact.normal) && !passes(other, contact)
            });
            let share: f64 = found.map_or(1.0, |found| (found.contact.distance / length).clamp(0.0, 1.0));
            position += direction * (length * share);
            let Some(found) = found else { break };
            planes.add(found.contact.normal, position, Role::Slide);
            left *= 1.0 - share;
        }
        position
    }

    /// The direction and length of a slide along the planes that gets as far along `way` as `rest` does. `None` if that is
    /// more than twice as long, as another way out is then likely to be better.
    fn way_to_gain(&self, planes: &Planes, way: DVec3, rest: DVec3) -> Option<(DVec3, f64)> {
        let direction: DVec3 = planes.project(way).try_normalize()?;
        let gain: f64 = direction.dot(way.normalize());
        (gain > 0.5 && rest.length() > self.negligible()).then(|| (direction, rest.length() / gain))
    }

    /// How deep the capsule is in the deepest of some faces.
    fn depth_in(&self, position: DVec3, faces: Faces<'a>) -> f64 {
        let mut depth: f64 = 0.0;
        self.surroundings.touching(&self.body_at(position), |candidate, contact| {
            if faces.have(candidate) && self.options.accepts(faces.instance, candidate.index, || false) {
                depth = depth.fmax(-contact.distance);
            }
        });
        depth
    }
}
