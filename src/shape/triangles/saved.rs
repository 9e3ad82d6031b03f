//! A mesh of triangles as saved data: its arrays, and then what spares building it again.

use bytemuck::Pod;

use super::TriangleMesh;
use super::ground_index::GroundIndex;
use super::topology::{Indices, Topology};
use crate::bvh::Bvh;
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::limits::{MAX_COORDINATE, MAX_TRIANGLES, MAX_VERTICES};
use crate::saved::{Array, Reader, Writer, require};
use crate::util::storage::large_vec;

/// Raise it with any change to how a tree or a ground index is saved, or to what their numbers mean. A mesh that was
/// saved with another layout is built from its arrays.
const LAYOUT: u32 = 1;

impl TriangleMesh {
    pub fn save(&self, writer: &mut Writer<'_>) {
        let Self { bvh, ground_index, topology, refit_plan: _ } = self;
        writer.put(u32::from(ground_index.is_some()));
        writer.put(topology.vertex_count as u32);
        if let Some(bytes) = writer.room(topology.vertex_count * size_of::<[f32; 3]>()) {
            let positions: &mut [[u8; 12]] = bytes.as_chunks_mut().0;
            topology.for_each_vertex(bvh.blocks(), |vertex, at| positions[vertex as usize] = bytemuck::cast(at));
        }
        writer.put(topology.triangle_count() as u32);
        match &*topology.indices {
            Indices::Short(triangles) => writer.put_all(triangles),
            Indices::Long(triangles) => writer.put_all(triangles),
        }
        writer.put(LAYOUT);
        bvh.save(writer);
        ground_index.iter().for_each(|index| index.save(writer));
    }

    pub fn load(reader: &mut Reader<'_>, up: UpAxis) -> Result<Self> {
        let ground_index_up: Option<UpAxis> = reader.take_flag()?.then_some(up);
        let positions: Array<'_, [f32; 3]> = reader.take_list()?;
        require(positions.len() <= MAX_VERTICES, "it has too many vertices")?;
        // With no early exit, the compiler tests several at once.
        let are_valid: bool =
            positions.flattened().iter().fold(true, |all, at: f32| all & (at.abs() <= MAX_COORDINATE));
        require(are_valid, "a vertex is not finite, or is past the coordinate limit")?;
        if Indices::are_short(positions.len()) {
            Self::load_with(reader, positions, Indices::Short, ground_index_up)
        } else {
            Self::load_with(reader, positions, Indices::Long, ground_index_up)
        }
    }

    fn load_with<Index: Pod + Ord + Into<u32>>(
        reader: &mut Reader<'_>,
        positions: Array<'_, [f32; 3]>,
        as_indices: fn(Vec<[Index; 3]>) -> Indices,
        ground_index_up: Option<UpAxis>,
    ) -> Result<Self> {
        let saved: Array<'_, [Index; 3]> = reader.take_list()?;
        require((1..=MAX_TRIANGLES).contains(&saved.len()), "it has no triangles, or too many")?;
        let triangles: Vec<[Index; 3]> = saved.to_vec()?;
        let highest: Index = triangles.as_flattened().iter().copied().fold(Index::zeroed(), Index::max);
        require((highest.into() as usize) < positions.len(), "a triangle's vertex is out of range")?;

        if reader.take::<u32>()? != LAYOUT {
            reader.skip_rest();
            let mut long: Vec<[u32; 3]> = large_vec(triangles.len())?;
            long.extend(triangles.into_iter().map(|triangle| triangle.map(Into::into)));
            return Self::new(&positions.to_vec()?, long, ground_index_up);
        }
        let (bvh, is_held) = Bvh::load(reader, positions, &triangles)?;
        let topology = Topology::with_indices(as_indices(triangles), &is_held, |vertex| positions.at(vertex))?;
        let ground_index = ground_index_up.map(|_| GroundIndex::load(reader, bvh.blocks().len())).transpose()?;
        Ok(Self { bvh, ground_index, topology, refit_plan: Default::default() })
    }
}
