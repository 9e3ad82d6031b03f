//! Finds where a link meets the navmesh. A wide one is cut into stretches that each join the same two polygons.

use glam::{DVec2, Vec3};

use super::nearest::Vicinity;
use super::parts::{Place, with_ends};
use super::snapshot::Graph;
use crate::navmesh::tile::RecastLink;
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;

/// Where an end is off the navmesh, it is tried this often along its width. In cells.
const STEP: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// The link's start and end on one side of the stretch, and then on the other.
    pub sides: [[Place; 2]; 2],
    /// Those sides, as shares of the link's width.
    shares: [f64; 2],
    /// It is one more than that of the stretch before, or two more after a gap.
    pub number: u16,
}

impl Graph {
    /// Where an end of a link meets the navmesh, at a share of its width.
    pub(super) fn place_of_end(&self, link: &RecastLink, end: usize, share: f64) -> Option<Place> {
        let vicinity = Vicinity {
            center: link.end_at(end, share),
            radius: link.radius,
            height: self.tolerances.climb + self.tolerances.cell_height,
            underfoot: self.tolerances.climb,
        };
        self.nearest(vicinity, !0)
    }

    /// In order along the link's width. A link with no width has at most one.
    pub(super) fn stretches_of(&self, link: &RecastLink) -> Vec<Stretch> {
        let (cell, mut stretches) = (f64::from(self.tolerances.cell_size), Vec::<Stretch>::new());
        let rounding: f64 = self.tolerances.rounding(link.end_at(0, 0.0).plan());
        let [step, nudge] = [STEP * cell, cell / 32.0].map(|length| length.fmax(rounding) / link.width());
        let (mut share, mut follows_gap) = (if link.is_wide() { 0.0_f64 } else { 1.0 }, false);
        loop {
            let found =
                self.place_of_end(link, 0, share).and_then(|start| Some([start, self.place_of_end(link, 1, share)?]));
            let (mut reached, mut onwards) = (share, step);
            if let Some(places) = found {
                let mut stretch = Stretch { sides: [places; 2], shares: [share; 2], number: 0 };
                if let Some((last, side)) = self.far_side(link, share, places) {
                    (stretch.shares[1], stretch.sides[1], reached, onwards) = (last, side, last, nudge);
                }
                match stretches.last_mut() {
                    Some(before) if !follows_gap && before.is_continued_by(&stretch, cell / 8.0) => {
                        (before.shares[1], before.sides[1]) = (stretch.shares[1], stretch.sides[1]);
                    }
                    before => {
                        stretch.number =
                            before.map_or(0, |before| before.number.wrapping_add(1 + u16::from(follows_gap)));
                        stretches.push(stretch);
                    }
                }
            }
            if reached >= 1.0 {
                return stretches;
            }
            (share, follows_gap) = ((reached + onwards).fmin(1.0), found.is_none());
        }
    }

    /// If both ends are right over their polygons at a share of the width: the last share at which they are, and the
    /// places there.
    fn far_side(&self, link: &RecastLink, share: f64, places: [Place; 2]) -> Option<(f64, [Place; 2])> {
        if share >= 1.0 || (0..2).any(|end| places[end].point != link.end_at(end, share).plan()) {
            return None;
        }
        let mut last: f64 = 1.0;
        for (end, Place { polygon, point }) in places.into_iter().enumerate() {
            let along: DVec2 = link.end_at(end, 1.0).plan() - link.end_at(end, 0.0).plan();
            for (_, [from, to]) in with_ends(self.sides(polygon)) {
                let (inside, leaving) = ((to - from).perp_dot(point - from), along.perp_dot(to - from));
                if leaving > 0.0 {
                    last = last.fmin(share + inside / leaving);
                }
            }
        }
        let side: [Place; 2] = [0, 1].map(|end| self.closest_place(places[end].polygon, link.end_at(end, last).plan()));
        let is_level_with = |end: usize| {
            let rise: f32 = self.height(side[end]) - link.end_at(end, last).0[1];
            rise.abs() <= self.tolerances.climb + self.tolerances.cell_height
        };
        (last > share && (0..2).all(is_level_with)).then_some((last, side))
    }
}

impl Stretch {
    /// Whether both make one straight stretch between the same polygons.
    fn is_continued_by(&self, next: &Self, tolerance: f64) -> bool {
        let between: f64 = (self.shares[1] - self.shares[0]) / (next.shares[1] - self.shares[0]);
        (0..2).all(|end| {
            let [first, joint, last] = [self.sides[0][end], self.sides[1][end], next.sides[1][end]];
            first.polygon == last.polygon && first.point.lerp(last.point, between).distance(joint.point) <= tolerance
        })
    }
}

impl RecastLink {
    /// The start or the end, at a share of the width.
    pub(crate) fn end_at(&self, end: usize, share: f64) -> RecastPoint {
        let [first, last] = [self.ends[end], self.other_ends[end]].map(|point| Vec3::from(point).as_dvec3());
        RecastPoint((first + (last - first) * share).as_vec3().into())
    }

    pub(crate) fn is_wide(&self) -> bool {
        self.ends != self.other_ends
    }

    /// That of the wider end, in plan.
    fn width(&self) -> f64 {
        let of_end = |end: usize| self.end_at(end, 0.0).plan().distance(self.end_at(end, 1.0).plan());
        of_end(0).fmax(of_end(1))
    }
}
