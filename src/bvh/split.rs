//! The first half of a build: a binary tree by binned SAH, after Wald, "On fast Construction of SAH-based Bounding
//! Volume Hierarchies" (2007). Cost is counted in blocks of eight triangles, since a block is tested at once.

use glam::{Vec3A, Vec4};

use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::storage::{large_vec, reserve};

const BINS: usize = 16;
/// From this depth on ranges are halved, which bounds the depth however the sizes grow.
const SAH_DEPTH: usize = 40;
/// Halving the largest mesh down to blocks takes 24 more levels.
pub(super) const MAX_DEPTH: usize = SAH_DEPTH + 24;
/// A large range picks its plane from about this many of its triangles.
const SAMPLES: usize = 1024;

/// A triangle's box, with its index in the spare lane.
#[derive(Clone, Copy)]
pub(super) struct Primitive {
    min: Vec4,
    max: Vec4,
}

impl Primitive {
    /// Makes the index the bits of an ordinary float; arithmetic on a subnormal one is slow.
    const INDEX_TAG: u32 = 0x4000_0000;

    pub fn new(bounds: &Aabb, triangle: u32) -> Self {
        Self { min: bounds.min.extend(f32::from_bits(triangle | Self::INDEX_TAG)), max: bounds.max.extend(0.0) }
    }

    pub fn triangle(&self) -> u32 {
        self.min.w.to_bits() & !Self::INDEX_TAG
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3A::from_vec4(self.min), max: Vec3A::from_vec4(self.max) }
    }

    /// Twice the centre.
    #[inline(always)]
    fn centre(&self) -> Vec3A {
        Vec3A::from_vec4(self.min + self.max)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    /// A range of at most eight primitives.
    Leaf {
        start: u32,
        count: u8,
    },
    Fork {
        low: u32,
        high: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct BinaryNode {
    pub bounds: Aabb,
    pub content: Content,
}

/// Reorders the primitives and returns their tree, children before parents.
pub(super) fn binary_tree(primitives: &mut [Primitive]) -> Result<Vec<BinaryNode>> {
    let mut nodes = large_vec(primitives.len() / 3 + 1)?;
    build_range(primitives, 0, 0, &mut nodes)?;
    Ok(nodes)
}

fn build_range(range: &mut [Primitive], start: usize, depth: usize, nodes: &mut Vec<BinaryNode>) -> Result<u32> {
    let node = if range.len() <= 8 {
        let bounds = range.iter().fold(Aabb::EMPTY, |bounds, primitive| bounds.union(&primitive.bounds()));
        BinaryNode { bounds, content: Content::Leaf { start: start as u32, count: range.len() as u8 } }
    } else {
        let middle = divide(range, depth);
        let (low, high) = range.split_at_mut(middle);
        let low = build_range(low, start, depth + 1, nodes)?;
        let high = build_range(high, start + middle, depth + 1, nodes)?;
        let bounds = nodes[low as usize].bounds.union(&nodes[high as usize].bounds);
        BinaryNode { bounds, content: Content::Fork { low, high } }
    };
    reserve(nodes, 1)?;
    nodes.push(node);
    Ok(nodes.len() as u32 - 1)
}

/// Puts a range in two parts, neither empty; gives the size of the first.
#[inline(never)]
fn divide(range: &mut [Primitive], depth: usize) -> usize {
    // Odd, so as not to fall in step with the rows of a grid.
    let stride = (range.len() / SAMPLES) | 1;
    let centres = range.iter().step_by(stride).fold(Aabb::EMPTY, |bounds, primitive| {
        bounds.union(&Aabb { min: primitive.centre(), max: primitive.centre() })
    });
    if depth < SAH_DEPTH
        && let Some((axis, plane)) = best_plane(range, stride, &centres)
    {
        let middle = partition(range, axis, plane);
        if middle != 0 && middle != range.len() {
            return middle;
        }
    }
    let axis = (centres.max - centres.min).max_position();
    let middle = (range.len() / 2).next_multiple_of(8);
    range.select_nth_unstable_by(middle, |a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
    middle
}

fn best_plane(range: &[Primitive], stride: usize, centres: &Aabb) -> Option<(usize, f32)> {
    let bins = (4 + range.len() / 4).min(BINS);
    let extent = centres.max - centres.min;
    let scale = Vec3A::splat(bins as f32 * 0.999) / extent.max(Vec3A::splat(1e-30));
    let mut boxes = [[Aabb::EMPTY; 3]; BINS];
    let mut counts = [[0_u32; 3]; BINS];
    for primitive in range.iter().step_by(stride) {
        // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
        let slots = ((primitive.centre() - centres.min) * scale - 0.499 + 12_582_912.0).to_array();
        for axis in 0..3 {
            let bin = slots[axis].to_bits() as usize % BINS;
            boxes[bin][axis] = boxes[bin][axis].union(&primitive.bounds());
            counts[bin][axis] += 1;
        }
    }

    let blocks = |count: u32| -> f32 { (count * stride as u32).div_ceil(8) as f32 };
    let mut high_costs = [[0.0_f32; 3]; BINS];
    let (mut bounds, mut count) = ([Aabb::EMPTY; 3], [0_u32; 3]);
    for bin in (1..bins).rev() {
        for axis in 0..3 {
            bounds[axis] = bounds[axis].union(&boxes[bin][axis]);
            count[axis] += counts[bin][axis];
            high_costs[bin][axis] = bounds[axis].half_area() * blocks(count[axis]);
        }
    }
    // The cost's bits above the choice, so that the least is found without a branch.
    let mut best = u64::MAX;
    let (mut bounds, mut count) = ([Aabb::EMPTY; 3], [0_u32; 3]);
    for bin in 1..bins {
        for axis in 0..3 {
            bounds[axis] = bounds[axis].union(&boxes[bin - 1][axis]);
            count[axis] += counts[bin - 1][axis];
            let cost = bounds[axis].half_area() * blocks(count[axis]) + high_costs[bin][axis];
            if extent[axis] > 0.0 {
                best = best.min(u64::from(cost.to_bits()) << 32 | (bin * 4 + axis) as u64);
            }
        }
    }
    let (bin, axis) = (best as u32 as usize / 4, best as usize % 4);
    (best != u64::MAX).then(|| (axis, centres.min[axis] + bin as f32 / scale[axis]))
}

/// Moves the primitives below the plane to the front, without a branch that depends on them.
fn partition(range: &mut [Primitive], axis: usize, plane: f32) -> usize {
    let mut middle = 0;
    for index in 0..range.len() {
        let below = range[index].centre().cmplt(Vec3A::splat(plane)).bitmask() >> axis & 1;
        range.swap(index, middle);
        middle += below as usize;
    }
    middle
}
