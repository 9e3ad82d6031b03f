//! A batch of rays as a ray stream: they take turns, so that one's wait for memory hides behind the others' work.

use super::line_query::LineQuery;
use super::target::{Answer, RayQuery, RayTarget};
use crate::bvh::{Bvh, NestedRayStream, RayStream, STREAM_WIDTH, TraversalRay};
use crate::geometry::{Ray, SlantedLine};
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Corners, Shape, with_shape};
use crate::util::output::Output;
use crate::util::simd::{Kernel, Lanes};

/// At least one ray, and an answer for each.
pub(super) struct RayBatch<'a, A> {
    pub rays: &'a [Ray],
    pub options: &'a QueryOptions<'a>,
    pub answers: Output<'a, A>,
}

pub(super) struct MeshStream<'a, A, const NEAREST: bool> {
    pub mesh: &'a Mesh,
    pub tree: &'a Bvh,
    pub batch: RayBatch<'a, A>,
}

impl<A: Answer<NEAREST>, const NEAREST: bool> Kernel for MeshStream<'_, A, NEAREST> {
    /// Whether every ray was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let mut stream = Stream::new(self.mesh, Some(self.mesh), self.batch);
        self.tree.cast_stream::<L>(&mut stream);
        stream.all_valid
    }
}

pub(super) struct SceneStream<'a, A, const NEAREST: bool> {
    pub scene: &'a Scene,
    pub batch: RayBatch<'a, A>,
}

impl<A: Answer<NEAREST>, const NEAREST: bool> Kernel for SceneStream<'_, A, NEAREST> {
    /// Whether every ray was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let mut stream = Stream::new(self.scene, None, self.batch);
        self.scene.view().cast_nested_stream::<L, _>(&mut stream);
        stream.all_valid
    }
}

/// One ray under way.
struct ActiveRay<'a, P, const NEAREST: bool> {
    index: usize,
    query: RayQuery<NEAREST>,
    /// The mesh that candidates come from.
    placed: Option<&'a P>,
}

struct Stream<'a, T, P, A, const NEAREST: bool> {
    target: T,
    batch: RayBatch<'a, A>,
    slots: [ActiveRay<'a, P, NEAREST>; STREAM_WIDTH],
    started: usize,
    all_valid: bool,
}

impl<'a, T, P, A, const NEAREST: bool> Stream<'a, T, P, A, NEAREST> {
    #[inline(always)]
    fn new(target: T, placed: Option<&'a P>, batch: RayBatch<'a, A>) -> Self {
        let query = LineQuery::new(SlantedLine::new(&batch.rays[0]), 0.0);
        let slots = std::array::from_fn(|_| ActiveRay { index: 0, query, placed });
        Self { target, batch, slots, started: 0, all_valid: true }
    }
}

impl<T: RayTarget, P: PlacedMesh, A: Answer<NEAREST>, const NEAREST: bool> RayStream for Stream<'_, T, P, A, NEAREST> {
    const NEAREST_FIRST: bool = NEAREST;

    #[inline(always)]
    fn start_next(&mut self, slot: usize) -> Option<TraversalRay> {
        loop {
            let (index, ray) = (self.started, self.batch.rays.get(self.started)?);
            self.started += 1;
            if ray.is_valid() {
                let line = SlantedLine::new(ray);
                (self.slots[slot].index, self.slots[slot].query) = (index, LineQuery::new(line, ray.max_distance));
                return Some(TraversalRay::new(&line));
            }
            self.batch.answers.set(index, A::MISS);
            self.all_valid = false;
        }
    }

    #[inline(always)]
    fn distance(&self, slot: usize) -> f32 {
        self.slots[slot].query.distance
    }

    #[inline(always)]
    fn offer(&mut self, slot: usize, triangle: u32, corners: Corners) {
        let ActiveRay { query, placed, .. } = &mut self.slots[slot];
        query.offer(placed.expect("candidates come from a mesh"), triangle, corners, self.batch.options);
    }

    #[inline(always)]
    fn takes_any_hit(&self) -> bool {
        RayQuery::<NEAREST>::takes_any_hit(self.batch.options)
    }

    #[inline(always)]
    fn end_with_hit(&mut self, slot: usize) {
        self.slots[slot].query.end_with_hit();
    }

    #[inline(always)]
    fn finish_alone<L: Lanes>(&mut self, slot: usize) {
        let ActiveRay { query, index, .. } = &mut self.slots[slot];
        L::out_of_line(
            #[inline(always)]
            || self.target.cast::<L, NEAREST>(query, &self.batch.options.of_element(*index)),
        );
        query.distance = -1.0;
    }

    #[inline(always)]
    fn finish(&mut self, slot: usize) {
        self.batch.answers.set(self.slots[slot].index, A::of(&self.slots[slot].query.hit));
    }
}

impl<'a, A: Answer<NEAREST>, const NEAREST: bool> NestedRayStream<'a> for Stream<'a, &'a Scene, Instance, A, NEAREST> {
    #[inline(always)]
    fn enter<L: Lanes>(&mut self, slot: usize, object: u32) -> Option<(&'a Bvh, TraversalRay)> {
        let (instance, active, options) = (self.target.instance(object), &mut self.slots[slot], self.batch.options);
        if !options.of_element(active.index).sees(instance) {
            return None;
        }
        if instance.is_round {
            active.query = active.query.through_round(instance, options);
            return None;
        }
        let Some(tree) = with_shape!(instance.mesh.shape(), shape => shape.stream_tree()) else {
            active.query.through_tree_rarely::<L>(instance, options);
            return None;
        };
        active.placed = Some(instance);
        Some((tree, instance.local_ray(&active.query.line)))
    }
}
