//! Rays and clamps on a bare mesh.

use super::batch::{self, Target};
use super::search::Search;
use super::{Mesh, QueryOptions};
use crate::bvh::simd::Lanes;
use crate::error::Result;
use crate::geometry::{Hit, Line, PlumbLine, Ray, SlantedLine, UpAxis};

/// Each query fills an output slice as long as its input. An invalid element gets a miss, the rest are answered, and
/// the error names the first.
impl Mesh {
    /// Finds each ray's nearest hit.
    #[inline]
    pub fn raycast(&self, rays: &[Ray], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        batch::cast_rays(self, rays, options, hits)
    }

    /// Finds whether each ray hits anything.
    #[inline]
    pub fn occluded(&self, rays: &[Ray], options: &QueryOptions<'_>, blocked: &mut [bool]) -> Result<()> {
        batch::cast_rays(self, rays, options, blocked)
    }

    /// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
    #[inline]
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
        let line = search.line;
        if !search.through_ground::<L>(self, (line.project(line.origin), -line.along(line.origin), 1.0), options) {
            search.through_bvh::<L>(self, options);
        }
    }
}
