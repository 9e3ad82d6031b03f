//! What each neighbour asks of a walker's velocity.
//!
//! Velocity obstacles alone leave a throng standing, since everybody yields. So a walker that is held up insists on its
//! right of way, after Curtis, Zafar, Gutub and Manocha, "Right of Way": the other avoids the velocity that it intends,
//! and does more of the avoiding. The one that gives way passes that claim on to whoever is in its own way.

use glam::{Vec2, Vec3Swizzles};

use super::half_planes::{Limits, Preferences};
use super::layers::Manners;
use super::neighbours::{Disc, MAX_NEIGHBOURS, Role, Surroundings};
use super::velocity_obstacles::{Encounter, Encounters, HORIZON};
use super::walker::Claim;
use crate::util::maths::SameBits;

// These are shares of the distance at which two touch.
/// Walkers like to keep this far apart. The margin lets a throng flow, where hard discs would lock.
const COMFORT: f32 = 1.15;
/// One who pushes another stops this far short of it.
const PLAY: f32 = 0.03;
/// Two that are nearer than this are free to part in any direction.
const PILED: f32 = 0.6;
/// Two at rest put up with this much overlap.
const SLACK: f32 = 0.01;
/// Across a smaller gap than this, two are next to each other.
const ADJACENT: f32 = 0.5;

/// The walker that is choosing its velocity.
pub(super) struct Chooser {
    pub disc: Disc,
    pub wanted: Vec2,
    /// The fastest that it can be in this step.
    pub max_speed: f32,
    pub is_meek: bool,
    /// Whether the rest of its route is one straight line.
    pub sees_goal: bool,
    pub manners: Manners,
    /// Whether its route already leads round those who will not move.
    pub knows_fixtures: bool,
    /// Whether it has booked a link, and whether it is on its way elsewhere and not held up.
    pub has_booking: bool,
    pub is_passing: bool,
    pub steps_per_second: f32,
    /// The share of an overlap that is to go in a second.
    pub parting_rate: f32,
}

/// The lists that one step fills. They are large, so a task makes them once.
pub(super) struct Scratch {
    pub preferences: Preferences,
    pub limits: Limits,
    encounters: Encounters,
    /// The discs that are not well clear, by their indices. Those of the encounters then move to the front.
    close: [u32; MAX_NEIGHBOURS],
}

impl Default for Scratch {
    fn default() -> Self {
        let (preferences, limits, encounters) = Default::default();
        Self { preferences, limits, encounters, close: [0; MAX_NEIGHBOURS] }
    }
}

/// What a walker learns from its neighbours.
#[derive(Default)]
pub(super) struct Findings {
    /// The best claim among those who are pushing it.
    pub pushed_by: Option<Claim>,
    /// How many are coming the other way.
    pub oncoming: u8,
    /// Whether it is right behind one who goes its way, and has right of way.
    pub is_queueing: bool,
    /// How it backs off from those that it has pressed too hard.
    pub recoil: Vec2,
    pub overlaps: bool,
    /// What it adds to its wanted velocity to get round others, or out of their way.
    pub sidestep: Vec2,
    /// Whether it sees one who has settled for a goal that leaves no room for its own.
    pub sees_rival: bool,
    /// Whether it is next to one who need not make way for it.
    pub meets_fixture: bool,
    /// Whether such a one stands on its goal, or is a rival that is nearer to it.
    pub meets_gathering: bool,
    /// Whether any of those has not itself been stopped short of the goal.
    pub meets_arrived: bool,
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
    /// Sets the preferences and the limits to what the neighbours ask for.
    #[inline(always)]
    pub fn heed_all(&self, indices: &[u32], around: &Surroundings<'_>, scratch: &mut Scratch, findings: &mut Findings) {
        let Scratch { preferences, limits, encounters, close } = scratch;
        let (mut count, mut pushing): (usize, u64) = (0, 0);
        for &index in indices {
            let other: &Disc = around.grid.disc(index);
            let is_clear: bool = self.is_well_clear(other);
            findings.oncoming += u8::from(is_clear & (other.claim.intent.dot(self.wanted) < 0.0));
            close[count % MAX_NEIGHBOURS] = index;
            count += usize::from(!is_clear);
        }
        limits.clear();
        encounters.len = 0;
        let mut outline: Disc;
        for place in 0..count.min(MAX_NEIGHBOURS) {
            let mut other: &Disc = around.grid.disc(close[place]);
            if other.role == Role::Outline {
                outline = around.bodies.as_seen_by(other, &self.disc);
                other = &outline;
            }
            if let Some((encounter, pushes)) = self.heed(other, limits, findings) {
                close[encounters.len % MAX_NEIGHBOURS] = close[place];
                pushing |= u64::from(pushes) << encounters.len;
                encounters.push(encounter);
            }
        }
        let (sidestep, yielding) = encounters.avoid(&self.disc, self.wanted, self.parting_rate, preferences);
        (findings.sidestep, pushing) = (sidestep, pushing & yielding);
        while pushing != 0 {
            let claim: &Claim = &around.grid.disc(close[pushing.trailing_zeros() as usize]).claim;
            if findings.pushed_by.is_none_or(|best| claim.beats(&best)) {
                findings.pushed_by = Some(*claim);
            }
            pushing &= pushing - 1;
        }
    }

    /// Most neighbours are walkers that are well clear, and will stay so whichever of the two has its way.
    #[inline(always)]
    fn is_well_clear(&self, other: &Disc) -> bool {
        let (offset, reach) = (other.center - self.disc.center, self.disc.radius + other.radius);
        let distance: f32 = offset.length();
        // None is NaN, and the sign of a zero changes nothing.
        let greater = |first: f32, second: f32| if first > second { first } else { second };
        let approach: f32 = greater(offset.dot(self.disc.velocity), offset.dot(self.wanted))
            + greater(-offset.dot(other.velocity), -offset.dot(other.claim.intent));
        (other.role == Role::Moving)
            & (greater(approach, 0.0) * HORIZON < (distance - (1.0 + ADJACENT) * reach) * distance)
            & ((distance - reach) * self.steps_per_second > 2.2 * self.max_speed)
    }

    /// Adds one neighbour's limit. If it is to be avoided, also gives whether it pushes a walker who gives way.
    #[inline(always)]
    fn heed(&self, other: &Disc, limits: &mut Limits, findings: &mut Findings) -> Option<(Encounter, bool)> {
        let me: &Disc = &self.disc;
        let (offset, reach) = (other.center - me.center, me.radius + other.radius);
        let distance: f32 = offset.length();
        let towards: Vec2 = if distance > 1e-4 * reach { offset / distance } else { apart(me.number, other.number) };
        let (bearing, gap) = (Bearing { towards, distance, reach }, distance - reach);
        let is_blind: bool = self.manners.is_ignored_by(other.layer);
        let priority: i32 = self.manners.priority_of(other.layer, other.claim.priority) - i32::from(me.claim.priority);
        let (mut is_fixture, mut share_of_gap) = (false, 0.5);
        if (other.role != Role::Moving) | is_blind {
            if other.role == Role::Landing && (self.has_booking || (gap < 0.0 && self.is_passing)) {
                return None;
            }
            is_fixture = self.is_fixture(other, bearing, (priority > 0, is_blind), findings);
            share_of_gap = if other.is_fixed() || other.role == Role::Landing { 1.0 } else { 0.5 };
        }
        let right: RightOfWay = self.right_of_way(other, priority, is_fixture);

        // Each keeps to its own half of the gap, so no two steps can close it.
        // One who pushes leaves the other a little play, or a file of them would wedge itself between the walls.
        let mine: f32 = f32::from(u8::from(right.is_mine));
        let play: f32 = PLAY * reach * me.claim.insistence * mine;
        let closing: f32 = (gap - play) * share_of_gap * self.steps_per_second;
        if (gap < play / 2.0) & (gap > -SLACK * reach) {
            findings.recoil -= towards * ((play / 2.0 - gap) * self.parting_rate);
        }
        // Those who were put on top of each other would hem each other in for ever.
        limits.add_if((closing < self.max_speed) & (distance > PILED * reach), -towards, closing);
        findings.overlaps |= gap < -2.0 * SLACK * reach && other.role != Role::Landing;
        if gap > -SLACK * reach {
            let is_ignored: bool = match is_fixture {
                true => {
                    (self.knows_fixtures || me.role != Role::Moving) && other.is_fixed() && other.velocity == Vec2::ZERO
                }
                false => me.role != Role::Moving && self.keeps_place(other, right, reach),
            };
            if is_ignored {
                return None;
            }
        }
        let comfort: f32 = if is_fixture && other.velocity == Vec2::ZERO { reach } else { COMFORT * reach };

        let (is_adjacent, intent) = (gap < ADJACENT * reach, other.claim.intent);
        findings.oncoming += u8::from(intent.dot(self.wanted) < 0.0);
        findings.is_queueing |=
            !right.is_mine & (other.role == Role::Moving) & is_adjacent & (towards.dot(self.wanted) > 0.0);
        let is_towards: bool = (intent.dot(towards) < 0.0) | ((other.role == Role::Landing) & (gap < 0.0));
        let has_claim: bool = !is_fixture | matches!(other.role, Role::Crossing | Role::Landing);
        let (velocity, insistence, lead) = (other.velocity, right.insistence, right.insistence * mine);
        Some((
            Encounter { towards, distance, reach, comfort, velocity, intent, insistence, lead },
            (other.claim.insistence > 0.2) & is_towards & has_claim & is_adjacent,
        ))
    }

    /// Whether a neighbour that is not on its way anywhere, or is blind to this walker, need not make way for it.
    #[inline(always)]
    fn is_fixture(
        &self,
        other: &Disc,
        bearing: Bearing,
        (outranks, is_blind): (bool, bool),
        findings: &mut Findings,
    ) -> bool {
        let (me, Bearing { towards, distance, reach }) = (&self.disc, bearing);
        if matches!(other.role, Role::Crossing | Role::Landing | Role::Moving) {
            return true;
        }
        let is_rival: bool = matches!(other.role, Role::Settled | Role::Blocked) && me.vies_with(other, reach);
        findings.sees_rival |= is_rival;
        if me.role != Role::Moving {
            return other.is_fixed() || is_blind;
        }
        let is_fixture: bool =
            other.is_fixed() || is_blind || ((is_rival || self.is_meek || outranks) && other.is_at_rest());
        if is_fixture && distance < reach + ADJACENT * 2.0 * me.radius {
            let [mine, theirs] = [me, other].map(|disc| disc.center.distance_squared(me.goal.xz()));
            let is_on_goal: bool = other.role != Role::Waiting
                && theirs < reach * reach
                && (other.span[0] - reach..other.span[1]).contains(&me.goal.y);
            let is_ahead: bool = if self.sees_goal { theirs < mine } else { towards.dot(self.wanted) > 0.0 };
            // An outline has a goal only if it covers this walker's.
            let is_covering: bool = other.radius == 0.0 && other.goal == me.goal;
            findings.meets_fixture = true;
            findings.meets_gathering |= is_on_goal || is_covering || (is_rival && is_ahead);
            findings.meets_arrived |=
                is_on_goal || is_covering || (is_rival && is_ahead && other.role == Role::Settled);
        }
        is_fixture
    }

    /// `priority` is by how much the other's is the higher.
    #[inline(always)]
    fn right_of_way(&self, other: &Disc, priority: i32, is_fixture: bool) -> RightOfWay {
        let (mine, theirs) = (&self.disc.claim, &other.claim);
        if is_fixture {
            return RightOfWay { is_mine: false, insistence: 1.0 };
        }
        // One that makes for a refuge has a rank below zero, and has to be let through whoever it is.
        if priority != 0 && mine.rank.fmin(theirs.rank) >= 0.0 {
            return RightOfWay { is_mine: priority < 0, insistence: 1.0 };
        }
        let is_mine: bool =
            (mine.rank < theirs.rank) | ((mine.rank == theirs.rank) & (self.disc.number < other.number));
        RightOfWay { is_mine, insistence: [theirs.insistence, mine.insistence][usize::from(is_mine)] }
    }

    /// Whether a walker that has nowhere to go ignores a neighbour. It moves only for one that has a claim on it.
    #[inline(always)]
    fn keeps_place(&self, other: &Disc, right: RightOfWay, reach: f32) -> bool {
        match right.is_mine {
            true => self.disc.is_at_rest(),
            false => {
                right.insistence == 0.0
                    || other.is_at_rest()
                    || (other.claim.hops == 0 && self.disc.vies_with(other, reach))
            }
        }
    }
}

/// A direction from one disc to another at the same point. The other gets its opposite.
#[cold]
fn apart(from: u32, to: u32) -> Vec2 {
    let hash: u32 = (from.min(to).wrapping_mul(0x9e37_79b9) ^ from.max(to)).wrapping_mul(0x85eb_ca6b);
    let direction = Vec2::new(f32::from((hash >> 24) as i8) + 0.5, f32::from((hash >> 16) as i8) + 0.5).normalize();
    if from < to { direction } else { -direction }
}
