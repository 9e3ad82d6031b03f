//! A tile's polygons and their height detail, in the arrays that Detour builds a tile from.

use glam::{DVec2, Vec3, Vec3Swizzles};

/// Ends a polygon that has fewer than the most corners, and stands for the neighbour beyond a wall.
pub(super) const NO_INDEX: u16 = u16::MAX;
/// Marks a polygon's neighbour as being in the next tile.
const NEXT_TILE: u16 = 0x8000;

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

/// Polygons are convex, and counter-clockwise from above.
#[derive(Default)]
pub(crate) struct PolygonMesh {
    pub vertices: Vec<[f32; 3]>,
    /// For each polygon, `max_corners` vertices and then as many neighbours.
    pub(super) indices: Vec<u16>,
    pub(super) areas: Vec<u8>,
    pub(super) max_corners: usize,
    pub detail: DetailMesh,
}

impl PolygonMesh {
    pub fn new(max_corners: usize, detail: DetailMesh) -> Self {
        Self { max_corners, detail, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.areas.is_empty()
    }

    /// Each side is given by the vertex that it starts at.
    pub fn add_polygon(&mut self, sides: &[(u16, Neighbour)], area: u8) {
        let first = self.indices.len();
        self.indices.resize(first + 2 * self.max_corners, NO_INDEX);
        for (index, &(vertex, neighbour)) in (first..).zip(sides) {
            self.indices[index] = vertex;
            self.indices[index + self.max_corners] = match neighbour {
                Neighbour::Wall => NO_INDEX,
                Neighbour::Polygon(polygon) => polygon,
                Neighbour::Tile(side) => NEXT_TILE | side,
            };
        }
        self.areas.push(area);
    }

    /// Moves every vertex, those of the height detail included.
    pub fn place(&mut self, place: impl Fn([f32; 3]) -> [f32; 3]) {
        self.vertices.iter_mut().chain(&mut self.detail.vertices).for_each(|vertex| *vertex = place(*vertex));
    }

    /// Each side that is a wall or on the tile's border, with its polygon.
    pub fn rim(&self) -> impl Iterator<Item = (usize, [[f32; 3]; 2])> {
        (0..self.areas.len()).flat_map(move |polygon| {
            let (corners, neighbours) = self.indices[2 * self.max_corners * polygon..].split_at(self.max_corners);
            let count = corners.iter().take_while(|&&vertex| vertex != NO_INDEX).count();
            let ends = move |side: usize| [side, (side + 1) % count].map(|at| self.vertices[usize::from(corners[at])]);
            (0..count).filter(move |&side| neighbours[side] >= NEXT_TILE).map(move |side| (polygon, ends(side)))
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
                weights[0].min(weights[1]).min(weights[2]) / whole,
                (weights[0] * a.y + weights[1] * b.y + weights[2] * c.y) / whole,
            )
        });
        let first = (f64::NEG_INFINITY, self.detail.vertices[first_vertex][1].into());
        heights.fold(first, |best, next| if next.0 > best.0 && next.1.is_finite() { next } else { best }).1
    }

    /// The count of corners in all the polygons.
    pub(super) fn corner_count(&self) -> usize {
        let polygons = self.indices.chunks_exact(2 * self.max_corners);
        polygons.map(|polygon| polygon[..self.max_corners].iter().filter(|&&vertex| vertex != NO_INDEX).count()).sum()
    }
}
