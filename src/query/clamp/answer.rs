//! What a clamp gives for each position: the whole hit, or only its height.

use std::mem::MaybeUninit;

use crate::geometry::{Hit, VerticalLine};
use crate::shape::CLAMP_GROUP_SIZE;
use crate::util::output::Output;

/// Only lookups are compiled for each kind of answer. The other paths spend their time on finding the triangle.
pub(crate) trait ClampAnswer: Copy {
    const MISS: Self;
    const IS_WHOLE: bool;
    /// Not for a miss.
    fn of<const Z_UP: bool>(hit: &Hit) -> Self;
    /// Fills the answers from a search for whole hits. That takes the index of its first position, and says whether all of
    /// its positions were valid, as this does.
    fn from_hits<const Z_UP: bool>(answers: Output<'_, Self>, search: impl Fn(usize, Output<'_, Hit>) -> bool) -> bool;
}

impl ClampAnswer for Hit {
    const MISS: Self = Hit::MISS;
    const IS_WHOLE: bool = true;

    #[inline(always)]
    fn of<const Z_UP: bool>(hit: &Hit) -> Self {
        *hit
    }

    #[inline(always)]
    fn from_hits<const Z_UP: bool>(hits: Output<'_, Self>, search: impl Fn(usize, Output<'_, Hit>) -> bool) -> bool {
        search(0, hits)
    }
}

impl ClampAnswer for f32 {
    const MISS: Self = f32::NEG_INFINITY;
    const IS_WHOLE: bool = false;

    #[inline(always)]
    fn of<const Z_UP: bool>(hit: &Hit) -> Self {
        hit.position[VerticalLine::<Z_UP>::UP.index()]
    }

    #[inline(always)]
    fn from_hits<const Z_UP: bool>(
        mut heights: Output<'_, Self>,
        search: impl Fn(usize, Output<'_, Hit>) -> bool,
    ) -> bool {
        const PART: usize = 2 * CLAMP_GROUP_SIZE;
        let (mut room, mut all_valid) = ([MaybeUninit::<Hit>::uninit(); PART], true);
        let mut room: Output<'_, Hit> = Output::uninitialised(&mut room);
        for (part, mut heights) in heights.chunks(PART).enumerate() {
            let hits: &mut [Hit] = room.fill_start(heights.len(), Hit::MISS);
            all_valid &= search(part * PART, hits.into());
            for (hit, mut height) in hits.iter().zip(heights.slots()) {
                height.set(if hit.is_hit() { Self::of::<Z_UP>(hit) } else { Self::MISS });
            }
        }
        all_valid
    }
}
