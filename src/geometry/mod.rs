//! Boxes, rays, triangles and transforms: pure functions.

mod aabb;
mod axis;
mod box_sweep;
mod collider;
mod convex;
mod crossing;
mod hull;
mod ray;
mod round;
mod shapes;
mod solid;
mod sweep;
mod transform;
mod triangle;
mod winding;

pub(crate) use aabb::Aabb;
pub use axis::UpAxis;
pub(crate) use collider::Collider;
pub(crate) use convex::Convex;
pub(crate) use crossing::{Crossing, Line, SlantedLine, VerticalLine};
pub(crate) use hull::convex_hull;
pub use ray::{Hit, Ray};
pub(crate) use ray::{check_position, is_ordinary_direction, is_within_limit};
pub(crate) use shapes::check_size;
pub use shapes::{BoxSweep, Capsule, CapsuleSweep, OrientedBox};
pub(crate) use solid::{SolidBox, SolidCapsule};
pub(crate) use sweep::Sweep;
pub(crate) use transform::Placement;
pub use transform::Transform;
#[cfg(feature = "navigator")]
pub(crate) use transform::moved;
pub(crate) use triangle::{Contact, Triangle};
