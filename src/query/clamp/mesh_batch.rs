//! A batch of clamps on a bare mesh. The shape proposes a triangle for each of a group, and the exact test runs on
//! several at once.

use glam::Vec3;

use super::line::{ClampQuery, ClampRange};
use crate::geometry::{Hit, Line, VerticalLine};
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, ClampGroup, Corners, Shape, in_f64};
use crate::util::output::Output;
use crate::util::simd::{Kernel, Lanes};

pub(super) struct MeshBatch<'a, S, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub shape: &'a S,
    pub positions: &'a [[f32; 3]],
    pub range: ClampRange,
    pub options: &'a QueryOptions<'a>,
    pub hits: Output<'a, Hit>,
}

impl<S: Shape, const Z_UP: bool> Kernel for MeshBatch<'_, S, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, shape, positions, range, options, mut hits } = self;
        let (mut queue, mut all_valid) = (CrossingQueue::EMPTY, true);
        let (origins, distances) = (&mut [Vec3::ZERO; GROUP], &mut [0.0; GROUP]);
        for (positions, mut hits) in positions.chunks(GROUP).zip(hits.chunks(GROUP)) {
            for ((&position, origin), distance) in positions.iter().zip(&mut *origins).zip(&mut *distances) {
                // An invalid position becomes a clamp that no hit is near enough for.
                let line = range.line::<Z_UP>(position);
                (*origin, *distance) = line.map_or((Vec3::ZERO, -1.0), |line| (line.origin, range.length));
                all_valid &= line.is_some();
            }
            let hits: &mut [Hit] = hits.fill(Hit::MISS);
            shape.clamp_group::<L, Z_UP>(&mut Group { mesh, options, origins, distances, hits, queue: &mut queue });
        }
        all_valid
    }
}

/// The clamps under way. Each one's best hit so far is in the caller's array.
struct Group<'a> {
    mesh: &'a Mesh,
    options: &'a QueryOptions<'a>,
    origins: &'a [Vec3; GROUP],
    distances: &'a mut [f32; GROUP],
    hits: &'a mut [Hit],
    queue: &'a mut CrossingQueue,
}

impl Group<'_> {
    /// Lets `search` go on with one clamp's query.
    #[inline(always)]
    fn resume<const Z_UP: bool>(&mut self, clamp: usize, search: impl FnOnce(&mut ClampQuery<Z_UP>)) {
        let line = VerticalLine { origin: self.origins[clamp] };
        let mut query = ClampQuery { line, distance: self.distances[clamp], hit: self.hits[clamp] };
        search(&mut query);
        (self.distances[clamp], self.hits[clamp]) = (query.distance, query.hit);
    }

    /// For a tie, a near miss, a graze or a query with options.
    #[inline(never)]
    fn offer_carefully<const Z_UP: bool>(&mut self, clamp: usize, triangle: u32, corners: Corners) {
        let (mesh, options) = (self.mesh, self.options);
        self.resume::<Z_UP>(clamp, |query| _ = query.offer(mesh, triangle, corners, options));
    }
}

impl<const Z_UP: bool> ClampGroup<Z_UP> for Group<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.hits.len()
    }

    #[inline(always)]
    fn line(&self, clamp: usize) -> VerticalLine<Z_UP> {
        VerticalLine { origin: self.origins[clamp] }
    }

    #[inline(always)]
    fn distance(&self, clamp: usize) -> f32 {
        self.distances[clamp]
    }

    #[inline(always)]
    fn propose(&mut self, clamp: usize, triangle: u32, [a, b, c]: Corners) {
        let (at, queue) = (self.queue.len % GROUP, &mut *self.queue);
        (queue.clamps[at], queue.triangles[at]) = (clamp as u8, triangle);
        for (rows, [x, y, z]) in queue.points.iter_mut().zip([self.origins[clamp].into(), a, b, c]) {
            (rows[0][at], rows[1][at], rows[2][at]) = (x, y, z);
        }
        queue.len += 1;
    }

    #[inline(always)]
    fn decide(&mut self) {
        self.queue.cross_plainly::<Z_UP>();
        let takes_any: bool = !self.options.judges_triangles();
        for at in 0..std::mem::take(&mut self.queue.len).min(GROUP) {
            let (clamp, triangle) = (usize::from(self.queue.clamps[at]) % GROUP, self.queue.triangles[at]);
            let [distance, height, x, y, z, u, v] = std::array::from_fn(|row| self.queue.results[row][at]);
            if distance < self.distances[clamp] && takes_any {
                let mut position: [f32; 3] = self.origins[clamp].into();
                position[VerticalLine::<Z_UP>::UP.index()] = height;
                self.hits[clamp] = Hit { object: 0, triangle, distance, position, normal: [x, y, z], u, v };
                self.distances[clamp] = distance;
            } else if distance <= self.distances[clamp] || distance.is_nan() {
                self.offer_carefully::<Z_UP>(clamp, triangle, self.queue.corners(at));
            }
        }
    }

    #[inline(always)]
    fn finish_alone<L: Lanes>(&mut self, clamp: usize) {
        let (mesh, options) = (self.mesh, self.options);
        if self.distances[clamp] >= 0.0 {
            self.resume::<Z_UP>(
                clamp,
                #[inline(always)]
                |query| query.through_tree_rarely::<L>(mesh, options),
            );
        }
    }
}

/// Triangles that wait for the exact test. They lie in rows, so that the compiler tests several at once.
struct CrossingQueue {
    len: usize,
    clamps: [u8; GROUP],
    triangles: [u32; GROUP],
    /// The origin, then the three corners.
    points: [[[f32; GROUP]; 3]; 4],
    /// Distance, height, normal, u and v. The distance is NaN unless the crossing is a plain one.
    results: [[f32; GROUP]; 7],
}

impl CrossingQueue {
    const EMPTY: Self = Self {
        len: 0,
        clamps: [0; GROUP],
        triangles: [0; GROUP],
        points: [[[0.0; GROUP]; 3]; 4],
        results: [[0.0; GROUP]; 7],
    };

    #[inline(always)]
    fn point(&self, which: usize, at: usize) -> [f32; 3] {
        let [x, y, z] = &self.points[which];
        [x[at], y[at], z[at]]
    }

    #[inline(always)]
    fn corners(&self, at: usize) -> Corners {
        [self.point(1, at), self.point(2, at), self.point(3, at)]
    }

    #[inline(always)]
    fn cross_plainly<const Z_UP: bool>(&mut self) {
        // Whole fours, or the compiler would leave a remainder to scalar code.
        for first in (0..self.len).step_by(4) {
            for lane in 0..4 {
                let at: usize = (first & (GROUP - 4)) + lane;
                let line = VerticalLine::<Z_UP> { origin: self.point(0, at).into() };
                let (crossing, is_plain) = line.cross_plainly(in_f64(self.corners(at)));
                let Hit { distance, position, normal: [x, y, z], u, v, .. } = line.hit(&crossing, 0, 0);
                let height: f32 = position[VerticalLine::<Z_UP>::UP.index()];
                let result: [f32; 7] = [if is_plain { distance } else { f32::NAN }, height, x, y, z, u, v];
                for (row, value) in self.results.iter_mut().zip(result) {
                    row[at] = value;
                }
            }
        }
    }
}
