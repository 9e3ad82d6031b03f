//! The tree over one mesh's triangles.

use glam::{DVec3, Vec3, Vec3A};

use super::block::Block;
use super::collapse::collapse;
use super::node::Node;
use super::split::{BinaryTree, Primitive};
use super::view::TreeView;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::simd::prefetch_whole;
use crate::util::storage::large_vec;

/// A triangle's normal, as long as twice its area.
pub(crate) fn area_normal(corners: [[f32; 3]; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
    (b - a).cross(c - a)
}

/// An eight-wide SAH tree with blocks of eight triangles as leaves. Zero-area triangles are left out.
pub(crate) struct Bvh {
    pub(super) nodes: Vec<Node>,
    pub(super) blocks: Vec<Block>,
    pub(super) bounds: Aabb,
}

impl Bvh {
    /// Every index in `triangles` must be in range.
    pub fn build(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        let corners = |triangle: u32| triangles[triangle as usize].map(|vertex| positions[vertex as usize]);
        let mut primitives = large_vec(triangles.len())?;
        for triangle in 0..triangles.len() as u32 {
            if area_normal(corners(triangle)) != DVec3::ZERO {
                primitives.push(Primitive::new(&Aabb::of_triangle(corners(triangle).map(Vec3A::from)), triangle));
            }
        }
        if primitives.is_empty() {
            return Ok(Self { nodes: vec![Node::EMPTY], blocks: Vec::new(), bounds: Aabb::EMPTY });
        }
        let binary = BinaryTree::new(&mut primitives, corners)?;
        drop(primitives);
        let nodes: Vec<Node> = collapse(&binary.nodes)?;
        drop(binary.nodes);
        // Their number was not known in advance, so they move to an array with no room to spare.
        let mut blocks: Vec<Block> = large_vec(binary.blocks.len())?;
        blocks.extend_from_slice(&binary.blocks);
        Ok(Self { bounds: nodes[0].bounds(), nodes, blocks })
    }

    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    /// The leaves of [`Self::view`] index these. Neighbours here are neighbours in space.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    #[inline(always)]
    pub fn view(&self) -> TreeView<'_> {
        TreeView::new(&self.nodes, 0).with_leaves(&self.blocks)
    }

    /// Asks for a block's cache lines. Any number will do.
    #[inline(always)]
    pub fn prefetch_block(&self, index: u32) {
        prefetch_whole(self.blocks.as_ptr().wrapping_add(index as usize));
    }

    pub fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.blocks.capacity() * size_of::<Block>()
    }
}

#[cfg(test)]
impl Bvh {
    /// Checks the depth, that boxes are tight, and that each triangle with an area is in one block.
    pub fn validate(&self, positions: &[[f32; 3]], triangles: &[[u32; 3]]) {
        use super::node::LEAF;
        let corners = |triangle: u32| triangles[triangle as usize].map(|vertex| positions[vertex as usize]);
        let mut seen = vec![0; triangles.len()];
        let mut waiting = vec![(0, self.bounds, 1)];
        while let Some((child, bounds, depth)) = waiting.pop() {
            if child & LEAF == 0 {
                let node = &self.nodes[child as usize];
                assert!(depth <= super::split::MAX_DEPTH && node.bounds() == bounds);
                let children = (0..8).map(|lane| (node.children[lane], node.child_bounds(lane), depth + 1));
                waiting.extend(children.filter(|child| !child.1.is_empty()));
                continue;
            }
            let block = &self.blocks[(child & !LEAF) as usize];
            let mut tight = Aabb::EMPTY;
            for lane in block.lanes() {
                let triangle = block.triangles[lane];
                assert_eq!(block.corners(lane), corners(triangle));
                tight = tight.union(&Aabb::of_triangle(corners(triangle).map(Vec3A::from)));
                seen[triangle as usize] += 1;
            }
            assert_eq!(tight, bounds);
        }
        for (triangle, times) in seen.into_iter().enumerate() {
            let [a, b, c] = corners(triangle as u32).map(|corner| glam::Vec3::from(corner).as_dvec3());
            assert_eq!(times, i32::from((b - a).cross(c - a).length() > 0.0));
        }
    }
}
