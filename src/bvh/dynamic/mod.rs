//! A tree of boxes that come, move and go, each in about log n, and is always ready for queries.
//!
//! It is a forest of R-trees, one for each class of size, under one top node. In a single R-tree a terrain's box would
//! swallow its neighbours', and every later box would seem to fit there for free.
//!
//! Insertion is the R*-tree's. An item that stays within half its size of where it was inserted only widens the boxes
//! above it.

mod carry;
mod follow;
mod insert;
pub(super) mod prefetch;
#[cfg(test)]
mod tests;

use glam::{Vec3, Vec3A};

use super::node::{LEAF, Node};
use super::traverse::WideTree;
use super::view::TreeView;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::util::storage::reserve_total;

/// Holds each class's root in that class's lane.
const TOP: u32 = 0;
/// Where queries start: the top node, with the children of as many roots as fit in place of those roots.
const ENTRANCE: u32 = 1;
/// Below this a node is dissolved and its children are inserted again.
const MIN_CHILDREN: usize = 3;
/// Boxes within this power of two of a class's mean size belong to it.
const CLASS_REACH: i64 = 3;

/// Where a node or item hangs: its parent and lane.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
struct Place(u32);

impl Place {
    fn new(node: u32, lane: usize) -> Self {
        Self(node << 3 | lane as u32)
    }

    fn node(self) -> u32 {
        self.0 >> 3
    }

    fn lane(self) -> usize {
        self.0 as usize & 7
    }
}

/// What a dynamic tree keeps in a node's spare words. The children fill the first lanes, except in the top node.
impl Node {
    fn place(&self) -> Place {
        Place(self.extra[0])
    }

    fn count(&self) -> usize {
        self.extra[1] as usize
    }

    /// 0 where the children are items.
    fn level(&self) -> u32 {
        self.extra[2]
    }
}

#[derive(Clone, Copy, Default)]
struct Item {
    class: u8,
    /// The binary exponent of its longest side when it joined the class.
    size: u8,
    /// Its low corner at that time.
    home: Vec3,
}

#[derive(Clone, Copy, Default)]
struct Class {
    items: i64,
    total_size: i64,
}

/// Items are small dense indices of the caller's choosing. Boxes must be finite and not empty.
pub(crate) struct DynamicTree {
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    items: Vec<Item>,
    /// Apart from `items`, so that they stay in the cache: an update waits for its place before it can ask for the node.
    places: Vec<Place>,
    classes: [Class; 8],
}

impl Default for DynamicTree {
    fn default() -> Self {
        Self {
            nodes: vec![Node::EMPTY; 2],
            free_nodes: Vec::new(),
            items: Vec::new(),
            places: Vec::new(),
            classes: Default::default(),
        }
    }
}

fn size_of_box(bounds: &Aabb) -> u8 {
    (longest_side(bounds).to_bits() >> 23) as u8
}

fn longest_side(bounds: &Aabb) -> f32 {
    (bounds.max - bounds.min).max_element()
}

impl DynamicTree {
    pub fn insert(&mut self, item: u32, bounds: &Aabb) {
        if self.items.len() <= item as usize {
            self.items.resize(item as usize + 1, Item::default());
            self.places.resize(item as usize + 1, Place::default());
        }
        let size = size_of_box(bounds);
        let class = self.class_for(size);
        if self.classes[class].items == 0 {
            let root = self.new_node(0);
            self.attach(Place::new(TOP, class), root, bounds);
        }
        self.classes[class].items += 1;
        self.classes[class].total_size += i64::from(size);
        self.items[item as usize] = Item { class: class as u8, size, home: bounds.min.into() };
        self.insert_child(class, LEAF | item, bounds, 0);
        self.renew_entrance();
    }

    /// An item keeps its place while it fits there, or is within half its size of where it was inserted. So one that
    /// sways costs no search, and one that leaves drags no box along.
    pub fn update(&mut self, item: u32, bounds: &Aabb) {
        let (place, Item { size, home, .. }) = (self.places[item as usize], self.items[item as usize]);
        let above = self.nodes[place.node() as usize].place();
        let fits = self.nodes[above.node() as usize].child_bounds(above.lane()).contains(bounds);
        let is_home = (bounds.min - Vec3A::from(home)).abs().max_element() <= 0.5 * longest_side(bounds);
        if !(fits || is_home) || size.abs_diff(size_of_box(bounds)) > 1 {
            self.take_out(item);
            return self.insert(item, bounds);
        }
        self.nodes[place.node() as usize].set_child_bounds(place.lane(), bounds);
        let highest = self.widen(place, bounds);
        if self.nodes[highest.node() as usize].place().node() == TOP {
            self.renew_entrance();
        }
    }

    /// Makes the boxes above a place hold `bounds`, and returns the highest place that changed.
    fn widen(&mut self, mut place: Place, bounds: &Aabb) -> Place {
        while place.node() != TOP {
            let above = self.nodes[place.node() as usize].place();
            let parent = &mut self.nodes[above.node() as usize];
            let room = parent.child_bounds(above.lane());
            if room.contains(bounds) {
                break;
            }
            parent.set_child_bounds(above.lane(), &room.union(bounds));
            place = above;
        }
        place
    }

    pub fn remove(&mut self, item: u32) {
        self.take_out(item);
        self.renew_entrance();
    }

    fn take_out(&mut self, item: u32) {
        let Item { class, size, .. } = self.items[item as usize];
        let class = usize::from(class);
        self.classes[class].items -= 1;
        self.classes[class].total_size -= i64::from(size);
        self.remove_child(class, self.places[item as usize]);
    }

    /// Makes room for the items below `count`, however they come, move and go.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        // Only a root has fewer than three children.
        let nodes: usize = count / (MIN_CHILDREN - 1) + 32;
        reserve_total(&mut self.nodes, nodes)?;
        reserve_total(&mut self.free_nodes, nodes)?;
        reserve_total(&mut self.items, count)?;
        reserve_total(&mut self.places, count)
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.resize(2, Node::EMPTY);
        self.free_nodes.clear();
        self.items.clear();
        self.places.clear();
        self.classes = Default::default();
    }

    #[inline(always)]
    pub fn view(&self) -> TreeView<'_> {
        TreeView::new(&self.nodes, ENTRANCE)
    }

    /// The box round all items.
    pub fn bounds(&self) -> Aabb {
        self.nodes[TOP as usize].bounds()
    }

    pub fn for_each_overlap(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        self.view().for_each_leaf(
            |node| node.overlapping(bounds),
            |item| {
                visit(item);
                true
            },
        );
    }

    pub fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.free_nodes.capacity() * size_of::<u32>()
            + self.items.capacity() * size_of::<Item>()
            + self.places.capacity() * size_of::<Place>()
    }

    /// The class nearest in size, unless none is near and one is free.
    fn class_for(&self, size: u8) -> usize {
        let gap = |class: &Class| -> f32 { (class.total_size as f32 / class.items as f32 - f32::from(size)).abs() };
        let used = self.classes.iter().enumerate().filter(|(_, class)| class.items > 0);
        let nearest = used.map(|(index, class)| (index, gap(class))).min_by(|a, b| a.1.total_cmp(&b.1));
        match nearest {
            Some((index, gap)) if gap <= CLASS_REACH as f32 => index,
            _ => {
                self.classes.iter().position(|class| class.items == 0).or(nearest.map(|(index, _)| index)).unwrap_or(0)
            }
        }
    }

    fn renew_entrance(&mut self) {
        let (mut entrance, mut used) = (Node::EMPTY, 0);
        let mut spare = self.classes.iter().filter(|class| class.items == 0).count();
        for class in (0..8).filter(|&class| self.classes[class].items > 0) {
            let top = &self.nodes[TOP as usize];
            let root = &self.nodes[top.children[class] as usize];
            let (source, lanes) =
                if root.count() <= spare + 1 { (root, 0..root.count()) } else { (top, class..class + 1) };
            spare -= lanes.len() - 1;
            for lane in lanes {
                entrance.children[used] = source.children[lane];
                entrance.set_child_bounds(used, &source.child_bounds(lane));
                used += 1;
            }
        }
        self.nodes[ENTRANCE as usize] = entrance;
    }

    fn new_node(&mut self, level: u32) -> u32 {
        let index = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(Node::EMPTY);
            self.nodes.len() as u32 - 1
        });
        self.nodes[index as usize] = Node::EMPTY;
        self.nodes[index as usize].extra[2] = level;
        index
    }

    /// Writes a lane, and tells the child where it now hangs.
    fn attach(&mut self, place: Place, child: u32, bounds: &Aabb) {
        let node = &mut self.nodes[place.node() as usize];
        node.children[place.lane()] = child;
        node.set_child_bounds(place.lane(), bounds);
        if child & LEAF == 0 {
            self.nodes[child as usize].extra[0] = place.0;
        } else {
            self.places[(child & !LEAF) as usize] = place;
        }
    }

    /// Clears a lane, and moves the node's last child into it.
    fn detach(&mut self, place: Place) {
        let node = &mut self.nodes[place.node() as usize];
        let last = node.count() - 1;
        let (child, bounds) = (node.children[last], node.child_bounds(last));
        node.extra[1] -= 1;
        node.set_child_bounds(last, &Aabb::EMPTY);
        if place.lane() != last {
            self.attach(place, child, &bounds);
        }
    }

    /// Makes the boxes above a node tight again.
    fn refit(&mut self, mut index: u32) {
        while index != TOP {
            let node = &self.nodes[index as usize];
            let (place, bounds) = (node.place(), node.bounds());
            let parent = &mut self.nodes[place.node() as usize];
            if parent.child_bounds(place.lane()) == bounds {
                return;
            }
            parent.set_child_bounds(place.lane(), &bounds);
            index = place.node();
        }
    }

    fn remove_child(&mut self, class: usize, place: Place) {
        self.detach(place);
        let index = place.node();
        let node = &self.nodes[index as usize];
        let is_root = node.place().node() == TOP;
        if is_root && node.count() == 1 && node.level() > 0 {
            let (only, bounds) = (node.children[0], node.child_bounds(0));
            self.attach(Place::new(TOP, class), only, &bounds);
            self.free_nodes.push(index);
        } else if is_root || node.count() >= MIN_CHILDREN {
            if node.count() == 0 {
                self.free_nodes.push(index);
            }
            self.refit(index);
        } else {
            self.dissolve(class, index);
        }
    }

    /// Takes a node that is not a root out of the tree, and inserts its children again.
    fn dissolve(&mut self, class: usize, index: u32) {
        let node: Node = self.nodes[index as usize];
        self.free_nodes.push(index);
        self.remove_child(class, node.place());
        for lane in 0..node.count() {
            self.insert_child(class, node.children[lane], &node.child_bounds(lane), node.level());
        }
    }
}
