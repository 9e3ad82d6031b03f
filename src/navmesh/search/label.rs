//! The cheapest known way to one portal between regions, and how it goes on from there.

use glam::{DVec2, Vec2};

use super::rules::Rules;
use crate::navmesh::graph::closest_on_segment;

/// How a label's region was entered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// At the start, or at the goal.
    End,
    /// Through a portal, with the same cost on both sides.
    Straight,
    /// Through a portal where the cost changes. The way may bend anywhere on the portal.
    Refracted,
    Link,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    /// The key of the region that is entered.
    pub region: u64,
    /// The last bend, and the cost up to there.
    pub bend: Vec2,
    pub bend_cost: f32,
    /// The right and the left vertex between which the way leaves the bend. They are equal where it may go anywhere.
    pub opening: [Vec2; 2],
    /// The portal, as its middle and half of its length.
    pub middle: Vec2,
    pub half: Vec2,
    /// Up to the middle.
    pub cost: f32,
    pub parent: u32,
    /// Which of the portals or links of the parent's region leads here.
    pub exit: u16,
    pub area: u8,
    pub area_before: u8,
    pub entry: Entry,
    pub is_closed: bool,
}

/// The last straight line of a way to some point.
pub(super) struct Approach {
    pub bend: DVec2,
    pub bend_cost: f64,
    pub opening: Option<[DVec2; 2]>,
}

impl Label {
    pub fn at(point: DVec2, cost: f64, region: u64, area: u8, entry: Entry) -> Self {
        let (middle, cost) = (point.as_vec2(), cost as f32);
        let (opening, half) = ([middle; 2], Vec2::ZERO);
        let (bend, bend_cost, area_before) = (middle, cost, area);
        Self {
            region,
            bend,
            bend_cost,
            opening,
            middle,
            half,
            cost,
            parent: 0,
            exit: 0,
            area,
            area_before,
            entry,
            is_closed: false,
        }
    }

    /// The best of a few points of the portal at which to bend on the way to `target`, and the cost up to it.
    pub fn refract(&self, rules: &Rules<'_>, target: DVec2, price_after: f64) -> (DVec2, f64) {
        let (bend, middle, half) = (self.bend.as_dvec2(), self.middle.as_dvec2(), self.half.as_dvec2());
        let in_line: f64 = (bend - middle).perp_dot(target - bend) / half.perp_dot(target - bend);
        let nearest = |point: DVec2| closest_on_segment([middle - half, middle + half], point);
        let straight: DVec2 = middle + half * if in_line.is_nan() { 0.0 } else { in_line.clamp(-1.0, 1.0) };
        let (mut least, mut best) = (f64::INFINITY, (middle, self.cost.into()));
        for point in [straight, middle, nearest(bend), nearest(target)] {
            let cost: f64 = f64::from(self.bend_cost) + rules.cost(self.area_before) * bend.distance(point);
            let total: f64 = cost + price_after * point.distance(target);
            if total < least {
                (least, best) = (total, (point, cost));
            }
        }
        best
    }

    /// How the way goes on from this label to a point of its region.
    pub fn approach(&self, rules: &Rules<'_>, target: DVec2) -> Approach {
        let price: f64 = rules.cost(self.area);
        if self.entry == Entry::Refracted {
            let (bend, bend_cost) = self.refract(rules, target, price);
            return Approach { bend, bend_cost, opening: None };
        }
        let (bend, bend_cost) = (self.bend.as_dvec2(), f64::from(self.bend_cost));
        let opening @ [right, left] = self.opening.map(|vertex| vertex.as_dvec2());
        let (is_right, is_left) =
            ((right - bend).perp_dot(target - bend) < 0.0, (target - bend).perp_dot(left - bend) < 0.0);
        if right == left || !(is_right || is_left) {
            return Approach { bend, bend_cost, opening: (right != left).then_some(opening) };
        }
        let via = |vertex: DVec2| bend.distance(vertex) + vertex.distance(target);
        let vertex: DVec2 = if is_right && (!is_left || via(right) <= via(left)) { right } else { left };
        Approach { bend: vertex, bend_cost: bend_cost + price * bend.distance(vertex), opening: None }
    }
}

impl Approach {
    pub fn cost_to(&self, target: DVec2, price: f64) -> f64 {
        self.bend_cost + price * self.bend.distance(target)
    }

    /// The opening that is left after a portal.
    pub fn narrowed(&self, [mut right, mut left]: [DVec2; 2]) -> [Vec2; 2] {
        let is_left_of = |first: DVec2, second: DVec2| (second - self.bend).perp_dot(first - self.bend) > 0.0;
        if let Some([old_right, old_left]) = self.opening {
            right = if is_left_of(old_right, right) { old_right } else { right };
            left = if is_left_of(left, old_left) { old_left } else { left };
        }
        [right.as_vec2(), left.as_vec2()]
    }
}
