//! Moves all the items at once and alike. The tree keeps its shape.

use glam::Vec3;

use super::{DynamicTree, Place, TOP};
use crate::bvh::node::{LEAF, Node};
use crate::geometry::Aabb;

impl DynamicTree {
    /// Gives an item a new box. The tree is of no use until `refit_all` has run.
    #[inline]
    pub fn carry(&mut self, item: u32, bounds: &Aabb) {
        let place: Place = self.places[item as usize];
        let node: &mut Node = &mut self.nodes[place.node() as usize];
        self.items[item as usize].home += Vec3::from(bounds.min - node.child_bounds(place.lane()).min);
        node.set_child_bounds(place.lane(), bounds);
    }

    pub fn refit_all(&mut self) {
        for class in 0..self.classes.len() {
            if self.classes[class].items > 0 {
                self.refit_below(Place::new(TOP, class));
            }
        }
        self.renew_entrance();
    }

    fn refit_below(&mut self, place: Place) {
        let child: u32 = self.nodes[place.node() as usize].children[place.lane()];
        if child & LEAF == 0 {
            let node: &Node = &self.nodes[child as usize];
            let below: usize = if node.level() == 0 { 0 } else { node.count() };
            (0..below).for_each(|lane| self.refit_below(Place::new(child, lane)));
            let bounds: Aabb = self.nodes[child as usize].bounds();
            self.nodes[place.node() as usize].set_child_bounds(place.lane(), &bounds);
        }
    }
}
