//! Eight-wide bounding volume trees: a static one over a mesh's triangles and a dynamic one over boxes.

mod collapse;
mod dynamic;
mod node;
mod probe;
pub(crate) mod simd;
mod split;
pub(crate) mod storage;
mod traverse;
mod triangles;

pub(crate) use dynamic::DynamicTree;
pub(crate) use node::Node;
pub(crate) use probe::Probe;
pub(crate) use triangles::Bvh;
