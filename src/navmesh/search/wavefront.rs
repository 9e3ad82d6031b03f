//! Spreads costs over the navmesh from some sources. It weighs area costs and slopes, and can be stopped and resumed.
//!
//! It is a continuous Dijkstra search (Mitchell, Mount and Papadimitriou, 1987) that trades exactness for speed. A
//! *window* is a part of a portal that straight lines from one point cross. It is carried to the other portals of its
//! polygon: straight on where it can see, by a bend at its ends where it cannot, and in pieces where the price changes.
//! So every cost is that of a real walk. A window is dropped if others on its portal are nearly as cheap.

use glam::{DVec2, Vec2, vec2};

use super::bounded::{Bounded, Growing, List};
use super::corridor::Crossing;
use super::frontier::{KeyNumbers, Keyed, OpenList, portal_key, scramble};
use super::rules::Rules;
use super::shortcuts::Shortcuts;
use super::waypoints::Exhausted;
use super::window::{Beam, Entry, Frame, NONE, Window};
use crate::navmesh::graph::{GoalBound, Graph, JoinedTile, LinkEnd, Place, PolygonRef, Relief, Side};
use crate::util::maths::SameBits;

/// Where the price changes, a portal is cut into pieces. A walk along one costs about this share of the whole way.
const PIECE_SHARE: f32 = 0.12;
/// A portal is left whole if a walk along it costs less than this many times the tolerance.
const ONE_PIECE: f32 = 8.0;
const MOST_PIECES: f32 = 32.0;
/// In cells. No slope is steep enough to be worth shorter pieces, or a finer tolerance than the next.
const STEEP_PIECE: f32 = 7.0;
const STEEP_TOLERANCE: f32 = 5e-3;

pub(crate) struct WavefrontMemory {
    pub(super) windows: Bounded<Window>,
    portals: KeyNumbers,
    /// Each portal's latest window.
    pub(super) latest: Bounded<u32>,
    open: OpenList,
}

impl WavefrontMemory {
    pub fn new(windows: usize) -> Self {
        Self {
            windows: Bounded::new(windows),
            portals: KeyNumbers::new(windows),
            latest: Bounded::new(windows),
            open: OpenList::new(windows),
        }
    }

    /// For a flood of a whole graph from some sources. Only damaged tiles could make it need more.
    pub fn for_flood(graph: &Graph, sources: usize) -> Self {
        Self::new((graph.polygon_count + sources).saturating_mul(1024).min(NONE as usize))
    }

    pub fn clear(&mut self) {
        self.windows.clear();
        self.portals.reset(usize::MAX);
        self.latest.clear();
        self.open.clear();
    }

    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    pub fn polygon_of(&self, window: u32) -> PolygonRef {
        self.windows[window as usize].polygon
    }

    /// No window that is still waiting has a lower priority. In a flood, that is its least cost.
    pub fn front(&self) -> f64 {
        self.open.lowest_priority()
    }

    /// The windows under a key that have not been beaten, with their numbers, latest first.
    pub(super) fn listed(&self, key: u64) -> impl Iterator<Item = (u32, &Window)> {
        let at = |number: u32| Some((number, self.windows.get(number as usize)?));
        let latest = self.portals.find(key).and_then(|portal| at(*self.latest.get(portal)?));
        std::iter::successors(latest, move |(_, window)| at(window.earlier)).filter(|(_, window)| !window.is_beaten)
    }
}

impl Growing for WavefrontMemory {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        visit(&mut self.windows);
        visit(&mut self.latest);
        self.portals.visit_lists(visit);
        self.open.visit_lists(visit);
    }
}

/// The key of the windows that are points in a polygon.
pub(super) fn points_key(polygon: PolygonRef) -> u64 {
    scramble(1 << 63 | polygon.key())
}

/// What a wavefront is for.
#[derive(Clone, Copy)]
pub(crate) enum Aim<'a> {
    /// The cheapest way from the source to a goal, to within a factor. Unless `guide` is empty, it keeps within a tile
    /// and a half of that.
    Goal {
        point: DVec2,
        bound: Option<&'a GoalBound<'a>>,
        factor: f32,
        moat: Moat,
        shortcuts: &'a Shortcuts,
        guide: &'a [Crossing],
    },
    /// The cost of the way from everywhere to the sources, as far as a cost.
    Field { reach: f32 },
    /// Lengths in plan, with every link open both ways. No way under any rules costs less.
    Lengths,
}

/// Costly ground round a goal, which every way has to cross. A search that did not know would flood all cheaper ground
/// first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moat {
    pub radius: f32,
    /// For a unit of length.
    pub surcharge: f32,
}

pub(crate) struct Wavefront<'a> {
    pub rules: &'a Rules<'a>,
    pub memory: &'a mut WavefrontMemory,
    pub aim: Aim<'a>,
    /// A window must save this share of the whole way's cost somewhere, or it is dropped.
    pub tolerance: f32,
}

/// A portal that a window is being carried to.
struct Exit {
    /// A window on it, but for its beam and its entry.
    blank: Window,
    /// The ends, in the frame of the window that is carried, and the unit vector from the right one to the left.
    ends: [Vec2; 2],
    along: Vec2,
    /// The goal, in the exit's own frame, and a lower bound of the way to it from the whole portal.
    goal: Vec2,
    remaining: f32,
    /// How much a window must save.
    slack: f32,
}

impl Exit {
    /// Where an apex that is at a point of the carried window's frame lies for this portal.
    #[inline(always)]
    fn apex(&self, point: Vec2) -> Vec2 {
        let offset: Vec2 = point - self.ends[0];
        vec2(self.along.dot(offset), self.along.perp_dot(offset).abs())
    }
}

impl<'a> Wavefront<'a> {
    /// For the cost from everywhere to the sources. Its ways are within the bounds that paths have.
    pub fn flood(rules: &'a Rules<'a>, memory: &'a mut WavefrontMemory, reach: f32) -> Self {
        let tolerance: f32 = if rules.is_ground_cheapest() { 2e-4 } else { 3e-3 };
        Self { rules, memory, aim: Aim::Field { reach }, tolerance }
    }

    pub fn add_source(&mut self, place: Place) -> Result<(), Exhausted> {
        self.add_point(place, 0.0, NONE, (Entry::Source, 0))
    }

    /// Carries the first waiting window across its polygon, and gives its number.
    #[inline]
    pub fn step(&mut self) -> Result<Option<u32>, Exhausted> {
        loop {
            let scale = self.memory.front() as f32;
            let Some(number) = self.memory.open.pop() else { return Ok(None) };
            let mut window: Window = self.memory.windows[number as usize];
            if window.is_beaten {
                continue;
            }
            if !window.is_point() && self.memory.latest[window.portal as usize] != number {
                self.memory.windows[number as usize].is_beaten = true;
                if !self.trim(&mut window, self.tolerance * scale) {
                    continue;
                }
                self.memory.windows[number as usize] = window;
            }
            if self.is_guided_to(&window) {
                return self.carry(number, &window, scale).map(|()| Some(number));
            }
        }
    }

    #[inline(always)]
    fn is_guided_to(&self, window: &Window) -> bool {
        let Aim::Goal { guide: guide @ [_, ..], .. } = self.aim else { return true };
        let middle: DVec2 = window.frame.point(window.beam.span[0].midpoint(window.beam.span[1]));
        let is_near = |point: DVec2| point.distance(middle) <= 1.5 * self.rules.graph.tolerances.tile_width;
        window.is_point() || guide.iter().any(|crossing| is_near(crossing.point) || is_near(crossing.arrival()))
    }

    /// `scale` is about what the whole way costs.
    #[inline(always)]
    fn carry(&mut self, number: u32, window: &Window, scale: f32) -> Result<(), Exhausted> {
        let (rules, polygon, frame) = (self.rules, window.polygon, window.frame);
        let tile: &JoinedTile = rules.graph.tile(polygon.slot);
        let (sides, area) = (tile.sides(polygon.index), tile.area(polygon.index));
        let prices: [f32; 2] = [rules.cost(window.area_before) as f32, window.price_beyond];
        let relief = if matches!(self.aim, Aim::Lengths) {
            Relief::LEVEL
        } else {
            Relief::of(rules.graph, polygon, frame.origin)
        };
        let is_sloping: bool = !relief.is_level() || window.beam.price != prices[0];
        let slack: f32 = scale * if is_sloping { self.tolerance.fmax(STEEP_TOLERANCE) } else { self.tolerance };
        // Going back pays only where it is cheaper here: the way then runs along the border and returns.
        let goes_back: bool = window.is_point() || prices[0] > prices[1];
        for (index, side) in sides.iter().enumerate() {
            let following: usize = if index + 1 == sides.len() { 0 } else { index + 1 };
            let Some(next) = rules.beyond(side).filter(|_| goes_back || sides[following].start != frame.origin) else {
                continue;
            };
            let mut exit: Exit = self.exit(window, [side, &sides[following]], next)?;
            (exit.blank.parent, exit.blank.area_before, exit.slack) = (number, area, slack);
            if let Aim::Goal { bound: Some(bound), .. } = self.aim {
                let [right, left] = bound.at_ends(polygon, tile, [index, following]);
                exit.remaining = (right + left - exit.blank.length) / 2.0;
            }
            if relief.is_level() && window.beam.price == prices[1] {
                self.cross_plainly(&window.beam, &exit)?;
            } else {
                self.cross_in_pieces(window, &exit, prices, &relief, scale)?;
            }
        }
        let links: &[LinkEnd] = tile.links(polygon.index);
        if links.is_empty() { Ok(()) } else { self.take_links((number, window), links, prices, &relief, scale) }
    }

    #[inline(always)]
    fn exit(&mut self, window: &Window, sides: [&Side; 2], next: PolygonRef) -> Result<Exit, Exhausted> {
        let [right, left] = sides.map(|side| side.start);
        let length: f32 = right.distance(left);
        let frame = Frame { origin: right, along: if length > 0.0 { (left - right) / length } else { Vec2::X } };
        let portal: u32 = self.portal(portal_key([window.polygon.key(), next.key()], right + left))?;
        let goal: Vec2 = match self.aim {
            Aim::Goal { point, .. } => frame.local(frame.offset_of(point)),
            _ => Vec2::ZERO,
        };
        Ok(Exit {
            blank: Window {
                polygon: next,
                price_beyond: self.rules.cost(sides[0].next_area) as f32,
                frame,
                length,
                portal,
                ..*window
            },
            ends: [right, left].map(|end| window.frame.local(end - window.frame.origin)),
            along: window.frame.local(frame.along),
            goal,
            remaining: 0.0,
            slack: 0.0,
        })
    }

    #[inline(always)]
    fn portal(&mut self, key: u64) -> Result<u32, Exhausted> {
        let (portal, is_new) = self.memory.portals.number(key).ok_or(Exhausted)?;
        if is_new {
            self.memory.latest.push(NONE)?;
        }
        Ok(portal as u32)
    }

    /// Across level ground of the price that the beam has.
    #[inline(always)]
    fn cross_plainly(&mut self, beam: &Beam, exit: &Exit) -> Result<(), Exhausted> {
        let length: f32 = exit.blank.length;
        let bent = |x: f32, span| Beam { apex: exit.apex(vec2(x, 0.0)), cost: beam.cost_at(x), span, ..*beam };
        let sliver: f32 = self.sliver();
        if beam.apex.y <= sliver {
            let x: f32 = beam.clamp(beam.apex.x);
            return self.offer(exit, bent(x, [0.0, length]), Entry::Bent, x);
        }
        let [mut start, mut end] = beam.lit_part(exit.ends).map(|share| share * length);
        for edge in [&mut start, &mut end] {
            *edge = if *edge <= sliver {
                0.0
            } else if *edge >= length - sliver {
                length
            } else {
                *edge
            };
        }
        if start < end {
            let apex: Vec2 = exit.apex(vec2(beam.apex.x, -beam.apex.y));
            self.offer(exit, Beam { apex, span: [start, end], ..*beam }, Entry::Straight, 0.0)?;
        }
        // Beside a lit part, a shadow that is this short could not save enough.
        let least: f32 = if start < end && matches!(self.aim, Aim::Goal { .. }) {
            exit.slack / beam.price.fmax(exit.blank.price_beyond)
        } else {
            0.0
        };
        if start > least || length == 0.0 {
            self.offer(exit, bent(beam.span[0], [0.0, start]), Entry::Bent, beam.span[0])?;
        }
        if end < length - least {
            self.offer(exit, bent(beam.span[1], [end, length]), Entry::Bent, beam.span[1])?;
        }
        Ok(())
    }

    /// Finds the best way to each of a row of points of the exit, and lets it stand for the piece round that point.
    /// The exit's ends are among them, since cheap ways often turn at a vertex or slip past one.
    #[inline(never)]
    fn cross_in_pieces(
        &mut self,
        window: &Window,
        exit: &Exit,
        prices: [f32; 2],
        relief: &Relief<'_>,
        scale: f32,
    ) -> Result<(), Exhausted> {
        let (beam, length) = (&window.beam, exit.blank.length);
        let least: f32 = if relief.is_level() { 0.0 } else { STEEP_PIECE * self.rules.graph.tolerances.cell_size };
        if relief.is_level() && length * prices[1] < ONE_PIECE * exit.slack {
            let x: f32 = beam.clamp(beam.refraction(exit.ends[0].midpoint(exit.ends[1]), prices));
            let whole =
                Beam { apex: exit.apex(vec2(x, 0.0)), cost: beam.cost_at(x), price: prices[1], span: [0.0, length] };
            return self.offer(exit, whole, Entry::Bent, x);
        }
        let gaps: u32 = (length * prices[1] / (PIECE_SHARE * scale).fmax(least)).fmin(MOST_PIECES - 1.0) as u32 + 1;
        let spacing: f32 = length / gaps as f32;
        // On very costly ground, no point of the row may be near enough to a goal that is just beyond the exit.
        if let Aim::Goal { point, .. } = self.aim
            && relief.is_level()
            && exit.goal.distance(vec2(exit.goal.x.clamp(0.0, length), 0.0)) < spacing
        {
            let x: f32 = beam.clamp(beam.refraction(window.frame.local(window.frame.offset_of(point)), prices));
            let aimed =
                Beam { apex: exit.apex(vec2(x, 0.0)), cost: beam.cost_at(x), price: prices[1], span: [0.0, length] };
            self.offer(exit, aimed, Entry::Bent, x)?;
        }
        let mut held: Option<(Beam, f32)> = None;
        for index in 0..=gaps {
            let at: f32 = index as f32 * spacing;
            let x: f32 = beam.clamp(beam.refraction(exit.ends[0] + exit.along * at, prices));
            let span: [f32; 2] = [(at - spacing / 2.0).fmax(0.0), (at + spacing / 2.0).fmin(length)];
            let mut piece = Beam { apex: exit.apex(vec2(x, 0.0)), cost: beam.cost_at(x), price: prices[1], span };
            if !relief.is_level() {
                // Most pieces would lose even on level ground, and need not be measured.
                if !self.trim(&mut Window { beam: piece, ..exit.blank }, exit.slack) {
                    continue;
                }
                let Frame { origin, along } = exit.blank.frame;
                piece.price *= relief.stretch(window.frame.along * x, origin - window.frame.origin + along * at);
            }
            match &mut held {
                Some((last, bend)) if *bend == x && relief.is_level() => last.span[1] = span[1],
                _ => {
                    held.replace((piece, x)).map_or(Ok(()), |(last, bend)| self.offer(exit, last, Entry::Bent, bend))?
                }
            }
        }
        held.map_or(Ok(()), |(last, bend)| self.offer(exit, last, Entry::Bent, bend))
    }

    #[inline(always)]
    fn offer(&mut self, exit: &Exit, beam: Beam, entry: Entry, bend: f32) -> Result<(), Exhausted> {
        let mut window = Window { beam, entry, bend, ..exit.blank };
        let is_kept: bool = match self.aim {
            _ if self.memory.latest[window.portal as usize] == NONE => true,
            Aim::Goal { .. } => self.trim(&mut window, exit.slack),
            Aim::Field { .. } | Aim::Lengths => self.trim_and_merge(&mut window, exit.slack),
        };
        if is_kept { self.add(window, exit.goal, exit.remaining) } else { Ok(()) }
    }

    pub(super) fn add_point(
        &mut self,
        place: Place,
        cost: f32,
        parent: u32,
        (entry, lane): (Entry, u8),
    ) -> Result<(), Exhausted> {
        let (frame, key) = (Frame { origin: place.point.as_vec2(), along: Vec2::X }, points_key(place.polygon));
        let is_rival = |rival: &Window| rival.frame.origin == frame.origin;
        if self.memory.listed(key).any(|(_, rival)| is_rival(rival) && rival.beam.cost <= cost * (1.0 + self.tolerance))
        {
            return Ok(());
        }
        let area: u8 = self.rules.graph.area(place.polygon);
        let window = Window {
            beam: Beam::point(cost, self.rules.cost(area) as f32),
            price_beyond: self.rules.cost(area) as f32,
            polygon: place.polygon,
            earlier: NONE,
            is_beaten: false,
            area_before: area,
            entry,
            frame,
            length: 0.0,
            portal: self.portal(key)?,
            parent,
            bend: lane.into(),
        };
        let goal: Vec2 = if let Aim::Goal { point, .. } = self.aim { frame.offset_of(point) } else { Vec2::ZERO };
        self.add(window, goal, 0.0)
    }

    #[inline(always)]
    fn add(&mut self, mut window: Window, goal: Vec2, remaining: f32) -> Result<(), Exhausted> {
        let beam: &Beam = &window.beam;
        let priority: f32 = match self.aim {
            Aim::Goal { factor, moat, shortcuts, .. } => {
                let x: f32 = beam.clamp(beam.refraction(goal, [beam.price, 1.0]));
                // The cheapest crossing of the moat may be at another point, so the nearest to the goal counts.
                let nearest: f32 = vec2(goal.x - beam.clamp(goal.x), goal.y).length();
                let reached: f32 = beam.cost_at(x) + moat.surcharge * nearest.fmin(moat.radius);
                let mut straight: f32 = weighted(reached, vec2(goal.x - x, goal.y).length(), factor);
                if shortcuts.are_any {
                    let remaining: f64 = shortcuts.bound_by_links(|point| window.nearest_to(point).distance(point));
                    straight = straight.fmin(weighted(beam.least_cost(), remaining as f32, factor));
                }
                if remaining > 0.0 { straight.fmax(weighted(beam.least_cost(), remaining, factor)) } else { straight }
            }
            Aim::Field { reach } if beam.least_cost() > reach => return Ok(()),
            Aim::Field { .. } | Aim::Lengths => beam.least_cost(),
        };
        let (number, latest) = (self.memory.windows.len() as u32, &mut self.memory.latest[window.portal as usize]);
        self.rules.graph.prefetch_polygon(window.polygon);
        window.earlier = *latest;
        self.memory.windows.push(window)?;
        *latest = number;
        self.memory.open.push(priority.into(), number)
    }
}

/// The priority of a way that has cost this much so far. A goal that comes first is within `factor` of the cheapest.
///
/// All the greed is kept for the second half of the way, which tries far less than weighting all of it does (Chen and
/// Sturtevant, AAAI 2021).
#[inline(always)]
fn weighted(reached: f32, remaining: f32, factor: f32) -> f32 {
    reached + remaining - (1.0 - factor.recip()) * if reached > remaining { reached - remaining } else { 0.0 }
}
