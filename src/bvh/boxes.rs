//! A tree's boxes as a list, for a host to draw.

use std::borrow::Borrow;

use super::node::{LEAF, Node};
use super::traverse::WideTree;
use crate::geometry::Aabb;
use crate::util::simd::Portable;

/// One box of a bounding volume tree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BvhBox {
    /// The low corner.
    pub min: [f32; 3],
    /// The high corner.
    pub max: [f32; 3],
    /// 0 for the box round everything, and one more for each box that it is inside.
    pub depth: u32,
    /// Whether it holds triangles or an object, and no further boxes.
    pub is_leaf: bool,
}

/// A tree's boxes down to `max_depth`, each before those inside it.
pub(crate) fn boxes_of(tree: impl WideTree, max_depth: u32) -> Vec<BvhBox> {
    let mut boxes: Vec<BvhBox> = Vec::new();
    let mut waiting: Vec<(u32, Aabb, u32)> =
        vec![(tree.root(), tree.open::<Portable>(tree.root()).borrow().bounds(), 0)];
    while let Some((child, bounds, depth)) = waiting.pop() {
        let (Aabb { min, max }, is_leaf) = (bounds, child & LEAF != 0);
        if bounds.is_empty() {
            continue;
        }
        boxes.push(BvhBox { min: min.into(), max: max.into(), depth, is_leaf });
        if !is_leaf && depth < max_depth {
            let node: Node = *tree.open::<Portable>(child).borrow();
            waiting.extend((0..8).rev().map(|lane| (node.children[lane], node.child_bounds(lane), depth + 1)));
        }
    }
    boxes
}
