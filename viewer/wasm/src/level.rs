//! Opens a level as the command does, and hands its triangles and its BVH over to be drawn.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use underfoot::{BvhBox, Mesh, UpAxis, WorldOptions};
use underfoot_level::{Guess, Level, Object, ReadOptions, guess, read};

use crate::host::{attach, read_file};
use crate::{Point, Reply, Result};

/// More lines than this are no longer a picture.
const MAX_BOXES: usize = 50_000;

/// An axis or a unit that is left out is guessed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    name: String,
    up: Option<char>,
    metres_per_unit: Option<f32>,
    tile_size: u32,
}

fn read_objects(name: &str, up: Option<UpAxis>) -> Result<Vec<Object>> {
    let bytes: Vec<u8> = read_file(name).map_err(|cause| format!("{name}: {cause}"))?;
    Ok(read(name, &bytes, &|path, _| read_file(path), &ReadOptions { up, ..Default::default() })?)
}

pub fn open(reading: &Reading) -> Result<Level> {
    let mut options = WorldOptions::default();
    (options.tile_size, options.metres_per_unit) = (reading.tile_size, reading.metres_per_unit.unwrap_or(1.0));
    let up: Option<UpAxis> = reading.up.map(|axis| if axis == 'z' { UpAxis::Z } else { UpAxis::Y });
    let level = Level::new(read_objects(&reading.name, up)?, options)?;

    let Guess { up, unit } = if up.is_none() { guess(&level) } else { Guess::default() };
    options.metres_per_unit = unit.map_or(options.metres_per_unit, |unit| unit.metres);
    // A saved mesh has an axis of its own, and refuses another.
    match up.and_then(|up| read_objects(&reading.name, Some(up)).ok()) {
        Some(turned) => Ok(Level::new(turned, options)?),
        None if unit.is_some() => Ok(Level::new(level.objects, options)?),
        None => Ok(level),
    }
}

pub fn describe(level: &Level) -> Value {
    let mut transforms: HashMap<*const Mesh, Vec<f32>> = HashMap::new();
    for Object { mesh, transform, .. } in &level.objects {
        transforms.entry(Arc::as_ptr(mesh)).or_default().extend(transform.rows.as_flattened());
    }
    let describe_mesh = |mesh: &Mesh| {
        json!({
            "positions": attach(mesh.positions().as_flattened()),
            "indices": attach(mesh.triangles().as_flattened()),
            "transforms": attach(&transforms[&std::ptr::from_ref(mesh)]),
        })
    };
    let WorldOptions { up_axis, metres_per_unit, tile_size, cell_size, .. } = level.options;
    let info: Value = json!({
        "up": if up_axis == UpAxis::Z { "z" } else { "y" },
        "metresPerUnit": metres_per_unit,
        "tileWidth": tile_size as f32 * cell_size / metres_per_unit,
        "objects": level.objects.len(),
        "triangles": level.objects.iter().map(|object| object.mesh.triangles().len() as u64).sum::<u64>(),
        "areas": level.meshes().into_iter().filter_map(Mesh::areas).flatten().copied().collect::<BTreeSet<u8>>(),
        "bounds": level.bounds(),
    });
    json!({ "info": info, "meshes": level.meshes().into_iter().map(describe_mesh).collect::<Value>() })
}

fn corners_of(BvhBox { min, max, .. }: &BvhBox) -> [Point; 8] {
    std::array::from_fn(|bits| [0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]))
}

/// One layer of boxes. The layers of the world's tree come first, and those of the meshes' trees go on from there.
pub fn bvh_boxes(level: &Level, depth: u32) -> Reply {
    let layer = |boxes: Vec<BvhBox>, depth: u32| boxes.into_iter().filter(move |it| it.depth == depth || it.is_leaf);
    let (mut corners, mut are_leaves) = (Vec::<Point>::new(), Vec::<u8>::new());
    let of_world: Vec<BvhBox> = level.world.bvh_boxes(u32::MAX)?;
    let height: u32 = of_world.iter().map(|it| it.depth).max().unwrap_or(0);
    if let Some(depth) = depth.checked_sub(height) {
        for object in &level.objects {
            if are_leaves.len() > MAX_BOXES {
                break;
            }
            for it in layer(object.mesh.bvh_boxes(depth), depth) {
                corners.extend(object.placed(&corners_of(&it)));
                are_leaves.push(it.is_leaf.into());
            }
        }
    } else {
        corners.extend(layer(level.world.bvh_boxes(depth)?, depth).flat_map(|it| corners_of(&it)));
        are_leaves.resize(corners.len() / 8, 0);
    }
    let count: usize = are_leaves.len().min(MAX_BOXES);
    Ok(json!({
        "corners": attach(corners[..8 * count].as_flattened()),
        "areLeaves": attach(&are_leaves[..count]),
        "isCutShort": count < are_leaves.len(),
    }))
}
