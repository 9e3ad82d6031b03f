//! Off-mesh links: doors, jumps and ladders that join two places of a navmesh.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::agent::AgentSettings;
use super::graph;
use super::tile::RecastLink;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{Grid, RecastPoint, Tile, table_bytes};
use crate::util::maths::SameBits;

/// Off-mesh links that start or end in one tile.
pub(crate) const MAX_LINKS_PER_TILE: usize = 4096;
/// How wide each end of a link may be in plan, in tiles.
const MAX_WIDTH: f64 = 16.0;
/// In Recast units.
const MAX_COST: f32 = 1e9;
/// Stands where a link's id could.
pub(crate) const NO_LINK: u32 = u32::MAX;
/// Stands for a link's id where the agent jumps down from a ledge.
pub const DROP_LINK: u32 = u32::MAX - 1;
/// Stands for a link's id where the agent jumps over a gap, or up on to a ledge.
pub const JUMP_LINK: u32 = u32::MAX - 2;

/// How an off-mesh link may be used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How far from each end, in plan, the navmesh may be. `None` suits each agent.
    pub radius: Option<f32>,
    /// Bit n keeps agent n from using the link, until that agent is removed.
    /// [`set_link_excluded`](super::NavmeshSet::set_link_excluded) takes any agent.
    pub excluded_agents: u32,
    /// 1 to 63, for costs and filters.
    pub area: u8,
    /// Whether it leads only from its start to its end.
    pub one_way: bool,
    /// What counts in place of its length, in world units, before the cost of its area. It is above 0.
    pub cost: Option<f32>,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { radius: None, excluded_agents: 0, area: 63, one_way: false, cost: None }
    }
}

/// What has become of an off-mesh link on one agent's navmesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkState {
    /// Where its start meets the navmesh, in world space, if it does.
    pub start: Option<[f32; 3]>,
    /// Where its end does.
    pub end: Option<[f32; 3]>,
    /// Whether both ends have navmesh, and it does not exclude the agent.
    pub joined: bool,
    /// Whether it is switched on. Paths use a link that is both joined and enabled.
    pub enabled: bool,
}

/// A link as the host gave it.
#[derive(Clone)]
pub(super) struct Link {
    pub ends: [RecastPoint; 2],
    /// On the other side of a wide link. For any other, they are `ends`.
    pub other_ends: [RecastPoint; 2],
    /// What its points count from.
    pub origin: Tile,
    pub cost: Option<f32>,
    pub radius: Option<f32>,
    pub area: u8,
    pub is_one_way: bool,
    pub is_enabled: bool,
    pub excluded_agents: BTreeSet<u32>,
}

impl Link {
    pub fn new([ends, other_ends]: [[RecastPoint; 2]; 2], options: &LinkOptions) -> Self {
        let &LinkOptions { radius, excluded_agents: mask, area, one_way: is_one_way, cost } = options;
        let excluded_agents: BTreeSet<u32> = (0..u32::BITS).filter(|agent| mask >> agent & 1 != 0).collect();
        let origin: Tile = Tile::FIRST_ORIGIN;
        Self { ends, other_ends, origin, cost, radius, area, is_one_way, is_enabled: true, excluded_agents }
    }

    /// `ends` and `other_ends`, counted from any origin.
    pub fn ends_in(&self, grid: Grid, origin: Tile) -> [[RecastPoint; 2]; 2] {
        let offset = self.origin.corner_in(origin, grid.tile_width());
        [self.ends, self.other_ends].map(|ends| ends.map(|end| end.moved(offset)))
    }

    /// The link for the navmesh that has these settings.
    pub fn for_graph(&self, id: u32, settings: &AgentSettings) -> graph::Link {
        let shape = RecastLink {
            ends: self.ends.map(|end| end.0),
            other_ends: self.other_ends.map(|end| end.0),
            radius: self.radius.map_or(settings.reach(), |radius| settings.grid.length_to_recast(radius)),
            id,
            area: self.area.into(),
            two_way: (!self.is_one_way).into(),
        };
        graph::Link {
            shape,
            cost: self.cost.map(|cost| settings.grid.length_to_recast(cost)),
            origin: self.origin,
            excluded_agents: self.excluded_agents.iter().copied().collect(),
            is_enabled: self.is_enabled,
        }
    }
}

pub(super) struct Links {
    grid: Grid,
    by_id: FxHashMap<u32, Link>,
    /// Each link under the tiles of its ends, for the limit.
    by_tile: BTreeSet<(Tile, u32)>,
    /// Each link under the agents that it excludes.
    by_agent: BTreeSet<(u32, u32)>,
}

impl Links {
    pub fn new(grid: Grid) -> Self {
        Self { grid, by_id: FxHashMap::default(), by_tile: BTreeSet::new(), by_agent: BTreeSet::new() }
    }

    pub fn add(&mut self, id: u32, link: Link) -> Result<()> {
        self.check_options(&link)?;
        if id == NO_LINK {
            return Err(Error::invalid(format!("a link's id cannot be {NO_LINK}, which stands for no link")));
        }
        if self.by_id.contains_key(&id) {
            return Err(Error::new(ErrorKind::AlreadyExists, format!("there is already a link with id {id}")));
        }
        let tiles: [Tile; 2] = link.ends.map(|end| self.grid.tile_at(end, link.origin));
        let count_in = |tile: Tile| self.by_tile.range((tile, 0)..=(tile, u32::MAX)).count();
        if let Some(Tile { x, y }) = tiles.into_iter().find(|&tile| count_in(tile) >= MAX_LINKS_PER_TILE) {
            return Err(Error::limit(format!("tile ({x}, {y}) is at the limit of {MAX_LINKS_PER_TILE} links")));
        }
        self.by_tile.extend(tiles.map(|tile| (tile, id)));
        self.by_agent.extend(link.excluded_agents.iter().map(|&agent| (agent, id)));
        self.by_id.insert(id, link);
        Ok(())
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        let link: Link = self.by_id.remove(&id).ok_or_else(|| missing(id))?;
        link.ends.iter().for_each(|&end| _ = self.by_tile.remove(&(self.grid.tile_at(end, link.origin), id)));
        link.excluded_agents.iter().for_each(|&agent| _ = self.by_agent.remove(&(agent, id)));
        Ok(())
    }

    /// Gives whether that is a change.
    pub fn set_enabled(&mut self, id: u32, enabled: bool) -> Result<bool> {
        let link: &mut Link = self.by_id.get_mut(&id).ok_or_else(|| missing(id))?;
        Ok(std::mem::replace(&mut link.is_enabled, enabled) != enabled)
    }

    /// Gives whether that is a change.
    pub fn set_excluded(&mut self, id: u32, agent: u32, excluded: bool) -> Result<bool> {
        let agents: &mut BTreeSet<u32> = &mut self.by_id.get_mut(&id).ok_or_else(|| missing(id))?.excluded_agents;
        Ok(match excluded {
            true => self.by_agent.insert((agent, id)) & agents.insert(agent),
            false => self.by_agent.remove(&(agent, id)) & agents.remove(&agent),
        })
    }

    /// The ids of the links that exclude an agent.
    pub fn excluding(&self, agent: u32) -> Vec<u32> {
        self.by_agent.range((agent, 0)..=(agent, u32::MAX)).map(|&(_, id)| id).collect()
    }

    pub fn get(&self, id: u32) -> Option<&Link> {
        self.by_id.get(&id)
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Link)> {
        self.by_id.iter().map(|(&id, link)| (id, link))
    }

    /// Every link by rising id, for the navmesh that has these settings.
    pub fn for_graph(&self, settings: &AgentSettings) -> Vec<(u32, Option<graph::Link>)> {
        let mut links: Vec<(u32, Option<graph::Link>)> =
            self.iter().map(|(id, link)| (id, Some(link.for_graph(id, settings)))).collect();
        links.sort_unstable_by_key(|&(id, _)| id);
        links
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<(u32, Link)>(self.by_id.capacity())
            + (self.by_tile.len() + 2 * self.by_agent.len()) * size_of::<(Tile, u32)>() * 3 / 2
    }

    fn check_options(&self, link: &Link) -> Result<()> {
        if !(1..=63).contains(&link.area) {
            return Err(Error::invalid(format!("the link's area is {}, but must be from 1 to 63", link.area)));
        }
        if let Some(cost) = link.cost.filter(|&cost| !(cost > 0.0 && self.grid.length_to_recast(cost) <= MAX_COST)) {
            return Err(Error::invalid(format!(
                "the link's cost is {cost}, but must be above 0, and at most 1e9 after recast_scale"
            )));
        }
        let width = |end: usize| link.ends[end].plan().distance(link.other_ends[end].plan());
        if width(0).fmax(width(1)) > MAX_WIDTH * self.grid.tile_width() {
            return Err(Error::limit(format!("the link is wider than the limit of {MAX_WIDTH} tiles")));
        }
        match link.radius {
            Some(radius) if !(radius > 0.0 && self.grid.length_to_recast(radius).is_finite()) => {
                Err(Error::invalid(format!("the link's radius is {radius}, but must be finite and above 0")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn missing(id: u32) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no link with id {id}"))
}
