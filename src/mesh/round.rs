//! A round capsule: a true shape to queries, and triangles to tiles.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Mat4, Vec3A, Vec3Swizzles};

use super::{Mesh, MeshOptions};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Placement, SolidCapsule, Transform, UpAxis};
use crate::limits::MAX_COORDINATE;
use crate::util::maths::SameBits;

/// Round the axis of the triangles that stand in for it. They lie within 2% of the radius of its surface. A saved mesh
/// has an area for each, so the number cannot change.
const SEGMENTS: u32 = 24;
/// How far a transform's axes may be from square and equally long, as a share. An animation's rounding is far less.
const MOST_STRETCH: f32 = 1e-3;
/// Squares of scales that are far within the limits.
const ORDINARY_SQUARES: Range<f32> = 1e-12..1e12;

/// A capsule along its mesh's up axis, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RoundSize {
    pub radius: f32,
    pub half_height: f32,
}

impl Mesh {
    /// A true capsule along the up axis, or a sphere where `half_height` is 0. It is always solid, and hits on it give
    /// triangle 0. Its object may be moved, turned, mirrored and scaled evenly, but not stretched.
    ///
    /// Tiles, and [`triangles`](Self::triangles), have triangles whose corners lie on it.
    pub fn round_capsule(radius: f32, half_height: f32, options: &MeshOptions) -> Result<Self> {
        // With no ground index, every clamp takes the path that asks whether the mesh is round.
        let triangles: Self =
            Self::capsule(radius, half_height, SEGMENTS, &MeshOptions { ground_index: false, ..*options })?;
        Ok(Self { round: Some(RoundSize { radius, half_height }), ..triangles })
    }

    #[inline(always)]
    pub(crate) fn round_size(&self) -> Option<RoundSize> {
        self.round
    }

    /// The capsule of a round mesh, under a map that does not stretch it.
    #[inline]
    pub(crate) fn round_under(&self, map: &DAffine3) -> SolidCapsule {
        let RoundSize { radius, half_height } = self.round.expect("the mesh is round");
        let half_axis: DVec3 = map.matrix3.col(self.up_axis.index()) * f64::from(half_height);
        let radius: f64 = f64::from(radius) * map.matrix3.x_axis.length();
        SolidCapsule { start: map.translation - half_axis, axis: 2.0 * half_axis, radius }
    }

    /// Checks a transform for this mesh.
    pub(crate) fn placement(&self, transform: &Transform) -> Result<Placement> {
        if self.round.is_none() {
            return Placement::new(transform, self.aabb());
        }
        self.check_transform(transform).map(|()| self.checked_placement(transform))
    }

    /// The first half of `placement`. Hitboxes are placed by the thousand, so a round mesh takes a short way.
    #[inline(always)]
    pub(crate) fn check_transform(&self, transform: &Transform) -> Result<()> {
        let check_any = || Placement::new(transform, self.aabb()).map(drop);
        let Some(RoundSize { radius, half_height }) = self.round else { return check_any() };
        let [x, y, z, offset] = columns(transform);
        // The squares of the rows' lengths, and each row's dot product with the next.
        let (squares, dots) = (x * x + y * y + z * z, x * x.yzx() + y * y.yzx() + z * z.yzx());
        let most = Vec3A::splat(2.0 * MOST_STRETCH * squares.x);
        let is_even: bool = ((squares - squares.x).abs().cmple(most) & dots.abs().cmple(most)).all();
        let reach: Vec3A = offset.abs() + (radius + half_height) * squares.x.fmax(1.0);
        if is_even && ORDINARY_SQUARES.contains(&squares.x) && reach.cmplt(Vec3A::splat(MAX_COORDINATE / 2.0)).all() {
            return Ok(());
        }
        check_any()?;
        let fault = "the transform would stretch or shear a round capsule: its scale must be the same along every axis";
        if is_even { Ok(()) } else { Err(Error::invalid(fault)) }
    }

    /// The second half of `placement`.
    #[inline(always)]
    pub(crate) fn checked_placement(&self, transform: &Transform) -> Placement {
        let Some(RoundSize { radius, half_height }) = self.round else {
            return Placement::new(transform, self.aabb()).expect("the transform was checked");
        };
        let [x, y, z, offset] = columns(transform);
        let axis: Vec3A = if self.up_axis == UpAxis::Y { y } else { z };
        // The triangles are stretched by what the capsule ignores.
        let extent: Vec3A = axis.abs() * half_height + radius * x.length() * (1.0 + 8.0 * MOST_STRETCH);
        let extent: Vec3A = extent + (offset.abs() + extent) * (2.0 * f32::EPSILON);
        let bounds = Aabb { min: offset - extent, max: offset + extent };
        Placement { transform: *transform, inverse: DMat3::IDENTITY, mirrored: false, bounds }
    }
}

#[inline(always)]
fn columns(transform: &Transform) -> [Vec3A; 4] {
    let [x, y, z] = transform.rows;
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols_array_2d(&[x, y, z, [0.0; 4]]).transpose();
    [Vec3A::from_vec4(x_axis), Vec3A::from_vec4(y_axis), Vec3A::from_vec4(z_axis), Vec3A::from_vec4(w_axis)]
}
