//! Four vectors in plan at once.

use std::ops::{Add, Mul, Sub};

use glam::{BVec4A, Vec2, Vec4};

#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub x: Vec4,
    pub y: Vec4,
}

/// In one order on every platform.
#[inline(always)]
pub(super) fn sum_of_lanes(lanes: Vec4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + c) + (b + d)
}

impl Vectors {
    #[inline(always)]
    pub fn splat(Vec2 { x, y }: Vec2) -> Self {
        Self { x: Vec4::splat(x), y: Vec4::splat(y) }
    }

    #[inline(always)]
    pub fn select(mask: BVec4A, if_set: Self, otherwise: Self) -> Self {
        Self { x: Vec4::select(mask, if_set.x, otherwise.x), y: Vec4::select(mask, if_set.y, otherwise.y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Their parts along unit directions, and across them.
    #[inline(always)]
    pub fn seen_along(self, direction: Self) -> Self {
        Self { x: self.dot(direction), y: direction.x * self.y - direction.y * self.x }
    }
}

impl Add for Vectors {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vectors {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<Vec4> for Vectors {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Vec4) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
