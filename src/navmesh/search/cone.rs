//! The geometry of the interval search: cones, and how promising each is.

use std::hint::select_unpredictable;

use glam::{DVec2, Vec2};

use super::shortcuts::{Entrance, Shortcuts};
use crate::navmesh::graph::{PolygonRef, Side, closest_on_segment};
use crate::util::maths::SameBits;

/// A path is at most this many times as long as the shortest. The promise is 2%, and the rest is left for rounding.
const TOLERANCE: f32 = 1.0195;
/// The share by which a search that has no path yet overrates the remaining way.
const GREED: f32 = 0.03;

/// A bundle of straight lines from a root that enter one polygon together.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// Directions from the root. The cone spans less than half a turn, counter-clockwise from `right`.
    pub right: DVec2,
    pub left: DVec2,
    pub polygon: PolygonRef,
    pub root: u32,
    /// How many polygons the way from the start crosses.
    pub depth: u32,
    pub estimate: Estimate,
}

impl Cone {
    /// A bit for each of up to 32 sides from `first` on: set if the side faces the root, and is neither wholly to the
    /// right nor wholly to the left. Both ends are tested, since one can be half a turn from the cone's far edge where
    /// the root is on the polygon's outline.
    #[inline(always)]
    pub fn sides_in_view(&self, origin: DVec2, sides: &[Side], first: usize) -> u32 {
        let look = |side: &Side| {
            let direction: DVec2 = side.start.as_dvec2() - origin;
            (direction, self.right.perp_dot(direction) < 0.0, direction.perp_dot(self.left) < 0.0)
        };
        let past: usize = sides.len().min(first + 32);
        let (mut to, mut mask) = (look(sides.get(past).unwrap_or(&sides[0])), 0_u32);
        for from in sides[first..past].iter().rev().map(look) {
            mask = mask << 1 | u32::from((from.0.perp_dot(to.0) >= 0.0) & !(from.1 & to.1) & !(from.2 & to.2));
            to = from;
        }
        mask
    }

    #[inline(always)]
    pub fn contains(&self, direction: DVec2) -> bool {
        (self.right.perp_dot(direction) >= 0.0) & (direction.perp_dot(self.left) >= 0.0)
    }
}

/// A lower bound of the cost of every path that a root or a cone leads to.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    total: f32,
    /// The part of `total` that is still a guess.
    remaining: f32,
}

impl Estimate {
    #[inline(always)]
    pub fn new(reached: f64, remaining: f64) -> Self {
        Self { total: (reached + remaining) as f32, remaining: remaining as f32 }
    }

    /// For the lines between two directions that cross a side. Everything is relative to a root that cost `root_cost`.
    #[inline(always)]
    pub fn through(root_cost: f64, [right, left]: [DVec2; 2], [from, to]: [DVec2; 2], goal: DVec2) -> Self {
        let span: DVec2 = to - from;
        // A goal on the near side of the line is as far from each point of it as its mirror image is.
        let near_side: f64 = span.perp_dot(goal - from);
        let goal: DVec2 =
            if near_side > 0.0 { goal - span.perp() * (2.0 * near_side / span.length_squared()) } else { goal };
        let direction: DVec2 = select_unpredictable(goal.perp_dot(left) < 0.0, left, goal);
        let direction: DVec2 = select_unpredictable(right.perp_dot(goal) < 0.0, right, direction);
        // Where the side is nearly in line with the root, rounding could put the crossing past its ends.
        let share: f64 = (from.perp_dot(direction) / direction.perp_dot(span)).clamp(0.0, 1.0);
        let crossing: DVec2 = from + span * share;
        Self::new(root_cost + crossing.length(), crossing.distance(goal))
    }

    /// The least of it and the estimates for the same lines by each shortcut. The root is given with its cost.
    #[cold]
    pub fn or_by(self, shortcuts: &Shortcuts, (root, cost): (DVec2, f64), lines: [DVec2; 2], side: [DVec2; 2]) -> Self {
        let reached: f64 = cost + closest_on_segment(side, DVec2::ZERO).length();
        let by = |&Entrance { center, radius, onwards }: &Entrance| {
            let Self { total, remaining } = Self::through(cost, lines, side, center - root);
            let total: f64 = (f64::from(total) - radius).fmax(reached) + onwards;
            Self { total: total as f32, remaining: (remaining - radius as f32).fmax(0.0) + onwards as f32 }
        };
        let others = shortcuts.entrances.iter().map(by).chain([Self::new(reached, shortcuts.ceiling)]);
        others.fold(self, |least, other| if other.total < least.total { other } else { least })
    }

    /// For the same lines, from lower bounds of the way on from the side's ends. From any other point of the side, it
    /// is shorter by at most the distance to an end. So each end says the least of the line that is furthest from it.
    #[inline(always)]
    pub fn past_ends(root_cost: f64, lines: [DVec2; 2], side: [DVec2; 2], [right, left]: [f32; 2]) -> Self {
        let (from, span) = (side[0], side[1] - side[0]);
        let shares: [f32; 2] =
            lines.map(|line| (from.perp_dot(line) as f32 / line.perp_dot(span) as f32).clamp(0.0, 1.0));
        let (from, span): (Vec2, Vec2) = (from.as_vec2(), span.as_vec2());
        let (length, reach) = (span.length(), |share: f32| root_cost as f32 + (from + span * share).length());
        let by = |share: f32, remaining: f32| Self { total: reach(share) + remaining, remaining };
        by(shares[1], right - shares[1] * length).max(by(shares[0], left - (1.0 - shares[0]) * length))
    }

    /// What is left of it after a way that has cost this much.
    #[inline(always)]
    pub fn after(self, reached: f64) -> f32 {
        self.total - reached as f32
    }

    /// A later estimate of the same paths. Its own guess tells how far it has come, even where its total is weaker.
    #[inline(always)]
    pub fn raise(self, other: Self) -> Self {
        Self { total: self.total.fmax(other.total), remaining: other.remaining.fmax(0.0) }
    }

    /// If `other` is not a number, it is `self`.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        select_unpredictable(other.total > self.total, other, self)
    }
}

/// The order in which roots and cones are tried.
///
/// As in optimistic search (Thayer and Ruml, ICAPS 2008), a first path is found greedily. It is usually within the
/// tolerance all the same, and proving that takes few more steps.
#[derive(Clone, Copy)]
pub(super) struct Order {
    greed: f32,
    /// What cannot beat this is not worth trying.
    cutoff: f32,
}

impl Order {
    pub const GREEDY: Self = Self { greed: GREED, cutoff: f32::INFINITY };

    /// For a search that has a path of this cost. A goal that comes first in this order is the shortest. If nothing is
    /// left to try, the path is within the tolerance.
    pub fn proving(cost: f64) -> Self {
        Self { greed: 0.0, cutoff: cost as f32 / TOLERANCE }
    }

    pub fn is_greedy(self) -> bool {
        self.greed > 0.0
    }

    #[inline(always)]
    pub fn priority(self, Estimate { total, remaining }: Estimate) -> Option<f64> {
        (total < self.cutoff).then(|| (total + self.greed * remaining).into())
    }
}
