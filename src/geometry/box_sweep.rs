//! When a moving box meets a triangle or a round capsule. The rules are those of `Sweep::contact`.
//!
//! A box and a triangle overlap while they overlap along each of 13 directions, so each direction gives a span of the
//! way, and the contact is where the last span starts.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::sweep::{INPUT_ROUNDING, approaches};
use super::triangle::NOISE;
use super::{Collider, Contact, SolidBox, SolidCapsule, Sweep, Triangle};
use crate::util::maths::SameBits;

/// A direction in the box's own axes, of any length, and the least and greatest dot product of the triangle with it.
#[derive(Clone, Copy)]
struct Projection {
    direction: DVec3,
    low: f64,
    high: f64,
}

type Projections = [Projection; 13];

fn project(local: &Triangle) -> Projections {
    let ([a, b, c], edges) = (local.corners, local.edges());
    std::array::from_fn(|index| {
        let direction: DVec3 = match index {
            0 => local.winding(),
            1..4 => DVec3::AXES[index - 1],
            _ => DVec3::AXES[index % 3].cross(edges[(index - 4) / 3].1),
        };
        let heights = DVec3::new(direction.dot(a), direction.dot(b), direction.dot(c));
        Projection { direction, low: heights.min_element(), high: heights.max_element() }
    })
}

/// How far a box goes before it meets the triangle, which is negative if it starts in it, and the normal there.
fn entry(projections: &Projections, half_extents: DVec3, way: DVec3, limit: f64) -> Option<(f64, DVec3)> {
    let (mut enter, mut leave, mut normal) = (f64::NEG_INFINITY, limit, -way);
    for &Projection { direction, low, high } in projections {
        let (extent, speed) = (direction.abs().dot(half_extents), direction.dot(way));
        let (near, far) = if speed < 0.0 { (-high - extent, extent - low) } else { (low - extent, high + extent) };
        if far < 0.0 || (speed == 0.0 && near > 0.0) {
            return None;
        }
        if speed != 0.0 {
            let pace: f64 = speed.abs().recip();
            if near * pace > enter {
                (enter, normal) = (near * pace, direction * -speed.signum());
            }
            leave = leave.fmin(far * pace);
            if enter > leave {
                return None;
            }
        }
    }
    Some((enter, normal))
}

/// The depth of a box that overlaps the triangle, and the unit vector of the shortest way out.
fn way_out(projections: &Projections, half_extents: DVec3) -> (f64, DVec3) {
    let mut best: (f64, DVec3) = (f64::INFINITY, DVec3::X);
    for &Projection { direction, low, high } in projections {
        let (scale, side) = (direction.length_recip(), if high <= -low { 1.0 } else { -1.0 });
        let depth: f64 = (high.fmin(-low) + direction.abs().dot(half_extents)) * scale;
        if scale.is_finite() && depth < best.0 {
            best = (depth, direction * (scale * side));
        }
    }
    best
}

/// The middle of the part of a triangle that is in a box round the origin.
fn middle_within(triangle: &Triangle, half_extents: DVec3) -> DVec3 {
    // Each face adds at most one corner to a convex polygon. The rest is room for rounding.
    let mut polygon: ArrayVec<DVec3, 16> = triangle.corners.into_iter().collect();
    for face in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let outside = |point: DVec3| face.dot(point) - face.abs().dot(half_extents);
        let whole: ArrayVec<DVec3, 16> = polygon.take();
        for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
            if outside(from) <= 0.0 {
                _ = polygon.try_push(from);
            }
            if (outside(from) <= 0.0) != (outside(to) <= 0.0) {
                _ = polygon.try_push(from.lerp(to, outside(from) / (outside(from) - outside(to))));
            }
        }
    }
    match polygon.len() {
        0 => triangle.nearest_to_point(DVec3::ZERO).point,
        count => polygon.iter().sum::<DVec3>() / count as f64,
    }
}

impl SolidBox {
    pub(super) fn sweep_against_triangle(&self, direction: DVec3, triangle: &Triangle, limit: f64) -> Option<Contact> {
        let (local, way, to_world) =
            (self.in_own_axes(triangle), self.to_own_axes * direction, self.to_own_axes.transpose());
        let (projections, noise) = (project(&local), NOISE * (local.magnitude() + self.half_extents.max_element()));
        let (enter, _) = entry(&projections, self.half_extents + noise, way, limit)?;
        let (distance, slop) = (enter.fmax(0.0), self.slop(direction * enter.fmax(0.0)) + 2.0 * noise);
        let contact = |reported: f64, normal: DVec3| {
            let point: DVec3 = middle_within(&local.relative_to(way * distance), self.half_extents + 64.0 * noise);
            let point: DVec3 = to_world * point + direction * distance + self.center;
            Contact { distance: reported, point, normal: to_world * normal }
        };
        let start: Option<(f64, DVec3)> = (enter <= 0.0).then(|| way_out(&projections, self.half_extents));
        if let Some((depth, normal)) = start
            && depth > normal.abs().dot(slop)
        {
            return Some(contact(-depth, normal));
        }
        // Only what would also stop a box that is smaller by the rounding counts. Its normal is not that of a seam.
        let core: DVec3 = (self.half_extents - slop).max(DVec3::splat(noise));
        let (core_enter, normal) = entry(&projections, core, way, f64::INFINITY)?;
        let normal: DVec3 = start.filter(|_| core_enter <= 0.0).map_or(normal.normalize_or(-way), |(_, normal)| normal);
        approaches(direction, to_world * normal).then(|| contact(distance, normal))
    }

    pub(super) fn sweep_against_round(&self, direction: DVec3, round: &SolidCapsule, limit: f64) -> Option<Contact> {
        let start: Contact = round.nearest_to_box(self);
        let slop: f64 = (self.to_own_axes * start.normal).abs().dot(self.slop(DVec3::ZERO));
        if start.distance < -slop - INPUT_ROUNDING * round.radius {
            return Some(start);
        }
        if !approaches(direction, start.normal) || start.distance > -start.normal.dot(direction) * limit {
            return None;
        }
        // Seen from the box, the capsule comes to meet its three leading faces.
        let (sweep, mut first) = (Sweep { capsule: *round, direction: -direction, slop: None }, None::<Contact>);
        let halves: [DVec3; 3] = [0, 1, 2].map(|axis| self.to_own_axes.row(axis) * self.half_extents[axis]);
        for axis in 0..3 {
            let middle: DVec3 = self.center + halves[axis] * halves[axis].dot(direction).signum();
            let (along, across) = (halves[(axis + 1) % 3], halves[(axis + 2) % 3]);
            for tip in [along - across, across - along] {
                let corners: [DVec3; 3] = [middle - along - across, middle + along + across, middle + tip];
                let limit: f64 = first.map_or(limit, |first| first.distance);
                let contact: Option<Contact> =
                    sweep.contact(&Collider::Triangle(Triangle { corners, mirrored: false }), limit);
                first = contact.filter(|contact| contact.distance <= limit).or(first);
            }
        }
        first.map(|Contact { distance, point, normal }| {
            let distance: f64 = distance.fmax(0.0);
            Contact { distance, point: point + direction * distance, normal: -normal }
        })
    }

    /// The depth along each of its own axes that rounding the box to f32 can account for, once it has gone by `travel`.
    fn slop(&self, travel: DVec3) -> DVec3 {
        let magnitudes: DVec3 = self.center.abs() + 2.0 * travel.abs();
        INPUT_ROUNDING * (self.to_own_axes.abs() * magnitudes + 2.0 * self.half_extents.element_sum())
    }
}
