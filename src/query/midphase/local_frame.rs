//! A shape's own axes, in which the midphase sees a mesh's boxes and triangles undistorted, whatever its transform.

use glam::{DMat3, DVec3, Vec3A};

use super::Space;
use crate::bvh::{Block, Node};
use crate::util::simd::Lanes;

/// Covers all the rounding of the midphase, in a frame's units: 32 roundings of numbers that are at most 1.
pub(super) const ERROR: f32 = 16.0 * f32::EPSILON;

/// Eight points or vectors.
pub(super) type Vectors<L> = [L; 3];

/// A map from mesh space to axes centred on a shape. It is scaled so that mesh and shape lie within 1 of the origin:
/// no product overflows, and one that underflows is far below [`ERROR`].
pub(super) struct LocalFrame {
    /// The middle of the mesh. Subtracting it first keeps the precision of a mesh that is far from its own origin.
    anchor: [f32; 3],
    rows: [[f32; 3]; 3],
    /// Where the anchor lands.
    offset: [f32; 3],
    /// The world length of one unit.
    pub unit: f32,
    /// The units in a world length of 1.
    pub scale: f64,
}

/// Eight boxes along a frame's axes.
pub(super) struct Spans<L> {
    pub low: Vectors<L>,
    pub high: Vectors<L>,
}

impl LocalFrame {
    /// `rotation` takes the world's axes to the shape's, and the shape lies within `size` of `center`.
    #[inline(always)]
    pub fn new(space: &Space<'_>, rotation: &DMat3, center: DVec3, size: f64) -> Self {
        let anchor = (space.bounds.min + space.bounds.max) * 0.5;
        let half = (space.bounds.max - anchor).max(anchor - space.bounds.min).as_dvec3();
        let (linear, shift) = (space.to_world.matrix3, space.to_world.translation);
        let offset = *rotation * (linear * anchor.as_dvec3() + shift - center);
        let turned = *rotation * linear;
        // What f64 loses in placing a corner, as a length whose `ERROR` covers it.
        let placing = 1e-8 * (linear.abs() * (anchor.abs().as_dvec3() + half) + shift.abs()).element_sum();
        let unit = (turned.abs() * half + offset.abs()).length() + size + placing + 1e-20;
        let scale = unit.recip();
        let rows = (turned * scale).transpose().as_mat3().to_cols_array_2d();
        Self { anchor: anchor.into(), rows, offset: Vec3A::into((offset * scale).as_vec3a()), unit: unit as f32, scale }
    }

    #[inline(always)]
    fn place<L: Lanes>(&self, from_anchor: Vectors<L>) -> Vectors<L> {
        let mut placed = from_anchor;
        for (axis, coordinate) in placed.iter_mut().enumerate() {
            let [x, y, z] = self.rows[axis];
            let sum = from_anchor[0].mul_add(L::splat(x), L::splat(self.offset[axis]));
            *coordinate = from_anchor[2].mul_add(L::splat(z), from_anchor[1].mul_add(L::splat(y), sum));
        }
        placed
    }

    #[inline(always)]
    fn anchored<L: Lanes>(&self, [x, y, z]: Vectors<L>) -> Vectors<L> {
        let [from_x, from_y, from_z] = self.anchor;
        [x - L::splat(from_x), y - L::splat(from_y), z - L::splat(from_z)]
    }

    /// Boxes round a node's children. An empty lane gives NaN.
    #[inline(always)]
    pub fn children<L: Lanes>(&self, node: &Node) -> Spans<L> {
        let (min, max) = (self.anchored::<L>(load(&node.min)), self.anchored::<L>(load(&node.max)));
        let half = L::splat(0.5);
        let half_size = [(max[0] - min[0]) * half, (max[1] - min[1]) * half, (max[2] - min[2]) * half];
        let middle = self.place([min[0] + half_size[0], min[1] + half_size[1], min[2] + half_size[2]]);
        let mut spans = Spans { low: middle, high: middle };
        for (axis, &[x, y, z]) in self.rows.iter().enumerate() {
            let reach = dot(half_size, [L::splat(x.abs()), L::splat(y.abs()), L::splat(z.abs())]);
            (spans.low[axis], spans.high[axis]) = (middle[axis] - reach, middle[axis] + reach);
        }
        spans
    }

    #[inline(always)]
    pub fn corners<L: Lanes>(&self, block: &Block) -> LocalTriangles<L> {
        let [x, y, z] = [block.axis::<L>(0), block.axis::<L>(1), block.axis::<L>(2)];
        LocalTriangles([
            self.place(self.anchored([x[0], y[0], z[0]])),
            self.place(self.anchored([x[1], y[1], z[1]])),
            self.place(self.anchored([x[2], y[2], z[2]])),
        ])
    }
}

/// Eight triangles in a frame.
pub(super) struct LocalTriangles<L>(pub [Vectors<L>; 3]);

impl<L: Lanes> LocalTriangles<L> {
    #[inline(always)]
    pub fn spans(&self) -> Spans<L> {
        let [a, b, c] = self.0;
        let mut spans = Spans { low: a, high: a };
        for axis in 0..3 {
            spans.low[axis] = a[axis].min(b[axis]).min(c[axis]);
            spans.high[axis] = a[axis].max(b[axis]).max(c[axis]);
        }
        spans
    }

    /// Roughly the normal, and the least and greatest dot product of a corner with it. A gap along any direction is a
    /// gap, so the normal's own error does no harm.
    #[inline(always)]
    pub fn slab(&self) -> (Vectors<L>, L, L) {
        let [a, b, c] = self.0;
        let (u, v) = ([b[0] - a[0], b[1] - a[1], b[2] - a[2]], [c[0] - a[0], c[1] - a[1], c[2] - a[2]]);
        let normal = cross(u, v);
        let [p, q, r] = [dot(normal, a), dot(normal, b), dot(normal, c)];
        (normal, p.min(q).min(r), p.max(q).max(r))
    }
}

#[inline(always)]
fn load<L: Lanes>([x, y, z]: &[[f32; 8]; 3]) -> Vectors<L> {
    [L::load(x), L::load(y), L::load(z)]
}

#[inline(always)]
pub(super) fn dot<L: Lanes>(a: Vectors<L>, b: Vectors<L>) -> L {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
pub(super) fn cross<L: Lanes>(u: Vectors<L>, v: Vectors<L>) -> Vectors<L> {
    [u[1].mul_sub(v[2], u[2] * v[1]), u[2].mul_sub(v[0], u[0] * v[2]), u[0].mul_sub(v[1], u[1] * v[0])]
}

/// The root of a sum of squares, raised to cover what underflow took from it.
#[inline(always)]
pub(super) fn length_from<L: Lanes>(squared: L) -> L {
    (squared + L::splat(1e-36)).sqrt()
}

/// How far an interval lies from zero.
#[inline(always)]
pub(super) fn gap<L: Lanes>(low: L, high: L) -> L {
    let zero = L::splat(0.0);
    low.max(zero - high).max(zero)
}
