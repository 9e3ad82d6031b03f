//! Keeps the tiles up to date with the world: plain data, which the world locks.
//!
//! Only tiles that were taken or fetched have any state. All others are found in the index when changes are taken, so
//! an object costs nothing for the tiles that nobody has asked about.

mod active;
mod fetch;
mod gather;
mod origin;
mod outside;
mod revise;
#[cfg(feature = "navigator")]
mod subscribers;
mod take;
mod terrain_edits;
mod unexplored;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::active_tiles::ActiveTiles;
use super::contents::Contents;
use super::oscillation::Oscillation;
use super::{BuildSource, ChangeSet, Focuses, Grid, Tile, TileMap, TileMesh, TileRect, Version, table_bytes};
use crate::error::Result;
pub(crate) use active::focus_reach;
pub(crate) use fetch::Fetch;
pub(crate) use revise::Revision;
use unexplored::Unexplored;

/// The most tiles, or sources, that one step of long work handles.
const STEP: usize = 512;

/// A tile whose mesh has been asked for.
struct Fetched {
    /// The revision at which this state was made. Reports of earlier meshes are about a tile that has since gone.
    first_revision: u64,
    revision: u64,
    static_revision: u64,
    /// The newest mesh with the current static part. It is out of date if its revision is.
    mesh: Option<Arc<TileMesh>>,
    /// Whether a navigator has left it out, so that its reports say nothing of what a bake would give.
    #[cfg(feature = "navigator")]
    is_skipped: bool,
}

impl Fetched {
    fn new(revision: u64) -> Self {
        Self {
            first_revision: revision,
            revision,
            static_revision: revision,
            mesh: None,
            #[cfg(feature = "navigator")]
            is_skipped: false,
        }
    }
}

/// How far the world has come in handing over its edits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rounds {
    pub begun: u64,
    /// While this is set the sources may show a part of a batch, so no tile may be taken or fetched.
    pub is_under_way: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    pub cache_hits: u64,
    pub cache_misses: u64,
    pub moves_held_back: u64,
}

pub(crate) struct TileManager {
    grid: Grid,
    settle_after: u32,
    active: ActiveTiles,
    /// The focuses' tiles in the host's order.
    given_focuses: Vec<Tile>,
    stand_in_focus: Focuses,
    /// Whether the origin has ever been so far out that tiles there have frames of their own.
    has_been_far: bool,
    /// One counter for all tiles, so that versions stay ordered for a tile that goes and comes back.
    version: Version,
    frames: u64,
    contents: Contents,
    fetched: TileMap<Fetched>,
    changes: ChangeSet,
    /// For each navigator, what has been taken from `changes` and has yet to reach it.
    subscribers: BTreeMap<u64, ChangeSet>,
    /// The tiles that the host had taken when the first navigator came. It becomes a subscriber if it takes any more.
    #[cfg(feature = "navigator")]
    known_to_host: Option<FxHashSet<Tile>>,
    /// How many tiles past the active ones a subscriber looks.
    outside_reach: i32,
    oscillation: Oscillation,
    /// Tiles whose state is void, as they have left or the world was cleared. No tile is taken or fetched until all
    /// have been forgotten.
    to_forget: Vec<Tile>,
    /// Tiles that may have content, and that `changes` has not heard of.
    to_mark: Vec<TileRect>,
    /// For a changed tile, a source that moved in it: most likely proof that it has content, with no search.
    witnesses: FxHashMap<Tile, u32>,
    unexplored: Unexplored,
    pub rounds: Rounds,
    pub counters: Counters,
}

impl TileManager {
    pub fn new(grid: Grid, focus_reach: i32, settle_after: u32) -> Self {
        Self {
            grid,
            settle_after,
            active: ActiveTiles { reach: focus_reach, focuses: None, rect: None },
            given_focuses: Vec::new(),
            stand_in_focus: Focuses::default(),
            has_been_far: false,
            version: Version { generation: 1, revision: 1 },
            frames: 0,
            contents: Contents::default(),
            fetched: TileMap::default(),
            changes: ChangeSet::default(),
            subscribers: BTreeMap::new(),
            #[cfg(feature = "navigator")]
            known_to_host: None,
            outside_reach: 0,
            oscillation: Oscillation::default(),
            to_forget: Vec::new(),
            to_mark: Vec::new(),
            witnesses: FxHashMap::default(),
            unexplored: Unexplored::default(),
            rounds: Rounds::default(),
            counters: Counters::default(),
        }
    }

    /// Drops every source, and goes on by so many generations.
    pub fn clear(&mut self, generations: u64, keeps_tables: bool) {
        self.version.generation += generations;
        if keeps_tables {
            self.contents.clear();
        } else {
            self.contents = Contents::default();
            self.fetched = TileMap::default();
        }
        self.oscillation = Oscillation::default();
        self.to_mark.clear();
        self.forget_later(TileRect::ALL);
    }

    /// Drops all the sources that a clear has left.
    pub fn drop_leftovers(&mut self) {
        self.contents.drop_leftovers(usize::MAX);
    }

    /// How many sources the tables have room for.
    pub fn room(&self) -> usize {
        self.contents.room
    }

    pub fn reserve(&mut self, sources: usize) -> Result<()> {
        self.contents.reserve(sources)
    }

    pub fn generation(&self) -> u64 {
        self.version.generation
    }

    /// The tiles that had content when they were last taken.
    pub fn taken_tiles(&self) -> &FxHashSet<Tile> {
        self.changes.known()
    }

    pub fn cached_meshes(&self) -> impl Iterator<Item = &TileMesh> {
        self.fetched.values().filter_map(|tile| tile.mesh.as_deref())
    }

    /// Visits what reaches any of some tiles, active or not, and all unbounded water.
    pub fn for_each_source_in(&self, tiles: TileRect, mut visit: impl FnMut(&BuildSource)) {
        self.contents.for_each_in(tiles, |_, indexed| visit(&indexed.source));
        self.contents.backdrops().for_each(visit);
    }

    pub fn held_pose_count(&self) -> usize {
        self.oscillation.held_count()
    }

    /// Without the cached meshes.
    pub fn memory_bytes(&self) -> usize {
        self.contents.memory_bytes()
            + self.changes.memory_bytes()
            + self.subscribers.values().map(ChangeSet::memory_bytes).sum::<usize>()
            + self.oscillation.memory_bytes()
            + self.fetched.memory_bytes()
            + table_bytes::<(Tile, u32)>(self.witnesses.capacity())
            + self.to_forget.capacity() * size_of::<Tile>()
            + self.unexplored.memory_bytes()
            + self.to_mark.capacity() * size_of::<TileRect>()
    }

    /// Gives a tile the current revision, which the caller has raised.
    fn change(&mut self, tile: Tile, only_movable: bool) {
        if let Some(fetched) = self.fetched.get_mut(tile) {
            fetched.revision = self.version.revision;
            if !only_movable {
                fetched.static_revision = self.version.revision;
                fetched.mesh = None;
            }
        }
        self.changes.mark(tile);
    }

    fn forget(&mut self, tile: Tile) {
        self.witnesses.remove(&tile);
        if self.fetched.remove(tile).is_some() {
            self.oscillation.forget_tile(tile);
        }
    }

    /// As `tiles_with_state`, for the active ones.
    fn active_tiles_with_state(&self, rect: TileRect, tiles: &mut Vec<Tile>) {
        let first: usize = tiles.len();
        self.tiles_with_state(if self.active.touches(rect) { rect } else { TileRect::EMPTY }, tiles);
        tiles.extract_if(first.., |tile| !self.active.contains(*tile)).for_each(drop);
    }

    /// Lists the tiles of `rect` that were taken or fetched, at the cost of the rectangle or the tables if less.
    fn tiles_with_state(&self, rect: TileRect, tiles: &mut Vec<Tile>) {
        let known = self.changes.known();
        // Looking a tile up costs several steps along a table.
        if rect.area() <= (known.len() + self.fetched.len()) as u64 / 4 + 4 {
            tiles.extend(rect.tiles().filter(|tile| known.contains(tile) || self.fetched.contains(*tile)));
        } else if !rect.is_empty() {
            tiles.extend(known.iter().filter(|&&tile| rect.contains(tile)));
            tiles.extend(self.fetched.tiles().filter(|&tile| rect.contains(tile) && !known.contains(&tile)));
        }
    }
}
