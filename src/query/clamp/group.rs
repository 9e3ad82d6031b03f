//! A group of clamps that go through each stage together, and the exact test on several of them at once.

use glam::{DVec3, Vec3};

use super::line::{ClampQuery, ClampRange};
use crate::geometry::{Hit, Line, VerticalLine};
use crate::limits::MAX_COORDINATE;
use crate::scene::{PlacedMesh, translated};
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, Corners, TriangleRows};
use crate::util::bits::set_bits;
use crate::util::simd::Lanes;

/// Points by axis, so that the compiler can work on several at once.
pub(super) type PointRows = [[f32; GROUP]; 3];

#[inline(always)]
pub(super) fn line_at<const Z_UP: bool>([x, y, z]: &PointRows, at: usize) -> VerticalLine<Z_UP> {
    VerticalLine { origin: Vec3::new(x[at], y[at], z[at]) }
}

/// A bit for each of a group of this many clamps, which is not 0.
#[inline(always)]
pub(super) fn first_bits(count: usize) -> u32 {
    u32::MAX >> (GROUP - count)
}

/// The lines of a group, and how far down a hit may be and still count. Each one's best hit is in the caller's array.
#[repr(C, align(32))]
pub(super) struct Lines<const Z_UP: bool> {
    pub origins: PointRows,
    /// Negative for a position that is not valid, so that no hit is near enough.
    pub distances: [f32; GROUP],
    /// A bit for each position that is.
    pub valid: u32,
}

impl<const Z_UP: bool> Lines<Z_UP> {
    pub const EMPTY: Self = Self { origins: [[0.0; GROUP]; 3], distances: [-1.0; GROUP], valid: 0 };

    /// Starts a group, and says whether every position is valid.
    #[inline(always)]
    pub fn start<L: Lanes>(&mut self, positions: &[[f32; 3]], range: ClampRange) -> bool {
        match positions.first_chunk::<GROUP>() {
            // With a count that it knows, the compiler moves eight at once.
            Some(whole) => self.set_origins(whole),
            None => self.set_origins(positions),
        }
        let (mut valid, limit, up) = (0, L::splat(MAX_COORDINATE), VerticalLine::<Z_UP>::UP.index());
        for eighth in 0..GROUP / 8 {
            let mut origin: [L; 3] = [limit; 3];
            for (lanes, row) in origin.iter_mut().zip(&self.origins) {
                *lanes = L::load(&row.as_chunks().0[eighth]);
            }
            origin[up] = origin[up] + L::splat(range.above);
            self.origins[up].as_chunks_mut().0[eighth] = origin[up].to_array();
            valid |=
                (origin[0].abs().le(limit) & origin[1].abs().le(limit) & origin[2].abs().le(limit)) << (8 * eighth);
        }
        (self.distances, self.valid) = ([range.length; GROUP], valid & first_bits(positions.len()));
        let invalid: u32 = !valid & first_bits(positions.len());
        for at in set_bits::<GROUP>(invalid) {
            self.origins.iter_mut().for_each(|row| row[at] = 0.0);
            self.distances[at] = -1.0;
        }
        invalid == 0
    }

    #[inline(always)]
    fn set_origins(&mut self, positions: &[[f32; 3]]) {
        let [xs, ys, zs] = &mut self.origins;
        for at in 0..positions.len().min(GROUP) {
            [xs[at], ys[at], zs[at]] = positions[at];
        }
    }

    #[inline(always)]
    pub fn line(&self, clamp: usize) -> VerticalLine<Z_UP> {
        line_at(&self.origins, clamp)
    }

    /// Lets `search` go on with one clamp's query, unless its position is not valid.
    #[inline(always)]
    pub fn resume(&mut self, clamp: usize, hit: &mut Hit, search: impl FnOnce(&mut ClampQuery<Z_UP>)) {
        if self.distances[clamp] >= 0.0 {
            let mut query = ClampQuery { line: self.line(clamp), distance: self.distances[clamp], hit: *hit };
            search(&mut query);
            (self.distances[clamp], *hit) = (query.distance, query.hit);
        }
    }
}

/// What the quick form of the exact test made of a line and a triangle for each of a group.
pub(super) struct Crossings {
    /// NaN unless the crossing is a plain one.
    pub distances: [f32; GROUP],
    /// The height, the normal, u and v.
    details: [[f32; GROUP]; 6],
}

impl Crossings {
    pub const EMPTY: Self = Self { distances: [0.0; GROUP], details: [[0.0; GROUP]; 6] };

    /// Tests the first so many pairs of a line and a triangle of `placed`.
    #[inline(always)]
    pub fn test<const Z_UP: bool>(&mut self, pairs: (&PointRows, &TriangleRows, usize), placed: &impl PlacedMesh) {
        if let Some(offset) = placed.as_translation() {
            self.test_in_world::<Z_UP>(
                pairs,
                #[inline(always)]
                |corners| translated(corners, offset),
                1.0,
            );
        } else {
            self.test_in_world::<Z_UP>(
                pairs,
                #[inline(always)]
                |corners| placed.to_world(corners),
                if placed.is_mirrored() { -1.0 } else { 1.0 },
            );
        }
    }

    /// `outwards` is -1 for a mirrored object, and otherwise 1.
    #[inline(always)]
    fn test_in_world<const Z_UP: bool>(
        &mut self,
        (origins, triangles, count): (&PointRows, &TriangleRows, usize),
        to_world: impl Fn(Corners) -> [DVec3; 3],
        outwards: f64,
    ) {
        // Whole fours, or the compiler would leave a remainder to scalar code.
        for first in (0..count).step_by(4) {
            for lane in 0..4 {
                let at: usize = (first & (GROUP - 4)) + lane;
                let line: VerticalLine<Z_UP> = line_at(origins, at);
                let (mut crossing, is_plain) = line.cross_plainly(to_world(triangles.get(at)));
                crossing.normal *= outwards;
                let Hit { distance, position, normal: [x, y, z], u, v, .. } = line.hit(&crossing, 0, 0);
                self.distances[at] = if is_plain { distance } else { f32::NAN };
                let details: [f32; 6] = [position[VerticalLine::<Z_UP>::UP.index()], x, y, z, u, v];
                for (row, value) in self.details.iter_mut().zip(details) {
                    row[at] = value;
                }
            }
        }
    }

    #[inline(always)]
    pub fn hit<const Z_UP: bool>(&self, at: usize, line: VerticalLine<Z_UP>, object: u64, triangle: u32) -> Hit {
        let [height, x, y, z, u, v] = std::array::from_fn(|row| self.details[row][at]);
        let mut position: [f32; 3] = line.origin.into();
        position[VerticalLine::<Z_UP>::UP.index()] = height;
        Hit { object, triangle, distance: self.distances[at], position, normal: [x, y, z], u, v }
    }
}
