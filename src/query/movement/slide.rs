//! One motion, turned along whatever it meets.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

use super::planes::{MAX_CONTACTS, Planes, Role};
use super::{MoveResult, Mover, Progress};
use crate::geometry::{Contact, Sweep, Triangle};
use crate::query::contact::Found;

impl<'a> Mover<'_, 'a> {
    /// Moves in a straight line as far as it can. Gives what stopped it, and the share of `motion` that was made.
    /// Triangles that it starts in are passed through where `ignores` says so.
    pub(super) fn advance(
        &self,
        position: &mut DVec3,
        motion: DVec3,
        ignores: &dyn Fn(&Triangle, &Contact) -> bool,
    ) -> Option<(Found<'a>, f64)> {
        let length = motion.length();
        if length <= self.negligible() {
            return None;
        }
        let sweep = Sweep { capsule: self.body_at(*position), direction: motion / length, slop: Some(self.slop) };
        // A triangle that is already in the skin stops only a motion towards it: any other never gets nearer.
        // The deepest wins, as the edges of its neighbours would turn the capsule askew.
        let found = self.surroundings.first_contact(&sweep, length as f32, |triangle, contact| {
            contact.distance >= 0.0 || (sweep.approaches(contact.normal) && !ignores(triangle, contact))
        });
        let share = found.as_ref().map_or(1.0, |found| (found.contact.distance / length).clamp(0.0, 1.0));
        *position += motion * share;
        found.map(|found| (found, share))
    }

    /// A motion too short to be worth a sweep.
    pub(super) fn negligible(&self) -> f64 {
        1e-5 * self.skin
    }

    /// Slides by `level` and `rise`. The ground is the last that it met. It walks up nothing above `highest_floor`.
    pub(super) fn slide(&self, from: DVec3, mut level: DVec3, mut rise: f64, highest_floor: f64) -> Progress<'a> {
        let (mut progress, mut planes) = (Progress::at(from), Planes::default());
        let mut slope = None;
        for _ in 0..MAX_CONTACTS {
            let motion = planes.allow(level, rise, self.up);
            let Some((found, share)) = self.advance(&mut progress.position, motion, &|_, _| false) else { break };
            (level, rise) = (level * (1.0 - share), rise * (1.0 - share));
            let (position, normal) = (progress.position, found.contact.normal);
            planes.keep_near(position, self.skin);

            if self.slope.allows(normal) && self.height(found.contact.point) <= highest_floor {
                planes.add(normal, position, Role::Floor);
                progress.ground = Some(found);
                continue;
            }
            planes.add(normal, position, Role::Slide);
            let upwards = normal.dot(self.up);
            // What overhangs by less than the slop over the capsule's radius is a wall too.
            if upwards * self.body.radius > -self.slop
                && let Some(upright) = self.level_part(normal).try_normalize()
            {
                planes.add(upright, position, Role::Wall);
            }
            if upwards > 1e-3 {
                slope = Some(found);
            }
            if rise < 0.0 && self.holds(&found, position) {
                (progress.ground, rise) = (Some(found), 0.0);
            } else if rise < 0.0 && slope.is_some() && self.is_wedged(&planes) {
                (progress.ground, rise) = (slope, 0.0);
            } else {
                progress.obstacle = Some(found);
                progress.flags |= if upwards < -FRAC_1_SQRT_2 { MoveResult::HIT_CEILING } else { MoveResult::HIT_WALL };
            }
        }
        progress
    }

    /// Between steep slopes a capsule would otherwise fall for ever without moving, and could never jump.
    fn is_wedged(&self, planes: &Planes) -> bool {
        planes.project(-self.up).length_squared() < 1.0 - self.slope.cosine.powi(2)
    }

    /// Lowers the capsule on to ground within `reach`, or leaves it where it is, with no ground.
    pub(super) fn settle(&self, progress: &mut Progress<'a>, reach: f64) {
        let lowered = self.slide(progress.position, DVec3::ZERO, -reach, f64::INFINITY);
        // Ground that is more than a stride aside, at the foot of a steep face, is for gravity to reach.
        let drift = self.level_part(lowered.position - progress.position).length();
        progress.ground = lowered.ground.filter(|_| drift <= self.heading.length().min(self.body.radius) + self.skin);
        if progress.ground.is_none() {
            return;
        }
        // A slope that it only leans on while it stands is not in its way.
        if drift > self.slop {
            progress.go_on(&lowered);
        }
        progress.position = lowered.position;
    }

    /// A move that starts off the ground, or leaves it.
    pub(super) fn fly(&self, progress: &mut Progress<'a>, level: DVec3, rise: f64) {
        let flight = self.slide(progress.position, level, rise, f64::INFINITY);
        progress.go_on(&flight);
        if flight.ground.is_some() && rise <= 0.0 {
            self.settle(progress, self.snap_distance);
        } else if flight.ground.is_some() || rise <= 0.0 {
            self.settle(progress, 2.0 * self.skin);
        }
    }
}

impl Progress<'_> {
    /// Takes on where a further part of the move ended and what it ran into.
    pub(super) fn go_on(&mut self, part: &Self) {
        self.position = part.position;
        self.flags |= part.flags;
        if part.obstacle.is_some() {
            self.obstacle = part.obstacle;
        }
    }
}
