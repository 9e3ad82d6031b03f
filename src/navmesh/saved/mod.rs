//! A whole navmesh as saved data, for a server that finds paths and has no geometry.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::agent::AgentOptions;
use super::agent_size::AgentSize;
use super::agents::{MAX_AGENT_SIZES, MAX_AGENTS};
use super::links::{Link, LinkOptions, Links};
use super::set::NavmeshSet;
use super::settings::{NavmeshSettings, PolyRefWidth, QueryLimits};
use super::tile::TileData;
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::saved::{Array, Format, Reader, Writer, as_malformed, require};
use crate::tiles::{Grid, RecastPoint, Tile};
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;
use crate::util::output::Output;
use crate::util::overdraft::{check_memory, fallibly};

const FORMAT: Format = Format { name: "saved navmesh", magic: *b"UFNAVM\r\n", version: 3 };
/// In place of an agent's size: no agent has that number.
const FREE: u8 = u8::MAX;
/// The largest coordinate in world space, times the largest `recast_scale`.
const MAX_LINK_COORDINATE: f32 = 1.001e16;

/// The settings that queries depend on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedSettings {
    is_z_up: u32,
    recast_scale: f32,
    cell_size: f32,
    tile_size: u32,
    border_size: u32,
    cell_height: f32,
    max_search_nodes: u32,
    poly_ref_bits: u32,
}

impl SavedSettings {
    fn read(self, metres_per_unit: f32, chosen: Option<QueryLimits>) -> Result<NavmeshSettings> {
        let Self { recast_scale: scale, cell_size, tile_size, border_size, cell_height, max_search_nodes, .. } = self;
        require(self.is_z_up <= 1 && matches!(self.poly_ref_bits, 32 | 64), "one of its settings means nothing")?;
        let up_axis: UpAxis = if self.is_z_up == 1 { UpAxis::Z } else { UpAxis::Y };
        let poly_ref_width = if self.poly_ref_bits == 64 { PolyRefWidth::Bits64 } else { PolyRefWidth::Bits32 };
        let grid: Grid =
            as_malformed(Grid { up_axis, metres_per_unit, scale, cell_size, tile_size, border_size }.validated())?;
        let limits: QueryLimits = chosen.unwrap_or(QueryLimits { max_search_nodes, poly_ref_width });
        Ok(NavmeshSettings { grid, cell_height, limits })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedLink {
    id: u32,
    /// In Recast space.
    ends: [[f32; 3]; 2],
    /// 0 suits each agent.
    radius: f32,
    excluded_agents: u32,
    area: u8,
    is_one_way: u8,
    is_enabled: u8,
    reserved: u8,
}

/// What a link has had since version 3.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LinkExtras {
    other_ends: [[f32; 3]; 2],
    /// 0 for none.
    cost: f32,
}

/// All that is saved, as it was at one moment. It holds no lock.
struct Snapshot {
    settings: SavedSettings,
    metres_per_unit: f32,
    entry_points: Vec<[f32; 3]>,
    /// For each agent's number, the index of its size.
    agents: Vec<u8>,
    sizes: Vec<(AgentOptions, Vec<Arc<TileData>>)>,
    links: Vec<(SavedLink, LinkExtras)>,
    /// A link's id and an agent that it excludes, for the agents that its mask has no bit for.
    exclusions: Vec<[u32; 2]>,
}

impl Snapshot {
    fn write(&self, writer: &mut Writer<'_>) -> Result<()> {
        writer.put(self.settings);
        writer.put(self.metres_per_unit);
        writer.put(self.entry_points.len() as u32);
        writer.put_all(&self.entry_points);
        writer.put(self.sizes.len() as u32);
        self.sizes.iter().for_each(|(agent, _)| writer.put(agent.to_numbers()));
        writer.put(self.agents.len() as u32);
        writer.put_all(&self.agents);
        for (_, tiles) in &self.sizes {
            writer.put(tiles.len() as u32);
            tiles.iter().for_each(|data| data.save(writer));
        }
        writer.put(self.links.len() as u32);
        self.links.iter().for_each(|&(link, _)| writer.put(link));
        self.links.iter().for_each(|&(_, extras)| writer.put(extras));
        writer.put(self.exclusions.len() as u32);
        writer.put_all(&self.exclusions);
        Ok(())
    }
}

impl NavmeshSet {
    /// Every agent, navmesh and off-mesh link as they are now.
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let snapshot: Snapshot = self.snapshot()?;
        FORMAT.save(|writer| snapshot.write(writer))
    }

    /// As `to_bytes`, into the start of a buffer. `size` is set even if that is too small.
    pub(crate) fn write_bytes(&self, bytes: Output<'_, u8>, size: &mut usize) -> Result<()> {
        let snapshot: Snapshot = self.snapshot()?;
        FORMAT.save_into(bytes, size, |writer| snapshot.write(writer))
    }

    /// With no `limits`, they are as they were saved.
    pub(crate) fn from_bytes(bytes: &[u8], limits: Option<QueryLimits>) -> Result<Self> {
        check_not_in_filter()?;
        limits.into_iter().try_for_each(QueryLimits::check)?;
        FORMAT.load(bytes, |reader| {
            let settings: SavedSettings = reader.take()?;
            let metres_per_unit: f32 = if reader.version >= 3 { reader.take()? } else { 1.0 };
            let set: Self = as_malformed(Self::new(settings.read(metres_per_unit, limits)?))?;
            let entry_points: Vec<RecastPoint> = read_entry_points(reader)?;
            for size in set.read_agents(reader)? {
                read_tiles(reader, &size)?;
            }
            fallibly(|| set.read_links(reader).and_then(|()| set.publish_entry_points(entry_points))).map(|()| set)
        })
    }

    fn snapshot(&self) -> Result<Snapshot> {
        check_not_in_filter()?;
        let NavmeshSettings { grid, cell_height, limits } = self.settings;
        let settings = SavedSettings {
            is_z_up: (grid.up_axis == UpAxis::Z).into(),
            recast_scale: grid.scale,
            cell_size: grid.cell_size,
            tile_size: grid.tile_size,
            border_size: grid.border_size,
            cell_height,
            max_search_nodes: limits.max_search_nodes,
            poly_ref_bits: limits.poly_ref_width.bits(),
        };
        let link_table = intact(self.links.lock())?;
        // All is saved as seen from today's origin, which becomes tile (0, 0) of the loaded set.
        let origin: Tile = self.origin.get();
        let entry_points: Vec<[f32; 3]> = intact(self.entry_points.lock())?.seen_from(origin, grid.tile_width());
        let (links, exclusions) = saved_links(&link_table, grid, origin);
        let table = intact(self.agents.read())?;
        let mut sizes: Vec<(u32, Arc<AgentSize>)> =
            table.sizes().map(|(first, size)| (first, Arc::clone(size))).collect();
        // A size that only walkers still use is not saved.
        sizes.retain(|(_, size)| table.of_size(size.id).next().is_some());
        sizes.sort_unstable_by_key(|&(first, _)| first);
        let mut agents: Vec<u8> = Vec::new();
        for (index, (_, size)) in (0..).zip(&sizes) {
            for number in table.of_size(size.id).map(|number| number as usize) {
                agents.resize(agents.len().max(number + 1), FREE);
                agents[number] = index;
            }
        }
        drop((table, link_table));
        let with_tiles = |(_, size): (u32, Arc<AgentSize>)| {
            let graph = size.navmesh.graph()?;
            let mut tiles: Vec<(Tile, Arc<TileData>)> =
                graph.tiles().filter_map(|(tile, _)| Some((tile, graph.data_in(tile, origin)?))).collect();
            tiles.sort_unstable_by_key(|&(tile, _)| tile);
            Ok((size.settings.options.clone(), tiles.into_iter().map(|(_, data)| data).collect()))
        };
        Ok(Snapshot {
            settings,
            metres_per_unit: grid.metres_per_unit,
            entry_points,
            agents,
            sizes: sizes.into_iter().map(with_tiles).collect::<Result<_>>()?,
            links,
            exclusions,
        })
    }

    /// Gives the sizes in their saved order.
    fn read_agents(&self, reader: &mut Reader<'_>) -> Result<Vec<Arc<AgentSize>>> {
        let (count, known): (usize, usize) = (reader.take_count()?, if reader.version >= 3 { 10 } else { 8 });
        require(count <= MAX_AGENT_SIZES, "it has too many sizes of agent")?;
        let mut read_size = || {
            let numbers: Array<'_, f32> = reader.take_array(known)?;
            Ok(AgentOptions::from_numbers(std::array::from_fn(|at| if at < known { numbers.at(at) } else { 0.0 })))
        };
        let sizes: Vec<AgentOptions> = (0..count).map(|_| read_size()).collect::<Result<_>>()?;
        let agents: Array<'_, u8> = reader.take_list()?;
        require(agents.len() <= MAX_AGENTS, "it has too many agents")?;
        let mut first_agents: Vec<u32> = Vec::new();
        for index in agents.iter() {
            // A free number is taken for a moment, so that the agents after it get theirs.
            let size: usize = if index == FREE { 0 } else { index.into() };
            require(size < sizes.len() && size <= first_agents.len(), "an agent has no such size")?;
            let settings = as_malformed(self.agent_settings(&sizes[size]))?;
            let number: u32 = as_malformed(self.insert_agent(settings))?;
            first_agents.extend((usize::from(index) == first_agents.len()).then_some(number));
        }
        for (number, _) in (0..).zip(agents.iter()).filter(|&(_, index)| index == FREE) {
            self.remove_agent(number)?;
        }
        let are_distinct: bool = first_agents.len() == sizes.len() && self.sizes()?.len() == sizes.len();
        require(are_distinct, "a size of agent is there twice, or has no agent")?;
        first_agents.into_iter().map(|number| self.agent(number)).collect()
    }

    fn read_links(&self, reader: &mut Reader<'_>) -> Result<()> {
        let saved: Array<'_, SavedLink> = reader.take_list()?;
        let mut links = intact(self.links.lock())?;
        let extras: Option<Array<'_, LinkExtras>> =
            (reader.version >= 3).then(|| reader.take_array(saved.len())).transpose()?;
        for (index, link) in saved.iter().enumerate() {
            let SavedLink { id, ends, radius, excluded_agents, area, is_one_way, is_enabled, reserved } = link;
            let LinkExtras { other_ends, cost } =
                extras.map_or(LinkExtras { other_ends: ends, cost: 0.0 }, |extras| extras.at(index));
            let is_sound: bool =
                [ends, other_ends].as_flattened().as_flattened().iter().all(|at| at.abs() <= MAX_LINK_COORDINATE)
                    && (is_one_way <= 1 && is_enabled <= 1 && reserved == 0);
            require(is_sound, "it has a false link")?;
            check_memory()?;
            let [radius, cost] = [radius, cost].map(|length| (length != 0.0).then_some(length));
            let options = LinkOptions { radius, excluded_agents, area, one_way: is_one_way == 1, cost };
            let sides: [[RecastPoint; 2]; 2] = [ends, other_ends].map(|side| side.map(RecastPoint));
            as_malformed(links.add(id, Link { is_enabled: is_enabled == 1, ..Link::new(sides, &options) }))?;
        }
        if reader.version >= 2 {
            for [id, agent] in reader.take_list::<[u32; 2]>()?.iter() {
                as_malformed(self.agent(agent).and_then(|_| links.set_excluded(id, agent, true)))?;
            }
        }
        self.sizes()?.iter().try_for_each(|(_, size)| size.navmesh.set_links(&links.for_graph(&size.settings)))
    }
}

/// The links and their further exclusions, both by id.
fn saved_links(links: &Links, grid: Grid, origin: Tile) -> (Vec<(SavedLink, LinkExtras)>, Vec<[u32; 2]>) {
    let mut links: Vec<(u32, &Link)> = links.iter().collect();
    links.sort_unstable_by_key(|&(id, _)| id);
    let saved = links.iter().map(|&(id, link)| SavedLink {
        id,
        ends: link.ends_in(grid, origin)[0].map(|end| end.0),
        radius: link.radius.unwrap_or(0.0),
        excluded_agents: link.excluded_agents.range(..u32::BITS).fold(0, |mask, agent| mask | 1 << agent),
        area: link.area,
        is_one_way: link.is_one_way.into(),
        is_enabled: link.is_enabled.into(),
        reserved: 0,
    });
    let further = links
        .iter()
        .flat_map(|(id, link)| link.excluded_agents.range(u32::BITS..MAX_AGENTS as u32).map(|&agent| [*id, agent]));
    let extras = links.iter().map(|(_, link)| LinkExtras {
        other_ends: link.ends_in(grid, origin)[1].map(|end| end.0),
        cost: link.cost.unwrap_or(0.0),
    });
    (saved.zip(extras).collect(), further.collect())
}

fn read_entry_points(reader: &mut Reader<'_>) -> Result<Vec<RecastPoint>> {
    let points: Vec<[f32; 3]> = if reader.version >= 3 { reader.take_list()?.to_vec()? } else { Vec::new() };
    require(points.as_flattened().iter().all(|at| at.abs() <= MAX_LINK_COORDINATE), "it has a false entry point")?;
    Ok(points.into_iter().map(RecastPoint).collect())
}

fn read_tiles(reader: &mut Reader<'_>, size: &AgentSize) -> Result<()> {
    let (grid, mut last): (Grid, Option<Tile>) = (size.settings.grid, None);
    for _ in 0..reader.take_count()? {
        let data: TileData = TileData::load(reader)?;
        let tile: Tile = data.tile();
        require(last.replace(tile) < Some(tile), "its tiles are out of order")?;
        require(data.lies_on(grid), "a tile is off the grid")?;
        size.publish(tile, Some(Arc::new(data)))?;
    }
    Ok(())
}
