//! Holds back movement that reports have shown to leave a tile's navmesh alone.
//!
//! For each object that moves over a reported tile, a track keeps the box of its poses since that navmesh last
//! changed. The box is proven once a tile mesh cut after it last grew is reported to give the same navmesh. Being out
//! of the tile counts as a pose of its own, which has to be proven like any other. An object that travels is never held.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pose, Tile, TileMap, TileRect, Version, table_bytes};
use crate::geometry::Aabb;

/// How many tracks an object may keep in tiles that it has left, beyond as many as it covers.
const SPARE_TRACKS: usize = 64;

/// An object's pose, and its box in the tile's own frame: `None` where it does not reach the tile.
pub(super) type Sight<'a> = Option<(&'a Pose, Aabb)>;

/// One object's move over one tile.
pub(super) struct Move<'a> {
    pub from: Sight<'a>,
    pub to: Sight<'a>,
    /// Whether it keeps its size, so that its centre moves only if all of it does.
    pub is_rigid: bool,
    /// Gives the part of a box that is over the tile and its border.
    pub clip: &'a dyn Fn(&Aabb) -> Aabb,
    /// Holds the poses on the way, which no tile mesh showed.
    pub passed: Aabb,
    /// How far outside a box a pose still counts as inside.
    pub slack: f32,
    /// The revision that the tile gets if the move changes it.
    pub revision: u64,
    pub frames: u64,
}

/// A box of poses.
#[derive(Clone, Copy)]
struct Poses {
    bounds: Aabb,
    /// Of the poses' centres. An object whose centre leaves it is travelling. One tile cannot tell that from the part
    /// that it sees, which may stay the same while a long object passes, and then only shrink.
    centers: Aabb,
    was_absent: bool,
}

impl Poses {
    fn only(pose: Option<Aabb>) -> Self {
        Self {
            bounds: pose.unwrap_or(Aabb::EMPTY),
            centers: pose.map_or(Aabb::EMPTY, center),
            was_absent: pose.is_none(),
        }
    }
}

fn center(bounds: Aabb) -> Aabb {
    let point = bounds.min.midpoint(bounds.max);
    Aabb { min: point, max: point }
}

struct Track {
    poses: Poses,
    latest: Option<Aabb>,
    /// `latest` and `poses` when a navigator last began to bake the tile.
    #[cfg(feature = "navigator")]
    at_last_bake: Option<(Option<Aabb>, Poses)>,
    /// The first revision that came after every pose in the box.
    grown_at: u64,
    held: Option<Held>,
}

struct Held {
    /// What the tile goes on showing: `None` if the object was out of it.
    shown: Option<Pose>,
    /// The number of frames at the last move that reached this tile.
    moved_at: u64,
}

/// What the host has reported of one tile, and the tracks in it by slot.
struct Watch {
    mesh_revision: u64,
    navmesh: Version,
    /// The newest revision that left the navmesh unchanged.
    proven_revision: u64,
    tracks: FxHashMap<u32, Track>,
}

#[derive(Default)]
pub(super) struct Oscillation {
    watches: TileMap<Watch>,
    tracked_tiles: FxHashMap<u32, FxHashSet<Tile>>,
    held: FxHashSet<(Tile, u32)>,
    /// No held pose has been still for longer than since this frame.
    oldest_move: u64,
}

impl Oscillation {
    /// Records a move, and tells whether it is held back.
    pub fn holds(&mut self, tile: Tile, slot: u32, step: &Move) -> bool {
        let Some(watch) = self.watches.get_mut(tile) else { return false };
        let track = match watch.tracks.entry(slot) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                self.tracked_tiles.entry(slot).or_default().insert(tile);
                entry.insert(Track {
                    poses: Poses::only(step.from.map(|(_, bounds)| bounds)),
                    latest: None,
                    #[cfg(feature = "navigator")]
                    at_last_bake: None,
                    grown_at: step.revision,
                    held: None,
                })
            }
        };
        track.latest = step.to.map(|(_, bounds)| bounds);
        let [room, range] = [track.poses.bounds, track.poses.centers]
            .map(|Aabb { min, max }| Aabb { min: min - step.slack, max: max + step.slack });
        let is_inside =
            |bounds: Aabb| room.contains(&(step.clip)(&bounds)) && (!step.is_rigid || range.contains(&center(bounds)));
        let inside: bool = track.latest.map_or(track.poses.was_absent, is_inside);
        let holds = inside && track.grown_at <= watch.proven_revision;
        if !holds && (!inside || (step.to.is_some() && !track.poses.bounds.contains(&(step.clip)(&step.passed)))) {
            track.poses.bounds = track.poses.bounds.union(&step.passed);
            track.poses.centers = track.poses.centers.union(&track.latest.map_or(Aabb::EMPTY, center));
            track.poses.was_absent |= step.to.is_none();
            track.grown_at = step.revision;
        }
        let before = track.held.take();
        let shown = before.as_ref().map_or(step.from.map(|(pose, _)| *pose), |held| held.shown);
        if holds && (shown.is_some() || step.to.is_some()) {
            track.held = Some(Held { shown, moved_at: step.frames });
        }
        match (before.is_some(), track.held.is_some()) {
            (false, true) => self.held.insert((tile, slot)),
            (true, false) => self.held.remove(&(tile, slot)),
            _ => false,
        };
        holds
    }

    /// Keeps the bake that is about to start from proving poses that it says nothing of.
    ///
    /// Other skipped poses still count, or a fan that turns faster than its tile bakes would never be held back.
    #[cfg(feature = "navigator")]
    pub fn discount_unbaked_poses(&mut self, tile: Tile) {
        for track in self.watches.get_mut(tile).into_iter().flat_map(|watch| watch.tracks.values_mut()) {
            track.poses = match track.at_last_bake {
                // Even the pose that a track began from may have come during a bake.
                None => Poses::only(track.latest),
                // It went and came back between two bakes.
                Some((pose, poses)) if pose == track.latest => poses,
                Some(_) => track.poses,
            };
            track.at_last_bake = Some((track.latest, track.poses));
        }
    }

    /// Takes in a report, and returns the objects whose held poses it releases.
    pub fn report(&mut self, tile: Tile, mesh_revision: u64, navmesh: Version) -> Vec<u32> {
        let first = Watch { mesh_revision, navmesh, proven_revision: 0, tracks: FxHashMap::default() };
        let watch = self.watches.get_or_insert(tile, first);
        // Zero after a real version is an older version too.
        if mesh_revision < watch.mesh_revision || navmesh < watch.navmesh {
            return Vec::new();
        }
        let is_newer = std::mem::replace(&mut watch.mesh_revision, mesh_revision) < mesh_revision;
        if std::mem::replace(&mut watch.navmesh, navmesh) == navmesh {
            if is_newer {
                watch.proven_revision = mesh_revision;
            }
            return Vec::new();
        }
        self.restart(tile)
    }

    /// Releases the poses that have rested for `frames_of_rest` frames. Their boxes stay proven.
    pub fn settle(&mut self, frames: u64, frames_of_rest: u64) -> Vec<(Tile, u32)> {
        if frames - self.oldest_move < frames_of_rest {
            return Vec::new();
        }
        self.oldest_move = frames;
        let has_rested = |(tile, slot): &(Tile, u32)| {
            let track = self.watches.get_mut(*tile).and_then(|watch| watch.tracks.get_mut(slot));
            let held = &mut track.expect("a held pose has a track").held;
            held.take_if(|held| frames - held.moved_at >= frames_of_rest);
            self.oldest_move = held.as_ref().map_or(frames, |held| held.moved_at).min(self.oldest_move);
            held.is_none()
        };
        self.held.extract_if(has_rested).collect()
    }

    /// Forgets an object, and returns the tiles where its pose was held.
    pub fn forget_object(&mut self, slot: u32) -> Vec<Tile> {
        let tiles = self.tracked_tiles.remove(&slot).unwrap_or_default();
        tiles.into_iter().filter(|&tile| self.drop_track(tile, slot)).collect()
    }

    /// Keeps a traveller from leaving a track in every tile on its way. Returns the tiles that lost one.
    /// `active` is how many of the covered tiles are.
    pub fn forget_trail(&mut self, slot: u32, covered: TileRect, active: u64) -> Vec<Tile> {
        let allowed = active.saturating_mul(2).saturating_add(SPARE_TRACKS as u64);
        let Some(tiles) = self.tracked_tiles.get_mut(&slot).filter(|tiles| tiles.len() as u64 > allowed) else {
            return Vec::new();
        };
        let trail: Vec<Tile> =
            tiles.extract_if(|&tile| !covered.contains(tile) && !self.held.contains(&(tile, slot))).collect();
        trail.iter().for_each(|&tile| _ = self.drop_track(tile, slot));
        trail
    }

    /// Sets a tile's navmesh version back to zero, and returns the objects whose held poses that releases.
    #[cfg(feature = "navigator")]
    pub fn forget_navmesh(&mut self, tile: Tile) -> Vec<u32> {
        let before = self.watches.get_mut(tile).map(|watch| std::mem::take(&mut watch.navmesh));
        if before > Some(Version::NEVER_BUILT) { self.restart(tile) } else { Vec::new() }
    }

    /// Returns the objects that were held there.
    pub fn forget_tile(&mut self, tile: Tile) -> Vec<u32> {
        let released: Vec<u32> = self.restart(tile);
        self.watches.remove(tile);
        released
    }

    pub fn has_tracks(&self, tile: Tile) -> bool {
        self.watches.get(tile).is_some_and(|watch| !watch.tracks.is_empty())
    }

    pub fn is_held(&self, tile: Tile, slot: u32) -> bool {
        self.held.contains(&(tile, slot))
    }

    /// The objects that a tile shows in an earlier pose.
    pub fn shown_poses(&self, tile: Tile) -> impl Iterator<Item = (u32, &Pose)> {
        let tracks = self.watches.get(tile).into_iter().flat_map(|watch| &watch.tracks);
        tracks.filter_map(|(&slot, track)| Some((slot, track.held.as_ref()?.shown.as_ref()?)))
    }

    pub fn held_count(&self) -> usize {
        self.held.len()
    }

    pub fn memory_bytes(&self) -> usize {
        let tracks: usize = self.watches.values().map(|watch| watch.tracks.capacity()).sum();
        self.watches.memory_bytes()
            + table_bytes::<(u32, Track)>(tracks)
            + table_bytes::<(u32, FxHashSet<Tile>)>(self.tracked_tiles.capacity())
            + table_bytes::<Tile>(self.tracked_tiles.values().map(FxHashSet::capacity).sum())
            + table_bytes::<(Tile, u32)>(self.held.capacity())
    }

    /// Drops a tile's tracks, and returns the objects that were held there.
    pub fn restart(&mut self, tile: Tile) -> Vec<u32> {
        let tracks = self.watches.get_mut(tile).map(|watch| std::mem::take(&mut watch.tracks)).unwrap_or_default();
        for &slot in tracks.keys() {
            if let Entry::Occupied(mut tiles) = self.tracked_tiles.entry(slot) {
                tiles.get_mut().remove(&tile);
                if tiles.get().is_empty() {
                    tiles.remove();
                }
            }
        }
        tracks.into_keys().filter(|&slot| self.held.remove(&(tile, slot))).collect()
    }

    /// Tells whether the track held a pose.
    fn drop_track(&mut self, tile: Tile, slot: u32) -> bool {
        if let Some(watch) = self.watches.get_mut(tile) {
            watch.tracks.remove(&slot);
        }
        self.held.remove(&(tile, slot))
    }
}
