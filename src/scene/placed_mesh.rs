//! What rays and clamps need to know of where a mesh stands. A bare mesh stands where it is.

use glam::{DAffine3, DMat2, DVec2, DVec3};

use crate::bvh::{TraversalRay, VerticalRay};
use crate::geometry::{Line, SolidCapsule, UpAxis, VerticalLine};
use crate::mesh::{Mesh, WALKABLE_AREA};
use crate::shape::{Corners, LocalClamp, Shape, in_f64, with_shape};

/// The transform of an upright mesh, as a map in plan and a map of heights.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    /// Where the mesh's origin is, in plan and in height.
    pub place: DVec2,
    pub level: f64,
    /// Takes an offset in plan into the mesh's space.
    pub to_mesh: DMat2,
    /// What a height of 1 becomes in the world.
    pub scale: f32,
}

/// A mesh as it stands in world space.
pub(crate) trait PlacedMesh {
    fn mesh(&self) -> &Mesh;
    fn id(&self) -> u64;
    fn area_of(&self, triangle: u32) -> u8;
    fn is_mirrored(&self) -> bool;
    /// Whether queries must test `round_capsule`, and not the mesh's triangles.
    fn is_round(&self) -> bool;
    /// In world space. Only for a round mesh.
    fn round_capsule(&self) -> SolidCapsule;
    fn to_world(&self, corners: Corners) -> [DVec3; 3];
    /// The offset of an object whose transform only moves it.
    fn as_translation(&self) -> Option<DVec3>;
    /// Only for an upright mesh. `None` if it is bare.
    fn stance(&self, up: UpAxis) -> Option<Stance>;
    /// Whether vertical lines cross the mesh at most once, and a lookup in its space finds where.
    fn is_single_layer(&self) -> bool;
    /// A world-space line in the mesh's space.
    fn local_ray(&self, line: &impl Line) -> TraversalRay;
    /// A vertical line in the mesh's space. `None` if it is not vertical there.
    fn local_vertical_ray<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) -> Option<LocalClamp>;
}

/// The short form of `to_world`, for a transform that only moves.
#[inline(always)]
pub(crate) fn translated(corners: Corners, offset: DVec3) -> [DVec3; 3] {
    let [a, b, c] = in_f64(corners);
    [a + offset, b + offset, c + offset]
}

impl PlacedMesh for Mesh {
    #[inline(always)]
    fn mesh(&self) -> &Mesh {
        self
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        0
    }

    #[inline(always)]
    fn area_of(&self, triangle: u32) -> u8 {
        self.area_of(triangle, WALKABLE_AREA)
    }

    #[inline(always)]
    fn is_mirrored(&self) -> bool {
        false
    }

    #[inline(always)]
    fn is_round(&self) -> bool {
        self.round_size().is_some()
    }

    fn round_capsule(&self) -> SolidCapsule {
        self.round_under(&DAffine3::IDENTITY)
    }

    #[inline(always)]
    fn to_world(&self, corners: Corners) -> [DVec3; 3] {
        in_f64(corners)
    }

    #[inline(always)]
    fn as_translation(&self) -> Option<DVec3> {
        None
    }

    #[inline(always)]
    fn stance(&self, _: UpAxis) -> Option<Stance> {
        None
    }

    #[inline(always)]
    fn is_single_layer(&self) -> bool {
        with_shape!(self.shape(), shape => shape.is_single_layer())
    }

    #[inline(always)]
    fn local_ray(&self, line: &impl Line) -> TraversalRay {
        TraversalRay::new(line)
    }

    #[inline(always)]
    fn local_vertical_ray<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) -> Option<LocalClamp> {
        Some((line.horizontal(), VerticalRay::new(line), VerticalLine::<Z_UP>::UP))
    }
}
