//! Rays and clamps on a bare mesh.

use super::batch::{self, Answer, Descent, Target};
use super::crowd::{Crowd, LEAST_CROWD};
use super::flock::Rays;
use super::lone_clamp::LoneClamp;
use super::search::Search;
use super::{Mesh, QueryOptions};
use crate::bvh::Plumb;
use crate::error::Result;
use crate::geometry::{Hit, PlumbLine, Ray, SlantedLine, UpAxis};
use crate::util::simd::{Kernel, Lanes, dispatch};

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
    type Placed = Self;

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

    #[inline(always)]
    fn cast_flock<L: Lanes, A: Answer<NEAREST>, const NEAREST: bool>(rays: &mut Rays<'_, Self, A, NEAREST>) {
        let mesh = rays.target;
        rays.seats.iter_mut().for_each(|seat| seat.placed = Some(mesh));
        mesh.bvh().cast_flock::<L>(rays);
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
            _ => positions.iter().zip(hits).fold(true, |all_valid, (position, hit)| {
                all_valid & dispatch(Clamp::<Z_UP> { mesh: self, position, descent, options, hit })
            }),
        }
    }
}

/// One clamp, whatever it meets.
struct Clamp<'a, const Z_UP: bool> {
    mesh: &'a Mesh,
    position: &'a [f32; 3],
    descent: Descent,
    options: &'a QueryOptions<'a>,
    hit: &'a mut Hit,
}

impl<const Z_UP: bool> Kernel for Clamp<'_, Z_UP> {
    /// Whether the position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, position, descent, options, hit } = self;
        let Some(line) = descent.line::<Z_UP>(*position) else {
            *hit = Hit::MISS;
            return false;
        };
        let mut search = Search::new(line, descent.length);
        match mesh.ground() {
            Some(ground) => search.through_ground::<L>(
                mesh,
                PlumbLine::<Z_UP>::UP,
                ground.locate(line.horizontal()),
                &Plumb::new(&line),
                options,
            ),
            None => search.through_bvh_rarely::<L>(mesh, options),
        }
        *hit = search.hit;
        true
    }
}
