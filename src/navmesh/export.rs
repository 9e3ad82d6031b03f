//! The navmesh for others to use: as tiles for a host's own Detour, and as triangles to look at.

use super::exported_tiles::exported;
use super::graph::Graph;
use super::set::NavmeshSet;
use super::settings::PolyRefWidth;
use super::tile::TileData;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{ChangeSet, Focuses, Tile, TileChange};
use crate::util::intact;
use crate::util::output::Output;

/// What a 32-bit ref has for its tile and its polygon together.
const SHARED_REF_BITS: u32 = 22;
/// Leaves room for ordinary tiles, however many tiles the world may have.
const MIN_POLYGON_BITS: u32 = 8;
/// What a 64-bit ref has for its polygon.
const WIDE_POLYGON_BITS: u32 = 20;

/// The values of Detour's `dtNavMeshParams`. Its origin is (0, 0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetourParams {
    /// Both `tileWidth` and `tileHeight`, in Recast space.
    pub tile_width: f32,
    /// `maxTiles`.
    pub max_tiles: u32,
    /// `maxPolys`.
    pub max_polygons: u32,
}

/// One triangle of a navmesh polygon, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshTriangle {
    /// Counter-clockwise from above.
    pub corners: [[f32; 3]; 3],
    /// The tile that it is in.
    pub tile: Tile,
    /// Its polygon's area.
    pub area: u8,
    /// Whether the side from each corner to the next is part of its polygon's outline.
    pub on_outline: [bool; 3],
}

impl NavmeshSet {
    /// Fills the start of `changes` with an agent's tiles whose bytes have changed, nearest the focus first.
    pub(crate) fn take_changes(
        &self,
        agent: u32,
        focuses: &Focuses,
        mut changes: Output<'_, TileChange>,
    ) -> Result<usize> {
        let size = self.agent(agent)?;
        let (mut exports, graph) = (intact(size.exports.lock())?, size.navmesh.graph()?);
        let changed: &mut ChangeSet = exports.changes(agent, &graph);
        let (mut count, mut next) = (0, [TileChange::default()]);
        while count < changes.len() && changed.take(focuses, &mut next, |tile| graph.data(tile).is_some()) == 1 {
            changes.set(count, next[0]);
            count += 1;
        }
        Ok(count)
    }

    /// A tile's bytes for `dtNavMesh::addTile`. There are none for a tile with no navmesh.
    pub fn tile_data(&self, agent: u32, tile: Tile) -> Result<Vec<u8>> {
        let Some(data) = self.exported(agent, tile)? else { return Ok(Vec::new()) };
        let bits = self.settings.limits.poly_ref_width.bits();
        let mut bytes = vec![0; data.size(bits)];
        data.write(bits, &mut bytes);
        Ok(bytes)
    }

    /// As `tile_data`, into the start of a buffer. `size` is set even if that is too small.
    pub(crate) fn write_tile_data(
        &self,
        agent: u32,
        tile: Tile,
        mut bytes: Output<'_, u8>,
        size: &mut usize,
    ) -> Result<()> {
        let Some(data) = self.exported(agent, tile)? else { return Ok(()) };
        let bits = self.settings.limits.poly_ref_width.bits();
        *size = data.size(bits);
        if *size > bytes.len() {
            return Err(Error::new(ErrorKind::BufferTooSmall, "the tile has more bytes than the buffer's capacity"));
        }
        data.write(bits, bytes.fill_start(*size, 0));
        Ok(())
    }

    /// Parameters with room for twice `expected_tiles`, or twice the tiles that there are, where the refs allow.
    ///
    /// Twice, because a list of changes gives the tiles that came before those that went.
    pub(crate) fn detour_params_for(&self, agent: u32, expected_tiles: u64) -> Result<DetourParams> {
        let bits = |count: u64| count.next_power_of_two().ilog2();
        let graph = self.agent(agent)?.navmesh.graph()?;
        let counts = graph.tiles().filter_map(|(tile, _)| Some(exported(&graph, tile, agent)?.polygon_count()));
        let (tiles, polygons) = (graph.tile_count as u64, counts.max().unwrap_or(0) as u64);
        let wanted_bits = bits(2 * tiles.max(expected_tiles.min(1 << 20)));
        let (tile_bits, polygon_bits) = match self.settings.limits.poly_ref_width {
            PolyRefWidth::Bits64 => (wanted_bits, WIDE_POLYGON_BITS),
            PolyRefWidth::Bits32 if bits(tiles) + bits(polygons) > SHARED_REF_BITS => {
                return Err(Error::limit(format!(
                    "{tiles} tiles of up to {polygons} polygons do not fit 32-bit refs: set a focus or use 64-bit refs"
                )));
            }
            PolyRefWidth::Bits32 => {
                let tile_bits =
                    wanted_bits.min(SHARED_REF_BITS - bits(polygons).max(MIN_POLYGON_BITS)).max(bits(tiles));
                (tile_bits, SHARED_REF_BITS - tile_bits)
            }
        };
        let tile_width = self.grid().tile_width() as f32;
        Ok(DetourParams { tile_width, max_tiles: 1 << tile_bits, max_polygons: 1 << polygon_bits })
    }

    /// Visits the triangles of an agent's navmesh, in one tile or in all of them, for a host to draw.
    pub fn for_each_triangle(
        &self,
        agent: u32,
        only: Option<Tile>,
        mut visit: impl FnMut(NavmeshTriangle),
    ) -> Result<()> {
        let (grid, graph) = (self.grid(), self.agent(agent)?.navmesh.graph()?);
        for tile in chosen_tiles(&graph, only) {
            graph.for_each_triangle(tile, agent, |corners, area, on_outline| {
                visit(NavmeshTriangle { corners: corners.map(|corner| grid.to_world(corner)), tile, area, on_outline });
            });
        }
        if only.is_none() { self.for_each_deck_triangle(agent, &mut visit) } else { Ok(()) }
    }

    fn exported(&self, agent: u32, tile: Tile) -> Result<Option<TileData>> {
        Ok(exported(&*self.agent(agent)?.navmesh.graph()?, tile, agent))
    }
}

/// One tile or all, in order, of those that a graph has.
pub(super) fn chosen_tiles(graph: &Graph, only: Option<Tile>) -> Vec<Tile> {
    let mut tiles: Vec<Tile> = match only {
        Some(tile) => graph.data(tile).map(|_| tile).into_iter().collect(),
        None => graph.tiles().map(|(tile, _)| tile).collect(),
    };
    tiles.sort_unstable();
    tiles
}
