//! A tile as saved data, and the checks that stand between any bytes and those who index a tile: the graph, and a
//! host's own Detour.

use bytemuck::cast_slice;
use glam::Vec3;

use super::TileData;
use super::layout::{
    DETOUR_FORMAT, Header, SEAM_FLAG, Sections, StoredConnection, StoredDetail, StoredPolygon, TreeNode,
};
use super::links::{CONNECTION_TYPE, INSIDE};
use crate::error::Result;
use crate::saved::{Reader, Writer, require};
use crate::tiles::{Grid, Tile};
use crate::util::maths::SameBits;

/// No bake gives more, and the host's links still fit in 16-bit indices beside them.
const MAX_VERTICES: u32 = 49_152;
const MAX_CONNECTIONS: u32 = 8192;
/// The largest coordinate in world space, times the largest `recast_scale`, with room to spare.
const MAX_MAGNITUDE: f32 = 1e18;
const MAX_TILE_COORDINATE: u32 = 1 << 30;

impl TileData {
    pub fn save(&self, writer: &mut Writer<'_>) {
        writer.put(self.0.len() as u32);
        writer.put_all(&self.0);
    }

    pub fn load(reader: &mut Reader<'_>) -> Result<Self> {
        let data = Self(reader.take_list::<u32>()?.to_vec()?.into());
        data.check().map(|()| data)
    }

    pub fn tile(&self) -> Tile {
        let [_, _, x, y, ..] = self.sections().header.identity;
        Tile { x: x.cast_signed(), y: y.cast_signed() }
    }

    /// Whether its bounds in plan are those that the grid gives its position.
    pub fn lies_on(&self, grid: Grid) -> bool {
        let (Tile { x, y }, [low, high]) = (self.tile(), self.sections().header.bounds);
        let sides = |at: i32| [at, at + 1].map(|at| (f64::from(at) * grid.tile_width()) as f32);
        [[low[0], high[0]], [low[2], high[2]]] == [x, y].map(sides)
    }

    /// Every tile that a bake gives must pass.
    pub fn check(&self) -> Result<()> {
        let bytes: &[u8] = cast_slice(&self.0);
        require(bytes.len() >= size_of::<Header>(), "a tile has no header")?;
        let header: &Header = bytemuck::from_bytes(&bytes[..size_of::<Header>()]);
        require(is_sound_header(header), "a tile has a false header")?;
        require(size_of_tile(header) == bytes.len() as u64, "a tile's counts do not add up to its size")?;
        let sections: Sections<'_> = self.sections();
        let polygons = sections.polygons.iter().zip(sections.details).enumerate();
        require(
            are_in_range(sections.vertices) && are_in_range(sections.detail_vertices),
            "a tile's vertex is out of range",
        )?;
        for (index, (polygon, detail)) in polygons {
            require(sections.is_sound_polygon(index, polygon), "a tile has a false polygon")?;
            require(sections.is_sound_detail(polygon, detail), "a tile has false height detail")?;
        }
        require(sections.has_sound_tree(), "a tile has a false tree")?;
        let mut connections = sections.connections.iter().enumerate();
        require(connections.all(|(index, link)| sections.is_sound_connection(index, link)), "a tile has a false link")?;
        // Joining a link takes time by its width.
        let [low, high] = header.bounds;
        let is_narrow = |[first, last]: [[f32; 3]; 2]| {
            [0, 2].iter().all(|&at| (last[at] - first[at]).abs() <= 4.0 * (high[0] - low[0]))
        };
        let mut ends = sections.links().flat_map(|link| [0, 1].map(|end| [link.ends[end], link.other_ends[end]]));
        require(ends.all(is_narrow), "a tile has a link that is too wide")
    }
}

fn are_in_range(points: &[[f32; 3]]) -> bool {
    points.as_flattened().iter().fold(true, |all, coordinate| all & (coordinate.abs() <= MAX_MAGNITUDE))
}

fn is_sound_header(header: &Header) -> bool {
    let ([magic, version, x, y, layer, user], ground) = (header.identity, header.ground_polygon_count);
    let [low, high] = header.bounds.map(Vec3::from);
    ([magic, version] == DETOUR_FORMAT && [layer, user] == [0; 2])
        && [x, y].iter().all(|at| at.cast_signed().unsigned_abs() <= MAX_TILE_COORDINATE)
        && (1..u32::from(SEAM_FLAG)).contains(&ground)
        && (header.vertex_count <= MAX_VERTICES && header.connection_count <= MAX_CONNECTIONS)
        && header.polygon_count == ground + header.connection_count
        && (header.first_connection_polygon == ground && header.tree_node_count == 2 * ground)
        // An edge has room for up to four of Detour's links, and a connection for five.
        && (3 * ground..=24 * ground + 5 * (MAX_CONNECTIONS + 1)).contains(&header.link_count)
        && (are_in_range(&header.bounds) && low.cmple(high).all())
        && header.agent.iter().chain([&header.tree_scale]).all(|size| (0.0..=MAX_MAGNITUDE).contains(size))
}

fn size_of_tile(header: &Header) -> u64 {
    let arrays: [(u32, usize); 8] = [
        (1, size_of::<Header>()),
        (header.vertex_count, size_of::<[f32; 3]>()),
        (header.polygon_count, size_of::<StoredPolygon>()),
        (header.ground_polygon_count, size_of::<StoredDetail>()),
        (header.detail_vertex_count, size_of::<[f32; 3]>()),
        (header.detail_triangle_count, size_of::<[u8; 4]>()),
        (header.tree_node_count, size_of::<TreeNode>()),
        (header.connection_count, size_of::<StoredConnection>()),
    ];
    arrays.iter().map(|&(count, size)| u64::from(count) * size as u64).sum()
}

impl Sections<'_> {
    /// Whether a point is within so many of the tile's widths of it, in plan.
    fn is_near(&self, point: [f32; 3], widths: f32) -> bool {
        let [low, high] = self.header.bounds;
        let margin: f32 = widths * (high[0] - low[0]).fmax(high[2] - low[2]);
        [0, 2].into_iter().all(|axis| (low[axis] - margin..=high[axis] + margin).contains(&point[axis]))
    }

    fn is_sound_polygon(&self, index: usize, polygon: &StoredPolygon) -> bool {
        let count: usize = polygon.vertex_count.into();
        let is_sound_corner =
            |&vertex: &u16| self.vertices.get(usize::from(vertex)).is_some_and(|&at| self.is_near(at, 1.0));
        let leads_back = |other: &StoredPolygon| {
            other.neighbours.iter().take(other.vertex_count.into()).any(|&back| usize::from(back) == index + 1)
        };
        let is_sound_side = |&side: &u16| match side {
            0 => true,
            _ if side & SEAM_FLAG != 0 => side & !6 == SEAM_FLAG,
            _ => self.ground_polygons().get(usize::from(side) - 1).is_some_and(leads_back),
        };
        ((3..=6).contains(&count) && (1..CONNECTION_TYPE).contains(&polygon.area_and_type))
            && polygon.vertices[..count].iter().all(is_sound_corner)
            && polygon.neighbours[..count].iter().all(is_sound_side)
    }

    fn is_sound_detail(&self, polygon: &StoredPolygon, detail: &StoredDetail) -> bool {
        fn part<T>(all: &[T], first: u32, count: u8) -> Option<&[T]> {
            all.get(first as usize..)?.get(..count.into())
        }
        let vertices: Option<&[[f32; 3]]> = part(self.detail_vertices, detail.first_vertex, detail.vertex_count);
        let triangles: Option<&[[u8; 4]]> = part(self.triangles, detail.first_triangle, detail.triangle_count);
        let corners: usize = usize::from(polygon.vertex_count) + usize::from(detail.vertex_count);
        vertices.is_some_and(|vertices| vertices.iter().all(|&vertex| self.is_near(vertex, 1.0)))
            && triangles.is_some_and(|all| all.iter().all(|&[a, b, c, _]| usize::from(a.max(b).max(c)) < corners))
    }

    /// A node names a polygon, or else says how many nodes to skip, as a negative number.
    fn has_sound_tree(&self) -> bool {
        self.tree.iter().enumerate().all(|(index, node)| {
            let number: usize = node.number.unsigned_abs() as usize;
            if node.number >= 0 { number < self.details.len() } else { number <= self.tree.len() - index }
        })
    }

    fn is_sound_connection(&self, index: usize, connection: &StoredConnection) -> bool {
        let &StoredConnection { ends, radius, polygon: number, two_way, end_side, id: _ } = connection;
        let polygon: &StoredPolygon = &self.polygons[self.details.len() + index];
        (usize::from(number) == self.details.len() + index && two_way <= 1 && (end_side < 8 || end_side == INSIDE))
            && (are_in_range(&ends) && self.is_near(ends[0], 1.0) && (0.0..=MAX_MAGNITUDE).contains(&radius))
            && (polygon.vertex_count == 2 && polygon.area() != 0)
            && (polygon.area_and_type == CONNECTION_TYPE | polygon.area() && polygon.neighbours == [0; 6])
            && polygon.vertices[..2].iter().all(|&vertex| usize::from(vertex) < self.vertices.len())
    }
}
