//! Edits, alone or in a batch. Each is checked in full before anything changes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use rustc_hash::FxHashMap;

use super::objects::{Address, Object, Objects};
use super::options::check_area;
use super::poses::{check_pose, set_pose};
use super::state::{State, broken_world};
use super::{ObjectOptions, ObjectUsage, WaterOptions, World};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Aabb, Placement, Transform, UpAxis};
use crate::limits::MAX_OBJECTS;
use crate::mesh::{Interior, Mesh};
use crate::scene::{Scene, SceneRole};
use crate::tiles::{BuildSource, Role};
use crate::util::storage::{large_vec, out_of_memory, reserve};

#[derive(Clone, Debug)]
enum Edit {
    Add(Arc<Mesh>, Transform, ObjectOptions),
    AddWater(WaterOptions),
    Move(Transform),
    SetMesh(Arc<Mesh>),
    SetArea(u8),
    SetLayers(u32),
    Remove,
}

/// What an id stands for: a mesh and its pose, or `None` for water.
type Content<'a> = Option<(&'a Mesh, &'a Transform)>;

impl Edit {
    fn adds(&self) -> bool {
        matches!(self, Self::Add(..) | Self::AddWater(_))
    }

    fn check(&self, id: u64, existing: Option<Content>, object_count: usize, up_axis: UpAxis) -> Result<()> {
        match (self, existing) {
            (Self::Add(..) | Self::AddWater(_), Some(_)) => {
                Err(Error::new(ErrorKind::AlreadyExists, format!("object {id} already exists")))
            }
            (Self::Add(..) | Self::AddWater(_), None) if object_count >= MAX_OBJECTS => {
                Err(Error::limit(format!("object {id} is past the limit of {MAX_OBJECTS} objects in a world")))
            }
            (Self::Add(mesh, transform, options), None) => {
                options.check().and_then(|()| mesh.check_axis(transform, up_axis))?;
                mesh.check_transform(transform)
            }
            (Self::AddWater(water), None) => check_area(water.area).and(water.bounds(up_axis)).map(drop),
            (_, None) => Err(not_found(id)),
            (Self::Move(transform), Some(Some((mesh, _)))) => mesh.check_transform(transform),
            (Self::SetMesh(mesh), Some(Some((_, transform)))) => {
                mesh.check_axis(transform, up_axis).and_then(|()| mesh.check_transform(transform))
            }
            (Self::SetMesh(_), Some(None)) => Err(Error::invalid(format!("object {id} is water, which has no mesh"))),
            (Self::Move(_), Some(None)) => Err(water_cannot_move(id)),
            (Self::SetArea(area), Some(_)) => check_area(*area),
            (Self::SetLayers(_) | Self::Remove, Some(_)) => Ok(()),
        }
    }

    /// Returns the mesh that the object gave up, which is best freed outside the lock.
    fn apply(&self, id: u64, scene: &mut Scene, objects: &mut Objects) -> Option<Arc<Mesh>> {
        let scene_slot = objects.scene_slot(id).into_iter();
        match self {
            Self::Add(mesh, transform, options) => {
                let placement: &Placement = &mesh.checked_placement(transform);
                let (&ObjectOptions { layers, area, movable, usage, .. }, interior) = (options, options.interior());
                let role = if usage == ObjectUsage::AreaVolume { Role::AreaVolume } else { Role::Geometry(interior) };
                let scene_slot = matches!(usage, ObjectUsage::All | ObjectUsage::QueriesOnly)
                    .then(|| scene.insert(id, Arc::clone(mesh), placement, layers, area));
                if let Some(slot) = scene_slot {
                    scene.set_role(slot, SceneRole { interior, is_ground: usage == ObjectUsage::All, is_body: false });
                    if movable {
                        scene.expect_moves(slot);
                    }
                }
                let &Placement { bounds, transform, .. } = placement;
                let (mesh, origin) = (Some(Arc::clone(mesh)), objects.origin());
                let source = BuildSource { bounds, transform, origin, mesh, id, area, movable, role };
                objects.insert(Object::new(source, usage != ObjectUsage::QueriesOnly), scene_slot);
            }
            Self::AddWater(water) => {
                let bounds: Aabb = water.bounds(scene.up_axis()).expect("the edit was checked");
                let transform = Transform::IDENTITY;
                let source = BuildSource {
                    bounds,
                    transform,
                    origin: objects.origin(),
                    mesh: None,
                    id,
                    area: water.area,
                    movable: false,
                    role: Role::Geometry(Interior::Hollow),
                };
                objects.insert(Object::new(source, true), None);
            }
            Self::Move(transform) => set_pose(objects.address(id)?, transform, scene, objects),
            Self::SetMesh(mesh) => {
                let placement: &Placement = &mesh.checked_placement(&objects.get(id)?.source.transform);
                for slot in scene_slot {
                    scene.set_mesh(slot, Arc::clone(mesh), placement);
                    scene.set_posed_origin(slot, objects.posed_origin(id));
                }
                return objects.set_mesh(id, Arc::clone(mesh), placement);
            }
            &Self::SetArea(area) => {
                scene_slot.for_each(|slot| scene.set_area(slot, area));
                objects.set_area(id, area);
            }
            &Self::SetLayers(layers) => scene_slot.for_each(|slot| scene.set_layers(slot, layers)),
            Self::Remove => {
                scene_slot.for_each(|slot| scene.remove(slot));
                return objects.remove(id)?.source.mesh;
            }
        }
        None
    }
}

pub(super) fn not_found(id: u64) -> Error {
    Error::new(ErrorKind::NotFound, format!("object {id} does not exist"))
}

pub(super) fn water_cannot_move(id: u64) -> Error {
    Error::invalid(format!("object {id} is water, which has no transform: remove it and add it again"))
}

fn content_of(objects: &Objects, id: u64) -> Option<Content<'_>> {
    objects.get(id).map(|Object { source, .. }| Some((source.mesh.as_deref()?, &source.transform)))
}

/// Edits to apply as one with [`World::apply`], which is also where they are checked. Each method records the
/// [`World`] call of the same name.
#[derive(Clone, Debug, Default)]
pub struct EditBatch {
    edits: Vec<(u64, Edit)>,
}

impl EditBatch {
    /// Records [`World::add_object`].
    pub fn add_object(&mut self, id: u64, mesh: Arc<Mesh>, transform: &Transform, options: &ObjectOptions) {
        self.edits.push((id, Edit::Add(mesh, *transform, *options)));
    }

    /// Records [`World::add_water`].
    pub fn add_water(&mut self, id: u64, options: &WaterOptions) {
        self.edits.push((id, Edit::AddWater(*options)));
    }

    /// Records [`World::update_object`].
    pub fn update_object(&mut self, id: u64, transform: &Transform) {
        self.edits.push((id, Edit::Move(*transform)));
    }

    /// Records [`World::set_object_mesh`].
    pub fn set_object_mesh(&mut self, id: u64, mesh: Arc<Mesh>) {
        self.edits.push((id, Edit::SetMesh(mesh)));
    }

    /// Records [`World::set_object_area`].
    pub fn set_object_area(&mut self, id: u64, area: u8) {
        self.edits.push((id, Edit::SetArea(area)));
    }

    /// Records [`World::set_object_layers`].
    pub fn set_object_layers(&mut self, id: u64, layers: u32) {
        self.edits.push((id, Edit::SetLayers(layers)));
    }

    /// Records [`World::remove_object`].
    pub fn remove_object(&mut self, id: u64) {
        self.edits.push((id, Edit::Remove));
    }

    /// Empties the batch, and keeps its memory for the next frame.
    pub fn clear(&mut self) {
        self.edits.clear();
    }

    /// The memory that the batch holds, without the meshes, which are shared.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.edits.capacity() * size_of::<(u64, Edit)>()
    }

    /// Makes room for one more edit, or says that there is no memory for it.
    pub(crate) fn make_room(&mut self) -> Result<()> {
        reserve(&mut self.edits, 1)
    }

    /// Checks each edit against the world as the earlier ones would leave it. Finds the objects of most moves.
    fn check(&self, objects: &Objects, up_axis: UpAxis) -> Result<Vec<Option<Address>>> {
        let mut edited = FxHashMap::<u64, Option<Content>>::default();
        let (mut count, mut all) = (objects.len(), large_vec(self.edits.len())?);
        // Only a new mesh is checked against an earlier move, so most batches need not note their moves.
        let swaps_meshes: bool = self.edits.iter().any(|(_, edit)| matches!(edit, Edit::SetMesh(_)));
        for (index, (id, edit)) in self.edits.iter().enumerate() {
            // Hitboxes move by the thousand.
            if let Edit::Move(transform) = edit
                && !swaps_meshes
                && !edited.contains_key(id)
            {
                all.push(Some(check_pose(*id, transform, objects).map_err(|error| error.at("edit", index))?));
                continue;
            }
            all.push(None);
            let before = edited.get(id).copied().unwrap_or_else(|| content_of(objects, *id));
            edit.check(*id, before, count, up_axis).map_err(|error| error.at("edit", index))?;
            let after = match (edit, before) {
                (Edit::Add(mesh, transform, _), _) => Some(Some((&**mesh, transform))),
                (Edit::SetMesh(mesh), Some(Some((_, transform)))) => Some(Some((&**mesh, transform))),
                (Edit::Move(transform), Some(Some((mesh, _)))) if swaps_meshes => Some(Some((mesh, transform))),
                (Edit::AddWater(_), _) => Some(None),
                (Edit::Remove, _) => None,
                _ => continue,
            };
            count = count + usize::from(after.is_some()) - usize::from(before.is_some());
            edited.try_reserve(1).map_err(out_of_memory)?;
            edited.insert(*id, after);
        }
        Ok(all)
    }
}

impl World {
    /// Places a mesh under an id of the caller's choice.
    pub fn add_object(&self, id: u64, mesh: Arc<Mesh>, transform: &Transform, options: &ObjectOptions) -> Result<()> {
        self.edit(id, &Edit::Add(mesh, *transform, *options))
    }

    /// Adds water, as an object that only tiles see and that cannot move.
    pub fn add_water(&self, id: u64, options: &WaterOptions) -> Result<()> {
        self.edit(id, &Edit::AddWater(*options))
    }

    /// Swaps an object's mesh. Between two edits of one heightfield, only the tiles where they differ change.
    pub fn set_object_mesh(&self, id: u64, mesh: Arc<Mesh>) -> Result<()> {
        self.edit(id, &Edit::SetMesh(mesh))
    }

    /// Sets an object's area, 0 to 63. A new area always changes its tiles.
    pub fn set_object_area(&self, id: u64, area: u8) -> Result<()> {
        self.edit(id, &Edit::SetArea(area))
    }

    /// Sets the layers in which queries find an object. No tile changes.
    pub fn set_object_layers(&self, id: u64, layers: u32) -> Result<()> {
        self.edit(id, &Edit::SetLayers(layers))
    }

    /// Removes an object or a body of water.
    pub fn remove_object(&self, id: u64) -> Result<()> {
        self.edit(id, &Edit::Remove)
    }

    /// Applies every edit of a batch in order, or none. Queries and tiles see all of them or none.
    pub fn apply(&self, batch: &EditBatch) -> Result<()> {
        self.while_editing(batch.edits.iter().filter(|(_, edit)| edit.adds()).count(), |scene, objects| {
            let mut given_up: Vec<Arc<Mesh>> = Vec::new();
            for ((id, edit), address) in batch.edits.iter().zip(batch.check(objects, self.grid.up_axis)?) {
                match (edit, address) {
                    (Edit::Move(transform), Some(address)) => set_pose(address, transform, scene, objects),
                    _ => given_up.extend(edit.apply(*id, scene, objects)),
                }
            }
            Ok(given_up)
        })
        .map(drop)
    }

    fn edit(&self, id: u64, edit: &Edit) -> Result<()> {
        self.while_editing(edit.adds().into(), |scene, objects| {
            edit.check(id, content_of(objects, id), objects.len(), self.grid.up_axis)?;
            Ok(edit.apply(id, scene, objects))
        })
        .map(drop)
    }

    /// `change` may add up to `new_objects`.
    #[inline]
    pub(super) fn while_editing<T>(
        &self,
        new_objects: usize,
        change: impl FnOnce(&mut Scene, &mut Objects) -> Result<T>,
    ) -> Result<T> {
        let (_leftovers, result) = self.with_state(|state| {
            state.make_room(new_objects)?;
            let outcome = (state.take_leftovers(new_objects), change(&mut state.scene, &mut state.objects));
            if state.objects.attachments.has_moves() {
                state.objects.move_attached(&mut state.scene);
            }
            Ok(outcome)
        })?;
        result
    }

    /// A panic in `change` poisons the lock, and every later call checks for that.
    #[inline]
    pub(super) fn with_state<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        if self.tiles.is_poisoned() {
            return Err(broken_world());
        }
        let mut state = self.state.write()?;
        self.is_edited.store(true, Release);
        change(&mut state)
    }
}
