//! What all the navmeshes of one set have in common.

use crate::error::{Error, Result, check_range};
use crate::tiles::Grid;

/// Detour joins polygons of two tiles only where they share 0.02 of the seam, and they may share just one cell.
const MIN_CELL_SIZE: f32 = 0.02;

/// The width of `dtPolyRef` in the Detour that tiles are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolyRefWidth {
    /// Stock Detour.
    #[default]
    Bits32,
    /// Detour built with `DT_POLYREF64`.
    Bits64,
}

impl PolyRefWidth {
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Bits32 => 32,
            Self::Bits64 => 64,
        }
    }
}

/// The settings that no tile depends on, and that a loaded set may therefore choose anew.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QueryLimits {
    pub max_search_nodes: u32,
    pub poly_ref_width: PolyRefWidth,
}

impl QueryLimits {
    pub fn check(self) -> Result<()> {
        let count: u32 = self.max_search_nodes;
        if count > u16::MAX.into() {
            return Err(Error::limit(format!("max_search_nodes is {count}, past the limit of {}", u16::MAX)));
        }
        check_range("max_search_nodes", count, 16..=u16::MAX.into())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NavmeshSettings {
    pub grid: Grid,
    /// The height of a voxel, in Recast units.
    pub cell_height: f32,
    pub limits: QueryLimits,
}

impl NavmeshSettings {
    /// Refuses an unusable setting by name.
    pub fn check(self) -> Result<()> {
        self.limits.check()?;
        check_range("cell_height", self.cell_height, 1e-6..=1e6)?;
        if self.grid.cell_size < MIN_CELL_SIZE {
            let size: f32 = self.grid.cell_size;
            return Err(Error::invalid(format!(
                "the world's cell_size is {size}, but Detour leaves gaps between tiles below {MIN_CELL_SIZE}: raise \
                 recast_scale and cell_size together, and cell_height with them"
            )));
        }
        if self.grid.tile_size < 2 {
            return Err(Error::invalid("the world's tile_size is 1, but a navmesh needs at least 2 cells"));
        }
        Ok(())
    }
}
