//! Paths and the other navmesh queries, against plain geometry and against searches that share no code with ours.
#![cfg(feature = "navigator")]

mod calls;
mod entry_points;
mod explanations;
mod fields;
mod fresh_paths;
mod jumps;
mod known_faults;
mod landmarks;
mod level;
mod links;
mod long_paths;
mod oracle;
mod properties;
mod real_levels;
mod towns;
mod welding;
mod wide_links;
