//! A ray in f32, for finding candidates. Its box and triangle tests allow for their own rounding, so they may pass
//! what the ray misses but never drop what it hits. `geometry::Line` has the last word.

use glam::{DVec3, Vec3A};

use super::node::{Block, Node};
use super::simd::Lanes;
use crate::geometry::Aabb;

/// Half an ulp of 1: the relative error of one f32 operation.
const ROUNDING: f32 = f32::EPSILON / 2.0;
/// A direction's smaller components are raised to this, which keeps their reciprocals finite.
const LEAST_SLOPE: f32 = 1.0 / (1_u64 << 40) as f32;

/// A ray in a tree's space. Its time is distance along the direction's longest axis.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    origin: Vec3A,
    /// The direction, scaled so that its longest component is 1 or -1.
    slope: Vec3A,
    inverse: Vec3A,
    /// How far boxes are widened.
    padding: Vec3A,
    /// Time for each world unit, rounded up.
    pace: f32,
    /// How far the true ray may lie from this one.
    slack: f32,
}

impl Probe {
    /// For a tree in world space. `length` is the direction's.
    #[inline(always)]
    pub fn new(origin: Vec3A, direction: Vec3A, length: f64, bounds: &Aabb) -> Self {
        let longest = direction.abs().max_element();
        Self::with_slack(origin, direction / longest, f64::from(longest) / length, 0.0, 0.0, bounds)
    }

    /// For a ray taken into a mesh's space. `direction` is one world unit long there, and `looseness` bounds the
    /// relative error of the map.
    #[inline(always)]
    pub fn transformed(origin: DVec3, direction: DVec3, looseness: f32, bounds: &Aabb) -> Self {
        let (rounded, direction) = (origin.as_vec3a(), direction.as_vec3a());
        let residue = (origin - rounded.as_dvec3()).as_vec3a().abs().max_element();
        let longest = direction.abs().max_element();
        Self::with_slack(rounded, direction / longest, longest.into(), residue, looseness, bounds)
    }

    #[inline(always)]
    fn with_slack(origin: Vec3A, slope: Vec3A, pace: f64, residue: f32, looseness: f32, bounds: &Aabb) -> Self {
        let reach = (origin.abs() + bounds.min.abs().max(bounds.max.abs())).max_element();
        let slack = 1.01 * residue + looseness * reach;
        let inverse = slope.abs().max(Vec3A::splat(LEAST_SLOPE)).copysign(slope).recip();
        let padding = origin.abs() * (4.0 * ROUNDING) + (slack + 4.0 * LEAST_SLOPE * reach + 1e-30);
        Self { origin, slope, inverse, padding, pace: pace as f32 * (1.0 + 16.0 * ROUNDING), slack }
    }

    /// The time by which the ray has gone a world distance.
    #[inline(always)]
    pub fn time(&self, distance: f32) -> f32 {
        distance * self.pace + (self.slack + f32::MIN_POSITIVE)
    }

    #[inline(always)]
    pub fn box_test<L: Lanes>(&self) -> BoxTest<L> {
        let (start, margin) = (self.origin * self.inverse, self.padding * self.inverse.abs());
        let backwards = self.inverse.is_negative_bitmask() as usize;
        let near_row = |axis: usize| -> usize { axis + 3 * (backwards >> axis & 1) };
        let near_rows = [near_row(0), near_row(1), near_row(2)];
        BoxTest {
            inverse: splat_axes(self.inverse),
            near_offset: splat_axes(start + margin),
            far_offset: splat_axes(start - margin),
            near_rows,
            far_rows: [3 - near_rows[0], 5 - near_rows[1], 7 - near_rows[2]],
        }
    }

    #[inline(always)]
    pub fn triangle_test(&self) -> TriangleTest {
        let longest = self.slope.abs().cmpge(Vec3A::ONE).bitmask() as usize;
        let axes: [u8; 3] =
            [[1, 2, 0], [1, 2, 0], [2, 0, 1], [1, 2, 0], [0, 1, 2], [1, 2, 0], [2, 0, 1], [1, 2, 0]][longest & 7];
        let axes = axes.map(usize::from);
        let (origin, slope) = (self.origin.to_array(), self.slope.to_array());
        TriangleTest {
            axes,
            origin: [origin[axes[0]], origin[axes[1]], origin[axes[2]] * slope[axes[2]]],
            slope: [slope[axes[0]], slope[axes[1]], slope[axes[2]]],
            slack: self.slack,
        }
    }
}

#[inline(always)]
fn splat_axes<L: Lanes>(vector: Vec3A) -> [L; 3] {
    [L::splat(vector.x), L::splat(vector.y), L::splat(vector.z)]
}

/// The slab test against a node's eight boxes.
pub(crate) struct BoxTest<L> {
    inverse: [L; 3],
    near_offset: [L; 3],
    far_offset: [L; 3],
    near_rows: [usize; 3],
    far_rows: [usize; 3],
}

impl<L: Lanes> BoxTest<L> {
    /// When the ray enters each box, and which it enters by `limit`.
    #[inline(always)]
    pub fn enter(&self, node: &Node, limit: L) -> (L, u32) {
        let rows: &[[f32; 8]; 8] = bytemuck::cast_ref(node);
        let (mut near, mut far) = (self.inverse, self.inverse);
        for axis in 0..3 {
            near[axis] = L::load(&rows[self.near_rows[axis] & 7]).mul_sub(self.inverse[axis], self.near_offset[axis]);
            far[axis] = L::load(&rows[self.far_rows[axis] & 7]).mul_sub(self.inverse[axis], self.far_offset[axis]);
        }
        L::clip(near, far, limit)
    }
}

/// The sheared edge test against a block's eight triangles. The last of each triple is the ray's longest axis.
pub(crate) struct TriangleTest {
    axes: [usize; 3],
    origin: [f32; 3],
    slope: [f32; 3],
    slack: f32,
}

impl TriangleTest {
    /// Which triangles the ray may cross by `limit`.
    #[inline(always)]
    pub fn candidates<L: Lanes>(&self, block: &Block, limit: f32) -> u32 {
        let [xs, ys, zs] =
            [&block.coordinates[self.axes[0]], &block.coordinates[self.axes[1]], &block.coordinates[self.axes[2]]];
        let zero = L::splat(0.0);
        let (mut x, mut y, mut z) = ([zero; 3], [zero; 3], [zero; 3]);
        for corner in 0..3 {
            z[corner] = L::load(&zs[corner]).mul_sub(L::splat(self.slope[2]), L::splat(self.origin[2]));
            x[corner] = z[corner].mul_sub(L::splat(self.slope[0]), L::load(&xs[corner]) - L::splat(self.origin[0]));
            y[corner] = z[corner].mul_sub(L::splat(self.slope[1]), L::load(&ys[corner]) - L::splat(self.origin[1]));
        }
        let u = x[1].mul_sub(y[2], y[1] * x[2]);
        let v = x[2].mul_sub(y[0], y[2] * x[0]);
        let w = x[0].mul_sub(y[1], y[0] * x[1]);
        let (nearest, farthest) = (z[0].min(z[1]).min(z[2]), z[0].max(z[1]).max(z[2]));

        // A sheared coordinate is off by at most e = ROUNDING * (2 * spread + 6 * depth) + 2 * slack, and so an edge
        // function by at most 6 * spread * e + 4 * ROUNDING * spread^2.
        let spread = x[0].abs().max(x[1].abs()).max(x[2].abs().max(y[0].abs())).max(y[1].abs().max(y[2].abs()));
        let depth = farthest.max(zero - nearest);
        let error = (spread + depth).mul_add(L::splat(40.0 * ROUNDING), L::splat(12.0 * self.slack));
        let error = error.mul_add(spread, L::splat(f32::MIN_POSITIVE));
        let outside = error.lt(u.max(v).max(w).min(zero - u.min(v).min(w)));
        let in_range = nearest.le(L::splat(limit)) & L::splat(-self.slack).le(farthest);
        in_range & !(outside | L::top_bits(&block.triangles))
    }
}
