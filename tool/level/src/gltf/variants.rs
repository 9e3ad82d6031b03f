//! Makes the meshes that nodes share. One glTF mesh gives several where its nodes differ in area, or in which way is up.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DVec3, IVec3, Vec3};
use serde_json::Value;
use underfoot::{AREA_OF_OBJECT, Mesh, Transform, UpAxis};

use super::buffers::Buffers;
use super::meshes::{MeshReader, Surface};
use super::messages::Result;
use super::schema::Document;
use crate::object::{affine_of, mesh_options};
use crate::reading::ReadOptions;

/// A face whose normal points further down than this is no wall.
const DOWNWARDS: f32 = -0.1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    mesh: usize,
    /// The first area rule that names the node.
    rule: Option<usize>,
    /// Roughly the world's up in the mesh's space, if it has a double-sided material.
    up: Option<IVec3>,
}

pub struct Variants<'a> {
    document: &'a Document,
    options: &'a ReadOptions,
    reader: MeshReader<'a>,
    made: HashMap<Key, Option<Arc<Mesh>>>,
    /// For each area rule, whether a name has fitted it.
    pub is_rule_used: Vec<bool>,
}

/// One of 26 directions, so that rocks which each have their own tilt still share a few meshes.
fn local_up(transform: &Transform, up_axis: UpAxis) -> IVec3 {
    let matrix: DMat3 = affine_of(transform).matrix3;
    // Unlike the inverse, this also serves a floor that is squashed flat.
    let up: DVec3 = match up_axis {
        UpAxis::Z => matrix.row(0).cross(matrix.row(1)),
        _ => matrix.row(2).cross(matrix.row(0)),
    };
    (up / up.abs().max_element() * if matrix.determinant() < 0.0 { -1.0 } else { 1.0 }).round().as_ivec3()
}

impl<'a> Variants<'a> {
    pub fn new(buffers: &'a Buffers<'a>, options: &'a ReadOptions) -> Self {
        let (reader, is_rule_used) = (MeshReader::new(buffers), vec![false; options.areas.len()]);
        Self { document: buffers.document, options, reader, made: HashMap::new(), is_rule_used }
    }

    /// The first area rule for a name.
    pub fn rule(&mut self, name: Option<&str>) -> Option<usize> {
        let rule: usize = self.options.areas.iter().position(|(wanted, _)| Some(wanted.as_str()) == name)?;
        self.is_rule_used[rule] = true;
        Some(rule)
    }

    /// `None` for a mesh of only points and lines.
    pub fn get(&mut self, mesh: usize, rule: Option<usize>, transform: &Transform) -> Result<Option<Arc<Mesh>>> {
        let has_two_sides: bool =
            self.document.meshes[mesh].primitives.iter().any(|primitive| self.is_double_sided(primitive.material));
        let key =
            Key { mesh, rule, up: has_two_sides.then(|| local_up(transform, self.options.up.unwrap_or_default())) };
        if !self.made.contains_key(&key) {
            let surface: Surface = self.reader.read(&self.document.meshes[mesh])?;
            let made = (!surface.triangles.is_empty()).then(|| self.make(surface, key).map(Arc::new));
            self.made.insert(key, made.transpose().map_err(|cause| cause.to_string())?);
        }
        Ok(self.made[&key].clone())
    }

    fn material(&self, index: Option<usize>) -> &'a Value {
        index.map_or(&Value::Null, |index| &self.document.materials[index])
    }

    fn is_double_sided(&self, material: Option<usize>) -> bool {
        self.material(material)["doubleSided"] == true
    }

    fn make(&mut self, Surface { positions, mut triangles, parts }: Surface, key: Key) -> underfoot::Result<Mesh> {
        let options = mesh_options(self.options.up.unwrap_or_default());
        let up: Vec3 = key.up.unwrap_or_default().as_vec3().normalize_or_zero();
        let faces_down = |&triangle: &usize| {
            let [a, b, c] = triangles[triangle].map(|corner| Vec3::from(positions[corner as usize]));
            (b - a).cross(c - a).normalize_or_zero().dot(up) < DOWNWARDS
        };
        let two_sided = parts.iter().filter(|(material, _)| self.is_double_sided(*material));
        let mut turned: Vec<usize> = two_sided.flat_map(|(_, range)| range.clone()).filter(faces_down).collect();
        let mut mesh = Mesh::new(positions.clone(), triangles.clone(), &options)?;
        // Blender makes every material double-sided. The underside of a crate is still no floor, and keeps it closed.
        turned.retain(|&triangle| !mesh.is_in_closed_part(triangle as u32));
        if !turned.is_empty() {
            turned.iter().for_each(|&triangle| triangles[triangle].swap(1, 2));
            mesh = Mesh::new(positions, triangles, &options)?;
        }
        let mut areas: Vec<u8> = Vec::new();
        for (material, range) in parts {
            let rule: Option<usize> =
                self.rule(self.material(material)["name"].as_str()).into_iter().chain(key.rule).min();
            areas.resize(range.end, rule.map_or(AREA_OF_OBJECT, |rule| self.options.areas[rule].1));
        }
        if areas.iter().all(|&area| area == AREA_OF_OBJECT) { Ok(mesh) } else { mesh.with_areas(areas) }
    }
}
