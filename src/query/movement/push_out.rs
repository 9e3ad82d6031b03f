//! Gets a capsule out of what has moved into it, without pushing it into or through anything else.

use glam::DVec3;

use super::planes::{MAX_CONTACTS, Planes, Role};
use super::slide::Ignores;
use super::{MoveResult, Mover, Progress};
use crate::geometry::{Contact, SolidCapsule};
use crate::query::contact::{Found, Nearest};
use crate::query::midphase::Candidate;
use crate::query::solids::Faces;

/// Each round leaves the deepest triangle.
const MAX_ROUNDS: usize = 8;

impl<'a> Mover<'_, 'a> {
    /// Starts a move, and gives what pushed the capsule by more than rounding. The ground is set only where it is plain
    /// to see.
    pub(super) fn push_out(&self, progress: &mut Progress<'a>) -> Option<Found<'a>> {
        let mut pusher: Option<Found<'a>> = self.leave_solids(progress);
        // Where it starts again from if the triangles of a mesh only push it at each other.
        let mut restart: Option<DVec3> = Some(progress.position);
        let mut round: usize = 0;
        while progress.flags & MoveResult::STUCK == 0 {
            let (deepest, ground) = self.contacts(progress.position);
            let Some(mut found) = deepest else {
                progress.ground = ground;
                break;
            };
            let (depth, from) = (-found.contact.distance, progress.position);
            if depth > self.skin + self.slop {
                progress.flags |= MoveResult::PUSHED_OUT;
            }
            let (faces, is_pierced) = (Faces::of(&found.candidate), depth >= self.body.radius);
            let is_in_solid: bool = is_pierced && faces.are_solid;
            if round < MAX_ROUNDS {
                let may_escape: bool = is_in_solid || (is_pierced && self.is_astride(&found, from));
                match may_escape.then(|| self.escape(&mut progress.position, faces)).flatten() {
                    Some(way) => found = way,
                    None if is_in_solid => {}
                    None => self.push(&mut progress.position, found.contact.normal, depth, &|_, _| false),
                }
            }
            if depth > 2.0 * self.slop + self.rounding && pusher.is_none() {
                pusher = Some(found);
            }
            round += 1;
            if progress.position.distance(from) > self.slop / 2.0 {
                continue;
            }
            // Against one surface, a capsule that just fits is as deep as both its skins in the opposite one.
            if !self.is_deep(&found.contact) {
                break;
            }
            if !(faces.instance.is_round || is_in_solid)
                && let Some(mut position) = restart.take()
                && let Some(way) = self.escape(&mut position, faces)
            {
                (progress.position, pusher, round) = (position, Some(way), 0);
            } else if round > MAX_ROUNDS || !self.leave_through(&mut progress.position, &found.candidate) {
                progress.flags |= MoveResult::STUCK;
                pusher = Some(found);
            }
        }
        pusher
    }

    /// Whether a contact is deeper than that of a capsule that just fits between two surfaces.
    pub(super) fn is_deep(&self, contact: &Contact) -> bool {
        -contact.distance > 2.0 * self.skin + self.slop
    }

    /// The triangle that the capsule is deepest in, and the ground that it touches, which saves most moves a sweep.
    pub(super) fn contacts(&self, position: DVec3) -> (Option<Found<'a>>, Option<Found<'a>>) {
        // Deeper than a sweep allows, so that creeping in and being pushed out do not take turns.
        let mut deepest = Nearest::within((-2.0 * self.slop) as f32);
        let mut ground = Nearest::within(self.slop as f32);
        let reach = SolidCapsule { radius: self.body.radius + self.slop, ..self.body_at(position) };
        self.surroundings.touching(&reach, |candidate, contact| {
            let contact = Contact { distance: contact.distance + self.slop, ..contact };
            let is_from_behind = |_: &Contact| candidate.collider.faces_away_from(reach.center());
            ground.offer(candidate, self.slope.allows(contact.normal).then_some(contact), self.options, is_from_behind);
            deepest.offer(candidate, Some(contact), self.options, is_from_behind);
        });
        (deepest.found, ground.found.filter(|found| self.is_floor(found, position)))
    }

    /// Gains `depth` along `normal`, sliding along what is in the way.
    pub(super) fn push(&self, position: &mut DVec3, normal: DVec3, mut depth: f64, ignores: Ignores<'_>) {
        // Straight up out of the ground, so that a rising slope does not carry a standing character sideways.
        let way = if self.slope.allows(normal) && normal.dot(self.up) > 0.5 { self.up } else { normal };
        let mut planes = Planes::default();
        for _ in 0..MAX_CONTACTS {
            let allowed = planes.project(way);
            // Squeezed out of a narrower wedge than this, it would shoot away.
            let gain = allowed.dot(normal);
            if gain < 0.02 {
                return;
            }
            let Some((found, share)) = self.advance(position, allowed * (depth / gain), ignores) else { return };
            planes.add(found.contact.normal, *position, Role::Slide);
            depth *= 1.0 - share;
        }
    }

    /// Between the two faces of a thin door, each pushes the capsule at the other. This takes it out of the front of
    /// one, and returns whether it moved.
    fn leave_through(&self, position: &mut DVec3, candidate: &Candidate<'_>) -> bool {
        let (from, center) = (*position, self.body_at(*position).center());
        let Some(face) = candidate.collider.as_triangle().filter(|face| face.has_behind(center)) else { return false };
        if candidate.is_solid_face() {
            return false;
        }
        let front = face.unit_front();
        let depth = front.dot(face.corners[0] - center) + front.dot(self.body.axis).abs() / 2.0 + self.body.radius;
        let is_that_face = |other: &Candidate<'_>, contact: &Contact| {
            -contact.distance > 2.0 * self.skin && other.collider.front_at(contact.point).dot(front) > 0.5
        };
        self.push(position, front, depth, &is_that_face);
        position.distance(from) > self.slop
    }
}
