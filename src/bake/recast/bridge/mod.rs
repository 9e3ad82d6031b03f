//! Safe wrappers round Recast. The C++ side is in `../cpp`.
//!
//! Recast checks next to nothing, so each wrapper says what it trusts its caller to have checked.
#![allow(unsafe_code)]

mod memory;
mod polygons;
mod surface;
mod voxels;

pub(super) use polygons::{Outlining, Polygon, Polygons};
pub(super) use surface::{AgentCells, CellRect, MAX_WALKABLE_VOXELS, Surface, check_voxel_count};
pub(super) use voxels::{FIELD_HEIGHT, SavedVoxels, Solid, Voxels, Water};
