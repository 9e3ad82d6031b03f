//! The cache of tile meshes.

use std::sync::Arc;

use super::{Fetched, TileManager};
use crate::tiles::contents::Contents;
use crate::tiles::cut::CutJob;
use crate::tiles::oscillation::Oscillation;
use crate::tiles::{BuildSource, Pose, Tile, TileMesh, TileRect, Version};

pub(crate) enum Fetch {
    Ready(Option<Arc<TileMesh>>),
    /// Run it with no lock held, and pass its mesh to `store`.
    Cut(CutJob),
}

impl TileManager {
    pub fn fetch(&mut self, tile: Tile) -> Fetch {
        if !self.active.contains(tile) {
            return Fetch::Ready(None);
        }
        let fresh = Fetched::new(self.version.revision);
        let state = self.fetched.get(tile).unwrap_or(&fresh);
        let frame: Tile = self.frame_of(tile);
        let cached: Option<&Arc<TileMesh>> = state.mesh.as_ref().filter(|mesh| mesh.origin == frame);
        if let Some(mesh) = cached.filter(|mesh| mesh.version.revision == state.revision) {
            self.counters.cache_hits += 1;
            return Fetch::Ready(unless_empty(mesh));
        }
        let (earlier, mut sources) = (cached.cloned(), Vec::new());
        for_each_shown(&self.contents, &self.oscillation, tile, |source, (transform, origin)| {
            if source.movable || earlier.is_none() {
                sources.push(BuildSource { transform, origin, ..source.clone() });
            }
        });
        if earlier.is_none() {
            if sources.is_empty() {
                return Fetch::Ready(None);
            }
            sources.extend(self.contents.backdrops().cloned());
        }
        self.counters.cache_misses += 1;
        let state = self.fetched.get_or_insert(tile, fresh);
        let [version, static_version] =
            [state.revision, state.static_revision].map(|revision| Version { revision, ..self.version });
        Fetch::Cut(CutJob { grid: self.grid, tile, frame, version, static_version, earlier, sources })
    }

    /// Caches a mesh unless the tile has moved on. Workers that cut the same version all get the first one stored.
    pub fn store(&mut self, tile: Tile, mesh: &Arc<TileMesh>) -> Option<Arc<TileMesh>> {
        if let Some(state) = self.fetched.get_mut(tile)
            && mesh.static_version() == (Version { revision: state.static_revision, ..self.version })
        {
            match state.mesh.as_ref().filter(|cached| cached.origin == mesh.origin) {
                Some(cached) if cached.version == mesh.version => return unless_empty(cached),
                Some(cached) if cached.version > mesh.version => {}
                _ => state.mesh = Some(Arc::clone(mesh)),
            }
        }
        unless_empty(mesh)
    }
}

fn unless_empty(mesh: &Arc<TileMesh>) -> Option<Arc<TileMesh>> {
    (!mesh.is_empty()).then(|| Arc::clone(mesh))
}

/// Visits what a tile shows, except backdrops, each in its true pose or in the one that is held.
pub(super) fn for_each_shown(
    contents: &Contents,
    oscillation: &Oscillation,
    tile: Tile,
    mut visit: impl FnMut(&BuildSource, Pose),
) {
    contents.for_each_in(TileRect::around(tile, 0), |slot, indexed| {
        if !oscillation.is_held(tile, slot) {
            visit(&indexed.source, indexed.source.as_posed());
        }
    });
    for (slot, &pose) in oscillation.shown_poses(tile) {
        visit(&contents.get(slot).expect("a removed source has no track").source, pose);
    }
}
