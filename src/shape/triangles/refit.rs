//! New positions for the same triangles.
//!
//! A tree has no triangles without an area, and its blocks hold vertices that are in one place only once. So a refit
//! serves for as long as the same triangles have an area, and those vertices stay together.

use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::TriangleMesh;
use crate::bvh::{BlockVertices, area_normal};
use crate::error::Result;
use crate::util::storage::{filled_vec, large_vec, push};

/// Made at a mesh's first refit, and shared by all the meshes that come from it.
pub(super) struct RefitPlan {
    block_vertices: Vec<BlockVertices>,
    /// Pairs of vertices that are in one place.
    twins: Vec<[u32; 2]>,
    /// The triangles that have no area, as their vertices.
    flat: Vec<[u32; 3]>,
}

impl RefitPlan {
    fn new(mesh: &TriangleMesh) -> Result<Self> {
        let TriangleMesh { bvh, topology, .. } = mesh;
        let mut plan = Self {
            block_vertices: bvh.block_vertices(|triangle| topology.vertex_indices(triangle))?,
            twins: Vec::new(),
            flat: Vec::new(),
        };
        let (positions, triangles) = topology.arrays(bvh.blocks())?;
        let mut by_place: Vec<([u32; 3], u32)> = large_vec(positions.len())?;
        // Adding zero turns -0 into 0.
        by_place.extend(positions.iter().map(|position| position.map(|at| (at + 0.0).to_bits())).zip(0..));
        by_place.sort_unstable();
        for pair in by_place.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            push(&mut plan.twins, [pair[0].1, pair[1].1])?;
        }
        plan.twins.sort_unstable();
        let mut is_listed: Vec<bool> = filled_vec(triangles.len(), false)?;
        for block in bvh.blocks() {
            block.lanes().for_each(|lane| is_listed[block.triangles[lane] as usize] = true);
        }
        for (&triangle, _) in triangles.iter().zip(is_listed).filter(|&(_, is_listed)| !is_listed) {
            push(&mut plan.flat, triangle)?;
        }
        Ok(plan)
    }

    fn suits(&self, positions: &[[f32; 3]]) -> bool {
        let at = |vertex: u32| positions[vertex as usize];
        self.twins.iter().all(|&[first, second]| at(first) == at(second))
            && self.flat.iter().all(|triangle| area_normal(triangle.map(at)) == DVec3::ZERO)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.block_vertices) + size_of_val(&*self.twins) + size_of_val(&*self.flat)
    }
}

impl TriangleMesh {
    pub fn vertex_count(&self) -> usize {
        self.topology.vertex_count
    }

    /// It has no ground index. `None` if these positions need a new tree. There must be one for each vertex.
    pub fn refitted(&self, positions: &[[f32; 3]]) -> Result<Option<Self>> {
        let plan: &Arc<RefitPlan> = match self.refit_plan.get() {
            Some(plan) => plan,
            None => RefitPlan::new(self).map(|plan| self.refit_plan.get_or_init(|| Arc::new(plan)))?,
        };
        if !plan.suits(positions) {
            return Ok(None);
        }
        let Some(bvh) = self.bvh.refitted(&plan.block_vertices, positions)? else { return Ok(None) };
        let (topology, refit_plan) = (self.topology.with_positions(positions)?, OnceLock::from(Arc::clone(plan)));
        Ok(Some(Self { bvh, ground_index: None, topology, refit_plan }))
    }
}
