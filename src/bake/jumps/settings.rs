//! The lengths that drops and jumps are found with.

use crate::bake::options::BakeOptions;
use crate::navmesh::{AgentOptions, AgentSettings};

/// Lengths are in Recast units.
#[derive(Clone, Debug)]
pub(crate) struct JumpSettings {
    pub max_drop: f64,
    pub max_jump: f64,
    pub area: u8,
    /// The agent's radius, or the size that stands in for one that is next to nothing.
    pub radius: f64,
    /// How much further from a ledge or a wall a landing is, for the navmesh to be there.
    pub inset: f64,
    /// How far a ledge may be from the navmesh.
    pub max_ledge_distance: f64,
    /// How far from the navmesh geometry can affect a link.
    pub reach: f64,
}

impl JumpSettings {
    /// `None` if the agent neither drops nor jumps.
    pub fn new(agent: &AgentSettings, options: &BakeOptions) -> Option<Self> {
        let AgentOptions { radius, max_drop, max_jump, jump_area: area, .. } = agent.options;
        let [radius, max_drop, max_jump] =
            [radius, max_drop, max_jump].map(|length| f64::from(length) * f64::from(agent.grid.scale));
        let cell = f64::from(agent.grid.cell_size);
        let radius: f64 = radius.max(cell / 2.0);
        // Recast's voxels keep the navmesh further from a ledge.
        let inset: f64 = if options.pin_voxels { 2.5 * cell } else { 0.0 };
        let max_ledge_distance: f64 = 2.0 * (radius + inset);
        let reach: f64 = max_ledge_distance + inset + (1.02 * max_jump + 2.5 * radius).max(5.0 * radius);
        (max_drop > 0.0 || max_jump > 0.0).then_some(Self {
            max_drop,
            max_jump,
            area,
            radius,
            inset,
            max_ledge_distance,
            reach,
        })
    }
}
