//! Every hit along a ray.

use std::cell::Cell;

use glam::DVec3;

use super::line_query::{accepted, round_crossings};
use crate::error::Result;
use crate::geometry::{Aabb, Crossing, Hit, Line, Ray, SlantedLine};
use crate::query::QueryOptions;
use crate::query::listing::{Listing, list_each};
use crate::query::ranking::nearest_first;
use crate::scene::{Instance, PlacedMesh, Scene};
use crate::shape::{Corners, Shape, in_f64, with_shape};
use crate::util::maths::SameBits;
use crate::util::output::Output;
use crate::util::simd::{Kernel, Lanes, dispatch};

impl Scene {
    pub fn raycast_all(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        hits: Output<'_, Hit>,
        counts: Output<'_, usize>,
    ) -> Result<()> {
        list_each((rays, "ray"), options, (hits, counts), nearest_first, |ray, options, listing| {
            if !ray.is_valid() {
                return Err(ray.fault());
            }
            let crossings = Crossings {
                line: SlantedLine::new(ray),
                distance: ray.max_distance.abs(),
                options,
                last_owner: Cell::new(None),
            };
            dispatch(Gather { scene: self, crossings, listing });
            Ok(())
        })
    }
}

struct Gather<'a, 'b> {
    scene: &'a Scene,
    crossings: Crossings<'a>,
    listing: &'a mut Listing<'b, Hit>,
}

impl Kernel for Gather<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Crossings { line, distance, options, .. } = self.crossings;
        self.scene.along_line::<L, false>(
            &line,
            distance,
            options,
            #[inline(always)]
            |instance| {
                if instance.is_round {
                    self.crossings.list_round(instance, self.listing);
                    return distance;
                }
                let visit = |triangle: u32, corners: Corners| {
                    self.crossings.list(instance, triangle, corners, self.listing);
                    distance
                };
                let ray = instance.local_ray(&line);
                with_shape!(instance.mesh.shape(), shape => shape.cast_ray::<L, false>(&ray, (distance, false), visit));
                distance
            },
        );
    }
}

/// Which of a ray's crossings count.
struct Crossings<'a> {
    line: SlantedLine,
    distance: f32,
    options: &'a QueryOptions<'a>,
    /// The object, triangle and time of the last crossing that was found to own an edge. Without it, many triangles on
    /// one edge would each look at all the others.
    last_owner: Cell<Option<(u64, u32, f64)>>,
}

fn is_on_edge(crossing: &Crossing) -> bool {
    crossing.weights.cmpeq(DVec3::ZERO).any()
}

impl Crossings<'_> {
    #[inline(never)]
    fn list(&self, instance: &Instance, triangle: u32, corners: Corners, listing: &mut Listing<'_, Hit>) {
        if let Some(crossing) = self.accepted(instance, triangle, corners)
            && !(is_on_edge(&crossing) && self.belongs_to_earlier(instance, triangle, corners, &crossing))
        {
            listing.add(self.line.hit(&crossing, instance.id, triangle));
        }
    }

    #[inline(never)]
    fn list_round(&self, instance: &Instance, listing: &mut Listing<'_, Hit>) {
        round_crossings(&self.line, instance)
            .filter(|crossing| self.line.distance(crossing) <= self.distance)
            .filter_map(|crossing| accepted(&self.line, instance, 0, crossing, self.options))
            .for_each(|crossing| listing.add(self.line.hit(&crossing, instance.id, 0)));
    }

    fn accepted(&self, instance: &Instance, triangle: u32, corners: Corners) -> Option<Crossing> {
        let crossing: Crossing = self.line.cross(instance.to_world(corners))?;
        let is_in_reach: bool = self.line.distance(&crossing) <= self.distance;
        is_in_reach.then(|| accepted(&self.line, instance, triangle, crossing, self.options)).flatten()
    }

    /// Whether an earlier triangle of the object has a crossing on an edge at the same place. Asking the tree, and not
    /// the list, keeps the count exact when the list is cut short.
    #[cold]
    fn belongs_to_earlier(&self, instance: &Instance, triangle: u32, corners: Corners, crossing: &Crossing) -> bool {
        let [a, b, c] = in_f64(corners);
        let weights = crossing.weights;
        let point = a * weights.x + b * weights.y + c * weights.z;
        let room = a.abs().max(b.abs()).max(c.abs()).max_element() * f64::from(f32::EPSILON);
        let around = Aabb::enclosing(point - room, point + room);
        let [a, b, c] = instance.to_world(corners);
        let rounding = 1e-9 * crossing.time + 1e-12 * a.distance(b).fmax(a.distance(c)) / self.line.length();
        let is_here = |time: f64| (time - crossing.time).abs() <= rounding;
        if self
            .last_owner
            .get()
            .is_some_and(|(object, owner, time)| object == instance.id && owner < triangle && is_here(time))
        {
            return true;
        }

        let mut owner: (u32, f64) = (triangle, crossing.time);
        let visit = |index: u32, corners: Corners| {
            if index < owner.0
                && let Some(other) = self.accepted(instance, index, corners)
                && is_on_edge(&other)
                && is_here(other.time)
            {
                owner = (index, other.time);
            }
            true
        };
        with_shape!(instance.mesh.shape(), shape => shape.for_each_triangle(|node| node.overlapping(&around), visit));
        self.last_owner.set(Some((instance.id, owner.0, owner.1)));
        owner.0 < triangle
    }
}
