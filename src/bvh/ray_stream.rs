//! A ray stream: many rays go through a tree at once.
//!
//! A lone ray spends most of its time waiting: for memory, and for branches that no predictor can guess. Here a few
//! dozen rays each take one step in turn. A step has no branch that depends on the ray, and prefetches what the ray
//! needs next, which has arrived by its next turn.

use super::block::Block;
use super::node::LEAF;
use super::ray::TraversalRay;
use super::traverse::WideTree;
use super::triangles::Bvh;
use super::view::TreeView;
use crate::util::bits::{lanes_of, set_bits};
use crate::util::simd::Lanes;

/// How many rays are under way. More would not fit in the first-level cache with their nodes.
pub(crate) const STREAM_WIDTH: usize = 32;
/// Waiting children for each ray. The rare ray that needs more is finished alone.
const DEPTH: usize = 24;

/// The rays, and what becomes of them. Each ray under way has a slot below [`STREAM_WIDTH`].
pub(crate) trait RayStream {
    /// Whether order matters. A ray that stops at any hit gains nothing from it.
    const NEAREST_FIRST: bool;

    /// Puts the next ray in a slot, if any is left.
    fn start_next(&mut self, slot: usize) -> Option<TraversalRay>;
    /// The world distance that is still of interest, or a negative one to stop.
    fn distance(&self, slot: usize) -> f32;
    fn offer(&mut self, slot: usize, triangle: u32, corners: [[f32; 3]; 3]);
    /// Whether the rays stop at any triangle, with no need to know which or where.
    fn takes_any_hit(&self) -> bool;
    /// Ends such a ray, which is sure to hit something.
    fn end_with_hit(&mut self, slot: usize);
    /// Searches the whole geometry without the stream.
    fn finish_alone<L: Lanes>(&mut self, slot: usize);
    /// The ray has met all its candidates.
    fn finish(&mut self, slot: usize);
}

/// How far one ray has come in one tree.
#[derive(Clone, Copy)]
struct Traversal<'a> {
    ray: TraversalRay,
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

/// The rays in one level of trees. Each mask has a bit for each slot.
struct TraversalSet<'a, 'f> {
    traversals: &'f mut [Traversal<'a>; STREAM_WIDTH],
    /// The tree, where all rays are in the same. Known at compile time, it spares each step some loads.
    common: Option<TreeView<'a>>,
    at_nodes: u32,
    at_leaves: u32,
    /// Those that have made their step, and need their next child.
    stepped: u32,
}

#[inline(always)]
fn slots(mask: u32) -> impl Iterator<Item = usize> {
    set_bits::<STREAM_WIDTH>(mask)
}

impl<'a> Traversal<'a> {
    #[inline(always)]
    fn idle(tree: TreeView<'a>, blocks: &'a [Block]) -> Self {
        let (children, times) = ([0; DEPTH + 8], [0; DEPTH + 8]);
        Self {
            ray: TraversalRay::default(),
            tree,
            blocks,
            limit: 0.0,
            next: 0,
            candidates: 0,
            size: 0,
            children,
            times,
        }
    }

    /// Drops the waiting children that start past a world distance, with the same allowance as `Lanes::clip`.
    #[inline(always)]
    fn shorten<S: RayStream>(&mut self, distance: f32) {
        if distance < 0.0 {
            self.size = 0;
            return;
        }
        if !S::NEAREST_FIRST {
            return;
        }
        self.limit = self.ray.time(distance);
        let (mut kept, limit) = (0, self.limit.to_bits() + 32);
        for index in 1..self.size as usize + 1 {
            (self.children[kept + 1], self.times[kept + 1]) = (self.children[index], self.times[index]);
            kept += usize::from(self.times[index] <= limit);
        }
        self.size = kept as u32;
    }
}

impl<'a, 'f> TraversalSet<'a, 'f> {
    #[inline(always)]
    fn new(traversals: &'f mut [Traversal<'a>; STREAM_WIDTH], common: Option<TreeView<'a>>) -> Self {
        Self { traversals, common, at_nodes: 0, at_leaves: 0, stepped: 0 }
    }

    #[inline(always)]
    fn start(&mut self, slot: usize, ray: TraversalRay, distance: f32) {
        let traversal = &mut self.traversals[slot];
        (traversal.ray, traversal.limit, traversal.next, traversal.size) =
            (ray, ray.time(distance), self.common.unwrap_or(traversal.tree).root(), 0);
        self.at_nodes |= 1 << slot;
    }

    #[inline(always)]
    fn start_next(&mut self, free: u32, stream: &mut impl RayStream) {
        for slot in slots(free) {
            let Some(ray) = stream.start_next(slot) else { break };
            self.start(slot, ray, stream.distance(slot));
        }
    }

    #[inline(always)]
    fn step_through_nodes<L: Lanes, S: RayStream>(&mut self, stream: &mut S) {
        self.stepped |= self.at_nodes;
        for slot in slots(self.at_nodes) {
            let traversal = &mut self.traversals[slot];
            let top = traversal.size as usize + 1;
            if top > DEPTH {
                traversal.size = 0;
                stream.finish_alone::<L>(slot);
                continue;
            }
            let node = self.common.unwrap_or(traversal.tree).node(traversal.next);
            let ((near, far), limit) = (traversal.ray.box_test::<L>().slabs(node), L::splat(traversal.limit));
            let (children, count) = if S::NEAREST_FIRST {
                let (times, children, count) = L::clip_and_sort(near, far, limit, &node.children);
                traversal.times[top..top + 8].copy_from_slice(&times);
                (children, count)
            } else {
                let mask = L::clip(near, far, limit).1;
                (L::pack(&node.children, mask), mask.count_ones())
            };
            traversal.children[top..top + 8].copy_from_slice(&children);
            traversal.size += count;
        }
    }

    #[inline(always)]
    fn step_through_blocks<L: Lanes, S: RayStream>(&mut self, stream: &mut S) {
        self.stepped |= self.at_leaves;
        let (mut with_candidates, mut surely_hit): (u32, u32) = (0, 0);
        for slot in slots(self.at_leaves) {
            let traversal = &mut self.traversals[slot];
            let found =
                traversal.ray.candidates::<L>(&traversal.blocks[(traversal.next & !LEAF) as usize], traversal.limit);
            let is_over: bool = stream.takes_any_hit() & found.has_sure_hit;
            traversal.candidates = if is_over { 0 } else { found.lanes };
            surely_hit |= u32::from(is_over) << slot;
            with_candidates |= u32::from(traversal.candidates != 0) << slot;
        }
        for slot in slots(surely_hit) {
            stream.end_with_hit(slot);
            self.traversals[slot].size = 0;
        }
        for slot in slots(with_candidates) {
            let traversal = &mut self.traversals[slot];
            let block = &traversal.blocks[(traversal.next & !LEAF) as usize];
            for lane in lanes_of(traversal.candidates) {
                stream.offer(slot, block.triangles[lane], block.corners(lane));
            }
            traversal.shorten::<S>(stream.distance(slot));
        }
    }

    /// Gives each ray that has stepped its nearest waiting child, and returns those that have none.
    #[inline(always)]
    fn advance(&mut self) -> u32 {
        let (stepped, mut leaves, mut finished) = (std::mem::take(&mut self.stepped), 0, 0);
        for slot in slots(stepped) {
            let traversal = &mut self.traversals[slot];
            traversal.next = traversal.children[traversal.size as usize % (DEPTH + 8)];
            finished |= u32::from(traversal.size == 0) << slot;
            leaves |= u32::from(traversal.next & LEAF != 0) << slot;
            traversal.size = traversal.size.wrapping_sub(1);
            if self.common.is_none_or(TreeView::is_large) {
                self.common.unwrap_or(traversal.tree).prefetch(traversal.next);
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
    /// Takes every ray of a stream through the tree.
    #[inline(always)]
    pub fn cast_stream<L: Lanes>(&self, stream: &mut impl RayStream) {
        let mut traversals = [Traversal::idle(self.view(), self.blocks()); STREAM_WIDTH];
        let mut set = TraversalSet::new(&mut traversals, Some(self.view()));
        set.start_next(u32::MAX, stream);
        while !set.is_idle() {
            set.step_through_nodes::<L, _>(stream);
            set.step_through_blocks::<L, _>(stream);
            let finished = set.advance();
            for slot in slots(finished) {
                stream.finish(slot);
            }
            set.start_next(finished, stream);
        }
    }
}

/// A stream in a tree whose leaves are trees of triangles.
pub(crate) trait NestedRayStream<'a>: RayStream {
    /// A leaf's own tree and the ray in its space, after which offers come from that leaf. `None` means that the
    /// leaf needs no more work.
    fn enter<L: Lanes>(&mut self, slot: usize, leaf: u32) -> Option<(&'a Bvh, TraversalRay)>;
}

impl<'a> TreeView<'a> {
    /// Takes every ray of a stream through this tree and the trees at its leaves.
    #[inline(always)]
    pub fn cast_nested_stream<L: Lanes, S: NestedRayStream<'a>>(self, stream: &mut S) {
        // One array of two would be filled from a third copy, which a small stack has no room for.
        let (outer, inner) =
            (&mut [Traversal::idle(self, &[]); STREAM_WIDTH], &mut [Traversal::idle(self, &[]); STREAM_WIDTH]);
        let (mut outer, mut inner) = (TraversalSet::new(outer, Some(self)), TraversalSet::new(inner, None));
        outer.start_next(u32::MAX, stream);
        while !(outer.is_idle() && inner.is_idle()) {
            outer.step_through_nodes::<L, _>(stream);
            inner.step_through_nodes::<L, _>(stream);
            inner.step_through_blocks::<L, _>(stream);
            for slot in slots(inner.advance()) {
                outer.traversals[slot].shorten::<S>(stream.distance(slot));
                outer.stepped |= 1 << slot;
            }
            for slot in slots(outer.at_leaves) {
                let Some((bvh, ray)) = stream.enter::<L>(slot, outer.traversals[slot].next & !LEAF) else {
                    outer.traversals[slot].shorten::<S>(stream.distance(slot));
                    outer.stepped |= 1 << slot;
                    continue;
                };
                (inner.traversals[slot].tree, inner.traversals[slot].blocks) = (bvh.view(), bvh.blocks());
                inner.start(slot, ray, stream.distance(slot));
            }
            let finished = outer.advance();
            for slot in slots(finished) {
                stream.finish(slot);
            }
            outer.start_next(finished, stream);
        }
    }
}
