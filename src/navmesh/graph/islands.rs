//! Keeps every region's island true as tiles and links change.
//!
//! Tiles lie in squares of 4 x 4, those in squares of 4 x 4 squares, and so on. A *part* of a square is a set of its
//! children's parts that are joined within it, and a tile's parts are its regions. A part that nothing leads out of is
//! an island. An edit works out the squares above it again, until one comes out as it was. So even a gate between two
//! halves of a world costs only the logarithm of the world's size.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parts::RegionRef;
use super::snapshot::Graph;
use crate::tiles::{Tile, table_bytes};

/// Added to a tile's coordinates. It keeps the origin well inside a square of every size, so a small world needs few.
const BIAS: u32 = 0x6666_6666;
const NONE: u32 = u32::MAX;

/// A set of regions in which each can be reached from every other, while no area is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Island {
    is_region: bool,
    name: [u32; 2],
    /// Whether a link leads from it to another island. Such a link is one-way, or is not for every agent.
    pub has_exit: bool,
    /// Whether one leads to it from another.
    pub has_entry: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Part {
    /// The number of the square above, and this one's part in that. They are `NONE` for an island.
    above: [u32; 2],
    /// Whether the part above is an island.
    is_under_island: bool,
    /// Whether a link is known to lead out of its island from here, and whether one is known to lead in.
    crossings: [bool; 2],
}

impl Part {
    pub const ALONE: Self = Self { above: [NONE; 2], is_under_island: false, crossings: [false; 2] };
}

/// A portal or a link between two parts of one level. Both parts list it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    from: u32,
    /// A slot or a square's number, and a part of that.
    to: [u32; 2],
    /// `None` if it makes one island of two. Otherwise, whether it leads out, and whether in.
    ways: Option<[bool; 2]>,
    /// As a link's.
    excluded_agents: u32,
}

/// A link that leads from a part of a square to another island.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exit {
    from: u32,
    /// A square's number, and a part of that.
    to: [u32; 2],
    excluded_agents: u32,
}

/// Level 0 is the tiles'.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Position {
    level: u32,
    at: [u32; 2],
}

impl Position {
    fn above(self) -> Self {
        Self { level: self.level + 1, at: self.at.map(|coordinate| coordinate / 4) }
    }

    fn below(self) -> impl Iterator<Item = Self> {
        let [x, y] = self.at.map(|coordinate| 4 * coordinate);
        (0..16).map(move |index| Self { level: self.level - 1, at: [x + index % 4, y + index / 4] })
    }
}

#[derive(Default)]
struct Square {
    position: Position,
    /// Those to other squares, and the links of which it is not yet known whether they stay on one island.
    edges: Vec<Edge>,
}

/// What a square is worked out from.
#[derive(Default)]
struct Children {
    /// The slot or the number of each, and the count of the parts of those before it.
    list: Vec<(u32, usize)>,
    part_count: usize,
    /// With `from` counted over all of them.
    edges: Vec<Edge>,
}

/// What it takes to change the islands. Queries need only the parts, which are in the graph.
#[derive(Default)]
pub(super) struct Islands {
    numbers: FxHashMap<Position, u32>,
    squares: Vec<Square>,
    unused: Vec<u32>,
    /// How many edges all updates so far have looked at.
    #[cfg(test)]
    pub steps: usize,
}

impl Graph {
    #[inline]
    pub fn island_of(&self, region: RegionRef) -> Island {
        let part: Part = self.tile(region.slot).islands[usize::from(region.index)];
        self.island_above(part, [region.slot, region.index.into()], true)
    }

    /// The two islands of each of a square's exits, and the number of its list of excluded agents.
    pub(super) fn island_links(&self, square: u32) -> impl Iterator<Item = ([Island; 2], u32)> {
        let island = |name: [u32; 2]| self.island_above(self.squares[name[0]][name[1] as usize], name, false);
        self.exits[square].iter().map(move |exit| ([[square, exit.from], exit.to].map(island), exit.excluded_agents))
    }

    #[inline]
    fn island_above(&self, mut part: Part, mut name: [u32; 2], mut is_region: bool) -> Island {
        while part.above[0] != NONE {
            (name, is_region) = (part.above, false);
            part = self.squares[name[0]][name[1] as usize];
        }
        Island { is_region, name, has_exit: part.crossings[0], has_entry: part.crossings[1] }
    }

    fn parts(&self, level: u32, owner: u32) -> &[Part] {
        if level == 0 { &self.tile(owner).islands } else { &self.squares[owner] }
    }

    fn set_parts(&mut self, level: u32, owner: u32, parts: Arc<[Part]>) {
        if level == 0 { self.edit_tile(owner, |tile| tile.islands = parts) } else { self.squares[owner] = parts }
    }
}

impl Islands {
    /// `changed` holds every tile that has come or gone, or has gained or lost a connection. Repeats are allowed.
    pub fn update(&mut self, graph: &mut Graph, changed: &[Tile]) {
        let position = |tile: &Tile| Position { level: 0, at: [tile.x, tile.y].map(|at| BIAS.wrapping_add_signed(at)) };
        let mut changed: Vec<Position> = changed.iter().map(position).collect();
        while changed.first().is_some_and(|first| first.level < 16) {
            changed.iter_mut().for_each(|position| *position = position.above());
            changed.sort_unstable();
            changed.dedup();
            changed = self.update_level(graph, &changed);
        }
    }

    /// Every square's number is below this.
    pub fn square_count(&self) -> u32 {
        self.squares.len() as u32
    }

    pub fn memory_bytes(&self, graph: &Graph) -> usize {
        let lists = (0..).zip(&self.squares).map(|(number, square)| {
            size_of_val(&*square.edges) + size_of_val(&*graph.squares[number]) + size_of_val(&*graph.exits[number])
        });
        lists.sum::<usize>()
            + self.squares.capacity() * size_of::<Square>()
            + graph.squares.memory_bytes(self.squares.len())
            + graph.exits.memory_bytes(self.squares.len())
            + table_bytes::<(Position, u32)>(self.numbers.capacity())
    }

    /// Works out some squares of one level again, and gives those of that level that came out otherwise.
    fn update_level(&mut self, graph: &mut Graph, positions: &[Position]) -> Vec<Position> {
        let (mut changed, mut told) = (Vec::<Position>::new(), Vec::<[u32; 2]>::new());
        let mut squares: Vec<(u32, Children)> = Vec::with_capacity(positions.len());
        for &position in positions {
            let (number, children) = (self.number_of(graph, position), self.children(graph, position));
            let count: usize = find_parts(graph, position.level - 1, number, &children, &mut told);
            if count != graph.squares[number].len() {
                graph.squares[number] = vec![Part::ALONE; count].into();
                changed.push(position);
            }
            squares.push((number, children));
        }
        // Their neighbours' edges name parts that may have other numbers now.
        for [owner, part] in told {
            let number: u32 = graph.parts(positions[0].level - 1, owner)[part as usize].above[0];
            if squares.iter().all(|&(known, _)| known != number) {
                squares.push((number, self.children(graph, self.squares[number as usize].position)));
            }
        }
        for (number, children) in squares {
            let position: Position = self.squares[number as usize].position;
            changed.extend(self.find_edges(graph, number, &children).then_some(position));
            if children.part_count == 0 {
                self.numbers.remove(&position);
                self.unused.push(number);
            }
        }
        changed
    }

    fn number_of(&mut self, graph: &mut Graph, position: Position) -> u32 {
        *self.numbers.entry(position).or_insert_with(|| {
            let number: u32 = self.unused.pop().unwrap_or(self.squares.len() as u32);
            self.squares.resize_with(self.squares.len().max(number as usize + 1), Square::default);
            self.squares[number as usize].position = position;
            (graph.squares[number], graph.exits[number]) = Default::default();
            number
        })
    }

    fn children(&mut self, graph: &Graph, position: Position) -> Children {
        let mut children = Children { list: Vec::with_capacity(16), part_count: 0, edges: Vec::with_capacity(128) };
        for Position { level, at } in position.below() {
            let [x, y] = at.map(|at| at.wrapping_sub(BIAS).cast_signed());
            let first = children.part_count as u32;
            let owner: u32 = if level == 0 {
                let Some((slot, tile)) = graph.find(Tile { x, y }) else { continue };
                let edge = |from: u16, to: RegionRef, ways, excluded_agents| Edge {
                    from: first + u32::from(from),
                    to: [to.slot, to.index.into()],
                    ways,
                    excluded_agents,
                };
                children.edges.extend(tile.portals.iter().map(|portal| edge(portal.from, portal.next, None, 0)));
                children.edges.extend(tile.links.iter().map(|end| {
                    let [here, there] = end.places.map(|place| graph.region(place.polygon));
                    edge(
                        here.index,
                        there,
                        (!end.is_unconditional()).then_some([end.departs, end.arrives]),
                        end.excluded_agents,
                    )
                }));
                slot
            } else {
                let Some(&number) = self.numbers.get(&Position { level, at }) else { continue };
                let edges = self.squares[number as usize].edges.iter();
                children.edges.extend(edges.map(|edge| Edge { from: first + edge.from, ..*edge }));
                number
            };
            children.list.push((owner, children.part_count));
            children.part_count += graph.parts(level, owner).len();
        }
        #[cfg(test)]
        {
            self.steps += children.edges.len();
        }
        children
    }

    /// Gives whether the square's edges or crossings have changed.
    fn find_edges(&mut self, graph: &mut Graph, number: u32, children: &Children) -> bool {
        let square: &mut Square = &mut self.squares[number as usize];
        let level: u32 = square.position.level - 1;
        let below: Vec<Part> =
            children.list.iter().flat_map(|&(owner, _)| graph.parts(level, owner)).copied().collect();
        let mut parts: Vec<Part> =
            graph.squares[number].iter().map(|&part| Part { crossings: [false; 2], ..part }).collect();
        let mut note = |part: u32, ways: [bool; 2]| {
            parts[part as usize].crossings.iter_mut().zip(ways).for_each(|(crossing, way)| *crossing |= way);
        };
        below.iter().filter(|part| part.above[0] != NONE).for_each(|part| note(part.above[1], part.crossings));
        let (mut edges, mut exits) = (Vec::<Edge>::new(), Vec::<Exit>::new());
        for &Edge { from, to, ways, excluded_agents } in &children.edges {
            let (here, there) = (below[from as usize], graph.parts(level, to[0])[to[1] as usize]);
            match ways {
                _ if here.above == there.above => {}
                Some(ways) if here.is_under_island || there.is_under_island => {
                    note(here.above[1], ways);
                    exits.extend(ways[0].then_some(Exit { from: here.above[1], to: there.above, excluded_agents }));
                }
                _ => edges.push(Edge { from: here.above[1], to: there.above, ways, excluded_agents }),
            }
        }
        exits.sort_unstable();
        exits.dedup();
        if *exits != *graph.exits[number] {
            graph.exits[number] = exits.into();
        }
        edges.sort_unstable();
        edges.dedup();
        let has_changed: bool = edges != square.edges || *parts != *graph.squares[number];
        if has_changed {
            (square.edges, graph.squares[number]) = (edges, parts.into());
        }
        has_changed
    }
}

/// Joins the parts of a square's children, which are of `level`, and gives how many parts the square then has. Where a
/// child's part now lies otherwise, what its edges lead to is added to `told`.
fn find_parts(graph: &mut Graph, level: u32, number: u32, children: &Children, told: &mut Vec<[u32; 2]>) -> usize {
    // Each points to an earlier one that it is joined to, or to itself.
    let mut leaders: Vec<usize> = (0..children.part_count).collect();
    let leader_of = |leaders: &mut [usize], mut part: usize| {
        while leaders[part] != part {
            (leaders[part], part) = (leaders[leaders[part]], leaders[part]);
        }
        part
    };
    let (mut has_edge, mut leaves) = (vec![false; children.part_count], Vec::<usize>::new());
    for &Edge { from, to, ways, .. } in &children.edges {
        has_edge[from as usize] = true;
        match children.list.iter().find(|&&(owner, _)| owner == to[0]) {
            _ if ways.is_some() => {}
            Some(&(_, first)) => {
                let [here, there] = [from as usize, first + to[1] as usize].map(|part| leader_of(&mut leaders, part));
                leaders[here.max(there)] = here.min(there);
            }
            None => leaves.push(from as usize),
        }
    }
    let (mut parts, mut count) = (vec![Part::ALONE; children.part_count], 0);
    for part in (0..children.part_count).filter(|&part| has_edge[part]) {
        let leader: usize = leader_of(&mut leaders, part);
        parts[part].above = if leader == part { [number, count] } else { parts[leader].above };
        count += u32::from(leader == part);
    }
    let mut is_island: Vec<bool> = vec![true; count as usize];
    leaves.into_iter().for_each(|part| is_island[parts[part].above[1] as usize] = false);
    for &(owner, first) in &children.list {
        let old: &[Part] = graph.parts(level, owner);
        let new: &mut [Part] = &mut parts[first..first + old.len()];
        for (new, old) in new.iter_mut().zip(old) {
            new.is_under_island = is_island.get(new.above[1] as usize) == Some(&true);
            new.crossings = old.crossings;
        }
        if new != old {
            let own = children.edges.iter().filter(|edge| (first..first + old.len()).contains(&(edge.from as usize)));
            told.extend(own.map(|edge| edge.to));
            graph.set_parts(level, owner, (&*new).into());
        }
    }
    count as usize
}
