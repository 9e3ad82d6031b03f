//! Terrain from a grid of heights.

use super::{Mesh, MeshOptions};
use crate::error::{Error, Result};
use crate::geometry::UpAxis;
use crate::util::storage::large_vec;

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
    /// counted row after row, has triangles `2 * i` and `2 * i + 1`, which face up and meet on the diagonal from its
    /// first sample.
    pub fn heightfield(
        heights: &[f32],
        columns: usize,
        rows: usize,
        spacing: [f32; 2],
        options: &MeshOptions,
    ) -> Result<Self> {
        let count = sample_count(columns, rows)?;
        if heights.len() != count {
            return Err(Error::invalid(format!("{} heights do not fill {columns} x {rows} samples", heights.len())));
        }
        check_length("column_spacing", spacing[0])?;
        check_length("row_spacing", spacing[1])?;
        if let Some(index) = heights.iter().position(|height| !height.is_finite()) {
            return Err(Error::invalid("it is not finite").at("height", index));
        }
        let mut positions = large_vec(count)?;
        positions.extend(heights.iter().enumerate().map(|(index, &height)| {
            let mut position = [(index % columns) as f32 * spacing[0], height, height];
            position[options.up_axis.across()] = (index / columns) as f32 * spacing[1];
            position
        }));
        let mut triangles = large_vec(2 * (columns - 1) * (rows - 1))?;
        for here in (0..count - columns).filter(|index| index % columns != columns - 1) {
            let (here, next) = (here as u32, (here + columns) as u32);
            // x and z turn the other way round y than x and y do round z.
            triangles.extend(match options.up_axis {
                UpAxis::Y => [[here, next, next + 1], [here, next + 1, here + 1]],
                UpAxis::Z => [[here, next + 1, next], [here, here + 1, next + 1]],
            });
        }
        Self::new(positions, triangles, options)
    }
}
