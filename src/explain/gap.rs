//! Finds the way between two places whose worst miss is least.
//!
//! It searches the navmesh's regions and the floors between them, once for each kind of miss, so that changing the one limit
//! that it names opens the whole way. A way with misses of several kinds has to be much better to win.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::explanation::Reason;
use super::floors::FloorId;
use super::miss::{self, Allowance, Miss};
use super::passages::{Heading, Passage, Passages};
use super::survey::{Survey, exact};
use crate::error::Result;
use crate::navmesh::SearchRange;
use crate::navmesh::graph::{Place, RegionRef, Vicinity};
use crate::tiles::{RecastPoint, Tile};
use crate::util::maths::SameBits;

/// The allowances with which a search leaves the navmesh on foot, and the others.
const ON_FOOT: [Allowance; 7] = [
    Some(Reason::Step),
    Some(Reason::TooSteep),
    Some(Reason::LowCeiling),
    Some(Reason::Narrow),
    Some(Reason::FacesDown),
    Some(Reason::NotWalkable),
    None,
];
const OTHERS: [Reason; 6] =
    [Reason::ClosedArea, Reason::ClosedLink, Reason::Drop, Reason::Ledge, Reason::Gap, Reason::Wall];
/// It looks for near misses first, as those take little geometry to find.
const BOUNDS: [f32; 4] = [0.25, 1.0, 4.0, 32.0];
/// It leaves the navmesh in no more tiles than this.
const MAX_TILES: usize = 256;
/// Nor does it look at more floors than this, which take about 300 MB.
const MAX_FLOORS: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Region(RegionRef),
    Floor(FloorId),
}

/// One move of a search.
#[derive(Clone, Copy)]
struct Move {
    to: Spot,
    /// The index of the move before it.
    after: Option<u32>,
    cost: f32,
    /// For a passage, the index of its worst miss.
    miss: Option<u32>,
}

/// What has been worked out for a floor.
#[derive(Clone, Copy)]
enum Standing {
    On(RegionRef),
    /// For each allowance of `ON_FOOT`.
    Off([f32; ON_FOOT.len()]),
}

struct Search<'a, 'b> {
    survey: &'b mut Survey<'a>,
    heading: Heading,
    /// In the search's order.
    ends: [RegionRef; 2],
    tiles: Vec<Tile>,
    passages: Passages,
    walls: FxHashMap<RegionRef, Rc<[Passage]>>,
    rims: FxHashMap<RegionRef, Rc<[FloorId]>>,
    standings: FxHashMap<FloorId, Standing>,
    /// The first good ground that was met in a tile with no navmesh.
    unbaked: Option<DVec3>,
}

impl Survey<'_> {
    pub fn explain_gap(&mut self, points: [DVec3; 2]) -> Result<Miss> {
        let SearchRange { radius, height } = self.range;
        let locate = |point: DVec3| {
            let vicinity = Vicinity {
                center: RecastPoint(point.as_vec3().into()),
                radius,
                height,
                underfoot: self.graph.tolerances.climb,
            };
            self.graph.nearest(vicinity, !self.options.excluded_areas).filter(|_| self.aboard(point).is_none())
        };
        let places: [Place; 2] = match points.map(locate) {
            [Some(start), Some(end)] => [start, end],
            places => return self.explain_ends(points, places),
        };
        let sides: [DVec3; 2] = places.map(|place| exact(self.graph.position(place)));
        let regions: [RegionRef; 2] = places.map(|place| self.graph.region(place.polygon));
        let reached: [Vec<RegionRef>; 2] =
            [self.flood(regions[0], Heading::Forwards), self.flood(regions[1], Heading::Backwards)];
        if reached[0].contains(&regions[1]) {
            return Ok(Miss { sides, ..Miss::new(Reason::None, 0.0, sides[1], None) });
        }
        // The smaller side has less rim to look along.
        let [near, far] =
            [0, 1].map(|side| reached[side].iter().flat_map(|&region| self.graph.region_polygons(region)).count());
        let heading: Heading = if near <= far { Heading::Forwards } else { Heading::Backwards };
        let tiles: Vec<Tile> = self.tiles_to_search(heading.ordered([&reached[0], &reached[1]])[0], sides);
        let mut search = Search {
            survey: self,
            heading,
            ends: heading.ordered(regions),
            tiles,
            passages: Passages::default(),
            walls: FxHashMap::default(),
            rims: FxHashMap::default(),
            standings: FxHashMap::default(),
            unbaked: None,
        };
        let (found, unbaked, tiles) = (search.narrowest_miss()?, search.unbaked, search.tiles);
        let mut miss: Miss = match (found, unbaked) {
            (Some(miss), _) if miss.reason != Reason::Wall || unbaked.is_none() => miss,
            (_, Some(position)) => Miss { sides, ..Miss::new(Reason::NotBaked, 0.0, position, None) },
            _ => self.distance_between(&reached, &tiles, sides),
        };
        // Few of a search's misses are ever the answer, so only now is it asked what they stand on.
        if miss.face.is_none() && miss.link.is_none() && miss.reason != Reason::Apart {
            miss.face = match self.navmesh_on(miss.position, 0.0) {
                Some(place) => self.explain_navmesh(place).face,
                None => self.floors.nearest(miss.position).map(|floor| self.floors[floor].face),
            };
        }
        Ok(miss)
    }

    /// One of the places has no navmesh in the tiles. It may have some on a deck.
    fn explain_ends(&mut self, points: [DVec3; 2], places: [Option<Place>; 2]) -> Result<Miss> {
        for (point, _) in points.into_iter().zip(places).filter(|(_, place)| place.is_none()) {
            let miss: Miss = self.explain_point(point)?;
            if miss.reason != Reason::None {
                return Ok(miss);
            }
        }
        let [start, end] = points.map(|point| self.to_world(point));
        let miss: Miss = match self.navigator.is_reachable(self.agent, start, end, self.options)? {
            true => Miss::new(Reason::None, 0.0, points[1], None),
            false => Miss::new(Reason::Apart, points[0].distance(points[1]) as f32, points[0], None),
        };
        Ok(Miss { sides: points, ..miss })
    }

    /// The regions that open ways lead to from one, or from which they lead to it.
    fn flood(&self, first: RegionRef, heading: Heading) -> Vec<RegionRef> {
        let (mut reached, mut seen, mut next) = (vec![first], FxHashSet::from_iter([first]), 0);
        while let Some(&region) = reached.get(next) {
            let open = self.graph_passages(region, heading).into_iter().filter(|passage| passage.misses.is_empty());
            reached.extend(open.map(|passage| passage.to).filter(|&to| seen.insert(to)));
            next += 1;
        }
        reached
    }

    fn tile_of(&self, region: RegionRef) -> Tile {
        self.graph.tolerances.tile_at(self.graph.region_center(region))
    }

    /// Those of the side that the search starts from, and then others, each by its distance from the nearer place. Sorted.
    fn tiles_to_search(&self, side: &[RegionRef], places: [DVec3; 2]) -> Vec<Tile> {
        let own: FxHashSet<Tile> = side.iter().map(|&region| self.tile_of(region)).collect();
        let own: FxHashSet<Tile> = if own.len() < MAX_TILES / 2 { own } else { FxHashSet::default() };
        let mut tiles: Vec<Tile> = self.graph.tiles().map(|(tile, _)| tile).collect();
        tiles.sort_by_cached_key(|&tile| {
            let middle: DVec2 = self.graph.tolerances.corner_of(tile) + self.graph.tolerances.tile_width / 2.0;
            (
                !own.contains(&tile),
                middle.distance(places[0].xz()).fmin(middle.distance(places[1].xz())).to_bits(),
                tile,
            )
        });
        tiles.truncate(MAX_TILES);
        tiles.sort_unstable();
        tiles
    }

    /// Goes to and fro between the two sides' rims, each time to the nearest point.
    fn distance_between(&self, reached: &[Vec<RegionRef>; 2], tiles: &[Tile], mut sides: [DVec3; 2]) -> Miss {
        let rims: [Vec<DVec3>; 2] = reached.each_ref().map(|regions| {
            let searched = regions.iter().filter(|&&region| tiles.binary_search(&self.tile_of(region)).is_ok());
            searched
                .flat_map(|&region| self.rim(region, self.graph.tolerances.radius.into()))
                .map(|(point, _)| point)
                .collect()
        });
        for side in [0, 1].into_iter().cycle().take(8) {
            let distance = |point: &DVec3| point.distance_squared(sides[1 - side]);
            sides[side] =
                rims[side].iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(sides[side]);
        }
        Miss { sides, ..Miss::new(Reason::Apart, sides[0].distance(sides[1]) as f32, sides[0], None) }
    }
}

impl Search<'_, '_> {
    fn narrowest_miss(&mut self) -> Result<Option<Miss>> {
        self.survey.add_idle_links(self.heading, &mut self.passages)?;
        // A leap of a kind that the agent has none of misses by more than 1.
        let first_with_leaps: f32 = BOUNDS[if self.survey.settings.options.drops_or_jumps() { 0 } else { 2 }];
        for mut bound in BOUNDS {
            if bound == first_with_leaps {
                self.survey.add_leaps(&self.tiles, self.heading, &mut self.passages)?;
            }
            let mut best: Option<Miss> = None;
            for allowance in OTHERS.map(Some).into_iter().chain(ON_FOOT) {
                let most: f32 = if allowance.is_some() { bound } else { (bound - 1.0) / 2.0 };
                if let Some((cost, miss)) = self.run(allowance, most)? {
                    (bound, best) = (cost, Some(miss));
                }
            }
            if best.is_some() {
                return Ok(best);
            }
        }
        Ok(None)
    }

    /// Dijkstra's search, where a way costs as much as its worst move. It gives one that costs less than `most`.
    fn run(&mut self, allowance: Allowance, most: f32) -> Result<Option<(f32, Miss)>> {
        let on_foot: Option<usize> = ON_FOOT.iter().position(|&listed| listed == allowance);
        let mut moves: Vec<Move> = vec![Move { to: Spot::Region(self.ends[0]), after: None, cost: 0.0, miss: None }];
        let (mut open, mut misses) = (BinaryHeap::from([Reverse((0, 0))]), Vec::<Miss>::new());
        let mut least: FxHashMap<Spot, f32> = FxHashMap::from_iter([(moves[0].to, 0.0)]);
        // A mountainside must not use up what the other kinds of miss need.
        let budget: usize = self.survey.floors.count().midpoint(MAX_FLOORS);
        while let Some(Reverse((bits, index))) = open.pop() {
            let (so_far, spot): (f32, Spot) = (f32::from_bits(bits), moves[index as usize].to);
            if so_far > least[&spot] {
                continue;
            }
            if spot == Spot::Region(self.ends[1]) {
                return Ok(self.bottleneck(&moves, index, &misses, allowance).map(|miss| (so_far, miss)));
            }
            self.survey.floors.check()?;
            let mut offer = |to: Spot, cost: f32, passage: &[Miss]| {
                let total: f32 = so_far.fmax(cost);
                if total < most && least.get(&to).is_none_or(|&known| total < known) {
                    least.insert(to, total);
                    open.push(Reverse((total.to_bits(), moves.len() as u32)));
                    let miss: Option<u32> = (!passage.is_empty()).then_some(misses.len() as u32);
                    misses.extend(miss::worst(passage));
                    moves.push(Move { to, after: Some(index), cost, miss });
                }
            };
            let on_foot: Option<usize> = on_foot.filter(|_| self.survey.floors.count() < budget);
            match (spot, on_foot) {
                (Spot::Region(region), _) => self.leave_region(region, allowance, on_foot.is_some(), &mut offer),
                (Spot::Floor(floor), Some(kind)) => self.leave_floor(floor, kind, &mut offer),
                (Spot::Floor(_), None) => {}
            }
        }
        Ok(None)
    }

    fn leave_region(
        &mut self,
        region: RegionRef,
        allowance: Allowance,
        is_on_foot: bool,
        offer: &mut dyn FnMut(Spot, f32, &[Miss]),
    ) {
        let (survey, heading) = (&mut *self.survey, self.heading);
        let is_searched: bool = self.tiles.binary_search(&survey.tile_of(region)).is_ok();
        let walls: Option<&Rc<[Passage]>> = (is_searched && allowance.is_none_or(|reason| reason == Reason::Wall))
            .then(|| &*self.walls.entry(region).or_insert_with(|| survey.walls(region, heading)));
        let known: Vec<Passage> = survey.graph_passages(region, heading);
        let lacking =
            self.passages.get(&region).into_iter().flatten().chain(walls.into_iter().flat_map(|walls| walls.iter()));
        for Passage { to, misses } in known.iter().chain(lacking) {
            offer(Spot::Region(*to), miss::cost(misses, allowance), misses);
        }
        if is_searched && is_on_foot {
            let floors = self.rims.entry(region).or_insert_with(|| {
                let rim = survey.rim(region, 2.0 * survey.floors.faces.cell);
                let on_ground = |(point, _): (DVec3, DVec2)| {
                    let floor: FloorId = survey.floors.nearest(point)?;
                    let is_level: bool = (survey.floors[floor].top - point.y as f32).abs()
                        < survey.floors.least_room() + survey.settings.swim_depth;
                    is_level.then_some(floor)
                };
                rim.into_iter().filter_map(on_ground).collect()
            });
            floors.iter().for_each(|&floor| offer(Spot::Floor(floor), 0.0, &[]));
        }
    }

    fn leave_floor(&mut self, floor: FloorId, kind: usize, offer: &mut dyn FnMut(Spot, f32, &[Miss])) {
        for direction in 0..4 {
            let step = self.survey.floors.step(floor, direction);
            let Some((to, misses)) = step.to.zip(self.survey.floors.misses(floor, step)) else { continue };
            let cost: f32 = miss::cost(&misses, ON_FOOT[kind]);
            match cost.is_finite().then(|| self.standing(to)) {
                Some(Standing::On(region)) => offer(Spot::Region(region), cost, &misses),
                Some(Standing::Off(costs)) if costs[kind] >= cost => offer(Spot::Floor(to), costs[kind], &[]),
                Some(Standing::Off(_)) => offer(Spot::Floor(to), cost, &misses),
                None => {}
            }
        }
    }

    fn standing(&mut self, floor: FloorId) -> Standing {
        let survey: &mut Survey<'_> = self.survey;
        *self.standings.entry(floor).or_insert_with(|| {
            let position: DVec3 = survey.floors.position(floor);
            let barred = Standing::Off([f32::INFINITY; ON_FOOT.len()]);
            if let Some(Place { polygon, .. }) = survey.navmesh_on(position, 0.0) {
                return if survey.is_open(survey.graph.area(polygon)) {
                    Standing::On(survey.graph.region(polygon))
                } else {
                    barred
                };
            }
            let worse = |all: [f32; ON_FOOT.len()], costs: [f32; ON_FOOT.len()]| {
                std::array::from_fn(|kind| all[kind].fmax(costs[kind]))
            };
            let obstacles = survey.floors.footprint(floor);
            // Ground that waits for its bake may go on for ever.
            if obstacles.is_empty() && !survey.graph.has_tile_at(position.xz()) {
                self.unbaked.get_or_insert(position);
                return barred;
            }
            Standing::Off(
                obstacles
                    .iter()
                    .map(|obstacle| survey.floors.costs(obstacle, ON_FOOT))
                    .fold([0.0; ON_FOOT.len()], worse),
            )
        })
    }

    /// Explains the worst of the moves that led to the last.
    fn bottleneck(&mut self, moves: &[Move], last: u32, misses: &[Miss], allowance: Allowance) -> Option<Miss> {
        let way: Vec<Move> =
            std::iter::successors(Some(moves[last as usize]), |next| Some(moves[next.after? as usize])).collect();
        let floors = &mut self.survey.floors;
        let floor_of = |step: &Move| if let Spot::Floor(floor) = step.to { Some(floor) } else { None };
        let (index, worst) = way.iter().enumerate().max_by(|a, b| a.1.cost.total_cmp(&b.1.cost))?;
        let named: Option<Miss> =
            worst.miss.map(|miss| misses[miss as usize]).or_else(|| floors.worst_miss(floor_of(worst)?, allowance));
        let (index, miss): (usize, Miss) = named.map(|miss| (index, miss)).or_else(|| {
            let mut tightest = way
                .iter()
                .enumerate()
                .filter(|(_, step)| step.cost == worst.cost)
                .filter_map(|(index, step)| Some((index, floor_of(step)?)));
            let narrows = tightest.clone().filter_map(|(index, floor)| Some((index, floors.narrows(floor)?)));
            let narrowest: Option<(usize, Miss)> = narrows.min_by(|a, b| a.1.measure.total_cmp(&b.1.measure));
            if worst.cost > 0.0 {
                return narrowest;
            }
            // Nothing is past a limit. Either the navmesh has lost a thread of cells, or it is older than the world.
            let widest = (2.0 * floors.influence() * floors.faces.cell) as f32;
            let stale = tightest
                .next()
                .map(|(index, floor)| (index, Miss::new(Reason::NotBaked, 0.0, floors.position(floor), None)));
            narrowest.filter(|(_, miss)| miss.measure < widest).or(stale)
        })?;
        // The walk that it is on begins and ends at the navmesh. Going back along `way` is going on with the search.
        let before = way[index + 1..].iter().map_while(floor_of).last();
        let after = way[..=index].iter().rev().map_while(floor_of).last();
        let sides = before.map(|before| [before, after.unwrap_or(before)].map(|floor| floors.position(floor)));
        Some(Miss {
            sides: sides.map_or(miss.sides, |sides| self.heading.ordered(sides)),
            has_more: allowance.is_none(),
            ..miss
        })
    }
}
