//! Reads costs and ways from the windows that a wavefront has left.

use glam::{DVec2, Vec2};

use super::frontier::{Keyed, portal_key};
use super::rules::Rules;
use super::wavefront::{Wavefront, WavefrontMemory, points_key};
use super::waypoints::{Exhausted, Waypoint};
use super::window::{Entry, Window};
use crate::navmesh::graph::{Graph, LinkEnd, Place, Relief, with_ends};

/// The last part of a way from a source to some place.
#[derive(Clone, Copy)]
pub(crate) struct Way {
    pub cost: f32,
    window: u32,
    /// Where it crosses that window's portal, and whether it bends there.
    x: f32,
    bends: bool,
}

/// Where a way enters a polygon.
pub(super) struct Passage<'a> {
    pub window: &'a Window,
    pub point: DVec2,
    pub bends: bool,
    /// The link that it comes by, as seen from the polygon before.
    pub link: Option<LinkEnd>,
}

impl Passage<'_> {
    /// Whether it is the source itself.
    pub fn is_first(&self) -> bool {
        self.window.entry == Entry::Source
    }
}

impl WavefrontMemory {
    /// The way through one window to a point of its polygon.
    pub fn way_through(&self, rules: &Rules<'_>, number: u32, point: DVec2) -> Way {
        let window: &Window = &self.windows[number as usize];
        let relief = Relief::of(rules.graph, window.polygon, window.frame.origin);
        let prices: [f32; 2] = [rules.cost(window.area_before) as f32, window.price_beyond];
        let offset: Vec2 = window.frame.offset_of(point);
        let (x, cost) = window.way_to(offset, prices, &relief);
        Way { cost, window: number, x, bends: x != window.beam.crossing(window.frame.local(offset)) }
    }

    /// The cheapest place of a window, and its cost.
    pub fn nearest_place(&self, number: u32) -> (Place, f32) {
        let Window { beam, frame, polygon, .. } = self.windows[number as usize];
        (Place { polygon, point: frame.point(beam.clamp(beam.apex.x)) }, beam.least_cost())
    }

    /// The length in plan through one window to a vertex of its polygon, where all ground costs 1.
    #[inline]
    pub fn length_through(&self, number: u32, vertex: Vec2) -> f32 {
        let window: &Window = &self.windows[number as usize];
        window.way_to(vertex - window.frame.origin, [1.0; 2], &Relief::LEVEL).1
    }

    /// The cheapest way to a place through any window so far.
    pub fn way_to(&self, rules: &Rules<'_>, Place { polygon, point }: Place) -> Option<Way> {
        let open_sides = with_ends(rules.graph.sides(polygon)).filter(|(side, _)| side.next_area != 0);
        let keys = open_sides.map(|(side, [right, left])| {
            portal_key([polygon.key(), side.next().key()], right.as_vec2() + left.as_vec2())
        });
        let mut best: Option<Way> = None;
        for (number, window) in keys.chain([points_key(polygon)]).flat_map(|key| self.listed(key)) {
            // On a slope, measuring takes long, and most windows would lose on level ground.
            let on_level = || {
                let prices: [f32; 2] = [rules.cost(window.area_before) as f32, window.price_beyond];
                window.way_to(window.frame.offset_of(point), prices, &Relief::LEVEL).1
            };
            if window.polygon == polygon && best.is_none_or(|best| on_level() < best.cost) {
                let way: Way = self.way_through(rules, number, point);
                best = best.filter(|best| best.cost <= way.cost).or(Some(way));
            }
        }
        best
    }

    /// The way to the window that comes nearest to a point, and the place where it ends.
    pub(super) fn way_towards(&self, rules: &Rules<'_>, target: DVec2) -> Option<(Way, Place)> {
        let distance = |window: &Window| window.nearest_to(target).distance_squared(target);
        let (number, window) = (0..).zip(self.windows.iter()).min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
        let place: Place = rules.graph.closest_place(window.polygon, window.nearest_to(target));
        Some((self.way_through(rules, number, place.point), place))
    }

    /// The right and the left end of the portal that a window is on, to the last bit.
    pub(super) fn portal_of(&self, graph: &Graph, window: &Window) -> [DVec2; 2] {
        let mut sides = with_ends(graph.sides(self.windows[window.parent as usize].polygon));
        let portal = sides.find(|(side, _)| {
            side.start == window.frame.origin && side.next_area != 0 && side.next() == window.polygon
        });
        portal.expect("a window is on a portal of its parent's polygon").1
    }

    /// Each polygon of a way, from the last back to the source's.
    pub(super) fn passages<'a>(&'a self, rules: &'a Rules<'_>, way: Way) -> impl Iterator<Item = Passage<'a>> {
        let mut next: Option<Way> = Some(way);
        std::iter::from_fn(move || {
            let Way { window, x, bends, .. } = next?;
            let window: &Window = &self.windows[window as usize];
            let mut passage =
                Passage { window, point: window.frame.point(x), bends: bends || window.is_point(), link: None };
            next = self.windows.get(window.parent as usize).map(|parent| match window.entry {
                Entry::Link(index) => {
                    let links: &[LinkEnd] = rules.graph.tile(parent.polygon.slot).links(parent.polygon.index);
                    let link: LinkEnd = links[usize::from(index)].lane(window.bend as u8);
                    (passage.link, passage.point) = (Some(link), link.places[1].point);
                    self.way_through(rules, window.parent, link.places[0].point)
                }
                Entry::Straight => {
                    let x: f32 = parent.beam.crossing(parent.frame.local(parent.frame.offset_of(passage.point)));
                    Way { window: window.parent, x: parent.beam.clamp(x), bends: false, ..way }
                }
                Entry::Bent | Entry::Source => Way { window: window.parent, x: window.bend, bends: true, ..way },
            });
            Some(passage)
        })
    }

    /// The corners of a field's way, from the one after its place to the source.
    pub fn corners<'a>(&'a self, rules: &'a Rules<'_>, way: Way) -> impl Iterator<Item = Waypoint> {
        self.passages(rules, way).filter(|passage| passage.bends).flat_map(|Passage { window, point, link, .. }| {
            let parent: Option<&Window> = self.windows.get(window.parent as usize).filter(|_| link.is_none());
            let place: Place = rules.graph.closest_place(parent.unwrap_or(window).polygon, point);
            let landing: Option<Waypoint> = link.map(|link| link.places[0].into());
            [Waypoint { place, link: link.as_ref().map(Into::into) }].into_iter().chain(landing)
        })
    }
}

impl Wavefront<'_> {
    /// Searches until no way to the goal can be cheaper by `factor`, with at most `limit` windows. If it runs out of
    /// those, the best way so far will do.
    pub(super) fn search(&mut self, goal: Place, factor: f32, limit: usize) -> Result<Way, Exhausted> {
        let mut best: Option<Way> = None;
        while self.memory.windows.len() < limit
            && best.is_none_or(|best| self.memory.front() < (best.cost / factor).into())
        {
            let Ok(Some(number)) = self.step() else { break };
            if self.memory.windows[number as usize].polygon == goal.polygon {
                let way: Way = self.memory.way_through(self.rules, number, goal.point);
                best = best.filter(|best| best.cost <= way.cost).or(Some(way));
            }
        }
        best.ok_or(Exhausted)
    }
}
