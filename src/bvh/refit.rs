//! Gives a mesh's tree new vertices. Its blocks keep their triangles and its nodes their children.

use glam::{Mat4, Vec3A};

use super::block::{Block, VERTICES, slot_of};
use super::faces::check_areas_and_mark_walls;
use super::node::{LEAF, Node};
use super::triangles::Bvh;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::simd::{Kernel, Lanes, dispatch};
use crate::util::storage::{copied_vec, filled_vec, large_vec};

/// How many blocks get their vertices before any is checked. A load just after the stores that make it would stall.
const GROUP: usize = 16;

/// Which of the mesh's vertices each of a block's is. One that no triangle uses repeats another.
pub(crate) type BlockVertices = [u32; VERTICES];

struct Refit<'a> {
    before: &'a [Block],
    vertices: &'a [BlockVertices],
    positions: &'a [[f32; 3]],
    blocks: &'a mut Vec<Block>,
    bounds: &'a mut Vec<Aabb>,
}

impl Kernel for Refit<'_> {
    /// Whether every triangle still has an area.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        for (before, vertices) in self.before.chunks(GROUP).zip(self.vertices.chunks(GROUP)) {
            let first: usize = self.blocks.len();
            for (before, vertices) in before.iter().zip(vertices) {
                let (mut rows, mut bounds) = ([[0.0; VERTICES]; 3], Aabb::EMPTY);
                for slot in [0, 4, 8] {
                    let at = |step: usize| Vec3A::from(self.positions[vertices[slot + step] as usize]);
                    let (a, b, c, d) = (at(0), at(1), at(2), at(3));
                    bounds = bounds.union(&Aabb { min: a.min(b).min(c.min(d)), max: a.max(b).max(c.max(d)) });
                    let axes: Mat4 =
                        Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0)).transpose();
                    axes.x_axis.write_to_slice(&mut rows[0][slot..]);
                    axes.y_axis.write_to_slice(&mut rows[1][slot..]);
                    axes.z_axis.write_to_slice(&mut rows[2][slot..]);
                }
                self.blocks.push(Block { vertices: rows, ..*before });
                self.bounds.push(bounds);
            }
            for block in &mut self.blocks[first..] {
                if !check_areas_and_mark_walls::<L>(block, !L::top_bits(&block.triangles) & 0xff) {
                    return false;
                }
            }
        }
        true
    }
}

impl Bvh {
    pub fn block_vertices(&self, vertex_indices: impl Fn(u32) -> [u32; 3]) -> Result<Vec<BlockVertices>> {
        let mut all: Vec<BlockVertices> = large_vec(self.blocks.len())?;
        all.extend(self.blocks.iter().map(|block| {
            let mut vertices: BlockVertices = [vertex_indices(block.triangles[0])[0]; VERTICES];
            for lane in block.lanes() {
                for (corner, vertex) in vertex_indices(block.triangles[lane]).into_iter().enumerate() {
                    vertices[slot_of(block.words[lane], corner)] = vertex;
                }
            }
            vertices
        }));
        Ok(all)
    }

    /// `None` if a triangle has lost its area. Corners that share a block's vertex must still be in one place.
    pub fn refitted(&self, vertices: &[BlockVertices], positions: &[[f32; 3]]) -> Result<Option<Self>> {
        let (mut blocks, mut bounds) = (large_vec(self.blocks.len())?, large_vec(self.blocks.len())?);
        if !dispatch(Refit { before: &self.blocks, vertices, positions, blocks: &mut blocks, bounds: &mut bounds }) {
            return Ok(None);
        }
        let mut nodes: Vec<Node> = copied_vec(&self.nodes)?;
        let mut node_bounds: Vec<Aabb> = filled_vec(nodes.len(), Aabb::EMPTY)?;
        // Every node comes before its children, and its children fill its first lanes.
        for (index, node) in nodes.iter_mut().enumerate().rev() {
            let mut whole: Aabb = Aabb::EMPTY;
            for lane in (0..8).take_while(|&lane| self.nodes[index].min[0][lane] != f32::INFINITY) {
                let child: u32 = node.children[lane];
                let of_child: &Aabb = &if child & LEAF == 0 { &node_bounds } else { &bounds }[(child & !LEAF) as usize];
                node.set_child_bounds(lane, of_child);
                whole = whole.union(of_child);
            }
            node_bounds[index] = whole;
        }
        Ok(Some(Self { nodes, blocks, bounds: node_bounds[0] }))
    }
}
