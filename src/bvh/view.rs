//! A tree whose nodes lie in an array.
#![allow(unsafe_code)]

use super::node::{LEAF, Node};
use super::traverse::WideTree;
use crate::util::simd::{Lanes, prefetch};

/// Up to this many nodes, a tree stays near enough that prefetching costs more than it saves.
const CACHED_NODES: usize = 700;

/// A tree: every child that is not a leaf indexes `nodes`, and no path is longer than `MAX_DEPTH`.
#[derive(Clone, Copy)]
pub(crate) struct TreeView<'a> {
    nodes: &'a [Node],
    root: u32,
    /// Where the things that leaves index start, and the size of one. Only for prefetching.
    leaves: (*const u8, usize),
}

impl<'a> TreeView<'a> {
    #[inline(always)]
    pub(super) fn new(nodes: &'a [Node], root: u32) -> Self {
        Self { nodes, root, leaves: (nodes.as_ptr().cast(), 0) }
    }

    /// Says what the leaves index, so that it can be prefetched.
    #[inline(always)]
    pub fn with_leaves<T>(self, leaves: &'a [T]) -> Self {
        Self { leaves: (leaves.as_ptr().cast(), size_of::<T>()), ..self }
    }

    #[inline(always)]
    pub fn node(self, index: u32) -> &'a Node {
        &self.nodes[index as usize]
    }
}

impl<'a> WideTree for TreeView<'a> {
    type Node = &'a Node;

    #[inline(always)]
    fn root(self) -> u32 {
        self.root
    }

    #[inline(always)]
    fn is_large(self) -> bool {
        self.nodes.len() > CACHED_NODES
    }

    /// It has no branch on the child's kind.
    #[inline(always)]
    fn prefetch(self, child: u32) {
        let leaf = self.leaves.0.wrapping_add((child & !LEAF) as usize * self.leaves.1);
        let node: *const u8 = self.nodes.as_ptr().wrapping_add(child as usize).cast();
        let (start, last) =
            std::hint::select_unpredictable(child & LEAF != 0, (leaf, self.leaves.1.saturating_sub(1)), (node, 255));
        for offset in [0, 64, 128, last.min(192), last] {
            prefetch(start.wrapping_add(offset));
        }
    }

    #[inline(always)]
    fn open<L: Lanes>(self, index: u32) -> &'a Node {
        // SAFETY: both kinds of tree keep their children in range, and their tests check that.
        let node = unsafe { self.nodes.get_unchecked(index as usize) };
        // The box test does not read this cache line, and the next step waits for it.
        prefetch(&node.children);
        node
    }
}
