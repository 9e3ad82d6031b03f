//! Off-mesh links: doors, jumps and ladders that join two places of a navmesh.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::bridge::RecastLink;
use super::position::checked_position;
use super::settings::BakeSettings;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{Grid, RecastPoint, Tile, table_bytes};

/// Off-mesh links that start or end in one tile.
pub(crate) const MAX_LINKS_PER_TILE: usize = 4096;
/// Stands where a link's id could.
pub(crate) const NO_LINK: u32 = u32::MAX;

/// How an off-mesh link may be used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How far from each end, in plan, the navmesh may be. `None` suits each agent.
    pub radius: Option<f32>,
    /// Bit n keeps agent n from using the link.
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

struct Link {
    ends: [RecastPoint; 2],
    tiles: [Tile; 2],
    options: LinkOptions,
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

    /// Gives the tiles that change.
    pub fn add(&mut self, id: u32, [start, end]: [[f32; 3]; 2], options: &LinkOptions) -> Result<[Tile; 2]> {
        let ends = [checked_position(self.grid, start, "start")?, checked_position(self.grid, end, "end")?];
        self.check_options(options)?;
        if id == NO_LINK {
            return Err(Error::invalid(format!("a link's id cannot be {NO_LINK}, which stands for no link")));
        }
        if self.by_id.contains_key(&id) {
            return Err(Error::new(ErrorKind::AlreadyExists, format!("there is already a link with id {id}")));
        }
        let tiles @ [first, second] = ends.map(|end| self.owner(end));
        if first.distance_squared(second) > 2 {
            return Err(Error::limit(format!(
                "link {id} goes from tile ({}, {}) to tile ({}, {}), but Detour joins only tiles that touch",
                first.x, first.y, second.x, second.y
            )));
        }
        if let Some(Tile { x, y }) = tiles.into_iter().find(|&tile| self.ids_in(tile).count() >= MAX_LINKS_PER_TILE) {
            return Err(Error::limit(format!("tile ({x}, {y}) is at the limit of {MAX_LINKS_PER_TILE} links")));
        }
        self.by_tile.extend(tiles.map(|tile| (tile, id)));
        self.by_id.insert(id, Link { ends, tiles, options: options.clone() });
        Ok(tiles)
    }

    /// Gives the tiles that change.
    pub fn remove(&mut self, id: u32) -> Result<[Tile; 2]> {
        let missing = || Error::new(ErrorKind::NotFound, format!("there is no link with id {id}"));
        let Link { tiles, .. } = self.by_id.remove(&id).ok_or_else(missing)?;
        for tile in tiles {
            self.by_tile.remove(&(tile, id));
        }
        Ok(tiles)
    }

    /// One agent's links in a tile, by id.
    pub fn for_bake(&self, tile: Tile, agent: u32, settings: &BakeSettings) -> Vec<RecastLink> {
        let links = self.ids_in(tile).map(|id| (id, &self.by_id[&id]));
        let usable = links.filter(|(_, link)| link.options.excluded_agents >> agent & 1 == 0);
        usable
            .map(|(id, Link { ends, options, .. })| RecastLink {
                ends: ends.map(|end| end.0),
                radius: options.radius.map_or(settings.reach(), |radius| self.grid.length_to_recast(radius)),
                id,
                area: options.area.into(),
                two_way: (!options.one_way).into(),
            })
            .collect()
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
