//! Counts the faces over a point, to tell whether it is inside a mesh.

use glam::{DVec2, DVec3};

use super::{Triangle, UpAxis};

impl Triangle {
    /// If the vertical line through a point crosses the triangle: how far above the point, and 1 where the triangle
    /// faces up or -1 where it faces down.
    ///
    /// Unlike a ray, a line through a shared edge or corner crosses exactly one triangle of each layer. An edge counts
    /// the same in both of its triangles, with opposite signs, so the crossings of a closed mesh always add up to 0.
    pub fn crossing_over(&self, point: DVec3, up: UpAxis) -> Option<(f64, i32)> {
        let offsets: [DVec3; 3] = self.relative_to(point).corners;
        let [a, b, c] = offsets.map(|offset| DVec2::new(offset.x, offset[up.across()]));
        let turns = |from: DVec2, to: DVec2| -> i32 {
            let side: f64 = from.perp_dot(to);
            i32::from(from.y <= 0.0 && to.y > 0.0 && side > 0.0) - i32::from(to.y <= 0.0 && from.y > 0.0 && side < 0.0)
        };
        let winding: i32 = turns(a, b) + turns(b, c) + turns(c, a);
        if winding == 0 {
            return None;
        }
        let weights: DVec3 = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)).abs();
        let height: f64 = weights.dot(offsets.map(|offset| offset[up.index()]).into()) / weights.element_sum();
        // Seen from above, x turns counter-clockwise to y but clockwise to z.
        Some((height, if (up == UpAxis::Y) == self.mirrored { winding } else { -winding }))
    }
}
