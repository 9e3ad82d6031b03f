//! Gives a polygon the triangles that follow the ground's height.
//!
//! This is greedy insertion (Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields", 1995):
//! add the point that is furthest off, until none is too far. Along a row the ground is linear in pieces, so only
//! the ends of pieces need a look.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3Swizzles};

use super::field::Field;
use super::ground::{Anchor, GroundPatch};
use super::settings::AdaptiveSettings;
use super::span::Line;
use crate::bake::triangulation::{MAX_POLYGON_DETAIL, MAX_SIDE_DETAIL, Triangulation};
use crate::util::maths::SameBits;

/// A slanted step is ragged by this many cells, and following the rags would use up the vertices.
const STEP_MARGIN: i32 = 2;

/// A point on the ground, and how far the triangles so far are from it.
type Candidate = (f32, Vec3);

pub(super) struct DetailBuilder<'a> {
    settings: &'a AdaptiveSettings,
    ground: GroundPatch<'a>,
    /// In cells from the field's corner, with heights in Recast units.
    pub triangulation: Triangulation,
    samples: Vec<Vec3>,
    /// Triangles whose worst point is too far, and that point.
    candidates: Vec<(usize, Candidate)>,
}

impl<'a> DetailBuilder<'a> {
    pub fn new(field: &'a Field, settings: &'a AdaptiveSettings) -> Self {
        let (triangulation, samples, candidates) = Default::default();
        Self { settings, ground: GroundPatch::new(field), triangulation, samples, candidates }
    }

    /// Triangulates a polygon, whose corners are counter-clockwise from above. Gives false if it ran out of vertices.
    pub fn build(&mut self, corners: &[(Vec3, Anchor)]) -> bool {
        self.triangulation.reset(corners.iter().map(|&(point, _)| point));
        let Some(spacing) = self.settings.sample_spacing else { return true };
        let (front, back) = corners.iter().fold((corners[0], corners[0]), |(front, back), &corner| {
            (if corner.0.z < front.0.z { corner } else { front }, if corner.0.z > back.0.z { corner } else { back })
        });
        let (left, right) = corners
            .iter()
            .fold((i32::MAX, 0), |(left, right), (point, _)| (left.min(point.x as i32), right.max(point.x as i32)));
        // A look for a step goes one column past the polygon.
        self.ground.reset(front.1, [front.0.xz(), back.0.xz()], left - 1, self.settings.border + self.settings.size);
        let (height, tolerance) = (front.0.y, self.settings.max_height_error / 2.0);
        if corners.iter().all(|(point, _)| (point.y - height).abs() <= tolerance)
            && self.ground.is_level(height, right, tolerance)
        {
            return true;
        }
        let mut is_complete = true;
        for (index, &(from, _)) in corners.iter().enumerate() {
            is_complete &= self.refine_side(index as u8, from, corners[(index + 1) % corners.len()].0, spacing);
        }
        self.refine_inside(spacing) && is_complete
    }

    fn refine_side(&mut self, corner: u8, from: Vec3, to: Vec3, spacing: i32) -> bool {
        // Both polygons along a side work from the same end, and so pick the same points.
        let backwards = (from.x, from.z) > (to.x, to.z);
        let (first, last) = if backwards { (to, from) } else { (from, to) };
        let steps = 1 + (first.xz().distance(last.xz()) / spacing as f32) as usize;
        self.samples.clear();
        self.samples.push(first);
        self.samples.extend((1..steps).map(|step| self.ground.under(first.lerp(last, step as f32 / steps as f32))));
        self.samples.push(last);
        // The worst sample between two that are kept. The inside is refined at a larger error, to spare it slivers.
        let worst_between = |start: usize, end: usize| {
            let (low, rise) =
                (self.samples[start].y, (self.samples[end].y - self.samples[start].y) / (end - start) as f32);
            (start + 1..end).fold((0.8 * self.settings.max_height_error, None), |worst, index| {
                let error = (self.samples[index].y - low - rise * (index - start) as f32).abs();
                if error > worst.0 { (error, Some(index)) } else { worst }
            })
        };
        // Each kept sample, with the worst one between it and the next.
        let mut kept = ArrayVec::<(usize, (f32, Option<usize>)), { MAX_SIDE_DETAIL + 1 }>::new();
        kept.push((0, worst_between(0, steps)));
        let is_complete = loop {
            let place =
                (0..kept.len()).fold(0, |best, place| if kept[place].1.0 > kept[best].1.0 { place } else { best });
            let (start, (_, Some(worst))) = kept[place] else { break true };
            if kept.is_full() {
                break false;
            }
            let end = kept.get(place + 1).map_or(steps, |&(index, _)| index);
            kept[place].1 = worst_between(start, worst);
            kept.insert(place + 1, (worst, worst_between(worst, end)));
        };
        if backwards {
            kept[1..].reverse();
        }
        kept[1..]
            .iter()
            .fold(corner, |after, &(index, _)| self.triangulation.split_outline(after, self.samples[index]));
        is_complete
    }

    /// Each round gives every triangle its worst point, unless a worse point nearby has changed the triangle.
    fn refine_inside(&mut self, spacing: i32) -> bool {
        loop {
            self.candidates.clear();
            for slot in (0..self.triangulation.triangles.len()).filter(|&slot| self.triangulation.has_changed(slot)) {
                let corners = self.triangulation.corners(self.triangulation.triangles[slot]);
                // Steps are rare, so only the worst point is checked for one at first.
                let worst = match self.scan(corners, spacing, |_, _| true) {
                    Some((error, point)) if self.is_at_step(point, error) => {
                        self.scan(corners, spacing, |point, error| !self.is_at_step(point, error))
                    }
                    worst => worst,
                };
                self.candidates.extend(worst.map(|worst| (slot, worst)));
            }
            if self.candidates.is_empty() {
                return true;
            }
            self.triangulation.forget_changes();
            self.candidates.sort_unstable_by_key(|&(slot, (error, _))| (Reverse(error.to_bits()), slot));
            for &(slot, (_, point)) in &self.candidates {
                if self.triangulation.points.len() == MAX_POLYGON_DETAIL {
                    return false;
                }
                if !self.triangulation.has_changed(slot) {
                    self.triangulation.split_triangle(slot, point);
                }
            }
        }
    }

    /// Looks along every `spacing`th row of a triangle for its worst point that `is_usable`, given its error.
    fn scan(&self, mut corners: [Vec3; 3], spacing: i32, is_usable: impl Fn(Vec3, f32) -> bool) -> Option<Candidate> {
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if corners[first].z > corners[second].z {
                corners.swap(first, second);
            }
        }
        let [a, b, c] = corners;
        let slope = |from: Vec3, to: Vec3| (to.xy() - from.xy()) / (to.z - from.z).fmax(1e-6);
        let (long, near, far) = (slope(a, c), slope(a, b), slope(b, c));
        let normal = (b - a).cross(c - a);
        let (rise, max_error) = (-normal.x / normal.y, self.settings.max_height_error);
        let mut worst: Candidate = (max_error, Vec3::NAN);
        // A triangle that is long and thin along the rows could lie between two samples.
        let spacing = spacing.min((c.z - a.z) as i32 / 4).max(1);
        // Samples keep a little way inside, so that no triangle of theirs is flat.
        let first_row = ((a.z + 0.6) as i32 + spacing - 1) / spacing * spacing;
        for z in (first_row..(c.z + 0.4) as i32).step_by(spacing as usize) {
            let middle = z as f32 + 0.5;
            let ends =
                [a.xy() + long * (middle - a.z), b.xy() + if middle < b.z { near } else { far } * (middle - b.z)];
            let [left, right] = if ends[0].x < ends[1].x { ends } else { [ends[1], ends[0]] };
            let (first_column, profile) = self.ground.strip(z);
            let (mut start, end) = (((left.x + 0.6) as i32).max(first_column), (right.x + 0.4) as i32);
            let intercept = left.y + rise * (0.5 - left.x);
            let mut pieces = profile.iter().skip_while(move |piece| piece.end <= start);
            while start < end
                && let Some(piece) = pieces.next()
            {
                let last = piece.end.min(end) - 1;
                let gap = Line { intercept: piece.height.intercept - intercept, slope: piece.height.slope - rise };
                for (mut x, mut inwards) in [(start, STEP_MARGIN), (last, -STEP_MARGIN)] {
                    while gap.at(x).abs() > worst.0 && (start..=last).contains(&x) {
                        let (error, point) = (gap.at(x).abs(), Vec3::new(x as f32 + 0.5, piece.height.at(x), middle));
                        if is_usable(point, error) {
                            worst = (error, point);
                            break;
                        }
                        (x, inwards) = (x + inwards, 2 * inwards);
                    }
                }
                start = piece.end;
            }
        }
        (worst.0 > max_error).then_some(worst)
    }

    /// Whether a point is right beside a step that is high enough to account for its error.
    fn is_at_step(&self, point: Vec3, error: f32) -> bool {
        let (x, z, max_error) = (point.x as i32, point.z as i32, self.settings.max_height_error);
        [(1, 0), (0, 1)].into_iter().any(|(dx, dz)| {
            // On a slope the two neighbours cancel out.
            let jump = (self.ground.height(x + dx, z + dz) + self.ground.height(x - dx, z - dz) - 2.0 * point.y).abs();
            jump > max_error && error <= jump + max_error
        })
    }
}
