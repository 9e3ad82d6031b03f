//! Clamps: rays straight down. This file picks the path that a call takes.
//!
//! | On | When | Path |
//! |---|---|---|
//! | A bare mesh | One a call, with no culling or filter | `lone`, or the next row where the ground index cannot help |
//! | A bare mesh | Fewer than 8 a call | `line`: by a lookup, through the ground index, or else through the tree |
//! | A bare mesh | 8 or more | `mesh_batch`, in groups of 32 |
//! | A world | Fewer than 8 a call | `scene` finds the objects and prefetches for them all, and `line` searches each |
//! | A world | 8 or more | `scene_batch`: a group of 32 finds all its objects first |
//! | A heightfield | 8 or more of a group are on it | `single_layer`: one lookup each, then the exact test on several |
//! | Any other upright mesh | The same | `multi_layer`: the group goes through the ground index stage by stage |
//!
//! In a world, one object for each group takes one of the last two paths.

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
use crate::geometry::{Hit, UpAxis, check_position};
use crate::mesh::Mesh;
use crate::scene::Scene;
use crate::shape::with_shape;
use crate::util::output::{Output, OutputSlot};
use crate::util::simd::{Kernel, Lanes, dispatch};
use line::{ClampQuery, ClampRange};
use lone::LoneClamp;
use mesh_batch::MeshBatch;
use scene::SceneClamp;
use scene_batch::SceneBatch;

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

    #[inline(always)]
    pub(crate) fn clamp_into(
        &self,
        positions: &[[f32; 3]],
        reach: (f32, f32),
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> Result<()> {
        let range: ClampRange = checked_range(positions, reach, &mut hits)?;
        let all_valid: bool = match self.up_axis() {
            UpAxis::Y => self.clamp_along::<false>(positions, range, options, hits),
            UpAxis::Z => self.clamp_along::<true>(positions, range, options, hits),
        };
        if all_valid { Ok(()) } else { first_bad_position(positions, self.up_axis(), range.above) }
    }

    /// Says whether every position was valid.
    #[inline(always)]
    fn clamp_along<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> bool {
        if let [position] = positions
            && !options.judges_triangles()
            && with_shape!(self.shape(), shape => {
                dispatch(LoneClamp::<_, Z_UP> { shape, position, range, hit: hits.slot(0) })
            })
        {
            return true;
        }
        self.clamp_any::<Z_UP>(positions, range, options, hits)
    }

    #[inline(never)]
    fn clamp_any<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        range: ClampRange,
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> bool {
        if positions.len() >= LEAST_BATCH {
            return with_shape!(self.shape(), shape => {
                dispatch(MeshBatch::<_, Z_UP> { mesh: self, shape, positions, range, options, hits })
            });
        }
        positions.iter().zip(hits.slots()).fold(true, |all_valid, (position, hit)| {
            all_valid & dispatch(MeshClamp::<Z_UP> { mesh: self, position, range, options, hit })
        })
    }
}

impl Scene {
    #[inline(always)]
    pub fn clamp(
        &self,
        positions: &[[f32; 3]],
        reach: (f32, f32),
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> Result<()> {
        options.check_count(positions.len())?;
        let range: ClampRange = checked_range(positions, reach, &mut hits)?;
        let all_valid: bool = match self.up_axis() {
            UpAxis::Y => self.clamp_along::<false>(positions, range, options, hits),
            UpAxis::Z => self.clamp_along::<true>(positions, range, options, hits),
        };
        if all_valid { Ok(()) } else { first_bad_position(positions, self.up_axis(), range.above) }
    }

    /// Says whether every position was valid.
    #[inline(always)]
    fn clamp_along<const Z_UP: bool>(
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
        query.through_mesh::<L>(self.mesh, self.options);
        self.hit.set(query.hit);
        true
    }
}

#[inline(always)]
fn checked_range(positions: &[[f32; 3]], (above, below): (f32, f32), hits: &mut Output<'_, Hit>) -> Result<ClampRange> {
    check_lengths(positions.len(), hits.len())?;
    if above >= 0.0 && below >= 0.0 {
        Ok(ClampRange { above, length: (above + below).abs() })
    } else {
        hits.fill(Hit::MISS);
        Err(Error::invalid("above and below must not be negative or NaN"))
    }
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
