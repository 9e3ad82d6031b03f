//! The structs of a Detour tile, read in place.

use bytemuck::{Pod, Zeroable};

/// Detour's `DT_NAVMESH_MAGIC` and `DT_NAVMESH_VERSION`.
pub(crate) const DETOUR_FORMAT: [u32; 2] = [u32::from_be_bytes(*b"DNAV"), 7];
/// The polygon flag that a stock `dtQueryFilter` lets through.
pub(crate) const WALKABLE_FLAG: u16 = 1;
/// Marks a connection's polygon: it and the connection before are the two sides of one wide link. No tile that is handed
/// out has it.
pub(super) const OTHER_SIDE_FLAG: u16 = 0x8000;
/// Marks one that leads from its end to its start, which is in another tile. Nor is that handed out.
pub(super) const BACKWARDS_FLAG: u16 = 0x4000;
/// Marks a polygon's neighbour as being in the next tile.
pub(crate) const SEAM_FLAG: u16 = 0x8000;

/// An off-mesh link in Recast space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RecastLink {
    pub ends: [[f32; 3]; 2],
    /// The start and the end on the other side of a wide link. For any other, they are `ends`.
    pub other_ends: [[f32; 3]; 2],
    pub radius: f32,
    pub id: u32,
    pub area: u16,
    /// 0 or 1.
    pub two_way: u16,
}

/// Detour's `dtMeshHeader`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub identity: [u32; 6],
    pub polygon_count: u32,
    pub vertex_count: u32,
    pub link_count: u32,
    /// Off-mesh links are polygons too, and come after these.
    pub ground_polygon_count: u32,
    pub detail_vertex_count: u32,
    pub detail_triangle_count: u32,
    pub tree_node_count: u32,
    pub connection_count: u32,
    pub first_connection_polygon: u32,
    /// Height, radius and climb.
    pub agent: [f32; 3],
    pub bounds: [[f32; 3]; 2],
    pub tree_scale: f32,
}

/// Detour's `dtPoly`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredPolygon {
    pub first_link: u32,
    pub vertices: [u16; 6],
    /// 0 for a wall.
    pub neighbours: [u16; 6],
    pub flags: u16,
    pub vertex_count: u8,
    pub area_and_type: u8,
}

/// Detour's `dtPolyDetail`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredDetail {
    pub first_vertex: u32,
    pub first_triangle: u32,
    pub vertex_count: u8,
    pub triangle_count: u8,
    pub padding: u16,
}

/// Detour's `dtBVNode`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TreeNode {
    pub bounds: [[u16; 3]; 2],
    pub number: i32,
}

/// Detour's `dtOffMeshConnection`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredConnection {
    pub ends: [[f32; 3]; 2],
    pub radius: f32,
    pub polygon: u16,
    pub two_way: u8,
    /// The neighbouring tile that holds the end, or 255 for this one.
    pub end_side: u8,
    pub id: u32,
}

/// What lies beyond one edge of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Across {
    Wall,
    /// Another polygon of the tile.
    Polygon(usize),
    /// The next tile: 0 towards +x, 1 towards +z, 2 towards -x and 3 towards -z.
    Seam(usize),
}

/// The arrays of a tile that has no link array.
#[derive(Clone, Copy)]
pub(crate) struct Sections<'a> {
    pub header: &'a Header,
    pub vertices: &'a [[f32; 3]],
    pub polygons: &'a [StoredPolygon],
    pub details: &'a [StoredDetail],
    pub detail_vertices: &'a [[f32; 3]],
    pub triangles: &'a [[u8; 4]],
    pub tree: &'a [TreeNode],
    pub connections: &'a [StoredConnection],
}

impl Header {
    pub fn links_offset(&self) -> usize {
        size_of::<Self>()
            + self.vertex_count as usize * size_of::<[f32; 3]>()
            + self.polygon_count as usize * size_of::<StoredPolygon>()
    }

    /// A `dtLink` is a ref and eight bytes more.
    pub fn link_bytes(&self, ref_bits: u32) -> usize {
        self.link_count as usize * (ref_bits as usize / 8 + 8)
    }
}

/// How many `dtLink` some polygons can need. Detour joins a side on a seam to as many as four polygons, though its own
/// builder leaves room for three.
pub(crate) fn link_room(polygons: &[StoredPolygon]) -> u32 {
    let sides = polygons.iter().flat_map(|polygon| &polygon.neighbours[..polygon.corners().len()]);
    sides.map(|side| if side & SEAM_FLAG != 0 { 4 } else { 1 }).sum()
}

impl StoredPolygon {
    pub fn corners(&self) -> &[u16] {
        &self.vertices[..self.vertex_count.into()]
    }

    pub fn area(&self) -> u8 {
        self.area_and_type & 0x3f
    }
}

impl<'a> Sections<'a> {
    pub(super) fn new(mut bytes: &'a [u8]) -> Self {
        let header: &Header = &take(&mut bytes, 1)[0];
        let (vertices, polygons) = (take(&mut bytes, header.vertex_count), take(&mut bytes, header.polygon_count));
        let details = take(&mut bytes, header.ground_polygon_count);
        let detail_vertices = take(&mut bytes, header.detail_vertex_count);
        let triangles = take(&mut bytes, header.detail_triangle_count);
        let tree = take(&mut bytes, header.tree_node_count);
        let connections = take(&mut bytes, header.connection_count);
        Self { header, vertices, polygons, details, detail_vertices, triangles, tree, connections }
    }

    pub fn ground_polygons(&self) -> &'a [StoredPolygon] {
        &self.polygons[..self.details.len()]
    }

    /// The edges of a polygon, each as its two ends and what lies beyond. They run counter-clockwise in (x, z), which
    /// is the opposite of Detour's order.
    pub fn edges(&self, polygon: usize) -> impl Iterator<Item = ([[f32; 3]; 2], Across)> {
        let polygon: &StoredPolygon = &self.polygons[polygon];
        let count: usize = polygon.vertex_count.into();
        (0..count).rev().map(move |edge| {
            let ends = [(edge + 1) % count, edge].map(|corner| self.vertices[usize::from(polygon.vertices[corner])]);
            let across = match polygon.neighbours[edge] {
                0 => Across::Wall,
                side if side & SEAM_FLAG != 0 => Across::Seam(usize::from(side & 7) / 2),
                number => Across::Polygon(usize::from(number) - 1),
            };
            (ends, across)
        })
    }

    /// The triangles that give a polygon its heights, and which of their sides are on its outline.
    pub fn detail_triangles(&self, polygon: usize) -> impl Iterator<Item = ([[f32; 3]; 3], [bool; 3])> + use<'a> {
        let (sections, count) = (*self, usize::from(self.details[polygon].triangle_count));
        (0..count).map(move |index| sections.detail_triangle(polygon, index))
    }

    #[inline(always)]
    pub fn detail_triangle(&self, polygon: usize, index: usize) -> ([[f32; 3]; 3], [bool; 3]) {
        let (detail, polygon) = (&self.details[polygon], &self.polygons[polygon]);
        let position = |index: u8| match index.checked_sub(polygon.vertex_count) {
            None => self.vertices[usize::from(polygon.vertices[usize::from(index)])],
            Some(extra) => self.detail_vertices[detail.first_vertex as usize + usize::from(extra)],
        };
        let [a, b, c, sides] = self.triangles[detail.first_triangle as usize + index];
        ([position(a), position(b), position(c)], [sides & 1 != 0, sides & 4 != 0, sides & 16 != 0])
    }

    /// The off-mesh links that the tile holds.
    pub fn links(&self) -> impl Iterator<Item = RecastLink> {
        let polygon_of = |connection: &StoredConnection| &self.polygons[usize::from(connection.polygon)];
        self.connections.chunk_by(move |_, next| polygon_of(next).flags & OTHER_SIDE_FLAG != 0).map(move |sides| {
            let (StoredConnection { ends, radius, two_way, id, .. }, polygon) = (sides[0], polygon_of(&sides[0]));
            let (other_ends, area) = (sides[sides.len() - 1].ends, polygon.area().into());
            let link = RecastLink { ends, other_ends, radius, id, area, two_way: two_way.into() };
            if polygon.flags & BACKWARDS_FLAG != 0 { link.backwards() } else { link }
        })
    }
}

fn take<'a, T: Pod>(bytes: &mut &'a [u8], count: u32) -> &'a [T] {
    let (taken, rest) = bytes.split_at(count as usize * size_of::<T>());
    *bytes = rest;
    bytemuck::cast_slice(taken)
}
