//! The baker that keeps to the given voxels. Span merging, filters, erosion, regions and polygons are Recast's.

mod detail;
mod rasterize;
mod triangles;
mod voxel_estimate;
mod voxel_space;
mod walkable;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::triangles::Triangles;
pub(super) use self::voxel_space::VoxelSpace;
pub(super) use self::walkable::StaticWalkable;
use self::walkable::WalkableField;
use super::cache::{CacheEntry, Cached, Effort};
use crate::error::Result;
use crate::navigator::bridge::{PolygonMesh, Polygons};
use crate::navigator::settings::BakeSettings;
use crate::tiles::{Tile, TileMesh};

pub(super) struct PinnedBake<'a> {
    pub tile: Tile,
    pub settings: &'a BakeSettings,
    pub mesh: &'a TileMesh,
}

impl PinnedBake<'_> {
    /// Gives the polygons in Recast space. `static_entry` is where the static voxels are kept.
    pub fn run(&self, static_entry: &CacheEntry<'_>) -> Result<(PolygonMesh, Effort)> {
        let (field, effort) = self.walkable_field(static_entry)?;
        Ok((field.map(|field| self.polygons(field)).transpose()?.unwrap_or_default(), effort))
    }

    fn walkable_field(&self, static_entry: &CacheEntry<'_>) -> Result<(Option<WalkableField>, Effort)> {
        let (settings, space) = (self.settings, VoxelSpace::new(self.tile, self.settings)?);
        let gather = |part| Triangles::gather(self.mesh, part, space, settings);
        let movable = gather(self.mesh.movable_triangles());
        if settings.wade_depth > 0.0 && !self.mesh.water().is_empty() {
            // Whether there is a water surface in a column now depends on all that is under it.
            let fixed = gather(self.mesh.static_object_triangles());
            return Ok((WalkableField::new(&[&fixed, &movable], self.mesh.water(), space, settings)?, Effort::Full));
        }
        if let Some(Cached::StaticWalkable(base)) = static_entry.get()?
            && let Some(field) = base.with(&movable, settings)?
        {
            return Ok((Some(field), Effort::Partial));
        }
        let fixed = gather(0..self.mesh.static_triangle_count());
        // Static voxels are worth their memory only where something moves.
        if !movable.is_empty() && !fixed.walkable.is_empty() {
            let base = Arc::new(StaticWalkable::new(&fixed, space, settings)?);
            static_entry.set(Cached::StaticWalkable(Arc::clone(&base)))?;
            if let Some(field) = base.with(&movable, settings)? {
                return Ok((Some(field), Effort::Full));
            }
        }
        Ok((WalkableField::new(&[&fixed, &movable], &[], space, settings)?, Effort::Full))
    }

    fn polygons(&self, mut field: WalkableField) -> Result<PolygonMesh> {
        let settings = self.settings;
        self.mesh.water().iter().for_each(|water| field.close_bed(water, settings));
        field.paint(self.mesh.volumes(), settings);
        let WalkableField { space, mut surface } = field;
        let polygons = Polygons::new(&mut surface, &settings.outlining, self.tile)?;
        let detail = detail::build(&polygons, &surface, settings);
        let mut mesh = polygons.with_detail(detail);
        mesh.place(|vertex| space.to_recast(vertex).0);
        Ok(mesh)
    }
}
