//! From one tile mesh to one agent's Detour tile.
//!
//! The bytes depend on the input alone. The cache only decides how much of the work is done again.

mod cache;
mod detail;
mod rasterize;
mod triangles;
mod triangulation;
mod voxel_space;
mod walkable;

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::cast_slice;
use twox_hash::XxHash3_128;

pub(super) use self::cache::Cache;
use self::cache::Cached;
use self::triangles::Triangles;
pub(super) use self::voxel_space::MAX_CELL_COORDINATE;
use self::voxel_space::VoxelSpace;
use self::walkable::{StaticWalkable, WalkableField};
use super::bridge::{Polygons, RecastLink, TileData, TileParts};
use super::intact;
use super::settings::BakeSettings;
use crate::error::Result;
use crate::tiles::{Tile, TileMesh};

/// What it took to get a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effort {
    /// It was in the cache.
    None,
    /// Its static voxels were.
    Partial,
    Full,
}

pub(super) struct Bake<'a> {
    pub tile: Tile,
    pub agent: u32,
    pub settings: &'a BakeSettings,
    pub mesh: &'a TileMesh,
    /// Those that start or end in the tile, by id.
    pub links: &'a [RecastLink],
    pub cache: &'a Mutex<Cache>,
}

impl Bake<'_> {
    /// Gives no data where nothing is walkable.
    pub fn run(&self) -> Result<(Option<Arc<TileData>>, Effort)> {
        let (static_key, tile_key) = self.keys();
        if let Some(Cached::Tile(data)) = self.recall(tile_key)? {
            return Ok((data, Effort::None));
        }
        let (ground, effort) = self.ground(static_key)?;
        let data = ground.map(|ground| self.finish(ground)).transpose()?.flatten().map(Arc::new);
        intact(self.cache.lock())?.insert(tile_key, Cached::Tile(data.clone()));
        Ok((data, effort))
    }

    fn recall(&self, key: u128) -> Result<Option<Cached>> {
        Ok(intact(self.cache.lock())?.get(key))
    }

    /// The static triangles, and then the movable ones.
    fn parts(&self) -> [Range<usize>; 2] {
        let count = self.mesh.static_triangle_count();
        [0..count, count..self.mesh.triangles().len()]
    }

    fn keys(&self) -> (u128, u128) {
        let combine = |hashes: &[u128]| XxHash3_128::oneshot(cast_slice(hashes));
        let [fixed, movable] = self.parts().map(|part| {
            let triangles = &self.mesh.triangles()[part.clone()];
            let indices = || triangles.as_flattened().iter().map(|&index| index as usize);
            let used = indices().min().unwrap_or(0)..indices().max().map_or(0, |last| last + 1);
            let arrays = [cast_slice(triangles), cast_slice(&self.mesh.positions()[used]), &self.mesh.areas()[part]];
            combine(&arrays.map(XxHash3_128::oneshot))
        });
        let place = bytemuck::cast([self.tile.x, self.tile.y, self.agent as i32, 0]);
        let water = self.mesh.water().iter().fold(0, |hash, water| {
            combine(&[hash, bytemuck::cast([water.min, water.max]), water.level.to_bits().into()])
        });
        let static_key = combine(&[place, fixed]);
        (static_key, combine(&[static_key, movable, water, XxHash3_128::oneshot(cast_slice(self.links))]))
    }

    fn ground(&self, static_key: u128) -> Result<(Option<WalkableField>, Effort)> {
        let (settings, space) = (self.settings, VoxelSpace::new(self.tile, self.settings)?);
        let gather = |part| Triangles::gather(self.mesh, part, space, settings);
        let [static_part, movable_part] = self.parts();
        let movable = gather(movable_part);
        if let Some(Cached::Static(base)) = self.recall(static_key)?
            && let Some(ground) = base.with(&movable, settings)?
        {
            return Ok((Some(ground), Effort::Partial));
        }
        let fixed = gather(static_part);
        // Static voxels are worth their memory only where something moves.
        if !movable.is_empty() && !fixed.walkable.is_empty() {
            let base = Arc::new(StaticWalkable::new(&fixed, space, settings)?);
            intact(self.cache.lock())?.insert(static_key, Cached::Static(Arc::clone(&base)));
            if let Some(ground) = base.with(&movable, settings)? {
                return Ok((Some(ground), Effort::Full));
            }
        }
        Ok((WalkableField::new(&[&fixed, &movable], space, settings)?, Effort::Full))
    }

    fn finish(&self, mut ground: WalkableField) -> Result<Option<TileData>> {
        let settings = self.settings;
        self.mesh.water().iter().for_each(|water| ground.flood(water, settings.field_width()));
        let WalkableField { space, mut surface } = ground;
        let polygons = Polygons::new(&mut surface, &settings.outlining, self.tile)?;
        if polygons.is_empty() {
            return Ok(None);
        }
        let mut detail = detail::build(&polygons, &surface, settings);
        // The bounds follow the navmesh and not the geometry, or a fan overhead would change the bytes as it turned.
        let heights = || detail.vertices.iter().map(|vertex| vertex[1]);
        let (low, high) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        let size = settings.grid.tile_size as f32;
        let mut bounds = [space.to_recast([0.0, low, 0.0]), space.to_recast([size, high, size])];
        // Detour pulls a query's box into the bounds. With this gap, one from far above or below still finds nothing.
        let gap = 4.0 * settings.grid.cell_size;
        bounds[0].0[1] -= gap;
        bounds[1].0[1] += gap;
        detail.vertices.iter_mut().for_each(|vertex| *vertex = space.to_recast(*vertex).0);
        let parts = TileParts {
            tile: self.tile,
            polygons: &polygons,
            detail: &detail,
            links: self.links,
            bounds,
            // Detour joins seams and links within the climb, and the navmesh floats up to a voxel above the ground.
            agent: [settings.height, settings.radius, settings.climb.max(settings.cell_height)],
            cell_size: settings.grid.cell_size,
        };
        TileData::new(&parts, |vertex| space.to_recast(vertex.map(f32::from))).map(Some)
    }
}
