//! One placed mesh seen through one tile: finds and clips its triangles, all in Recast space and f64.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::RecastRect;
use super::grid::RecastTransform;
use crate::bvh::Node;
use crate::mesh::Mesh;
use crate::shape::{Corners, Shape, in_f64, with_shape};
use crate::util::maths::SameBits;

/// Each of a rectangle's sides adds one corner to a triangle, and rounding can add more.
pub(crate) type Polygon = ArrayVec<DVec3, 16>;

pub(super) struct MeshInTile<'a> {
    pub mesh: &'a Mesh,
    pub transform: RecastTransform,
    pub rect: RecastRect,
}

impl MeshInTile<'_> {
    /// Lists the triangles that may be in the tile, in the mesh's order.
    pub fn candidates(&self, triangles: &mut Vec<(u32, Corners)>) {
        triangles.clear();
        with_shape!(self.mesh.shape(), shape => shape.list_triangles(|node| self.children_in_tile(node), triangles));
    }

    pub fn shows_any_triangle(&self) -> bool {
        self.shows_any(|_, _| true)
    }

    /// Whether the tile has a triangle that `counts`.
    pub fn shows_any(&self, counts: impl Fn(u32, Corners) -> bool) -> bool {
        let mut found = false;
        let visit = |triangle: u32, corners: Corners| {
            found = counts(triangle, corners) && self.shows(&self.place(corners));
            !found
        };
        with_shape!(self.mesh.shape(), shape => shape.for_each_triangle(|node| self.children_in_tile(node), visit));
        found
    }

    #[inline(always)]
    pub fn place(&self, corners: Corners) -> [DVec3; 3] {
        let (affine, [a, b, c]) = (&self.transform.0, in_f64(corners));
        [affine.transform_point3(a), affine.transform_point3(b), affine.transform_point3(c)]
    }

    /// Whether a triangle, seen from above, touches the tile: a separating axis test.
    #[inline(always)]
    pub fn shows(&self, [a, b, c]: &[DVec3; 3]) -> bool {
        (a.xz().cmpge(self.rect.min) & a.xz().cmple(self.rect.max)).all() || self.touches([a.xz(), b.xz(), c.xz()])
    }

    fn touches(&self, [a, b, c]: [DVec2; 3]) -> bool {
        let RecastRect { min, max } = self.rect;
        if (a.min(b).min(c).cmpgt(max) | a.max(b).max(c).cmplt(min)).any() {
            return false;
        }
        let (centre, half) = ((min + max) * 0.5, (max - min) * 0.5);
        [(a, b, c), (b, c, a), (c, a, b)].into_iter().all(|(start, end, other)| {
            let normal = (end - start).perp();
            let (edge, tip, reach) = (normal.dot(start - centre), normal.dot(other - centre), normal.abs().dot(half));
            edge.fmin(tip) <= reach && edge.fmax(tip) >= -reach
        })
    }

    pub fn is_mirrored(&self) -> bool {
        self.transform.0.matrix3.determinant() < 0.0
    }

    /// Projects the boxes on the tile's axes. The tile's own box in mesh space would be endless for a tilted mesh.
    fn children_in_tile(&self, node: &Node) -> u32 {
        let mut inside = [true; 8];
        for (plan_axis, recast_axis) in [0, 2].into_iter().enumerate() {
            let row = self.transform.0.matrix3.row(recast_axis);
            let (mut low, mut high) = ([0.0; 8], [0.0; 8]);
            for axis in 0..3 {
                let (min, max) = (&node.min[axis], &node.max[axis]);
                let (near, far) = if row[axis] < 0.0 { (max, min) } else { (min, max) };
                for lane in 0..8 {
                    low[lane] += row[axis] * f64::from(near[lane]);
                    high[lane] += row[axis] * f64::from(far[lane]);
                }
            }
            // The sums run in the order of `place`, so rounding keeps a corner inside its box. An empty lane gives
            // infinity or NaN, and fails.
            let offset = self.transform.0.translation[recast_axis];
            for lane in 0..8 {
                inside[lane] &= (low[lane] + offset <= self.rect.max[plan_axis])
                    & (high[lane] + offset >= self.rect.min[plan_axis]);
            }
        }
        (0..8).fold(0, |mask, lane| mask | u32::from(inside[lane]) << lane)
    }
}

#[cfg(feature = "navigator")]
impl super::BuildSource {
    /// Visits its triangles over a rectangle, each with its index and counter-clockwise from the front. Water has two.
    pub fn for_each_triangle_over(
        &self,
        grid: super::Grid,
        origin: super::Tile,
        rect: RecastRect,
        visit: &mut dyn FnMut(u32, [DVec3; 3]),
    ) {
        let footprint: RecastRect = self.footprint_in(grid, origin);
        let (min, max): (DVec2, DVec2) = (footprint.min.max(rect.min), footprint.max.min(rect.max));
        if min.cmpgt(max).any() {
            return;
        }
        let Some(mesh) = self.mesh.as_deref() else {
            let level: f64 = grid.length_to_recast(self.bounds.min[grid.up_axis.index()]).into();
            let [a, b, c, d] = [min, min.with_y(max.y), max, max.with_y(min.y)].map(|at| DVec3::new(at.x, level, at.y));
            return [[a, b, c], [a, c, d]].into_iter().for_each(|corners| visit(0, corners));
        };
        let (in_rect, mut candidates) =
            (MeshInTile { mesh, transform: grid.pose_to_recast(self.as_posed(), origin), rect }, Vec::new());
        in_rect.candidates(&mut candidates);
        for (triangle, corners) in candidates {
            let corners @ [a, b, c] = in_rect.place(corners);
            if in_rect.shows(&corners) {
                visit(triangle, if in_rect.is_mirrored() { [a, c, b] } else { corners });
            }
        }
    }
}

/// The part of a triangle over the rectangle from `min` to `max` (Sutherland and Hodgman, 1974).
pub(crate) fn clip(corners: [DVec3; 3], min: DVec2, max: DVec2) -> Polygon {
    let mut polygon: Polygon = corners.into_iter().collect();
    for (axis, edge, inward) in [(0, min.x, 1.0), (0, max.x, -1.0), (2, min.y, 1.0), (2, max.y, -1.0)] {
        let depth = |point: DVec3| (point[axis] - edge) * inward;
        let mut kept = Polygon::new();
        for (index, &start) in polygon.iter().enumerate() {
            let end = polygon[(index + 1) % polygon.len()];
            if depth(start) >= 0.0 {
                kept.push(start);
            }
            if depth(start) * depth(end) < 0.0 {
                // Always from the inner end, so that two triangles get the same point on the edge they share.
                let (inner, outer) = if depth(start) > 0.0 { (start, end) } else { (end, start) };
                let mut crossing = inner + (outer - inner) * (depth(inner) / (depth(inner) - depth(outer)));
                crossing[axis] = edge;
                kept.push(crossing);
            }
        }
        polygon = kept;
    }
    polygon
}
