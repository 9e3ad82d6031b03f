//! What a ray is cast at: a bare mesh or a scene.

use super::line_query::LineQuery;
use crate::bvh::{TraversalRay, WideTree};
use crate::geometry::{Hit, Line, Ray, SlantedLine};
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::scene::{Instance, Scene};
use crate::shape::Shape;
use crate::util::simd::Lanes;

/// A ray in any direction, and its best hit so far.
pub(super) type RayQuery<const NEAREST: bool> = LineQuery<SlantedLine, NEAREST>;

/// What a ray query gives for each ray: the nearest hit, or whether there is any.
pub(crate) trait Answer<const NEAREST: bool>: Copy {
    const MISS: Self;
    fn of(hit: &Hit) -> Self;
}

impl Answer<true> for Hit {
    const MISS: Self = Hit::MISS;

    #[inline(always)]
    fn of(hit: &Hit) -> Self {
        *hit
    }
}

impl Answer<false> for bool {
    const MISS: Self = false;

    #[inline(always)]
    fn of(hit: &Hit) -> Self {
        hit.is_hit()
    }
}

/// Geometry that one ray can search by itself.
pub(super) trait RayTarget: Copy {
    fn cast<L: Lanes, const NEAREST: bool>(self, query: &mut RayQuery<NEAREST>, options: &QueryOptions<'_>);

    /// Asks for the memory that a later ray will read.
    #[inline(always)]
    fn prefetch(self, _: &Ray) {}
}

/// A bare mesh whose kind of shape is known, so that each kind gets a kernel of its own.
impl<S: Shape> RayTarget for (&Mesh, &S) {
    #[inline(always)]
    fn cast<L: Lanes, const NEAREST: bool>(self, query: &mut RayQuery<NEAREST>, options: &QueryOptions<'_>) {
        query.through_tree_of::<L>(self.1, self.0, options);
    }

    #[inline(always)]
    fn prefetch(self, ray: &Ray) {
        self.1.prefetch_ray(ray.origin);
    }
}

/// A bare mesh of any kind.
impl RayTarget for &Mesh {
    #[inline(always)]
    fn cast<L: Lanes, const NEAREST: bool>(self, query: &mut RayQuery<NEAREST>, options: &QueryOptions<'_>) {
        query.through_tree::<L>(self, options);
    }
}

impl RayTarget for &Scene {
    #[inline(always)]
    fn cast<L: Lanes, const NEAREST: bool>(self, query: &mut RayQuery<NEAREST>, options: &QueryOptions<'_>) {
        let line: SlantedLine = query.line;
        self.along_line::<L, NEAREST>(
            &line,
            query.distance,
            options,
            #[inline(always)]
            |instance| {
                query.through_tree::<L>(instance, options);
                query.distance
            },
        );
    }
}

impl Scene {
    /// Offers each object that the query may see and the line may cross within `distance`. `visit` returns the
    /// distance that is still of interest, or a negative one to stop.
    #[inline(always)]
    pub(super) fn along_line<L: Lanes, const SORTED: bool>(
        &self,
        line: &impl Line,
        distance: f32,
        options: &QueryOptions<'_>,
        mut visit: impl FnMut(&Instance) -> f32,
    ) {
        let ray = TraversalRay::new(line);
        let boxes = ray.box_test::<L>();
        self.view().nearest_first::<L, SORTED>(
            ray.time(distance),
            #[inline(always)]
            |node, limit| boxes.enter(node, limit),
            #[inline(always)]
            |slot, limit| {
                let instance: &Instance = self.instance(slot);
                if !options.sees(instance) {
                    return limit;
                }
                let distance: f32 = L::out_of_line(
                    #[inline(always)]
                    || visit(instance),
                );
                if distance < 0.0 { distance } else { ray.time(distance) }
            },
        );
    }
}
