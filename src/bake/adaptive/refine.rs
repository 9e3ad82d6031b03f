//! Splits the mesh's edges where they are too long, or too far from the ground for the next tile to join them.

use glam::IVec2;

use super::field::Field;
use super::mesh::{LATTICE, NONE, SurfaceMesh, Vertex, next};
use super::settings::AdaptiveSettings;
use super::simplify::tile_side;

/// Cells between the heights that are compared along a seam.
const SEAM_SPACING: i32 = 4;

pub(super) fn split_rim(mesh: &mut SurfaceMesh, field: &Field, settings: &AdaptiveSettings) {
    let mut edge = 0;
    while (edge as usize) < mesh.edges.len() {
        let is_split = mesh.area(edge) != 0
            && mesh.edge(edge).twin == NONE
            && match tile_side([mesh.start(edge), mesh.end(edge)], settings) {
                Some(_) => split_seam(mesh, edge, field, settings),
                None => {
                    (mesh.length_squared(edge) as f64).sqrt() > settings.max_edge_length * f64::from(LATTICE)
                        && halve(mesh, edge, field)
                }
            };
        // A split leaves the first half here, and moves the rest of that triangle's rim to the end.
        edge += u32::from(!is_split);
    }
    mesh.restore_delaunay();
}

/// Gives false if the edge is too near another to be split.
pub(super) fn halve(mesh: &mut SurfaceMesh, edge: u32, field: &Field) -> bool {
    let middle = (mesh.start(edge) + mesh.end(edge)) / 2;
    mesh.split(edge, step_to(mesh.origin(edge), middle, field))
}

pub(super) fn step_to(from: &Vertex, position: IVec2, field: &Field) -> Vertex {
    let to = Vertex { position, ..*from };
    Vertex { position, anchor: field.walk(from.anchor, [from.in_cells(), to.in_cells()], position.y / LATTICE, |_| {}) }
}

pub(super) fn height_of(vertex: &Vertex, field: &Field) -> f32 {
    field.height(vertex.anchor, vertex.position.x / LATTICE)
}

fn split_seam(mesh: &mut SurfaceMesh, edge: u32, field: &Field, settings: &AdaptiveSettings) -> bool {
    let [first, last] = [edge, next(edge)].map(|edge| *mesh.origin(edge));
    let [low, high] = [first, last].map(|vertex| height_of(&vertex, field));
    let (step, length) =
        ((last.position - first.position).signum(), (last.position - first.position).abs().max_element());
    let (mut sample, mut worst, mut worst_error) = (first, None, settings.max_seam_error);
    for along in (1..length / (SEAM_SPACING * LATTICE)).map(|index| index * SEAM_SPACING * LATTICE) {
        sample = step_to(&sample, first.position + step * along, field);
        let error = (height_of(&sample, field) - (low + (high - low) * (along as f32 / length as f32))).abs();
        if error > worst_error {
            (worst, worst_error) = (Some(sample), error);
        }
    }
    worst.is_some_and(|vertex| mesh.split(edge, vertex))
}
