//! Reads the geometry of a glTF 2 file, with an object for each node that has a mesh.

mod accessors;
mod buffers;
mod collision;
mod compression;
mod container;
mod integers;
mod meshes;
mod messages;
mod nodes;
mod requirements;
mod schema;
mod variants;

use underfoot::Transform;

use self::buffers::Buffers;
pub use self::container::pack;
use self::messages::{Result, element, label};
use self::nodes::{MAX_OBJECTS, PlacedNode};
use self::requirements::Requirements;
use self::schema::{Document, Node};
use self::variants::Variants;
use crate::error::Error;
use crate::object::Object;
use crate::reading::{ReadOptions, Sibling};
use crate::words::counted;

fn parse(json: &[u8]) -> Result<Document> {
    // Some exporters write a byte-order mark, names in a code page, or NUL bytes for padding.
    let json = String::from_utf8_lossy(json);
    let json: &str = json.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let malformed = |cause: serde_json::Error| format!("it is not valid glTF: {cause}");
    serde_json::from_str::<Requirements>(json).map_err(malformed)?.check(json)?;
    serde_json::from_str(json).map_err(malformed)
}

pub fn read(bytes: &[u8], sibling: Sibling<'_>, options: &ReadOptions) -> std::result::Result<Vec<Object>, Error> {
    let (json, binary) = container::unpack(bytes)?;
    let document: Document = parse(json)?;
    let scene = options.scene.as_ref().map(|wanted| nodes::find_scene(&document, wanted));
    let placed: Vec<PlacedNode> = nodes::of_scene(&document, scene.transpose().map_err(Error::Setting)?)?;
    let mut objects: Vec<Object> = objects_of(&placed, &Buffers::new(&document, binary, sibling), options)?;
    let mut parents: Vec<Option<usize>> = vec![None; document.nodes.len()];
    placed.iter().for_each(|node| parents[node.index] = node.parent);
    collision::replace_drawn(&mut objects, &parents);
    Ok(objects)
}

fn objects_of(placed: &[PlacedNode], buffers: &Buffers<'_>, options: &ReadOptions) -> Result<Vec<Object>> {
    let (document, mut variants) = (buffers.document, Variants::new(buffers, options));
    let (mut objects, mut skinned, mut morphed): (Vec<Object>, usize, usize) = (Vec::new(), 0, 0);
    // A node's area rule also serves the nodes under it.
    let mut rules: Vec<Option<usize>> = vec![None; document.nodes.len()];
    for &PlacedNode { index, parent, placement } in placed {
        let node: &Node = &document.nodes[index];
        rules[index] = variants.rule(node.name.as_deref()).into_iter().chain(parent.and_then(|at| rules[at])).min();
        let in_node = |cause: String| format!("{}: {cause}", label("node", index, node.name.as_ref()));
        let Some(mesh_index) = node.mesh else { continue };
        if node.skin.is_some() {
            skinned += 1;
            continue;
        }
        let source: &schema::Mesh = element(&document.meshes, mesh_index, "mesh").map_err(in_node)?;
        let in_mesh = |cause: String| format!("{}: {cause}", label("mesh", mesh_index, source.name.as_ref()));
        let rule: Option<usize> = variants.rule(source.name.as_deref()).into_iter().chain(rules[index]).min();
        let weights: Option<&Vec<f32>> = node.weights.as_ref().or(source.weights.as_ref());
        morphed += usize::from(weights.is_some_and(|weights| weights.iter().any(|&weight| weight != 0.0)));
        let name: String = node.name.clone().or_else(|| source.name.clone()).unwrap_or_else(|| format!("node {index}"));
        let transforms: Vec<Transform> =
            nodes::instances(node, placement, buffers, MAX_OBJECTS - objects.len()).map_err(in_node)?;
        objects.try_reserve(transforms.len()).map_err(|cause| cause.to_string())?;
        for transform in transforms {
            let mesh = variants.get(mesh_index, rule, &transform).map_err(in_mesh)?;
            objects.extend(mesh.map(|mesh| Object { name: name.clone(), node: Some(index), mesh, transform }));
        }
    }
    if skinned > 0 {
        log::warn!("left out {} with a skin", counted(skinned, "node"));
    }
    if morphed > 0 {
        log::warn!("ignored the morph targets of {}", counted(morphed, "node"));
    }
    for ((name, _), _) in options.areas.iter().zip(&variants.is_rule_used).filter(|(_, is_used)| !**is_used) {
        log::warn!("no node, mesh or material is called {name:?}");
    }
    Ok(objects)
}
