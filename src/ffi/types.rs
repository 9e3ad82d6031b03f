//! Plain values that several parts of the API share.

use crate::error::{Error, Result};
use crate::geometry::{Transform, UpAxis};

/// Asserts that a C struct and the core's struct have one layout, so that arrays cross without a copy.
macro_rules! same_layout {
    ($c:ty, $core:ty $(, $field:ident)*) => {
        const _: () = {
            assert!(size_of::<$c>() == size_of::<$core>() && align_of::<$c>() == align_of::<$core>());
            $(assert!(std::mem::offset_of!($c, $field) == std::mem::offset_of!($core, $field));)*
        };
    };
}
pub(super) use same_layout;

/// A point or a direction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_vec3 {
    /// The first coordinate.
    pub x: f32,
    /// The second coordinate.
    pub y: f32,
    /// The third coordinate.
    pub z: f32,
}
same_layout!(uf_vec3, [f32; 3]);

impl From<uf_vec3> for [f32; 3] {
    fn from(vector: uf_vec3) -> Self {
        [vector.x, vector.y, vector.z]
    }
}

impl From<[f32; 3]> for uf_vec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// Any invertible affine map from mesh space to world space.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_transform {
    /// The rows of a 3x4 matrix: m[3], m[7] and m[11] are the translation.
    pub m: [f32; 12],
}
same_layout!(uf_transform, Transform);

/// +Y is up.
pub const UF_UP_Y: u32 = 0;
/// +Z is up.
pub const UF_UP_Z: u32 = 1;

pub(super) fn up_axis_from(value: u32) -> Result<UpAxis> {
    match value {
        UF_UP_Y => Ok(UpAxis::Y),
        UF_UP_Z => Ok(UpAxis::Z),
        _ => Err(Error::invalid(format!("up_axis is {value}, which is neither UF_UP_Y nor UF_UP_Z"))),
    }
}
