//! The way that a character's feet take along an off-mesh link. The baker tests it, walkers follow it and hosts get it.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use super::graph::Tolerances;
use super::links::{DROP_LINK, JUMP_LINK};
use crate::util::maths::SameBits;

/// The straight pieces of a jump's arc.
const ARC_PIECES: usize = 8;
pub(crate) const MAX_CURVE_POINTS: usize = ARC_PIECES + 2;
/// The sine and the cosine of each third of a right angle.
const QUARTER_TURN: [Vec2; 4] = [vec2(0.0, 1.0), vec2(0.5, 0.866_025_4), vec2(0.866_025_4, 0.5), vec2(1.0, 0.0)];

/// Straight pieces in one upright plane, in Recast space. They depend on the link's ends and the agent's size alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkCurve {
    ends: [Vec3; 2],
    /// From the start: how far towards the end in plan, and how far up.
    profile: [Vec2; MAX_CURVE_POINTS],
    count: usize,
}

impl LinkCurve {
    /// A host's link is straight.
    pub fn new(id: u32, ends: [Vec3; 2], agent: &Tolerances) -> Self {
        let end: Vec2 = vec2(ends[0].xz().distance(ends[1].xz()), ends[1].y - ends[0].y);
        let mut curve = Self { ends, profile: [Vec2::ZERO; MAX_CURVE_POINTS], count: 1 };
        match id {
            DROP_LINK => curve.add_drop(end, agent),
            JUMP_LINK if end.x > 0.0 => curve.add_jump(end, agent),
            _ => {}
        }
        curve.add(end);
        curve
    }

    /// Out level, round the brink, and straight down. A parabola would cut through the ledge.
    fn add_drop(&mut self, end: Vec2, agent: &Tolerances) {
        let bend: Vec2 = vec2(end.x, -end.y).clamp(Vec2::ZERO, Vec2::splat(agent.radius));
        for turn in QUARTER_TURN {
            self.add(vec2(end.x, 0.0) + bend * (turn - 1.0));
        }
    }

    /// A parabola, worked out from the upper end. Where it would not clear that end's brink, it is made wider, and the
    /// height that it then leaves over is upright: a climb, or a fall.
    fn add_jump(&mut self, end: Vec2, agent: &Tolerances) {
        let (run, apex) = (end.x, end.x.fmin(agent.height) / 4.0);
        let thrown: f32 = 2.0 * run / (1.0 + (1.0 + end.y.abs() / apex).sqrt());
        let clearing: f32 = run.fmin(3.0 * agent.radius + 2.0 * agent.cell_size);
        // How far from the upper end it is as high as that again.
        let level: f32 = thrown.fmax(clearing);
        let upright = usize::from(clearing > thrown * 1.001);
        let height = |from_top: f32| 4.0 * apex * (from_top / level) * (1.0 - from_top / level);
        let pieces = if end.y > 0.0 { 1 - upright..ARC_PIECES } else { 1..ARC_PIECES + upright };
        for along in pieces.map(|piece| run * (piece as f32 / ARC_PIECES as f32)) {
            self.add(vec2(along, if end.y > 0.0 { end.y + height(run - along) } else { height(along) }));
        }
    }

    fn add(&mut self, point: Vec2) {
        if point != self.profile[self.count - 1] {
            self.profile[self.count] = point;
            self.count += 1;
        }
    }

    /// Each point's distance from the start in plan, and its height over the start.
    pub fn profile(&self) -> &[Vec2] {
        &self.profile[..self.count]
    }

    /// From the start to the end, both to the last bit.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        let inner = self.profile().iter().take(self.count - 1).skip(1).map(|&point| self.ends[0] + self.offset(point));
        [self.ends[0]].into_iter().chain(inner).chain([self.ends[1]])
    }

    pub fn ends(&self) -> [Vec3; 2] {
        self.ends
    }

    pub fn length(&self) -> f32 {
        self.profile().windows(2).map(|piece| piece[0].distance(piece[1])).sum()
    }

    /// The point at a distance along it. Past its length, that is the end.
    pub fn point_at(&self, distance: f32) -> Vec3 {
        let (distance, mut before) = (distance.fmax(0.0), 0.0_f32);
        for piece in self.profile().windows(2) {
            let length: f32 = piece[0].distance(piece[1]);
            if distance < before + length {
                return self.ends[0] + self.offset(piece[0].lerp(piece[1], (distance - before) / length));
            }
            before += length;
        }
        self.ends[1]
    }

    fn offset(&self, point: Vec2) -> Vec3 {
        (self.ends[1] - self.ends[0]).with_y(0.0).normalize_or_zero() * point.x + Vec3::Y * point.y
    }
}
