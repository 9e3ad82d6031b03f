//! The world node: its properties and its life. `frame` is what it does in each physics frame, and `queries` what
//! scripts may ask of it.

mod frame;
mod published;
mod queries;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::notify::Node3DNotification;
use godot::classes::{ArrayMesh, INode3D, ProjectSettings};
use godot::init::is_main_thread;
use godot::prelude::*;
use underfoot::{AgentOptions, NavigatorOptions};

use self::frame::Running;
use self::published::published;
use crate::convert::{NodeMap, options, to_points};
use crate::errors::{LastProblem, Problem, Result, checked};
use crate::geometry::{ParsedGeometry, Rules, subtree};
use crate::inbox::Connection;
use crate::members::{WORLD_GROUP, note_worlds_changed};
use crate::navigation::Navigation;

/// The properties for which a world starts afresh.
#[derive(Clone, PartialEq)]
struct Settings {
    agent: AgentOptions,
    rules: Rules,
    navigation_layers: u32,
    store_path: GString,
    store_megabytes: u32,
}

impl Settings {
    fn navigator_options(&self) -> NavigatorOptions {
        let folder: GString = ProjectSettings::singleton().globalize_path(&self.store_path);
        options(|options: &mut NavigatorOptions| {
            if !folder.is_empty() {
                options.store_path = Some(PathBuf::from(folder.to_string()));
                options.store_max_bytes = u64::from(self.store_megabytes) << 20;
            }
        })
    }
}

/// Keeps a navmesh of all that is under it, in place of [NavigationRegion3D]. There is nothing to bake by hand.
///
/// It takes static bodies, meshes, height maps, GridMaps and CSG, and follows them as they move, come and go. It leaves out
/// characters, rigid bodies, and nodes in the group `underfoot_ignore`, with all that is under those. It bakes on the
/// [WorkerThreadPool], so paths are empty until [signal bake_finished] or [method wait_for_bake].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct UnderfootWorld3D {
    /// The layers of the plain ground. Agents and queries with none of them keep to areas and links.
    #[export(flags_3d_navigation)]
    #[init(val = 1)]
    navigation_layers: u32,

    /// What counts as geometry. With *Both*, a static body stands for the meshes under it and the one over it.
    #[export_group(name = "Geometry", prefix = "geometry_")]
    #[export]
    geometry_parsed_geometry_type: ParsedGeometry,
    /// Only colliders with one of these layers count.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    geometry_collision_mask: u32,

    /// The radius for this node's own queries and drawing. Each [UnderfootAgent3D] has its own. It is rounded up to 5 cm.
    #[export_group(name = "Agents", prefix = "agent_")]
    #[export(range = (0.05, 5.0, 0.05, or_greater, suffix = "m"))]
    #[init(val = 0.5)]
    agent_radius: f32,
    /// The height for this node's own queries and drawing. Each [UnderfootAgent3D] has its own. It is rounded up to 10 cm.
    #[export(range = (0.1, 10.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 1.5)]
    agent_height: f32,
    /// The highest step, for all agents. Stairs are sure to be walked up to three quarters of it.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.25)]
    agent_max_climb: f32,
    /// The steepest ground, for all agents.
    #[export(range = (1.0, 89.0, 0.1, degrees))]
    #[init(val = 45.0)]
    agent_max_slope: f32,
    /// How far all agents may jump down. The world makes those links itself.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    agent_max_drop: f32,
    /// The widest gap that all agents may jump. The world makes those links itself.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    agent_max_jump: f32,
    /// The highest ledge that all agents may jump on to. The world makes those links itself.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    agent_max_jump_up: f32,

    /// A folder in which baked tiles last between runs. It never goes stale, and all worlds may share it. Empty is none.
    #[export_group(name = "Tile Store", prefix = "store_")]
    #[export]
    #[init(val = "user://underfoot_tiles".into())]
    store_path: GString,
    /// The most that the folder holds. The least recently used tiles go first.
    #[export(range = (1.0, 4096.0, 1.0, or_greater, suffix = "MiB"))]
    #[init(val = 256)]
    store_max_size: u32,

    /// Whether the navmesh is drawn in debug runs. *Debug > Visible Navigation* also draws it.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    debug_enabled: bool,
    /// Whether the navmesh and the agents' paths are drawn in the editor.
    #[export]
    #[init(val = true)]
    debug_in_editor: bool,

    focuses: Vec<[f32; 3]>,
    frames: Option<Connection>,
    /// `None` outside the tree, before the first frame or query, and with settings that are refused.
    running: Option<Running>,
    problem: LastProblem,
    /// Those of this node and of the members, as the editor has been told of them.
    shown_problems: NodeMap<PackedStringArray>,
    base: Base<Node3D>,
}

impl UnderfootWorld3D {
    fn settings(&self) -> Settings {
        let agent = options(|agent: &mut AgentOptions| {
            (agent.radius, agent.height) = (self.agent_radius, self.agent_height);
            (agent.max_climb, agent.max_slope_degrees) = (self.agent_max_climb, self.agent_max_slope);
            (agent.max_drop, agent.max_jump, agent.max_jump_up) =
                (self.agent_max_drop, self.agent_max_jump, self.agent_max_jump_up);
        });
        let rules = Rules { parsed: self.geometry_parsed_geometry_type, collision_mask: self.geometry_collision_mask };
        let (store_path, store_megabytes) = (self.store_path.clone(), self.store_max_size);
        Settings { agent, rules, navigation_layers: self.navigation_layers, store_path, store_megabytes }
    }

    /// Starts, or starts afresh if the settings have changed, and takes in the nodes that have come and gone.
    fn catch_up(&mut self) -> Result<&mut Running> {
        if !self.base().is_inside_tree() {
            return Err("the world is not in the scene tree".into());
        }
        let settings: Settings = self.settings();
        self.running.take_if(|running| running.settings != settings);
        let running: Running = match self.running.take() {
            Some(running) => running,
            None => Running::start(self.to_gd().upcast(), settings, &self.focuses)?,
        };
        let running: &mut Running = self.running.insert(running);
        running.take_news();
        Ok(running)
    }

    /// For a query, which then runs with the node not borrowed. Only the main thread may look at the scene.
    fn navigation(this: &mut Gd<Self>) -> Result<Arc<Navigation>> {
        if is_main_thread() {
            return Ok(Arc::clone(&this.bind_mut().catch_up()?.navigation));
        }
        published(this.instance_id())
            .ok_or_else(|| Problem::from("another thread may ask only once the world is running in the tree"))
    }

    /// Takes a new member in, ahead of the next frame.
    pub fn admit(&mut self, member: InstanceId) {
        self.catch_up().into_iter().for_each(|running| running.admit(member));
    }

    fn on_main_thread(&mut self) -> Result<&mut Running> {
        if is_main_thread() { self.catch_up() } else { Err("only the main thread may call this".into()) }
    }
}

#[godot_api]
impl UnderfootWorld3D {
    /// The navmesh has caught up with the scene: after the first bake, and after each change. Things that keep
    /// moving hold it up for two seconds at most.
    #[signal]
    fn bake_finished();
    /// Some of the navmesh has changed.
    #[signal]
    fn navigation_mesh_changed();

    /// Whether the navmesh has yet to catch up with the scene, as of the last physics frame.
    #[func(gd_self)]
    fn is_baking(this: Gd<Self>) -> bool {
        published(this.instance_id()).is_none_or(|navigation| navigation.is_baking.load(Relaxed))
    }

    /// Bakes on this thread until the navmesh shows the scene as it is now. For a game that goes on meanwhile,
    /// `await` [signal bake_finished].
    #[func]
    fn wait_for_bake(&mut self) {
        checked("wait_for_bake", || self.on_main_thread()?.wait());
    }

    /// Looks at a node and all that is under it again, at the next frame or query. A change of its groups needs this. So does
    /// any other change that may not wait for its turn, which in a scene of thousands of nodes takes up to 30 frames.
    #[func]
    fn refresh(&mut self, node: Option<Gd<Node>>) {
        checked("refresh", || {
            let (node, running) = (node.ok_or("the node is null")?, self.on_main_thread()?);
            subtree(node).into_iter().for_each(|id| running.inbox.post(id));
            Ok(())
        });
    }

    /// For a large world: keeps a navmesh only within about 390 m of these positions. With none, all of it has one.
    #[func]
    fn set_focuses(&mut self, positions: PackedVector3Array) {
        checked("set_focuses", || {
            let focuses: Vec<[f32; 3]> = to_points(&positions);
            self.on_main_thread()?.navigation.world.set_focuses(&focuses)?;
            self.focuses = focuses;
            Ok(())
        });
    }

    /// Counts of `objects`, `tiles`, `polygons`, `bakes`, `store_hits`, `decks_under_way`, `walkers`, `obstacles`, `links`
    /// and `memory_bytes`.
    #[func(gd_self)]
    fn get_statistics(mut this: Gd<Self>) -> VarDictionary {
        checked("get_statistics", || {
            let navigation: Arc<Navigation> = Self::navigation(&mut this)?;
            let (world, navigator, crowd) =
                (navigation.world.stats()?, navigation.navigator.stats()?, navigation.crowd.stats()?);
            Ok(vdict! {
                "objects" => world.objects as i64,
                "tiles" => navigator.tiles as i64,
                "polygons" => navigator.polygons as i64,
                "bakes" => navigator.bakes as i64,
                "store_hits" => navigator.store_hits as i64,
                "decks_under_way" => navigator.decks_under_way as i64,
                "walkers" => crowd.walkers as i64,
                "obstacles" => crowd.bodies as i64,
                "links" => navigator.links as i64,
                "memory_bytes" => world.memory_bytes as i64 + (navigator.memory_bytes + crowd.memory_bytes) as i64,
            })
        })
    }

    /// What is being drawn, in global space: the navmesh with its links, and then the paths and outlines. It is empty if
    /// nothing is.
    #[func]
    fn get_debug_meshes(&self) -> Array<Gd<ArrayMesh>> {
        self.running.iter().flat_map(|running| &running.drawing).flat_map(|drawing| drawing.meshes()).collect()
    }

    /// What is wrong with the set-up, as the editor shows it.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let own = self.problem.cause().map(String::from).into_iter();
        own.chain(self.running.iter().flat_map(Running::problems)).map(|problem| GString::from(&problem)).collect()
    }
}

#[godot_api]
impl INode3D for UnderfootWorld3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().add_to_group(WORLD_GROUP);
                self.frames = Some(frame::schedule(&self.base()));
                note_worlds_changed(&self.base());
            }
            Node3DNotification::EXIT_TREE => {
                (self.running, self.frames) = (None, None);
                note_worlds_changed(&self.base());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}
