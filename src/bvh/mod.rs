//! Eight-wide bounding volume trees: a static one over a mesh's triangles and a dynamic one over boxes.

mod boxes;
mod collapse;
mod dynamic;
mod flock;
mod node;
mod plumb;
mod probe;
mod split;
mod traverse;
mod triangles;

pub use boxes::BvhBox;
pub(crate) use dynamic::DynamicTree;
pub(crate) use flock::{FLOCK_SIZE, Flock, NestedFlock};
pub(crate) use node::{Block, LEAF, Node};
pub(crate) use plumb::Plumb;
pub(crate) use probe::Probe;
pub(crate) use traverse::TreeView;
pub(crate) use triangles::Bvh;
