//! How much longer a straight walk within one polygon is along the ground than in plan.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::parts::PolygonRef;
use super::snapshot::Graph;
use crate::util::maths::SameBits;

/// Ground that rises by less than this counts as level. A walk on it is at most 1% longer than in plan.
const STEEP_GRADIENT: f32 = 0.14;
/// A polygon has at most 255 triangles.
const MOST_GROUPS: usize = 64;

/// Whether a triangle that has an area in plan is steep.
pub(super) fn is_steep([a, b, c]: [Vec3; 3]) -> bool {
    let normal: Vec3 = (b - a).cross(c - a);
    normal.y != 0.0 && normal.xz().length() > STEEP_GRADIENT * normal.y.abs()
}

/// Four triangles, one in each lane.
struct Facets {
    /// The weights of two corners, each as factors of x and of z, and a constant.
    weights: [[Vec4; 3]; 2],
    gradient: [Vec4; 2],
}

impl Facets {
    #[inline(always)]
    fn new(four: &[[Vec3; 3]; 4], origin: Vec2) -> Self {
        let lanes = |corner: usize, axis: usize| {
            Vec4::new(four[0][corner][axis], four[1][corner][axis], four[2][corner][axis], four[3][corner][axis])
        };
        let side = |corner: usize| {
            (lanes(corner, 0) - lanes(0, 0), lanes(corner, 1) - lanes(0, 1), lanes(corner, 2) - lanes(0, 2))
        };
        let ((x1, y1, z1), (x2, y2, z2)) = (side(1), side(2));
        let area: Vec4 = x1 * z2 - z1 * x2;
        let has_area = area.abs().cmpgt(1e-6 * (x1 * x1 + z1 * z1).max(x2 * x2 + z2 * z2));
        let scale: Vec4 = Vec4::select(has_area, area.recip(), Vec4::ZERO);
        // No line comes to a triangle whose weights are -1 everywhere.
        let weight = |x: Vec4, z: Vec4| {
            [x, z, Vec4::select(has_area, x * (origin.x - lanes(0, 0)) + z * (origin.y - lanes(0, 2)), Vec4::NEG_ONE)]
        };
        let weights @ [second, third] = [weight(z2 * scale, -x2 * scale), weight(-z1 * scale, x1 * scale)];
        Self { weights, gradient: [second[0] * y1 + third[0] * y2, second[1] * y1 + third[1] * y2] }
    }
}

/// A polygon's triangles, made ready for many walks.
pub(crate) struct Relief {
    origin: Vec2,
    groups: ArrayVec<Facets, MOST_GROUPS>,
}

impl Relief {
    /// That of level ground.
    #[inline(always)]
    pub fn level() -> Self {
        Self { origin: Vec2::ZERO, groups: ArrayVec::new() }
    }

    #[inline(always)]
    pub fn is_level(&self) -> bool {
        self.groups.is_empty()
    }

    /// Takes a polygon's triangles, if it is steep. The points of walks are then relative to `origin`.
    #[inline(always)]
    pub fn read(&mut self, graph: &Graph, polygon: PolygonRef, origin: Vec2) {
        if graph.tile(polygon.slot).is_steep(polygon.index) {
            self.origin = origin;
            self.read_triangles(graph, polygon);
        }
    }

    fn read_triangles(&mut self, graph: &Graph, polygon: PolygonRef) {
        let (mut four, mut count) = ([[Vec3::ZERO; 3]; 4], 0);
        graph.triangles(polygon).for_each(|triangle| {
            four[count % 4] = triangle;
            count += 1;
            if count % 4 == 0 {
                self.groups.push(Facets::new(&four, self.origin));
            }
        });
        if count % 4 != 0 {
            four[count % 4..].fill([Vec3::ZERO; 3]);
            self.groups.push(Facets::new(&four, self.origin));
        }
    }

    /// The walk's length along the ground, over its length in plan.
    #[inline(always)]
    pub fn stretch(&self, from: Vec2, to: Vec2) -> f32 {
        if self.is_level() { 1.0 } else { self.mean_stretch(from, to) }
    }

    /// Each triangle counts by how much of the walk it holds. So a walk along an edge may be in two, or rounding may
    /// leave some of it in none.
    fn mean_stretch(&self, from: Vec2, to: Vec2) -> f32 {
        const SLACK: f32 = 1e-3;
        let (span, direction) = (to - from, (to - from).normalize_or_zero());
        let (mut covered, mut stretched) = (Vec4::ZERO, Vec4::ZERO);
        for Facets { weights, gradient } in &self.groups {
            let along = |[x, z, rest]: [Vec4; 3]| (x * from.x + z * from.y + rest, x * span.x + z * span.y);
            let (second, third) = (along(weights[0]), along(weights[1]));
            let first: (Vec4, Vec4) = (1.0 - second.0 - third.0, -second.1 - third.1);
            let (mut enter, mut leave) = (Vec4::ZERO, Vec4::ONE);
            for (weight, change) in [first, second, third] {
                let falls = change.cmplt(Vec4::ZERO);
                let reach: Vec4 = (weight + SLACK) / change.abs().max(Vec4::splat(1e-12));
                enter = Vec4::select(falls, enter, enter.max(-reach));
                leave = Vec4::select(falls, leave.min(reach), leave);
            }
            let (share, rise) =
                ((leave - enter).max(Vec4::ZERO), gradient[0] * direction.x + gradient[1] * direction.y);
            covered += share;
            stretched += share * (1.0 + rise * rise).sqrt();
        }
        let [covered, stretched] = [covered, stretched].map(|lanes| (lanes.x + lanes.y) + (lanes.z + lanes.w));
        if covered > 0.0 { (stretched / covered).fmax(1.0) } else { 1.0 }
    }
}
