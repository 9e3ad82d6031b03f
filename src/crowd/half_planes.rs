//! The velocity that best keeps to a set of half-planes: softly, where they may conflict, or strictly.
//!
//! A linear program would jump between answers, which shows as jitter.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec4};

use super::neighbours::MAX_NEIGHBOURS;
use super::vectors::{Vectors, sum_of_lanes};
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
pub(super) struct Preferences {
    quads: ArrayVec<Quad, { MAX_HALF_PLANES / 4 }>,
    /// The lanes of the last that are not in use. They hold zeros.
    spare: usize,
}

/// Four half-planes and their weights.
struct Quad {
    normal: Vectors,
    least: Vec4,
    weight: Vec4,
}

impl Preferences {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.quads.clear();
        self.spare = 0;
    }

    /// Only the first `count` lanes are not zero.
    #[inline(always)]
    pub fn add_four(&mut self, normal: Vectors, least: Vec4, weight: Vec4, count: usize) {
        if self.quads.try_push(Quad { normal, least, weight }).is_ok() {
            self.spare = 4 - count;
        }
    }

    pub fn add(&mut self, HalfPlane { normal, least }: HalfPlane, weight: f32) {
        if self.spare == 0 {
            self.add_four(Vectors::splat(Vec2::ZERO), Vec4::ZERO, Vec4::ZERO, 0);
        }
        if let (Some(last), lane @ ..4) = (self.quads.last_mut(), 4 - self.spare) {
            let only: Vec4 = Vec4::AXES[lane];
            *last = Quad {
                normal: last.normal + Vectors::splat(normal) * only,
                least: last.least + only * least,
                weight: last.weight + only * weight,
            };
            self.spare -= 1;
        }
    }

    #[inline(always)]
    pub fn allow(&self, velocity: Vec2) -> bool {
        let broken = |quad: &Quad| quad.least.cmpgt(quad.normal.dot(Vectors::splat(velocity))).bitmask();
        self.quads.iter().fold(0, |lanes, quad| lanes | broken(quad)) == 0
    }

    /// Newton's method, from `start`. The square of the distance from `wanted` is part of the price.
    pub fn best(&self, wanted: Vec2, start: Vec2, precision: f32) -> Vec2 {
        let (mut best, mut least_price, mut trial) = (start, f32::INFINITY, start);
        for _ in 0..MAX_ROUNDS {
            let [mut price, mut xx, mut xy, mut yy] = [Vec4::ZERO; 4];
            let mut pull: Vectors = Vectors::splat(Vec2::ZERO);
            for &Quad { normal, least, weight } in &self.quads {
                let shortfall: Vec4 = least - normal.dot(Vectors::splat(trial));
                let weight: Vec4 = Vec4::select(shortfall.cmpgt(Vec4::ZERO), weight, Vec4::ZERO);
                let weighted: Vectors = normal * weight;
                (price, pull) = (price + weight * shortfall * shortfall, pull + weighted * shortfall);
                (xx, xy, yy) = (xx + weighted.x * normal.x, xy + weighted.x * normal.y, yy + weighted.y * normal.y);
            }
            let price: f32 = trial.distance_squared(wanted) + sum_of_lanes(price);
            if price >= least_price {
                trial = best.lerp(trial, 0.3);
                continue;
            }
            let pull: Vec2 = wanted - trial + Vec2::new(sum_of_lanes(pull.x), sum_of_lanes(pull.y));
            let (xx, xy, yy) = (1.0 + sum_of_lanes(xx), sum_of_lanes(xy), 1.0 + sum_of_lanes(yy));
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
pub(super) struct Limits {
    planes: [HalfPlane; MAX_HALF_PLANES],
    len: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { planes: [HalfPlane { normal: Vec2::ZERO, least: 0.0 }; MAX_HALF_PLANES], len: 0 }
    }
}

impl Limits {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Allows no more than `speed` against `normal`.
    #[inline(always)]
    pub fn add(&mut self, normal: Vec2, speed: f32) {
        self.add_if(true, normal, speed);
    }

    /// It has no branch on `matters`.
    #[inline(always)]
    pub fn add_if(&mut self, matters: bool, normal: Vec2, speed: f32) {
        if let Some(plane) = self.planes.get_mut(self.len) {
            (*plane, self.len) = (HalfPlane { normal, least: -speed.fmax(0.0) }, self.len + usize::from(matters));
        }
    }

    /// The allowed velocity that is nearest to `wanted`. Where the answer so far breaks a limit, the new one lies on
    /// that limit's edge, within the stretch that the earlier limits leave of it.
    #[inline]
    pub fn nearest(&self, wanted: Vec2) -> Vec2 {
        let mut velocity: Vec2 = wanted;
        for (index, plane) in self.planes[..self.len].iter().enumerate() {
            if plane.shortfall(velocity) <= 0.0 {
                continue;
            }
            let (origin, along) = (plane.normal * plane.least, plane.normal.perp());
            let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
            for earlier in &self.planes[..index] {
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
