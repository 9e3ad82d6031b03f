//! Many rays through a tree at once.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that no predictor can guess. Here a few
//! dozen rays each take one step in turn. A step has no branch that depends on the ray, and prefetches what the ray
//! needs next, which has arrived by its next turn.

use super::node::{Block, LEAF};
use super::probe::Probe;
use super::traverse::TreeView;
use super::triangles::Bvh;
use crate::util::bits::{lanes_of, set_bits};
use crate::util::simd::Lanes;

/// How many rays are under way. More would not fit in the first-level cache with their nodes.
pub(crate) const FLOCK_SIZE: usize = 32;
/// Waiting children for each ray. The rare ray that needs more is finished alone.
const DEPTH: usize = 24;

/// The rays, and what becomes of them. Each ray under way has a seat below [`FLOCK_SIZE`].
pub(crate) trait Flock {
    /// Whether order matters. A ray that stops at any hit gains nothing from it.
    const NEAREST_FIRST: bool;

    /// Seats the next ray.
    fn launch(&mut self, seat: usize) -> Option<Probe>;
    /// The world distance that is still of interest, or a negative one to stop.
    fn distance(&self, seat: usize) -> f32;
    fn offer(&mut self, seat: usize, triangle: u32, corners: [[f32; 3]; 3]);
    /// Searches the whole geometry without the flock.
    fn finish_alone<L: Lanes>(&mut self, seat: usize);
    /// The ray has met all its candidates.
    fn land(&mut self, seat: usize);
}

#[derive(Clone, Copy)]
struct Flight<'a> {
    probe: Probe,
    tree: TreeView<'a>,
    blocks: &'a [Block],
    limit: f32,
    /// The node or leaf of the next step.
    next: u32,
    /// The lanes of that leaf that wait for the exact test.
    candidates: u32,
    size: u32,
    /// Farthest first from index 1 up to `size`. A step writes eight entries, however few it keeps.
    children: [u32; DEPTH + 8],
    times: [u32; DEPTH + 8],
}

/// The rays in one level of trees. Each mask has a bit for each seat.
struct Wing<'a, 'f> {
    flights: &'f mut [Flight<'a>; FLOCK_SIZE],
    /// The tree, where all rays are in the same. Known at compile time, it spares each step some loads.
    common: Option<TreeView<'a>>,
    at_nodes: u32,
    at_leaves: u32,
    /// Those that have made their step, and need their next child.
    stepped: u32,
}

#[inline(always)]
fn seats(mask: u32) -> impl Iterator<Item = usize> {
    set_bits::<FLOCK_SIZE>(mask)
}

impl<'a> Flight<'a> {
    #[inline(always)]
    fn idle(tree: TreeView<'a>, blocks: &'a [Block]) -> Self {
        let (children, times) = ([0; DEPTH + 8], [0; DEPTH + 8]);
        Self { probe: Probe::default(), tree, blocks, limit: 0.0, next: 0, candidates: 0, size: 0, children, times }
    }

    /// Drops the waiting children that start past a world distance, with the same allowance as `Lanes::clip`.
    #[inline(always)]
    fn shorten<F: Flock>(&mut self, distance: f32) {
        if distance < 0.0 {
            self.size = 0;
            return;
        }
        if !F::NEAREST_FIRST {
            return;
        }
        self.limit = self.probe.time(distance);
        let (mut kept, limit) = (0, self.limit.to_bits() + 32);
        for index in 1..self.size as usize + 1 {
            (self.children[kept + 1], self.times[kept + 1]) = (self.children[index], self.times[index]);
            kept += usize::from(self.times[index] <= limit);
        }
        self.size = kept as u32;
    }
}

impl<'a, 'f> Wing<'a, 'f> {
    #[inline(always)]
    fn new(flights: &'f mut [Flight<'a>; FLOCK_SIZE], common: Option<TreeView<'a>>) -> Self {
        Self { flights, common, at_nodes: 0, at_leaves: 0, stepped: 0 }
    }

    #[inline(always)]
    fn start(&mut self, seat: usize, probe: Probe, distance: f32) {
        let flight = &mut self.flights[seat];
        (flight.probe, flight.limit, flight.next, flight.size) =
            (probe, probe.time(distance), self.common.unwrap_or(flight.tree).root(), 0);
        self.at_nodes |= 1 << seat;
    }

    #[inline(always)]
    fn launch(&mut self, free: u32, flock: &mut impl Flock) {
        for seat in seats(free) {
            let Some(probe) = flock.launch(seat) else { break };
            self.start(seat, probe, flock.distance(seat));
        }
    }

    #[inline(always)]
    fn step_through_nodes<L: Lanes, F: Flock>(&mut self, flock: &mut F) {
        self.stepped |= self.at_nodes;
        for seat in seats(self.at_nodes) {
            let flight = &mut self.flights[seat];
            let top = flight.size as usize + 1;
            if top > DEPTH {
                flight.size = 0;
                flock.finish_alone::<L>(seat);
                continue;
            }
            let node = self.common.unwrap_or(flight.tree).node(flight.next);
            let ((near, far), limit) = (flight.probe.box_test::<L>().slabs(node), L::splat(flight.limit));
            let (children, count) = if F::NEAREST_FIRST {
                let (times, children, count) = L::clip_and_sort(near, far, limit, &node.children);
                flight.times[top..top + 8].copy_from_slice(&times);
                (children, count)
            } else {
                let mask = L::clip(near, far, limit).1;
                (L::pack(&node.children, mask), mask.count_ones())
            };
            flight.children[top..top + 8].copy_from_slice(&children);
            flight.size += count;
        }
    }

    #[inline(always)]
    fn step_through_blocks<L: Lanes, F: Flock>(&mut self, flock: &mut F) {
        self.stepped |= self.at_leaves;
        let mut with_candidates = 0;
        for seat in seats(self.at_leaves) {
            let flight = &mut self.flights[seat];
            flight.candidates =
                flight.probe.candidates::<L>(&flight.blocks[(flight.next & !LEAF) as usize], flight.limit);
            with_candidates |= u32::from(flight.candidates != 0) << seat;
        }
        for seat in seats(with_candidates) {
            let flight = &mut self.flights[seat];
            let block = &flight.blocks[(flight.next & !LEAF) as usize];
            for lane in lanes_of(flight.candidates) {
                flock.offer(seat, block.triangles[lane], block.corners(lane));
            }
            flight.shorten::<F>(flock.distance(seat));
        }
    }

    /// Gives each ray that has stepped its nearest waiting child, and returns those that have none.
    #[inline(always)]
    fn advance(&mut self) -> u32 {
        let (stepped, mut leaves, mut finished) = (std::mem::take(&mut self.stepped), 0, 0);
        for seat in seats(stepped) {
            let flight = &mut self.flights[seat];
            flight.next = flight.children[flight.size as usize % (DEPTH + 8)];
            finished |= u32::from(flight.size == 0) << seat;
            leaves |= u32::from(flight.next & LEAF != 0) << seat;
            flight.size = flight.size.wrapping_sub(1);
            if self.common.is_none_or(TreeView::is_large) {
                self.common.unwrap_or(flight.tree).prefetch(flight.next);
            }
        }
        (self.at_nodes, self.at_leaves) = (stepped & !(leaves | finished), leaves & !finished);
        finished
    }

    #[inline(always)]
    fn is_idle(&self) -> bool {
        self.at_nodes | self.at_leaves == 0
    }
}

impl Bvh {
    /// Takes every ray of a flock through the tree.
    #[inline(always)]
    pub fn cast_flock<L: Lanes>(&self, flock: &mut impl Flock) {
        let mut flights = [Flight::idle(self.view(), self.blocks()); FLOCK_SIZE];
        let mut wing = Wing::new(&mut flights, Some(self.view()));
        wing.launch(u32::MAX, flock);
        while !wing.is_idle() {
            wing.step_through_nodes::<L, _>(flock);
            wing.step_through_blocks::<L, _>(flock);
            let finished = wing.advance();
            for seat in seats(finished) {
                flock.land(seat);
            }
            wing.launch(finished, flock);
        }
    }
}

/// A flock in a tree whose leaves are trees of triangles.
pub(crate) trait NestedFlock<'a>: Flock {
    /// A leaf's own tree and the ray in its space, or `None` to pass it by. Offers then come from that leaf.
    fn enter(&mut self, seat: usize, leaf: u32) -> Option<(&'a Bvh, Probe)>;
}

impl<'a> TreeView<'a> {
    /// Takes every ray of a flock through this tree and the trees at its leaves.
    #[inline(always)]
    pub fn cast_nested_flock<L: Lanes, F: NestedFlock<'a>>(self, flock: &mut F) {
        // One array of two would be filled from a third copy, which a small stack has no room for.
        let (outer, inner) = (&mut [Flight::idle(self, &[]); FLOCK_SIZE], &mut [Flight::idle(self, &[]); FLOCK_SIZE]);
        let (mut outer, mut inner) = (Wing::new(outer, Some(self)), Wing::new(inner, None));
        outer.launch(u32::MAX, flock);
        while !(outer.is_idle() && inner.is_idle()) {
            outer.step_through_nodes::<L, _>(flock);
            inner.step_through_nodes::<L, _>(flock);
            inner.step_through_blocks::<L, _>(flock);
            for seat in seats(inner.advance()) {
                outer.flights[seat].shorten::<F>(flock.distance(seat));
                outer.stepped |= 1 << seat;
            }
            for seat in seats(outer.at_leaves) {
                let Some((bvh, probe)) = flock.enter(seat, outer.flights[seat].next & !LEAF) else {
                    outer.stepped |= 1 << seat;
                    continue;
                };
                (inner.flights[seat].tree, inner.flights[seat].blocks) = (bvh.view(), bvh.blocks());
                inner.start(seat, probe, flock.distance(seat));
            }
            let finished = outer.advance();
            for seat in seats(finished) {
                flock.land(seat);
            }
            outer.launch(finished, flock);
        }
    }
}
