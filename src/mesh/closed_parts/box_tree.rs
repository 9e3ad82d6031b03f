//! Tells whether any of many boxes holds a point. Its shape follows from their order, so loading one needs no search.

use glam::Vec3A;

use crate::bvh::Node;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::bits::lanes_of;
use crate::util::storage::large_vec;

const WIDTH: usize = 8;
/// A box with this share of the surface of the box round them all would swell every node above it.
const LARGE: f32 = 1.0 / 128.0;

pub(super) struct BoxTree {
    /// Level after level, from the nodes that hold the boxes up to the root.
    nodes: Vec<Node>,
    box_count: usize,
}

/// Orders boxes so that those which share a node are close and of like size.
pub(super) fn sort(boxes: &mut [Aabb]) {
    let least_large: f32 = LARGE * boxes.iter().fold(Aabb::EMPTY, |all, bounds| all.union(bounds)).half_area();
    let mut small: usize = 0;
    for index in 0..boxes.len() {
        if boxes[index].half_area() < least_large {
            boxes.swap(small, index);
            small += 1;
        }
    }
    let (small, large) = boxes.split_at_mut(small - small % WIDTH);
    sort_by_place(small);
    sort_by_place(large);
}

fn sort_by_place(boxes: &mut [Aabb]) {
    let side = |bounds: &Aabb, side: usize| if side < 3 { bounds.min[side] } else { bounds.max[side - 3] };
    let (mut low, mut high) = ([Vec3A::INFINITY; 2], [Vec3A::NEG_INFINITY; 2]);
    for &Aabb { min, max } in &*boxes {
        (low, high) = ([low[0].min(min), low[1].min(max)], [high[0].max(min), high[1].max(max)]);
    }
    let spread = |side: usize| (high[side / 3] - low[side / 3])[side % 3];
    let widest: usize = (0..6).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
    // Boxes that tie on every side are the same, so the order is the same on every platform.
    let order = |a: &Aabb, b: &Aabb| {
        let by = |at: usize| side(a, at).total_cmp(&side(b, at));
        (0..6).fold(by(widest), |order, at| order.then_with(|| by(at)))
    };
    if boxes.len() <= WIDTH {
        return boxes.sort_unstable_by(order);
    }
    let half: usize = boxes.len().next_power_of_two() / 2;
    boxes.select_nth_unstable_by(half, order);
    let (first, second) = boxes.split_at_mut(half);
    sort_by_place(first);
    sort_by_place(second);
}

impl BoxTree {
    /// There is at least one box.
    pub fn new(boxes: &[Aabb]) -> Result<Self> {
        let level_sizes =
            std::iter::successors(Some(boxes.len().div_ceil(WIDTH)), |&size| (size > 1).then(|| size.div_ceil(WIDTH)));
        let mut nodes: Vec<Node> = large_vec(level_sizes.sum())?;
        nodes.extend(boxes.chunks(WIDTH).map(|boxes| Node::holding(boxes.iter().map(|&bounds| (0, bounds)))));
        Node::stack(&mut nodes);
        Ok(Self { nodes, box_count: boxes.len() })
    }

    #[inline]
    pub fn holds(&self, point: Vec3A) -> bool {
        self.node_holds(self.nodes.len() - 1, &Aabb { min: point, max: point })
    }

    fn node_holds(&self, index: usize, point: &Aabb) -> bool {
        let node: &Node = &self.nodes[index];
        let holds_boxes: bool = index * WIDTH < self.box_count;
        lanes_of(node.overlapping(point))
            .any(|lane| holds_boxes || self.node_holds(node.children[lane] as usize, point))
    }

    pub fn boxes(&self) -> impl ExactSizeIterator<Item = Aabb> {
        (0..self.box_count).map(|index| self.nodes[index / WIDTH].child_bounds(index % WIDTH))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice())
    }
}
