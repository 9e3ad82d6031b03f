//! The first half of a build: a binary tree by binned SAH, after Wald, "On fast Construction of SAH-based Bounding
//! Volume Hierarchies" (2007). Cost is counted in blocks of eight triangles, since a block is tested at once.
//!
//! It splits by size as well as by position, which keeps an interior's long triangles apart from its small ones.

use arrayvec::ArrayVec;
use glam::{Vec3A, Vec4};

use super::block::{Block, BlockPacker};
use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::storage::{large_vec, reserve};

const BINS: usize = 16;
/// From this depth on ranges are halved, which bounds the depth however the sizes grow.
const SAH_DEPTH: usize = 39;
/// Halving the largest mesh down to blocks takes 25 more levels.
pub(super) const MAX_DEPTH: usize = SAH_DEPTH + 25;
/// A large range picks its plane from about this many of its triangles.
const SAMPLES: usize = 1024;

/// A split by size is tried where the areas of the triangles' boxes differ by five powers of two, in a float's bits.
const MIXED_SIZES: f32 = (5 << 23) as f32;

/// A triangle's box, with its index and its size in the spare lanes.
#[derive(Clone, Copy)]
pub(super) struct Primitive {
    min: Vec4,
    max: Vec4,
}

impl Primitive {
    /// Makes the index the bits of an ordinary float; arithmetic on a subnormal one is slow.
    const INDEX_TAG: u32 = 0x4000_0000;

    pub fn new(bounds: &Aabb, triangle: u32) -> Self {
        // The bits of a float grow about as its logarithm does.
        let size = bounds.half_area().to_bits() as f32;
        Self { min: bounds.min.extend(f32::from_bits(triangle | Self::INDEX_TAG)), max: bounds.max.extend(size) }
    }

    pub fn triangle(&self) -> u32 {
        self.min.w.to_bits() & !Self::INDEX_TAG
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3A::from_vec4(self.min), max: Vec3A::from_vec4(self.max) }
    }

    /// What a range may be split by: twice the centre along each axis, and the size. Splitting by size keeps a floor
    /// slab or a long beam out of the boxes of the small things round it.
    #[inline(always)]
    fn keys(&self) -> Vec4 {
        self.min.with_w(0.0) + self.max
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Leaf { block: u32 },
    Fork { low: u32, high: u32 },
}

#[derive(Clone, Copy)]
pub(super) struct BinaryNode {
    pub bounds: Aabb,
    pub content: Content,
}

/// A binary tree, children before parents, and the blocks at its leaves.
pub(super) struct BinaryTree {
    pub nodes: Vec<BinaryNode>,
    pub blocks: Vec<Block>,
    packer: BlockPacker,
}

impl BinaryTree {
    /// Reorders the primitives.
    pub fn new(primitives: &mut [Primitive], corners: impl Fn(u32) -> [[f32; 3]; 3]) -> Result<Self> {
        let mut tree = Self {
            nodes: large_vec(primitives.len() / 3 + 1)?,
            blocks: large_vec(primitives.len() / 6 + 1)?,
            packer: BlockPacker::new(),
        };
        tree.add(primitives, 0, &corners)?;
        Ok(tree)
    }

    fn add(&mut self, range: &mut [Primitive], depth: usize, corners: &impl Fn(u32) -> [[f32; 3]; 3]) -> Result<u32> {
        let node = if range.len() <= 8 && self.add_block(range, corners)? {
            let bounds = range.iter().fold(Aabb::EMPTY, |bounds, primitive| bounds.union(&primitive.bounds()));
            BinaryNode { bounds, content: Content::Leaf { block: self.blocks.len() as u32 - 1 } }
        } else {
            let middle: usize = divide(range, depth);
            let (low, high) = range.split_at_mut(middle);
            let (low, high) = (self.add(low, depth + 1, corners)?, self.add(high, depth + 1, corners)?);
            let bounds = self.nodes[low as usize].bounds.union(&self.nodes[high as usize].bounds);
            BinaryNode { bounds, content: Content::Fork { low, high } }
        };
        reserve(&mut self.nodes, 1)?;
        self.nodes.push(node);
        Ok(self.nodes.len() as u32 - 1)
    }

    /// Says whether the triangles fit in one block. It is not inlined, to keep the recursion's frames small.
    #[inline(never)]
    fn add_block(&mut self, range: &[Primitive], corners: &impl Fn(u32) -> [[f32; 3]; 3]) -> Result<bool> {
        // Reading them all first lets the waits for memory overlap.
        let triangles: ArrayVec<_, 8> =
            range.iter().map(|primitive| (primitive.triangle(), corners(primitive.triangle()))).collect();
        let block: Option<Block> = self.packer.pack(&triangles);
        reserve(&mut self.blocks, 1)?;
        self.blocks.extend(block);
        Ok(block.is_some())
    }
}

/// Puts a range in two parts, neither empty; gives the size of the first.
#[inline(never)]
fn divide(range: &mut [Primitive], depth: usize) -> usize {
    // Odd, so as not to fall in step with the rows of a grid.
    let stride = (range.len() / SAMPLES) | 1;
    let samples = range.iter().step_by(stride).map(Primitive::keys);
    let (least, most) =
        samples.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(least, most), keys| (least.min(keys), most.max(keys)));
    if depth < SAH_DEPTH
        && let Some((axis, plane)) = best_plane(range, stride, least, most - least)
    {
        let middle = partition(range, axis, plane);
        if middle != 0 && middle != range.len() {
            return middle;
        }
    }
    let axis = (most - least).truncate().max_position();
    let middle = if range.len() > 8 { (range.len() / 2).next_multiple_of(8) } else { range.len() / 2 };
    // A whole sort with no ties, so that every platform and every version of Rust builds, and saves, the same tree.
    let key = |primitive: &Primitive| primitive.keys()[axis] + 0.0;
    range.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)).then(a.triangle().cmp(&b.triangle())));
    middle
}

fn best_plane(range: &[Primitive], stride: usize, least: Vec4, extent: Vec4) -> Option<(usize, f32)> {
    if extent.w >= MIXED_SIZES {
        best_among::<4>(range, stride, least, extent)
    } else {
        best_among::<3>(range, stride, least, extent)
    }
}

/// The best plane across any of the first `KEYS` keys.
fn best_among<const KEYS: usize>(
    range: &[Primitive],
    stride: usize,
    least: Vec4,
    extent: Vec4,
) -> Option<(usize, f32)> {
    let bins = (4 + range.len() / 4).min(BINS);
    let scale = Vec4::splat(bins as f32 * 0.999) / extent.max(Vec4::splat(1e-30));
    let mut boxes = [[Aabb::EMPTY; KEYS]; BINS];
    let mut counts = [[0_u32; KEYS]; BINS];
    for primitive in range.iter().step_by(stride) {
        // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
        let slots = ((primitive.keys() - least) * scale - 0.499 + 12_582_912.0).to_array();
        for axis in 0..KEYS {
            let bin = slots[axis].to_bits() as usize % BINS;
            boxes[bin][axis] = boxes[bin][axis].union(&primitive.bounds());
            counts[bin][axis] += 1;
        }
    }

    let blocks = |count: u32| -> f32 { (count * stride as u32).div_ceil(8) as f32 };
    let mut high_costs = [[0.0_f32; KEYS]; BINS];
    let (mut bounds, mut count) = ([Aabb::EMPTY; KEYS], [0_u32; KEYS]);
    for bin in (1..bins).rev() {
        for axis in 0..KEYS {
            bounds[axis] = bounds[axis].union(&boxes[bin][axis]);
            count[axis] += counts[bin][axis];
            high_costs[bin][axis] = bounds[axis].half_area() * blocks(count[axis]);
        }
    }
    // The cost's bits above the choice, so that the least is found without a branch.
    let mut best = u64::MAX;
    let (mut bounds, mut count) = ([Aabb::EMPTY; KEYS], [0_u32; KEYS]);
    for bin in 1..bins {
        for axis in 0..KEYS {
            bounds[axis] = bounds[axis].union(&boxes[bin - 1][axis]);
            count[axis] += counts[bin - 1][axis];
            let cost = bounds[axis].half_area() * blocks(count[axis]) + high_costs[bin][axis];
            if extent[axis] > 0.0 {
                best = best.min(u64::from(cost.to_bits()) << 32 | (bin * 4 + axis) as u64);
            }
        }
    }
    let (bin, axis) = (best as u32 as usize / 4, best as usize % 4);
    (best != u64::MAX).then(|| (axis, least[axis] + bin as f32 / scale[axis]))
}

/// Moves the primitives below the plane to the front, without a branch that depends on them.
fn partition(range: &mut [Primitive], axis: usize, plane: f32) -> usize {
    let mut middle = 0;
    for index in 0..range.len() {
        let below = range[index].keys().cmplt(Vec4::splat(plane)).bitmask() >> axis & 1;
        range.swap(index, middle);
        middle += below as usize;
    }
    middle
}
