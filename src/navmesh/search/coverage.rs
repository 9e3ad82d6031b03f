//! Drops a cone whose every line is beaten by a cone that has entered the same polygon.
//!
//! Without this, each corner's cones run on until walls stop them, and a search that has to flood a district enters
//! every polygon dozens of times. It is the trimming of Mitchell, Mount and Papadimitriou (1987), for whole cones only.

use glam::DVec2;

use super::bounded::{Bounded, Growing, List};
use super::cone::Cone;
use super::frontier::{KeyNumbers, Keyed};

const NONE: u32 = u32::MAX;
/// How many of a polygon's latest cones a new one is compared with.
const MOST_COMPARED: usize = 24;

struct Record {
    directions: [DVec2; 2],
    root: u32,
    /// The record before it in the same polygon.
    earlier: u32,
}

pub(super) struct Coverage {
    polygons: KeyNumbers,
    /// Each polygon's latest record.
    latest: Bounded<u32>,
    records: Bounded<Record>,
}

impl Coverage {
    pub fn new(nodes: usize) -> Self {
        Self { polygons: KeyNumbers::new(nodes), latest: Bounded::new(nodes), records: Bounded::new(2 * nodes) }
    }

    pub fn clear(&mut self) {
        self.polygons.reset(usize::MAX);
        self.latest.clear();
        self.records.clear();
    }

    /// Whether a cone is worth following. `side` is where it enters its polygon, relative to its root, and `root_of`
    /// gives a root's point and cost. Once the memory is full, fewer cones are dropped.
    pub fn admits(&mut self, cone: &Cone, side: [DVec2; 2], root_of: impl Fn(u32) -> (DVec2, f64)) -> bool {
        let Some((polygon, is_new)) = self.polygons.number(cone.polygon.key()) else { return true };
        if (is_new && self.latest.push(NONE).is_err()) || polygon >= self.latest.len() {
            return true;
        }
        let (origin, cost) = root_of(cone.root);
        let (span, facing) = (side[1] - side[0], side[0].perp_dot(side[1]));
        let ends @ [first, last] = [cone.right, cone.left].map(|line| line * (facing / line.perp_dot(span)));
        let record_at = |number: u32| self.records.get(number as usize);
        let earlier = std::iter::successors(record_at(self.latest[polygon]), |record| record_at(record.earlier));
        let is_beaten: bool = earlier.take(MOST_COMPARED).filter(|record| record.root != cone.root).any(|record| {
            let ((rival, rival_cost), [right, left]) = (root_of(record.root), record.directions);
            let rival: DVec2 = rival - origin;
            let sees = |point: DVec2| (right.perp_dot(point - rival) >= 0.0) & ((point - rival).perp_dot(left) >= 0.0);
            let wins = |point: DVec2| (rival_cost + rival.distance(point)) * (1.0 + 1e-9) < cost + point.length();
            // Between the ends, the rival's lead is least where both roots are in line, if they are on one side.
            let in_line = || first.lerp(last, (first.perp_dot(rival) / rival.perp_dot(last - first)).clamp(0.0, 1.0));
            (sees(first) & sees(last) & (span.perp_dot(rival - side[0]) > 0.0))
                && ends.into_iter().all(wins)
                && wins(in_line())
        });
        let record = Record { directions: [cone.right, cone.left], root: cone.root, earlier: self.latest[polygon] };
        if !is_beaten && self.records.push(record).is_ok() {
            self.latest[polygon] = self.records.len() as u32 - 1;
        }
        !is_beaten
    }
}

impl Growing for Coverage {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        self.polygons.visit_lists(visit);
        visit(&mut self.latest);
        visit(&mut self.records);
    }
}
