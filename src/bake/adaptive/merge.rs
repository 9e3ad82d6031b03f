//! Merges a row's spans until there is room to stand between any two, by a sweep along the row.
//!
//! Columns are merged only where a span starts or ends, or where merging gives another result than before.

use std::hint::select_unpredictable;

use super::settings::AdaptiveSettings;
use super::span::{Line, Material, Span};
use crate::util::maths::SameBits;

/// From this many spans, bisecting a column is quicker than reading it.
pub(super) const TALL_COLUMN: usize = 16;

/// Neighbouring columns that hold the same spans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    pub start: i32,
    pub end: i32,
    pub first_span: u32,
    pub span_count: u32,
}

/// The merged spans of a row. Blocks ascend, and so do the spans in each. Empty columns are in no block.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Columns {
    pub blocks: Vec<Block>,
    pub spans: Vec<Span>,
}

impl Block {
    pub fn span_range(&self) -> std::ops::Range<usize> {
        self.first_span as usize..(self.first_span + self.span_count) as usize
    }
}

impl Columns {
    /// The spans of one column, lowest first.
    pub fn at(&self, x: i32) -> &[Span] {
        let block = self.blocks.get(self.blocks.partition_point(|block| block.end <= x));
        block.filter(|block| block.start <= x).map_or(&[], |block| &self.spans[block.span_range()])
    }

    /// Adds columns after the last ones.
    pub fn push(&mut self, start: i32, end: i32, spans: impl ExactSizeIterator<Item = Span>) {
        self.blocks.push(Block { start, end, first_span: self.spans.len() as u32, span_count: spans.len() as u32 });
        self.spans.extend(spans.map(|span| Span { start, end, ..span }));
    }
}

/// A span of a merged column, and a checksum of those that went into it.
type Merged = (Span, u32);

/// What the sweep asks most often about a span that it is in.
#[derive(Clone, Copy)]
struct Active {
    bottom: Line,
    end: i32,
    index: u32,
}

pub(super) struct Merger<'a> {
    settings: &'a AdaptiveSettings,
    /// The input, which merging empties.
    pub spans: Vec<Span>,
    /// The start and index of each span.
    order: Vec<u64>,
    /// The spans that the sweep is in, by the height of their bottoms when they were last merged.
    active: Vec<Active>,
    first_column: Vec<Merged>,
    later_column: Vec<Merged>,
    result: Columns,
}

impl<'a> Merger<'a> {
    pub fn new(settings: &'a AdaptiveSettings) -> Self {
        let (spans, order, active) = (Vec::new(), Vec::new(), Vec::new());
        let (first_column, later_column) = (Vec::new(), Vec::new());
        Self { settings, spans, order, active, first_column, later_column, result: Columns::default() }
    }

    pub fn merge(&mut self) -> &Columns {
        self.merge_into(&Columns::default())
    }

    /// Merges the input with columns that have been merged before.
    pub fn merge_into(&mut self, earlier: &Columns) -> &Columns {
        let (start, end) =
            self.spans.iter().fold((i32::MAX, 0), |all, span| (all.0.min(span.start), all.1.max(span.end)));
        let (before, rest) = earlier.blocks.split_at(earlier.blocks.partition_point(|block| block.end <= start));
        let (touched, after) = rest.split_at(rest.partition_point(|block| block.start < end));
        let copy = |blocks: &[Block], result: &mut Columns| {
            for block in blocks {
                result.push(block.start, block.end, earlier.spans[block.span_range()].iter().copied());
            }
        };
        self.result.blocks.clear();
        self.result.spans.clear();
        copy(before, &mut self.result);
        touched.iter().for_each(|block| self.spans.extend(&earlier.spans[block.span_range()]));
        self.sweep();
        copy(after, &mut self.result);
        self.spans.clear();
        &self.result
    }

    fn sweep(&mut self) {
        self.order.clear();
        self.order.extend((0..).zip(&self.spans).map(|(index, span): (u64, _)| (span.start as u64) << 32 | index));
        self.order.sort_unstable();
        let (mut x, mut next) = (0, 0);
        // Whether the next span is known to continue no surface.
        let mut is_next_apart = false;
        loop {
            // Takes in the spans that start here, and later ones for as long as they only continue a surface.
            // No span ends before `end`. It is found anew only when that is too little, as a tower has many spans.
            let mut end = self.first_end();
            while let Some(&key) = self.order.get(next) {
                let (start, index) = ((key >> 32) as i32, key as u32);
                if self.active.is_empty() {
                    x = start;
                }
                if start > end {
                    end = self.first_end();
                }
                if start > end || (is_next_apart && start > x) {
                    break;
                }
                if is_next_apart || !self.continue_surface(index, x) {
                    is_next_apart = start > x;
                    if is_next_apart {
                        break;
                    }
                    self.admit(index, x);
                    end = end.min(self.spans[index as usize].end);
                }
                next += 1;
            }
            if self.active.is_empty() {
                return;
            }
            end = self.first_end().min(self.order.get(next).map_or(i32::MAX, |key| (key >> 32) as i32));
            while x < end {
                x = self.add_block(x, end);
            }
            // With no branch to mispredict, unlike `retain`.
            let (active, mut kept) = (&mut self.active[..], 0);
            for place in 0..active.len() {
                let entry = active[place];
                active[kept] = entry;
                kept += usize::from(entry.end > x);
            }
            self.active.truncate(kept);
        }
    }

    fn first_end(&self) -> i32 {
        self.active.iter().fold(i32::MAX, |first, active| first.min(active.end))
    }

    /// How many active spans have their bottom below a height.
    fn count_below(&self, height: f32, x: i32) -> usize {
        let is_below = |active: &Active| active.bottom.at(x) < height;
        match self.active.len() {
            ..TALL_COLUMN => self.active.iter().filter(|active| is_below(active)).count(),
            _ => self.active.partition_point(is_below),
        }
    }

    fn admit(&mut self, index: u32, x: i32) {
        let Span { bottom, end, .. } = self.spans[index as usize];
        let (new, height) = (Active { bottom, end, index }, bottom.at(x));
        if self.active.len() >= TALL_COLUMN {
            return self.active.insert(self.count_below(height, x), new);
        }
        self.active.push(new);
        let (mut place, active) = (self.active.len() - 1, &mut self.active[..]);
        while place > 0 && active[place - 1].bottom.at(x) >= height {
            active[place] = active[place - 1];
            place -= 1;
        }
        active[place] = new;
    }

    /// Neighbouring triangles of one surface overlap by a cell. If a span is level with such a neighbour throughout,
    /// that grows to take its place and this gives true. Otherwise the neighbour gives up the overlap.
    fn continue_surface(&mut self, index: u32, x: i32) -> bool {
        let (new, tolerance) = (&self.spans[index as usize], self.settings.height_tolerance);
        if !new.is_sheet() {
            return false;
        }
        let &Span { start, end, top, peak, max_step, area, .. } = new;
        let height = top.at(start);
        for place in self.count_below(height - tolerance, start)..self.active.len() {
            let active = &mut self.active[place];
            if active.bottom.at(start) > height + tolerance {
                break;
            }
            let old = &mut self.spans[active.index as usize];
            if old.area != area || active.end < start || !old.is_sheet() {
                continue;
            }
            if old.top.is_near(top, start, end, tolerance) {
                (active.end, old.max_step) = (active.end.max(end), old.max_step.fmax(max_step));
                old.peak = old.peak.fmax(peak);
                return true;
            }
            if active.end <= end && old.top.is_near(top, start, active.end, tolerance) {
                active.end = start;
                if start <= x {
                    self.active.remove(place);
                }
                break;
            }
        }
        false
    }

    /// Adds as many columns from `start` as merge alike, and gives the one after them.
    fn add_block(&mut self, start: i32, mut end: i32) -> i32 {
        if let [only] = self.active[..]
            && self.spans[only.index as usize].material == Material::Ground
        {
            self.result.push(start, end, [self.spans[only.index as usize]].into_iter());
            return end;
        }
        merge_column(&self.spans, &mut self.active, start, self.settings, &mut self.first_column);
        let is_level = |&Active { index, .. }: &Active| {
            let Span { bottom, top, floor, .. } = &self.spans[index as usize];
            bottom.slope == 0.0 && top.slope == 0.0 && floor.slope == 0.0
        };
        if end - start > 1 && !self.active.iter().all(is_level) && !self.merges_alike_at(end - 1) {
            let (mut alike, mut unlike) = (start, end - 1);
            while unlike - alike > 1 {
                let middle = alike.midpoint(unlike);
                *if self.merges_alike_at(middle) { &mut alike } else { &mut unlike } = middle;
            }
            end = unlike;
        }
        let Columns { blocks, spans } = &mut self.result;
        if let Some(last) = blocks.last_mut().filter(|last| last.end == start) {
            let previous = &mut spans[last.first_span as usize..];
            let is_same = |(old, (new, _)): (&Span, &Merged)| {
                let is_near = |old: Line, new: Line| old.is_near(new, start, end, self.settings.height_tolerance / 2.0);
                (old.area, old.material, old.max_step) == (new.area, new.material, new.max_step)
                    && is_near(old.top, new.top)
                    && is_near(old.bottom, new.bottom)
                    && is_near(old.floor, new.floor)
            };
            if previous.len() == self.first_column.len() && previous.iter().zip(&self.first_column).all(is_same) {
                last.end = end;
                previous.iter_mut().for_each(|span| span.end = end);
                return end;
            }
        }
        self.result.push(start, end, self.first_column.iter().map(|&(span, _)| span));
        end
    }

    fn merges_alike_at(&mut self, x: i32) -> bool {
        merge_column(&self.spans, &mut self.active, x, self.settings, &mut self.later_column);
        let tolerance = self.settings.height_tolerance;
        self.first_column.len() == self.later_column.len()
            && self.first_column.iter().zip(&self.later_column).all(|((a, a_sum), (b, b_sum))| {
                (a_sum, a.area, a.material) == (b_sum, b.area, b.material)
                    && (a.bottom.at(x) - b.bottom.at(x)).abs() <= tolerance
                    && (a.top.at(x) - b.top.at(x)).abs() <= tolerance
                    && (a.area == 0 || (a.floor.at(x) - b.floor.at(x)).abs() <= tolerance)
            })
    }
}

fn merge_column(spans: &[Span], active: &mut [Active], x: i32, settings: &AdaptiveSettings, column: &mut Vec<Merged>) {
    // The order seldom changes from one column to the next, so an insertion sort is the quickest.
    let bottom = |active: Active| active.bottom.at(x);
    for unsorted in 1..active.len() {
        let (moved, mut place) = (active[unsorted], unsorted);
        while place > 0 && bottom(active[place - 1]) > bottom(moved) {
            active[place] = active[place - 1];
            place -= 1;
        }
        active[place] = moved;
    }
    column.clear();
    let mut highest = f32::NEG_INFINITY;
    let is_walkable = |span: &Span| {
        let max_obstacle = if settings.steps_on_obstacles { span.max_step } else { settings.area_merge_height };
        let (floor, top) = (span.floor.at(x), span.top.at(x));
        // The foot of a steep slope is no low obstacle, as there is nothing to step onto.
        let is_foot_of_slope = span.peak - floor > max_obstacle && top - floor > settings.cell as f32;
        span.area != 0 && top - floor <= max_obstacle && !is_foot_of_slope
    };
    for &Active { index, .. } in &*active {
        let (span, checksum) = (&spans[index as usize], (index + 1).wrapping_mul(index ^ 0x9e37_79b9));
        let is_water = span.material == Material::WaterSurface;
        let material = if is_water { Material::DeepWater } else { span.material };
        let (gap, top) = (span.bottom.at(x) - highest, span.top.at(x));
        // Water fills all the room down to its bed.
        let Some((below, sum)) = column.last_mut().filter(|_| is_water || gap < settings.headroom) else {
            column.push((Span { material, ..*span }, checksum));
            highest = top;
            continue;
        };
        *sum = sum.wrapping_add(checksum);
        if is_water && gap <= settings.wade_depth && is_walkable(below) {
            continue;
        }
        (below.top, below.peak, highest) =
            select_unpredictable(top > highest, (span.top, span.peak, top), (below.top, below.peak, highest));
        if span.area == 0 {
            continue;
        }
        let rise = span.floor.at(x) - below.floor.at(x);
        let is_tie = below.area != 0 && below.material == material && rise.abs() < settings.area_merge_height;
        let (area, max_step) = (below.area.max(span.area), below.max_step.fmax(span.max_step));
        // A narrow slope may lie under the planes of the flat ground on both sides, and still be the way between them.
        let is_same_ground = below.area != 0 && rise.abs() <= max_step;
        if below.area == 0 || rise > 0.0 || (rise == 0.0 && material == Material::Ground) {
            (below.floor, below.max_step) = (span.floor, span.max_step);
            (below.area, below.material) = (span.area, material);
        }
        if is_tie {
            below.area = area;
        }
        if is_same_ground {
            below.max_step = max_step;
        }
    }
    for (span, _) in column.iter_mut().filter(|(span, _)| !is_walkable(span)) {
        (span.area, span.floor, span.max_step) = (0, span.top, 0.0);
    }
}
