//! A file's meshes, placed in a world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use serde::Serialize;
use underfoot::{Mesh, MeshOptions, Transform, UpAxis, World, WorldOptions};

use crate::failure::{Cause, Failure, Result};
use crate::object::{Object, mesh_options};
use crate::text::{self, counted};
use crate::{files, gltf, progress};

/// The file that a command reads.
pub struct Source {
    pub path: PathBuf,
    pub up: Option<UpAxis>,
}

pub struct Level {
    /// An object's id in the world is its index.
    pub objects: Vec<Object>,
    pub world: Arc<World>,
    pub options: WorldOptions,
}

#[derive(Serialize)]
pub struct LevelReport {
    objects: usize,
    meshes: usize,
    /// Each object counts its mesh's again.
    triangles: usize,
    bounds: [[f32; 3]; 2],
}

fn read_saved_mesh(Source { path, up }: &Source) -> Result<Mesh> {
    let bytes: Vec<u8> = files::read(path, u64::MAX).map_err(|cause| Failure::in_file(path, cause))?;
    let mesh = Mesh::load(&bytes).map_err(|cause| Failure::in_file(path, cause))?;
    if up.is_some_and(|up| up != mesh.up_axis()) {
        let message = format!("{} was saved with {:?} up: leave out --up", path.display(), mesh.up_axis());
        return Err(Failure::new(Cause::Usage, message));
    }
    Ok(mesh)
}

fn read_objects(source: &Source) -> Result<Vec<Object>> {
    let (path, options): (&Path, MeshOptions) = (&source.path, mesh_options(source.up.unwrap_or_default()));
    let mesh: Mesh = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "gltf" | "glb" => return gltf::read(path, &options).map_err(|cause| Failure::in_file(path, cause)),
        "obj" => Mesh::load_obj(path, &[], &options).map_err(|cause| Failure::new(Cause::File, cause))?,
        "ufmesh" => read_saved_mesh(source)?,
        _ => return Err(Failure::in_file(path, "only .obj, .gltf, .glb and .ufmesh files are read")),
    };
    let name: String = path.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(vec![Object { name, node: None, mesh: Arc::new(mesh), transform: Transform::IDENTITY }])
}

impl Level {
    pub fn load(source: &Source, mut options: WorldOptions) -> Result<Self> {
        progress::show("Reading", None, |_| {
            let objects: Vec<Object> = read_objects(source)?;
            options.up_axis = objects.first().map(|object| object.mesh.up_axis()).unwrap_or_default();
            let world =
                World::new(&options).map_err(|cause| Failure::new(Cause::Usage, format!("--world: {cause}")))?;
            let mut level = Self { objects: Vec::new(), world: Arc::new(world), options };
            for object in &objects {
                let refused = |cause| Failure::in_file(&source.path, format_args!("{:?}: {cause}", object.name));
                // A world refuses a scale of zero, but a floor that is squashed flat is still a floor.
                level.add(object).or_else(|_| level.add(&object.flattened()?)).map_err(refused)?;
            }
            match objects.len() - level.objects.len() {
                _ if level.objects.is_empty() => return Err(Failure::in_file(&source.path, "it has no triangles")),
                0 => {}
                count => log::warn!("left out {} with no surface, as at a scale of 0", counted(count, "object")),
            }
            Ok(level)
        })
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

    /// Turns a Y-up direction, as in Recast space, into the level's axes.
    pub fn turned(&self, direction: Vec3) -> Vec3 {
        if self.options.up_axis == UpAxis::Z { Vec3::new(direction.x, -direction.z, direction.y) } else { direction }
    }

    pub fn up(&self) -> Vec3 {
        self.turned(Vec3::Y)
    }

    pub fn report(&self) -> LevelReport {
        let corners = self.objects.iter().flat_map(Object::box_corners).map(Vec3::from);
        LevelReport {
            objects: self.objects.len(),
            meshes: self.meshes().len(),
            triangles: self.objects.iter().map(|object| object.mesh.triangles().len()).sum(),
            bounds: corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]).map(Into::into),
        }
    }
}

impl LevelReport {
    pub fn line(&self) -> String {
        let (objects, triangles) = (counted(self.objects, "object"), counted(self.triangles, "triangle"));
        let [low, high] = self.bounds.map(text::point);
        format!("Level: {objects}, {}, {triangles}, from {low} to {high}", counted(self.meshes, "mesh"))
    }
}
