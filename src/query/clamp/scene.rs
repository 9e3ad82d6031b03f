//! Clamps through the tree of objects, in stages.
//!
//! A clamp meets few objects, usually the terrain and a prop or two, and then waits for memory twice in each. So it
//! first finds them all, and a batch those of all its clamps, and each stage prefetches what the next one reads.

use arrayvec::ArrayVec;

use super::line::{ClampQuery, ClampRange};
use crate::bvh::{LEAF, VerticalRay};
use crate::geometry::{Hit, VerticalLine};
use crate::query::QueryOptions;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Shape, with_shape};
use crate::util::bits::lanes_of;
use crate::util::output::{Output, OutputSlot};
use crate::util::simd::{Kernel, Lanes};

const GROUP: usize = 16;
/// With more than this for each clamp, as under a tower of floors, it pays to go nearest first and stop early.
const NODES_EACH: usize = 32;
const OBJECTS_EACH: usize = 6;

pub(super) struct SceneBatch<'a, const Z_UP: bool> {
    pub scene: &'a Scene,
    pub positions: &'a [[f32; 3]],
    pub range: ClampRange,
    pub options: &'a QueryOptions<'a>,
    pub hits: Output<'a, Hit>,
}

/// An object whose box a clamp's line enters.
struct ObjectBelow<'a> {
    clamp: usize,
    /// How far down the box starts.
    drop: f32,
    instance: &'a Instance,
}

type ObjectsBelow<'a> = ArrayVec<ObjectBelow<'a>, { GROUP * OBJECTS_EACH }>;

impl<const Z_UP: bool> Kernel for SceneBatch<'_, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { scene, positions, range, options, mut hits } = self;
        let mut all_valid = true;
        for (positions, mut hits) in positions.chunks(GROUP).zip(hits.chunks(GROUP)) {
            let mut clamps = ArrayVec::<ClampQuery<Z_UP>, GROUP>::new();
            let mut answers = ArrayVec::<OutputSlot<'_, Hit>, GROUP>::new();
            for (&position, mut hit) in positions.iter().zip(hits.slots()) {
                if let Some(line) = range.line::<Z_UP>(position) {
                    clamps.push(ClampQuery::new(line, range.length));
                    answers.push(hit);
                } else {
                    hit.set(Hit::MISS);
                    all_valid = false;
                }
            }
            let mut objects = ObjectsBelow::new();
            if scene.gather::<L, Z_UP>(&clamps, options, &mut objects).is_some() {
                for object in &objects {
                    if let Some((point, ray, _)) = object.instance.local_vertical_ray(&clamps[object.clamp].line) {
                        with_shape!(object.instance.mesh.shape(), shape => shape.prefetch_triangles::<L>(point, &ray));
                    }
                }
                for ObjectBelow { clamp, drop, instance } in &objects {
                    if *drop <= generous(clamps[*clamp].distance) {
                        search_object::<L, Z_UP>(&mut clamps[*clamp], instance, options);
                    }
                }
            } else {
                clamps.iter_mut().for_each(|clamp| scene.drop_nearest_first::<L, Z_UP>(clamp, options));
            }
            answers.iter_mut().zip(&clamps).for_each(|(hit, clamp)| hit.set(clamp.hit));
        }
        all_valid
    }
}

/// A box's top and a hit are each rounded on their way to a distance.
#[inline(always)]
fn generous(distance: f32) -> f32 {
    distance * (1.0 + 4.0 * f32::EPSILON)
}

#[inline(always)]
fn search_object<L: Lanes, const Z_UP: bool>(
    query: &mut ClampQuery<Z_UP>,
    instance: &Instance,
    options: &QueryOptions<'_>,
) {
    L::out_of_line(
        #[inline(always)]
        || query.through_mesh::<L>(instance, options),
    );
}

impl Scene {
    /// Finds the objects under some clamps, a level of the tree at a time. `None` if they are too many.
    #[inline(always)]
    fn gather<'a, L: Lanes, const Z_UP: bool>(
        &'a self,
        clamps: &[ClampQuery<Z_UP>],
        options: &QueryOptions<'_>,
        objects: &mut ObjectsBelow<'a>,
    ) -> Option<()> {
        let (tree, up) = (self.view(), VerticalLine::<Z_UP>::UP);
        // Each clamp, a child that it enters, and how far down.
        let mut queue = ArrayVec::<(u32, u32, f32), { GROUP * NODES_EACH }>::new();
        queue.extend((0..clamps.len() as u32).map(|clamp| (clamp, tree.root(), 0.0)));
        let mut next = 0;
        while let Some(&(clamp, child, drop)) = queue.get(next) {
            next += 1;
            let ClampQuery { line, distance, .. } = &clamps[clamp as usize];
            if child & LEAF == 0 {
                if queue.len() + 8 > clamps.len() * NODES_EACH {
                    return None;
                }
                let node = tree.node(child);
                let (drops, mask) = VerticalRay::new(line).enter(node, up, L::splat(generous(*distance)));
                let drops = drops.to_array();
                for lane in lanes_of(mask) {
                    tree.prefetch(node.children[lane]);
                    queue.push((clamp, node.children[lane], drops[lane]));
                }
                continue;
            }
            let instance = self.instance(child & !LEAF);
            if options.sees(instance) {
                if objects.len() == clamps.len() * OBJECTS_EACH {
                    return None;
                }
                if let Some((point, ..)) = instance.local_vertical_ray(line) {
                    with_shape!(instance.mesh.shape(), shape => shape.prefetch_cell(point));
                }
                objects.push(ObjectBelow { clamp: clamp as usize, drop, instance });
            }
        }
        Some(())
    }

    #[inline(always)]
    fn drop_nearest_first<L: Lanes, const Z_UP: bool>(&self, clamp: &mut ClampQuery<Z_UP>, options: &QueryOptions<'_>) {
        let (line, up) = (clamp.line, VerticalLine::<Z_UP>::UP);
        L::out_of_line(
            #[inline(always)]
            || {
                self.view().nearest_first::<L, true>(
                    generous(clamp.distance),
                    #[inline(always)]
                    |node, limit| VerticalRay::new(&line).enter(node, up, limit),
                    #[inline(always)]
                    |slot, _| {
                        let instance = self.instance(slot);
                        if options.sees(instance) {
                            search_object::<L, Z_UP>(clamp, instance, options);
                        }
                        generous(clamp.distance)
                    },
                );
            },
        );
    }
}
