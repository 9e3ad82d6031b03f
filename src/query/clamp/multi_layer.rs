//! A group of clamps on a shape that a vertical line may cross many times. The shape proposes a triangle for each, and
//! the exact test runs on several at once.

use super::group::{Crossings, Lines, PointRows};
use crate::geometry::{Hit, VerticalLine};
use crate::query::QueryOptions;
use crate::scene::PlacedMesh;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, ClampGroup, Corners, LocalClamp, Shape, TriangleRows};
use crate::util::simd::Lanes;

/// Working memory: the triangles that wait for the exact test, each with its clamp.
pub(super) struct MultiLayer {
    len: usize,
    clamps: [u8; GROUP],
    origins: PointRows,
    triangles: TriangleRows,
    crossings: Crossings,
}

impl MultiLayer {
    pub const EMPTY: Self = Self {
        len: 0,
        clamps: [0; GROUP],
        origins: [[0.0; GROUP]; 3],
        triangles: TriangleRows::EMPTY,
        crossings: Crossings::EMPTY,
    };

    /// Searches the shape for every clamp of the group. `local` takes a clamp and its line into the shape's space.
    #[inline(always)]
    pub fn clamp<L: Lanes, const Z_UP: bool>(
        &mut self,
        (placed, shape): (&impl PlacedMesh, &impl Shape),
        (lines, hits): (&mut Lines<Z_UP>, &mut [Hit]),
        options: &QueryOptions<'_>,
        local: impl Fn(usize, VerticalLine<Z_UP>) -> LocalClamp,
    ) {
        shape.clamp_group::<L>(&mut Group { placed, local, options, lines, hits, queue: self });
    }
}

struct Group<'a, P, F, const Z_UP: bool> {
    placed: &'a P,
    local: F,
    options: &'a QueryOptions<'a>,
    lines: &'a mut Lines<Z_UP>,
    hits: &'a mut [Hit],
    queue: &'a mut MultiLayer,
}

impl<P: PlacedMesh, F, const Z_UP: bool> Group<'_, P, F, Z_UP> {
    /// For a tie, a near miss, a graze or a query with options.
    #[inline(never)]
    fn offer_carefully(&mut self, clamp: usize, triangle: u32, corners: Corners) {
        self.lines.resume(clamp, &mut self.hits[clamp], |query| {
            _ = query.offer(self.placed, triangle, corners, self.options)
        });
    }
}

impl<P: PlacedMesh, F: Fn(usize, VerticalLine<Z_UP>) -> LocalClamp, const Z_UP: bool> ClampGroup
    for Group<'_, P, F, Z_UP>
{
    #[inline(always)]
    fn len(&self) -> usize {
        self.hits.len()
    }

    #[inline(always)]
    fn local(&self, clamp: usize) -> LocalClamp {
        (self.local)(clamp, self.lines.line(clamp))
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
        self.queue.crossings.test::<Z_UP>((&self.queue.origins, &self.queue.triangles, count), self.placed);
        for at in 0..count {
            let (clamp, triangle) = (usize::from(self.queue.clamps[at]) % GROUP, self.queue.triangles.indices[at]);
            let (distance, limit) = (self.queue.crossings.distances[at], self.lines.distances[clamp]);
            if distance < limit && takes_any {
                self.hits[clamp] = self.queue.crossings.hit(at, self.lines.line(clamp), self.placed.id(), triangle);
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
            |query| query.through_tree_rarely::<L>(self.placed, self.options),
        );
    }
}
