//! Which solid meshes hold a point. The rule is the navmesh's: count the faces above it.

use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::midphase::{Candidate, Next};
use crate::bvh::WideTree;
use crate::geometry::{Aabb, Collider, Ray, SlantedLine, Triangle, UpAxis};
use crate::mesh::ClosedParts;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Corners, Shape, with_shape};
use crate::util::maths::SameBits;
use crate::util::simd::Portable;

/// The solid faces of an object, or all its others. A shape leaves the one without regard to the other.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub instance: &'a Instance,
    pub are_solid: bool,
}

impl<'a> Faces<'a> {
    /// Those that a candidate is among.
    #[inline]
    pub fn of(candidate: &Candidate<'a>) -> Self {
        Self { instance: candidate.instance, are_solid: candidate.is_solid_face() }
    }

    pub fn have(&self, candidate: &Candidate<'_>) -> bool {
        candidate.instance.id == self.instance.id && candidate.is_solid_face() == self.are_solid
    }
}

impl Candidate<'_> {
    #[inline]
    pub(super) fn is_solid_face(&self) -> bool {
        self.instance.is_solid_face(self.index)
    }

    /// What to look at next for a search within `distance` that wants no more faces like this one.
    pub(super) fn skip_alike(&self, distance: f32) -> Next {
        if self.instance.is_partly_solid() { Next::Within(distance) } else { Next::OtherObjects }
    }
}

/// The faces that a vertical line crosses on one side of a point.
#[derive(Default)]
struct Tally<'a> {
    /// How many more face up than down.
    winding: i32,
    farthest: f64,
    nearest: Option<(f64, Candidate<'a>)>,
}

impl Scene {
    /// Visits each mesh that holds a point in what is solid of it and that the options accept, until `visit` returns
    /// false. It is given as the first of those faces over the point, which is what the filter is asked about. Round
    /// objects are not visited.
    #[inline]
    pub(super) fn solids_holding<'a>(
        &'a self,
        point: DVec3,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Candidate<'a>) -> bool,
    ) {
        if self.has_solid_meshes() {
            // A solid with no underside reaches below its box.
            let top: f32 = if self.has_open_solids() { f32::INFINITY } else { 0.0 };
            let column: Aabb = column(point.as_vec3(), self.up_axis(), [0.0, top]);
            self.view().for_each_leaf(
                |node| node.overlapping(&column),
                |slot| self.solid_face_over(self.instance(slot), point, options).is_none_or(|face| visit(&face)),
            );
        }
    }

    /// As `solids_holding`, for one object.
    #[inline]
    pub(super) fn solid_face_over<'a>(
        &self,
        instance: &'a Instance,
        point: DVec3,
        options: &QueryOptions<'_>,
    ) -> Option<Candidate<'a>> {
        let enclosing = || self.enclosing_face(Faces { instance, are_solid: true }, point);
        let face: Candidate<'a> = (instance.has_solid_faces() && options.sees(instance)).then(enclosing)??;
        options.accepts(instance, face.index, || false).then_some(face)
    }

    /// If some faces hold a point, or would if they were solid: the first of them over it.
    #[inline(never)]
    pub(super) fn enclosing_face<'a>(&self, faces: Faces<'a>, point: DVec3) -> Option<Candidate<'a>> {
        let (Faces { instance, are_solid }, point, up) = (faces, point.as_vec3(), self.up_axis());
        let parts: Option<&ClosedParts> = instance.closed_solids();
        let is_closed = |triangle: u32| parts.is_some_and(|parts| parts.has(triangle));
        if are_solid && parts.is_some_and(|parts| parts.may_hold(instance.to_mesh_space(point.as_dvec3()))) {
            let above: Tally<'a> = tally(instance, point, up, 1.0, &is_closed);
            // Both sides must agree, so that a crack which the line slips through puts no point inside.
            if above.winding > 0 && tally(instance, point, up, -1.0, &is_closed).winding < 0 {
                return above.nearest.map(|(_, face)| face);
            }
        }
        if are_solid && !instance.has_open_solids() {
            return None;
        }
        let above: Tally<'a> = tally(instance, point, up, 1.0, &|triangle| !is_closed(triangle));
        let is_balanced =
            || above.winding + tally(instance, point, up, -1.0, &|triangle| !is_closed(triangle)).winding == 0;
        let is_within_reach =
            || point[up.index()] >= instance.bounds.min[up.index()] || self.reaches(instance, point, above.farthest);
        let is_inside: bool = above.winding != 0 && (is_balanced() || (above.winding > 0 && is_within_reach()));
        above.nearest.filter(|_| is_inside).map(|(_, face)| face)
    }

    /// Whether an object with no underside reaches down to a point that is `roof` under its top: the first ground under
    /// that top is no higher than the point.
    fn reaches(&self, instance: &Instance, point: Vec3, roof: f64) -> bool {
        let (up, mut ground) = (self.up_axis(), f64::NEG_INFINITY);
        let column: Aabb = column(point, up, [f32::NEG_INFINITY, roof as f32]);
        // A point that was put on the ground may have been rounded to just under it.
        let rounding: f64 = f64::from(f32::EPSILON * point[up.index()].abs());
        self.view().for_each_leaf(
            |node| node.overlapping(&column),
            |slot| {
                let other: &Instance = self.instance(slot);
                let mut meet = |height: f64| ground = if height < roof { ground.fmax(height) } else { ground };
                if other.is_ground() && other.is_round {
                    let crossings = other.round_capsule().crossings(point.as_dvec3(), up.vector().as_dvec3());
                    crossings.into_iter().flatten().for_each(|crossing| meet(crossing.time));
                } else if other.is_ground() && other.id != instance.id {
                    for side in [1.0, -1.0] {
                        for_each_crossing(other, point, up, side, &mut |height, _, _| meet(height));
                    }
                }
                ground <= rounding
            },
        );
        ground.is_finite() && ground <= rounding
    }
}

/// The part of the vertical line through a point that is between two heights over it.
fn column(point: Vec3, up: UpAxis, [from, to]: [f32; 2]) -> Aabb {
    let mut column = Aabb { min: point.into(), max: point.into() };
    column.min[up.index()] += from;
    column.max[up.index()] += to;
    column
}

fn tally<'a>(instance: &'a Instance, point: Vec3, up: UpAxis, side: f32, counts: &dyn Fn(u32) -> bool) -> Tally<'a> {
    let mut tally = Tally::default();
    for_each_crossing(instance, point, up, side, &mut |height, winding, face| {
        let distance: f64 = height.abs();
        if counts(face.index) {
            (tally.winding, tally.farthest) = (tally.winding + winding, tally.farthest.fmax(distance));
            if tally.nearest.is_none_or(|(least, nearest)| (distance, face.index) < (least, nearest.index)) {
                tally.nearest = Some((distance, *face));
            }
        }
    });
    tally
}

/// Visits the faces that the vertical line through a point crosses, as `Triangle::crossing_over` gives them: those over
/// the point if `side` is 1, and the others if it is -1.
fn for_each_crossing<'a>(
    instance: &'a Instance,
    point: Vec3,
    up: UpAxis,
    side: f32,
    visit: &mut dyn FnMut(f64, i32, &Candidate<'a>),
) {
    let ray = Ray { origin: point.into(), direction: (up.vector() * side).into(), max_distance: f32::INFINITY };
    let cross = |index: u32, corners: Corners| {
        let triangle = Triangle { corners: instance.to_world(corners), mirrored: instance.mirrored };
        if let Some((height, winding)) = triangle.crossing_over(point.as_dvec3(), up)
            && (height > 0.0) == (side > 0.0)
        {
            visit(height, winding, &Candidate { instance, index, collider: Collider::Triangle(triangle) });
        }
        ray.max_distance
    };
    let local = instance.local_ray(&SlantedLine::new(&ray));
    with_shape!(instance.mesh.shape(), shape => shape.cast_ray::<Portable, false>(&local, (ray.max_distance, false), cross));
}
