//! The welded navmesh as Godot's own.

use godot::classes::{NavigationMesh, NavigationServer3D};
use godot::prelude::*;
use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxHashMap;
use underfoot::WeldedMesh;

use crate::convert::turned_over;

pub fn to_navigation_mesh(welded: WeldedMesh, map: Rid) -> Gd<NavigationMesh> {
    let (server, mut mesh) = (NavigationServer3D::singleton(), NavigationMesh::new_gd());
    let (size, height) = (server.map_get_cell_size(map), server.map_get_cell_height(map));
    let cell: Vector3 = Vector3::new(size, height, size) * server.map_get_merge_rasterizer_cell_scale(map);
    let (vertices, triangles) = merged_by_cell(welded, cell);
    mesh.set_cell_size(size);
    mesh.set_cell_height(height);
    mesh.set_vertices(&vertices.as_slice().into());
    fans(&vertices, &triangles, height).into_iter().for_each(|fan| mesh.add_polygon(&fan.into()));
    mesh
}

/// A map takes the vertices in one cell of a fine grid for the same, and then parts the triangles that have too many
/// neighbours. So those vertices are made one here, and the triangles that collapse are dropped.
fn merged_by_cell(WeldedMesh { positions, triangles, .. }: WeldedMesh, cell: Vector3) -> (Vec<Vector3>, Vec<[i32; 3]>) {
    let mut vertices: IndexMap<Vector3i, Vector3> = IndexMap::new();
    let mut polygons: IndexMap<[i32; 3], [i32; 3]> = IndexMap::new();
    for triangle in triangles {
        let corners: [i32; 3] = turned_over(triangle).map(|index| {
            let position = Vector3::from_array(positions[index as usize]);
            let entry = vertices.entry((position / cell).floor().to_vector3i());
            let index = entry.index() as i32;
            entry.or_insert(position);
            index
        });
        let mut sorted: [i32; 3] = corners;
        sorted.sort_unstable();
        match polygons.entry(sorted) {
            _ if sorted[0] == sorted[1] || sorted[1] == sorted[2] => {}
            // Two have been folded on to each other.
            Entry::Occupied(entry) => _ = entry.swap_remove(),
            Entry::Vacant(entry) => _ = entry.insert(corners),
        }
    }
    (vertices.into_values().collect(), polygons.into_values().collect())
}

/// Godot's search gives up after 4,096 polygons. So triangles round a vertex are joined into convex polygons, as far as they
/// are within `tolerance` of the first one's plane.
fn fans(vertices: &[Vector3], triangles: &[[i32; 3]], tolerance: f32) -> Vec<Vec<i32>> {
    let turns = |[a, b, c]: [i32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
    let normal = |corners: [i32; 3]| {
        let [a, b, c] = corners.map(|index| vertices[index as usize]);
        (c - a).cross(b - a)
    };
    // The third corner of the triangle beside each edge, while that is in no fan.
    let mut free: FxHashMap<[i32; 2], i32> =
        triangles.iter().copied().flat_map(turns).map(|[a, b, c]| ([a, b], c)).collect();
    let mut fans: Vec<Vec<i32>> = Vec::new();
    for &triangle in triangles {
        if free.get(&[triangle[0], triangle[1]]) != Some(&triangle[2]) {
            continue;
        }
        let grow = |first @ [apex, second, _]: [i32; 3]| {
            let (mut fan, plane) = (first.to_vec(), normal(first).normalized_or_zero());
            while let [.., before, last] = fan[..]
                && let Some(&next) = free.get(&[apex, last])
                && [[before, last, next], [last, next, apex], [next, apex, second]]
                    .iter()
                    .all(|&bend| normal(bend).y > 0.0)
                && plane.dot(vertices[next as usize] - vertices[apex as usize]).abs() <= tolerance
            {
                fan.push(next);
            }
            fan
        };
        let fan: Vec<i32> = turns(triangle).map(grow).into_iter().max_by_key(Vec::len).unwrap_or_default();
        for [a, b, _] in fan[1..].windows(2).flat_map(|edge| turns([fan[0], edge[0], edge[1]])) {
            free.remove(&[a, b]);
        }
        fans.push(fan);
    }
    fans
}
