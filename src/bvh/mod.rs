//! Eight-wide bounding volume trees: a static one over a mesh's triangles and a dynamic one over boxes.

mod block;
mod boxes;
mod collapse;
mod dynamic;
mod faces;
mod node;
mod ray;
mod ray_stream;
mod refit;
mod saved;
mod split;
mod traverse;
mod triangles;
mod vertical_ray;
mod view;

pub(crate) use block::Block;
pub use boxes::BvhBox;
pub(crate) use boxes::boxes_of;
pub(crate) use dynamic::DynamicTree;
pub(crate) use node::{LEAF, Node};
pub(crate) use ray::{RaySegment, TraversalRay};
pub(crate) use ray_stream::{NestedRayStream, RayStream, STREAM_WIDTH};
pub(crate) use refit::BlockVertices;
pub(crate) use traverse::WideTree;
pub(crate) use triangles::{Bvh, area_normal};
pub(crate) use vertical_ray::VerticalRay;
pub(crate) use view::TreeView;
