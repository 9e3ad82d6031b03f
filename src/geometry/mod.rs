//! Boxes, rays, triangles and transforms: pure functions.

mod aabb;
mod axis;
mod crossing;
mod ray;
mod shapes;
mod solid;
mod sweep;
mod transform;
mod triangle;

pub(crate) use aabb::Aabb;
pub use axis::UpAxis;
pub(crate) use crossing::{Crossing, Line, SlantedLine, VerticalLine};
pub use ray::{Hit, Ray};
pub(crate) use ray::{check_position, is_ordinary_direction, is_within_limit};
pub(crate) use shapes::check_size;
pub use shapes::{Capsule, CapsuleSweep, OrientedBox};
pub(crate) use solid::{SolidBox, SolidCapsule};
pub(crate) use sweep::Sweep;
pub(crate) use transform::Placement;
pub use transform::Transform;
pub(crate) use triangle::{Contact, Triangle};
