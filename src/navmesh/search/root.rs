//! The points at which a path of the interval search may turn.

use glam::DVec2;

use super::cone::Estimate;
use super::rules::Rules;
use crate::navmesh::graph::{Place, PolygonRef, Side};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RootKind {
    Start,
    /// The vertex where this side of the polygon starts. The path turns left round it, or else right.
    Corner {
        side: u16,
        turns_left: bool,
    },
    /// The far end of this one among the links of `polygon`, on one of its lanes.
    Landing {
        link: u16,
        lane: u8,
    },
    Goal,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RootState {
    Queued,
    Expanded,
    /// It beats a root that the greedy search has expanded already. Doing all that again can wait for the proof.
    Deferred,
    /// A cheaper way to the same point has been found since.
    Beaten,
}

#[derive(Clone, Copy)]
pub(super) struct Root {
    pub point: DVec2,
    /// Of the way from the start.
    pub cost: f64,
    /// A lower bound of the way on to the goal.
    pub remaining: f32,
    /// The polygon in which the line from the parent ends.
    pub polygon: PolygonRef,
    pub parent: u32,
    /// How many polygons the way from the start crosses.
    pub depth: u32,
    pub kind: RootKind,
    pub state: RootState,
}

impl Root {
    #[inline(always)]
    pub fn estimate(&self) -> Estimate {
        Estimate::new(self.cost, self.remaining.into())
    }
}

/// Moves a place a millionth of the way to its polygon's middle. It then faces every side, and is in line with no wall.
pub(super) fn just_inside(rules: &Rules<'_>, Place { polygon, point }: Place) -> Place {
    let sides: &[Side] = rules.graph.sides(polygon);
    let middle: DVec2 = sides.iter().map(|side| side.start.as_dvec2()).sum::<DVec2>() / sides.len() as f64;
    Place { polygon, point: point.lerp(middle, 1e-6) }
}
