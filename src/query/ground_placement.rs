//! Ground placement: a clamp with a foot that bridges gaps, and a slope limit.

use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::batch::query_each;
use super::midphase::Candidate;
use crate::error::{Error, Result};
use crate::geometry::{Collider, Contact, Hit, SolidCapsule, Sweep, UpAxis, check_size};
use crate::scene::Scene;
use crate::util::maths::SameBits;
use crate::util::output::Output;

/// How to look for the ground under a character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GroundOptions {
    /// The foot's radius in world units. It bridges gaps narrower than twice this; 0 gives a plain clamp.
    pub radius: f32,
    /// How far above the position the ground may be. Anything higher, such as a bridge, is never picked.
    pub above: f32,
    /// How far below the position the ground may be. May be infinite.
    pub below: f32,
    /// The steepest ground that can be stood on, from 0 to 90.
    pub max_slope_degrees: f32,
}

impl GroundOptions {
    /// The defaults for a world whose unit is so many metres.
    pub fn in_unit(metres_per_unit: f32) -> Self {
        let [radius, above, below] = [0.3, 0.5, 2.0].map(|metres: f32| metres / metres_per_unit);
        Self { radius, above, below, max_slope_degrees: 45.0 }
    }
}

impl Default for GroundOptions {
    fn default() -> Self {
        Self::in_unit(1.0)
    }
}

/// The ground under a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ground {
    /// What it rests on, as a clamp would give it. The hit's position may lie up to a radius aside.
    pub hit: Hit,
    /// The position, raised or lowered to the ground. Unchanged for a miss.
    pub position: [f32; 3],
    /// Whether there is ground, and it is within the slope limit.
    pub standable: bool,
    pub(crate) reserved: [u8; 3],
}

impl Ground {
    /// The answer for an invalid position.
    pub const MISS: Self = Self { hit: Hit::MISS, position: [0.0; 3], standable: false, reserved: [0; 3] };
}

/// The least depth of a tread, as a share of the foot's radius. Stairs have more, and the lips of a wall less.
pub(in crate::query) const LEAST_TREAD: f64 = 1.0 / 6.0;

/// Which surfaces can be stood on.
#[derive(Clone, Copy)]
pub(in crate::query) struct SlopeLimit {
    pub up: DVec3,
    /// The least upward part of a unit normal. Above zero, so that a wall is never ground.
    pub cosine: f64,
}

impl SlopeLimit {
    pub fn new(degrees: f32, up_axis: UpAxis) -> Result<Self> {
        if !(0.0..=90.0).contains(&degrees) {
            return Err(Error::invalid("max_slope_degrees is not from 0 to 90"));
        }
        // A ramp that is built at the limit is within it, however its corners were rounded.
        let cosine = libm::cos((f64::from(degrees) + 0.01).to_radians()).fmax(1e-3);
        Ok(Self { up: up_axis.vector().as_dvec3(), cosine })
    }

    pub fn allows(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.cosine
    }

    /// For a triangle, either side of which may be on top.
    fn allows_either_side(&self, normal: DVec3) -> bool {
        normal.dot(self.up).abs() >= self.cosine
    }
}

impl GroundOptions {
    fn check(&self, scene: &Scene) -> Result<SlopeLimit> {
        check_size(self.radius, "radius is negative or not finite")?;
        check_size(self.above, "above is negative or not finite")?;
        if self.below < 0.0 || self.below.is_nan() {
            return Err(Error::invalid("below is negative or NaN"));
        }
        SlopeLimit::new(self.max_slope_degrees, scene.up_axis())
    }
}

impl Scene {
    pub fn place_on_ground(
        &self,
        positions: &[[f32; 3]],
        foot: &GroundOptions,
        options: &QueryOptions<'_>,
        mut grounds: Output<'_, Ground>,
    ) -> Result<()> {
        let slope = foot.check(self).inspect_err(|_| _ = grounds.fill(Ground::MISS))?;
        query_each((positions, "position"), options, (grounds, Ground::MISS), |&position, options| {
            let mut below = [Hit::MISS];
            self.clamp(
                &[position],
                (foot.above, foot.below),
                &QueryOptions { exact_clamps: true, ..*options },
                (&mut below).into(),
            )?;
            let ([below], up) = (below, self.up_axis().index());
            let mut top = Vec3::from(position);
            top[up] += foot.above;
            let (hit, height) = self
                .rest_foot(top.as_dvec3(), foot, &below, &slope, options)
                .unwrap_or((below, if below.is_hit() { below.position[up] } else { position[up] }));
            let mut position = position;
            position[up] = height;
            let standable = slope.allows_either_side(Vec3::from(hit.normal).as_dvec3());
            Ok(Ground { hit, position, standable, reserved: [0; 3] })
        })
    }

    /// What holds the foot up over `below`, the clamp's hit, and at what height: that of the triangle's plane, but
    /// never above the point touched.
    fn rest_foot(
        &self,
        top: DVec3,
        foot: &GroundOptions,
        below: &Hit,
        slope: &SlopeLimit,
        options: &QueryOptions<'_>,
    ) -> Option<(Hit, f32)> {
        if foot.radius == 0.0 {
            return None;
        }
        let (up, ball, reach) = (slope.up, f64::from(foot.radius), below.distance.fmin(foot.above + foot.below));
        let [on_ground, normal] = [below.position, below.normal].map(|vector| Vec3::from(vector).as_dvec3());
        let rounding = f64::from(f32::EPSILON) * normal.abs().dot(on_ground.abs());
        // It starts a radius clear of `top`, and its side may touch when its bottom is a radius past `reach`.
        let sweep =
            Sweep { capsule: SolidCapsule::sphere(top + up * (2.0 * ball), ball), direction: -up, slop: Some(0.0) };

        let lower_ball = |counts: &dyn Fn(&Candidate<'_>, &Contact) -> bool| {
            let found = self.first_contact(&sweep, reach + 2.0 * foot.radius, options, |candidate, contact| {
                let is_low_enough = contact.distance >= 0.0 && (contact.point - top).dot(up) <= 1e-9 * ball;
                is_low_enough
                    && slope.allows_either_side(candidate.collider.front_at(contact.point))
                    && counts(candidate, contact)
            })?;
            let (point, front) = (found.contact.point, found.front());
            // On a slope or a crest the ball touches the very ground that is below, a little uphill.
            let clearance = (point - on_ground).dot(normal) * normal.dot(up).signum();
            if slope.allows_either_side(normal) && clearance <= 0.01 * ball + rounding {
                return None;
            }
            let depth = ((top - point).dot(front) / front.dot(up)).fmax((top - point).dot(up)).fmax(0.0);
            (depth as f32 <= reach).then_some((found, depth))
        };
        let has_room = |Candidate { collider, .. }: &Candidate<'_>, contact: &Contact| {
            self.has_foot_room(
                top,
                (contact.point, collider.front_at(contact.point)),
                (ball, LEAST_TREAD * ball),
                slope,
                options,
            ) && !self.is_covered(collider, contact.point, LEAST_TREAD * ball, up, options)
        };
        // Room costs a sweep and a ray for each contact, so open ground is not asked for it.
        let (found, depth) = Some(lower_ball(&|_, _| true)?)
            .filter(|(found, _)| has_room(&found.candidate, &found.contact))
            .or_else(|| lower_ball(&has_room))?;
        let normal = found.front().as_vec3().into();
        Some((Hit { distance: depth as f32, normal, ..found.hit() }, (top.dot(up) - depth) as f32))
    }

    /// Whether another surface lies close over a collider, just in from `point`. The underside of a wedge has no wall.
    fn is_covered(&self, collider: &Collider, point: DVec3, toe: f64, up: DVec3, options: &QueryOptions<'_>) -> bool {
        let inside = collider
            .as_triangle()
            .map_or(point, |triangle| point.move_towards(triangle.corners.iter().sum::<DVec3>() / 3.0, toe / 2.0));
        let ray = Sweep { capsule: SolidCapsule::sphere(inside + up * (2.0 * toe), 0.0), direction: -up, slop: None };
        self.first_contact(&ray, (1.98 * toe) as f32, options, |_, _| true).is_some()
    }

    /// Whether a foot that is over or under `from` can use a point of gentle ground with this normal: a thin upright
    /// capsule can go level to it and stand there. A face's winding says nothing, as any may be flipped, but an
    /// underside, a buried face or a lip has a wall at it, before it or within `least_tread` beyond it.
    pub(in crate::query) fn has_foot_room(
        &self,
        from: DVec3,
        (point, normal): (DVec3, DVec3),
        (radius, least_tread): (f64, f64),
        slope: &SlopeLimit,
        options: &QueryOptions<'_>,
    ) -> bool {
        let (up, toe) = (slope.up, least_tread.fmin(LEAST_TREAD * radius));
        let way = (point - from).reject_from_normalized(up);
        let Some(direction) = way.try_normalize() else { return true };
        // Just clear of the ground's plane, and so of the riser under its edge.
        let start = point - way + up * (1.02 * toe / normal.dot(up).abs());
        let capsule = SolidCapsule { start, axis: up * radius, radius: toe };
        let is_in_the_way = |candidate: &Candidate<'_>, contact: &Contact| {
            // A wall that is beside the way or behind it takes nothing from the ground ahead.
            let front = candidate.collider.front_at(contact.point);
            !slope.allows_either_side(front) && front.dot(direction).abs() > 0.01 && contact.normal.dot(direction) < 0.0
        };
        let sweep = Sweep { capsule, direction, slop: Some(0.0) };
        self.first_contact(&sweep, (way.length() + (least_tread - toe)) as f32, options, is_in_the_way).is_none()
    }
}
