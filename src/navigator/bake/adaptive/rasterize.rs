//! Cuts triangles into spans, a row at a time. A triangle fills every cell that it touches.
//!
//! A gentle triangle gives one span a row however wide it is, so only walls are paid for by the cell.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::settings::AdaptiveSettings;
use super::span::{Line, Span};

/// So little of a cell is rounding, not geometry.
const GRAZE: f64 = 1e-3;
/// The most that a triangle rises across a cell, in cells, for its plane to stand in for it there.
const MAX_GENTLE_RISE: f64 = 2.0;
const NO_HEIGHTS: DVec2 = DVec2::INFINITY;

/// In cells from the field's corner, with heights in Recast units.
struct Triangle {
    /// By z.
    corners: [DVec3; 3],
    /// How x and height change with z along the sides from corner 0 to 2, from 0 to 1, and from 1 to 2.
    sides: [DVec2; 3],
    /// For a gentle triangle: its slopes along x and z, and its height in the middle of the field's first cell.
    plane: Option<[f64; 3]>,
    first_row: i32,
    last_row: i32,
    max_step: f32,
    area: u8,
}

pub(super) struct Rasterizer<'a> {
    settings: &'a AdaptiveSettings,
    triangles: Vec<Triangle>,
    /// The first row and the index of each triangle that no row has reached yet, in descending order.
    waiting: Vec<u64>,
    active: Vec<u32>,
    /// For each column of a row, and one more at each end: the lowest height, and minus the highest.
    heights: Vec<DVec2>,
}

/// The first and last cell that an interval enters. Those outside the field count as -1 or its width.
fn cells_between(low: f64, high: f64, width: i32) -> (i32, i32) {
    let first = cell_of(low + GRAZE, width);
    (first, cell_of(high - GRAZE, width).max(first))
}

fn cell_of(coordinate: f64, width: i32) -> i32 {
    ((coordinate + 1.0) as i32).clamp(0, width + 1) - 1
}

// Unlike `f64::min` and `max`, these are one instruction each.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Triangle {
    /// Gives `None` for one that misses the field.
    fn new(mut corners: [DVec3; 3], area: u8, settings: &AdaptiveSettings) -> Option<Self> {
        let ([a, b, c], width) = (corners, settings.width());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        if high.x.min(high.z) < 0.0 || low.x.max(low.z) >= f64::from(width) {
            return None;
        }
        let normal = (b - a).cross(c - a);
        let gradient = normal.xz() / -normal.y;
        let slope_squared = gradient.length_squared() / (settings.cell * settings.cell);
        // An upright triangle has an infinite or NaN gradient, and fails both tests.
        let is_walkable = normal.y > 0.0 && settings.min_flatness_squared * (1.0 + slope_squared) <= 1.0;
        let rise = gradient.abs().element_sum();
        let plane = (rise <= MAX_GENTLE_RISE * settings.cell)
            .then(|| [gradient.x, gradient.y, a.y + gradient.dot(0.5 - a.xz())]);
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if corners[first].z > corners[second].z {
                corners.swap(first, second);
            }
        }
        let side = |from: usize, to: usize| {
            let step = corners[to] - corners[from];
            if step.z > 0.0 { step.xy() / step.z } else { DVec2::ZERO }
        };
        let (first_row, last_row) = cells_between(low.z, high.z, width);
        let max_step = settings.climb.max(if is_walkable { 1.5 * rise as f32 } else { 0.0 });
        let (sides, area) = ([side(0, 2), side(0, 1), side(1, 2)], if is_walkable { area } else { 0 });
        Some(Self { corners, sides, plane, first_row, last_row, max_step, area })
    }

    /// The x and height of the corners of its part in a row, in order round it. Some may be the same.
    #[inline(always)]
    fn outline(&self, row: i32) -> [DVec2; 5] {
        let ([a, b, c], [long, near, far]) = (self.corners, self.sides);
        let front = if row == self.first_row { a.z } else { f64::from(row) };
        let back = if row == self.last_row { c.z } else { f64::from(row + 1) };
        let on_long = |z: f64| a.xy() + long * (z - a.z);
        let on_short = |z: f64| b.xy() + if z < b.z { near } else { far } * (z - b.z);
        let long_end = if row == self.last_row { c.xy() } else { on_long(back) };
        [long_end, on_long(front), on_short(front), on_short(lesser(greater(b.z, front), back)), on_short(back)]
    }
}

impl<'a> Rasterizer<'a> {
    pub fn new(triangles: impl ExactSizeIterator<Item = ([DVec3; 3], u8)>, settings: &'a AdaptiveSettings) -> Self {
        let mut kept = Vec::with_capacity(triangles.len());
        kept.extend(triangles.filter_map(|(corners, area)| Triangle::new(corners, area, settings)));
        let key = |(index, triangle): (u64, &Triangle)| (triangle.first_row.max(0) as u64) << 32 | index;
        let mut waiting: Vec<u64> = (0..).zip(&kept).map(key).collect();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        let heights = vec![NO_HEIGHTS; settings.width() as usize + 2];
        Self { settings, triangles: kept, waiting, active: Vec::new(), heights }
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// Adds the spans of a row. Each row must be asked for in turn, from 0.
    pub fn add_row(&mut self, row: i32, spans: &mut Vec<Span>) {
        while let Some(key) = self.waiting.pop_if(|key| (*key >> 32) as i32 <= row) {
            self.active.push(key as u32);
        }
        let width = self.settings.width();
        let mut active = std::mem::take(&mut self.active);
        active.retain(|&index| {
            let triangle = &self.triangles[index as usize];
            if triangle.last_row < row {
                return false;
            }
            let outline = triangle.outline(row);
            let (low, high) = outline[1..].iter().fold((outline[0].x, outline[0].x), |(low, high), point| {
                (lesser(low, point.x), greater(high, point.x))
            });
            let (first, last) = cells_between(low, high, width);
            let (start, end) = (first.max(0), (last + 1).min(width));
            if start < end {
                let mut span = Span::sheet(start, end, Line::level(0.0), triangle.max_step, triangle.area);
                if let Some([along, across, origin]) = triangle.plane {
                    let height = Line { intercept: (origin + across * f64::from(row)) as f32, slope: along as f32 };
                    (span.bottom, span.top, span.floor) = (height, height, height);
                    spans.push(span);
                } else {
                    self.add_steep(span, &outline, [first, last], spans);
                }
            }
            true
        });
        self.active = active;
    }

    fn add_steep(&mut self, span: Span, outline: &[DVec2; 5], [first, last]: [i32; 2], spans: &mut Vec<Span>) {
        let solid =
            |start: i32, end: i32, bottom: Line, top: Line| Span { start, end, bottom, top, floor: top, ..span };
        if first == last {
            let (low, high) = outline[1..].iter().fold((outline[0].y, outline[0].y), |(low, high), point| {
                (lesser(low, point.y), greater(high, point.y))
            });
            return spans.push(solid(first, first + 1, Line::level(low as f32), Line::level(high as f32)));
        }
        self.trace(outline, first, last);
        let heights = |x: i32| self.heights[(x + 1) as usize] * DVec2::new(1.0, -1.0);
        let tolerance = self.settings.height_tolerance / 4.0;
        let mut start = span.start;
        while start < span.end {
            let (here, next) = (heights(start), heights((start + 1).min(span.end - 1)));
            let mut lines = [0, 1].map(|side| {
                let slope = next[side] - here[side];
                Line { intercept: (here[side] - slope * f64::from(start)) as f32, slope: slope as f32 }
            });
            let fits = |x: i32| (0..2).all(|side| (lines[side].at(x) - heights(x)[side] as f32).abs() <= tolerance);
            let mut end = (start..span.end).find(|&x| !fits(x)).unwrap_or(span.end);
            if end <= start + 1 {
                (end, lines) = (start + 1, here.to_array().map(|height| Line::level(height as f32)));
            }
            spans.push(solid(start, end, lines[0], lines[1]));
            start = end;
        }
        self.heights[(first + 1) as usize..=(last + 1) as usize].fill(NO_HEIGHTS);
    }

    /// A convex shape is lowest and highest at a corner, or where a side leaves the column.
    fn trace(&mut self, outline: &[DVec2; 5], first: i32, last: i32) {
        let width = self.settings.width();
        let columns: ArrayVec<i32, 5> =
            outline.iter().map(|point| cell_of(point.x, width).clamp(first, last)).collect();
        let (mut previous, mut previous_column) = (outline[4], columns[4]);
        for (&point, &column) in outline.iter().zip(&columns) {
            self.reach(column, point.y);
            if column != previous_column {
                let slope = (point.y - previous.y) / (point.x - previous.x);
                for line in column.min(previous_column) + 1..=column.max(previous_column) {
                    let height = point.y + slope * (f64::from(line) - point.x);
                    self.reach(line - 1, height);
                    self.reach(line, height);
                }
            }
            (previous, previous_column) = (point, column);
        }
    }

    fn reach(&mut self, column: i32, height: f64) {
        let heights = &mut self.heights[(column + 1) as usize];
        *heights = DVec2::new(lesser(heights.x, height), lesser(heights.y, -height));
    }
}
