//! Keeps the library's world in step with the nodes under a world node.
//!
//! Signals tell of nodes that come and go, and of resources that change. None tells of a move, a shape that is disabled
//! or a GridMap's new cell. So the nodes are looked at in turn, and those that have ever moved in every frame.

mod content;
mod meshes;
mod moves;
mod source;

use std::sync::Arc;

use godot::prelude::*;
use rustc_hash::FxHashSet;

pub use self::content::{IGNORED_GROUP, ParsedGeometry, Rules, WALKING_GROUP, shapes_of};
use self::content::{Kind, hides_geometry, is_made_to_move};
use self::meshes::Meshes;
use self::moves::Movers;
use self::source::{Source, Stage};
use crate::agent::UnderfootAgent3D;
use crate::convert::{NodeMap, in_tree, is};
use crate::inbox::Inbox;
use crate::navigation::Navigation;

/// A frame looks at this many nodes, or at more if a round would otherwise take more than `ROUND_FRAMES`.
const LOOKS_PER_FRAME: usize = 256;
const ROUND_FRAMES: usize = 30;

pub struct Geometry {
    root: Gd<Node3D>,
    stage: Stage,
    sources: NodeMap<Source>,
    movers: Movers,
    /// The next source to look at.
    turn: usize,
    /// How many looks are left for this frame. A large GridMap leaves a debt.
    allowance: isize,
}

/// A node and all that is under it.
pub fn subtree(node: Gd<Node>) -> Vec<InstanceId> {
    let (mut ids, mut stack) = (Vec::<InstanceId>::new(), vec![node]);
    while let Some(node) = stack.pop() {
        ids.push(node.instance_id());
        let first: usize = stack.len();
        stack.extend(node.get_children().iter_shared());
        stack[first..].reverse();
    }
    ids
}

impl Geometry {
    pub fn new(root: Gd<Node3D>, navigation: Arc<Navigation>, rules: Rules, inbox: Inbox) -> Self {
        let stage = Stage { navigation, rules, meshes: Meshes::new(inbox), last_object: 0 };
        Self { movers: Movers::new(&root), root, stage, sources: NodeMap::default(), turn: 0, allowance: 0 }
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.sources.iter().filter_map(|(&id, source)| {
            let cause: &str = source.problem.cause()?;
            Some(format!("{}: {cause}.", self.root.get_path_to(&in_tree(id)?)))
        })
    }

    /// Takes in nodes that have come or gone, and resources that have changed. Other ids do no harm.
    pub fn reconsider(&mut self, ids: &[InstanceId]) {
        let mut seen: FxHashSet<InstanceId> = FxHashSet::default();
        let affected: Vec<InstanceId> = ids.iter().flat_map(|&id| self.affected_by(id)).collect();
        for id in affected.into_iter().filter(|&id| seen.insert(id)) {
            self.reconsider_node(id);
        }
    }

    /// Of ids that it has had, drops the nodes that have left since.
    pub fn forget_departed(&mut self, ids: &[InstanceId]) {
        let has_left = |id: &InstanceId| self.sources.contains_key(id) && in_tree(*id).is_none();
        self.reconsider(&ids.iter().copied().filter(has_left).collect::<Vec<InstanceId>>());
    }

    fn affected_by(&mut self, id: InstanceId) -> Vec<InstanceId> {
        if self.stage.meshes.renew(id) {
            return self.sources.iter().filter(|(_, source)| source.uses(id)).map(|(&user, _)| user).collect();
        }
        // A body stands for the mesh over it, and an agent takes its parent out.
        let is_body = |kind: &Kind| matches!(kind, Kind::Body(_));
        let old_parent = self.sources.get(&id).filter(|source| is_body(&source.kind)).and_then(|source| source.parent);
        let mut affected: Vec<InstanceId> = [id].into_iter().chain(old_parent).collect();
        match in_tree(id).and_then(|node| Some((node.get_parent()?, node))) {
            Some((parent, node)) if Kind::of(&node).as_ref().is_some_and(is_body) => {
                affected.push(parent.instance_id())
            }
            Some((parent, node)) if is::<UnderfootAgent3D>(&node) => affected.extend(subtree(parent)),
            Some(_) => {}
            None => self.movers.forget(id),
        }
        affected
    }

    /// A node and those over it, up to the root. `None` if it is not this world's geometry.
    fn lineage(&self, node: &Gd<Node>) -> Option<Vec<Gd<Node>>> {
        let (mut lineage, mut node) = (Vec::<Gd<Node>>::new(), node.clone());
        while node.instance_id() != self.root.instance_id() {
            if hides_geometry(&node) || node.is_in_group(IGNORED_GROUP) {
                return None;
            }
            let parent: Gd<Node> = node.get_parent()?;
            lineage.push(std::mem::replace(&mut node, parent));
        }
        Some(lineage)
    }

    fn reconsider_node(&mut self, id: InstanceId) {
        let taken = in_tree(id).and_then(|node| {
            let (kind, lineage) = (Kind::of(&node)?, self.lineage(&node)?);
            (!kind.is_only_for_show(self.stage.rules, &lineage)).then_some((node, kind, lineage))
        });
        let Some((node, kind, lineage)) = taken else {
            if let Some(source) = self.sources.swap_remove(&id) {
                self.movers.enlist(id, source.mover, None);
                source.remove(&mut self.stage);
            }
            return;
        };
        let source: &mut Source = self.sources.entry(id).or_insert_with(|| Source::new(node.clone().cast(), kind));
        let mover: Option<InstanceId> = self.movers.highest(&lineage, is_made_to_move);
        self.movers.enlist(id, source.mover, mover);
        (source.mover, source.parent) = (mover, node.get_parent().map(|parent| parent.instance_id()));
        source.kind.build_now();
        source.reload(&mut self.stage);
        if mover.is_none() {
            // It may have been taken out of the tree, and put back elsewhere.
            self.move_sources(&[id]);
        }
    }

    /// Looks for what has changed with no signal, among some nodes or among all. Gives whether anything has moved.
    pub fn poll(&mut self, looks_at_all: bool) -> bool {
        if self.movers.has_root_moved(&self.root) {
            self.move_sources(&self.sources.keys().copied().collect::<Vec<InstanceId>>());
        }
        let share = LOOKS_PER_FRAME.max(self.sources.len() / ROUND_FRAMES) as isize;
        self.allowance = if looks_at_all { isize::MAX } else { self.allowance.min(0) + share };
        let mut moved: Vec<InstanceId> = Vec::new();
        for _ in 0..self.sources.len() {
            if self.allowance <= 0 {
                break;
            }
            self.turn = (self.turn + 1) % self.sources.len();
            let Some((&id, source)) = self.sources.get_index_mut(self.turn) else { break };
            self.allowance -= source.weight() as isize;
            if source.poll(&mut self.stage) {
                self.movers.enlist(id, source.mover, source.mover);
            }
            if source.mover.is_none() && source.has_moved() {
                moved.push(id);
            }
        }
        moved.into_iter().for_each(|id| self.note_first_move(id));
        self.follow_movers()
    }

    /// From now on, all that moves with this node is `movable`.
    fn note_first_move(&mut self, id: InstanceId) {
        if self.sources.get(&id).is_some_and(|source| source.mover.is_none()) {
            match in_tree(id).and_then(|node| self.movers.blame(&self.lineage(&node)?)) {
                Some(mover) => self.reconsider(&subtree(mover)),
                None => self.move_sources(&[id]),
            }
        }
    }
}
