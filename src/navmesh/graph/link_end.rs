//! A link as it lies in one polygon, and the lines on which it can be crossed.

use glam::{DVec2, Vec2};

use super::parts::{Place, closest_on_segment};
use crate::tiles::Tile;
use crate::util::maths::SameBits;

/// A search crosses a stretch only on its *lanes*, which cut it into this many equal parts.
const LANES: u8 = 128;
/// It leaves out so many of those that the rest are at most this far apart, in cells.
const FINEST_SPACING: f32 = 0.5;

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
    /// How much higher the end is than the start, on both sides.
    pub(super) rises: [f32; 2],
    pub(super) has_own_cost: bool,
    /// The stretch's number. Those that follow one another are side by side.
    pub stretch: u16,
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
    pub fn width(&self) -> f32 {
        self.widths[0].length_squared().fmax(self.widths[1].length_squared()).sqrt()
    }

    /// Both sides of this end, or of the other one.
    pub fn edge(&self, end: usize) -> [DVec2; 2] {
        [self.places[end].point, self.places[end].point + self.widths[end].as_dvec2()]
    }

    /// The crossing at a share of its width, as a link with none.
    #[inline]
    pub fn at(&self, share: f32) -> Self {
        let moved = |end: usize| Place {
            point: self.places[end].point + (self.widths[end] * share).as_dvec2(),
            ..self.places[end]
        };
        let (places, rise) = ([moved(0), moved(1)], self.rises[0] + (self.rises[1] - self.rises[0]) * share);
        let measured = || (places[1].point - places[0].point).as_vec2().extend(rise).length();
        let length: f32 = if self.has_own_cost { self.length } else { measured() };
        Self { places, widths: [Vec2::ZERO; 2], length, rises: [rise; 2], ..*self }
    }

    /// The crossing whose ends are nearest to two points, as a link with no width.
    pub fn between(&self, points: [DVec2; 2]) -> Self {
        self.at(self.share_between(points))
    }

    pub fn share_between(&self, points: [DVec2; 2]) -> f32 {
        let along = |end: usize| self.widths[end].dot((points[end] - self.places[end].point).as_vec2());
        let whole: f32 = self.widths[0].length_squared() + self.widths[1].length_squared();
        if whole > 0.0 { ((along(0) + along(1)) / whole).clamp(0.0, 1.0) } else { 0.0 }
    }

    #[inline]
    pub fn lane(&self, lane: u8) -> Self {
        self.at(f32::from(lane) / f32::from(LANES))
    }

    /// Lanes that are at most `spacing` apart, or else the finest. Those for a wider spacing are among them.
    #[inline]
    pub fn lanes(&self, spacing: f32, cell_size: f32) -> impl Iterator<Item = u8> + use<> {
        let last: u8 = if self.widths == [Vec2::ZERO; 2] { 0 } else { LANES };
        (0..=last).step_by(self.stride(spacing.fmax(FINEST_SPACING * cell_size)))
    }

    #[inline]
    fn stride(&self, spacing: f32) -> usize {
        1 << ((spacing * f32::from(LANES) / self.width()) as usize).clamp(1, LANES.into()).ilog2()
    }

    /// A spacing for a few lanes, and how much to take off their lengths so that no other lane is a shorter way.
    pub fn rough_lanes(&self, cell_size: f32) -> (f32, f32) {
        let [here, there] = self.widths;
        // The most that going by another lane could cost, for a whole width between the two.
        let detour: f32 = here.length() + there.length() + here.distance(there) + (self.rises[1] - self.rises[0]).abs();
        let finest: f32 = FINEST_SPACING * cell_size;
        let spacing: f32 = (2.0 * self.least_length() * self.width() / detour).fmax(finest);
        let is_rough: bool = self.stride(spacing) > self.stride(finest);
        let allowance: f32 = detour * self.stride(spacing) as f32 / f32::from(LANES) / 2.0;
        (spacing, if is_rough { allowance } else { 0.0 })
    }

    /// No crossing is shorter.
    pub(super) fn least_length(&self) -> f32 {
        if self.has_own_cost {
            return self.length;
        }
        let spans: [DVec2; 2] = [0, 1].map(|side| self.edge(1)[side] - self.edge(0)[side]);
        let rise: f32 = 0.0_f32.clamp(self.rises[0].fmin(self.rises[1]), self.rises[0].fmax(self.rises[1]));
        closest_on_segment(spans, DVec2::ZERO).as_vec2().extend(rise).length()
    }

    /// Whether it can cost less than the straight line between its ends.
    pub(super) fn is_shortcut(&self) -> bool {
        self.has_own_cost && (0..2).any(|side| f64::from(self.length) < self.edge(0)[side].distance(self.edge(1)[side]))
    }

    /// The link as seen from its other end.
    pub(super) fn reversed(&self) -> Self {
        let Self { places: [here, there], widths: [near, far], is_start, departs, arrives, .. } = *self;
        Self {
            places: [there, here],
            widths: [far, near],
            is_start: !is_start,
            departs: arrives,
            arrives: departs,
            ..*self
        }
    }

    /// Whether it joins the same points and polygons as a link of another graph, and is as long.
    pub(super) fn joins_what(&self, other: &Self) -> bool {
        let terms = |end: &Self| {
            (end.places.map(|place| (place.polygon.index, place.point)), end.widths, end.length, end.rises)
        };
        terms(self) == terms(other)
    }

    /// Whether every agent can use the link both ways. Only such a link makes one island of two.
    pub(super) fn is_unconditional(&self) -> bool {
        self.departs && self.arrives && self.excluded_agents == 0
    }
}
