//! Where a game's characters can stand and walk: collision queries and navmesh tiles on one copy of the geometry.
//!
//! Build a [`Mesh`], query it as it is, or place it in a world. The C API in `include/underfoot.h` wraps these types.
//!
//! ```
//! use std::sync::Arc;
//! use underfoot::{Hit, Mesh, QueryOptions, Ray, Transform, World};
//!
//! // A floor at height 3, with a crate on it.
//! let floor = Arc::new(Mesh::plane([20.0, 20.0], &Default::default())?);
//! let cube = Arc::new(Mesh::cuboid([1.0; 3], &Default::default())?);
//! let world = World::new(&Default::default())?;
//! world.add_object(1, floor, &Transform::from_translation([0.0, 3.0, 0.0]), &Default::default())?;
//! world.add_object(2, cube, &Transform::from_translation([5.0, 4.0, 5.0]), &Default::default())?;
//!
//! // Put two characters on the ground, looking from 2 above them to 2 below.
//! let mut hits = [Hit::MISS; 2];
//! world.clamp(&[[-5.0, 4.0, 5.0], [5.0, 4.0, 5.0]], 2.0, 2.0, &QueryOptions::default(), &mut hits)?;
//! assert_eq!(hits.map(|hit| (hit.object, hit.position[1])), [(1, 3.0), (2, 5.0)]);
//!
//! // The crate blocks a line of sight.
//! let sight = Ray { origin: [-5.0, 4.5, 5.0], direction: [1.0, 0.0, 0.0], max_distance: 20.0 };
//! let mut blocked = [false];
//! world.occluded(&[sight], &QueryOptions::default(), &mut blocked)?;
//! assert!(blocked[0]);
//! # Ok::<(), underfoot::Error>(())
//! ```
//!
//! Warnings and errors that no result can carry go to the [`log`](::log) crate, with the target `underfoot`.

// See clippy.toml.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod error;
mod limits;
mod log;

mod util;

mod profiler;

mod saved;

mod geometry;

mod bvh;

mod shape;

mod mesh;

mod scene;

mod query;

mod tiles;

mod world;

#[cfg(feature = "navigator")]
mod navmesh;

#[cfg(feature = "navigator")]
mod bake;

#[cfg(feature = "navigator")]
mod navigator;

#[cfg(feature = "navigator")]
mod explain;

#[cfg(feature = "navigator")]
mod crowd;

mod ffi;

#[cfg(test)]
mod testing;

#[cfg(feature = "navigator")]
pub use bake::Partition;
pub use bvh::BvhBox;
#[cfg(feature = "navigator")]
pub use crowd::{
    Avoidance, Crowd, CrowdBody, CrowdOptions, CrowdStats, MAX_BODY_CORNERS, Walker, WalkerOptions, WalkerState,
};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "navigator")]
pub use explain::{Explanation, Reason};
pub use geometry::{BoxSweep, Capsule, CapsuleSweep, OrientedBox};
pub use geometry::{Hit, Ray, Transform, UpAxis};
pub use mesh::{AREA_OF_OBJECT, Mesh, MeshOptions, ObjName};
#[cfg(feature = "navigator")]
pub use navigator::{
    BakeFailure, Navigator, NavigatorOptions, NavigatorStats, PendingWork, TileStore, merge_tile_stores,
};
#[cfg(feature = "navigator")]
pub use navmesh::{
    AgentOptions, DROP_LINK, DetourParams, DistanceField, FieldSample, FieldTriangle, FoundPath, JUMP_LINK,
    LinkOptions, LinkState, NavmeshIsland, NavmeshLink, NavmeshRayHit, NavmeshSet, NavmeshTriangle, NavmeshWall,
    PathCorner, PathOptions, PathRequest, PathStatus, PathSummary, PolyRefWidth, WeldedMesh,
};
pub use profiler::{Profiler, set_profiler};
pub use query::{
    CapsuleMove, Character, CharacterResult, Filter, Ground, GroundOptions, MoveOptions, MoveResult, QueryOptions,
    TouchedTriangle,
};
pub use shape::{Diagonal, GridRect};
pub use tiles::{Tile, TileChange, TileChangeKind, TileMesh, TileWater, Version};
pub use world::{
    EditBatch, ObjectOptions, ObjectUsage, TileOutline, TileTriangle, WaterOptions, World, WorldOptions, WorldStats,
};
