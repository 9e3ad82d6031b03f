//! The edges of a tile's navmesh that links may start from, and where on it they may land.

use std::cell::Cell;

use glam::{DVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, vec3a};

use super::settings::JumpSettings;
use crate::bake::polygon_mesh::{Neighbour, Polygon, PolygonMesh};
use crate::geometry::Aabb;
use crate::util::maths::SameBits;

/// Starts are at most this many radii apart along an edge.
pub(super) const SPACING: f32 = 1.5;
/// The cosine of the least turn that makes a corner a tip.
const TIP: f32 = -0.2;

/// A side of a polygon with no other of the tile beyond it, or a tip between two such sides.
pub(super) struct Edge {
    polygon: usize,
    ends: [Vec3; 2],
    /// A unit vector.
    pub outwards: Vec2,
    /// How far its brink may be.
    pub max_brink_distance: f32,
}

pub(super) fn edges(mesh: &PolygonMesh, jumps: &JumpSettings) -> Vec<Edge> {
    let mut edges: Vec<Edge> = Vec::new();
    // For each vertex, the direction of a wall that ends at it, and of one that starts at it, with its polygon.
    let mut walls: Vec<(Vec2, Vec2, usize)> = vec![Default::default(); mesh.vertices.len()];
    for (polygon, Polygon { sides, .. }) in mesh.polygons.iter().enumerate() {
        for (index, &(from, beyond)) in sides.iter().enumerate() {
            let vertices: [usize; 2] = [from, sides[(index + 1) % sides.len()].0].map(usize::from);
            let ends: [Vec3; 2] = vertices.map(|vertex| mesh.vertices[vertex].into());
            let (along, length) = (ends[1] - ends[0]).xz().normalize_and_length();
            let max_brink_distance: f32 = match beyond {
                Neighbour::Polygon(_) => continue,
                // The navmesh may end exactly on the tile's border. If it goes on, the next tile has the brink.
                Neighbour::Tile(_) => 0.65 * jumps.max_brink_distance,
                Neighbour::Wall => {
                    (walls[vertices[1]].0, walls[vertices[0]].1, walls[vertices[0]].2) = (along, along, polygon);
                    jumps.max_brink_distance
                }
            };
            if length >= jumps.radius / 8.0 {
                edges.push(Edge { polygon, ends, outwards: along.perp(), max_brink_distance });
            }
        }
    }
    for (&vertex, (before, after, polygon)) in mesh.vertices.iter().zip(walls) {
        if before.dot(after) < TIP && before.perp().dot(after) < 0.0 {
            let (outwards, max_brink_distance) = ((before - after).normalize(), jumps.max_brink_distance);
            edges.push(Edge { polygon, ends: [vertex.into(); 2], outwards, max_brink_distance });
        }
    }
    edges
}

impl Edge {
    /// In plan.
    pub fn length(&self) -> f32 {
        self.ends[0].xz().distance(self.ends[1].xz())
    }

    /// Evenly spaced distances along it. Its very ends are left out, as they are often beside a wall.
    pub fn stations(&self, jumps: &JumpSettings) -> impl Iterator<Item = f32> + use<> {
        let (length, radius) = (self.length(), jumps.radius);
        let span: f32 = if length < radius { 0.0 } else { length - radius / 2.0 };
        let gaps: f32 = (span / (SPACING * radius)).ceil();
        (0..=gaps as u32).map(move |index| (length - span) / 2.0 + span * index as f32 / gaps.fmax(1.0))
    }

    /// The point of the navmesh just inside it, at a distance along it.
    pub fn start_at(&self, at: f32, mesh: &PolygonMesh, jumps: &JumpSettings) -> Vec3 {
        let point: Vec2 = self.ends[0].xz() - (self.outwards.perp() * at + self.outwards * (jumps.radius / 32.0));
        Vec3::new(point.x, mesh.height(self.polygon, point.as_dvec2()) as f32, point.y)
    }
}

/// Tells where the tile has navmesh.
pub(super) struct Footing<'a> {
    mesh: &'a PolygonMesh,
    /// Without the band in which the next tile's navmesh is near enough.
    inside: [DVec2; 2],
    snap: f32,
    /// Round each polygon and all that is near enough to it.
    boxes: Vec<Aabb>,
    /// The polygon that was found last, which is likely to be found again.
    last: Cell<usize>,
}

impl<'a> Footing<'a> {
    pub fn new(mesh: &'a PolygonMesh, [low, high]: [DVec2; 2], jumps: &JumpSettings) -> Self {
        let snap: f32 = 0.9 * jumps.snap;
        let margin: Vec3A = vec3a(snap, jumps.tolerances.climb + jumps.tolerances.cell_height, snap);
        let boxes = mesh.detail.parts.iter().map(|&[first, count, ..]| {
            let vertices = mesh.detail.vertices[first as usize..][..count as usize].iter().map(|&at| Vec3A::from(at));
            vertices.fold(Aabb::EMPTY, |all, at| all.union(&Aabb { min: at - margin, max: at + margin }))
        });
        let inside: [DVec2; 2] = [low + f64::from(snap), high - f64::from(snap)];
        Self { mesh, inside, snap, boxes: boxes.collect(), last: Cell::new(0) }
    }

    /// Whether there may be navmesh at a point. Outside the tile only the graph can tell, and it drops a link with none.
    pub fn may_hold(&self, point: Vec3) -> bool {
        let (plan, spot) = (point.xz(), Aabb { min: point.into(), max: point.into() });
        if !(plan.as_dvec2().cmpgt(self.inside[0]) & plan.as_dvec2().cmplt(self.inside[1])).all() {
            return true;
        }
        let is_near = |polygon: usize| {
            let sides = &self.mesh.polygons[polygon].sides;
            let corner = |index: usize| Vec3::from(self.mesh.vertices[usize::from(sides[index % sides.len()].0)]).xz();
            let gaps = (0..sides.len()).filter_map(|side| {
                let (along, offset) = (corner(side + 1) - corner(side), plan - corner(side));
                let share = || (along.dot(offset) / along.length_squared()).clamp(0.0, 1.0);
                (along.perp_dot(offset) > 0.0).then(|| offset.distance(along * share()))
            });
            gaps.reduce(f32::fmin).is_none_or(|gap| gap <= self.snap)
        };
        let mut polygons = [self.last.get()].into_iter().chain(0..self.boxes.len());
        polygons
            .find(|&polygon| self.boxes[polygon].contains(&spot) && is_near(polygon))
            .map(|found| self.last.set(found))
            .is_some()
    }
}
