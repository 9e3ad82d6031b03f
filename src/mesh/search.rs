//! One ray's search for its nearest triangle, or for any, through one mesh or through many.

use glam::{DVec3, Vec3};

use super::ground::Spot;
use super::{Mesh, QueryOptions, WALKABLE_AREA};
use crate::bvh::{Plumb, Probe};
use crate::geometry::{Hit, Line, PlumbLine, UpAxis};
use crate::util::bits::lanes_of;
use crate::util::simd::Lanes;

/// A mesh as it stands in world space.
pub(crate) trait Placed {
    fn mesh(&self) -> &Mesh;
    fn id(&self) -> u64;
    fn area(&self) -> u8;
    fn is_mirrored(&self) -> bool;
    fn to_world(&self, corners: [[f32; 3]; 3]) -> [DVec3; 3];
    /// A world-space line in the mesh's space.
    fn probe(&self, line: &impl Line) -> Probe;
}

impl Placed for Mesh {
    #[inline(always)]
    fn mesh(&self) -> &Mesh {
        self
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        0
    }

    #[inline(always)]
    fn area(&self) -> u8 {
        WALKABLE_AREA
    }

    #[inline(always)]
    fn is_mirrored(&self) -> bool {
        false
    }

    #[inline(always)]
    fn to_world(&self, [a, b, c]: [[f32; 3]; 3]) -> [DVec3; 3] {
        [Vec3::from(a).as_dvec3(), Vec3::from(b).as_dvec3(), Vec3::from(c).as_dvec3()]
    }

    #[inline(always)]
    fn probe(&self, line: &impl Line) -> Probe {
        Probe::new(line)
    }
}

/// The best hit so far. With `NEAREST` false, the first one ends the search and only its triangle is kept.
#[derive(Clone, Copy)]
pub(crate) struct Search<R, const NEAREST: bool> {
    pub line: R,
    /// How far a hit may be and still count. Negative once the search is over.
    pub distance: f32,
    pub hit: Hit,
}

impl<R: Line, const NEAREST: bool> Search<R, NEAREST> {
    #[inline(always)]
    pub fn new(line: R, max_distance: f32) -> Self {
        // `abs` turns -0.0 into 0.0, as limits are compared by their bits.
        Self { line, distance: max_distance.abs(), hit: Hit::MISS }
    }

    /// Tests one candidate, and returns the distance that is still of interest.
    #[inline(always)]
    pub fn offer(
        &mut self,
        placed: &impl Placed,
        triangle: u32,
        corners: [[f32; 3]; 3],
        options: &QueryOptions<'_>,
    ) -> f32 {
        let Some(mut crossing) = self.line.cross(placed.to_world(corners)) else { return self.distance };
        let distance = self.line.distance(&crossing);
        if distance >= self.distance && (distance > self.distance || self.loses_tie(placed.id(), triangle)) {
            return self.distance;
        }
        crossing.normal *= if placed.is_mirrored() { -1.0 } else { 1.0 };
        if !(options.cull_back_faces && self.line.along(crossing.normal) > 0.0)
            && options.passes_filter(placed.id(), triangle, || placed.mesh().area_of(triangle, placed.area()))
        {
            if NEAREST {
                (self.distance, self.hit) =
                    (distance, Hit { distance, ..self.line.hit(&crossing, placed.id(), triangle) });
            } else {
                (self.distance, self.hit.triangle) = (-1.0, triangle);
            }
        }
        self.distance
    }

    #[inline(always)]
    fn loses_tie(&self, object: u64, triangle: u32) -> bool {
        self.hit.is_hit() && (object, triangle) > (self.hit.object, self.hit.triangle)
    }

    /// Searches one mesh through its BVH.
    #[inline(always)]
    pub fn through_bvh<L: Lanes>(&mut self, placed: &impl Placed, options: &QueryOptions<'_>) {
        placed.mesh().bvh().cast::<L, NEAREST>(
            &placed.probe(&self.line),
            self.distance,
            #[inline(always)]
            |triangle, corners| self.offer(placed, triangle, corners, options),
        );
    }
}

impl<const Z_UP: bool> Search<PlumbLine<Z_UP>, true> {
    /// Searches one mesh through its ground index, from a spot in it and with the line in the mesh's space.
    #[inline(always)]
    pub fn through_ground<L: Lanes>(
        &mut self,
        placed: &impl Placed,
        up: UpAxis,
        spot: Spot<'_>,
        plumb: &Plumb,
        options: &QueryOptions<'_>,
    ) {
        let bvh = placed.mesh().bvh();
        let Some((ground, spot)) = placed.mesh().ground().and_then(|ground| Some((ground, ground.resolve(spot)?)))
        else {
            return self.through_bvh_rarely::<L>(placed, options);
        };
        ground.descend::<L>(
            bvh,
            spot,
            (plumb, plumb.low(self.distance)),
            #[inline(always)]
            |block, mut low| {
                for lane in lanes_of(plumb.candidates::<L>(block, up, low)) {
                    low = plumb.low(self.offer(placed, block.triangles[lane], block.corners(lane), options));
                }
                low
            },
        );
    }

    /// Keeps the BVH's code and stack out of the ground index's path.
    #[inline(always)]
    pub fn through_bvh_rarely<L: Lanes>(&mut self, placed: &impl Placed, options: &QueryOptions<'_>) {
        // On a copy, so that the usual path keeps this search in registers.
        let mut copy = *self;
        L::out_of_line(
            #[inline(always)]
            || copy.through_bvh::<L>(placed, options),
        );
        *self = copy;
    }
}

impl Mesh {
    /// Asks for the block that a search from this spot will read first.
    #[inline(always)]
    pub(crate) fn prefetch_under<L: Lanes>(&self, spot: Spot<'_>, plumb: &Plumb) {
        if let Some(ground) = self.ground()
            && let Some(spot) = ground.resolve(spot)
        {
            self.bvh().prefetch_block(spot.hint(ground.lanes::<L>(spot, plumb.high)));
        }
    }
}
