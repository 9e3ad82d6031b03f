//! What a long search has found so far. It is plain data, which a saved crowd holds as it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::navmesh::graph::PolygonRef;
use crate::util::storage::{large_vec, out_of_memory, table_bytes};

/// The key of a node that no other competes with, and that of the goal.
pub(super) const UNLISTED: u64 = 0;
pub(super) const GOAL: u64 = 1;
/// The weight of what remains, and how it grows with each sixteenth of the nodes in their second half. A costlier way is
/// then better than none.
const WEIGHT: f32 = 1.01;
const HURRY: f32 = 1.4;

/// The cheapest known way into a polygon, by a part of a portal or by a point.
///
/// The way does not zigzag between portals. As in Theta* (Nash, Daniel, Koenig and Felner, AAAI 2007), its cost is
/// measured straight from its last bend.
#[derive(Clone, Copy, Default)]
pub(in crate::crowd) struct Node {
    pub key: u64,
    pub parent: u32,
    /// None once its tile has changed.
    pub polygon: Option<PolygonRef>,
    /// The right end and the left end. They are one point where the way must pass that.
    pub ends: [Vec2; 2],
    /// Its most promising point, and the height there.
    pub point: Vec2,
    pub level: f32,
    pub bend: Vec2,
    pub bend_cost: f32,
    /// The corners on the right and on the left between which the bend sees through it.
    pub opening: [Vec2; 2],
    /// The cost at its middle, by which ways to it are compared.
    pub merit: f32,
    /// The cost at `point`, and a lower bound of the rest.
    pub cost: f32,
    pub remaining: f32,
    /// The link that leads from here to the next node.
    pub link: Option<u32>,
    pub is_closed: bool,
}

impl Node {
    /// It depends on the position alone, so it outlasts a change of the tile.
    pub(super) fn key_at(position: Vec3, height: f32) -> u64 {
        let mix = |number: u64| (number ^ number >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let plan: u64 = u64::from((position.x + 0.0).to_bits()) << 32 | u64::from((position.z + 0.0).to_bits());
        mix(mix(plan) ^ (position.y / height + 1e6) as u64) | 2
    }

    pub(super) fn position(&self) -> Vec3 {
        Vec3::new(self.point.x, self.level, self.point.y)
    }

    /// Makes the way pass its very point.
    pub(super) fn pinned(self) -> Self {
        let point: Vec2 = self.point;
        Self { ends: [point; 2], opening: [point; 2], bend: point, bend_cost: self.cost, ..self }
    }

    /// The last bend of the way on to a point, and the cost there.
    #[inline]
    pub(super) fn bend_for(&self, point: Vec2, price: f32) -> (Vec2, f32) {
        let [right, left] = self.opening.map(|corner| (corner - self.bend).perp_dot(point - self.bend));
        let by = |corner: Vec2| corner.distance(self.bend) + corner.distance(point);
        let corner: Vec2 = match (right < 0.0, left > 0.0) {
            (false, false) => return (self.bend, self.bend_cost),
            (true, true) => self.opening[usize::from(by(self.opening[1]) < by(self.opening[0]))],
            (_, is_left) => self.opening[usize::from(is_left)],
        };
        (corner, self.bend_cost + price * corner.distance(self.bend))
    }
}

#[derive(Default)]
pub(in crate::crowd) struct Nodes {
    pub all: Vec<Node>,
    /// The most that this search may have. It is at most `capacity`.
    pub limit: usize,
    pub capacity: usize,
    numbers: FxHashMap<u64, u32>,
    /// A priority's bits, and a number. An entry is void once its node has another priority.
    open: BinaryHeap<Reverse<u64>>,
    weight: f32,
}

impl Nodes {
    pub fn new(capacity: usize) -> Result<Self> {
        let mut nodes = Self { all: large_vec(capacity)?, capacity, ..Self::default() };
        nodes.numbers.try_reserve(capacity).map_err(out_of_memory)?;
        nodes.open.try_reserve_exact(capacity + capacity / 2 + 1).map_err(out_of_memory)?;
        Ok(nodes)
    }

    pub fn memory_bytes(&self) -> usize {
        self.capacity * size_of::<Node>()
            + table_bytes::<(u64, u32)>(self.numbers.capacity())
            + 8 * self.open.capacity()
    }

    /// Makes all that follows from `all` and `limit` again.
    pub fn index(&mut self) {
        self.numbers.clear();
        self.numbers
            .extend(self.all.iter().zip(0..).filter(|(node, _)| node.key != UNLISTED).map(|(node, at)| (node.key, at)));
        self.requeue();
    }

    pub fn is_full(&self) -> bool {
        self.all.len() >= self.limit
    }

    fn due_weight(&self) -> f32 {
        (8..16 * self.all.len() / self.limit.max(1)).fold(WEIGHT, |weight, _| weight * HURRY)
    }

    fn entry(&self, number: u32) -> Reverse<u64> {
        let node: &Node = &self.all[number as usize];
        Reverse(u64::from((node.cost + self.weight * node.remaining).to_bits()) << 32 | u64::from(number))
    }

    fn requeue(&mut self) {
        self.weight = self.due_weight();
        self.open.clear();
        for number in 0..self.all.len() as u32 {
            if !self.all[number as usize].is_closed {
                self.open.push(self.entry(number));
            }
        }
    }

    /// Whether a way with this merit would be kept.
    #[inline]
    pub fn would_take(&self, key: u64, merit: f32) -> bool {
        self.numbers
            .get(&key)
            .map(|&number| &self.all[number as usize])
            .is_none_or(|old| !old.is_closed && merit < old.merit)
    }

    /// Adds a node, or replaces the one with its key. Gives its number, unless there is no room.
    pub fn put(&mut self, node: Node) -> Option<u32> {
        let number: u32 = match self.numbers.get(&node.key) {
            Some(&number) => number,
            None if self.is_full() => return None,
            None => {
                self.all.push(node);
                self.all.len() as u32 - 1
            }
        };
        self.all[number as usize] = node;
        if node.key != UNLISTED {
            self.numbers.insert(node.key, number);
        }
        if self.open.len() == self.open.capacity() {
            self.requeue();
        } else if !node.is_closed {
            self.open.push(self.entry(number));
        }
        Some(number)
    }

    /// Closes the most promising node.
    pub fn pop(&mut self) -> Option<u32> {
        if self.weight != self.due_weight() {
            self.requeue();
        }
        loop {
            let entry: Reverse<u64> = self.open.pop()?;
            let number = entry.0 as u32;
            if entry == self.entry(number) && !std::mem::replace(&mut self.all[number as usize].is_closed, true) {
                return Some(number);
            }
        }
    }
}
