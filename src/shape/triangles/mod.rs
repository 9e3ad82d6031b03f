//! A mesh of any triangles, with a BVH for rays and shapes and a ground index for clamps.

mod clamp_group;
mod ground_index;
mod refit;
mod saved;
mod topology;

use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::{Arrays, ClampGroup, Corners, Shape};
use crate::bvh::{Block, Bvh, BvhBox, Node, VerticalRay, WideTree, boxes_of};
use crate::error::Result;
use crate::geometry::{Aabb, UpAxis};
use crate::util::bits::lanes_of;
use crate::util::simd::Lanes;
use ground_index::GroundIndex;
use refit::RefitPlan;
use topology::Topology;

pub(crate) struct TriangleMesh {
    bvh: Bvh,
    ground_index: Option<GroundIndex>,
    topology: Topology,
    refit_plan: OnceLock<Arc<RefitPlan>>,
}

impl TriangleMesh {
    /// Every index must be in range. With an up axis, the mesh gets a ground index for it.
    pub fn new(positions: &[[f32; 3]], triangles: Vec<[u32; 3]>, up: Option<UpAxis>) -> Result<Self> {
        let bvh = Bvh::build(positions, &triangles)?;
        let topology = Topology::new(positions, triangles, bvh.blocks())?;
        let ground_index = up.map(|up| GroundIndex::build(&bvh, up)).transpose()?.flatten();
        Ok(Self { bvh, ground_index, topology, refit_plan: OnceLock::new() })
    }

    /// Each triangle's vertex indices.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        (0..self.triangle_count() as u32).map(|triangle| self.vertex_indices(triangle))
    }
}

impl Shape for TriangleMesh {
    #[inline(always)]
    fn bounds(&self) -> &Aabb {
        self.bvh.bounds()
    }

    fn triangle_count(&self) -> usize {
        self.topology.triangle_count()
    }

    fn vertex_indices(&self, triangle: u32) -> [u32; 3] {
        self.topology.vertex_indices(triangle)
    }

    fn arrays(&self) -> Result<Arrays> {
        self.topology.arrays(self.bvh.blocks())
    }

    fn memory_bytes(&self) -> usize {
        self.topology.memory_bytes()
            + self.bvh.memory_bytes()
            + self.ground_index_bytes()
            + self.refit_plan.get().map_or(0, |plan| plan.memory_bytes())
    }

    fn boxes(&self, max_depth: u32) -> Vec<BvhBox> {
        boxes_of(self.bvh.view(), max_depth)
    }

    #[inline(always)]
    fn walk<L: Lanes, const SORTED: bool>(
        &self,
        limit: f32,
        _: impl FnOnce() -> Aabb,
        enter: impl Fn(&Node, L) -> (L, u32),
        mut visit: impl FnMut(&Block, f32) -> f32,
    ) {
        self.bvh.view().nearest_first::<L, SORTED>(
            limit,
            enter,
            #[inline(always)]
            |leaf, limit| visit(&self.bvh.blocks()[leaf as usize], limit),
        );
    }

    fn for_each_triangle(&self, keep: impl FnMut(&Node) -> u32, mut visit: impl FnMut(u32, Corners) -> bool) {
        self.bvh.view().for_each_leaf(keep, |leaf| {
            let block: &Block = &self.bvh.blocks()[leaf as usize];
            block.lanes().all(|lane| visit(block.triangles[lane], block.corners(lane)))
        });
    }

    #[inline(always)]
    fn stream_tree(&self) -> Option<&Bvh> {
        Some(&self.bvh)
    }

    fn cast_down_tolerance(&self) -> Option<f32> {
        self.ground_index.as_ref().map(|index| index.tolerance)
    }

    #[inline(always)]
    fn cast_down<L: Lanes>(
        &self,
        (point, ray, up): (DVec2, &VerticalRay, UpAxis),
        distance: f32,
        mut visit: impl FnMut(u32, Corners) -> f32,
    ) -> bool {
        let Some(index) = &self.ground_index else { return false };
        let Some(cell) = index.resolve(index.locate(point)) else { return false };
        index.descend::<L>(
            &self.bvh,
            cell,
            (ray, ray.low(distance)),
            #[inline(always)]
            |block, mut low| {
                for lane in lanes_of(ray.candidates::<L>(block, up)) {
                    low = ray.low(visit(block.triangles[lane], block.corners(lane)));
                }
                low
            },
        );
        true
    }

    #[inline(always)]
    fn prefetch_guess(&self, point: DVec2) {
        if let Some(index) = &self.ground_index {
            index.prefetch_guess(&self.bvh, index.locate(point));
        }
    }

    #[inline(always)]
    fn prefetch_cell(&self, point: DVec2) {
        if let Some(index) = &self.ground_index {
            index.locate(point).prefetch();
        }
    }

    #[inline(always)]
    fn prefetch_triangles<L: Lanes>(&self, point: DVec2, ray: &VerticalRay) {
        if let Some(index) = &self.ground_index
            && let Some(cell) = index.resolve(index.locate(point))
        {
            self.bvh.prefetch_block(cell.hint(index.lanes::<L>(cell, ray.high)));
        }
    }

    #[inline(always)]
    fn clamp_group<L: Lanes>(&self, group: &mut impl ClampGroup) {
        match &self.ground_index {
            Some(index) => index.clamp_group::<L>(&self.bvh, group),
            None => (0..group.len()).for_each(
                #[inline(always)]
                |clamp| group.finish_alone::<L>(clamp),
            ),
        }
    }

    fn ground_index_bytes(&self) -> usize {
        self.ground_index.as_ref().map_or(0, GroundIndex::memory_bytes)
    }
}
