//! The usual single clamp on a bare mesh, in as few instructions as it can take.
//!
//! It has no options, and puts off each candidate that the line does not cross plainly. Its loop therefore makes no call,
//! and keeps everything in registers.

use arrayvec::ArrayVec;

use super::line::ClampRange;
use crate::bvh::VerticalRay;
use crate::geometry::{Crossing, Hit, Line, VerticalLine};
use crate::query::ranking::beats;
use crate::shape::{Corners, Shape, in_f64};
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
        let (mut best, mut has_room) = (Best { distance: range.length, triangle: Hit::MISS.triangle }, true);
        let mut doubtful = ArrayVec::<(u32, Corners), MAX_DOUBTFUL>::new();
        shape.prefetch_guess(line.horizontal());
        let is_done: bool = shape.cast_down::<L>(
            (line.horizontal(), &VerticalRay::new(&line), VerticalLine::<Z_UP>::UP),
            best.distance,
            #[inline(always)]
            |triangle, corners| {
                match line.cross_plainly(in_f64(corners)) {
                    (crossing, true) => best.offer(&line, &crossing, triangle, &mut hit),
                    _ => has_room &= doubtful.try_push((triangle, corners)).is_ok(),
                }
                best.distance
            },
        );
        if best.triangle == Hit::MISS.triangle {
            hit.set(Hit::MISS);
        }
        if !doubtful.is_empty() {
            offer_carefully(line, best, &doubtful, hit);
        }
        is_done && has_room
    }
}

/// A point on an edge, or in a wall's plane, has a few candidates that need the careful test.
const MAX_DOUBTFUL: usize = 8;

/// The best hit so far, whose details are already in the caller's hands.
#[derive(Clone, Copy)]
struct Best {
    distance: f32,
    triangle: u32,
}

impl Best {
    #[inline(always)]
    fn offer(&mut self, line: &impl Line, crossing: &Crossing, triangle: u32, hit: &mut OutputSlot<'_, Hit>) {
        let distance: f32 = line.distance(crossing);
        if beats(distance, (0, triangle), self.distance, || Some((0, self.triangle))) {
            hit.set(line.hit(crossing, 0, triangle));
            *self = Self { distance, triangle };
        }
    }
}

#[inline(never)]
fn offer_carefully(line: impl Line, mut best: Best, candidates: &[(u32, Corners)], mut hit: OutputSlot<'_, Hit>) {
    for &(triangle, corners) in candidates {
        if let Some(crossing) = line.cross(in_f64(corners)) {
            best.offer(&line, &crossing, triangle, &mut hit);
        }
    }
}
