//! Finds the gaps between floors that a character walks over: cracks, and steep banks no higher than a step.
//!
//! Recast's wide cells hide these by chance. Ours are narrow enough to fall into them, so each is filled with floor.

use super::joins::{Direction, Joins};
use super::row::Row;
use super::settings::AdaptiveSettings;
use super::span::{Line, Span};
use crate::util::maths::SameBits;

/// A span of floor to add to a row.
pub(super) type Filler = (i32, Span);

/// Looks right and ahead from the edges of the floors in row `z`. `row_at` gives rows by number.
pub(super) fn find<'a>(
    z: i32,
    row_at: impl Fn(i32) -> Option<&'a Row>,
    joins_ahead: &Joins,
    settings: &AdaptiveSettings,
) -> Vec<Filler> {
    let mut fillers: Vec<Filler> = Vec::new();
    let Some(row) = row_at(z) else { return fillers };
    let filler = |start, end, height, area| Span::sheet(start, end, Line::level(height), settings.climb, area);
    for (index, strip) in (0..).zip(&row.strips).filter(|(_, strip)| strip.end < settings.width()) {
        let (ledge, column) = (row.span(index, strip.end - 1), |step: i32| Some((row, strip.end + step)));
        if let Some((length, height)) = cross(ledge, strip.end - 1, column, settings) {
            fillers.push((z, filler(strip.end, strip.end + length, height, ledge.area)));
        }
    }
    joins_ahead.for_each_edge(row, Direction::Ahead, |strip, start, end| {
        for x in start..end {
            let (ledge, column) = (row.span(strip, x), |step: i32| Some((row_at(z + 1 + step)?, x)));
            if let Some((length, height)) = cross(ledge, x, column, settings) {
                fillers.extend((1..=length).map(|step| (z + step, filler(x, x + 1, height, ledge.area))));
            }
        }
    });
    fillers
}

/// Goes out from a ledge. If floor comes again in time, gives the gap's length and the lower of its two floors.
///
/// `column_at` gives the row and the x of each column on the way.
fn cross<'a>(
    ledge: &Span,
    ledge_x: i32,
    column_at: impl Fn(i32) -> Option<(&'a Row, i32)>,
    settings: &AdaptiveSettings,
) -> Option<(i32, f32)> {
    let (mut length, floor, mut highest) = (0, ledge.floor.at(ledge_x), ledge.top.at(ledge_x));
    while length <= settings.max_gap {
        let (row, x) = column_at(length)?;
        let column = row.columns.at(x);
        let in_the_way = column.partition_point(|span| span.bottom.at(x) < highest + settings.headroom);
        match column[..in_the_way].last().map(|span| (span, span.top.at(x))) {
            Some((_, top)) if top > floor + settings.climb => return None,
            Some((span, top)) if top >= floor - settings.climb => {
                highest = highest.fmax(top);
                if span.area != 0 {
                    let lower = floor.fmin(span.floor.at(x));
                    return (length > 0 && highest - lower <= settings.climb).then_some((length, lower));
                }
                if !settings.steps_on_obstacles {
                    return None;
                }
            }
            _ => {}
        }
        length += 1;
    }
    None
}
