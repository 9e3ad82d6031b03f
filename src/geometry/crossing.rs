//! The one test that decides whether a ray crosses a triangle: in f64, in world space, with no fused operations.
//!
//! The SIMD kernels and the ground index only propose candidates, so every path and machine gives the same answer.
//! It is watertight as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): a vertex projects to
//! one 2D point whatever triangle it is in, and rounding can zero an edge function there but never flip its sign.

use std::hint::black_box;

use glam::{DVec2, DVec3, Vec3, Vec3A};

use super::{Hit, Ray, UpAxis};

/// The cosine between ray and normal below which a ray grazes.
const GRAZING: f64 = 1e-11;

/// A line that can be tested against triangles.
pub(crate) trait Line: Copy {
    fn origin(&self) -> DVec3;
    /// Not normalised, which would round it.
    fn direction(&self) -> DVec3;
    fn length(&self) -> f64;
    /// The dot product with the direction.
    fn along(&self, vector: DVec3) -> f64;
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
        if !surrounds(crossing.weights) {
            return None;
        }
        // Copies made here, or the compiler stores the originals before it knows that they are needed.
        let time = borderline_time(&black_box(*self), black_box(corners))?;
        Some(Crossing { time, ..crossing })
    }

    /// As `cross`, with no branch. The crossing holds if the flag is set; if it is not, only `cross` can tell.
    #[inline(always)]
    fn cross_plainly(&self, [a, b, c]: [DVec3; 3]) -> (Crossing, bool) {
        let offsets = [a - self.origin(), b - self.origin(), c - self.origin()];
        let (p, q, r) = (self.project(offsets[0]), self.project(offsets[1]), self.project(offsets[2]));
        let weights = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
        let normal = (b - a).cross(c - a);
        let time = normal.dot(offsets[0]) / self.along(normal);
        (Crossing { time, normal, weights }, surrounds(weights) & !grazes(self, normal) & (time >= 0.0))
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
        let share = crossing.weights.element_sum().recip();
        Hit {
            object,
            triangle,
            distance: self.distance(crossing),
            position: self.at(crossing.time).into(),
            normal: (crossing.normal * square.recip() * square.sqrt()).as_vec3().into(),
            u: (crossing.weights.y * share).abs() as f32,
            v: (crossing.weights.z * share).abs() as f32,
        }
    }
}

/// Whether the edge functions agree in sign; all zeros do not. A branch on each sign in turn would be unpredictable.
#[inline(always)]
fn surrounds(weights: DVec3) -> bool {
    (weights.min_element() >= 0.0) != (weights.max_element() <= 0.0)
}

#[inline(always)]
fn grazes(line: &impl Line, normal: DVec3) -> bool {
    line.along(normal) * line.along(normal)
        <= GRAZING * GRAZING * line.direction().length_squared() * normal.length_squared()
}

/// For a line that passes through a triangle but seems to start behind it, or lies almost in its plane.
#[inline(never)]
fn borderline_time(line: &impl Line, corners: [DVec3; 3]) -> Option<f64> {
    let Crossing { normal, weights, .. } = line.cross_plainly(corners).0;
    let offsets = corners.map(|corner| corner - line.origin());
    if !grazes(line, normal) {
        // An origin on the triangle, such as at one of its corners, must not fall behind it by rounding.
        return (normal.dot(offsets[0]).abs() <= 8.0 * f64::EPSILON * normal.abs().dot(offsets[0].abs()))
            .then_some(0.0);
    }
    // The plane equation is mostly rounding, so interpolate the corners' depths. A line exactly in the plane misses.
    let [p, q, r] = offsets.map(|offset| line.project(offset));
    let is_between = p.min(q).min(r).max_element() <= 0.0 && p.max(q).max(r).min_element() >= 0.0;
    let depths = DVec3::from(offsets.map(|offset| line.along(offset))) / line.direction().length_squared();
    let time = weights.dot(depths) / weights.element_sum();
    (line.along(normal) != 0.0 && is_between && time >= 0.0).then_some(time)
}

/// Where a line meets a triangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Crossing {
    /// In multiples of the line's direction.
    pub time: f64,
    /// Of the counter-clockwise front, not normalised.
    pub normal: DVec3,
    /// The corners' weights, not normalised. One is zero on an edge.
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

    /// Two components of the cross product with the direction; the one along its longest axis adds nothing.
    #[inline(always)]
    fn project(&self, offset: DVec3) -> DVec2 {
        use std::hint::select_unpredictable as select;
        let size = self.direction.abs();
        let moment = offset.cross(self.direction()).to_array();
        let first = select((size.x >= size.y) & (size.x >= size.z), 1, 0);
        let second = select((size.z > size.x) & (size.z > size.y), 1, 2);
        DVec2::new(moment[first], moment[second])
    }
}

/// A ray straight down, which gives the same results as the equal [`SlantedLine`] for less work.
#[derive(Clone, Copy)]
pub(crate) struct PlumbLine<const Z_UP: bool> {
    pub origin: Vec3,
}

impl<const Z_UP: bool> PlumbLine<Z_UP> {
    pub const UP: UpAxis = if Z_UP { UpAxis::Z } else { UpAxis::Y };

    /// Where the line stands, seen from above.
    #[inline(always)]
    pub fn horizontal(&self) -> DVec2 {
        self.project(self.origin())
    }
}

impl<const Z_UP: bool> Line for PlumbLine<Z_UP> {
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
    fn project(&self, offset: DVec3) -> DVec2 {
        DVec2::new(offset.x, offset[Self::UP.across()])
    }
}
