//! Safe wrappers round Recast and Detour. The C++ side is in `cpp/`.
//!
//! Recast and Detour check next to nothing, so each wrapper says what it trusts its caller to have checked.
#![allow(unsafe_code)]

mod memory;
mod navmesh;
mod polygon_mesh;
mod polygons;
mod search;
mod surface;
mod tile_data;
mod voxels;

pub(super) use navmesh::Navmesh;
pub(super) use polygon_mesh::{DetailMesh, Neighbour, PolygonMesh};
pub(super) use polygons::{MAX_TILE_VERTICES, Outlining, Polygon, Polygons};
pub(super) use search::{Ending, PolygonRef, PolygonView, Rules, Search, SearchMemory};
pub(super) use surface::{CellRect, MAX_FLOORS, Surface, Walker};
pub(super) use tile_data::{RecastLink, TileData, TileParts};
pub(super) use voxels::{FIELD_HEIGHT, SavedVoxels, Solid, Voxels, Water};
