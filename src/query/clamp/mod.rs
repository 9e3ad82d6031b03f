//! Clamps: rays straight down. This file picks the path that a call takes.
//!
//! | On | When | Path |
//! |---|---|---|
//! | A heightfield | Well inside a triangle | `single_layer`: a lookup and plane arithmetic, alone or for a group of 32 |
//! | A bare mesh | One a call, with no culling or filter | `lone`, or the next row where the ground index cannot help |
//! | A bare mesh | Fewer than 8 a call | `line`: through the ground index, or else through the tree |
//! | A bare mesh | 8 or more | `mesh_batch`, in groups of 32 |
//! | A world | Fewer than 8 a call | `scene` finds the objects and prefetches for them all, and `line` searches each |
//! | A world | 8 or more | `scene_batch`: a group of 32 finds all its objects first |
//! | Any other upright mesh | 8 or more of a group are on it | `multi_layer`: the group goes through the ground index stage by stage |
//!
//! In a world, a group goes through one of its objects together, and through the others one by one.

mod answer;
mod group;
mod line;
mod lone;
mod mesh_batch;
mod multi_layer;
mod scene;
mod scene_batch;
mod single_layer;

use glam::Vec3;

use super::QueryOptions;
use super::batch::check_lengths;
use crate::error::{Error, Result};
use crate::geometry::{Hit, UpAxis, VerticalLine, check_position};
use crate::limits::MAX_COORDINATE;
use crate::mesh::Mesh;
use crate::scene::Scene;
use crate::shape::{Shape, with_shape};
use crate::util::output::{Output, OutputSlot};
use crate::util::simd::{Kernel, Lanes, dispatch};
pub(crate) use answer::ClampAnswer;
use line::{ClampQuery, ClampRange};
use lone::LoneClamp;
use mesh_batch::{LayerBatch, MeshBatch};
use scene::SceneClamp;
use scene_batch::SceneBatch;
use single_layer::land;

/// Fewer clamps than this are quicker one by one.
const LEAST_BATCH: usize = 8;

impl Mesh {
    /// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
    ///
    /// An invalid position gets a miss, the rest are answered, and the error names the first.
    #[inline(always)]
    pub fn clamp(
        &self,
        positions: &[[f32; 3]],
        above: f32,
        below: f32,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> Result<()> {
        self.clamp_into(positions, (above, below), options, hits.into())
    }

    /// As [`clamp`](Self::clamp), but gives only each hit's coordinate along the up axis, or minus infinity for a miss.
    #[inline(always)]
    pub fn clamp_heights(
        &self,
        positions: &[[f32; 3]],
        above: f32,
        below: f32,
        options: &QueryOptions<'_>,
        heights: &mut [f32],
    ) -> Result<()> {
        self.clamp_into(positions, (above, below), options, heights.into())
    }

    #[inline(always)]
    pub(crate) fn clamp_into<A: ClampAnswer>(
        &self,
        positions: &[[f32; 3]],
        reach: (f32, f32),
        options: &QueryOptions<'_>,
        mut answers: Output<'_, A>,
    ) -> Result<()> {
        let range: ClampRange = checked_range(positions, reach, &mut answers)?;
        let all_valid: bool = with_shape!(self.shape(), shape => match self.up_axis() {
            UpAxis::Y => self.clamp_along::<A, false>(shape, positions, range, options, answers),
            UpAxis::Z => self.clamp_along::<A, true>(shape, positions, range, options, answers),
        });
        if all_valid { Ok(()) } else { first_bad_position(positions, self.up_axis(), range.above) }
    }

    /// Says whether every position was valid.
    #[inline(always)]
    fn clamp_along<A: ClampAnswer, const Z_UP: bool>(
        &self,
        shape: &impl Shape,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        mut answers: Output<'_, A>,
    ) -> bool {
        if let [position] = positions
            && !(shape.is_single_layer() || options.judges_triangles())
            && A::from_hits::<Z_UP>(
                answers.part(0..1),
                #[inline(always)]
                |_, mut hits| dispatch(LoneClamp::<_, Z_UP> { shape, position, range, hit: hits.slot(0) }),
            )
        {
            return true;
        }
        self.clamp_any::<A, Z_UP>(shape, positions, range, options, answers)
    }

    /// One clamp with no culling or filter, if a lookup is enough for it. It makes no call, and cannot panic.
    #[inline(always)]
    pub(crate) fn look_up<A: ClampAnswer>(&self, position: &[f32; 3], reach: (f32, f32)) -> Option<A> {
        match self.up_axis() {
            UpAxis::Y => self.look_up_along::<A, false>(position, ClampRange::new(reach)?),
            UpAxis::Z => self.look_up_along::<A, true>(position, ClampRange::new(reach)?),
        }
    }

    #[inline(always)]
    fn look_up_along<A: ClampAnswer, const Z_UP: bool>(&self, position: &[f32; 3], range: ClampRange) -> Option<A> {
        let origin: Vec3 = range.origin::<Z_UP>(*position);
        let landing: Option<A> =
            with_shape!(self.shape(), shape => land::<A, Z_UP>((self, shape), origin, range.length))?;
        // A point that is over the shape is within the limit in plan.
        (origin[VerticalLine::<Z_UP>::UP.index()].abs() <= MAX_COORDINATE).then_some(landing.unwrap_or(A::MISS))
    }

    #[inline(never)]
    fn clamp_any<A: ClampAnswer, const Z_UP: bool>(
        &self,
        shape: &impl Shape,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        mut answers: Output<'_, A>,
    ) -> bool {
        if shape.is_single_layer() && !options.judges_triangles() {
            let count: usize = positions.len() / 8 * 8;
            let mut all_valid: bool = count == 0 || {
                let (positions, answers) = (&positions[..count], answers.part(0..count));
                dispatch(LayerBatch::<_, A, Z_UP> { mesh: self, shape, positions, range, answers })
            };
            for at in count..positions.len() {
                match self.look_up_along::<A, Z_UP>(&positions[at], range) {
                    Some(answer) => answers.set(at, answer),
                    None => {
                        all_valid &=
                            self.clamp_each::<A, Z_UP>(&positions[at..=at], range, options, answers.part(at..at + 1))
                    }
                }
            }
            return all_valid;
        }
        if shape.is_single_layer() || positions.len() < LEAST_BATCH {
            return self.clamp_each::<A, Z_UP>(positions, range, options, answers);
        }
        A::from_hits::<Z_UP>(answers, |first, hits| {
            let positions: &[[f32; 3]] = &positions[first..first + hits.len()];
            dispatch(MeshBatch::<_, Z_UP> { mesh: self, shape, positions, range, options, hits })
        })
    }

    #[inline(never)]
    fn clamp_each<A: ClampAnswer, const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        answers: Output<'_, A>,
    ) -> bool {
        A::from_hits::<Z_UP>(answers, |first, mut hits| {
            positions[first..].iter().zip(hits.slots()).fold(true, |all_valid, (position, hit)| {
                all_valid & dispatch(MeshClamp::<Z_UP> { mesh: self, position, range, options, hit })
            })
        })
    }
}

impl Scene {
    #[inline(always)]
    pub fn clamp<A: ClampAnswer>(
        &self,
        positions: &[[f32; 3]],
        reach: (f32, f32),
        options: &QueryOptions<'_>,
        mut answers: Output<'_, A>,
    ) -> Result<()> {
        options.check_count(positions.len())?;
        let range: ClampRange = checked_range(positions, reach, &mut answers)?;
        let all_valid: bool = match self.up_axis() {
            UpAxis::Y => self.clamp_along::<A, false>(positions, range, options, answers),
            UpAxis::Z => self.clamp_along::<A, true>(positions, range, options, answers),
        };
        if all_valid { Ok(()) } else { first_bad_position(positions, self.up_axis(), range.above) }
    }

    /// Says whether every position was valid, as the next does.
    #[inline(always)]
    fn clamp_along<A: ClampAnswer, const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        answers: Output<'_, A>,
    ) -> bool {
        A::from_hits::<Z_UP>(
            answers,
            #[inline(always)]
            |first, hits| {
                let options: &QueryOptions<'_> =
                    if A::IS_WHOLE { options } else { &options.of_elements(first, hits.len()) };
                self.find_hits::<Z_UP>(&positions[first..first + hits.len()], range, options, hits)
            },
        )
    }

    #[inline(always)]
    fn find_hits<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> bool {
        if positions.len() >= LEAST_BATCH {
            return dispatch(SceneBatch::<Z_UP> { scene: self, positions, range, options, hits });
        }
        if options.ignore_objects.len() > 1 {
            return positions.iter().zip(hits.slots()).enumerate().fold(true, |all_valid, (index, (position, hit))| {
                let options: &QueryOptions<'_> = &options.of_element(index);
                all_valid & dispatch(SceneClamp::<Z_UP> { scene: self, position, range, options, hit })
            });
        }
        positions.iter().zip(hits.slots()).fold(true, |all_valid, (position, hit)| {
            all_valid & dispatch(SceneClamp::<Z_UP> { scene: self, position, range, options, hit })
        })
    }
}

/// One clamp on a bare mesh, with any options.
struct MeshClamp<'a, const Z_UP: bool> {
    mesh: &'a Mesh,
    position: &'a [f32; 3],
    range: ClampRange,
    options: &'a QueryOptions<'a>,
    hit: OutputSlot<'a, Hit>,
}

impl<const Z_UP: bool> Kernel for MeshClamp<'_, Z_UP> {
    /// Whether the position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> bool {
        let Some(line) = self.range.line::<Z_UP>(*self.position) else {
            self.hit.set(Hit::MISS);
            return false;
        };
        let mut query = ClampQuery::new(line, self.range.length);
        query.through_mesh::<L>(self.mesh, self.range.length, self.options);
        self.hit.set(query.hit);
        true
    }
}

#[inline(always)]
fn checked_range<A: ClampAnswer>(
    positions: &[[f32; 3]],
    reach: (f32, f32),
    answers: &mut Output<'_, A>,
) -> Result<ClampRange> {
    check_lengths(positions.len(), answers.len())?;
    ClampRange::new(reach).ok_or_else(|| {
        answers.fill(A::MISS);
        Error::invalid("above and below must not be negative or NaN")
    })
}

#[cold]
fn first_bad_position(positions: &[[f32; 3]], up: UpAxis, above: f32) -> Result<()> {
    if above.is_infinite() {
        return Err(Error::invalid("above is not finite"));
    }
    let lift: Vec3 = up.vector() * above;
    positions.iter().enumerate().try_for_each(|(index, &position)| {
        check_position((Vec3::from(position) + lift).into()).map_err(|error| error.at("position", index))
    })
}
