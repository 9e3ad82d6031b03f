//! A chain of portals from a start towards a goal, and the cheapest points at which to cross them.

use glam::{DVec2, Vec2};

use super::rules::Rules;
use super::waypoints::{Exhausted, TakenLink};
use crate::navmesh::graph::closest_on_segment;
use crate::util::maths::SameBits;

/// How many points of each portal one round of tightening tries.
const TRIED: usize = 5;

/// One portal or link of a corridor, or one of its ends.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    /// The portal. For a link, its departure and its landing.
    pub ends: [Vec2; 2],
    /// Where the path goes on from: a point of the portal, or the link's landing.
    pub point: DVec2,
    /// The key of the polygon or the region that is entered.
    pub entered: u64,
    /// The area that is entered.
    pub area: u8,
    pub link: Option<TakenLink>,
    /// For each point that is tried here, the best one at the crossing before.
    pub best_before: [u8; TRIED],
}

impl Crossing {
    /// A crossing that cannot move.
    pub fn at(point: DVec2, entered: u64, area: u8) -> Self {
        Self { ends: [point.as_vec2(); 2], point, entered, area, link: None, best_before: [0; TRIED] }
    }

    /// Where the path comes to from the crossing before.
    pub fn arrival(&self) -> DVec2 {
        if self.link.is_some() { self.ends[0].as_dvec2() } else { self.point }
    }

    /// The point on the portal's whole line through which the way between two points costs the least: Snell's law.
    pub fn refraction(&self, points: [DVec2; 2], prices: [f64; 2]) -> DVec2 {
        let along: DVec2 = (self.ends[1].as_dvec2() - self.ends[0].as_dvec2()).normalize_or_zero();
        let feet: [f64; 2] = points.map(|point| along.dot(point - self.point));
        let (mut low, mut high) = (feet[0].fmin(feet[1]), feet[0].fmax(feet[1]));
        for _ in 0..14 {
            let middle: f64 = low.midpoint(high);
            let pull =
                |end: usize| prices[end] * along.dot((points[end] - self.point - along * middle).normalize_or_zero());
            if pull(0) + pull(1) > 0.0 { low = middle } else { high = middle }
        }
        self.point + along * low.midpoint(high)
    }

    #[inline(always)]
    fn tried_points(&self, spacing: f64) -> [DVec2; TRIED] {
        let [right, left] = self.ends.map(|end| end.as_dvec2());
        if self.link.is_some() || right == left {
            return [self.point; TRIED];
        }
        let (along, length) = (left - right).normalize_and_length();
        let at: f64 = along.dot(self.point - right);
        // The best so far comes first, so that it wins a tie.
        [0.0, -1.0, 1.0, -2.0, 2.0].map(|count| match at + spacing * count {
            at if at >= length => left,
            at => right + along * at.fmax(0.0),
        })
    }
}

/// Visits the corners of the shortest way between two points through some portals, each with the portal that it is an
/// end of. It is the funnel algorithm of Lee and Preparata (1984).
pub(super) fn pull_taut(
    portals: &[Crossing],
    [mut apex, goal]: [DVec2; 2],
    rounding: f64,
    mut visit: impl FnMut(&Crossing, DVec2) -> Result<(), Exhausted>,
) -> Result<(), Exhausted> {
    // The right and the left end of the funnel, each with its portal's index.
    let (mut funnel, mut index): (Option<[(DVec2, usize); 2]>, usize) = (None, 0);
    while index <= portals.len() {
        let ends: [DVec2; 2] = portals.get(index).map_or([goal; 2], |portal| portal.ends.map(|end| end.as_dvec2()));
        let turn = |from: DVec2, to: DVec2| (from - apex).perp_dot(to - apex);
        match &mut funnel {
            // From a point of a portal, its ends give no direction.
            None if closest_on_segment(ends, apex).distance_squared(apex) <= rounding * rounding => {}
            None => funnel = Some(ends.map(|end| (end, index))),
            Some([right, left]) => {
                let narrows: [bool; 2] = [turn(right.0, ends[0]) >= 0.0, turn(ends[1], left.0) >= 0.0];
                let crosses: [bool; 2] = [turn(left.0, ends[0]) > 0.0, turn(ends[1], right.0) > 0.0];
                let corner: Option<(DVec2, usize)> = match [narrows[0] && crosses[0], narrows[1] && crosses[1]] {
                    [true, _] => Some(*left),
                    [_, true] => Some(*right),
                    _ => None,
                };
                if let Some(corner) = corner {
                    ((apex, index), funnel) = (corner, None);
                    visit(&portals[index], apex)?;
                } else {
                    *right = if narrows[0] { (ends[0], index) } else { *right };
                    *left = if narrows[1] { (ends[1], index) } else { *left };
                }
            }
        }
        index += 1;
    }
    Ok(())
}

/// Slides each crossing along its portal until the whole costs the least, to within about `precision`.
///
/// The cost is a convex function of the crossings. Each round finds the best combination of a few points round each, by
/// dynamic programming, and the next round looks closer.
pub(super) fn tighten(rules: &Rules<'_>, corridor: &mut [Crossing], precision: f64) {
    let mut spacing: f64 = rules.graph.tolerances.tile_width / 4.0;
    while spacing > precision {
        let (mut points, mut costs) = ([corridor[0].point; TRIED], [0.0_f64; TRIED]);
        for index in 1..corridor.len() {
            let (price, crossing) = (rules.cost(corridor[index - 1].area), &mut corridor[index]);
            let tried: [DVec2; TRIED] = crossing.tried_points(spacing);
            let mut reached: [f64; TRIED] = [f64::INFINITY; TRIED];
            for (choice, &point) in tried.iter().enumerate() {
                let arrival: DVec2 = if crossing.link.is_some() { crossing.arrival() } else { point };
                for before in 0..TRIED {
                    let cost: f64 = costs[before] + price * points[before].distance(arrival);
                    if cost < reached[choice] {
                        (reached[choice], crossing.best_before[choice]) = (cost, before as u8);
                    }
                }
            }
            (points, costs) = (tried, reached);
        }
        let mut choice: usize = 0;
        for crossing in corridor[1..].iter_mut().rev() {
            crossing.point = crossing.tried_points(spacing)[choice];
            choice = crossing.best_before[choice].into();
        }
        spacing *= 0.6;
    }
}
