//! Plane geometry of segments, and of the capsules round them.

use glam::Vec2;

use crate::util::maths::SameBits;

/// The share of the way along a segment at which it is nearest to a point.
#[inline(always)]
pub(super) fn nearest_share([from, to]: [Vec2; 2], point: Vec2) -> f32 {
    ((to - from).dot(point - from) / (to - from).length_squared().fmax(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// From a point to the nearest of a segment. It keeps its precision far from the origin.
#[inline(always)]
pub(super) fn offset_to(ends: [Vec2; 2], point: Vec2) -> Vec2 {
    (ends[0] - point) + (ends[1] - ends[0]) * nearest_share(ends, point)
}

/// The square of the distance between two segments.
#[inline]
pub(super) fn gap_squared(first: [Vec2; 2], second: [Vec2; 2]) -> f32 {
    let straddles = |[from, to]: [Vec2; 2], ends: [Vec2; 2]| {
        (to - from).perp_dot(ends[0] - from) * (to - from).perp_dot(ends[1] - from) < 0.0
    };
    if straddles(first, second) && straddles(second, first) {
        return 0.0;
    }
    let nearer = |segment: [Vec2; 2], [from, to]: [Vec2; 2]| {
        offset_to(segment, from).length_squared().fmin(offset_to(segment, to).length_squared())
    };
    nearer(first, second).fmin(nearer(second, first))
}

/// The shares of the way along a line between which it is within `reach` of a segment. The first is the greater if it
/// never is.
pub(super) fn span_within([from, to]: [Vec2; 2], segment: [Vec2; 2], reach: f32) -> [f32; 2] {
    let (along, mut span) = (to - from, [f32::INFINITY, f32::NEG_INFINITY]);
    let mut include = |[low, high]: [f32; 2]| {
        if low < high {
            span = [span[0].fmin(low), span[1].fmax(high)];
        }
    };
    for end in segment {
        let middle: f32 = along.dot(end - from) / along.length_squared();
        let half_squared: f32 =
            (reach * reach - (along * middle).distance_squared(end - from)) / along.length_squared();
        include([-1.0, 1.0].map(|sign| middle + sign * half_squared.fmax(0.0).sqrt()));
    }
    let (axis, length) = (segment[1] - segment[0]).normalize_and_length();
    let between = |axis: Vec2, bounds: [f32; 2]| {
        let [one, other] = bounds.map(|bound| (bound - axis.dot(from - segment[0])) / axis.dot(along));
        [one.fmin(other), one.fmax(other)]
    };
    if length > 0.0 {
        let (lengthwise, across) = (between(axis, [0.0, length]), between(axis.perp(), [-reach, reach]));
        include([lengthwise[0].fmax(across[0]), lengthwise[1].fmin(across[1])]);
    }
    span
}
