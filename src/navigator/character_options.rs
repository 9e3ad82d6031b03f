//! The options with which a capsule goes where an agent's paths lead.

use super::Navigator;
use crate::error::Result;
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::query::{GroundOptions, MoveOptions};
use crate::util::maths::SameBits;

impl Navigator {
    /// The options for moves and for ground placement that suit a capsule of an agent's radius and height.
    pub fn character_options(&self, agent: u32) -> Result<(MoveOptions, GroundOptions)> {
        let size = self.agent(agent)?;
        let settings: &AgentSettings = &size.settings;
        let AgentOptions { radius, height, max_climb, max_slope_degrees, .. } = settings.options;
        let step_height: f32 = max_climb.fmin(height);
        // The navmesh leaves just this much room over a head, and a skin above and one below must fit in it.
        let thickest: f32 = settings.spare_headroom() / settings.grid.scale / 2.5;
        let skin_width: f32 = if radius > 0.0 { thickest.fmin(radius / 30.0) } else { thickest };
        Ok((
            MoveOptions { step_height, snap_distance: step_height, max_slope_degrees, skin_width, least_tread: 0.0 },
            GroundOptions { radius, above: (1.25 * step_height).fmax(radius), below: height, max_slope_degrees },
        ))
    }
}
