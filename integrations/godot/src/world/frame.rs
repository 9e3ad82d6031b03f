//! A world that is running, and its physics frame.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{Engine, Os};
use godot::prelude::*;
use underfoot::{TileChange, Walker};

use super::published::Publication;
use super::{Settings, UnderfootWorld3D};
use crate::agent::{Event, SharedAgent, take_step};
use crate::baker::Baker;
use crate::convert::{NodeMap, in_tree, is_disabled};
use crate::drawing::{Drawing, OBSTACLE, PATH, Strokes};
use crate::errors::Result;
use crate::geometry::{Geometry, subtree};
use crate::inbox::{Connection, Inbox};
use crate::members::{Frame, MEMBER_GROUP, Members, worlds_revision};
use crate::navigation::Navigation;
use crate::parallel::Helpers;

/// Bakes that go on for this long are those of things that keep moving, and agents stop waiting for their end.
const LONG_BAKE_SECONDS: f32 = 2.0;
/// How many frames pass between the editor's looks at the nodes' problems.
const FRAMES_PER_INSPECTION: u64 = 20;

pub(super) struct Running {
    pub settings: Settings,
    pub navigation: Arc<Navigation>,
    pub inbox: Inbox,
    pub geometry: Geometry,
    pub drawing: Option<Drawing>,
    root: Gd<Node3D>,
    baker: Baker,
    helpers: RefCell<Helpers>,
    members: Members,
    /// What the inbox has brought since the last frame. A query may come in the middle of a node's leaving.
    news: Vec<InstanceId>,
    worlds_revision: u64,
    /// For how long it has been baking since it changed an old tile, with no new tile to show for it.
    seconds_of_rebakes: Option<f32>,
    owes_bake_finished: bool,
    _connections: [Connection; 2],
    _publication: Publication,
}

/// What a frame leaves to be done once the world is no longer borrowed.
struct Aftermath {
    frame: Frame,
    walkers: Vec<((InstanceId, SharedAgent), Walker)>,
    has_finished_baking: bool,
}

impl Running {
    pub fn start(root: Gd<Node3D>, settings: Settings, focuses: &[[f32; 3]]) -> Result<Self> {
        let navigation =
            Arc::new(Navigation::new(&settings.agent, &settings.navigator_options(), settings.navigation_layers)?);
        navigation.world.set_focuses(focuses)?;
        let inbox = Inbox::default();
        subtree(root.clone().upcast()).into_iter().for_each(|id| inbox.post(id));
        Ok(Self {
            geometry: Geometry::new(root.clone(), Arc::clone(&navigation), settings.rules, inbox.clone()),
            baker: Baker::new(&navigation.navigator),
            helpers: RefCell::new(Helpers::new()),
            members: Members::new(root.instance_id(), &navigation),
            _connections: ["node_added", "node_removed"].map(|signal| inbox.listen(root.get_tree().upcast(), signal)),
            _publication: Publication::new(root.instance_id(), &navigation),
            settings,
            navigation,
            inbox,
            drawing: None,
            root,
            news: Vec::new(),
            worlds_revision: 0,
            seconds_of_rebakes: None,
            owes_bake_finished: true,
        })
    }

    pub fn take_news(&mut self) {
        if !self.inbox.is_empty() {
            let ids: Vec<InstanceId> = self.inbox.take();
            self.geometry.reconsider(&ids);
            self.news.extend(ids);
        }
    }

    pub fn admit(&mut self, member: InstanceId) {
        self.members.reconsider(&[member]);
    }

    fn all_members(&self) -> impl Iterator<Item = InstanceId> + use<> {
        let nodes: Vec<Gd<Node>> = self.root.get_tree().get_nodes_in_group(MEMBER_GROUP).iter_shared().collect();
        nodes.into_iter().map(|node| node.instance_id())
    }

    /// Gives whether anything has moved.
    fn look_at_scene(&mut self, looks_at_all: bool) -> bool {
        self.geometry.forget_departed(&self.news);
        if std::mem::replace(&mut self.worlds_revision, worlds_revision()) != worlds_revision() {
            let members = self.all_members();
            self.news.extend(members);
        }
        self.members.reconsider(&self.news);
        self.members.sync_navmesh();
        self.geometry.poll(looks_at_all)
    }

    pub fn wait(&mut self) -> Result<()> {
        self.look_at_scene(true);
        // A tile that fails has been logged.
        self.navigation.navigator.wait(|_, _| {}).ok();
        self.navigation.is_baking.store(false, Relaxed);
        self.owes_bake_finished = true;
        Ok(())
    }

    /// Whether any tile has changed, and whether any is new.
    fn take_changed_tiles(&self) -> Result<[bool; 2]> {
        let (mut changes, mut found) = ([TileChange::default(); 64], [false; 2]);
        for size in self.navigation.sizes() {
            while let count @ 1.. = self.navigation.navigator.take_changed_tiles(size.agent, &mut changes)? {
                found = [
                    true,
                    found[1] || changes[..count].iter().any(|change| change.kind == underfoot::TileChangeKind::Added),
                ];
            }
        }
        Ok(found)
    }

    fn step(&mut self, seconds: f32, shows_navmesh: bool) -> Result<Aftermath> {
        let has_moved: bool = self.look_at_scene(false);
        self.news.clear();
        let is_baking: bool = self.baker.update()?;
        self.navigation.is_baking.store(is_baking, Relaxed);
        let [has_navmesh_changed, has_new_tiles] = self.take_changed_tiles()?;
        let rebakes: Option<f32> = self.seconds_of_rebakes.or(has_navmesh_changed.then_some(0.0));
        self.seconds_of_rebakes = rebakes.filter(|_| is_baking && !has_new_tiles).map(|before| before + seconds);
        let is_settled: bool = !is_baking || self.seconds_of_rebakes > Some(LONG_BAKE_SECONDS);
        let has_finished_baking: bool = std::mem::replace(&mut self.owes_bake_finished, !is_settled) && is_settled;

        let frame = Frame {
            seconds,
            is_editor: Engine::singleton().is_editor_hint(),
            is_settled,
            has_navmesh_changed,
            area_revision: self.navigation.area_revision(),
        };
        self.members.sync_crowd(&frame);
        self.navigation
            .crowd
            .update_parallel(seconds.min(1.0), |count, body| self.helpers.borrow_mut().for_each(count, body))?;
        let ids: Vec<u64> = self.members.agents.keys().map(|id| id.to_i64() as u64).collect();
        let mut agents = self.members.agents.iter().map(|(&id, agent)| (id, agent.clone()));
        let mut walkers = Vec::with_capacity(ids.len());
        // An agent that waits for its navmesh has no walker.
        self.navigation.crowd.walkers(&ids, |walker| walkers.extend(agents.next().zip(walker))).ok();
        self.draw(shows_navmesh, has_moved || has_navmesh_changed, frame.is_editor)?;
        Ok(Aftermath { frame, walkers, has_finished_baking })
    }

    fn draw(&mut self, shows_navmesh: bool, has_changed: bool, is_editor: bool) -> Result<()> {
        if !Os::singleton().is_debug_build() {
            return Ok(());
        }
        let mut lines = Strokes::default();
        if shows_navmesh || !is_editor {
            let paths = self.members.agents.values().filter_map(|agent| agent.lock().shown_path(is_editor));
            paths.for_each(|path| lines.add_line(&path, PATH));
        }
        for obstacle in self.members.obstacles.nodes.values().filter(|_| shows_navmesh) {
            let mut outline: Vec<Vector3> = obstacle.bind().outline();
            outline.extend(outline.first().copied());
            lines.add_line(&outline, OBSTACLE);
        }
        let Some(space) = self.root.get_world_3d().filter(|_| shows_navmesh || lines != Strokes::default()) else {
            self.drawing = None;
            return Ok(());
        };
        let drawing: &mut Drawing = self.drawing.get_or_insert_with(|| Drawing::new(&space));
        drawing.show_lines(lines);
        if !shows_navmesh {
            drawing.hide_navmesh();
            return Ok(());
        }
        drawing.show_navmesh(&self.navigation, has_changed)
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems: Vec<String> = self.geometry.problems().collect();
        let failures = self.navigation.navigator.failures().unwrap_or_default();
        problems.extend(
            failures.first().map(|failure| format!("{} tiles failed, such as {}.", failures.len(), failure.error)),
        );
        if self.navigation.owners().is_empty() {
            problems.push(
                "There is no geometry. Put the level's static bodies, meshes, GridMaps or CSG under this node.".into(),
            );
        } else if !self.navigation.is_baking.load(Relaxed)
            && self.navigation.navigator.stats().is_ok_and(|stats| stats.polygons == 0)
        {
            problems.push("There is no navmesh. Ask explain_point why, with a position on the floor.".into());
        }
        problems
    }
}

/// The tree's signal comes during a pause too, so a world bakes behind a loading screen. Each agent pauses by itself.
pub(super) fn schedule(world: &Gd<Node3D>) -> Connection {
    let id: InstanceId = world.instance_id();
    // Deferred, it runs after every script has moved what it moves, and a handler may even free the world.
    let defer = move |_: &[&Variant]| Callable::from_sync_fn("Underfoot's frame", move |_| run(id)).call_deferred(&[]);
    Connection::new(world.get_tree().upcast(), "physics_frame", Callable::from_sync_fn("Underfoot's clock", defer))
}

/// The whole of a world's physics frame.
fn run(id: InstanceId) {
    let node: Option<Gd<Node>> = in_tree(id).filter(|node| !is_disabled(node));
    let Some(mut world) = node.and_then(|node| node.try_cast::<UnderfootWorld3D>().ok()) else { return };
    let seconds = world.get_physics_process_delta_time() as f32;
    let aftermath: Option<Aftermath> = world.bind_mut().step(seconds);
    if Engine::singleton().is_editor_hint() && Engine::singleton().get_physics_frames() % FRAMES_PER_INSPECTION == 0 {
        show_problems(&mut world);
    }
    let Some(Aftermath { frame, walkers, has_finished_baking }) = aftermath else { return };

    // All move before any handler runs, or a later move would undo a handler's teleport.
    let mut events: Vec<(InstanceId, Event)> = Vec::new();
    for ((id, agent), walker) in walkers {
        take_step(&agent, walker, &frame, |event| events.push((id, event)));
    }
    let velocity_computed = StringName::from("velocity_computed");
    for (agent, event) in events {
        let Some(mut agent) = in_tree(agent) else { continue };
        match event {
            Event::VelocityComputed(velocity) => agent.emit_signal(&velocity_computed, vslice![velocity]),
            Event::PathChanged => agent.emit_signal("path_changed", &[]),
            Event::TargetReached => agent.emit_signal("target_reached", &[]),
            Event::NavigationFinished => agent.emit_signal("navigation_finished", &[]),
            Event::WaypointReached(position) => {
                agent.emit_signal("waypoint_reached", vslice![vdict! { "position" => position }])
            }
            Event::LinkReached { link, ends: [start, end] } => {
                let owner =
                    world.is_instance_valid().then(|| world.bind().running.as_ref()?.members.link_node(link)).flatten();
                let details: VarDictionary = vdict! {
                    "position" => start,
                    "link_entry_position" => start,
                    "link_exit_position" => end,
                    "owner" => &owner.to_variant(),
                };
                agent.emit_signal("link_reached", vslice![details])
            }
        };
    }
    for (is_due, signal) in
        [(frame.has_navmesh_changed, "navigation_mesh_changed"), (has_finished_baking, "bake_finished")]
    {
        if let Some(mut world) = in_tree(id).filter(|_| is_due) {
            world.emit_signal(signal, &[]);
        }
    }
}

/// The editor asks a node for its warnings only when it is told to, and then redraws its tree.
fn show_problems(world: &mut Gd<UnderfootWorld3D>) {
    let members: Array<Gd<Node>> = world.get_tree().get_nodes_in_group(MEMBER_GROUP);
    let mut problems: NodeMap<PackedStringArray> = NodeMap::default();
    for mut node in members.iter_shared().chain([world.clone().upcast()]) {
        let now: PackedStringArray = node.call("get_problems", &[]).try_to().unwrap_or_default();
        if world.bind().shown_problems.get(&node.instance_id()) != Some(&now) {
            node.update_configuration_warnings();
        }
        problems.insert(node.instance_id(), now);
    }
    world.bind_mut().shown_problems = problems;
}

impl UnderfootWorld3D {
    fn step(&mut self, seconds: f32) -> Option<Aftermath> {
        let is_wanted: bool = match Engine::singleton().is_editor_hint() {
            true => self.debug_in_editor,
            false => self.debug_enabled || self.base().get_tree().is_debugging_navigation_hint(),
        };
        let shows_navmesh: bool = is_wanted && self.base().is_visible_in_tree();
        let mut aftermath: Option<Aftermath> = None;
        let outcome: Result<()> =
            self.catch_up().and_then(|running| running.step(seconds, shows_navmesh)).map(|done| aftermath = Some(done));
        self.problem.note(self.base().instance_id(), outcome);
        aftermath
    }
}
