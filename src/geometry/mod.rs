//! Boxes, rays, triangles and transforms: pure functions.

mod aabb;
mod axis;
mod crossing;
mod ray;
mod transform;

pub(crate) use aabb::Aabb;
pub use axis::UpAxis;
pub(crate) use crossing::{Crossing, Line, PlumbLine, SlantedLine};
pub use ray::{Hit, Ray};
pub(crate) use ray::{check_position, is_within_limit};
pub(crate) use transform::Placement;
pub use transform::Transform;
