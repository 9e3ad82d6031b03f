//! What a host asks of a path search, and what it gets back.

/// A point of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathCorner {
    /// In world space.
    pub position: [f32; 3],
    /// The area that the path enters here. At the end, the area that it ends in.
    pub area: u8,
    /// The off-mesh link that leads from here to the next corner. Those that the navigator makes itself are
    /// [`DROP_LINK`](super::DROP_LINK) and [`JUMP_LINK`](super::JUMP_LINK).
    pub link: Option<u32>,
}

/// How far a path got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathStatus {
    /// It reaches the end.
    Complete,
    /// Nothing reaches the end, and this leads to the nearest place that can be reached.
    Partial,
    /// The search spent its budget first. This is the most promising start that it found.
    OutOfNodes,
    /// There is no navmesh near the start, and no path.
    StartOffNavmesh,
    /// There is no navmesh near the end. With `allow_end_off_navmesh`, the path leads to the nearest place that can be
    /// reached. Otherwise there is none.
    EndOffNavmesh,
    /// There is no navmesh near a via point. The path ends at the point before it.
    ViaOffNavmesh,
}

/// What a search for a path found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathSummary {
    /// How many corners the path has.
    pub corner_count: usize,
    /// How far it got.
    pub status: PathStatus,
}

/// One path to find. Positions are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathRequest<'a> {
    /// Where it starts.
    pub start: [f32; 3],
    /// Where it is to end.
    pub end: [f32; 3],
    /// The points that it passes on the way, in order.
    pub via: &'a [[f32; 3]],
}

impl<'a> PathRequest<'a> {
    /// A request for the path from `start` through each of `via` to `end`.
    pub fn new(start: [f32; 3], via: &'a [[f32; 3]], end: [f32; 3]) -> Self {
        Self { start, end, via }
    }
}

/// The answer to a [`PathRequest`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundPath<'a> {
    /// How far it got.
    pub status: PathStatus,
    /// Each via point that it reaches is one of these.
    pub corners: &'a [PathCorner],
    /// How many of the via points it reaches.
    pub via_reached: usize,
}

impl FoundPath<'_> {
    /// The sum of the distances from each corner to the next.
    pub fn length(&self) -> f32 {
        let distance = |leg: &[PathCorner]| glam::Vec3::from(leg[0].position).distance(leg[1].position.into());
        self.corners.windows(2).fold(0.0, |sum, leg| sum + f64::from(distance(leg))) as f32
    }
}
