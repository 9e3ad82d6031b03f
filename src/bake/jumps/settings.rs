//! The lengths that drops and jumps are found with.

use glam::{Vec2, vec2};

use crate::bake::options::BakeOptions;
use crate::navmesh::graph::Tolerances;
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::util::maths::SameBits;

/// An edge of the navmesh may be a little off the line of its brink, and so measure a gap a little long.
const LENGTH_TOLERANCE: f32 = 1.02;
/// The body is tested this much wider than it is. That covers a mover's skin, and the ways between two that are tested.
const BODY_MARGIN: f32 = 1.05;
/// How far past a brink a drop may land, in radii, the best first. The last is for a hole that is only just wide enough.
pub(super) const DROP_LANDINGS: [f32; 5] = [1.5, 2.2, 3.0, 4.0, 1.1];
/// How far past the far side of a gap a jump may.
pub(super) const JUMP_LANDINGS: [f32; 2] = [1.5, 2.5];

/// Lengths are in Recast units. The three limits have their tolerance in them.
#[derive(Clone, Debug)]
pub(crate) struct JumpSettings {
    pub(super) agent: AgentSettings,
    pub(super) tolerances: Tolerances,
    pub(super) max_drop: f32,
    pub(super) max_jump: f32,
    pub(super) max_jump_up: f32,
    /// The agent's radius, or the size that stands in for one that is next to nothing.
    pub(super) radius: f32,
    /// That of the capsule that is tested.
    pub(super) body_radius: f32,
    pub(super) climb: f32,
    /// How much further from a brink or a wall a landing is, for the navmesh to be there.
    pub(super) inset: f32,
    /// How far from a landing the navmesh may be.
    pub(super) snap: f32,
    /// How far a brink may be from the navmesh.
    pub(super) max_brink_distance: f32,
    /// The box in which a brink is looked for, and the one that holds all its links: how far out from a start, and how
    /// far up.
    pub(super) near: [Vec2; 2],
    pub(super) far: [Vec2; 2],
    /// How far from the navmesh geometry can affect a link.
    pub reach: f64,
}

impl JumpSettings {
    /// `None` if the agent neither drops nor jumps.
    pub fn new(agent: &AgentSettings, options: &BakeOptions) -> Option<Self> {
        let AgentOptions { max_drop, max_jump, max_jump_up, .. } = agent.options;
        let [max_drop, max_jump, max_jump_up] =
            [max_drop, max_jump, max_jump_up].map(|length| agent.grid.length_to_recast(length) * LENGTH_TOLERANCE);
        let tolerances @ Tolerances { radius, height, cell_size, cell_height, .. } = agent.tolerances();
        let climb: f32 = agent.climb.fmax(radius / 4.0);
        // Recast's voxels keep the navmesh further from a brink.
        let inset: f32 = if options.pin_voxels { 2.5 * cell_size } else { 0.0 };
        let max_brink_distance: f32 = 2.0 * (radius + inset);
        let beyond: f32 = (max_jump + JUMP_LANDINGS[1] * radius).fmax(DROP_LANDINGS[3] * radius);
        let (out, steps) =
            (max_brink_distance + inset + beyond + BODY_MARGIN * radius, climb + cell_height + 2.0 * radius);
        let lowest: f32 = max_drop.fmax(max_jump_up).fmax(climb) + 2.0 * steps;
        agent.options.drops_or_jumps().then(|| Self {
            agent: agent.clone(),
            tolerances,
            max_drop,
            max_jump,
            max_jump_up,
            radius,
            body_radius: (BODY_MARGIN * agent.radius.fmax(radius / 8.0)).fmin(0.49 * height),
            climb,
            inset,
            snap: 0.3 * radius + 0.4 * inset,
            max_brink_distance,
            near: [vec2(0.0, -steps), vec2(max_brink_distance + radius / 2.0, height + steps)],
            far: [vec2(-BODY_MARGIN * radius, -lowest), vec2(out, 1.25 * height + 2.0 * steps)],
            reach: (out + radius / 2.0 + 0.4 * inset).into(),
        })
    }
}
