//! The usual single clamp on a bare mesh, in as few instructions as it can take.
//!
//! It has no options, and gives up at the first candidate that the line does not cross plainly. It therefore makes no
//! call, and keeps everything in registers.

use super::line::ClampRange;
use crate::bvh::VerticalRay;
use crate::geometry::{Hit, Line, VerticalLine};
use crate::query::ranking::beats;
use crate::shape::{Shape, in_f64};
use crate::util::output::OutputSlot;
use crate::util::simd::{Kernel, Lanes};

pub(super) struct LoneClamp<'a, S, const Z_UP: bool> {
    pub shape: &'a S,
    pub position: &'a [f32; 3],
    pub range: ClampRange,
    pub hit: OutputSlot<'a, Hit>,
}

impl<S: Shape, const Z_UP: bool> Kernel for LoneClamp<'_, S, Z_UP> {
    /// Whether it has answered.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { shape, position, range, mut hit } = self;
        let Some(line) = range.line::<Z_UP>(*position) else { return false };
        if shape.is_single_layer() {
            let Some((triangle, corners)) = shape.triangle_under(line.horizontal()) else { return false };
            let (crossing, is_plain) = line.cross_plainly(in_f64(corners));
            hit.set(line.hit(&crossing, 0, triangle));
            if line.distance(&crossing) > range.length {
                hit.set(Hit::MISS);
            }
            return is_plain;
        }
        let (mut limit, mut best, mut all_plain) = (range.length, Hit::MISS.triangle, true);
        let is_done: bool = shape.cast_down::<L>(
            (line.horizontal(), &VerticalRay::new(&line), VerticalLine::<Z_UP>::UP),
            limit,
            #[inline(always)]
            |triangle, corners| {
                let (crossing, is_plain) = line.cross_plainly(in_f64(corners));
                let distance: f32 = line.distance(&crossing);
                if !is_plain {
                    all_plain = false;
                } else if beats(distance, (0, triangle), limit, || Some((0, best))) {
                    hit.set(line.hit(&crossing, 0, triangle));
                    (limit, best) = (distance, triangle);
                }
                limit
            },
        );
        if best == Hit::MISS.triangle {
            hit.set(Hit::MISS);
        }
        is_done && all_plain
    }
}
