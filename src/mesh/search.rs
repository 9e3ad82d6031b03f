//! One ray's search for its nearest triangle, or for any, through one mesh or through many.

use glam::{DVec3, Vec3, Vec3A};

use super::ground::{Content, Spot};
use super::{Mesh, QueryOptions, WALKABLE_AREA};
use crate::bvh::simd::Lanes;
use crate::bvh::{Plumb, Probe, lanes_of};
use crate::geometry::{Crossing, Hit, Line, PlumbLine, UpAxis};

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
        let (origin, direction): (Vec3A, Vec3A) = (line.origin().as_vec3a(), line.direction().as_vec3a());
        Probe::new(origin, direction, self.bounds())
    }
}

/// The best crossing so far. With `NEAREST` false, the first one ends the search.
#[derive(Clone, Copy)]
pub(crate) struct Search<R, const NEAREST: bool> {
    pub line: R,
    /// How far a crossing may be and still count. Negative once the search is over.
    pub distance: f32,
    object: u64,
    triangle: u32,
    crossing: Crossing,
}

impl<R: Line, const NEAREST: bool> Search<R, NEAREST> {
    #[inline(always)]
    pub fn new(line: R, max_distance: f32) -> Self {
        // `abs` turns -0.0 into 0.0, as limits are compared by their bits.
        Self { line, distance: max_distance.abs(), object: u64::MAX, triangle: u32::MAX, crossing: Crossing::default() }
    }

    /// As `new`, in place. It leaves the last crossing, which nothing reads until one is found.
    #[inline(always)]
    pub fn restart(&mut self, line: R, max_distance: f32) {
        (self.line, self.distance, self.object, self.triangle) = (line, max_distance.abs(), u64::MAX, u32::MAX);
    }

    #[inline(always)]
    pub fn found(&self) -> bool {
        self.triangle != u32::MAX
    }

    #[inline(always)]
    pub fn hit(&self) -> Hit {
        if self.found() { self.line.hit(&self.crossing, self.object, self.triangle) } else { Hit::MISS }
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
        if distance >= self.distance
            && (distance > self.distance || (placed.id(), triangle) > (self.object, self.triangle))
        {
            return self.distance;
        }
        crossing.normal *= if placed.is_mirrored() { -1.0 } else { 1.0 };
        if !(options.cull_back_faces && self.line.along(crossing.normal) > 0.0)
            && options.passes_filter(placed.id(), triangle, || placed.mesh().area_of(triangle, placed.area()))
        {
            self.distance = if NEAREST { distance } else { -1.0 };
            (self.object, self.triangle, self.crossing) = (placed.id(), triangle, crossing);
        }
        self.distance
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
        let mesh = placed.mesh();
        let Some((ground, mut spot)) = mesh.ground.as_ref().and_then(|ground| Some((ground, ground.resolve(spot)?)))
        else {
            return self.through_bvh_rarely::<L>(placed, options);
        };
        let mut low = plumb.low(self.distance);
        let mut lanes = spot.lanes::<L>(low, plumb.high);
        // Neighbouring blocks overlap, so a second is often needed, and its wait can be the first one's.
        mesh.bvh().prefetch_block(spot.hint(lanes & lanes.wrapping_sub(1)));
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize & 7;
            lanes &= lanes - 1;
            if spot.top(lane) < low {
                return;
            }
            match ground.content(spot, lane) {
                Content::More(next) => (spot, lanes) = (next, next.lanes::<L>(low, plumb.high)),
                Content::Block(block) => {
                    let block = &mesh.bvh().blocks()[block as usize];
                    for lane in lanes_of(plumb.candidates::<L>(block, up, low)) {
                        low = plumb.low(self.offer(placed, block.triangles[lane], block.corners(lane), options));
                    }
                }
            }
        }
    }

    /// Keeps the BVH's code and stack, and this search's address, out of the ground index's path.
    #[inline(always)]
    pub fn through_bvh_rarely<L: Lanes>(&mut self, placed: &impl Placed, options: &QueryOptions<'_>) {
        let mut copy = *self;
        *self = L::out_of_line(
            #[inline(always)]
            move || {
                copy.through_bvh::<L>(placed, options);
                copy
            },
        );
    }
}
