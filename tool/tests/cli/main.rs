//! Runs the built command on small files that each test makes.

mod bake;
mod check;
mod explaining;
mod exporters;
mod gltf;
mod support;
mod usage;
