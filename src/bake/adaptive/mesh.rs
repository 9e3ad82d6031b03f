//! A triangle mesh of the walkable surface, as half-edges, kept Delaunay by edge flips.
//!
//! Floors may overlap in plan: every operation looks only at triangles that are joined. Corners are on an integer
//! lattice and each operation keeps every triangle's area positive, so no hole or fold can arise.

use glam::{DVec2, IVec2, Vec2};

use super::ground::Anchor;
use super::outlines::Outlines;

pub(super) const NONE: u32 = u32::MAX;
/// Lattice steps in a cell. Outlines start on the corners of cells, and only split edges need the steps between.
pub(super) const LATTICE: i32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// x and z, in lattice steps from the field's corner.
    pub position: IVec2,
    pub anchor: Anchor,
}

impl Vertex {
    pub fn in_cells(&self) -> Vec2 {
        self.position.as_vec2() / LATTICE as f32
    }
}

#[derive(Clone, Copy)]
pub(super) struct HalfEdge {
    pub origin: u32,
    /// `NONE` on the mesh's rim.
    pub twin: u32,
    /// For an edge on the rim or between two areas, its number in `outlines`. Otherwise `NONE`.
    pub outline: u32,
}

/// Triangle t has the half-edges 3t to 3t + 2, which turn from the x axis to the z axis.
#[derive(Default)]
pub(super) struct SurfaceMesh {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<HalfEdge>,
    /// For each triangle. 0 for one that has been removed.
    pub areas: Vec<u8>,
    pub outlines: Outlines,
    /// Edges that may no longer be Delaunay.
    pub suspects: Vec<u32>,
}

pub(super) fn next(edge: u32) -> u32 {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

pub(super) fn previous(edge: u32) -> u32 {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
}

/// Twice the triangle's area.
pub(super) fn turn(a: IVec2, b: IVec2, c: IVec2) -> i64 {
    (b - a).as_i64vec2().perp_dot((c - a).as_i64vec2())
}

/// Whether a point is within a triangle's circumcircle by more than rounding, so that flipping ends.
fn in_circumcircle(corners: [IVec2; 3], point: IVec2) -> bool {
    let [a, b, c]: [DVec2; 3] = corners.map(|corner| (corner - point).as_dvec2());
    let terms =
        [a.length_squared() * b.perp_dot(c), b.length_squared() * c.perp_dot(a), c.length_squared() * a.perp_dot(b)];
    terms[0] + terms[1] + terms[2] > 1e-12 * (terms[0].abs() + terms[1].abs() + terms[2].abs())
}

impl SurfaceMesh {
    pub fn edge(&self, edge: u32) -> HalfEdge {
        self.edges[edge as usize]
    }

    pub fn area(&self, edge: u32) -> u8 {
        self.areas[edge as usize / 3]
    }

    pub fn origin(&self, edge: u32) -> &Vertex {
        &self.vertices[self.edge(edge).origin as usize]
    }

    pub fn start(&self, edge: u32) -> IVec2 {
        self.origin(edge).position
    }

    pub fn end(&self, edge: u32) -> IVec2 {
        self.start(next(edge))
    }

    pub fn length_squared(&self, edge: u32) -> i64 {
        (self.end(edge) - self.start(edge)).as_i64vec2().length_squared()
    }

    /// Gives its first half-edge.
    pub fn add_triangle(&mut self, corners: [u32; 3], area: u8) -> u32 {
        self.edges.extend(corners.map(|origin| HalfEdge { origin, twin: NONE, outline: NONE }));
        self.areas.push(area);
        self.edges.len() as u32 - 3
    }

    /// Makes two half-edges twins. Either may be `NONE`.
    pub fn link(&mut self, a: u32, b: u32, outline: u32) {
        for (edge, twin) in [(a, b), (b, a)] {
            if let Some(edge) = self.edges.get_mut(edge as usize) {
                (edge.twin, edge.outline) = (twin, outline);
            }
        }
    }

    /// Lists the half-edges that leave the origin of `edge`, in turn, starting at the rim if it is on that.
    pub fn fan(&self, edge: u32, fan: &mut Vec<u32>) {
        let mut first = edge;
        while self.edge(first).twin != NONE {
            first = next(self.edge(first).twin);
            if first == edge {
                break;
            }
        }
        fan.clear();
        let mut spoke = first;
        while spoke != NONE && (spoke != first || fan.is_empty()) {
            fan.push(spoke);
            spoke = self.edge(previous(spoke)).twin;
        }
    }

    /// Flips the suspects, and the edges that this makes suspect, until all are Delaunay.
    pub fn restore_delaunay(&mut self) {
        while let Some(edge) = self.suspects.pop() {
            let HalfEdge { twin, outline, .. } = self.edge(edge);
            if outline != NONE || self.area(edge) == 0 {
                continue;
            }
            let corners = [self.start(edge), self.start(twin), self.start(previous(edge))];
            if !in_circumcircle(corners, self.start(previous(twin))) {
                continue;
            }
            // Each half-edge keeps its triangle and its successor, and swaps roles with its predecessor.
            let (before, twin_before) = (self.edge(previous(edge)), self.edge(previous(twin)));
            self.edges[edge as usize].origin = twin_before.origin;
            self.edges[twin as usize].origin = before.origin;
            self.link(edge, twin_before.twin, twin_before.outline);
            self.link(twin, before.twin, before.outline);
            self.link(previous(edge), previous(twin), NONE);
            self.suspects.extend([edge, next(edge), twin, next(twin)]);
        }
    }

    /// Puts a vertex on an edge, or within rounding of it. Gives false if that would fold a triangle.
    pub fn split(&mut self, edge: u32, vertex: Vertex) -> bool {
        let HalfEdge { twin, outline, .. } = self.edge(edge);
        let stays_positive = |side: u32| {
            let apex = self.start(previous(side));
            turn(self.start(side), vertex.position, apex) > 0 && turn(vertex.position, self.end(side), apex) > 0
        };
        if !(stays_positive(edge) && (twin == NONE || stays_positive(twin))) {
            return false;
        }
        self.vertices.push(vertex);
        let second_half = self.split_side(edge);
        let twin_second_half = if twin == NONE { NONE } else { self.split_side(twin) };
        self.link(edge, twin_second_half, outline);
        self.link(second_half, twin, outline);
        true
    }

    /// Ends a half-edge at the newest vertex, and gives the new one that goes on from there.
    fn split_side(&mut self, edge: u32) -> u32 {
        let (middle, after) = (self.vertices.len() as u32 - 1, self.edge(next(edge)));
        let added = self.add_triangle([middle, after.origin, self.edge(previous(edge)).origin], self.area(edge));
        self.edges[next(edge) as usize].origin = middle;
        self.link(added + 1, after.twin, after.outline);
        self.link(added + 2, next(edge), NONE);
        self.suspects.extend([added + 1, added + 2, previous(edge)]);
        added
    }
}
