//! Limits that several modules share. docs/limits.md states them all.

/// The largest magnitude of a coordinate, in mesh space or world space. The f32 kernels cannot overflow below it.
pub(crate) const MAX_COORDINATE: f32 = 1e10;
/// Triangles in one mesh.
pub(crate) const MAX_TRIANGLES: usize = 1 << 27;
/// Vertices in one mesh.
pub(crate) const MAX_VERTICES: usize = 1 << 28;
/// Objects in one world.
pub(crate) const MAX_OBJECTS: usize = 1 << 24;
/// The largest entry of a transform's 3x3 part, and of its inverse.
pub(crate) const MAX_SCALE: f64 = 1e12;
