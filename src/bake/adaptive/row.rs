//! One row of the field: its merged spans, and the strips of floor that can be walked along it.

use std::ops::Range;
use std::sync::Arc;

use super::merge::{Block, Columns, TALL_COLUMN};
use super::settings::AdaptiveSettings;
use super::span::{Line, Material, Span};
use crate::error::Result;
use crate::util::maths::SameBits;
use crate::util::overdraft::check_memory;
use crate::util::simd::prefetch_whole;

pub(super) const NO_STRIP: u32 = u32::MAX;

/// Floor along which the agent can walk from column `start` up to `end`, if it had no radius.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Strip {
    pub start: i32,
    pub end: i32,
    /// Its part of the row's `profile`.
    pieces: Range<u32>,
}

/// A piece of a strip with one area and a linear height. It starts where the one before it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProfilePiece {
    pub end: i32,
    pub height: Line,
    pub area: u8,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Row {
    pub columns: Columns,
    /// For each span, the strip that its top is part of.
    pub strip_of_span: Vec<u32>,
    pub strips: Vec<Strip>,
    profile: Vec<ProfilePiece>,
}

/// A walkable span and the bottom of the next one up.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    pub span: &'a Span,
    pub ceiling: Line,
}

impl<'a> Floor<'a> {
    pub fn of(column: &'a [Span], index: usize) -> Self {
        let ceiling = column.get(index + 1).map_or(Line::level(f32::INFINITY), |above| above.bottom);
        Self { span: &column[index], ceiling }
    }

    /// Whether the agent can step between this floor in column `x` and another in column `other_x`.
    #[inline(always)]
    pub fn joins(self, x: i32, other: Self, other_x: i32, settings: &AdaptiveSettings) -> bool {
        let (tops, floors) =
            ([self.span.top.at(x), other.span.top.at(other_x)], [self.span.floor.at(x), other.span.floor.at(other_x)]);
        let (upper, high) = if tops[0] > tops[1] { (self.span, tops[0]) } else { (other.span, tops[1]) };
        let mut max_step = self.span.max_step.fmax(other.span.max_step);
        // One who wades may start to swim.
        if self.span.material != other.span.material && upper.material == Material::DeepWater {
            max_step += settings.wade_depth - settings.swim_depth;
        }
        // A step counts from the true floor, or a low obstacle would be a stair to something twice as high.
        let step = high - if floors[0] < floors[1] { floors[0] } else { floors[1] };
        let room = |ceiling: f32| ceiling - high >= settings.headroom;
        // With a step of the agent's whole height, one floor could join two.
        (step <= max_step) & (step < settings.headroom) & room(self.ceiling.at(x)) & room(other.ceiling.at(other_x))
    }
}

impl Row {
    /// Along level ground and straight walls a row is often just like the one before it, and they are then one.
    pub fn after(previous: Option<&Arc<Self>>, columns: &Columns, settings: &AdaptiveSettings) -> Result<Arc<Self>> {
        match previous.filter(|previous| previous.columns == *columns) {
            Some(previous) => Ok(Arc::clone(previous)),
            None => Self::new(columns.clone(), settings).map(Arc::new),
        }
    }

    fn new(columns: Columns, settings: &AdaptiveSettings) -> Result<Self> {
        let Columns { blocks, spans } = &columns;
        // Until a span has its strip, this holds the complement of the span that continues it. None continues to span 0.
        let mut strip_of_span = vec![NO_STRIP; spans.len()];
        for (index, block) in blocks.iter().enumerate() {
            if let Some(after) = blocks.get(index + 1).filter(|after| after.start == block.end) {
                join_blocks(spans, block, after, settings, &mut strip_of_span);
            }
        }
        let (mut strips, mut profile) = (Vec::new(), Vec::<ProfilePiece>::with_capacity(blocks.len()));
        for first in 0..spans.len() {
            if spans[first].area == 0 || strip_of_span[first].cast_signed() >= 0 {
                continue;
            }
            let (first_piece, mut index) = (profile.len(), first);
            loop {
                let Span { start, end, top, area, .. } = spans[index];
                index = !std::mem::replace(&mut strip_of_span[index], strips.len() as u32) as usize;
                let tolerance = settings.max_height_error / 5.0;
                match profile[first_piece..].last_mut() {
                    Some(last) if last.area == area && last.height.is_near(top, start, end, tolerance) => {
                        last.end = end
                    }
                    _ => profile.push(ProfilePiece { end, height: top, area }),
                }
                if index == 0 {
                    break;
                }
            }
            let (start, end) = (spans[first].start, profile[profile.len() - 1].end);
            strips.push(Strip { start, end, pieces: first_piece as u32..profile.len() as u32 });
        }
        // Every stage makes rows, so none runs on for long once memory is refused.
        check_memory().map(|()| Self { columns, strip_of_span, strips, profile })
    }

    pub fn profile(&self, strip: u32) -> &[ProfilePiece] {
        let pieces = &self.strips[strip as usize].pieces;
        &self.profile[pieces.start as usize..pieces.end as usize]
    }

    /// The span whose top a strip is on in one of its columns.
    pub fn span(&self, strip: u32, x: i32) -> &Span {
        let blocks = &self.columns.blocks;
        let column: Range<usize> = blocks[blocks.partition_point(|block| block.end <= x)].span_range();
        let mut guess: usize = column.start;
        if column.len() >= TALL_COLUMN {
            let height: f32 = self.height(strip, x);
            guess +=
                self.columns.spans[column.clone()].partition_point(|span| span.top.at(x) < height).saturating_sub(1);
        }
        let found = (guess..column.end).chain(column.start..guess).find(|&span| self.strip_of_span[span] == strip);
        &self.columns.spans[found.expect("the strip is in the column")]
    }

    /// The height of a strip in a column, or at its nearer end.
    pub fn height(&self, strip: u32, x: i32) -> f32 {
        let (Strip { start, end, .. }, profile) = (&self.strips[strip as usize], self.profile(strip));
        let x = x.clamp(*start, end - 1);
        profile[profile.partition_point(|piece| piece.end <= x)].height.at(x)
    }

    pub fn prefetch_strips(&self) {
        prefetch_whole(self.strips.as_ptr());
        prefetch_whole(self.profile.as_ptr().cast::<[ProfilePiece; 8]>());
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.columns.blocks[..])
            + size_of_val(&self.columns.spans[..])
            + size_of_val(&self.strip_of_span[..])
            + self.strips.capacity() * size_of::<Strip>()
            + self.profile.capacity() * size_of::<ProfilePiece>()
    }
}

/// Walks up two neighbouring columns together, always leaving the floor with the lower ceiling.
fn join_blocks(spans: &[Span], left: &Block, right: &Block, settings: &AdaptiveSettings, next_span: &mut [u32]) {
    let (left_column, right_column, x) = (&spans[left.span_range()], &spans[right.span_range()], right.start);
    let (mut on_left, mut on_right) = (0, 0);
    while on_left < left_column.len() && on_right < right_column.len() {
        let (here, there) = (Floor::of(left_column, on_left), Floor::of(right_column, on_right));
        if here.span.area != 0 && there.span.area != 0 && here.joins(x - 1, there, x, settings) {
            next_span[left.first_span as usize + on_left] = !(right.first_span + on_right as u32);
            (on_left, on_right) = (on_left + 1, on_right + 1);
        } else if here.ceiling.at(x - 1) < there.ceiling.at(x) {
            on_left += 1;
        } else {
            on_right += 1;
        }
    }
}
