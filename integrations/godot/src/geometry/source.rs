//! One node's objects in the library's world.

use std::sync::Arc;

use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use underfoot::{EditBatch, Mesh, ObjectOptions, ObjectUsage, Transform};

use super::content::{Kind, Part, Role, Rules};
use super::meshes::Meshes;
use crate::convert::{options, to_transform};
use crate::errors::{LastProblem, Result};
use crate::navigation::Navigation;
use crate::slots::Slot;

/// What all the sources of a world share.
pub struct Stage {
    pub navigation: Arc<Navigation>,
    pub rules: Rules,
    pub meshes: Meshes,
    /// The ids of a scene's objects do not depend on those of its nodes.
    pub last_object: u64,
}

/// A part that is in the library's world.
pub struct Placed {
    pub id: u64,
    pub mesh: Arc<Mesh>,
    pub local: Transform3D,
    resource: InstanceId,
}

pub struct Source {
    pub node: Gd<Node3D>,
    pub parent: Option<InstanceId>,
    pub kind: Kind,
    /// As the library has it.
    pub pose: Transform3D,
    /// The highest node at or over this one that moves.
    pub mover: Option<InstanceId>,
    pub role: Role,
    pub objects: Vec<Placed>,
    pub problem: LastProblem,
    /// The resources of these are held.
    parts: Vec<Part>,
    fingerprint: Option<u64>,
    area: Option<Slot>,
    is_movable: bool,
}

/// Games hide a node by scaling it to nothing.
pub fn is_flat(pose: Transform3D) -> bool {
    pose.basis.determinant().abs() < 1e-12
}

fn key(resource: InstanceId, local: Transform3D) -> (InstanceId, [[u32; 4]; 3]) {
    (resource, to_transform(local).rows.map(|row| row.map(f32::to_bits)))
}

impl Source {
    /// It has no objects until its first `reload`.
    pub fn new(node: Gd<Node3D>, kind: Kind) -> Self {
        Self {
            pose: node.get_global_transform(),
            parent: None,
            node,
            kind,
            mover: None,
            role: Role::Surface(0),
            objects: Vec::new(),
            problem: LastProblem::default(),
            parts: Vec::new(),
            fingerprint: None,
            area: None,
            is_movable: false,
        }
    }

    /// About how many small nodes could be looked at in the time that this one takes.
    pub fn weight(&self) -> usize {
        1 + if self.fingerprint.is_some() { self.parts.len() / 32 } else { self.parts.len() / 2 }
    }

    pub fn uses(&self, resource: InstanceId) -> bool {
        self.parts.iter().any(|part| part.resource_id() == resource)
    }

    /// Reloads it if its parts have changed, and gives whether they have.
    pub fn poll(&mut self, stage: &mut Stage) -> bool {
        let fingerprint: Option<u64> = self.kind.fingerprint();
        if fingerprint.is_some() && fingerprint == self.fingerprint {
            return false;
        }
        let (role, parts) = self.kind.read(stage.rules);
        let has_changed: bool = role != self.role || parts != self.parts;
        self.fingerprint = fingerprint;
        if has_changed {
            self.replace(stage, role, parts);
        }
        has_changed
    }

    pub fn reload(&mut self, stage: &mut Stage) {
        let (role, parts) = self.kind.read(stage.rules);
        self.fingerprint = self.kind.fingerprint();
        self.replace(stage, role, parts);
    }

    /// The node may have been freed.
    pub fn remove(mut self, stage: &mut Stage) {
        self.remove_objects(stage);
        self.parts.iter().for_each(|part| stage.meshes.release(part.resource_id()));
    }

    fn remove_objects(&mut self, stage: &mut Stage) {
        for Placed { id, .. } in self.objects.drain(..) {
            stage.navigation.world.remove_object(id).ok();
            stage.navigation.owners().remove(&id);
        }
    }

    fn replace(&mut self, stage: &mut Stage, role: Role, parts: Vec<Part>) {
        parts.iter().for_each(|part| stage.meshes.hold(&part.resource));
        for part in std::mem::replace(&mut self.parts, parts) {
            stage.meshes.release(part.resource_id());
        }
        let outcome: Result<()> = self.place(stage, role);
        if outcome.is_err() {
            self.remove_objects(stage);
        }
        // A shape that cannot be read leaves the node's others in place.
        let readable = self.parts.iter().try_for_each(|part| stage.meshes.get(part.resource_id()).map(drop));
        self.problem.note(self.node.instance_id(), outcome.and(readable));
    }

    fn object_options(&self) -> ObjectOptions {
        options(|options: &mut ObjectOptions| {
            options.movable = self.is_movable;
            match self.role {
                Role::Surface(layers) => options.layers = layers,
                Role::Volume(_) => {
                    (options.usage, options.area) =
                        (ObjectUsage::AreaVolume, self.area.as_deref().map_or(0, |&area| area));
                }
            }
        })
    }

    /// Edits only the objects that differ, so that only their tiles are baked again.
    fn place(&mut self, stage: &mut Stage, role: Role) -> Result<()> {
        let essence = |options: ObjectOptions| (options.layers, options.area, options.movable);
        let before: ObjectOptions = self.object_options();
        // Letting go first keeps its number when only its cost changes.
        (self.role, self.is_movable, self.area) = (role, self.mover.is_some(), None);
        if let Role::Volume(passage) = role
            && passage.navigation_layers != 0
        {
            self.area = Some(stage.navigation.area_for(passage)?);
        }
        let (options, mut batch) = (self.object_options(), EditBatch::default());
        let mut old: FxHashMap<_, &Placed> =
            self.objects.iter().map(|object| (key(object.resource, object.local), object)).collect();
        let mut objects: indexmap::IndexMap<_, Placed, FxBuildHasher> = Default::default();
        for part @ &Part { local, .. } in self.parts.iter().filter(|part| !is_flat(self.pose * part.local)) {
            let (resource, pose): (InstanceId, Transform) = (part.resource_id(), to_transform(self.pose * local));
            let Ok(Some(mesh)) = stage.meshes.get(resource) else { continue };
            let indexmap::map::Entry::Vacant(entry) = objects.entry(key(resource, local)) else { continue };
            let earlier: Option<&Placed> = old.remove(entry.key());
            stage.last_object += u64::from(earlier.is_none());
            let id: u64 = earlier.map_or(stage.last_object, |earlier| earlier.id);
            match earlier {
                None => batch.add_object(id, Arc::clone(mesh), &pose, &options),
                Some(_) if essence(options) != essence(before) => {
                    batch.remove_object(id);
                    batch.add_object(id, Arc::clone(mesh), &pose, &options);
                }
                Some(earlier) if !Arc::ptr_eq(mesh, &earlier.mesh) => batch.set_object_mesh(id, Arc::clone(mesh)),
                Some(_) => {}
            }
            entry.insert(Placed { id, mesh: Arc::clone(mesh), local, resource });
        }
        old.values().for_each(|object| batch.remove_object(object.id));
        stage.navigation.world.apply(&batch)?;
        let mut owners = stage.navigation.owners();
        old.values().for_each(|object| _ = owners.remove(&object.id));
        let owner: InstanceId = self.node.instance_id();
        owners.extend(objects.values().map(|object| (object.id, owner)));
        self.objects = objects.into_values().collect();
        Ok(())
    }

    /// Starts again at a pose that the library would not take as a move, or after one.
    pub fn replace_at(&mut self, stage: &mut Stage, pose: Transform3D) {
        self.remove_objects(stage);
        self.pose = pose;
        self.reload(stage);
    }
}
