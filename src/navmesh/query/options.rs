//! The rules of a navmesh query.

use crate::error::{Error, Result};
use crate::navmesh::agent::AgentSettings;
use crate::util::maths::SameBits;

/// How far a query may look for the navmesh round a position, in tiles.
const MAX_SEARCH_TILES: f64 = 512.0;
const MAX_AREA_COST: f32 = 1e6;
const MIN_AREA_COST: f32 = 1e-3;
/// The smallest budget. It is also the least that `max_search_nodes` may be.
const MIN_NODES: u32 = 16;

/// The rules of one navmesh query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathOptions {
    /// How far to look for the navmesh round a position, in plan. `None` is twice the agent's radius and three cells.
    pub search_radius: Option<f32>,
    /// How far to look above and below a position. `None` is twice the agent's height.
    pub search_height: Option<f32>,
    /// Whether a path also gets a corner wherever it enters another area.
    pub corners_at_area_changes: bool,
    /// Bit n closes area n.
    pub excluded_areas: u64,
    /// The cost of a unit of length in each area, 0.001 to 1,000,000.
    pub area_costs: [f32; 64],
    /// A path also counts as arriving if it ends within this distance of `end`, which need not be near the navmesh
    /// then.
    pub end_tolerance: f32,
    /// A budget for this query, at least 16. The navigator's `max_search_nodes` is the most, and is what `None` means.
    pub max_nodes: Option<u32>,
    /// Whether an `end` with no navmesh near it gets a partial path towards it, in place of none.
    pub allow_end_off_navmesh: bool,
    /// Whether a path leaves out each via point that has no navmesh or that nothing leads to, in place of ending there.
    pub skip_unreachable_via: bool,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self {
            search_radius: None,
            search_height: None,
            corners_at_area_changes: false,
            excluded_areas: 0,
            area_costs: [1.0; 64],
            end_tolerance: 0.0,
            max_nodes: None,
            allow_end_off_navmesh: false,
            skip_unreachable_via: false,
        }
    }
}

/// How far to look for the navmesh round a position, in Recast units.
#[derive(Clone, Copy)]
pub(crate) struct SearchRange {
    pub radius: f32,
    pub height: f32,
}

impl PathOptions {
    /// Refuses an unusable option by name.
    pub(crate) fn check(&self, settings: &AgentSettings) -> Result<SearchRange> {
        let is_usable = |cost: &f32| (MIN_AREA_COST <= *cost) & (*cost <= MAX_AREA_COST);
        // With no early exit, this compiles to a few vector instructions.
        if !self.area_costs.iter().fold(true, |all, cost| all & is_usable(cost)) {
            let area: usize = self.area_costs.iter().take_while(|cost| is_usable(cost)).count();
            return Err(Error::invalid("its entry in area_costs is not from 0.001 to 1,000,000").at("area", area));
        }
        if self.max_nodes.is_some_and(|nodes| nodes < MIN_NODES) {
            return Err(Error::invalid("must be at least 16").about("max_nodes"));
        }
        let grid = settings.grid;
        let extent = |chosen: Option<f32>, default: f32, name| match chosen.map(|length| grid.length_to_recast(length))
        {
            None => Ok(default),
            Some(length) if length > 0.0 => Ok(length.fmin(1e30)),
            Some(_) => Err(Error::invalid("must be above 0").about(name)),
        };
        let radius: f32 = extent(self.search_radius, settings.reach(), "search_radius")?;
        if self.end_tolerance.is_nan() || self.end_tolerance < 0.0 {
            return Err(Error::invalid("must not be negative or NaN").about("end_tolerance"));
        }
        for (length, name) in [(radius, "search_radius"), (grid.length_to_recast(self.end_tolerance), "end_tolerance")]
        {
            if f64::from(length) > MAX_SEARCH_TILES * grid.tile_width() {
                return Err(Error::limit("is past the limit of 512 tiles").about(name));
            }
        }
        Ok(SearchRange { radius, height: extent(self.search_height, 2.0 * settings.height, "search_height")? })
    }
}
