//! Axis-aligned boxes.

use glam::{DAffine3, DVec3, Vec3A};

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
            // Without a branch, as it goes either way as often. A value just below zero has become -0.0.
            let step = (rounded.to_bits() as i32 >> 31 | 1) * i32::from(f64::from(rounded) > value);
            f32::from_bits(rounded.to_bits().wrapping_sub(step as u32))
        };
        Self { min: min.to_array().map(down).into(), max: max.to_array().map(|value| -down(-value)).into() }
    }

    /// The smallest box that holds this one moved.
    #[inline]
    pub fn moved(&self, offset: DVec3) -> Self {
        if offset == DVec3::ZERO {
            *self
        } else {
            Self::enclosing(self.min.as_dvec3() + offset, self.max.as_dvec3() + offset)
        }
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

    /// The box round this one's image under a map.
    #[cfg_attr(not(feature = "navigator"), allow(dead_code))]
    pub fn under(&self, map: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let (min, max) = (self.min.as_dvec3(), self.max.as_dvec3());
        let (center, extent) = (map.transform_point3(min.midpoint(max)), map.matrix3.abs() * ((max - min) / 2.0));
        Self::enclosing(center - extent, center + extent)
    }

    /// Half the surface area, which is proportional to the chance that a random ray meets the box.
    #[inline]
    pub fn half_area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(glam::Vec3Swizzles::yzx(size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_enclosing_box_is_the_smallest() {
        for size in [0.0, 1e-60, 1e-40, 0.1, 0.3, 1.0, 1.0 - 1e-12, 1e10 + 0.5, 1e300] {
            for value in [size, -size] {
                let Aabb { min, max } = Aabb::enclosing(DVec3::splat(value), DVec3::splat(value));
                assert!(f64::from(min.x) <= value && f64::from(min.x.next_up()) > value, "{value}");
                assert!(f64::from(max.x) >= value && f64::from(max.x.next_down()) < value, "{value}");
            }
        }
    }
}
