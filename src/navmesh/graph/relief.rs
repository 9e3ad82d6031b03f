//! How much longer a straight walk within one polygon is along the ground than in plan.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::baked_tile::Bounds;
use super::parts::PolygonRef;
use super::snapshot::Graph;
use crate::navmesh::tile::Sections;
use crate::util::maths::SameBits;

/// Ground that rises by less than this counts as level. A walk on it is at most 1% longer than in plan.
const STEEP_GRADIENT: f32 = 0.14;

/// Whether a triangle that has an area in plan is steep.
fn is_steep([a, b, c]: [Vec3; 3]) -> bool {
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

/// The triangles of a tile's steep polygons, made ready for many walks. Each polygon's are relative to its box's low corner.
pub(super) struct Slopes {
    /// Each polygon's first group, and then the count of groups.
    starts: Box<[u32]>,
    groups: Box<[Facets]>,
}

impl Slopes {
    /// Takes each polygon's number in the bytes, and its box.
    pub fn new(sections: &Sections<'_>, stored_index: &[u16], bounds: &[Bounds]) -> Self {
        let (mut starts, mut groups) = (vec![0_u32], Vec::<Facets>::new());
        for (&polygon, Bounds { min, .. }) in stored_index.iter().zip(bounds) {
            let triangles = || sections.detail_triangles(polygon.into()).map(|(corners, _)| corners.map(Vec3::from));
            if triangles().any(is_steep) {
                let mut rest = triangles().peekable();
                while rest.peek().is_some() {
                    groups.push(Facets::new(&std::array::from_fn(|_| rest.next().unwrap_or_default()), min.xz()));
                }
            }
            starts.push(groups.len() as u32);
        }
        Self { starts: starts.into(), groups: groups.into() }
    }

    #[inline(always)]
    fn of(&self, polygon: u16) -> &[Facets] {
        &self.groups[self.starts[usize::from(polygon)] as usize..self.starts[usize::from(polygon) + 1] as usize]
    }

    /// Whether a polygon has a slope that makes a walk longer.
    pub fn is_steep(&self, polygon: u16) -> bool {
        !self.of(polygon).is_empty()
    }

    /// Those of a steep polygon's triangles that hold a point, give or take rounding.
    #[inline(always)]
    pub fn triangles_at(&self, polygon: u16, point: Vec2) -> impl Iterator<Item = usize> {
        const SLACK: f32 = 1e-4;
        self.of(polygon).iter().enumerate().flat_map(move |(group, Facets { weights, .. })| {
            let [second, third] = weights.map(|[x, z, rest]| x * point.x + z * point.y + rest);
            let lanes: u32 = second.min(third).min(1.0 - second - third).cmpge(Vec4::splat(-SLACK)).bitmask();
            let without_first = |&lanes: &u32| Some(lanes & (lanes - 1)).filter(|&rest| rest != 0);
            std::iter::successors(Some(lanes).filter(|&lanes| lanes != 0), without_first)
                .map(move |lanes| 4 * group + lanes.trailing_zeros() as usize)
        })
    }

    pub fn steep_count(&self) -> usize {
        self.starts.windows(2).filter(|range| range[0] != range[1]).count()
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.groups)
    }
}

/// One polygon's slopes.
pub(crate) struct Relief<'a> {
    /// Where the origin of the walks is for `groups`.
    origin: Vec2,
    groups: &'a [Facets],
}

impl<'a> Relief<'a> {
    pub const LEVEL: Self = Self { origin: Vec2::ZERO, groups: &[] };

    /// The points of walks are relative to `origin`.
    #[inline(always)]
    pub fn of(graph: &'a Graph, polygon: PolygonRef, origin: Vec2) -> Self {
        let tile = graph.tile(polygon.slot);
        if !tile.is_steep(polygon.index) {
            return Self::LEVEL;
        }
        let corner = tile.bounds[usize::from(polygon.index)].min.xz().as_dvec2() + tile.reframing.offset;
        Self { origin: (origin.as_dvec2() - corner).as_vec2(), groups: tile.baked.slopes.of(polygon.index) }
    }

    #[inline(always)]
    pub fn is_level(&self) -> bool {
        self.groups.is_empty()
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
        let (from, span, direction) = (from + self.origin, to - from, (to - from).normalize_or_zero());
        let (mut covered, mut stretched) = (Vec4::ZERO, Vec4::ZERO);
        for Facets { weights, gradient } in self.groups {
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
