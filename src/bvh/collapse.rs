//! The second half of a build: the binary tree becomes the eight-wide tree of least total node area, by the dynamic
//! programme of Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).

use arrayvec::ArrayVec;

use super::node::{LEAF, Node};
use super::split::{BinaryNode, Content};
use crate::error::Result;
use crate::util::storage::large_vec;

/// The best ways to spread one binary subtree over 1 to 8 lanes of a wide node.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// By lanes less one. With one lane the subtree is a wide node of its own.
    cost: [f32; 8],
    /// By lanes less one: how many of them the low child gets. 0 keeps the subtree in one lane.
    low_lanes: [u8; 8],
}

pub(super) fn collapse(binary: &[BinaryNode]) -> Result<Vec<Node>> {
    let plans = plan(binary)?;
    let root = binary.len() as u32 - 1;
    let tree = Tree { binary, plans: &plans };
    let mut nodes = large_vec(tree.count_nodes(root))?;
    nodes.push(Node::EMPTY);
    tree.emit(root, 0, &mut nodes);
    Ok(nodes)
}

fn plan(binary: &[BinaryNode]) -> Result<Vec<Plan>> {
    let mut plans: Vec<Plan> = large_vec(binary.len())?;
    for node in binary {
        let mut plan = Plan::default();
        if let Content::Fork { low, high } = node.content {
            let (low, high) = (&plans[low as usize].cost, &plans[high as usize].cost);
            for lanes in 2..=8 {
                // The cost's bits above the choice, so that the least is found without a branch.
                let choices = (1..lanes)
                    .map(|given| u64::from((low[given - 1] + high[lanes - given - 1]).to_bits()) << 8 | given as u64);
                let best = choices.min().unwrap_or_default();
                plan.cost[lanes - 1] = f32::from_bits((best >> 8) as u32);
                plan.low_lanes[lanes - 1] = best as u8;
            }
            plan.cost[0] = plan.cost[7] + node.bounds.half_area();
            for lanes in 2..8 {
                if plan.cost[0] < plan.cost[lanes - 1] {
                    (plan.cost[lanes - 1], plan.low_lanes[lanes - 1]) = (plan.cost[0], 0);
                }
            }
        }
        plans.push(plan);
    }
    Ok(plans)
}

struct Tree<'a> {
    binary: &'a [BinaryNode],
    plans: &'a [Plan],
}

impl Tree<'_> {
    /// Appends the subtrees that fill `lanes` lanes in place of one.
    fn spread(&self, index: u32, lanes: u8, children: &mut ArrayVec<u32, 8>) {
        let given = self.plans[index as usize].low_lanes[usize::from(lanes) - 1];
        match self.binary[index as usize].content {
            Content::Fork { low, high } if given > 0 => {
                self.spread(low, given, children);
                self.spread(high, lanes - given, children);
            }
            _ => children.push(index),
        }
    }

    fn children(&self, index: u32) -> ArrayVec<u32, 8> {
        let mut children = ArrayVec::new();
        self.spread(index, 8, &mut children);
        children
    }

    fn count_nodes(&self, index: u32) -> usize {
        let is_fork = |child: &u32| matches!(self.binary[*child as usize].content, Content::Fork { .. });
        1 + self.children(index).into_iter().filter(is_fork).map(|child| self.count_nodes(child)).sum::<usize>()
    }

    /// Fills `nodes[slot]`. Siblings lie side by side in memory.
    fn emit(&self, index: u32, slot: usize, nodes: &mut Vec<Node>) {
        let children = self.children(index);
        for (lane, &child) in children.iter().enumerate() {
            let BinaryNode { bounds, content } = &self.binary[child as usize];
            nodes[slot].set_child_bounds(lane, bounds);
            nodes[slot].children[lane] = match *content {
                Content::Leaf { block } => LEAF | block,
                Content::Fork { .. } => {
                    nodes.push(Node::EMPTY);
                    nodes.len() as u32 - 1
                }
            };
        }
        for (lane, &child) in children.iter().enumerate() {
            let target = nodes[slot].children[lane];
            if target & LEAF == 0 {
                self.emit(child, target as usize, nodes);
            }
        }
    }
}
