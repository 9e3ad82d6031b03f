//! Runs the built command on small files that each test makes.

mod bake;
mod check;
mod gltf;
mod support;
mod usage;
