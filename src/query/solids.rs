//! Which solid meshes hold a point. The rule is the navmesh's: count the faces above it.

use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::midphase::Candidate;
use crate::bvh::{Node, WideTree};
use crate::geometry::{Aabb, Collider, Ray, SlantedLine, Triangle, UpAxis};
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Corners, Shape, with_shape};
use crate::util::simd::{Lanes, Portable};

impl Scene {
    /// Visits each solid mesh that holds a point and that the options accept, until `visit` returns false. It is given as
    /// the first of its faces over the point, which is what the filter is asked about. Round objects are not visited.
    #[inline]
    pub(super) fn solids_holding<'a>(
        &'a self,
        point: DVec3,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Candidate<'a>) -> bool,
    ) {
        if self.has_solid_meshes() {
            // A solid with no underside reaches below its box.
            let column: Aabb = column(point.as_vec3(), self.up_axis(), [0.0, f32::INFINITY]);
            self.view().for_each_leaf(
                |node| node.overlapping(&column),
                |slot| self.solid_face_over(self.instance(slot), point, options).is_none_or(|face| visit(&face)),
            );
        }
    }

    /// As `solids_holding`, for one object.
    #[inline(never)]
    pub(super) fn solid_face_over<'a>(
        &self,
        instance: &'a Instance,
        point: DVec3,
        options: &QueryOptions<'_>,
    ) -> Option<Candidate<'a>> {
        let face: Candidate<'a> =
            (instance.is_solid_mesh() && options.sees(instance)).then(|| self.enclosing_face(instance, point))??;
        options.accepts(instance, face.index, || false).then_some(face)
    }

    /// If a point would be inside an object that was solid: the first of its faces over the point.
    pub(super) fn enclosing_face<'a>(&self, instance: &'a Instance, point: DVec3) -> Option<Candidate<'a>> {
        let (point, up) = (point.as_vec3(), self.up_axis());
        let (mut above, mut all, mut roof) = (0, 0, 0.0_f64);
        let mut first: Option<(f64, Candidate<'a>)> = None;
        for_each_crossing(instance, point, up, &mut |height, winding, face| {
            all += winding;
            if height > 0.0 {
                (above, roof) = (above + winding, roof.max(height));
                if first.is_none_or(|(least, first)| (height, face.index) < (least, first.index)) {
                    first = Some((height, *face));
                }
            }
        });
        let is_inside: bool = if all == 0 {
            above != 0
        } else {
            above > 0 && (point[up.index()] >= instance.bounds.min[up.index()] || self.reaches(instance, point, roof))
        };
        first.filter(|_| is_inside).map(|(_, face)| face)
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
                let mut meet = |height: f64| ground = if height < roof { ground.max(height) } else { ground };
                if other.is_ground() && other.is_round {
                    let crossings = other.round_capsule().crossings(point.as_dvec3(), up.vector().as_dvec3());
                    crossings.into_iter().flatten().for_each(|crossing| meet(crossing.time));
                } else if other.is_ground() && other.id != instance.id {
                    for_each_crossing(other, point, up, &mut |height, _, _| meet(height));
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

/// Visits the faces that the endless vertical line through a point crosses, as `Triangle::crossing_over` gives them.
fn for_each_crossing<'a>(
    instance: &'a Instance,
    point: Vec3,
    up: UpAxis,
    visit: &mut dyn FnMut(f64, i32, &Candidate<'a>),
) {
    let mut origin: [f32; 3] = point.into();
    origin[up.index()] = instance.bounds.max[up.index()];
    let line = SlantedLine::new(&Ray { origin, direction: (-up.vector()).into(), max_distance: f32::INFINITY });
    let boxes = instance.local_ray(&line).box_test::<Portable>();
    let keep = |node: &Node| boxes.enter(node, Portable::splat(f32::MAX)).1;
    let cross = |index: u32, corners: Corners| {
        let triangle = Triangle { corners: instance.to_world(corners), mirrored: instance.mirrored };
        if let Some((height, winding)) = triangle.crossing_over(point.as_dvec3(), up) {
            visit(height, winding, &Candidate { instance, index, collider: Collider::Triangle(triangle) });
        }
        true
    };
    with_shape!(instance.mesh.shape(), shape => shape.for_each_triangle(keep, cross));
}
