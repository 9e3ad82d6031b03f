//! One motion, turned along whatever it meets.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

use super::planes::{MAX_CONTACTS, Planes, Role};
use super::{MoveResult, Mover, Progress};
use crate::geometry::{Aabb, Collider, Contact, SolidCapsule, Sweep};
use crate::query::contact::Found;
use crate::query::midphase::Candidate;
use crate::scene::SceneRole;
use crate::util::maths::SameBits;

/// Says whether to pass through something.
pub(super) type Ignores<'i> = &'i dyn Fn(&Candidate<'_>, &Contact) -> bool;

impl<'a> Mover<'_, 'a> {
    /// Moves in a straight line as far as it can. Gives what stopped it, and the share of `motion` that was made.
    /// Triangles are passed through where `ignores` says so.
    pub(super) fn advance(
        &self,
        position: &mut DVec3,
        motion: DVec3,
        ignores: Ignores<'_>,
    ) -> Option<(Found<'a>, f64)> {
        let length = motion.length();
        if length <= self.negligible() {
            return None;
        }
        let sweep = Sweep { capsule: self.body_at(*position), direction: motion / length, slop: Some(self.slop) };
        // A triangle that is already in the skin stops only a motion towards it: any other never gets nearer.
        // The deepest wins, as the edges of its neighbours would turn the capsule askew.
        let found = self.surroundings.first_contact(&sweep, length as f32, |candidate, contact| {
            (contact.distance >= 0.0 || sweep.approaches(contact.normal)) && !ignores(candidate, contact)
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
            let in_range: f64 = self.share_in_range(progress.position, motion);
            let Some((found, share)) = self.advance(&mut progress.position, motion * in_range, &|_, _| false) else {
                break;
            };
            let share: f64 = share * in_range;
            (level, rise) = (level * (1.0 - share), rise * (1.0 - share));
            let (position, normal) = (progress.position, found.contact.normal);
            planes.keep_near(position, self.skin);

            let is_floor: bool = self.height(found.contact.point) <= highest_floor && self.is_floor(&found, position);
            self.lean_on(&mut planes, normal, position, is_floor);
            if is_floor {
                progress.ground = Some(found);
                continue;
            }
            if normal.dot(self.up) > 1e-3 {
                slope = Some(found);
            }
            if rise < 0.0 && normal.dot(self.up) > FRAC_1_SQRT_2 && self.is_body(&found) {
                // The top of a head is level, so the fall is turned aside.
                let Aabb { min, max } = found.candidate.instance.bounds;
                level -= self.level_part(position - min.midpoint(max).as_dvec3()).normalize_or(DVec3::X) * rise;
                rise = 0.0;
                self.run_into(&mut progress, found);
            } else if rise < 0.0 && self.holds(&found, position) {
                (progress.ground, rise) = (Some(found), 0.0);
            } else if rise < 0.0 && slope.is_some() && self.is_wedged(&planes) {
                (progress.ground, rise) = (slope, 0.0);
            } else {
                self.run_into(&mut progress, found);
            }
        }
        progress
    }

    /// Adds the planes of a surface that the capsule has met.
    pub(super) fn lean_on(&self, planes: &mut Planes, normal: DVec3, position: DVec3, is_floor: bool) {
        planes.add(normal, position, if is_floor { Role::Floor } else { Role::Slide });
        // What overhangs by less than the slop over the capsule's radius is a wall too.
        if !is_floor
            && normal.dot(self.up) * self.body.radius > -self.slop
            && let Some(upright) = self.level_part(normal).try_normalize()
        {
            planes.add(upright, position, Role::Wall);
        }
    }

    pub(super) fn run_into(&self, progress: &mut Progress<'a>, found: Found<'a>) {
        let is_ceiling: bool = found.contact.normal.dot(self.up) < -FRAC_1_SQRT_2;
        progress.flags |= if is_ceiling { MoveResult::HIT_CEILING } else { MoveResult::HIT_WALL };
        progress.may_step = progress.may_step || !self.is_pillar(&found, progress.position);
        progress.obstacle = Some(found);
    }

    /// Whether a contact is with another character, whom nobody stands on. An upright round object for queries only is
    /// taken for one, as the host may move it by itself.
    pub(super) fn is_body(&self, found: &Found<'a>) -> bool {
        let SceneRole { is_body, is_ground, .. } = found.candidate.instance.role;
        is_body || (!is_ground && self.upright_round(found).is_some())
    }

    fn upright_round<'f>(&self, found: &'f Found<'a>) -> Option<&'f SolidCapsule> {
        let Collider::Round(round) = &found.candidate.collider else { return None };
        (self.level_part(round.axis).length_squared() <= self.negligible().squared()).then_some(round)
    }

    /// Whether a contact is with the side of an upright round object that no step gets over, such as another character.
    fn is_pillar(&self, found: &Found<'a>, position: DVec3) -> bool {
        let Some(round) = self.upright_round(found) else { return false };
        let top: f64 = self.height(round.start) + self.height(round.axis).fmax(0.0);
        self.height(found.contact.normal).abs() <= 1e-6
            && top >= self.height(self.lower_end(position)) + 2.0 * self.step_height
    }

    /// How much of a motion keeps the capsule within its range. Coming down a steep face would take it further.
    fn share_in_range(&self, position: DVec3, motion: DVec3) -> f64 {
        let (center, radius) = self.range;
        let (from, way) = (self.level_part(position - center), self.level_part(motion));
        if (from + way).length_squared() <= radius * radius || way.length_squared() <= self.negligible().squared() {
            return 1.0;
        }
        let (ahead, spare) = (from.dot(way), (radius * radius - from.length_squared()).fmax(0.0));
        (((ahead * ahead + way.length_squared() * spare).sqrt() - ahead) / way.length_squared()).fmin(1.0)
    }

    /// Between steep slopes a capsule would otherwise fall for ever without moving, and could never jump.
    fn is_wedged(&self, planes: &Planes) -> bool {
        // The edge of a ledge that is too narrow may be gentle, and does not wedge it by itself.
        let cosine: f64 = self.slope.cosine.fmax(planes.most_facing(self.up) + 1e-9);
        planes.project(-self.up).length_squared() < 1.0 - cosine.squared()
    }

    /// Lowers the capsule on to ground within `reach`, or leaves it where it is, with no ground.
    pub(super) fn settle(&self, progress: &mut Progress<'a>, reach: f64) {
        let lowered = self.slide(progress.position, DVec3::ZERO, -reach, f64::INFINITY);
        // Ground that is more than a stride aside, at the foot of a steep face, is for gravity to reach.
        let drift = self.level_part(lowered.position - progress.position).length();
        progress.ground = lowered.ground.filter(|_| drift <= self.heading.length().fmin(self.body.radius) + self.skin);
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
