//! Meshes that deform.

use super::{ClosedParts, Mesh, MeshOptions, check_positions};
use crate::error::{Error, Result};
use crate::shape::{AnyShape, Shape, TriangleMesh};
use crate::util::storage::{copied_vec, large_vec};

impl Mesh {
    /// A new mesh with the same triangles and areas, and new positions for all its vertices. It refits this mesh's tree,
    /// which is many times quicker than a build. What is closed in this mesh stays solid. It has no ground index.
    ///
    /// It builds instead if a triangle gains or loses all its area, or if vertices that were in one place part.
    pub fn with_positions(&self, positions: &[[f32; 3]]) -> Result<Self> {
        let shape: &TriangleMesh = self.deformable(positions.len())?;
        check_positions(positions)?;
        let mesh: Self = if let Some(shape) = shape.refitted(positions)? {
            let closed_parts = self.closed_parts().map(|parts| parts.within(shape.bounds())).transpose()?;
            let closed_parts: Option<ClosedParts> = closed_parts.flatten();
            Self { closed_parts, ..Self::of_shape(AnyShape::Triangles(shape), self.up_axis) }
        } else {
            let mut triangles: Vec<[u32; 3]> = large_vec(shape.triangle_count())?;
            triangles.extend(shape.triangles());
            let options = MeshOptions { up_axis: self.up_axis, ground_index: false, ..MeshOptions::default() };
            Self::new(copied_vec(positions)?, triangles, &options)?
        };
        Ok(Self { areas: self.areas.clone(), ..mesh })
    }

    /// Refuses a mesh of another kind, or with another number of vertices.
    pub(crate) fn deformable(&self, vertex_count: usize) -> Result<&TriangleMesh> {
        match &self.shape {
            AnyShape::Heightfield(_) => Err(Error::invalid("the mesh is a heightfield: give it new heights instead")),
            AnyShape::Triangles(_) if self.round.is_some() => Err(Error::invalid("a round capsule cannot deform")),
            AnyShape::Triangles(shape) if shape.vertex_count() != vertex_count => {
                Err(Error::invalid(format!("{vertex_count} positions for a mesh of {} vertices", shape.vertex_count())))
            }
            AnyShape::Triangles(shape) => Ok(shape),
        }
    }
}
