//! The eight-wide node that both trees are made of.

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use crate::geometry::Aabb;

/// Set in a child that is a leaf: a block of a mesh's tree, or an item of a dynamic tree.
pub(crate) const LEAF: u32 = 1 << 31;

/// Up to eight children and their boxes, by axis and then lane. An empty lane has `min > max`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub min: [[f32; 8]; 3],
    pub max: [[f32; 8]; 3],
    pub children: [u32; 8],
    /// What only one kind of tree needs.
    pub(super) extra: [u32; 8],
}
const _: () = assert!(size_of::<Node>() == 256);

impl Node {
    pub const EMPTY: Self =
        Self { min: [[f32::INFINITY; 8]; 3], max: [[f32::NEG_INFINITY; 8]; 3], children: [0; 8], extra: [0; 8] };

    /// A node with up to eight children.
    pub fn holding(children: impl Iterator<Item = (u32, Aabb)>) -> Self {
        let mut node: Self = Self::EMPTY;
        for (lane, (child, bounds)) in children.enumerate() {
            node.children[lane] = child;
            node.set_child_bounds(lane, &bounds);
        }
        node
    }

    /// Appends level after level over some nodes, each with a node for eight in a row, up to a root.
    pub fn stack(nodes: &mut Vec<Self>) {
        let mut level = 0..nodes.len();
        while level.len() > 1 {
            for first in level.clone().step_by(8) {
                let children = first..level.end.min(first + 8);
                nodes.push(Self::holding(children.map(|child| (child as u32, nodes[child].bounds()))));
            }
            level = level.end..nodes.len();
        }
    }

    #[inline]
    pub fn child_bounds(&self, lane: usize) -> Aabb {
        let corner = |rows: &[[f32; 8]; 3]| Vec3A::new(rows[0][lane], rows[1][lane], rows[2][lane]);
        Aabb { min: corner(&self.min), max: corner(&self.max) }
    }

    #[inline]
    pub fn set_child_bounds(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            self.min[axis][lane] = bounds.min[axis];
            self.max[axis][lane] = bounds.max[axis];
        }
    }

    /// The box round all children.
    pub fn bounds(&self) -> Aabb {
        let halves = |row: &[f32; 8]| (glam::Vec4::from_slice(&row[..4]), glam::Vec4::from_slice(&row[4..]));
        let least = self.min.each_ref().map(halves).map(|(low, high)| low.min(high).min_element());
        let most = self.max.each_ref().map(halves).map(|(low, high)| low.max(high).max_element());
        Aabb { min: least.into(), max: most.into() }
    }

    /// A bit for each child whose box touches `bounds`.
    #[inline(always)]
    pub fn overlapping(&self, bounds: &Aabb) -> u32 {
        use crate::util::simd::{Lanes, Portable};
        // Finite, so that an unbounded box does not touch the empty lanes.
        let (min, max) = (bounds.min.max(Vec3A::MIN), bounds.max.min(Vec3A::MAX));
        (0..3).fold(0xff, |mask, axis| {
            mask & Portable::load(&self.min[axis]).le(Portable::splat(max[axis]))
                & Portable::splat(min[axis]).le(Portable::load(&self.max[axis]))
        })
    }
}
