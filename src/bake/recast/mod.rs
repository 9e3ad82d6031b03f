//! The baker for `pin_voxels`, which keeps to the given voxels. Span merging, filters, erosion, regions and polygons are Recast's.

mod bridge;
mod detail;
mod rasterize;
mod settings;
mod triangles;
mod voxel_estimate;
mod voxel_space;
mod walkable;

#[cfg(test)]
mod tests;

use self::bridge::Polygons;
pub(super) use self::settings::RecastSettings;
use self::triangles::Triangles;
use self::voxel_space::VoxelSpace;
pub(super) use self::walkable::StaticWalkable;
use self::walkable::WalkableField;
use super::polygon_mesh::PolygonMesh;
use crate::error::Result;
use crate::tiles::{Tile, TileMesh};

pub(super) struct RecastBake<'a> {
    pub tile: Tile,
    pub settings: &'a RecastSettings,
    pub mesh: &'a TileMesh,
}

impl RecastBake<'_> {
    /// Gives the polygons in Recast space, and whether `kept` spared work. That holds the static voxels of an earlier
    /// bake, if any, and then those that are worth keeping.
    pub fn run(&self, kept: &mut Option<StaticWalkable>) -> Result<(PolygonMesh, bool)> {
        let (field, is_partial) = self.walkable_field(kept)?;
        Ok((field.map(|field| self.polygons(field)).transpose()?.unwrap_or_default(), is_partial))
    }

    fn walkable_field(&self, kept: &mut Option<StaticWalkable>) -> Result<(Option<WalkableField>, bool)> {
        let (settings, space) = (self.settings, VoxelSpace::new(self.tile, self.settings));
        let gather = |part| Triangles::gather(self.mesh, part, space, settings);
        let movable = gather(self.mesh.movable_triangles());
        if settings.wade_depth > 0.0 && !self.mesh.water().is_empty() {
            // Whether there is a water surface in a column now depends on all that is under it.
            let fixed = gather(self.mesh.static_object_triangles());
            return Ok((WalkableField::new(&[&fixed, &movable], self.mesh.water(), space, settings)?, false));
        }
        if let Some(base) = kept
            && let Some(field) = base.with(&movable, settings)?
        {
            return Ok((Some(field), true));
        }
        let fixed = gather(0..self.mesh.static_triangle_count());
        // Static voxels are worth their memory only where something moves.
        if !movable.is_empty()
            && !fixed.walkable.is_empty()
            && let Some(field) = kept.insert(StaticWalkable::new(&fixed, space, settings)?).with(&movable, settings)?
        {
            return Ok((Some(field), false));
        }
        Ok((WalkableField::new(&[&fixed, &movable], &[], space, settings)?, false))
    }

    fn polygons(&self, mut field: WalkableField) -> Result<PolygonMesh> {
        let settings = self.settings;
        self.mesh.water().iter().for_each(|water| field.close_bed(water, settings));
        field.paint(self.mesh, settings);
        let WalkableField { space, mut surface } = field;
        let polygons = Polygons::new(&mut surface, &settings.outlining, self.tile)?;
        let detail = detail::build(&polygons, &surface, settings);
        let mut mesh = polygons.with_detail(detail);
        mesh.place(|vertex| space.to_recast(vertex).0);
        Ok(mesh)
    }
}
