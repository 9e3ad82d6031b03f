//! Paths that one search cannot hold.

use super::bounded::Bounded;
use super::corridor::{Crossing, tighten};
use super::frontier::Keyed;
use super::memory::{PORTALS_PER_NODE, SearchMemory};
use super::outline::OutlineSearch;
use super::planner::{Planner, STEPS_PER_NODE};
use super::rules::Rules;
use super::shortcuts::Shortcuts;
use super::waypoints::{Exhausted, Waypoint};
use crate::navmesh::graph::{Place, RegionRef};

/// The length of one section, in tiles.
const SECTION: f64 = 8.0;

impl Planner<'_> {
    /// Finds an outline of the path over the regions, and then the path itself along that, a section at a time.
    pub(super) fn plan_in_sections(&mut self, start: Place, goal: Place) -> Result<(), Exhausted> {
        let (rules, width) = (self.rules, self.rules.graph.tolerances.tile_width);
        self.memory.path.truncate(1);
        let SearchMemory { labels, frontier, outline, steps_taken, .. } = self.memory;
        let shortcuts = Shortcuts::new(rules, start.point, goal.point);
        let mut search = OutlineSearch {
            rules,
            labels,
            frontier,
            ends: [start, goal],
            shortcuts,
            limit: PORTALS_PER_NODE * self.nodes,
        };
        let outlined: Result<(), Exhausted> = search.run(outline, self.nodes.min(outline.limit()));
        *steps_taken += labels.len();
        let last: usize = outline.len().checked_sub(1).ok_or(Exhausted)?;
        tighten(rules, outline, width / 50.0);
        let mut steps: usize = STEPS_PER_NODE * self.nodes;
        let (mut guide_start, mut from) = (0, 0);
        while from < last {
            let outline: &[Crossing] = &self.memory.outline;
            let (mut to, mut length) = (from, 0.0_f64);
            // A search floods the inside of a turn, so a section ends soon after the outline has turned.
            let has_turned =
                |to: usize, length: f64| length > outline[from].point.distance(outline[to].point) + width / 2.0;
            while to < last && length < SECTION * width && (length < 2.0 * width || !has_turned(to, length)) {
                length += outline[to].point.distance(outline[to + 1].arrival());
                to += 1;
            }
            let target: Place =
                if to == last && outlined.is_ok() { goal } else { place_in_region(rules, &outline[to]) };
            let joint: usize = self.memory.path.len() - 1;
            self.add_way(target, guide_start..to + 1, &mut steps)?;
            self.cut_corner(joint);
            if to < last {
                self.back_up(joint);
            }
            (guide_start, from) = (from, to);
        }
        outlined
    }

    /// A section's target is only a guess, so the corners that lead up to it are dropped, for the next section to find.
    fn back_up(&mut self, joint: usize) {
        let (end, width) = (self.last().point, self.rules.graph.tolerances.tile_width);
        let path: &mut Bounded<Waypoint> = &mut self.memory.path;
        let distance = |index: usize| path[index].place.point.distance(end) / width;
        let mut kept: usize = path.len() - 1;
        while kept > joint + 1 && distance(kept) < 1.5 && distance(kept - 1) < 4.0 {
            kept -= 1;
        }
        path.truncate(kept + 1);
        path[kept].link = None;
    }
}

/// The place nearest to a crossing in the region that it enters.
fn place_in_region(rules: &Rules<'_>, crossing: &Crossing) -> Place {
    let polygons = rules.graph.region_polygons(RegionRef::from_key(crossing.entered));
    let distance = |place: &Place| place.point.distance_squared(crossing.point);
    let places = polygons.map(|polygon| rules.graph.closest_place(polygon, crossing.point));
    places.min_by(|first, second| distance(first).total_cmp(&distance(second))).expect("a region has polygons")
}
