//! Keeps every region's island number true as tiles and links change.
//!
//! After a change, a flood starts from each region that gained or lost a connection. The floods take turns, and merge
//! where they meet. They stop as soon as no two that are still running hold parts of one old island. So closing a door
//! costs the smaller of the two sides or the way round, and joining two islands costs the smaller of them.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::joined_tile::NO_ISLAND;
use super::parts::{LinkEnd, RegionRef};
use super::snapshot::Graph;

/// Hands out island numbers.
#[derive(Default)]
pub(super) struct Islands {
    highest: u32,
    unused: Vec<u32>,
    /// How many regions all floods so far have stepped from.
    #[cfg(test)]
    pub steps: usize,
}

#[derive(Default)]
struct Flood {
    /// The flood that this one has merged into, or its own index.
    leader: usize,
    regions: Vec<RegionRef>,
    frontier: VecDeque<RegionRef>,
    /// The islands that its first regions were on before the change.
    old_islands: Vec<u32>,
}

#[derive(Default)]
struct Floods {
    all: Vec<Flood>,
    owners: FxHashMap<RegionRef, usize>,
}

impl Graph {
    /// The regions that are on one island with this one, and next to it.
    pub(super) fn neighbours(&self, region: RegionRef) -> impl Iterator<Item = RegionRef> {
        let tile = self.tile(region.slot);
        let links = tile.region_links(region.index).iter().filter(|end| end.is_unconditional());
        let walks = tile.region_portals(region.index).iter().map(|portal| portal.next);
        walks.chain(links.map(|end| self.region(end.places[1].polygon)))
    }

    /// Adds 1 or -1 to the exits and entries of the islands at both ends of a link, unless they are the same.
    pub(super) fn count_link(&mut self, end: &LinkEnd, change: i32) {
        let [here, there] = end.places.map(|place| self.island_of(self.region(place.polygon)));
        for (is_way, from, to) in [(end.departs, here, there), (end.arrives, there, here)] {
            if is_way && from != to {
                let exits: &mut u32 = &mut self.islands[from].exits;
                *exits = exits.wrapping_add_signed(change);
                let entries: &mut u32 = &mut self.islands[to].entries;
                *entries = entries.wrapping_add_signed(change);
            }
        }
    }
}

impl Floods {
    fn leader(&self, mut flood: usize) -> usize {
        while self.all[flood].leader != flood {
            flood = self.all[flood].leader;
        }
        flood
    }

    /// Spreads a flood from one of its regions.
    fn spread(&mut self, graph: &Graph, flood: usize, region: RegionRef) {
        for next in graph.neighbours(region) {
            let own: usize = self.leader(flood);
            match self.owners.get(&next).map(|&owner| self.leader(owner)) {
                None => {
                    self.owners.insert(next, own);
                    self.all[own].regions.push(next);
                    self.all[own].frontier.push_back(next);
                }
                Some(other) if other != own => self.merge(own, other),
                Some(_) => {}
            }
        }
    }

    fn merge(&mut self, first: usize, second: usize) {
        let first_is_larger: bool = self.all[first].regions.len() >= self.all[second].regions.len();
        let (kept, gone) = if first_is_larger { (first, second) } else { (second, first) };
        let gone: Flood = std::mem::replace(&mut self.all[gone], Flood { leader: kept, ..Flood::default() });
        let kept: &mut Flood = &mut self.all[kept];
        kept.regions.extend(gone.regions);
        kept.frontier.extend(gone.frontier);
        kept.old_islands.extend(gone.old_islands);
        kept.old_islands.sort_unstable();
        kept.old_islands.dedup();
    }

    /// Keeps the floods that are running and share an old island with another that is.
    fn keep_undecided(&self, floods: &mut Vec<usize>, sharers: &mut FxHashMap<u32, usize>) {
        floods.retain(|&flood| !self.all[flood].frontier.is_empty());
        sharers.clear();
        for &island in floods.iter().flat_map(|&flood| &self.all[flood].old_islands) {
            *sharers.entry(island).or_default() += 1;
        }
        floods.retain(|&flood| self.all[flood].old_islands.iter().any(|island| sharers[island] > 1));
    }
}

impl Islands {
    /// `changed` holds every region that is new, or has gained or lost a connection. Repeats are allowed.
    pub fn update(&mut self, graph: &mut Graph, changed: &[RegionRef]) {
        let mut floods = Floods::default();
        let mut starts: Vec<RegionRef> = Vec::new();
        for &region in changed {
            floods.owners.entry(region).or_insert_with(|| {
                let old_islands = Some(graph.island_of(region)).filter(|&old| old != NO_ISLAND).into_iter().collect();
                floods.all.push(Flood { leader: starts.len(), regions: vec![region], old_islands, ..Flood::default() });
                starts.push(region);
                starts.len() - 1
            });
        }
        // This crosses every new connection, so floods that meet later were on one island before.
        starts.iter().enumerate().for_each(|(flood, &region)| floods.spread(graph, flood, region));
        let (mut running, mut sharers) = ((0..starts.len()).collect::<Vec<usize>>(), FxHashMap::default());
        while !running.is_empty() {
            floods.keep_undecided(&mut running, &mut sharers);
            for &flood in &running {
                if let Some(region) = floods.all[flood].frontier.pop_front() {
                    self.note_step();
                    floods.spread(graph, flood, region);
                }
            }
        }
        // A flood that has ended is a whole island. It gives up its old numbers, which a running flood may need.
        let (ended, running): (Vec<Flood>, Vec<Flood>) = floods
            .all
            .into_iter()
            .filter(|flood| !flood.regions.is_empty())
            .partition(|flood| flood.frontier.is_empty());
        for flood in ended {
            let island: u32 = self.unused.pop().unwrap_or_else(|| {
                self.highest += 1;
                self.highest
            });
            flood.regions.into_iter().for_each(|region| self.assign(graph, region, island));
        }
        running.into_iter().for_each(|flood| self.unite(graph, flood));
    }

    /// Gives everything that a flood is connected to the number of its largest old island.
    fn unite(&mut self, graph: &mut Graph, flood: Flood) {
        let largest = flood.old_islands.iter().max_by_key(|&&island| graph.islands[island].region_count);
        let island: u32 = *largest.expect("a flood that is still running has left the new regions");
        let mut waiting: Vec<RegionRef> = flood.regions;
        while let Some(region) = waiting.pop() {
            if graph.island_of(region) != island {
                self.note_step();
                self.assign(graph, region, island);
                waiting.extend(graph.neighbours(region));
            }
        }
    }

    pub fn assign(&mut self, graph: &mut Graph, region: RegionRef, island: u32) {
        let old: u32 = graph.island_of(region);
        let links: Vec<LinkEnd> = graph.tile(region.slot).region_links(region.index).to_vec();
        links.iter().for_each(|end| graph.count_link(end, -1));
        graph.edit_tile(region.slot, |tile| Arc::make_mut(&mut tile.islands)[usize::from(region.index)] = island);
        links.iter().for_each(|end| graph.count_link(end, 1));
        if island != NO_ISLAND {
            graph.islands[island].region_count += 1;
        }
        if old != NO_ISLAND {
            graph.islands[old].region_count -= 1;
            if graph.islands[old].region_count == 0 {
                self.unused.push(old);
            }
        }
    }

    pub fn memory_bytes(&self, graph: &Graph) -> usize {
        graph.islands.memory_bytes(self.highest as usize) + self.unused.capacity() * size_of::<u32>()
    }

    fn note_step(&mut self) {
        #[cfg(test)]
        {
            self.steps += 1;
        }
    }
}
