//! What a move takes and gives, as callers see it.

use glam::Vec3A;

use crate::error::{Error, Result};
use crate::geometry::{Capsule, Hit, check_position};

/// How a character moves. Lengths are in world units.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MoveOptions {
    /// The highest step that it walks up.
    pub step_height: f32,
    /// How far it is pulled down to stay on slopes and stairs.
    pub snap_distance: f32,
    /// The steepest ground that it can stand on and walk up, from 0 to 90.
    pub max_slope_degrees: f32,
    /// The gap that it keeps to every surface. Above zero.
    pub skin_width: f32,
    /// The least depth of a ledge that it can step or land on, up to its radius. 0 means a sixth of the radius.
    pub least_tread: f32,
}

impl MoveOptions {
    /// The defaults for a world whose unit is so many metres.
    pub fn in_unit(metres_per_unit: f32) -> Self {
        let [step_height, snap_distance, skin_width] = [0.4, 0.4, 0.01].map(|metres: f32| metres / metres_per_unit);
        Self { step_height, snap_distance, max_slope_degrees: 45.0, skin_width, least_tread: 0.0 }
    }
}

impl Default for MoveOptions {
    fn default() -> Self {
        Self::in_unit(1.0)
    }
}

/// One character's wish for one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct CapsuleMove {
    /// Where it is.
    pub capsule: Capsule,
    /// How far it wants to go, gravity included. May be zero.
    pub displacement: [f32; 3],
    /// The flags of its last move, or 0. They keep it on ground that has sunk away since.
    pub previous_flags: u32,
}

/// What came of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct MoveResult {
    /// What it stands on, or a miss. The normal is the surface's, on the upper side, and the distance is 0.
    pub ground: Hit,
    /// The last wall or ceiling that pushed, stopped or turned it, or a miss. The normal points to it, and the distance
    /// is 0.
    pub obstacle: Hit,
    /// How far it went.
    pub displacement: [f32; 3],
    /// Any of the constants of this type.
    pub flags: u32,
}

impl MoveResult {
    /// It ends on ground that it can stand on.
    pub const GROUNDED: u32 = 1;
    /// A wall or a slope that is too steep stopped or turned it.
    pub const HIT_WALL: u32 = 2;
    /// A surface that faces down, within 45 degrees, stopped or turned it.
    pub const HIT_CEILING: u32 = 4;
    /// It climbed a step.
    pub const STEPPED_UP: u32 = 8;
    /// It started inside something, and was pushed.
    pub const PUSHED_OUT: u32 = 16;
    /// It started inside something, and there was no room to get out.
    pub const STUCK: u32 = 32;

    /// No movement and no contact, which is the answer to an invalid move.
    pub const NONE: Self = Self { ground: Hit::MISS, obstacle: Hit::MISS, displacement: [0.0; 3], flags: 0 };
}

impl CapsuleMove {
    pub(super) fn check(&self) -> Result<()> {
        self.capsule.check()?;
        let displacement = Vec3A::from(self.displacement);
        if !displacement.is_finite() {
            return Err(Error::invalid("the displacement is not finite"));
        }
        check_position(Vec3A::from(self.capsule.a) + displacement)
    }
}

/// A move, with the ground that carries it and its own object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// Its own wish, without the ground's motion.
    pub movement: CapsuleMove,
    /// How far the ground under its feet has moved since its last move. Default: zero.
    pub ground_motion: [f32; 3],
    /// The object that moved so, which is not in the way of that motion.
    pub ground_object: u64,
    /// Its own object. The move ignores it, and then puts its origin at the capsule's centre. Default: `None`.
    pub body: Option<u64>,
}

impl Character {
    /// One that stands on still ground and has no body.
    pub fn new(movement: CapsuleMove) -> Self {
        Self { movement, ground_motion: [0.0; 3], ground_object: 0, body: None }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.movement.check()?;
        let motion = Vec3A::from(self.ground_motion);
        if !motion.is_finite() {
            return Err(Error::invalid("ground_motion is not finite"));
        }
        check_position(Vec3A::from(self.movement.capsule.a) + motion + Vec3A::from(self.movement.displacement))
    }
}

/// What came of a character's move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct CharacterResult {
    /// Its displacement includes the ground's motion.
    pub movement: MoveResult,
    /// What pushed or crushed it, or a miss. The normal is the way of the push, and the distance is minus the depth.
    pub pusher: Hit,
}

impl CharacterResult {
    /// The answer to an invalid move.
    pub const NONE: Self = Self { movement: MoveResult::NONE, pusher: Hit::MISS };
}
