//! Gets a capsule out of what has moved into it, without pushing it into or through anything else.

use glam::DVec3;

use super::planes::{MAX_CONTACTS, Planes, Role};
use super::{MoveResult, Mover, Progress};
use crate::geometry::{Contact, SolidCapsule, Triangle};
use crate::query::contact::{Found, Nearest};

/// Each round leaves the deepest triangle.
const MAX_ROUNDS: usize = 8;

impl<'a> Mover<'_, 'a> {
    /// Starts a move. The ground is set only where it is plain to see.
    pub(super) fn push_out(&self) -> Progress<'a> {
        let mut progress = Progress::at(self.body.start);
        for round in 0..=MAX_ROUNDS {
            let (deepest, ground) = self.contacts(progress.position);
            let Some(Found { candidate, contact }) = deepest else {
                progress.ground = ground;
                break;
            };
            let (depth, from) = (-contact.distance, progress.position);
            if depth > self.skin + self.slop {
                progress.flags |= MoveResult::PUSHED_OUT;
            }
            if round < MAX_ROUNDS {
                self.push(&mut progress.position, contact.normal, depth, &|_, _| false);
            }
            if progress.position.distance(from) > self.slop / 2.0 {
                continue;
            }
            // Against one surface, a capsule that just fits is as deep as both its skins in the opposite one.
            if depth <= 2.0 * self.skin + self.slop {
                break;
            }
            if round == MAX_ROUNDS || !self.leave_through(&mut progress.position, &candidate.triangle) {
                progress.flags |= MoveResult::STUCK;
                break;
            }
        }
        progress
    }

    /// The triangle that the capsule is deepest in, and the ground that it touches, which saves most moves a sweep.
    pub(super) fn contacts(&self, position: DVec3) -> (Option<Found<'a>>, Option<Found<'a>>) {
        // Deeper than a sweep allows, so that creeping in and being pushed out do not take turns.
        let mut deepest = Nearest::within((-2.0 * self.slop) as f32);
        let mut ground = Nearest::within(self.slop as f32);
        let reach = SolidCapsule { radius: self.body.radius + self.slop, ..self.body_at(position) };
        self.surroundings.touching(&reach, |candidate, contact| {
            let contact = Contact { distance: contact.distance + self.slop, ..contact };
            let is_from_behind = |_: &Contact| candidate.triangle.has_behind(reach.center());
            ground.offer(candidate, self.slope.allows(contact.normal).then_some(contact), self.options, is_from_behind);
            deepest.offer(candidate, Some(contact), self.options, is_from_behind);
        });
        (deepest.found, ground.found)
    }

    /// Gains `depth` along `normal`, sliding along what is in the way.
    fn push(&self, position: &mut DVec3, normal: DVec3, mut depth: f64, ignores: &dyn Fn(&Triangle, &Contact) -> bool) {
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
    fn leave_through(&self, position: &mut DVec3, face: &Triangle) -> bool {
        let (from, center) = (*position, self.body_at(*position).center());
        if !face.has_behind(center) {
            return false;
        }
        let front = face.unit_front();
        let depth = front.dot(face.corners[0] - center) + front.dot(self.body.axis).abs() / 2.0 + self.body.radius;
        let is_that_face = |triangle: &Triangle, contact: &Contact| {
            -contact.distance > 2.0 * self.skin && triangle.unit_front().dot(front) > 0.5
        };
        self.push(position, front, depth, &is_that_face);
        position.distance(from) > self.slop
    }
}
