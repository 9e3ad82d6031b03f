//! Reserving room for objects, and clearing a world with or without that room.

use std::sync::Arc;

use super::World;
use super::state::State;
use crate::error::{Error, Result};
use crate::limits::MAX_OBJECTS;
use crate::mesh::Mesh;
use crate::scene::Scene;

/// After a clear that kept the tables, each edit lets go of this many of the old objects.
const LEFTOVERS_AN_EDIT: usize = 256;

impl World {
    /// Makes room for `objects` objects in all, so that no edit has to move a large table.
    ///
    /// From then on [`World::clear`] keeps that room and takes next to no time. The old objects' meshes are let go a
    /// few hundred at each later edit, or all at once by another call of this. 0 goes back to clears that free all.
    pub fn reserve(&self, objects: usize) -> Result<()> {
        if objects > MAX_OBJECTS {
            return Err(Error::limit(format!("{objects} is past the limit of {MAX_OBJECTS} objects in a world")));
        }
        let mut tiles = self.current_tiles()?;
        tiles.drop_leftovers();
        tiles.reserve(objects)?;
        drop(tiles);
        self.with_state(|state| {
            state.reserve(objects)?;
            state.is_reserved = objects > 0;
            Ok(state.take_leftovers(usize::MAX))
        })
        .map(drop)
    }

    /// Removes everything and starts a new generation of versions. The focuses and the origin stay.
    pub fn clear(&self) -> Result<()> {
        let old_tables = self.with_state(|State { scene, objects, room, is_reserved, .. }| {
            if *is_reserved {
                scene.clear();
                objects.clear();
                return Ok(None);
            }
            *room = 0;
            let empty: Scene = scene.emptied();
            Ok(Some((std::mem::replace(scene, empty), objects.take_all())))
        })?;
        // This frees the cached tile meshes too.
        old_tables.map_or(Ok(()), |_| self.current_tiles().map(drop))
    }
}

impl State {
    /// Grows the tables ahead of an edit, which can then fail whole for lack of memory.
    #[inline]
    pub(super) fn make_room(&mut self, new_objects: usize) -> Result<()> {
        let objects: usize = (self.objects.len() + new_objects).min(MAX_OBJECTS);
        if objects <= self.room { Ok(()) } else { self.reserve(objects.max(2 * self.room).min(MAX_OBJECTS)) }
    }

    fn reserve(&mut self, objects: usize) -> Result<()> {
        self.scene.reserve(objects)?;
        self.objects.reserve(objects)?;
        self.room = self.room.max(objects);
        Ok(())
    }

    /// The meshes of some objects from before a clear, which are best freed outside the lock. They are enough for
    /// so many new objects to find their slots empty.
    #[inline]
    pub(super) fn take_leftovers(&mut self, new_objects: usize) -> Vec<Arc<Mesh>> {
        if !(self.scene.has_leftovers() || self.objects.has_leftovers()) {
            return Vec::new();
        }
        let count: usize = new_objects.saturating_add(LEFTOVERS_AN_EDIT);
        self.scene.take_leftovers(count).chain(self.objects.take_leftovers(count)).collect()
    }
}
