//! A tile's polygons and their height detail, in the arrays that Detour builds a tile from.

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

    /// The count of corners in all the polygons.
    pub(super) fn corner_count(&self) -> usize {
        let polygons = self.indices.chunks_exact(2 * self.max_corners);
        polygons.map(|polygon| polygon[..self.max_corners].iter().filter(|&&vertex| vertex != NO_INDEX).count()).sum()
    }
}
