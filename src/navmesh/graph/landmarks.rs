//! Lower bounds of the way between two places, from their distances to a few landmarks (ALT: Goldberg and Harrelson,
//! SODA 2005). No way is shorter than the difference between its ends' distances to one landmark.
//!
//! A table is made for one graph, and serves later ones too. Each piece of the navmesh that has changed since is taken
//! for a free ride between any two points of its border. The most that all such rides could save is the *slack*, which
//! is taken off every bound. So a stale table gives weaker bounds, and never wrong ones. A ride that is too far out of
//! a path's way to be of any use to it need not count.

use std::array;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::DVec2;
use rustc_hash::FxHashSet;

use super::joined_tile::JoinedTile;
use super::link_end::{LinkEnd, LinkKey};
use super::parts::{Place, PolygonRef, RegionRef, with_ends};
use super::shared_array::SharedArray;
use super::snapshot::Graph;
use crate::util::maths::SameBits;

pub(crate) const LANDMARKS: usize = 16;
/// With more changes than this, the slack would leave little of the bounds, and working it out would delay each edit.
const MOST_CHANGED_TILES: usize = 48;
const MOST_UNKNOWN_REGIONS: usize = 512;
/// The slack of a fresh table. Rounding down costs each end of a way up to a unit.
const ROUNDING: i32 = 2;
/// With more rides than this, all count.
const MOST_SIFTED: usize = 64;
/// A path is expected to be at most this many times its lower bound.
const EXPECTED: f32 = 1.15;

/// For the vertex at which a side starts: `i16::MAX` less its distance to each landmark of its island, in the table's
/// units. It is all 0 where the island has none.
pub(crate) type Row = [i16; LANDMARKS];
/// The least and the most that a row could hold for some point.
type Range = [[i32; LANDMARKS]; 2];

pub(crate) struct LandmarkTable {
    /// What it was made for. That has no table of its own.
    pub graph: Graph,
    /// By slot, and then by the tile's sides.
    rows: SharedArray<Option<Arc<[Row]>>>,
    unit: f32,
    row_count: usize,
}

impl LandmarkTable {
    pub fn new(graph: Graph, unit: f32) -> Self {
        Self { graph, rows: SharedArray::default(), unit, row_count: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.row_count == 0
    }

    /// As [`Graph::shifted_as`]. Distances are the same from any origin.
    pub(super) fn shifted_as(&self, graph: &Graph) -> Option<Self> {
        Some(Self { graph: self.graph.shifted_as(graph)?, rows: self.rows.clone(), ..*self })
    }

    /// The rows of a polygon's sides.
    pub fn rows_mut(&mut self, polygon: PolygonRef) -> &mut [Row] {
        let tile: &JoinedTile = self.graph.tile(polygon.slot);
        let rows: &mut Arc<[Row]> = self.rows[polygon.slot].get_or_insert_with(|| {
            self.row_count += tile.sides.len();
            std::iter::repeat_n([0; LANDMARKS], tile.sides.len()).collect()
        });
        &mut Arc::make_mut(rows)[tile.polygons[usize::from(polygon.index)].sides()]
    }

    /// Takes an entry for each of a polygon's sides, and keeps those that are nearer to a landmark than any before.
    pub fn note(&mut self, polygon: PolygonRef, landmark: usize, entries: impl Iterator<Item = i16>) {
        for (row, entry) in self.rows_mut(polygon).iter_mut().zip(entries) {
            row[landmark] = row[landmark].max(entry);
        }
    }

    /// What a row holds for a distance.
    #[inline(always)]
    pub fn entry(unit: f32, distance: f32) -> i16 {
        (i16::MAX - (distance / unit) as i16).max(1)
    }

    pub fn memory_bytes(&self) -> usize {
        self.row_count * size_of::<Row>() + self.rows.memory_bytes(self.graph.tile_count)
    }

    fn rows_at(&self, slot: u32) -> Option<&Arc<[Row]>> {
        self.rows.get(slot)?.as_ref()
    }
}

/// A changed piece of the navmesh, or a new link.
struct Ride {
    /// Over all the places where it starts and ends, and the lowest and highest corner of the box round those.
    range: Range,
    corners: [DVec2; 2],
    /// The most that it could save.
    savings: [i32; LANDMARKS],
}

impl Ride {
    fn between(range: Range, [first, second]: [DVec2; 2]) -> Self {
        Self { range, corners: [first.min(second), first.max(second)], savings: [0; LANDMARKS] }
    }

    fn with(self, Self { range, corners: [low, high], .. }: Self) -> Self {
        Self::between(union(self.range, range), [self.corners[0].min(low), self.corners[1].max(high)])
    }

    fn most_saved(&self) -> i32 {
        self.savings.into_iter().fold(0, i32::max)
    }
}

/// A table as it serves one graph.
pub(crate) struct Landmarks {
    table: Arc<LandmarkTable>,
    /// By this graph's slots. A tile whose sides are not what they were has none.
    rows: SharedArray<Option<Arc<[Row]>>>,
    /// The slots whose tiles have other bytes than the table knows, in rising order.
    changed: Vec<u32>,
    rides: Vec<Ride>,
}

impl Landmarks {
    /// The result depends on the two graphs alone, and not on the edits that led from one to the other.
    pub(super) fn new(table: &Arc<LandmarkTable>, graph: &Graph) -> Option<Self> {
        if table.is_empty() {
            return None;
        }
        let mut landmarks =
            Self { table: Arc::clone(table), rows: table.rows.clone(), changed: Vec::new(), rides: Vec::new() };
        let mut new_links: Vec<&LinkEnd> = Vec::new();
        for (slot, tile) in graph.unshared_tiles(&table.graph) {
            let before = table.graph.find(tile.position).filter(|(_, before)| before.has_bytes_of(tile));
            let is_cut_alike = |before: &JoinedTile| {
                before.sides.iter().map(|side| side.start).eq(tile.sides.iter().map(|side| side.start))
            };
            let rows = before.filter(|(_, before)| is_cut_alike(before)).and_then(|(slot, _)| table.rows_at(slot));
            if rows.map(Arc::as_ptr) != table.rows_at(slot).map(Arc::as_ptr) {
                landmarks.rows[slot] = rows.cloned();
            }
            match before {
                Some((_, before)) => new_links.extend(
                    tile.links
                        .iter()
                        .filter(|end| !before.links(end.places[0].polygon.index).iter().any(|old| old.joins_what(end))),
                ),
                None if landmarks.changed.len() == MOST_CHANGED_TILES => return None,
                None => landmarks.changed.push(slot),
            }
        }
        landmarks.add_rides(graph, &new_links).map(|()| landmarks)
    }

    fn add_rides(&mut self, graph: &Graph, new_links: &[&LinkEnd]) -> Option<()> {
        let regions_of =
            |&slot: &u32| (0..graph.tile(slot).baked.region_count()).map(move |index| RegionRef { slot, index });
        let mut starts: Vec<RegionRef> = self.changed.iter().flat_map(regions_of).collect();
        let mut counted: FxHashSet<(LinkKey, u16)> = FxHashSet::default();
        for link in new_links {
            match link.places.map(|place| self.range_at(graph, place)) {
                [None, _] => starts.push(graph.region(link.places[0].polygon)),
                [Some(first), Some(second)] if counted.insert((link.key, link.stretch)) => {
                    // Along its width, a distance can change as fast as one walks.
                    let width: i32 = self.units(link.width()) - i32::from(link.width() == 0.0);
                    let [low, high] = union(first, second);
                    let range: Range = [low.map(|lane| lane - width), high.map(|lane| lane + width)];
                    let ride: Ride = Ride::between(range, link.edge(0)).with(Ride::between(range, link.edge(1)));
                    self.allow_ride(ride, (link.least_length() / self.table.unit) as i32);
                }
                _ => {}
            }
        }
        let mut seen: FxHashSet<RegionRef> = FxHashSet::default();
        for start in starts {
            if seen.insert(start)
                && let Some(border) = self.border_of_piece(graph, start, &mut seen)
            {
                self.allow_ride(border, 0);
            }
        }
        (seen.len() <= MOST_UNKNOWN_REGIONS).then_some(())
    }

    /// Floods the regions that have no distances, and gives the ride between all the ways out of them.
    fn border_of_piece(&self, graph: &Graph, start: RegionRef, seen: &mut FxHashSet<RegionRef>) -> Option<Ride> {
        let (mut waiting, mut border) = (vec![start], None::<Ride>);
        while let Some(region) = waiting.pop().filter(|_| seen.len() <= MOST_UNKNOWN_REGIONS) {
            let portals = graph.region_polygons(region).flat_map(|polygon| with_ends(graph.sides(polygon)));
            let portals = portals.filter(|(side, _)| side.next_area != 0).map(|(side, ends)| (side.next(), ends));
            let links = graph.tile(region.slot).region_links(region.index).iter();
            for (polygon, ends) in portals.chain(links.map(|end| (end.places[1].polygon, end.edge(1)))) {
                if let [Some(right), Some(left)] = ends.map(|point| self.range_at(graph, Place { polygon, point })) {
                    // Between its ends, a distance can change as fast as one walks.
                    let length: i32 = self.units(ends[0].distance(ends[1]) as f32);
                    let low = array::from_fn(|lane| (right[0][lane] + left[0][lane] - length) / 2 - 1);
                    let high = array::from_fn(|lane| (right[1][lane] + left[1][lane] + length) / 2 + 1);
                    border = border.into_iter().chain([Ride::between([low, high], ends)]).reduce(Ride::with);
                } else if seen.insert(graph.region(polygon)) {
                    waiting.push(graph.region(polygon));
                }
            }
        }
        border
    }

    fn allow_ride(&mut self, ride: Ride, fare: i32) {
        let [low, high] = ride.range;
        let savings = array::from_fn(|lane| (high[lane] - low[lane] + 1).saturating_sub(fare).max(0));
        self.rides.push(Ride { savings, ..ride });
    }

    fn bound<'a>(
        &'a self,
        [low, high]: Range,
        rides: impl Iterator<Item = &'a Ride>,
        holds_up_to: f32,
    ) -> GoalBound<'a> {
        let slack: [i32; LANDMARKS] = rides.fold([ROUNDING; LANDMARKS], |sum, ride| {
            array::from_fn(|lane| (sum[lane] + ride.savings[lane]).min(1 << 16))
        });
        let widened = |ends: [i32; LANDMARKS], sign: i32| {
            array::from_fn(|lane| (ends[lane] + sign * slack[lane]).clamp(0, i16::MAX.into()) as i16)
        };
        let is_tight: bool = slack == [ROUNDING; LANDMARKS];
        GoalBound {
            rows: &self.rows,
            low: widened(low, -1),
            high: widened(high, 1),
            unit: self.table.unit,
            is_tight,
            holds_up_to,
        }
    }

    /// Rounded up.
    fn units(&self, length: f32) -> i32 {
        i32::from((length / self.table.unit) as i16) + 1
    }

    /// From the vertices of the place's polygon, if the table knows those.
    fn range_at(&self, graph: &Graph, Place { polygon, point }: Place) -> Option<Range> {
        if self.changed.binary_search(&polygon.slot).is_ok() {
            return None;
        }
        let (slot, tile) = self.table.graph.find(graph.tile(polygon.slot).position)?;
        let sides = tile.polygons[usize::from(polygon.index)].sides();
        let rows: &[Row] = Some(&self.table.rows_at(slot)?[sides.clone()]).filter(|rows| rows[0][0] != 0)?;
        let [mut low, mut high] = [[0; LANDMARKS], [i16::MAX.into(); LANDMARKS]];
        for (row, side) in rows.iter().zip(&tile.sides[sides]) {
            let distance: i32 = self.units(side.start.as_dvec2().distance(point) as f32);
            for lane in 0..LANDMARKS {
                low[lane] = low[lane].max(i32::from(row[lane]) - distance);
                high[lane] = high[lane].min(i32::from(row[lane]) + distance);
            }
        }
        Some([low, high])
    }
}

fn union(first: Range, second: Range) -> Range {
    [
        array::from_fn(|lane| first[0][lane].min(second[0][lane])),
        array::from_fn(|lane| first[1][lane].max(second[1][lane])),
    ]
}

/// Lower bounds of the way from any vertex to one goal.
pub(crate) struct GoalBound<'a> {
    /// A way from the start that is longer than this may be shorter than the bounds say.
    pub holds_up_to: f32,
    rows: &'a SharedArray<Option<Arc<[Row]>>>,
    low: Row,
    high: Row,
    unit: f32,
    /// Whether no change since the table was made has weakened it.
    pub is_tight: bool,
}

impl Graph {
    pub fn landmark_bytes(&self) -> usize {
        self.landmarks.as_ref().map_or(0, |landmarks| landmarks.table.memory_bytes())
    }

    /// There is none without a table, or where that knows nothing of the goal.
    pub fn bound_to(&self, goal: Place) -> Option<GoalBound<'_>> {
        let landmarks: &Landmarks = self.landmarks.as_deref()?;
        Some(landmarks.bound(landmarks.range_at(self, goal)?, landmarks.rides.iter(), f32::INFINITY))
    }

    /// As `bound_to`, but it leaves out the rides that no way of the expected length between two places can take.
    pub fn bound_between(&self, ends: [Place; 2]) -> Option<GoalBound<'_>> {
        let landmarks: &Landmarks = self.landmarks.as_deref()?;
        // With shortcuts, a ride that is far away in plan may still be on the way.
        let is_worth_sifting: bool = (1..=MOST_SIFTED).contains(&landmarks.rides.len()) && self.shortcuts.is_empty();
        let start = is_worth_sifting.then(|| landmarks.range_at(self, ends[0]));
        let Some(start) = start.flatten() else { return self.bound_to(ends[1]) };
        let (goal, unit) = (landmarks.range_at(self, ends[1])?, landmarks.table.unit);
        let least: f32 = (gap(&start, &goal) as f32 * unit).fmax(ends[0].point.distance(ends[1].point) as f32);
        let expected: f32 = EXPECTED * least + self.tolerances.tile_width as f32 / 2.0;
        let is_near = |Ride { corners: [low, high], .. }: &&Ride| {
            ends.iter().map(|end| end.point.distance(end.point.clamp(*low, *high))).sum::<f64>() <= expected.into()
        };
        let mut rides: ArrayVec<&Ride, MOST_SIFTED> = landmarks.rides.iter().filter(is_near).collect();
        loop {
            // The way to a ride and the way on from it may each take all the others.
            let (count, saved) = (rides.len(), rides.iter().map(|ride| ride.most_saved()).sum::<i32>());
            rides.retain(|ride| {
                let by_ride: i32 = gap(&start, &ride.range) + gap(&ride.range, &goal) - 2 * (saved - ride.most_saved());
                by_ride as f32 * unit <= expected
            });
            if rides.len() == count {
                let holds_up_to: f32 = if count == landmarks.rides.len() { f32::INFINITY } else { expected };
                return Some(landmarks.bound(goal, rides.into_iter(), holds_up_to));
            }
        }
    }
}

/// A lower bound of the way between any points of two ranges on the table's own graph, in its units.
fn gap(first: &Range, second: &Range) -> i32 {
    let gaps = (0..LANDMARKS).map(|lane| (first[0][lane] - second[1][lane]).max(second[0][lane] - first[1][lane]));
    gaps.map(|gap| gap - ROUNDING).fold(0, i32::max)
}

impl<'a> GoalBound<'a> {
    /// The rows of a polygon's sides, if it has any.
    #[inline(always)]
    pub fn rows(&self, polygon: PolygonRef, tile: &JoinedTile) -> Option<&'a [Row]> {
        let rows: &[Row] = self.rows.get(polygon.slot)?.as_deref()?;
        Some(&rows[tile.polygons[usize::from(polygon.index)].sides()]).filter(|rows| rows[0][0] != 0)
    }

    #[inline(always)]
    pub fn at(&self, row: &Row) -> f32 {
        let gaps: Row = array::from_fn(|lane| (row[lane] - self.high[lane]).max(self.low[lane] - row[lane]));
        f32::from(gaps.into_iter().fold(0, i16::max)) * self.unit
    }

    /// For the starts of two of a polygon's sides.
    #[inline(always)]
    pub fn at_ends(&self, polygon: PolygonRef, tile: &JoinedTile, sides: [usize; 2]) -> [f32; 2] {
        self.rows(polygon, tile).map_or([0.0; 2], |rows| sides.map(|side| self.at(&rows[side])))
    }
}
