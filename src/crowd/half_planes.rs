//! The velocity that best keeps to a set of half-planes: softly, where they may conflict, or strictly.
//!
//! A linear program would jump between answers, which shows as jitter.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::neighbours::MAX_NEIGHBOURS;
use crate::util::maths::SameBits;

/// One for each neighbour, and a few for walls.
const MAX_HALF_PLANES: usize = MAX_NEIGHBOURS + 8;
const MAX_ROUNDS: usize = 8;

/// The velocities whose component along the unit `normal` is at least `least`.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub least: f32,
}

impl HalfPlane {
    /// How far outside a velocity is. It is negative inside.
    #[inline(always)]
    pub fn shortfall(&self, velocity: Vec2) -> f32 {
        self.least - self.normal.dot(velocity)
    }
}

/// Half-planes that a velocity may leave, at the price of a weight times the square of its shortfall.
///
/// Unlike a linear program, this always has one best answer, and that answer changes smoothly with the half-planes.
#[derive(Default)]
pub(super) struct Preferences(ArrayVec<(HalfPlane, f32), MAX_HALF_PLANES>);

impl Preferences {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, plane: HalfPlane, weight: f32) {
        self.0.try_push((plane, weight)).ok();
    }

    #[inline(always)]
    pub fn allow(&self, velocity: Vec2) -> bool {
        self.0.iter().all(|(plane, _)| plane.shortfall(velocity) <= 0.0)
    }

    /// Newton's method, from `start`. The square of the distance from `wanted` is part of the price.
    pub fn best(&self, wanted: Vec2, start: Vec2, precision: f32) -> Vec2 {
        let (mut best, mut least_price, mut trial) = (start, f32::INFINITY, start);
        for _ in 0..MAX_ROUNDS {
            let (mut price, mut pull) = (trial.distance_squared(wanted), wanted - trial);
            let mut curvature = Vec3::new(1.0, 0.0, 1.0);
            for &(plane @ HalfPlane { normal, .. }, weight) in &self.0 {
                let shortfall: f32 = plane.shortfall(trial);
                let weight: f32 = weight * f32::from(u8::from(shortfall > 0.0));
                price += weight * shortfall * shortfall;
                pull += normal * (weight * shortfall);
                curvature += Vec3::new(normal.x * normal.x, normal.x * normal.y, normal.y * normal.y) * weight;
            }
            if price >= least_price {
                trial = best.lerp(trial, 0.3);
                continue;
            }
            let Vec3 { x: xx, y: xy, z: yy } = curvature;
            let step = Vec2::new(yy * pull.x - xy * pull.y, xx * pull.y - xy * pull.x) / (xx * yy - xy * xy);
            (best, least_price, trial) = (trial, price, trial + step);
            if step.length_squared() <= precision * precision {
                return trial;
            }
        }
        best
    }
}

/// Half-planes that a velocity must keep to. Each holds zero, so standing still is always an answer.
#[derive(Default)]
pub(super) struct Limits(ArrayVec<HalfPlane, MAX_HALF_PLANES>);

impl Limits {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Allows no more than `speed` against `normal`.
    #[inline(always)]
    pub fn add(&mut self, normal: Vec2, speed: f32) {
        self.0.try_push(HalfPlane { normal, least: -speed.fmax(0.0) }).ok();
    }

    /// The allowed velocity that is nearest to `wanted`. Where the answer so far breaks a limit, the new one lies on
    /// that limit's edge, within the stretch that the earlier limits leave of it.
    #[inline]
    pub fn nearest(&self, wanted: Vec2) -> Vec2 {
        let mut velocity: Vec2 = wanted;
        for (index, plane) in self.0.iter().enumerate() {
            if plane.shortfall(velocity) <= 0.0 {
                continue;
            }
            let (origin, along) = (plane.normal * plane.least, plane.normal.perp());
            let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
            for earlier in &self.0[..index] {
                let slope: f32 = earlier.normal.dot(along);
                if slope > 1e-5 {
                    low = low.fmax(earlier.shortfall(origin) / slope);
                } else if slope < -1e-5 {
                    high = high.fmin(earlier.shortfall(origin) / slope);
                }
            }
            // Only rounding can leave nothing of the edge.
            velocity = if low <= high { origin + along * along.dot(wanted).fmax(low).fmin(high) } else { Vec2::ZERO };
        }
        velocity
    }
}
