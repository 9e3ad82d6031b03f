//! Sets the poses of objects, alone or many at once.

use super::World;
use super::edits::{not_found, water_cannot_move};
use super::objects::{Address, Objects};
use crate::error::{Error, Result};
use crate::geometry::{Placement, Transform};
use crate::mesh::Mesh;
use crate::scene::Scene;
use crate::util::storage::large_vec;

/// Checks a move of one object, and finds the object.
#[inline(always)]
pub(super) fn check_pose(id: u64, transform: &Transform, objects: &Objects) -> Result<Address> {
    let address: Address = objects.address(id).ok_or_else(|| not_found(id))?;
    objects.at(address).source.mesh.as_deref().ok_or_else(|| water_cannot_move(id))?.check_transform(transform)?;
    Ok(address)
}

/// Makes a move that has been checked.
#[inline(always)]
pub(super) fn set_pose(address: Address, transform: &Transform, scene: &mut Scene, objects: &mut Objects) {
    let Some(mesh) = &objects.at(address).source.mesh else { return };
    let placement: Placement = mesh.checked_placement(transform);
    if let Some(slot) = address.scene_slot() {
        scene.follow(slot, &placement);
    }
    objects.move_to(address, &placement);
}

impl World {
    /// Moves an object. The tiles that it leaves and those that it enters change.
    pub fn update_object(&self, id: u64, transform: &Transform) -> Result<()> {
        self.while_editing(0, |scene, objects| {
            // In a large world the records come from main memory, and arrive while the move is checked.
            objects.scene_slot(id).inspect(|&slot| scene.prefetch_move(slot));
            let address: Address = objects.address(id).ok_or_else(|| not_found(id))?;
            let mesh: &Mesh = objects.at(address).source.mesh.as_deref().ok_or_else(|| water_cannot_move(id))?;
            let placement: Placement = mesh.placement(transform)?;
            address.scene_slot().inspect(|&slot| scene.move_to(slot, &placement));
            objects.move_to(address, &placement);
            Ok(())
        })
    }

    /// Moves many objects as one edit: all of them, or none. Of two transforms for one id, the later holds.
    pub fn update_objects(&self, ids: &[u64], transforms: &[Transform]) -> Result<()> {
        if ids.len() != transforms.len() {
            return Err(Error::invalid("ids and transforms differ in length"));
        }
        let mut addresses: Vec<Address> = large_vec(ids.len())?;
        self.while_editing(0, |scene, objects| {
            for (index, (&id, transform)) in ids.iter().zip(transforms).enumerate() {
                addresses.push(check_pose(id, transform, objects).map_err(|error| error.at("pose", index))?);
            }
            for (&address, transform) in addresses.iter().zip(transforms) {
                set_pose(address, transform, scene, objects);
            }
            Ok(())
        })
    }
}
