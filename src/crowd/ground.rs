//! The true ground, which walkers' feet are put on.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::options::CrowdOptions;
use super::walker::{Feet, Footing, SimulatedWalker};
use crate::error::Result;
use crate::geometry::{Hit, Ray};
use crate::query::QueryOptions;
use crate::tiles::{Grid, RecastPoint};
use crate::world::World;

/// The world as a crowd's walkers feel it.
pub(super) struct Ground {
    /// `None` for a navmesh that was loaded. Feet are then on the navmesh itself.
    world: Option<Arc<World>>,
    pub grid: Grid,
    layers: u32,
    includes_query_objects: bool,
}

impl Ground {
    pub fn new(world: Option<Arc<World>>, grid: Grid, options: &CrowdOptions) -> Self {
        Self { world, grid, layers: options.ground_layers, includes_query_objects: options.stand_on_query_objects }
    }

    fn options(&self) -> QueryOptions<'static> {
        QueryOptions { layer_mask: self.layers, only_ground: !self.includes_query_objects, ..QueryOptions::DEFAULT }
    }

    /// Whether no surface faces one who goes from one position to another. So the way out of a crate is clear.
    pub fn is_way_clear(&self, from: Vec3, to: Vec3) -> bool {
        let Some(world) = &self.world else { return true };
        let [from, to] = [from, to].map(|position| Vec3::from(self.grid.to_world(RecastPoint(position.into()))));
        let ray = Ray { origin: from.into(), direction: (to - from).into(), max_distance: from.distance(to) };
        let options = QueryOptions { cull_back_faces: true, ..self.options() };
        let mut blocked: [bool; 1] = [false];
        // A ray of no length is refused, and nothing blocks it.
        world.occluded(&[ray], &options, &mut blocked).ok();
        !blocked[0]
    }

    /// Clamps up to `N` walkers in one batch. The ground counts if it is within half a walker's height of the navmesh.
    pub fn put_feet_down<const N: usize>(&self, walkers: &mut [SimulatedWalker]) -> Result<()> {
        let grid: Grid = self.grid;
        let lifted = |walker: &SimulatedWalker, lift: f32| {
            grid.to_world(RecastPoint((walker.position() + Vec3::Y * lift).into()))
        };
        let waists: ArrayVec<[f32; 3], N> =
            walkers.iter().map(|walker| lifted(walker, walker.traits.height / 2.0)).collect();
        let tallest: f32 = walkers.iter().map(|walker| walker.traits.height).fold(0.0, f32::max);
        let mut hits: [Hit; N] = [Hit::MISS; N];
        if let Some(world) = &self.world {
            world.clamp(&waists, 0.0, tallest / grid.scale, &self.options(), &mut hits[..walkers.len()])?;
        }
        for (walker, hit) in walkers.iter_mut().zip(&hits) {
            let is_in_reach: bool = hit.distance * grid.scale <= walker.traits.height;
            let stands: bool = match walker.footing {
                Footing::Navmesh => true,
                Footing::Link(crossing) => crossing.progress == 0.0,
                Footing::Lost => {
                    walker.feet.ground = None;
                    continue;
                }
            };
            walker.feet = if is_in_reach && stands {
                Feet { position: hit.position, normal: hit.normal, ground: Some((hit.object, hit.triangle)) }
            } else {
                Feet { position: lifted(walker, 0.0), normal: grid.up_axis.vector().into(), ground: None }
            };
        }
        Ok(())
    }
}
