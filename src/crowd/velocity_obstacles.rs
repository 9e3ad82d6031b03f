//! Turns a walker's encounters into half-planes, four at a time, since no branch of that can be predicted.
//!
//! The half-planes are those of ORCA (van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance").

use glam::{BVec4A, Vec2, Vec4};

use super::half_planes::Preferences;
use super::neighbours::{Disc, MAX_NEIGHBOURS};
use super::vectors::{Vectors, sum_of_lanes};

/// How far ahead collisions are avoided, in seconds.
pub(super) const HORIZON: f32 = 1.0;
/// The weight of a neighbour at arm's length, against 1 for the wanted velocity.
const WEIGHT: f32 = 60.0;
/// The speed of a sidestep, as a share of that at which the two close.
const SIDESTEP: f32 = 0.7;

/// A neighbour that a walker has to avoid.
pub(super) struct Encounter {
    /// A unit vector.
    pub towards: Vec2,
    pub distance: f32,
    /// The distance at which the two touch, and the one that they like to keep.
    pub reach: f32,
    pub comfort: f32,
    pub velocity: Vec2,
    pub intent: Vec2,
    /// That of the one who has right of way. `lead` is the same if the walker has it, and otherwise 0.
    pub insistence: f32,
    pub lead: f32,
}

/// A row for each number of an encounter.
pub(super) struct Encounters {
    rows: [[f32; MAX_NEIGHBOURS]; 11],
    pub len: usize,
}

impl Default for Encounters {
    fn default() -> Self {
        Self { rows: [[0.0; MAX_NEIGHBOURS]; 11], len: 0 }
    }
}

impl Encounters {
    #[inline(always)]
    pub fn push(&mut self, encounter: Encounter) {
        let Encounter { towards: Vec2 { x, y }, distance, reach, comfort, velocity, intent, insistence, lead } =
            encounter;
        let numbers = [x, y, distance, reach, comfort, velocity.x, velocity.y, intent.x, intent.y, insistence, lead];
        for (row, number) in self.rows.iter_mut().zip(numbers) {
            row[self.len % MAX_NEIGHBOURS] = number;
        }
        self.len += 1;
    }

    /// Sets the preferences. Gives a velocity that leads round the others or out of their way, and a bit for each encounter
    /// in which the walker has to give way. `parting_rate` is the share of an overlap that is to go in a second.
    #[inline(always)]
    pub fn avoid(&self, me: &Disc, wanted: Vec2, parting_rate: f32, preferences: &mut Preferences) -> (Vec2, u64) {
        let (zero, wanted) = (Vec4::ZERO, Vectors::splat(wanted));
        let (mut aside, mut yielding) = (Vectors::splat(Vec2::ZERO), 0);
        preferences.clear();
        for quad in 0..self.len.min(MAX_NEIGHBOURS).div_ceil(4) {
            let row = |row: usize| Vec4::from(self.rows[row].as_chunks().0[quad]);
            let pair = |first: usize| Vectors { x: row(first), y: row(first + 1) };
            let (towards, distance, reach, comfort) = (pair(0), row(2), row(3), row(4));
            let (velocity, intent, insistence, lead) = (pair(5), pair(7), row(9), row(10));
            let count: usize = (self.len - 4 * quad).min(4);
            let is_used: BVec4A = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(f32::from(count as u8)));

            // Two who meet both keep to the same hand. A throng that goes one way would drift to that side.
            let hand: Vec4 = Vec4::select(intent.dot(wanted).cmpgt(zero), zero, Vec4::ONE);
            let mine: Vectors = Vectors::splat(me.velocity) + Vectors::splat(me.claim.intent - me.velocity) * lead;
            let theirs: Vectors = velocity + (intent - velocity) * (insistence - lead);
            let (way_out, change) =
                least_change((mine - theirs).seen_along(towards), [distance, comfort], parting_rate, hand);
            let normal: Vectors = towards * way_out.x + towards.perp() * way_out.y;
            // One who leads has less to do where the two would collide, but no less room where they would not.
            let share: Vec4 = 0.5 + 0.5 * (insistence - lead - Vec4::select(change.cmpgt(zero), lead, zero));
            let least: Vec4 = normal.dot(mine) + change * share;
            let urgency: Vec4 = reach / (reach + 2.0 * (distance - reach).max(zero));
            let weight: Vec4 = WEIGHT * urgency * (1.0 - lead) * (1.0 - lead) * (1.0 + insistence - lead);
            let used = |lanes: Vec4| Vec4::select(is_used, lanes, zero);
            preferences.add_four(Vectors { x: used(normal.x), y: used(normal.y) }, used(least), used(weight), count);

            // Backing straight off clears nobody's path, so it steps across the line to one that it would run into.
            let gives_way: BVec4A = is_used & insistence.cmpgt(lead) & least.cmpgt(normal.dot(wanted));
            let approach @ Vectors { x: closing, y: across } = (wanted - theirs).seen_along(towards);
            let miss: Vec4 = across * distance;
            let collides: BVec4A =
                closing.cmpgt(zero) & (miss * miss).cmplt(comfort * comfort * approach.dot(approach));
            let speed: Vec4 = (SIDESTEP * closing).copysign(across + hand * 0.15 * closing) * (urgency * insistence);
            aside = aside + Vectors::select(gives_way & collides, towards.perp() * speed, Vectors::splat(Vec2::ZERO));
            yielding |= u64::from(gives_way.bitmask()) << (4 * quad);
        }
        (Vec2::new(sum_of_lanes(aside.x), sum_of_lanes(aside.y)), yielding)
    }
}

/// The way out of the velocity obstacle that is nearest to a relative velocity, and how far it is. That is negative if
/// the velocity is clear already. Both vectors have their x towards the neighbour.
#[inline(always)]
fn least_change(velocity: Vectors, [distance, reach]: [Vec4; 2], parting_rate: f32, hand: Vec4) -> (Vectors, Vec4) {
    let (zero, sine) = (Vec4::ZERO, reach / distance);
    let from_cap = Vectors { x: velocity.x - distance / HORIZON, ..velocity };
    let square: Vec4 = from_cap.dot(from_cap);
    let is_at_cap: BVec4A = from_cap.x.cmplt(zero) & (from_cap.x * from_cap.x).cmpgt(sine * sine * square);
    let root: Vec4 = Vec4::select(is_at_cap, square, 1.0 - sine * sine).sqrt();
    let leg = Vectors { x: -sine, y: root.copysign(velocity.y + hand * 0.02 * velocity.x) };
    let way_out: Vectors = Vectors::select(is_at_cap, from_cap * (1.0 / root), leg);
    let change: Vec4 = Vec4::select(is_at_cap, reach / HORIZON - root, -velocity.dot(leg));
    let overlaps: BVec4A = distance.cmple(reach);
    (
        Vectors::select(overlaps, Vectors::splat(Vec2::NEG_X), way_out),
        Vec4::select(overlaps, (reach - distance) * parting_rate + velocity.x, change),
    )
}
