//! Reads a level's file and sizes it up. The command and the viewer share it, so it uses no files and no threads.
//!
//! Warnings go to the `log` crate.

mod error;
mod gltf;
mod guess;
mod islands;
mod level;
mod object;
mod ranking;
mod reading;
mod sampling;
mod units;
mod words;

pub use error::Error;
pub use gltf::pack as pack_glb;
pub use guess::{Guess, guess};
pub use islands::{Island, area_of, find_islands, island_colour};
pub use level::Level;
pub use object::{Object, mesh_options};
pub use reading::{ReadOptions, Sibling, read};
pub use sampling::places_on;
pub use units::{UNITS, Unit};
pub use words::{counted, describe, grouped, point};
