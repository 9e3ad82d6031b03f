//! For tests: checks a graph's islands against a flood from nothing.

use rustc_hash::FxHashSet;

use super::{Graph, Navmesh, RegionRef};

/// The edges that all updates of the islands have looked at.
pub fn island_steps(navmesh: &Navmesh) -> usize {
    navmesh.editor.lock().unwrap().islands.steps
}

/// Gives how many islands there are.
pub fn check_islands(graph: &Graph) -> usize {
    let slots = graph.blocks_in_order().into_iter().flatten().filter(|&slot| graph.slots[slot].is_some());
    let regions =
        slots.flat_map(|slot| (0..graph.tile(slot).baked.region_count()).map(move |index| RegionRef { slot, index }));
    let (mut seen, mut islands) = (FxHashSet::default(), FxHashSet::default());
    for first in regions {
        if !seen.insert(first) {
            continue;
        }
        let (island, mut waiting, mut crossings) = (graph.island_of(first), vec![first], (false, false));
        assert!(islands.insert(island), "two islands have one name");
        while let Some(region) = waiting.pop() {
            assert_eq!(graph.island_of(region), island);
            let tile = graph.tile(region.slot);
            let mut next: Vec<RegionRef> = tile.region_portals(region.index).iter().map(|portal| portal.next).collect();
            for end in tile.region_links(region.index) {
                let there = graph.region(end.places[1].polygon);
                next.extend(end.is_unconditional().then_some(there));
                crossings.0 |= graph.island_of(there) != island && end.departs;
                crossings.1 |= graph.island_of(there) != island && end.arrives;
            }
            waiting.extend(next.into_iter().filter(|&next| seen.insert(next)));
        }
        assert_eq!((island.has_exit, island.has_entry), crossings);
    }
    islands.len()
}
