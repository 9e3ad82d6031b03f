//! Batches of rays on a bare mesh, interleaved so that one's waits hide behind the others' work.

use super::batch::Answer;
use super::search::{Placed, Search};
use super::{Mesh, QueryOptions};
use crate::bvh::simd::{Kernel, Lanes, dispatch};
use crate::bvh::{FLOCK_SIZE, Flock, Probe};
use crate::geometry::{Ray, SlantedLine};

/// Fewer rays than this are quicker one by one.
pub(super) const LEAST_FLOCK: usize = 16;

/// Says whether every ray was valid.
#[inline(never)]
pub(super) fn cast_flock<A: Answer<NEAREST>, const NEAREST: bool>(
    mesh: &Mesh,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    answers: &mut [A],
) -> bool {
    let seats = [(0, Search::new(SlantedLine::new(&rays[0]), 0.0)); FLOCK_SIZE];
    let mut flock = Rays { mesh, rays, options, answers, launched: 0, all_valid: true, seats };
    dispatch(&mut flock);
    flock.all_valid
}

struct Rays<'a, A, const NEAREST: bool> {
    mesh: &'a Mesh,
    rays: &'a [Ray],
    options: &'a QueryOptions<'a>,
    answers: &'a mut [A],
    launched: usize,
    all_valid: bool,
    /// Each seated ray's index and search.
    seats: [(usize, Search<SlantedLine, NEAREST>); FLOCK_SIZE],
}

impl<A: Answer<NEAREST>, const NEAREST: bool> Kernel for &mut Rays<'_, A, NEAREST> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        self.mesh.bvh().cast_flock::<L>(self);
    }
}

impl<A: Answer<NEAREST>, const NEAREST: bool> Flock for Rays<'_, A, NEAREST> {
    #[inline(always)]
    fn launch(&mut self, seat: usize) -> Option<(Probe, f32)> {
        loop {
            let (index, ray) = (self.launched, self.rays.get(self.launched)?);
            self.launched += 1;
            if ray.is_valid() {
                let search = Search::new(SlantedLine::new(ray), ray.max_distance);
                self.seats[seat] = (index, search);
                return Some((self.mesh.probe(&search.line), search.distance));
            }
            (self.answers[index], self.all_valid) = (A::MISS, false);
        }
    }

    #[inline(always)]
    fn offer(&mut self, seat: usize, triangle: u32, corners: [[f32; 3]; 3]) -> f32 {
        self.seats[seat].1.offer(self.mesh, triangle, corners, self.options)
    }

    #[inline(always)]
    fn land(&mut self, seat: usize) {
        let (index, search) = &self.seats[seat];
        self.answers[*index] = A::of(search);
    }
}
