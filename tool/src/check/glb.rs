//! Writes the level, its navmeshes and their links as a .glb, in glTF's own axes and units.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, Quat, Vec3};
use serde_json::{Value, json};
use underfoot::{Mesh, UpAxis};
use underfoot_level::{Level, Object, island_colour, pack_glb};

use super::links::Kind;
use super::navmesh::{FAILED_COLOUR, Navmesh};
use crate::navigators::{FailedTile, tile_width};

const LINES: u32 = 1;
const TRIANGLES: u32 = 4;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

const LEVEL_COLOUR: [u8; 3] = [205, 200, 190];
/// How far a navmesh is raised so that it does not flicker against the ground, in Recast space.
const LIFT: f32 = 0.05;

#[derive(Default)]
struct Writer {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    colours: Vec<[u8; 3]>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
}

fn push(list: &mut Vec<Value>, value: Value) -> usize {
    list.push(value);
    list.len() - 1
}

fn material(colour: [u8; 3]) -> Value {
    let [red, green, blue] = colour.map(|channel| (f32::from(channel) / 255.0).powf(2.2));
    json!({"pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0}})
}

impl Writer {
    fn accessor(&mut self, words: &[u32], target: u32, mut accessor: Value) -> usize {
        let (offset, length) = (self.binary.len(), size_of_val(words));
        self.binary.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        let view = json!({"buffer": 0, "byteOffset": offset, "byteLength": length, "target": target});
        accessor["bufferView"] = push(&mut self.views, view).into();
        push(&mut self.accessors, accessor)
    }

    fn mesh(&mut self, name: &str, mode: u32, positions: &[[f32; 3]], indices: &[u32], colour: [u8; 3]) -> usize {
        let bound = |pick: fn(Vec3, Vec3) -> Vec3| positions.iter().copied().map(Vec3::from).reduce(pick);
        let [min, max] = [bound(Vec3::min), bound(Vec3::max)].map(|corner| corner.unwrap_or_default().to_array());
        let accessor =
            json!({"componentType": FLOAT, "type": "VEC3", "count": positions.len(), "min": min, "max": max});
        let positions: usize = self.accessor(bytemuck::cast_slice(positions), ARRAY_BUFFER, accessor);
        let material: usize = self.colours.iter().position(|&known| known == colour).unwrap_or_else(|| {
            self.colours.push(colour);
            self.colours.len() - 1
        });
        let mut primitive = json!({"attributes": {"POSITION": positions}, "mode": mode, "material": material});
        if !indices.is_empty() {
            let accessor = json!({"componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()});
            primitive["indices"] = self.accessor(indices, ELEMENT_ARRAY_BUFFER, accessor).into();
        }
        push(&mut self.meshes, json!({"name": name, "primitives": [primitive]}))
    }

    /// A node for a plain list of corners, unless it is empty.
    fn shape(&mut self, name: &str, mode: u32, corners: &[[f32; 3]], colour: [u8; 3]) -> Option<usize> {
        let mesh: usize = (!corners.is_empty()).then(|| self.mesh(name, mode, corners, &[], colour))?;
        Some(push(&mut self.nodes, json!({"name": name, "mesh": mesh})))
    }

    /// `written` has the meshes that earlier objects used.
    fn object(&mut self, object: &Object, written: &mut HashMap<*const Mesh, usize>) -> usize {
        let (affine, Object { name, mesh, .. }) = (object.affine(), object);
        let (scale, rotation, translation) = affine.to_scale_rotation_translation();
        let rebuilt = DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), translation).matrix3;
        let fits = |axis| rebuilt.col(axis).abs_diff_eq(affine.matrix3.col(axis), 1e-6 * scale[axis].abs());
        let node: Value = if (0..3).all(fits) {
            let write = || self.mesh(name, TRIANGLES, mesh.positions(), mesh.triangles().as_flattened(), LEVEL_COLOUR);
            json!({
                "name": name,
                "mesh": *written.entry(Arc::as_ptr(mesh)).or_insert_with(write),
                "translation": translation.to_array(),
                "rotation": rotation.normalize().to_array(),
                "scale": scale.to_array(),
            })
        } else {
            // One node cannot shear.
            let positions: Vec<[f32; 3]> = object.placed(mesh.positions()).collect();
            let indices: Vec<u32> = object.placed_triangles().flatten().collect();
            json!({"name": name, "mesh": self.mesh(name, TRIANGLES, &positions, &indices, LEVEL_COLOUR)})
        };
        push(&mut self.nodes, node)
    }

    fn navmesh(&mut self, level: &Level, navmesh: &Navmesh, failed: &[FailedTile]) -> Vec<usize> {
        let mut nodes: Vec<usize> = Vec::new();
        for (rank, island) in navmesh.islands.iter().enumerate() {
            let corners: Vec<[f32; 3]> = island.triangles.iter().flat_map(|triangle| triangle.corners).collect();
            nodes.extend(self.shape(&format!("Island {rank}"), TRIANGLES, &corners, island_colour(rank)));
        }
        for (name, kind) in [("Drops", Kind::Drop), ("Jumps", Kind::Jump)] {
            let arcs =
                navmesh.links.iter().filter(|link| link.kind == kind).flat_map(|link| link.segments.iter().copied());
            nodes.extend(self.shape(name, LINES, &arcs.flatten().map(Into::into).collect::<Vec<_>>(), kind.colour()));
        }
        let [a, b, c, d] = [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]]
            .map(|[x, z]| level.turned(Vec3::new(x, 0.0, z)) * tile_width(level));
        let outline = |tile: &FailedTile| [a, b, b, c, c, d, d, a].map(|at| (at + Vec3::from(tile.position)).into());
        let outlines: Vec<[f32; 3]> =
            failed.iter().filter(|tile| tile.agent == navmesh.agent).flat_map(outline).collect();
        nodes.extend(self.shape("Failed tiles", LINES, &outlines, FAILED_COLOUR));
        nodes
    }

    /// A root that takes its children from the level's axes and units into glTF's.
    fn root(&mut self, level: &Level, name: &str, lift: f32, children: &[usize]) -> Option<usize> {
        let turn: Quat =
            if level.options.up_axis == UpAxis::Z { Quat::from_rotation_x(-FRAC_PI_2) } else { Quat::IDENTITY };
        let node = json!({
            "name": name,
            "children": children,
            "translation": [0.0, lift, 0.0],
            "rotation": turn.to_array(),
            "scale": Vec3::splat(level.scale()).to_array(),
        });
        (!children.is_empty()).then(|| push(&mut self.nodes, node))
    }
}

pub fn write(level: &Level, navmeshes: &[Navmesh], failed: &[FailedTile]) -> Result<Vec<u8>, String> {
    let (mut writer, mut written) = (Writer::default(), HashMap::new());
    let objects: Vec<usize> = level.objects.iter().map(|object| writer.object(object, &mut written)).collect();
    let mut roots: Vec<usize> = writer.root(level, "Level", 0.0, &objects).into_iter().collect();
    for navmesh in navmeshes {
        let parts: Vec<usize> = writer.navmesh(level, navmesh, failed);
        roots.extend(writer.root(level, &format!("Agent {}", navmesh.agent), LIFT, &parts));
    }
    let Writer { binary, views, accessors, colours, meshes, nodes } = writer;
    let document = json!({
        "asset": {"version": "2.0", "generator": concat!("underfoot ", env!("CARGO_PKG_VERSION"))},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": colours.into_iter().map(material).collect::<Value>(),
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": binary.len()}],
    });
    pack_glb(document.to_string().as_bytes(), &binary)
}
