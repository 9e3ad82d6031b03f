//! One clamp in a world. The column index gives the objects under it, and where that cannot, the tree does.

use arrayvec::ArrayVec;

use super::line::{ClampQuery, ClampRange};
use crate::bvh::{VerticalRay, WideTree};
use crate::geometry::{Hit, VerticalLine};
use crate::query::QueryOptions;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{LocalClamp, Shape, with_shape};
use crate::util::output::OutputSlot;
use crate::util::simd::{Kernel, Lanes};

/// A clamp that meets more meshes than this uses the tree.
const MOST_WAITING: usize = 16;

pub(super) struct SceneClamp<'a, const Z_UP: bool> {
    pub scene: &'a Scene,
    pub position: &'a [f32; 3],
    pub range: ClampRange,
    pub options: &'a QueryOptions<'a>,
    pub hit: OutputSlot<'a, Hit>,
}

impl<const Z_UP: bool> Kernel for SceneClamp<'_, Z_UP> {
    /// Whether the position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { scene, position, range, options, mut hit } = self;
        let Some(line) = range.line::<Z_UP>(*position) else {
            hit.set(Hit::MISS);
            return false;
        };
        let mut query = ClampQuery::new(line, range.length);
        scene.prefetch_along(&line);
        // The waits for the meshes' memory overlap if all are asked for before the first is searched.
        let (mut waiting, mut has_room) = (ArrayVec::<(&Instance, Option<LocalClamp>), MOST_WAITING>::new(), true);
        let has_seen_all: bool = scene.for_each_along::<L, Z_UP>(
            &line,
            #[inline(always)]
            |slot| {
                let instance: &Instance = scene.instance(slot);
                if may_meet(&line, query.distance, instance, options)
                    && !query.through_single_layer(instance, range.length, options)
                {
                    let local: Option<LocalClamp> = instance.local_vertical_ray(&line);
                    if instance.is_large
                        && let Some((point, ..)) = local
                    {
                        with_shape!(instance.mesh.shape(), shape => {
                            shape.prefetch_cell(point);
                            shape.prefetch_guess(point);
                        });
                    }
                    has_room &= waiting.try_push((instance, local)).is_ok();
                }
            },
        );
        for (instance, local) in &waiting {
            if may_meet(&line, query.distance, instance, options) {
                L::out_of_line(
                    #[inline(always)]
                    || query.through_layers::<L>(*instance, local.as_ref(), options),
                );
            }
        }
        if !(has_seen_all && has_room) {
            query.through_object_tree::<L>(scene, range.length, options);
        }
        hit.set(query.hit);
        true
    }
}

/// A box's top and a hit are each rounded on their way to a distance.
#[inline(always)]
fn generous(distance: f32) -> f32 {
    distance * (1.0 + 4.0 * f32::EPSILON)
}

/// Whether the query may see an object, and the line enters its box within `distance`.
#[inline(always)]
pub(super) fn may_meet<const Z_UP: bool>(
    line: &VerticalLine<Z_UP>,
    distance: f32,
    instance: &Instance,
    options: &QueryOptions<'_>,
) -> bool {
    let (origin, mut reach) = (glam::Vec3A::from(line.origin), [0.0; 3]);
    reach[VerticalLine::<Z_UP>::UP.index()] = generous(distance);
    (instance.bounds.min.cmple(origin) & (origin - instance.bounds.max).cmple(reach.into())).all()
        & options.sees(instance)
}

impl<const Z_UP: bool> ClampQuery<Z_UP> {
    /// Searches the objects highest first, and stops at those that lie below the best hit.
    #[inline(always)]
    pub(super) fn through_object_tree<L: Lanes>(&mut self, scene: &Scene, length: f32, options: &QueryOptions<'_>) {
        let ray = VerticalRay::new(&self.line);
        L::out_of_line(
            #[inline(always)]
            move || {
                scene.view().nearest_first::<L, true>(
                    generous(self.distance),
                    #[inline(always)]
                    |node, limit| ray.enter(node, VerticalLine::<Z_UP>::UP, limit),
                    #[inline(always)]
                    |slot, _| {
                        let instance: &Instance = scene.instance(slot);
                        if options.sees(instance) {
                            self.through_mesh_out_of_line::<L>(instance, length, options);
                        }
                        generous(self.distance)
                    },
                );
            },
        );
    }
}
