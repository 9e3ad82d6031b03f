//! Writes a tile's polygons in Detour's format.

use glam::{U16Vec3, Vec3};

use super::polygon_mesh::{Neighbour, Polygon, PolygonMesh};
use crate::error::{Error, Result};
use crate::navmesh::AgentSettings;
use crate::navmesh::tile::layout::{
    DETOUR_FORMAT, Header, SEAM_FLAG, StoredDetail, StoredPolygon, TreeNode, WALKABLE_FLAG, link_room,
};
use crate::navmesh::tile::{Sections, TileData};
use crate::tiles::Tile;
use crate::util::maths::SameBits;

/// Vertices that the height detail adds to one tile. Detour counts them in 16 bits.
const MAX_DETAIL_VERTICES: usize = 65_535;
/// The steps across a tile's bounds in its search tree. Detour adds to them, and holds the result in 16 bits.
const MAX_TREE_STEPS: f32 = 65_000.0;

/// There must be polygons.
pub(super) fn write(tile: Tile, mesh: &PolygonMesh, agent: &AgentSettings) -> Result<TileData> {
    let (details, detail_vertices) = details(mesh)?;
    let bounds @ [low, high] = bounds(tile, mesh, agent);
    let tree_scale: f32 = agent.grid.cell_size.recip().fmin(MAX_TREE_STEPS / (high - low).max_element());
    let tree: Vec<TreeNode> = tree(mesh, low, tree_scale);
    let polygons: Vec<StoredPolygon> = mesh.polygons.iter().map(stored_polygon).collect();
    let header = Header {
        identity: [DETOUR_FORMAT[0], DETOUR_FORMAT[1], tile.x.cast_unsigned(), tile.y.cast_unsigned(), 0, 0],
        polygon_count: polygons.len() as u32,
        vertex_count: mesh.vertices.len() as u32,
        link_count: link_room(&polygons),
        ground_polygon_count: polygons.len() as u32,
        detail_vertex_count: detail_vertices.len() as u32,
        detail_triangle_count: mesh.detail.triangles.len() as u32,
        tree_node_count: tree.len() as u32,
        connection_count: 0,
        first_connection_polygon: polygons.len() as u32,
        agent: [agent.height, agent.radius, agent.join_height()],
        bounds: bounds.map(Into::into),
        tree_scale,
    };
    Ok(TileData::new(&Sections {
        header: &header,
        vertices: &mesh.vertices,
        polygons: &polygons,
        details: &details,
        detail_vertices: &detail_vertices,
        triangles: &mesh.detail.triangles,
        tree: &tree,
        connections: &[],
    }))
}

/// They follow the navmesh and not the geometry, or a fan overhead would change the bytes as it turned.
fn bounds(tile: Tile, mesh: &PolygonMesh, agent: &AgentSettings) -> [Vec3; 2] {
    let heights = || mesh.detail.vertices.iter().map(|vertex| vertex[1]);
    // Detour pulls a query's box into the bounds. With this gap, one from far above or below still finds nothing.
    let (low, high) = (heights().fold(f32::MAX, f32::fmin), heights().fold(f32::MIN, f32::fmax));
    let gap: f32 = 4.0 * agent.grid.cell_size.fmax((high - low) / MAX_TREE_STEPS);
    let side = |tile: i32| (f64::from(tile) * agent.grid.tile_width()) as f32;
    [(0, low - gap), (1, high + gap)].map(|(step, height)| Vec3::new(side(tile.x + step), height, side(tile.y + step)))
}

fn stored_polygon(Polygon { sides, area }: &Polygon) -> StoredPolygon {
    let (mut vertices, mut neighbours) = ([0; 6], [0; 6]);
    for (index, &(vertex, beyond)) in sides.iter().enumerate() {
        vertices[index] = vertex;
        neighbours[index] = match beyond {
            Neighbour::Wall => 0,
            Neighbour::Polygon(polygon) => polygon + 1,
            // Detour counts eight directions, from +x towards +z.
            Neighbour::Tile(side) => SEAM_FLAG | [4, 2, 0, 6][usize::from(side)],
        };
    }
    let vertex_count = sides.len() as u8;
    StoredPolygon { first_link: 0, vertices, neighbours, flags: WALKABLE_FLAG, vertex_count, area_and_type: *area }
}

/// Detour takes a polygon's corners from the polygon, so only the other vertices of its detail are stored.
fn details(PolygonMesh { polygons, detail, .. }: &PolygonMesh) -> Result<(Vec<StoredDetail>, Vec<[f32; 3]>)> {
    let (mut details, mut vertices) = (Vec::with_capacity(polygons.len()), Vec::new());
    for (polygon, &[first, count, first_triangle, triangle_count]) in polygons.iter().zip(&detail.parts) {
        let own: &[[f32; 3]] = &detail.vertices[first as usize..][polygon.sides.len()..count as usize];
        details.push(StoredDetail {
            first_vertex: vertices.len() as u32,
            first_triangle,
            vertex_count: own.len() as u8,
            triangle_count: triangle_count as u8,
            padding: 0,
        });
        vertices.extend_from_slice(own);
    }
    if vertices.len() > MAX_DETAIL_VERTICES {
        let cause = format!("its height detail has more than {MAX_DETAIL_VERTICES} vertices: raise detail_max_error");
        return Err(Error::limit(cause));
    }
    Ok((details, vertices))
}

/// The search tree, with each node before its children.
fn tree(PolygonMesh { detail, .. }: &PolygonMesh, origin: Vec3, scale: f32) -> Vec<TreeNode> {
    let leaf = |(number, &[first, count, ..]): (i32, &[u32; 4])| {
        let vertices = detail.vertices[first as usize..][..count as usize].iter().map(|&vertex| Vec3::from(vertex));
        let corners = vertices.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        TreeNode { bounds: corners.map(|corner| ((corner - origin) * scale).as_u16vec3().into()), number }
    };
    let mut leaves: Vec<TreeNode> = (0..).zip(&detail.parts).map(leaf).collect();
    let mut nodes: Vec<TreeNode> = Vec::with_capacity(2 * leaves.len());
    add_subtree(&mut leaves, &mut nodes);
    // The format has one node more than the tree needs. This one meets no query.
    nodes.push(TreeNode { bounds: [[u16::MAX; 3], [0; 3]], number: -1 });
    nodes
}

/// Splits at the median along the longest axis.
fn add_subtree(leaves: &mut [TreeNode], nodes: &mut Vec<TreeNode>) {
    if let [leaf] = *leaves {
        return nodes.push(leaf);
    }
    let boxes = leaves.iter().map(|leaf| leaf.bounds.map(U16Vec3::from));
    let [low, high] = boxes.fold([U16Vec3::MAX, U16Vec3::MIN], |[low, high], [min, max]| [low.min(min), high.max(max)]);
    // An inner node holds minus the count of nodes to skip if a query misses it.
    nodes.push(TreeNode { bounds: [low.into(), high.into()], number: 1 - 2 * leaves.len() as i32 });
    let (axis, half): (usize, usize) = ((high - low).max_position(), leaves.len() / 2);
    leaves.select_nth_unstable_by_key(half, |leaf| (leaf.bounds[0][axis], leaf.number));
    let (first, second) = leaves.split_at_mut(half);
    add_subtree(first, nodes);
    add_subtree(second, nodes);
}
