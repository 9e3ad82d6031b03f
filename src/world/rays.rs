//! Rays and clamps on a world.

use super::World;
use crate::error::Result;
use crate::geometry::{Hit, Ray};
use crate::mesh::{QueryOptions, batch};

/// Each query fills an output slice as long as its input, and sees one state of the world throughout. An invalid
/// element gets a miss, the rest are answered, and the error names the first.
impl World {
    /// Finds each ray's nearest hit.
    #[inline(always)]
    pub fn raycast(&self, rays: &[Ray], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        batch::cast_rays(&*self.scene.read()?, rays, options, hits)
    }

    /// Finds whether each ray hits anything.
    #[inline(always)]
    pub fn occluded(&self, rays: &[Ray], options: &QueryOptions<'_>, blocked: &mut [bool]) -> Result<()> {
        batch::cast_rays(&*self.scene.read()?, rays, options, blocked)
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
        batch::clamp(&*self.scene.read()?, positions, (above, below), options, hits)
    }
}
