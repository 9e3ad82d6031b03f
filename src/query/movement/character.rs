//! What a character has beyond a plain move: ground that carries it, a body to ignore, and a list of its contacts.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use super::planes::{MAX_CONTACTS, Planes};
use super::surroundings::Surroundings;
use super::{Character, CharacterResult, MoveResult, MoveRules, Mover, Progress, touch};
use crate::geometry::{Contact, Hit, SolidCapsule};
use crate::query::QueryOptions;
use crate::query::contact::Nearest;
use crate::scene::Scene;

/// Contacts with one object whose normals have a greater cosine than this are one contact, as across a seam.
const SAME_CONTACT: f32 = 0.99;

/// Says whether a point of an object has come along with a character's ground.
type RidesToo<'r> = &'r dyn Fn(u64, DVec3) -> bool;

impl Scene {
    /// The character must have been checked, and `carried` is what `carry` gave for it. `contacts` holds misses, and gets
    /// as many contacts as fit.
    pub fn move_character(
        &self,
        character: &Character,
        carried: Option<MoveResult>,
        rules: &MoveRules,
        options: &QueryOptions<'_>,
        contacts: &mut [Hit],
    ) -> CharacterResult {
        let mut capsule = SolidCapsule::from(&character.movement.capsule);
        capsule.start += carried.map_or(DVec3::ZERO, |carried| Vec3::from(carried.displacement).as_dvec3());

        let ignored: ArrayVec<u64, 2> = options.ignore_objects.iter().copied().chain(character.body).collect();
        let options = QueryOptions { ignore_objects: &ignored, ..*options };
        let mut surroundings = Surroundings::new(self, &options);
        let mut mover = Mover::new(capsule, character.movement.displacement, rules, &mut surroundings);
        let (mut result, position) = mover.run(character.movement.previous_flags);
        if let Some(carried) = carried {
            let movement: &mut MoveResult = &mut result.movement;
            movement.displacement = (Vec3::from(movement.displacement) + Vec3::from(carried.displacement)).into();
            movement.flags |= carried.flags;
            if !movement.obstacle.is_hit() {
                movement.obstacle = carried.obstacle;
            }
        }
        if !contacts.is_empty() {
            mover.list_contacts(&result, position, contacts);
        }
        result
    }

    /// Takes a character as far with its ground as the rest of the world allows.
    pub fn carry(
        &self,
        character: &Character,
        rules: &MoveRules,
        options: &QueryOptions<'_>,
        rides_too: RidesToo<'_>,
    ) -> MoveResult {
        let ignored: ArrayVec<u64, 3> =
            options.ignore_objects.iter().copied().chain(character.body).chain([character.ground_object]).collect();
        let options = QueryOptions { ignore_objects: &ignored, ..*options };
        let mut surroundings = Surroundings::new(self, &options);
        Mover::new((&character.movement.capsule).into(), character.ground_motion, rules, &mut surroundings)
            .ride(rides_too)
    }
}

impl Mover<'_, '_> {
    /// Slides by the whole wish. It neither steps nor snaps, since its own ground is not there to be seen.
    fn ride(&self, rides_too: RidesToo<'_>) -> MoveResult {
        let (mut progress, mut planes, mut left) = (Progress::at(self.body.start), Planes::default(), 1.0);
        for _ in 0..MAX_CONTACTS {
            let motion: DVec3 = planes.allow(self.heading * left, self.rise * left, self.up);
            // What it starts deep in has moved with the ground too, as a rail or a crate on a ship does.
            let Some((found, share)) = self.advance(&mut progress.position, motion, &|candidate, contact| {
                self.is_deep(contact) || rides_too(candidate.instance.id, contact.point)
            }) else {
                break;
            };
            left *= 1.0 - share;
            planes.keep_near(progress.position, self.skin);
            let is_floor: bool = self.slope.allows(found.contact.normal);
            self.lean_on(&mut planes, found.contact.normal, progress.position, is_floor);
            if !is_floor {
                self.run_into(&mut progress, found);
            }
        }
        MoveResult {
            ground: Hit::MISS,
            obstacle: progress.obstacle.as_ref().map_or(Hit::MISS, touch),
            displacement: (progress.position - self.body.start).as_vec3().into(),
            flags: progress.flags,
        }
    }

    /// Lists what the result names, and then whatever else the capsule touches where it ends, nearest first.
    fn list_contacts(&self, result: &CharacterResult, position: DVec3, contacts: &mut [Hit]) {
        let is_new = |listed: &[Hit], object: u64, normal: Vec3| {
            listed.iter().all(|hit| hit.object != object || normal.dot(hit.normal.into()) < SAME_CONTACT)
        };
        let mut count: usize = 0;
        for hit in [result.movement.ground, result.movement.obstacle, Hit { distance: 0.0, ..result.pusher }] {
            if hit.is_hit() && count < contacts.len() && is_new(&contacts[..count], hit.object, hit.normal.into()) {
                contacts[count] = hit;
                count += 1;
            }
        }
        let reach = SolidCapsule { radius: self.body.radius + 2.0 * self.slop, ..self.body_at(position) };
        for count in count..contacts.len() {
            let mut nearest = Nearest::within(f32::INFINITY);
            self.surroundings.touching(&reach, |candidate, contact| {
                let contact: Option<Contact> =
                    is_new(&contacts[..count], candidate.instance.id, contact.normal.as_vec3()).then_some(contact);
                nearest.offer(candidate, contact, self.options, |_| candidate.collider.faces_away_from(reach.center()));
            });
            let Some(found) = nearest.found else { return };
            contacts[count] = touch(&found);
        }
    }
}
