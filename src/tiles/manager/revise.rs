//! Brings edits and reports to the tiles that they reach.

use super::TileManager;
use crate::geometry::Aabb;
use crate::tiles::contents::IndexedSource;
use crate::tiles::oscillation::Move;
use crate::tiles::{BuildSource, Tile, TileRect, Version};

/// A fan's poses drift by rounding, and would leave their box by a hair on every turn.
const SLACK_CELLS: f32 = 1.0 / 1024.0;

/// What became of one slot since the tiles last looked.
pub(crate) struct Revision {
    pub slot: u32,
    pub source: Option<BuildSource>,
    /// If the source has done nothing but move: the box of the poses that it took, the last included.
    pub moved_through: Option<Aabb>,
    /// Whether it has a new mesh, and has otherwise at most moved.
    pub has_new_mesh: bool,
}

impl TileManager {
    pub fn revise(&mut self, revisions: Vec<Revision>) {
        self.version.revision += u64::from(!revisions.is_empty());
        let mut tiles = Vec::new();
        let mut revisions = revisions.into_iter();
        while let Some(Revision { slot, source, moved_through, has_new_mesh }) = revisions.next() {
            // In a large world a record comes from main memory, which takes about as long as two revisions.
            revisions.as_slice().get(2).inspect(|later| self.contents.prefetch(later.slot));
            let new = source
                .map(|source| IndexedSource { tiles: self.grid.tiles_reached(&source.bounds, source.origin), source });
            match (self.contents.replace(slot, new), moved_through) {
                (Some(old), Some(passed)) => self.move_source(slot, &old, &passed, &mut tiles),
                (Some(old), _) if has_new_mesh && self.edit_terrain(slot, &old.source) => {}
                (old, _) => self.replace_source(slot, old.as_ref(), &mut tiles),
            }
        }
    }

    /// What is harmless to the host's navmesh may not be to a navigator's, whose number is above the host's 0.
    pub fn report_of_host(&mut self, tile: Tile, mesh: Version, navmesh: Version) {
        if self.subscribers.range(1..).next().is_none() {
            self.report(tile, mesh, navmesh);
        }
    }

    pub(super) fn report(&mut self, tile: Tile, mesh: Version, navmesh: Version) {
        let is_ours = mesh.generation == self.version.generation
            && self
                .fetched
                .get(tile)
                .is_some_and(|tile| (tile.first_revision..=tile.revision).contains(&mesh.revision));
        if is_ours {
            let released = self.oscillation.report(tile, mesh.revision, navmesh);
            self.release(released.into_iter().map(|slot| (tile, slot)));
        }
    }

    /// Releases the held poses that have rested for this many frames.
    pub fn settle(&mut self, frames_of_rest: u32) {
        let released = self.oscillation.settle(self.frames, frames_of_rest.into());
        self.release(released.into_iter());
    }

    pub(super) fn release(&mut self, poses: impl ExactSizeIterator<Item = (Tile, u32)>) {
        self.version.revision += u64::from(poses.len() > 0);
        for (tile, slot) in poses {
            self.change(tile, self.contents.get(slot).is_some_and(|indexed| indexed.source.movable));
        }
    }

    /// An addition, a removal or a new area, none of which is ever held back.
    fn replace_source(&mut self, slot: u32, old: Option<&IndexedSource>, tiles: &mut Vec<Tile>) {
        let new = self.contents.get(slot);
        let only_movable = [old, new].into_iter().flatten().all(|indexed| indexed.source.movable);
        let [before, after] = [old, new].map(|indexed| indexed.map_or(TileRect::EMPTY, |indexed| indexed.tiles));
        if new.is_some() {
            self.contents.announce_later(slot);
        }
        [before, after].into_iter().for_each(|rect| self.change_outside(rect));
        self.tiles_to_revise(before, after, tiles);
        tiles.append(&mut self.oscillation.forget_object(slot));
        tiles.iter().for_each(|&tile| self.change(tile, only_movable));
    }

    fn move_source(&mut self, slot: u32, old: &IndexedSource, passed: &Aabb, tiles: &mut Vec<Tile>) {
        let new = self.contents.get(slot).expect("a source that only moved is still there");
        if new.source.as_posed() == old.source.as_posed() {
            return;
        }
        let (grid, after, movable) = (self.grid, new.tiles, new.source.movable);
        let (from, to @ (transform, origin), bounds) =
            (old.source.as_posed(), new.source.as_posed(), new.source.bounds);
        // Poses on the way count only if they were over the same tiles: movement elsewhere must not widen a box.
        let passed = if *passed == bounds || grid.tiles_reached(passed, origin) == after { passed } else { &bounds };
        [old.tiles, after].into_iter().for_each(|rect| self.change_outside(rect));
        self.tiles_to_revise(old.tiles, after, tiles);
        let [before, now] = [old.source.transform, transform].map(|pose| pose.to_affine().matrix3.determinant());
        let is_rigid: bool = (now - before).abs() <= 1e-4 * before.abs();
        let mut any_held = false;
        for &tile in tiles.iter() {
            let frame: Tile = grid.own_frame(tile);
            let clip = |bounds: &Aabb| grid.clip_to_tile(bounds, tile.counted_from(frame));
            let in_frame = |bounds: &Aabb| bounds.moved(grid.world_offset(origin, frame));
            let step = || Move {
                from: old.tiles.contains(tile).then(|| (&from, old.source.bounds_in(grid, frame))),
                to: after.contains(tile).then(|| (&to, in_frame(&bounds))),
                is_rigid,
                clip: &clip,
                passed: if after.contains(tile) { in_frame(passed) } else { Aabb::EMPTY },
                slack: SLACK_CELLS * grid.cell_size / grid.scale,
                revision: self.version.revision,
                frames: self.frames,
            };
            if self.fetched.contains(tile) && self.oscillation.holds(tile, slot, &step()) {
                any_held = true;
            } else {
                self.change(tile, movable);
                self.witnesses.insert(tile, slot);
            }
        }
        self.counters.moves_held_back += u64::from(any_held);
        let with_state = tiles.iter().filter(|&&tile| after.contains(tile)).count() as u64;
        let mut active_parts: Vec<TileRect> = Vec::new();
        if with_state < after.area() {
            self.active.list_inside(after, &mut active_parts);
        }
        let covered: u64 = active_parts.into_iter().map(TileRect::area).sum::<u64>().max(with_state);
        if with_state < covered {
            self.contents.announce_later(slot);
        }
        for tile in self.oscillation.forget_trail(slot, after, covered) {
            self.forget_if_unused(tile);
        }
    }

    /// Lists, once each, the active tiles with state in either rectangle.
    fn tiles_to_revise(&self, before: TileRect, after: TileRect, tiles: &mut Vec<Tile>) {
        tiles.clear();
        for rect in before.without(after).chain([after]) {
            self.active_tiles_with_state(rect, tiles);
        }
    }
}
