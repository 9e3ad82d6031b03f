//! Lists of a navmesh's links and islands, for a host to draw or to check.

use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Island, LinkEnd, LinkKey, PolygonRef};
use super::links::Link;
use super::set::NavmeshSet;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::tiles::{Grid, RecastPoint};
use crate::util::intact;
use crate::util::maths::SameBits;

/// An off-mesh link of the host's, or a drop or a jump. Positions are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshLink {
    /// The host's id, or [`DROP_LINK`](super::DROP_LINK) or [`JUMP_LINK`](super::JUMP_LINK).
    pub id: u32,
    /// The segment that it leads from. Both points are the same for a link with no width.
    pub start: [[f32; 3]; 2],
    /// The segment that it leads to. Each point is opposite the same one of `start`.
    pub end: [[f32; 3]; 2],
    /// Its own cost, if it has one.
    pub cost: Option<f32>,
    /// For costs and filters.
    pub area: u8,
    /// Whether it leads only from its start to its end.
    pub one_way: bool,
    /// Whether both ends have navmesh, and it does not exclude the agent.
    pub joined: bool,
    /// Whether it is switched on.
    pub enabled: bool,
}

/// A part of a navmesh in which every place leads to every other: on foot, or by links that any agent may take both ways.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshIsland {
    /// A point that is well inside it, in world space.
    pub position: [f32; 3],
    /// The low corner of the box round it.
    pub min: [f32; 3],
    /// The high corner.
    pub max: [f32; 3],
    /// Its size in plan, in square world units.
    pub surface: f32,
    /// How many polygons it has.
    pub polygons: u32,
    /// Whether a link leads from it to another island.
    pub has_exit: bool,
    /// Whether one leads to it from another.
    pub has_entry: bool,
}

impl NavmeshSet {
    /// The host's links as they were given, by id. Then an agent's drops and jumps, where they meet its navmesh.
    pub fn list_links(&self, agent: u32) -> Result<Vec<NavmeshLink>> {
        let (size, grid) = (self.agent(agent)?, self.grid());
        let links = intact(self.links.lock())?;
        let graph = size.navmesh.graph()?;
        let mut listed: Vec<NavmeshLink> = Vec::new();
        for (id, link) in links.iter() {
            let [ends, other_ends] = link.ends_in(grid, graph.tolerances.origin);
            let &Link { cost, area, is_one_way: one_way, is_enabled: enabled, .. } = link;
            let [start, end] = [0, 1].map(|end| [ends[end], other_ends[end]].map(|point| grid.to_world(point)));
            let is_placed: bool = size.navmesh.link_positions(id)?.iter().all(Option::is_some);
            let joined: bool = is_placed && !link.excluded_agents.contains(&agent);
            listed.push(NavmeshLink { id, start, end, cost, area, one_way, joined, enabled });
        }
        drop(links);
        listed.sort_unstable_by_key(|link| link.id);
        let ends = polygons(&graph, agent).flat_map(|polygon| graph.tile(polygon.slot).links(polygon.index));
        let mut starts: Vec<&LinkEnd> =
            ends.filter(|end| end.is_start && matches!(end.key, LinkKey::Baked(..))).collect();
        starts.sort_unstable_by_key(|start| (start.key, start.stretch));
        for run in starts.chunk_by(|first, next| first.key == next.key && next.stretch - first.stretch == 1) {
            let sides: [LinkEnd; 2] = [run[0].at(0.0), run[run.len() - 1].at(1.0)];
            let [start, end] = [0, 1].map(|end| sides.map(|side| grid.to_world(graph.position(side.places[end]))));
            let LinkEnd { id, area, arrives, .. } = sides[0];
            listed.push(NavmeshLink {
                id,
                start,
                end,
                cost: None,
                area,
                one_way: !arrives,
                joined: true,
                enabled: true,
            });
        }
        self.for_each_deck(agent, &graph, |deck, own, pose| {
            let to_world = |side: [[f32; 3]; 2]| side.map(|point| pose.to_world(point));
            let carry =
                |link: NavmeshLink| NavmeshLink { start: to_world(link.start), end: to_world(link.end), ..link };
            deck.list_links(own).map(|links| listed.extend(links.into_iter().map(carry)))
        })?;
        Ok(listed)
    }

    /// The islands of an agent's navmesh, the largest first.
    pub fn list_islands(&self, agent: u32) -> Result<Vec<NavmeshIsland>> {
        let graph = self.agent(agent)?.navmesh.graph()?;
        let (mut numbers, mut tallies) = (FxHashMap::<Island, usize>::default(), Vec::<Tally>::new());
        for polygon in polygons(&graph, agent) {
            let island: Island = graph.island_of(graph.region(polygon));
            let number: usize = *numbers.entry(island).or_insert(tallies.len());
            tallies.extend((number == tallies.len()).then(|| Tally::new(island)));
            tallies[number].add(graph.triangles(polygon));
        }
        let mut listed: Vec<NavmeshIsland> = tallies.iter().map(|tally| tally.to_world(self.grid())).collect();
        self.for_each_deck(agent, &graph, |deck, own, pose| {
            let carry = |island: NavmeshIsland| {
                let Aabb { min, max } = Aabb { min: island.min.into(), max: island.max.into() }.under(&pose.outwards);
                NavmeshIsland { position: pose.to_world(island.position), min: min.into(), max: max.into(), ..island }
            };
            deck.list_islands(own).map(|islands| listed.extend(islands.into_iter().map(carry)))
        })?;
        listed.sort_by(|first, second| second.surface.total_cmp(&first.surface));
        Ok(listed)
    }
}

/// Those that the entry points lead to, in an order that depends on the tiles' positions alone.
fn polygons(graph: &Graph, agent: u32) -> impl Iterator<Item = PolygonRef> {
    let slots = graph.blocks_in_order().into_iter().flatten();
    slots
        .flat_map(|slot| (0..graph.polygons_in(slot) as u16).map(move |index| PolygonRef { slot, index }))
        .filter(move |&polygon| graph.is_entered(polygon, agent))
}

/// What is known of an island so far, in Recast space.
struct Tally {
    island: Island,
    bounds: [Vec3; 2],
    surface: f64,
    polygons: u32,
    /// The size and the middle of its largest triangle.
    largest: (f32, Vec3),
}

impl Tally {
    fn new(island: Island) -> Self {
        Self { island, bounds: [Vec3::MAX, Vec3::MIN], surface: 0.0, polygons: 0, largest: (-1.0, Vec3::ZERO) }
    }

    fn add(&mut self, polygon: impl Iterator<Item = [Vec3; 3]>) {
        self.polygons += 1;
        for [a, b, c] in polygon {
            let size: f32 = (b - a).xz().perp_dot((c - a).xz()).abs() / 2.0;
            self.bounds = [self.bounds[0].min(a).min(b).min(c), self.bounds[1].max(a).max(b).max(c)];
            self.surface += f64::from(size);
            if size > self.largest.0 {
                self.largest = (size, a + (b - a + (c - a)) / 3.0);
            }
        }
    }

    fn to_world(&self, grid: Grid) -> NavmeshIsland {
        let [low, high, position] = [self.bounds[0], self.bounds[1], self.largest.1]
            .map(|point| Vec3::from(grid.to_world(RecastPoint(point.into()))));
        NavmeshIsland {
            position: position.into(),
            min: low.min(high).into(),
            max: low.max(high).into(),
            surface: (self.surface / f64::from(grid.scale).squared()) as f32,
            polygons: self.polygons,
            has_exit: self.island.has_exit,
            has_entry: self.island.has_entry,
        }
    }
}
