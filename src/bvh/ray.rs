//! A ray in f32, for finding candidates. Its box and triangle tests allow for their own rounding, so they may pass
//! what the ray misses but never drop what it hits. `geometry::Line` has the last word.

use glam::{DVec3, Vec3A};

use super::block::Block;
use super::node::Node;
use super::vertical_ray::{USUAL_GAIN, surely_outside_and_inside};
use crate::geometry::{Aabb, Line, is_ordinary_direction};
use crate::limits::MAX_COORDINATE;
use crate::util::simd::Lanes;

/// Half an ulp of 1: the relative error of one f32 operation.
const ROUNDING: f32 = f32::EPSILON / 2.0;
#[derive(Clone, Copy, Default)]
enum Axis {
    #[default]
    X,
    Y,
    Z,
}

/// By a bit for each axis that is the longest.
static LONGEST_LAST: [[Axis; 3]; 8] = {
    let (x, y, z) = ([Axis::Y, Axis::Z, Axis::X], [Axis::Z, Axis::X, Axis::Y], [Axis::X, Axis::Y, Axis::Z]);
    [x, x, y, x, z, x, y, x]
};

/// A ray in a tree's space. Its time is distance along the direction's longest axis.
#[derive(Clone, Copy, Default)]
pub(crate) struct TraversalRay {
    origin: Vec3A,
    /// The direction, scaled so that its longest component is 1 or -1.
    slope: Vec3A,
    /// A plane at `p` is met at `p * inverse + offset`. The offsets widen every box a little.
    inverse: Vec3A,
    near_offset: Vec3A,
    far_offset: Vec3A,
    /// Time for each world unit, rounded up.
    pace: f32,
    /// How far the true ray may lie from this one.
    slack: f32,
    /// A bit for each axis along which the ray runs backwards.
    backwards: u32,
    /// The direction's longest axis comes last.
    axes: [Axis; 3],
}

impl TraversalRay {
    /// For a tree in world space.
    #[inline(always)]
    pub fn new(line: &impl Line) -> Self {
        let (origin, mut direction) = (line.origin().as_vec3a(), line.direction().as_vec3a());
        if !is_ordinary_direction(direction) {
            direction = rescaled(direction);
        }
        let pace = direction.abs().max_element() / direction.length();
        Self::with_slack(origin, direction, pace, f32::MIN_POSITIVE, (2.0 * MAX_COORDINATE, 1e24))
    }

    /// For a ray taken into a mesh's space. `direction` is one world unit long there, and `looseness` bounds the
    /// relative error of the map.
    #[inline(always)]
    pub fn transformed(origin: DVec3, direction: DVec3, looseness: f32, bounds: &Aabb) -> Self {
        let (rounded, direction) = (origin.as_vec3a(), direction.as_vec3a());
        let (residue, reach) = (
            (origin - rounded.as_dvec3()).as_vec3a().abs().max_element(),
            (rounded.abs() + (-bounds.min).max(bounds.max)).max_element(),
        );
        let slack = 1.01 * residue + (looseness * reach + f32::MIN_POSITIVE);
        Self::with_slack(rounded, direction, direction.abs().max_element(), slack, (reach, 1e12))
    }

    /// The ray leaves the tree within `reach` along any axis. Reciprocals of the direction are capped at `steepest`,
    /// low enough for no product to overflow, and boxes are widened by the drift that this causes.
    #[inline(always)]
    fn with_slack(origin: Vec3A, direction: Vec3A, pace: f32, slack: f32, (reach, steepest): (f32, f32)) -> Self {
        let longest = Vec3A::splat(direction.abs().max_element());
        let steepness = (longest / direction.abs()).min(Vec3A::splat(steepest));
        let padding = origin.abs() * (4.0 * ROUNDING) + (reach * (4.0 / steepest) + (slack + 1e-30));
        let backwards_origin = origin * Vec3A::ONE.copysign(-direction);
        Self {
            origin,
            slope: direction / longest,
            inverse: steepness.copysign(direction),
            near_offset: (backwards_origin - padding) * steepness,
            far_offset: (backwards_origin + padding) * steepness,
            pace: pace * (1.0 + 16.0 * ROUNDING),
            slack,
            backwards: direction.is_negative_bitmask(),
            axes: LONGEST_LAST[direction.abs().cmpge(longest).bitmask() as usize & 7],
        }
    }

    /// The time by which the ray has gone a world distance.
    #[inline(always)]
    pub fn time(&self, distance: f32) -> f32 {
        distance * self.pace + self.slack
    }

    /// The part of the ray that may be in a box and within a world distance.
    #[inline(always)]
    pub fn clip(&self, bounds: &Aabb, distance: f32) -> Option<RaySegment> {
        let is_backwards = self.inverse.cmplt(Vec3A::ZERO);
        let near: Vec3A = Vec3A::select(is_backwards, bounds.max, bounds.min) * self.inverse + self.near_offset;
        let far: Vec3A = Vec3A::select(is_backwards, bounds.min, bounds.max) * self.inverse + self.far_offset;
        // The same allowance as in `Lanes::clip`.
        let start: f32 = near.max(Vec3A::ZERO).max_element() * (1.0 - 32.0 * ROUNDING);
        let end: f32 = far.min(Vec3A::splat(self.time(distance))).min_element() * (1.0 + 32.0 * ROUNDING);
        let error: f32 = self.slack + 8.0 * ROUNDING * end;
        (start <= end).then_some(RaySegment { origin: self.origin, slope: self.slope, times: [start, end], error })
    }

    #[inline(always)]
    pub fn box_test<L: Lanes>(&self) -> BoxTest<L> {
        BoxTest {
            inverse: splat_axes(&self.inverse),
            near_offset: splat_axes(&self.near_offset),
            far_offset: splat_axes(&self.far_offset),
            rows: &PLANE_ROWS[self.backwards as usize & 7],
        }
    }

    /// Which triangles the ray may cross by the time `limit`, by edge tests in a space sheared along the ray.
    #[inline(always)]
    pub fn candidates<L: Lanes>(&self, block: &Block, limit: f32) -> Candidates {
        self.candidates_among::<L>(&block.vertices, (&block.words, !L::top_bits(&block.triangles)), limit)
    }

    /// The same for the parts of a block: its vertices, its words, and a bit for each lane in use.
    #[inline(always)]
    pub fn candidates_among<L: Lanes>(
        &self,
        vertices: &[[f32; 12]; 3],
        (words, in_use): (&[u16; 8], u32),
        limit: f32,
    ) -> Candidates {
        let (first, second, longest) = (self.axes[0] as usize, self.axes[1] as usize, self.axes[2] as usize);
        let (origin, slope): (&[f32; 3], &[f32; 3]) = (self.origin.as_ref(), self.slope.as_ref());
        let zero = L::splat(0.0);
        let (mut x, mut y, mut time) = (
            L::pick_by_nibbles(&vertices[first], words),
            L::pick_by_nibbles(&vertices[second], words),
            L::pick_by_nibbles(&vertices[longest], words),
        );
        for corner in 0..3 {
            time[corner] = (time[corner] - L::splat(origin[longest])) * L::splat(slope[longest]);
            x[corner] = time[corner].mul_sub(L::splat(slope[first]), x[corner] - L::splat(origin[first]));
            y[corner] = time[corner].mul_sub(L::splat(slope[second]), y[corner] - L::splat(origin[second]));
        }
        let (earliest, latest) = (time[0].min(time[1]).min(time[2]), time[0].max(time[1]).max(time[2]));
        let slack = L::splat(self.slack);
        let doubt = latest.max(zero - earliest).mul_add(L::splat(7.0 * ROUNDING), slack + slack);
        let in_range = earliest.le(L::splat(limit)) & (zero - slack).le(latest);
        let (outside, inside) = surely_outside_and_inside(x, y, doubt * doubt, USUAL_GAIN);
        let lanes: u32 = in_range & !outside & in_use;
        // The limit was rounded up, and the triangle's times have a doubt of their own.
        let margin: L = doubt + doubt + latest * L::splat(128.0 * ROUNDING);
        Candidates { lanes, has_sure_hit: lanes & inside & margin.lt(earliest.min(L::splat(limit) - latest)) != 0 }
    }
}

/// What the f32 tests made of a block.
#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    /// A bit for each triangle that the ray may cross.
    pub lanes: u32,
    /// Whether the f64 test is sure to accept one of them. A ray that stops at any hit can then skip that test.
    pub has_sure_hit: bool,
}

/// The points `origin + slope * time` between two times. The true ray is within `error` of them along each axis.
pub(crate) struct RaySegment {
    pub origin: Vec3A,
    pub slope: Vec3A,
    pub times: [f32; 2],
    pub error: f32,
}

impl RaySegment {
    /// Holds the true ray.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let (start, end) = (self.origin + self.slope * self.times[0], self.origin + self.slope * self.times[1]);
        Aabb { min: start.min(end) - self.padding(), max: start.max(end) + self.padding() }
    }

    /// How far the true ray may be from a point of this one that is worked out in f32.
    #[inline(always)]
    pub fn padding(&self) -> Vec3A {
        self.origin.abs() * (8.0 * ROUNDING) + 2.0 * self.error
    }
}

/// Brings a direction whose square would overflow or vanish to about unit length.
#[cold]
#[inline(never)]
fn rescaled(direction: Vec3A) -> Vec3A {
    direction / direction.abs().max_element()
}

#[inline(always)]
fn splat_axes<L: Lanes>(vector: &Vec3A) -> [L; 3] {
    [L::splat(vector.x), L::splat(vector.y), L::splat(vector.z)]
}

/// By the direction's signs: where in a node the three near planes' rows start, and the far ones', in floats.
static PLANE_ROWS: [[usize; 8]; 8] = {
    let mut rows = [[0; 8]; 8];
    let mut at = 0;
    while at < 8 * 3 {
        let (signs, axis) = (at / 3, at % 3);
        let flip = 3 * (signs >> axis & 1);
        (rows[signs][axis], rows[signs][axis + 3]) = (8 * (axis + flip), 8 * (axis + 3 - flip));
        at += 1;
    }
    rows
};

/// The slab test against a node's eight boxes.
pub(crate) struct BoxTest<L> {
    inverse: [L; 3],
    near_offset: [L; 3],
    far_offset: [L; 3],
    rows: &'static [usize; 8],
}

impl<L: Lanes> BoxTest<L> {
    /// When the ray passes each box's near planes, and its far ones.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn slabs(&self, node: &Node) -> ([L; 3], [L; 3]) {
        let floats: *const f32 = std::ptr::from_ref(node).cast();
        let (mut near, mut far) = (self.inverse, self.inverse);
        for axis in 0..3 {
            // SAFETY: every entry of `PLANE_ROWS` is the start of one of a node's six rows of planes.
            let [near_row, far_row] =
                unsafe { [&*floats.add(self.rows[axis]).cast(), &*floats.add(self.rows[axis + 3]).cast()] };
            near[axis] = L::load(near_row).mul_add(self.inverse[axis], self.near_offset[axis]);
            far[axis] = L::load(far_row).mul_add(self.inverse[axis], self.far_offset[axis]);
        }
        (near, far)
    }

    /// When the ray enters each box, and which it enters by `limit`.
    #[inline(always)]
    pub fn enter(&self, node: &Node, limit: L) -> (L, u32) {
        let (near, far) = self.slabs(node);
        L::clip(near, far, limit)
    }
}
