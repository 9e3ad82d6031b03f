//! The promises of docs/crowds.md, in scenes whose answers are known and in random ones.
#![cfg(feature = "navigator")]

mod features;
mod known_faults;
mod narrows;
mod planning;
mod properties;
mod saving;
mod scene;
