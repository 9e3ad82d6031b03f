//! A batch of clamps on a bare mesh, a group at a time.

use super::answer::ClampAnswer;
use super::group::Lines;
use super::line::ClampRange;
use super::multi_layer::MultiLayer;
use super::single_layer::land_group;
use crate::geometry::Hit;
use crate::mesh::Mesh;
use crate::query::QueryOptions;
use crate::scene::PlacedMesh;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, LookupRows, Shape};
use crate::util::bits::set_bits;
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
        let (mut layers, mut lines, mut all_valid) = (MultiLayer::EMPTY, Lines::<Z_UP>::EMPTY, true);
        for (positions, mut hits) in positions.chunks(GROUP).zip(hits.chunks(GROUP)) {
            all_valid &= lines.start::<L>(positions, range);
            layers.clamp::<L, Z_UP>(
                (mesh, shape),
                (&mut lines, hits.fill(Hit::MISS)),
                options,
                #[inline(always)]
                |_, line| mesh.local_vertical_ray(&line).expect("a bare mesh is upright"),
            );
        }
        all_valid
    }
}

/// The same on a single layer, with no culling or filter, for a multiple of 8 clamps.
pub(super) struct LayerBatch<'a, S, A, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub shape: &'a S,
    pub positions: &'a [[f32; 3]],
    pub range: ClampRange,
    pub answers: Output<'a, A>,
}

impl<S: Shape, A: ClampAnswer, const Z_UP: bool> Kernel for LayerBatch<'_, S, A, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, shape, positions, range, mut answers } = self;
        let (mut rows, mut lines, mut all_valid) = (LookupRows::EMPTY, Lines::<Z_UP>::EMPTY, true);
        for (positions, mut answers) in positions.chunks(GROUP).zip(answers.chunks(GROUP)) {
            all_valid &= lines.start::<L>(positions, range);
            let clamps = (&lines, range.length, lines.valid);
            let left: u32 = land_group::<L, A, Z_UP>((mesh, shape), clamps, &mut rows, &mut answers);
            for at in set_bits::<GROUP>(left) {
                mesh.clamp_each::<A, Z_UP>(
                    &positions[at..=at],
                    range,
                    &QueryOptions::DEFAULT,
                    answers.part(at..at + 1),
                );
            }
        }
        all_valid
    }
}
