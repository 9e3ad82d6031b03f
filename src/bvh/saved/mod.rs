//! A mesh's tree as saved data.
//!
//! Only the builder's choices are saved: the shape of the tree, and which triangles share a block. Loading makes the
//! children's indices, the blocks' vertices and every box again. So no bytes can give a tree that has a cycle, that
//! points outside its arrays or whose boxes miss a triangle, which is what the traversals rely on.

mod blocks;

use bytemuck::{Pod, Zeroable};

use self::blocks::{BlockLoader, SavedBlock};
use super::node::{LEAF, Node};
use super::split::MAX_DEPTH;
use super::triangles::Bvh;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::saved::{Array, Reader, Writer, require};
use crate::util::storage::large_vec;

/// Nodes and blocks are saved depth first, which is also the order of the blocks in memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedNode {
    child_count: u8,
    /// A bit for each child that is a block.
    leaves: u8,
}

struct TreeLoader<'a, Index> {
    saved_nodes: Array<'a, SavedNode>,
    nodes_read: usize,
    nodes: Vec<Node>,
    blocks: BlockLoader<'a, Index>,
}

impl Bvh {
    pub fn save(&self, writer: &mut Writer<'_>) {
        writer.put(self.nodes.len() as u32);
        if let Some(bytes) = writer.room(self.nodes.len() * size_of::<SavedNode>()) {
            self.save_subtree(0, &mut bytemuck::cast_slice_mut(bytes).iter_mut());
        }
        writer.put(self.blocks.len() as u32);
        if let Some(bytes) = writer.room(self.blocks.len() * size_of::<SavedBlock>()) {
            for (bytes, block) in bytes.chunks_exact_mut(size_of::<SavedBlock>()).zip(&self.blocks) {
                bytes.copy_from_slice(bytemuck::bytes_of(&SavedBlock::of(block)));
            }
        }
    }

    fn save_subtree(&self, index: u32, saved: &mut std::slice::IterMut<'_, SavedNode>) {
        let node: &Node = &self.nodes[index as usize];
        let children: &[u32] = &node.children[..(0..8).filter(|&lane| !node.child_bounds(lane).is_empty()).count()];
        let leaves: u8 = children.iter().rfold(0, |bits, child| bits << 1 | u8::from(child & LEAF != 0));
        *saved.next().expect("each node has one parent") = SavedNode { child_count: children.len() as u8, leaves };
        children.iter().filter(|&&child| child & LEAF == 0).for_each(|&child| self.save_subtree(child, saved));
    }

    /// The positions must be within the coordinate limit, and every index in `triangles` in range. Also gives, for each
    /// vertex, whether it is in a block.
    pub fn load<Index: Copy + Into<u32>>(
        reader: &mut Reader<'_>,
        positions: Array<'_, [f32; 3]>,
        triangles: &[[Index; 3]],
    ) -> Result<(Self, Vec<bool>)> {
        let saved_nodes: Array<'_, SavedNode> = reader.take_list()?;
        let saved_blocks: Array<'_, SavedBlock> = reader.take_list()?;
        // Only a root can have fewer than two children.
        require((1..=saved_blocks.len().max(1)).contains(&saved_nodes.len()), "its tree has a false count of nodes")?;
        let blocks: BlockLoader<'_, Index> = BlockLoader::new(saved_blocks, positions, triangles)?;
        let mut loader = TreeLoader { saved_nodes, nodes_read: 0, nodes: large_vec(saved_nodes.len())?, blocks };
        loader.nodes.push(Node::EMPTY);
        let bounds: Aabb = loader.load_subtree(0, 1)?;
        require(loader.nodes_read == saved_nodes.len(), "a node is not in its tree")?;
        let (blocks, is_held) = loader.blocks.finish()?;
        Ok((Self { nodes: loader.nodes, blocks, bounds }, is_held))
    }
}

impl<Index: Copy + Into<u32>> TreeLoader<'_, Index> {
    /// Fills `nodes[slot]`, and gives its box. As in a build, siblings lie side by side in memory.
    fn load_subtree(&mut self, slot: usize, depth: usize) -> Result<Aabb> {
        require(depth <= MAX_DEPTH, "its tree is too deep")?;
        let SavedNode { child_count, leaves } = self.saved_nodes.at(self.nodes_read);
        self.nodes_read += 1;
        let is_sound: bool = child_count <= 8 && u32::from(leaves) >> child_count == 0;
        require(is_sound && (child_count >= 2 || slot == 0), "a node has a false count of children")?;
        let mut next_node: usize = self.nodes.len();
        let node_count: usize = next_node + usize::from(child_count) - leaves.count_ones() as usize;
        require(node_count <= self.saved_nodes.len(), "its tree has more nodes than it says")?;
        self.nodes.resize(node_count, Node::EMPTY);

        let mut bounds: Aabb = Aabb::EMPTY;
        for lane in 0..usize::from(child_count) {
            let (child, child_bounds): (u32, Aabb) = if leaves >> lane & 1 != 0 {
                self.blocks.next().map(|(block, bounds)| (LEAF | block, bounds))?
            } else {
                next_node += 1;
                (next_node as u32 - 1, self.load_subtree(next_node - 1, depth + 1)?)
            };
            self.nodes[slot].children[lane] = child;
            self.nodes[slot].set_child_bounds(lane, &child_bounds);
            bounds = bounds.union(&child_bounds);
        }
        Ok(bounds)
    }
}
