//! Affine maps from mesh space to world space.

use glam::{DAffine3, DMat3, DVec3, Vec3A};

use super::Aabb;
use crate::error::{Error, Result};
use crate::limits::{MAX_COORDINATE, MAX_SCALE};
use crate::util::maths::SameBits;

/// Any invertible affine map from mesh space to world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// The rows of a 3x4 matrix; the last column is the translation.
    pub rows: [[f32; 4]; 3],
}

impl Transform {
    /// Leaves a mesh where it is.
    pub const IDENTITY: Self = Self::from_translation([0.0; 3]);

    /// Moves a mesh by `offset`.
    pub const fn from_translation(offset: [f32; 3]) -> Self {
        Self { rows: [[1.0, 0.0, 0.0, offset[0]], [0.0, 1.0, 0.0, offset[1]], [0.0, 0.0, 1.0, offset[2]]] }
    }

    /// With more translation, rounded once.
    pub(crate) fn moved(mut self, offset: DVec3) -> Self {
        for (row, step) in self.rows.iter_mut().zip(offset.to_array()).filter(|&(_, step)| step != 0.0) {
            row[3] = (f64::from(row[3]) + step) as f32;
        }
        self
    }

    /// The same map in f64, where a product with an f32 coordinate is exact.
    #[inline]
    pub(crate) fn to_affine(self) -> DAffine3 {
        let column = |index: usize| -> DVec3 { self.rows.map(|row| f64::from(row[index])).into() };
        DAffine3::from_cols(column(0), column(1), column(2), column(3))
    }

    pub(crate) fn from_affine(map: &DAffine3) -> Self {
        Self { rows: [0, 1, 2].map(|row| map.matrix3.row(row).extend(map.translation[row]).as_vec4().into()) }
    }
}

/// A position after a translation, rounded once.
#[cfg(feature = "navigator")]
#[inline]
pub(crate) fn moved(position: [f32; 3], offset: DVec3) -> [f32; 3] {
    if offset == DVec3::ZERO { position } else { (Vec3A::from(position).as_dvec3() + offset).as_vec3().into() }
}

/// A transform that has been checked for one mesh, with what follows from it.
///
/// A round mesh is tested in world space, so its inverse is the identity and it is never mirrored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub transform: Transform,
    /// The inverse of the 3x3 part.
    pub inverse: DMat3,
    /// Whether the map turns counter-clockwise triangles clockwise.
    pub mirrored: bool,
    /// Holds the placed mesh, in world space. Empty for an empty mesh.
    pub bounds: Aabb,
}

impl Placement {
    pub fn new(transform: &Transform, mesh_bounds: &Aabb) -> Result<Self> {
        let affine = transform.to_affine();
        if !affine.is_finite() {
            return Err(Error::invalid("the transform holds a number that is not finite"));
        }
        let linear = affine.matrix3;
        let magnitudes = linear.abs();
        let determinant = linear.determinant();
        if determinant.abs() <= permanent(&magnitudes) * f64::from(f32::EPSILON) {
            return Err(Error::invalid("the transform is singular: it flattens the mesh"));
        }
        let inverse = linear.inverse();
        if largest_entry(&magnitudes).fmax(largest_entry(&inverse.abs())) > MAX_SCALE {
            return Err(Error::limit("the transform's scale is outside the limits of 1e-12 to 1e12"));
        }
        let bounds: Aabb = Self::bounds_under(&affine, mesh_bounds);
        let reach = bounds.min.abs().max(bounds.max.abs()).max(affine.translation.abs().as_vec3a());
        if reach.cmpgt(Vec3A::splat(MAX_COORDINATE)).any() {
            return Err(Error::limit("the transform puts the object past the coordinate limit of 1e10"));
        }
        let bounds = if mesh_bounds.is_empty() { Aabb::EMPTY } else { bounds };
        Ok(Self { transform: *transform, inverse, mirrored: determinant < 0.0, bounds })
    }

    /// An empty mesh gets the box of its origin.
    #[inline]
    pub fn bounds_under(affine: &DAffine3, mesh_bounds: &Aabb) -> Aabb {
        // Summed in the order in which a corner is placed, so that no rounding takes a corner outside.
        let (mut min, mut max) = (DVec3::ZERO, DVec3::ZERO);
        if !mesh_bounds.is_empty() {
            for axis in 0..3 {
                let low = affine.matrix3.col(axis) * f64::from(mesh_bounds.min[axis]);
                let high = affine.matrix3.col(axis) * f64::from(mesh_bounds.max[axis]);
                min += low.min(high);
                max += low.max(high);
            }
        }
        Aabb::enclosing(min + affine.translation, max + affine.translation)
    }
}

/// The determinant's terms, all added. A determinant far below this is only the rounding of its f32 entries.
fn permanent(matrix: &DMat3) -> f64 {
    let (y, z) = (matrix.y_axis, matrix.z_axis);
    matrix.x_axis.dot(DVec3::new(y.y * z.z + y.z * z.y, y.z * z.x + y.x * z.z, y.x * z.y + y.y * z.x))
}

fn largest_entry(matrix: &DMat3) -> f64 {
    matrix.x_axis.max(matrix.y_axis).max(matrix.z_axis).max_element()
}
