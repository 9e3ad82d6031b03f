//! Every hit along a ray.

use std::cell::Cell;
use std::cmp::Ordering;

use glam::{DVec3, Vec3};

use super::listing::{Listing, list_each};
use crate::error::Result;
use crate::geometry::{Aabb, Crossing, Hit, Line, Ray, SlantedLine};
use crate::mesh::QueryOptions;
use crate::mesh::search::Placed;
use crate::scene::{Instance, Scene};
use crate::util::simd::{Kernel, Lanes, dispatch};

impl Scene {
    pub fn raycast_all(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
        counts: &mut [usize],
    ) -> Result<()> {
        list_each((rays, "ray"), (hits, counts), nearest_first, |ray, listing| {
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

fn nearest_first(a: &Hit, b: &Hit) -> Ordering {
    a.distance.total_cmp(&b.distance).then((a.object, a.triangle).cmp(&(b.object, b.triangle)))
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
                instance.mesh.bvh().cast::<L, false>(&instance.probe(&line), distance, |triangle, corners| {
                    self.crossings.list(instance, triangle, corners, self.listing);
                    distance
                });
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
    fn list(&self, instance: &Instance, triangle: u32, corners: [[f32; 3]; 3], listing: &mut Listing<'_, Hit>) {
        if let Some(crossing) = self.accepted(instance, triangle, corners)
            && !(is_on_edge(&crossing) && self.belongs_to_earlier(instance, triangle, corners, &crossing))
        {
            listing.add(self.line.hit(&crossing, instance.id, triangle));
        }
    }

    fn accepted(&self, instance: &Instance, triangle: u32, corners: [[f32; 3]; 3]) -> Option<Crossing> {
        let mut crossing = self.line.cross(instance.to_world(corners))?;
        crossing.normal *= if instance.mirrored { -1.0 } else { 1.0 };
        (self.line.distance(&crossing) <= self.distance
            && !(self.options.cull_back_faces && self.line.along(crossing.normal) > 0.0)
            && self.options.passes_filter(instance.id, triangle, || instance.mesh.area_of(triangle, instance.area)))
        .then_some(crossing)
    }

    /// Whether an earlier triangle of the object has a crossing on an edge at the same place. Asking the tree, and not
    /// the list, keeps the count exact when the list is cut short.
    #[cold]
    fn belongs_to_earlier(
        &self,
        instance: &Instance,
        triangle: u32,
        corners: [[f32; 3]; 3],
        crossing: &Crossing,
    ) -> bool {
        let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
        let weights = crossing.weights;
        let point = a * weights.x + b * weights.y + c * weights.z;
        let room = a.abs().max(b.abs()).max(c.abs()).max_element() * f64::from(f32::EPSILON);
        let around = Aabb::enclosing(point - room, point + room);
        let [a, b, c] = instance.to_world(corners);
        let rounding = 1e-9 * crossing.time + 1e-12 * a.distance(b).max(a.distance(c)) / self.line.length();
        let is_here = |time: f64| (time - crossing.time).abs() <= rounding;
        if self
            .last_owner
            .get()
            .is_some_and(|(object, owner, time)| object == instance.id && owner < triangle && is_here(time))
        {
            return true;
        }

        let (bvh, mut owner) = (instance.mesh.bvh(), (triangle, crossing.time));
        bvh.view().for_each_leaf(
            |node| node.overlapping(&around),
            |leaf| {
                let block = &bvh.blocks()[leaf as usize];
                for (lane, index) in block.triangles().enumerate() {
                    if index < owner.0
                        && let Some(other) = self.accepted(instance, index, block.corners(lane))
                        && is_on_edge(&other)
                        && is_here(other.time)
                    {
                        owner = (index, other.time);
                    }
                }
                true
            },
        );
        self.last_owner.set(Some((instance.id, owner.0, owner.1)));
        owner.0 < triangle
    }
}
