//! Finds the nodes of the scene, and where each one is.

use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4, Vec3, Vec4};
use underfoot::Transform;

use super::buffers::Buffers;
use super::messages::{Result, element, label};
use super::schema::{Document, InstanceAttributes, Node, Scene};

/// The library's limit.
pub const MAX_OBJECTS: usize = 1 << 24;

fn affine(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> DAffine3 {
    let [x, y, z, w]: [f64; 4] = rotation.map_or(Vec4::W, Vec4::from).as_dvec4().into();
    // Dividing by the squared length keeps a right angle exact, though its quaternion was rounded.
    let length_squared: f64 = x * x + y * y + z * z + w * w;
    let rotation: DMat3 = match length_squared > 0.0 {
        true => DMat3::from_cols(
            DVec3::new(w * w + x * x - y * y - z * z, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)) / length_squared,
            DVec3::new(2.0 * (x * y - w * z), w * w - x * x + y * y - z * z, 2.0 * (y * z + w * x)) / length_squared,
            DVec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), w * w - x * x - y * y + z * z) / length_squared,
        ),
        false => DMat3::IDENTITY,
    };
    let scale = DMat3::from_diagonal(scale.map_or(Vec3::ONE, Vec3::from).into());
    DAffine3::from_mat3_translation(rotation * scale, translation.map_or(Vec3::ZERO, Vec3::from).into())
}

fn local_placement(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(columns) => DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4()),
        None => affine(node.translation, node.rotation, node.scale),
    }
}

/// The index of the scene that has a name, or else that number.
pub fn find_scene(document: &Document, wanted: &str) -> Result<usize> {
    let named: Option<usize> = document.scenes.iter().position(|scene| scene.name.as_deref() == Some(wanted));
    named.or(wanted.parse().ok().filter(|&index| index < document.scenes.len())).ok_or_else(|| {
        let labels =
            document.scenes.iter().enumerate().map(|(index, scene)| label("scene", index, scene.name.as_ref()));
        let known: String = labels.reduce(|all, next| format!("{all}, {next}")).unwrap_or("none".into());
        format!("there is no scene {wanted:?}. The file has {known}")
    })
}

/// The roots of the chosen scene, the default one, or else the first. With no scenes, all nodes that have no parent.
fn roots(document: &Document, chosen: Option<usize>) -> Result<Vec<usize>> {
    if document.scenes.is_empty() {
        let mut children: Vec<usize> = document.nodes.iter().flat_map(|node| node.children.iter().copied()).collect();
        children.sort_unstable();
        return Ok((0..document.nodes.len()).filter(|node| children.binary_search(node).is_err()).collect());
    }
    let (index, count): (usize, usize) = (chosen.or(document.scene).unwrap_or(0), document.scenes.len());
    let scene: &Scene = element(&document.scenes, index, "scene")?;
    if count > 1 && chosen.is_none() {
        let label: String = label("scene", index, scene.name.as_ref());
        log::warn!("of the file's {count} scenes, only {label} is read. --scene chooses another");
    }
    Ok(scene.nodes.clone())
}

pub struct PlacedNode {
    pub index: usize,
    pub parent: Option<usize>,
    /// In the world.
    pub placement: DAffine3,
}

/// Parents come first.
pub fn of_scene(document: &Document, chosen: Option<usize>) -> Result<Vec<PlacedNode>> {
    let mut waiting: Vec<(usize, Option<usize>, DAffine3)> =
        roots(document, chosen)?.iter().rev().map(|&at| (at, None, DAffine3::IDENTITY)).collect();
    let (mut placed, mut is_placed) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent, frame)) = waiting.pop() {
        let node: &Node = element(&document.nodes, index, "node")?;
        if std::mem::replace(&mut is_placed[index], true) {
            return Err(format!(
                "{} has two parents, or is its own ancestor",
                label("node", index, node.name.as_ref())
            ));
        }
        let placement: DAffine3 = frame * local_placement(node);
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(index), placement)));
        placed.push(PlacedNode { index, parent, placement });
    }
    Ok(placed)
}

fn rounded(placement: DAffine3) -> Transform {
    // Adding zero turns -0 into 0.
    Transform { rows: [0, 1, 2].map(|row| (DMat4::from(placement).row(row).as_vec4() + 0.0).into()) }
}

/// Where a node's mesh stands: in one place, or in each that EXT_mesh_gpu_instancing lists. More than `room` are refused.
pub fn instances(node: &Node, placement: DAffine3, buffers: &Buffers<'_>, room: usize) -> Result<Vec<Transform>> {
    let Some(instancing) = node.extensions.as_ref().and_then(|extensions| extensions.instancing.as_ref()) else {
        return if room > 0 { Ok(vec![rounded(placement)]) } else { Err(too_many()) };
    };
    let InstanceAttributes { translation, rotation, scale } = instancing.attributes;
    let mut count: Option<usize> = None;
    for accessor in [translation, rotation, scale].into_iter().flatten() {
        let length: usize = element(&buffers.document.accessors, accessor, "accessor")?.count;
        if *count.get_or_insert(length) != length {
            return Err("the accessors of its instances differ in length".into());
        }
    }
    let count: usize = Some(count.unwrap_or(1)).filter(|&count| count <= room).ok_or_else(too_many)?;
    let translations: Vec<[f32; 3]> = translation.map_or(Ok(Vec::new()), |accessor| buffers.vectors(accessor))?;
    let rotations: Vec<[f32; 4]> = rotation.map_or(Ok(Vec::new()), |accessor| buffers.vectors(accessor))?;
    let scales: Vec<[f32; 3]> = scale.map_or(Ok(Vec::new()), |accessor| buffers.vectors(accessor))?;
    let local = |at: usize| affine(translations.get(at).copied(), rotations.get(at).copied(), scales.get(at).copied());
    Ok((0..count).map(|at| rounded(placement * local(at))).collect())
}

fn too_many() -> String {
    format!("the level is past the limit of {MAX_OBJECTS} objects")
}
