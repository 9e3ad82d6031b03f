//! For tests: checks a graph's islands against a flood from nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::Island;
use super::snapshot::BLOCK_SLOTS;
use super::{Graph, Navmesh, RegionRef};

/// The regions that all updates of the islands have visited.
pub fn island_steps(navmesh: &Navmesh) -> usize {
    navmesh.editor.lock().unwrap().islands.steps
}

/// Gives how many islands there are.
pub fn check_islands(graph: &Graph) -> usize {
    let slots =
        graph.blocks.values().flat_map(|&first| first..first + BLOCK_SLOTS).filter(|&slot| graph.slots[slot].is_some());
    let regions =
        slots.flat_map(|slot| (0..graph.tile(slot).baked.region_count()).map(move |index| RegionRef { slot, index }));
    let (mut seen, mut islands) = (FxHashSet::default(), FxHashMap::<u32, Island>::default());
    for first in regions {
        let (number, mut waiting) = (graph.island_of(first), Vec::from_iter(seen.insert(first).then_some(first)));
        assert!(
            waiting.is_empty() || islands.insert(number, Island::default()).is_none(),
            "two islands have one number"
        );
        while let Some(region) = waiting.pop() {
            assert_eq!(graph.island_of(region), number);
            let island = islands.get_mut(&number).unwrap();
            island.region_count += 1;
            for end in graph.tile(region.slot).region_links(region.index) {
                let is_crossing = graph.island_of(graph.region(end.places[1].polygon)) != number;
                island.exits += u32::from(is_crossing && end.departs);
                island.entries += u32::from(is_crossing && end.arrives);
            }
            waiting.extend(graph.neighbours(region).filter(|&next| seen.insert(next)));
        }
    }
    islands.iter().for_each(|(&number, &island)| assert_eq!(graph.island(number), island));
    islands.len()
}
