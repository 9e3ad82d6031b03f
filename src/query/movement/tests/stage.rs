//! A world and its characters, for a case that is written in metres with Y up, and then turned, moved and scaled.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};

use crate::testing::{Soup, between, offset, transform_of};
use crate::*;

pub const SKIN: f32 = 0.01;

pub struct Stage {
    pub world: World,
    pub rng: Rng,
    pub radius: f32,
    pub hertz: f32,
    pub least_tread: f32,
    /// Whether this is the case as it was reported, with nothing varied.
    pub is_plain: bool,
    to_world: Affine3A,
    metre: f32,
    up_axis: UpAxis,
}

#[derive(Clone, Copy)]
pub struct Person {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub body: Option<u64>,
    /// The object that carries it, and how far in one frame.
    pub ride: (u64, Vec3),
    pub last: CharacterResult,
    pub contacts: [Hit; 4],
}

impl Person {
    pub fn at(x: f32, y: f32, z: f32) -> Self {
        let (feet, last, contacts) = (Vec3::new(x, y, z), CharacterResult::NONE, [Hit::MISS; 4]);
        Self { feet, velocity: Vec3::ZERO, body: None, ride: (0, Vec3::ZERO), last, contacts }
    }

    pub fn has(&self, flags: u32) -> bool {
        self.last.movement.flags & flags != 0
    }
}

/// Runs a case as it is, and then with other sizes, angles, units and frame rates.
pub fn sweep(count: u64, case: impl Fn(&mut Stage)) {
    for seed in 0..count {
        let (mut rng, is_plain) = (Rng::with_seed(seed), seed == 0);
        let (up_axis, metre) = [(UpAxis::Y, 1.0), (UpAxis::Z, 100.0), (UpAxis::Y, 0.25)][seed as usize % 3];
        let upright = Quat::from_mat3(&if up_axis == UpAxis::Y {
            glam::Mat3::IDENTITY
        } else {
            glam::Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X)
        });
        let turn = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(between(&mut rng, 0.0, 6.3)),
            offset(&mut rng, 30.0),
        );
        let varied = Affine3A::from_quat(upright) * Affine3A::from_scale(Vec3::splat(metre)) * turn;
        let hertz = [30.0, 300.0, between(&mut rng, 30.0, 300.0), between(&mut rng, 30.0, 100.0)][seed as usize % 4];
        let (to_world, radius, hertz) =
            if is_plain { (Affine3A::IDENTITY, 0.3, 60.0) } else { (varied, between(&mut rng, 0.2, 0.5), hertz) };
        let world = World::new(&WorldOptions { up_axis, ..Default::default() }).unwrap();
        println!("seed {seed}: radius {radius}, {hertz} Hz");
        case(&mut Stage { world, rng, radius, hertz, least_tread: 0.0, is_plain, to_world, metre, up_axis });
    }
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Soup {
    Soup::cube().map(|corner| Vec3::select(corner.cmplt(Vec3::ZERO), min.into(), max.into()))
}

impl Stage {
    /// The reported value in the plain case, and otherwise any in the range.
    pub fn vary(&mut self, reported: f32, low: f32, high: f32) -> f32 {
        if self.is_plain { reported } else { between(&mut self.rng, low, high) }
    }

    pub fn frames(&self, seconds: f32) -> std::ops::Range<usize> {
        0..(seconds * self.hertz).round() as usize
    }

    pub fn add(&self, id: u64, mesh: Mesh, solid: bool) {
        self.add_with(id, mesh, ObjectOptions { solid, hollow: !solid, ..Default::default() });
    }

    pub fn add_with(&self, id: u64, mesh: Mesh, options: ObjectOptions) {
        self.world.add_object(id, Arc::new(mesh), &transform_of(self.to_world), &options).unwrap();
    }

    /// Object 1.
    pub fn add_floor(&self) {
        self.add(1, Mesh::plane([30.0; 2], &Default::default()).unwrap(), false);
    }

    pub fn put(&self, id: u64, offset: Vec3) {
        self.world.update_object(id, &transform_of(self.to_world * Affine3A::from_translation(offset))).unwrap();
    }

    /// With no segments the body is round.
    pub fn add_body(&self, id: u64, person: &mut Person, segments: Option<u32>, solid: bool) {
        let (radius, options) = (self.radius, MeshOptions::default());
        let mesh = segments.map_or_else(
            || Mesh::round_capsule(radius, 0.9 - radius, &options),
            |segments| Mesh::capsule(radius, 0.9 - radius, segments, &options),
        );
        self.add(id, mesh.unwrap(), solid);
        self.put(id, person.feet + Vec3::Y * 0.9);
        person.body = Some(id);
    }

    pub fn capsule(&self, feet: Vec3) -> Capsule {
        let [a, b] = [self.radius, 1.8 - self.radius].map(|end| self.to_world.transform_point3(feet + Vec3::Y * end));
        // Exactly upright, as a game's would be.
        let b = a + self.up_axis.vector() * (b - a).length();
        Capsule { a: a.into(), b: b.into(), radius: self.radius * self.metre }
    }

    /// The upward part of a vector in the world.
    pub fn rise_of(&self, vector: [f32; 3]) -> f32 {
        vector[self.up_axis.index()]
    }

    /// One frame with gravity. No one may go further in plan than was asked, unless pushed or sliding down.
    #[track_caller]
    pub fn frame(&self, people: &mut [Person]) {
        let in_world = |vector: Vec3| {
            let level = self.to_world.transform_vector3(vector.with_y(0.0)).reject_from(self.up_axis.vector());
            <[f32; 3]>::from(level + self.up_axis.vector() * (vector.y * self.metre))
        };
        let character = |person: &mut Person| {
            person.velocity.y -= 9.8 / self.hertz;
            let (capsule, displacement) = (self.capsule(person.feet), in_world(person.velocity / self.hertz));
            let movement = CapsuleMove { capsule, displacement, previous_flags: person.last.movement.flags };
            Character {
                movement,
                ground_motion: in_world(person.ride.1),
                ground_object: person.ride.0,
                body: person.body,
            }
        };
        let characters: Vec<Character> = people.iter_mut().map(character).collect();
        let [step_height, snap_distance, skin_width, least_tread] =
            [0.4, 0.4, SKIN, self.least_tread].map(|length| length * self.metre);
        let settings = MoveOptions { step_height, snap_distance, skin_width, least_tread, ..Default::default() };
        let (mut results, mut contacts) =
            (vec![CharacterResult::NONE; people.len()], vec![[Hit::MISS; 4]; people.len()]);
        self.world
            .move_characters(&characters, &settings, &Default::default(), &mut results, contacts.as_flattened_mut())
            .unwrap();
        for ((person, last), contacts) in people.iter_mut().zip(results).zip(contacts) {
            let moved = self.to_world.inverse().transform_vector3(last.movement.displacement.into());
            let fall = if person.has(MoveResult::GROUNDED) { 0.0 } else { person.velocity.y.abs() };
            let asked =
                person.velocity.with_y(0.0).length().max(fall) / self.hertz + person.ride.1.with_y(0.0).length();
            *person = Person { feet: person.feet + moved, last, contacts, ..*person };
            let is_pushed = person.has(MoveResult::PUSHED_OUT);
            assert!(is_pushed || moved.with_y(0.0).length() < asked + 2e-5, "{moved} for {asked} at {}", person.feet);
            assert_eq!(is_pushed || person.has(MoveResult::STUCK), last.pusher.is_hit(), "{last:?}");
            if person.has(MoveResult::GROUNDED) {
                person.velocity.y = 0.0;
            }
        }
    }

    #[track_caller]
    pub fn step(&self, person: &mut Person) {
        self.frame(std::slice::from_mut(person));
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, within: f32) {
    assert!((value - expected).abs() <= within, "{value}, not {expected}");
}
