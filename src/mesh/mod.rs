//! The mesh: the handle for every kind of shape, and the ways to make one.

mod closed_parts;
mod deforming;
mod heightfield;
mod obj;
mod primitives;
mod round;
mod saved;

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::bvh::BvhBox;
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Transform, UpAxis, check_position};
use crate::limits::{MAX_COORDINATE, MAX_TRIANGLES, MAX_VERTICES};
use crate::shape::{AnyShape, Arrays, Diagonal, Shape, TriangleMesh, with_shape};
pub(crate) use closed_parts::{ClosedParts, Interior};
pub(crate) use heightfield::sample_count;
pub use obj::ObjName;
pub(crate) use obj::seed_obj_parser;
pub(crate) use primitives::check_hull_count;
use round::RoundSize;

/// As a triangle's area: take the object's.
pub const AREA_OF_OBJECT: u8 = 255;
/// Recast's walkable area, which is also its highest.
pub(crate) const WALKABLE_AREA: u8 = 63;

/// How to build a mesh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshOptions {
    /// Which way is up in the mesh's own space. Vertices are never converted.
    pub up_axis: UpAxis,
    /// Whether to build the index that makes clamps several times faster. Answers are the same without it. A
    /// heightfield needs none, and ignores this.
    pub ground_index: bool,
    /// How a heightfield's cells are cut into triangles. Other meshes ignore it.
    pub diagonal: Diagonal,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { up_axis: UpAxis::Y, ground_index: true, diagonal: Diagonal::Main }
    }
}

/// Immutable triangles, ready for queries. Share one between objects with an `Arc`.
pub struct Mesh {
    shape: AnyShape,
    /// The edits of a terrain share these.
    areas: Option<Arc<Vec<u8>>>,
    up_axis: UpAxis,
    /// Whether it is a plane or a round shape, which the up axis turned as it was made. This is not saved.
    stands_on_axis: bool,
    /// If set, queries see this and not the triangles.
    round: Option<RoundSize>,
    closed_parts: Option<ClosedParts>,
    /// Set once someone has asked for them.
    arrays: OnceLock<Arrays>,
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Mesh");
        fields.field("triangles", &self.triangle_count()).field("bounds", &self.bounds());
        fields.field("up_axis", &self.up_axis).finish_non_exhaustive()
    }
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

fn check_positions(positions: &[[f32; 3]]) -> Result<()> {
    // With no early exit, the compiler tests several at once.
    if positions.as_flattened().iter().fold(true, |all, at| all & (at.abs() <= MAX_COORDINATE)) {
        return Ok(());
    }
    let check = |(index, &at): (usize, &[f32; 3])| check_position(at.into()).map_err(|error| error.at("vertex", index));
    positions.iter().enumerate().try_for_each(check)
}

impl Mesh {
    /// Builds a mesh from vertices and counter-clockwise triples of their indices.
    ///
    /// Zero-area triangles keep their place in the order and are never hit.
    pub fn new(positions: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>, options: &MeshOptions) -> Result<Self> {
        check_counts(positions.len(), triangles.len())?;
        if triangles.is_empty() {
            return Err(Error::invalid("the mesh has no triangles"));
        }
        check_positions(&positions)?;
        if let Some(at) = triangles.as_flattened().iter().position(|&vertex| vertex as usize >= positions.len()) {
            let (vertex, count) = (triangles.as_flattened()[at], positions.len());
            return Err(
                Error::invalid(format!("index {vertex} is out of range for {count} vertices")).at("triangle", at / 3)
            );
        }
        let shape = TriangleMesh::new(&positions, triangles, options.ground_index.then_some(options.up_axis))?;
        let closed_parts: Option<ClosedParts> = ClosedParts::find(&shape, &positions)?;
        Ok(Self { closed_parts, ..Self::of_shape(AnyShape::Triangles(shape), options.up_axis) })
    }

    fn of_shape(shape: AnyShape, up_axis: UpAxis) -> Self {
        Self {
            shape,
            areas: None,
            up_axis,
            stands_on_axis: false,
            round: None,
            closed_parts: None,
            arrays: OnceLock::new(),
        }
    }

    /// Gives each triangle an area: 0 (not walkable) to 63, or [`AREA_OF_OBJECT`].
    pub fn with_areas(self, areas: Vec<u8>) -> Result<Self> {
        if areas.len() != self.triangle_count() {
            return Err(Error::invalid(format!("{} areas for {} triangles", areas.len(), self.triangle_count())));
        }
        if let Some(index) = areas.iter().position(|&area| area > WALKABLE_AREA && area != AREA_OF_OBJECT) {
            return Err(Error::invalid(format!("area {} is above {WALKABLE_AREA}", areas[index])).at("triangle", index));
        }
        Ok(Self { areas: Some(Arc::new(areas)), ..self })
    }

    /// The vertices. The mesh makes this array and that of its triangles when first asked, and then keeps them. That
    /// panics if memory runs out.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.arrays().expect("there is memory for the mesh's arrays").0
    }

    /// Each triangle's vertex indices. A hole's triangles have one vertex three times.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.arrays().expect("there is memory for the mesh's arrays").1
    }

    pub(crate) fn arrays(&self) -> Result<&Arrays> {
        if let Some(arrays) = self.arrays.get() {
            return Ok(arrays);
        }
        let arrays: Arrays = with_shape!(&self.shape, shape => shape.arrays())?;
        Ok(self.arrays.get_or_init(|| arrays))
    }

    /// Each triangle's area, if the mesh has them.
    pub fn areas(&self) -> Option<&[u8]> {
        self.areas.as_deref().map(Vec::as_slice)
    }

    /// Whether a triangle is a face of a part that is closed and faces outwards, and so is solid.
    pub fn is_in_closed_part(&self, triangle: u32) -> bool {
        (triangle as usize) < self.triangle_count() && self.closed_parts().is_some_and(|parts| parts.has(triangle))
    }

    /// Which way is up in the mesh's own space.
    pub fn up_axis(&self) -> UpAxis {
        self.up_axis
    }

    /// The low and high corners of the box round the mesh, in its own space. Triangles with no area do not count, and
    /// a mesh with no others gives `None`. A heightfield's holes do count.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let bounds: &Aabb = self.aabb();
        (!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()])
    }

    /// All the memory that the mesh holds.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.closed_parts.as_ref().map_or(0, ClosedParts::memory_bytes)
            + self.areas.as_deref().map_or(0, Vec::capacity)
            + self
                .arrays
                .get()
                .map_or(0, |(positions, triangles)| size_of_val(&**positions) + size_of_val(&**triangles))
            + with_shape!(&self.shape, shape => shape.memory_bytes())
    }

    /// The BVH's boxes down to `max_depth`, each before those inside it, for drawing.
    pub fn bvh_boxes(&self, max_depth: u32) -> Vec<BvhBox> {
        with_shape!(&self.shape, shape => shape.boxes(max_depth))
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &AnyShape {
        &self.shape
    }

    #[inline(always)]
    pub(crate) fn closed_parts(&self) -> Option<&ClosedParts> {
        self.closed_parts.as_ref()
    }

    /// Refuses a mesh that would lie on its side because it was not told the world's axis.
    ///
    /// Vertices that the host gave are where it put them, so those are right on any axis. So is a mesh whose transform
    /// turns it, and a round shape that was laid along Z on purpose.
    pub(crate) fn check_axis(&self, transform: &Transform, world_up: UpAxis) -> Result<()> {
        let is_terrain: bool = matches!(self.shape, AnyShape::Heightfield(_));
        let is_turned: bool = [0, world_up.across()].iter().any(|&axis| transform.rows[axis][world_up.index()] != 0.0);
        if self.up_axis == world_up || is_turned || !(is_terrain || (self.stands_on_axis && self.up_axis == UpAxis::Y))
        {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the mesh would lie on its side: its up_axis is {:?} and the world's is {world_up:?}. Make it with the world's \
             axis, or turn it by its transform",
            self.up_axis
        )))
    }

    pub(crate) fn triangle_count(&self) -> usize {
        with_shape!(&self.shape, shape => shape.triangle_count())
    }

    pub(crate) fn ground_index_bytes(&self) -> usize {
        with_shape!(&self.shape, shape => shape.ground_index_bytes())
    }

    /// Holds every triangle that has an area, and is empty if none has.
    #[inline(always)]
    pub(crate) fn aabb(&self) -> &Aabb {
        with_shape!(&self.shape, shape => shape.bounds())
    }

    /// A triangle's own area wins, except that an object with area 0 is not walkable anywhere.
    pub(crate) fn area_of(&self, triangle: u32, object_area: u8) -> u8 {
        match self.areas().map(|areas| areas[triangle as usize]) {
            Some(own) if own != AREA_OF_OBJECT && object_area != 0 => own,
            _ => object_area,
        }
    }
}
