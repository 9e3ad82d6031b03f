//! The queries that a host makes on a navmesh, in world space.

mod aboard;
mod context;
mod distance_field;
mod field_region;
mod local;
mod options;
mod path_check;
mod paths;
mod random_point;

pub(crate) use self::context::off_navmesh;
pub use self::distance_field::{DistanceField, FieldSample};
pub use self::field_region::FieldTriangle;
pub use self::local::{NavmeshRayHit, NavmeshWall};
pub use self::options::PathOptions;
pub(crate) use self::options::SearchRange;
