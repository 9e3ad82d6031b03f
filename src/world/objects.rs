//! The table of a world's objects.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::news::{Kind, News, Slice};
use crate::error::Result;
use crate::geometry::{Aabb, Placement};
use crate::mesh::Mesh;
use crate::tiles::Piece;
use crate::util::sharded_map::ShardedMap;
use crate::util::slots::Slots;
use crate::util::storage::reserve_total;

pub(super) struct Object {
    pub piece: Piece,
    pub in_tiles: bool,
}

impl Object {
    fn piece_in_tiles(&self) -> Option<&Piece> {
        self.in_tiles.then_some(&self.piece)
    }
}

/// Where an object's records are. With both in one entry, their cache misses overlap.
#[derive(Clone, Copy)]
pub(super) struct Address {
    slot: u32,
    /// `NOT_IN_SCENE` if no query finds the object. An `Option` would make each entry half as large again.
    scene_slot: u32,
}

const NOT_IN_SCENE: u32 = u32::MAX;

impl Address {
    pub fn scene_slot(self) -> Option<u32> {
        (self.scene_slot != NOT_IN_SCENE).then_some(self.scene_slot)
    }
}

#[derive(Default)]
pub(super) struct Objects {
    by_id: ShardedMap<Address>,
    slots: Slots<Object>,
    free: Vec<u32>,
    /// A tile call takes the news while it only reads the table. An edit has the table to itself, and needs no lock.
    news: Mutex<News>,
}

/// A panic there poisons the tiles' lock too.
fn own(news: &mut Mutex<News>) -> &mut News {
    news.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl Objects {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: u64) -> Option<&Object> {
        Some(self.at(self.address(id)?))
    }

    /// It holds until the object is removed.
    #[inline]
    pub fn address(&self, id: u64) -> Option<Address> {
        self.by_id.get(id).copied()
    }

    #[inline]
    pub fn at(&self, address: Address) -> &Object {
        &self.slots[address.slot]
    }

    pub fn pieces_in_tiles(&self) -> impl Iterator<Item = &Piece> {
        self.slots.as_slice().iter().flatten().filter_map(Object::piece_in_tiles)
    }

    /// An object's slot in the scene. It also asks for the object's own records, which an edit needs next.
    pub fn scene_slot(&mut self, id: u64) -> Option<u32> {
        let address: Address = self.address(id)?;
        self.slots.prefetch(address.slot);
        own(&mut self.news).prefetch(address.slot);
        address.scene_slot()
    }

    pub fn insert(&mut self, object: Object, scene_slot: Option<u32>) {
        let slot: u32 = self.free.pop().unwrap_or(self.slots.end());
        self.by_id.get_or_insert(object.piece.id, Address { slot, scene_slot: scene_slot.unwrap_or(NOT_IN_SCENE) });
        if object.in_tiles {
            own(&mut self.news).note(slot, Kind::Replaced, None, &Aabb::EMPTY);
        }
        self.slots.replace(slot, Some(object));
    }

    #[inline]
    pub fn move_to(&mut self, address: Address, placement: &Placement) {
        let piece: &mut Piece = self.edit(address.slot, Kind::Moved, &placement.bounds);
        (piece.transform, piece.bounds) = (placement.transform, placement.bounds);
    }

    /// Returns the old mesh.
    pub fn set_mesh(&mut self, id: u64, mesh: Arc<Mesh>, placement: &Placement) -> Option<Arc<Mesh>> {
        if self.get(id)?.piece.mesh.as_ref().is_some_and(|old| Arc::ptr_eq(old, &mesh)) {
            return None;
        }
        let piece: &mut Piece = self.edit(self.slot_of(id), Kind::NewMesh, &Aabb::EMPTY);
        piece.bounds = placement.bounds;
        piece.mesh.replace(mesh)
    }

    pub fn set_area(&mut self, id: u64, area: u8) {
        if self.get(id).is_some_and(|object| object.piece.area != area) {
            self.edit(self.slot_of(id), Kind::Replaced, &Aabb::EMPTY).area = area;
        }
    }

    pub fn remove(&mut self, id: u64) -> Option<Object> {
        let slot: u32 = self.by_id.remove_if(id, |_| true)?.slot;
        self.edit(slot, Kind::Replaced, &Aabb::EMPTY);
        self.free.push(slot);
        self.slots.replace(slot, None)
    }

    pub fn reserve(&mut self, objects: usize) -> Result<()> {
        self.slots.reserve(objects)?;
        reserve_total(&mut self.free, objects)?;
        own(&mut self.news).reserve(objects)
    }

    /// Returns the old table, to be dropped outside the lock.
    pub fn take_all(&mut self) -> Self {
        let news: Mutex<News> = own(&mut self.news).after_clearing().into();
        std::mem::replace(self, Self { news, ..Self::default() })
    }

    /// Keeps the memory, and leaves the meshes to `take_leftovers`.
    pub fn clear(&mut self) {
        self.by_id.clear();
        self.slots.clear();
        self.free.clear();
        own(&mut self.news).clear();
    }

    pub fn has_leftovers(&self) -> bool {
        self.slots.has_leftovers()
    }

    /// The meshes of up to `count` objects from before the last `clear`.
    pub fn take_leftovers(&mut self, count: usize) -> impl Iterator<Item = Arc<Mesh>> {
        self.slots.take_leftovers(count).filter_map(|object| object.piece.mesh)
    }

    /// A slice of the news, and whether edits have come since its round began.
    pub fn take_news(&self) -> (Slice, bool) {
        let mut news: MutexGuard<'_, News> = self.news();
        (news.take_slice(|slot| self.slots.get(slot)?.piece_in_tiles()), news.has_next_round())
    }

    pub fn memory_bytes(&self) -> usize {
        self.by_id.memory_bytes()
            + self.slots.memory_bytes()
            + self.free.capacity() * size_of::<u32>()
            + self.news().memory_bytes()
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn slot_of(&self, id: u64) -> u32 {
        self.by_id.get(id).expect("the edit was checked").slot
    }

    /// Tells the tiles of an edit that the caller is about to make.
    fn edit(&mut self, slot: u32, kind: Kind, pose: &Aabb) -> &mut Piece {
        let object: &mut Object = &mut self.slots[slot];
        if object.in_tiles {
            own(&mut self.news).note(slot, kind, Some(&object.piece), pose);
        }
        &mut object.piece
    }
}
