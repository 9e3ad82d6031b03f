//! The one test that decides whether a ray crosses a triangle: in f64, in world space, with no fused operations.
//!
//! The SIMD kernels and the ground index only propose candidates, so every path and machine gives the same answer.
//! A crossing well inside a triangle is accepted by Cramer's rule. All else, and so every refusal, is decided as in Woop,
//! Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): a vertex projects to one 2D point whatever triangle
//! it is in, and rounding can zero an edge function there but never flip its sign.

use std::hint::black_box;

use glam::{DVec2, DVec3, Vec3, Vec3A};

use super::{Hit, Ray, UpAxis};

/// The cosine between ray and normal below which a ray grazes.
const GRAZING: f64 = 1e-11;

/// A corner's weight below this may be rounding, with the crossing on an edge or outside it.
const NEAR_EDGE: f64 = 1e-5;

/// A line that can be tested against triangles.
pub(crate) trait Line: Copy {
    fn origin(&self) -> DVec3;
    /// Not normalised, which would round it.
    fn direction(&self) -> DVec3;
    fn length(&self) -> f64;
    /// The dot product with the direction.
    fn along(&self, vector: DVec3) -> f64;
    /// `offset` cross the direction, dot `edge`.
    fn twist(&self, offset: DVec3, edge: DVec3) -> f64;
    /// An offset from the origin as seen along the line.
    fn project(&self, offset: DVec3) -> DVec2;

    /// The point after `time` multiples of the direction.
    #[inline(always)]
    fn at(&self, time: f64) -> Vec3 {
        (self.origin() + self.direction() * time).as_vec3()
    }

    /// Where the line's forward half crosses a triangle, edges included.
    #[inline(always)]
    fn cross(&self, corners: [DVec3; 3]) -> Option<Crossing> {
        let (crossing, is_plain) = self.cross_plainly(corners);
        if is_plain {
            return Some(crossing);
        }
        // Copied in and out, or the compiler keeps the usual path's values in memory for the sake of this call.
        let Crossing { time, normal, weights } = cross_carefully(&black_box(*self), black_box(corners))?;
        Some(Crossing {
            time,
            normal: DVec3::new(normal.x, normal.y, normal.z),
            weights: DVec3::new(weights.x, weights.y, weights.z),
        })
    }

    /// As `cross`, with no branch. The crossing holds if the flag is set; if it is not, only `cross` can tell.
    #[inline(always)]
    fn cross_plainly(&self, [a, b, c]: [DVec3; 3]) -> (Crossing, bool) {
        let (offset, first, second) = (a - self.origin(), b - a, c - a);
        let normal = first.cross(second);
        let (time, share) = (normal.dot(offset) / self.along(normal), self.along(normal).recip());
        let (u, v) = (self.twist(offset, second) * share, self.twist(offset, first) * -share);
        let weights = DVec3::new(1.0 - u - v, u, v);
        (
            Crossing { time, normal, weights },
            (weights.min_element() > NEAR_EDGE) & !grazes(self, normal) & (time >= 0.0),
        )
    }

    /// The distance to a crossing. Hits are compared by this rounded value, so what looks like a tie is one.
    #[inline(always)]
    fn distance(&self, crossing: &Crossing) -> f32 {
        (crossing.time * self.length()).abs() as f32
    }

    #[inline(always)]
    fn hit(&self, crossing: &Crossing, object: u64, triangle: u32) -> Hit {
        // The division and the root then overlap.
        let square = crossing.normal.length_squared();
        Hit {
            object,
            triangle,
            distance: self.distance(crossing),
            position: self.at(crossing.time).into(),
            normal: (crossing.normal * square.recip() * square.sqrt()).as_vec3().into(),
            u: crossing.weights.y as f32,
            v: crossing.weights.z as f32,
        }
    }
}

#[inline(always)]
fn grazes(line: &impl Line, normal: DVec3) -> bool {
    line.along(normal) * line.along(normal)
        <= GRAZING * GRAZING * line.direction().length_squared() * normal.length_squared()
}

#[inline(never)]
fn cross_carefully(line: &impl Line, corners: [DVec3; 3]) -> Option<Crossing> {
    let offsets = corners.map(|corner| corner - line.origin());
    let [p, q, r] = offsets.map(|offset| line.project(offset));
    let edges = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
    // The edge functions must agree in sign, and not all be zero.
    if (edges.min_element() >= 0.0) == (edges.max_element() <= 0.0) {
        return None;
    }
    // Rounding can make them agree far from a sliver or a speck. A line exactly in the plane misses.
    let is_between = p.min(q).min(r).max_element() <= 0.0 && p.max(q).max(r).min_element() >= 0.0;
    if !is_between || line.along((corners[1] - corners[0]).cross(corners[2] - corners[0])) == 0.0 {
        return None;
    }
    let weights = (edges / edges.element_sum()).abs();
    // From the far tip of a long triangle, the rounding in its normal would move the plane by whole units.
    let nearest = weights.max_position();
    let Crossing { mut time, normal, .. } = line.cross_plainly([0, 1, 2].map(|step| corners[(nearest + step) % 3])).0;
    if grazes(line, normal) {
        // The plane equation is mostly rounding, so interpolate the depths.
        time = weights.dot(offsets.map(|offset| line.along(offset)).into()) / line.direction().length_squared();
    } else if normal.dot(offsets[nearest]).abs() <= 8.0 * f64::EPSILON * normal.abs().dot(offsets[nearest].abs()) {
        // An origin on the triangle, such as on one of its edges, must not fall behind it by rounding.
        time = 0.0;
    }
    (time >= 0.0).then_some(Crossing { time, normal, weights })
}

/// Where a line meets a triangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Crossing {
    /// In multiples of the line's direction.
    pub time: f64,
    /// Of the counter-clockwise front, not normalised.
    pub normal: DVec3,
    /// The corners' weights. One is zero on an edge.
    pub weights: DVec3,
}

/// A ray in any direction.
#[derive(Clone, Copy)]
pub(crate) struct SlantedLine {
    origin: Vec3A,
    direction: Vec3A,
}

impl SlantedLine {
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        Self { origin: ray.origin.into(), direction: ray.direction.into() }
    }
}

impl Line for SlantedLine {
    #[inline(always)]
    fn origin(&self) -> DVec3 {
        self.origin.as_dvec3()
    }

    #[inline(always)]
    fn direction(&self) -> DVec3 {
        self.direction.as_dvec3()
    }

    #[inline(always)]
    fn length(&self) -> f64 {
        self.direction().length()
    }

    #[inline(always)]
    fn along(&self, vector: DVec3) -> f64 {
        self.direction().dot(vector)
    }

    #[inline(always)]
    fn twist(&self, offset: DVec3, edge: DVec3) -> f64 {
        offset.cross(self.direction()).dot(edge)
    }

    /// Two components of the cross product with the direction; the one along its longest axis adds nothing.
    fn project(&self, offset: DVec3) -> DVec2 {
        let (moment, longest) = (offset.cross(self.direction()), self.direction.abs().max_position());
        DVec2::new(moment[(longest + 1) % 3], moment[(longest + 2) % 3])
    }
}

/// A ray straight down, which gives the same results as the equal [`SlantedLine`] for less work.
#[derive(Clone, Copy)]
pub(crate) struct VerticalLine<const Z_UP: bool> {
    pub origin: Vec3,
}

impl<const Z_UP: bool> VerticalLine<Z_UP> {
    pub const UP: UpAxis = if Z_UP { UpAxis::Z } else { UpAxis::Y };

    /// Where the line stands, seen from above.
    #[inline(always)]
    pub fn horizontal(&self) -> DVec2 {
        self.project(self.origin())
    }
}

impl<const Z_UP: bool> Line for VerticalLine<Z_UP> {
    #[inline(always)]
    fn origin(&self) -> DVec3 {
        self.origin.as_dvec3()
    }

    #[inline(always)]
    fn at(&self, time: f64) -> Vec3 {
        let mut point = self.origin;
        point[Self::UP.index()] = (f64::from(point[Self::UP.index()]) - time) as f32;
        point
    }

    #[inline(always)]
    fn direction(&self) -> DVec3 {
        if Z_UP { DVec3::NEG_Z } else { DVec3::NEG_Y }
    }

    #[inline(always)]
    fn length(&self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn along(&self, vector: DVec3) -> f64 {
        -vector[Self::UP.index()]
    }

    #[inline(always)]
    fn twist(&self, offset: DVec3, edge: DVec3) -> f64 {
        let (offset, edge) = (self.project(offset), self.project(edge));
        if Z_UP { offset.perp_dot(edge) } else { edge.perp_dot(offset) }
    }

    #[inline(always)]
    fn project(&self, offset: DVec3) -> DVec2 {
        DVec2::new(offset.x, offset[Self::UP.across()])
    }
}
