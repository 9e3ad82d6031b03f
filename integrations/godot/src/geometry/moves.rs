//! Nodes that move, and what moves with them. The library takes a ferry for a deck if its parts are attached to its hull.

use godot::prelude::*;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use underfoot::Transform;

use super::Geometry;
use super::content::Role;
use super::source::{Placed, Source, is_flat};
use crate::convert::{NodeMap, to_transform};

/// The sources at and under a mover.
#[derive(Default)]
struct Group {
    sources: IndexSet<InstanceId>,
    /// The source with the object to which the others are attached. `None` if they are yet to be.
    hull: Option<InstanceId>,
}

pub(super) struct Movers {
    root_pose: Transform3D,
    /// Of the sources and the nodes over them, as they came. They tell which node has moved a source.
    first_poses: FxHashMap<InstanceId, Transform3D>,
    have_moved: FxHashSet<InstanceId>,
    groups: NodeMap<Group>,
}

/// A number that is not finite equals no other, and would count as a new move in each frame.
fn differ(first: Transform3D, second: Transform3D) -> bool {
    first != second && (first.is_finite() || second.is_finite())
}

fn local_pose(node: &Gd<Node>) -> Option<Transform3D> {
    node.clone().try_cast::<Node3D>().ok().map(|node| node.get_transform())
}

impl Movers {
    pub fn new(root: &Node3D) -> Self {
        let root_pose: Transform3D = root.get_global_transform();
        Self {
            root_pose,
            first_poses: FxHashMap::default(),
            have_moved: FxHashSet::default(),
            groups: NodeMap::default(),
        }
    }

    pub fn has_root_moved(&mut self, root: &Node3D) -> bool {
        let pose: Transform3D = root.get_global_transform();
        differ(std::mem::replace(&mut self.root_pose, pose), pose)
    }

    pub fn forget(&mut self, node: InstanceId) {
        self.first_poses.remove(&node);
        self.have_moved.remove(&node);
    }

    /// The highest node of a lineage that has moved, or is made to. It notes the poses of those that are new.
    pub fn highest(&mut self, lineage: &[Gd<Node>], is_made_to_move: fn(&Gd<Node>) -> bool) -> Option<InstanceId> {
        for (node, pose) in lineage.iter().filter_map(|node| Some((node, local_pose(node)?))) {
            self.first_poses.entry(node.instance_id()).or_insert(pose);
        }
        let moves = |node: &&Gd<Node>| self.have_moved.contains(&node.instance_id()) || is_made_to_move(node);
        lineage.iter().rfind(moves).map(Gd::instance_id)
    }

    /// Finds the highest node of a lineage that is not where it came, and counts it as a mover.
    pub fn blame(&mut self, lineage: &[Gd<Node>]) -> Option<Gd<Node>> {
        let has_moved = |node: &&Gd<Node>| match (local_pose(node), self.first_poses.get(&node.instance_id())) {
            (Some(pose), Some(&first)) => differ(pose, first),
            _ => false,
        };
        let mover: &Gd<Node> = lineage.iter().rfind(has_moved)?;
        self.have_moved.insert(mover.instance_id());
        Some(mover.clone())
    }

    /// Takes a source from one mover's group to another's, or to the same one if only its objects have changed.
    pub fn enlist(&mut self, source: InstanceId, from: Option<InstanceId>, to: Option<InstanceId>) {
        if let Some(indexmap::map::Entry::Occupied(mut entry)) = from.map(|from| self.groups.entry(from)) {
            entry.get_mut().sources.swap_remove(&source);
            entry.get_mut().hull = None;
            if entry.get().sources.is_empty() && from != to {
                entry.swap_remove();
            }
        }
        if let Some(group) = to.map(|to| self.groups.entry(to).or_default()) {
            group.sources.insert(source);
            group.hull = None;
        }
    }
}

impl Source {
    pub(super) fn has_moved(&self) -> bool {
        differ(self.node.get_global_transform(), self.pose)
    }

    /// An object's size in plan.
    fn footprint(&self, object: &Placed) -> f32 {
        let [min, max] = object.mesh.bounds().unwrap_or_default().map(Vector3::from_array);
        let size: Vector3 = (self.pose * object.local * Aabb::new(min, max - min)).size;
        if matches!(self.role, Role::Surface(_)) { size.x * size.z } else { 0.0 }
    }
}

impl Geometry {
    /// Gives whether anything has moved.
    pub(super) fn follow_movers(&mut self) -> bool {
        let mut moved: Vec<InstanceId> = Vec::new();
        for index in 0..self.movers.groups.len() {
            if self.movers.groups[index].hull.is_none() {
                self.movers.groups[index].hull = self.attach(&self.movers.groups[index].sources);
            }
            let Group { sources, hull } = &self.movers.groups[index];
            // The hull drags the rest along, so they must all be told where they truly are.
            let moves_all: bool = hull.is_some_and(|hull| self.sources[&hull].has_moved());
            moved.extend(sources.iter().filter(|&id| moves_all || self.sources[id].has_moved()));
        }
        self.move_sources(&moved);
        !moved.is_empty()
    }

    /// Attaches a group's objects to the widest of them, and gives that one's source.
    fn attach(&self, group: &IndexSet<InstanceId>) -> Option<InstanceId> {
        let objects = || group.iter().flat_map(|id| self.sources[id].objects.iter().map(move |object| (id, object)));
        let sized = objects().map(|(id, object)| (self.sources[id].footprint(object), *id, object.id));
        let (_, source, hull) = sized.max_by(|first, second| first.0.total_cmp(&second.0))?;
        let world = &self.stage.navigation.world;
        world.detach_object(hull).ok()?;
        objects()
            .filter(|(_, object)| object.id != hull)
            .try_for_each(|(_, object)| world.attach_object(object.id, hull))
            .ok()?;
        Some(source)
    }

    /// Gives the library the poses that these sources have now, as one edit.
    pub(super) fn move_sources(&mut self, sources: &[InstanceId]) {
        let (mut ids, mut poses) = (Vec::<u64>::new(), Vec::<Transform>::new());
        let mut to_replace: Vec<InstanceId> = Vec::new();
        for &id in sources {
            let source: &mut Source = &mut self.sources[&id];
            let pose: Transform3D = source.node.get_global_transform();
            if source.mover.is_none() && !differ(pose, source.pose) {
                continue;
            } else if is_flat(pose) || source.objects.is_empty() {
                to_replace.push(id);
                continue;
            }
            source.pose = pose;
            ids.extend(source.objects.iter().map(|object| object.id));
            poses.extend(source.objects.iter().map(|object| to_transform(pose * object.local)));
        }
        // Placing each by itself finds the one that is refused.
        if !ids.is_empty() && self.stage.navigation.world.update_objects(&ids, &poses).is_err() {
            to_replace = sources.to_vec();
        }
        for id in to_replace {
            let source: &mut Source = &mut self.sources[&id];
            let had_objects: bool = !source.objects.is_empty();
            source.replace_at(&mut self.stage, source.node.get_global_transform());
            if had_objects || !source.objects.is_empty() {
                self.movers.enlist(id, source.mover, source.mover);
            }
        }
    }
}
