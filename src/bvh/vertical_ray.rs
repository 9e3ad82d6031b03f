//! A ray straight down in f32, for finding candidates. Like a `TraversalRay`, it never drops what the true ray hits.

use glam::DVec2;

use super::block::Block;
use super::node::Node;
use crate::geometry::{UpAxis, VerticalLine};
use crate::util::simd::Lanes;

/// A vertical ray in a tree's space.
#[derive(Clone, Copy)]
pub(crate) struct VerticalRay {
    x: f32,
    across: f32,
    /// Where it starts, rounded up.
    pub high: f32,
    /// Where it starts, rounded down.
    start: f32,
    /// Height for each world unit, rounded up.
    pace: f32,
    /// The square of how far the true ray may lie from this one, and the `gain` that suits it in the edge tests.
    slack_squared: f32,
    gain: f32,
}

impl VerticalRay {
    /// For a tree in world space.
    #[inline(always)]
    pub fn new<const Z_UP: bool>(line: &VerticalLine<Z_UP>) -> Self {
        let up = VerticalLine::<Z_UP>::UP;
        let (x, across, height) = (line.origin.x, line.origin[up.across()], line.origin[up.index()]);
        Self {
            x,
            across,
            high: height,
            start: height,
            pace: 1.0 + 8.0 * f32::EPSILON,
            slack_squared: 0.0,
            gain: 1.0 / (8.0 * f32::EPSILON),
        }
    }

    /// For a ray taken into a mesh's space, where one world unit down is `pace` and a corner may be off by `drift`.
    #[inline(always)]
    pub fn transformed(point: DVec2, height: f64, pace: f64, drift: f32) -> Self {
        let (rounded, height) = (point.as_vec2(), height as f32);
        // How far rounding moved the point, and a bound on the f64 error in finding it.
        let slack = ((point - rounded.as_dvec2()).abs() + point.abs() * 1e-12).element_sum() as f32 + drift;
        let error = height.abs() * 2.0 * f32::EPSILON + drift;
        let pace = pace as f32 * (1.0 + 8.0 * f32::EPSILON);
        Self {
            x: rounded.x,
            across: rounded.y,
            high: height + error,
            start: height - error,
            pace,
            slack_squared: slack * slack,
            gain: USUAL_GAIN,
        }
    }

    /// No corner lower than this is within a world distance. Rounding the difference cannot pass an f32 height.
    #[inline(always)]
    pub fn low(&self, distance: f32) -> f32 {
        self.start - distance * self.pace
    }

    /// For a tree in world space: how far down each box starts, and which the ray enters within `limit` of that.
    #[inline(always)]
    pub fn enter<L: Lanes>(&self, node: &Node, up: UpAxis, limit: L) -> (L, u32) {
        let (x, across, high) = (L::splat(self.x), L::splat(self.across), L::splat(self.high));
        let drop = (high - L::load(&node.max[up.index()])).max(L::splat(0.0)).abs();
        // Each term is positive where the ray misses the box.
        let beside_x = (L::load(&node.min[0]) - x).max(x - L::load(&node.max[0]));
        let beside = (L::load(&node.min[up.across()]) - across).max(across - L::load(&node.max[up.across()]));
        let overhead = L::load(&node.min[up.index()]) - high;
        (drop, beside_x.max(beside).max(overhead).le(L::splat(0.0)) & drop.le(limit))
    }

    /// Which triangles the ray may cross, at any height. A block seldom has two under one point.
    #[inline(always)]
    pub fn candidates<L: Lanes>(&self, block: &Block, up: UpAxis) -> u32 {
        let ([x, y], [own_x, own_y]) =
            ([block.axis::<L>(0), block.axis::<L>(up.across())], [L::splat(self.x), L::splat(self.across)]);
        let (x, y) = ([x[0] - own_x, x[1] - own_x, x[2] - own_x], [y[0] - own_y, y[1] - own_y, y[2] - own_y]);
        let outside: u32 = surely_outside_and_inside(x, y, L::splat(self.slack_squared), self.gain).0;
        0xff & !(outside | L::top_bits(&block.triangles) | block.walls::<L>(up))
    }
}

/// Suits a doubt of up to a triangle's size over this.
pub(super) const USUAL_GAIN: f32 = 4096.0;

/// Which 2D triangles cannot hold the origin, and which must, where each coordinate may be off by a doubt and by its own
/// rounding. A higher `gain` is more exact. It is `USUAL_GAIN`, or with no doubt anything below `1 / (4 * EPSILON)`.
#[inline(always)]
pub(super) fn surely_outside_and_inside<L: Lanes>(x: [L; 3], y: [L; 3], doubt_squared: L, gain: f32) -> (u32, u32) {
    let u = x[1].mul_sub(y[2], y[1] * x[2]);
    let v = x[2].mul_sub(y[0], y[2] * x[0]);
    let w = x[0].mul_sub(y[1], y[0] * x[1]);
    // With `size` the sum of the coordinates' squares, an edge function is off by less than
    // 2 * doubt * sqrt(size) + 2 * doubt^2 + 4 * EPSILON * size. As 2ab <= a^2 / k + k * b^2, that is less than
    // size / gain + 1.1 * gain * doubt^2, which has no root. Both sides are compared times the gain.
    let least = doubt_squared.mul_add(L::splat(1.1 * gain * gain), L::splat(f32::MIN_POSITIVE * gain));
    let error = x[0].mul_add(x[0], x[1].mul_add(x[1], x[2] * x[2]))
        + y[0].mul_add(y[0], y[1].mul_add(y[1], y[2].mul_add(y[2], least)));
    let (most, minus_least) = (u.max(v).max(w) * L::splat(gain), u.min(v).min(w) * L::splat(-gain));
    let lesser: L = most.min(minus_least);
    (error.lt(lesser), error.lt(L::splat(0.0) - lesser))
}
