//! The region that a distance field reaches, as triangles to draw.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::context::Query;
use super::distance_field::DistanceField;
use crate::error::Result;
use crate::geometry::moved;
use crate::navmesh::graph::{Place, PolygonRef};
use crate::navmesh::search::Keyed;
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;
use crate::util::storage::out_of_memory;

/// Near the region's rim, triangles are halved until no side is longer than this many cells.
const FINEST: f32 = 3.0;
/// Enough for the largest tile. Far from the origin, rounding could keep a side from ever getting short.
const MOST_HALVINGS: u32 = 24;

/// A part of the region that a field reaches, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldTriangle {
    /// Counter-clockwise from above.
    pub corners: [[f32; 3]; 3],
    /// The field's cost at each corner.
    pub costs: [f32; 3],
}

/// A position in Recast space, and its cost in the host's terms.
type Vertex = (Vec3, f32);

struct Clipper<'a, Visit> {
    field: &'a DistanceField,
    query: &'a Query<'a>,
    polygon: PolygonRef,
    visit: &'a mut Visit,
}

impl DistanceField {
    /// Hands out the navmesh that is within `max_cost`, cut off where the cost gets to that.
    pub fn for_each_triangle(&self, mut visit: impl FnMut(FieldTriangle)) -> Result<()> {
        let offset = self.offset();
        let mut visit = |triangle: FieldTriangle| {
            visit(FieldTriangle { corners: triangle.corners.map(|corner| moved(corner, offset)), ..triangle });
        };
        let (query, mut drawn) = (self.query(), FxHashSet::<u64>::default());
        for window in 0..self.windows.window_count() as u32 {
            let polygon: PolygonRef = self.windows.polygon_of(window);
            drawn.try_reserve(1).map_err(out_of_memory)?;
            if drawn.insert(polygon.key()) && query.rules.graph.is_entered(polygon, query.rules.agent) {
                let mut clipper = Clipper { field: self, query: &query, polygon, visit: &mut visit };
                for corners in query.rules.graph.triangles(polygon) {
                    clipper.clip(corners.map(|corner| clipper.vertex(corner)), MOST_HALVINGS);
                }
            }
        }
        Ok(())
    }
}

impl<Visit: FnMut(FieldTriangle)> Clipper<'_, Visit> {
    fn vertex(&self, position: Vec3) -> Vertex {
        let place = Place { polygon: self.polygon, point: position.xz().as_dvec2() };
        let way = self.field.windows.way_to(&self.query.rules, place);
        (position, way.map_or(f32::INFINITY, |way| self.query.world_cost(way.cost)))
    }

    fn clip(&mut self, mut vertices: [Vertex; 3], halvings: u32) {
        let (rules, max_cost) = (&self.query.rules, self.field.max_cost);
        let side = |vertices: &[Vertex; 3], index: usize| vertices[index].0.distance(vertices[(index + 1) % 3].0);
        let longest: usize = (0..3).max_by(|&a, &b| side(&vertices, a).total_cmp(&side(&vertices, b))).unwrap_or(0);
        vertices.rotate_left(longest);
        let (length, [a, b, c]) = (side(&vertices, 0), vertices);
        // No point of the triangle differs from any corner by more than this.
        let spread: f32 = self.query.world_cost(length * rules.cost(rules.graph.area(self.polygon)) as f32);
        let (least, most) = (a.1.fmin(b.1).fmin(c.1), a.1.fmax(b.1).fmax(c.1));
        if most.is_infinite() || most - spread > max_cost {
            return;
        }
        if least + spread > max_cost && length > FINEST * rules.graph.tolerances.cell_size && halvings > 0 {
            let middle: Vertex = self.vertex(a.0.midpoint(b.0));
            self.clip([a, middle, c], halvings - 1);
            return self.clip([middle, b, c], halvings - 1);
        }
        let mut outline: ArrayVec<Vertex, 4> = ArrayVec::new();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            outline.extend((from.1 <= max_cost).then_some(from));
            if (from.1 <= max_cost) != (to.1 <= max_cost) {
                outline.push((from.0.lerp(to.0, (max_cost - from.1) / (to.1 - from.1)), max_cost));
            }
        }
        for last in 2..outline.len() {
            let fan: [Vertex; 3] = [outline[0], outline[last - 1], outline[last]];
            let corners: [[f32; 3]; 3] =
                fan.map(|(position, _)| self.query.grid.to_world(RecastPoint(position.into())));
            (self.visit)(FieldTriangle { corners, costs: fan.map(|(_, cost)| cost) });
        }
    }
}
