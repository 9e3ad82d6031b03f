//! A batch of clamps on a bare mesh. The shape proposes a triangle for each of a group, and the exact test runs on
//! several at once.

use super::group::{Crossings, Lines, PointRows, first_bits};
use super::line::ClampRange;
use super::single_layer::SingleLayer;
use crate::geometry::{Hit, VerticalLine};
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, ClampGroup, Corners, Shape, TriangleRows, in_f64};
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
        let (mut queue, mut layer, mut lines, mut all_valid) =
            (Queue::EMPTY, SingleLayer::EMPTY, Lines::<Z_UP>::EMPTY, true);
        for (positions, mut hits) in positions.chunks(GROUP).zip(hits.chunks(GROUP)) {
            all_valid &= lines.start::<L>(positions, range);
            let (lines, hits, queue) = (&mut lines, hits.fill(Hit::MISS), &mut queue);
            if shape.is_single_layer() {
                layer.clamp::<L, Z_UP>((mesh, shape), (lines, hits, first_bits(positions.len())), options);
            } else {
                shape.clamp_group::<L, Z_UP>(&mut Group { mesh, options, lines, hits, queue });
            }
        }
        all_valid
    }
}

/// Triangles that wait for the exact test, each with its clamp.
struct Queue {
    len: usize,
    clamps: [u8; GROUP],
    origins: PointRows,
    triangles: TriangleRows,
    crossings: Crossings,
}

impl Queue {
    const EMPTY: Self = Self {
        len: 0,
        clamps: [0; GROUP],
        origins: [[0.0; GROUP]; 3],
        triangles: TriangleRows::EMPTY,
        crossings: Crossings::EMPTY,
    };
}

struct Group<'a, const Z_UP: bool> {
    mesh: &'a Mesh,
    options: &'a QueryOptions<'a>,
    lines: &'a mut Lines<Z_UP>,
    hits: &'a mut [Hit],
    queue: &'a mut Queue,
}

impl<const Z_UP: bool> Group<'_, Z_UP> {
    /// For a tie, a near miss, a graze or a query with options.
    #[inline(never)]
    fn offer_carefully(&mut self, clamp: usize, triangle: u32, corners: Corners) {
        self.lines
            .resume(clamp, &mut self.hits[clamp], |query| _ = query.offer(self.mesh, triangle, corners, self.options));
    }
}

impl<const Z_UP: bool> ClampGroup<Z_UP> for Group<'_, Z_UP> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.hits.len()
    }

    #[inline(always)]
    fn line(&self, clamp: usize) -> VerticalLine<Z_UP> {
        self.lines.line(clamp)
    }

    #[inline(always)]
    fn distance(&self, clamp: usize) -> f32 {
        self.lines.distances[clamp]
    }

    #[inline(always)]
    fn propose(&mut self, clamp: usize, triangle: u32, corners: Corners) {
        let (at, queue) = (self.queue.len % GROUP, &mut *self.queue);
        (queue.clamps[at], queue.len) = (clamp as u8, queue.len + 1);
        queue.triangles.set(at, triangle, corners);
        for (queued, origins) in queue.origins.iter_mut().zip(&self.lines.origins) {
            queued[at] = origins[clamp];
        }
    }

    #[inline(always)]
    fn decide(&mut self) {
        let (count, takes_any) = (std::mem::take(&mut self.queue.len).min(GROUP), !self.options.judges_triangles());
        self.queue.crossings.test::<Z_UP>((&self.queue.origins, &self.queue.triangles, count), in_f64, 1.0);
        for at in 0..count {
            let (clamp, triangle) = (usize::from(self.queue.clamps[at]) % GROUP, self.queue.triangles.indices[at]);
            let (distance, limit) = (self.queue.crossings.distances[at], self.lines.distances[clamp]);
            if distance < limit && takes_any {
                self.hits[clamp] = self.queue.crossings.hit(at, self.lines.line(clamp), 0, triangle);
                self.lines.distances[clamp] = distance;
            } else if distance <= limit || distance.is_nan() {
                self.offer_carefully(clamp, triangle, self.queue.triangles.get(at));
            }
        }
    }

    #[inline(always)]
    fn finish_alone<L: Lanes>(&mut self, clamp: usize) {
        self.lines.resume(
            clamp,
            &mut self.hits[clamp],
            #[inline(always)]
            |query| query.through_tree_rarely::<L>(self.mesh, self.options),
        );
    }
}
