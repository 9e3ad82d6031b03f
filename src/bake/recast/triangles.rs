//! Gets a tile mesh's triangles ready to rasterise: in cells, and tested for slope.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::bridge::{CellRect, Voxels};
use super::rasterize::Rasterizer;
use super::settings::RecastSettings;
use super::voxel_space::{HeightRange, VoxelSpace};
use crate::tiles::TileMesh;
use crate::util::maths::SameBits;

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
    pub fn gather(mesh: &TileMesh, range: Range<usize>, space: VoxelSpace, settings: &RecastSettings) -> Self {
        let (corners, areas) = (Vec::with_capacity(range.len()), Vec::with_capacity(range.len()));
        let (low, high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut kept = Self { corners, areas, walkable: HeightRange::EMPTY, low, high };
        let width = f64::from(settings.field_width());
        for (triangle, &area) in mesh.triangles()[range.clone()].iter().zip(&mesh.areas()[range]) {
            let points = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            let corners @ [a, b, c] = points.map(|point| space.to_field(point));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if !VoxelSpace::touches_field([low, high], settings) {
                continue;
            }
            let area = if is_flat_enough(points, settings.min_flatness) { area } else { 0 };
            if area != 0 {
                let range = HeightRange { low: low.y, high: high.y };
                let overhangs = low.x.fmin(low.z) < 0.0 || high.x.fmax(high.z) > width;
                kept.walkable = kept.walkable.union(if overhangs { over_field(corners, range, width) } else { range });
            }
            (kept.low, kept.high) = (kept.low.min(low), kept.high.max(high));
            kept.corners.push(corners);
            kept.areas.push(area);
        }
        kept
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// Each one's corners and area.
    pub fn iter(&self) -> impl Iterator<Item = ([DVec3; 3], u8)> {
        self.corners.iter().copied().zip(self.areas.iter().copied())
    }

    /// The columns that the triangles can touch.
    pub fn footprint(&self, field_width: i32) -> CellRect {
        let [low, high] = [self.low - 0.01, self.high + 0.01].map(|corner| [corner.x as i32, corner.z as i32]);
        CellRect::between(low, high, field_width)
    }

    /// Spans merge as they come, so the order of triangles matters.
    pub fn rasterize(&self, voxels: &mut Voxels, space: VoxelSpace, climb: i32) {
        // Snapped to a 1,024th of a cell, a wall that is meant to be on a cell's edge is on it, for each tile alike.
        const SNAP: f64 = (3_u64 << 41) as f64;
        let place = |corner: DVec3| corner.with_y(corner.y - space.bottom()) + SNAP - SNAP;
        let mut rasterizer = Rasterizer::new(voxels.width(), |solids: &[_]| voxels.add(solids, climb));
        self.corners.iter().zip(&self.areas).for_each(|(corners, &area)| rasterizer.add(corners.map(place), area));
        rasterizer.finish();
    }
}

fn is_flat_enough(points: [[f32; 3]; 3], min_flatness: f64) -> bool {
    let [a, b, c] = points.map(|point| Vec3::from(point).as_dvec3());
    let normal = (b - a).cross(c - a);
    normal.y > 0.0 && normal.y * normal.y >= min_flatness * min_flatness * normal.length_squared()
}

/// Narrows a triangle's heights to those that its plane has over the field, for a large one may climb far beyond it.
fn over_field([a, b, c]: [DVec3; 3], range: HeightRange, width: f64) -> HeightRange {
    let normal = (b - a).cross(c - a);
    let gradient = normal.xz() / -normal.y;
    let (middle, spread) = (a.y + gradient.dot(width / 2.0 - a.xz()), gradient.abs().element_sum() * width / 2.0);
    // Unlike `clamp`, these pass over the NaN of a triangle that is all but upright.
    let (low, high) = (range.low.fmax(middle - spread), range.high.fmin(middle + spread));
    HeightRange { low: low.fmin(range.high), high: high.fmax(range.low) }
}
