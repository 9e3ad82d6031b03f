//! The node for a crowd's body.

use std::f32::consts::TAU;
use std::sync::Arc;

use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use underfoot::CrowdBody;

use crate::convert::{is_disabled, level};
use crate::errors::{LastProblem, Result};
use crate::members::{Frame, MEMBER_GROUP, Member, lacks_world, to_warnings};
use crate::navigation::{Manners, Navigation};
use crate::slots::Slot;

/// A move that is faster than this, in metres a second, is a teleport.
const MAX_SPEED: f32 = 100.0;

struct Membership {
    navigation: Arc<Navigation>,
    id: u64,
    last_position: Option<Vector3>,
    layer: Option<(u32, Slot)>,
}

impl Membership {
    fn remove(&mut self) {
        self.layer = None;
        if self.last_position.take().is_some() {
            self.navigation.crowd.remove_body(self.id).ok();
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.remove();
    }
}

/// A body that agents avoid and never push, in place of [NavigationObstacle3D]. Give one to the player, or to a cart.
///
/// Its velocity is measured. Put a cart's meshes and colliders under it: those are left out of the world, and cost no bake.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct UnderfootObstacle3D {
    /// Of an upright cylinder, which is the shape unless there are [member vertices].
    #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.5)]
    radius: f32,
    /// From this node up.
    #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    height: f32,
    /// Up to 16 points, relative to this node. The shape is the convex outline round them, and their heights are ignored.
    #[export]
    vertices: PackedVector3Array,
    /// Whether agents avoid it at all.
    #[export]
    #[init(val = true)]
    avoidance_enabled: bool,
    /// Agents avoid it if their [member UnderfootAgent3D.avoidance_mask] has one of these.
    #[export]
    #[var(hint = LAYERS_AVOIDANCE)]
    #[init(val = 1)]
    avoidance_layers: u32,
    membership: Option<Membership>,
    problem: LastProblem,
    base: Base<Node3D>,
}

impl UnderfootObstacle3D {
    /// In global space. A cylinder's is only for drawing.
    pub fn outline(&self) -> Vec<Vector3> {
        let pose: Transform3D = self.base().get_global_transform();
        let on_circle = |step: u8| Vector3::RIGHT.rotated(Vector3::UP, f32::from(step) * TAU / 24.0) * self.radius;
        match self.vertices.as_slice() {
            [] => (0..24).map(|step| pose.origin + on_circle(step)).collect(),
            vertices => vertices.iter().map(|&vertex| pose * level(vertex)).collect(),
        }
    }

    fn place(&self, membership: &mut Membership, seconds: f32) -> Result<()> {
        let (crowd, id, position) = (&membership.navigation.crowd, membership.id, self.base().get_global_position());
        let velocity: Option<Vector3> = membership.last_position.map(|last| (position - last) / seconds);
        let velocity: [f32; 3] =
            velocity.filter(|velocity| velocity.length() < MAX_SPEED).unwrap_or_default().to_array();
        if self.vertices.is_empty() {
            crowd.set_body(id, &CrowdBody::new(position.to_array(), velocity, self.radius, self.height))?;
        } else {
            let points: Vec<[f32; 3]> = self.outline().iter().map(Vector3::to_array).collect();
            crowd.set_convex_body(id, &points, velocity, self.height)?;
        }
        membership.last_position = Some(position);
        if membership.layer.as_ref().is_none_or(|(layers, _)| *layers != self.avoidance_layers) {
            let slot: Slot =
                membership.navigation.avoidance_layer_for(Manners { layers: self.avoidance_layers, mask: 0 })?;
            crowd.set_body_layer(id, *slot)?;
            membership.layer = Some((self.avoidance_layers, slot));
        }
        Ok(())
    }

    /// Tells the library of whatever has changed.
    pub fn sync(&mut self, frame: &Frame) {
        let Some(mut membership) = self.membership.take() else { return };
        let is_on: bool = self.avoidance_enabled && !is_disabled(&self.base());
        let outcome: Result<()> = if is_on { self.place(&mut membership, frame.seconds) } else { Ok(()) };
        if !is_on || outcome.is_err() {
            membership.remove();
        }
        self.membership = Some(membership);
        self.problem.note(self.base().instance_id(), outcome);
    }
}

#[godot_api]
impl UnderfootObstacle3D {
    /// What is wrong with the set-up, as the editor shows it.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        to_warnings([lacks_world(&self.base()), self.problem.cause()])
    }
}

impl Member for UnderfootObstacle3D {
    fn is_in(&self, navigation: &Arc<Navigation>) -> bool {
        self.membership.as_ref().is_some_and(|membership| Arc::ptr_eq(&membership.navigation, navigation))
    }

    fn join(&mut self, navigation: Option<&Arc<Navigation>>) {
        let id = self.base().instance_id().to_i64() as u64;
        self.membership =
            navigation.cloned().map(|navigation| Membership { navigation, id, last_position: None, layer: None });
    }
}

#[godot_api]
impl INode3D for UnderfootObstacle3D {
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
