//! Writes off-mesh links into a finished tile, as Detour's builder would have, so that a link costs no bake.

use super::TileData;
use super::layout::{
    BACKWARDS_FLAG, Header, OTHER_SIDE_FLAG, RecastLink, Sections, StoredConnection, StoredPolygon, WALKABLE_FLAG,
    link_room,
};

/// Detour's `DT_POLYTYPE_OFFMESH_CONNECTION`, where it stands beside the area.
pub(super) const CONNECTION_TYPE: u8 = 1 << 6;
pub(super) const INSIDE: u8 = 0xff;

impl RecastLink {
    pub fn backwards(self) -> Self {
        let [ends, other_ends] = [self.ends, self.other_ends].map(|[start, end]| [end, start]);
        Self { ends, other_ends, ..self }
    }
}

impl TileData {
    /// A copy with these links in place of its own. Those that start in the tile are stored, and those that end in it
    /// get room to be joined.
    pub fn with_links(&self, links: &[RecastLink]) -> Self {
        self.with_connections(links.iter().map(|&link| (link, 0)))
    }

    /// A copy with a bake's links. They may be wide, and each has at least one end wholly in the tile.
    pub fn with_jumps(&self, links: &[RecastLink]) -> Self {
        let bounds: [[f32; 3]; 2] = self.header().bounds;
        let starts_inside =
            |link: &RecastLink| [link.ends, link.other_ends].iter().all(|side| side_of(side[0], bounds) == INSIDE);
        let turned =
            links.iter().map(|link| if starts_inside(link) { (*link, 0) } else { (link.backwards(), BACKWARDS_FLAG) });
        self.with_connections(turned.filter(|(link, _)| starts_inside(link)).flat_map(|(link, mark)| {
            let other_side = (RecastLink { ends: link.other_ends, ..link }, mark | OTHER_SIDE_FLAG);
            [(link, mark)].into_iter().chain(link.is_wide().then_some(other_side))
        }))
    }

    /// Each link comes with further flags for its polygon.
    fn with_connections(&self, links: impl Iterator<Item = (RecastLink, u16)>) -> Self {
        let sections: Sections<'_> = self.sections();
        let mut polygons: Vec<StoredPolygon> = sections.ground_polygons().to_vec();
        let mut header = Header { link_count: link_room(&polygons), ..*sections.header };
        let last_corner: Option<&u16> = polygons.iter().flat_map(StoredPolygon::corners).max();
        let mut vertices: Vec<[f32; 3]> = sections.vertices[..=usize::from(*last_corner.unwrap_or(&0))].to_vec();
        let mut connections: Vec<StoredConnection> = Vec::new();
        for (RecastLink { ends, radius, id, area, two_way, .. }, mark) in links {
            let [start_side, end_side] = ends.map(|end| side_of(end, header.bounds));
            header.link_count += if end_side == INSIDE { 2 } else { 0 };
            if start_side == INSIDE && vertices.len() < usize::from(u16::MAX) {
                // Detour's own builder reserves two, and then drops joins when it runs out.
                header.link_count += 3;
                let (polygon, first) = (polygons.len() as u16, vertices.len() as u16);
                connections.push(StoredConnection { ends, radius, polygon, two_way: two_way as u8, end_side, id });
                vertices.extend(ends);
                polygons.push(StoredPolygon {
                    first_link: 0,
                    vertices: [first, first + 1, 0, 0, 0, 0],
                    neighbours: [0; 6],
                    flags: WALKABLE_FLAG | mark,
                    vertex_count: 2,
                    area_and_type: area as u8 | CONNECTION_TYPE,
                });
            }
        }
        (header.vertex_count, header.polygon_count) = (vertices.len() as u32, polygons.len() as u32);
        header.connection_count = connections.len() as u32;
        Self::new(&Sections {
            header: &header,
            vertices: &vertices,
            polygons: &polygons,
            connections: &connections,
            ..sections
        })
    }
}

/// Detour's number for the neighbouring tile that a point is in, counted round from +x towards +z.
fn side_of(point: [f32; 3], [low, high]: [[f32; 3]; 2]) -> u8 {
    let band = |axis: usize| usize::from(point[axis] >= low[axis]) + usize::from(point[axis] >= high[axis]);
    [[5, 6, 7], [4, INSIDE, 0], [3, 2, 1]][band(2)][band(0)]
}
