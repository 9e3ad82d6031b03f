//! Many rays through one tree at once.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that no predictor can guess. Here a few
//! dozen rays each take one step in turn. A step has no branch that depends on the ray, and prefetches what the ray
//! needs next, which has arrived by its next turn.

use super::node::{LEAF, lanes_of};
use super::probe::Probe;
use super::simd::Lanes;
use super::triangles::Bvh;

/// How many rays are under way. More would not fit in the first-level cache with their nodes.
pub(crate) const FLOCK_SIZE: usize = 32;
/// Waiting children for each ray. The rare ray that needs more is finished alone.
const DEPTH: usize = 32;

/// The rays, and what becomes of them. Each ray under way has a seat below [`FLOCK_SIZE`].
pub(crate) trait Flock {
    /// Seats the next ray, and gives it with its greatest world distance.
    fn launch(&mut self, seat: usize) -> Option<(Probe, f32)>;
    /// Offers a candidate. Returns the world distance still of interest, or a negative one to stop.
    fn offer(&mut self, seat: usize, triangle: u32, corners: [[f32; 3]; 3]) -> f32;
    /// The ray has met all its candidates.
    fn land(&mut self, seat: usize);
}

#[derive(Clone, Copy)]
struct Flight {
    probe: Probe,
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

/// A bit for each seat, by what its next step is.
#[derive(Default)]
struct Turns {
    nodes: u32,
    leaves: u32,
    finished: u32,
}

impl Bvh {
    /// Takes every ray of a flock through the tree.
    #[inline(always)]
    pub fn cast_flock<L: Lanes>(&self, flock: &mut impl Flock) {
        let idle = Flight {
            probe: Probe::default(),
            limit: 0.0,
            next: 0,
            candidates: 0,
            size: 0,
            children: [0; DEPTH + 8],
            times: [0; DEPTH + 8],
        };
        let mut flights = [idle; FLOCK_SIZE];
        let (mut turns, mut free) = (Turns::default(), u32::MAX >> (32 - FLOCK_SIZE));
        loop {
            for seat in seats(free) {
                let Some((probe, distance)) = flock.launch(seat) else { break };
                let flight = &mut flights[seat];
                (flight.probe, flight.limit, flight.next, flight.size) = (probe, probe.time(distance), 0, 0);
                turns.nodes |= 1 << seat;
            }
            if turns.nodes | turns.leaves == 0 {
                return;
            }
            let now = std::mem::take(&mut turns);
            let (mut moving, mut testing) = (now.nodes, 0);
            for seat in seats(now.nodes) {
                let flight = &mut flights[seat];
                if flight.size as usize >= DEPTH {
                    self.finish_alone::<L>(flight, seat, flock);
                    continue;
                }
                let node = &self.nodes[flight.next as usize];
                let (near, far) = flight.probe.box_test::<L>().slabs(node);
                let (times, children, count) = L::clip_and_sort(near, far, L::splat(flight.limit), &node.children);
                let top = flight.size as usize + 1;
                flight.times[top..top + 8].copy_from_slice(&times);
                flight.children[top..top + 8].copy_from_slice(&children);
                flight.size += count;
            }
            for seat in seats(now.leaves) {
                let flight = &mut flights[seat];
                flight.candidates =
                    flight.probe.candidates::<L>(&self.blocks[(flight.next & !LEAF) as usize], flight.limit);
                testing |= u32::from(flight.candidates != 0) << seat;
            }
            for seat in seats(testing) {
                self.test_candidates(&mut flights[seat], seat, flock);
            }
            moving |= now.leaves;
            for seat in seats(moving) {
                self.advance(&mut flights[seat], seat, &mut turns);
            }
            turns.leaves &= !turns.finished;
            turns.nodes = moving & !(turns.leaves | turns.finished);
            free = turns.finished;
            for seat in seats(free) {
                flock.land(seat);
            }
        }
    }

    /// Takes the nearest waiting child.
    #[inline(always)]
    fn advance(&self, flight: &mut Flight, seat: usize, turns: &mut Turns) {
        flight.next = flight.children[flight.size as usize];
        turns.finished |= u32::from(flight.size == 0) << seat;
        turns.leaves |= (flight.next >> 31) << seat;
        flight.size = flight.size.wrapping_sub(1);
        self.view().prefetch(flight.next);
    }

    #[inline(always)]
    fn test_candidates(&self, flight: &mut Flight, seat: usize, flock: &mut impl Flock) {
        let block = &self.blocks[(flight.next & !LEAF) as usize];
        for lane in lanes_of(flight.candidates) {
            let distance = flock.offer(seat, block.triangles[lane], block.corners(lane));
            if distance < 0.0 {
                flight.size = 0;
                return;
            }
            flight.limit = flight.probe.time(distance);
        }
        // Drops the waiting children that now start too far away, with the same allowance as `Lanes::clip`.
        let (mut kept, limit) = (0, flight.limit.to_bits() + 32);
        for index in 1..=flight.size as usize {
            (flight.children[kept + 1], flight.times[kept + 1]) = (flight.children[index], flight.times[index]);
            kept += usize::from(flight.times[index] <= limit);
        }
        flight.size = kept as u32;
    }

    #[inline(always)]
    fn finish_alone<L: Lanes>(&self, flight: &mut Flight, seat: usize, flock: &mut impl Flock) {
        flight.size = 0;
        L::out_of_line(
            #[inline(always)]
            || {
                self.cast_until::<L, true>(&flight.probe, flight.limit, |triangle, corners| {
                    flock.offer(seat, triangle, corners)
                })
            },
        );
    }
}

#[inline(always)]
fn seats(mask: u32) -> impl Iterator<Item = usize> {
    super::node::set_bits::<FLOCK_SIZE>(mask)
}
