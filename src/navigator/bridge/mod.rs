//! Safe wrappers round Recast, and round Detour's tile builder. The C++ side is in `cpp/`.
//!
//! Recast and Detour check next to nothing, so each wrapper says what it trusts its caller to have checked.
#![allow(unsafe_code)]

mod memory;
mod polygon_mesh;
mod polygons;
mod saved_tile;
mod surface;
mod tile_data;
mod tile_layout;
mod tile_links;
mod voxels;

pub(super) use polygon_mesh::{DetailMesh, Neighbour, PolygonMesh};
pub(super) use polygons::{MAX_TILE_VERTICES, Outlining, Polygon, Polygons};
pub(super) use surface::{CellRect, MAX_FLOORS, MAX_WALKABLE_VOXELS, Surface, Walker, check_voxel_count};
pub(super) use tile_data::{TileData, TileParts};
pub(super) use tile_layout::{Across, RecastLink, Sections};
pub(super) use voxels::{FIELD_HEIGHT, SavedVoxels, Solid, Voxels, Water};
