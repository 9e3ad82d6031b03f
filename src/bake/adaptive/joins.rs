//! Where the strips of one row can be walked onto from those of the next.

use std::sync::Arc;

use super::row::{Floor, Row};
use super::settings::AdaptiveSettings;
use super::span::Span;
use crate::util::maths::SameBits;
use crate::util::simd::prefetch_whole;

/// Towards the next row, or the previous one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Ahead,
    Back,
}

/// The agent can step from `strip` onto `other` in the columns from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Join {
    pub strip: u32,
    pub start: i32,
    pub end: i32,
    pub other: u32,
}

/// The joins between two rows, as seen from each, in order.
#[derive(Debug, PartialEq)]
pub(super) struct Joins {
    /// Those ahead, and then as many back.
    both: Vec<Join>,
}

/// Finds the joins between rows, and keeps its working memory from one pair to the next.
#[derive(Default)]
pub(super) struct Joiner {
    /// Each strip's latest join stays open, as the next block most often continues it.
    open: Vec<Join>,
    ahead: Vec<Join>,
}

impl Joiner {
    /// Gives `previous` itself if the joins are the same.
    pub fn join(&mut self, rows: [&Row; 2], previous: Option<&Arc<Joins>>, settings: &AdaptiveSettings) -> Arc<Joins> {
        self.find_ahead(rows, settings);
        if let Some(previous) = previous.filter(|previous| previous.all(Direction::Ahead) == self.ahead) {
            return Arc::clone(previous);
        }
        let back = self.ahead.iter().map(|&join| Join { strip: join.other, other: join.strip, ..join });
        let mut both: Vec<Join> = self.ahead.iter().copied().chain(back).collect();
        both[self.ahead.len()..].sort_unstable();
        Arc::new(Joins { both })
    }

    fn find_ahead(&mut self, [near, far]: [&Row; 2], settings: &AdaptiveSettings) {
        let Self { open, ahead } = self;
        ahead.clear();
        if near.strips.is_empty() || far.strips.is_empty() {
            return;
        }
        open.resize(near.strips.len(), Join { strip: 0, start: -1, end: -1, other: 0 });
        let (mut near_block, mut far_block) = (0, 0);
        while let (Some(a), Some(b)) = (near.columns.blocks.get(near_block), far.columns.blocks.get(far_block)) {
            let (start, end) = (a.start.max(b.start), a.end.min(b.end));
            if start < end {
                let columns = [&near.columns.spans[a.span_range()], &far.columns.spans[b.span_range()]];
                join_columns(columns, start, end, settings, |[here, there], start, end| {
                    let strip = near.strip_of_span[a.first_span as usize + here];
                    let other = far.strip_of_span[b.first_span as usize + there];
                    let latest = &mut open[strip as usize];
                    if latest.end == start && latest.other == other {
                        latest.end = end;
                    } else {
                        ahead.extend(Some(*latest).filter(|latest| latest.end >= 0));
                        *latest = Join { strip, start, end, other };
                    }
                });
            }
            near_block += usize::from(a.end == end);
            far_block += usize::from(b.end == end);
        }
        ahead.extend(open.drain(..).filter(|join| join.end >= 0));
        ahead.sort_unstable();
        ahead.dedup_by(|later, earlier| {
            let continues = (later.strip, later.other, later.start) == (earlier.strip, earlier.other, earlier.end);
            earlier.end = if continues { later.end } else { earlier.end };
            continues
        });
    }
}

impl Joins {
    pub const NONE: Self = Self { both: Vec::new() };

    pub fn all(&self, direction: Direction) -> &[Join] {
        let (ahead, back) = self.both.split_at(self.both.len() / 2);
        if direction == Direction::Ahead { ahead } else { back }
    }

    /// The joins of one strip, from left to right.
    pub fn of(&self, strip: u32, direction: Direction) -> impl Iterator<Item = &Join> {
        let joins = self.all(direction);
        joins[joins.partition_point(|join| join.strip < strip)..].iter().take_while(move |join| join.strip == strip)
    }

    /// Visits each strip's columns that have no join. Where two joins meet, it visits the empty interval between them.
    pub fn for_each_edge(&self, row: &Row, direction: Direction, mut visit: impl FnMut(u32, i32, i32)) {
        let mut joins = self.all(direction).iter().peekable();
        for (index, strip) in (0..).zip(&row.strips) {
            let mut x = strip.start;
            while let Some(join) = joins.next_if(|join| join.strip == index) {
                if join.start > strip.start {
                    visit(index, x, join.start);
                }
                x = join.end;
            }
            if x < strip.end {
                visit(index, x, strip.end);
            }
        }
    }

    pub fn prefetch(&self) {
        prefetch_whole(self.both.as_ptr().cast::<[Join; 4]>());
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.both.capacity() * size_of::<Join>()
    }
}

/// Gives `found` each pair of spans that join, and the columns in which they do.
#[inline(always)]
fn join_columns(
    [near, far]: [&[Span]; 2],
    start: i32,
    end: i32,
    settings: &AdaptiveSettings,
    mut found: impl FnMut([usize; 2], i32, i32),
) {
    let heights = |span: &Span| {
        let (first, last) = (span.top.at(start), span.top.at(end - 1));
        if first < last { (first, last) } else { (last, first) }
    };
    let mut lowest = 0;
    for (here, span) in near.iter().enumerate().filter(|(_, span)| span.area != 0) {
        let (low, high) = heights(span);
        for (there, other) in far.iter().enumerate().skip(lowest) {
            let (other_low, other_high) = heights(other);
            if other_high < low - settings.headroom {
                lowest = there + 1;
                continue;
            }
            if other_low > high + settings.headroom {
                break;
            }
            if other.area == 0 {
                continue;
            }
            let floors = [Floor::of(near, here), Floor::of(far, there)];
            let joins = |x: i32| floors[0].joins(x, floors[1], x, settings);
            // Heights are linear, so what joins at both ends joins throughout.
            if floors[0].joins(start, floors[1], start, settings)
                & floors[0].joins(end - 1, floors[1], end - 1, settings)
            {
                found([here, there], start, end);
            } else if (other_low - high).fmax(low - other_high)
                <= span.max_step.fmax(other.max_step) + settings.wade_depth
                && let Some(first) = (start..end).find(|&x| joins(x))
            {
                found([here, there], first, (first..end).find(|&x| !joins(x)).unwrap_or(end));
            }
        }
    }
}
