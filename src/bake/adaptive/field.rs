//! All the rows of a tile and its border. When objects move, only the rows that they touch are made again.
//!
//! Static triangles are always merged first and the rest on top of them, so the result is the same either way.

use std::ops::Range;
use std::sync::Arc;

use super::gaps::{self, Filler};
use super::joins::{Direction, Join, Joiner, Joins};
use super::merge::Merger;
use super::paint::paint;
use super::rasterize::Rasterizer;
use super::row::Row;
use super::settings::AdaptiveSettings;
use super::span::Span;
use super::triangle::Triangle;
use crate::bake::volumes::Volumes;
use crate::error::Result;
use crate::util::simd::prefetch_whole;

/// Rows, and the joins from each to the next. Neighbours that are alike are shared.
pub(super) struct Field {
    pub rows: Vec<Arc<Row>>,
    pub joins: Vec<Arc<Joins>>,
}

/// A field and the stages that led to it. Stages share the rows that they leave alone.
pub(crate) struct FieldStages {
    /// The static triangles.
    fixed: Vec<Arc<Row>>,
    /// With movable triangles and water.
    unfilled: Field,
    inputs: Vec<RowInputs>,
    /// With gaps filled and volumes painted.
    pub(super) finished: Field,
}

/// What one row's later stages were last made from.
#[derive(Clone, Default)]
struct RowInputs {
    movable: Vec<Span>,
    has_movable_volume: bool,
    /// What fills the gaps that start in this row. Those may be in the next few.
    fillers: Vec<Filler>,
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

    /// The row before one.
    fn before(&self, z: usize) -> Option<&Arc<Row>> {
        self.rows.get(z.wrapping_sub(1))
    }

    /// The joins from a row to the next. Those before them must be up to date.
    fn join(&self, z: usize, joiner: &mut Joiner, settings: &AdaptiveSettings) -> Arc<Joins> {
        let (near, far, previous) = (&self.rows[z], &self.rows[z + 1], self.joins.get(z.wrapping_sub(1)));
        match previous {
            Some(previous) if Arc::ptr_eq(near, far) && Arc::ptr_eq(near, &self.rows[z - 1]) => Arc::clone(previous),
            _ => joiner.join([near, far], previous, settings),
        }
    }
}

/// Replaces an element, or the first time round adds it.
fn put<T>(list: &mut Vec<T>, at: usize, element: T) {
    if at < list.len() { list[at] = element } else { list.push(element) }
}

impl FieldStages {
    pub(super) fn new(triangles: Vec<Triangle>, overlay: Overlay<'_>, settings: &AdaptiveSettings) -> Result<Self> {
        let (mut triangles, mut merger) = (Rasterizer::new(triangles, settings), Merger::new(settings));
        let mut fixed: Vec<Arc<Row>> = Vec::with_capacity(settings.width() as usize);
        for z in 0..settings.width() {
            triangles.add_row(z, &mut merger.spans);
            fixed.push(Row::after(fixed.last(), merger.merge(), settings)?);
        }
        let [unfilled, finished] =
            [(); 2].map(|()| Field { rows: Vec::with_capacity(fixed.len()), joins: Vec::with_capacity(fixed.len()) });
        let mut stages = Self { inputs: vec![RowInputs::default(); fixed.len()], fixed, unfilled, finished };
        stages.redo(overlay, true, settings)?;
        Ok(stages)
    }

    /// Takes another overlay, which differs from the last only by its movable objects.
    pub(super) fn update(&mut self, overlay: Overlay<'_>, settings: &AdaptiveSettings) -> Result<()> {
        self.finished.prefetch();
        self.redo(overlay, false, settings)
    }

    fn redo(&mut self, overlay: Overlay<'_>, is_first: bool, settings: &AdaptiveSettings) -> Result<()> {
        let (mut triangles, mut merger) = (Rasterizer::new(overlay.movable, settings), Merger::new(settings));
        let (count, reach) = (self.fixed.len(), settings.max_gap as usize + 1);
        let mut has_changed = vec![is_first; count];
        for (z, inputs) in self.inputs.iter_mut().enumerate() {
            triangles.add_row(z as i32, &mut merger.spans);
            if is_first || inputs.movable != merger.spans {
                inputs.movable.clone_from(&merger.spans);
                let water = overlay.water.iter().filter(|(rows, _)| rows.contains(&(z as i32)));
                merger.spans.extend(water.map(|&(_, span)| span));
                let row: Arc<Row> = merged_with(&self.fixed[z], &mut merger, self.unfilled.before(z), settings)?;
                put(&mut self.unfilled.rows, z, row);
                has_changed[z] = true;
            }
            merger.spans.clear();
        }
        let mut joiner = Joiner::default();
        for z in (0..count - 1).filter(|&z| has_changed[z] || has_changed[z + 1]) {
            let joins: Arc<Joins> = self.unfilled.join(z, &mut joiner, settings);
            put(&mut self.unfilled.joins, z, joins);
        }

        let Field { rows, joins } = &self.unfilled;
        let mut is_stale = has_changed.clone();
        for z in (0..count - 1).filter(|&z| has_changed[z..count.min(z + reach + 1)].contains(&true)) {
            let fillers = gaps::find(z as i32, |z| rows.get(z as usize).map(Arc::as_ref), &joins[z], settings);
            if fillers != self.inputs[z].fillers {
                fillers.iter().chain(&self.inputs[z].fillers).for_each(|&(row, _)| is_stale[row as usize] = true);
                self.inputs[z].fillers = fillers;
            }
        }

        for z in 0..count {
            let has_volume = overlay.volumes.has_movable_volume(z as i32);
            is_stale[z] |= std::mem::replace(&mut self.inputs[z].has_movable_volume, has_volume) || has_volume;
            if is_stale[z] {
                let fillers = self.inputs[z.saturating_sub(reach)..=z].iter().flat_map(|inputs| &inputs.fillers);
                merger.spans.extend(fillers.filter(|&&(row, _)| row == z as i32).map(|&(_, span)| span));
                let filled = merged_with(&rows[z], &mut merger, self.finished.before(z), settings)?;
                let row: Arc<Row> = match paint(&overlay.volumes, z as i32, &filled.columns) {
                    Some(painted) => Row::after(self.finished.before(z), &painted, settings)?,
                    None => filled,
                };
                put(&mut self.finished.rows, z, row);
            }
        }
        for z in (0..count - 1).filter(|&z| is_stale[z] || is_stale[z + 1]) {
            let [near, far] = [z, z + 1].map(|z| &self.finished.rows[z]);
            let is_unfilled = Arc::ptr_eq(near, &rows[z]) && Arc::ptr_eq(far, &rows[z + 1]);
            let found = if is_unfilled { Arc::clone(&joins[z]) } else { self.finished.join(z, &mut joiner, settings) };
            put(&mut self.finished.joins, z, found);
        }
        Ok(())
    }

    pub fn memory_bytes(&self) -> usize {
        fn distinct<T>(stages: &[&[Arc<T>]], bytes: impl Fn(&T) -> usize) -> usize {
            let stage_bytes = |stage: usize| {
                let is_new = |&(z, item): &(usize, &Arc<T>)| {
                    (stage == 0 || !Arc::ptr_eq(item, &stages[stage - 1][z]))
                        && (z == 0 || !Arc::ptr_eq(item, &stages[stage][z - 1]))
                };
                let own = stages[stage].iter().enumerate().filter(is_new);
                own.map(|(_, item)| bytes(item) + 2 * size_of::<usize>()).sum::<usize>() + size_of_val(stages[stage])
            };
            (0..stages.len()).map(stage_bytes).sum()
        }
        let inputs = |row: &RowInputs| {
            size_of_val(row) + row.movable.capacity() * size_of::<Span>() + row.fillers.capacity() * size_of::<Filler>()
        };
        self.inputs.iter().map(inputs).sum::<usize>()
            + distinct(&[&self.fixed, &self.unfilled.rows, &self.finished.rows], Row::memory_bytes)
            + distinct(&[&self.unfilled.joins, &self.finished.joins], Joins::memory_bytes)
    }
}

/// A row with the spans that wait in the merger.
fn merged_with(
    row: &Arc<Row>,
    merger: &mut Merger<'_>,
    previous: Option<&Arc<Row>>,
    settings: &AdaptiveSettings,
) -> Result<Arc<Row>> {
    if merger.spans.is_empty() {
        return Ok(Arc::clone(row));
    }
    Row::after(previous, merger.merge_into(&row.columns), settings)
}
