//! Asks early for the memory that an update will touch.

use super::DynamicTree;
use crate::bvh::simd::prefetch;

/// Asks for every cache line of a value. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(value: *const T) {
    let offsets = (0..size_of::<T>()).step_by(64).chain([size_of::<T>() - 1]);
    offsets.for_each(|offset| prefetch(value.cast::<u8>().wrapping_add(offset)));
}

impl DynamicTree {
    pub fn prefetch_update(&self, item: u32) {
        if let Some(item) = self.items.get(item as usize) {
            prefetch_whole(self.nodes.as_ptr().wrapping_add(item.place.node() as usize));
        }
    }
}
