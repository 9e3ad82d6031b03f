//! Reads the geometry of a glTF 2 file, with an object for each node that has a mesh.

mod accessors;
mod buffers;
mod container;
mod meshes;
mod messages;
mod nodes;
mod schema;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use underfoot::{Mesh, MeshOptions, Transform};

use self::buffers::Buffers;
pub use self::container::pack;
use self::meshes::MeshReader;
use self::messages::{Result, element, label};
use self::nodes::MAX_OBJECTS;
use self::schema::{Document, Node, Preamble};
use crate::files;
use crate::object::Object;
use crate::text::counted;

const READ_EXTENSIONS: [&str; 2] = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
/// An extension's name is its vendor, its topic and the rest. These topics leave the triangles as they are.
const HARMLESS_TOPICS: [&str; 10] =
    ["materials", "texture", "image", "techniques", "technique", "blend", "lights", "animation", "audio", "xmp"];

fn can_load_with(extension: &str) -> bool {
    // A node that is not drawn is as solid as any other.
    READ_EXTENSIONS.contains(&extension)
        || extension == "KHR_node_visibility"
        || extension.split('_').nth(1).is_some_and(|topic| HARMLESS_TOPICS.contains(&topic))
}

fn parse(json: &[u8]) -> Result<Document> {
    // Some exporters write a byte-order mark, names in a code page, or NUL bytes for padding.
    let json = String::from_utf8_lossy(json);
    let json: &str = json.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let malformed = |cause: serde_json::Error| format!("it is not valid glTF: {cause}");
    let Preamble { asset, extensions_required: mut lacking } = serde_json::from_str(json).map_err(malformed)?;
    if asset.version.split('.').next() != Some("2") {
        return Err(format!("it is glTF {}, and only version 2 is read", asset.version));
    }
    lacking.retain(|extension| !can_load_with(extension));
    if !lacking.is_empty() {
        return Err(format!("it needs {}, which underfoot lacks: export it without that", lacking.join(" and ")));
    }
    serde_json::from_str(json).map_err(malformed)
}

pub fn read(path: &Path, options: &MeshOptions) -> Result<Vec<Object>> {
    let bytes: Vec<u8> = files::read(path, u64::MAX).map_err(|cause| cause.to_string())?;
    let (json, binary) = container::unpack(&bytes)?;
    let document: Document = parse(json)?;
    let buffers = Buffers::new(&document, binary, path.parent().unwrap_or(path));
    let mut reader = MeshReader::new(&buffers);
    let mut meshes: HashMap<usize, Option<Arc<Mesh>>> = HashMap::new();
    let (mut objects, mut skinned, mut morphed): (Vec<Object>, usize, usize) = (Vec::new(), 0, 0);
    for (index, placement) in nodes::of_scene(&document)? {
        let node: &Node = &document.nodes[index];
        let in_node = |cause: String| format!("{}: {cause}", label("node", index, node.name.as_ref()));
        let Some(mesh_index) = node.mesh else { continue };
        if node.skin.is_some() {
            skinned += 1;
            continue;
        }
        let source: &schema::Mesh = element(&document.meshes, mesh_index, "mesh").map_err(in_node)?;
        let in_mesh = |cause: String| format!("{}: {cause}", label("mesh", mesh_index, source.name.as_ref()));
        let Some(mesh) = (match meshes.entry(mesh_index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(reader.read(source, options).map_err(in_mesh)?.map(Arc::new)),
        }) else {
            continue;
        };
        let weights: Option<&Vec<f32>> = node.weights.as_ref().or(source.weights.as_ref());
        morphed += usize::from(weights.is_some_and(|weights| weights.iter().any(|&weight| weight != 0.0)));
        let name: String = node.name.clone().or_else(|| source.name.clone()).unwrap_or_else(|| format!("node {index}"));
        let transforms: Vec<Transform> =
            nodes::instances(node, placement, &buffers, MAX_OBJECTS - objects.len()).map_err(in_node)?;
        objects.try_reserve(transforms.len()).map_err(|cause| cause.to_string())?;
        let object = |transform| Object { name: name.clone(), node: Some(index), mesh: Arc::clone(mesh), transform };
        objects.extend(transforms.into_iter().map(object));
    }
    if skinned > 0 {
        log::warn!("left out {} with a skin", counted(skinned, "node"));
    }
    if morphed > 0 {
        log::warn!("ignored the morph targets of {}", counted(morphed, "node"));
    }
    Ok(objects)
}
