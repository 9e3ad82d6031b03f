//! The world's calls about tiles.

use std::sync::Arc;

use super::World;
use crate::error::{Error, Result};
use crate::tiles::{Fetch, Tile, TileChange, TileMesh, TileRect, Version};
use crate::util::output::Output;
use crate::util::overdraft::{fallibly, on_credit};

const MAX_FOCUSES: usize = 1 << 16;

/// What a world holds and has done.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WorldStats {
    /// Objects, water included.
    pub objects: u64,
    /// Tiles that were taken as added, and not since as removed.
    pub tiles: u64,
    /// Tile meshes in the cache.
    pub cached_tiles: u64,
    /// The memory that they hold.
    pub cache_bytes: u64,
    /// Fetches that the cache answered.
    pub cache_hits: u64,
    /// Fetches that cut a tile mesh.
    pub cache_misses: u64,
    /// Moves that were kept from at least one tile.
    pub moves_held_back: u64,
    /// Pairs of an object and a tile that shows it in an earlier pose now.
    pub poses_held: u64,
    /// All the world's memory: the cache included, the meshes that objects share not.
    pub memory_bytes: u64,
    /// The generation of the tile meshes' versions.
    pub generation: u64,
}

impl World {
    /// Limits tiles, never queries, to a square round the tile under `position`.
    pub fn set_focus(&self, position: [f32; 3]) -> Result<()> {
        if !position.iter().all(|coordinate| coordinate.is_finite()) {
            return Err(Error::invalid("the focus position holds a number that is not finite"));
        }
        self.set_focuses(&[position])
    }

    /// As [`set_focus`](Self::set_focus), for several players: a tile is active if it is in the square of any of them.
    /// An empty list goes back to no focus.
    pub fn set_focuses(&self, positions: &[[f32; 3]]) -> Result<()> {
        if positions.len() > MAX_FOCUSES {
            return Err(Error::limit(format!("{} focuses are past the limit of {MAX_FOCUSES}", positions.len())));
        }
        if let Some(index) = positions.iter().position(|position| !position.iter().all(|at| at.is_finite())) {
            return Err(Error::invalid("holds a number that is not finite").at("focus", index));
        }
        let mut tiles = self.lock_tiles()?;
        let (grid, origin) = (self.grid, self.origin());
        on_credit(|| tiles.set_focuses(positions.iter().map(|&at| grid.tile_at(grid.to_recast(at), origin))));
        Ok(())
    }

    /// Makes the tiles from one corner to the other active, both included, beside the squares of any focuses. `None`
    /// goes back to those squares alone, or to every tile.
    pub fn set_tile_rect(&self, corners: Option<[Tile; 2]>) -> Result<()> {
        let rect = corners.map(|[min, max]| TileRect { min, max });
        if rect.is_some_and(TileRect::is_empty) {
            return Err(Error::invalid("the tile rectangle's min is above its max"));
        }
        let mut tiles = self.lock_tiles()?;
        on_credit(|| tiles.set_rect(rect));
        Ok(())
    }

    /// Fills the start of `changes`, nearest a focus first, and returns how many it wrote. The rest wait. A call
    /// that leaves none counts as a frame.
    pub fn take_changed_tiles(&self, changes: &mut [TileChange]) -> Result<usize> {
        self.take_changed_tiles_into(changes.into())
    }

    pub(crate) fn take_changed_tiles_into(&self, mut changes: Output<'_, TileChange>) -> Result<usize> {
        let mut tiles = self.current_tiles()?;
        let waiting: usize = tiles.gather_for_host()?;
        Ok(tiles.take(changes.fill_start(waiting, TileChange::default())))
    }

    /// A snapshot of a tile's geometry, or `None` for a tile that is empty or not active.
    pub fn tile_mesh(&self, tile: Tile) -> Result<Option<Arc<TileMesh>>> {
        let _shown = self.show_decks_to_host()?;
        let fetch = self.current_tiles()?.fetch(tile);
        let origin: Tile = self.origin();
        match self.finish_fetch(tile, fetch)? {
            Some(mesh) if mesh.origin() != origin => fallibly(|| Ok(Some(mesh.moved(self.grid, tile, origin).into()))),
            mesh => Ok(mesh),
        }
    }

    /// Cuts the mesh, if need be, with no lock held.
    pub(super) fn finish_fetch(&self, tile: Tile, fetch: Fetch) -> Result<Option<Arc<TileMesh>>> {
        match fetch {
            Fetch::Ready(mesh) => Ok(mesh),
            Fetch::Cut(job) => {
                let mesh = Arc::new(job.run()?);
                Ok(self.lock_tiles()?.store(tile, &mesh))
            }
        }
    }

    /// Says that a tile mesh gave a navmesh version. Raise that only when the baked tile differs, and give
    /// [`Version::NEVER_BUILT`] for a tile that will not be baked. Movement that is shown to leave the navmesh alone
    /// then stops changing the tile. It is ignored while the world has a navigator.
    pub fn report_navmesh(&self, tile: Tile, mesh_version: Version, navmesh_version: Version) -> Result<()> {
        self.current_tiles()?.report_of_host(tile, mesh_version, navmesh_version);
        Ok(())
    }

    /// Changes every tile where a pose is held back, so that it shows the true one.
    pub fn settle(&self) -> Result<()> {
        let _shown = self.show_decks_to_host()?;
        self.current_tiles()?.settle(0);
        Ok(())
    }

    /// Costs a walk over the cached tiles.
    pub fn stats(&self) -> Result<WorldStats> {
        let tiles = self.current_tiles()?;
        let state = self.state.read()?;
        let (objects, object_bytes) = (state.objects.len(), state.objects.memory_bytes() + state.scene.memory_bytes());
        drop(state);
        let cache_bytes: usize = tiles.cached_meshes().map(TileMesh::memory_bytes).sum();
        Ok(WorldStats {
            objects: objects as u64,
            tiles: tiles.taken_tiles().len() as u64,
            cached_tiles: tiles.cached_meshes().count() as u64,
            cache_bytes: cache_bytes as u64,
            cache_hits: tiles.counters.cache_hits,
            cache_misses: tiles.counters.cache_misses,
            moves_held_back: tiles.counters.moves_held_back,
            poses_held: tiles.held_pose_count() as u64,
            memory_bytes: (size_of::<Self>() + object_bytes + tiles.memory_bytes() + cache_bytes) as u64,
            generation: tiles.generation(),
        })
    }

    /// The tiles that were taken as added and not since as removed, in order.
    pub(crate) fn taken_tiles(&self) -> Result<Vec<Tile>> {
        let mut tiles: Vec<Tile> = self.lock_tiles()?.taken_tiles().iter().copied().collect();
        tiles.sort_unstable();
        Ok(tiles)
    }
}
