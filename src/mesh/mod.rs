//! The mesh: immutable triangles, their BVH and their ground index.

pub(crate) mod batch;
mod crowd;
pub(crate) mod flock;
pub(crate) mod ground;
mod heightfield;
mod lone_clamp;
mod obj;
mod options;
mod primitives;
mod queries;
pub(crate) mod search;
#[cfg(test)]
mod tests;

use crate::bvh::{Bvh, BvhBox};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, UpAxis, check_position};
use crate::limits::{MAX_TRIANGLES, MAX_VERTICES};
use ground::GroundIndex;
pub(crate) use heightfield::sample_count;
pub use obj::ObjName;
pub(crate) use obj::seed_obj_parser;
pub use options::{Filter, MeshOptions, QueryOptions};

/// As a triangle's area: take the object's.
pub const AREA_OF_OBJECT: u8 = 255;
/// Recast's walkable area, which is also its highest.
pub(crate) const WALKABLE_AREA: u8 = 63;

/// Immutable triangles, ready for queries. Share one between objects with an `Arc`.
pub struct Mesh {
    bvh: Bvh,
    ground: Option<GroundIndex>,
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    areas: Option<Vec<u8>>,
    up_axis: UpAxis,
}

/// Refuses a mesh that is too large, before anything is allocated for it.
pub(crate) fn check_counts(vertex_count: usize, triangle_count: usize) -> Result<()> {
    if vertex_count > MAX_VERTICES {
        return Err(Error::limit(format!("{vertex_count} vertices are past the limit of {MAX_VERTICES}")));
    }
    if triangle_count > MAX_TRIANGLES {
        return Err(Error::limit(format!("{triangle_count} triangles are past the limit of {MAX_TRIANGLES}")));
    }
    Ok(())
}

impl Mesh {
    /// Builds a mesh from vertices and counter-clockwise triples of their indices.
    ///
    /// Zero-area triangles keep their place in the order and are never hit.
    pub fn new(mut positions: Vec<[f32; 3]>, mut triangles: Vec<[u32; 3]>, options: &MeshOptions) -> Result<Self> {
        check_counts(positions.len(), triangles.len())?;
        if triangles.is_empty() {
            return Err(Error::invalid("the mesh has no triangles"));
        }
        for (index, &position) in positions.iter().enumerate() {
            check_position(position.into()).map_err(|error| error.at("vertex", index))?;
        }
        if let Some(at) = triangles.as_flattened().iter().position(|&vertex| vertex as usize >= positions.len()) {
            let (vertex, count) = (triangles.as_flattened()[at], positions.len());
            return Err(
                Error::invalid(format!("index {vertex} is out of range for {count} vertices")).at("triangle", at / 3)
            );
        }
        positions.shrink_to_fit();
        triangles.shrink_to_fit();
        let bvh = Bvh::build(&positions, &triangles)?;
        let mut mesh = Self { bvh, ground: None, positions, triangles, areas: None, up_axis: options.up_axis };
        if options.ground_index {
            mesh.ground = GroundIndex::build(&mesh.bvh, mesh.up_axis)?;
        }
        Ok(mesh)
    }

    /// Gives each triangle an area: 0 (not walkable) to 63, or [`AREA_OF_OBJECT`].
    pub fn with_areas(self, areas: Vec<u8>) -> Result<Self> {
        if areas.len() != self.triangles.len() {
            return Err(Error::invalid(format!("{} areas for {} triangles", areas.len(), self.triangles.len())));
        }
        if let Some(index) = areas.iter().position(|&area| area > WALKABLE_AREA && area != AREA_OF_OBJECT) {
            return Err(Error::invalid(format!("area {} is above {WALKABLE_AREA}", areas[index])).at("triangle", index));
        }
        Ok(Self { areas: Some(areas), ..self })
    }

    /// The vertices.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Each triangle's vertex indices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Each triangle's area, if the mesh has them.
    pub fn areas(&self) -> Option<&[u8]> {
        self.areas.as_deref()
    }

    /// Which way is up in the mesh's own space.
    pub fn up_axis(&self) -> UpAxis {
        self.up_axis
    }

    /// All the memory that the mesh holds.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(self.positions())
            + size_of_val(self.triangles())
            + self.areas.as_ref().map_or(0, Vec::capacity)
            + self.bvh.memory_bytes()
            + self.ground_index_bytes()
    }

    /// The BVH's boxes down to `max_depth`, each before those inside it, for drawing.
    pub fn bvh_boxes(&self, max_depth: u32) -> Vec<BvhBox> {
        self.bvh.view().boxes(max_depth)
    }

    pub(crate) fn ground_index_bytes(&self) -> usize {
        self.ground.as_ref().map_or(0, GroundIndex::memory_bytes)
    }

    pub(crate) fn ground(&self) -> Option<&GroundIndex> {
        self.ground.as_ref()
    }

    pub(crate) fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// Holds every triangle that has an area, and is empty if none has.
    pub(crate) fn bounds(&self) -> &Aabb {
        self.bvh.bounds()
    }

    #[inline(always)]
    pub(crate) fn corners(&self, triangle: u32) -> [[f32; 3]; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// A triangle's own area wins, except that an object with area 0 is not walkable anywhere.
    pub(crate) fn area_of(&self, triangle: u32, object_area: u8) -> u8 {
        match self.areas().map(|areas| areas[triangle as usize]) {
            Some(own) if own != AREA_OF_OBJECT && object_area != 0 => own,
            _ => object_area,
        }
    }
}
