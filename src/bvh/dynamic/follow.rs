//! Items that move a little every frame, often in groups, as the hitboxes of a character do.
//!
//! They keep their places and a box above them is refitted when they leave it, so a group travels with its nodes. A
//! node whose children have drifted apart is dissolved.

use super::{DynamicTree, Item, Place, TOP, longest_side, size_of_box};
use crate::bvh::node::Node;
use crate::geometry::Aabb;

/// A node is dissolved once its girth has grown by this factor.
const MOST_GROWTH: f32 = 1.5;

impl Node {
    /// Whether it has outgrown the girth that it had when this was first asked since it was filled.
    fn has_outgrown(&mut self, bounds: &Aabb) -> bool {
        let girth: f32 = (bounds.max - bounds.min).element_sum();
        if self.extra[3] == 0 {
            self.extra[3] = (MOST_GROWTH * girth).to_bits();
        }
        girth > f32::from_bits(self.extra[3])
    }
}

impl DynamicTree {
    /// As `update`. It reads more nodes, and searches for a new place far less often.
    #[inline]
    pub fn follow(&mut self, item: u32, bounds: &Aabb) {
        let (mut place, Item { class, size, .. }) = (self.places[item as usize], self.items[item as usize]);
        let before: Aabb = self.nodes[place.node() as usize].child_bounds(place.lane());
        let has_jumped: bool = (bounds.min - before.min).abs().max_element() > 4.0 * longest_side(bounds);
        if has_jumped || size.abs_diff(size_of_box(bounds)) > 1 {
            return self.update(item, bounds);
        }
        let mut bounds: Aabb = *bounds;
        while place.node() != TOP {
            let above: Place = self.nodes[place.node() as usize].place();
            let fits: bool = self.nodes[above.node() as usize].child_bounds(above.lane()).contains(&bounds);
            let node: &mut Node = &mut self.nodes[place.node() as usize];
            if fits {
                node.set_child_bounds(place.lane(), &bounds);
                // The entrance holds copies of a root's lanes.
                if above.node() == TOP {
                    self.renew_entrance();
                }
                return;
            }
            // With the child's old box still in it, as reading lanes just after one was written stalls the processor.
            let whole: Aabb = node.bounds().union(&bounds);
            node.set_child_bounds(place.lane(), &bounds);
            if above.node() != TOP && node.has_outgrown(&whole) {
                self.dissolve(class.into(), place.node());
                return self.renew_entrance();
            }
            (place, bounds) = (above, whole);
        }
        self.nodes[TOP as usize].set_child_bounds(place.lane(), &bounds);
        self.renew_entrance();
    }
}
