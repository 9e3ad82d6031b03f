//! Move and slide for a capsule.
//!
//! The capsule is swept with a skin round it. A triangle stops it only if it would go more than a little way into the
//! skin, so seams and rounding stop nothing. Every change of position is such a sweep, so nothing is ever jumped over.

mod footing;
mod planes;
mod push_out;
mod slide;
mod surroundings;
#[cfg(test)]
mod tests;
mod walk;

use glam::{DVec3, Vec3, Vec3A};

use super::QueryOptions;
use super::batch::answer_each;
use super::contact::Found;
use super::ground_placement::SlopeLimit;
use crate::error::{Error, Result};
use crate::geometry::{Capsule, Hit, SolidCapsule, check_position, check_size};
use crate::scene::Scene;
use crate::util::output::Output;
use surroundings::Surroundings;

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
}

impl Default for MoveOptions {
    fn default() -> Self {
        Self { step_height: 0.4, snap_distance: 0.4, max_slope_degrees: 45.0, skin_width: 0.01 }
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
    /// The last wall or ceiling that stopped or turned it, or a miss. The normal points to it, and the distance is 0.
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

impl MoveOptions {
    fn check(&self, scene: &Scene) -> Result<SlopeLimit> {
        check_size(self.step_height, "step_height is negative or not finite")?;
        check_size(self.snap_distance, "snap_distance is negative or not finite")?;
        check_size(self.skin_width, "skin_width is negative or not finite")?;
        if self.skin_width == 0.0 {
            return Err(Error::invalid("skin_width is zero"));
        }
        SlopeLimit::new(self.max_slope_degrees, scene)
    }
}

impl CapsuleMove {
    fn check(&self) -> Result<()> {
        self.capsule.check()?;
        let displacement = Vec3A::from(self.displacement);
        if !displacement.is_finite() {
            return Err(Error::invalid("the displacement is not finite"));
        }
        check_position(Vec3A::from(self.capsule.a) + displacement)
    }
}

impl Scene {
    pub fn move_capsule(
        &self,
        moves: &[CapsuleMove],
        settings: &MoveOptions,
        options: &QueryOptions<'_>,
        mut results: Output<'_, MoveResult>,
    ) -> Result<()> {
        let slope = settings.check(self).inspect_err(|_| _ = results.fill(MoveResult::NONE))?;
        let mut surroundings = Surroundings::new(self, options);
        answer_each((moves, "move"), (results, MoveResult::NONE), |wish| {
            wish.check()?;
            Ok(Mover::new(self, wish, settings, slope, options, &mut surroundings).run(wish))
        })
    }
}

/// What stays the same through one character's move. A position is that of the capsule's first end.
struct Mover<'s, 'a> {
    surroundings: &'s Surroundings<'a>,
    scene: &'a Scene,
    options: &'a QueryOptions<'a>,
    /// With the skin.
    body: SolidCapsule,
    slope: SlopeLimit,
    up: DVec3,
    /// The level part of the wish.
    heading: DVec3,
    step_height: f64,
    snap_distance: f64,
    skin: f64,
    /// How far a triangle may reach into the skin unnoticed.
    slop: f64,
}

/// How far a move has come.
#[derive(Clone, Copy)]
struct Progress<'a> {
    position: DVec3,
    ground: Option<Found<'a>>,
    obstacle: Option<Found<'a>>,
    flags: u32,
}

impl Progress<'_> {
    fn at(position: DVec3) -> Self {
        Self { position, ground: None, obstacle: None, flags: 0 }
    }
}

impl<'s, 'a> Mover<'s, 'a> {
    fn new(
        scene: &'a Scene,
        wish: &CapsuleMove,
        settings: &MoveOptions,
        slope: SlopeLimit,
        options: &'a QueryOptions<'a>,
        surroundings: &'s mut Surroundings<'a>,
    ) -> Self {
        let capsule = SolidCapsule::from(&wish.capsule);
        let displacement = Vec3::from(wish.displacement).as_dvec3();
        // The host rounds the new position to f32, which must not use up the skin.
        let rounding = f64::from(f32::EPSILON) * (capsule.magnitudes() + displacement.abs()).max_element();
        let skin = f64::from(settings.skin_width).max(2.0 * rounding);
        let body = SolidCapsule { radius: capsule.radius + skin, ..capsule };
        // Enough to follow a slope of 45 degrees, and to look at an edge that it ends on.
        surroundings.gather(&body, 1.5 * displacement.length() + 4.0 * skin);
        Self {
            surroundings,
            scene,
            options,
            body,
            slope,
            up: slope.up,
            heading: displacement.reject_from_normalized(slope.up),
            step_height: settings.step_height.into(),
            snap_distance: f64::from(settings.snap_distance).max(2.0 * skin),
            skin,
            slop: skin / 16.0,
        }
    }

    fn run(&self, wish: &CapsuleMove) -> MoveResult {
        let rise = Vec3::from(wish.displacement).as_dvec3().dot(self.up);
        let mut progress = self.push_out();
        if rise > 0.0 {
            progress.ground = None;
        } else if progress.ground.is_none() {
            let was_grounded = wish.previous_flags & MoveResult::GROUNDED != 0;
            self.settle(&mut progress, if was_grounded { self.snap_distance } else { 2.0 * self.skin });
        }
        if progress.ground.is_some() {
            self.walk(&mut progress, rise);
        } else {
            self.fly(&mut progress, self.heading, rise);
        }
        let hit = |found: Option<Found<'_>>| found.map_or(Hit::MISS, |found| Hit { distance: 0.0, ..found.hit() });
        MoveResult {
            ground: hit(progress.ground.map(|found| self.surface_under(&found))),
            obstacle: hit(progress.obstacle),
            displacement: (progress.position - self.body.start).as_vec3().into(),
            flags: progress.flags | if progress.ground.is_some() { MoveResult::GROUNDED } else { 0 },
        }
    }

    fn body_at(&self, position: DVec3) -> SolidCapsule {
        SolidCapsule { start: position, ..self.body }
    }

    /// The centre of the capsule's lower end.
    fn lower_end(&self, position: DVec3) -> DVec3 {
        if self.body.axis.dot(self.up) < 0.0 { position + self.body.axis } else { position }
    }

    fn height(&self, point: DVec3) -> f64 {
        point.dot(self.up)
    }

    fn level_part(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }
}
