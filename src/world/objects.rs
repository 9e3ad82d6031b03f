//! The table of a world's objects, and which of them the tiles have yet to see.
//!
//! An edit only flags its slot. Its cost is thus the same for any number of tiles, and a host that never asks about
//! tiles holds one flag an object however much it edits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::{Aabb, Placement};
use crate::mesh::Mesh;
use crate::tiles::{Piece, Revision, table_bytes};
use crate::util::simd::prefetch_whole;

pub(super) struct Object {
    pub piece: Piece,
    pub in_tiles: bool,
}

/// What has happened to a slot since the tiles last looked. Each kind covers those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    Nothing,
    Moved,
    NewMesh,
    Replaced,
}

struct Slot {
    object: Option<Object>,
    news: News,
    /// While the news is `Moved`: the box of the poses taken.
    moved_through: Aabb,
}

/// Where an object's records are. With both in one entry, their cache misses overlap.
#[derive(Clone, Copy)]
struct Address {
    slot: u32,
    /// `NOT_IN_SCENE` if no query finds the object. An `Option` would make each entry half as large again.
    scene_slot: u32,
}

const NOT_IN_SCENE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Objects {
    by_id: FxHashMap<u64, Address>,
    slots: Vec<Slot>,
    free: Vec<u32>,
    with_news: Vec<u32>,
    /// How often the world was cleared since the tiles last looked.
    clearings: u64,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: u64) -> Option<&Object> {
        self.slots[self.by_id.get(&id)?.slot as usize].object.as_ref()
    }

    pub fn pieces_in_tiles(&self) -> impl Iterator<Item = &Piece> {
        let objects = self.slots.iter().filter_map(|slot| slot.object.as_ref());
        objects.filter(|object| object.in_tiles).map(|object| &object.piece)
    }

    /// An object's slot in the scene. It also asks for the object's own record, which an edit needs next.
    pub fn scene_slot(&self, id: u64) -> Option<u32> {
        let address = self.by_id.get(&id)?;
        prefetch_whole(self.slots.as_ptr().wrapping_add(address.slot as usize));
        (address.scene_slot != NOT_IN_SCENE).then_some(address.scene_slot)
    }

    pub fn insert(&mut self, object: Object, scene_slot: Option<u32>) {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { object: None, news: News::Nothing, moved_through: Aabb::EMPTY });
            self.slots.len() as u32 - 1
        });
        self.by_id.insert(object.piece.id, Address { slot: index, scene_slot: scene_slot.unwrap_or(NOT_IN_SCENE) });
        self.slots[index as usize].object = Some(object);
        self.note(index, News::Replaced);
    }

    pub fn move_to(&mut self, id: u64, placement: &Placement) {
        let index = self.by_id[&id].slot;
        let piece = &mut self.note(index, News::Moved).piece;
        (piece.transform, piece.bounds) = (placement.transform, placement.bounds);
        let poses = &mut self.slots[index as usize].moved_through;
        *poses = poses.union(&placement.bounds);
    }

    /// Returns the old mesh.
    pub fn set_mesh(&mut self, id: u64, mesh: Arc<Mesh>, placement: &Placement) -> Option<Arc<Mesh>> {
        if self.get(id)?.piece.mesh.as_ref().is_some_and(|old| Arc::ptr_eq(old, &mesh)) {
            return None;
        }
        let piece: &mut Piece = &mut self.note(self.by_id[&id].slot, News::NewMesh).piece;
        piece.bounds = placement.bounds;
        piece.mesh.replace(mesh)
    }

    pub fn set_area(&mut self, id: u64, area: u8) {
        if self.get(id).is_some_and(|object| object.piece.area != area) {
            self.note(self.by_id[&id].slot, News::Replaced).piece.area = area;
        }
    }

    pub fn remove(&mut self, id: u64) -> Option<Object> {
        let index = self.by_id.remove(&id)?.slot;
        self.note(index, News::Replaced);
        self.free.push(index);
        self.slots[index as usize].object.take()
    }

    /// Returns the old table, to be dropped outside the locks.
    pub fn clear(&mut self) -> Self {
        std::mem::replace(self, Self { clearings: self.clearings + 1, ..Self::default() })
    }

    /// How often the world was cleared, and what was edited after that.
    pub fn take_news(&mut self) -> (u64, Vec<Revision>) {
        let revisions = self.with_news.drain(..).map(|index| {
            let slot = &mut self.slots[index as usize];
            let news: News = std::mem::replace(&mut slot.news, News::Nothing);
            let piece = slot.object.as_ref().filter(|object| object.in_tiles).map(|object| object.piece.clone());
            Revision {
                slot: index,
                piece,
                moved_through: (news == News::Moved).then_some(slot.moved_through),
                has_new_mesh: news == News::NewMesh,
            }
        });
        (std::mem::take(&mut self.clearings), revisions.collect())
    }

    pub fn memory_bytes(&self) -> usize {
        table_bytes::<(u64, Address)>(self.by_id.capacity())
            + self.slots.capacity() * size_of::<Slot>()
            + (self.free.capacity() + self.with_news.capacity()) * size_of::<u32>()
    }

    fn note(&mut self, index: u32, news: News) -> &mut Object {
        let slot = &mut self.slots[index as usize];
        let object = slot.object.as_mut().expect("a slot with an id has an object");
        if object.in_tiles {
            if slot.news == News::Nothing {
                self.with_news.push(index);
                slot.moved_through = Aabb::EMPTY;
            }
            slot.news = slot.news.max(news);
        }
        object
    }
}
