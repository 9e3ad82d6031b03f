//! Lets other threads find a world's navigation. They must not borrow the node: the bindings would then refuse it to the main
//! thread, and not make that wait.

use std::sync::{Arc, PoisonError, RwLock};

use godot::prelude::*;

use crate::navigation::Navigation;

static WORLDS: RwLock<Vec<(InstanceId, Arc<Navigation>)>> = RwLock::new(Vec::new());

/// It is withdrawn when it is dropped.
pub struct Publication(InstanceId);

impl Publication {
    pub fn new(world: InstanceId, navigation: &Arc<Navigation>) -> Self {
        WORLDS.write().unwrap_or_else(PoisonError::into_inner).push((world, Arc::clone(navigation)));
        Self(world)
    }
}

impl Drop for Publication {
    fn drop(&mut self) {
        WORLDS.write().unwrap_or_else(PoisonError::into_inner).retain(|(world, _)| *world != self.0);
    }
}

pub fn published(world: InstanceId) -> Option<Arc<Navigation>> {
    let worlds = WORLDS.read().unwrap_or_else(PoisonError::into_inner);
    worlds.iter().find(|(other, _)| *other == world).map(|(_, navigation)| Arc::clone(navigation))
}
