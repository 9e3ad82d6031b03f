//! The check that every position from a host goes through.

use glam::Vec3;

use crate::error::{Error, Result};
use crate::limits::MAX_COORDINATE;
use crate::tiles::{Grid, RecastPoint};

/// Takes a position from world space to Recast space. An error calls it `name`.
pub(crate) fn checked_position(grid: Grid, position: [f32; 3], name: &'static str) -> Result<RecastPoint> {
    if !Vec3::from(position).is_finite() {
        return Err(Error::invalid("holds a number that is not finite").about(name));
    }
    if Vec3::from(position).abs().max_element() > MAX_COORDINATE {
        return Err(Error::limit("is past the coordinate limit of 1e10").about(name));
    }
    Ok(grid.to_recast(position))
}
