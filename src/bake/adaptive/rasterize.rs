//! Cuts triangles into spans, a row at a time. A triangle fills every cell that it touches.
//!
//! A gentle triangle gives one span a row however wide it is, so only walls are paid for by the cell.

use glam::DVec2;

use super::settings::AdaptiveSettings;
use super::span::{Line, NO_PEAK, Span};
use super::triangle::{Triangle, cell_of, cells_between, greater, lesser};
use super::walls::Walls;
use crate::bake::column_heights::ColumnHeights;
use crate::util::maths::SameBits;

/// What is unwalkable and at most this many cells long is gathered by the column.
const MAX_SLIVER: i32 = 6;

pub(super) struct Rasterizer<'a> {
    settings: &'a AdaptiveSettings,
    triangles: Vec<Triangle>,
    /// The first row and the index of each triangle that no row has reached yet, in descending order.
    waiting: Vec<u64>,
    /// The triangles in the current row, in the mesh's order.
    active: Vec<u32>,
    heights: ColumnHeights,
    walls: Walls<'a>,
}

impl<'a> Rasterizer<'a> {
    pub fn new(triangles: Vec<Triangle>, settings: &'a AdaptiveSettings) -> Self {
        let key = |(index, triangle): (u64, &Triangle)| (triangle.first_row.max(0) as u64) << 32 | index;
        let mut waiting: Vec<u64> = (0..).zip(&triangles).map(key).collect();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        let heights = ColumnHeights::new(settings.width());
        Self { settings, triangles, waiting, active: Vec::new(), heights, walls: Walls::new(settings) }
    }

    /// Adds the spans of a row. Each row must be asked for in turn, from 0.
    pub fn add_row(&mut self, row: i32, spans: &mut Vec<Span>) {
        while let Some(key) = self.waiting.pop_if(|key| (*key >> 32) as i32 <= row) {
            self.active.insert(self.active.partition_point(|&index| index < key as u32), key as u32);
        }
        if self.active.is_empty() {
            return;
        }
        let (width, tolerance) = (self.settings.width(), self.settings.height_tolerance / 2.0);
        let mut active = std::mem::take(&mut self.active);
        // The latest sheet waits, as the mesh's next triangle often lies beside it in the same plane.
        let (mut sheet, mut kept): (Option<Span>, usize) = (None, 0);
        for place in 0..active.len() {
            let triangle = &self.triangles[active[place] as usize];
            active[kept] = active[place];
            kept += usize::from(triangle.last_row > row);
            let outline = triangle.outline(row);
            let (low, high) = outline[1..].iter().fold((outline[0].x, outline[0].x), |(low, high), point| {
                (lesser(low, point.x), greater(high, point.x))
            });
            let (first, last) = cells_between(low, high, width);
            let (start, end, &Triangle { peak, max_step, area, .. }) = (first.max(0), (last + 1).min(width), triangle);
            if start >= end {
                continue;
            }
            let Some([along, across, origin]) = triangle.plane else {
                self.add_steep(
                    Span { peak, ..Span::sheet(start, end, Line::level(0.0), max_step, area) },
                    &outline,
                    [first, last],
                    spans,
                );
                continue;
            };
            let height = Line { intercept: (origin + across * f64::from(row)) as f32, slope: along as f32 };
            if let Some(sheet) = &mut sheet
                && (sheet.area == area)
                    & (start <= sheet.end)
                    & (sheet.start <= end)
                    & sheet.top.is_near(height, start, end, tolerance)
            {
                (sheet.start, sheet.end) = (sheet.start.min(start), sheet.end.max(end));
                (sheet.peak, sheet.max_step) = (sheet.peak.fmax(peak), sheet.max_step.fmax(max_step));
            } else {
                spans.extend(sheet.replace(Span { peak, ..Span::sheet(start, end, height, max_step, area) }));
            }
        }
        spans.extend(sheet);
        active.truncate(kept);
        self.active = active;
        self.walls.drain_into(spans);
    }

    fn add_steep(&mut self, span: Span, outline: &[DVec2; 5], [first, last]: [i32; 2], spans: &mut Vec<Span>) {
        let solid =
            |start: i32, end: i32, bottom: Line, top: Line| Span { start, end, bottom, top, floor: top, ..span };
        let is_wall = span.area == 0 && span.peak == NO_PEAK;
        if first == last {
            let (low, high) = outline[1..].iter().fold((outline[0].y, outline[0].y), |(low, high), point| {
                (lesser(low, point.y), greater(high, point.y))
            });
            return match is_wall {
                true => self.walls.add(first, [low as f32, high as f32], spans),
                false => spans.push(solid(first, first + 1, Line::level(low as f32), Line::level(high as f32))),
            };
        }
        let width = self.settings.width();
        self.heights.trace(outline, |x| cell_of(x, width).max(first).min(last));
        let heights = |x: i32| self.heights.get(x);
        let tolerance = self.settings.height_tolerance / 4.0;
        let mut start = span.start;
        while start < span.end {
            if is_wall && span.end - start <= MAX_SLIVER {
                (start..span.end).for_each(|x| self.walls.add(x, heights(x).as_vec2().into(), spans));
                break;
            }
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
            if is_wall && end - start <= MAX_SLIVER {
                (start..end).for_each(|x| self.walls.add(x, heights(x).as_vec2().into(), spans));
            } else {
                spans.push(solid(start, end, lines[0], lines[1]));
            }
            start = end;
        }
        self.heights.clear(first, last);
    }
}
