//! A batch of rays as a flock, interleaved so that one's waits hide behind the others' work.

use super::QueryOptions;
use super::batch::{Answer, Target};
use super::search::Search;
use crate::bvh::{FLOCK_SIZE, Flock, Probe};
use crate::geometry::{Ray, SlantedLine};
use crate::util::simd::{Kernel, Lanes};

/// Fewer rays than this are quicker one by one.
pub(super) const LEAST_FLOCK: usize = 16;

/// One ray under way.
pub(crate) struct Seat<'a, T: Target, const NEAREST: bool> {
    index: usize,
    pub search: Search<SlantedLine, NEAREST>,
    /// The mesh that candidates come from.
    pub placed: Option<&'a T::Placed>,
}

pub(crate) struct Rays<'a, T: Target, A, const NEAREST: bool> {
    pub target: &'a T,
    pub options: &'a QueryOptions<'a>,
    pub seats: [Seat<'a, T, NEAREST>; FLOCK_SIZE],
    rays: &'a [Ray],
    answers: &'a mut [A],
    launched: usize,
    pub(super) all_valid: bool,
}

impl<'a, T: Target, A, const NEAREST: bool> Rays<'a, T, A, NEAREST> {
    /// There must be a ray, and an answer for each.
    #[inline(always)]
    pub(super) fn new(target: &'a T, rays: &'a [Ray], options: &'a QueryOptions<'a>, answers: &'a mut [A]) -> Self {
        let seats = std::array::from_fn(|_| Seat {
            index: 0,
            search: Search::new(SlantedLine::new(&rays[0]), 0.0),
            placed: None,
        });
        Self { target, options, seats, rays, answers, launched: 0, all_valid: true }
    }
}

impl<T: Target, A: Answer<NEAREST>, const NEAREST: bool> Kernel for &mut Rays<'_, T, A, NEAREST> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        T::cast_flock::<L, A, NEAREST>(self);
    }
}

impl<T: Target, A: Answer<NEAREST>, const NEAREST: bool> Flock for Rays<'_, T, A, NEAREST> {
    const NEAREST_FIRST: bool = NEAREST;

    #[inline(always)]
    fn launch(&mut self, seat: usize) -> Option<Probe> {
        loop {
            let (index, ray) = (self.launched, self.rays.get(self.launched)?);
            self.launched += 1;
            if ray.is_valid() {
                let line = SlantedLine::new(ray);
                (self.seats[seat].index, self.seats[seat].search) = (index, Search::new(line, ray.max_distance));
                return Some(Probe::new(&line));
            }
            (self.answers[index], self.all_valid) = (A::MISS, false);
        }
    }

    #[inline(always)]
    fn distance(&self, seat: usize) -> f32 {
        self.seats[seat].search.distance
    }

    #[inline(always)]
    fn offer(&mut self, seat: usize, triangle: u32, corners: [[f32; 3]; 3]) {
        let Seat { search, placed, .. } = &mut self.seats[seat];
        search.offer(placed.expect("candidates come from a mesh"), triangle, corners, self.options);
    }

    #[inline(always)]
    fn finish_alone<L: Lanes>(&mut self, seat: usize) {
        let search = &mut self.seats[seat].search;
        L::out_of_line(
            #[inline(always)]
            || self.target.cast::<L, NEAREST>(search, self.options),
        );
        search.distance = -1.0;
    }

    #[inline(always)]
    fn land(&mut self, seat: usize) {
        self.answers[self.seats[seat].index] = A::of(&self.seats[seat].search);
    }
}
