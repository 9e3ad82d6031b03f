//! Turns a file's bytes into objects, by the ending of its name.

use std::io;
use std::path::Path;
use std::sync::Arc;

use underfoot::{Mesh, ObjName, Transform, UpAxis};

use crate::error::Error;
use crate::gltf;
use crate::object::{Object, mesh_options};

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Default: Y, or what a saved mesh says.
    pub up: Option<UpAxis>,
    /// A glTF scene's name or number.
    pub scene: Option<String>,
    /// Names of groups, nodes or materials, each with its area. The first that fits a triangle counts.
    pub areas: Vec<(String, u8)>,
}

/// Gives a file that lies near the one being read. It takes a relative path with forward slashes, and the most bytes that
/// are wanted.
pub type Sibling<'a> = &'a dyn Fn(&str, u64) -> io::Result<Vec<u8>>;

fn read_obj(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Mesh, Error> {
    let rules = options
        .areas
        .iter()
        .flat_map(|(name, area)| [ObjName::Group, ObjName::Material].map(|kind| (kind(name), *area)));
    let mesh = Mesh::parse_obj(bytes, &rules.collect::<Vec<_>>(), &mesh_options(options.up.unwrap_or_default()));
    // The library has no name for bytes.
    mesh.map_err(|cause| match cause.to_string().strip_prefix("OBJ data") {
        Some(rest) => Error::File(format!("{name}{rest}")),
        None => Error::File(format!("{name}: {cause}")),
    })
}

fn read_saved_mesh(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Mesh, Error> {
    let mesh = Mesh::load(bytes).map_err(|cause| format!("{name}: {cause}"))?;
    if options.up.is_some_and(|up| up != mesh.up_axis()) {
        return Err(Error::Setting(format!("{name} was saved with {:?} up: leave out --up", mesh.up_axis())));
    }
    if !options.areas.is_empty() {
        return Err(Error::Setting(format!("{name} has no names: give --area when you save it")));
    }
    Ok(mesh)
}

pub fn read(name: &str, bytes: &[u8], sibling: Sibling<'_>, options: &ReadOptions) -> Result<Vec<Object>, Error> {
    let mesh: Mesh = match Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "gltf" | "glb" => return gltf::read(bytes, sibling, options).map_err(|error| error.in_file(name)),
        "obj" | "ufmesh" if options.scene.is_some() => {
            return Err(Error::Setting(format!("{name} has no scenes: leave out --scene")));
        }
        "obj" => read_obj(name, bytes, options)?,
        "ufmesh" => read_saved_mesh(name, bytes, options)?,
        _ => return Err(Error::File(format!("{name}: only .obj, .gltf, .glb and .ufmesh files are read"))),
    };
    let name: String = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(vec![Object { name, node: None, mesh: Arc::new(mesh), transform: Transform::IDENTITY }])
}
