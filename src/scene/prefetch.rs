//! Asks early for the memory that a move will touch.

use super::Scene;
use crate::util::simd::prefetch_whole;

impl Scene {
    pub fn prefetch_move(&self, slot: u32) {
        prefetch_whole(self.slots.as_ptr().wrapping_add(slot as usize));
        self.tree.prefetch_update(slot);
    }
}
