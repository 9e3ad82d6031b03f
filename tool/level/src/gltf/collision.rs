//! Puts the nodes that are named for collision in the place of those that are only drawn.
//!
//! Unreal's `UCX_Wall_01` stands for the node `Wall`. In Godot, what has no ending such as `-col` has no collision at all.

use std::collections::HashSet;

use glam::Vec3;
use underfoot::UpAxis;

use crate::object::{Object, bounds_of};
use crate::words::counted;

const UNREAL_PREFIXES: [&str; 4] = ["ucx_", "ubx_", "usp_", "ucp_"];
const GODOT_ENDINGS: [&str; 4] = ["-colonly", "-convcolonly", "-col", "-convcol"];
/// What is drawn may reach this share of their size past the collision nodes, and they still stand for it.
const OVERHANG: f32 = 0.1;

/// Without a number that follows the separator at its end.
fn unnumbered(name: &str, separator: char) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once(separator).filter(|(_, number)| is_number(number)).map_or(name, |(stem, _)| stem)
}

/// Each takes a name in lower case, and gives that of what it stands for. Blender puts `.001` after a name that is taken.
fn unreal_stem(name: &str) -> Option<&str> {
    UNREAL_PREFIXES.iter().find_map(|prefix| unnumbered(name, '.').strip_prefix(prefix))
}

fn godot_stem(name: &str) -> Option<&str> {
    GODOT_ENDINGS.iter().find_map(|ending| unnumbered(name, '.').strip_suffix(ending))
}

/// `parents` has each node's parent.
pub fn replace_drawn(objects: &mut Vec<Object>, parents: &[Option<usize>]) {
    let names: Vec<String> = objects.iter().map(|object| object.name.to_lowercase()).collect();
    let (mut replaced_names, mut replaced_nodes) = (HashSet::<&str>::new(), HashSet::<usize>::new());
    let mut corners: Vec<[f32; 3]> = Vec::new();
    for (object, name) in objects.iter().zip(&names) {
        if let Some(stem) = unreal_stem(name) {
            replaced_names.extend([stem, unnumbered(stem, '_')]);
        } else if let Some(stem) = godot_stem(name) {
            replaced_names.insert(stem);
            corners.extend(object.box_corners());
        } else {
            continue;
        }
        replaced_nodes.extend(object.node.and_then(|node| parents[node]));
    }
    if replaced_names.is_empty() {
        return;
    }
    // A level may have just one marked node, for an unseen wall. So the floor that reaches past such nodes stays.
    let ([low, high], across) = (bounds_of(corners), if objects[0].mesh.up_axis() == UpAxis::Z { 1 } else { 2 });
    let (low, high): (Vec3, Vec3) = (low - (high - low) * OVERHANG, high + (high - low) * OVERHANG);
    let is_within =
        |corner: &[f32; 3]| [0, across].iter().all(|&axis| (low[axis]..=high[axis]).contains(&corner[axis]));
    let (mut names, mut dropped): (_, Vec<String>) = (names.iter(), Vec::new());
    objects.retain(|object| {
        let name: &str = names.next().map_or("", String::as_str);
        let is_replaced: bool = unreal_stem(name).or(godot_stem(name)).is_none()
            && (replaced_names.contains(unnumbered(name, '.'))
                || object.node.is_some_and(|node| replaced_nodes.contains(&node))
                || object.box_corners().iter().all(is_within));
        dropped.extend(is_replaced.then(|| object.name.clone()));
        !is_replaced
    });
    if let Some(first) = dropped.first() {
        log::warn!("collision nodes take the place of {}, such as {first:?}", counted(dropped.len(), "drawn object"));
    }
}
