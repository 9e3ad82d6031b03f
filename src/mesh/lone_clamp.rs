//! The usual single clamp, in as few instructions as it can take: the line crosses every candidate plainly. Making no
//! call, it keeps everything in registers. Anything else it leaves to a search.

use super::Mesh;
use super::batch::Descent;
use super::ground::GroundIndex;
use super::search::Placed;
use crate::bvh::Plumb;
use crate::geometry::{Hit, Line, PlumbLine};
use crate::util::bits::lanes_of;
use crate::util::simd::{Kernel, Lanes};

pub(super) struct LoneClamp<'a, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub ground: &'a GroundIndex,
    pub position: &'a [f32; 3],
    pub descent: Descent,
    pub hit: &'a mut Hit,
}

impl<const Z_UP: bool> Kernel for LoneClamp<'_, Z_UP> {
    /// `None` if it has not answered.
    type Output = Option<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { mesh, ground, position, descent, hit } = self;
        let (line, up) = (descent.line::<Z_UP>(*position)?, PlumbLine::<Z_UP>::UP);
        let spot = ground.locate(line.horizontal());
        ground.prefetch_guess(mesh.bvh(), spot);
        let (spot, plumb) = (ground.resolve(spot)?, Plumb::new(&line));
        let (mut best, mut is_answered) = ((descent.length, u32::MAX), true);
        ground.descend::<L>(
            mesh.bvh(),
            spot,
            (&plumb, plumb.low(descent.length)),
            #[inline(always)]
            |block, mut low| {
                for lane in lanes_of(plumb.candidates::<L>(block, up, low)) {
                    let (crossing, is_plain) = line.cross_plainly(mesh.to_world(block.corners(lane)));
                    if !is_plain {
                        is_answered = false;
                        return f32::INFINITY;
                    }
                    let (distance, triangle) = (line.distance(&crossing), block.triangles[lane]);
                    if distance < best.0 || (distance == best.0 && triangle < best.1) {
                        (*hit, best, low) =
                            (line.hit(&crossing, 0, triangle), (distance, triangle), plumb.low(distance));
                    }
                }
                low
            },
        );
        if best.1 == u32::MAX {
            *hit = Hit::MISS;
        }
        is_answered.then_some(())
    }
}
