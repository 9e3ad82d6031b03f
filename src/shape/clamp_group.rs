//! What a shape sees of a batch of clamps.

use super::Corners;
use crate::geometry::VerticalLine;
use crate::util::simd::Lanes;

/// The most clamps in a group. A mask has a bit for each.
pub(crate) const CLAMP_GROUP_SIZE: usize = 32;

/// Clamps that go through each stage together, so that one's wait for memory hides behind the others' work.
pub(crate) trait ClampGroup<const Z_UP: bool> {
    fn len(&self) -> usize;
    fn line(&self, clamp: usize) -> VerticalLine<Z_UP>;
    /// How far down a hit may be and still count.
    fn distance(&self, clamp: usize) -> f32;
    /// Queues a triangle for the exact test. Each clamp may have one in the queue.
    fn propose(&mut self, clamp: usize, triangle: u32, corners: Corners);
    /// Tests the queued triangles, several at once.
    fn decide(&mut self);
    /// Answers one clamp by itself.
    fn finish_alone<L: Lanes>(&mut self, clamp: usize);
}
