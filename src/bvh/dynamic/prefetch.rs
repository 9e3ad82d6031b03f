//! Asks early for the memory that an update will touch.

use super::DynamicTree;
use crate::util::simd::prefetch_whole;

impl DynamicTree {
    pub fn prefetch_update(&self, item: u32) {
        prefetch_whole(self.items.as_ptr().wrapping_add(item as usize));
        if let Some(place) = self.places.get(item as usize) {
            prefetch_whole(self.nodes.as_ptr().wrapping_add(place.node() as usize));
        }
    }

    /// The second step, for when the item's own node has come.
    pub fn prefetch_parent(&self, item: u32) {
        let above = self.nodes[self.places[item as usize].node() as usize].place();
        prefetch_whole(self.nodes.as_ptr().wrapping_add(above.node() as usize));
    }
}
