//! Rays and hits as callers see them.

use glam::Vec3A;

use crate::error::{Error, Result};
use crate::limits::MAX_COORDINATE;

/// A half-line or a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ray {
    /// Where the ray starts.
    pub origin: [f32; 3],
    /// Which way it goes. Any length but zero.
    pub direction: [f32; 3],
    /// How far it reaches in world units, inclusive. May be infinite.
    pub max_distance: f32,
}

impl Ray {
    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        let direction = Vec3A::from(self.direction);
        is_within_limit(self.origin.into())
            && self.max_distance >= 0.0
            && (is_ordinary_direction(direction) || (direction.is_finite() && direction != Vec3A::ZERO))
    }

    /// Why the ray is not valid.
    #[cold]
    pub(crate) fn fault(&self) -> Error {
        let direction = Vec3A::from(self.direction);
        if let Err(error) = check_position(self.origin.into()) {
            error
        } else if !direction.is_finite() {
            Error::invalid("the direction is not finite")
        } else if direction == Vec3A::ZERO {
            Error::invalid("the direction is zero")
        } else {
            Error::invalid("max_distance is negative or NaN")
        }
    }
}

/// Whether a direction's square neither overflows nor vanishes.
#[inline(always)]
pub(crate) fn is_ordinary_direction(direction: Vec3A) -> bool {
    (1e-30..1e30).contains(&direction.length_squared())
}

#[inline(always)]
pub(crate) fn is_within_limit(position: Vec3A) -> bool {
    position.abs().cmple(Vec3A::splat(MAX_COORDINATE)).all()
}

#[inline]
pub(crate) fn check_position(position: Vec3A) -> Result<()> {
    if is_within_limit(position) {
        Ok(())
    } else if position.is_finite() {
        Err(Error::limit("the position is past the coordinate limit of 1e10"))
    } else {
        Err(Error::invalid("the position is not finite"))
    }
}

/// Where a query met a triangle, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Hit {
    /// The object's id, or 0 for a query on a bare mesh.
    pub object: u64,
    /// The triangle's index in the mesh's own order, or `u32::MAX` for a miss.
    pub triangle: u32,
    /// How far the query went.
    pub distance: f32,
    /// The point on the triangle.
    pub position: [f32; 3],
    /// Unit length. For a ray or a clamp, that of the counter-clockwise front; mirroring keeps it outward.
    pub normal: [f32; 3],
    /// The weight of the triangle's second corner.
    pub u: f32,
    /// The weight of the triangle's third corner.
    pub v: f32,
}

impl Hit {
    /// The answer to a query that met nothing.
    pub const MISS: Self = Self {
        object: 0,
        triangle: u32::MAX,
        distance: f32::INFINITY,
        position: [0.0; 3],
        normal: [0.0; 3],
        u: 0.0,
        v: 0.0,
    };

    /// Whether the query met anything.
    pub fn is_hit(&self) -> bool {
        self.triangle != u32::MAX
    }
}
