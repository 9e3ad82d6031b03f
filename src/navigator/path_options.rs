//! The rules of a navmesh query.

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
}

impl Default for PathOptions {
    fn default() -> Self {
        let area_costs = [1.0; 64];
        Self { search_radius: None, search_height: None, corners_at_area_changes: false, excluded_areas: 0, area_costs }
    }
}
