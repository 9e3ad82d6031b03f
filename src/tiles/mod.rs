//! The tile manager: which navmesh tiles changed, and the geometry in each.

mod active_tiles;
mod changes;
mod contents;
mod cut;
mod focuses;
mod frames;
mod grid;
mod manager;
mod mesh_in_tile;
mod obj_dump;
#[cfg(feature = "navigator")]
mod objects_in_tile;
mod oscillation;
mod tile;
mod tile_map;
mod tile_mesh;
mod union;
mod volume;

pub(crate) use crate::util::storage::table_bytes;
pub(crate) use changes::ChangeSet;
pub use changes::{TileChange, TileChangeKind};
pub(crate) use contents::{BuildSource, Role};
pub(crate) use focuses::Focuses;
#[cfg(feature = "navigator")]
pub(crate) use frames::MAX_BAKED_CELLS;
pub(crate) use frames::{Pose, SharedOrigin};
pub(crate) use grid::{Grid, RecastPoint, RecastRect};
pub(crate) use manager::{Fetch, Revision, TileManager, focus_reach};
#[cfg(feature = "navigator")]
pub(crate) use mesh_in_tile::{Polygon, clip};
pub(crate) use obj_dump::ObjDump;
#[cfg(feature = "navigator")]
pub(crate) use objects_in_tile::ObjectInTile;
pub(crate) use tile::TileRect;
pub use tile::{Tile, Version};
pub(crate) use tile_map::TileMap;
pub use tile_mesh::{TileMesh, TileWater};
pub(crate) use volume::TileVolume;
#[cfg(feature = "navigator")]
pub(crate) use volume::VolumeEffect;
