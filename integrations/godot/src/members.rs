//! The agents, links and obstacles of a world. They may be anywhere in its viewport.
//!
//! Each node holds its own place in the library, and gives that up when it leaves the tree. The world reads their
//! properties in each frame, so a node never calls its world.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use godot::obj::{Bounds, bounds};
use godot::prelude::*;

use crate::agent::{SharedAgent, UnderfootAgent3D};
use crate::convert::{NodeMap, in_tree};
use crate::link::UnderfootLink3D;
use crate::navigation::Navigation;
use crate::obstacle::UnderfootObstacle3D;
use crate::world::UnderfootWorld3D;

pub const WORLD_GROUP: &str = "_underfoot_worlds";
pub const MEMBER_GROUP: &str = "_underfoot_members";

static WORLDS_REVISION: AtomicU64 = AtomicU64::new(0);

/// What a world tells its members in each frame.
pub struct Frame {
    pub seconds: f32,
    pub is_editor: bool,
    /// Whether it is no use waiting for more navmesh: the bakes have ended, or are those of things that keep moving.
    pub is_settled: bool,
    pub has_navmesh_changed: bool,
    pub area_revision: u64,
}

pub trait Member: GodotClass + Inherits<Node> + Bounds<Declarer = bounds::DeclUser> {
    fn is_in(&self, navigation: &Arc<Navigation>) -> bool;

    /// Leaves any world that it is in, and joins another.
    fn join(&mut self, navigation: Option<&Arc<Navigation>>);
}

/// It rises when a world comes or goes, after which any member may belong to another.
pub fn worlds_revision() -> u64 {
    WORLDS_REVISION.load(Relaxed)
}

pub fn note_worlds_changed(world: &Node) {
    WORLDS_REVISION.fetch_add(1, Relaxed);
    if godot::classes::Engine::singleton().is_editor_hint() {
        let deferred = godot::classes::scene_tree::GroupCallFlags::DEFERRED;
        world.get_tree().call_group_flags(deferred, MEMBER_GROUP, "update_configuration_warnings", &[]);
    }
}

pub fn nearest_world_above(node: &Node) -> Option<InstanceId> {
    let mut ancestors = std::iter::successors(node.get_parent(), |node| node.get_parent());
    ancestors.find_map(|node| node.try_cast::<UnderfootWorld3D>().ok()).map(|world| world.instance_id())
}

/// The nearest world over a node, or else the first in its 3D world.
pub fn world_of(node: &Node) -> Option<InstanceId> {
    nearest_world_above(node).or_else(|| {
        let space = |node: &Node| node.get_viewport()?.find_world_3d();
        let worlds: Array<Gd<Node>> = node.get_tree_or_null()?.get_nodes_in_group(WORLD_GROUP);
        worlds.iter_shared().find(|world| space(world) == space(node)).map(|world| world.instance_id())
    })
}

pub fn lacks_world(node: &Node) -> Option<&'static str> {
    world_of(node)
        .is_none()
        .then_some("There is no UnderfootWorld3D in the scene. If another scene brings it, all is well.")
}

pub fn to_warnings<'a>(warnings: impl IntoIterator<Item = Option<&'a str>>) -> PackedStringArray {
    warnings.into_iter().flatten().map(GString::from).collect()
}

pub struct Roll<T: Member> {
    navigation: Arc<Navigation>,
    pub nodes: NodeMap<Gd<T>>,
}

impl<T: Member> Roll<T> {
    fn new(navigation: &Arc<Navigation>) -> Self {
        Self { navigation: Arc::clone(navigation), nodes: NodeMap::default() }
    }

    fn has_joined(&self, node: &Gd<T>) -> bool {
        node.is_instance_valid() && node.bind().is_in(&self.navigation)
    }

    fn reconsider(&mut self, id: InstanceId, node: Option<&Gd<Node>>, world: InstanceId) {
        let own: Option<Gd<T>> = node.and_then(|node| node.clone().try_cast::<T>().ok());
        match own.filter(|node| world_of(&node.clone().upcast::<Node>()) == Some(world)) {
            Some(mut node) => {
                if !self.has_joined(&node) {
                    node.bind_mut().join(Some(&self.navigation));
                }
                self.nodes.insert(id, node);
            }
            None => self.dismiss(id),
        }
    }

    fn dismiss(&mut self, id: InstanceId) {
        if let Some(mut node) = self.nodes.swap_remove(&id).filter(|node| self.has_joined(node)) {
            node.bind_mut().join(None);
        }
    }
}

impl<T: Member> Drop for Roll<T> {
    fn drop(&mut self) {
        while let Some((&id, _)) = self.nodes.last() {
            self.dismiss(id);
        }
    }
}

pub struct Members {
    world: InstanceId,
    agent_nodes: Roll<UnderfootAgent3D>,
    pub agents: NodeMap<SharedAgent>,
    pub links: Roll<UnderfootLink3D>,
    pub obstacles: Roll<UnderfootObstacle3D>,
}

impl Members {
    pub fn new(world: InstanceId, navigation: &Arc<Navigation>) -> Self {
        Self {
            world,
            agent_nodes: Roll::new(navigation),
            agents: NodeMap::default(),
            links: Roll::new(navigation),
            obstacles: Roll::new(navigation),
        }
    }

    /// Takes in nodes that have come or gone. Other ids do no harm.
    pub fn reconsider(&mut self, ids: &[InstanceId]) {
        for &id in ids {
            let node: Option<Gd<Node>> = in_tree(id);
            self.agent_nodes.reconsider(id, node.as_ref(), self.world);
            match self.agent_nodes.nodes.get(&id) {
                Some(node) => self.agents.insert(id, node.bind().shared()),
                None => self.agents.swap_remove(&id),
            };
            self.links.reconsider(id, node.as_ref(), self.world);
            self.obstacles.reconsider(id, node.as_ref(), self.world);
        }
    }

    /// Call it before the navigator's update or wait.
    pub fn sync_navmesh(&mut self) {
        self.links.nodes.values_mut().for_each(|link| link.bind_mut().sync());
        self.agents.values().for_each(|agent| agent.lock().ask_for_navmesh());
    }

    /// Call it once the navigator has seen this frame's moves.
    pub fn sync_crowd(&mut self, frame: &Frame) {
        self.obstacles.nodes.values_mut().for_each(|obstacle| obstacle.bind_mut().sync(frame));
        self.agents.values().for_each(|agent| agent.lock().sync(frame));
    }

    pub fn link_node(&self, link: u32) -> Option<Gd<UnderfootLink3D>> {
        self.links.nodes.values().find(|node| node.bind().id() == Some(link)).cloned()
    }
}
