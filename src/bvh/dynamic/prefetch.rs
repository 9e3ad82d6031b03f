//! Asks early for the memory that an update will touch.

use super::DynamicTree;
use crate::bvh::simd::prefetch_whole;

impl DynamicTree {
    pub fn prefetch_update(&self, item: u32) {
        if let Some(item) = self.items.get(item as usize) {
            prefetch_whole(self.nodes.as_ptr().wrapping_add(item.place.node() as usize));
        }
    }
}
