//! The C API: pointers, statuses and panics, and no logic. cbindgen makes include/underfoot.h from this folder.
//!
//! Every export trusts what C cannot prove: a pointer that is not NULL points to what the header says.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

// The header follows this list: a section for each "Section:" line, and in it each file's declarations in their order.
// Blank lines keep rustfmt from sorting the files.

mod heap;
mod options;
mod pointers;

// Section: Statuses and versions
mod status;
mod version;

// Section: The log, the allocator and the profiler
mod loans;
mod log;
mod memory;
mod profiler;

// Section: Vectors, transforms and axes
mod types;

// Section: Meshes
mod mesh;
mod obj;
mod primitives;
mod saved_mesh;

// Section: Terrain
mod terrain;

// Section: Worlds and their objects
mod world;

// Section: Rays and clamps
mod query;

mod mesh_rays;
mod world_rays;

// Section: Sweeps, closest points and overlaps
mod shapes;

mod overlaps;

// Section: Characters
mod characters;

// Section: Options in a world's unit
mod units;

// Section: Tiles and water
mod tiles;
mod water;

// Section: Shifting the origin
mod origin;

// Section: Batches of edits
mod edit_batch;

// Section: Looking at a world
mod debug;

// Section: The navigator: tile stores
#[cfg(feature = "navigator")]
mod tile_store;

// Section: The navigator: settings, agents and jobs
#[cfg(feature = "navigator")]
mod navigator;

#[cfg(feature = "navigator")]
mod navigator_agents;

#[cfg(feature = "navigator")]
mod navigator_jobs;

// Section: The navigator: links, paths and other queries
#[cfg(feature = "navigator")]
mod navigator_links;

#[cfg(feature = "navigator")]
mod navigator_lists;

#[cfg(feature = "navigator")]
mod navigator_paths;

#[cfg(feature = "navigator")]
mod navigator_path_batch;

#[cfg(feature = "navigator")]
mod navigator_queries;

// Section: The navigator: why there is no navmesh, or no way
#[cfg(feature = "navigator")]
mod navigator_explanations;

// Section: The navigator: distance fields
#[cfg(feature = "navigator")]
mod distance_field;

// Section: The navigator: saved navmeshes
#[cfg(feature = "navigator")]
mod saved_navmesh;

// Section: The navigator: tiles for your own Detour, and statistics
#[cfg(feature = "navigator")]
mod navigator_tiles;

#[cfg(feature = "navigator")]
mod navigator_stats;

// Section: Crowds
#[cfg(feature = "navigator")]
mod crowd;

#[cfg(feature = "navigator")]
mod crowd_walkers;

#[cfg(feature = "navigator")]
mod crowd_bodies;
#[cfg(feature = "navigator")]
mod crowd_reports;

// Section: Agents and walkers in a world's unit
#[cfg(feature = "navigator")]
mod navigator_units;

#[cfg(test)]
mod tests;
