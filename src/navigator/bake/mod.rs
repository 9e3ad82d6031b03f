//! From one tile mesh to one agent's Detour tile.
//!
//! The bytes depend on the input alone. The cache and the stores only decide how much of the work is done again.

mod adaptive;
mod cache;
mod column_heights;
mod jumps;
mod keys;
mod pinned;
mod triangulation;
mod volumes;

#[cfg(test)]
mod revision_test;
#[cfg(test)]
mod test_levels;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use self::adaptive::AdaptiveBake;
pub(super) use self::adaptive::AdaptiveSettings;
pub(super) use self::cache::{Cache, Effort};
use self::cache::{CacheEntry, Cached};
pub use self::jumps::{DROP_LINK, JUMP_LINK};
use self::jumps::{MAX_JUMPS_PER_TILE, Surroundings};
use self::keys::Keys;
use self::pinned::{PinnedBake, VoxelSpace};
use super::bridge::{PolygonMesh, RecastLink, TileData, TileParts};
use super::intact;
use super::settings::BakeSettings;
use super::store::{Finished, Stores};
use crate::error::{ErrorKind, Result};
use crate::log;
use crate::tiles::{RecastPoint, Tile, TileMesh};

pub(super) struct Bake<'a> {
    pub tile: Tile,
    /// For messages.
    pub agent: u32,
    pub settings: &'a BakeSettings,
    pub mesh: &'a TileMesh,
    /// The meshes of the tiles that its jumps can reach, in a fixed order.
    pub neighbours: &'a [Arc<TileMesh>],
    pub cache: &'a Mutex<Cache>,
    pub stores: &'a Stores,
}

type Polygons = (PolygonMesh, Effort);

impl Bake<'_> {
    /// Asks the cache and then the stores, and bakes only if neither has the tile.
    pub fn run(&self) -> Result<(Finished, Effort)> {
        let Self { tile, settings, mesh, neighbours, .. } = *self;
        let space = VoxelSpace::new(tile, settings)?;
        let adaptive: Option<AdaptiveBake<'_>> = self.adaptive();
        // Any tile may end up with pinned voxels, so what those see always counts.
        let sees = |corners: [[f32; 3]; 3]| {
            space.sees(corners, settings) || adaptive.as_ref().is_some_and(|bake| bake.sees(corners))
        };
        let (keys, order) = Keys::new(tile, settings.key, mesh, sees);
        let surroundings: Option<Surroundings> =
            settings.jumps.as_ref().map(|jumps| Surroundings::new(tile, mesh, neighbours, settings.grid, jumps.reach));
        let keys: Keys = surroundings.as_ref().map_or(keys, |surroundings| keys.with_surroundings(surroundings.hash()));
        let cached: Option<Finished> = intact(self.cache.lock())?.tile(keys);
        if let Some(finished) = cached {
            return Ok((finished, Effort::None));
        }
        let (finished, effort) = match self.stores.get(tile, settings.grid, keys.whole) {
            Some(finished) => (finished, Effort::Read),
            None => {
                let reordered: Option<TileMesh> = order.apply(mesh);
                let bake = Bake { mesh: reordered.as_ref().unwrap_or(mesh), ..*self };
                let baked: (Finished, Effort) = bake.bake(keys.static_part, space, surroundings.as_ref())?;
                self.stores.put(keys.static_part, keys.whole, &baked.0);
                baked
            }
        };
        intact(self.cache.lock())?.insert_tile(keys, finished.clone());
        Ok((finished, effort))
    }

    fn adaptive(&self) -> Option<AdaptiveBake<'_>> {
        let Self { tile, mesh, settings, .. } = *self;
        settings.adaptive.as_ref().map(|adaptive| AdaptiveBake { tile, grid: settings.grid, settings: adaptive, mesh })
    }

    fn bake(
        &self,
        static_key: u128,
        space: VoxelSpace,
        surroundings: Option<&Surroundings>,
    ) -> Result<(Finished, Effort)> {
        let Self { tile, agent, settings, mesh, cache, .. } = *self;
        let finish = |(polygons, effort): Polygons| Ok((self.finish(&polygons, surroundings)?, effort));
        // Each baker has its own entry for the static part.
        let pinned =
            || PinnedBake { tile, settings, mesh }.run(&CacheEntry { cache, key: !static_key }).and_then(finish);
        let Some(adaptive) = self.adaptive() else { return pinned() };
        match self.run_adaptive(&adaptive, space, &CacheEntry { cache, key: static_key }).and_then(finish) {
            // Wider cells see less detail, and may stay within the limit.
            Err(cause) if cause.kind() == ErrorKind::Limit => pinned().inspect(|_| {
                let Tile { x, y } = tile;
                let message =
                    format_args!("tile ({x}, {y}) has coarse voxels for agent {agent}: with fine ones, {cause}");
                log::emit(log::Level::Warning, message);
            }),
            outcome => outcome,
        }
    }

    fn run_adaptive(
        &self,
        bake: &AdaptiveBake<'_>,
        space: VoxelSpace,
        static_entry: &CacheEntry<'_>,
    ) -> Result<Polygons> {
        // No other job runs for this tile, so the cache's field is ours to change.
        let earlier = match static_entry.take()? {
            Some(Cached::Field(field)) => Arc::into_inner(field),
            _ => None,
        };
        let effort = if earlier.is_some() { Effort::Partial } else { Effort::Full };
        let field = bake.field(earlier)?;
        let polygons = bake.polygons(&field)?;
        // The rows are worth their memory only where something moves.
        if self.mesh.has_movable_objects() {
            static_entry.set(Cached::Field(Arc::new(field)))?;
        }
        space.check_heights(height_range(&polygons))?;
        Ok((polygons, effort))
    }

    /// Adds the drops and jumps, and makes the bytes.
    fn finish(&self, polygons: &PolygonMesh, surroundings: Option<&Surroundings>) -> Result<Finished> {
        let find = |(surroundings, jumps)| jumps::find(polygons, surroundings, self.settings, jumps);
        let mut links: Vec<RecastLink> = surroundings.zip(self.settings.jumps.as_ref()).map_or_else(Vec::new, find);
        if links.len() > MAX_JUMPS_PER_TILE {
            links.truncate(MAX_JUMPS_PER_TILE);
            let Tile { x, y } = self.tile;
            let message = format_args!(
                "tile ({x}, {y}) has only its first {MAX_JUMPS_PER_TILE} drops and jumps: lower tile_size"
            );
            log::emit(log::Level::Warning, message);
        }
        (!polygons.is_empty()).then(|| self.tile_data(polygons, &links).map(Arc::new)).transpose()
    }

    fn tile_data(&self, polygons: &PolygonMesh, links: &[RecastLink]) -> Result<TileData> {
        let settings = self.settings;
        // The bounds follow the navmesh and not the geometry, or a fan overhead would change the bytes as it turned.
        let [low, high] = height_range(polygons);
        // Detour pulls a query's box into the bounds. With this gap, one from far above or below still finds nothing.
        let gap = 4.0 * settings.grid.cell_size;
        let side = |tile: i32| (f64::from(tile) * settings.grid.tile_width()) as f32;
        let corner = |step: i32, height: f32| RecastPoint([side(self.tile.x + step), height, side(self.tile.y + step)]);
        TileData::new(&TileParts {
            tile: self.tile,
            polygons,
            links,
            bounds: [corner(0, low - gap), corner(1, high + gap)],
            // Detour joins seams and links within the climb, and the navmesh may be a voxel off the ground.
            agent: [settings.height, settings.radius, settings.climb.max(settings.cell_height)],
            cell_size: settings.grid.cell_size,
        })
    }
}

fn height_range(polygons: &PolygonMesh) -> [f32; 2] {
    let heights = polygons.detail.vertices.iter().map(|vertex| vertex[1]);
    heights.fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], height| [low.min(height), high.max(height)])
}
