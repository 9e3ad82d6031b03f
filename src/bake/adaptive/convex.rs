//! Merges triangles into convex polygons, by dropping the longest edges first (Hertel and Mehlhorn, 1983).

use arrayvec::ArrayVec;

use super::mesh::{NONE, SurfaceMesh, turn};

/// The half-edges round a polygon, in order.
pub(super) type Loop = ArrayVec<u32, 6>;

pub(super) fn merge_triangles(mesh: &SurfaceMesh, max_corners: usize) -> Vec<Loop> {
    let mut polygons: Vec<Loop> = Vec::new();
    let mut polygon_of_triangle = vec![NONE; mesh.areas.len()];
    let mut inner_edges: Vec<(i64, u32)> = Vec::new();
    for triangle in (0..mesh.areas.len() as u32).filter(|&triangle| mesh.areas[triangle as usize] != 0) {
        polygon_of_triangle[triangle as usize] = polygons.len() as u32;
        let edges = 3 * triangle..3 * triangle + 3;
        polygons.push(edges.clone().collect());
        let inner = edges.filter(|&edge| mesh.edge(edge).outline == NONE && edge < mesh.edge(edge).twin);
        inner_edges.extend(inner.map(|edge| (-mesh.length_squared(edge), edge)));
    }
    inner_edges.sort_unstable();
    for (_, edge) in inner_edges {
        let sides = [edge, mesh.edge(edge).twin];
        let owners = sides.map(|side| polygon_of_triangle[side as usize / 3] as usize);
        if polygons[owners[0]].len() + polygons[owners[1]].len() - 2 > max_corners {
            continue;
        }
        // Each polygon's other edges, from the one after the shared edge.
        let [a, b]: [Loop; 2] = [0, 1].map(|side| {
            let edges = polygons[owners[side]].iter().copied();
            edges.clone().cycle().skip_while(|&edge| edge != sides[side]).skip(1).take(edges.len() - 1).collect()
        });
        let is_convex = |before: &Loop, after: &Loop| {
            turn(mesh.start(before[before.len() - 1]), mesh.start(after[0]), mesh.end(after[0])) > 0
        };
        if is_convex(&a, &b) && is_convex(&b, &a) {
            b.iter().for_each(|&edge| polygon_of_triangle[edge as usize / 3] = owners[0] as u32);
            polygons[owners[1]].clear();
            polygons[owners[0]] = a.into_iter().chain(b).collect();
        }
    }
    polygons.retain(|polygon| !polygon.is_empty());
    polygons
}
