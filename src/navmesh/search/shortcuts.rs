//! Lower bounds of the way to a goal, where some links cost less than the distance that they cover.

use arrayvec::ArrayVec;
use glam::DVec2;

use super::rules::Rules;
use crate::navmesh::graph::LinkEnd;
use crate::util::maths::SameBits;

/// The most that are kept apart. One ceiling stands for all the others.
const MOST_ENTRANCES: usize = 12;
/// Nor is one kept from which the way is more than this many times the straight line from the start, and a tile.
const MOST_WINDING: f64 = 3.0;

/// A circle round the start of a shortcut.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    pub center: DVec2,
    pub radius: f64,
    /// A lower bound of the way to the goal by that link.
    pub onwards: f64,
}

/// No way costs less than the straight line to the goal, or to an entrance with the way on from it, or the ceiling.
pub(crate) struct Shortcuts {
    goal: DVec2,
    pub(super) entrances: ArrayVec<Entrance, MOST_ENTRANCES>,
    pub(super) ceiling: f64,
    /// If not, the straight line to the goal is a bound by itself.
    pub(super) are_any: bool,
}

impl Shortcuts {
    #[inline]
    pub fn new(rules: &Rules<'_>, start: DVec2, goal: DVec2) -> Self {
        let mut shortcuts = Self { goal, entrances: ArrayVec::new(), ceiling: f64::INFINITY, are_any: false };
        if !rules.graph.shortcuts.is_empty() {
            shortcuts.find_entrances(rules, MOST_WINDING * start.distance(goal) + rules.graph.tolerances.tile_width);
        }
        shortcuts
    }

    /// Dijkstra's search backwards from the goal, with straight lines between the links.
    #[cold]
    fn find_entrances(&mut self, rules: &Rules<'_>, furthest: f64) {
        let circle = |link: &LinkEnd, end: usize| {
            let [first, last] = link.edge(end);
            (first.midpoint(last), first.distance(last) / 2.0)
        };
        let mut settled: ArrayVec<usize, MOST_ENTRANCES> = ArrayVec::new();
        loop {
            let links = rules.graph.shortcuts.iter().enumerate();
            let open = links.filter(|(index, link)| !settled.contains(index) && rules.allows(link));
            let useful = open.filter_map(|(index, link)| {
                let [(center, radius), (landing, spread)] = [0, 1].map(|end| circle(link, end));
                let least: f64 = self.entrances.last().map_or(0.0, |last| last.onwards);
                let onwards: f64 = (rules.link_cost(link) + (self.bound(landing) - spread).fmax(0.0)).fmax(least);
                (onwards < self.bound(center) + radius).then_some((index, Entrance { center, radius, onwards }))
            });
            let Some((index, best)) = useful.min_by(|a, b| a.1.onwards.total_cmp(&b.1.onwards)) else { return };
            self.are_any = true;
            if best.onwards > furthest || settled.try_push(index).is_err() {
                self.ceiling = best.onwards;
                return;
            }
            self.entrances.push(best);
        }
    }

    /// Of the way from a point.
    #[inline(always)]
    pub fn bound(&self, point: DVec2) -> f64 {
        let straight: f64 = point.distance(self.goal);
        if self.are_any { straight.fmin(self.bound_by_links(|center| point.distance(center))) } else { straight }
    }

    /// Of the ways that take a shortcut, from something that is at these distances from points.
    #[cold]
    pub(super) fn bound_by_links(&self, distance_to: impl Fn(DVec2) -> f64) -> f64 {
        let by = |entrance: &Entrance| (distance_to(entrance.center) - entrance.radius).fmax(0.0) + entrance.onwards;
        self.entrances.iter().map(by).fold(self.ceiling, f64::fmin)
    }
}
