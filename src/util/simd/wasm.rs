//! Two of wasm's 128-bit vectors. A module cannot ask what its engine has, so the target feature `simd128` chooses them.

use std::arch::wasm32::*;
use std::ops::{Add, Mul, Sub};

use bytemuck::cast;

use super::Lanes;
use super::portable::{Portable, sort_lanes};

#[derive(Clone, Copy)]
pub(crate) struct Simd128([v128; 2]);

#[inline(always)]
fn halves(make: impl Fn(usize) -> v128) -> Simd128 {
    Simd128([make(0), make(1)])
}

#[inline(always)]
fn from_bytes<T: bytemuck::Pod>(value: T) -> [v128; 2] {
    cast(value)
}

impl Simd128 {
    #[inline(always)]
    fn zip(self, other: Self, operation: impl Fn(v128, v128) -> v128) -> Self {
        halves(|half| operation(self.0[half], other.0[half]))
    }

    /// The top bit of each lane. Narrowing saturates, so it keeps the signs.
    #[inline(always)]
    fn signs(self) -> u32 {
        i16x8_bitmask(i16x8_narrow_i32x4(self.0[0], self.0[1])).into()
    }

    /// The top bit of each byte.
    #[inline(always)]
    fn byte_signs(self) -> u32 {
        u32::from(u8x16_bitmask(self.0[0])) | u32::from(u8x16_bitmask(self.0[1])) << 16
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl $name for Simd128 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a, b| $instruction(a, b))
            }
        }
    };
}

operator!(Add, add, f32x4_add);
operator!(Sub, sub, f32x4_sub);
operator!(Mul, mul, f32x4_mul);

/// A swizzle reads 16 bytes, so the table is turned round: vector `n` holds byte `n` of every float.
#[inline(always)]
fn byte_planes([Simd128([a, b]), Simd128([c, d])]: [Simd128; 2]) -> [v128; 4] {
    let even = u8x16_shuffle::<0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30>;
    let odd = u8x16_shuffle::<1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31>;
    let ([ab, cd], [ab_odd, cd_odd]) = ([even(a, b), even(c, d)], [odd(a, b), odd(c, d)]);
    [even(ab, cd), even(ab_odd, cd_odd), odd(ab, cd), odd(ab_odd, cd_odd)]
}

/// The floats that the low four bits of eight 16-bit words name.
#[inline(always)]
fn look_up(planes: [v128; 4], words: v128) -> Simd128 {
    // An index past 15 reads 0, so each plane fills one byte of a word.
    let low: v128 = v128_or(v128_and(words, u16x8_splat(15)), u16x8_splat(0x8000));
    let high: v128 = v128_or(u16x8_shl(low, 8), u16x8_splat(0x80));
    let pair = |first: usize| v128_or(u8x16_swizzle(planes[first], low), u8x16_swizzle(planes[first + 1], high));
    let (lower, upper): (v128, v128) = (pair(0), pair(2));
    Simd128([
        u16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(lower, upper),
        u16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(lower, upper),
    ])
}

impl Lanes for Simd128 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([f32x4_splat(value); 2])
    }

    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        Self(cast(*values))
    }

    #[inline(always)]
    fn join(low: [f32; 4], high: [f32; 4]) -> Self {
        Self([cast(low), cast(high)])
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        cast(self.0)
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        self * factor - term
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    /// With its arguments swapped, `pmin` treats NaN and zeros as the other forms do.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        other.zip(self, |a, b| f32x4_pmin(a, b))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.zip(self, |a, b| f32x4_pmax(a, b))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        halves(|half| f32x4_abs(self.0[half]))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        halves(|half| f32x4_sqrt(self.0[half]))
    }

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self.zip(divisor, |a, b| f32x4_div(a, b))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> u32 {
        self.zip(other, |a, b| f32x4_lt(a, b)).signs()
    }

    #[inline(always)]
    fn le(self, other: Self) -> u32 {
        self.zip(other, |a, b| f32x4_le(a, b)).signs()
    }

    #[inline(always)]
    fn top_bits(words: &[u32; 8]) -> u32 {
        Self(cast(*words)).signs()
    }

    #[inline(always)]
    fn clip(near: [Self; 3], far: [Self; 3], limit: Self) -> (Self, u32) {
        super::portable::clip(near, far, limit)
    }

    #[inline(always)]
    fn clip_and_sort(near: [Self; 3], far: [Self; 3], limit: Self, children: &[u32; 8]) -> ([u32; 8], [u32; 8], u32) {
        sort_lanes(Self::clip(near, far, limit), children)
    }

    #[inline(always)]
    fn pack(words: &[u32; 8], mask: u32) -> [u32; 8] {
        Portable::pack(words, mask)
    }

    #[inline(always)]
    fn pick(table: [Self; 2], indices: &[u32; 8]) -> Self {
        let [low, high] = from_bytes(*indices);
        look_up(byte_planes(table), u16x8_shuffle::<0, 2, 4, 6, 8, 10, 12, 14>(low, high))
    }

    #[inline(always)]
    fn pick_by_nibbles(values: &[f32; 12], words: &[u16; 8]) -> [Self; 3] {
        let table: [Self; 2] = super::halves(values);
        let (planes, words): ([v128; 4], v128) = (byte_planes(table), cast(*words));
        [look_up(planes, words), look_up(planes, u16x8_shr(words, 4)), look_up(planes, u16x8_shr(words, 8))]
    }

    #[inline(always)]
    fn bit_of_words(words: &[u16; 8], bit: u32) -> u32 {
        u16x8_bitmask(u16x8_shl(cast(*words), 15 - bit)).into()
    }

    #[inline(always)]
    fn floor(self) -> Self {
        halves(|half| f32x4_floor(self.0[half]))
    }

    #[inline(always)]
    fn gather(table: &[f32], indices: Self) -> Self {
        Self::load(&Portable::gather(table, Portable::load(&indices.to_array())).to_array())
    }

    #[inline(always)]
    fn select_lt(self, other: Self, if_less: Self, otherwise: Self) -> Self {
        halves(|half| v128_bitselect(if_less.0[half], otherwise.0[half], f32x4_lt(self.0[half], other.0[half])))
    }

    #[inline(always)]
    fn bytes_at_most(groups: &[[u8; 4]; 8], bound: [u8; 4]) -> u32 {
        let (groups, bound) = (from_bytes(*groups), u32x4_splat(u32::from_le_bytes(bound)));
        halves(|half| u32x4_eq(u8x16_sub_sat(groups[half], bound), u32x4_splat(0))).signs()
    }

    #[inline(always)]
    fn rectangles_holding(min: &[[u8; 2]; 16], max: &[[u8; 2]; 16], point: [u8; 2]) -> u32 {
        let (min, max, point) = (from_bytes(*min), from_bytes(*max), u16x8_splat(u16::from_le_bytes(point)));
        halves(|half| u16x8_eq(u8x16_min(u8x16_max(point, min[half]), max[half]), point)).byte_signs()
    }

    #[inline(always)]
    fn words_above(words: &[i16; 16], bound: i16) -> u32 {
        Self(cast(*words)).zip(Self([i16x8_splat(bound); 2]), |a, b| i16x8_gt(a, b)).byte_signs()
    }

    #[inline(always)]
    fn words_below(words: &[i16; 16], bound: i16) -> u32 {
        Self(cast(*words)).zip(Self([i16x8_splat(bound); 2]), |a, b| i16x8_lt(a, b)).byte_signs()
    }

    #[inline(never)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
