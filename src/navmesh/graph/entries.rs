//! Which islands the entry points lead to. Queries leave the others out.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::islands::Island;
use super::nearest::{Nearest, Vicinity};
use super::parts::{Place, PolygonRef, RegionRef};
use super::snapshot::Graph;
use crate::tiles::Tile;
use crate::util::overdraft::on_credit;

/// An entry point, and the region that it stands on.
pub(super) struct EntryPoint {
    vicinity: Vicinity,
    /// What its centre counts from.
    origin: Tile,
    region: Option<RegionRef>,
}

impl EntryPoint {
    pub fn new(vicinity: Vicinity, origin: Tile, graph: &Graph) -> Self {
        let center = vicinity.center.moved(graph.tolerances.corner_of(origin));
        Self {
            vicinity,
            origin,
            region: graph.nearest(Vicinity { center, ..vicinity }, !0).map(|place| graph.region(place.polygon)),
        }
    }

    /// Finds its region again, if the tile that has changed is within its reach.
    pub fn follow(&mut self, tile: Tile, graph: &Graph) {
        let [low, high] = graph.tiles_round(self.vicinity.center.0, self.origin, self.vicinity.radius);
        if (low.x..=high.x).contains(&tile.x) && (low.y..=high.y).contains(&tile.y) {
            *self = Self::new(self.vicinity, self.origin, graph);
        }
    }
}

/// What the entry points lead to in one graph.
pub(super) struct Entries {
    /// Those that an entry point stands on.
    islands: FxHashSet<Island>,
    square_count: u32,
    /// It takes time for every link between islands, so it waits until a query asks about an island that a link enters.
    beyond: OnceLock<Beyond>,
}

/// The islands that links lead on to.
struct Beyond {
    /// The first is for agents that no such link excludes. There is one more for each set of exclusions.
    reached: Vec<FxHashSet<Island>>,
    /// Each excluded agent's place in `reached`.
    agents: FxHashMap<u32, usize>,
}

/// Where links lead from each island, with the numbers of their lists of excluded agents.
type Exits = FxHashMap<Island, Vec<(Island, u32)>>;

impl Entries {
    /// `None` if there are no points, so that nothing is left out.
    pub fn new(points: &[EntryPoint], graph: &Graph, square_count: u32) -> Option<Arc<Self>> {
        let islands = || points.iter().filter_map(|point| Some(graph.island_of(point.region?))).collect();
        (!points.is_empty()).then(|| Arc::new(Self { islands: islands(), square_count, beyond: OnceLock::new() }))
    }

    fn follow_links(&self, graph: &Graph) -> Beyond {
        let (mut exits, mut lists_by_agent) = (Exits::default(), BTreeMap::<u32, Vec<u32>>::new());
        for ([from, to], list) in (0..self.square_count).flat_map(|square| graph.island_links(square)) {
            exits.entry(from).or_default().push((to, list));
            graph
                .exclusions
                .get(list)
                .into_iter()
                .flat_map(|agents| agents.iter())
                .for_each(|&agent| lists_by_agent.entry(agent).or_default().push(list));
        }
        let mut beyond = Beyond { reached: vec![self.flood(&exits, &[])], agents: FxHashMap::default() };
        let mut known: FxHashMap<Vec<u32>, usize> = FxHashMap::default();
        for (agent, mut lists) in lists_by_agent {
            lists.sort_unstable();
            let index: usize = *known.entry(lists).or_insert_with_key(|lists| {
                beyond.reached.push(self.flood(&exits, lists));
                beyond.reached.len() - 1
            });
            beyond.agents.insert(agent, index);
        }
        beyond
    }

    /// `closed_lists` is in rising order.
    fn flood(&self, exits: &Exits, closed_lists: &[u32]) -> FxHashSet<Island> {
        let (mut reached, mut open) = (FxHashSet::<Island>::default(), Vec::from_iter(self.islands.iter().copied()));
        while let Some(island) = open.pop() {
            for &(next, list) in exits.get(&island).into_iter().flatten() {
                if closed_lists.binary_search(&list).is_err() && reached.insert(next) {
                    open.push(next);
                }
            }
        }
        reached
    }
}

impl Graph {
    /// Whether an entry point leads an agent to a polygon, or there are none.
    #[inline]
    pub fn is_entered(&self, polygon: PolygonRef, agent: u32) -> bool {
        self.entries.as_ref().is_none_or(|entries| self.leads_to(entries, self.island_of(self.region(polygon)), agent))
    }

    /// As [`nearest`](Self::nearest), for a position from the host: it leaves out what no entry point leads to.
    ///
    /// A search that starts there stays on such navmesh by itself.
    pub fn nearest_entered(&self, vicinity: Vicinity, open_areas: u64, agent: u32) -> Option<Place> {
        let mut nearest = Nearest::new(vicinity);
        nearest.search(self, |polygon, area| open_areas >> area & 1 != 0 && self.is_entered(polygon, agent));
        nearest.place
    }

    fn leads_to(&self, entries: &Entries, island: Island, agent: u32) -> bool {
        let is_beyond = || {
            let Beyond { reached, agents } = entries.beyond.get_or_init(|| on_credit(|| entries.follow_links(self)));
            reached[agents.get(&agent).copied().unwrap_or(0)].contains(&island)
        };
        entries.islands.contains(&island) || (island.has_entry && is_beyond())
    }
}
