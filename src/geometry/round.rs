//! A round capsule as an object: where a line crosses it, and how far it is from a point, a capsule or a box.
//!
//! Each contact's point is on this capsule, its normal points outwards, and its distance is negative for an overlap.

use glam::DVec3;

use super::sweep::is_parallel;
use super::triangle::{NOISE, nearest_between, share_along};
use super::{Contact, Crossing, SolidBox, SolidCapsule};
use crate::util::maths::SameBits;

impl SolidCapsule {
    /// Where the endless line enters and leaves. `direction` may have any length.
    pub fn crossings(&self, origin: DVec3, direction: DVec3) -> Option<[Crossing; 2]> {
        let (start, pace) = (self.start - origin, direction.length_recip());
        let (way, radius_squared) = (direction * pace, self.radius * self.radius);
        let (across, axis_squared) = (way.cross(self.axis), self.axis.length_squared());
        let across_squared: f64 = across.length_squared();
        let (mut enter, mut leave) = (f64::INFINITY, f64::NEG_INFINITY);
        if !is_parallel(across_squared, axis_squared) {
            let room: f64 = radius_squared * across_squared - start.dot(across).squared();
            // A line that misses the endless cylinder misses the spheres in it, unless rounding has turned `across`.
            if room < 0.0 && !is_parallel(across_squared, 1e12 * axis_squared) {
                return None;
            }
            let (middle, half) = (start.cross(self.axis).dot(across), (room * axis_squared).sqrt());
            for distance in [middle - half, middle + half].map(|scaled| scaled / across_squared) {
                if (0.0..=axis_squared).contains(&(way * distance - start).dot(self.axis)) {
                    (enter, leave) = (enter.fmin(distance), leave.fmax(distance));
                }
            }
        }
        for center in [start, start + self.axis] {
            let room: f64 = radius_squared - center.cross(way).length_squared();
            if room >= 0.0 {
                let (middle, half) = (center.dot(way), room.sqrt());
                (enter, leave) = (enter.fmin(middle - half), leave.fmax(middle + half));
            }
        }
        let crossing = |distance: f64, side: f64| {
            let offset: DVec3 = way * distance - start;
            let outwards: DVec3 = offset - self.axis * share_along(self.axis, offset);
            // A capsule that is a speck beside its distance is lost in the rounding.
            let normal: DVec3 = if outwards.length_squared() > 0.0 { outwards } else { way * side };
            Crossing { time: distance * pace, normal, weights: DVec3::X }
        };
        (enter <= leave).then(|| [crossing(enter, -1.0), crossing(leave, 1.0)])
    }

    pub(super) fn nearest_to_point(&self, point: DVec3) -> Contact {
        self.nearest_to_capsule(&Self::sphere(point, 0.0))
    }

    #[inline]
    pub(super) fn nearest_to_capsule(&self, other: &Self) -> Contact {
        let (own, others) = nearest_between(self.start - other.start, self.axis, other.axis);
        let apart: f64 = own.distance(others);
        let normal: DVec3 =
            if apart > self.noise_beside(other) { (others - own) / apart } else { square_to(self.axis, other.axis) };
        Contact {
            distance: apart - self.radius - other.radius,
            point: own + normal * self.radius + other.start,
            normal,
        }
    }

    /// The rounding in a distance to another capsule.
    #[inline]
    pub(super) fn noise_beside(&self, other: &Self) -> f64 {
        let lengths: DVec3 = (self.start - other.start).abs() + self.axis.abs() + other.axis.abs();
        NOISE * (lengths.max_element() + self.radius + other.radius)
    }

    pub(super) fn nearest_to_box(&self, shape: &SolidBox) -> Contact {
        let (start, axis) = (shape.to_own_axes * (self.start - shape.center), shape.to_own_axes * self.axis);
        let (half, share) = (shape.half_extents, share_nearest_to_box(start, axis, shape.half_extents));
        let on_axis: DVec3 = start + axis * share;
        let to_box: DVec3 = on_axis.clamp(-half, half) - on_axis;
        let (mut gap, mut normal) = (to_box.length(), to_box.normalize_or_zero());
        if gap <= NOISE * (start.abs() + axis.abs() + half).max_element() {
            // The axis is in the box. The shortest way out is square to a face, or to an edge and the axis.
            gap = f64::NEG_INFINITY;
            let directions = DVec3::AXES.into_iter().chain(DVec3::AXES.map(|edge| edge.cross(axis)));
            for direction in directions.filter_map(DVec3::try_normalize).flat_map(|way| [way, -way]) {
                let clearance: f64 = -direction.dot(start) - direction.dot(axis).fmax(0.0) - direction.abs().dot(half);
                if clearance > gap {
                    (gap, normal) = (clearance, direction);
                }
            }
        }
        let normal: DVec3 = shape.to_own_axes.transpose() * normal;
        let on_axis: DVec3 = self.start + self.axis * share;
        // Where the axis is in the box, the normal may lean along it, and then only an end has it on its surface.
        let lean: f64 = normal.dot(self.axis);
        let is_square: bool = gap > 0.0 || lean.abs() <= 1e-9 * self.axis.length();
        let from: DVec3 = if is_square { on_axis } else { self.start + self.axis * f64::from(lean > 0.0) };
        Contact { distance: gap - self.radius, point: from + normal * self.radius, normal }
    }
}

/// A unit vector that is square to two others, either of which may be zero.
#[cold]
fn square_to(first: DVec3, second: DVec3) -> DVec3 {
    let across: DVec3 = first.cross(second);
    if !is_parallel(across.length_squared(), first.length_squared() * second.length_squared()) {
        return across.normalize();
    }
    first.try_normalize().or(second.try_normalize()).map_or(DVec3::X, |axis| axis.any_orthonormal_vector())
}

/// How far along a segment its nearest point to a box round the origin is, from 0 to 1.
///
/// The slope of the squared distance only rises, and is straight between the places where the segment passes a face's plane.
fn share_nearest_to_box(start: DVec3, axis: DVec3, half: DVec3) -> f64 {
    let with_slope = |share: f64| {
        let point: DVec3 = start + axis * share;
        (share, (point - point.clamp(-half, half)).dot(axis))
    };
    let (mut low, mut high) = (with_slope(0.0), with_slope(1.0));
    if low.1 >= 0.0 || high.1 <= 0.0 {
        return f64::from(low.1 < 0.0);
    }
    for share in [(-half - start) / axis, (half - start) / axis].into_iter().flat_map(|shares| shares.to_array()) {
        if low.0 < share && share < high.0 {
            let middle: (f64, f64) = with_slope(share);
            *(if middle.1 < 0.0 { &mut low } else { &mut high }) = middle;
        }
    }
    low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1))
}
