//! From one tile mesh to one agent's navmesh tile, as a pure function.
//!
//! The bytes depend on the input alone. What an earlier bake has left only decides how much work is done again.

mod adaptive;
mod column_heights;
mod detour_tile;
mod jumps;
mod keys;
mod options;
mod polygon_mesh;
#[cfg(feature = "recast")]
mod recast;
mod settings;
mod tile_bake;
mod triangulation;
mod volumes;

#[cfg(test)]
mod revision_test;
#[cfg(test)]
pub(crate) mod test_levels;

pub(crate) use self::adaptive::AdaptiveSettings;
pub(crate) use self::jumps::{Leap, find_leaps};
pub(crate) use self::keys::Keys;
pub(crate) use self::options::BakeOptions;
pub use self::options::Partition;
pub(crate) use self::settings::BakeSettings;
pub(crate) use self::tile_bake::{BakedTile, StaticPart, TileBake};
