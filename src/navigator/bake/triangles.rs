//! Gets a tile mesh's triangles ready for Recast: in cells, tested for slope, and cut down to the field.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use super::frame::{Frame, HeightRange};
use crate::navigator::bridge::{Voxels, Window};
use crate::navigator::settings::BakeSettings;
use crate::tiles::TileMesh;

/// A triangle that reaches this many cells past the field is cut here, because Recast's f32 would not do it well.
const OVERHANG: f64 = 64.0;

/// Heights count from Recast's y = 0.
pub(super) struct Triangles {
    corners: Vec<[DVec3; 3]>,
    areas: Vec<u8>,
    pub walkable: HeightRange,
    low: DVec3,
    high: DVec3,
}

impl Triangles {
    /// Keeps those of a range of the mesh's triangles that touch the field, in their order.
    pub fn gather(mesh: &TileMesh, range: Range<usize>, frame: Frame, settings: &BakeSettings) -> Self {
        let (corners, areas) = (Vec::with_capacity(range.len()), Vec::with_capacity(range.len()));
        let (low, high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut kept = Self { corners, areas, walkable: HeightRange::EMPTY, low, high };
        let width = f64::from(settings.field_width());
        for (triangle, &area) in mesh.triangles()[range.clone()].iter().zip(&mesh.areas()[range]) {
            let points = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            let corners @ [a, b, c] = points.map(|point| frame.to_field(point));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if high.x.min(high.z) < 0.0 || low.x.max(low.z) > width {
                continue;
            }
            let area = if is_flat_enough(points, settings.min_flatness) { area } else { 0 };
            if low.x.min(low.z) >= -OVERHANG && high.x.max(high.z) <= width + OVERHANG {
                kept.push(corners, area);
            } else if let [first, rest @ ..] = &clip(corners, width)[..] {
                rest.windows(2).for_each(|side| kept.push([*first, side[0], side[1]], area));
            }
        }
        kept
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// The columns that the triangles can touch.
    pub fn footprint(&self, field_width: i32) -> Window {
        let [low, high] = [self.low - 0.01, self.high + 0.01].map(|corner| [corner.x as i32, corner.z as i32]);
        Window::between(low, high, field_width)
    }

    pub fn rasterize(&self, voxels: &mut Voxels, frame: Frame, climb: i32) {
        // Snapped to a 1,024th of a cell, a point is the same exact f32 in each tile that sees it.
        const SNAP: f64 = (3_u64 << 41) as f64;
        let place = |corner: DVec3| -> [f32; 3] {
            let in_field = corner.with_y((corner.y - frame.bottom()).clamp(-1e12, 1e12));
            (in_field + SNAP - SNAP).as_vec3().into()
        };
        let placed: Vec<_> = self.corners.iter().map(|corners| corners.map(place)).collect();
        voxels.rasterize(&placed, &self.areas, climb);
    }

    fn push(&mut self, corners @ [a, b, c]: [DVec3; 3], area: u8) {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        (self.low, self.high) = (self.low.min(low), self.high.max(high));
        if area != 0 {
            self.walkable = self.walkable.union(HeightRange { low: low.y, high: high.y });
        }
        self.corners.push(corners);
        self.areas.push(area);
    }
}

fn is_flat_enough(points: [[f32; 3]; 3], min_flatness: f64) -> bool {
    let [a, b, c] = points.map(|point| Vec3::from(point).as_dvec3());
    let normal = (b - a).cross(c - a);
    normal.y > 0.0 && normal.y * normal.y >= min_flatness * min_flatness * normal.length_squared()
}

/// The part of a triangle that is over the field or within a cell of it, by Sutherland and Hodgman's method.
fn clip(corners: [DVec3; 3], width: f64) -> ArrayVec<DVec3, 16> {
    let mut outline = ArrayVec::<_, 16>::from_iter(corners);
    for (axis, limit, outward) in [(0, -1.0, -1.0), (0, width + 1.0, 1.0), (2, -1.0, -1.0), (2, width + 1.0, 1.0)] {
        let excess = |point: DVec3| (point[axis] - limit) * outward;
        let uncut = outline.take();
        for (&from, &to) in uncut.iter().zip(uncut.iter().cycle().skip(1)) {
            let (inner, outer) = if excess(from) <= 0.0 { (from, to) } else { (to, from) };
            if excess(from) <= 0.0 {
                outline.push(from);
            }
            if excess(inner) <= 0.0 && excess(outer) > 0.0 {
                // Measured from the inner end, the cut is the same for both triangles that share the side.
                let mut cut = inner + (outer - inner) * (excess(inner) / (excess(inner) - excess(outer)));
                cut[axis] = limit;
                outline.push(cut);
            }
        }
    }
    let (low, high) = (DVec3::new(-1.0, f64::MIN, -1.0), DVec3::new(width + 1.0, f64::MAX, width + 1.0));
    outline.iter().map(|point| point.clamp(low, high)).collect()
}
