//! Off-mesh links: doors, jumps and ladders that join two places of a navmesh.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::agent::AgentSettings;
use super::graph;
use super::position::checked_position;
use super::tile::RecastLink;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{Grid, RecastPoint, Tile, table_bytes};

/// Off-mesh links that start or end in one tile.
pub(crate) const MAX_LINKS_PER_TILE: usize = 4096;
/// Stands where a link's id could.
pub(crate) const NO_LINK: u32 = u32::MAX;
/// Stands for a link's id where the agent jumps down from a ledge.
pub const DROP_LINK: u32 = u32::MAX - 1;
/// Stands for a link's id where the agent jumps over a gap.
pub const JUMP_LINK: u32 = u32::MAX - 2;

/// How an off-mesh link may be used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How far from each end, in plan, the navmesh may be. `None` suits each agent.
    pub radius: Option<f32>,
    /// Bit n keeps agent n from using the link. Agents from 32 up may use every link.
    pub excluded_agents: u32,
    /// 1 to 63, for costs and filters.
    pub area: u8,
    /// Whether it leads only from its start to its end.
    pub one_way: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { radius: None, excluded_agents: 0, area: 63, one_way: false }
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
    /// Whether both ends have navmesh, and the agent is not one of `excluded_agents`.
    pub joined: bool,
    /// Whether it is switched on. Paths use a link that is both joined and enabled.
    pub enabled: bool,
}

/// A link as the host gave it.
#[derive(Clone)]
pub(super) struct Link {
    pub ends: [RecastPoint; 2],
    tiles: [Tile; 2],
    pub options: LinkOptions,
    pub is_enabled: bool,
}

impl Link {
    pub fn is_for(&self, agent: u32) -> bool {
        self.options.excluded_agents.unbounded_shr(agent) & 1 == 0
    }

    /// The tiles whose bytes hold the link for a host's own Detour, which joins only tiles that touch.
    pub fn exported_tiles(&self, agent: u32) -> Option<[Tile; 2]> {
        let [first, second] = self.tiles;
        (self.is_enabled && self.is_for(agent) && first.distance_squared(second) <= 2).then_some(self.tiles)
    }

    /// The link for the navmesh that has these settings.
    pub fn for_graph(&self, id: u32, settings: &AgentSettings) -> graph::Link {
        let Self { ends, options, is_enabled, .. } = self;
        let shape = RecastLink {
            ends: ends.map(|end| end.0),
            radius: options.radius.map_or(settings.reach(), |radius| settings.grid.length_to_recast(radius)),
            id,
            area: options.area.into(),
            two_way: (!options.one_way).into(),
        };
        graph::Link { shape, excluded_agents: options.excluded_agents, is_enabled: *is_enabled }
    }
}

pub(super) struct Links {
    grid: Grid,
    by_id: FxHashMap<u32, Link>,
    /// A link is stored in the tile where it starts, but the tile where it ends must keep room to join it.
    by_tile: BTreeSet<(Tile, u32)>,
}

impl Links {
    pub fn new(grid: Grid) -> Self {
        Self { grid, by_id: FxHashMap::default(), by_tile: BTreeSet::new() }
    }

    pub fn add(&mut self, id: u32, [start, end]: [[f32; 3]; 2], options: &LinkOptions) -> Result<()> {
        let ends = [checked_position(self.grid, start, "start")?, checked_position(self.grid, end, "end")?];
        self.add_in_recast_space(id, ends, options)
    }

    pub fn add_in_recast_space(&mut self, id: u32, ends: [RecastPoint; 2], options: &LinkOptions) -> Result<()> {
        self.check_options(options)?;
        if id == NO_LINK {
            return Err(Error::invalid(format!("a link's id cannot be {NO_LINK}, which stands for no link")));
        }
        if self.by_id.contains_key(&id) {
            return Err(Error::new(ErrorKind::AlreadyExists, format!("there is already a link with id {id}")));
        }
        let tiles: [Tile; 2] = ends.map(|end| self.owner(end));
        if let Some(Tile { x, y }) = tiles.into_iter().find(|&tile| self.ids_in(tile).count() >= MAX_LINKS_PER_TILE) {
            return Err(Error::limit(format!("tile ({x}, {y}) is at the limit of {MAX_LINKS_PER_TILE} links")));
        }
        self.by_tile.extend(tiles.map(|tile| (tile, id)));
        self.by_id.insert(id, Link { ends, tiles, options: options.clone(), is_enabled: true });
        Ok(())
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        for tile in self.by_id.remove(&id).ok_or_else(|| missing(id))?.tiles {
            self.by_tile.remove(&(tile, id));
        }
        Ok(())
    }

    pub fn set_enabled(&mut self, id: u32, enabled: bool) -> Result<()> {
        self.by_id.get_mut(&id).ok_or_else(|| missing(id))?.is_enabled = enabled;
        Ok(())
    }

    pub fn get(&self, id: u32) -> Option<&Link> {
        self.by_id.get(&id)
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Link)> {
        self.by_id.iter().map(|(&id, link)| (id, link))
    }

    /// Every link, for the navmesh that has these settings.
    pub fn for_graph(&self, settings: &AgentSettings) -> Vec<(u32, Option<graph::Link>)> {
        self.by_id.iter().map(|(&id, link)| (id, Some(link.for_graph(id, settings)))).collect()
    }

    /// The links that go into the bytes of one agent's tile, by id.
    pub fn for_export(&self, tile: Tile, agent: u32, settings: &AgentSettings) -> Vec<RecastLink> {
        let links = self.ids_in(tile).map(|id| (id, &self.by_id[&id]));
        let exported = links.filter(|(_, link)| link.exported_tiles(agent).is_some());
        exported.map(|(id, link)| link.for_graph(id, settings).shape).collect()
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<(u32, Link)>(self.by_id.capacity()) + self.by_tile.len() * size_of::<(Tile, u32)>() * 3 / 2
    }

    fn check_options(&self, options: &LinkOptions) -> Result<()> {
        if !(1..=63).contains(&options.area) {
            return Err(Error::invalid(format!("the link's area is {}, but must be from 1 to 63", options.area)));
        }
        match options.radius {
            Some(radius) if !(radius > 0.0 && self.grid.length_to_recast(radius).is_finite()) => {
                Err(Error::invalid(format!("the link's radius is {radius}, but must be finite and above 0")))
            }
            _ => Ok(()),
        }
    }

    fn ids_in(&self, tile: Tile) -> impl Iterator<Item = u32> {
        self.by_tile.range((tile, 0)..=(tile, u32::MAX)).map(|&(_, id)| id)
    }

    /// The tile that Detour finds a point in, which goes by the tile's bounds as rounded to f32.
    fn owner(&self, point: RecastPoint) -> Tile {
        let Tile { x, y } = self.grid.tile_at(point);
        let past = |index: i32, coordinate: f32| coordinate >= (f64::from(index + 1) * self.grid.tile_width()) as f32;
        Tile { x: x + i32::from(past(x, point.0[0])), y: y + i32::from(past(y, point.0[2])) }
    }
}

pub(super) fn missing(id: u32) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no link with id {id}"))
}
