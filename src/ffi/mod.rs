//! The C API: pointers, statuses and panics, and no logic. cbindgen makes include/underfoot.h from this folder.
//!
//! Every export trusts what C cannot prove: a pointer that is not NULL points to what the header says.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

// The header lists declarations in this order, so blank lines keep rustfmt from sorting them.
mod status;
mod version;

mod heap;
mod log;
mod memory;

mod options;
mod pointers;

mod types;

mod query;

mod mesh;
mod obj;
mod primitives;

mod mesh_rays;

mod world;

mod world_rays;

mod shapes;

mod overlaps;

mod characters;

mod tiles;
mod water;

mod edit_batch;

mod debug;

#[cfg(feature = "navigator")]
mod navigator;

#[cfg(feature = "navigator")]
mod navigator_agents;

#[cfg(feature = "navigator")]
mod navigator_jobs;

#[cfg(feature = "navigator")]
mod navigator_links;

#[cfg(feature = "navigator")]
mod navigator_paths;

#[cfg(feature = "navigator")]
mod navigator_queries;

#[cfg(feature = "navigator")]
mod navigator_tiles;

#[cfg(feature = "navigator")]
mod navigator_stats;

#[cfg(test)]
mod tests;
