//! Insertion into one class's R-tree, with the forced reinsertion of Beckmann, Kriegel, Schneider and Seeger,
//! "The R*-tree" (1990), and surface area as the cost.

use glam::Vec3A;

use super::{DynamicTree, MIN_CHILDREN, Place, TOP};
use crate::bvh::node::Node;
use crate::geometry::Aabb;
use crate::util::simd::{Lanes, Portable};

/// How many children an overfull node gives up before it is split.
const REINSERTED: usize = 2;

type Entry = (u32, Aabb);

impl DynamicTree {
    /// Adds a child to some node of the given level.
    pub(super) fn insert_child(&mut self, class: usize, child: u32, bounds: &Aabb, level: u32) {
        self.insert_entry(class, (child, *bounds), level, &mut 0);
    }

    /// `relieved` has a bit for each level that has already tried reinsertion during this edit.
    fn insert_entry(&mut self, class: usize, entry: Entry, level: u32, relieved: &mut u32) {
        let mut place = Place::new(TOP, class);
        loop {
            let parent = &mut self.nodes[place.node() as usize];
            parent.set_child_bounds(place.lane(), &parent.child_bounds(place.lane()).union(&entry.1));
            let index = parent.children[place.lane()];
            let node = &self.nodes[index as usize];
            if node.level() == level {
                return self.add_to(class, index, entry, relieved);
            }
            place = Place::new(index, cheapest_lane(node, &entry.1));
        }
    }

    fn add_to(&mut self, class: usize, index: u32, entry: Entry, relieved: &mut u32) {
        let node = &mut self.nodes[index as usize];
        let (count, level, place) = (node.count(), node.level(), node.place());
        if count < 8 {
            node.extra[1] += 1;
            return self.attach(Place::new(index, count), entry.0, &entry.1);
        }
        let mut entries: [Entry; 9] =
            std::array::from_fn(|lane| if lane < 8 { (node.children[lane], node.child_bounds(lane)) } else { entry });

        if place.node() != TOP && *relieved & 1 << level == 0 {
            *relieved |= 1 << level;
            let middle = centre(&bounds_of(&entries));
            sort_by(&mut entries, |bounds| centre(bounds).distance_squared(middle));
            let (kept, outliers) = entries.split_at(9 - REINSERTED);
            self.fill(index, kept);
            self.refit(index);
            return outliers.iter().for_each(|&outlier| self.insert_entry(class, outlier, level, relieved));
        }

        let middle = best_split(&mut entries);
        let (low, high) = entries.split_at(middle);
        let sibling = self.new_node(level);
        self.fill(index, low);
        self.fill(sibling, high);
        let halves = [(index, bounds_of(low)), (sibling, bounds_of(high))];
        if place.node() == TOP {
            let root = self.new_node(level + 1);
            self.fill(root, &halves);
            self.attach(place, root, &bounds_of(&halves));
        } else {
            self.nodes[place.node() as usize].set_child_bounds(place.lane(), &halves[0].1);
            self.add_to(class, place.node(), halves[1], relieved);
        }
    }

    /// Replaces a node's children.
    fn fill(&mut self, index: u32, entries: &[Entry]) {
        let node = &mut self.nodes[index as usize];
        *node = Node { extra: node.extra, ..Node::EMPTY };
        (node.extra[1], node.extra[3]) = (entries.len() as u32, 0);
        for (lane, (child, bounds)) in entries.iter().enumerate() {
            self.attach(Place::new(index, lane), *child, bounds);
        }
    }
}

fn centre(bounds: &Aabb) -> Vec3A {
    bounds.min + bounds.max
}

fn bounds_of(entries: &[Entry]) -> Aabb {
    entries.iter().fold(Aabb::EMPTY, |bounds, entry| bounds.union(&entry.1))
}

fn sort_by(entries: &mut [Entry; 9], key: impl Fn(&Aabb) -> f32) {
    let keys = entries.each_ref().map(|entry| key(&entry.1));
    let unsorted = *entries;
    for (index, entry) in unsorted.into_iter().enumerate() {
        let before = |other: usize| (keys[other] < keys[index]) | ((keys[other] == keys[index]) & (other < index));
        entries[(0..9).filter(|&other| before(other)).count()] = entry;
    }
}

/// The child whose area grows least; of those that hold the box already, the smallest.
fn cheapest_lane(node: &Node, bounds: &Aabb) -> usize {
    let area = |[x, y, z]: [Portable; 3]| x * (y + z) + y * z;
    let (min, max) = (node.min.each_ref().map(Portable::load), node.max.each_ref().map(Portable::load));
    let before = area([0, 1, 2].map(|axis| max[axis] - min[axis]));
    let after = area([0, 1, 2].map(|axis| {
        max[axis].max(Portable::splat(bounds.max[axis])) - min[axis].min(Portable::splat(bounds.min[axis]))
    }));
    let costs = (after - before * Portable::splat(0.99999)).abs().to_array();
    // The cost's bits above the lane, so that the least is found without a branch.
    let keys = (0..8).map(|lane| if lane < node.count() { costs[lane].to_bits() & !7 | lane as u32 } else { u32::MAX });
    keys.min().unwrap_or(0) as usize & 7
}

/// Sorts the entries along the best axis, and says where to cut.
fn best_split(entries: &mut [Entry; 9]) -> usize {
    let mut best = (f32::INFINITY, *entries, 4);
    for axis in 0..3 {
        sort_by(entries, |bounds| centre(bounds)[axis]);
        for middle in MIN_CHILDREN..=9 - MIN_CHILDREN {
            let (low, high) = entries.split_at(middle);
            let cost = bounds_of(low).half_area() * low.len() as f32 + bounds_of(high).half_area() * high.len() as f32;
            if cost < best.0 {
                best = (cost, *entries, middle);
            }
        }
    }
    *entries = best.1;
    best.2
}
