//! Gives each polygon the triangles that follow the ground's height.
//!
//! This is greedy insertion (Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields", 1995):
//! add the sample that is furthest off, until none is too far. It takes the place of Recast's own stage, which fills
//! a height map for each polygon and starts its triangulation again for each sample, and is half of a terrain's bake.

use glam::{Vec3, Vec3Swizzles};

use super::bridge::{Polygon, Polygons, Surface};
use super::settings::RecastSettings;
use crate::bake::polygon_mesh::DetailMesh;
use crate::bake::triangulation::{MAX_POLYGON_DETAIL, MAX_SIDE_DETAIL, Triangulation, turn};

struct Sample {
    point: Vec3,
    /// How far the mesh so far is from it.
    error: f32,
    /// The triangle over it.
    triangle: usize,
}

struct Builder<'a> {
    surface: &'a Surface,
    settings: &'a RecastSettings,
    region: u16,
    mesh: Triangulation,
    samples: Vec<Sample>,
}

/// The vertices are in cells from the corner of the tile, as the polygons' are.
pub(super) fn build(polygons: &Polygons, surface: &Surface, settings: &RecastSettings) -> DetailMesh {
    let mut builder = Builder { surface, settings, region: 0, mesh: Triangulation::default(), samples: Vec::new() };
    let mut detail = DetailMesh::default();
    for polygon in polygons.iter() {
        builder.refine(&polygon);
        builder.mesh.append_to(&mut detail);
    }
    detail
}

impl Builder<'_> {
    fn refine(&mut self, polygon: &Polygon) {
        let count = polygon.corners.len();
        self.region = polygon.region;
        self.mesh.reset(polygon.corners.iter().map(|corner| corner.map(f32::from).into()));
        for corner in 0..count {
            self.refine_side(corner as u8, self.mesh.points[corner], self.mesh.points[(corner + 1) % count]);
        }
        self.sample_inside(count);
        self.refine_inside();
    }

    fn refine_side(&mut self, corner: u8, from: Vec3, to: Vec3) {
        // Both polygons along a side work from the same end, and so pick the same points.
        let backwards = (from.x, from.z) > (to.x, to.z);
        let (first, last) = if backwards { (to, from) } else { (from, to) };
        let steps = 1 + (first.xz().distance(last.xz()) / self.settings.sample_distance) as usize;
        self.samples.clear();
        let mut previous = first;
        for step in 1..steps {
            let on_side = first + (last - first) * (step as f32 / steps as f32);
            previous = self.on_ground(on_side, previous);
            self.samples.push(Sample { point: previous, error: (previous.y - on_side.y).abs(), triangle: 0 });
        }
        // Indices into the samples, in order.
        let mut kept = arrayvec::ArrayVec::<usize, MAX_SIDE_DETAIL>::new();
        while let Some(worst) = self.worst_sample().filter(|_| !kept.is_full()) {
            let place = kept.partition_point(|&index| index < worst);
            let (before, after) = (place.checked_sub(1).map(|place| kept[place]), kept.get(place).copied());
            kept.insert(place, worst);
            let knot = |index: usize| (index + 1, self.samples[index].point.y);
            let knots = [before.map_or((0, first.y), knot), knot(worst), after.map_or((steps, last.y), knot)];
            for pair in knots.windows(2) {
                let [(start, low), (end, high)] = [pair[0], pair[1]];
                for (offset, sample) in self.samples[start..end - 1].iter_mut().enumerate() {
                    let height = low + (high - low) * ((offset + 1) as f32 / (end - start) as f32);
                    sample.error = (sample.point.y - height).abs();
                }
            }
            self.samples[worst].error = 0.0;
        }
        if backwards {
            kept.reverse();
        }
        kept.iter().fold(corner, |after, &index| self.mesh.split_outline(after, self.samples[index].point));
    }

    /// Takes samples on a grid, and none so near the outline that it would make a sliver.
    fn sample_inside(&mut self, corner_count: usize) {
        let (corners, spacing) = (&self.mesh.points[..corner_count], self.settings.sample_distance);
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        let is_well_inside = |point: Vec3| {
            sides().all(|(&from, &to)| turn(from, to, point) >= f64::from(from.xz().distance(to.xz()) * spacing / 2.0))
        };
        let low = (corners.iter().copied().fold(Vec3::MAX, Vec3::min) / spacing).as_ivec3() + 1;
        let high = (corners.iter().copied().fold(Vec3::MIN, Vec3::max) / spacing).as_ivec3();
        self.samples.clear();
        let mut previous = corners[0];
        for z in low.z..=high.z {
            for x in low.x..=high.x {
                let point = Vec3::new(x as f32 * spacing, 0.0, z as f32 * spacing);
                if is_well_inside(point) {
                    previous = self.on_ground(point, previous);
                    self.samples.push(Sample { point: previous, error: 0.0, triangle: 0 });
                }
            }
        }
    }

    fn refine_inside(&mut self) {
        while self.mesh.points.len() < MAX_POLYGON_DETAIL {
            for sample in self.samples.iter_mut().filter(|sample| self.mesh.has_changed(sample.triangle)) {
                let (triangle, height) = self.mesh.locate_among_changed(sample.point).unwrap_or((0, sample.point.y));
                (sample.triangle, sample.error) = (triangle, (sample.point.y - height).abs());
            }
            self.mesh.forget_changes();
            let Some(worst) = self.worst_sample() else { break };
            let Sample { point, triangle, .. } = self.samples.swap_remove(worst);
            self.mesh.split_triangle(triangle, point);
        }
    }

    fn worst_sample(&self) -> Option<usize> {
        let too_far =
            self.samples.iter().enumerate().filter(|(_, sample)| sample.error > self.settings.max_sample_error);
        too_far.max_by(|(_, a), (_, b)| a.error.total_cmp(&b.error)).map(|(index, _)| index)
    }

    /// Sets a point on the polygon's own floor, given another that is on it already.
    fn on_ground(&self, point: Vec3, known: Vec3) -> Vec3 {
        let border = self.settings.outlining.border;
        let column = |point: Vec3| self.surface.column(point.x as i32 + border, point.z as i32 + border).iter();
        let gap = |y: u16, from: f32| (i32::from(y) - from as i32).abs();
        let in_region = column(point).filter(|span| span.region == self.region && span.region != 0);
        if let Some(span) = in_region.min_by_key(|span| gap(span.y, known.y)) {
            return point.with_y(span.y.into());
        }
        // An outline strays outside its region. Walking there a cell at a time keeps to the same floor.
        let steps = (point - known).xz().abs().max_element() as u32 + 1;
        let reach = 2 * self.settings.agent.climb + 1;
        point.with_y((1..=steps).fold(known.y, |y, step| {
            let here = if step == steps { point } else { known.lerp(point, step as f32 / steps as f32) };
            let nearest = column(here).map(|span| span.y).min_by_key(|&floor| gap(floor, y));
            nearest.filter(|&floor| gap(floor, y) <= reach).map_or(y, f32::from)
        }))
    }
}
