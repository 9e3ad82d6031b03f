//! What rays and clamps need to know of where a mesh stands. A bare mesh stands where it is.

use glam::{DVec2, DVec3};

use crate::bvh::{TraversalRay, VerticalRay};
use crate::geometry::{Line, UpAxis, VerticalLine};
use crate::mesh::{Mesh, WALKABLE_AREA};
use crate::shape::{Corners, in_f64};

/// A mesh as it stands in world space.
pub(crate) trait PlacedMesh {
    fn mesh(&self) -> &Mesh;
    fn id(&self) -> u64;
    fn area_of(&self, triangle: u32) -> u8;
    fn is_mirrored(&self) -> bool;
    fn to_world(&self, corners: Corners) -> [DVec3; 3];
    /// A world-space line in the mesh's space.
    fn local_ray(&self, line: &impl Line) -> TraversalRay;
    /// A vertical line in the mesh's space: its point in plan, its ray, and which way is up there. `None` if the line
    /// is not vertical in that space.
    fn local_vertical_ray<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) -> Option<(DVec2, VerticalRay, UpAxis)>;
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
    fn to_world(&self, corners: Corners) -> [DVec3; 3] {
        in_f64(corners)
    }

    #[inline(always)]
    fn local_ray(&self, line: &impl Line) -> TraversalRay {
        TraversalRay::new(line)
    }

    #[inline(always)]
    fn local_vertical_ray<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) -> Option<(DVec2, VerticalRay, UpAxis)> {
        Some((line.horizontal(), VerticalRay::new(line), VerticalLine::<Z_UP>::UP))
    }
}
