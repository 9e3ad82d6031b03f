//! What the tiles hold: each object as they last saw it, and an index of the tiles that it reaches.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{Grid, Pose, RecastRect, Tile, TileRect};
use crate::bvh::DynamicTree;
use crate::error::Result;
use crate::geometry::{Aabb, Transform};
use crate::mesh::{Interior, Mesh};
use crate::util::slots::Slots;
use crate::util::storage::reserve_total;

/// An object or a body of water, in world space as it was when the host posed it.
#[derive(Clone)]
pub(crate) struct BuildSource {
    pub bounds: Aabb,
    pub transform: Transform,
    /// What `bounds` and `transform` count from.
    pub origin: Tile,
    /// `None` for water, whose surface is its flat `bounds`.
    pub mesh: Option<Arc<Mesh>>,
    pub id: u64,
    pub area: u8,
    pub movable: bool,
    pub role: Role,
}

/// What a source's triangles are to the navmesh.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// There is no navmesh in what is solid of it.
    Geometry(Interior),
    /// No geometry at all. The ground inside it gets its area.
    AreaVolume,
}

impl BuildSource {
    /// Not rounded.
    pub fn pose_in(&self, grid: Grid, origin: Tile) -> DAffine3 {
        DAffine3::from_translation(grid.world_offset(self.origin, origin)) * self.transform.to_affine()
    }

    pub fn as_posed(&self) -> Pose {
        (self.transform, self.origin)
    }

    /// Rounded to floats.
    pub fn transform_in(&self, grid: Grid, origin: Tile) -> Transform {
        self.transform.moved(grid.world_offset(self.origin, origin))
    }

    pub fn bounds_in(&self, grid: Grid, origin: Tile) -> Aabb {
        self.bounds.moved(grid.world_offset(self.origin, origin))
    }

    /// The ground that it covers.
    pub fn footprint_in(&self, grid: Grid, origin: Tile) -> RecastRect {
        let (rect, offset) = (grid.footprint(&self.bounds), self.origin.corner_in(origin, grid.tile_width()));
        if self.origin == origin { rect } else { RecastRect { min: rect.min + offset, max: rect.max + offset } }
    }

    /// Unbounded water joins tiles that have other content, and creates none.
    pub fn is_backdrop(&self) -> bool {
        self.mesh.is_none() && !self.bounds.min.is_finite()
    }

    /// Span merging in Recast depends on the order of triangles, so it must not depend on the order of adding.
    pub fn order(&self) -> (bool, bool, u64) {
        (self.movable, self.mesh.is_none(), self.id)
    }
}

/// A source and the tiles that it reaches.
pub(super) struct IndexedSource {
    pub source: BuildSource,
    pub tiles: TileRect,
}

impl IndexedSource {
    fn index_box(&self) -> Option<Aabb> {
        (!self.tiles.is_empty() && !self.source.is_backdrop()).then(|| index_box(self.tiles))
    }
}

/// The index counts in tiles, so a move within the same tiles leaves it alone.
fn index_box(TileRect { min, max }: TileRect) -> Aabb {
    let corner = |tile: Tile| DVec3::new(tile.x.into(), 0.0, tile.y.into());
    Aabb::enclosing(corner(min), corner(max) + 0.75)
}

/// Sources by the slot that the world gave them.
#[derive(Default)]
pub(super) struct Contents {
    slots: Slots<IndexedSource>,
    index: DynamicTree,
    backdrops: Vec<u32>,
    /// Slots whose sources may reach tiles that no list of changes has heard of, and a flag for each slot in that list.
    unannounced: Vec<u32>,
    is_unannounced: Vec<bool>,
    /// How many slots the tables have room for.
    pub room: usize,
}

impl Contents {
    pub fn get(&self, slot: u32) -> Option<&IndexedSource> {
        self.slots.get(slot)
    }

    pub fn prefetch(&self, slot: u32) {
        self.slots.prefetch(slot);
    }

    /// Puts `new` in a slot, and returns what was there.
    pub fn replace(&mut self, slot: u32, new: Option<IndexedSource>) -> Option<IndexedSource> {
        let old = self.slots.replace(slot, new);
        let new = self.slots.get(slot);
        match (old.as_ref().and_then(IndexedSource::index_box), new.and_then(IndexedSource::index_box)) {
            (None, Some(bounds)) => self.index.insert(slot, &bounds),
            (Some(before), Some(bounds)) if before != bounds => self.index.update(slot, &bounds),
            (Some(_), None) => self.index.remove(slot),
            _ => {}
        }
        if old.as_ref().is_some_and(|indexed| indexed.source.is_backdrop()) {
            self.backdrops.retain(|&other| other != slot);
        }
        if new.is_some_and(|indexed| indexed.source.is_backdrop()) {
            self.backdrops.push(slot);
        }
        old
    }

    /// Visits what reaches any of `tiles`, except backdrops.
    pub fn for_each_in<'a>(&'a self, tiles: TileRect, mut visit: impl FnMut(u32, &'a IndexedSource)) {
        self.index.for_each_overlap(&index_box(tiles), |slot| {
            if let Some(indexed) = self.get(slot).filter(|indexed| !indexed.tiles.intersection(tiles).is_empty()) {
                visit(slot, indexed);
            }
        });
    }

    pub fn backdrops(&self) -> impl Iterator<Item = &BuildSource> {
        self.backdrops.iter().filter_map(|&slot| Some(&self.get(slot)?.source))
    }

    /// Notes that a source may reach tiles that no list of changes has heard of.
    pub fn announce_later(&mut self, slot: u32) {
        self.is_unannounced.resize(self.is_unannounced.len().max(slot as usize + 1), false);
        if !std::mem::replace(&mut self.is_unannounced[slot as usize], true) {
            self.unannounced.push(slot);
        }
    }

    pub fn has_unannounced(&self) -> bool {
        !self.unannounced.is_empty()
    }

    /// The tiles that up to `count` of those sources reach.
    pub fn unannounced_tiles(&self, count: usize) -> impl Iterator<Item = TileRect> {
        let sources = self.unannounced.iter().rev().take(count).filter_map(|&slot| self.get(slot));
        sources.filter(|indexed| !indexed.source.is_backdrop()).map(|indexed| indexed.tiles)
    }

    /// Takes the sources of `unannounced_tiles` off the list.
    pub fn set_announced(&mut self, count: usize) {
        for slot in self.unannounced.drain(self.unannounced.len().saturating_sub(count)..) {
            self.is_unannounced[slot as usize] = false;
        }
    }

    pub fn reserve(&mut self, slots: usize) -> Result<()> {
        self.slots.reserve(slots)?;
        reserve_total(&mut self.unannounced, slots)?;
        reserve_total(&mut self.is_unannounced, slots)?;
        self.index.reserve(slots)?;
        self.room = self.room.max(slots);
        Ok(())
    }

    /// Keeps the memory, and leaves the sources to `drop_leftovers`.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.index.clear();
        self.backdrops.clear();
        self.unannounced.clear();
        self.is_unannounced.clear();
    }

    pub fn drop_leftovers(&mut self, count: usize) {
        self.slots.take_leftovers(count).for_each(drop);
    }

    pub fn memory_bytes(&self) -> usize {
        self.slots.memory_bytes()
            + self.index.memory_bytes()
            + self.unannounced.capacity() * size_of::<u32>()
            + self.is_unannounced.capacity()
    }
}
