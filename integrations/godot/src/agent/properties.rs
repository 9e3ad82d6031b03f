//! The agent's properties and signals. The values are in its shared state, so each has a getter and a setter.

use godot::classes::Engine;
use godot::prelude::*;

use super::finite;
use super::state::{Agent, SharedAgent};
use crate::convert::level;
use crate::errors::checked;

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq)]
#[godot(via = i32)]
pub enum Movement {
    #[default]
    Automatic,
    MoveParent,
    GiveVelocity,
}

/// Takes its parent to a target, round other agents and obstacles, in place of [NavigationAgent3D].
///
/// It either moves its parent along the true ground, or gives a script a safe velocity: see [member movement]. It joins the
/// [UnderfootWorld3D] over it, or else the first in the scene.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct UnderfootAgent3D {
    /// Who moves the parent. With *Automatic* the agent does, unless the parent is a [CharacterBody3D] or a [RigidBody3D],
    /// or a script sets [member velocity] or calls [method get_next_path_position].
    #[export]
    #[var(get, set)]
    movement: PhantomVar<Movement>,

    /// Where to go, in global space. It may be set in every frame. A target on a moving object moves with that.
    #[export_group(name = "Pathfinding")]
    #[export]
    #[var(get, set)]
    target_position: PhantomVar<Vector3>,
    /// A node to follow, until [member target_position] is set.
    #[export(node_path = ("Node3D"))]
    #[var(get, set)]
    target_node: PhantomVar<NodePath>,
    /// Whether it has no target. A copy needs this, since it is given [member target_position] in any case.
    #[export(storage)]
    #[var(get, set)]
    idle: PhantomVar<bool>,
    /// It stops when this much of its path is left.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(get, set)]
    target_desired_distance: PhantomVar<f32>,
    /// A parent that a script moves has crossed a link once it is on the navmesh this near to the link's end.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(get, set)]
    path_desired_distance: PhantomVar<f32>,
    /// How far under the ground the parent's origin is. With 0, a physics body's is worked out from its shapes.
    #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(get, set)]
    path_height_offset: PhantomVar<f32>,
    /// It enters only ground, areas and links that have one of these layers.
    #[export(flags_3d_navigation)]
    #[var(get, set)]
    navigation_layers: PhantomVar<u32>,
    /// Whether it waits at the start of each link until you call [method finish_link], as for an animation.
    #[export]
    #[var(get, set)]
    manual_links: PhantomVar<bool>,

    /// It is rounded up to 5 cm. Each size of agent has a navmesh of its own, and a world may have 32.
    #[export_group(name = "Body")]
    #[export(range = (0.05, 5.0, 0.05, or_greater, suffix = "m"))]
    #[var(get, set)]
    radius: PhantomVar<f32>,
    /// The room that it needs over the ground. It is rounded up to 10 cm.
    #[export(range = (0.1, 10.0, 0.1, or_greater, suffix = "m"))]
    #[var(get, set)]
    height: PhantomVar<f32>,
    /// How fast it walks, unless a script sets [member velocity].
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(get, set)]
    speed: PhantomVar<f32>,
    /// The most that either [member speed] or [member velocity] counts for.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(get, set)]
    max_speed: PhantomVar<f32>,
    /// How quickly it speeds up, brakes and turns.
    #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s²"))]
    #[var(get, set)]
    acceleration: PhantomVar<f32>,
    /// For animals and vehicles: how far it can turn in a second. It then moves only the way that it faces. With 0 it can sidestep.
    #[export(range = (0.0, 720.0, 1.0, or_greater, suffix = "°/s"))]
    #[var(get, set)]
    turn_rate_degrees: PhantomVar<f32>,
    /// Whether a parent that it moves is also turned to face the way that it walks.
    #[export]
    #[var(get, set)]
    turn_parent: PhantomVar<bool>,
    /// Whether the parent's front is +Z, as that of an imported model is, and not -Z.
    #[export]
    #[var(get, set)]
    use_model_front: PhantomVar<bool>,

    /// If not, it walks through other agents and obstacles, and they through it.
    #[export_group(name = "Avoidance")]
    #[export]
    #[var(get, set)]
    avoidance_enabled: PhantomVar<bool>,
    /// Other agents avoid it if their [member avoidance_mask] has one of these.
    #[export]
    #[var(get, set, hint = LAYERS_AVOIDANCE)]
    avoidance_layers: PhantomVar<u32>,
    /// It avoids agents and obstacles that have one of these layers.
    #[export]
    #[var(get, set, hint = LAYERS_AVOIDANCE)]
    avoidance_mask: PhantomVar<u32>,
    /// Of two agents, the one with the lower priority gives way.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    avoidance_priority: PhantomVar<f32>,

    /// Whether its path is drawn in debug runs. The editor always draws it.
    #[export_group(name = "Debug")]
    #[export]
    #[var(get, set)]
    debug_enabled: PhantomVar<bool>,

    /// The velocity that a script wants. On the way to a target only its speed counts, as the agent knows the way.
    #[var(get, set)]
    velocity: PhantomVar<Vector3>,

    pub(super) agent: SharedAgent,
    base: Base<Node>,
}

/// The bindings want the signals, and all getters and setters, in one block.
macro_rules! properties {
    ([$($name:ident: $type:ident = $default:expr, $getter:ident, $setter:ident;)*] $($others:tt)*) => {
        pub(super) struct Properties {
            $(pub $name: $type,)*
        }

        impl Default for Properties {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        #[godot_api]
        impl UnderfootAgent3D {
            $($others)*
            $(
                #[func]
                fn $getter(&self) -> $type {
                    self.agent.lock().properties.$name
                }

                #[func]
                fn $setter(&self, value: $type) {
                    self.agent.lock().properties.$name = value;
                }
            )*
        }
    };
}

properties! {
    [
        movement: Movement = Movement::Automatic, get_movement, set_movement;
        target_desired_distance: f32 = 1.0, get_target_desired_distance, set_target_desired_distance;
        path_desired_distance: f32 = 1.0, get_path_desired_distance, set_path_desired_distance;
        path_height_offset: f32 = 0.0, get_path_height_offset, set_path_height_offset;
        navigation_layers: u32 = 1, get_navigation_layers, set_navigation_layers;
        manual_links: bool = false, get_manual_links, set_manual_links;
        radius: f32 = 0.5, get_radius, set_radius;
        height: f32 = 1.5, get_height, set_height;
        speed: f32 = 3.5, get_speed, set_speed;
        max_speed: f32 = 10.0, get_max_speed, set_max_speed;
        acceleration: f32 = 16.0, get_acceleration, set_acceleration;
        turn_rate_degrees: f32 = 0.0, get_turn_rate_degrees, set_turn_rate_degrees;
        turn_parent: bool = true, get_turn_parent, set_turn_parent;
        use_model_front: bool = false, get_use_model_front, set_use_model_front;
        avoidance_enabled: bool = true, get_avoidance_enabled, set_avoidance_enabled;
        avoidance_layers: u32 = 1, get_avoidance_layers, set_avoidance_layers;
        avoidance_mask: u32 = 1, get_avoidance_mask, set_avoidance_mask;
        avoidance_priority: f32 = 1.0, get_avoidance_priority, set_avoidance_priority;
        debug_enabled: bool = false, get_debug_enabled, set_debug_enabled;
    ]

    /// It has a new path.
    #[signal]
    fn path_changed();
    /// It has passed a corner of its path. The details have that corner's `position`.
    #[signal]
    fn waypoint_reached(details: VarDictionary);
    /// It is at the start of a link. The details have `position`, `link_entry_position`, `link_exit_position`, and `owner`,
    /// which is the [UnderfootLink3D], or `null` for a drop or a jump.
    #[signal]
    fn link_reached(details: VarDictionary);
    /// It is at its target, or as near as those who came first allow.
    #[signal]
    fn target_reached();
    /// It has reached its target, or the nearest place that it can. If a way opens later, it goes on.
    #[signal]
    fn navigation_finished();
    /// In each physics frame, for a parent that a script moves, if [member avoidance_enabled] is set.
    #[signal]
    fn velocity_computed(safe_velocity: Vector3);

    #[func]
    fn get_target_position(&self) -> Vector3 {
        self.agent.lock().target_position
    }

    #[func]
    fn set_target_position(&self, position: Vector3) {
        checked("target_position", || {
            let agent: &mut Agent = &mut self.agent.lock();
            agent.aim_for(finite(position)?);
            agent.target_node = None;
            Ok(())
        });
    }

    #[func]
    fn get_idle(&self) -> bool {
        let agent: &Agent = &self.agent.lock();
        // The inspector can only reset the position.
        !agent.has_target || (agent.target_position == Vector3::ZERO && Engine::singleton().is_editor_hint())
    }

    #[func]
    fn set_idle(&self, is_idle: bool) {
        let agent: &mut Agent = &mut self.agent.lock();
        (agent.has_target, agent.has_new_order) = (!is_idle, true);
    }

    #[func]
    fn get_target_node(&self) -> NodePath {
        self.agent.lock().target_node.clone().unwrap_or_default()
    }

    #[func]
    fn set_target_node(&self, path: NodePath) {
        self.agent.lock().target_node = Some(path).filter(|path| !path.is_empty());
    }

    #[func]
    fn get_velocity(&self) -> Vector3 {
        self.agent.lock().velocity
    }

    #[func]
    pub fn set_velocity(&self, velocity: Vector3) {
        checked("velocity", || {
            let agent: &mut Agent = &mut self.agent.lock();
            agent.velocity = finite(velocity)?;
            let speed: f32 = level(velocity).length();
            agent.is_slowing = speed < std::mem::replace(&mut agent.asked_speed, speed);
            agent.has_set_velocity |= speed > 0.0;
            agent.progress.had_next_position = agent.progress.next_position.is_some();
            Ok(())
        });
    }
}
