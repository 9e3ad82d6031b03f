//! Paths and the other navmesh queries, against plain geometry and against searches that share no code with ours.
#![cfg(feature = "navigator")]

mod calls;
mod known_faults;
mod level;
mod links;
mod long_paths;
mod oracle;
mod properties;
mod towns;
