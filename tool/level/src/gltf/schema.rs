//! The parts of a glTF document that hold geometry.
//!
//! Everything else is skipped unread, so no texture, image or animation can keep a level from loading. That is why this
//! is not the `gltf` crate, which checks the whole file and reads only float positions.

use serde::Deserialize;
use serde_json::Value;

use super::integers::integers;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    #[serde(default, deserialize_with = "integers")]
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    /// Only their names and `doubleSided` are looked at.
    pub materials: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub name: Option<String>,
    #[serde(deserialize_with = "integers")]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    #[serde(deserialize_with = "integers")]
    pub children: Vec<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub mesh: Option<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    #[serde(default, deserialize_with = "integers")]
    pub translation: Option<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub rotation: Option<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub scale: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    #[serde(default, deserialize_with = "integers")]
    pub indices: Option<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub mode: Option<u32>,
    #[serde(default, deserialize_with = "integers")]
    pub material: Option<usize>,
    pub extensions: Option<PrimitiveExtensions>,
}

#[derive(Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    #[serde(deserialize_with = "integers")]
    pub buffer_view: usize,
    /// These are ids in the compressed data, and no accessors.
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Attributes {
    #[serde(default, deserialize_with = "integers")]
    pub position: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    #[serde(default, deserialize_with = "integers")]
    pub buffer_view: Option<usize>,
    #[serde(default, deserialize_with = "integers")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integers")]
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    #[serde(deserialize_with = "integers")]
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    #[serde(deserialize_with = "integers")]
    pub count: usize,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseArray {
    #[serde(deserialize_with = "integers")]
    pub buffer_view: usize,
    #[serde(default, deserialize_with = "integers")]
    pub byte_offset: usize,
    /// Only the indices have one.
    #[serde(default, deserialize_with = "integers")]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    #[serde(deserialize_with = "integers")]
    pub buffer: usize,
    #[serde(default, deserialize_with = "integers")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integers")]
    pub byte_length: usize,
    #[serde(default, deserialize_with = "integers")]
    pub byte_stride: Option<usize>,
    pub extensions: Option<ViewExtensions>,
}

#[derive(Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    #[serde(deserialize_with = "integers")]
    pub buffer: usize,
    #[serde(default, deserialize_with = "integers")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integers")]
    pub byte_length: usize,
    #[serde(deserialize_with = "integers")]
    pub byte_stride: usize,
    #[serde(deserialize_with = "integers")]
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    #[serde(deserialize_with = "integers")]
    pub byte_length: u64,
}
