//! All that one query works in. It is allocated once, so that a query allocates nothing.

use super::corridor::Crossing;
use super::frontier::{Frontier, KeyNumbers, OpenList};
use super::intervals::IntervalMemory;
use super::label::Label;
use super::reach::ReachMemory;
use super::waypoints::Waypoint;

/// A polygon or a region has a few portals, and a search over portals labels each.
pub(super) const LABELS_PER_NODE: usize = 3;

/// A corridor of this many regions is some 50 km long on default tiles.
const LONGEST_CORRIDOR: usize = 4096;

pub(crate) struct SearchMemory {
    pub(super) frontier: Frontier,
    pub(super) intervals: IntervalMemory,
    pub(super) reach: ReachMemory,
    pub(super) labels: Vec<Label>,
    pub(super) corridor: Vec<Crossing>,
    /// The corridor of regions that a long path follows.
    pub(super) outline: Vec<Crossing>,
    /// What the planner found.
    pub path: Vec<Waypoint>,
    /// Counts the work of the planner's searches, for a caller that shares one budget among several paths.
    pub steps_taken: usize,
}

impl SearchMemory {
    pub fn new(nodes: usize) -> Self {
        let labels: usize = LABELS_PER_NODE * nodes;
        Self {
            frontier: Frontier { open: OpenList::new(labels + nodes), visited: KeyNumbers::new(labels) },
            intervals: IntervalMemory::new(nodes),
            reach: ReachMemory::new(labels),
            labels: Vec::with_capacity(labels),
            corridor: Vec::with_capacity(nodes.min(LONGEST_CORRIDOR)),
            outline: Vec::with_capacity(nodes.min(LONGEST_CORRIDOR)),
            path: Vec::with_capacity(nodes + 3),
            steps_taken: 0,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.frontier.open.memory_bytes()
            + self.frontier.visited.memory_bytes()
            + self.intervals.memory_bytes()
            + self.reach.memory_bytes()
            + self.labels.capacity() * size_of::<Label>()
            + (self.corridor.capacity() + self.outline.capacity()) * size_of::<Crossing>()
            + self.path.capacity() * size_of::<Waypoint>()
    }
}
