//! Capsules and boxes as callers see them.

use glam::{Vec3A, Vec4};

use super::{Ray, check_position};
use crate::error::{Error, Result};
use crate::limits::MAX_COORDINATE;

/// Every point within `radius` of a segment. A sphere where `a == b`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Capsule {
    /// The centre of one end.
    pub a: [f32; 3],
    /// The centre of the other end.
    pub b: [f32; 3],
    /// In world units. May be zero.
    pub radius: f32,
}

impl Capsule {
    pub(crate) fn check(&self) -> Result<()> {
        check_position(self.a.into())?;
        check_position(self.b.into())?;
        check_size(self.radius, "the radius is negative or not finite")
    }
}

/// A capsule that moves in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct CapsuleSweep {
    /// Where it starts.
    pub capsule: Capsule,
    /// Which way it goes. Any length but zero.
    pub direction: [f32; 3],
    /// How far it goes in world units, inclusive. May be infinite.
    pub max_distance: f32,
}

impl CapsuleSweep {
    pub(crate) fn check(&self) -> Result<()> {
        self.capsule.check()?;
        check_path(Ray { origin: self.capsule.a, direction: self.direction, max_distance: self.max_distance })
    }
}

fn check_path(path: Ray) -> Result<()> {
    if path.is_valid() { Ok(()) } else { Err(path.fault()) }
}

/// A solid box, turned any way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct OrientedBox {
    /// Its middle.
    pub center: [f32; 3],
    /// Half its size along each of its own axes. May be zero.
    pub half_extents: [f32; 3],
    /// A quaternion (x, y, z, w) from its own axes to the world's. Any length but zero.
    pub rotation: [f32; 4],
}

impl OrientedBox {
    pub(crate) fn check(&self) -> Result<()> {
        check_position(Vec3A::from(self.center))?;
        self.half_extents.iter().try_for_each(|&half| check_size(half, "a half extent is negative or not finite"))?;
        let rotation = Vec4::from(self.rotation);
        if rotation.is_finite() && rotation != Vec4::ZERO {
            Ok(())
        } else {
            Err(Error::invalid("the rotation is zero or not finite"))
        }
    }
}

/// A box that moves in a straight line, without turning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct BoxSweep {
    /// Where it starts.
    pub shape: OrientedBox,
    /// Which way it goes. Any length but zero.
    pub direction: [f32; 3],
    /// How far it goes in world units, inclusive. May be infinite.
    pub max_distance: f32,
}

impl BoxSweep {
    pub(crate) fn check(&self) -> Result<()> {
        self.shape.check()?;
        check_path(Ray { origin: self.shape.center, direction: self.direction, max_distance: self.max_distance })
    }
}

/// Checks a length that must be finite. `fault` is the message for one that is not, or is negative.
pub(crate) fn check_size(size: f32, fault: &'static str) -> Result<()> {
    if !(0.0..f32::INFINITY).contains(&size) {
        Err(Error::invalid(fault))
    } else if size > MAX_COORDINATE {
        Err(Error::limit("a size is past the coordinate limit of 1e10"))
    } else {
        Ok(())
    }
}
