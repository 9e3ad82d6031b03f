//! From one tile mesh to one agent's Detour tile.
//!
//! The bytes depend on the input alone. The cache only decides how much of the work is done again.

mod adaptive;
mod cache;
mod jumps;
mod keys;
mod pinned;
mod triangulation;
mod volumes;

#[cfg(test)]
mod test_levels;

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
use super::settings::BakeSettings;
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
}

type Baked = (Option<Arc<TileData>>, Effort);

impl Bake<'_> {
    /// Gives no data where nothing is walkable.
    pub fn run(&self) -> Result<Baked> {
        let space = VoxelSpace::new(self.tile, self.settings)?;
        let Some(settings) = &self.settings.adaptive else { return self.run_pinned() };
        let (tile, mesh, grid) = (self.tile, self.mesh, self.settings.grid);
        match self.run_adaptive(&AdaptiveBake { tile, grid, settings, mesh }, space) {
            // Wider cells see less detail, and may stay within the limit.
            Err(cause) if cause.kind() == ErrorKind::Limit => self.run_pinned().inspect(|_| {
                let (Tile { x, y }, agent) = (tile, self.agent);
                let message =
                    format_args!("tile ({x}, {y}) has coarse voxels for agent {agent}: with fine ones, {cause}");
                log::emit(log::Level::Warning, message);
            }),
            outcome => outcome,
        }
    }

    fn run_adaptive(&self, bake: &AdaptiveBake<'_>, space: VoxelSpace) -> Result<Baked> {
        let keys = Keys::new(self.tile, self.settings.key, self.mesh, |corners| bake.sees(corners));
        self.unless_cached(keys, |static_entry| {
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
        })
    }

    fn run_pinned(&self) -> Result<Baked> {
        let Self { tile, settings, mesh, .. } = *self;
        let keys = Keys::new(tile, settings.key, mesh, |_| true).with(b"pinned");
        self.unless_cached(keys, |static_entry| PinnedBake { tile, settings, mesh }.run(static_entry))
    }

    /// `bake` gets the cache's entry for what the tile's static part decides.
    fn unless_cached(
        &self,
        keys: Keys,
        bake: impl FnOnce(&CacheEntry<'_>) -> Result<(PolygonMesh, Effort)>,
    ) -> Result<Baked> {
        let Self { tile, settings, mesh, neighbours, .. } = *self;
        let jumps = settings
            .jumps
            .as_ref()
            .map(|jumps| (jumps, Surroundings::new(tile, mesh, neighbours, settings.grid, jumps.reach)));
        let keys = jumps.as_ref().map_or(keys, |(_, surroundings)| keys.with_surroundings(surroundings.hash()));
        let entry = CacheEntry { cache: self.cache, key: keys.whole };
        if let Some(Cached::Tile(data)) = entry.get()? {
            return Ok((data, Effort::None));
        }
        let (polygons, effort) = bake(&CacheEntry { cache: self.cache, key: keys.static_part })?;
        let mut links =
            jumps.map_or_else(Vec::new, |(jumps, surroundings)| jumps::find(&polygons, &surroundings, settings, jumps));
        if links.len() > MAX_JUMPS_PER_TILE {
            links.truncate(MAX_JUMPS_PER_TILE);
            let Tile { x, y } = tile;
            let message = format_args!(
                "tile ({x}, {y}) has only its first {MAX_JUMPS_PER_TILE} drops and jumps: lower tile_size"
            );
            log::emit(log::Level::Warning, message);
        }
        let data = if polygons.is_empty() { None } else { Some(Arc::new(self.tile_data(&polygons, &links)?)) };
        entry.set(Cached::Tile(data.clone()))?;
        Ok((data, effort))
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
