//! A file's meshes, placed in a world.

use std::sync::Arc;

use glam::Vec3;
use underfoot::{Mesh, UpAxis, World, WorldOptions};

use crate::error::Error;
use crate::object::{Object, bounds_of};
use crate::words::counted;

pub struct Level {
    /// An object's id in the world is its index.
    pub objects: Vec<Object>,
    pub world: Arc<World>,
    pub options: WorldOptions,
}

impl Level {
    /// The up axis is that of the objects' meshes, whatever the options say.
    pub fn new(objects: Vec<Object>, mut options: WorldOptions) -> Result<Self, Error> {
        options.up_axis = objects.first().map(|object| object.mesh.up_axis()).unwrap_or_default();
        let world = World::new(&options).map_err(|cause| Error::Setting(cause.to_string()))?;
        let mut level = Self { objects: Vec::new(), world: Arc::new(world), options };
        for object in &objects {
            // A world refuses a scale of zero, but a floor that is squashed flat is still a floor.
            let added = level.add(object).or_else(|_| level.add(&object.flattened()?));
            added.map_err(|cause| format!("{:?}: {cause}", object.name))?;
        }
        match objects.len() - level.objects.len() {
            _ if level.objects.is_empty() => return Err(Error::File("it has no triangles".into())),
            0 => {}
            count => log::warn!("left out {} with no surface, as at a scale of 0", counted(count, "object")),
        }
        Ok(level)
    }

    fn add(&mut self, object: &Object) -> underfoot::Result<()> {
        if object.mesh.bounds().is_some() {
            let (id, mesh) = (self.objects.len() as u64, Arc::clone(&object.mesh));
            self.world.add_object(id, mesh, &object.transform, &Default::default())?;
            self.objects.push(object.clone());
        }
        Ok(())
    }

    /// Each of them once.
    pub fn meshes(&self) -> Vec<&Mesh> {
        let mut meshes: Vec<&Mesh> = self.objects.iter().map(|object| &*object.mesh).collect();
        meshes.sort_unstable_by_key(|&mesh| std::ptr::from_ref(mesh));
        meshes.dedup_by_key(|mesh| std::ptr::from_ref(*mesh));
        meshes
    }

    pub fn name_of(&self, object: u64) -> Option<String> {
        Some(self.objects.get(usize::try_from(object).ok()?)?.name.clone())
    }

    /// Turns a Y-up direction, as in Recast space, into the level's axes.
    pub fn turned(&self, direction: Vec3) -> Vec3 {
        if self.options.up_axis == UpAxis::Z { Vec3::new(direction.x, -direction.z, direction.y) } else { direction }
    }

    pub fn up(&self) -> Vec3 {
        self.turned(Vec3::Y)
    }

    /// The length of the level's unit in Recast space, which is in metres.
    pub fn scale(&self) -> f32 {
        self.options.recast_scale * self.options.metres_per_unit
    }

    /// The low and the high corner of the least box round it.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let grown = |[low, high]: [Vec3; 2], object: &Object| {
            let mut own: [Vec3; 2] = bounds_of(object.box_corners());
            // The box of a turned mesh has corners that the mesh does not reach.
            if object.is_turned() && (own[0].cmplt(low) | own[1].cmpgt(high)).any() {
                own = bounds_of(object.placed(object.mesh.positions()));
            }
            [low.min(own[0]), high.max(own[1])]
        };
        self.objects.iter().fold([Vec3::MAX, Vec3::MIN], grown).map(Into::into)
    }

    /// An area that no ground has. Islands are told apart with the links' area closed, so an agent that drops or jumps needs
    /// this as its `jump_area`.
    pub fn spare_area(&self) -> Option<u8> {
        let areas = self.meshes().into_iter().filter_map(Mesh::areas).flatten();
        let used: u64 = areas.fold(0, |used, &area| used | 1 << area.min(63));
        (1..63).find(|area| used >> area & 1 == 0)
    }
}
