//! For each edge of an outline, the corners of the cells that it stands for.

use std::ops::Range;

use glam::IVec2;

/// Each edge has a ring of stretches of `corners`, so two edges become one without a copy.
#[derive(Default)]
pub(super) struct Outlines {
    corners: Vec<IVec2>,
    /// Each with the next one in its ring. An edge's number is that of any of its stretches.
    stretches: Vec<(Range<u32>, u32)>,
}

impl Outlines {
    /// Gives the new edge's number.
    pub fn add(&mut self, corners: &[IVec2]) -> u32 {
        let (start, number) = (self.corners.len() as u32, self.stretches.len() as u32);
        self.corners.extend_from_slice(corners);
        self.stretches.push((start..self.corners.len() as u32, number));
        number
    }

    /// Gives both edges all the corners of either, and the one that was between them.
    pub fn join(&mut self, [first, second]: [u32; 2], between: IVec2) {
        for other in [second, self.add(&[between])] {
            let after = self.stretches[other as usize].1;
            self.stretches[other as usize].1 = std::mem::replace(&mut self.stretches[first as usize].1, after);
        }
    }

    /// In no order.
    pub fn corners(&self, edge: u32) -> impl Iterator<Item = IVec2> {
        let ring = std::iter::successors(Some(edge), move |&at| {
            Some(self.stretches[at as usize].1).filter(|&next| next != edge)
        });
        ring.map(|at| &self.stretches[at as usize].0)
            .flat_map(|range| &self.corners[range.start as usize..range.end as usize])
            .copied()
    }
}
