//! All that an agent knows. Its node and its world share it, since borrowing a node costs more than a walker's step.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use underfoot::Walker;

use super::progress::Progress;
use super::properties::Properties;
use super::walk::Walk;
use crate::errors::{LastProblem, Result};
use crate::members::Frame;

/// No script may run while it is locked.
#[derive(Clone, Default)]
pub struct SharedAgent(Arc<Mutex<Agent>>);

impl SharedAgent {
    pub fn lock(&self) -> MutexGuard<'_, Agent> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub struct Agent {
    pub(super) properties: Properties,
    pub(super) target_position: Vector3,
    pub(super) target_node: Option<NodePath>,
    pub(super) velocity: Vector3,
    pub(super) has_target: bool,
    /// Whether the library has yet to be told of the target, or that there is none.
    pub(super) has_new_order: bool,
    pub(super) has_set_velocity: bool,
    /// The speed that a script last asked for, and whether that was less than the one before.
    pub(super) asked_speed: f32,
    pub(super) is_slowing: bool,
    pub(super) has_asked_the_way: bool,
    pub(super) can_process: bool,
    pub(super) is_disabled: bool,
    pub(super) progress: Progress,
    pub(super) walk: Option<Box<Walk>>,
    pub(super) problem: LastProblem,
}

impl Agent {
    pub(super) fn walker(&self) -> Option<&Walker> {
        self.walk.as_ref()?.walker.as_ref()
    }

    pub(super) fn is_navigating(&self) -> bool {
        self.has_target && !self.progress.is_finished
    }

    /// One that has arrived, and is then put elsewhere, does not walk back.
    pub(super) fn forget_reached_target(&mut self) {
        if self.progress.is_reached {
            (self.has_target, self.has_new_order) = (false, true);
            self.progress.start_again(false);
        }
    }

    pub(super) fn safe_velocity(&self) -> Vector3 {
        Vector3 { y: self.velocity.y, ..self.progress.safe_velocity }
    }

    /// The whole way to the target, found afresh.
    pub(super) fn find_path(&self) -> Result<Vec<Vector3>> {
        match self.walk.as_ref().filter(|_| self.has_target) {
            Some(walk) => walk.find_path(self.target_position, self.properties.navigation_layers),
            None => Ok(Vec::new()),
        }
    }

    /// Call it before the navigator's update, so that a new size's bakes count at once.
    pub fn ask_for_navmesh(&mut self) {
        if let Some(walk) = &mut self.walk {
            // The next `sync` meets any error again, and reports it.
            walk.set_size([self.properties.radius, self.properties.height]).ok();
        }
    }

    /// Tells the library of whatever has changed.
    pub fn sync(&mut self, frame: &Frame) {
        let Some(mut walk) = self.walk.take() else { return };
        let outcome: Result<()> = self.instruct(&mut walk, frame);
        self.problem.note(walk.node, outcome);
        self.walk = Some(walk);
    }

    /// The path to draw, if there is one.
    pub fn shown_path(&self, is_editor: bool) -> Option<Vec<Vector3>> {
        if is_editor {
            return self.find_path().ok().filter(|_| self.target_position != Vector3::ZERO);
        }
        let position = Vector3::from_array(self.walker().filter(|_| self.properties.debug_enabled)?.position);
        Some([position].into_iter().chain(self.progress.corners.iter().copied()).collect())
    }
}
