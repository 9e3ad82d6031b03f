//! The one rule that ranks hits: the nearest comes first, and a tie goes to the lowest object id, then triangle.
//!
//! Hits are compared by their distances as rounded to f32, so what looks like a tie to the caller is one.

use std::cmp::Ordering;

use crate::geometry::Hit;

/// An object's id and a triangle's index.
pub(super) type TriangleKey = (u64, u32);

/// Whether a hit takes the place of the best so far. While there is no best, `limit` is the query's reach.
#[inline(always)]
pub(super) fn beats(distance: f32, key: TriangleKey, limit: f32, best: impl FnOnce() -> Option<TriangleKey>) -> bool {
    distance < limit || (distance == limit && best().is_none_or(|best| key < best))
}

/// `None` for a miss.
#[inline(always)]
pub(super) fn key_of(hit: &Hit) -> Option<TriangleKey> {
    hit.is_hit().then_some((hit.object, hit.triangle))
}

/// The same rule, for sorting.
pub(super) fn nearest_first(a: &Hit, b: &Hit) -> Ordering {
    let is_before = |a: &Hit, b: &Hit| beats(a.distance, (a.object, a.triangle), b.distance, || key_of(b));
    is_before(b, a).cmp(&is_before(a, b))
}
