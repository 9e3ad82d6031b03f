//! Boxes, rays, triangles and transforms: pure functions.

mod aabb;
mod axis;
mod transform;

pub(crate) use aabb::Aabb;
pub use axis::UpAxis;
pub(crate) use transform::Placement;
pub use transform::Transform;
