//! Float operations that give the same bits on every platform. `clippy.toml` keeps out those that do not.

/// In place of `min`, `max` and `powi`. The standard library's give either zero for 0 and -0, as the processor and the
/// optimiser please, and on wasm they call the host's libm.
pub(crate) trait SameBits {
    /// The lesser, or the one that is not NaN. Of two zeros it gives `other`.
    fn fmin(self, other: Self) -> Self;
    /// The greater, or the one that is not NaN. Of two zeros it gives `other`.
    fn fmax(self, other: Self) -> Self;
    fn squared(self) -> Self;
}

macro_rules! same_bits {
    ($($float:ty),*) => {$(
        impl SameBits for $float {
            #[inline(always)]
            fn fmin(self, other: Self) -> Self {
                let lesser: Self = if self < other { self } else { other };
                if other.is_nan() { self } else { lesser }
            }

            #[inline(always)]
            fn fmax(self, other: Self) -> Self {
                let greater: Self = if self > other { self } else { other };
                if other.is_nan() { self } else { greater }
            }

            #[inline(always)]
            fn squared(self) -> Self {
                self * self
            }
        }
    )*};
}

same_bits!(f32, f64);

/// The cross product. With NEON, glam's own is fused.
#[cfg(feature = "navigator")]
#[inline(always)]
pub(crate) fn cross(a: glam::Vec3A, b: glam::Vec3A) -> glam::Vec3A {
    use glam::Vec3Swizzles;
    (a.zxy() * b - a * b.zxy()).zxy()
}
