//! A tile's polygons and their height detail, as a baker gives them.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec3, Vec3Swizzles};

use crate::util::maths::SameBits;

/// Vertices in all the polygons of one tile. This keeps its polygons and edges within Detour's 16-bit indices.
pub(super) const MAX_TILE_VERTICES: usize = 32_000;

/// The triangles that give each polygon its heights.
#[derive(Default)]
pub(crate) struct DetailMesh {
    /// For each polygon: its first vertex, its count of vertices, its first triangle and its count of triangles.
    pub parts: Vec<[u32; 4]>,
    /// A polygon's vertices start with its corners.
    pub vertices: Vec<[f32; 3]>,
    /// Three of the polygon's vertices, then two bits for each side: 1 where it is on the polygon's outline.
    pub triangles: Vec<[u8; 4]>,
}

/// What is beyond a polygon's side.
#[derive(Clone, Copy)]
pub(crate) enum Neighbour {
    Wall,
    Polygon(u16),
    /// The next tile towards -x, +z, +x or -z, for 0 to 3.
    Tile(u16),
}

/// Convex, and counter-clockwise from above.
pub(crate) struct Polygon {
    /// Each side is given by the vertex that it starts at.
    pub sides: ArrayVec<(u16, Neighbour), 6>,
    pub area: u8,
}

#[derive(Default)]
pub(crate) struct PolygonMesh {
    pub vertices: Vec<[f32; 3]>,
    pub polygons: Vec<Polygon>,
    pub detail: DetailMesh,
}

impl PolygonMesh {
    pub fn add_polygon(&mut self, sides: ArrayVec<(u16, Neighbour), 6>, area: u8) {
        self.polygons.push(Polygon { sides, area });
    }

    /// Moves every vertex, those of the height detail included.
    pub fn place(&mut self, place: impl Fn([f32; 3]) -> [f32; 3]) {
        self.vertices.iter_mut().chain(&mut self.detail.vertices).for_each(|vertex| *vertex = place(*vertex));
    }

    /// Each side that is a wall or on the tile's border, with its polygon.
    #[cfg(test)]
    pub fn rim(&self) -> impl Iterator<Item = (usize, [[f32; 3]; 2])> {
        self.polygons.iter().enumerate().flat_map(move |(polygon, Polygon { sides, .. })| {
            let ends =
                move |side: usize| [side, (side + 1) % sides.len()].map(|at| self.vertices[usize::from(sides[at].0)]);
            let rim = (0..sides.len()).filter(|&side| !matches!(sides[side].1, Neighbour::Polygon(_)));
            rim.map(move |side| (polygon, ends(side)))
        })
    }

    /// The height of a polygon's detail over a point, from the triangle that the point is deepest in.
    pub fn height(&self, polygon: usize, point: DVec2) -> f64 {
        let [first_vertex, _, first_triangle, count] = self.detail.parts[polygon].map(|number| number as usize);
        let heights = self.detail.triangles[first_triangle..][..count].iter().map(|&[a, b, c, _]| {
            let [a, b, c] =
                [a, b, c].map(|at| Vec3::from(self.detail.vertices[first_vertex + usize::from(at)]).as_dvec3());
            let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (to.xz() - point).perp_dot(from.xz() - point));
            let whole: f64 = weights.iter().sum();
            (
                weights[0].fmin(weights[1]).fmin(weights[2]) / whole,
                (weights[0] * a.y + weights[1] * b.y + weights[2] * c.y) / whole,
            )
        });
        let first = (f64::NEG_INFINITY, self.detail.vertices[first_vertex][1].into());
        heights.fold(first, |best, next| if next.0 > best.0 && next.1.is_finite() { next } else { best }).1
    }
}
