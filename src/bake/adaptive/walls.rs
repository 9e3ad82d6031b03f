//! Gathers the slivers that walls leave in a row, a column at a time.
//!
//! A wall is many triangles above one another, each a cell or two wide in a row. Merging them here, where nothing needs
//! sorting, leaves the sweep a fraction of the spans.

use arrayvec::ArrayVec;

use super::settings::AdaptiveSettings;
use super::span::{Line, Span};

/// The bottom and top of each unwalkable solid in a column, in no order.
type Column = ArrayVec<[f32; 2], 4>;

pub(super) struct Walls<'a> {
    settings: &'a AdaptiveSettings,
    columns: Vec<Column>,
    /// A bit for each column that is not empty.
    occupied: Vec<u64>,
}

fn solid(x: i32, [bottom, top]: [f32; 2]) -> Span {
    Span { bottom: Line::level(bottom), ..Span::sheet(x, x + 1, Line::level(top), 0.0, 0) }
}

impl<'a> Walls<'a> {
    pub fn new(settings: &'a AdaptiveSettings) -> Self {
        let width = settings.width() as usize;
        Self { settings, columns: vec![Column::new(); width], occupied: vec![0; width.div_ceil(64)] }
    }

    /// What a full column has no room for goes straight to `spans`.
    #[inline]
    pub fn add(&mut self, x: i32, heights @ [bottom, top]: [f32; 2], spans: &mut Vec<Span>) {
        let (column, room) = (&mut self.columns[x as usize], self.settings.headroom);
        self.occupied[x as usize / 64] |= 1 << (x % 64);
        if let Some([low, high]) = column.iter_mut().find(|[low, high]| bottom - *high < room && *low - top < room) {
            (*low, *high) = (if bottom < *low { bottom } else { *low }, if top > *high { top } else { *high });
        } else if column.try_push(heights).is_err() {
            spans.push(solid(x, heights));
        }
    }

    /// Moves the row to `spans`. Neighbouring columns with the same heights share one.
    pub fn drain_into(&mut self, spans: &mut Vec<Span>) {
        let tolerance = self.settings.height_tolerance / 4.0;
        let mut previous = ArrayVec::<usize, 4>::new();
        for (word_index, word) in (0..).zip(&mut self.occupied) {
            while *word != 0 {
                let x = 64 * word_index + word.trailing_zeros() as i32;
                *word &= *word - 1;
                let mut current = ArrayVec::<usize, 4>::new();
                for heights @ [bottom, top] in self.columns[x as usize].drain(..) {
                    let continued = previous.iter().copied().find(|&index| {
                        let span = &spans[index];
                        span.end == x
                            && (span.bottom.intercept - bottom).abs() <= tolerance
                            && (span.top.intercept - top).abs() <= tolerance
                    });
                    current.push(continued.unwrap_or(spans.len()));
                    match continued {
                        Some(index) => spans[index].end += 1,
                        None => spans.push(solid(x, heights)),
                    }
                }
                previous = current;
            }
        }
    }
}
