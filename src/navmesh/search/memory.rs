//! All that one query works in. It grows with use, so a query allocates only if it is larger than any before.

use super::bounded::{Bounded, Growing, List};
use super::corridor::Crossing;
use super::frontier::{Frontier, KeyNumbers, OpenList};
use super::intervals::IntervalMemory;
use super::label::Label;
use super::reach::ReachMemory;
use super::wavefront::WavefrontMemory;
use super::waypoints::Waypoint;

/// A polygon or a region has a few portals, and a search puts a window or a label on each.
pub(super) const PORTALS_PER_NODE: usize = 3;

/// A corridor of this many regions is some 50 km long on default tiles.
const LONGEST_CORRIDOR: usize = 4096;

pub(crate) struct SearchMemory {
    pub(super) frontier: Frontier,
    pub(super) intervals: IntervalMemory,
    pub(super) wavefront: WavefrontMemory,
    pub(super) reach: ReachMemory,
    pub(super) labels: Bounded<Label>,
    pub(super) corridor: Bounded<Crossing>,
    /// The corridor of regions that a long path follows.
    pub(super) outline: Bounded<Crossing>,
    /// What the planner found.
    pub path: Bounded<Waypoint>,
    /// Counts the work of the planner's searches, for a caller that shares one budget among several paths.
    pub steps_taken: usize,
}

impl SearchMemory {
    pub fn new(nodes: usize) -> Self {
        let portals: usize = PORTALS_PER_NODE * nodes;
        Self {
            frontier: Frontier { open: OpenList::new(portals + nodes), visited: KeyNumbers::new(portals) },
            intervals: IntervalMemory::new(nodes),
            wavefront: WavefrontMemory::new(portals),
            reach: ReachMemory::new(portals),
            labels: Bounded::new(portals),
            corridor: Bounded::new(nodes.min(LONGEST_CORRIDOR)),
            outline: Bounded::new(nodes.min(LONGEST_CORRIDOR)),
            path: Bounded::new(nodes + 3),
            steps_taken: 0,
        }
    }
}

impl Growing for SearchMemory {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        self.frontier.open.visit_lists(visit);
        self.frontier.visited.visit_lists(visit);
        self.intervals.visit_lists(visit);
        self.wavefront.visit_lists(visit);
        self.reach.visit_lists(visit);
        visit(&mut self.labels);
        visit(&mut self.corridor);
        visit(&mut self.outline);
        visit(&mut self.path);
    }
}
