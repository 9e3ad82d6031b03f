//! AVX2 with FMA. The lane type is private and reaches a kernel only through [`run`], so holding one proves that the
//! machine has these instructions.

use std::arch::x86_64::*;
use std::ops::{Add, Mul, Sub};
use std::sync::atomic::{AtomicU8, Ordering};

use super::{Kernel, Lanes};

/// One load on every query, in place of one for each feature.
#[inline(always)]
pub(super) fn is_available() -> bool {
    const UNKNOWN: u8 = 0;
    const PRESENT: u8 = 1;
    const ABSENT: u8 = 2;
    static STATE: AtomicU8 = AtomicU8::new(UNKNOWN);

    #[cold]
    fn detect() -> bool {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        STATE.store(if present { PRESENT } else { ABSENT }, Ordering::Relaxed);
        present
    }

    let state = STATE.load(Ordering::Relaxed);
    state == PRESENT || (state == UNKNOWN && detect())
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx2>()
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Intrinsics that touch no memory.
macro_rules! avx2 {
    ($($body:tt)*) => {
        // SAFETY: these lanes are only used under `run`.
        unsafe { $($body)* }
    };
}

macro_rules! binary {
    ($method:ident, $intrinsic:ident) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(avx2!($intrinsic(self.0, other.0)))
        }
    };
}

impl Add for Avx2 {
    type Output = Self;
    binary!(add, _mm256_add_ps);
}

impl Sub for Avx2 {
    type Output = Self;
    binary!(sub, _mm256_sub_ps);
}

impl Mul for Avx2 {
    type Output = Self;
    binary!(mul, _mm256_mul_ps);
}

impl Avx2 {
    #[inline(always)]
    fn bits(self) -> __m256i {
        bytemuck::cast(self.0)
    }
}

#[inline(always)]
fn edge_values([a, b, c]: [&[u8; 16]; 3], u: __m256i, v: __m256i) -> __m256i {
    avx2! {
        let a = _mm256_mullo_epi16(_mm256_cvtepi8_epi16(bytemuck::cast(*a)), u);
        let b = _mm256_mullo_epi16(_mm256_cvtepi8_epi16(bytemuck::cast(*b)), v);
        let c = _mm256_slli_epi16::<7>(_mm256_cvtepi8_epi16(bytemuck::cast(*c)));
        _mm256_add_epi16(_mm256_add_epi16(a, c), b)
    }
}

impl Lanes for Avx2 {
    binary!(min, _mm256_min_ps);
    binary!(max, _mm256_max_ps);

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(avx2!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        Self(bytemuck::cast(*values))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        Self(avx2!(_mm256_fmsub_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(avx2!(_mm256_fmadd_ps(self.0, factor.0, term.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(avx2!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> u32 {
        avx2!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) as u32)
    }

    #[inline(always)]
    fn le(self, other: Self) -> u32 {
        avx2!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) as u32)
    }

    #[inline(always)]
    fn top_bits(words: &[u32; 8]) -> u32 {
        avx2!(_mm256_movemask_ps(bytemuck::cast(*words)) as u32)
    }

    /// Compares the floats as integers, which is quicker, and right once one of them is known not to be negative.
    #[inline(always)]
    fn clip(near: [Self; 3], far: [Self; 3], limit: Self) -> (Self, u32) {
        avx2! {
            let start = _mm256_max_epi32(
                _mm256_max_epi32(near[0].bits(), near[1].bits()),
                _mm256_max_epi32(near[2].bits(), _mm256_setzero_si256()),
            );
            let end = _mm256_min_epi32(
                _mm256_min_epi32(far[0].bits(), far[1].bits()),
                _mm256_min_epi32(far[2].bits(), limit.bits()),
            );
            let open = _mm256_cmpgt_epi32(_mm256_add_epi32(end, _mm256_set1_epi32(32)), start);
            (Self(bytemuck::cast(start)), _mm256_movemask_ps(bytemuck::cast(open)) as u32)
        }
    }

    #[inline(always)]
    fn inside_edges([first, second, third]: [[&[u8; 16]; 3]; 3], u: i16, v: i16) -> u32 {
        avx2! {
            let (u, v) = (_mm256_set1_epi16(u), _mm256_set1_epi16(v));
            let signs = _mm256_or_si256(edge_values(first, u, v), edge_values(second, u, v));
            let signs = _mm256_or_si256(signs, edge_values(third, u, v));
            let bytes = _mm_packs_epi16(_mm256_castsi256_si128(signs), _mm256_extracti128_si256::<1>(signs));
            _mm_movemask_epi8(bytes) as u32 ^ 0xffff
        }
    }

    #[inline(always)]
    fn bytes_at_least(bytes: &[u8; 16], bound: u8) -> u32 {
        let bytes: __m128i = bytemuck::cast(*bytes);
        avx2!(_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(bytes, _mm_set1_epi8(bound as i8)), bytes)) as u32)
    }
}
