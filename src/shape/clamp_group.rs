//! What a shape sees of a batch of clamps.

use glam::DVec2;

use super::Corners;
use crate::bvh::VerticalRay;
use crate::geometry::UpAxis;
use crate::util::simd::Lanes;

/// The most clamps in a group. A mask has a bit for each.
pub(crate) const CLAMP_GROUP_SIZE: usize = 32;

/// A clamp in a shape's own space: its point in plan, its ray, and which way is up there.
pub(crate) type LocalClamp = (DVec2, VerticalRay, UpAxis);

/// A triangle for each of a group. They lie in rows, so that the compiler can work on several at once.
pub(crate) struct TriangleRows {
    /// `u32::MAX` where there is none.
    pub indices: [u32; CLAMP_GROUP_SIZE],
    /// By corner and axis.
    pub corners: [[[f32; CLAMP_GROUP_SIZE]; 3]; 3],
}

impl TriangleRows {
    pub const EMPTY: Self = Self { indices: [u32::MAX; CLAMP_GROUP_SIZE], corners: [[[0.0; CLAMP_GROUP_SIZE]; 3]; 3] };

    #[inline(always)]
    pub fn get(&self, at: usize) -> Corners {
        let [a, b, c] = &self.corners;
        [[a[0][at], a[1][at], a[2][at]], [b[0][at], b[1][at], b[2][at]], [c[0][at], c[1][at], c[2][at]]]
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, index: u32, corners: Corners) {
        self.indices[at] = index;
        for (rows, [x, y, z]) in self.corners.iter_mut().zip(corners) {
            (rows[0][at], rows[1][at], rows[2][at]) = (x, y, z);
        }
    }
}

/// Clamps that go through each stage together, so that one's wait for memory hides behind the others' work.
pub(crate) trait ClampGroup {
    fn len(&self) -> usize;
    fn local(&self, clamp: usize) -> LocalClamp;
    /// How far down a hit may be and still count.
    fn distance(&self, clamp: usize) -> f32;
    /// Queues a triangle for the exact test. Each clamp may have one in the queue.
    fn propose(&mut self, clamp: usize, triangle: u32, corners: Corners);
    /// Tests the queued triangles, several at once.
    fn decide(&mut self);
    /// Answers one clamp by itself.
    fn finish_alone<L: Lanes>(&mut self, clamp: usize);
}
