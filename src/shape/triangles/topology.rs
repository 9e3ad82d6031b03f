//! What a mesh needs, besides its blocks, to give back the arrays that it was made from. The blocks hold the vertices.

use std::sync::Arc;

use crate::bvh::Block;
use crate::error::Result;
use crate::shape::Arrays;
use crate::util::storage::{copied_vec, large_vec, reserve, shrink};

pub(super) enum Indices {
    Short(Vec<[u16; 3]>),
    Long(Vec<[u32; 3]>),
}

impl Indices {
    pub fn are_short(vertex_count: usize) -> bool {
        vertex_count <= 1 << u16::BITS
    }
}

pub(super) struct Topology {
    /// The meshes that a refit makes share these.
    pub indices: Arc<Indices>,
    pub vertex_count: usize,
    /// The vertices that are in no block, as no triangle with an area uses them.
    loose_vertices: Vec<(u32, [f32; 3])>,
}

impl Topology {
    pub fn new(positions: &[[f32; 3]], mut triangles: Vec<[u32; 3]>, blocks: &[Block]) -> Result<Self> {
        let mut is_held: Vec<bool> = large_vec(positions.len())?;
        is_held.resize(positions.len(), false);
        let mut hold = |vertices: &[u32; 3]| vertices.iter().for_each(|&vertex| is_held[vertex as usize] = true);
        // In most meshes every triangle has an area, and then they can be read in their own order.
        if blocks.iter().map(|block| block.lanes().count()).sum::<usize>() == triangles.len() {
            triangles.iter().for_each(hold);
        } else {
            blocks
                .iter()
                .for_each(|block| block.lanes().for_each(|lane| hold(&triangles[block.triangles[lane] as usize])));
        }
        let indices: Indices = if Indices::are_short(positions.len()) {
            let mut short: Vec<[u16; 3]> = large_vec(triangles.len())?;
            short.extend(triangles.iter().map(|triangle| triangle.map(|vertex| vertex as u16)));
            Indices::Short(short)
        } else {
            shrink(&mut triangles);
            Indices::Long(triangles)
        };
        Self::with_indices(indices, &is_held, |vertex| positions[vertex])
    }

    /// `is_held` says of each vertex whether it is in a block.
    pub fn with_indices(indices: Indices, is_held: &[bool], position: impl Fn(usize) -> [f32; 3]) -> Result<Self> {
        let loose = || memchr::memchr_iter(0, bytemuck::cast_slice(is_held));
        let mut loose_vertices: Vec<(u32, [f32; 3])> = Vec::new();
        reserve(&mut loose_vertices, loose().count())?;
        loose_vertices.extend(loose().map(|vertex| (vertex as u32, position(vertex))));
        Ok(Self { indices: Arc::new(indices), vertex_count: is_held.len(), loose_vertices })
    }

    /// For blocks that hold the same vertices.
    pub fn with_positions(&self, positions: &[[f32; 3]]) -> Result<Self> {
        let mut loose_vertices: Vec<(u32, [f32; 3])> = copied_vec(&self.loose_vertices)?;
        loose_vertices.iter_mut().for_each(|(vertex, position)| *position = positions[*vertex as usize]);
        Ok(Self { indices: Arc::clone(&self.indices), vertex_count: self.vertex_count, loose_vertices })
    }

    pub fn triangle_count(&self) -> usize {
        match &*self.indices {
            Indices::Short(triangles) => triangles.len(),
            Indices::Long(triangles) => triangles.len(),
        }
    }

    #[inline]
    pub fn vertex_indices(&self, triangle: u32) -> [u32; 3] {
        match &*self.indices {
            Indices::Short(triangles) => triangles[triangle as usize].map(u32::from),
            Indices::Long(triangles) => triangles[triangle as usize],
        }
    }

    pub fn arrays(&self, blocks: &[Block]) -> Result<Arrays> {
        let mut triangles: Vec<[u32; 3]> = large_vec(self.triangle_count())?;
        triangles.extend((0..self.triangle_count() as u32).map(|triangle| self.vertex_indices(triangle)));
        let mut positions: Vec<[f32; 3]> = large_vec(self.vertex_count)?;
        positions.resize(self.vertex_count, [0.0; 3]);
        self.for_each_vertex(blocks, |vertex, position| positions[vertex as usize] = position);
        Ok((positions, triangles))
    }

    /// Visits each vertex with its index, at least once and in no order.
    pub fn for_each_vertex(&self, blocks: &[Block], mut visit: impl FnMut(u32, [f32; 3])) {
        for (block, lane) in blocks.iter().flat_map(|block| block.lanes().map(move |lane| (block, lane))) {
            let (vertices, corners) = (self.vertex_indices(block.triangles[lane]), block.corners(lane));
            (0..3).for_each(|corner| visit(vertices[corner], corners[corner]));
        }
        self.loose_vertices.iter().for_each(|&(vertex, position)| visit(vertex, position));
    }

    pub fn memory_bytes(&self) -> usize {
        let indices: usize = match &*self.indices {
            Indices::Short(triangles) => size_of_val(triangles.as_slice()),
            Indices::Long(triangles) => size_of_val(triangles.as_slice()),
        };
        indices + size_of_val(self.loose_vertices.as_slice())
    }
}
