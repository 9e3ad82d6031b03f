//! Between Godot's types and the library's. Both are Y-up and in metres.

use std::hash::BuildHasherDefault;

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use rustc_hash::FxHasher;
use underfoot::Transform;

/// It keeps its order, so that a scene behaves the same in each run.
pub type NodeMap<T> = indexmap::IndexMap<InstanceId, T, BuildHasherDefault<FxHasher>>;

pub fn in_tree(id: InstanceId) -> Option<Gd<Node>> {
    Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())
}

pub fn is<T: Inherits<Node>>(node: &Gd<impl Inherits<Node>>) -> bool {
    node.clone().upcast::<Node>().try_cast::<T>().is_ok()
}

/// Unlike a node that is paused, one that is disabled has left the game.
pub fn is_disabled(node: &Node) -> bool {
    let above =
        || std::iter::successors(node.get_parent(), |node| node.get_parent()).map(|node| node.get_process_mode());
    let mode = || [node.get_process_mode()].into_iter().chain(above()).find(|&mode| mode != ProcessMode::INHERIT);
    node.is_inside_tree() && !node.can_process() && mode() == Some(ProcessMode::DISABLED)
}

pub fn to_transform(Transform3D { basis, origin }: Transform3D) -> Transform {
    let origin: [f32; 3] = origin.to_array();
    Transform { rows: [0, 1, 2].map(|row| [basis.rows[row].x, basis.rows[row].y, basis.rows[row].z, origin[row]]) }
}

pub fn to_points(vectors: &PackedVector3Array) -> Vec<[f32; 3]> {
    vectors.as_slice().iter().map(Vector3::to_array).collect()
}

pub fn to_vectors(points: impl IntoIterator<Item = [f32; 3]>) -> PackedVector3Array {
    points.into_iter().map(Vector3::from_array).collect::<Vec<Vector3>>().as_slice().into()
}

/// The front of Godot's triangles is clockwise, and that of the library's counter-clockwise.
pub fn turned_over<T>([a, b, c]: [T; 3]) -> [T; 3] {
    [a, c, b]
}

pub fn level(vector: Vector3) -> Vector3 {
    Vector3 { y: 0.0, ..vector }
}

/// The library's options can only be made from their defaults.
pub fn options<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}
