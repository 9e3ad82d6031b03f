//! Move and slide for a capsule.
//!
//! The capsule is swept with a skin round it. A triangle stops it only if it would go more than a little way into the
//! skin, so seams and rounding stop nothing. Every change of position is such a sweep, so nothing is ever jumped over.

mod character;
mod escape;
mod footing;
mod planes;
mod push_out;
mod slide;
mod surroundings;
#[cfg(test)]
mod tests;
mod types;
mod walk;

use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::batch::query_each;
use super::contact::Found;
use super::ground_placement::{LEAST_TREAD, SlopeLimit};
use crate::error::{Error, Result};
use crate::geometry::{Hit, SolidCapsule, UpAxis, check_size};
use crate::scene::Scene;
use crate::util::maths::SameBits;
use crate::util::output::Output;
use surroundings::Surroundings;
pub use types::{CapsuleMove, Character, CharacterResult, MoveOptions, MoveResult};

/// Options that have been checked.
pub(crate) struct MoveRules {
    settings: MoveOptions,
    slope: SlopeLimit,
}

impl MoveRules {
    pub fn new(settings: &MoveOptions, up_axis: UpAxis) -> Result<Self> {
        check_size(settings.step_height, "step_height is negative or not finite")?;
        check_size(settings.snap_distance, "snap_distance is negative or not finite")?;
        check_size(settings.skin_width, "skin_width is negative or not finite")?;
        check_size(settings.least_tread, "least_tread is negative or not finite")?;
        if settings.skin_width == 0.0 {
            return Err(Error::invalid("skin_width is zero"));
        }
        Ok(Self { settings: *settings, slope: SlopeLimit::new(settings.max_slope_degrees, up_axis)? })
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
        let rules = MoveRules::new(settings, self.up_axis()).inspect_err(|_| _ = results.fill(MoveResult::NONE))?;
        query_each((moves, "move"), options, (results, MoveResult::NONE), |wish, options| {
            wish.check()?;
            let mut surroundings = Surroundings::new(self, options);
            let mut mover = Mover::new((&wish.capsule).into(), wish.displacement, &rules, &mut surroundings);
            Ok(mover.run(wish.previous_flags).0.movement)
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
    rise: f64,
    step_height: f64,
    snap_distance: f64,
    least_tread: f64,
    skin: f64,
    /// How far a triangle may reach into the skin unnoticed.
    slop: f64,
    /// How far the host may have moved it by rounding its last position.
    rounding: f64,
    /// The centre and radius of the circle in plan that no slide takes it out of.
    range: (DVec3, f64),
}

/// How far a move has come.
#[derive(Clone, Copy)]
struct Progress<'a> {
    position: DVec3,
    ground: Option<Found<'a>>,
    obstacle: Option<Found<'a>>,
    flags: u32,
    /// Whether a step might get over something that it ran into.
    may_step: bool,
}

impl Progress<'_> {
    fn at(position: DVec3) -> Self {
        Self { position, ground: None, obstacle: None, flags: 0, may_step: false }
    }
}

/// A contact as a move reports it.
fn touch(found: &Found<'_>) -> Hit {
    Hit { distance: 0.0, ..found.hit() }
}

impl<'s, 'a> Mover<'s, 'a> {
    fn new(
        capsule: SolidCapsule,
        displacement: [f32; 3],
        &MoveRules { ref settings, slope }: &MoveRules,
        surroundings: &'s mut Surroundings<'a>,
    ) -> Self {
        let displacement = Vec3::from(displacement).as_dvec3();
        // The host rounds the new position to f32, which must not use up the skin.
        let rounding = f64::from(f32::EPSILON) * (capsule.magnitudes() + displacement.abs()).max_element();
        let skin = f64::from(settings.skin_width).fmax(2.0 * rounding);
        let body = SolidCapsule { radius: capsule.radius + skin, ..capsule };
        // Enough to follow a slope of 45 degrees, and to look at an edge that it ends on.
        surroundings.gather(&body, 1.5 * displacement.length() + 4.0 * skin);
        let least_tread = f64::from(settings.least_tread);
        Self {
            scene: surroundings.scene,
            options: surroundings.options,
            surroundings,
            body,
            slope,
            up: slope.up,
            heading: displacement.reject_from_normalized(slope.up),
            rise: displacement.dot(slope.up),
            step_height: settings.step_height.into(),
            snap_distance: f64::from(settings.snap_distance).fmax(2.0 * skin),
            least_tread: if least_tread > 0.0 { least_tread.fmin(body.radius) } else { LEAST_TREAD * body.radius },
            skin,
            slop: skin / 16.0,
            rounding,
            range: (body.start, f64::INFINITY),
        }
    }

    /// Also gives the position where it ends.
    fn run(&mut self, previous_flags: u32) -> (CharacterResult, DVec3) {
        let (rise, was_grounded) = (self.rise, previous_flags & MoveResult::GROUNDED != 0);
        let mut progress = Progress::at(self.body.start);
        let mut pusher: Option<Found<'a>> = self.push_out(&mut progress);
        let is_walking: bool = rise <= 0.0 && (was_grounded || progress.ground.is_some());
        // A steep face turns a fall or a jump aside.
        let asked: f64 = self.heading.length().fmax(if is_walking { 0.0 } else { rise.abs() }) + 1e-3 * self.skin;
        let pushed: f64 = self.level_part(progress.position - self.body.start).length();
        if pusher.is_some() && pushed > asked {
            progress.flags |= MoveResult::PUSHED_OUT;
        }
        pusher = pusher.filter(|_| progress.flags != 0);
        self.range = if pusher.is_some() { (progress.position, asked) } else { (self.body.start, asked.fmax(pushed)) };

        if rise > 0.0 {
            progress.ground = None;
        } else if progress.ground.is_none() {
            self.settle(&mut progress, if was_grounded { self.snap_distance } else { 2.0 * self.skin });
        }
        if progress.ground.is_some() {
            self.walk(&mut progress, rise);
        } else {
            self.fly(&mut progress, self.heading, rise);
        }
        let is_stuck: bool = progress.flags & MoveResult::STUCK != 0;
        let pushing_wall = pusher.as_ref().filter(|found| is_stuck || !self.slope.allows(found.contact.normal));
        let movement = MoveResult {
            ground: progress.ground.as_ref().map_or(Hit::MISS, |found| touch(&self.surface_under(found))),
            obstacle: progress.obstacle.as_ref().or(pushing_wall).map_or(Hit::MISS, touch),
            displacement: (progress.position - self.body.start).as_vec3().into(),
            flags: progress.flags | if progress.ground.is_some() { MoveResult::GROUNDED } else { 0 },
        };
        (CharacterResult { movement, pusher: pusher.map_or(Hit::MISS, |found| found.hit()) }, progress.position)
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
