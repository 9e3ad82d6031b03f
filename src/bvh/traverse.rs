//! Walks over a tree of wide nodes, with a fixed stack.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::mem::MaybeUninit;

use super::node::{LEAF, Node};
use super::split::MAX_DEPTH;
use crate::util::bits::lanes_of;
use crate::util::simd::{Lanes, Portable};

/// Each level leaves at most seven siblings waiting. Dynamic trees are far shallower than this.
const STACK_SIZE: usize = 7 * MAX_DEPTH + 8;

struct Stack<T> {
    entries: [MaybeUninit<T>; STACK_SIZE],
}

/// A child in the low half and its entry time's bits in the high half, so that integer order is time order.
#[inline(always)]
fn entry(node: &Node, times: &[f32; 8], mask: &mut u32) -> u64 {
    let lane = mask.trailing_zeros() as usize & 7;
    *mask &= *mask - 1;
    u64::from(times[lane].to_bits()) << 32 | u64::from(node.children[lane])
}

/// A tree of eight-wide nodes, which it may keep in memory or make when asked. No path is longer than `MAX_DEPTH`.
pub(crate) trait WideTree: Copy {
    type Node: Borrow<Node>;

    fn root(self) -> u32;
    /// Takes the root, or a node's child that is not a leaf.
    fn open<L: Lanes>(self, index: u32) -> Self::Node;
    /// Whether prefetching pays.
    fn is_large(self) -> bool;
    /// Asks for a child's cache lines.
    fn prefetch(self, child: u32);

    /// Visits leaves roughly nearest first, until `visit` returns a negative limit or none is left within the limit.
    ///
    /// `enter` gives each child's time, never negative, and a mask of those to enter, never an empty lane.
    /// `visit` takes a leaf and the limit, and returns the new limit. Without `SORTED` the order is arbitrary.
    #[inline(always)]
    fn nearest_first<L: Lanes, const SORTED: bool>(
        self,
        mut limit: f32,
        enter: impl Fn(&Node, L) -> (L, u32),
        mut visit: impl FnMut(u32, f32) -> f32,
    ) {
        if !SORTED {
            return self.in_any_order(limit, enter, visit);
        }
        let mut stack = Stack::<u64> { entries: [const { MaybeUninit::uninit() }; STACK_SIZE] };
        let (mut size, is_large) = (0, self.is_large());
        let mut current = self.root();
        let mut limits = L::splat(limit);
        macro_rules! push {
            ($value:expr) => {{
                let value = $value;
                stack.entries[size].write(value);
                size += 1;
            }};
        }
        loop {
            if current & LEAF == 0 {
                let opened = self.open::<L>(current);
                let node: &Node = opened.borrow();
                let (times, mut mask) = enter(node, limits);
                if mask != 0 {
                    let times = times.to_array();
                    current = node.children[mask.trailing_zeros() as usize & 7];
                    if mask & (mask - 1) == 0 {
                        continue;
                    }
                    let mut nearest = entry(node, &times, &mut mask);
                    let second = entry(node, &times, &mut mask);
                    if is_large {
                        self.prefetch(nearest as u32);
                        self.prefetch(second as u32);
                    }
                    if mask == 0 {
                        push!(nearest.max(second));
                        nearest = nearest.min(second);
                    } else {
                        let base = size;
                        let (low, high) = (nearest.min(second), nearest.max(second));
                        let third = entry(node, &times, &mut mask);
                        push!(high.max(third));
                        push!(high.min(third).max(low));
                        nearest = low.min(third);
                        while mask != 0 {
                            let mut next = entry(node, &times, &mut mask);
                            for slot in &mut stack.entries[base..size] {
                                // SAFETY: entries below `size` have been written.
                                let waiting = unsafe { slot.assume_init() };
                                slot.write(waiting.max(next));
                                next = waiting.min(next);
                            }
                            push!(nearest.max(next));
                            nearest = nearest.min(next);
                        }
                    }
                    current = nearest as u32;
                    continue;
                }
            } else {
                limit = visit(current & !LEAF, limit);
                if limit < 0.0 {
                    return;
                }
                limits = L::splat(limit);
            }
            loop {
                if size == 0 {
                    return;
                }
                size -= 1;
                // SAFETY: entries below the old `size` have been written.
                let next = unsafe { stack.entries.get_unchecked(size).assume_init() };
                // The same allowance as in `Lanes::clip`.
                if (next >> 32) as u32 <= limit.to_bits() + 32 {
                    current = next as u32;
                    break;
                }
            }
        }
    }

    /// With no order to keep, a node's other children go on the stack without a branch on how many they are.
    #[inline(always)]
    fn in_any_order<L: Lanes>(
        self,
        mut limit: f32,
        enter: impl Fn(&Node, L) -> (L, u32),
        mut visit: impl FnMut(u32, f32) -> f32,
    ) {
        let mut stack = Stack::<u32> { entries: [const { MaybeUninit::uninit() }; STACK_SIZE] };
        let (mut size, mut current, mut limits) = (0, self.root(), L::splat(limit));
        let is_large = self.is_large();
        loop {
            if current & LEAF == 0 {
                let opened = self.open::<L>(current);
                let node: &Node = opened.borrow();
                let mask = enter(node, limits).1;
                if mask != 0 {
                    let (last, entered) = (mask.ilog2(), L::pack(&node.children, mask));
                    current = node.children[last as usize & 7];
                    stack.entries[size..size + 8].copy_from_slice(&entered.map(MaybeUninit::new));
                    size += mask.count_ones() as usize - 1;
                    if is_large {
                        let next = (mask ^ 1 << last).checked_ilog2().unwrap_or(last);
                        self.prefetch(node.children[next as usize & 7]);
                    }
                    continue;
                }
            } else {
                limit = visit(current & !LEAF, limit);
                if limit < 0.0 {
                    return;
                }
                limits = L::splat(limit);
            }
            if size == 0 {
                return;
            }
            size -= 1;
            // SAFETY: entries below the old `size` have been written.
            current = unsafe { stack.entries.get_unchecked(size).assume_init() };
        }
    }

    /// Visits the leaves under the children that `keep` picks, until `visit` returns false.
    #[inline(always)]
    fn for_each_leaf(self, mut keep: impl FnMut(&Node) -> u32, mut visit: impl FnMut(u32) -> bool) {
        let mut stack = arrayvec::ArrayVec::<u32, STACK_SIZE>::new();
        stack.push(self.root());
        while let Some(index) = stack.pop() {
            let opened = self.open::<Portable>(index);
            let node: &Node = opened.borrow();
            let occupied = Portable::load(&node.min[0]).le(Portable::load(&node.max[0]));
            for lane in lanes_of(keep(node) & occupied) {
                let child = node.children[lane];
                if child & LEAF == 0 {
                    stack.push(child);
                } else if !visit(child & !LEAF) {
                    return;
                }
            }
        }
    }
}
