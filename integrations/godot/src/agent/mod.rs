//! The node for a walker: its calls, and its `properties`. `state` keeps what those have asked for, `walk` tells the
//! library of it, and `progress` tells scripts what has come of it.

mod progress;
mod properties;
mod state;
mod walk;

use std::sync::Arc;

use godot::classes::{CharacterBody3D, INode, RigidBody3D, notify::NodeNotification};
use godot::prelude::*;

pub use self::progress::{Event, take_step};
use self::properties::Movement;
pub use self::properties::UnderfootAgent3D;
use self::state::Agent;
pub use self::state::SharedAgent;
use self::walk::Walk;
use crate::convert::{in_tree, is, is_disabled};
use crate::errors::{Result, checked};
use crate::geometry::WALKING_GROUP;
use crate::members::{MEMBER_GROUP, Member, lacks_world, to_warnings, world_of};
use crate::navigation::Navigation;
use crate::world::UnderfootWorld3D;

fn layer_bit(layer_number: i32) -> Result<u32> {
    match layer_number {
        1..=32 => Ok(1 << (layer_number - 1)),
        _ => Err(format!("layer_number is {layer_number}, but must be from 1 to 32").into()),
    }
}

fn set_layer(layers: &mut u32, layer_number: i32, value: bool) -> Result<()> {
    layer_bit(layer_number).map(|bit| *layers = if value { *layers | bit } else { *layers & !bit })
}

fn finite(vector: Vector3) -> Result<Vector3> {
    if vector.is_finite() { Ok(vector) } else { Err(format!("{vector} is not finite").into()) }
}

impl UnderfootAgent3D {
    fn parent(&self) -> Option<Gd<Node3D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// One that has the world under it would carry its own ground off.
    fn movable_parent(&self) -> Option<Gd<Node3D>> {
        self.parent().filter(|parent| !is::<UnderfootWorld3D>(parent))
    }

    /// For a question that may come in the frame in which the node has entered the tree.
    fn joined(this: &Gd<Self>) -> SharedAgent {
        let agent: SharedAgent = this.bind().shared();
        if agent.lock().walk.is_none()
            && godot::init::is_main_thread()
            && let Some(world) = world_of(&this.clone().upcast::<Node>()).and_then(in_tree)
        {
            world.cast::<UnderfootWorld3D>().bind_mut().admit(this.instance_id());
            agent.lock().ask_for_navmesh();
        }
        agent
    }

    pub fn shared(&self) -> SharedAgent {
        self.agent.clone()
    }
}

#[godot_api(secondary)]
impl UnderfootAgent3D {
    /// The same as setting [member velocity]. A teleport needs no call: just move the parent.
    #[func]
    fn set_velocity_forced(&self, velocity: Vector3) {
        self.set_velocity(velocity);
    }

    /// Gives up its target, and brakes.
    #[func]
    fn stop(&self) {
        let agent: &mut Agent = &mut self.agent.lock();
        (agent.has_target, agent.has_new_order, agent.velocity) = (false, true, Vector3::ZERO);
        agent.target_node = None;
    }

    /// Where a script should move the parent next, in global space: about a metre along its path, on the ground.
    /// It is the parent's own position if there is no such place.
    #[func]
    fn get_next_path_position(&self) -> Vector3 {
        let agent: &mut Agent = &mut self.agent.lock();
        agent.has_asked_the_way = true;
        let next: Option<Vector3> = agent.progress.next_position.filter(|_| agent.is_navigating());
        let here = || self.parent().filter(|parent| parent.is_inside_tree()).map(|parent| parent.get_global_position());
        next.or_else(here).unwrap_or_default()
    }

    /// The velocity that takes it along its path and round the others. Its `y` is that of [member velocity].
    #[func]
    fn get_safe_velocity(&self) -> Vector3 {
        self.agent.lock().safe_velocity()
    }

    /// A level unit vector for the character to face. It turns smoothly.
    #[func]
    fn get_heading(&self) -> Vector3 {
        self.agent.lock().walker().map_or(Vector3::FORWARD, |walker| Vector3::from_array(walker.heading))
    }

    /// Whether it has no target, or has gone as near to it as it can.
    #[func]
    fn is_navigation_finished(&self) -> bool {
        let agent: &Agent = &self.agent.lock();
        !agent.has_target || agent.progress.outcome()[0]
    }

    /// Whether [signal target_reached] has been emitted for this target.
    #[func]
    fn is_target_reached(&self) -> bool {
        let agent: &mut Agent = &mut self.agent.lock();
        agent.has_target && agent.progress.outcome()[1]
    }

    /// Whether a path leads to the target. It needs no search.
    #[func(gd_self)]
    fn is_target_reachable(this: Gd<Self>) -> bool {
        let shared: SharedAgent = Self::joined(&this);
        let agent: &Agent = &shared.lock();
        let Some(walk) = agent.walk.as_ref().filter(|_| agent.has_target) else { return false };
        checked("is_target_reachable", || walk.can_reach(agent.target_position, agent.properties.navigation_layers))
    }

    /// Whether agents or obstacles that will not move shut every way. It waits, and goes on if one opens.
    #[func]
    fn is_blocked(&self) -> bool {
        self.agent.lock().walker().is_some_and(|walker| walker.is_blocked)
    }

    /// Whether it is crossing a link, or waits at the start of one.
    #[func]
    fn is_on_link(&self) -> bool {
        self.agent.lock().walk.as_deref().is_some_and(Walk::is_on_link)
    }

    /// With [member manual_links], ends the link that it is on. A parent that the agent moves is put at the link's end.
    #[func]
    fn finish_link(&self) {
        checked("finish_link", || match self.agent.lock().walk.as_mut().filter(|walk| walk.is_on_link()) {
            Some(walk) => walk.finish_link(),
            None => Err("the agent is not on a link".into()),
        });
    }

    /// The straight distance from the parent to [member target_position].
    #[func]
    fn distance_to_target(&self) -> f32 {
        checked("distance_to_target", || {
            let parent = self
                .parent()
                .filter(|parent| parent.is_inside_tree())
                .ok_or("there is no Node3D parent in the tree")?;
            Ok(parent.get_global_position().distance_to(self.agent.lock().target_position))
        })
    }

    /// The corners from where it is to the end of its path. Each call makes a search.
    #[func(gd_self)]
    fn get_current_navigation_path(this: Gd<Self>) -> PackedVector3Array {
        checked("get_current_navigation_path", || Ok(Self::joined(&this).lock().find_path()?.into()))
    }

    /// Which corner of [method get_current_navigation_path] is next. As that starts where the agent is, it is 1 under way.
    #[func]
    fn get_current_navigation_path_index(&self) -> i32 {
        let agent: &mut Agent = &mut self.agent.lock();
        (agent.is_navigating() && agent.progress.next_position.is_some()).into()
    }

    /// The length of the rest of its path.
    #[func]
    fn get_path_length(&self) -> f32 {
        self.agent.lock().walker().map_or(0.0, |walker| walker.distance_left)
    }

    /// The place nearest to the target that it can reach. Each call makes a search.
    #[func(gd_self)]
    fn get_final_position(this: Gd<Self>) -> Vector3 {
        checked("get_final_position", || Ok(Self::joined(&this).lock().find_path()?.pop().unwrap_or_default()))
    }

    /// Sets or clears one of [member navigation_layers], from 1 to 32.
    #[func]
    fn set_navigation_layer_value(&self, layer_number: i32, value: bool) {
        checked("set_navigation_layer_value", || {
            set_layer(&mut self.agent.lock().properties.navigation_layers, layer_number, value)
        });
    }

    /// Whether [member navigation_layers] has a layer, from 1 to 32.
    #[func]
    fn get_navigation_layer_value(&self, layer_number: i32) -> bool {
        checked("get_navigation_layer_value", || {
            Ok(self.agent.lock().properties.navigation_layers & layer_bit(layer_number)? != 0)
        })
    }

    /// Sets or clears one of [member avoidance_layers], from 1 to 32.
    #[func]
    fn set_avoidance_layer_value(&self, layer_number: i32, value: bool) {
        checked("set_avoidance_layer_value", || {
            set_layer(&mut self.agent.lock().properties.avoidance_layers, layer_number, value)
        });
    }

    /// Whether [member avoidance_layers] has a layer, from 1 to 32.
    #[func]
    fn get_avoidance_layer_value(&self, layer_number: i32) -> bool {
        checked("get_avoidance_layer_value", || {
            Ok(self.agent.lock().properties.avoidance_layers & layer_bit(layer_number)? != 0)
        })
    }

    /// Sets or clears one layer of [member avoidance_mask], from 1 to 32.
    #[func]
    fn set_avoidance_mask_value(&self, mask_number: i32, value: bool) {
        checked("set_avoidance_mask_value", || {
            set_layer(&mut self.agent.lock().properties.avoidance_mask, mask_number, value)
        });
    }

    /// Whether [member avoidance_mask] has a layer, from 1 to 32.
    #[func]
    fn get_avoidance_mask_value(&self, mask_number: i32) -> bool {
        checked("get_avoidance_mask_value", || {
            Ok(self.agent.lock().properties.avoidance_mask & layer_bit(mask_number)? != 0)
        })
    }

    /// What is wrong with the set-up, as the editor shows it.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let agent: &mut Agent = &mut self.agent.lock();
        let has_lost_target: bool =
            agent.target_node.is_some() && agent.followed_node(self.base().instance_id()).is_none();
        to_warnings([
            self.movable_parent().is_none().then_some("An agent's parent must be the Node3D that is to walk."),
            lacks_world(&self.base()),
            has_lost_target.then_some("target_node leads to no Node3D."),
            agent
                .walk
                .as_ref()
                .is_some_and(|walk| walk.is_stranded)
                .then_some("There is no navmesh near the agent's parent."),
            agent.problem.cause(),
        ])
    }
}

fn is_physics_body(node: &Gd<Node3D>) -> bool {
    is::<CharacterBody3D>(node) || is::<RigidBody3D>(node)
}

impl Member for UnderfootAgent3D {
    fn is_in(&self, navigation: &Arc<Navigation>) -> bool {
        self.agent.lock().walk.as_ref().is_some_and(|walk| Arc::ptr_eq(&walk.navigation, navigation))
    }

    fn join(&mut self, navigation: Option<&Arc<Navigation>>) {
        let (id, agent) = (self.base().instance_id(), &mut self.agent.lock());
        let walk = navigation.zip(self.movable_parent()).map(|(navigation, parent)| Walk::new(navigation, id, parent));
        agent.walk = walk.map(Box::new);
        agent.progress.lose_way();
    }
}

#[godot_api]
impl INode for UnderfootAgent3D {
    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification::{DISABLED, ENABLED, ENTER_TREE, EXIT_TREE, PAUSED, UNPAUSED};
        if matches!(what, ENTER_TREE | PAUSED | UNPAUSED | DISABLED | ENABLED) && self.base().is_inside_tree() {
            let agent: &mut Agent = &mut self.agent.lock();
            (agent.can_process, agent.is_disabled) = (self.base().can_process(), is_disabled(&self.base()));
        }
        match what {
            ENTER_TREE => {
                self.base_mut().add_to_group(MEMBER_GROUP);
                self.parent().into_iter().for_each(|mut parent| parent.add_to_group(WALKING_GROUP));
            }
            EXIT_TREE => {
                self.join(None);
                let parent: Option<Gd<Node3D>> = self.parent().filter(|parent| parent.is_in_group(WALKING_GROUP));
                parent.into_iter().for_each(|mut parent| parent.remove_from_group(WALKING_GROUP));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}
