//! What a navigator needs of its world.

use std::sync::Arc;

use super::World;
use crate::error::Result;
use crate::tiles::{BuildSource, Focuses, Tile, TileChange, TileMesh, TileRect, Version};
use crate::util::overdraft::on_credit;

/// One navigator's share of a world's changes, for as long as it lives.
pub(crate) struct Subscription {
    world: Arc<World>,
    number: u64,
}

impl Subscription {
    pub fn new(world: Arc<World>) -> Result<Self> {
        let number = world.current_tiles()?.add_subscriber();
        Ok(Self { world, number })
    }

    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// How many tiles the squares round the focuses have.
    pub fn tiles_round_focuses(&self) -> Result<u64> {
        let tiles = self.world.lock_tiles()?;
        Ok(on_credit(|| tiles.tiles_round_focuses()))
    }

    /// The origin's tile until a focus is set.
    pub fn focuses(&self) -> Result<Focuses> {
        Ok(self.world.lock_tiles()?.focuses().clone())
    }

    /// Whether the focuses' squares keep some geometry from having tiles.
    pub fn has_geometry_past_focus(&self) -> Result<bool> {
        Ok(self.world.current_tiles()?.has_geometry_past_focus())
    }

    /// Voids what has been proven, and makes every tile a change. A bake looks at most `tiles_in_reach` to each side.
    pub fn start_afresh(&self, tiles_in_reach: i32) -> Result<()> {
        let mut tiles = self.world.lock_tiles()?;
        tiles.watch_outside(tiles_in_reach);
        tiles.start_afresh(self.number);
        Ok(())
    }

    /// Replaces `changes` with all that wait, or with those that a bounded amount of work finds. Says whether that was
    /// all. `frames` is how many updates the host has made since the last call.
    pub fn take_changes(&self, takes_all: bool, frames: u64, changes: &mut Vec<TileChange>) -> Result<bool> {
        changes.clear();
        let mut tiles = if takes_all { self.world.current_tiles()? } else { self.world.lock_tiles()? };
        // A round that is under way may lack edits from before the last update.
        let is_behind: bool = tiles.rounds.is_under_way;
        let is_whole: bool = takes_all || self.world.catch_up_a_step(&mut tiles)?;
        let was_all: bool = is_whole && tiles.take_for(self.number, takes_all, changes)?;
        tiles.count_frames(frames);
        Ok(was_all && !is_behind)
    }

    /// The meshes to bake, one for each of some border sizes and all from one moment, and the version to report.
    pub fn tile_meshes(&self, tile: Tile, border_sizes: &[u32]) -> Result<Option<(Version, Vec<Arc<TileMesh>>)>> {
        let mut tiles = self.world.current_tiles()?;
        let fetch = tiles.fetch_to_bake(tile);
        let cut_wider = |&cells: &u32| (cells > self.world.grid.border_size).then(|| tiles.cut_wider(tile, cells));
        let wider: Vec<_> = border_sizes.iter().map(cut_wider).collect();
        drop(tiles);
        let Some(mesh) = self.world.finish_fetch(tile, fetch)? else { return Ok(None) };
        let meshes = wider.into_iter().map(|job| job.map_or(Ok(Arc::clone(&mesh)), |job| job.run().map(Arc::new)));
        Ok(Some((mesh.version(), meshes.collect::<Result<_>>()?)))
    }

    /// Says that a tile's navmesh has changed, for which moves up to `reach` tiles from it may be to blame.
    pub fn report_change_near(&self, tile: Tile, reach: i32) -> Result<()> {
        if reach > 0 {
            self.world.current_tiles()?.void_proofs(tile.neighbours(reach));
        }
        Ok(())
    }

    /// Releases every pose that is held back.
    pub fn settle(&self) -> Result<()> {
        self.world.current_tiles().map(|mut tiles| tiles.settle(0))
    }

    /// Reports a tile that has geometry and is not baked.
    pub fn report_skipped(&self, tile: Tile) -> Result<()> {
        self.world.current_tiles()?.report_skipped(tile);
        Ok(())
    }

    pub fn report_navmesh(&self, tile: Tile, mesh_version: Version, navmesh_version: Version) -> Result<()> {
        self.world.current_tiles()?.report_if_alone(tile, mesh_version, navmesh_version);
        Ok(())
    }
}

impl World {
    /// What some tiles are made from, active or not, each in its true pose.
    pub(crate) fn sources_in(&self, rect: TileRect) -> Result<Vec<BuildSource>> {
        let mut sources: Vec<BuildSource> = Vec::new();
        self.current_tiles()?.for_each_source_in(rect, |source| sources.push(source.clone()));
        sources.sort_unstable_by_key(BuildSource::order);
        Ok(sources)
    }

    /// A tile's mesh with a border of so many cells. Nothing is cached.
    pub(crate) fn cut_wider(&self, tile: Tile, border_size: u32) -> Result<TileMesh> {
        let job = self.current_tiles()?.cut_wider(tile, border_size);
        job.run()
    }

    pub(crate) fn is_active(&self, tile: Tile) -> Result<bool> {
        Ok(self.lock_tiles()?.is_active(tile))
    }

    /// Whether a tile has geometry, or the host chooses the active tiles, and so may have land that it has yet to load.
    pub(crate) fn may_fill(&self, tile: Tile) -> Result<bool> {
        let (tiles, mut has_geometry) = (self.current_tiles()?, false);
        tiles.for_each_source_in(TileRect::around(tile, 0), |source| has_geometry |= !source.is_backdrop());
        Ok(has_geometry || tiles.is_limited())
    }

    pub(crate) fn has_water_in(&self, tile: Tile) -> Result<bool> {
        let (tiles, mut has_water) = (self.current_tiles()?, false);
        tiles.for_each_source_in(TileRect::around(tile, 0), |source| has_water |= source.mesh.is_none());
        Ok(has_water)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        // Not `lock_tiles`, which would refuse inside a query's filter and leave the subscriber there for good.
        if let Some(mut tiles) = self.world.tiles.lock() {
            tiles.remove_subscriber(self.number);
        }
    }
}
