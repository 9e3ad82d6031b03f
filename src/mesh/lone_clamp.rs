//! The usual single clamp, in as few instructions as it can take: one triangle is the only candidate that matters, and
//! the line crosses it plainly. Making no call, it keeps everything in registers. Anything else it leaves to a search.

use super::Mesh;
use super::batch::Descent;
use super::ground::GroundIndex;
use super::search::Placed;
use crate::bvh::Plumb;
use crate::bvh::simd::{Kernel, Lanes};
use crate::geometry::{Hit, Line, PlumbLine};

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
        let (spot, plumb) = (ground.resolve(ground.locate(line.horizontal()))?, Plumb::new(&line));
        let (mut sole, mut count) = (None, 0);
        ground.descend::<L>(
            mesh.bvh(),
            spot,
            (&plumb, plumb.low(descent.length)),
            #[inline(always)]
            |block, low| {
                let candidates = plumb.candidates::<L>(block, up, low);
                if candidates == 0 {
                    return low;
                }
                let lane = candidates.trailing_zeros() as usize & 7;
                (sole, count) = (Some((block, lane)), count + candidates.count_ones());
                plumb.low_under(block, lane, up)
            },
        );
        let Some((block, lane)) = sole else {
            *hit = Hit::MISS;
            return Some(());
        };
        let (crossing, is_plain) = line.cross_plainly(mesh.to_world(block.corners(lane)));
        *hit = line.hit(&crossing, 0, block.triangles[lane]);
        (is_plain & (count == 1) & (hit.distance <= descent.length)).then_some(())
    }
}
