//! Which areas are in use. A query pays for costs and closed areas only if they concern one of those.

#[derive(Clone)]
pub(crate) struct AreaCounts {
    counts: [u32; 64],
    present: u64,
}

impl Default for AreaCounts {
    fn default() -> Self {
        Self { counts: [0; 64], present: 0 }
    }
}

impl AreaCounts {
    pub fn add(&mut self, area: u8, change: i32) {
        let count: &mut u32 = &mut self.counts[usize::from(area)];
        *count = count.wrapping_add_signed(change);
        self.present = self.present & !(1 << area) | u64::from(*count > 0) << area;
    }

    pub fn of(&self, area: u8) -> u32 {
        self.counts[usize::from(area)]
    }

    /// Bit n is set if area n has a count above 0.
    pub fn present(&self) -> u64 {
        self.present
    }
}
