//! The midphase: finds the triangles that a shape may meet, eight boxes or triangles at a time.
//!
//! It works in f32 and allows for its own rounding, so it may pass what the shape misses but never drops what it
//! meets. The f64 tests in `geometry` have the last word.

mod local_frame;
mod near;
mod resting;
mod swept;
#[cfg(test)]
mod tests;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::QueryOptions;
use super::ranking::TriangleKey;
use crate::bvh::{Block, Node, WideTree};
use crate::geometry::{Aabb, Collider, SolidBox, SolidCapsule, Sweep, Triangle};
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Shape, with_shape};
use crate::util::bits::lanes_of;
use crate::util::maths::SameBits;
use crate::util::simd::{Kernel, Lanes, dispatch};

/// A triangle or a round object that the midphase let through.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub instance: &'a Instance,
    pub index: u32,
    pub collider: Collider,
}

impl Candidate<'_> {
    /// Lower keys win ties.
    pub fn key(&self) -> TriangleKey {
        (self.instance.id, self.index)
    }

    /// Whether the options accept the triangle for a shape that rests with its centre at `center`.
    pub fn counts_from(&self, center: DVec3, options: &QueryOptions<'_>) -> bool {
        options.accepts(self.instance, self.index, || self.collider.faces_away_from(center))
    }
}

/// What to look at after a candidate.
pub(crate) enum Next {
    /// Whatever may lie within this distance, which is not negative.
    Within(f32),
    OtherObjects,
    Nothing,
}

/// What a search that was not cut short has learnt from the objects' boxes.
#[derive(Clone, Copy)]
pub(crate) struct Passed {
    /// If false, no solid mesh holds the shape's centre where it starts.
    pub may_be_in_solid: bool,
}

/// Dynamic, so that the kernels are compiled once for all queries.
type Visit<'v, 'a> = &'v mut dyn FnMut(&Candidate<'a>) -> Next;

impl Scene {
    /// Offers the triangles that a capsule may meet within `distance`, roughly nearest first.
    pub(super) fn along_sweep<'a>(
        &'a self,
        sweep: &Sweep,
        distance: f32,
        options: &QueryOptions<'_>,
        visit: Visit<'_, 'a>,
    ) -> Passed {
        dispatch(Walk {
            scene: self,
            query: &swept::SweptCapsule::new(sweep),
            distance: as_limit(distance),
            options,
            visit,
        })
    }

    /// Offers the triangles that a capsule may touch.
    pub(super) fn near_capsule<'a>(
        &'a self,
        capsule: &SolidCapsule,
        options: &QueryOptions<'_>,
        visit: Visit<'_, 'a>,
    ) -> Passed {
        dispatch(Walk { scene: self, query: capsule, distance: 0.0, options, visit })
    }

    /// Offers the triangles that may lie within `distance` of a box, roughly nearest first.
    pub(super) fn near_box<'a>(
        &'a self,
        shape: &SolidBox,
        distance: f32,
        options: &QueryOptions<'_>,
        visit: Visit<'_, 'a>,
    ) -> Passed {
        dispatch(Walk { scene: self, query: shape, distance: as_limit(distance), options, visit })
    }
}

/// The space that a tree is in.
struct Space<'a> {
    to_world: DAffine3,
    /// Of the 3x3 part.
    inverse: &'a DMat3,
    /// Bounds the relative error of a point taken through `inverse`.
    looseness: f32,
    /// How far a ball of radius 1 in the world reaches along each axis, and in any direction.
    ball_extent: Vec3,
    ball_radius: f32,
    bounds: &'a Aabb,
}

/// The shape that a query asks about. It gives the tests that cull boxes and triangles.
trait QueryShape {
    /// For the tree of objects.
    fn object_culler(&self, bounds: &Aabb) -> impl BoxCuller;
    fn mesh_culler(&self, space: &Space<'_>) -> impl BoxCuller + TriangleCuller;
}

trait BoxCuller {
    /// A lower bound on each child's world distance, never negative, and which may be within `limit`.
    fn children<L: Lanes>(&self, node: &Node, limit: L) -> (L, u32);
}

trait TriangleCuller {
    /// A box in the mesh's space that holds all that may be within a world distance.
    fn region(&self, distance: f32) -> Aabb;
    /// A lower bound on each triangle's world distance, and which may be within `distance`.
    fn triangles<L: Lanes>(&self, block: &Block, distance: f32) -> (L, u32);
}

struct Walk<'w, 'a, Q> {
    scene: &'a Scene,
    query: &'w Q,
    distance: f32,
    options: &'w QueryOptions<'w>,
    visit: Visit<'w, 'a>,
}

/// As a limit, ends the walk of a tree.
const STOP: f32 = -1.0;

/// Finite, which keeps empty lanes out, and not -0.0, as limits are compared by their bits.
fn as_limit(distance: f32) -> f32 {
    distance.abs().fmin(1e30)
}

/// An f32 box that holds an f64 one with room to spare.
#[inline(always)]
fn widened_box(center: DVec3, extent: DVec3) -> Aabb {
    let extent = extent + (center.abs() + extent) * f64::from(f32::EPSILON) + 1e-30;
    Aabb { min: (center - extent).as_vec3a(), max: (center + extent).as_vec3a() }
}

impl<Q: QueryShape> Kernel for Walk<'_, '_, Q> {
    type Output = Passed;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Passed {
        let (scene, query) = (self.scene, self.query);
        // A solid with no underside reaches below its box.
        let mut passed = Passed { may_be_in_solid: scene.has_open_solids() };
        let bounds = scene.bounds();
        if bounds.is_empty() {
            return passed;
        }
        let culler = query.object_culler(&bounds);
        scene.view().nearest_first::<L, true>(
            self.distance,
            #[inline(always)]
            |node, limit| culler.children(node, limit),
            #[inline(always)]
            |slot, _| {
                let instance = scene.instance(slot);
                if !self.options.sees(instance) {
                    return self.distance;
                }
                passed.may_be_in_solid |= instance.has_solid_faces();
                if instance.is_round {
                    self.distance = offer_round(instance, self.distance, self.visit);
                } else {
                    with_shape!(instance.mesh.shape(), shape => self.through_shape::<L>(instance, shape));
                }
                self.distance
            },
        );
        passed
    }
}

impl<'a, Q: QueryShape> Walk<'_, 'a, Q> {
    #[inline(always)]
    fn through_shape<L: Lanes>(&mut self, instance: &'a Instance, shape: &impl Shape) {
        let to_world = instance.affine();
        let space = Space {
            to_world,
            inverse: &instance.inverse,
            looseness: instance.looseness,
            ball_extent: instance.ball_extent,
            ball_radius: instance.ball_radius,
            bounds: shape.bounds(),
        };
        let culler = self.query.mesh_culler(&space);
        let distance: f32 = self.distance;
        shape.walk::<L, true>(
            distance,
            #[inline(always)]
            || culler.region(distance),
            #[inline(always)]
            |node, limit| culler.children(node, limit),
            #[inline(always)]
            |block, limit| {
                let (bounds, mask) = culler.triangles::<L>(block, self.distance);
                let mask = mask & !L::top_bits(&block.triangles);
                if mask == 0 {
                    limit
                } else if offer(instance, block, (&bounds.to_array(), mask), &mut self.distance, self.visit) {
                    self.distance
                } else {
                    STOP
                }
            },
        );
    }
}

/// Returns the distance that is still of interest.
#[inline(never)]
fn offer_round<'a>(instance: &'a Instance, distance: f32, visit: Visit<'_, 'a>) -> f32 {
    match visit(&Candidate { instance, index: 0, collider: Collider::Round(instance.round_capsule()) }) {
        Next::Within(nearer) => as_limit(nearer),
        Next::OtherObjects => distance,
        Next::Nothing => STOP,
    }
}

/// Offers some lanes of a block in the order of their bounds. Returns whether to go on with this object.
#[inline(never)]
fn offer<'a>(
    instance: &'a Instance,
    block: &Block,
    (bounds, mut mask): (&[f32; 8], u32),
    distance: &mut f32,
    visit: Visit<'_, 'a>,
) -> bool {
    while let Some(lane) = lanes_of(mask).min_by_key(|&lane| bounds[lane].to_bits().cast_signed())
        && bounds[lane] <= *distance
    {
        mask &= !(1 << lane);
        let triangle = Triangle { corners: instance.to_world(block.corners(lane)), mirrored: instance.mirrored };
        match visit(&Candidate { instance, index: block.triangles[lane], collider: Collider::Triangle(triangle) }) {
            Next::Within(nearer) => *distance = as_limit(nearer),
            Next::OtherObjects => return false,
            Next::Nothing => {
                *distance = STOP;
                return false;
            }
        }
    }
    true
}
