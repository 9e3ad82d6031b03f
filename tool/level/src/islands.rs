//! Sorts a navmesh's triangles into the parts that an agent can walk about in without a link.
//!
//! Triangles of one tile that share an edge form a patch. Whether two patches near each other are joined is the navigator's
//! to say, so the islands are those that its paths keep to.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use underfoot::{AgentOptions, Navigator, NavmeshTriangle, PathOptions, Result, Tile};

use crate::level::Level;
use crate::ranking;

/// Each tile looks at itself and at the two before it, which covers every seam.
const NEIGHBOURS: [[i32; 2]; 3] = [[0, 0], [-1, 0], [0, -1]];

pub struct Island {
    pub triangles: Vec<NavmeshTriangle>,
    pub area: f64,
    /// The middle of its largest triangle.
    pub position: [f32; 3],
    /// Whether links lead here from the main island, and whether they lead back. `None` if the search ran out
    /// of nodes before it could tell.
    pub from_main: Option<bool>,
    pub to_main: Option<bool>,
}

/// In plan.
pub fn area_of(triangle: &NavmeshTriangle, up: Vec3) -> f64 {
    let [a, b, c] = triangle.corners.map(Vec3::from);
    f64::from((b - a).cross(c - a).dot(up).abs()) / 2.0
}

/// Red, green and blue in sRGB. The main island alone is blue, and none is red.
pub fn island_colour(rank: usize) -> [u8; 3] {
    const OTHERS: [[u8; 3]; 6] =
        [[245, 160, 30], [80, 190, 80], [175, 100, 220], [235, 220, 60], [245, 130, 190], [150, 105, 60]];
    rank.checked_sub(1).map_or([40, 140, 235], |other| OTHERS[other % OTHERS.len()])
}

/// Disjoint sets of indices.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.leader(first), self.leader(second));
        self.0[first.max(second)] = first.min(second);
    }

    /// Makes an island of each set's triangles.
    fn gather<'a>(mut self, members: impl Iterator<Item = &'a [NavmeshTriangle]>, up: Vec3) -> Vec<Island> {
        let mut lists: BTreeMap<usize, Vec<NavmeshTriangle>> = BTreeMap::new();
        members.enumerate().for_each(|(index, list)| lists.entry(self.leader(index)).or_default().extend(list));
        lists.into_values().map(|triangles| Island::new(triangles, up)).collect()
    }
}

impl Island {
    fn new(triangles: Vec<NavmeshTriangle>, up: Vec3) -> Self {
        let area = |triangle: &NavmeshTriangle| area_of(triangle, up);
        let largest = triangles.iter().max_by(|a, b| area(a).total_cmp(&area(b))).expect("a set has a member");
        let position: [f32; 3] = (largest.corners.map(Vec3::from).iter().sum::<Vec3>() / 3.0).into();
        Self { area: triangles.iter().map(area).sum(), position, triangles, from_main: Some(true), to_main: Some(true) }
    }
}

fn patches_of(tile: &[NavmeshTriangle], up: Vec3) -> Vec<Island> {
    let (mut sets, mut owners) = (Sets::new(tile.len()), HashMap::new());
    for (index, triangle) in tile.iter().enumerate() {
        let [a, b, c] = triangle.corners.map(|corner| corner.map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            sets.join(index, *owners.entry([from.min(to), from.max(to)]).or_insert(index));
        }
    }
    sets.gather(tile.chunks(1), up)
}

/// An agent's islands, those that matter most first. The first is the main one, and is that of `entry` if there is such a
/// place on the navmesh. If there are links, they must all have its `jump_area`, and no ground may.
pub fn find_islands(
    level: &Level,
    navigator: &Navigator,
    agent: u32,
    options: &AgentOptions,
    entry: Option<[f32; 3]>,
) -> Result<Vec<Island>> {
    let (up, mut triangles): (Vec3, Vec<NavmeshTriangle>) = (level.up(), Vec::new());
    navigator.for_each_triangle(agent, None, |triangle| triangles.push(triangle))?;
    let (with_links, mut on_foot) = (PathOptions::default(), PathOptions::default());
    on_foot.excluded_areas = u64::from(!navigator.list_links(agent)?.is_empty()) << options.jump_area;
    let reaches = |from, to, options| navigator.is_reachable(agent, from, to, options).ok();
    // A search that runs out of nodes was not between patches that touch.
    let are_joined = |a: &Island, b: &Island| reaches(a.position, b.position, &on_foot) == Some(true);

    let patches: Vec<Island> =
        triangles.chunk_by(|a, b| a.tile == b.tile).flat_map(|tile| patches_of(tile, up)).collect();
    let (mut sets, mut by_tile) = (Sets::new(patches.len()), HashMap::<Tile, Vec<usize>>::new());
    for (index, patch) in patches.iter().enumerate() {
        let tile: Tile = patch.triangles[0].tile;
        let near = NEIGHBOURS.iter().filter_map(|[x, y]| by_tile.get(&Tile { x: tile.x + x, y: tile.y + y }));
        for &other in near.flatten() {
            if sets.leader(other) != sets.leader(index) && are_joined(patch, &patches[other]) {
                sets.join(index, other);
            }
        }
        by_tile.entry(tile).or_default().push(index);
    }

    let weighed = |island: Island| {
        let has_entry: bool = entry.is_some_and(|entry| reaches(island.position, entry, &on_foot) == Some(true));
        Ok((if has_entry { f64::INFINITY } else { ranking::weight(level, &island, options.height)? }, island))
    };
    let islands: Vec<Island> = sets.gather(patches.iter().map(|patch| patch.triangles.as_slice()), up);
    let mut islands: Vec<(f64, Island)> = islands.into_iter().map(weighed).collect::<Result<_>>()?;
    islands.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut islands: Vec<Island> = islands.into_iter().map(|(_, island)| island).collect();
    if let Some((main, others)) = islands.split_first_mut() {
        for island in others {
            island.from_main = reaches(main.position, island.position, &with_links);
            island.to_main = reaches(island.position, main.position, &with_links);
        }
    }
    Ok(islands)
}
