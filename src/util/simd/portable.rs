//! The baseline: two of glam's four-wide vectors, which are SSE2 on x86-64 and NEON on arm64.

use std::ops::{Add, Mul, Sub};

use glam::{BVec4A, Vec4};

use super::{Lanes, PACKED_LANES};
use crate::util::bits::lanes_of;

#[derive(Clone, Copy)]
pub(crate) struct Portable(Vec4, Vec4);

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

/// Sets bit `2n` where word `n` passes. In this form the compiler tests eight words at once.
#[inline(always)]
fn even_bits(passes: impl Fn(usize) -> bool) -> u32 {
    let half = |first: usize| (0..8).fold(0_u16, |bits, at| bits | u16::from(passes(first + at)) << (2 * at));
    u32::from(half(0)) | u32::from(half(8)) << 16
}

/// `Lanes::clip`, from the other operations.
#[inline(always)]
pub(super) fn clip<L: Lanes>(near: [L; 3], far: [L; 3], limit: L) -> (L, u32) {
    // `abs` clears the sign of a zero, as callers compare the result's bits.
    let start = near[0].max(near[1]).max(near[2].max(L::splat(0.0))).abs();
    let end = far[0].min(far[1]).min(far[2].min(limit));
    (start, (start * L::splat(1.0 - 16.0 * f32::EPSILON)).le(end))
}

/// The second half of `Lanes::clip_and_sort`, by insertion.
#[inline(always)]
pub(super) fn sort_lanes<L: Lanes>((starts, mask): (L, u32), children: &[u32; 8]) -> ([u32; 8], [u32; 8], u32) {
    let (starts, mut keys, mut count) = (starts.to_array(), [0_u32; 8], 0);
    for lane in lanes_of(mask) {
        let mut key = starts[lane].to_bits() & !7 | lane as u32;
        for sorted in &mut keys[..count] {
            (*sorted, key) = (key.max(*sorted), key.min(*sorted));
        }
        keys[count] = key;
        count += 1;
    }
    (keys.map(|key| key & !7), keys.map(|key| children[key as usize & 7]), count as u32)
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
    fn join(low: [f32; 4], high: [f32; 4]) -> Self {
        Self::load(&bytemuck::cast([low, high]))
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
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        Self(self.0 / divisor.0, self.1 / divisor.1)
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
        clip(near, far, limit)
    }

    #[inline(always)]
    fn clip_and_sort(near: [Self; 3], far: [Self; 3], limit: Self, children: &[u32; 8]) -> ([u32; 8], [u32; 8], u32) {
        sort_lanes(clip(near, far, limit), children)
    }

    #[inline(always)]
    fn pack(words: &[u32; 8], mask: u32) -> [u32; 8] {
        PACKED_LANES[mask as usize & 0xff].map(|lane| words[usize::from(lane) & 7])
    }

    #[inline(always)]
    fn pick([low, high]: [Self; 2], indices: &[u32; 8]) -> Self {
        let table: [f32; 16] = bytemuck::cast([low.to_array(), high.to_array()]);
        Self::load(&indices.map(|index| table[index as usize & 15]))
    }

    #[inline(always)]
    fn pick_by_nibbles(values: &[f32; 12], words: &[u16; 8]) -> [Self; 3] {
        let table: [Self; 2] = super::halves(values);
        let nibbles = |shift: u32| words.map(|word| u32::from(word) >> shift);
        [Self::pick(table, &nibbles(0)), Self::pick(table, &nibbles(4)), Self::pick(table, &nibbles(8))]
    }

    #[inline(always)]
    fn bit_of_words(words: &[u16; 8], bit: u32) -> u32 {
        Self::top_bits(&words.map(|word| u32::from(word) << (31 - bit)))
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(self.0.floor(), self.1.floor())
    }

    #[inline(always)]
    fn gather(table: &[f32], indices: Self) -> Self {
        Self::load(&indices.to_array().map(|index| table[(index as u32 as usize).min(table.len() - 1)]))
    }

    #[inline(always)]
    fn select_lt(self, other: Self, if_less: Self, otherwise: Self) -> Self {
        Self(
            Vec4::select(self.0.cmplt(other.0), if_less.0, otherwise.0),
            Vec4::select(self.1.cmplt(other.1), if_less.1, otherwise.1),
        )
    }

    #[inline(always)]
    fn bytes_at_most(groups: &[[u8; 4]; 8], bound: [u8; 4]) -> u32 {
        let [bytes, bounds]: [[u8; 32]; 2] = bytemuck::cast([*groups, [bound; 8]]);
        let excess: [u32; 8] =
            bytemuck::cast(std::array::from_fn::<u8, 32, _>(|at| bytes[at].saturating_sub(bounds[at])));
        Self::top_bits(&excess.map(|word| if word == 0 { u32::MAX } else { 0 }))
    }

    #[inline(always)]
    fn rectangles_holding(min: &[[u8; 2]; 16], max: &[[u8; 2]; 16], point: [u8; 2]) -> u32 {
        let [min, max, point]: [[u8; 32]; 3] = bytemuck::cast([*min, *max, [point; 16]]);
        let excess: [u8; 32] = std::array::from_fn(|at| point[at].max(min[at]).min(max[at]) ^ point[at]);
        let excess: [u16; 16] = bytemuck::cast(excess);
        even_bits(|word| excess[word] == 0)
    }

    #[inline(always)]
    fn words_above(words: &[i16; 16], bound: i16) -> u32 {
        even_bits(|word| words[word] > bound)
    }

    #[inline(always)]
    fn words_below(words: &[i16; 16], bound: i16) -> u32 {
        even_bits(|word| words[word] < bound)
    }

    #[inline(never)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
