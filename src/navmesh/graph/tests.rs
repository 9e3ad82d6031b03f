//! Tiles that a bake gives too rarely for a scene to show.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::testing::check_islands;
use super::{Navmesh, Tolerances};
use crate::navmesh::tile::layout::{Header, StoredDetail, StoredPolygon};
use crate::navmesh::tile::{Sections, TileData};
use crate::tiles::Tile;

#[test]
fn two_areas_that_share_only_an_edge_of_no_length_are_one_island_wherever_that_edge_comes() {
    // Far from the origin, the first two have rounded to one point.
    let vertices = [[4, 4], [4, 4], [1, 2], [1, 6], [7, 6], [7, 2]].map(|[x, z]| [x as f32, 0.0, z as f32]);
    let polygon = |mut corners: [u16; 4], neighbour: u16, area: u8, turns: usize| {
        let mut polygon = StoredPolygon { vertex_count: 4, area_and_type: area, ..Zeroable::zeroed() };
        corners.rotate_right(turns);
        polygon.vertices[..4].copy_from_slice(&corners);
        polygon.neighbours[turns] = neighbour;
        polygon
    };
    let origin = Tile { x: 0, y: 0 };
    for turns in 0..16 {
        let data = TileData::new(&Sections {
            header: &Header { polygon_count: 2, ground_polygon_count: 2, vertex_count: 6, ..Zeroable::zeroed() },
            vertices: &vertices,
            polygons: &[polygon([0, 1, 2, 3], 2, 1, turns % 4), polygon([1, 0, 4, 5], 1, 2, turns / 4)],
            details: &[StoredDetail::zeroed(); 2],
            detail_vertices: &[],
            triangles: &[],
            tree: &[],
            connections: &[],
        });
        let (cell_size, cell_height, radius, height, climb) = (0.25, 0.2, 0.3, 2.0, 0.4);
        let navmesh =
            Navmesh::new(Tolerances { origin, tile_width: 8.0, cell_size, cell_height, radius, height, climb });
        navmesh.set_tile(origin, Some(Arc::new(data))).unwrap();
        assert_eq!(check_islands(&navmesh.graph().unwrap()), 1, "{turns}");
    }
}
