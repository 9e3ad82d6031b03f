//! A world to look at: geometry for a host's renderer, and OBJ files.

#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

use glam::{DVec2, Vec3};

use super::World;
use crate::bvh::{BvhBox, boxes_of};
use crate::error::{Error, Result};
use crate::shape::{Shape, with_shape};
use crate::tiles::{BuildSource, Grid, ObjDump, RecastPoint, RecastRect, Role, Tile, TileMesh, Version};
use crate::util::filter_guard::check_not_in_filter;

/// A tile's square without its border, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileOutline {
    /// Counter-clockwise from above.
    pub corners: [[f32; 3]; 4],
    /// The tile.
    pub tile: Tile,
}

/// One triangle of a tile mesh, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileTriangle {
    /// Counter-clockwise from the front.
    pub corners: [[f32; 3]; 3],
    /// Its area, before any slope test.
    pub area: u8,
}

impl World {
    /// The boxes of the tree over the objects that queries see, down to `max_depth`, each before those inside it.
    pub fn bvh_boxes(&self, max_depth: u32) -> Result<Vec<BvhBox>> {
        Ok(boxes_of(self.scene()?.view(), max_depth))
    }

    /// The tile that a position is over or under, whether or not it is active or has content.
    pub fn tile_at(&self, position: [f32; 3]) -> Result<Tile> {
        check_not_in_filter()?;
        if !Vec3::from(position).is_finite() {
            return Err(Error::invalid("holds a number that is not finite").about("position"));
        }
        Ok(self.grid.tile_at(self.grid.to_recast(position), self.origin()))
    }

    /// The tiles that were taken as added and not since as removed, in order, as level squares at `height`.
    pub fn tile_grid(&self, height: f32) -> Result<Vec<TileOutline>> {
        if !height.is_finite() {
            return Err(Error::invalid("is not finite").about("height"));
        }
        let (grid, width, origin) = (self.grid, self.grid.tile_width(), self.origin());
        let outline = |tile: Tile| {
            let low: DVec2 = tile.corner_in(origin, 1.0);
            let square = RecastRect { min: low * width, max: (low + 1.0) * width };
            let mut corners = level_corners(square, 0.0).map(|corner| grid.to_world(corner));
            corners.iter_mut().for_each(|corner| corner[grid.up_axis.index()] = height);
            TileOutline { corners, tile }
        };
        Ok(self.taken_tiles()?.into_iter().map(outline).collect())
    }

    /// The triangles of [`World::tile_mesh`], in its order.
    pub fn tile_triangles(&self, tile: Tile) -> Result<Vec<TileTriangle>> {
        let Some(mesh) = self.tile_mesh(tile)? else { return Ok(Vec::new()) };
        let corner = |vertex: i32| self.grid.to_world(RecastPoint(mesh.positions()[vertex as usize]));
        let triangles = mesh.triangles().iter().zip(mesh.areas());
        Ok(triangles.map(|(corners, &area)| TileTriangle { corners: corners.map(corner), area }).collect())
    }

    /// Writes one tile's mesh, or else every object that tiles are made from, as an OBJ file in Recast space.
    pub fn dump_obj(&self, only: Option<Tile>, path: impl AsRef<Path>) -> Result<()> {
        match only {
            Some(tile) => self.dump_tile(tile, path.as_ref()),
            None => self.dump_objects(path.as_ref()),
        }
    }

    fn dump_tile(&self, tile: Tile, path: &Path) -> Result<()> {
        let mesh = self.tile_mesh(tile)?.unwrap_or_else(|| TileMesh::empty(Version::default()).into());
        let vertices = mesh.positions().iter().copied().map(RecastPoint);
        let triangles = mesh.triangles().iter().map(|corners| corners.map(i32::cast_unsigned));
        ObjDump::write(path, "a tile mesh", |dump| {
            dump.add(format_args!("tile_{}_{}", tile.x, tile.y), vertices, triangles.zip(mesh.areas().iter().copied()))
        })
    }

    fn dump_objects(&self, path: &Path) -> Result<()> {
        // Copied, so that no edit waits for the disk.
        let mut sources: Vec<BuildSource> = self.state.read()?.objects.sources_in_tiles().cloned().collect();
        sources.retain(|source| !source.is_backdrop() && source.role != Role::AreaVolume);
        sources.sort_unstable_by_key(BuildSource::order);
        let origin: Tile = self.origin();
        ObjDump::write(path, "a world", |dump| {
            sources.iter().try_for_each(|source| dump_source(dump, self.grid, origin, source))
        })
    }
}

fn dump_source(dump: &mut ObjDump, grid: Grid, origin: Tile, source: &BuildSource) -> io::Result<()> {
    let Some(mesh) = &source.mesh else {
        let RecastPoint([_, level, _]) = grid.to_recast(source.bounds.min.into());
        let halves = [([0, 1, 2], source.area), ([0, 2, 3], source.area)];
        return dump.add(
            format_args!("water_{}", source.id),
            level_corners(source.footprint_in(grid, origin), level),
            halves,
        );
    };
    let affine = grid.pose_to_recast(source.as_posed(), origin).0;
    let place = |&vertex: &[f32; 3]| RecastPoint(affine.transform_point3(Vec3::from(vertex).into()).as_vec3().into());
    let mirrored = affine.matrix3.determinant() < 0.0;
    // These are not kept, so that a dump does not leave every mesh larger.
    let (positions, triangles) = with_shape!(mesh.shape(), shape => shape.arrays()).map_err(io::Error::other)?;
    let triangles = triangles
        .iter()
        .zip(0..)
        .map(|(&[a, b, c], index)| (if mirrored { [a, c, b] } else { [a, b, c] }, mesh.area_of(index, source.area)));
    dump.add(format_args!("object_{}", source.id), positions.iter().map(place), triangles)
}

/// Counter-clockwise from above.
fn level_corners(RecastRect { min, max }: RecastRect, y: f32) -> [RecastPoint; 4] {
    [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)].map(|(x, z)| RecastPoint([x as f32, y, z as f32]))
}
