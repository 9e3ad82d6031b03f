//! The queries that a host makes on a navmesh, in world space.

mod context;
mod local;
mod options;
mod path_check;
mod paths;
mod random_point;

pub(crate) use self::context::off_navmesh;
pub use self::local::{NavmeshRayHit, NavmeshWall};
pub use self::options::PathOptions;
pub(crate) use self::options::SearchRange;
