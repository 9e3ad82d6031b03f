//! Ground placement: a clamp with a foot that bridges gaps, and a slope limit.

use glam::{DVec3, Vec3};

use super::{Found, answer_each};
use crate::error::{Error, Result};
use crate::geometry::{Hit, SolidCapsule, Sweep, check_size};
use crate::mesh::{QueryOptions, batch};
use crate::scene::Scene;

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

impl Default for GroundOptions {
    fn default() -> Self {
        Self { radius: 0.3, above: 0.5, below: 2.0, max_slope_degrees: 45.0 }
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
    /// Zero.
    pub reserved: [u8; 3],
}

impl Ground {
    /// The answer for an invalid position.
    pub const MISS: Self = Self { hit: Hit::MISS, position: [0.0; 3], standable: false, reserved: [0; 3] };
}

/// Which surfaces can be stood on.
#[derive(Clone, Copy)]
pub(in crate::scene) struct SlopeLimit {
    pub up: DVec3,
    /// The least upward part of a unit normal. Above zero, so that a wall is never ground.
    pub cosine: f64,
}

impl SlopeLimit {
    pub fn new(degrees: f32, scene: &Scene) -> Result<Self> {
        if !(0.0..=90.0).contains(&degrees) {
            return Err(Error::invalid("max_slope_degrees is not from 0 to 90"));
        }
        // A ramp that is built at the limit is within it, however its corners were rounded.
        let cosine = (f64::from(degrees) + 0.01).to_radians().cos().max(1e-3);
        Ok(Self { up: scene.up_axis.vector().as_dvec3(), cosine })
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
        SlopeLimit::new(self.max_slope_degrees, scene)
    }
}

impl Scene {
    pub fn place_on_ground(
        &self,
        positions: &[[f32; 3]],
        foot: &GroundOptions,
        options: &QueryOptions<'_>,
        grounds: &mut [Ground],
    ) -> Result<()> {
        let slope = foot.check(self).inspect_err(|_| grounds.fill(Ground::MISS))?;
        answer_each((positions, "position"), (grounds, Ground::MISS), |&position| {
            let mut below = [Hit::MISS];
            batch::clamp(self, &[position], (foot.above, foot.below), options, &mut below)?;
            let ([below], up) = (below, self.up_axis.index());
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
        let (up, reach) = (slope.up, below.distance.min(foot.above + foot.below));
        let found = self.lower_ball(top, foot.radius, reach, slope, options)?;
        let (point, front) = (found.contact.point, found.candidate.triangle.unit_front());

        // On a slope or a crest the ball touches the very ground that is below, a little uphill.
        let [on_ground, normal] = [below.position, below.normal].map(|vector| Vec3::from(vector).as_dvec3());
        let rounding = f64::from(f32::EPSILON) * normal.abs().dot(on_ground.abs());
        let clearance = (point - on_ground).dot(normal) * normal.dot(up).signum();
        if slope.allows_either_side(normal) && clearance <= 0.01 * f64::from(foot.radius) + rounding {
            return None;
        }
        let depth = ((top - point).dot(front) / front.dot(up)).max((top - point).dot(up)).max(0.0);
        let hit = Hit { distance: depth as f32, normal: front.as_vec3().into(), ..found.hit() };
        (hit.distance <= reach).then_some((hit, (top.dot(up) - depth) as f32))
    }

    /// Lowers a ball on to the standable triangles that it touches no higher than `top`.
    fn lower_ball(
        &self,
        top: DVec3,
        radius: f32,
        reach: f32,
        slope: &SlopeLimit,
        options: &QueryOptions<'_>,
    ) -> Option<Found<'_>> {
        if radius == 0.0 {
            return None;
        }
        // It starts a radius clear of `top`, and its side may touch when its bottom is a radius past `reach`.
        let (up, ball) = (slope.up, f64::from(radius));
        let sweep =
            Sweep { capsule: SolidCapsule::sphere(top + up * (2.0 * ball), ball), direction: -up, slop: Some(0.0) };
        self.first_contact(&sweep, reach + 2.0 * radius, options, |triangle, contact| {
            let is_low_enough = contact.distance >= 0.0 && (contact.point - top).dot(up) <= 1e-9 * ball;
            is_low_enough && slope.allows_either_side(triangle.unit_front())
        })
    }
}
