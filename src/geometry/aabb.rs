//! Axis-aligned boxes.

use glam::{DVec3, Vec3A};

/// A closed box. It is empty where `min > max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn of_triangle([a, b, c]: [Vec3A; 3]) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// The smallest f32 box that holds an f64 one.
    pub fn enclosing(min: DVec3, max: DVec3) -> Self {
        let down = |value: f64| -> f32 {
            let rounded = value as f32;
            if f64::from(rounded) > value { rounded.next_down() } else { rounded }
        };
        Self { min: min.to_array().map(down).into(), max: max.to_array().map(|value| -down(-value)).into() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    /// Half the surface area, which is proportional to the chance that a random ray meets the box.
    #[inline]
    pub fn half_area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(glam::Vec3Swizzles::yzx(size))
    }
}
