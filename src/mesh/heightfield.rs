//! Terrain from a grid of heights, and its edits. This file checks the input; `shape::heightfield` does the work.

use super::{Mesh, MeshOptions};
use crate::error::{Error, Result};
use crate::geometry::check_position;
use crate::limits::MAX_COORDINATE;
use crate::shape::{AnyShape, GridRect, Heightfield, SampleGrid};

/// Samples in one heightfield: 8193 x 8193, or as many in another shape.
pub(crate) const MAX_HEIGHTFIELD_SAMPLES: usize = 8193 * 8193;

/// Refuses an unusable grid, before its heights are read or anything is allocated.
pub(crate) fn sample_count(columns: usize, rows: usize) -> Result<usize> {
    if columns < 2 || rows < 2 {
        return Err(Error::invalid(format!(
            "a heightfield needs at least 2 columns and 2 rows, not {columns} x {rows}"
        )));
    }
    columns.checked_mul(rows).filter(|&count| count <= MAX_HEIGHTFIELD_SAMPLES).ok_or_else(|| {
        Error::limit(format!("{columns} x {rows} samples are past the limit of {MAX_HEIGHTFIELD_SAMPLES}"))
    })
}

/// Refuses a length that is not finite and above zero.
pub(super) fn check_length(name: &str, length: f32) -> Result<()> {
    if length.is_finite() && length > 0.0 {
        Ok(())
    } else {
        Err(Error::invalid(format!("{name} is {length}, but must be finite and above 0")))
    }
}

impl Mesh {
    /// Builds ground from `heights`, row after row, with the first sample over the origin.
    ///
    /// Columns are `spacing[0]` apart along +x, and rows `spacing[1]` apart along the other level axis. Cell `i`, also
    /// counted row after row, has triangles `2 * i` and `2 * i + 1`. They face up and meet on the diagonal that the
    /// options choose, and the first is on the cell's low x side.
    pub fn heightfield(
        heights: &[f32],
        columns: usize,
        rows: usize,
        spacing: [f32; 2],
        options: &MeshOptions,
    ) -> Result<Self> {
        Self::of_samples(heights, |height| height, [columns, rows], spacing, options)
    }

    /// As [`Mesh::heightfield`], from 16-bit samples. A height is `sample * height_scale + height_offset` in `f32`.
    pub fn heightfield_u16(
        samples: &[u16],
        columns: usize,
        rows: usize,
        spacing: [f32; 2],
        height_scale: f32,
        height_offset: f32,
        options: &MeshOptions,
    ) -> Result<Self> {
        for (name, value) in [("height_scale", height_scale), ("height_offset", height_offset)] {
            if !value.is_finite() {
                return Err(Error::invalid("is not finite").about(name));
            }
        }
        let height_of = |sample: u16| f32::from(sample) * height_scale + height_offset;
        Self::of_samples(samples, height_of, [columns, rows], spacing, options)
    }

    fn of_samples<T: Copy>(
        samples: &[T],
        height_of: impl Fn(T) -> f32,
        [columns, rows]: [usize; 2],
        spacing: [f32; 2],
        options: &MeshOptions,
    ) -> Result<Self> {
        if samples.len() != sample_count(columns, rows)? {
            return Err(Error::invalid(format!("{} heights do not fill {columns} x {rows} samples", samples.len())));
        }
        check_length("column_spacing", spacing[0])?;
        check_length("row_spacing", spacing[1])?;
        check_heights(samples, &height_of)?;
        let cells: [u32; 2] = [columns as u32 - 1, rows as u32 - 1];
        let grid = SampleGrid { cells, spacing, up: options.up_axis, diagonal: options.diagonal };
        check_position(grid.position(cells, 0.0).into()).map_err(|error| error.at("vertex", samples.len() - 1))?;

        let from = |[column, row]: [u32; 2]| &samples[row as usize * columns + column as usize..];
        if !grid.is_regular() {
            let (positions, triangles) = grid.arrays(|sample| height_of(from(sample)[0]), |_| false)?;
            return Self::new(positions, triangles, options);
        }
        let field = Heightfield::new(grid, |first, heights| {
            heights.iter_mut().zip(from(first)).for_each(|(height, &sample)| *height = height_of(sample));
        })?;
        Ok(Self::of_shape(AnyShape::Heightfield(field), options.up_axis))
    }

    /// A copy of a heightfield with new heights in a rectangle of its samples, given row after row. It shares what did
    /// not change with this one, which stays as it is.
    pub fn with_heights(&self, samples: GridRect, heights: &[f32]) -> Result<Self> {
        check_count(heights.len(), self.samples_in(samples)?, "heights")?;
        check_heights(heights, |height| height)?;
        Ok(self.edited(self.editable()?.with_heights(samples, heights)?))
    }

    /// A copy of a heightfield in which each of a rectangle of cells, given row after row, is or is not a hole. A
    /// hole's two triangles keep their indices, and are in no query and no tile.
    pub fn with_holes(&self, cells: GridRect, holes: &[bool]) -> Result<Self> {
        self.with_holes_where(cells, holes, |hole| hole)
    }

    pub(crate) fn with_holes_where<T: Copy>(
        &self,
        cells: GridRect,
        flags: &[T],
        is_hole: impl Fn(T) -> bool,
    ) -> Result<Self> {
        check_count(flags.len(), self.cells_in(cells)?, "holes")?;
        Ok(self.edited(self.editable()?.with_holes(cells, |offset| is_hole(flags[offset]))?))
    }

    /// How many samples a rectangle has, if they are all in this heightfield.
    pub(crate) fn samples_in(&self, rect: GridRect) -> Result<usize> {
        count_in(rect, self.editable()?.grid().cells.map(|cells| cells + 1), "samples")
    }

    /// How many cells a rectangle has, if they are all in this heightfield.
    pub(crate) fn cells_in(&self, rect: GridRect) -> Result<usize> {
        count_in(rect, self.editable()?.grid().cells, "cells")
    }

    /// Both meshes' heightfields, if they are heightfields with the same areas.
    pub(crate) fn as_terrains<'a>(&'a self, other: &'a Self) -> Option<[&'a Heightfield; 2]> {
        // `Arc` compares the pointers before the areas.
        (self.areas == other.areas).then_some([self.editable().ok()?, other.editable().ok()?])
    }

    fn editable(&self) -> Result<&Heightfield> {
        match &self.shape {
            AnyShape::Heightfield(field) => Ok(field),
            _ => Err(Error::invalid("the mesh is not a heightfield, so it has no heights or holes to edit")),
        }
    }

    fn edited(&self, field: Heightfield) -> Self {
        Self { areas: self.areas.clone(), ..Self::of_shape(AnyShape::Heightfield(field), self.up_axis) }
    }
}

fn check_heights<T: Copy>(samples: &[T], height_of: impl Fn(T) -> f32) -> Result<()> {
    let is_valid = |&sample: &T| height_of(sample).abs() <= MAX_COORDINATE;
    // With no early exit, the compiler tests several at once.
    if samples.iter().fold(true, |all_valid, sample| all_valid & is_valid(sample)) {
        return Ok(());
    }
    if let Some(index) = samples.iter().position(|&sample| !height_of(sample).is_finite()) {
        return Err(Error::invalid("it is not finite").at("height", index));
    }
    let index: usize = samples.iter().take_while(|sample| is_valid(sample)).count();
    Err(Error::limit("it is past the coordinate limit of 1e10").at("height", index))
}

fn check_count(given: usize, needed: usize, noun: &str) -> Result<()> {
    if given == needed { Ok(()) } else { Err(Error::invalid(format!("{given} {noun} for a rectangle of {needed}"))) }
}

fn count_in(rect: GridRect, [all_columns, all_rows]: [u32; 2], noun: &str) -> Result<usize> {
    let GridRect { column, row, columns, rows } = rect;
    let fits = |start: u32, length: u32, all: u32| start.checked_add(length).is_some_and(|end| end <= all);
    if fits(column, columns, all_columns) && fits(row, rows, all_rows) {
        return Ok(columns as usize * rows as usize);
    }
    Err(Error::invalid(format!(
        "{columns} x {rows} {noun} from column {column}, row {row} are out of range for a heightfield of {all_columns} x {all_rows} {noun}"
    )))
}
