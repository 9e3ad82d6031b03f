//! A batch of clamps on a bare mesh, a group at a time.

use super::group::{Lines, first_bits};
use super::line::ClampRange;
use super::multi_layer::MultiLayer;
use super::single_layer::SingleLayer;
use crate::geometry::Hit;
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::scene::PlacedMesh;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, Shape};
use crate::util::output::Output;
use crate::util::simd::{Kernel, Lanes};

pub(super) struct MeshBatch<'a, S, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub shape: &'a S,
    pub positions: &'a [[f32; 3]],
    pub range: ClampRange,
    pub options: &'a QueryOptions<'a>,
    pub hits: Output<'a, Hit>,
}

impl<S: Shape, const Z_UP: bool> Kernel for MeshBatch<'_, S, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, shape, positions, range, options, mut hits } = self;
        let (mut layers, mut layer, mut lines, mut all_valid) =
            (MultiLayer::EMPTY, SingleLayer::EMPTY, Lines::<Z_UP>::EMPTY, true);
        for (positions, mut hits) in positions.chunks(GROUP).zip(hits.chunks(GROUP)) {
            all_valid &= lines.start::<L>(positions, range);
            let (lines, hits) = (&mut lines, hits.fill(Hit::MISS));
            if shape.is_single_layer() {
                layer.clamp::<L, Z_UP>((mesh, shape), (lines, hits, first_bits(positions.len())), options);
            } else {
                layers.clamp::<L, Z_UP>(
                    (mesh, shape),
                    (lines, hits),
                    options,
                    #[inline(always)]
                    |_, line| mesh.local_vertical_ray(&line).expect("a bare mesh is upright"),
                );
            }
        }
        all_valid
    }
}
