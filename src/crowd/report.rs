//! What a crowd tells its host.

/// What a walker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WalkerState {
    /// It has no target and no wanted velocity. It still steps aside.
    Idle,
    /// It is on its way, or waits for its path.
    Walking,
    /// It is at its target, or as near as those who came first allow.
    Arrived,
    /// It is crossing an off-mesh link, or waits at the start of one for the host.
    OnLink,
    /// Its target cannot be reached, and it has gone as near as it can. It goes on if a way opens.
    NoWay,
    /// Its navmesh has gone. It walks back to any that is nearby, or else stays where it is until some comes back.
    OffNavmesh,
}

/// A walker after the last update, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walker {
    /// The feet: on the world's true ground, or at the navmesh's height where there is none.
    pub position: [f32; 3],
    /// It is level, except on a link or a deck that leans.
    pub velocity: [f32; 3],
    /// What it is doing.
    pub state: WalkerState,
    /// The link that it is on. The navigator's own are [`DROP_LINK`](crate::DROP_LINK) and
    /// [`JUMP_LINK`](crate::JUMP_LINK).
    pub link: Option<u32>,
    /// The id of the object that it stands on, and the index of the triangle.
    pub ground: Option<(u64, u32)>,
    /// That triangle's unit normal, or else straight up.
    pub ground_normal: [f32; 3],
    /// A level unit vector for the character to face. It turns smoothly, and stays as it is at rest.
    pub heading: [f32; 3],
    /// The point that it is making for: a corner of its path, the end of its link, or else its own position.
    pub next_corner: [f32; 3],
    /// The length of the rest of its path.
    pub distance_left: f32,
    /// For how long it has come no nearer to its target, though it has tried.
    pub blocked_seconds: f32,
    /// How much of its link it has crossed, from 0 to 1.
    pub link_progress: f32,
    /// The area of the navmesh under it, or of its link. It is 0 off the navmesh.
    pub area: u8,
    /// Whether it waits for a path. Meanwhile it follows its last one, if it has one.
    pub is_planning: bool,
    /// Whether its path ends short of its target, since nothing leads there.
    pub is_path_partial: bool,
    /// Whether walkers or bodies that will not move shut every way to its target. It waits, and goes on if one opens.
    pub is_blocked: bool,
}

/// What a crowd holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdStats {
    /// How many walkers it has.
    pub walkers: usize,
    /// How many bodies it has.
    pub bodies: usize,
    /// The walkers that wait for a path.
    pub planning: usize,
    /// The paths that have been planned since the crowd was made.
    pub plans: u64,
    /// The steps of search that all planning has taken, in the unit of `planning_budget`.
    pub planning_steps: u64,
    /// All that the crowd holds. The navigator is apart.
    pub memory_bytes: usize,
}
