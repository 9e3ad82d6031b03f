//! The baseline: two of glam's four-wide vectors, which are SSE2 on x86-64 and NEON on arm64.

use std::array;
use std::ops::{Add, Mul, Sub};

use glam::{BVec4A, Vec4};

use super::Lanes;

#[derive(Clone, Copy)]
pub(in crate::bvh) struct Portable(Vec4, Vec4);

macro_rules! by_halves {
    ($($method:ident),*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(self.0.$method(other.0), self.1.$method(other.1))
        }
    )*};
}

impl Add for Portable {
    type Output = Self;
    by_halves!(add);
}

impl Sub for Portable {
    type Output = Self;
    by_halves!(sub);
}

impl Mul for Portable {
    type Output = Self;
    by_halves!(mul);
}

#[inline(always)]
fn join(low: BVec4A, high: BVec4A) -> u32 {
    low.bitmask() | high.bitmask() << 4
}

/// Gathers the top bits of 16 bytes, eight with each multiplication.
#[inline(always)]
fn top_bits_of_bytes(bytes: [u8; 16]) -> u32 {
    let gather =
        |word: u64| -> u32 { ((word & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32 };
    let whole = u128::from_le_bytes(bytes);
    gather(whole as u64) | gather((whole >> 64) as u64) << 8
}

impl Lanes for Portable {
    by_halves!(min, max);

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(Vec4::splat(value), Vec4::splat(value))
    }

    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        Self(Vec4::from_slice(&values[..4]), Vec4::from_slice(&values[4..]))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        bytemuck::cast([self.0.to_array(), self.1.to_array()])
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        self * factor - term
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn lt(self, other: Self) -> u32 {
        join(self.0.cmplt(other.0), self.1.cmplt(other.1))
    }

    #[inline(always)]
    fn le(self, other: Self) -> u32 {
        join(self.0.cmple(other.0), self.1.cmple(other.1))
    }

    #[inline(always)]
    fn top_bits(words: &[u32; 8]) -> u32 {
        let signs = Self::load(bytemuck::cast_ref(words));
        signs.0.is_negative_bitmask() | signs.1.is_negative_bitmask() << 4
    }

    #[inline(always)]
    fn clip(near: [Self; 3], far: [Self; 3], limit: Self) -> (Self, u32) {
        // `abs` clears the sign of a zero, as callers compare the result's bits.
        let start = near[0].max(near[1]).max(near[2].max(Self::splat(0.0))).abs();
        let end = far[0].min(far[1]).min(far[2].min(limit));
        (start, (start * Self::splat(1.0 - 16.0 * f32::EPSILON)).le(end))
    }

    #[inline(always)]
    fn inside_edges(edges: [[&[u8; 16]; 3]; 3], u: i16, v: i16) -> u32 {
        let mut signs = [0_i16; 16];
        for [a, b, c] in edges {
            for lane in 0..16 {
                let [a, b, c] = [a[lane], b[lane], c[lane]].map(|byte| i16::from(byte as i8));
                signs[lane] |= a * u + b * v + c * 128;
            }
        }
        top_bits_of_bytes(array::from_fn(|lane| (signs[lane] >> 8) as u8)) ^ 0xffff
    }

    #[inline(always)]
    fn bytes_at_least(bytes: &[u8; 16], bound: u8) -> u32 {
        top_bits_of_bytes(array::from_fn(|lane| if bytes[lane] >= bound { 0xff } else { 0 }))
    }
}
