//! Which way a walker faces, and how that limits one with a turn rate.

use glam::Vec2;

use super::walker::SimulatedWalker;
use crate::util::maths::SameBits;

impl SimulatedWalker {
    /// The heading follows the velocity, and the more slowly the slower that is.
    #[inline(always)]
    pub fn follow_velocity(&mut self, seconds: f32) {
        let pull: Vec2 = self.velocity * (12.0 * seconds / self.traits.speed.fmax(f32::MIN_POSITIVE));
        // Straight back, the sum alone would flip at once or never turn.
        let nudge: f32 = pull.dot(self.heading).fmin(0.0);
        let side: f32 = self.heading.perp_dot(pull).signum();
        self.heading = (self.heading + pull - self.heading * nudge - self.heading.perp() * (side * nudge))
            .normalize_or(self.heading);
    }

    /// Turns at its turn rate to a unit direction.
    pub fn turn_towards(&mut self, direction: Vec2, seconds: f32) {
        // The first terms of the tangent of half the angle. A library's would differ between platforms.
        let half: f32 = (self.traits.turn_rate * seconds / 2.0).fmin(1.5);
        let tangent: f32 = half + half * half * half / 3.0;
        let most = Vec2::new(1.0 - tangent * tangent, 2.0 * tangent) / (1.0 + tangent * tangent);
        let (ahead, across) = (self.heading.dot(direction), self.heading.perp_dot(direction));
        let is_in_reach: bool = Vec2::new(ahead, across.abs()).perp_dot(most) >= 0.0 && ahead >= most.x.fmin(0.0);
        self.heading =
            if is_in_reach { direction } else { self.heading.rotate(most.with_y(most.y.copysign(across))).normalize() };
    }

    /// The velocity of one that moves only the way that it faces. The further it has to turn, the more it slows down,
    /// so it never circles a point that it cannot turn tightly enough for.
    #[inline(never)]
    pub fn drive(&mut self, intent: Vec2, seconds: f32) -> Vec2 {
        let (direction, speed) = intent.normalize_and_length();
        let before: f32 = self.velocity.dot(self.heading).fmax(0.0);
        let mut wanted: f32 = 0.0;
        if speed > 0.0 {
            self.turn_towards(direction, seconds);
            let (ahead, across) = (self.heading.dot(direction).fmax(0.0), self.heading.perp_dot(direction).abs());
            let reach: f32 = if self.next == 0 { f32::MAX } else { self.distance_left - self.corner.distance_left };
            wanted = (speed * ahead * ahead).fmin(self.traits.turn_rate * reach / (4.0 * across).fmax(1e-6));
        }
        let most: f32 = self.traits.acceleration * seconds;
        self.heading * (before + (wanted - before).fmax(-most).fmin(most))
    }
}
