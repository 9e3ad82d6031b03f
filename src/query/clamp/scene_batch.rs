//! A batch of clamps in a world, in stages.
//!
//! A clamp meets few objects, usually the terrain and a prop or two. A group first finds them all. Those on one terrain
//! then look it up together, and the waits for the props' memory overlap.

use arrayvec::ArrayVec;

use super::group::Lines;
use super::line::ClampRange;
use super::multi_layer::MultiLayer;
use super::scene::may_meet;
use super::single_layer::land_group;
use crate::geometry::{Hit, VerticalLine};
use crate::query::QueryOptions;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, LocalClamp, LookupRows, Shape, with_shape};
use crate::util::bits::set_bits;
use crate::util::output::Output;
use crate::util::simd::{Kernel, Lanes};

/// A group has room for this many objects for each clamp, on average. The clamps past that use the tree.
const OBJECTS_EACH: usize = 8;
/// Fewer clamps than this on one terrain are quicker one by one.
const LEAST_ON_TERRAIN: u32 = 8;

pub(super) struct SceneBatch<'a, const Z_UP: bool> {
    pub scene: &'a Scene,
    pub positions: &'a [[f32; 3]],
    pub range: ClampRange,
    pub options: &'a QueryOptions<'a>,
    pub hits: Output<'a, Hit>,
}

impl<const Z_UP: bool> Kernel for SceneBatch<'_, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { scene, positions, range, options, mut hits } = self;
        let (mut rows, mut layers, mut lines, mut all_valid) =
            (LookupRows::EMPTY, MultiLayer::EMPTY, Lines::<Z_UP>::EMPTY, true);
        for (group, (positions, mut hits)) in positions.chunks(GROUP).zip(hits.chunks(GROUP)).enumerate() {
            let options: &QueryOptions<'_> = &options.of_elements(group * GROUP, positions.len());
            all_valid &= lines.start::<L>(positions, range);
            let hits: &mut [Hit] = hits.fill(Hit::MISS);

            // Each pair is a clamp and the slot of an object under it. One terrain that they all see is kept apart, as a
            // mask of clamps.
            let mut pairs = ArrayVec::<(u32, u32), { GROUP * OBJECTS_EACH }>::new();
            let terrain: u32 = likely_terrain::<L, Z_UP>(scene, &lines.line(0), options).unwrap_or(u32::MAX);
            let (mut on_terrain, mut left_out): (u32, u32) = (0, 0);
            let mut need_tree: u32 = scene.for_each_along_all::<L, Z_UP>(
                hits.len().min(GROUP),
                #[inline(always)]
                |clamp| lines.line(clamp),
                #[inline(always)]
                |clamps, slot| {
                    if slot == terrain {
                        on_terrain |= clamps;
                        return;
                    }
                    scene.prefetch_instance(slot);
                    for clamp in set_bits::<GROUP>(clamps) {
                        left_out |= u32::from(pairs.try_push((clamp as u32, slot)).is_err()) << clamp;
                    }
                },
            );
            need_tree |= left_out;

            let mut alone: u32 = on_terrain;
            if on_terrain.count_ones() >= LEAST_ON_TERRAIN {
                let instance: &Instance = scene.instance(terrain);
                with_shape!(instance.mesh.shape(), shape => if shape.is_single_layer() {
                    alone = land_together::<L, Z_UP>((instance, shape), (&mut lines, range.length, on_terrain), (&mut rows, hits), options);
                } else {
                    let mut locals = ArrayVec::<LocalClamp, GROUP>::new();
                    for clamp in 0..hits.len().min(GROUP) {
                        locals.push(instance.local_vertical_ray(&lines.line(clamp)).expect("a terrain is upright"));
                    }
                    layers.clamp::<L, Z_UP>(
                        (instance, shape),
                        (&mut lines, hits),
                        options,
                        #[inline(always)]
                        |clamp, _| locals[clamp],
                    );
                    alone = 0;
                });
            }
            for clamp in set_bits::<GROUP>(alone) {
                need_tree |= u32::from(pairs.try_push((clamp as u32, terrain)).is_err()) << clamp;
            }
            search_pairs::<L, Z_UP>(scene, &mut pairs, (&mut lines, range.length, hits), options);
            for clamp in set_bits::<GROUP>(need_tree) {
                lines.resume(
                    clamp,
                    &mut hits[clamp],
                    #[inline(always)]
                    |query| query.through_object_tree::<L>(scene, range.length, &options.of_element(clamp)),
                );
            }
        }
        all_valid
    }
}

/// The slot of an upright object under a line that the line's neighbours are likely to share: a heightfield if there is
/// one, and otherwise the first that the column index gives, as it gives wide objects first.
#[inline(always)]
fn likely_terrain<L: Lanes, const Z_UP: bool>(
    scene: &Scene,
    line: &VerticalLine<Z_UP>,
    options: &QueryOptions<'_>,
) -> Option<u32> {
    let mut terrain: Option<u32> = None;
    scene.for_each_along::<L, Z_UP>(line, |slot| {
        let instance: &Instance = scene.instance(slot);
        let is_better = |held: u32| instance.is_single_layer() && !scene.instance(held).is_single_layer();
        if instance.upright && terrain.is_none_or(is_better) && options.sees(instance) {
            terrain = Some(slot);
        }
    });
    terrain
}

/// Looks up a single layer for the clamps in `chosen`, which have no hit yet. Gives those that must search it alone.
#[inline(always)]
fn land_together<'a, L: Lanes, const Z_UP: bool>(
    target: (&Instance, &'a impl Shape),
    (lines, length, chosen): (&mut Lines<Z_UP>, f32, u32),
    (rows, hits): (&mut LookupRows<'a>, &mut [Hit]),
    options: &QueryOptions<'_>,
) -> u32 {
    // A layer faces up, so culling changes nothing.
    if !target.0.is_single_layer() || options.filter.is_some() || options.exact_clamps {
        return chosen;
    }
    let alone: u32 = land_group::<L, Hit, Z_UP>(target, (lines, length, chosen & lines.valid), rows, &mut hits.into());
    for (distance, hit) in lines.distances.iter_mut().zip(hits) {
        *distance = if hit.distance < *distance { hit.distance } else { *distance };
    }
    alone
}

/// Each pass prefetches what the next one reads.
#[inline(always)]
fn search_pairs<L: Lanes, const Z_UP: bool>(
    scene: &Scene,
    pairs: &mut [(u32, u32)],
    (lines, length, hits): (&mut Lines<Z_UP>, f32, &mut [Hit]),
    options: &QueryOptions<'_>,
) {
    let mut kept: usize = 0;
    for index in 0..pairs.len() {
        let (clamp, instance) = (pairs[index].0 as usize % GROUP, scene.instance(pairs[index].1));
        pairs[kept] = pairs[index];
        kept += usize::from(may_meet(&lines.line(clamp), lines.distances[clamp], instance, &options.of_element(clamp)));
    }
    for pairs in pairs[..kept].chunks(GROUP) {
        let mut meetings = ArrayVec::<(usize, &Instance, Option<LocalClamp>), GROUP>::new();
        for &(clamp, slot) in pairs {
            let (clamp, instance) = (clamp as usize % GROUP, scene.instance(slot));
            let local: Option<LocalClamp> = instance.local_vertical_ray(&lines.line(clamp));
            if let Some((point, ..)) = local {
                with_shape!(instance.mesh.shape(), shape => shape.prefetch_cell(point));
            }
            meetings.push((clamp, instance, local));
        }
        for (_, instance, local) in &meetings {
            if instance.is_large
                && let Some((point, ray, _)) = local
            {
                with_shape!(instance.mesh.shape(), shape => shape.prefetch_triangles::<L>(*point, ray));
            }
        }
        for (clamp, instance, local) in &meetings {
            lines.resume(
                *clamp,
                &mut hits[*clamp],
                #[inline(always)]
                |query| {
                    L::out_of_line(
                        #[inline(always)]
                        || {
                            if !query.through_single_layer(*instance, length, options) {
                                query.through_layers::<L>(*instance, local.as_ref(), options);
                            }
                        },
                    )
                },
            );
        }
    }
}
