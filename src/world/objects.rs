//! The table of a world's objects.

use std::sync::{Arc, PoisonError};

use glam::DVec3;

use super::attachments::Attachments;
use super::dirty::{DirtyObjects, Kind, Slice};
use super::lookouts::Posts;
use crate::error::Result;
use crate::geometry::{Aabb, Placement, Transform};
use crate::mesh::Mesh;
use crate::tiles::{BuildSource, Grid, Tile};
use crate::util::mutex::{Mutex, MutexGuard};
use crate::util::sharded_map::ShardedMap;
use crate::util::slots::Slots;
use crate::util::storage::reserve_total;

/// How the tiles show a deck and what is attached to it. Of two wishes, the lesser holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    /// As it moves, like any object.
    Followed,
    /// In the pose that they last saw, since it only sways at its berth.
    Held,
    /// Not at all, since it is under way.
    Absent,
}

pub(super) struct Object {
    pub source: BuildSource,
    pub in_tiles: bool,
    /// Its pose before its last move.
    earlier: Transform,
    /// The numbers of its last move but one and of its last, among all the world's moves.
    moves: [u64; 2],
    pub presence: Presence,
}

impl Object {
    pub fn new(source: BuildSource, in_tiles: bool) -> Self {
        Self { earlier: source.transform, source, in_tiles, moves: [0; 2], presence: Presence::Followed }
    }

    fn source_in_tiles(&self) -> Option<&BuildSource> {
        (self.in_tiles && self.presence != Presence::Absent).then_some(&self.source)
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
    move_count: u64,
    /// A tile call takes the flags while it only reads the table. An edit has the table to itself, and needs no lock.
    dirty: Mutex<DirtyObjects>,
    pub attachments: Attachments,
    pub posts: Posts,
    /// The world's origin, and its grid once that has been shifted.
    frame: (Tile, Option<Grid>),
}

/// A panic there poisons the tiles' lock too.
fn own(dirty: &mut Mutex<DirtyObjects>) -> &mut DirtyObjects {
    dirty.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl Objects {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn origin(&self) -> Tile {
        self.frame.0
    }

    pub fn set_origin(&mut self, grid: Grid, origin: Tile) {
        self.frame = (origin, Some(grid));
    }

    /// What to add to a position that counts from an earlier origin.
    pub fn shift_since(&self, earlier: Tile) -> DVec3 {
        self.frame.1.map_or(DVec3::ZERO, |grid| grid.world_offset(earlier, self.frame.0))
    }

    /// Where the origin was when an object was posed.
    pub fn posed_origin(&self, id: u64) -> DVec3 {
        self.frame.1.zip(self.get(id)).map_or(DVec3::ZERO, |(grid, object)| grid.position_of(object.source.origin))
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

    pub fn sources_in_tiles(&self) -> impl Iterator<Item = &BuildSource> {
        self.slots.as_slice().iter().flatten().filter_map(Object::source_in_tiles)
    }

    /// An object's slot in the scene. It also asks for the object's own records, which an edit needs next.
    pub fn scene_slot(&mut self, id: u64) -> Option<u32> {
        let address: Address = self.address(id)?;
        self.slots.prefetch(address.slot);
        own(&mut self.dirty).prefetch(address.slot);
        address.scene_slot()
    }

    pub fn insert(&mut self, object: Object, scene_slot: Option<u32>) {
        let slot: u32 = self.free.pop().unwrap_or(self.slots.end());
        self.by_id.get_or_insert(object.source.id, Address { slot, scene_slot: scene_slot.unwrap_or(NOT_IN_SCENE) });
        if object.in_tiles {
            own(&mut self.dirty).note(slot, Kind::Replaced, None, &Aabb::EMPTY);
            if !self.posts.is_empty() {
                self.note_for_decks(&object.source, Kind::Replaced);
            }
        }
        self.slots.replace(slot, Some(object));
    }

    #[inline]
    pub fn move_to(&mut self, address: Address, placement: &Placement) {
        self.move_count += 1;
        let ((origin, grid), object) = (self.frame, &mut self.slots[address.slot]);
        let shifted: Option<Grid> = grid.filter(|_| object.source.origin != origin);
        let earlier: Transform =
            shifted.map_or(object.source.transform, |grid| object.source.transform_in(grid, origin));
        object.moves = [object.moves[1], self.move_count];
        // A host that sends every pose in every frame sends them rounded anew after a shift. That must cost no bake.
        if shifted.is_some() && earlier == placement.transform {
            object.earlier = object.source.transform;
            return;
        }
        object.earlier = earlier;
        let source: &mut BuildSource = self.edit(address.slot, Kind::Moved, &placement.bounds);
        (source.transform, source.bounds, source.origin) = (placement.transform, placement.bounds, origin);
        if !self.attachments.is_empty() {
            self.attachments.note_move(self.slots[address.slot].source.id);
        }
    }

    pub fn set_presence(&mut self, id: u64, presence: Presence) {
        let Some(Address { slot, .. }) = self.address(id) else { return };
        let object: &mut Object = &mut self.slots[slot];
        if object.in_tiles && object.presence != presence {
            own(&mut self.dirty).note(slot, Kind::Replaced, object.source_in_tiles(), &Aabb::EMPTY);
            object.presence = presence;
        }
    }

    /// How far a point of an object came in its last move, if that was in the frame in which `leader` last moved.
    pub fn motion_beside(&self, leader: u64, id: u64, point: DVec3) -> Option<DVec3> {
        let (leader, object) = (self.get(leader)?, self.get(id)?);
        let (origin, grid) = self.frame;
        let point: DVec3 = point + grid.map_or(DVec3::ZERO, |grid| grid.world_offset(origin, object.source.origin));
        let local = || object.source.transform.to_affine().inverse().transform_point3(point);
        (object.moves[1] > leader.moves[0]).then(|| point - object.earlier.to_affine().transform_point3(local()))
    }

    /// Returns the old mesh.
    pub fn set_mesh(&mut self, id: u64, mesh: Arc<Mesh>, placement: &Placement) -> Option<Arc<Mesh>> {
        if self.get(id)?.source.mesh.as_ref().is_some_and(|old| Arc::ptr_eq(old, &mesh)) {
            return None;
        }
        let source: &mut BuildSource = self.edit(self.slot_of(id), Kind::NewMesh, &Aabb::EMPTY);
        source.bounds = placement.bounds;
        source.mesh.replace(mesh)
    }

    pub fn set_area(&mut self, id: u64, area: u8) {
        if self.get(id).is_some_and(|object| object.source.area != area) {
            self.edit(self.slot_of(id), Kind::Replaced, &Aabb::EMPTY).area = area;
        }
    }

    pub fn remove(&mut self, id: u64) -> Option<Object> {
        self.forget_voyage(id);
        if !self.attachments.is_empty() {
            self.cut_loose(id);
        }
        let slot: u32 = self.by_id.remove_if(id, |_| true)?.slot;
        self.edit(slot, Kind::Replaced, &Aabb::EMPTY);
        self.free.push(slot);
        self.slots.replace(slot, None)
    }

    pub fn reserve(&mut self, objects: usize) -> Result<()> {
        self.slots.reserve(objects)?;
        reserve_total(&mut self.free, objects)?;
        own(&mut self.dirty).reserve(objects)
    }

    /// Returns the old table, to be dropped outside the lock.
    pub fn take_all(&mut self) -> Self {
        let dirty: Mutex<DirtyObjects> = own(&mut self.dirty).after_clearing().into();
        self.posts.note_clearing();
        let posts: Posts = std::mem::take(&mut self.posts);
        std::mem::replace(self, Self { dirty, posts, frame: self.frame, ..Self::default() })
    }

    /// Keeps the memory, and leaves the meshes to `take_leftovers`.
    pub fn clear(&mut self) {
        self.by_id.clear();
        self.slots.clear();
        self.free.clear();
        self.attachments = Attachments::default();
        self.posts.note_clearing();
        own(&mut self.dirty).clear();
    }

    pub fn has_leftovers(&self) -> bool {
        self.slots.has_leftovers()
    }

    /// The meshes of up to `count` objects from before the last `clear`.
    pub fn take_leftovers(&mut self, count: usize) -> impl Iterator<Item = Arc<Mesh>> {
        self.slots.take_leftovers(count).filter_map(|object| object.source.mesh)
    }

    /// A slice of the flagged objects, and whether edits have come since its round began.
    pub fn take_dirty(&self) -> (Slice, bool) {
        let mut dirty: MutexGuard<'_, DirtyObjects> = self.dirty();
        (dirty.take_slice(|slot| self.slots.get(slot)?.source_in_tiles()), dirty.has_next_round())
    }

    pub fn memory_bytes(&self) -> usize {
        self.by_id.memory_bytes()
            + self.slots.memory_bytes()
            + self.free.capacity() * size_of::<u32>()
            + self.dirty().memory_bytes()
            + self.attachments.memory_bytes()
    }

    fn dirty(&self) -> MutexGuard<'_, DirtyObjects> {
        self.dirty.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn slot_of(&self, id: u64) -> u32 {
        self.by_id.get(id).expect("the edit was checked").slot
    }

    /// Tells the tiles of an edit that the caller is about to make.
    fn edit(&mut self, slot: u32, kind: Kind, pose: &Aabb) -> &mut BuildSource {
        if !self.posts.is_empty() && self.slots[slot].in_tiles {
            self.note_for_decks(&self.slots[slot].source, kind);
        }
        let object: &mut Object = &mut self.slots[slot];
        if object.source_in_tiles().is_some() && (kind, object.presence) != (Kind::Moved, Presence::Held) {
            own(&mut self.dirty).note(slot, kind, Some(&object.source), pose);
        }
        &mut object.source
    }
}
