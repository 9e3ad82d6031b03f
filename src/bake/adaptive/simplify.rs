//! Simplifies outlines by taking their vertices out of the mesh, one edge collapse at a time.
//!
//! Recast simplifies an outline before it makes triangles, and loses ground where the result crosses itself. Here a
//! collapse that would do so is never made.

use glam::{DVec2, IVec2};

use super::mesh::{LATTICE, NONE, SurfaceMesh, next, previous, turn};
use super::settings::AdaptiveSettings;
use crate::util::maths::SameBits;

/// The shares of the allowed error that each pass may use. Vertices that matter least go first, so corners stay.
const PASSES: [f64; 4] = [0.65, 0.85, 1.0, 1.0];

/// A straight edge in place of part of an outline. The walkable side of a wall is to its left.
pub(super) struct Chord {
    start: IVec2,
    direction: DVec2,
    length: f64,
    /// The inverses of how far the outline may be to its left, and in any other direction.
    strictness: [f64; 2],
}

impl Chord {
    pub fn new([start, end]: [IVec2; 2], is_wall: bool, settings: &AdaptiveSettings) -> Self {
        let length = (end - start).as_dvec2().length();
        let direction = (end - start).as_dvec2() / length;
        // Beside a slanted wall, the corners of cells reach further in than the middles that the limit counts from.
        let to_wall = settings.max_wall_error - 0.5 * (direction.x.abs() - direction.y.abs()).abs();
        let to_left = if is_wall { settings.max_edge_error.fmin(to_wall) } else { settings.max_edge_error };
        let strictness = [to_left, settings.max_edge_error].map(|cells| 1.0 / (cells * f64::from(LATTICE)).fmax(1e-3));
        Self { start, direction, length, strictness }
    }

    /// How far a corner of the outline is from it, as a share of what is allowed.
    pub fn error(&self, corner: IVec2) -> f64 {
        let offset = (corner - self.start).as_dvec2();
        let (across, along) = (self.direction.perp_dot(offset), self.direction.dot(offset));
        let sideways = if across > 0.0 { across * self.strictness[0] } else { -across * self.strictness[1] };
        let beyond = if along < 0.0 { -along } else { along - self.length } * self.strictness[1];
        if sideways > beyond { sideways } else { beyond }
    }
}

/// Which of the tile's sides two points are both on, as Detour numbers them.
pub(super) fn tile_side([a, b]: [IVec2; 2], settings: &AdaptiveSettings) -> Option<u16> {
    let (low, high) = (settings.border * LATTICE, (settings.border + settings.size) * LATTICE);
    let sides = [(0, low), (1, high), (0, high), (1, low)];
    (0..).zip(sides).find(|&(_, (axis, line))| a[axis] == line && b[axis] == line).map(|(side, _)| side)
}

pub(super) fn simplify(mesh: &mut SurfaceMesh, settings: &AdaptiveSettings) {
    let mut fan = Vec::new();
    // For each vertex, the error of removing it when that was last measured. Its neighbours have not changed since.
    let mut known_errors = vec![0.0; mesh.vertices.len()];
    for max_error in PASSES {
        for edge in 0..mesh.edges.len() as u32 {
            // After a collapse or a flip, another vertex may have come to this place.
            while mesh.area(edge) != 0
                && mesh.edge(edge).outline != NONE
                && known_errors[mesh.edge(edge).origin as usize] <= max_error
            {
                mesh.fan(edge, &mut fan);
                let vertex = mesh.edge(edge).origin as usize;
                let Some(arriving) = arriving_outline(mesh, edge, &fan) else {
                    known_errors[vertex] = f64::INFINITY;
                    break;
                };
                known_errors[vertex] = removal_error(mesh, [arriving, edge], settings);
                let neighbours = [arriving, next(edge)].map(|edge| mesh.edge(edge).origin as usize);
                if known_errors[vertex] > max_error || !remove_vertex(mesh, [arriving, edge], &fan) {
                    break;
                }
                neighbours.into_iter().for_each(|neighbour| known_errors[neighbour] = 0.0);
                mesh.restore_delaunay();
            }
        }
    }
}

/// The edge before `leaving` along its outline, unless other outlines meet there too.
fn arriving_outline(mesh: &SurfaceMesh, leaving: u32, fan: &[u32]) -> Option<u32> {
    let mut arriving = fan.iter().map(|&spoke| previous(spoke)).filter(|&edge| mesh.edge(edge).outline != NONE);
    let twin = mesh.edge(leaving).twin;
    match [arriving.next()?, arriving.next().unwrap_or(NONE), arriving.next().unwrap_or(NONE)] {
        [only, NONE, _] if twin == NONE => Some(only),
        [a, b, NONE] if b != NONE && mesh.edge(fan[0]).twin != NONE => Some(if a == twin { b } else { a }),
        _ => None,
    }
}

/// The error of one edge in place of two, as a share of what is allowed.
fn removal_error(mesh: &SurfaceMesh, edges @ [arriving, leaving]: [u32; 2], settings: &AdaptiveSettings) -> f64 {
    let (start, middle, end) = (mesh.start(arriving), mesh.start(leaving), mesh.end(leaving));
    let is_rim = mesh.edge(leaving).twin == NONE;
    // Both tiles must agree on how much of their seam is open.
    if start == end || (is_rim && tile_side([start, middle], settings) != tile_side([middle, end], settings)) {
        return f64::INFINITY;
    }
    let chord = Chord::new([start, end], is_rim, settings);
    let error = chord.error(middle);
    if error > 1.0 {
        return error;
    }
    let corners = edges.iter().flat_map(|&edge| mesh.outlines.corners(mesh.edge(edge).outline));
    corners.map(|corner| chord.error(corner)).fold(error, |worst, error| if error > worst { error } else { worst })
}

/// Moves the vertex between two edges onto the far end of either, if all its triangles allow that.
fn remove_vertex(mesh: &mut SurfaceMesh, [arriving, leaving]: [u32; 2], fan: &[u32]) -> bool {
    let choices = [(leaving, next(leaving)), (arriving, arriving)];
    let Some((collapsed, target)) =
        choices.into_iter().find(|&(collapsed, target)| can_collapse(mesh, collapsed, mesh.start(target), fan))
    else {
        return false;
    };
    let target = mesh.edge(target).origin;
    mesh.outlines.join([arriving, leaving].map(|edge| mesh.edge(edge).outline), mesh.start(leaving));
    for side in [collapsed, mesh.edge(collapsed).twin].into_iter().filter(|&side| side != NONE) {
        let (a, b) = (mesh.edge(next(side)), mesh.edge(previous(side)));
        mesh.link(a.twin, b.twin, a.outline.min(b.outline));
        mesh.areas[side as usize / 3] = 0;
    }
    for &spoke in fan {
        mesh.edges[spoke as usize].origin = target;
        mesh.suspects.extend([spoke, next(spoke), previous(spoke)]);
    }
    true
}

fn can_collapse(mesh: &SurfaceMesh, collapsed: u32, target: IVec2, fan: &[u32]) -> bool {
    let twin = mesh.edge(collapsed).twin;
    fan.iter().all(|&spoke| match [collapsed, twin].into_iter().find(|side| side / 3 == spoke / 3) {
        // This triangle goes, and its other two sides become one edge, which cannot be two outlines.
        Some(side) => mesh.edge(next(side)).outline == NONE || mesh.edge(previous(side)).outline == NONE,
        None => turn(target, mesh.end(spoke), mesh.start(previous(spoke))) > 0,
    })
}
