//! Where one query may go, and at what price.

use crate::navmesh::graph::{Graph, LinkEnd, PolygonRef, Side};
use crate::util::bits::set_bits;
use crate::util::maths::SameBits;

/// A graph, with a query's closed areas and costs.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub graph: &'a Graph,
    /// Bit n is set if area n may be entered. Bit 0, which walls have, never is.
    pub open_areas: u64,
    /// The links that exclude it are closed.
    pub agent: u32,
    costs: &'a [f32; 64],
    /// Makes the cheapest open area in the graph cost 1, so that a distance is a lower bound of a cost.
    cost_scale: f64,
    /// How much of the allowance for rounding a walk may use.
    pub(super) leeway: f64,
}

impl<'a> Rules<'a> {
    pub fn new(graph: &'a Graph, agent: u32, excluded_areas: u64, costs: &'a [f32; 64]) -> Self {
        let open_areas: u64 = !(excluded_areas | 1);
        let in_use = areas_in((graph.ground_areas.present() | graph.link_areas) & open_areas);
        let cheapest: f32 = in_use.map(|area| costs[usize::from(area)]).fold(f32::MAX, f32::fmin);
        Self { graph, open_areas, agent, costs, cost_scale: f64::from(cheapest).recip(), leeway: 1.0 }
    }

    /// For the legs of a path that is being made. They must still be clear once their ends have been rounded.
    pub fn strict(&self) -> Self {
        Self { leeway: 0.25, ..*self }
    }

    #[inline(always)]
    pub fn is_open(&self, area: u8) -> bool {
        self.open_areas >> (area & 63) & 1 != 0
    }

    /// The polygon beyond a side, unless the side is a wall to this query.
    #[inline(always)]
    pub fn beyond(&self, side: &Side) -> Option<PolygonRef> {
        self.is_open(side.next_area).then(|| side.next())
    }

    /// Whether this query may use a link at all, in whichever direction it leads.
    #[inline]
    pub fn allows(&self, link: &LinkEnd) -> bool {
        !self.graph.excludes(link, self.agent)
            && self.is_open(link.area)
            && link.places.iter().all(|place| self.is_open(self.graph.area(place.polygon)))
    }

    /// Whether this query may take a link from this end.
    #[inline]
    pub fn may_depart(&self, link: &LinkEnd) -> bool {
        link.departs && self.allows(link)
    }

    /// The cost of a unit of length. It is at least 1.
    #[inline(always)]
    pub fn cost(&self, area: u8) -> f64 {
        f64::from(self.costs[usize::from(area & 63)]) * self.cost_scale
    }

    /// What a cost here is in the query's own terms, with its area costs as they were given.
    pub fn cost_unit(&self) -> f64 {
        self.cost_scale.recip()
    }

    pub fn link_cost(&self, link: &LinkEnd) -> f64 {
        f64::from(link.length) * self.cost(link.area)
    }

    /// Whether all open ground is as cheap as anything is, so that the shortest walk is the cheapest.
    pub fn is_ground_cheapest(&self) -> bool {
        areas_in(self.open_ground()).all(|area| self.cost(area) < 1.0 + 1e-9)
    }

    /// The share of the graph's polygons that are open and cost more than the cheapest.
    pub fn costly_share(&self) -> f64 {
        let costly = areas_in(self.open_ground()).filter(|&area| self.cost(area) >= 1.0 + 1e-9);
        costly.map(|area| f64::from(self.graph.ground_areas.of(area))).sum::<f64>() / self.graph.polygon_count as f64
    }

    /// Whether the shortest walk in plan is the cheapest.
    pub fn is_ground_plain(&self) -> bool {
        self.graph.steep_polygons == 0 && self.is_ground_cheapest()
    }

    /// Whether the graph has more than one open area of ground.
    pub fn has_mixed_ground(&self) -> bool {
        self.open_ground().count_ones() > 1
    }

    /// Whether an area that the graph uses is closed.
    pub fn closes_anything(&self) -> bool {
        (self.graph.ground_areas.present() | self.graph.link_areas) & !self.open_areas != 0
    }

    fn open_ground(&self) -> u64 {
        self.graph.ground_areas.present() & self.open_areas
    }
}

fn areas_in(mask: u64) -> impl Iterator<Item = u8> {
    let half = move |shift: u32| set_bits::<32>((mask >> shift) as u32).map(move |bit| (bit as u32 + shift) as u8);
    half(0).chain(half(32))
}
