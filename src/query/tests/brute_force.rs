//! Slow answers in f64 that share no code and no method with the library's: searches in place of closed forms.

use glam::{DVec3, Vec3};

use crate::testing::Face;
use crate::{Capsule, OrientedBox};

pub fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// Where a convex function is least in `low..=high`, and its value there.
pub fn minimise(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> (f64, f64) {
    const GOLDEN: f64 = 0.618_033_988_749_894_9;
    let at = |x: f64| (x, function(x));
    let (mut left, mut right) = (at(high - GOLDEN * (high - low)), at(low + GOLDEN * (high - low)));
    for _ in 0..48 {
        if left.1 <= right.1 {
            (high, right) = (right.0, left);
            left = at(high - GOLDEN * (high - low));
        } else {
            (low, left) = (left.0, right);
            right = at(low + GOLDEN * (high - low));
        }
    }
    left
}

pub fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let share = if from == to { 0.0 } else { (point - from).dot(to - from) / from.distance_squared(to) };
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

pub fn distance_to_point(face: &Face, point: DVec3) -> f64 {
    let [a, b, c] = face.corners;
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| face.outward.cross(to - from).dot(point - from));
    if sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0) {
        return face.outward.dot(point - a).abs();
    }
    distance_to_segment(point, a, b).min(distance_to_segment(point, b, c)).min(distance_to_segment(point, c, a))
}

/// From the capsule's axis, moved by `shift`.
pub fn distance_to_axis(face: &Face, capsule: &Capsule, shift: DVec3) -> f64 {
    let (a, b) = (wide(capsule.a) + shift, wide(capsule.b) + shift);
    if a == b {
        distance_to_point(face, a)
    } else {
        minimise(0.0, 1.0, |share| distance_to_point(face, a.lerp(b, share))).1
    }
}

/// Whether the capsule, on its way to `shift`, is sure to stay clear. It only saves time.
pub fn is_far(face: &Face, capsule: &Capsule, shift: DVec3) -> bool {
    let (center, [a, b, c]) = (wide(capsule.a).midpoint(wide(capsule.b)), face.corners);
    let sizes = center.distance(wide(capsule.a)) + f64::from(capsule.radius) + a.distance(b).max(a.distance(c));
    distance_to_segment(a, center, center + shift) > 1.01 * sizes
}

/// The least gap between capsule and face on the way to `shift`, and at what share of the way.
pub fn least_gap(face: &Face, capsule: &Capsule, shift: DVec3) -> (f64, f64) {
    let (share, distance) = minimise(0.0, 1.0, |share| distance_to_axis(face, capsule, shift * share));
    (distance - f64::from(capsule.radius), share)
}

/// Whether anything is left of the face once it is clipped to the box, grown by `margin`.
pub fn touches_box(face: &Face, shape: &OrientedBox, margin: f64) -> bool {
    let rotation = glam::DQuat::from_array(shape.rotation.map(f64::from)).normalize();
    let mut polygon = face.corners.to_vec();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let outside = |point: DVec3| {
            sign * (rotation * DVec3::AXES[axis]).dot(point - wide(shape.center))
                - f64::from(shape.half_extents[axis])
                - margin
        };
        let mut clipped = Vec::new();
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            clipped.extend((outside(from) <= 0.0).then_some(from));
            if (outside(from) <= 0.0) != (outside(to) <= 0.0) {
                clipped.push(from.lerp(to, outside(from) / (outside(from) - outside(to))));
            }
        }
        polygon = clipped;
    }
    !polygon.is_empty()
}

/// When a ball that is lowered from `top` first touches a face, and where.
pub fn lower_ball(face: &Face, top: DVec3, up: DVec3, radius: f64) -> Option<(f64, DVec3)> {
    let at = |depth: f64| top + up * (radius - depth);
    let gap = |depth: f64| distance_to_point(face, at(depth)) - radius;
    let (mut clear, (mut inside, least)) = (0.0, minimise(0.0, 100.0 * radius, gap));
    if least > 0.0 || gap(0.0) < 0.0 {
        return None;
    }
    for _ in 0..60 {
        let middle = f64::midpoint(clear, inside);
        *(if gap(middle) > 0.0 { &mut clear } else { &mut inside }) = middle;
    }
    let step = 1e-4 * radius;
    let slope = DVec3::AXES.map(|axis| {
        distance_to_point(face, at(clear) + axis * step) - distance_to_point(face, at(clear) - axis * step)
    });
    Some((clear, at(clear) - DVec3::from(slope).normalize() * radius))
}

/// Whether the box, grown by `margin`, touches the face on its way to `shift`. Seen from the box, the face sweeps a prism.
pub fn box_meets(face: &Face, shape: &OrientedBox, shift: DVec3, margin: f64) -> bool {
    let ([a, b, c], [p, q, r]) = (face.corners, face.corners.map(|corner| corner - shift));
    let hull = [[a, b, c], [p, q, r], [a, b, p], [b, q, p], [b, c, q], [c, r, q], [c, a, r], [a, p, r]];
    let center = wide(shape.center);
    let until_plane = face.outward.dot(a - center) / face.outward.dot(shift);
    hull.into_iter().any(|corners| touches_box(&Face { corners, ..*face }, shape, margin))
        || ((0.0..=1.0).contains(&until_plane) && distance_to_point(face, center + shift * until_plane) < 1e-12)
}

pub fn distance_to_box(shape: &OrientedBox, point: DVec3) -> f64 {
    let rotation = glam::DQuat::from_array(shape.rotation.map(f64::from)).normalize();
    ((rotation.inverse() * (point - wide(shape.center))).abs() - wide(shape.half_extents)).max(DVec3::ZERO).length()
}

/// How many times the faces wrap round a point, by adding up their solid angles.
pub fn winding_number<'a>(faces: impl Iterator<Item = &'a Face>, point: DVec3) -> f64 {
    let angle = |face: &Face| {
        let [a, b, c] = face.corners.map(|corner| (corner - point).normalize());
        let size = 2.0 * a.cross(b).dot(c).abs().atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a));
        size.copysign(face.outward.dot(a))
    };
    faces.map(angle).sum::<f64>() / (4.0 * std::f64::consts::PI)
}

/// Where a convex function that starts above zero first comes down to it within `0..=reach`, and its least value.
pub fn first_zero(reach: f64, function: impl Fn(f64) -> f64) -> (Option<f64>, f64) {
    let (mut clear, (mut inside, least)) = (0.0, minimise(0.0, reach, &function));
    for _ in 0..if least <= 0.0 { 40 } else { 0 } {
        let middle = f64::midpoint(clear, inside);
        *(if function(middle) > 0.0 { &mut clear } else { &mut inside }) = middle;
    }
    ((least <= 0.0).then_some(inside), least)
}
