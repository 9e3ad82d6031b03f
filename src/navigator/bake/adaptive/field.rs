//! All the rows of a tile and its border. When objects move, only the rows that they touch are made again.
//!
//! Static triangles are always merged first and the rest on top of them, so the result is the same either way.

use std::ops::Range;
use std::sync::Arc;

use super::gaps::{self, Filler};
use super::joins::{Direction, Join, Joins};
use super::merge::Merger;
use super::paint::paint;
use super::rasterize::Rasterizer;
use super::row::Row;
use super::settings::AdaptiveSettings;
use super::span::Span;
use super::triangle::Triangle;
use crate::error::Result;
use crate::navigator::bake::volumes::Volumes;
use crate::util::simd::prefetch_whole;

/// Rows, and the joins from each to the next.
#[derive(Default)]
pub(super) struct Field {
    pub rows: Vec<Arc<Row>>,
    pub joins: Vec<Arc<Joins>>,
}

/// A field and the stages that led to it. Stages share the rows that they leave alone.
#[derive(Default)]
pub(crate) struct FieldStages {
    /// The static triangles.
    fixed: Arc<[Arc<Row>]>,
    /// For each row, the spans of the movable triangles, and whether a movable volume is in it.
    movable: Vec<(Vec<Span>, bool)>,
    /// With movable triangles and water.
    unfilled: Field,
    /// What fills the gaps that start in each row.
    fillers_from: Vec<Vec<Filler>>,
    /// The same, by the row that they are in.
    fillers_in: Vec<Vec<Span>>,
    /// With gaps filled and volumes painted.
    pub(super) finished: Field,
}

/// What lies over a tile's static triangles.
pub(super) struct Overlay<'a> {
    pub movable: Vec<Triangle>,
    /// Each water surface, and the rows that it is in.
    pub water: &'a [(Range<i32>, Span)],
    pub volumes: Volumes,
}

impl Field {
    /// A strip's joins to a neighbouring row.
    pub fn joins_of(&self, z: i32, strip: u32, direction: Direction) -> impl Iterator<Item = &Join> {
        static NONE: Joins = Joins::NONE;
        let index = if direction == Direction::Ahead { z } else { z - 1 };
        self.joins.get(index as usize).map_or(&NONE, |joins| joins).of(strip, direction)
    }

    /// A field from the cache is cold, and in many small blocks. Asking for them all at once overlaps the waits.
    fn prefetch(&self) {
        self.rows.iter().for_each(|row| prefetch_whole(Arc::as_ptr(row)));
        self.joins.iter().for_each(|joins| prefetch_whole(Arc::as_ptr(joins)));
        self.rows.iter().for_each(|row| row.prefetch_strips());
        self.joins.iter().for_each(|joins| joins.prefetch());
    }

    /// Joins the rows, unless another field has done so for the same two.
    fn new(rows: Vec<Arc<Row>>, others: &[&Self], settings: &AdaptiveSettings) -> Self {
        let joins = (1..rows.len()).map(|far| {
            let has = |other: &Self, z: usize| other.rows.get(z).is_some_and(|row| Arc::ptr_eq(row, &rows[z]));
            match others.iter().find(|other| has(other, far - 1) && has(other, far)) {
                Some(other) => Arc::clone(&other.joins[far - 1]),
                None => Arc::new(Joins::new(&rows[far - 1], &rows[far], settings)),
            }
        });
        Self { joins: joins.collect(), rows }
    }
}

impl FieldStages {
    pub(super) fn new(triangles: Vec<Triangle>, overlay: Overlay<'_>, settings: &AdaptiveSettings) -> Result<Self> {
        let (mut triangles, mut merger) = (Rasterizer::new(triangles, settings), Merger::new(settings));
        let mut fixed: Vec<Arc<Row>> = Vec::with_capacity(settings.width() as usize);
        for z in 0..settings.width() {
            triangles.add_row(z, &mut merger.spans);
            fixed.push(Arc::new(Row::new(merger.merge(), settings)?));
        }
        Self { fixed: fixed.into(), ..Self::default() }.with(overlay, settings)
    }

    /// The stages with another overlay, which differs from this one's only by its movable objects.
    pub(super) fn with(&self, overlay: Overlay<'_>, settings: &AdaptiveSettings) -> Result<Self> {
        self.unfilled.prefetch();
        self.finished.prefetch();
        let (mut triangles, mut merger) = (Rasterizer::new(overlay.movable, settings), Merger::new(settings));
        let mut rows: Vec<Arc<Row>> = Vec::with_capacity(self.fixed.len());
        let mut movable: Vec<(Vec<Span>, bool)> = Vec::with_capacity(self.fixed.len());
        for (z, fixed) in (0..).zip(self.fixed.iter()) {
            triangles.add_row(z, &mut merger.spans);
            movable.push((merger.spans.clone(), overlay.volumes.has_movable_volume(z)));
            if self.movable.get(z as usize).is_some_and(|(earlier, _)| *earlier == merger.spans) {
                merger.spans.clear();
                rows.push(Arc::clone(&self.unfilled.rows[z as usize]));
                continue;
            }
            merger.spans.extend(overlay.water.iter().filter(|(rows, _)| rows.contains(&z)).map(|&(_, span)| span));
            rows.push(merged_with(fixed, &mut merger, settings)?);
        }
        let unfilled = Field::new(rows, &[&self.unfilled], settings);
        let is_same = |z: usize| self.unfilled.rows.get(z).is_some_and(|row| Arc::ptr_eq(row, &unfilled.rows[z]));

        let (count, reach) = (unfilled.rows.len(), settings.max_gap as usize + 1);
        let mut fillers_from: Vec<Vec<Filler>> = vec![Vec::new(); count];
        let mut fillers_in: Vec<Vec<Span>> = vec![Vec::new(); count];
        let mut next_change = usize::MAX;
        for z in (0..count).rev() {
            next_change = if is_same(z) { next_change } else { z };
            if next_change > z + reach {
                fillers_from[z].clone_from(&self.fillers_from[z]);
            } else if let Some(joins) = unfilled.joins.get(z) {
                let row_at = |z: i32| unfilled.rows.get(z as usize).map(Arc::as_ref);
                fillers_from[z] = gaps::find(z as i32, row_at, joins, settings);
            }
            fillers_from[z].iter().for_each(|&(row, span)| fillers_in[row as usize].push(span));
        }

        let mut rows: Vec<Arc<Row>> = Vec::with_capacity(count);
        for (z, row) in unfilled.rows.iter().enumerate() {
            if is_same(z) && fillers_in[z] == self.fillers_in[z] && !movable[z].1 && !self.movable[z].1 {
                rows.push(Arc::clone(&self.finished.rows[z]));
                continue;
            }
            merger.spans.extend(&fillers_in[z]);
            let filled = merged_with(row, &mut merger, settings)?;
            rows.push(match paint(&overlay.volumes, z as i32, &filled.columns) {
                Some(painted) => Arc::new(Row::new(painted, settings)?),
                None => filled,
            });
        }
        let finished = Field::new(rows, &[&unfilled, &self.finished], settings);
        Ok(Self { fixed: Arc::clone(&self.fixed), movable, unfilled, fillers_from, fillers_in, finished })
    }

    pub fn memory_bytes(&self) -> usize {
        fn distinct<T>(stages: &[&[Arc<T>]], bytes: impl Fn(&T) -> usize) -> usize {
            let stage_bytes = |stage: usize| {
                let is_new = |&(z, item): &(usize, &Arc<T>)| stage == 0 || !Arc::ptr_eq(item, &stages[stage - 1][z]);
                let own = stages[stage].iter().enumerate().filter(is_new);
                own.map(|(_, item)| bytes(item) + 2 * size_of::<usize>()).sum::<usize>() + size_of_val(stages[stage])
            };
            (0..stages.len()).map(stage_bytes).sum()
        }
        let fillers: usize = self.fillers_from.iter().map(Vec::len).sum();
        let movable: usize = self.movable.iter().map(|row| size_of_val(row) + size_of_val(&row.0[..])).sum();
        movable
            + distinct(&[&self.fixed, &self.unfilled.rows, &self.finished.rows], Row::memory_bytes)
            + distinct(&[&self.unfilled.joins, &self.finished.joins], Joins::memory_bytes)
            + 2 * (size_of_val(&self.fillers_in[..]) + fillers * size_of::<Filler>())
    }
}

/// A row with the spans that wait in the merger.
fn merged_with(row: &Arc<Row>, merger: &mut Merger<'_>, settings: &AdaptiveSettings) -> Result<Arc<Row>> {
    if merger.spans.is_empty() {
        return Ok(Arc::clone(row));
    }
    Ok(Arc::new(Row::new(merger.merge_into(&row.columns), settings)?))
}
