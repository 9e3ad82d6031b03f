//! What each neighbour asks of a walker's velocity.
//!
//! The half-planes are those of ORCA (van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance").
//! Alone they leave a throng standing, since everybody yields. So a walker that is held up insists on its right of way,
//! after Curtis, Zafar, Gutub and Manocha, "Right of Way": the other avoids the velocity that it intends, and does more
//! of the avoiding. The one that gives way passes that claim on to whoever is in its own way.

use glam::Vec2;

use super::half_planes::{HalfPlane, Limits, Preferences};
use super::neighbours::{Disc, Role};
use super::walker::Claim;

/// How far ahead collisions are avoided, in seconds.
pub(super) const HORIZON: f32 = 1.0;
/// The weight of a neighbour at arm's length, against 1 for the wanted velocity.
const WEIGHT: f32 = 30.0;
/// The speed of a sidestep, as a share of that at which the two close.
const SIDESTEP: f32 = 0.7;

// These are shares of the distance at which two touch.
/// No step brings two walkers nearer than this, unless one of them is trapped.
const CORE: f32 = 0.88;
/// Two that are nearer than this are free to part in any direction.
const PILED: f32 = 0.6;
/// Two at rest put up with this much overlap.
const SLACK: f32 = 0.02;
/// Across a smaller gap than this, two are next to each other.
const ADJACENT: f32 = 0.5;

/// The walker that is choosing its velocity.
pub(super) struct Chooser {
    pub disc: Disc,
    pub wanted: Vec2,
    /// The fastest that it can be in this step.
    pub max_speed: f32,
    pub is_meek: bool,
    /// The speed at which it may squeeze through those who must give way and cannot.
    pub squeeze_speed: f32,
    pub steps_per_second: f32,
    /// The share of an overlap that is to go in a second.
    pub parting_rate: f32,
}

/// What a walker learns from its neighbours.
#[derive(Default)]
pub(super) struct Findings {
    /// The best claim among those who are pushing it.
    pub pushed_by: Option<Claim>,
    /// How many are coming the other way.
    pub oncoming: u8,
    /// What it adds to its wanted velocity to get round others, or out of their way.
    pub sidestep: Vec2,
    /// Whether it sees one who has settled for a goal that leaves no room for its own.
    pub sees_rival: bool,
    /// Whether it is next to one who need not make way for it.
    pub meets_fixture: bool,
    /// Whether such a one stands on its goal, or is a rival that is nearer to it.
    pub meets_gathering: bool,
}

/// Where a neighbour is.
#[derive(Clone, Copy)]
struct Bearing {
    /// A unit vector.
    towards: Vec2,
    distance: f32,
    /// The distance at which the two touch.
    reach: f32,
}

/// Which of two goes first.
#[derive(Clone, Copy)]
struct RightOfWay {
    is_mine: bool,
    /// That of the one who has it.
    insistence: f32,
}

impl Claim {
    #[inline(always)]
    fn beats(&self, other: &Self) -> bool {
        (self.priority > other.priority) | ((self.priority == other.priority) & (self.rank < other.rank))
    }
}

impl Disc {
    /// Whether it has nowhere to go, and is not making way for anyone.
    #[inline(always)]
    fn is_at_rest(&self) -> bool {
        (self.role != Role::Moving) & (self.claim.insistence == 0.0)
    }

    /// Whether their goals leave room for only one of them.
    #[inline(always)]
    fn vies_with(&self, other: &Self, reach: f32) -> bool {
        self.goal.distance_squared(other.goal) < reach * reach
    }
}

impl Chooser {
    /// Adds what one neighbour asks for.
    #[inline(always)]
    pub fn heed(&self, other: &Disc, preferences: &mut Preferences, limits: &mut Limits, findings: &mut Findings) {
        let me: &Disc = &self.disc;
        let (offset, reach) = (other.center - me.center, me.radius + other.radius);
        let distance: f32 = offset.length();
        let towards: Vec2 = if distance > 1e-4 * reach { offset / distance } else { apart(me.number, other.number) };
        let (bearing, gap) = (Bearing { towards, distance, reach }, distance - reach);
        let is_fixture: bool = other.role != Role::Moving && self.is_fixture(other, bearing, findings);
        let right: RightOfWay = self.right_of_way(other, is_fixture);

        // Each keeps to its own half of the gap, so no two steps can close it.
        let room: f32 = if other.role == Role::Unyielding { gap } else { (distance - CORE * reach) / 2.0 };
        // Those who were put on top of each other would hem each other in for ever.
        if (room * self.steps_per_second < self.max_speed) & (distance > PILED * reach) {
            limits.add(
                -towards,
                (room * self.steps_per_second).max(if right.is_mine { self.squeeze_speed } else { 0.0 }),
            );
        }
        if me.role != Role::Moving && !is_fixture && gap > -SLACK * reach && self.keeps_place(other, right, reach) {
            return;
        }

        findings.oncoming += u8::from(other.claim.intent.dot(self.wanted) < 0.0);
        let RightOfWay { is_mine, insistence } = right;
        let lead: f32 = if is_mine { insistence } else { 0.0 };
        let mine: Vec2 = me.velocity + (me.claim.intent - me.velocity) * lead;
        let theirs: Vec2 = other.velocity + (other.claim.intent - other.velocity) * (insistence - lead);
        let (normal, change) = least_change(bearing, mine - theirs, self.parting_rate);
        // One who leads has less to do where the two would collide, but no less room where they would not.
        let share: f32 = 0.5 + 0.5 * (insistence - lead * if change > 0.0 { 2.0 } else { 1.0 });
        let plane = HalfPlane { normal, least: normal.dot(mine) + change * share };
        let urgency: f32 = reach / (reach + 2.0 * gap.max(0.0));
        preferences.add(plane, WEIGHT * urgency * (1.0 - lead) * (1.0 - lead) * (1.0 + insistence - lead));

        if insistence > lead && plane.shortfall(self.wanted) > 0.0 {
            findings.sidestep += sidestep(bearing, self.wanted - theirs) * (urgency * insistence);
            let is_pushing: bool = other.claim.insistence > 0.2 && other.claim.intent.dot(towards) < 0.0;
            let is_best: bool = findings.pushed_by.is_none_or(|claim| other.claim.beats(&claim));
            if is_pushing && is_best && !is_fixture && gap < ADJACENT * reach {
                findings.pushed_by = Some(other.claim);
            }
        }
    }

    /// Whether a neighbour that is not on its way anywhere need not make way for this walker.
    #[inline(always)]
    fn is_fixture(&self, other: &Disc, Bearing { distance, reach, .. }: Bearing, findings: &mut Findings) -> bool {
        let me: &Disc = &self.disc;
        if me.role != Role::Moving {
            return other.role == Role::Unyielding;
        }
        let is_rival: bool = other.role == Role::Settled && me.vies_with(other, reach);
        let may_stay: bool = is_rival || self.is_meek || other.claim.priority > me.claim.priority;
        let is_fixture: bool = other.role == Role::Unyielding || (may_stay && other.is_at_rest());
        findings.sees_rival |= is_rival;
        if is_fixture && distance < (1.0 + ADJACENT) * reach {
            let [mine, theirs] = [me, other].map(|disc| disc.center.distance_squared(me.goal));
            findings.meets_fixture = true;
            findings.meets_gathering |= theirs < reach * reach || (is_rival && theirs < mine);
        }
        is_fixture
    }

    #[inline(always)]
    fn right_of_way(&self, other: &Disc, is_fixture: bool) -> RightOfWay {
        let (mine, theirs) = (&self.disc.claim, &other.claim);
        if is_fixture {
            return RightOfWay { is_mine: false, insistence: 1.0 };
        }
        if mine.priority != theirs.priority {
            return RightOfWay { is_mine: mine.priority > theirs.priority, insistence: 1.0 };
        }
        let is_mine: bool =
            (mine.rank < theirs.rank) | ((mine.rank == theirs.rank) & (self.disc.number < other.number));
        RightOfWay { is_mine, insistence: if is_mine { mine.insistence } else { theirs.insistence } }
    }

    /// Whether a walker that has nowhere to go ignores a neighbour. It moves only for one that has a claim on it.
    #[inline(always)]
    fn keeps_place(&self, other: &Disc, right: RightOfWay, reach: f32) -> bool {
        match right.is_mine {
            true => self.disc.is_at_rest(),
            false => right.insistence == 0.0 || other.is_at_rest() || self.disc.vies_with(other, reach),
        }
    }
}

/// The way out of the velocity obstacle that is nearest to a relative velocity, and how far it is. That is negative if
/// the velocity is clear already.
#[inline(always)]
fn least_change(Bearing { towards, distance, reach }: Bearing, velocity: Vec2, parting_rate: f32) -> (Vec2, f32) {
    if distance <= reach {
        return (-towards, (reach - distance) * parting_rate + velocity.dot(towards));
    }
    let from_cap: Vec2 = velocity - towards * (distance / HORIZON);
    let (sine, along) = (reach / distance, from_cap.dot(towards));
    if along < 0.0 && along * along > sine * sine * from_cap.length_squared() {
        let (normal, length) = from_cap.normalize_and_length();
        return (normal, reach / HORIZON - length);
    }
    // Two who meet head on both keep to the same hand.
    let side: f32 = (towards.perp_dot(velocity) + 0.02 * velocity.dot(towards)).signum();
    let normal: Vec2 = towards.perp() * (side * (1.0 - sine * sine).sqrt()) - towards * sine;
    (normal, -velocity.dot(normal))
}

/// A velocity across the line to a neighbour, if `approach` leads into it. Backing straight off clears nobody's path.
#[inline(always)]
fn sidestep(Bearing { towards, distance, reach }: Bearing, approach: Vec2) -> Vec2 {
    let (closing, across) = (approach.dot(towards), towards.perp_dot(approach));
    let collides: bool = closing > 0.0 && (across * distance).powi(2) < reach * reach * approach.length_squared();
    if collides { towards.perp() * (SIDESTEP * closing).copysign(across + 0.15 * closing) } else { Vec2::ZERO }
}

/// A direction from one disc to another at the same point. The other gets its opposite.
#[cold]
fn apart(from: u32, to: u32) -> Vec2 {
    let hash: u32 = (from.min(to).wrapping_mul(0x9e37_79b9) ^ from.max(to)).wrapping_mul(0x85eb_ca6b);
    let direction = Vec2::new(f32::from((hash >> 24) as i8) + 0.5, f32::from((hash >> 16) as i8) + 0.5).normalize();
    if from < to { direction } else { -direction }
}
