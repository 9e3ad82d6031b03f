//! A link as it lies in one polygon, and the lines on which it can be crossed.

use glam::{DVec2, Vec2};

use super::parts::Place;
use crate::tiles::Tile;

/// Who made a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LinkKey {
    /// The host, with this id.
    Host(u32),
    /// A bake: it is this one among that tile's links.
    Baked(Tile, u32),
}

/// One end of a link that has navmesh at both ends and is switched on. A wide link has a pair of these for each stretch
/// in which it joins the same two polygons, and is crossed from a share of one end's width to that share of the other's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEnd {
    pub key: LinkKey,
    /// The host's id, or the one in the tile's bytes.
    pub id: u32,
    /// This end, and then the other one.
    pub places: [Place; 2],
    /// From each of those places to the stretch's other side.
    pub widths: [Vec2; 2],
    /// In three dimensions, or the link's own cost.
    pub length: f32,
    /// How much more that is on the other side.
    pub lengthening: f32,
    /// The number of its list in the graph's `exclusions`, or 0 if every agent may use it.
    pub excluded_agents: u32,
    /// Whether this end is the one that was given as the start.
    pub is_start: bool,
    pub area: u8,
    /// Whether the link leads from this end to the other one.
    pub departs: bool,
    /// Whether it leads from the other end to this one.
    pub arrives: bool,
}

impl LinkEnd {
    /// That of the wider end.
    #[allow(dead_code)]
    pub fn width(&self) -> f32 {
        self.widths[0].length_squared().max(self.widths[1].length_squared()).sqrt()
    }

    /// The crossing at a share of its width, as a link with none.
    #[inline]
    pub fn at(&self, share: f32) -> Self {
        let moved = |end: usize| Place {
            point: self.places[end].point + (self.widths[end] * share).as_dvec2(),
            ..self.places[end]
        };
        let length: f32 = self.length + self.lengthening * share;
        Self { places: [moved(0), moved(1)], widths: [Vec2::ZERO; 2], length, lengthening: 0.0, ..*self }
    }

    /// The crossing whose ends are nearest to two points, as a link with no width.
    pub fn between(&self, points: [DVec2; 2]) -> Self {
        let along = |end: usize| self.widths[end].dot((points[end] - self.places[end].point).as_vec2());
        let whole: f32 = self.widths[0].length_squared() + self.widths[1].length_squared();
        self.at(if whole > 0.0 { ((along(0) + along(1)) / whole).clamp(0.0, 1.0) } else { 0.0 })
    }

    /// Whether it joins the same points and polygons as a link of another graph, and is as long.
    pub(super) fn joins_what(&self, other: &Self) -> bool {
        let terms = |end: &Self| {
            (end.places.map(|place| (place.polygon.index, place.point)), end.widths, end.length, end.lengthening)
        };
        terms(self) == terms(other)
    }

    /// Whether every agent can use the link both ways. Only such a link makes one island of two.
    pub(super) fn is_unconditional(&self) -> bool {
        self.departs && self.arrives && self.excluded_agents == 0
    }
}
