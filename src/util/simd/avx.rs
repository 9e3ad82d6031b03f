//! Eight lanes with AVX2 and FMA, or with AVX-512's further registers and permutes. The lane type is private and reaches
//! a kernel only through [`run`], so holding one proves that the machine has its instructions.

use std::arch::x86_64::*;
use std::ops::{Add, Mul, Sub};
use std::sync::atomic::{AtomicU8, Ordering};

use super::{Kernel, Lanes, PACKED_LANES, allowed_level, run_baseline};

const UNKNOWN: u8 = 0;
const BASELINE: u8 = 1;
const AVX2: u8 = 2;
const AVX512: u8 = 3;

/// What the machine has. It costs a query one load, in place of one for each feature.
static LEVEL: AtomicU8 = AtomicU8::new(UNKNOWN);

#[cold]
fn detect() -> u8 {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    // VBMI2 is not used. It rules out the older processors that slow their clock for AVX-512.
    let level: u8 = match (
        has!("avx2", "fma", "bmi1", "bmi2", "popcnt"),
        has!("avx512f", "avx512vl", "avx512dq", "avx512bw", "avx512vbmi2"),
    ) {
        (true, true) => AVX512,
        (true, false) => AVX2,
        (false, _) => BASELINE,
    };
    LEVEL.store(level, Ordering::Relaxed);
    level
}

#[inline(always)]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    let mut level: u8 = LEVEL.load(Ordering::Relaxed);
    if level == UNKNOWN {
        level = detect();
    }
    match allowed_level(level) {
        // SAFETY: the machine has the features that the function is compiled for.
        AVX512 => unsafe { run_avx512(kernel) },
        // SAFETY: as above.
        AVX2 => unsafe { run_avx2(kernel) },
        _ => run_baseline(kernel),
    }
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
fn run_avx2<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx<false>>()
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
fn call_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
fn run_avx512<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx<true>>()
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
fn call_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[derive(Clone, Copy)]
struct Avx<const HAS_512: bool>(__m256);

/// Intrinsics that touch no memory.
macro_rules! avx {
    ($($body:tt)*) => {
        // SAFETY: these lanes are only used under `run`.
        unsafe { $($body)* }
    };
}

macro_rules! binary {
    ($method:ident, $intrinsic:ident) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(avx!($intrinsic(self.0, other.0)))
        }
    };
}

impl<const HAS_512: bool> Add for Avx<HAS_512> {
    type Output = Self;
    binary!(add, _mm256_add_ps);
}

impl<const HAS_512: bool> Sub for Avx<HAS_512> {
    type Output = Self;
    binary!(sub, _mm256_sub_ps);
}

impl<const HAS_512: bool> Mul for Avx<HAS_512> {
    type Output = Self;
    binary!(mul, _mm256_mul_ps);
}

impl<const HAS_512: bool> Avx<HAS_512> {
    #[inline(always)]
    fn bits(self) -> __m256i {
        bytemuck::cast(self.0)
    }
}

/// Compares the floats as integers, which is quicker, and right once one of them is known not to be negative.
/// Gives the starts, and all bits set in the lanes that are not empty.
#[inline(always)]
fn clip<const HAS_512: bool>(
    near: [Avx<HAS_512>; 3],
    far: [Avx<HAS_512>; 3],
    limit: Avx<HAS_512>,
) -> (__m256i, __m256i) {
    avx! {
        let start = _mm256_max_epi32(
            _mm256_max_epi32(near[0].bits(), near[1].bits()),
            _mm256_max_epi32(near[2].bits(), _mm256_setzero_si256()),
        );
        let end = _mm256_min_epi32(
            _mm256_min_epi32(far[0].bits(), far[1].bits()),
            _mm256_min_epi32(far[2].bits(), limit.bits()),
        );
        (start, _mm256_cmpgt_epi32(_mm256_add_epi32(end, _mm256_set1_epi32(32)), start))
    }
}

/// One stage of a sorting network: of each lane and its partner, the lanes in `LESSER` keep the lesser.
#[inline(always)]
fn exchange<const LESSER: i32>(keys: __m256i, partners: __m256i) -> __m256i {
    avx!(_mm256_blend_epi32::<LESSER>(_mm256_max_epi32(keys, partners), _mm256_min_epi32(keys, partners)))
}

/// Batcher's bitonic network, greatest first.
#[inline(always)]
fn sort(keys: __m256i) -> __m256i {
    avx! {
        let keys = exchange::<0xaa>(keys, _mm256_shuffle_epi32::<0b10_11_00_01>(keys));
        let keys = exchange::<0xcc>(keys, _mm256_shuffle_epi32::<0b00_01_10_11>(keys));
        let keys = exchange::<0xaa>(keys, _mm256_shuffle_epi32::<0b10_11_00_01>(keys));
        let keys = exchange::<0xf0>(keys, _mm256_permutevar8x32_epi32(keys, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0)));
        let keys = exchange::<0xcc>(keys, _mm256_shuffle_epi32::<0b01_00_11_10>(keys));
        exchange::<0xaa>(keys, _mm256_shuffle_epi32::<0b10_11_00_01>(keys))
    }
}

/// One of `pick_by_nibbles`. Shuffles of bytes stay within each half of a register, and on AMD's processors three of them
/// are quicker than two permutes across it.
#[inline(always)]
fn shuffle<const SHIFT: i32>(values: &[f32; 12], words: &[u16; 8]) -> __m256 {
    let [first, second, third]: [__m128i; 3] = bytemuck::cast(*values);
    avx! {
        // Four times each value's index, in the low byte of its word, and then in the four bytes of its lane.
        let nibbles = _mm_srli_epi16::<SHIFT>(bytemuck::cast(*words));
        let starts = _mm_add_epi16(
            _mm_slli_epi16::<2>(_mm_and_si128(nibbles, _mm_set1_epi16(7))),
            _mm_slli_epi16::<1>(_mm_and_si128(nibbles, _mm_set1_epi16(8))),
        );
        let spread: __m256i = bytemuck::cast([[0_u8; 4], [2; 4], [4; 4], [6; 4], [8; 4], [10; 4], [12; 4], [14; 4]]);
        let bytes = _mm256_or_si256(_mm256_shuffle_epi8(_mm256_set_m128i(starts, starts), spread), _mm256_set1_epi32(0x0302_0100));
        // An index with its top bit set gives zero.
        let in_second = _mm256_adds_epu8(_mm256_sub_epi8(bytes, _mm256_set1_epi8(16)), _mm256_set1_epi8(0x70));
        let from_first = _mm256_shuffle_epi8(_mm256_set_m128i(first, first), _mm256_add_epi8(bytes, _mm256_set1_epi8(0x70)));
        let from_second = _mm256_shuffle_epi8(_mm256_set_m128i(second, second), in_second);
        let from_third = _mm256_shuffle_epi8(_mm256_set_m128i(third, third), _mm256_sub_epi8(bytes, _mm256_set1_epi8(32)));
        _mm256_castsi256_ps(_mm256_or_si256(_mm256_or_si256(from_first, from_second), from_third))
    }
}

impl<const HAS_512: bool> Lanes for Avx<HAS_512> {
    binary!(min, _mm256_min_ps);
    binary!(max, _mm256_max_ps);
    binary!(over, _mm256_div_ps);

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(avx!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(avx!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        Self(bytemuck::cast(*values))
    }

    #[inline(always)]
    fn join(low: [f32; 4], high: [f32; 4]) -> Self {
        Self(avx!(_mm256_set_m128(bytemuck::cast(high), bytemuck::cast(low))))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        Self(avx!(_mm256_fmsub_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(avx!(_mm256_fmadd_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(avx!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> u32 {
        avx!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) as u32)
    }

    #[inline(always)]
    fn le(self, other: Self) -> u32 {
        avx!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) as u32)
    }

    #[inline(always)]
    fn top_bits(words: &[u32; 8]) -> u32 {
        avx!(_mm256_movemask_ps(bytemuck::cast(*words)) as u32)
    }

    #[inline(always)]
    fn clip(near: [Self; 3], far: [Self; 3], limit: Self) -> (Self, u32) {
        let (start, open) = clip(near, far, limit);
        (Self(bytemuck::cast(start)), avx!(_mm256_movemask_ps(bytemuck::cast(open)) as u32))
    }

    #[inline(always)]
    fn clip_and_sort(near: [Self; 3], far: [Self; 3], limit: Self, children: &[u32; 8]) -> ([u32; 8], [u32; 8], u32) {
        let (start, open) = clip(near, far, limit);
        avx! {
            // A key is the start with its lane in the low bits. An empty lane's is 0, and the others' are above that.
            let tags = _mm256_setr_epi32(8, 9, 10, 11, 12, 13, 14, 15);
            let keys = _mm256_or_si256(_mm256_andnot_si256(_mm256_set1_epi32(7), start), tags);
            let keys = sort(_mm256_and_si256(keys, open));
            let children = _mm256_permutevar8x32_epi32(bytemuck::cast(*children), keys);
            let starts = _mm256_andnot_si256(_mm256_set1_epi32(15), keys);
            (bytemuck::cast(starts), bytemuck::cast(children), _mm256_movemask_ps(bytemuck::cast(open)).count_ones())
        }
    }

    #[inline(always)]
    fn pack(words: &[u32; 8], mask: u32) -> [u32; 8] {
        if HAS_512 {
            return bytemuck::cast(avx!(_mm256_maskz_compress_epi32(mask as u8, bytemuck::cast(*words))));
        }
        let lanes = i64::from_le_bytes(PACKED_LANES[mask as usize & 0xff]);
        bytemuck::cast(avx!(_mm256_permutevar8x32_epi32(
            bytemuck::cast(*words),
            _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(lanes))
        )))
    }

    #[inline(always)]
    fn pick([low, high]: [Self; 2], indices: &[u32; 8]) -> Self {
        let indices: __m256i = bytemuck::cast(*indices);
        if HAS_512 {
            return Self(avx!(_mm256_permutex2var_ps(low.0, indices, high.0)));
        }
        avx! {
            let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(indices));
            Self(_mm256_blendv_ps(_mm256_permutevar8x32_ps(low.0, indices), _mm256_permutevar8x32_ps(high.0, indices), is_high))
        }
    }

    #[inline(always)]
    fn pick_by_nibbles(values: &[f32; 12], words: &[u16; 8]) -> [Self; 3] {
        if !HAS_512 {
            return [
                Self(shuffle::<0>(values, words)),
                Self(shuffle::<4>(values, words)),
                Self(shuffle::<8>(values, words)),
            ];
        }
        let table: [Self; 2] = super::halves(values);
        let words: __m256i = avx!(_mm256_cvtepu16_epi32(bytemuck::cast(*words)));
        let [a, b, c]: [[u32; 8]; 3] =
            bytemuck::cast(avx!([words, _mm256_srli_epi32::<4>(words), _mm256_srli_epi32::<8>(words)]));
        [Self::pick(table, &a), Self::pick(table, &b), Self::pick(table, &c)]
    }

    #[inline(always)]
    fn bit_of_words(words: &[u16; 8], bit: u32) -> u32 {
        avx! {
            let words = _mm256_sll_epi32(_mm256_cvtepu16_epi32(bytemuck::cast(*words)), _mm_cvtsi32_si128(31 - bit.cast_signed()));
            _mm256_movemask_ps(_mm256_castsi256_ps(words)) as u32
        }
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(avx!(_mm256_floor_ps(self.0)))
    }

    #[inline(always)]
    fn gather(table: &[f32], indices: Self) -> Self {
        let last = i32::try_from(table.len().wrapping_sub(1)).expect("the table is neither empty nor huge");
        let indices: __m256i = avx!(_mm256_min_epu32(_mm256_cvttps_epi32(indices.0), _mm256_set1_epi32(last)));
        // SAFETY: these lanes are only used under `run`, and each index is from 0 to the last.
        Self(unsafe { _mm256_i32gather_ps::<4>(table.as_ptr(), indices) })
    }

    #[inline(always)]
    fn select_lt(self, other: Self, if_less: Self, otherwise: Self) -> Self {
        Self(avx!(_mm256_blendv_ps(otherwise.0, if_less.0, _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0))))
    }

    #[inline(always)]
    fn bytes_at_most(groups: &[[u8; 4]; 8], bound: [u8; 4]) -> u32 {
        avx! {
            let bound = _mm256_set1_epi32(i32::from_ne_bytes(bound));
            let passes = _mm256_cmpeq_epi32(_mm256_max_epu8(bytemuck::cast(*groups), bound), bound);
            _mm256_movemask_ps(_mm256_castsi256_ps(passes)) as u32
        }
    }

    #[inline(always)]
    fn rectangles_holding(min: &[[u8; 2]; 16], max: &[[u8; 2]; 16], point: [u8; 2]) -> u32 {
        avx! {
            let point = _mm256_set1_epi16(bytemuck::cast(point));
            let nearest = _mm256_min_epu8(_mm256_max_epu8(point, bytemuck::cast(*min)), bytemuck::cast(*max));
            _mm256_movemask_epi8(_mm256_cmpeq_epi16(nearest, point)) as u32
        }
    }

    #[inline(always)]
    fn words_above(words: &[i16; 16], bound: i16) -> u32 {
        avx!(_mm256_movemask_epi8(_mm256_cmpgt_epi16(bytemuck::cast(*words), _mm256_set1_epi16(bound))) as u32)
    }

    #[inline(always)]
    fn words_below(words: &[i16; 16], bound: i16) -> u32 {
        avx!(_mm256_movemask_epi8(_mm256_cmpgt_epi16(_mm256_set1_epi16(bound), bytemuck::cast(*words))) as u32)
    }

    #[inline(always)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        // rustc ignores `inline(never)` here, as the function has target features. A hidden pointer cannot be inlined.
        let call: unsafe fn(_) -> T = std::hint::black_box(if HAS_512 { call_avx512 } else { call_avx2 });
        avx!(call(work))
    }
}
