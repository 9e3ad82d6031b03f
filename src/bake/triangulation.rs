//! A Delaunay triangulation of a convex outline and points within it, kept up by Lawson's edge flips.

use glam::{DVec2, Vec3};

use super::polygon_mesh::DetailMesh;

/// Vertices in the height detail of one polygon. Detour counts its triangles in a byte.
pub(super) const MAX_POLYGON_DETAIL: usize = 127;
/// Six sides with this many each leave some for the inside.
pub(super) const MAX_SIDE_DETAIL: usize = 16;
/// Twice the area below which a triangle counts as flat, in square cells.
const FLAT: f64 = 1e-3;

#[derive(Default)]
pub(super) struct Triangulation {
    pub points: Vec<Vec3>,
    /// Counter-clockwise from above.
    pub triangles: Vec<[u8; 3]>,
    /// For each point on the outline, the next one.
    next_on_outline: Vec<Option<u8>>,
    /// The triangles that were made or changed since the last `forget_changes`.
    changed: Vec<bool>,
    /// For each pair of points, the last triangle that had that side. It may since have lost it.
    triangle_of_side: Vec<u8>,
}

/// Seen from above, so that counter-clockwise is positive.
fn plan(point: Vec3) -> DVec2 {
    DVec2::new(point.z.into(), point.x.into())
}

/// Twice the triangle's area in plan.
pub(super) fn turn(a: Vec3, b: Vec3, c: Vec3) -> f64 {
    (plan(b) - plan(a)).perp_dot(plan(c) - plan(a))
}

fn side_index(from: u8, to: u8) -> usize {
    usize::from(from) * MAX_POLYGON_DETAIL + usize::from(to)
}

fn in_circumcircle(corners: [Vec3; 3], point: Vec3) -> bool {
    let [a, b, c] = corners.map(|corner| plan(corner) - plan(point));
    a.length_squared() * b.perp_dot(c) + b.length_squared() * c.perp_dot(a) + c.length_squared() * a.perp_dot(b) > 0.0
}

impl Triangulation {
    /// Starts again with the corners of a convex polygon.
    pub fn reset(&mut self, corners: impl Iterator<Item = Vec3>) {
        self.points.clear();
        self.points.extend(corners);
        let count = self.points.len() as u8;
        self.next_on_outline.clear();
        self.next_on_outline.extend((1..=count).map(|next| Some(next % count)));
        self.triangles.clear();
        self.changed.clear();
        self.triangle_of_side.resize(MAX_POLYGON_DETAIL * MAX_POLYGON_DETAIL, 0);
        for corner in 2..count {
            self.attach(self.triangles.len(), [corner, 0, corner - 1]);
        }
    }

    /// Adds a point on the outline, between `after` and the next one. Gives its index.
    pub fn split_outline(&mut self, after: u8, point: Vec3) -> u8 {
        let before = self.next_on_outline[usize::from(after)].expect("the point is on the outline");
        let (slot, apex) = self.beside(after, before).expect("each side of the outline has a triangle");
        let new = self.add_point(point, Some(before));
        self.next_on_outline[usize::from(after)] = Some(new);
        self.attach(slot, [new, apex, after]);
        self.attach(self.triangles.len(), [new, before, apex]);
        new
    }

    /// Adds a point within a triangle.
    pub fn split_triangle(&mut self, slot: usize, point: Vec3) {
        let ([a, b, c], new) = (self.triangles[slot], self.add_point(point, None));
        self.attach(slot, [new, a, b]);
        self.attach(self.triangles.len(), [new, b, c]);
        self.attach(self.triangles.len(), [new, c, a]);
    }

    /// The triangle under a point and the height there, if that triangle has changed.
    #[cfg(feature = "recast")]
    pub fn locate_among_changed(&self, point: Vec3) -> Option<(usize, f32)> {
        (0..self.triangles.len()).filter(|&slot| self.changed[slot]).find_map(|slot| {
            let [a, b, c] = self.corners(self.triangles[slot]);
            let weights = [turn(point, b, c), turn(a, point, c), turn(a, b, point)];
            let whole: f64 = weights.iter().sum();
            (weights.iter().all(|&weight| weight >= 0.0) && whole > FLAT).then(|| {
                let height = weights[0] * f64::from(a.y) + weights[1] * f64::from(b.y) + weights[2] * f64::from(c.y);
                (slot, (height / whole) as f32)
            })
        })
    }

    pub fn has_changed(&self, slot: usize) -> bool {
        self.changed[slot]
    }

    pub fn forget_changes(&mut self) {
        self.changed.fill(false);
    }

    /// Adds it as the next polygon's height detail.
    pub fn append_to(&self, detail: &mut DetailMesh) {
        let part = [detail.vertices.len(), self.points.len(), detail.triangles.len(), self.triangles.len()];
        detail.parts.push(part.map(|number| number as u32));
        detail.vertices.extend(self.points.iter().map(Vec3::to_array));
        detail.triangles.extend(self.triangles.iter().map(|&[a, b, c]| {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| u8::from(self.is_on_outline(from, to)));
            [a, b, c, ab | bc << 2 | ca << 4]
        }));
    }

    fn is_on_outline(&self, from: u8, to: u8) -> bool {
        self.next_on_outline[usize::from(from)] == Some(to)
    }

    fn add_point(&mut self, point: Vec3, next_on_outline: Option<u8>) -> u8 {
        self.points.push(point);
        self.next_on_outline.push(next_on_outline);
        (self.points.len() - 1) as u8
    }

    pub fn corners(&self, triangle: [u8; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.points[usize::from(index)])
    }

    /// The triangle that has this directed side, and its third point.
    fn beside(&self, from: u8, to: u8) -> Option<(usize, u8)> {
        let slot = usize::from(self.triangle_of_side[side_index(from, to)]);
        let &[a, b, c] = self.triangles.get(slot)?;
        [(a, b, c), (b, c, a), (c, a, b)]
            .into_iter()
            .find(|side| (side.0, side.1) == (from, to))
            .map(|side| (slot, side.2))
    }

    fn store(&mut self, slot: usize, triangle @ [a, b, c]: [u8; 3]) {
        self.triangles[slot] = triangle;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            self.triangle_of_side[side_index(from, to)] = slot as u8;
        }
    }

    /// Stores a triangle whose first point is the new one, and flips its far side for as long as that is better.
    fn attach(&mut self, slot: usize, triangle @ [new, a, b]: [u8; 3]) {
        if slot == self.triangles.len() {
            self.triangles.push(triangle);
            self.changed.push(true);
        }
        self.changed[slot] = true;
        self.store(slot, triangle);
        let Some((other, apex)) = self.beside(b, a).filter(|&(_, apex)| apex != new) else { return };
        let flipped = [[new, a, apex], [new, apex, b]];
        let has_area = |triangle| matches!(self.corners(triangle), [a, b, c] if turn(a, b, c) > FLAT);
        if in_circumcircle(self.corners([b, a, apex]), self.points[usize::from(new)])
            && flipped.into_iter().all(has_area)
        {
            // Both are in place before either is looked at. Each flip joins one more point to the new one, so this ends.
            self.store(other, flipped[1]);
            self.attach(slot, flipped[0]);
            self.attach(other, flipped[1]);
        }
    }
}
