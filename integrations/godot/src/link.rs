//! The node for an off-mesh link.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use underfoot::LinkOptions;

use crate::convert::{level, options};
use crate::errors::{LastProblem, Result};
use crate::members::{MEMBER_GROUP, Member, lacks_world, to_warnings};
use crate::navigation::{Navigation, Passage};
use crate::slots::Slot;

/// How far from each end the navmesh may be, in plan, as in Godot's own server.
const CONNECTION_RADIUS: f32 = 1.0;

static NEXT_ID: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    ends: [Vector3; 2],
    width: f32,
    bidirectional: bool,
    navigation_layers: u32,
    enter_cost: f32,
    travel_cost: f32,
}

struct Membership {
    navigation: Arc<Navigation>,
    id: u32,
    /// What the library has, and whether it is switched on there.
    added: Option<(Settings, bool, Slot)>,
}

impl Membership {
    fn apply(&mut self, settings: Settings, enabled: bool) -> Result<()> {
        if self.added.as_ref().is_none_or(|(added, ..)| *added != settings) {
            self.remove();
            self.added = Some((settings, true, self.add(settings)?));
        }
        if let Some((_, is_on, _)) = self.added.as_mut().filter(|(_, is_on, _)| *is_on != enabled) {
            self.navigation.navigator.set_link_enabled(self.id, enabled)?;
            *is_on = enabled;
        }
        Ok(())
    }

    fn add(&self, settings @ Settings { ends: [start, end], navigation_layers, .. }: Settings) -> Result<Slot> {
        let area: Slot = self.navigation.area_for(Passage { navigation_layers, travel_cost: 1.0 })?;
        let cost: f32 = settings.enter_cost + settings.travel_cost * start.distance_to(end);
        let options = options(|options: &mut LinkOptions| {
            (options.radius, options.area, options.one_way) = (Some(CONNECTION_RADIUS), *area, !settings.bidirectional);
            // Godot lets a link cost nothing.
            options.cost = Some(if cost == 0.0 { 0.001 } else { cost });
        });
        let across: Vector3 = level(end - start).cross(Vector3::UP).normalized_or_zero() * settings.width / 2.0;
        let [from, to] = [start, end].map(|point| [point - across, point + across].map(|point| point.to_array()));
        self.navigation.navigator.add_wide_link(self.id, from, to, &options)?;
        Ok(area)
    }

    fn remove(&mut self) {
        if self.added.take().is_some() {
            self.navigation.navigator.remove_link(self.id).ok();
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Joins two places for a jump, a ladder or a teleporter, in place of [NavigationLink3D].
///
/// Changing it costs no bake. Agents queue for it, and emit [signal UnderfootAgent3D.link_reached] at its start.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct UnderfootLink3D {
    /// Whether paths may take it.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Whether it also leads from its end to its start.
    #[export]
    #[init(val = true)]
    bidirectional: bool,
    /// Only agents and queries with one of these layers may take it.
    #[export(flags_3d_navigation)]
    #[init(val = 1)]
    navigation_layers: u32,
    /// Relative to this node. It must be within a metre of the navmesh, and within a step of its height.
    #[export]
    start_position: Vector3,
    /// Relative to this node. It must be within a metre of the navmesh, and within a step of its height.
    #[export]
    end_position: Vector3,
    /// A wide link, as along a ledge, is crossed wherever that is shortest, and by several agents abreast.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    width: f32,
    /// What it costs to take the link at all, in metres of plain ground.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    enter_cost: f32,
    /// What each metre of the link costs. Give a teleporter 0.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    travel_cost: f32,
    membership: Option<Membership>,
    problem: LastProblem,
    base: Base<Node3D>,
}

impl UnderfootLink3D {
    pub fn id(&self) -> Option<u32> {
        self.membership.as_ref().map(|membership| membership.id)
    }

    fn pose(&self) -> Transform3D {
        let node = self.base();
        if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }
    }

    /// Tells the library of whatever has changed.
    pub fn sync(&mut self) {
        let Self { width, bidirectional, navigation_layers, enter_cost, travel_cost, enabled, .. } = *self;
        let pose: Transform3D = self.base().get_global_transform();
        let ends: [Vector3; 2] = [pose * self.start_position, pose * self.end_position];
        let settings = Settings { ends, width, bidirectional, navigation_layers, enter_cost, travel_cost };
        let outcome: Result<()> =
            self.membership.as_mut().map_or(Ok(()), |membership| membership.apply(settings, enabled));
        self.problem.note(self.base().instance_id(), outcome);
    }
}

#[godot_api]
impl UnderfootLink3D {
    /// The start in global space.
    #[func]
    fn get_global_start_position(&self) -> Vector3 {
        self.pose() * self.start_position
    }

    /// Sets [member start_position] from a position in global space.
    #[func]
    fn set_global_start_position(&mut self, position: Vector3) {
        self.start_position = self.pose().affine_inverse() * position;
    }

    /// The end in global space.
    #[func]
    fn get_global_end_position(&self) -> Vector3 {
        self.pose() * self.end_position
    }

    /// Sets [member end_position] from a position in global space.
    #[func]
    fn set_global_end_position(&mut self, position: Vector3) {
        self.end_position = self.pose().affine_inverse() * position;
    }

    /// What is wrong with the set-up, as the editor shows it.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let state = self.membership.as_ref().and_then(|Membership { navigation, id, .. }| {
            navigation.navigator.link_state(navigation.size.agent, *id).ok()
        });
        to_warnings([
            lacks_world(&self.base()),
            (self.start_position == self.end_position).then_some("The link's start and end are the same."),
            state.is_some_and(|state| state.start.is_none()).then_some("There is no navmesh at the link's start."),
            state.is_some_and(|state| state.end.is_none()).then_some("There is no navmesh at the link's end."),
            self.problem.cause(),
        ])
    }
}

impl Member for UnderfootLink3D {
    fn is_in(&self, navigation: &Arc<Navigation>) -> bool {
        self.membership.as_ref().is_some_and(|membership| Arc::ptr_eq(&membership.navigation, navigation))
    }

    fn join(&mut self, navigation: Option<&Arc<Navigation>>) {
        // The library keeps the highest ids for itself.
        let id = || NEXT_ID.fetch_add(1, Relaxed) % (1 << 31);
        self.membership = navigation.cloned().map(|navigation| Membership { navigation, id: id(), added: None });
    }
}

#[godot_api]
impl INode3D for UnderfootLink3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().add_to_group(MEMBER_GROUP),
            Node3DNotification::EXIT_TREE => self.join(None),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}
