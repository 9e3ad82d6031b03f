//! Where a game's characters can stand and walk: collision queries and navmesh tiles on one copy of the geometry.
//!
//! Build a [`Mesh`], query it as it is, or place it in a world. The C API in `include/underfoot.h` wraps these types.

mod error;
mod limits;
mod log;

mod util;

mod geometry;

mod bvh;

mod shape;

mod mesh;

mod scene;

mod query;

mod tiles;

mod world;

#[cfg(feature = "navigator")]
mod navigator;

mod ffi;

#[cfg(test)]
mod testing;

pub use bvh::BvhBox;
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Capsule, CapsuleSweep, OrientedBox};
pub use geometry::{Hit, Ray, Transform, UpAxis};
pub use mesh::{AREA_OF_OBJECT, Mesh, MeshOptions, ObjName};
#[cfg(feature = "navigator")]
pub use navigator::{
    AgentOptions, BakeFailure, DetourParams, LinkOptions, Navigator, NavigatorOptions, NavigatorStats, NavmeshRayHit,
    NavmeshTriangle, Partition, PathCorner, PathOptions, PathStatus, PathSummary, PolyRefWidth,
};
pub use query::{CapsuleMove, Filter, Ground, GroundOptions, MoveOptions, MoveResult, QueryOptions, TouchedTriangle};
pub use tiles::{Tile, TileChange, TileChangeKind, TileMesh, TileWater, Version};
pub use world::{
    EditBatch, ObjectOptions, ObjectUsage, TileOutline, TileTriangle, WaterOptions, World, WorldOptions, WorldStats,
};
