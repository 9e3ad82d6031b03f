//! Turns the simplified mesh into a tile's polygons and their height detail.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::convex::{Loop, merge_triangles};
use super::detail::DetailBuilder;
use super::field::Field;
use super::ground::Anchor;
use super::mesh::{LATTICE, NONE, SurfaceMesh, next, previous};
use super::refine::{halve, height_of, step_to};
use super::settings::AdaptiveSettings;
use super::simplify::tile_side;
use crate::bake::polygon_mesh::{DetailMesh, MAX_TILE_VERTICES, Neighbour, PolygonMesh};
use crate::error::{Error, Result};

/// A polygon with no side this many cells long stays whole, however rough its ground.
const MIN_SPLIT_LENGTH: i64 = 24;
/// Each round halves the polygons that are still too rough, so this many are enough for the largest tile.
const MAX_SPLIT_ROUNDS: usize = 24;

/// Positions are in cells from the field's corner, with heights in Recast units.
pub(super) fn build(mut mesh: SurfaceMesh, field: &Field, settings: &AdaptiveSettings) -> Result<PolygonMesh> {
    let mut builder = DetailBuilder::new(field, settings);
    let mut round = 0;
    loop {
        let mut polygons = merge_triangles(&mesh, settings.max_corners);
        if polygons.len() > MAX_TILE_VERTICES {
            return Err(too_many_vertices());
        }
        // Detour's polygons turn the other way, so each side runs from its half-edge's end to its start.
        polygons.iter_mut().for_each(|polygon| polygon.reverse());
        let (mut detail, mut too_rough) = (DetailMesh::default(), Vec::<u32>::new());
        for polygon in &polygons {
            let corners: ArrayVec<(Vec3, Anchor), 6> = polygon
                .iter()
                .map(|&edge| (position(&mesh, next(edge), field, settings), mesh.origin(next(edge)).anchor))
                .collect();
            if !builder.build(&corners) {
                too_rough.extend(polygon.iter().map(|edge| edge / 3));
            }
            builder.triangulation.append_to(&mut detail);
        }
        round += 1;
        if round > MAX_SPLIT_ROUNDS || !split_triangles(&mut mesh, too_rough, field) {
            return index(&mesh, &polygons, detail, field, settings);
        }
    }
}

fn too_many_vertices() -> Error {
    Error::limit(format!("its polygons have more than {MAX_TILE_VERTICES} vertices"))
}

fn position(mesh: &SurfaceMesh, edge: u32, field: &Field, settings: &AdaptiveSettings) -> Vec3 {
    let (vertex, plan) = (mesh.origin(edge), mesh.origin(edge).in_cells());
    // Both tiles at a seam take its height from the cell after it, so that they meet even where a step lies along it.
    let is_on_far_seam: bool = vertex.position.y == (settings.border + settings.size) * LATTICE;
    let vertex = if is_on_far_seam { step_to(vertex, vertex.position, field) } else { *vertex };
    Vec3::new(plan.x, height_of(&vertex, field), plan.y)
}

/// Halves the longest side of each triangle, and gives whether there was any to halve.
fn split_triangles(mesh: &mut SurfaceMesh, mut triangles: Vec<u32>, field: &Field) -> bool {
    triangles.sort_unstable();
    triangles.dedup();
    let mut any = false;
    for edge in triangles.into_iter().map(|triangle| 3 * triangle) {
        let (length_squared, longest) = [next(edge), previous(edge)]
            .into_iter()
            .fold((mesh.length_squared(edge), edge), |longest, edge| longest.max((mesh.length_squared(edge), edge)));
        any |= length_squared > (MIN_SPLIT_LENGTH * i64::from(LATTICE)).pow(2) && halve(mesh, longest, field);
    }
    mesh.restore_delaunay();
    any
}

/// Numbers the vertices that are in use, and finds each polygon's neighbours.
fn index(
    mesh: &SurfaceMesh,
    polygons: &[Loop],
    detail: DetailMesh,
    field: &Field,
    settings: &AdaptiveSettings,
) -> Result<PolygonMesh> {
    let mut polygon_of_edge = vec![NONE; mesh.edges.len()];
    for (index, polygon) in (0..).zip(polygons) {
        polygon.iter().for_each(|&edge| polygon_of_edge[edge as usize] = index);
    }
    let mut result = PolygonMesh { detail, ..PolygonMesh::default() };
    let mut numbers = vec![NONE; mesh.vertices.len()];
    for polygon in polygons {
        let mut sides = ArrayVec::<(u16, Neighbour), 6>::new();
        for &edge in polygon {
            let number = &mut numbers[mesh.edge(next(edge)).origin as usize];
            if *number == NONE {
                *number = result.vertices.len() as u32;
                result.vertices.push(position(mesh, next(edge), field, settings).into());
            }
            let neighbour = match mesh.edge(edge).twin {
                NONE => {
                    tile_side([mesh.start(edge), mesh.end(edge)], settings).map_or(Neighbour::Wall, Neighbour::Tile)
                }
                twin => Neighbour::Polygon(polygon_of_edge[twin as usize] as u16),
            };
            sides.push((*number as u16, neighbour));
        }
        result.add_polygon(sides, mesh.area(polygon[0]));
    }
    if result.vertices.len() > MAX_TILE_VERTICES { Err(too_many_vertices()) } else { Ok(result) }
}
