//! Rays: the nearest hit, any hit, or all hits. This file picks the path that a call takes.
//!
//! | When | Path |
//! |---|---|
//! | Fewer than 16 a call | `target`: each walks the trees alone, nearest first, or in any order if any hit will do |
//! | 16 or more | `stream`: 32 rays take turns. A heightfield has no stored tree, so each ray searches it alone |
//! | All hits | `all_hits` |

mod all_hits;
mod line_query;
mod stream;
mod target;

use super::QueryOptions;
use super::batch::check_lengths;
use crate::error::Result;
use crate::geometry::{Hit, Ray, SlantedLine};
use crate::mesh::Mesh;
use crate::scene::{PlacedMesh, Scene};
use crate::shape::{Shape, with_shape};
use crate::util::output::{Output, OutputSlot};
use crate::util::simd::{Kernel, Lanes, dispatch};
pub(super) use line_query::LineQuery;
use stream::{MeshStream, RayBatch, SceneStream};
use target::{Answer, RayTarget};

/// Fewer rays than this are quicker one by one than as a stream.
const LEAST_STREAM: usize = 16;
/// Rays that go one by one ask for their memory this many turns ahead.
const PREFETCHED_RAYS: usize = 2;

/// Each query fills an output slice as long as its input. An invalid element gets a miss, the rest are answered, and
/// the error names the first.
impl Mesh {
    /// Finds each ray's nearest hit.
    #[inline(always)]
    pub fn raycast(&self, rays: &[Ray], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        self.cast_rays(rays, options, hits.into())
    }

    /// Finds whether each ray hits anything.
    #[inline(always)]
    pub fn occluded(&self, rays: &[Ray], options: &QueryOptions<'_>, blocked: &mut [bool]) -> Result<()> {
        self.cast_rays(rays, options, blocked.into())
    }

    #[inline(always)]
    pub(crate) fn cast_rays<A: Answer<NEAREST>, const NEAREST: bool>(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        answers: Output<'_, A>,
    ) -> Result<()> {
        with_shape!(self.shape(), shape => {
            let as_stream = shape.stream_tree().filter(|_| !self.is_round()).map(|tree| move |batch| dispatch(MeshStream { mesh: self, tree, batch }));
            cast_rays((self, shape), rays, options, answers, as_stream)
        })
    }
}

impl Scene {
    #[inline(always)]
    pub fn cast_rays<A: Answer<NEAREST>, const NEAREST: bool>(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        answers: Output<'_, A>,
    ) -> Result<()> {
        options.check_count(rays.len())?;
        cast_rays(self, rays, options, answers, Some(|batch| dispatch(SceneStream { scene: self, batch })))
    }
}

/// `as_stream` answers a whole batch, and says whether every ray was valid.
#[inline(always)]
fn cast_rays<'a, A: Answer<NEAREST>, const NEAREST: bool>(
    target: impl RayTarget,
    rays: &'a [Ray],
    options: &'a QueryOptions<'a>,
    mut answers: Output<'a, A>,
    as_stream: Option<impl FnOnce(RayBatch<'a, A>) -> bool>,
) -> Result<()> {
    check_lengths(rays.len(), answers.len())?;
    let all_valid: bool = match (rays, as_stream) {
        ([ray], _) => dispatch(LoneRay { target, ray, options, answer: answers.slot(0) }),
        (_, Some(as_stream)) if rays.len() >= LEAST_STREAM => as_stream(RayBatch { rays, options, answers }),
        _ => one_by_one(target, rays, options, answers),
    };
    if all_valid { Ok(()) } else { first_bad_ray(rays) }
}

/// Says whether every ray was valid.
#[inline(never)]
fn one_by_one<A: Answer<NEAREST>, const NEAREST: bool>(
    target: impl RayTarget,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    mut answers: Output<'_, A>,
) -> bool {
    rays.iter().zip(answers.slots()).enumerate().fold(true, |all_valid, (index, (ray, answer))| {
        rays.get(index + PREFETCHED_RAYS).inspect(|ray| target.prefetch(ray));
        all_valid & dispatch(LoneRay { target, ray, options: &options.of_element(index), answer })
    })
}

#[cold]
fn first_bad_ray(rays: &[Ray]) -> Result<()> {
    rays.iter().position(|ray| !ray.is_valid()).map_or(Ok(()), |index| Err(rays[index].fault().at("ray", index)))
}

struct LoneRay<'a, T, A, const NEAREST: bool> {
    target: T,
    ray: &'a Ray,
    options: &'a QueryOptions<'a>,
    answer: OutputSlot<'a, A>,
}

impl<T: RayTarget, A: Answer<NEAREST>, const NEAREST: bool> Kernel for LoneRay<'_, T, A, NEAREST> {
    /// Whether the ray was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> bool {
        if !self.ray.is_valid() {
            self.answer.set(A::MISS);
            return false;
        }
        let mut query = LineQuery::new(SlantedLine::new(self.ray), self.ray.max_distance);
        self.target.cast::<L, NEAREST>(&mut query, self.options);
        self.answer.set(A::of(&query.hit));
        true
    }
}
