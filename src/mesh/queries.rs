//! Rays and clamps on a bare mesh.

use super::batch::{self, Answer, Descent, Target};
use super::crowd::{Crowd, LEAST_CROWD};
use super::flock::{LEAST_FLOCK, cast_flock};
use super::lone_clamp::LoneClamp;
use super::search::Search;
use super::{Mesh, QueryOptions};
use crate::bvh::Plumb;
use crate::bvh::simd::{Lanes, dispatch};
use crate::error::Result;
use crate::geometry::{Hit, PlumbLine, Ray, SlantedLine, UpAxis};

/// Each query fills an output slice as long as its input. An invalid element gets a miss, the rest are answered, and
/// the error names the first.
impl Mesh {
    /// Finds each ray's nearest hit.
    #[inline(always)]
    pub fn raycast(&self, rays: &[Ray], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        batch::cast_rays(self, rays, options, hits)
    }

    /// Finds whether each ray hits anything.
    #[inline(always)]
    pub fn occluded(&self, rays: &[Ray], options: &QueryOptions<'_>, blocked: &mut [bool]) -> Result<()> {
        batch::cast_rays(self, rays, options, blocked)
    }

    /// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
    #[inline(always)]
    pub fn clamp(
        &self,
        positions: &[[f32; 3]],
        above: f32,
        below: f32,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> Result<()> {
        batch::clamp(self, positions, (above, below), options, hits)
    }
}

impl Target for Mesh {
    #[inline(always)]
    fn up_axis(&self) -> UpAxis {
        self.up_axis
    }

    #[inline(always)]
    fn cast<L: Lanes, const NEAREST: bool>(
        &self,
        search: &mut Search<SlantedLine, NEAREST>,
        options: &QueryOptions<'_>,
    ) {
        search.through_bvh::<L>(self, options);
    }

    #[inline(always)]
    fn drop<L: Lanes, const Z_UP: bool>(&self, search: &mut Search<PlumbLine<Z_UP>, true>, options: &QueryOptions<'_>) {
        let Some(ground) = &self.ground else { return search.through_bvh_rarely::<L>(self, options) };
        let (spot, plumb) = (ground.locate(search.line.horizontal()), Plumb::new(&search.line));
        search.through_ground::<L>(self, PlumbLine::<Z_UP>::UP, spot, &plumb, options);
    }

    #[inline(always)]
    fn drop_quickly<const Z_UP: bool>(
        &self,
        position: &[f32; 3],
        descent: Descent,
        options: &QueryOptions<'_>,
        hit: &mut Hit,
    ) -> bool {
        let Some(ground) = self.ground().filter(|_| !options.judges_triangles()) else { return false };
        dispatch(LoneClamp::<Z_UP> { mesh: self, ground, position, descent, hit }).is_some()
    }

    #[inline(never)]
    fn cast_all<A: Answer<NEAREST>, const NEAREST: bool>(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        answers: &mut [A],
    ) -> bool {
        if rays.len() < LEAST_FLOCK {
            batch::cast_one_by_one(self, rays, options, answers)
        } else {
            cast_flock(self, rays, options, answers)
        }
    }

    #[inline(never)]
    fn drop_all<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        descent: Descent,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> bool {
        match &self.ground {
            Some(ground) if positions.len() >= LEAST_CROWD => {
                dispatch(Crowd::<Z_UP> { mesh: self, ground, positions, descent, options, hits })
            }
            _ => batch::drop_one_by_one::<Self, Z_UP>(self, positions, descent, options, hits),
        }
    }
}
