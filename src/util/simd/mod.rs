//! Eight f32 lanes, and the choice at run time of the instructions behind them.
//!
//! A kernel is generic over [`Lanes`]. Everything that it calls with lanes, closures included, must be
//! `#[inline(always)]`: code left outside the dispatching function is compiled without AVX2 and runs many times slower.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx;
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

use std::ops::{Add, Mul, Sub};

pub(crate) use portable::Portable;

/// Eight floats. Comparisons give a bit for each lane, and are false for NaN.
pub(crate) trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn splat(value: f32) -> Self;
    fn load(values: &[f32; 8]) -> Self;
    /// Unlike a load, it does not wait for the two halves to reach memory.
    fn join(low: [f32; 4], high: [f32; 4]) -> Self;
    fn to_array(self) -> [f32; 8];
    /// `self * factor - term`, fused or not.
    fn mul_sub(self, factor: Self, term: Self) -> Self;
    /// `self * factor + term`, fused or not.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn over(self, divisor: Self) -> Self;
    fn lt(self, other: Self) -> u32;
    fn le(self, other: Self) -> u32;
    /// The top bit of each word.
    fn top_bits(words: &[u32; 8]) -> u32;

    /// Intersects three intervals with `0..=limit`: where each lane's result starts, and which are not empty.
    /// It errs by 32 ulps towards "not empty", which covers the relative error of the inputs.
    fn clip(near: [Self; 3], far: [Self; 3], limit: Self) -> (Self, u32);

    /// As `clip`, then sorts the lanes that are not empty, latest start first. Gives the bits of their starts, rounded
    /// down, their `children`, and how many they are.
    fn clip_and_sort(near: [Self; 3], far: [Self; 3], limit: Self, children: &[u32; 8]) -> ([u32; 8], [u32; 8], u32);

    /// Moves the words in the lanes of `mask` to the front.
    fn pack(words: &[u32; 8], mask: u32) -> [u32; 8];

    /// Picks eight of the sixteen floats in `table`. Only an index's low four bits count.
    fn pick(table: [Self; 2], indices: &[u32; 8]) -> Self;

    /// Three times `pick` from the `halves` of twelve values, by the lowest three nibbles of each word.
    fn pick_by_nibbles(values: &[f32; 12], words: &[u16; 8]) -> [Self; 3];
    /// One bit of each word.
    fn bit_of_words(words: &[u16; 8], bit: u32) -> u32;

    /// Rounds down. Each lane must be within 2^22 of zero.
    fn floor(self) -> Self;
    /// The floats at eight whole-numbered indices. An index that is out of range gives any float of the table.
    fn gather(table: &[f32], indices: Self) -> Self;
    /// `if_less` in the lanes where `self` is less than `other`, and `otherwise` in the rest.
    fn select_lt(self, other: Self, if_less: Self, otherwise: Self) -> Self;

    /// Which of eight groups of four bytes are, byte for byte, at most `bound`.
    fn bytes_at_most(groups: &[[u8; 4]; 8], bound: [u8; 4]) -> u32;

    /// Which of 16 rectangles hold a point. As in the next two, number `n` answers in bit `2n`, and the odd bits mean
    /// nothing.
    fn rectangles_holding(min: &[[u8; 2]; 16], max: &[[u8; 2]; 16], point: [u8; 2]) -> u32;
    fn words_above(words: &[i16; 16], bound: i16) -> u32;
    fn words_below(words: &[i16; 16], bound: i16) -> u32;

    /// Runs work in a function of its own, with these instructions. Inlined into a loop, rare work has its set-up
    /// hoisted out, where every query pays for it.
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T;
}

/// Values 0 to 7, and 4 to 11.
#[inline(always)]
fn halves<L: Lanes>(values: &[f32; 12]) -> [L; 2] {
    // A heightfield has just written them four at a time, and a wider load would wait for that.
    let [first, second, third]: [[f32; 4]; 3] = bytemuck::cast(*values);
    [L::join(first, second), L::join(second, third)]
}

/// For each mask, the lanes whose bits are set.
static PACKED_LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (mask, lane): (usize, usize) = (at / 8, at % 8);
        if mask >> lane & 1 != 0 {
            table[mask][(mask & ((1 << lane) - 1)).count_ones() as usize] = lane as u8;
        }
        at += 1;
    }
    table
};

/// Work that is compiled once for each instruction set.
pub(crate) trait Kernel {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Runs a kernel with the widest lanes that this machine has.
#[inline(always)]
pub(crate) fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    return avx::run(kernel);
    #[cfg(not(target_arch = "x86_64"))]
    run_baseline(kernel)
}

#[inline(never)]
fn run_baseline<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return kernel.run::<wasm::Simd128>();
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    kernel.run::<Portable>()
}

/// Asks for the cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Asks for every cache line of a value, whose address need not be valid.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(value: *const T) {
    let start: *const u8 = value.cast();
    (0..size_of::<T>()).step_by(64).for_each(|offset| prefetch(start.wrapping_add(offset)));
    if align_of::<T>() < 64 {
        prefetch(start.wrapping_add(size_of::<T>() - 1));
    }
}

/// The level of instructions to use, on a machine that has `level`. Only tests lower it.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn allowed_level(level: u8) -> u8 {
    #[cfg(test)]
    let level: u8 = level.saturating_sub(STEPS_DOWN.get());
    level
}

#[cfg(test)]
thread_local!(static STEPS_DOWN: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });

/// Runs a check on the widest path that the machine has, and on the two below it.
#[cfg(test)]
pub(crate) fn on_each_path(mut check: impl FnMut()) {
    for steps_down in 0..3 {
        STEPS_DOWN.set(steps_down);
        check();
    }
    STEPS_DOWN.set(0);
}
