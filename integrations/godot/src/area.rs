//! The node for an area volume.

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Shape3D};
use godot::prelude::*;

use crate::members::{MEMBER_GROUP, nearest_world_above, to_warnings};
use crate::navigation::Passage;

/// Gives the ground inside a shape a cost, or closes it to some agents.
///
/// It must be under an [UnderfootWorld3D], and may move. Where two overlap, the one that came later wins.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct UnderfootArea3D {
    /// The ground inside this shape is the area. So is ground up to a step under it.
    #[export]
    shape: Option<Gd<Shape3D>>,
    /// Whether the area counts. If not, its ground is plain ground.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Only agents and queries with one of these layers may enter. With none, the area has no navmesh.
    #[export(flags_3d_navigation)]
    #[init(val = 1)]
    navigation_layers: u32,
    /// What a metre in the area costs, where a metre of plain ground costs 1.
    #[export(range = (0.01, 100.0, 0.01, or_greater, exp))]
    #[init(val = 1.0)]
    travel_cost: f32,
    base: Base<Node3D>,
}

impl UnderfootArea3D {
    pub fn volume(&self) -> (Passage, Option<Gd<Shape3D>>) {
        let passage = Passage { navigation_layers: self.navigation_layers, travel_cost: self.travel_cost };
        (passage, self.shape.clone().filter(|_| self.enabled))
    }
}

#[godot_api]
impl UnderfootArea3D {
    /// What is wrong with the set-up, as the editor shows it.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        to_warnings([
            self.shape.is_none().then_some("An area needs a shape."),
            nearest_world_above(&self.base()).is_none().then_some("An area must be under an UnderfootWorld3D."),
        ])
    }
}

#[godot_api]
impl INode3D for UnderfootArea3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            self.base_mut().add_to_group(MEMBER_GROUP);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}
